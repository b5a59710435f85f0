# 700,000 multiplications in a chain, each beside a store.
	.globl _start
_start:	mov $700000, %ecx
1:	imul %rax, %rax
	mov %rcx, -8(%rsp)
	dec %ecx
	jnz 1b
	mov $60, %eax
	xor %edi, %edi
	syscall
