// An access to memory, as the parts of the race detector pass it around.
#pragma once

#include "runtime/engine/engine.h"

// Flags. A plain read has none, and volatile counts as atomic.
enum effect {
    EFFECT_READ = 0,
    EFFECT_WRITE = 1,
    EFFECT_ATOMIC = 2,
    EFFECT_FREE = 4 | EFFECT_WRITE,
    EFFECT_KINDS
};

struct memory_access {
    uintptr_t address;
    size_t size;
    enum effect kind;
    uintptr_t site;
};

// What shadow memory keeps of an access to some of a granule's eight bytes.
struct mark {
    uint32_t epoch;
    uint32_t origin; // see origins.h; 0 unless the run is traced
    uint16_t seat;
    uint8_t bytes; // a bit for each
    uint8_t kind;
};

// Checks and records a plain access or a free, after a step if its site was promoted.
void access_check(uintptr_t address, size_t size, enum effect kind, uintptr_t site);

// Takes the step that precedes an access.
void access_step(enum operation operation, uintptr_t address, size_t size, uintptr_t site);

// Checks and records an access whose step, if it has one, has been taken.
void access_record(uintptr_t address, size_t size, enum effect kind, uintptr_t site);

// Begins or ends, by 1 or -1, a stretch in which the running worker's accesses are not checked.
void access_ignore(int change);
