// All that heddle needs of MPI. It is a module of its own, loaded only for --mpi, so that heddle
// starts without MPI's libraries and runs where there are none.
#pragma once

#include <stddef.h>

struct transport {
    int rank, size;

    // Never blocks. Messages from one rank to another arrive in order.
    void (*send)(int to, int tag, const void *bytes, size_t length);

    // The bytes of a message that has arrived, from malloc, or NULL.
    void *(*receive)(int *from, int *tag, size_t *length);

    // Waits for every rank to do the same.
    void (*close)(void);
};

const struct transport *transport_open(void);
