#include "library/actor/escape.h"

#include "library/base.h"

// Unwinding has arrived when it reaches a frame that lies above the escape.
static _Unwind_Reason_Code stop(UNUSED int version, _Unwind_Action actions,
                                UNUSED _Unwind_Exception_Class class,
                                UNUSED struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *argument) {
    struct escape *escape = argument;
    if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(context) > escape->frame)
        _longjmp(escape->target, 1);
    return _URC_NO_REASON;
}

static void object_to_catch(UNUSED _Unwind_Reason_Code reason,
                            UNUSED struct _Unwind_Exception *exception) {
    fail_misuse("an actor's exit was caught by `catch (...)`, which must throw it again");
}

void escape_take(struct escape *escape) {
    escape->exception = (struct _Unwind_Exception){.exception_cleanup = object_to_catch};
    _Unwind_ForcedUnwind(&escape->exception, stop, escape);
    _longjmp(escape->target, 1);
}
