// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/machine.h>
#include <heddle/process.h>
#include <heddle/task.h>
#include <sys/wait.h>

HEDDLE_MESSAGE(Go, );
HEDDLE_MESSAGE(Other, );
HEDDLE_MESSAGE(Number, int value;);

#define SELF ((void *)heddle_self())

static bool is(const char *reason, const char *wanted) {
    return reason && strcmp(reason, wanted) == 0;
}

static void count_to_four(void *parent) {
    for (int i = 1; i <= 4; i++)
        HEDDLE_SEND((heddle_id)parent, Number, i);
    HEDDLE_SEND((heddle_id)parent, Go);
}

static void await_go(void *unused) {
    (void)unused;
    HEDDLE_RECEIVE(Go, 0);
}

static void end_with(void *reason) {
    heddle_exit(reason);
}

static void end_on_go(void *reason) {
    await_go(NULL);
    heddle_exit(reason);
}

// Receiving

CASE(a_receive_selects_by_type_and_sender_and_keeps_the_rest_in_order) {
    heddle_id first = heddle_spawn(count_to_four, SELF), second = heddle_spawn(count_to_four, SELF);
    HEDDLE_RECEIVE(Go, second);
    for (int i = 0; i < 8; i++)
        assert(HEDDLE_RECEIVE(Number, i < 4 ? second : first).value == i % 4 + 1);
    HEDDLE_RECEIVE(Go, first);
    assert(!heddle_receive(NULL, 0));
}

static bool is_at_least(const struct heddle_message *message, void *least) {
    const Number *number = HEDDLE_AS(Number, message);
    return number && number->value >= *(int *)least;
}

CASE(a_guard_selects_by_payload) {
    heddle_spawn(count_to_four, SELF);
    for (int least = 4; least > 0; least--) {
        struct heddle_pattern pattern = {.guard = is_at_least, .context = &least};
        struct heddle_message *message = heddle_receive(&pattern, HEDDLE_FOREVER);
        assert(HEDDLE_AS(Number, message)->value == least);
        heddle_message_free(message);
    }
}

CASE(keys_tell_answers_apart) {
    uint64_t first = heddle_new_key(), second = heddle_new_key();
    heddle_send_keyed(heddle_self(), first, HEDDLE_NEW(Number, 1));
    heddle_send_keyed(heddle_self(), second, HEDDLE_NEW(Number, 2));
    assert(HEDDLE_RECEIVE(Number, second).value == 2);
    assert(HEDDLE_RECEIVE(Number, first).value == 1);
}

// expect: assertion
CASE(two_senders_can_arrive_in_either_order) {
    heddle_spawn(count_to_four, SELF);
    heddle_id second = heddle_spawn(count_to_four, SELF);
    HEDDLE_ASSERT(!(heddle_receive(NULL, HEDDLE_FOREVER)->sender == second), "it happened");
}

static void time_out(void *unused) {
    (void)unused;
    HEDDLE_SEND(heddle_self(), Other);
    double before = seconds_now();
    struct heddle_pattern pattern = {(const struct heddle_type *[]){HEDDLE_TYPE(Go)}, 1};
    assert(!heddle_receive(&pattern, HEDDLE_MS(5)));
    assert(seconds_now() - before >= 0.005);
}

CASE(a_timeout_ends_a_receive_and_takes_its_time) {
    heddle_spawn(time_out, NULL);
    time_out(NULL);
}

// expect: assertion
CASE(a_short_timeout_can_beat_a_message) {
    heddle_spawn(count_to_four, SELF);
    HEDDLE_ASSERT(!(!heddle_receive(NULL, HEDDLE_MS(10))), "it happened");
}

CASE(a_long_timeout_does_not) {
    heddle_spawn(count_to_four, SELF);
    heddle_message_free(heddle_receive(NULL, HEDDLE_MS(60000)) ?: (abort(), NULL));
}

CASE(polling_lets_the_sender_run) {
    heddle_spawn(count_to_four, SELF);
    struct heddle_message *message;
    while (!(message = heddle_receive(NULL, 0)))
        continue;
    heddle_message_free(message);
}

