// Counts states and transitions in the job, where they outlive the program's process.
#include "library/service.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/link.h"

#include <stdio.h>

static uint64_t key_of(const struct heddle_feature *feature) {
    return hash_pair(hash_pair((uintptr_t)feature->machine, (uintptr_t)feature->state),
                     hash_pair((uintptr_t)feature->event, (uintptr_t)feature->target));
}

static void copy_name(char name[static FEATURE_NAME_BYTES], const char *text) {
    snprintf(name, FEATURE_NAME_BYTES, "%s", text ? text : "");
}

EXPORT enum heddle_coverage heddle_worker_cover(const struct heddle_feature *feature,
                                                uint32_t count) {
    if (LIKELY(!plan.coverage))
        return HEDDLE_COVERAGE_OFF;
    struct coverage *coverage = &job->coverage;
    uint64_t key = key_of(feature);
    size_t slot = key;
    for (uint32_t number; (number = coverage->slots[slot %= COUNT_OF(coverage->slots)]); slot++) {
        if (coverage->features[number - 1].key == key) {
            coverage->features[number - 1].count += count;
            return HEDDLE_COVERAGE_KNOWN;
        }
    }
    if (coverage->count == MAX_FEATURES)
        return HEDDLE_COVERAGE_KNOWN;
    struct feature *entry = &coverage->features[coverage->count];
    *entry = (struct feature){.key = key, .count = count};
    copy_name(entry->machine, feature->machine);
    copy_name(entry->state, feature->state);
    copy_name(entry->event, feature->event);
    copy_name(entry->target, feature->target);
    coverage->slots[slot] = ++coverage->count;
    return HEDDLE_COVERAGE_NEW;
}
