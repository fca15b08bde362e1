// A folder that is removed however heddle ends, even by SIGKILL, unless it is kept.
#pragma once

#include "tool/base/error.h"

#include <sys/types.h>

struct scratch {
    char *path;
    pid_t janitor; // the process that will remove it
    int leash;     // it waits until heddle and every keeper have closed this
};

// Makes a folder in `parent`, which is created if need be. Leaves the cause of a failure in errno.
struct scratch *scratch_open(const char *parent);

void scratch_keep(struct scratch *scratch);

// No child may be running.
void scratch_close(struct scratch *scratch);

// Whether `path` is named as a folder that was made in `parent` is.
bool scratch_is_named(const char *path, const char *parent);