HEDDLE_MACHINE(Idler, char, HEDDLE_STATE(0), HEDDLE_IGNORE(Go));

// expect: deadlock
// output: 1 main is blocked in exit
// output: 1\.2 await_go is blocked in receive Go\n +inbox: Number from 1, Other from 1
CASE(a_stuck_process_is_shown_with_its_inbox) {
    heddle_create(&Idler, NULL);
    heddle_id stuck = heddle_spawn(await_go, NULL);
    HEDDLE_SEND(stuck, Number, 1);
    HEDDLE_SEND(stuck, Other);
}

// Names

CASE(a_name_belongs_to_one_actor_until_it_ends) {
    heddle_id server = heddle_spawn_watched(await_go, NULL);
    char name[] = "server";
    heddle_register(name, server);
    name[0] = 'x';
    assert(heddle_whereis("server") == server && !heddle_whereis(name));
    assert(!heddle_try_register("server", heddle_self()) && !heddle_try_register("second", server));
    assert(heddle_unregister("server") && !heddle_unregister("server"));
    assert(heddle_try_register("second", server));
    HEDDLE_SEND(server, Go);
    HEDDLE_RECEIVE(HeddleDown, server);
    assert(!heddle_whereis("second") && !heddle_try_register("third", server));
}

// expect: crash
// output: to nobody
CASE(a_send_to_an_unknown_name) {
    HEDDLE_SEND(heddle_whereis("nobody"), Go);
}

// Exits

// expect: crash
// output: abnormal exit: oops\n.*in end_with
CASE(an_abnormal_exit_that_nobody_handles) {
    heddle_spawn(end_with, "oops");
}

CASE(a_watcher_hears_the_reason_once) {
    heddle_id normal = heddle_spawn_watched(end_with, NULL);
    heddle_id abnormal = heddle_spawn_watched(end_on_go, "oops");
    heddle_watch(abnormal);
    HEDDLE_SEND(abnormal, Go);
    HeddleDown down = HEDDLE_RECEIVE(HeddleDown, normal);
    assert(down.actor == normal && !down.reason);
    assert(is(HEDDLE_RECEIVE(HeddleDown, abnormal).reason, "oops"));
    heddle_settle();
    assert(!heddle_receive(NULL, 0));
    heddle_watch(normal);
    assert(is(HEDDLE_RECEIVE(HeddleDown, normal).reason, "no such actor"));
}

// expect: crash
// output: abnormal exit: oops
CASE(a_watch_that_may_come_too_late) {
    heddle_watch(heddle_spawn(end_with, "oops"));
}

CASE(an_undone_bond_says_nothing) {
    heddle_trap_exits(true);
    heddle_id child = heddle_spawn_linked(await_go, NULL);
    heddle_link(child);
    heddle_watch(child);
    heddle_unlink(child);
    heddle_unwatch(child);
    HEDDLE_SEND(child, Go);
    heddle_settle();
    assert(!heddle_receive(NULL, 0));
}

static void link_and_wait(void *reason) {
    heddle_spawn_linked(end_with, reason);
    await_go(NULL);
}

static void link_twice_and_wait(void *reason) {
    heddle_spawn_linked(link_and_wait, reason);
    await_go(NULL);
}

CASE(an_exit_travels_along_links_until_it_is_trapped) {
    heddle_trap_exits(true);
    heddle_id child = heddle_spawn_linked(link_twice_and_wait, "oops");
    assert(is(HEDDLE_RECEIVE(HeddleExit, child).reason, "oops"));
    heddle_link(child);
    assert(is(HEDDLE_RECEIVE(HeddleExit, child).reason, "no such actor"));
}

CASE(a_normal_exit_does_not_travel) {
    heddle_id child = heddle_spawn_watched(link_and_wait, NULL);
    heddle_settle();
    assert(!heddle_receive(NULL, 0));
    HEDDLE_SEND(child, Go);
    assert(!HEDDLE_RECEIVE(HeddleDown, child).reason);
}

// expect: crash
// output: abnormal exit: oops
CASE(an_exit_that_runs_out_of_links) {
    heddle_spawn(link_twice_and_wait, "oops");
}

