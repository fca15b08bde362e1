// The ELF note by which `heddle cc` tells the runtime how much of a module is instrumented.
#pragma once

#include <elf.h>

#define STAMP_SECTION ".note.heddle"
#define STAMP_OWNER "Heddle"

// Every module that `heddle cc` links has the wrappers, in this section.
#define WRAPPER_SECTION "heddle_wrappers"

struct stamp {
    Elf64_Nhdr header;
    char owner[8];

    // Filled in after linking: a phrase that names some code whose accesses have no hooks, or
    // empty.
    char gap[128];
};
