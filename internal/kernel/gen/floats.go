package main

import "math"

// ways is the number of vectors that a loop over a row handles at once, to hide
// the latency of each.
const ways = 4

func floatPrimitives(m machine) {
	product(m, 1)
	product(m, 2)
	quantize(m)
	transpose(m)
	softmax(m)
	layerNorm(m)
	gelu(m)
}

func constant(m machine, value float64) vec {
	v := m.newVec()
	m.constant(v, math.Float32bits(float32(value)))
	return v
}

// sweep emits a loop over the length of x, n vectors at a time. The body gets
// the address of vector i of those in each named slice.
func sweep(m machine, n int, names []string, body func(address func(slice, i int) mem)) {
	count, slices := m.newReg(), several(len(names), m.newReg)
	m.arg(count, "x_len")
	for i, name := range names {
		m.arg(slices[i], name+"_base")
	}
	loop := m.label()
	body(func(slice, i int) mem { return at(slices[slice], i*m.shape().bytes()) })
	advance(m, n*m.shape().bytes(), slices...)
	m.countDown(count, n*m.shape().lanes, loop)
}

// reduce combines all lanes of the vectors, and leaves the result in every lane
// of the one that it returns.
func reduce(m machine, o op, list []vec) vec {
	for ; len(list) > 1; list = list[:len(list)/2] {
		for i, v := range list[:len(list)/2] {
			m.do(o, v, v, list[len(list)/2+i])
		}
	}
	v, other := list[0], list[:2][1]
	for distance := m.shape().lanes / 2; distance > 0; distance /= 2 {
		m.swap(other, v, distance)
		m.do(o, v, v, other)
	}
	return v
}

func quantize(m machine) {
	const mixed = 8
	m.begin("quantize"+m.shape().name, "(dst []byte, x []float32, rotated []float32, limit float32, zero float32) (scale float32)")
	x, spare, peaks, magnitude := several(mixed, m.newVec), m.newVec(), zeros(m, ways), m.newVec()
	m.constant(magnitude, math.MaxInt32)
	apart := panelColumns / m.shape().lanes // vectors between the values that are mixed
	sweep(m, mixed*apart, []string{"x", "rotated"}, func(address func(int, int) mem) {
		for first := range apart {
			for i, v := range x {
				m.load(v, address(0, first+i*apart))
			}
			for distance := 1; distance < mixed; distance *= 2 {
				for i := range x {
					if i&distance == 0 {
						m.do(add, spare, x[i], x[i+distance])
						m.do(sub, x[i+distance], x[i], x[i+distance])
						x[i], spare = spare, x[i]
					}
				}
			}
			for i, v := range x {
				m.store(address(1, first+i*apart), v)
				m.do(and, v, v, magnitude)
				m.do(maximum, peaks[i%ways], peaks[i%ways], v)
			}
		}
	})
	peak, factor, zero := reduce(m, maximum, peaks), peaks[1], peaks[2]
	m.constant(spare, math.Float32bits(1e-20))
	m.do(maximum, peak, peak, spare)
	m.broadcastArg(spare, "limit")
	m.do(div, factor, spare, peak)
	m.do(div, peak, peak, spare)
	m.result("scale", peak)
	m.broadcastArg(zero, "zero")

	dst := m.newReg()
	m.arg(dst, "dst_base")
	sweep(m, ways, []string{"rotated"}, func(address func(int, int) mem) {
		for i, v := range x[:ways] {
			m.load(v, address(0, i))
			m.horner(v, factor, zero)
			m.do(toInt, v, v)
		}
		m.storeBytes(at(dst, 0), [4]vec(x))
		advance(m, ways*m.shape().lanes, dst)
	})
	m.end()
}

func transpose(m machine) {
	m.begin("transpose"+m.shape().name, "(dst []float32, src []float32, stride int)")
	p, stride := m.newReg(), m.newReg()
	m.arg(p, "src_base")
	strideArg(m, stride, "stride")
	rows := several(m.shape().lanes, m.newVec)
	for _, v := range rows {
		m.load(v, at(p, 0))
		m.addReg(p, p, stride)
	}
	m.arg(p, "dst_base")
	for i, v := range m.transpose(rows) {
		m.store(at(p, 2*i*m.shape().bytes()), v)
	}
	m.end()
}

