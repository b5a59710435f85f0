	.file	"sample.c"
	.text
.Ltext0:
	.file 0 "." "sample.c"
	.p2align 4
	.globl	total_amount
	.type	total_amount, @function
total_amount:
.LFB0:
	.file 1 "sample.c"
	.loc 1 19 1
	.cfi_startproc
	.loc 1 20 10
	xorl	%eax, %eax
	.loc 1 21 12
	testq	%rdi, %rdi
	je	.L4
	.p2align 4,,10
	.p2align 3
.L3:
	.loc 1 22 15 discriminator 2
	addq	8(%rdi), %rax
	.loc 1 21 25 discriminator 2
	movq	(%rdi), %rdi
	.loc 1 21 12 discriminator 2
	testq	%rdi, %rdi
	jne	.L3
	ret
	.p2align 4,,10
	.p2align 3
.L4:
	.loc 1 24 1
	ret
	.cfi_endproc
.LFE0:
	.size	total_amount, .-total_amount
	.p2align 4
	.globl	count_keys
	.type	count_keys, @function
count_keys:
.LFB2:
	.loc 1 32 1
	.cfi_startproc
	.loc 1 32 1
	movl	%esi, %eax
	leaq	400000(%rdi), %r8
.LBB7:
	.loc 1 35 38
	leaq	counts(%rip), %rdx
	.p2align 4,,10
	.p2align 3
.L9:
	.loc 1 34 19
	movl	(%rdi), %esi
	.loc 1 34 12
	cmpl	%esi, %eax
	jnb	.L8
.LBB8:
.LBB9:
	.loc 1 28 23
	movl	%esi, %ecx
	shrl	$16, %ecx
	.loc 1 28 17
	xorl	%esi, %ecx
	.loc 1 28 30
	imull	$73244475, %ecx, %r9d
	.loc 1 28 43
	shrl	$12, %r9d
.LBE9:
.LBE8:
	.loc 1 35 38
	addl	$1, (%rdx,%r9,4)
.L8:
	.loc 1 33 23 discriminator 2
	leaq	4(%rdi), %r10
	.loc 1 34 19 discriminator 2
	movl	4(%rdi), %edi
	.loc 1 34 12 discriminator 2
	cmpl	%edi, %eax
	jnb	.L11
.LBB17:
.LBB10:
	.loc 1 28 23
	movl	%edi, %r11d
	shrl	$16, %r11d
	.loc 1 28 17
	xorl	%edi, %r11d
	.loc 1 28 30
	imull	$73244475, %r11d, %esi
	.loc 1 28 43
	shrl	$12, %esi
.LBE10:
.LBE17:
	.loc 1 35 38
	addl	$1, (%rdx,%rsi,4)
.L11:
	.loc 1 34 19
	movl	4(%r10), %ecx
	.loc 1 34 12
	cmpl	%ecx, %eax
	jnb	.L13
.LBB18:
.LBB11:
	.loc 1 28 23
	movl	%ecx, %r9d
	shrl	$16, %r9d
	.loc 1 28 17
	xorl	%ecx, %r9d
	.loc 1 28 30
	imull	$73244475, %r9d, %edi
	.loc 1 28 43
	shrl	$12, %edi
.LBE11:
.LBE18:
	.loc 1 35 38
	addl	$1, (%rdx,%rdi,4)
.L13:
	.loc 1 34 19
	movl	8(%r10), %r11d
	.loc 1 34 12
	cmpl	%r11d, %eax
	jnb	.L15
.LBB19:
.LBB12:
	.loc 1 28 23
	movl	%r11d, %esi
	shrl	$16, %esi
	.loc 1 28 17
	xorl	%r11d, %esi
	.loc 1 28 30
	imull	$73244475, %esi, %ecx
	.loc 1 28 43
	shrl	$12, %ecx
.LBE12:
.LBE19:
	.loc 1 35 38
	addl	$1, (%rdx,%rcx,4)
.L15:
	.loc 1 34 19
	movl	12(%r10), %r9d
	.loc 1 34 12
	cmpl	%r9d, %eax
	jnb	.L17
.LBB20:
.LBB13:
	.loc 1 28 23
	movl	%r9d, %edi
	shrl	$16, %edi
	.loc 1 28 17
	xorl	%r9d, %edi
	.loc 1 28 30
	imull	$73244475, %edi, %r11d
	.loc 1 28 43
	shrl	$12, %r11d
