#include "library/native/clock.h"

#include <time.h>

enum { SECOND = 1000000000 };

struct entry {
    uint64_t deadline;
    struct alarm *alarm;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct entry *heap; // from index 1, the earliest first
    size_t count, capacity;
    bool has_thread;
} alarms = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

uint64_t clock_after(uint64_t nanoseconds) {
    if (nanoseconds == HEDDLE_FOREVER)
        return HEDDLE_FOREVER;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
    return nanoseconds < HEDDLE_FOREVER - now ? now + nanoseconds : HEDDLE_FOREVER - 1;
}

bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline) {
    if (deadline == HEDDLE_FOREVER)
        return pthread_cond_wait(condition, mutex) == 0;
    struct timespec time = {(time_t)(deadline / SECOND), (long)(deadline % SECOND)};
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &time) == 0;
}

static void put(size_t place, struct entry entry) {
    alarms.heap[place] = entry;
    entry.alarm->place = place;
}

// Fills a hole in the heap, moving it up or down to where the entry belongs.
static void fill(size_t hole, struct entry entry) {
    const struct entry *heap = alarms.heap;
    for (; hole > 1 && heap[hole / 2].deadline > entry.deadline; hole /= 2)
        put(hole, heap[hole / 2]);
    for (size_t child; (child = 2 * hole) <= alarms.count; hole = child) {
        child += child < alarms.count && heap[child + 1].deadline < heap[child].deadline;
        if (heap[child].deadline >= entry.deadline)
            break;
        put(hole, heap[child]);
    }
    put(hole, entry);
}

static void cancel(struct alarm *alarm) {
    struct entry last = alarms.heap[alarms.count--];
    if (last.alarm != alarm)
        fill(alarm->place, last);
    alarm->place = 0;
}

static void *ring_alarms(void *unused) {
    pthread_mutex_lock(&alarms.lock);
    for (;;) {
        if (!alarms.count) {
            if (!clock_wait(&alarms.changed, &alarms.lock, clock_after(CLOCK_LINGER)) &&
                !alarms.count)
                break;
        } else if (alarms.heap[1].deadline > clock_after(0)) {
            clock_wait(&alarms.changed, &alarms.lock, alarms.heap[1].deadline);
        } else {
            struct alarm *alarm = alarms.heap[1].alarm;
            cancel(alarm);
            pthread_mutex_unlock(&alarms.lock);
            alarm->ring(alarm);
            pthread_mutex_lock(&alarms.lock);
        }
    }
    alarms.has_thread = false;
    pthread_mutex_unlock(&alarms.lock);
    return unused;
}

static void add(struct entry entry) {
    if (++alarms.count >= alarms.capacity) {
        alarms.capacity = 2 * alarms.count;
        alarms.heap = reallocate(alarms.heap, alarms.capacity * sizeof entry);
    }
    fill(alarms.count, entry);
    if (!alarms.has_thread)
        start_thread(ring_alarms);
    alarms.has_thread = true;
    if (entry.alarm->place == 1)
        pthread_cond_signal(&alarms.changed);
}

void clock_set_alarm(struct alarm *alarm, uint64_t deadline) {
    pthread_mutex_lock(&alarms.lock);
    if (alarm->place)
        cancel(alarm);
    if (deadline != HEDDLE_FOREVER)
        add((struct entry){deadline, alarm});
    pthread_mutex_unlock(&alarms.lock);
}
