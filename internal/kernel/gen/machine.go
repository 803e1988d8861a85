package main

import (
	"bytes"
	"fmt"
	"strings"
)

type (
	vec int    // a vector register
	reg string // a general register
)

// A mem is the address base + index + offset. The index may be empty.
type mem struct {
	base, index reg
	offset      int
}

func at(base reg, offset int) mem { return mem{base: base, offset: offset} }

// An op is an instruction on the float32 or int32 lanes of one or two vectors.
type op int

const (
	add op = iota
	sub
	mul
	div
	minimum
	maximum
	mulAdd // adds the product to the destination
	and
	xor
	addInt

	sqrt
	toInt // rounds to nearest
	toFloat
	move
)

type shape struct {
	name           string
	lanes, vectors int // in a vector register; of vector registers
}

func (s shape) bytes() int { return 4 * s.lanes }

// A machine emits the operations that the primitives are made of. The
// destination comes first.
type machine interface {
	shape() shape
	begin(name, signature string)
	end()
	newReg() reg
	newVec() vec

	arg(dst reg, name string)
	set(dst reg, value int)
	addImmediate(dst reg, value int)
	addReg(dst, a, b reg)
	mulReg(dst, by reg)
	shiftReg(dst reg, left int)
	label() string
	// countDown subtracts step, and jumps to the label if any count is left.
	countDown(count reg, step int, label string)
	prefetch(mem)

	load(vec, mem)
	store(mem, vec)
	broadcast(vec, mem)
	broadcastArg(dst vec, name string)
	broadcastReg(vec, reg)
	constant(dst vec, bits uint32)
	result(name string, v vec)
	do(o op, dst vec, operands ...vec)
	// horner sets p to p*x + c.
	horner(p, x, c vec)
	shiftLanes(v vec, left int)
	// swap exchanges the lanes that are distance apart.
	swap(dst, src vec, distance int)
	// storeBytes writes the low byte of each lane of four vectors, which it may destroy.
	storeBytes(mem, [4]vec)
	// transpose turns a square of vectors and returns the registers that hold it.
	transpose(rows []vec) []vec
}

// A dotter adds the dot product of each four bytes of activations and weights
// to a lane of int32 sums.
type dotter interface {
	// activations loads four of them for each step of a group, for the calls of
	// dot that follow.
	activations(steps []mem)
	// dot takes a vector of weights for each step.
	dot(sums vec, weights []vec)
}

type output struct{ assembly, declarations bytes.Buffer }

// function is the part of a machine that does not depend on the instruction
// set: the text, the arguments and the free registers of the function at hand.
type function struct {
	out       *output
	form      shape
	registers []reg
	reserved  int // vector registers that the machine keeps for itself, from zero

	offsets            map[string]int
	regs, vecs, labels int
}

func (f *function) shape() shape { return f.form }

func (f *function) emit(mnemonic string, operands ...any) {
	text := make([]string, len(operands))
	for i, o := range operands {
		text[i] = fmt.Sprint(o)
	}
	fmt.Fprintf(&f.out.assembly, "\t%s\n", strings.TrimSpace(mnemonic+" "+strings.Join(text, ", ")))
}

// begin starts a function. Every parameter and result in the signature has a
// type of its own.
func (f *function) begin(name, signature string) {
	f.offsets, f.regs, f.vecs, f.labels = map[string]int{}, 0, f.reserved, 0
	size := 0
	for list := range strings.SplitSeq(strings.Trim(signature, "()"), ") (") {
		size += -size & 7
		for parameter := range strings.SplitSeq(list, ", ") {
			name, kind, _ := strings.Cut(parameter, " ")
			if kind == "float32" {
				f.offsets[name], size = size, size+4
				continue
			}
			size += -size & 7
			if kind == "int" {
				f.offsets[name], size = size, size+8
			} else {
				f.offsets[name+"_base"], f.offsets[name+"_len"], size = size, size+8, size+24
			}
		}
	}
	fmt.Fprintf(&f.out.declarations, "\n//go:noescape\nfunc %s%s\n", name, signature)
	fmt.Fprintf(&f.out.assembly, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, signature, size)
}

func (f *function) frame(name string) string {
	offset, ok := f.offsets[name]
	if !ok {
		panic("no argument " + name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

func (f *function) newReg() reg {
	f.regs++
	return f.registers[f.regs-1]
}

func (f *function) newVec() vec {
	if f.vecs++; f.vecs > f.form.vectors {
		panic("out of vector registers")
	}
	return vec(f.vecs - 1)
}

func (f *function) label() string {
	f.labels++
	fmt.Fprintf(&f.out.assembly, "loop%d:\n", f.labels)
	return fmt.Sprintf("loop%d", f.labels)
}

func immediate(value int) string { return fmt.Sprintf("$%d", value) }

func several[T any](n int, create func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = create()
	}
	return list
}
