#include "tool/minimize/parts.h"

#include "tool/base/clock.h"
#include "tool/minimize/delta.h"
#include "tool/minimize/judge.h"

enum {
    QUICK_RUNS = 8, // for a candidate, while there are still many to try
    RESTART_RUNS = 32,
    THOROUGH_RUNS = 256,
    PASS_EFFORT = 2000000, // shared by the candidates of one size in one pass
    MOST_PAIRED = 16,      // operations, for every pair of them to be tried
    FRUITLESS_RESTARTS = 24,
    RESTART_EFFORT = 8000000, // for all restarts together
};

static const double RESTART_SECONDS = 3; // for a program that does much between its steps

struct reduction_search {
    struct judge judge;
    struct test_case *test;
    size_t list; // the offset in the test of the list that this pass works on
    bool one_run;
    bool shuffles; // parts are tried in a random order
    GRand *random;
};

#define THREADS offsetof(struct test_case, threads)
#define WORKLOADS offsetof(struct test_case, workloads)
#define OPERATIONS offsetof(struct test_case, operations)

#define part_at(list, index) (&g_array_index(list, struct removal, index))

static GArray *list_of(const struct reduction_search *search) {
    return G_STRUCT_MEMBER(GArray *, search->test, search->list);
}

static void replace(struct test_case **place, struct test_case *test) {
    test_case_ref(test);
    test_case_unref(*place);
    *place = test;
}

static bool try_removing(struct reduction_search *search, const struct removal *parts,
                         guint count) {
    SCOPED(test_case) reduced = judge_without(&search->judge, search->test, parts, count);
    if (reduced)
        replace(&search->test, reduced);
    return reduced;
}

static void shuffle(GArray *parts, GRand *random) {
    for (guint i = parts->len; i > 1; i--) {
        struct removal *drawn = part_at(parts, g_rand_int_range(random, 0, (gint32)i));
        struct removal last = *part_at(parts, i - 1);
        *part_at(parts, i - 1) = *drawn;
        *drawn = last;
    }
}

static guint list_parts(void *context) {
    struct reduction_search *search = context;
    guint count = list_of(search)->len;
    if (search->shuffles)
        shuffle(list_of(search), search->random);
    search->judge.effort = PASS_EFFORT / MAX(count, 4);
    return count;
}

static bool try_without_parts(void *search, guint first, guint end) {
    return try_removing(search, part_at(list_of(search), first), end - first);
}

static bool reduce(struct reduction_search *search, size_t list, uint32_t runs) {
    static const struct delta delta = {list_parts, try_without_parts};
    search->list = list;
    search->judge.runs = search->one_run ? 1 : runs;
    return delta_reduce(search->judge.lab, &delta, search);
}

// An operation and the one that undoes it can go only together.
static bool remove_a_pair(struct reduction_search *search) {
    const GArray *operations = search->test->operations;
    search->judge.runs = QUICK_RUNS;
    for (guint i = 0; !search->one_run && operations->len <= MOST_PAIRED && i < operations->len;
         i++)
        for (guint j = 0; j < i; j++)
            if (try_removing(search,
                             (struct removal[]){*part_at(operations, j), *part_at(operations, i)},
                             2))
                return true;
    return false;
}

// Threads get a thorough search from the start, since they are easiest to do without while the
// others still have all their operations. One that must stay, say for a barrier, may yet go idle.
static void descend(struct reduction_search *search, uint32_t runs) {
    reduce(search, THREADS, runs);
    if (search->test->workloads->len > 2)
        reduce(search, WORKLOADS, runs);
    while (reduce(search, OPERATIONS, QUICK_RUNS) || reduce(search, THREADS, runs) ||
           remove_a_pair(search) || reduce(search, OPERATIONS, runs))
        continue;
}

// A test from which nothing more goes need not be the smallest: other operations might make a
// shorter way to the bug. So the search starts again, from other threads and other schedules.
static void restart(struct reduction_search *search, struct test_case *original) {
    struct lab *lab = search->judge.lab;
    SCOPED(test_case) smallest = test_case_ref(search->test);
    uint64_t limit = lab->effort + RESTART_EFFORT;
    search->shuffles = true;
    double deadline = clock_now() + RESTART_SECONDS;
    for (int fruitless = 0; fruitless < FRUITLESS_RESTARTS; fruitless++) {
        if (lab->effort >= limit || lab->is_over || clock_now() > deadline)
            break;
        replace(&search->test, original);
        descend(search, RESTART_RUNS);
        if (test_case_is_smaller(search->test, smallest)) {
            descend(search, THOROUGH_RUNS);
            replace(&smallest, search->test);
            fruitless = -1;
        }
    }
    replace(&search->test, smallest);
}

// Some of the threads, or some operations of one worker.
static void remove_at_random(struct reduction_search *search, bool of_operations) {
    const struct test_case *test = search->test;
    g_autoptr(GArray) parts = g_array_copy(of_operations ? test->operations : test->threads);
    if (!parts->len)
        return;
    shuffle(parts, search->random);
    guint count = 0;
    for (guint i = 0; i < parts->len; i++)
        if (!of_operations || part_at(parts, i)->worker == part_at(parts, 0)->worker)
            *part_at(parts, count++) = *part_at(parts, i);
    try_removing(search, part_at(parts, 0), g_rand_int_range(search->random, 1, (gint32)count + 1));
}

static struct test_size size_of(const struct test_case *test) {
    return (struct test_size){test->busy_threads, test->operations->len};
}

struct parts_result parts_remove(struct lab *lab, const struct parts_request *request) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)lab->settings.plan.seed);
    struct reduction_search search = {
        .judge = {.lab = lab,
                  .method =
                      request->reducer == REDUCER_GUIDED ? METHOD_GUIDED : METHOD_UNCONTROLLED,
                  .runs = request->one_run ? 1 : QUICK_RUNS},
        .one_run = request->one_run,
        .random = random,
    };
    SCOPED(test_case) original = judge_original(&search.judge);
    search.test = test_case_ref(original);
    if (request->reducer == REDUCER_RANDOM) {
        for (uint64_t i = 0; i < request->candidates && !lab->is_over; i++)
            remove_at_random(&search, i >= request->candidates / 2);
    } else {
        descend(&search, THOROUGH_RUNS);
        if (!request->one_run && test_case_is_smaller(search.test, original))
            restart(&search, original);
    }
    SCOPED(test_case) smallest = search.test;
    lab_adopt(lab, smallest->failing);
    return (struct parts_result){size_of(original), size_of(smallest), search.judge.candidates,
                                 original->passing != NULL};
}
