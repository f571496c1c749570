#include "go_asm.h"
#include "textflag.h"

// PAIR sets the bytes of out whose positions pass both probes.
#define PAIR(at, out) \
	VPOR     at(R8)(AX*1), Y10, out; \
	VPOR     at(R9)(AX*1), Y11, Y2;  \
	VPCMPEQB Y8, out, out;           \
	VPCMPEQB Y9, Y2, Y2;             \
	VPAND    Y2, out, out

// func scanPair(f *finder, text *byte, last int) (skipped int, hits uint64)
TEXT ·scanPair(SB), NOSPLIT, $0-40
	MOVQ         f+0(FP), DI
	MOVQ         text+8(FP), R8
	MOVQ         last+16(FP), CX
	MOVQ         R8, R9
	ADDQ         (finder_offsets+0)(DI), R8
	ADDQ         (finder_offsets+8)(DI), R9
	VPBROADCASTB (finder_want+0)(DI), Y8
	VPBROADCASTB (finder_want+1)(DI), Y9
	VPBROADCASTB (finder_fold+0)(DI), Y10
	VPBROADCASTB (finder_fold+1)(DI), Y11
	XORQ         AX, AX

step:
	PAIR(0, Y0)
	PAIR(32, Y1)
	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, BX
	TESTL     BX, BX
	JNZ       done
	ADDQ      $64, AX
	CMPQ      AX, CX
	JLE       step

done:
	VPMOVMSKB Y0, BX
	VPMOVMSKB Y1, DX
	SHLQ      $32, DX
	ORQ       DX, BX
	MOVQ      AX, skipped+24(FP)
	MOVQ      BX, hits+32(FP)
	VZEROUPPER
	RET

// AIM points R8 to R11 at the four probes of the text's first position.
#define AIM \
	MOVQ R8, R9;                       \
	MOVQ R8, R10;                      \
	MOVQ R8, R11;                      \
	ADDQ (finder_offsets+0)(DI), R8;   \
	ADDQ (finder_offsets+8)(DI), R9;   \
	ADDQ (finder_offsets+16)(DI), R10; \
	ADDQ (finder_offsets+24)(DI), R11

// EXACT sets the bytes of out whose positions pass all four probes.
#define EXACT(at, out) \
	PAIR(at, out);                   \
	VPOR     at(R10)(AX*1), Y14, Y2; \
	VPOR     at(R11)(AX*1), Y7, Y3;  \
	VPCMPEQB Y12, Y2, Y2;            \
	VPCMPEQB Y13, Y3, Y3;            \
	VPAND    Y3, Y2, Y2;             \
	VPAND    Y2, out, out

// func scanExact(f *finder, text *byte, last int) (skipped int, hits uint64)
TEXT ·scanExact(SB), NOSPLIT, $0-40
	MOVQ         f+0(FP), DI
	MOVQ         text+8(FP), R8
	MOVQ         last+16(FP), CX
	AIM
	VPBROADCASTB (finder_want+0)(DI), Y8
	VPBROADCASTB (finder_want+1)(DI), Y9
	VPBROADCASTB (finder_want+2)(DI), Y12
	VPBROADCASTB (finder_want+3)(DI), Y13
	VPBROADCASTB (finder_fold+0)(DI), Y10
	VPBROADCASTB (finder_fold+1)(DI), Y11
	VPBROADCASTB (finder_fold+2)(DI), Y14
	VPBROADCASTB (finder_fold+3)(DI), Y7
	XORQ         AX, AX

step:
	EXACT(0, Y0)
	EXACT(32, Y1)
	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, BX
	TESTL     BX, BX
	JNZ       done
	ADDQ      $64, AX
	CMPQ      AX, CX
	JLE       step

done:
	VPMOVMSKB Y0, BX
	VPMOVMSKB Y1, DX
	SHLQ      $32, DX
	ORQ       DX, BX
	MOVQ      AX, skipped+24(FP)
	MOVQ      BX, hits+32(FP)
	VZEROUPPER
	RET

// LOOKUP looks up the buckets that accept the low six bits of each byte.
#define LOOKUP(from, table, out) \
	VMOVDQU8 from, out; \
	VPERMB   table, out, out

