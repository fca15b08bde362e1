// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/monitor.h>
#include <heddle/process.h>

HEDDLE_MESSAGE(Enter, );
HEDDLE_MESSAGE(Leave, );
HEDDLE_MESSAGE(Asked, );
HEDDLE_MESSAGE(Answered, );
HEDDLE_MESSAGE(Paused, );
HEDDLE_MESSAGE(Request, );
HEDDLE_MESSAGE(Reply, bool granted;);

// Safety

static void count_in(int *inside) {
    HEDDLE_ASSERT(++*inside == 1, "%d are inside", *inside);
}

static void count_out(int *inside) {
    --*inside;
}

static void send_from_monitor(int *inside) {
    (void)inside;
    HEDDLE_SEND(heddle_current()->sender, Request);
}

// clang-format off
HEDDLE_MONITOR(Exclusion, int,
    HEDDLE_STATE(0), HEDDLE_DO(Enter, count_in), HEDDLE_DO(Leave, count_out),
        HEDDLE_DO(Request, send_from_monitor));
// clang-format on

static void visit(void *lock) {
    if (lock)
        pthread_mutex_lock(lock);
    HEDDLE_NOTIFY(Exclusion, Enter);
    heddle_yield();
    HEDDLE_NOTIFY(Exclusion, Leave);
    if (lock)
        pthread_mutex_unlock(lock);
}

// expect: assertion
// output: 2 are inside\n.*in count_in
CASE(a_safety_monitor_fails) {
    heddle_spawn(visit, NULL);
    visit(NULL);
}

CASE(a_safety_monitor_holds) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    heddle_spawn(visit, &lock);
    visit(&lock);
}

// expect: misuse
// output: Exclusion has no rule for Asked
CASE(a_monitor_with_no_rule) {
    HEDDLE_NOTIFY(Exclusion, Asked);
}

// expect: misuse
// output: may not send
CASE(a_monitor_that_sends) {
    HEDDLE_NOTIFY(Exclusion, Request);
}

// Liveness

enum { SERVED, WAITING, PAUSED };

// clang-format off
HEDDLE_MONITOR(Progress, char,
    HEDDLE_THRESHOLD(40), HEDDLE_GOTO(Asked, WAITING), HEDDLE_GOTO(Answered, SERVED),
    HEDDLE_COLD_STATE(SERVED),
    HEDDLE_HOT_STATE(WAITING), HEDDLE_GOTO(Paused, PAUSED),
    HEDDLE_STATE(PAUSED));
// clang-format on

// It grants one request at a time. The faulty one misses a release that follows a refusal.
static void server(void *is_faulty) {
    bool is_taken = false, has_refused = false;
    for (int releases = 0; releases < 2;) {
        struct heddle_message *message = heddle_receive(NULL, HEDDLE_FOREVER);
        if (HEDDLE_AS(Request, message)) {
            HEDDLE_SEND(message->sender, Reply, !is_taken);
            has_refused |= is_taken;
            is_taken = true;
        } else {
            is_taken = is_faulty && has_refused;
            releases++;
        }
        heddle_message_free(message);
    }
}

static void client(void *server_id) {
    do
        HEDDLE_SEND((heddle_id)server_id, Request);
    while (!HEDDLE_RECEIVE(Reply, 0).granted);
    HEDDLE_SEND((heddle_id)server_id, Leave);
}

static void compete(bool is_faulty) {
    HEDDLE_NOTIFY(Progress, Asked);
    void *server_id = (void *)heddle_spawn(server, (void *)is_faulty);
    heddle_id other = heddle_spawn_watched(client, server_id);
    client(server_id);
    HEDDLE_RECEIVE(HeddleDown, other);
    HEDDLE_NOTIFY(Progress, Answered);
}

// expect: liveness
// output: Progress is still in the hot state WAITING after 40 fair rounds
// output: HOT_STATE
CASE(a_client_that_retries_for_ever) {
    compete(true);
}

// An unfair strategy lets one client retry thousands of times, while the other would release.
CASE(its_twin_that_is_only_ever_starved) {
    compete(false);
}

// expect: liveness
// output: WAITING when the program ends
CASE(hot_at_the_end) {
    HEDDLE_NOTIFY(Progress, Asked);
}

CASE(neither_hot_nor_cold_at_the_end) {
    HEDDLE_NOTIFY(Progress, Asked);
    HEDDLE_NOTIFY(Progress, Paused);
}

static void ask_often(struct heddle_message *(*between)(void)) {
    for (int i = 0; i < 100; i++) {
        HEDDLE_NOTIFY(Progress, Asked);
        heddle_yield();
        heddle_notify(&Progress, between());
    }
}

static struct heddle_message *answer(void) {
    return HEDDLE_NEW(Answered);
}

static struct heddle_message *pause_only(void) {
    return HEDDLE_NEW(Paused);
}

CASE(a_cold_state_resets_the_count) {
    ask_often(answer);
}

// expect: liveness
// output: fair rounds
CASE(another_state_does_not) {
    ask_often(pause_only);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_done;

static void finish_after(void *delay) {
    assert(!heddle_receive(NULL, (uintptr_t)delay));
    pthread_mutex_lock(&lock);
    HEDDLE_NOTIFY(Progress, Answered);
    is_done = true;
    pthread_mutex_unlock(&lock);
}

static void poll_under_lock(uint64_t delay) {
    HEDDLE_NOTIFY(Progress, Asked);
    heddle_spawn(finish_after, (void *)delay);
    for (bool done = false; !done;) {
        pthread_mutex_lock(&lock);
        done = is_done;
        pthread_mutex_unlock(&lock);
    }
}

CASE(a_worker_that_keeps_losing_a_lock_is_starved) {
    poll_under_lock(0);
}

// native: no
CASE(a_sleeper_gets_its_turn) {
    poll_under_lock(HEDDLE_MS(60000));
}

// With the default threshold, the loop is seen to repeat long before it is reached.
HEDDLE_MONITOR(Patient, char, HEDDLE_STATE(SERVED), HEDDLE_GOTO(Asked, WAITING),
               HEDDLE_HOT_STATE(WAITING));

// expect: liveness
// output: Patient .* 10000 fair rounds
CASE(a_hot_loop_is_no_livelock) {
    HEDDLE_NOTIFY(Patient, Asked);
    for (;;)
        heddle_yield();
}
