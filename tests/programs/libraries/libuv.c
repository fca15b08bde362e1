// expect: pass
// libs: libuv
// options: -n 100
#include "../cases.h"

#include <stdatomic.h>
#include <uv.h>

enum { JOBS = 4 };

static atomic_int worked;
static int completed;

static void work(uv_work_t *request) {
    worked += request != NULL;
}

static void complete(uv_work_t *request, int status) {
    assert(status == 0 && worked > completed++);
    free(request);
}

static void on_stat(uv_fs_t *request) {
    assert(request->result == 0);
    uv_fs_req_cleanup(request);
    worked++;
    completed++;
}

// same: --reset fork
CASE(thread_pool) {
    for (int i = 0; i < JOBS; i++)
        uv_queue_work(uv_default_loop(), malloc(sizeof(uv_work_t)), work, complete);
    uv_fs_t request;
    uv_fs_stat(uv_default_loop(), &request, "/", on_stat);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    assert(completed == JOBS + 1 && uv_loop_close(uv_default_loop()) == 0);
}

static uv_async_t bell;

static void *ring(void *unused) {
    worked++;
    uv_async_send(&bell);
    return unused;
}

static void hear_two_rings(uv_async_cb on_ring) {
    uv_async_init(uv_default_loop(), &bell, on_ring);
    pthread_t first = spawn(ring, NULL), second = spawn(ring, NULL);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    join(first);
    join(second);
}

static void check_count(uv_async_t *handle) {
    if (worked == 2)
        uv_unref((uv_handle_t *)handle);
}

CASE(async_handle) {
    hear_two_rings(check_count);
}

static void count_calls(uv_async_t *handle) {
    if (++completed == 2)
        uv_unref((uv_handle_t *)handle);
}

// libuv may merge two sends into one call.
// expect: deadlock
CASE(async_sends_are_counted) {
    hear_two_rings(count_calls);
}

static void on_tick(uv_timer_t *timer) {
    if (++completed == 3)
        uv_timer_stop(timer);
}

CASE(timer) {
    uv_timer_t timer;
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_tick, 60000, 60000);
    double start = seconds_now();
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    assert(seconds_now() - start > 179);
}
