package main

import (
	"fmt"
	"slices"
)

func x86Sets(out *output) []set {
	registers := []reg{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}
	wide := &x86{function{out: out, form: shape{"AVX512", 16, 32}, registers: registers}}
	narrow := &x86{function{out: out, form: shape{"AVX2", 8, 16}, registers: registers}}
	return []set{
		{"AVX512VNNI", "avx512-vnni", wide, 6, 4, singleSteps, 127, 128, wide.vnni, nil},
		{"AVX512Winograd", "avx512-winograd", wide, 8, 2, winogradGroups, 63, winogradZero, wide.winograd, wide.rowStart},
		{"AVXVNNI", "avx-vnni", narrow, 6, 2, singleSteps, 127, 128, narrow.vnni, nil},
		{"AVX2", "avx2", narrow, 3, 2, [][]int{{0, 1}}, 63, 64, narrow.paired, nil},
	}
}

// x86 is AVX-512 or AVX2 with FMA, by the number of its lanes.
type x86 struct{ function }

var x86Ops = map[op]string{
	add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", div: "VDIVPS", minimum: "VMINPS", maximum: "VMAXPS",
	mulAdd: "VFMADD231PS", and: "VANDPS", xor: "VXORPS", addInt: "VPADDD",
	sqrt: "VSQRTPS", toInt: "VCVTPS2DQ", toFloat: "VCVTDQ2PS", move: "VMOVAPS",
}

func (m *x86) wide() bool { return m.form.lanes == 16 }

func low(v vec) string { return fmt.Sprintf("X%d", v) }

// vector emits an instruction whose operands are in Intel's order.
func (m *x86) vector(mnemonic string, operands ...any) {
	for i, o := range operands {
		switch o := o.(type) {
		case vec:
			operands[i] = fmt.Sprintf("Y%d", o)
			if m.wide() {
				operands[i] = fmt.Sprintf("Z%d", o)
			}
		case mem:
			operands[i] = fmt.Sprintf("%d(%s)", o.offset, o.base)
			if o.index != "" {
				operands[i] = fmt.Sprintf("%d(%s)(%s*1)", o.offset, o.base, o.index)
			}
		case int:
			operands[i] = immediate(o)
		}
	}
	slices.Reverse(operands)
	m.emit(mnemonic, operands...)
}

func (m *x86) end() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m *x86) arg(dst reg, name string)        { m.emit("MOVQ", m.frame(name), dst) }
func (m *x86) set(dst reg, value int)          { m.emit("MOVQ", immediate(value), dst) }
func (m *x86) addImmediate(dst reg, value int) { m.emit("ADDQ", immediate(value), dst) }
func (m *x86) addReg(dst, a, b reg)            { m.vector("LEAQ", dst, mem{base: a, index: b}) }
func (m *x86) mulReg(dst, by reg)              { m.emit("IMULQ", by, dst) }
func (m *x86) shiftReg(dst reg, left int)      { m.emit("SHLQ", immediate(left), dst) }
func (m *x86) prefetch(a mem)                  { m.vector("PREFETCHT1", a) }

func (m *x86) countDown(count reg, step int, label string) {
	m.emit("SUBQ", immediate(step), count)
	m.emit("JGT", label)
}

func (m *x86) load(v vec, a mem)               { m.vector("VMOVUPS", v, a) }
func (m *x86) store(a mem, v vec)              { m.vector("VMOVUPS", a, v) }
func (m *x86) broadcast(v vec, a mem)          { m.vector("VBROADCASTSS", v, a) }
func (m *x86) broadcastArg(v vec, name string) { m.vector("VBROADCASTSS", v, m.frame(name)) }
func (m *x86) result(name string, v vec)       { m.vector("VMOVSS", m.frame(name), low(v)) }
func (m *x86) horner(p, x, c vec)              { m.vector("VFMADD213PS", p, x, c) }
func (m *x86) shiftLanes(v vec, left int)      { m.vector("VPSLLD", v, v, left) }

func (m *x86) broadcastReg(v vec, r reg) {
	m.vector("VMOVD", low(v), r)
	m.vector("VPBROADCASTD", v, low(v))
}

// constant borrows the last general register, so it must not follow its use.
func (m *x86) constant(v vec, bits uint32) {
	m.emit("MOVL", fmt.Sprintf("$0x%08x", bits), "R15")
	m.broadcastReg(v, "R15")
}

func (m *x86) do(o op, dst vec, operands ...vec) {
	list := []any{dst}
	for _, v := range operands {
		list = append(list, v)
	}
	m.vector(x86Ops[o], list...)
}

func (m *x86) swap(dst, src vec, distance int) {
	const pairs, neighbours = 0x4E, 0xB1
	switch {
	case distance == 8:
		m.vector("VSHUFF32X4", dst, src, src, pairs)
	case distance == 4 && m.wide():
		m.vector("VSHUFF32X4", dst, src, src, neighbours)
	case distance == 4:
		m.vector("VPERM2F128", dst, src, src, 1)
	case distance == 2:
		m.vector("VPERMILPS", dst, src, pairs)
	default:
		m.vector("VPERMILPS", dst, src, neighbours)
	}
}

func (m *x86) storeBytes(a mem, v [4]vec) {
	if m.wide() {
		for i := range v {
			m.vector("VPMOVDB", at(a.base, a.offset+16*i), v[i])
		}
		return
	}
	// Packing works within each half of a register, which the permutations
	// undo. The shifts sign-extend each low byte, so that it passes unchanged.
	for i := 0; i < 4; i += 2 {
		m.vector("VPACKSSDW", v[i], v[i], v[i+1])
		m.vector("VPERMQ", v[i], v[i], 0xD8)
		m.vector("VPSLLW", v[i], v[i], 8)
		m.vector("VPSRAW", v[i], v[i], 8)
	}
	m.vector("VPACKSSWB", v[0], v[0], v[2])
	m.vector("VPERMQ", v[0], v[0], 0xD8)
	m.store(a, v[0])
}

// transpose turns each 4 by 4 square, and then the arrangement of the squares.
func (m *x86) transpose(rows []vec) []vec {
	spare := m.newVec()
	// exchange replaces the rows that are distance apart with two mixtures of them.
	exchange := func(distance int, first, second string, selectors ...any) {
		for i := range rows {
			if i&distance == 0 {
				a, b, half := rows[i], rows[i+distance], len(selectors)/2
				m.vector(first, append([]any{spare, a, b}, selectors[:half]...)...)
				m.vector(second, append([]any{b, a, b}, selectors[half:]...)...)
				rows[i], spare = spare, a
			}
		}
	}
	exchange(1, "VUNPCKLPS", "VUNPCKHPS")
	exchange(2, "VUNPCKLPD", "VUNPCKHPD")
	for i := 0; i < len(rows); i += 4 {
		rows[i+1], rows[i+2] = rows[i+2], rows[i+1]
	}
	if m.wide() {
		exchange(4, "VSHUFF32X4", "VSHUFF32X4", 0x88, 0xDD)
		exchange(8, "VSHUFF32X4", "VSHUFF32X4", 0x88, 0xDD)
	} else {
		exchange(4, "VPERM2F128", "VPERM2F128", 0x20, 0x31)
	}
	return rows
}

func (m *x86) broadcastEach(dst []vec, steps []mem) {
	for i, a := range steps {
		m.vector("VPBROADCASTD", dst[i], a)
	}
}

// vnniDot multiplies unsigned activations by signed weights in one instruction.
type vnniDot struct {
	*x86
	a vec
}

func (m *x86) vnni() dotter { return vnniDot{m, m.newVec()} }

func (d vnniDot) activations(steps []mem) { d.broadcastEach([]vec{d.a}, steps) }

func (d vnniDot) dot(sums vec, steps []vec) {
	weights := steps[0]
	if d.wide() {
		d.vector("VPDPBUSD", sums, d.a, weights)
		return
	}
	// Go's assembler knows only the AVX-512 encoding; this is the VEX one.
	code := []vec{0xC4, ^sums&8<<4 | 0x40 | ^weights&8<<2 | 0x02, ^d.a&15<<3 | 0x05, 0x50, 0xC0 | sums&7<<3 | weights&7}
	d.emit(fmt.Sprintf("LONG $0x%02x%02x%02x%02x; BYTE $0x%02x // VPDPBUSD Y%d, Y%d, Y%d", code[3], code[2], code[1], code[0], code[4], weights, d.a, sums))
}

// pairedDot makes do with VPMADDUBSW, whose sums have 16 bits. It adds those of
// two steps before it widens them: five instructions for two dot products.
// With seven bits in each factor, that never overflows.
type pairedDot struct {
	*x86
	a, t []vec
	ones vec
}

func (m *x86) paired() dotter {
	d := pairedDot{m, several(2, m.newVec), several(2, m.newVec), m.newVec()}
	m.constant(d.ones, 0x00010001)
	return d
}

func (d pairedDot) activations(steps []mem) { d.broadcastEach(d.a, steps) }

func (d pairedDot) dot(sums vec, weights []vec) {
	for i, t := range d.t {
		d.vector("VPMADDUBSW", t, d.a[i], weights[i])
	}
	d.vector("VPADDW", d.t[0], d.t[0], d.t[1])
	d.vector("VPMADDWD", d.t[0], d.t[0], d.ones)
	d.do(addInt, sums, sums, d.t[0])
}
