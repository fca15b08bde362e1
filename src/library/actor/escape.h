// A way out of an actor's code, which runs the destructors of the frames that it leaves.
#pragma once

#include <setjmp.h>
#include <unwind.h>

struct escape {
    jmp_buf target;
    _Unwind_Word frame; // of the function that prepared it
    struct _Unwind_Exception exception;
};

// Gives 0, and then 1 when the escape is taken.
#define ESCAPE_PREPARE(escape)                                                                     \
    ((escape)->frame = (_Unwind_Word)__builtin_frame_address(0), _setjmp((escape)->target))

_Noreturn void escape_take(struct escape *escape);
