// Converts C structures to and from JSON by one description of their members.
//
// Unknown keys are ignored, and absent ones read as zero or empty, so that a format can grow.
#pragma once

#include "tool/base/error.h"

#include <jansson.h>

enum schema_kind {
    SCHEMA_INTEGER, // of 32 or 64 bits; one with its top bit set is written as a negative number
    SCHEMA_FLAG,    // bool
    SCHEMA_TEXT,    // an interned string; '%', controls and invalid UTF-8 are written as %XX
    SCHEMA_BYTES,   // GBytes *, written likewise
    SCHEMA_RECORD,  // a structure, whose members are `inner`, ended by one with no key
    SCHEMA_LIST,    // GArray *, whose elements are `*inner`
    SCHEMA_WORDS,   // an array of uint64_t, likewise, as far as its first 0
};

struct schema {
    const char *key;
    enum schema_kind kind;
    size_t offset, size;
    const struct schema *inner;
};

// `base` is the start of the enclosing structure.
json_t *schema_write(const struct schema *schema, const void *base);

// Fills in every member even if it fails. `json` may be NULL.
bool schema_read(const struct schema *schema, const json_t *json, void *base, GError **error);

// Frees what `schema_read` allocates.
void schema_clear(const struct schema *schema, void *base);
