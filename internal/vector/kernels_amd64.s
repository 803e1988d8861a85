#include "textflag.h"

// LOOKUP adds the sums of the code bytes at src to two rows of uint16 totals.
// both collects pairs of bytes as they are and odd the upper byte of each, so
// that the lower bytes' total is both - odd<<8.
#define LOOKUP(src, nibble, low, high, a, b, both, odd, load, and) \
	load    src, a          \
	VPSRLW  $4, a, b        \
	and     nibble, a, a    \
	and     nibble, b, b    \
	VPSHUFB a, low, a       \
	VPSHUFB b, high, b      \
	VPADDB  a, b, a         \
	VPADDW  a, both, both   \
	VPSRLW  $8, a, a        \
	VPADDW  a, odd, odd

// STORE writes the totals of the even lanes at dst, and of the odd 64 bytes on.
#define STORE(both, odd, a, dst, store) \
	store  odd, (dst+64)(DI) \
	VPSLLW $8, odd, a        \
	VPSUBW a, both, both     \
	store  both, (dst)(DI)

// ARGUMENTS leaves signs from SI to R8, sums from R9 to R10, totals at DI, and
// a byte of 15 in X0.
#define ARGUMENTS \
	MOVQ  signs_base+0(FP), SI   \
	MOVQ  signs_len+8(FP), R8    \
	MOVQ  sums_base+24(FP), R9   \
	MOVQ  sums_len+32(FP), R10   \
	MOVQ  totals_base+48(FP), DI \
	ADDQ  SI, R8                 \
	ADDQ  R9, R10                \
	MOVL  $15, AX                \
	VMOVD AX, X0

// func scanAVX512(signs, sums, totals []byte)
TEXT ·scanAVX512(SB), NOSPLIT, $0-72
	ARGUMENTS
	VPBROADCASTB X0, Z0

group:
	VPXORQ Z5, Z5, Z5
	VPXORQ Z6, Z6, Z6
	MOVQ   R9, BX

byte:
	PREFETCHT0      2048(SI)
	VBROADCASTI32X4 (BX), Z1
	VBROADCASTI32X4 16(BX), Z2
	LOOKUP((SI), Z0, Z1, Z2, Z3, Z4, Z5, Z6, VMOVDQU64, VPANDQ)
	ADDQ            $64, SI
	ADDQ            $32, BX
	CMPQ            BX, R10
	JB              byte

	STORE(Z5, Z6, Z3, 0, VMOVDQU64)
	ADDQ $128, DI
	CMPQ SI, R8
	JB   group
	VZEROUPPER
	RET

// func scanAVX2(signs, sums, totals []byte)
TEXT ·scanAVX2(SB), NOSPLIT, $0-72
	ARGUMENTS
	VPBROADCASTB X0, Y0

group:
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	VPXOR Y8, Y8, Y8
	MOVQ  R9, BX

byte:
	PREFETCHT0     2048(SI)
	VBROADCASTI128 (BX), Y1
	VBROADCASTI128 16(BX), Y2
	LOOKUP((SI), Y0, Y1, Y2, Y3, Y4, Y5, Y6, VMOVDQU, VPAND)
	LOOKUP(32(SI), Y0, Y1, Y2, Y3, Y4, Y7, Y8, VMOVDQU, VPAND)
	ADDQ           $64, SI
	ADDQ           $32, BX
	CMPQ           BX, R10
	JB             byte

	STORE(Y5, Y6, Y3, 0, VMOVDQU)
	STORE(Y7, Y8, Y3, 32, VMOVDQU)
	ADDQ $128, DI
	CMPQ SI, R8
	JB   group
	VZEROUPPER
	RET

// func dotAVX2(q []int16, v []byte) int32
TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ  q_base+0(FP), SI
	MOVQ  q_len+8(FP), CX
	MOVQ  v_base+24(FP), DI
	XORQ  AX, AX
	VPXOR Y0, Y0, Y0

sixteen:
	VPMOVSXBW (DI)(AX*1), Y1
	VPMADDWD  (SI)(AX*2), Y1, Y1
	VPADDD    Y1, Y0, Y0
	ADDQ      $16, AX
	CMPQ      AX, CX
	JB        sixteen

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+48(FP)
	VZEROUPPER
	RET
