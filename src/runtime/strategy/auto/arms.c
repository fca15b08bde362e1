#include "runtime/strategy/auto/arms.h"

#include "runtime/strategy/kit/pick.h"

enum {
    RUN_COST = 32,   // what starting a run is worth in steps
    MEMORY = 64,     // the runs over which an arm's yield is averaged
    MOST_FAVOUR = 4, // the best yield multiplies an arm's weight by this
    OPENING = 32,    // a job's first runs, of which `site` makes three in four
    SETTINGS = 8,
};

static const struct {
    enum strategy_id strategy;
    float weight;
    double settings[SETTINGS]; // of its first parameter, each as likely as the others
} arms[] = {
    [ARM_SITE] = {STRATEGY_site, 12, {0, 1, 0, 1, 0, 1, 2, 3}},
    [ARM_RANDOM] = {STRATEGY_random, 3, {0}},
    [ARM_LOCKSTEP] = {STRATEGY_lockstep, 4, {0}},
    [ARM_PCT] = {STRATEGY_pct_task, 4, {0, 1, 2, 2, 3, 5, 10, 20}},
    [ARM_POS] = {STRATEGY_pos, 6, {0, 0, 0, 0, 2, 2, 2, 2}},
    [ARM_SURW] = {STRATEGY_surw, 4, {0, 0, 0, 0, 0, 1, 1, 1}},
    [ARM_BIASED] = {STRATEGY_biased, 1, {0.1, 0.75, 0.75, 0.9, 0.9, 0.97, 0.97, 0.99}},
    [ARM_DELAY] = {STRATEGY_delay, 1, {1, 1, 2, 2, 3, 3, 5, 10}},
    [ARM_QL] = {STRATEGY_ql, 2, {0}},
    [ARM_REVISIT] = {STRATEGY_auto, 18, {0}},
};

static float weight_of(const struct ledger *ledger, enum arm arm) {
    float best = 0;
    for (enum arm other = 0; other < ARM_COUNT; other++)
        best = ledger->yield[other] > best ? ledger->yield[other] : best;
    float favour = best > 0 ? ledger->yield[arm] / best : 0;
    return arms[arm].weight * (1 + (MOST_FAVOUR - 1) * favour);
}

// The tally also counts a run that killed its process.
static void settle(struct ledger *ledger) {
    uint64_t steps = job->tally.steps - ledger->settled + RUN_COST;
    ledger->spent[ledger->latest] += (double)steps / weight_of(ledger, ledger->latest);
    ledger->settled = job->tally.steps;
}

enum arm arms_pick(struct ledger *ledger, uint32_t resting) {
    settle(ledger);
    uint64_t runs = job->tally.schedules;
    if (runs < OPENING && runs % 4 != 3)
        return ledger->latest = ARM_SITE;
    enum arm next = ARM_SITE;
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        if (!(resting >> arm & 1) && ledger->spent[arm] < ledger->spent[next])
            next = arm;
    for (enum arm arm = 0; resting >> arm; arm++) // rest earns no credit
        if (ledger->spent[arm] < ledger->spent[next])
            ledger->spent[arm] = ledger->spent[next];
    return ledger->latest = next;
}

void arms_reward(struct ledger *ledger, uint32_t kinds) {
    float *yield = &ledger->yield[ledger->latest];
    *yield += ((float)kinds - *yield) / MEMORY;
    if (*yield < 1e-6F) // or it would fade into denormal numbers, which are slow
        *yield = 0;
}

enum arm arms_draw_sequel(void) {
    static const enum arm sequels[] = {ARM_SITE,   ARM_SITE, ARM_POS,      ARM_POS,
                                       ARM_RANDOM, ARM_PCT,  ARM_LOCKSTEP, ARM_BIASED};
    return sequels[strategy_draw_below(COUNT_OF(sequels))];
}

struct recipe arms_draw_recipe(enum arm arm) {
    if (arm == ARM_QL)
        return (struct recipe){STRATEGY_ql, {ABSTRACTION_CUSTOM, 0.3, 0.7}};
    return (struct recipe){arms[arm].strategy, {arms[arm].settings[strategy_draw_below(SETTINGS)]}};
}
