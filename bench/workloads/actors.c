// actors COUNT TOKENS HOPS [processes]: a ring of state machines or processes, round which each
// token makes HOPS hops. Prints the messages per second, set-up included, and the threads in use.
#include <heddle/machine.h>
#include <heddle/process.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

HEDDLE_MESSAGE(Token, long hops_left;);

static heddle_id *ring, main_id;
static long count;

static void pass_on(const long *index, const Token *token) {
    HEDDLE_SEND(token->hops_left ? ring[(*index + 1) % count] : main_id, Token,
                token->hops_left - 1);
}

enum { PASSING };

HEDDLE_MACHINE(Station, long, HEDDLE_STATE(PASSING), HEDDLE_ON(Token, pass_on));

static void station(void *index) {
    for (;;) {
        Token token = HEDDLE_RECEIVE(Token, 0);
        pass_on(&(long){(long)index}, &token);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    count = atol(argv[1]);
    long tokens = atol(argv[2]), hops = atol(argv[3]);
    double started = now();
    main_id = heddle_self();
    ring = calloc(count, sizeof *ring);
    for (long i = 0; i < count; i++)
        ring[i] = argc > 4 ? heddle_spawn(station, (void *)i) : heddle_create(&Station, &i);
    for (long i = 0; i < tokens; i++)
        HEDDLE_SEND(ring[i * count / tokens], Token, hops);
    for (long i = 0; i < tokens; i++)
        HEDDLE_RECEIVE(Token, 0);
    double seconds = now() - started;

    char line[256];
    int threads = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, "Threads: %d", &threads);
    fclose(status);
    printf("%.0f %d\n", (double)(tokens * (hops + 2)) / seconds, threads);

    for (long i = 0; i < count; i++)
        heddle_kill(ring[i], "done");
    heddle_settle();
    free(ring);
    return 0;
}
