#include "runtime/library/rivalry.h"

// What is learned of an inbox: sets of types, with one bit standing for several.
enum aspect {
    MIXED,  // some receive takes any of these, and others too
    SINGLE, // some receive takes just this type
    KEYED,
};

static uint64_t bit_of(const struct heddle_type *type) {
    return 1ULL << hash_pair((uintptr_t)type, 0) % 64;
}

static void touch_lane(heddle_id receiver, enum aspect aspect, uint64_t which) {
    engine_touch(hash_pair(receiver + aspect, which) >> 1 | 1ULL << 63, ACCESS_WRITE);
}

void rivalry_of_send(heddle_id receiver, const struct letter *letter) {
    uint64_t bit = bit_of(letter->type);
    if (letter->type->is_urgent)
        engine_touch(id_object(receiver, ID_INBOX), ACCESS_WRITE);
    touch_lane(receiver, KEYED, letter->key);
    if (footprint_listener->recall(receiver + MIXED) & bit)
        touch_lane(receiver, MIXED, 0);
    else if (footprint_listener->recall(receiver + SINGLE) & bit)
        touch_lane(receiver, SINGLE, bit);
}

void rivalry_of_receive(heddle_id receiver, const struct heddle_pattern *pattern, bool can_give_up,
                        const struct letter *letter) {
    if (can_give_up)
        engine_touch(id_object(receiver, ID_INBOX), ACCESS_WRITE);
    else
        footprint_listener->follow(letter->sent_at);
    if (pattern->key)
        return;
    uint64_t bits = pattern->types && !pattern->except ? 0 : UINT64_MAX;
    for (size_t i = 0; bits != UINT64_MAX && i < pattern->type_count; i++)
        bits |= bit_of(pattern->types[i]);
    if (bits & (bits - 1))
        footprint_listener->learn(receiver + MIXED, bits);
    else if (bits & ~footprint_listener->recall(receiver + MIXED))
        footprint_listener->learn(receiver + SINGLE, bits);
}
