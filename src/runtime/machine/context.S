// See context.h.

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro push_preserved
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endr
.endm

.macro pop_preserved
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
    .endr
.endm

// The floating-point environment takes eight bytes: MXCSR, then the x87 control and status words.
.macro store_environment base
    stmxcsr (\base)
    fnstcw 4(\base)
    fnstsw 6(\base)
.endm

    .text

// Entered and left by jumps: see context_switch.
function context_exchange
    push_preserved
    push %rax
    .cfi_adjust_cfa_offset 8
    store_environment %rsp
    // Loading an environment is slow, and nearly always needless.
    mov (%rsp), %eax
    movzwl 4(%rsp), %ecx
    movzwl 6(%rsp), %edx
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    xor 4(%rsp), %cx
    xor 6(%rsp), %dl
    cmp (%rsp), %eax
    jne 3f
1:  movzbl %dl, %edx
    or %ecx, %edx
    jnz 4f
2:  .cfi_remember_state
    pop %rax
    .cfi_adjust_cfa_offset -8
    pop_preserved
    pop %rcx
    .cfi_adjust_cfa_offset -8
    .cfi_register rip, rcx
    jmp *%rcx
    .cfi_restore_state
3:  ldmxcsr (%rsp)
    jmp 1b
4:  fnstenv -32(%rsp)
    movzwl 4(%rsp), %eax
    mov %ax, -32(%rsp)
    movzbl 6(%rsp), %eax
    mov %al, -28(%rsp)
    fldenv -32(%rsp)
    jmp 2b
end context_exchange

function context_make
    and $-16, %rdi
    lea -64(%rdi), %rax
    store_environment %rax
    mov %rsi, 40(%rax) // rbx
    lea .Lstart(%rip), %rcx
    mov %rcx, 56(%rax)
    ret
end context_make

function context_start
    .cfi_undefined rip
    nop // unwinders look up the byte before a return address
.Lstart:
    xor %ebp, %ebp
    call *%rbx
    ud2
end context_start

// Marked as a signal frame, or gdb would stop unwinding where the other stack lies above this one.
function context_call
    .cfi_signal_frame
    push_preserved
    mov %rsp, (%rdi)
    mov %rsp, %rbx
    .cfi_def_cfa_register rbx
    mov %rsi, %rsp
    and $-16, %rsp
    call *%rdx
    mov %rbx, %rsp
    .cfi_def_cfa_register rsp
    pop_preserved
    ret
end context_call

// The order is that of REG_R8 and its kin. A system call destroys rcx, so that can hold the target.
function context_resume
    .cfi_undefined rip
    .set offset, 0
    .irp register, r8, r9, r10, r11, r12, r13, r14, r15, rcx, rsi, rbp, rbx, rdx, rax
    mov offset(%rdi), %\register
    .set offset, offset + 8
    .endr
    mov 120(%rdi), %rsp
    mov 128(%rdi), %rcx
    mov 64(%rdi), %rdi
    jmp *%rcx
end context_resume