// func scanSextets(f *finder, text *byte, last int) (skipped int, hits uint64)
TEXT ·scanSextets(SB), NOSPLIT, $0-40
	MOVQ     f+0(FP), DI
	MOVQ     text+8(FP), R8
	MOVQ     last+16(FP), CX
	AIM
	VMOVDQU8 (finder_sextets+0)(DI), Z4
	VMOVDQU8 (finder_sextets+64)(DI), Z5
	VMOVDQU8 (finder_sextets+128)(DI), Z6
	VMOVDQU8 (finder_sextets+192)(DI), Z7
	XORQ     AX, AX

step:
	LOOKUP((R8)(AX*1), Z4, Z0)
	LOOKUP((R9)(AX*1), Z5, Z1)
	LOOKUP((R10)(AX*1), Z6, Z2)
	LOOKUP((R11)(AX*1), Z7, Z3)
	VPANDQ   Z1, Z0, Z0
	VPANDQ   Z3, Z2, Z2
	VPTESTMB Z2, Z0, K1
	KORTESTQ K1, K1
	JNZ      done
	ADDQ     $64, AX
	CMPQ     AX, CX
	JLE      step

done:
	KMOVQ K1, BX
	MOVQ  AX, skipped+24(FP)
	MOVQ  BX, hits+32(FP)
	VZEROUPPER
	RET

// PROBE looks up the buckets that accept both halves of each byte.
#define PROBE(from, low, high, out) \
	VMOVDQU from, out;     \
	VPSRLW  $4, out, Y3;   \
	VPAND   Y4, out, out;  \
	VPAND   Y4, Y3, Y3;    \
	VPSHUFB out, low, out; \
	VPSHUFB Y3, high, Y3;  \
	VPAND   Y3, out, out

// MISSES sets the bits of out whose positions no bucket accepts at all four probes.
#define MISSES(at, out) \
	PROBE(at(R8)(AX*1), Y6, Y7, Y0);    \
	PROBE(at(R9)(AX*1), Y8, Y9, Y1);    \
	VPAND Y1, Y0, Y0;                   \
	PROBE(at(R10)(AX*1), Y10, Y11, Y1); \
	VPAND Y1, Y0, Y0;                   \
	PROBE(at(R11)(AX*1), Y12, Y13, Y1); \
	VPAND Y1, Y0, Y0;                   \
	VPCMPEQB Y5, Y0, Y0;                \
	VPMOVMSKB Y0, out

DATA  lowNibble<>+0(SB)/1, $15
GLOBL lowNibble<>(SB), RODATA|NOPTR, $1

// func scanNibbles(f *finder, text *byte, last int) (skipped int, hits uint64)
TEXT ·scanNibbles(SB), NOSPLIT, $0-40
	MOVQ           f+0(FP), DI
	MOVQ           text+8(FP), R8
	MOVQ           last+16(FP), CX
	AIM
	VBROADCASTI128 (finder_nibbles+0)(DI), Y6
	VBROADCASTI128 (finder_nibbles+16)(DI), Y7
	VBROADCASTI128 (finder_nibbles+32)(DI), Y8
	VBROADCASTI128 (finder_nibbles+48)(DI), Y9
	VBROADCASTI128 (finder_nibbles+64)(DI), Y10
	VBROADCASTI128 (finder_nibbles+80)(DI), Y11
	VBROADCASTI128 (finder_nibbles+96)(DI), Y12
	VBROADCASTI128 (finder_nibbles+112)(DI), Y13
	VPBROADCASTB   lowNibble<>(SB), Y4
	VPXOR          Y5, Y5, Y5
	XORQ           AX, AX

step:
	MISSES(0, BX)
	MISSES(32, DX)
	SHLQ $32, DX
	ORQ  DX, BX
	XORQ $-1, BX
	JNZ  done
	ADDQ $64, AX
	CMPQ AX, CX
	JLE  step

done:
	MOVQ AX, skipped+24(FP)
	MOVQ BX, hits+32(FP)
	VZEROUPPER
	RET

// func skipASCII(text []byte) int
TEXT ·skipASCII(SB), NOSPLIT, $0-32
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	ANDQ $-128, CX
	XORQ AX, AX

step:
	CMPQ      AX, CX
	JGE       done
	VMOVDQU   (SI)(AX*1), Y0
	VMOVDQU   32(SI)(AX*1), Y1
	VPOR      64(SI)(AX*1), Y0, Y0
	VPOR      96(SI)(AX*1), Y1, Y1
	VPOR      Y0, Y1, Y0
	VPMOVMSKB Y0, BX
	TESTL     BX, BX
	JNZ       done
	ADDQ      $128, AX
	JMP       step

done:
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET
