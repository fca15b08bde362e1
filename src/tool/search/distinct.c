#include "tool/search/distinct.h"

// An estimate shows no more digits than it knows.
static uint64_t round_to_two_digits(uint64_t count) {
    uint64_t unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    return (count + unit / 2) / unit * unit;
}

void distinct_count_schedules(const struct census *all, struct counts *counts) {
    counts->distinct_is_estimate = census_level(all) > 0;
    uint64_t count = census_count(all);
    counts->distinct =
        MIN(counts->distinct_is_estimate ? round_to_two_digits(count) : count, counts->schedules);
}
