// Puts the .weights files into the library. prior.h gives their layout.
	.section .rodata

	.macro embed name, file
	.globl \name
	.hidden \name
	.balign 64
\name:
	.incbin "\file"
	.endm

	embed plait_default_prior, model/default.weights
	embed plait_best_prior, model/best.weights

	.section .note.GNU-stack, "", %progbits
