#include "textflag.h"

// Instructions that Go's assembler lacks. Arguments are register numbers.
#define SXTL(n, d)      WORD $(0x0f08a400 | n<<5 | d)
#define SXTL2(n, d)     WORD $(0x4f08a400 | n<<5 | d)
#define SMLAL(m, n, d)  WORD $(0x0e608000 | m<<16 | n<<5 | d)
#define SMLAL2(m, n, d) WORD $(0x4e608000 | m<<16 | n<<5 | d)

// LOOKUP adds the sums of 16 code bytes to two rows of uint16 totals. both
// collects pairs of bytes as they are and odd the upper byte of each, so that
// the lower bytes' total is both - odd<<8.
#define LOOKUP(a, both, odd) \
	VUSHR $4, a.B16, V3.B16          \
	VAND  V0.B16, a.B16, a.B16       \
	VTBL  V3.B16, [V2.B16], V3.B16   \
	VTBL  a.B16, [V1.B16], a.B16     \
	VADD  V3.B16, a.B16, a.B16       \
	VADD  a.H8, both.H8, both.H8     \
	VUSRA $8, a.H8, odd.H8

#define EVEN(both, odd) \
	VSHL $8, odd.H8, V3.H8 \
	VSUB V3.H8, both.H8, both.H8

#define ZERO(a, b) \
	VEOR a.B16, a.B16, a.B16 \
	VEOR b.B16, b.B16, b.B16

// func scanKernel(signs, sums, totals []byte)
TEXT ·scanKernel(SB), NOSPLIT, $0-72
	MOVD  signs_base+0(FP), R0
	MOVD  signs_len+8(FP), R1
	MOVD  sums_base+24(FP), R2
	MOVD  sums_len+32(FP), R3
	MOVD  totals_base+48(FP), R4
	ADD   R0, R1
	ADD   R2, R3
	VMOVI $15, V0.B16

group:
	ZERO(V16, V20)
	ZERO(V17, V21)
	ZERO(V18, V22)
	ZERO(V19, V23)
	MOVD R2, R5

byte:
	VLD1.P 32(R5), [V1.B16, V2.B16]
	VLD1.P 64(R0), [V4.B16, V5.B16, V6.B16, V7.B16]
	LOOKUP(V4, V16, V20)
	LOOKUP(V5, V17, V21)
	LOOKUP(V6, V18, V22)
	LOOKUP(V7, V19, V23)
	CMP    R3, R5
	BLO    byte

	EVEN(V16, V20)
	EVEN(V17, V21)
	EVEN(V18, V22)
	EVEN(V19, V23)
	VST1.P [V16.B16, V17.B16, V18.B16, V19.B16], 64(R4)
	VST1.P [V20.B16, V21.B16, V22.B16, V23.B16], 64(R4)
	CMP    R1, R0
	BLO    group
	RET

// func dotKernel(q []int16, v []byte) int32
TEXT ·dotKernel(SB), NOSPLIT, $0-52
	MOVD q_base+0(FP), R0
	MOVD q_len+8(FP), R1
	MOVD v_base+24(FP), R2
	ZERO(V16, V17)
	ZERO(V18, V19)

sixteen:
	VLD1.P 32(R0), [V0.H8, V1.H8]
	VLD1.P 16(R2), [V4.B16]
	SXTL(4, 2)
	SXTL2(4, 3)
	SMLAL(0, 2, 16)
	SMLAL2(0, 2, 17)
	SMLAL(1, 3, 18)
	SMLAL2(1, 3, 19)
	SUBS   $16, R1
	BGT    sixteen

	VADD  V17.S4, V16.S4, V16.S4
	VADD  V19.S4, V18.S4, V18.S4
	VADD  V18.S4, V16.S4, V16.S4
	VADDV V16.S4, V16
	VMOV  V16.S[0], R0
	MOVW  R0, ret+48(FP)
	RET