func softmax(m machine) {
	m.begin("softmax"+m.shape().name, "(x []float32, rows int)")
	p, count, x := m.newReg(), m.newReg(), m.newVec()
	eachRow := func(body func()) {
		m.arg(p, "x_base")
		m.arg(count, "rows")
		loop := m.label()
		m.load(x, at(p, 0))
		body()
		advance(m, 2*m.shape().bytes(), p)
		m.countDown(count, 1, loop)
	}
	peak := constant(m, math.Inf(-1))
	eachRow(func() { m.do(maximum, peak, peak, x) })

	// 2^x is 2^fraction, by a polynomial, with the whole part added to its
	// exponent. The floor keeps later products clear of slow subnormal numbers.
	floor, total, whole, power := constant(m, -60), zeros(m, 1)[0], m.newVec(), m.newVec()
	terms := constants(m, interpolate(math.Exp2, -0.5, 0.5, 3))
	rounded := m.newVec()
	eachRow(func() {
		m.do(sub, x, x, peak)
		m.do(maximum, x, x, floor)
		m.do(toInt, whole, x)
		m.do(toFloat, rounded, whole)
		m.do(sub, x, x, rounded)
		polynomial(m, []vec{power}, []vec{x}, terms)
		m.shiftLanes(whole, 23)
		m.do(addInt, power, power, whole)
		m.do(add, total, total, power)
		m.store(at(p, 0), power)
	})

	m.do(div, total, constant(m, 1), total)
	eachRow(func() {
		m.do(mul, x, x, total)
		m.store(at(p, 0), x)
	})
	m.end()
}

func layerNorm(m machine) {
	m.begin("layerNorm"+m.shape().name, "(x []float32, factors []float32, delta []float32, gain []float32, bias []float32, epsilon float32)")
	x, t, u, share, n := m.newVec(), m.newVec(), m.newVec(), constant(m, 1), m.newReg()
	m.arg(n, "x_len")
	m.broadcastReg(t, n)
	m.do(toFloat, t, t)
	m.do(div, share, share, t)

	// The mean is small beside the spread, so one pass is accurate enough.
	sums, squares := zeros(m, ways), zeros(m, ways)
	sweep(m, ways, []string{"x", "factors", "delta"}, func(address func(int, int) mem) {
		for i := range ways {
			m.load(x, address(0, i))
			m.load(t, address(1, i))
			m.load(u, address(2, i))
			m.horner(x, t, u)
			m.do(add, sums[i], sums[i], x)
			m.do(mulAdd, squares[i], x, x)
			m.store(address(0, i), x)
		}
	})
	mean, factor := reduce(m, add, sums), reduce(m, add, squares)
	m.do(mul, mean, mean, share)
	m.do(mul, factor, factor, share)
	m.do(mul, t, mean, mean)
	m.do(maximum, factor, factor, t)
	m.do(sub, factor, factor, t)
	m.broadcastArg(t, "epsilon")
	m.do(add, factor, factor, t)
	m.do(sqrt, factor, factor)
	m.do(div, factor, constant(m, 1), factor)

	sweep(m, ways, []string{"x", "gain", "bias"}, func(address func(int, int) mem) {
		for i := range ways {
			m.load(x, address(0, i))
			m.load(t, address(1, i))
			m.load(u, address(2, i))
			m.do(sub, x, x, mean)
			m.do(mul, x, x, factor)
			m.do(mulAdd, u, x, t)
			m.store(address(0, i), u)
		}
	})
	m.end()
}

// gelu uses GELU(x) = max(x, 0) + GELU(-|x|). The second term is a smooth dip
// that has all but vanished at the limit.
func gelu(m machine) {
	const limit = 4
	dip := func(t float64) float64 { return -t * 0.5 * math.Erfc(t/math.Sqrt2) }
	m.begin("gelu"+m.shape().name, "(x []float32)")
	coefficients := interpolate(dip, 0, limit, 8)
	terms := constants(m, coefficients[1:]) // The dip is zero at zero.
	bound, magnitude, zero := constant(m, limit), m.newVec(), zeros(m, 1)[0]
	m.constant(magnitude, math.MaxInt32)
	n := m.shape().vectors / 8
	t, p := several(n, m.newVec), several(n, m.newVec)
	x := m.newVec()
	sweep(m, n, []string{"x"}, func(address func(int, int) mem) {
		for i := range n {
			m.load(t[i], address(0, i))
			m.do(and, t[i], t[i], magnitude)
			m.do(minimum, t[i], t[i], bound)
		}
		polynomial(m, p, t, terms)
		for i := range n {
			m.load(x, address(0, i))
			m.do(maximum, x, x, zero)
			m.do(mulAdd, x, p[i], t[i])
			m.store(address(0, i), x)
		}
	})
	m.end()
}
