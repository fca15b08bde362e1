#include "tool/minimize/judge.h"

#include "tool/minimize/removals.h"

// A missed pass of the original would turn the check off, so that search is the longer.
enum {
    FIRST_PASS_RUNS = 2000,
    FIRST_PASS_EFFORT = 5000000,
    PASS_RUNS = 32,
    PASS_EFFORT = 200000,
};

// A calm run passes in most programs, so the search starts from an empty script.
static struct schedule *find_first_pass(struct judge *judge) {
    struct lab *lab = judge->lab;
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(struct beat));
    return lab_try(lab, lab->best, none,
                   (struct question){.method = METHOD_GUIDED,
                                     .goal = GOAL_PASS,
                                     .runs = FIRST_PASS_RUNS,
                                     .effort = FIRST_PASS_EFFORT,
                                     .max_steps = MAX_BEATS,
                                     .bound = NO_BOUND,
                                     .free_values = judge->free_values});
}

struct test_case *judge_original(struct judge *judge) {
    SCOPED(schedule) passing = find_first_pass(judge);
    if (!passing) {
        judge->free_values = true;
        passing = find_first_pass(judge);
    }
    if (passing)
        lab_allow_like(judge->lab, passing);
    return test_case_new(judge->lab->best, passing);
}

static struct schedule *find_pass(struct judge *judge, const struct schedule *earlier) {
    return lab_try(judge->lab, earlier, earlier->beats,
                   (struct question){.method = METHOD_GUIDED,
                                     .goal = GOAL_PASS,
                                     .runs = PASS_RUNS,
                                     .effort = PASS_EFFORT,
                                     .bound = NO_BOUND,
                                     .free_values = judge->free_values});
}

struct test_case *judge_without(struct judge *judge, const struct test_case *test,
                                const struct removal *parts, guint count) {
    judge->candidates++;
    g_autoptr(GArray) removals = removals_with(test->failing->removals, parts, count);
    lab_remove(judge->lab, removals);
    struct question question = {
        .method = judge->method, .runs = judge->runs, .effort = judge->effort, .bound = NO_BOUND};
    SCOPED(schedule) failing = lab_try(judge->lab, test->failing, test->failing->beats, question);
    SCOPED(schedule) passing = failing && test->passing ? find_pass(judge, test->passing) : NULL;
    if (!failing || (test->passing && !passing))
        return NULL;
    // A loop that runs until something happens may make up for what is removed.
    SCOPED(test_case) reduced = test_case_new(failing, passing);
    return test_case_is_smaller(reduced, test) ? g_steal_pointer(&reduced) : NULL;
}
