// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/process.h>
#include <heddle/task.h>
#include <malloc.h>

#define NUMBER(value) ((void *)(intptr_t)(value))

static void *identity(void *value) {
    return value;
}

static void *append_digit(void *result, void *digit) {
    return NUMBER((intptr_t)result * 10 + (intptr_t)digit);
}

static intptr_t take(struct heddle_task *task) {
    void *result = heddle_task_wait(task);
    heddle_task_release(task);
    return (intptr_t)result;
}

CASE(continuations_get_results_in_order) {
    struct heddle_task *first = heddle_task_run(identity, NUMBER(1));
    struct heddle_task *second = heddle_task_then(first, append_digit, NUMBER(2));
    struct heddle_task *fork = heddle_task_then(first, append_digit, NUMBER(9));
    struct heddle_task *third = heddle_task_then(second, append_digit, NUMBER(3));
    heddle_task_release(first);
    heddle_task_release(second);
    assert(take(third) == 123 && take(fork) == 19);
}

static void *count_down(void *count) {
    return count ? heddle_task_yield(count_down, NUMBER((intptr_t)count - 1)) : NUMBER(7);
}

static void *await_count_down(void *digit) {
    struct heddle_task *inner = heddle_task_run(count_down, NUMBER(3));
    void *later = heddle_task_await(inner, append_digit, digit);
    heddle_task_release(inner);
    return later;
}

CASE(a_task_lasts_through_yields_and_awaits) {
    assert(take(heddle_task_run(await_count_down, NUMBER(5))) == 75);
}

static void *try_to_complete(void *source) {
    return NUMBER(heddle_task_complete(source, NUMBER(4)));
}

CASE(a_source_completes_once) {
    struct heddle_task *source = heddle_task_source();
    struct heddle_task *after = heddle_task_then(source, append_digit, NUMBER(2));
    heddle_settle();
    assert(!heddle_task_is_complete(source) && !heddle_task_is_complete(after));
    struct heddle_task *first = heddle_task_run(try_to_complete, source);
    struct heddle_task *second = heddle_task_run(try_to_complete, source);
    assert(take(first) + take(second) == 1 && take(after) == 42 && take(source) == 4);
}

CASE(all_waits_for_every_task) {
    struct heddle_task *tasks[] = {heddle_task_run(count_down, NUMBER(1)), heddle_task_source(),
                                   heddle_task_delay(HEDDLE_MS(1))};
    struct heddle_task *all = heddle_task_all(tasks, 3);
    heddle_settle();
    assert(!heddle_task_is_complete(all));
    heddle_task_release(heddle_task_run(try_to_complete, tasks[1]));
    take(all);
    heddle_settle();
    for (int i = 0; i < 3; i++) {
        assert(heddle_task_is_complete(tasks[i]));
        heddle_task_release(tasks[i]);
    }
    take(heddle_task_all(NULL, 0));
}

CASE(wait_all_does_too) {
    struct heddle_task *tasks[] = {heddle_task_run(identity, NULL),
                                   heddle_task_run(count_down, NUMBER(2))};
    heddle_task_wait_all(tasks, 2);
    for (int i = 0; i < 2; i++) {
        assert(heddle_task_is_complete(tasks[i]));
        heddle_task_release(tasks[i]);
    }
}

CASE(any_names_a_complete_task) {
    struct heddle_task *tasks[] = {heddle_task_source(), heddle_task_run(identity, NULL)};
    assert(take(heddle_task_any(tasks, 2)) == 1 && heddle_task_wait_any(tasks, 2) == 1);
    heddle_task_release(tasks[0]);
    heddle_task_release(tasks[1]);
}

// expect: assertion
CASE(a_short_delay_can_beat_a_task) {
    struct heddle_task *tasks[] = {heddle_task_run(identity, NULL),
                                   heddle_task_delay(HEDDLE_MS(10))};
    HEDDLE_ASSERT(!(heddle_task_wait_any(tasks, 2) == 1), "it happened");
}

// native: no
CASE(a_long_delay_does_not) {
    struct heddle_task *tasks[] = {heddle_task_delay(HEDDLE_MS(60000)),
                                   heddle_task_run(identity, NULL)};
    assert(heddle_task_wait_any(tasks, 2) == 1);
}

static void lose(struct heddle_task *loser, int times) {
    for (int i = 0; i < times; i++) {
        struct heddle_task *tasks[] = {loser, heddle_task_source()};
        heddle_task_complete(tasks[1], NULL);
        assert(heddle_task_wait_any(tasks, 2) == 1);
        heddle_task_release(tasks[1]);
    }
}

// options: -n 2
CASE(a_task_that_always_loses_does_not_grow) {
    struct heddle_task *loser = heddle_task_source();
    struct heddle_task *after = heddle_task_then(loser, append_digit, NUMBER(1));
    size_t before = mallinfo2().uordblks;
    lose(loser, 1000);
    assert(mallinfo2().uordblks < before + 20000);
    heddle_task_complete(loser, NUMBER(2));
    assert(take(after) == 21 && take(loser) == 2);
}

// The leak checker sees to the rest.
CASE(what_waits_for_an_abandoned_source_is_freed) {
    struct heddle_task *tasks[] = {heddle_task_source(), NULL};
    tasks[1] = heddle_task_then(tasks[0], append_digit, NULL);
    heddle_task_release(heddle_task_all(tasks, 2));
    heddle_task_release(heddle_task_any(tasks, 2));
    assert(!heddle_task_is_complete(tasks[1]));
    heddle_task_release(tasks[1]);
    heddle_task_release(tasks[0]);
}

static void *wait_for(void *task) {
    return heddle_task_wait(task);
}

// expect: deadlock
// output: wait_for is blocked in wait for task
CASE(a_task_that_waits_for_ever) {
    heddle_task_run(wait_for, heddle_task_source());
}

// expect: misuse
// output: outside a task
CASE(a_yield_outside_a_task) {
    heddle_task_yield(identity, NULL);
}

// expect: misuse
// output: not a completion source
CASE(completing_what_is_no_source) {
    heddle_task_complete(heddle_task_run(identity, NULL), NULL);
}

HEDDLE_MESSAGE(Question, intptr_t value;);

static void double_it(void *unused) {
    (void)unused;
    struct heddle_message *message = heddle_receive(NULL, HEDDLE_FOREVER);
    HEDDLE_AS(Question, message)->value *= 2;
    heddle_send(message->sender, message);
}

static void *ask(void *value) {
    HEDDLE_SEND(heddle_spawn(double_it, NULL), Question, (intptr_t)value);
    return NUMBER(HEDDLE_RECEIVE(Question, 0).value);
}

CASE(a_task_can_talk_to_a_process) {
    assert(take(heddle_task_run(ask, NUMBER(21))) == 42);
}
