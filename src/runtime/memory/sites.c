#include "runtime/memory/sites.h"

#include "runtime/engine/run.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/unwind.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/modules.h"

#include <string.h>
#include <time.h>

enum {
    SLOT_BITS = 14,
    POLL_NANOSECONDS = 100000,

    // A site in a hot loop would use up a run's steps. So after a worker's first visits, only those
    // whose number is a power of two are steps. Few are needed merely to confirm a race.
    EXPLORING_VISITS = 4096,
    CONFIRMING_VISITS = 64,
    VISITORS = 16, // seats beyond this many share their counts
};

// What is known of an address, until another takes its slot or the model changes.
static struct site {
    uintptr_t address;
    uint64_t location;
    uint32_t version;
    uint16_t place; // among the promoted
    bool is_promoted, is_reported;
    uint8_t muting; // an `enum muting`
} known[1 << SLOT_BITS];

static uint32_t visits[MAX_SITES][VISITORS];

static uint32_t version = 1;
static uint32_t seen; // of `search.promotions`

// The location's place in a list, or else the list's end, which may be MAX_SITES.
static size_t place_in(const uint64_t *list, uint64_t location) {
    size_t i = 0;
    while (i < MAX_SITES && list[i] && list[i] != location)
        i++;
    return i;
}

static bool lists(const uint64_t *list, uint64_t location) {
    size_t i = place_in(list, location);
    return i < MAX_SITES && list[i];
}

// False if the list is full.
static bool append(uint64_t *list, uint64_t location) {
    size_t i = place_in(list, location);
    if (i < MAX_SITES)
        list[i] = location;
    return i < MAX_SITES;
}

static struct site *look_up(uintptr_t address) {
    struct site *site = &known[address * HASH_SPREAD >> (64 - SLOT_BITS)];
    if (UNLIKELY(site->address != address || site->version != version)) {
        uint64_t location = modules_locate(address);
        *site = (struct site){address, location, version,
                              .place = place_in(plan.model.promoted, location),
                              .is_promoted = lists(plan.model.promoted, location)};
    }
    return site;
}

bool sites_are_changing(void) {
    return seen != search->promotions;
}

void sites_begin_run(void) {
    if (UNLIKELY(plan.model.promoted[0]))
        memset(visits, 0, place_in(plan.model.promoted, 0) * sizeof *visits);
    if (LIKELY(!sites_are_changing()) || link_follows_trace())
        return;
    seen = search->promotions;
    version++;
    plan.model.stack_steps |= search->stack_steps;
    for (size_t i = 0; i < MAX_SITES && search->promoted[i]; i++)
        append(plan.model.promoted, search->promoted[i]);
}

bool sites_visit(uintptr_t address) {
    const struct site *site = look_up(address);
    if (!site->is_promoted)
        return false;
    uint32_t count = ++visits[site->place][worker_seat(engine.current) % VISITORS];
    if (count <= (plan.model.allow_races ? EXPLORING_VISITS : CONFIRMING_VISITS))
        return true;
    memory_note_gap("a racing access is made too often to be a scheduling point every time");
    return !(count & (count - 1));
}

void sites_promote(uintptr_t address) {
    struct site *site = look_up(address);
    if (site->is_promoted || site->is_reported || !site->location)
        return;
    site->is_reported = true;
    for (size_t i = 0; i < MAX_SITES; i++) {
        uint64_t found = 0;
        bool is_new = atomic_compare_exchange_strong(&search->promoted[i], &found, site->location);
        search->promotions += is_new;
        if (is_new || found == site->location)
            return;
    }
    run_caveat(CAVEAT_MANY_RACES, "");
}

void sites_promote_stacks(void) {
    if (!plan.model.stack_steps && !search->stack_steps &&
        !atomic_exchange(&search->stack_steps, true))
        search->promotions++;
}

// Only the tool can name code.
static enum muting ask(uintptr_t address) {
    unwind_list_modules();
    job->question.answer = MUTING_UNKNOWN;
    job->question.address = address;
    while (job->question.address)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    return job->question.answer;
}

static enum muting find_muting(const struct site *site) {
    if (lists(plan.model.muted, site->location))
        return MUTING_ALWAYS;
    if (lists(plan.model.muted, site->location | LOCATION_ON_TOP))
        return MUTING_ON_TOP;
    enum muting muting = site->location && search->answers ? ask(site->address) : MUTING_NEVER;
    uint64_t entry = site->location | (muting == MUTING_ON_TOP ? LOCATION_ON_TOP : 0);
    if (muting != MUTING_NEVER && !append(plan.model.muted, entry))
        link_break("the suppressions match races at more places than a trace can hold", 0);
    return muting;
}

bool sites_mute(const struct stack *stack) {
    for (uint32_t i = 0; i < stack->depth; i++) {
        struct site *site = look_up(stack->frames[i]);
        if (site->muting == MUTING_UNKNOWN)
            site->muting = find_muting(site);
        if (site->muting == MUTING_ALWAYS || (site->muting == MUTING_ON_TOP && i == 0))
            return true;
    }
    return false;
}
