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
	.loc 1 20 5
	.loc 1 21 5
	.loc 1 21 12
	.loc 1 20 10 is_stmt 0
	xorl	%eax, %eax
	.loc 1 21 12
	testq	%rdi, %rdi
	je	.L4
	.p2align 4,,10
	.p2align 3
.L3:
	.loc 1 22 9 is_stmt 1 discriminator 2
	.loc 1 22 15 is_stmt 0 discriminator 2
	addq	8(%rdi), %rax
	.loc 1 21 25 is_stmt 1 discriminator 2
	movq	(%rdi), %rdi
	.loc 1 21 12 discriminator 2
	testq	%rdi, %rdi
	jne	.L3
	ret
	.p2align 4,,10
	.p2align 3
.L4:
	.loc 1 23 5
	.loc 1 24 1 is_stmt 0
	ret
	.cfi_endproc
.LFE0:
	.size	total_amount, .-total_amount
	.p2align 4
	.globl	count_keys
	.type	count_keys, @function
count_keys:
.LFB2:
	.loc 1 32 1 is_stmt 1
	.cfi_startproc
	.loc 1 33 5
.LBB7:
	.loc 1 33 10
	.loc 1 33 23
	leaq	400000(%rdi), %r8
	.loc 1 35 38 is_stmt 0
	leaq	counts(%rip), %rcx
	.p2align 4,,10
	.p2align 3
.L9:
	.loc 1 34 9 is_stmt 1
	.loc 1 34 19 is_stmt 0
	movl	(%rdi), %edx
	.loc 1 34 12
	cmpl	%edx, %esi
	jnb	.L8
	.loc 1 35 13 is_stmt 1
.LBB8:
.LBB9:
	.loc 1 28 5
	.loc 1 28 23 is_stmt 0
	movl	%edx, %eax
	shrl	$16, %eax
	.loc 1 28 17
	xorl	%edx, %eax
	.loc 1 28 30
	imull	$73244475, %eax, %eax
	.loc 1 28 43
	shrl	$12, %eax
.LBE9:
.LBE8:
	.loc 1 35 38
	addl	$1, (%rcx,%rax,4)
.L8:
	.loc 1 33 34 is_stmt 1 discriminator 2
	.loc 1 33 23 discriminator 2
	addq	$4, %rdi
	cmpq	%rdi, %r8
	jne	.L9
.LBE7:
	.loc 1 36 1 is_stmt 0
	ret
	.cfi_endproc
.LFE2:
	.size	count_keys, .-count_keys
	.p2align 4
	.globl	sum_columns
	.type	sum_columns, @function
sum_columns:
.LFB3:
	.loc 1 39 1 is_stmt 1
	.cfi_startproc
	.loc 1 40 5
	.loc 1 41 5
.LBB10:
	.loc 1 41 10
	.loc 1 41 33
	leaq	4194304+grid(%rip), %rdx
	movss	.LC1(%rip), %xmm2
.LBE10:
	.loc 1 40 11 is_stmt 0
	pxor	%xmm1, %xmm1
	leaq	512(%rdx), %rcx
	.p2align 4,,10
	.p2align 3
.L12:
.LBB12:
.LBB11:
	.loc 1 42 31 is_stmt 1
	leaq	-4194304(%rdx), %rax
	.p2align 4,,10
	.p2align 3
.L13:
	.loc 1 43 13 discriminator 3
	.loc 1 43 38 is_stmt 0 discriminator 3
	movss	(%rax), %xmm0
	.loc 1 42 31 discriminator 3
	addq	$4096, %rax
	.loc 1 43 38 discriminator 3
	divss	%xmm2, %xmm0
	.loc 1 43 17 discriminator 3
	addss	%xmm0, %xmm1
	.loc 1 42 42 is_stmt 1 discriminator 3
	.loc 1 42 31 discriminator 3
	cmpq	%rdx, %rax
	jne	.L13
.LBE11:
	.loc 1 41 46 discriminator 2
	.loc 1 41 33 discriminator 2
	leaq	4(%rax), %rdx
	cmpq	%rcx, %rdx
	jne	.L12
.LBE12:
	.loc 1 45 1 is_stmt 0
	movaps	%xmm1, %xmm0
	ret
	.cfi_endproc
.LFE3:
	.size	sum_columns, .-sum_columns
	.p2align 4
	.globl	brighten
	.type	brighten, @function
brighten:
.LFB4:
	.loc 1 48 1 is_stmt 1
	.cfi_startproc
	.loc 1 49 5
.LBB13:
	.loc 1 49 10
	.loc 1 49 23
	leaq	399999(%rdi), %rax
	.p2align 4,,10
	.p2align 3
.L17:
	.loc 1 50 9 discriminator 3
	.loc 1 50 19 is_stmt 0 discriminator 3
	addb	%sil, (%rdi)
	.loc 1 49 34 is_stmt 1 discriminator 3
	.loc 1 49 23 discriminator 3
	addq	$1, %rdi
	cmpq	%rax, %rdi
	jne	.L17
.LBE13:
	.loc 1 51 1 is_stmt 0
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
	.loc 1 54 1 is_stmt 1
	.cfi_startproc
	.loc 1 55 5
	.loc 1 54 1 is_stmt 0
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	.loc 1 55 37
	movq	(%rsi), %rax
	.loc 1 55 5
	leaq	keys(%rip), %rcx
	.loc 1 54 1
	movl	%edi, %edx
	.loc 1 55 5
	movq	%rcx, %rdi
	movsbl	(%rax), %esi
	call	brighten
	.loc 1 56 5 is_stmt 1
	movl	%edx, %esi
	movq	%rcx, %rdi
	call	count_keys
	.loc 1 57 5
	.loc 1 57 19 is_stmt 0
	movq	orders(%rip), %rax
.LBB14:
.LBB15:
	.loc 1 20 5 is_stmt 1
	.loc 1 21 5
	.loc 1 21 12
	.loc 1 20 10 is_stmt 0
	xorl	%esi, %esi
	.loc 1 21 12
	testq	%rax, %rax
	je	.L20
	.p2align 4,,10
	.p2align 3
.L21:
	.loc 1 22 9 is_stmt 1
	.loc 1 22 15 is_stmt 0
	addq	8(%rax), %rsi
	.loc 1 21 25 is_stmt 1
	movq	(%rax), %rax
	.loc 1 21 12
	testq	%rax, %rax
	jne	.L21
.L20:
	.loc 1 23 5
