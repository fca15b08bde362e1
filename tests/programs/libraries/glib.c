// expect: pass
// libs: glib-2.0
// options: -n 100
#include "../cases.h"

#include <glib.h>

static GAsyncQueue *queue;
static int item;

static void forward(gpointer data, gpointer destination) {
    g_async_queue_push(destination, data);
}

// same: --reset fork
CASE(thread_pool) {
    queue = g_async_queue_new();
    GThreadPool *pool = g_thread_pool_new(forward, queue, 3, FALSE, NULL);
    for (int i = 0; i < 5; i++)
        g_thread_pool_push(pool, &item, NULL);
    for (int i = 0; i < 5; i++)
        assert(g_async_queue_pop(queue) == &item);
    assert(!g_async_queue_timeout_pop(queue, G_USEC_PER_SEC));
    g_thread_pool_free(pool, FALSE, TRUE);
}

static void take_if_there(gpointer unused, gpointer source) {
    if (unused && g_async_queue_length(source) > 0)
        g_async_queue_pop(source);
}

// Both tasks may see the one item.
// expect: deadlock
// options: -n 20000
CASE(length_is_checked_before_a_pop) {
    queue = g_async_queue_new();
    g_async_queue_push(queue, &item);
    GThreadPool *pool = g_thread_pool_new(take_if_there, queue, 2, TRUE, NULL);
    g_thread_pool_push(pool, &item, NULL);
    g_thread_pool_push(pool, &item, NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static GMutex mutex;

static gpointer increment_in_two_parts(gpointer unused) {
    g_mutex_lock(&mutex);
    int seen = item;
    g_mutex_unlock(&mutex);
    g_mutex_lock(&mutex);
    item = seen + 1;
    g_mutex_unlock(&mutex);
    return unused;
}

// expect: assertion
CASE(lost_update) {
    run_pair(increment_in_two_parts);
    assert(item == 2);
}

static gboolean quit(gpointer loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static gpointer ask_to_quit(gpointer loop) {
    g_timeout_add_seconds(30, quit, loop);
    return NULL;
}

CASE(main_loop) {
    GMainLoop *loop = g_main_loop_new(NULL, FALSE);
    GThread *thread = g_thread_new("quitter", ask_to_quit, loop);
    g_main_loop_run(loop);
    g_thread_join(thread);
}
