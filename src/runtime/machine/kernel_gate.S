// Every system call that the runtime makes is in this file: see kernel.h.
#include <sys/syscall.h>

    .text
    .globl kernel_gate_begin, kernel_gate_end, kernel_call, kernel_clone, __restore_rt
    .hidden kernel_gate_begin, kernel_gate_end, kernel_call, kernel_clone, __restore_rt
kernel_gate_begin:

    .type kernel_call, @function
kernel_call:
    .cfi_startproc
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    ret
    .cfi_endproc
    .size kernel_call, . - kernel_call

    .type kernel_clone, @function
kernel_clone:
    .cfi_startproc
    and $-16, %rsi
    sub $16, %rsi
    mov %r8, (%rsi)
    mov %r9, 8(%rsi)
    mov %rdx, %r10
    mov %rcx, %r8
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  .cfi_undefined rip
    xor %ebp, %ebp
    pop %rax
    pop %rdi
    call *%rax
    ud2
    .cfi_endproc
    .size kernel_clone, . - kernel_clone

// Unwinders know a signal frame by these exact bytes having no unwind table, and gdb by this name.
    nop
    .type __restore_rt, @function

__restore_rt:
    movq $SYS_rt_sigreturn, %rax
    syscall
    ud2
    .size __restore_rt, . - __restore_rt

kernel_gate_end:
