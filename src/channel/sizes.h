// The sizes of all that the channel holds.
#pragma once

enum {
    MAX_SEATS = 1 << 14,   // workers alive at once
    MAX_WORKERS = 1 << 22, // workers created in one run
    MAX_STEPS = 1 << 30,
    MAX_CHOICES = MAX_STEPS + (MAX_STEPS >> 1),
    MAX_PARAMETERS = 4,
    MAX_PARTS = 48,    // of a combination of strategies
    CURVE_POINTS = 50, // at which the count of states is noted
    MAX_SHARDS = 1 << 16,
    MAX_FRAMES = 32,
    MAX_STACKS = 1 << 16,
    MAX_MODULES = 512,
    MAX_SIGNATURES = 256,
    MAX_BUSY_SITES = 16,
    MAX_SITES = 512, // that are promoted, and that are muted
    SHOWN_LOCKS = 4,
    STACKED_EVENTS = 1 << 16, // a replay takes stacks for this many of its last choices
    MAX_ASIDES = 1 << 20,     // and keeps this many of its last asides
    MAX_HOMES = 1 << 20,
    OUTPUT_BYTES = 1 << 16,
    MESSAGE_BYTES = 1024,
    PATH_BYTES = 4096,
    LEARNED_BYTES = 1 << 30,
    TEXT_BYTES = 1 << 22, // of all the different names in a story
    SHOWN_LETTERS = 16,   // of each inbox
    MAX_FEATURES = 1 << 16,
    FEATURE_NAME_BYTES = 128,
    NO_WORKER = -1,
};
