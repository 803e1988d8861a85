package main

// winogradGroups are the steps of each dot. A group's first two are a pair, and
// a third is multiplied directly. ../winograd.go gives the method.
var winogradGroups = [][]int{{0, 1, 6}, {2, 3, 7}, {4, 5}}

const winogradZero = 64

type winogradDot struct {
	*x86
	a, t []vec
}

func (m *x86) winograd() dotter { return winogradDot{m, several(3, m.newVec), several(2, m.newVec)} }

func (d winogradDot) activations(steps []mem) { d.broadcastEach(d.a, steps) }

func (d winogradDot) dot(sums vec, weights []vec) {
	d.vector("VPADDB", d.t[0], d.a[0], weights[1])
	d.vector("VPADDB", d.t[1], d.a[1], weights[0])
	if len(weights) == 3 {
		d.vector("VPDPBUSD", sums, d.a[2], weights[2])
	}
	d.vector("VPDPBUSD", sums, d.t[0], d.t[1])
}

// rowStart emits the function that returns what the sums of a row start from:
// the negative of what its pairs give with weights of zero.
func (m *x86) rowStart(name string) {
	m.begin(name, "(x []byte) (start int)")
	r, zero, a0, a1, sums := m.newReg(), m.newVec(), m.newVec(), m.newVec(), zeros(m, 2)
	m.constant(zero, winogradZero*0x01010101)
	m.set(r, 0b00010101_00010101) // the lanes that hold the first step of a pair
	m.emit("KMOVW", r, "K1")
	p, count := m.newReg(), m.newReg()
	m.arg(p, "x_base")
	m.arg(count, "x_len")
	loop := m.label()
	for i, sum := range sums {
		m.load(a0, at(p, i*m.shape().bytes()))
		m.swap(a1, a0, 1)
		m.vector("VPADDB", a0, a0, zero)
		m.vector("VPSUBB", a1, zero, a1)
		m.vector("VPDPBUSD", sum, "K1", a0, a1)
	}
	advance(m, len(sums)*m.shape().bytes(), p)
	m.countDown(count, len(sums)*m.shape().bytes(), loop)
	m.vector("VMOVD", r, low(reduce(m, addInt, sums)))
	m.emit("MOVLQSX", r, r)
	m.emit("MOVQ", r, m.frame("start"))
	m.end()
}
