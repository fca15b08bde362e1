#include "runtime/engine/debugger.h"

#include "runtime/engine/engine.h"
#include "runtime/machine/kernel.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

enum { NAME_BYTES = 16 };

// The end of a name says most, so that is what a long one keeps.
void debugger_name_thread(void) {
    char name[NAME_BYTES] = "", longer[2 * NAME_BYTES];
    for (int32_t serial = (int32_t)engine.current->serial; serial != NO_WORKER;
         serial = job->story.workers[serial].parent) {
        if (snprintf(longer, sizeof longer, "%u%s%s", job->story.workers[serial].ordinal,
                     *name ? "." : "", name) >= NAME_BYTES)
            break;
        memcpy(name, longer, sizeof name);
    }
    KERNEL(prctl, PR_SET_NAME, name);
}

void debugger_stop(enum ending ending) {
    static char line[MESSAGE_BYTES + 64];
    if (ending != ENDING_FAILED && ending != ENDING_DIVERGED)
        return;
    int length = snprintf(line, sizeof line, "\nheddle: %s%s",
                          ending == ENDING_DIVERGED ? "the replay has left its trace: " : "",
                          job->outcome.message);
    for (int i = 1; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = ' ';
    line[length] = '\n';
    KERNEL(write, LINK_FD_STANDARD + 2, line, length + 1);
    kernel_raise(SIGTRAP);
}
