// expect: race
// build: instrumented
// options: -s random
#include "../cases.h"

#include <heddle/memory.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct opaque { int unseen; } table;

static void *insert_or_look_up(void *second) {
    if (second)
        HEDDLE_READS(&table);
    else
        HEDDLE_WRITES(&table);
    return NULL;
}

// output: thread-safety violation: .* on &table
// output: at unsafe_calls.c:13
// output: at unsafe_calls.c:15
CASE(read_and_write) {
    run_pair(insert_or_look_up);
}

static void *look_up(void *unused) {
    HEDDLE_READS(&table);
    return getenv("HOME") ? unused : NULL;
}

// expect: pass
CASE(reads) {
    run_pair(look_up);
}

static void *split(void *unused) {
    char words[] = "one two";
    return strtok(words, " ") ? unused : NULL;
}

// output: strtok can overlap strtok
CASE(tokens) {
    run_pair(split);
}

static void *tell_time(void *second) {
    return second ? localtime(&(time_t){0}) : gmtime(&(time_t){0});
}

// output: (gmtime can overlap localtime|localtime can overlap gmtime)
CASE(calendar) {
    run_pair(tell_time);
}

static void *under_lock(void *second) {
    pthread_mutex_lock(&lock);
    insert_or_look_up(second);
    split(NULL);
    pthread_mutex_unlock(&lock);
    return NULL;
}

// expect: pass
CASE(locked) {
    run_pair(under_lock);
}
