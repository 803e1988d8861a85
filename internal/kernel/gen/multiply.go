package main

import (
	"fmt"
	"slices"
)

const (
	panelColumns = 16
	panelStep    = 4 * panelColumns // bytes of a panel for four activations
)

// multiply emits a multiplyFunc for tiles of the given height. The whole tile
// stays in registers until it is scaled to float32.
func multiply(s set, name string, height int) {
	unroll := len(slices.Concat(s.groups...))
	m := s.machine
	lanes := m.shape().lanes
	m.begin(name, "(dst []float32, stride int, rows []byte, depth int, headers []rowHeader, panels []byte, ahead int)")
	d := s.dot()
	sums := several(height, func() []vec { return several(s.vectors, m.newVec) })
	weights := several(s.vectors, func() []vec { return several(len(s.groups[0]), m.newVec) })

	count, ahead := m.newReg(), m.newReg()
	m.arg(count, "depth")
	rows := pointers(m, height, "rows_base", count)
	m.arg(ahead, "depth")
	m.addImmediate(ahead, 3*4)
	m.shiftReg(ahead, 4)
	panels := pointers(m, s.vectors*lanes/panelColumns, "panels_base", ahead)
	m.arg(ahead, "ahead")
	m.addReg(ahead, ahead, panels[0])
	column := func(v, offset int) mem { return at(panels[v*lanes/panelColumns], offset+v*lanes%panelColumns*4) }
	for _, row := range sums {
		for v, sum := range row {
			if s.zero == 0 {
				m.do(xor, sum, sum, sum)
			} else {
				m.load(sum, column(v, 0))
			}
		}
	}
	advance(m, panelStep, panels...)

	loop := m.label()
	for _, group := range s.groups {
		for i, step := range group {
			m.prefetch(at(ahead, step*panelStep))
			for v, w := range weights {
				m.load(w[i], column(v, step*panelStep))
			}
		}
		for r, row := range rows {
			var steps []mem
			for _, step := range group {
				steps = append(steps, at(row, 4*step))
			}
			d.activations(steps)
			for v, w := range weights {
				d.dot(sums[r][v], w[:len(group)])
			}
		}
	}
	advance(m, 4*unroll, rows...)
	advance(m, panelStep*unroll, append(panels, ahead)...)
	m.countDown(count, 4*unroll, loop)

	// The panel pointers have reached the scales and biases.
	dst, stride, headers := rows[0], count, ahead
	m.arg(dst, "dst_base")
	m.arg(headers, "headers_base")
	strideArg(m, stride, "stride")
	t, factor := weights[0][0], weights[1][0]
	for r := range height {
		if s.rowStart != nil {
			m.broadcast(t, at(headers, 8*r+4))
			for _, sum := range sums[r] {
				m.do(addInt, sum, sum, t)
			}
		}
		m.broadcast(factor, at(headers, 8*r))
		for v, sum := range sums[r] {
			m.do(toFloat, sum, sum)
			m.load(t, column(v, 0))
			m.do(mul, sum, sum, t)
			m.load(t, column(v, panelStep))
			m.do(mulAdd, t, sum, factor)
			m.store(at(dst, 4*lanes*v), t)
		}
		m.addReg(dst, dst, stride)
	}
	m.end()
}

// product emits a productFunc for rows of the given number of vectors.
func product(m machine, vectors int) {
	shape := m.shape()
	height := shape.vectors / 4
	m.begin(fmt.Sprintf("product%d%s", vectors, shape.name),
		"(dst []float32, stride int, a []float32, aRow int, aStep int, b []float32, bStride int, rows int, depth int)")
	first, index, aStep, b, bStride, count := m.newReg(), m.newReg(), m.newReg(), m.newReg(), m.newReg(), m.newReg()
	rows := several(height, m.newReg)
	// point aims rows at those of an argument that begin with the first.
	point := func(base, stride string) {
		strideArg(m, count, stride)
		strideArg(m, index, stride)
		m.mulReg(index, first)
		m.arg(rows[0], base)
		m.addReg(rows[0], rows[0], index)
		spread(m, rows, count)
	}
	strideArg(m, aStep, "aStep")
	strideArg(m, bStride, "bStride")
	m.set(first, 0)

	tile := m.label()
	sums := several(height, func() []vec { return zeros(m, vectors) })
	x, y := m.newVec(), several(vectors, m.newVec)
	point("a_base", "aRow")
	m.set(index, 0)
	m.arg(b, "b_base")
	m.arg(count, "depth")
	loop := m.label()
	for v := range y {
		m.load(y[v], at(b, v*shape.bytes()))
	}
	for r, row := range rows {
		m.broadcast(x, mem{base: row, index: index})
		for v := range y {
			m.do(mulAdd, sums[r][v], x, y[v])
		}
	}
	m.addReg(index, index, aStep)
	m.addReg(b, b, bStride)
	m.countDown(count, 1, loop)

	point("dst_base", "stride")
	for r, row := range rows {
		for v, sum := range sums[r] {
			m.store(at(row, v*shape.bytes()), sum)
		}
	}
	m.addImmediate(first, height)
	m.set(count, -1)
	m.mulReg(count, first)
	m.arg(index, "rows")
	m.addReg(count, count, index)
	m.countDown(count, 0, tile)
	m.end()
}

// pointers returns n registers that point, stride bytes apart, into an argument.
func pointers(m machine, n int, name string, stride reg) []reg {
	list := several(n, m.newReg)
	m.arg(list[0], name)
	spread(m, list, stride)
	return list
}

// spread points each register stride bytes after the one before it.
func spread(m machine, list []reg, stride reg) {
	for i := 1; i < len(list); i++ {
		m.addReg(list[i], list[i-1], stride)
	}
}

// strideArg loads a number of float32 values as a number of bytes.
func strideArg(m machine, dst reg, name string) {
	m.arg(dst, name)
	m.shiftReg(dst, 2)
}

func advance(m machine, bytes int, pointers ...reg) {
	for _, p := range pointers {
		m.addImmediate(p, bytes)
	}
}

func zeros(m machine, n int) []vec {
	list := several(n, m.newVec)
	for _, v := range list {
		m.do(xor, v, v, v)
	}
	return list
}