// expect: crash
// output: abnormal exit: oops
CASE(an_exit_that_reaches_a_thread) {
    heddle_spawn_linked(end_with, "oops");
}

static void link_and_return(void *leave) {
    heddle_spawn_linked(end_with, "oops");
    heddle_task_wait(leave);
}

CASE(an_exit_signal_counts_even_if_no_receive_follows) {
    struct heddle_task *leave = heddle_task_source();
    heddle_id child = heddle_spawn_watched(link_and_return, leave);
    heddle_settle();
    heddle_task_complete(leave, NULL);
    assert(is(HEDDLE_RECEIVE(HeddleDown, child).reason, "oops"));
    heddle_task_release(leave);
}

static void link_to(void *other) {
    heddle_link((heddle_id)other);
}

CASE(a_link_to_the_dead_is_fatal) {
    heddle_id dead = heddle_spawn(end_with, NULL);
    heddle_settle();
    heddle_id child = heddle_spawn_watched(link_to, (void *)dead);
    assert(is(HEDDLE_RECEIVE(HeddleDown, child).reason, "linked to an actor that has ended"));
}

static void trap_and_report(void *parent) {
    heddle_trap_exits(true);
    HEDDLE_SEND((heddle_id)parent, Go);
    assert(is(HEDDLE_RECEIVE(HeddleExit, (heddle_id)parent).reason, "please"));
    HEDDLE_SEND((heddle_id)parent, Go);
    await_go(NULL);
}

CASE(a_kill_cannot_be_trapped_and_is_no_failure) {
    heddle_id child = heddle_spawn(trap_and_report, SELF);
    HEDDLE_RECEIVE(Go, child);
    heddle_send_exit(child, "please");
    HEDDLE_RECEIVE(Go, child);
    heddle_kill(child, "now");
    heddle_send_exit(heddle_spawn(await_go, NULL), "please");
}

// Threads

static void *thread_awaits_go(void *parent) {
    HEDDLE_SEND((heddle_id)parent, Other);
    await_go(NULL);
    return NULL;
}

CASE(a_thread_has_an_inbox_and_can_be_watched) {
    pthread_t thread;
    pthread_create(&thread, NULL, thread_awaits_go, SELF);
    struct heddle_message *hello = heddle_receive(NULL, HEDDLE_FOREVER);
    heddle_watch(hello->sender);
    HEDDLE_SEND(hello->sender, Go);
    assert(!HEDDLE_RECEIVE(HeddleDown, hello->sender).reason);
    heddle_message_free(hello);
    pthread_join(thread, NULL);
}

static void meet(void *barrier) {
    pthread_barrier_wait(barrier);
}

CASE(more_processes_than_cores_can_block_in_pthreads) {
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 12);
    for (int i = 0; i < 12; i++)
        heddle_spawn(meet, &barrier);
}

static void *send_go(void *process) {
    HEDDLE_SEND((heddle_id)process, Go);
    return NULL;
}

// native: no
CASE(a_process_that_a_thread_will_wake_is_not_stuck) {
    pthread_t thread;
    pthread_create(&thread, NULL, send_go, (void *)heddle_spawn(await_go, NULL));
}

CASE(idle_machines_do_not_outlive_the_last_thread) {
    HEDDLE_SEND(heddle_create(&Idler, NULL), Go);
    if (!getenv("SANITIZED")) // a sanitizer's own thread would keep the process alive
        pthread_exit(NULL);
}

static bool has_run;

static void run_late(void *unused) {
    (void)unused;
    assert(!heddle_receive(NULL, HEDDLE_MS(5)));
    has_run = true;
}

static void check_has_run(void) {
    assert(has_run);
}

CASE(the_end_of_main_waits_for_processes) {
    atexit(check_has_run);
    heddle_spawn(run_late, NULL);
}

CASE(a_forked_child_does_not) {
    heddle_spawn(run_late, NULL);
    if (getenv("SANITIZED"))
        return;
    pid_t child = fork();
    if (child == 0)
        exit(0);
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}
