// What each of the program's descriptors is, and how to close those that a run leaves open.
#pragma once

#include "runtime/machine/base.h"

enum descriptor_kind {
    DESCRIPTOR_CLOSED,
    DESCRIPTOR_FILE, // anything that never blocks
    DESCRIPTOR_INPUT,
    DESCRIPTOR_OUTPUT,
    DESCRIPTOR_RANDOM,
    DESCRIPTOR_LOCAL, // a pipe, a socket pair or an eventfd that this run made
    DESCRIPTOR_SOCKET,
    DESCRIPTOR_EPOLL,
    DESCRIPTOR_TIMER,   // an eventfd that stands in for a timerfd
    DESCRIPTOR_SIGNALS, // or for a signalfd
    DESCRIPTOR_FOREIGN, // a terminal, a named pipe or the like, whose other end is outside
};

struct descriptor {
    uint8_t kind;
    bool is_new;    // this run opened it
    uint16_t index; // of its timer or its set of signals
};

// Steps on descriptors all wait in this object's queue, as any one may affect any other.
#define DESCRIPTORS_OBJECT ((uintptr_t)1)

// Takes stock of the descriptors that the program was started with.
void descriptors_boot(void);

// Closes those that the run opened, and puts the others back as they were.
void descriptors_undo(void);

// Does the latter in a new fork, whose files an earlier one may have moved.
void descriptors_rewind(void);

struct descriptor descriptors_get(long number);

// Asks the kernel what an open descriptor is.
enum descriptor_kind descriptors_classify(long number);

// Records the result of a call that opens a descriptor, and returns it.
long descriptors_add(long result, enum descriptor_kind kind, int index);

// The descriptor is about to be closed or replaced, or its offset or flags changed.
void descriptors_note_change(long number);
void descriptors_remove(long number);

// One above the highest that is known to be open.
int descriptors_limit(void);

// The lowest such descriptor, or -1.
int descriptors_find(enum descriptor_kind kind, int index);

// Empties an eventfd.
void descriptors_drain(int number);

// To be called after anything that may make a descriptor ready. True if that enabled a worker.
bool descriptors_changed(void);