.LBE13:
.LBE20:
	.loc 1 35 38
	addl	$1, (%rdx,%r11,4)
.L17:
	.loc 1 34 19
	movl	16(%r10), %ecx
	.loc 1 34 12
	cmpl	%ecx, %eax
	jnb	.L19
.LBB21:
.LBB14:
	.loc 1 28 23
	movl	%ecx, %esi
	shrl	$16, %esi
	.loc 1 28 17
	xorl	%ecx, %esi
	.loc 1 28 30
	imull	$73244475, %esi, %r9d
	.loc 1 28 43
	shrl	$12, %r9d
.LBE14:
.LBE21:
	.loc 1 35 38
	addl	$1, (%rdx,%r9,4)
.L19:
	.loc 1 34 19
	movl	20(%r10), %edi
	.loc 1 34 12
	cmpl	%edi, %eax
	jnb	.L21
.LBB22:
.LBB15:
	.loc 1 28 23
	movl	%edi, %r11d
	shrl	$16, %r11d
	.loc 1 28 17
	xorl	%edi, %r11d
	.loc 1 28 30
	imull	$73244475, %r11d, %ecx
	.loc 1 28 43
	shrl	$12, %ecx
.LBE15:
.LBE22:
	.loc 1 35 38
	addl	$1, (%rdx,%rcx,4)
.L21:
	.loc 1 34 19
	movl	24(%r10), %r9d
	.loc 1 34 12
	cmpl	%r9d, %eax
	jnb	.L23
.LBB23:
.LBB16:
	.loc 1 28 23
	movl	%r9d, %esi
	shrl	$16, %esi
	.loc 1 28 17
	xorl	%r9d, %esi
	.loc 1 28 30
	imull	$73244475, %esi, %edi
	.loc 1 28 43
	shrl	$12, %edi
.LBE16:
.LBE23:
	.loc 1 35 38
	addl	$1, (%rdx,%rdi,4)
.L23:
	.loc 1 33 23
	leaq	28(%r10), %rdi
	cmpq	%rdi, %r8
	jne	.L9
	ret
.LBE7:
	.cfi_endproc
.LFE2:
	.size	count_keys, .-count_keys
	.p2align 4
	.globl	sum_columns
	.type	sum_columns, @function
sum_columns:
.LFB3:
	.loc 1 39 1
	.cfi_startproc
	leaq	4194304+grid(%rip), %rdx
	movss	.LC1(%rip), %xmm1
	.loc 1 40 11
	pxor	%xmm0, %xmm0
	leaq	512(%rdx), %rcx
.L28:
	leaq	-4194304(%rdx), %rax
	.p2align 4,,10
	.p2align 3
.L29:
.LBB24:
.LBB25:
	.loc 1 43 38 discriminator 3
	movss	(%rax), %xmm2
	movss	4096(%rax), %xmm3
	.loc 1 42 31 discriminator 3
	addq	$32768, %rax
	.loc 1 43 38 discriminator 3
	movss	-24576(%rax), %xmm4
	movss	-20480(%rax), %xmm5
	divss	%xmm1, %xmm2
	movss	-16384(%rax), %xmm6
	movss	-12288(%rax), %xmm7
	movss	-8192(%rax), %xmm8
	movss	-4096(%rax), %xmm9
	divss	%xmm1, %xmm3
	.loc 1 43 17 discriminator 3
	addss	%xmm2, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm4
	.loc 1 43 17 discriminator 3
	addss	%xmm3, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm5
	.loc 1 43 17 discriminator 3
	addss	%xmm4, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm6
	.loc 1 43 17 discriminator 3
	addss	%xmm5, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm7
	.loc 1 43 17 discriminator 3
	addss	%xmm6, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm8
	.loc 1 43 17 discriminator 3
	addss	%xmm7, %xmm0
	.loc 1 43 38 discriminator 3
	divss	%xmm1, %xmm9
	.loc 1 43 17 discriminator 3
	addss	%xmm8, %xmm0
	addss	%xmm9, %xmm0
	.loc 1 42 31 discriminator 3
	cmpq	%rdx, %rax
	jne	.L29
.LBE25:
	.loc 1 41 33
	leaq	4(%rax), %rdx
	cmpq	%rcx, %rdx
	jne	.L28
