#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVQ       at+0(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	PREFETCHT0 112(AX)
	RET

// The assembler has no name for this instruction.
#define PREFETCHW_AX(offset) BYTE $0x0f; BYTE $0x0d; BYTE $0x48; BYTE $offset

TEXT ·prefetchToWrite(SB), NOSPLIT, $0-8
	MOVQ at+0(FP), AX
	PREFETCHW_AX(0)
	PREFETCHW_AX(64)
	PREFETCHW_AX(112)
	RET

TEXT ·prefetchEach(SB), NOSPLIT, $0-56
	MOVQ array_base+0(FP), AX
	MOVQ numbers_base+24(FP), SI
	MOVQ numbers_len+32(FP), CX
	MOVQ size+48(FP), BX
	JMP  test

next:
	MOVL       (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  next
	RET
