package main

import "fmt"

func arm64Sets(out *output) []set {
	m := &arm64{function{out: out, form: shape{"NEON", 4, 32}, reserved: 1}}
	for i := range 16 {
		m.registers = append(m.registers, reg(fmt.Sprintf("R%d", i)))
	}
	return []set{
		{"NEONDot", "neon-dot", m, 6, 4, singleSteps, 127, 0, func() dotter { return neonDot{m, m.newVec()} }, nil},
		{"NEON", "neon", m, 6, 4, singleSteps, 127, 0, func() dotter { return wideningDot{neonDot{m, m.newVec()}, m.newVec()} }, nil},
	}
}

// arm64 is NEON. Go's assembler lacks most of its instructions, so they are
// written as words, each with its reading in Arm's syntax.
type arm64 struct{ function }

// The registers that single operations use for themselves.
const (
	spareVec vec = 0
	spareReg reg = "R16"
)

// An instruction is an encoding with its register fields zero, and its reading.
type instruction struct {
	code    uint32
	reading string
}

func lanewise(code uint32, name string) instruction {
	return instruction{code, name + " v%d.4s, v%d.4s, v%d.4s"}
}

var arm64Ops = map[op]instruction{
	add:     lanewise(0x4E20D400, "fadd"),
	sub:     lanewise(0x4EA0D400, "fsub"),
	mul:     lanewise(0x6E20DC00, "fmul"),
	div:     lanewise(0x6E20FC00, "fdiv"),
	minimum: lanewise(0x4EA0F400, "fmin"),
	maximum: lanewise(0x4E20F400, "fmax"),
	mulAdd:  lanewise(0x4E20CC00, "fmla"),
	addInt:  lanewise(0x4EA08400, "add"),
	and:     {0x4E201C00, "and v%d.16b, v%d.16b, v%d.16b"},
	xor:     {0x6E201C00, "eor v%d.16b, v%d.16b, v%d.16b"},
	sqrt:    {0x6EA1F800, "fsqrt v%d.4s, v%d.4s"},
	toInt:   {0x4E21A800, "fcvtns v%d.4s, v%d.4s"},
	toFloat: {0x4E21D800, "scvtf v%d.4s, v%d.4s"},
}

// word emits an instruction on a destination and one or two sources.
func (m *arm64) word(in instruction, registers ...vec) {
	var numbers []any
	for i, v := range registers {
		in.code |= uint32(v) << []int{0, 5, 16}[i]
		numbers = append(numbers, v)
	}
	m.emit(fmt.Sprintf("WORD $0x%08x // %s", in.code, fmt.Sprintf(in.reading, numbers...)))
}

// as names a register with an arrangement of lanes, such as S4.
func (v vec) as(arrangement string) string { return fmt.Sprintf("V%d.%s", v, arrangement) }

func (v vec) float() string { return fmt.Sprintf("F%d", v) }

func displaced(a mem) string { return fmt.Sprintf("%d(%s)", a.offset, a.base) }

func (m *arm64) end()                            { m.emit("RET") }
func (m *arm64) arg(dst reg, name string)        { m.emit("MOVD", m.frame(name), dst) }
func (m *arm64) set(dst reg, value int)          { m.emit("MOVD", immediate(value), dst) }
func (m *arm64) addImmediate(dst reg, value int) { m.emit("ADD", immediate(value), dst) }
func (m *arm64) addReg(dst, a, b reg)            { m.emit("ADD", b, a, dst) }
func (m *arm64) mulReg(dst, by reg)              { m.emit("MUL", by, dst) }
func (m *arm64) shiftReg(dst reg, left int)      { m.emit("LSL", immediate(left), dst) }
func (m *arm64) prefetch(a mem)                  { m.emit("PRFM", displaced(a), "PLDL2KEEP") }

func (m *arm64) countDown(count reg, step int, label string) {
	m.emit("SUBS", immediate(step), count)
	m.emit("BGT", label)
}

func (m *arm64) load(v vec, a mem)          { m.emit("FMOVQ", displaced(a), v.float()) }
func (m *arm64) store(a mem, v vec)         { m.emit("FMOVQ", v.float(), displaced(a)) }
func (m *arm64) broadcastReg(v vec, r reg)  { m.emit("VDUP", r, v.as("S4")) }
func (m *arm64) result(name string, v vec)  { m.emit("FMOVS", v.float(), m.frame(name)) }
func (m *arm64) shiftLanes(v vec, left int) { m.emit("VSHL", immediate(left), v.as("S4"), v.as("S4")) }

func (m *arm64) broadcast(v vec, a mem) {
	if a.index != "" {
		m.addReg(spareReg, a.base, a.index)
		a.base = spareReg
	}
	if a.offset != 0 {
		m.emit("ADD", immediate(a.offset), a.base, spareReg)
		a.base = spareReg
	}
	m.emit("VLD1R", "("+a.base+")", "["+v.as("S4")+"]")
}

func (m *arm64) broadcastArg(v vec, name string) {
	m.emit("MOVWU", m.frame(name), spareReg)
	m.broadcastReg(v, spareReg)
}

func (m *arm64) constant(v vec, bits uint32) {
	m.emit("MOVD", fmt.Sprintf("$0x%08x", bits), spareReg)
	m.broadcastReg(v, spareReg)
}

func (m *arm64) do(o op, dst vec, operands ...vec) {
	if o == move {
		m.emit("VMOV", operands[0].as("B16"), dst.as("B16"))
		return
	}
	m.word(arm64Ops[o], append([]vec{dst}, operands...)...)
}

func (m *arm64) horner(p, x, c vec) {
	m.do(move, spareVec, c)
	m.do(mulAdd, spareVec, p, x)
	m.do(move, p, spareVec)
}

func (m *arm64) swap(dst, src vec, distance int) {
	if distance == 2 {
		m.emit("VEXT", "$8", src.as("B16"), src.as("B16"), dst.as("B16"))
	} else {
		m.emit("VREV64", src.as("S4"), dst.as("S4"))
	}
}

func (m *arm64) permute(mnemonic, arrangement string, dst, a, b vec) {
	m.emit(mnemonic, b.as(arrangement), a.as(arrangement), dst.as(arrangement))
}

func (m *arm64) storeBytes(a mem, v [4]vec) {
	m.permute("VUZP1", "H8", v[0], v[0], v[1])
	m.permute("VUZP1", "H8", v[2], v[2], v[3])
	m.permute("VUZP1", "B16", v[0], v[0], v[2])
	m.store(a, v[0])
}

func (m *arm64) transpose(rows []vec) []vec {
	for range 2 {
		next := several(4, m.newVec)
		for i := range 2 {
			m.permute("VZIP1", "S4", next[2*i], rows[i], rows[i+2])
			m.permute("VZIP2", "S4", next[2*i+1], rows[i], rows[i+2])
		}
		rows = next
	}
	return rows
}

// neonDot uses the dot product extension.
type neonDot struct {
	*arm64
	a vec
}

func (d neonDot) activations(steps []mem) { d.broadcast(d.a, steps[0]) }

func (d neonDot) dot(sums vec, steps []vec) {
	weights := steps[0]
	d.word(instruction{0x4E809400, "sdot v%d.4s, v%d.16b, v%d.16b"}, sums, d.a, weights)
}

// wideningDot serves the cores without that extension, such as a Raspberry Pi 4's.
type wideningDot struct {
	neonDot
	t vec
}

func (d wideningDot) dot(sums vec, steps []vec) {
	weights := steps[0]
	d.word(instruction{0x0E20C000, "smull v%d.8h, v%d.8b, v%d.8b"}, d.t, d.a, weights)
	d.word(instruction{0x4E20C000, "smull2 v%d.8h, v%d.16b, v%d.16b"}, spareVec, d.a, weights)
	d.word(instruction{0x4E60BC00, "addp v%d.8h, v%d.8h, v%d.8h"}, d.t, d.t, spareVec)
	d.word(instruction{0x4E606800, "sadalp v%d.4s, v%d.8h"}, sums, d.t)
}
