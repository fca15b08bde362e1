// What the kernel knows about the process's pages.
#pragma once

#include "runtime/machine/base.h"

struct mapping {
    struct span span;
    int protection;
    bool shared, from_file;
};

// Calls `visit` for each mapping, in order of address.
void pages_each_mapping(void (*visit)(const struct mapping *));

enum page_test {
    PAGES_USED,    // ever touched
    PAGES_WRITTEN, // private, and written since the last fork
};

// Calls `visit` for each longest run of pages within `span` that pass the test.
void pages_each(struct span span, enum page_test test, void (*visit)(struct span, void *),
                void *context);

// One of these must follow a fork. The first is for a process that may yet give up its root
// directory, its privileges or its descriptors.
void pages_open(void);
void pages_forget(void);

// How many page faults the calling thread has taken. No page is first written without one.
uint64_t pages_fault_count(void);

// The most memory that the process has had resident.
uint64_t pages_peak_bytes(void);
