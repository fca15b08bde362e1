// Figure 1 of "Industrial-Strength Controlled Concurrency Testing for C# Programs with Coyote"
// (Deligiannis and others, TACAS 2023). Two chains of 50 continuations append to one list, and the
// test wrongly expects that the second starts before the first ends. With -DFIXED it expects only
// that each chain is in order.
#include <heddle/task.h>

enum { CHAINS = 2, LENGTH = 50 };

struct chain {
    int sent;
    int places[LENGTH]; // of its entries in the list
};

static int list_length;

static void *send_next(void *argument) {
    struct chain *chain = argument;
    heddle_worker_enter("append", &list_length, HEDDLE_WRITE, NULL);
    chain->places[chain->sent++] = list_length++;
    heddle_worker_leave();
    return chain->sent < LENGTH ? heddle_task_yield(send_next, chain) : NULL;
}

int main(void) {
    static struct chain chains[CHAINS];
    struct heddle_task *tasks[CHAINS];
    HEDDLE_NO_SWITCH { // so that neither chain has a head start
        for (int i = 0; i < CHAINS; i++)
            tasks[i] = heddle_task_run(send_next, &chains[i]);
    }
    heddle_task_wait_all(tasks, CHAINS);
    for (int i = 0; i < CHAINS; i++) {
        heddle_task_release(tasks[i]);
        for (int j = 1; j < LENGTH; j++)
            HEDDLE_ASSERT(chains[i].places[j - 1] < chains[i].places[j], "a chain is out of order");
    }
#ifndef FIXED
    HEDDLE_ASSERT(chains[1].places[0] < chains[0].places[LENGTH - 1],
                  "the first chain ended before the second started");
#endif
    return 0;
}
