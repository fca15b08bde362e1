#include "mpi/transport.h"

#include <glib.h>
#include <mpi.h>
#include <stdlib.h>

struct outgoing {
    MPI_Request request;
    unsigned char bytes[];
};

static GQueue sending = G_QUEUE_INIT;

static void send_message(int to, int tag, const void *bytes, size_t length) {
    struct outgoing *message = g_malloc(sizeof *message + length);
    if (length)
        memcpy(message->bytes, bytes, length);
    MPI_Isend(message->bytes, (int)length, MPI_BYTE, to, tag, MPI_COMM_WORLD, &message->request);
    g_queue_push_tail(&sending, message);
}

static void collect_sent(void) {
    for (struct outgoing *message; (message = g_queue_peek_head(&sending));) {
        int is_sent = 0;
        MPI_Test(&message->request, &is_sent, MPI_STATUS_IGNORE);
        if (!is_sent)
            return;
        g_free(g_queue_pop_head(&sending));
    }
}

static void *receive_message(int *from, int *tag, size_t *length) {
    collect_sent();
    int has_arrived = 0, count = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_arrived, &status);
    if (!has_arrived)
        return NULL;
    MPI_Get_count(&status, MPI_BYTE, &count);
    void *bytes = g_malloc((size_t)count + 1);
    MPI_Recv(bytes, count, MPI_BYTE, *from = status.MPI_SOURCE, *tag = status.MPI_TAG,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    *length = count;
    return bytes;
}

static void close_transport(void) {
    while (!g_queue_is_empty(&sending))
        collect_sent();
    MPI_Finalize();
}

const struct transport *transport_open(void) {
    static struct transport transport = {0, 0, send_message, receive_message, close_transport};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &transport.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &transport.size);
    return &transport;
}