.LBE15:
.LBE14:
	.loc 1 57 48 is_stmt 0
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
	.long	0x33a
	.value	0x5
	.byte	0x1
	.byte	0x8
	.long	.Ldebug_abbrev0
	.uleb128 0x11
	.long	.LASF28
	.byte	0x1d
	.long	.LASF0
	.long	.LASF1
	.long	.LLRL1
	.quad	0
	.long	.Ldebug_line0
	.uleb128 0x12
	.long	.LASF26
	.byte	0x10
	.byte	0x1
	.byte	0x7
	.byte	0x8
	.long	0x50
	.uleb128 0x8
	.long	.LASF2
	.byte	0x8
	.byte	0x13
	.long	0x55
	.byte	0
	.uleb128 0x8
	.long	.LASF3
	.byte	0x9
	.byte	0xa
	.long	0x5a
	.byte	0x8
	.byte	0
	.uleb128 0x9
	.long	0x2a
	.uleb128 0x1
	.long	0x2a
	.uleb128 0x2
	.byte	0x8
	.byte	0x5
	.long	.LASF4
	.uleb128 0x5
	.long	0x7c
	.long	0x75
	.uleb128 0xa
	.long	0x75
	.uleb128 0xa
	.long	0x75
	.byte	0
	.uleb128 0x2
	.byte	0x8
	.byte	0x7
	.long	.LASF5
	.uleb128 0x2
	.byte	0x4
	.byte	0x4
	.long	.LASF6
	.uleb128 0x4
	.long	.LASF8
	.byte	0xe
	.byte	0x7
	.long	0x61
	.uleb128 0x9
	.byte	0x3
	.quad	grid
	.uleb128 0x5
	.long	0xab
	.long	0xab
	.uleb128 0xb
	.long	0x75
	.long	0x1869f
	.byte	0
	.uleb128 0x2
	.byte	0x4
	.byte	0x7
	.long	.LASF7
	.uleb128 0x9
	.long	0xab
	.uleb128 0x4
	.long	.LASF9
	.byte	0xf
	.byte	0xa
	.long	0x98
	.uleb128 0x9
	.byte	0x3
	.quad	keys
	.uleb128 0x5
	.long	0xab
	.long	0xdf
	.uleb128 0xb
	.long	0x75
	.long	0xfffff
	.byte	0
	.uleb128 0x4
	.long	.LASF10
	.byte	0xf
	.byte	0x18
	.long	0xcc
	.uleb128 0x9
	.byte	0x3
	.quad	counts
	.uleb128 0x4
	.long	.LASF11
	.byte	0x10
	.byte	0xf
	.long	0x55
	.uleb128 0x9
	.byte	0x3
	.quad	orders
	.uleb128 0x13
	.long	.LASF24
	.byte	0x1
	.byte	0xc
	.byte	0x5
	.long	0x11f
	.long	0x11f
	.uleb128 0x14
	.long	0x5a
	.byte	0
	.uleb128 0x15
	.byte	0x4
	.byte	0x5
	.string	"int"
	.uleb128 0x16
	.long	.LASF15
	.byte	0x1
	.byte	0x35
	.byte	0x5
	.long	0x11f
	.quad	.LFB5
	.quad	.LFE5-.LFB5
	.uleb128 0x1
	.byte	0x9c
	.long	0x189
	.uleb128 0x3
	.long	.LASF12
	.byte	0x35
	.byte	0xe
	.long	0x11f
	.uleb128 0x1
	.byte	0x51
	.uleb128 0x3
	.long	.LASF13
	.byte	0x35
	.byte	0x1c
	.long	0x189
	.uleb128 0x1
	.byte	0x54
	.uleb128 0xc
	.long	0x2e9
	.quad	.LBB14
	.quad	.LBE14-.LBB14
	.byte	0x39
	.byte	0x13
	.uleb128 0xd
	.long	0x2fa
	.uleb128 0x1
	.byte	0x50
	.uleb128 0xe
	.long	0x306
	.uleb128 0x1
	.byte	0x54
	.byte	0
	.byte	0
	.uleb128 0x1
	.long	0x18e
	.uleb128 0x1
	.long	0x193
	.uleb128 0x2
	.byte	0x1
	.byte	0x6
	.long	.LASF14
	.uleb128 0xf
	.long	.LASF16
	.byte	0x2f
	.quad	.LFB4
	.quad	.LFE4-.LFB4
	.uleb128 0x1
	.byte	0x9c
	.long	0x1ec
	.uleb128 0x3
	.long	.LASF17
	.byte	0x2f
	.byte	0x38
	.long	0x1ec
	.uleb128 0x1
	.byte	0x55
	.uleb128 0x3
	.long	.LASF18
	.byte	0x2f
	.byte	0x44
	.long	0x11f
	.uleb128 0x1
	.byte	0x54
	.uleb128 0x6
	.quad	.LBB13
	.quad	.LBE13-.LBB13
	.uleb128 0x7
	.string	"i"
	.byte	0x31
	.byte	0xe
	.long	0x11f
	.byte	0
	.byte	0
	.uleb128 0x1
	.long	0x1f1
	.uleb128 0x2
	.byte	0x1
	.byte	0x8
	.long	.LASF19
	.uleb128 0x17
	.long	.LASF29
	.byte	0x1
	.byte	0x26
	.byte	0x21
	.long	0x7c
	.quad	.LFB3
	.quad	.LFE3-.LFB3
	.uleb128 0x1
	.byte	0x9c
	.long	0x257
	.uleb128 0x18
	.string	"sum"
	.byte	0x1
	.byte	0x28
	.byte	0xb
	.long	0x7c
	.uleb128 0x1
	.byte	0x62
	.uleb128 0x19
	.long	.LLRL0
	.uleb128 0x10
	.long	.LASF20
	.byte	0x29
	.byte	0xe
	.long	0x11f
	.uleb128 0x6
	.quad	.LBB11
	.quad	.LBE11-.LBB11
	.uleb128 0x7
	.string	"row"
	.byte	0x2a
	.byte	0x12
	.long	0x11f
	.byte	0
	.byte	0
	.byte	0
	.uleb128 0xf
	.long	.LASF21
	.byte	0x1f
	.quad	.LFB2
	.quad	.LFE2-.LFB2
	.uleb128 0x1
	.byte	0x9c
	.long	0x2c6
	.uleb128 0x3
	.long	.LASF22
	.byte	0x1f
	.byte	0x3b
	.long	0x2c6
	.uleb128 0x1
	.byte	0x55
	.uleb128 0x3
	.long	.LASF23
	.byte	0x1f
	.byte	0x4c
	.long	0xab
	.uleb128 0x1
	.byte	0x54
	.uleb128 0x6
	.quad	.LBB7
	.quad	.LBE7-.LBB7
	.uleb128 0x7
	.string	"i"
	.byte	0x21
	.byte	0xe
	.long	0x11f
	.uleb128 0xc
	.long	0x2cb
	.quad	.LBB8
	.quad	.LBE8-.LBB8
	.byte	0x23
	.byte	0x14
	.uleb128 0x1a
	.long	0x2dc
	.byte	0
	.byte	0
	.byte	0
	.uleb128 0x1
	.long	0xb2
	.uleb128 0x1b
	.long	.LASF30
	.byte	0x1
	.byte	0x1a
	.byte	0x18
	.long	0xab
	.byte	0x3
	.long	0x2e9
	.uleb128 0x1c
	.string	"key"
	.byte	0x1
	.byte	0x1a
	.byte	0x28
	.long	0xab
	.byte	0
	.uleb128 0x1d
	.long	.LASF25
	.byte	0x1
	.byte	0x12
	.byte	0x6
	.long	0x5a
	.byte	0x1
	.long	0x312
	.uleb128 0x1e
	.long	.LASF26
	.byte	0x1
	.byte	0x12
	.byte	0x27
	.long	0x312
	.uleb128 0x10
	.long	.LASF27
	.byte	0x14
	.byte	0xa
	.long	0x5a
	.byte	0
	.uleb128 0x1
	.long	0x50
	.uleb128 0x1f
	.long	0x2e9
	.quad	.LFB0
	.quad	.LFE0-.LFB0
	.uleb128 0x1
	.byte	0x9c
	.uleb128 0xd
	.long	0x2fa
	.uleb128 0x1
	.byte	0x55
	.uleb128 0xe
	.long	0x306
	.uleb128 0x1
	.byte	0x50
	.byte	0
	.byte	0
	.section	.debug_abbrev,"",@progbits
