// Figure 1 of "Systematic Testing for Detecting Concurrency Errors in Erlang Programs" (Christakis,
// Gotovos and Sagonas, ICST 2013). The new process may end before its parent registers it.
// With -DFIXED it waits to be told that it has its name.
#include <heddle/process.h>

HEDDLE_MESSAGE(Ping, );
HEDDLE_MESSAGE(Registered, );

static void ping(void *parent) {
#ifdef FIXED
    HEDDLE_RECEIVE(Registered, 0);
#endif
    HEDDLE_SEND((heddle_id)parent, Ping);
}

int main(void) {
    heddle_id child = heddle_spawn(ping, (void *)heddle_self());
    heddle_register("ping_pong", child);
#ifdef FIXED
    HEDDLE_SEND(child, Registered);
#endif
    HEDDLE_RECEIVE(Ping, 0);
    return 0;
}
