# What listings make hard: relocations, labels, prefixes, data, and several statements on a line.
	.set FRAME,48
	.type start,@function
start:	addi 3,4,-1
	stdu 1,-FRAME(1)
	pld 3,8(4),0
	pld 3,x@got@pcrel
	bl elsewhere
	nop
	addis 3,2,x@toc@ha
	ld 3,x@toc@l(3)
	lis 5,0x12348765@ha
	add 3,3,x@tls
.Lloop:	rlwinm. 3,4,5,28,3
	bne+ 7,.Lloop
	bdnz 1f
	b .+8
	ba 0x100
	# This one would cross a 64-byte line, so a nop comes first.
	.p2align 6
	li 3,1; li 4,2
	.rept 13
	xxlor 34,1,63
	.endr
	plwz 3,8(4)
1:	isel 3,0,4,30
	mtcrf 8,3
	blr
	.size start,.-start
	.long 0,0x12
