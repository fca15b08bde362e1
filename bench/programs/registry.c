// A server with which CLIENTS clients each attach and then detach, after Concuerror's example.
// It is correct. Only the order in which the server sees the calls can differ between schedules, so
// there are (2 * CLIENTS)! / 2^CLIENTS classes of them.
#include <heddle/process.h>

#ifndef CLIENTS
#define CLIENTS 3
#endif

HEDDLE_MESSAGE(Attach, );
HEDDLE_MESSAGE(Detach, );
HEDDLE_MESSAGE(Stop, );
HEDDLE_MESSAGE(Reply, int number;);
HEDDLE_MESSAGE(Done, );

// Gives `to` the lowest number that `from` has; a free number belongs to 0.
static int transfer(heddle_id *owners, heddle_id from, heddle_id to) {
    int number = 0;
    while (number < CLIENTS && owners[number] != from)
        number++;
    HEDDLE_ASSERT(number < CLIENTS, "there is no number to transfer");
    owners[number] = to;
    return number;
}

static void server(void *unused) {
    (void)unused;
    heddle_id owners[CLIENTS] = {0};
    struct heddle_message *call;
    while (!HEDDLE_AS(Stop, call = heddle_receive(NULL, HEDDLE_FOREVER))) {
        int number = HEDDLE_AS(Attach, call) ? transfer(owners, 0, call->sender)
                                             : transfer(owners, call->sender, 0);
        heddle_send_keyed(call->sender, call->key, HEDDLE_NEW(Reply, number));
        heddle_message_free(call);
    }
    heddle_message_free(call);
}

static int call(struct heddle_message *request) {
    uint64_t key = heddle_new_key();
    heddle_send_keyed(heddle_whereis("registry"), key, request);
    return HEDDLE_RECEIVE(Reply, key).number;
}

static void client(void *parent) {
    int attached = call(HEDDLE_NEW(Attach));
    int detached = call(HEDDLE_NEW(Detach));
    HEDDLE_ASSERT(attached == detached, "attached as %d, detached as %d", attached, detached);
    HEDDLE_SEND((heddle_id)parent, Done);
}

int main(void) {
    heddle_register("registry", heddle_spawn(server, NULL));
    heddle_id clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = heddle_spawn(client, (void *)heddle_self());
    for (int i = 0; i < CLIENTS; i++)
        HEDDLE_RECEIVE(Done, clients[i]);
    HEDDLE_SEND(heddle_whereis("registry"), Stop);
    return 0;
}
