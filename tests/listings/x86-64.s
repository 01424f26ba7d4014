# What listings make hard: relocations, labels, wrapped bytes, prefixes, and both syntaxes.
	.type start,@function
start:	mov %sil,(%rdi)
	movabs $0x1122334455667788,%r11
	call elsewhere
	jmp .Lloop
	lea x(%rip),%rax
	movl $5,x+4(%rip)
	mov $x,%eax
.Lloop:	lock; addl $1,(%rax)
	jne .Lloop
	vaddps (%rax){1to16},%zmm1,%zmm2{%k1}{z}
	vpcmpb $0,%zmm2,%zmm0,%k0
	.p2align 6
	pushq 8
	.intel_syntax noprefix
	push 8
	mov rax,[rbx+8]
	ret
	.size start,.-start