.Ldebug_abbrev0:
	.uleb128 0x1
	.uleb128 0xf
	.byte	0
	.uleb128 0xb
	.uleb128 0x21
	.sleb128 8
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x2
	.uleb128 0x24
	.byte	0
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3e
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0xe
	.byte	0
	.byte	0
	.uleb128 0x3
	.uleb128 0x5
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
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0x4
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
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x3f
	.uleb128 0x19
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0x5
	.uleb128 0x1
	.byte	0x1
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x6
	.uleb128 0xb
	.byte	0x1
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.byte	0
	.byte	0
	.uleb128 0x7
	.uleb128 0x34
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x8
	.uleb128 0xd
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
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x38
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0x9
	.uleb128 0x26
	.byte	0
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0xa
	.uleb128 0x21
	.byte	0
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2f
	.uleb128 0x21
	.sleb128 1023
	.byte	0
	.byte	0
	.uleb128 0xb
	.uleb128 0x21
	.byte	0
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2f
	.uleb128 0x6
	.byte	0
	.byte	0
	.uleb128 0xc
	.uleb128 0x1d
	.byte	0x1
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x11
	.uleb128 0x1
	.uleb128 0x12
	.uleb128 0x7
	.uleb128 0x58
	.uleb128 0x21
	.sleb128 1
	.uleb128 0x59
	.uleb128 0xb
	.uleb128 0x57
	.uleb128 0xb
	.byte	0
	.byte	0
	.uleb128 0xd
	.uleb128 0x5
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0xe
	.uleb128 0x34
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0xf
	.uleb128 0x2e
	.byte	0x1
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
	.uleb128 0x21
	.sleb128 32
	.uleb128 0x27
	.uleb128 0x19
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
	.uleb128 0x10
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
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x11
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
	.uleb128 0x12
	.uleb128 0x13
	.byte	0x1
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x13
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
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x3c
	.uleb128 0x19
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x14
	.uleb128 0x5
	.byte	0
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x15
	.uleb128 0x24
	.byte	0
	.uleb128 0xb
	.uleb128 0xb
	.uleb128 0x3e
	.uleb128 0xb
	.uleb128 0x3
	.uleb128 0x8
	.byte	0
	.byte	0
	.uleb128 0x16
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
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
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
	.uleb128 0x17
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
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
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
	.uleb128 0x18
	.uleb128 0x34
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x2
	.uleb128 0x18
	.byte	0
	.byte	0
	.uleb128 0x19
	.uleb128 0xb
	.byte	0x1
	.uleb128 0x55
	.uleb128 0x17
	.byte	0
	.byte	0
	.uleb128 0x1a
	.uleb128 0x5
	.byte	0
	.uleb128 0x31
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x1b
	.uleb128 0x2e
	.byte	0x1
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x20
	.uleb128 0xb
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x1c
	.uleb128 0x5
	.byte	0
	.uleb128 0x3
	.uleb128 0x8
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x1d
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
	.uleb128 0x27
	.uleb128 0x19
	.uleb128 0x49
	.uleb128 0x13
	.uleb128 0x20
	.uleb128 0xb
	.uleb128 0x1
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x1e
	.uleb128 0x5
	.byte	0
	.uleb128 0x3
	.uleb128 0xe
	.uleb128 0x3a
	.uleb128 0xb
	.uleb128 0x3b
	.uleb128 0xb
	.uleb128 0x39
	.uleb128 0xb
	.uleb128 0x49
	.uleb128 0x13
	.byte	0
	.byte	0
	.uleb128 0x1f
	.uleb128 0x2e
	.byte	0x1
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
	.quad	.LBB10
	.byte	0x4
	.uleb128 .LBB10-.LBB10
	.uleb128 .LBE10-.LBB10
	.byte	0x4
	.uleb128 .LBB12-.LBB10
	.uleb128 .LBE12-.LBB10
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
.LASF22:
	.string	"values"