.LBE24:
	.loc 1 45 1
	ret
	.cfi_endproc
.LFE3:
	.size	sum_columns, .-sum_columns
	.p2align 4
	.globl	brighten
	.type	brighten, @function
brighten:
.LFB4:
	.loc 1 48 1
	.cfi_startproc
	movd	%esi, %xmm0
	movq	%rdi, %rax
	leaq	399984(%rdi), %rdx
	punpcklbw	%xmm0, %xmm0
	punpcklwd	%xmm0, %xmm0
	pshufd	$0, %xmm0, %xmm2
.L40:
.LBB26:
	.loc 1 50 19 discriminator 3
	movdqu	(%rax), %xmm1
	movdqu	16(%rax), %xmm3
	addq	$208, %rax
	movdqu	-176(%rax), %xmm4
	movdqu	-160(%rax), %xmm5
	movdqu	-128(%rax), %xmm7
	movdqu	-112(%rax), %xmm8
	paddb	%xmm2, %xmm1
	paddb	%xmm2, %xmm3
	movdqu	-96(%rax), %xmm9
	movdqu	-80(%rax), %xmm10
	paddb	%xmm2, %xmm4
	paddb	%xmm2, %xmm5
	movdqu	-64(%rax), %xmm11
	movdqu	-48(%rax), %xmm12
	paddb	%xmm2, %xmm7
	paddb	%xmm2, %xmm8
	movdqu	-32(%rax), %xmm13
	movdqu	-16(%rax), %xmm14
	paddb	%xmm2, %xmm9
	paddb	%xmm2, %xmm10
	paddb	%xmm2, %xmm11
	paddb	%xmm2, %xmm12
	movdqu	-144(%rax), %xmm6
	movups	%xmm1, -208(%rax)
	paddb	%xmm2, %xmm13
	paddb	%xmm2, %xmm14
	movups	%xmm3, -192(%rax)
	paddb	%xmm2, %xmm6
	movups	%xmm4, -176(%rax)
	movups	%xmm5, -160(%rax)
	movups	%xmm6, -144(%rax)
	movups	%xmm7, -128(%rax)
	movups	%xmm8, -112(%rax)
	movups	%xmm9, -96(%rax)
	movups	%xmm10, -80(%rax)
	movups	%xmm11, -64(%rax)
	movups	%xmm12, -48(%rax)
	movups	%xmm13, -32(%rax)
	movups	%xmm14, -16(%rax)
	cmpq	%rax, %rdx
	jne	.L40
	.loc 1 50 19 is_stmt 0
	movzbl	%sil, %ecx
	addb	%sil, 399992(%rdi)
	.loc 1 50 15 is_stmt 1
	movq	399984(%rdi), %xmm15
	.loc 1 50 19
	movb	%cl, %ch
	addb	%sil, 399993(%rdi)
	movd	%ecx, %xmm0
	addb	%sil, 399994(%rdi)
	pshuflw	$0, %xmm0, %xmm2
	addb	%sil, 399995(%rdi)
	paddb	%xmm15, %xmm2
	addb	%sil, 399996(%rdi)
	addb	%sil, 399997(%rdi)
	addb	%sil, 399998(%rdi)
	movq	%xmm2, 399984(%rdi)
.LBE26:
	.loc 1 51 1
	ret
	.cfi_endproc
.LFE4:
	.size	brighten, .-brighten
	.section	.text.startup,"ax",@progbits
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB5:
	.loc 1 54 1
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	.loc 1 55 37
	movq	(%rsi), %rax
	.loc 1 54 1
	movl	%edi, %r8d
	.loc 1 55 5
	leaq	keys(%rip), %rdi
	movsbl	(%rax), %esi
	call	brighten
	.loc 1 56 5
	movl	%r8d, %esi
	call	count_keys
	.loc 1 57 19
	movq	orders(%rip), %rdx
.LBB27:
.LBB28:
	.loc 1 20 10
	xorl	%esi, %esi
	.loc 1 21 12
	testq	%rdx, %rdx
	je	.L55
	.p2align 4,,10
	.p2align 3
.L56:
	.loc 1 22 15
	addq	8(%rdx), %rsi
	.loc 1 21 25
	movq	(%rdx), %rdx
	.loc 1 21 12
	testq	%rdx, %rdx
	jne	.L56
.L55:
.LBE28:
.LBE27:
	.loc 1 57 48
	call	sum_columns
	.loc 1 58 1
	addq	$8, %rsp
	.cfi_def_cfa_offset 8
	.loc 1 57 42
	cvttss2siq	%xmm0, %rdi
	.loc 1 57 12
	addq	%rsi, %rdi
	jmp	report@PLT
	.cfi_endproc
.LFE5:
	.size	main, .-main
	.globl	orders
	.bss
	.align 8
	.type	orders, @object
	.size	orders, 8
orders:
	.zero	8
	.globl	counts
	.align 32
	.type	counts, @object
	.size	counts, 4194304
counts:
	.zero	4194304
	.globl	keys
	.align 32
	.type	keys, @object
	.size	keys, 400000
keys:
	.zero	400000
	.globl	grid
	.align 32
	.type	grid, @object
	.size	grid, 4194304
grid:
	.zero	4194304
	.section	.rodata.cst4,"aM",@progbits,4
	.align 4
.LC1:
	.long	1077936128
	.text
.Letext0:
	.section	.debug_info,"",@progbits
.Ldebug_info0:
	.long	0x138
	.value	0x5
	.byte	0x1
	.byte	0x8
	.long	.Ldebug_abbrev0
	.uleb128 0x3
	.long	.LASF10
	.byte	0x1d
	.long	.LASF0
	.long	.LASF1
	.long	.LLRL1
	.quad	0
	.long	.Ldebug_line0
	.uleb128 0x1
	.long	.LASF2
	.byte	0xe
	.byte	0x7
	.uleb128 0x9
	.byte	0x3
	.quad	grid
	.uleb128 0x1
	.long	.LASF3
	.byte	0xf
	.byte	0xa
	.uleb128 0x9
	.byte	0x3
	.quad	keys
	.uleb128 0x1
	.long	.LASF4
	.byte	0xf
	.byte	0x18
	.uleb128 0x9
	.byte	0x3
	.quad	counts
	.uleb128 0x1
	.long	.LASF5
	.byte	0x10
	.byte	0xf
	.uleb128 0x9
	.byte	0x3
	.quad	orders
	.uleb128 0x4
	.long	.LASF8
	.byte	0x1
	.byte	0xc
	.byte	0x5
	.uleb128 0x5
	.long	.LASF11
	.byte	0x1
	.byte	0x35
	.byte	0x5
	.quad	.LFB5
	.quad	.LFE5-.LFB5
	.uleb128 0x1
	.byte	0x9c
	.long	0xad
	.uleb128 0x6
	.long	0x11b
	.quad	.LBB27
	.quad	.LBE27-.LBB27
	.byte	0x1
	.byte	0x39
	.byte	0x13
	.byte	0
	.uleb128 0x2
	.long	.LASF6
	.byte	0x2f
	.byte	0x20
	.quad	.LFB4
	.quad	.LFE4-.LFB4
	.uleb128 0x1
	.byte	0x9c
	.uleb128 0x2
	.long	.LASF7
	.byte	0x26
	.byte	0x21
	.quad	.LFB3
	.quad	.LFE3-.LFB3
	.uleb128 0x1
	.byte	0x9c
	.uleb128 0x7
	.long	.LASF12
	.byte	0x1
	.byte	0x1f
	.byte	0x20
	.quad	.LFB2
	.quad	.LFE2-.LFB2
	.uleb128 0x1
	.byte	0x9c
	.long	0x112
	.uleb128 0x8
	.long	0x112
	.quad	.LBB8
	.long	.LLRL0
	.byte	0x1
	.byte	0x23
	.byte	0x14
	.byte	0
	.uleb128 0x9
	.long	.LASF13
	.byte	0x1
	.byte	0x1a
	.byte	0x18
	.byte	0x3
	.uleb128 0xa
	.long	.LASF9
	.byte	0x1
	.byte	0x12
	.byte	0x6
	.byte	0x1
	.uleb128 0xb
	.long	0x11b
	.quad	.LFB0
	.quad	.LFE0-.LFB0
	.uleb128 0x1
	.byte	0x9c
	.byte	0
	.section	.debug_abbrev,"",@progbits
.Ldebug_abbrev0:
	.uleb128 0x1
	.uleb128 0x34
	.byte	0
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0x2
	.uleb128 0x2e
	.byte	0
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x40
	.uleb128 0x18
	.uleb128 0x7a
	.uleb128 0x19
	.byte	0
	.byte	0
	.uleb128 0x3
	.uleb128 0x11
	.byte	0x1
	.uleb128 0x25
	.uleb128 0xe
	.uleb128 0x13
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0x1f
	.uleb128 0x1b
	.uleb128 0x1f
	.uleb128 0x55
	.uleb128 0x17
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x10
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x4
	.uleb128 0x2e
	.byte	0
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x3c
	.uleb128 0x19
	.byte	0
	.byte	0
	.uleb128 0x5
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x40
	.uleb128 0x18
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x6
	.uleb128 0x1d
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x58
	.uleb128 0xb
	.uleb128 0x59
	.uleb128 0xb
	.uleb128 0x57
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x7
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x40
	.uleb128 0x18
	.uleb128 0x7a
	.uleb128 0x19
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x8
	.uleb128 0x1d
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x52
	.uleb128 0x1
	.uleb128 0x55
	.uleb128 0x17
	.uleb128 0x58
	.uleb128 0xb
	.uleb128 0x59
	.uleb128 0xb
	.uleb128 0x57
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x9
	.uleb128 0x2e
	.byte	0
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x20
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0xa
	.uleb128 0x2e
	.byte	0
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x20
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0xb
	.uleb128 0x2e
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x40
	.uleb128 0x18
	.uleb128 0x7a
	.uleb128 0x19
	.byte	0
	.byte	0
	.byte	0
	.section	.debug_aranges,"",@progbits
	.long	0x3c
	.value	0x2
	.long	.Ldebug_info0
	.byte	0x8
	.byte	0
	.value	0
	.value	0
	.quad	.Ltext0
	.quad	.Letext0-.Ltext0
	.quad	.LFB5
	.quad	.LFE5-.LFB5
	.quad	0
	.quad	0
	.section	.debug_rnglists,"",@progbits
.Ldebug_ranges0:
	.long	.Ldebug_ranges3-.Ldebug_ranges2
.Ldebug_ranges2:
	.value	0x5
	.byte	0x8
	.byte	0
	.long	0
.LLRL0:
	.byte	0x5
	.quad	.LBB8
	.byte	0x4
	.uleb128 .LBB8-.LBB8
	.uleb128 .LBE8-.LBB8
	.byte	0x4
	.uleb128 .LBB17-.LBB8
	.uleb128 .LBE17-.LBB8
	.byte	0x4
	.uleb128 .LBB18-.LBB8
	.uleb128 .LBE18-.LBB8
	.byte	0x4
	.uleb128 .LBB19-.LBB8
	.uleb128 .LBE19-.LBB8
	.byte	0x4
	.uleb128 .LBB20-.LBB8
	.uleb128 .LBE20-.LBB8
	.byte	0x4
	.uleb128 .LBB21-.LBB8
	.uleb128 .LBE21-.LBB8
	.byte	0x4
	.uleb128 .LBB22-.LBB8
	.uleb128 .LBE22-.LBB8
	.byte	0x4
	.uleb128 .LBB23-.LBB8
	.uleb128 .LBE23-.LBB8
	.byte	0
.LLRL1:
	.byte	0x7
	.quad	.Ltext0
	.uleb128 .Letext0-.Ltext0
	.byte	0x7
	.quad	.LFB5
	.uleb128 .LFE5-.LFB5
	.byte	0
.Ldebug_ranges3:
	.section	.debug_line,"",@progbits
.Ldebug_line0:
	.section	.debug_str,"MS",@progbits,1
.LASF13:
	.string	"bucket"
.LASF4:
	.string	"counts"
.LASF9:
	.string	"total_amount"
.LASF8:
	.string	"report"
.LASF10:
	.string	"GNU C17 12.2.0 -mtune=generic -march=x86-64 -g1 -O3 -funroll-loops -fasynchronous-unwind-tables"
.LASF6:
	.string	"brighten"
.LASF3:
	.string	"keys"
.LASF12:
	.string	"count_keys"
.LASF7:
	.string	"sum_columns"
.LASF11:
	.string	"main"
.LASF5:
	.string	"orders"
.LASF2:
	.string	"grid"
	.section	.debug_line_str,"MS",@progbits,1
.LASF1:
	.string	"."
.LASF0:
	.string	"sample.c"
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
