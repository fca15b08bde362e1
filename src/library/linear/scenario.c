// Generates a test of a structure, runs it and reports on its history.
#include "library/base.h"
#include "library/linear/history.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_THREADS = 3, DEFAULT_CALLS = 3, MOST_LISTED = 8 };

struct caller {
    const struct heddle_structure *structure;
    uint32_t operation_count, calls;
    void *object;
    struct lane *lane;
    pthread_t thread;
};

static uint32_t count_operations(const struct heddle_structure *structure) {
    uint32_t count = 0;
    for (; structure->operations && structure->operations[count].name; count++)
        if (!structure->operations[count].call)
            fail_misuse("the operation %s has no function", structure->operations[count].name);
    if (!count || !structure->create)
        fail_misuse("a structure needs a `create` function and at least one operation");
    return count;
}

static void check_model(const struct heddle_structure *structure, uint32_t count) {
    bool agrees = count_operations(structure->model) == count;
    for (uint32_t i = 0; agrees && i < count; i++)
        agrees = strcmp(structure->operations[i].name, structure->model->operations[i].name) == 0;
    if (!agrees)
        fail_misuse("a model needs the same operations as its structure, in the same order");
}

static void make_calls(const struct caller *caller, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        HEDDLE_OP(NULL) {
            struct call call = {.operation = heddle_choose(caller->operation_count)};
            const struct heddle_operation *kind = &caller->structure->operations[call.operation];
            call.argument = kind->arguments ? 1 + heddle_choose(kind->arguments) : 0;
            call.began = heddle_worker_begin_call(kind, call.argument);
            call.result = kind->call(caller->object, call.argument);
            call.returned = heddle_worker_end_call(kind, call.result);
            caller->lane->calls[caller->lane->count++] = call;
        }
    }
}

static void *caller(void *self) {
    make_calls(self, ((struct caller *)self)->calls);
    return NULL;
}

static void run_threads(const struct caller *first, struct history *history) {
    struct caller callers[1 + HEDDLE_MAX_THREADS];
    for (uint32_t i = 1; i < history->lane_count; i++) {
        callers[i] = *first;
        callers[i].lane = &history->lanes[i];
        int error = pthread_create(&callers[i].thread, NULL, caller, &callers[i]);
        if (error)
            fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "cannot create a thread: %s", strerror(error));
    }
    for (uint32_t i = 1; i < history->lane_count; i++)
        pthread_join(callers[i].thread, NULL);
}

static int compare_beginnings(const void *first, const void *second) {
    const struct call *a = first, *b = second;
    return (a->began > b->began) - (a->began < b->began);
}

static void print_call(FILE *stream, const struct heddle_structure *structure,
                       const struct call *call) {
    fprintf(stream, "%s(%.0" PRId64 ")", structure->operations[call->operation].name,
            call->argument);
    if (call->result != HEDDLE_NO_RESULT)
        fprintf(stream, " = %" PRId64, call->result);
}

// The lanes' calls lie in one array, which this reorders.
static _Noreturn void fail(const struct heddle_structure *structure, const struct history *history,
                           const char *file, int line) {
    struct call *calls = history->lanes[0].calls;
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < history->lane_count; lane++)
        for (uint32_t i = 0; i < history->lanes[lane].count; i++)
            calls[count++] = history->lanes[lane].calls[i];
    qsort(calls, count, sizeof *calls, compare_beginnings);
    char list[512] = "";
    FILE *stream = count <= MOST_LISTED ? fmemopen(list, sizeof list - 1, "w") : NULL;
    if (!stream)
        fail_at(HEDDLE_FAILURE_ASSERTION, file, line,
                "not linearizable: no order of the %u calls gives their results", count);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stream);
        print_call(stream, structure, &calls[i]);
    }
    fclose(stream);
    fail_at(HEDDLE_FAILURE_ASSERTION, file, line, "not linearizable: %s", list);
}

void heddle_check_linearizable(const struct heddle_structure *structure, const char *file,
                               int line) {
    uint32_t threads = structure->threads ? structure->threads : DEFAULT_THREADS;
    uint32_t calls = structure->calls ? structure->calls : DEFAULT_CALLS;
    if (threads > HEDDLE_MAX_THREADS || calls > HEDDLE_MAX_CALLS)
        fail_misuse("a generated test has at most %d threads of %d calls", HEDDLE_MAX_THREADS,
                    HEDDLE_MAX_CALLS);
    uint32_t operation_count = count_operations(structure);
    if (structure->model)
        check_model(structure, operation_count);

    struct call *all = allocate((2 * HEDDLE_LONE_CALLS + threads * calls) * sizeof *all);
    struct history history = {.lane_count = 1 + threads, .lanes[0].calls = all};
    for (uint32_t i = 0; i < threads; i++)
        history.lanes[1 + i].calls = all + 2 * HEDDLE_LONE_CALLS + i * calls;
    struct caller self = {structure, operation_count, calls, structure->create(),
                          .lane = &history.lanes[0]};
    make_calls(&self, HEDDLE_LONE_CALLS);
    run_threads(&self, &history);
    make_calls(&self, HEDDLE_LONE_CALLS);

    enum judgement judgement =
        history_judge(&history, structure->model ? structure->model : structure);
    if (judgement == JUDGEMENT_NOT_LINEARIZABLE)
        fail(structure, &history, file, line);
    if (judgement == JUDGEMENT_UNDECIDED)
        heddle_worker_leave_undecided();
    if (structure->destroy)
        structure->destroy(self.object);
    free(all);
}
