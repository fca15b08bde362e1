#include "runtime/machine/cycles.h"

#include "runtime/machine/kernel.h"

#include <sys/prctl.h>

static bool was_forbidden; // on any thread

void cycles_forbid(void) {
    was_forbidden = true;
    KERNEL(prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
}

bool cycles_allow(void) {
    int setting = PR_TSC_ENABLE;
    if (was_forbidden)
        KERNEL(prctl, PR_GET_TSC, &setting);
    return setting != PR_TSC_ENABLE && KERNEL(prctl, PR_SET_TSC, PR_TSC_ENABLE) == 0;
}