.LASF3:
	.string	"amount"
.LASF11:
	.string	"orders"
.LASF8:
	.string	"grid"
.LASF26:
	.string	"order"
.LASF23:
	.string	"least"
.LASF25:
	.string	"total_amount"
.LASF10:
	.string	"counts"
.LASF5:
	.string	"long unsigned int"
.LASF30:
	.string	"bucket"
.LASF14:
	.string	"char"
.LASF9:
	.string	"keys"
.LASF19:
	.string	"unsigned char"
.LASF21:
	.string	"count_keys"
.LASF15:
	.string	"main"
.LASF12:
	.string	"count"
.LASF4:
	.string	"long int"
.LASF13:
	.string	"arguments"
.LASF28:
	.string	"GNU C17 12.2.0 -mtune=generic -march=x86-64 -g -O2 -fno-var-tracking -fasynchronous-unwind-tables"
.LASF18:
	.string	"step"
.LASF27:
	.string	"total"
.LASF16:
	.string	"brighten"
.LASF17:
	.string	"pixels"
.LASF29:
	.string	"sum_columns"
.LASF6:
	.string	"float"
.LASF20:
	.string	"column"
.LASF7:
	.string	"unsigned int"
.LASF24:
	.string	"report"
.LASF2:
	.string	"next"
	.section	.debug_line_str,"MS",@progbits,1
.LASF1:
	.string	"."
.LASF0:
	.string	"sample.c"
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits
