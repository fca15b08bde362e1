// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/worker.h>
#include <signal.h>

static int shared;

static void start(void (*routine)(void *), void *argument) {
    heddle_worker_start(heddle_worker_create(routine, argument, NULL, NULL));
}

static void note_id(void *id) {
    assert(*(heddle_id *)id == heddle_worker_self());
    shared++;
}

CASE(a_worker_waits_to_be_started) {
    static heddle_id id;
    id = heddle_worker_create(note_id, &id, NULL, NULL);
    assert(id != heddle_worker_self());
    heddle_settle();
    assert(shared == 0);
    heddle_worker_start(id);
    heddle_settle();
    assert(shared == 1);
}

// expect: deadlock
// output: Lazy is blocked in wait to be started
CASE(a_worker_that_is_never_started) {
    heddle_worker_create(note_id, NULL, &(struct heddle_worker_options){.name = "Lazy"}, NULL);
}

// expect: misuse
// output: not new
CASE(a_worker_that_is_started_twice) {
    heddle_worker_start(heddle_worker_self());
}

// A lock of the user's own

static bool is_free(void *is_held) {
    return !*(bool *)is_held;
}

static int read_shared(void) {
    heddle_worker_enter("read", &shared, HEDDLE_READ, NULL);
    int value = shared;
    heddle_worker_leave();
    return value;
}

static void increment(void *unused) {
    (void)unused;
    int value = read_shared();
    heddle_worker_enter("write", &shared, HEDDLE_WRITE, NULL);
    shared = value + 1;
    heddle_worker_leave();
}

static void increment_under_lock(void *is_held) {
    heddle_worker_pause("lock", is_held, HEDDLE_WRITE, is_free, is_held, NULL);
    *(bool *)is_held = true;
    heddle_worker_leave();
    increment(NULL);
    heddle_worker_enter("unlock", is_held, HEDDLE_WRITE, NULL);
    *(bool *)is_held = false;
    heddle_worker_leave();
}

static void increment_without_switch(void *unused) {
    HEDDLE_NO_SWITCH {
        HEDDLE_NO_SWITCH {
            read_shared();
        }
        increment(unused);
    }
}

static void increment_after_section(void *unused) {
    HEDDLE_NO_SWITCH {
        break;
    }
    increment(unused);
}

static int run_three(void (*routine)(void *)) {
    static bool is_held;
    for (int i = 0; i < 3; i++)
        start(routine, &is_held);
    heddle_settle();
    return shared;
}

// expect: assertion
// output: write shared
CASE(each_section_is_a_scheduling_point) {
    assert(run_three(increment) == 3);
}

CASE(a_pause_lasts_until_its_predicate_holds) {
    assert(run_three(increment_under_lock) == 3);
}

// native: no
CASE(no_switch_happens_in_such_a_section) {
    assert(run_three(increment_without_switch) == 3);
}

// expect: assertion
CASE(switches_resume_after_it) {
    HEDDLE_ASSERT(!(run_three(increment_after_section) < 3), "it happened");
}

CASE(it_gives_way_when_it_blocks) {
    HEDDLE_NO_SWITCH {
        assert(run_three(increment_under_lock) == 3);
    }
}

// expect: misuse
// output: in a section
CASE(a_step_within_a_section) {
    heddle_worker_hold();
    read_shared();
}

// expect: misuse
// output: outside a section
CASE(a_leave_with_no_section) {
    heddle_worker_leave();
}

static void settle(void *unused) {
    (void)unused;
    heddle_settle();
}

// expect: misuse
// output: wait for itself
CASE(a_worker_that_waits_for_itself) {
    start(settle, NULL);
}

// Inboxes

static void count_drop(void *payload) {
    (void)payload;
    shared++;
}

HEDDLE_MESSAGE_WITH_DROP(Token, count_drop, );

CASE(a_complete_worker_has_no_inbox) {
    heddle_worker_send(heddle_worker_self(), HEDDLE_NEW(Token), NULL);
    assert(shared == 0);
    heddle_worker_complete();
    heddle_worker_send(heddle_worker_self(), HEDDLE_NEW(Token), NULL);
    heddle_worker_send(12345, HEDDLE_NEW(Token), NULL);
    assert(shared == 3);
}

static void on_signal(int number) {
    (void)number;
}

static void signal_and_send(void *main_ids) {
    pthread_kill(((uint64_t *)main_ids)[0], SIGUSR1);
    heddle_worker_send(((uint64_t *)main_ids)[1], HEDDLE_NEW(Token), NULL);
}

CASE(a_signal_does_not_end_a_receive) {
    static uint64_t ids[2];
    ids[0] = pthread_self();
    ids[1] = heddle_worker_self();
    signal(SIGUSR1, on_signal);
    start(signal_and_send, ids);
    heddle_message_free(heddle_worker_receive(&(struct heddle_pattern){0}, HEDDLE_FOREVER, NULL));
    assert(shared == 1);
}

// heddle.h

CASE(a_choice_is_in_range) {
    assert(heddle_choose(3) < 3 && heddle_choose(1) == 0 && heddle_choose_fault(2) < 2);
}

// expect: assertion
CASE(every_value_is_chosen) {
    HEDDLE_ASSERT(!(heddle_choose(5) == 4 && heddle_choose_fault(3) == 2), "it happened");
}

// expect: misuse
// output: among 0 values
CASE(a_choice_among_nothing) {
    heddle_choose(0);
}

static void set_and_clear(void *unused) {
    (void)unused;
    __atomic_store_n(&shared, 1, __ATOMIC_SEQ_CST);
    heddle_yield();
    __atomic_store_n(&shared, 0, __ATOMIC_SEQ_CST);
}

// expect: assertion
CASE(a_yield_is_a_scheduling_point) {
    start(set_and_clear, NULL);
    heddle_yield();
    HEDDLE_ASSERT(!(__atomic_load_n(&shared, __ATOMIC_SEQ_CST)), "it happened");
}

CASE(an_operation_is_one_statement_that_runs_once) {
    for (int i = 0; i < 2; i++)
        if (i == 0)
            HEDDLE_OP("first") {
                shared += 1;
            }
        else
            HEDDLE_OP("second") {
                shared += 10;
            }
    assert(shared == 11);
}
