#include "runtime/strategy/auto/arms.h"

#include "runtime/strategy/kit/pick.h"

#include <float.h>

enum {
    RUN_COST = 32,   // what starting a run is worth in steps
    MEMORY = 64,     // the runs over which an arm's yield is averaged
    MOST_FAVOUR = 4, // the best yield multiplies an arm's weight by this
    OPENING = 64,    // the runs after which `site` is down to twice its weight
    SETTINGS = 8,
};

static const float FAINTEST_YIELD = 1e-4F;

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

// Where a program's code is simple `site` needs few runs, so it has most of the first ones.
static void weigh(const struct ledger *ledger, float *weights) {
    float best = FAINTEST_YIELD;
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        best = ledger->yield[arm] > best ? ledger->yield[arm] : best;
    float favour = (MOST_FAVOUR - 1) / best;
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        weights[arm] = arms[arm].weight * (1 + favour * ledger->yield[arm]);
    weights[ARM_SITE] *= 1 + (float)OPENING / (float)(ledger->runs + 1);
}

static void charge(struct ledger *ledger, uint64_t steps) {
    ledger->spent[ledger->latest] += (double)steps / ledger->latest_weight;
    ledger->steps += steps;
}

// This is weighted fair queueing: the next run goes to the arm that would finish it first, were all
// to run at once at the speed of their weights.
enum arm arms_pick(struct ledger *ledger, uint32_t resting) {
    float weights[ARM_COUNT];
    weigh(ledger, weights);
    float usual_cost = (float)(ledger->steps + 1) / (float)++ledger->runs;
    double soonest = DBL_MAX;
    for (enum arm arm = 0; arm < ARM_COUNT; arm++) {
        double finish = ledger->spent[arm] + usual_cost / weights[arm];
        if (finish < soonest && !(resting >> arm & 1)) {
            soonest = finish;
            ledger->latest = arm;
        }
    }
    for (enum arm arm = 0; resting >> arm; arm++) // rest earns no credit
        if (resting >> arm & 1 && ledger->spent[arm] < ledger->spent[ledger->latest])
            ledger->spent[arm] = ledger->spent[ledger->latest];
    ledger->latest_weight = weights[ledger->latest];
    charge(ledger, RUN_COST); // now, since a run may kill its process
    return ledger->latest;
}

void arms_settle(struct ledger *ledger, uint32_t kinds) {
    charge(ledger, engine.choice_count);
    float *yield = &ledger->yield[ledger->latest];
    *yield += ((float)kinds - *yield) / MEMORY;
    if (*yield < FAINTEST_YIELD)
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
