#include "runtime/memory/sites.h"

#include "runtime/engine/run.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/unwind.h"
#include "runtime/memory/modules.h"

#include <string.h>
#include <time.h>

enum { SLOT_BITS = 14, POLL_NANOSECONDS = 100000 };

// What is known of an address, until another takes its slot or the model changes.
static struct site {
    uintptr_t address;
    uint64_t location;
    uint32_t version;
    bool is_promoted, is_reported;
    uint8_t muting; // an `enum muting`
} known[1 << SLOT_BITS];

static uint32_t version = 1;
static uint32_t seen; // of `search.promotions`

static bool lists(const uint64_t *list, uint64_t location) {
    for (size_t i = 0; i < MAX_SITES && list[i]; i++)
        if (list[i] == location)
            return true;
    return false;
}

// False if the list is full.
static bool append(uint64_t *list, uint64_t location) {
    size_t i = 0;
    while (i < MAX_SITES && list[i] && list[i] != location)
        i++;
    if (i < MAX_SITES)
        list[i] = location;
    return i < MAX_SITES;
}

static struct site *look_up(uintptr_t address) {
    struct site *site = &known[address * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    if (UNLIKELY(site->address != address || site->version != version)) {
        uint64_t location = modules_locate(address);
        *site = (struct site){address, location, version,
                              .is_promoted = lists(plan.model.promoted, location)};
    }
    return site;
}

bool sites_are_changing(void) {
    return seen != search->promotions;
}

void sites_begin_run(void) {
    if (LIKELY(!sites_are_changing()) || link_follows_trace())
        return;
    seen = search->promotions;
    version++;
    plan.model.stack_steps |= search->stack_steps;
    for (size_t i = 0; i < MAX_SITES && search->promoted[i]; i++)
        append(plan.model.promoted, search->promoted[i]);
}

bool sites_is_promoted(uintptr_t site) {
    return look_up(site)->is_promoted;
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
