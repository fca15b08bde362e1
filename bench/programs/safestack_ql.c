// SafeStack as the QL paper ported it, with five threads, and locks for its atomic operations. Its
// bug is not safestack.c's. The port leaves out a test, so the head can become -1 and index the
// array. And its threads all have one id, so the check of ownership cannot fail.
#include <heddle/monitor.h>
#include <pthread.h>

enum { THREADS = 5, SLOTS = 5, ROUNDS = 2, NONE = -1 };

struct slot {
    int owner, next;
};

static struct slot slots[SLOTS];
static int head, count = SLOTS;
static pthread_mutex_t array_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t head_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;

// The paper's custom hash is the slots, in any order. A monitor holds it for all threads.
HEDDLE_MESSAGE(Changed, int old_next, new_next;);

static void observe(uint64_t *sum, const Changed *change) {
    *sum +=
        (UINT64_C(1) << 8 * (change->new_next + 1)) - (UINT64_C(1) << 8 * (change->old_next + 1));
    heddle_observe(*sum);
}

enum { WATCHING };
HEDDLE_MONITOR(Contents, uint64_t, HEDDLE_STATE(WATCHING), HEDDLE_ON(Changed, observe));

static struct slot *slot_at(int index) {
    HEDDLE_ASSERT(index >= 0 && index < SLOTS, "index %d is outside the array", index);
    return &slots[index];
}

// Each access is a section, which is a scheduling point. So a locked block has three, as there.
static int load(const int *variable) {
    heddle_worker_enter("load", variable, HEDDLE_READ, HEDDLE_CALLER);
    int value = *variable;
    heddle_worker_leave();
    return value;
}

static int exchange(int *variable, int value) {
    heddle_worker_enter("exchange", variable, HEDDLE_WRITE, HEDDLE_CALLER);
    int old = *variable;
    *variable = value;
    heddle_worker_leave();
    return old;
}

static int set_next(int index, int next) {
    int old = exchange(&slot_at(index)->next, next);
    HEDDLE_NOTIFY(Contents, Changed, old, next);
    return old;
}

static int swap_next(int index, int next) {
    pthread_mutex_lock(&array_lock);
    int old = set_next(index, next);
    pthread_mutex_unlock(&array_lock);
    return old;
}

// Returns the head that it saw.
static int replace_head(int expected, int replacement) {
    pthread_mutex_lock(&head_lock);
    heddle_worker_enter("compare", &head, HEDDLE_WRITE, NULL);
    int seen = head;
    head = seen == expected ? replacement : seen;
    heddle_worker_leave();
    pthread_mutex_unlock(&head_lock);
    return seen;
}

static void add_to_count(int amount) {
    pthread_mutex_lock(&count_lock);
    heddle_worker_enter("add", &count, HEDDLE_WRITE, NULL);
    count += amount;
    heddle_worker_leave();
    pthread_mutex_unlock(&count_lock);
}

static int pop(void) {
    while (load(&count) > 1) {
        int top = load(&head), next = swap_next(top, NONE);
        if (replace_head(top, next) == top) {
            add_to_count(-1);
            return top;
        }
        swap_next(top, next);
    }
    return NONE;
}

static void push(int index) {
    for (int top = load(&head), seen;; top = seen) {
        set_next(index, top);
        if ((seen = replace_head(top, index)) == top)
            break;
    }
    add_to_count(1);
}

static void *borrow(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        int index;
        while ((index = pop()) == NONE)
            heddle_yield();
        exchange(&slots[index].owner, THREADS);
        HEDDLE_ASSERT(load(&slots[index].owner) == THREADS, "two threads hold one slot");
        push(index);
    }
    return unused;
}

int main(void) {
    for (int i = 0; i < SLOTS; i++)
        slots[i].next = i + 1 < SLOTS ? i + 1 : NONE;
    pthread_t threads[THREADS];
    HEDDLE_NO_SWITCH { // there, starting a thread is no scheduling point
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, borrow, NULL);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
