#include "tool/minimize/removals.h"

GArray *removals_new(void) {
    return g_array_new(false, false, sizeof(struct removal));
}

static int compare_starts(const void *first, const void *second) {
    const struct removal *a = first, *b = second;
    return a->worker != b->worker ? order_of(a->worker, b->worker) : order_of(a->first, b->first);
}

GArray *removals_with(const GArray *removals, const struct removal *more, guint count) {
    GArray *all = removals_new();
    g_array_append_vals(all, removals->data, removals->len);
    g_array_sort(g_array_append_vals(all, more, count), compare_starts);
    struct removal *ranges = (struct removal *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        struct removal *latest = kept ? &ranges[kept - 1] : NULL;
        if (latest && latest->worker == ranges[i].worker && ranges[i].first <= latest->last + 1ULL)
            latest->last = MAX(latest->last, ranges[i].last);
        else
            ranges[kept++] = ranges[i];
    }
    return g_array_set_size(all, kept);
}

bool removals_have(const GArray *removals, uint64_t worker, uint32_t operation) {
    struct removal key = {worker, operation, operation};
    return removals->len &&
           bsearch(&key, removals->data, removals->len, sizeof key, removal_compare);
}
