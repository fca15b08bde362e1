// Bugs that are hard to hit, each for another reason: `shapes NAME`. They need no instrumentation.
// Every lock is taken through one wrapper, as in much real code.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_THREADS = 32 };

static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER, own[MAX_THREADS];

static __attribute__((noinline)) void lock(pthread_mutex_t *mutex) {
    int error = pthread_mutex_lock(mutex);
    assert(!error);
}

static void unlock(pthread_mutex_t *mutex) {
    pthread_mutex_unlock(mutex);
}

static int add(int *counter, int amount) {
    lock(&shared);
    int sum = *counter += amount;
    unlock(&shared);
    return sum;
}

static void work_alone(int self, int rounds) {
    for (int i = 0; i < rounds; i++) {
        lock(&own[self]);
        unlock(&own[self]);
    }
}

// A reader must sleep between two reads for exactly one lap of a version number.
static void wraparound(int self) {
    enum { LAP = 64 };
    static int version;
    for (int i = 0; self > 0 && i < 50; i++)
        add(&version, 1);
    if (self == 0) {
        int before = add(&version, 0);
        assert(add(&version, 0) != before + LAP);
    }
}

// All sixteen must hold one fork at once, though each thinks for a different time first.
static void philosophers(int self) {
    static pthread_mutex_t forks[16];
    work_alone(self, 3 * self);
    lock(&forks[self]);
    lock(&forks[(self + 1) % 16]);
    unlock(&forks[(self + 1) % 16]);
    unlock(&forks[self]);
}

// A queue must fill, drain and fill again.
static void tides(int self) {
    enum { HIGH = 24 };
    static int length, turns;
    for (int i = 0; i < 100; i++) {
        lock(&shared);
        length += self == 0 ? length < HIGH : -(length > 0);
        turns += length == (turns % 2 ? 0 : HIGH);
        assert(turns < 5);
        unlock(&shared);
    }
}

// Eight threads must arrive in one order out of 40,320.
static void permutation(int self) {
    static const int order[] = {5, 2, 7, 0, 3, 6, 1, 4};
    static int matched;
    work_alone(self, 4);
    lock(&shared);
    matched = matched >= 0 && order[matched] == self ? matched + 1 : -1;
    assert(matched < 8);
    unlock(&shared);
}

// One thread must take two steps for each of the other's, twelve times over.
static void waltz(int self) {
    static int beat;
    for (int i = 0; i < 30; i++) {
        lock(&shared);
        beat = (beat % 3 == 2) == self ? beat + 1 : 0;
        assert(beat < 36);
        unlock(&shared);
    }
}

// One late round of one loop must meet one early round of another, while two more threads count.
static void rendezvous(int self) {
    static int open, noise;
    for (int i = 0; i < 100; i++) {
        if (self == 0)
            add(&open, i == 83 ? 1 : i == 84 ? -1 : 0);
        else if (self == 1)
            assert(!add(&open, 0) || i != 17);
        else
            add(&noise, 1);
    }
}

// An optimistic update must lose 21 times in a row.
static void starvation(int self) {
    static int version;
    for (int i = 0; self > 0 && i < 12; i++) {
        work_alone(self, 5);
        add(&version, 1);
    }
    for (int attempt = 0; self == 0; attempt++) {
        int before = add(&version, 0);
        if (add(&version, 0) == before)
            break;
        assert(attempt < 20);
    }
}

// Three threads must pass a baton eight times, each at one moment of a long life.
static void relay(int self) {
    static int baton;
    for (int leg = self; leg < 9; leg += 3) {
        work_alone(self, 10 + 37 * (leg % 4));
        lock(&shared);
        baton = baton == leg ? baton + 1 : -1;
        assert(baton < 9);
        unlock(&shared);
    }
}

// Four threads stir a checksum, which must hit one value out of 65,521.
static void checksum(int self) {
    static int sum = 1;
    for (int i = 0; i < 6; i++) {
        lock(&shared);
        sum = (sum * (self + 2) + self) % 65521;
        unlock(&shared);
    }
    static int done;
    assert(add(&done, 1) < 4 || sum != 31337);
}

static const struct shape {
    const char *name;
    void (*routine)(int self);
    int threads;
} shapes[] =
    {
        {"wraparound", wraparound, 3}, {"philosophers", philosophers, 16},
        {"tides", tides, 2},           {"permutation", permutation, 8},
        {"waltz", waltz, 2},           {"rendezvous", rendezvous, 4},
        {"starvation", starvation, 3}, {"relay", relay, 3},
        {"checksum", checksum, 4},     {NULL, NULL, 0},
},
  *shape = shapes;

static void *start(void *self) {
    shape->routine((int)(intptr_t)self);
    return NULL;
}

int main(int argc, char **argv) {
    while (argc == 2 && shape->name && strcmp(shape->name, argv[1]) != 0)
        shape++;
    if (argc != 2 || !shape->name)
        return 2;
    pthread_t threads[MAX_THREADS];
    int count = shape->threads;
    for (intptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, start, (void *)i);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
