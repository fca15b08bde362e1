// Names for the program's data. What an address means changes as a run goes on, so this follows the
// run's story from its start.
#pragma once

#include "tool/symbols/symbols.h"
#include "tool/symbols/types.h"

// A heap block that an object has been named after.
struct block {
    const char *name; // "account#1"
    struct home home;
};

// Strings are interned. Different objects have different names.
struct object {
    const char *name;     // "accounts[2].lock", "account#1.lock", "block#2+16" or "object#3"
    const char *variable; // "accounts" or "account#1"; NULL if the object is in no known variable
    bool is_global;
    struct scalar scalar;
};

struct objects;

// `story` may be NULL.
struct objects *objects_open(struct symbols *symbols, const struct story *story);
void objects_close(struct objects *objects);

// Moves on to when there had been this many choices and asides.
void objects_advance(struct objects *objects, uint64_t moment);

// The `size` bytes at an address, which are touched from `access`. The result lasts until the next
// call.
const struct object *objects_find(struct objects *objects, uintptr_t address, uint32_t size,
                                  const struct stack *access);

// The same, if that needs no new name for a block or for an unknown place; otherwise NULL.
const struct object *objects_recall(struct objects *objects, uintptr_t address, uint32_t size);

// Whether an address is in a block that libheddle allocated, as for a message or an actor's state.
bool objects_is_envelope(const struct objects *objects, uintptr_t address);

// "NULL", "node#2", "&accounts[1]" or "0x7f00".
const char *objects_name_pointer(struct objects *objects, const struct scalar *pointer,
                                 uintptr_t address);

// Of struct block, in the order named.
const GArray *objects_blocks(const struct objects *objects);
