// expect: pass
// build: instrumented
// What each hand-over orders for the race detector, and what it leaves unordered.
#include "../cases.h"

#include <heddle/process.h>
#include <heddle/task.h>

HEDDLE_MESSAGE(Written, int value;);
HEDDLE_MESSAGE(Other, int value;);

static int data;

static void write_then_send(void *parent) {
    data++;
    HEDDLE_SEND((heddle_id)parent, Written);
}

static void send_other(void *parent) {
    HEDDLE_SEND((heddle_id)parent, Other);
}

CASE(a_spawn_and_a_message_order_memory) {
    data = 1;
    heddle_spawn(write_then_send, (void *)heddle_self());
    HEDDLE_RECEIVE(Written, 0);
    assert(data == 2);
}

static void write_send_and_sleep(void *parent) {
    write_then_send(parent);
    heddle_receive(NULL, HEDDLE_MS(60000));
}

static void sleep_then_send(void *parent) {
    heddle_receive(NULL, HEDDLE_MS(10000));
    send_other(parent);
}

// expect: race
CASE(a_later_message_in_the_same_inbox_does_not) {
    heddle_spawn(write_send_and_sleep, (void *)heddle_self());
    heddle_spawn(sleep_then_send, (void *)heddle_self());
    HEDDLE_RECEIVE(Other, 0);
    assert(data == 1);
}

static void take_one(void *unused) {
    (void)unused;
    HEDDLE_RECEIVE(Written, 0);
}

// expect: race
CASE(nor_does_a_message_in_the_memory_of_an_earlier_one) {
    heddle_spawn(write_send_and_sleep, (void *)heddle_spawn(take_one, NULL));
    heddle_spawn(sleep_then_send, (void *)heddle_self());
    HEDDLE_RECEIVE(Other, 0);
    assert(data == 1);
}

static void write_data(void *unused) {
    (void)unused;
    data++;
}

CASE(the_end_of_an_actor_orders_memory) {
    HEDDLE_RECEIVE(HeddleDown, heddle_spawn_watched(write_data, NULL));
    heddle_spawn(write_data, NULL);
    heddle_settle();
    assert(data == 2);
}

static void *write_in_task(void *unused) {
    write_data(unused);
    return NULL;
}

static void *continue_writing(void *result, void *unused) {
    write_data(unused);
    return result;
}

CASE(tasks_order_memory) {
    struct heddle_task *first = heddle_task_run(write_in_task, NULL);
    struct heddle_task *second = heddle_task_then(first, continue_writing, NULL);
    heddle_task_wait(second);
    assert(data == 2);
}

// expect: race
CASE(two_continuations_of_one_task_do_not) {
    struct heddle_task *source = heddle_task_source();
    heddle_task_then(source, continue_writing, NULL);
    heddle_task_then(source, continue_writing, NULL);
    heddle_task_complete(source, NULL);
}

// expect: use-after-free
CASE(a_payload_is_gone_once_its_message_is) {
    send_other((void *)heddle_self());
    struct heddle_message *message = heddle_receive(NULL, 0);
    const Other *other = HEDDLE_AS(Other, message);
    heddle_message_free(message);
    assert(other->value == 0);
}

static void let_go(void *references) {
    heddle_worker_enter("let go", references, HEDDLE_WRITE, NULL);
    if (--*(int *)references == 0)
        free(references);
    heddle_worker_leave();
}

CASE(a_section_may_free_its_object) {
    int *references = malloc(sizeof *references);
    *references = 2;
    heddle_spawn(let_go, references);
    let_go(references);
}
