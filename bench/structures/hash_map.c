// threads: 2
// operations: 4
// Renaming a key locks its stripe and then the new key's, so two opposite renames can deadlock.
// Each needs its key to be there.
#include "stress.h"

enum { STRIPES = 2, KEYS = 8 };

static pthread_mutex_t stripes[STRIPES];
static int values[KEYS]; // 0 if the key is absent

static void put(uint32_t key, int value) {
    SYNCHRONIZED(&stripes[key % STRIPES]) {
        values[key] = value;
    }
}

static void rename_key(uint32_t from, uint32_t to) {
    SYNCHRONIZED(&stripes[from % STRIPES]) {
        if (values[from] && from % STRIPES != to % STRIPES) {
            put(to, values[from]);
            values[from] = 0;
        }
    }
}

static void call(void) {
    uint32_t kind = heddle_choose(3), key = heddle_choose(KEYS);
    if (kind == 0)
        HEDDLE_OP("put") {
            put(key, 1);
        }
    else if (kind == 1)
        HEDDLE_OP("remove") {
            put(key, 0);
        }
    else
        HEDDLE_OP("rename") {
            rename_key(key, heddle_choose(KEYS));
        }
}

static void check(void) {
}
