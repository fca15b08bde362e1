// expect: pass
// options: -n 60
#include "../cases.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { BULK = 1 << 19 };

static int ends[2];

static void *send_bulk(void *unused) {
    static char bulk[BULK];
    assert(write(ends[1], bulk, BULK) == BULK);
    close(ends[1]);
    return unused;
}

static void receive_bulk(void) {
    static char piece[1 << 15];
    pthread_t thread = spawn(send_bulk, NULL);
    ssize_t total = 0;
    for (ssize_t got; (got = read(ends[0], piece, sizeof piece)) > 0;)
        total += got;
    assert(total == BULK);
    join(thread);
}

// same: --reset fork
CASE(full_pipe) {
    pipe(ends);
    receive_bulk();
}

CASE(full_socket_pair) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    receive_bulk();
}

// expect: deadlock
CASE(both_ends_write_first) {
    static char bulk[BULK];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    spawn(send_bulk, NULL);
    write(ends[0], bulk, BULK);
}

static struct sockaddr_in address;

static int bind_loopback(int type) {
    int bound = socket(AF_INET, type, 0);
    address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    assert(bind(bound, (struct sockaddr *)&address, sizeof address) == 0);
    getsockname(bound, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return bound;
}

static void *dial(void *unused) {
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    assert(connect(ends[1], (struct sockaddr *)&address, sizeof address) == 0);
    return unused;
}

static void connect_ends(void) {
    int listener = bind_loopback(SOCK_STREAM);
    listen(listener, 1);
    pthread_t thread = spawn(dial, NULL);
    ends[0] = accept(listener, NULL, NULL);
    join(thread);
}

static void *echo(void *unused) {
    char word[4];
    while (recv(ends[1], word, sizeof word, MSG_WAITALL) == sizeof word)
        send(ends[1], word, sizeof word, 0);
    return unused;
}

// same: --reset fork
CASE(loopback_echo) {
    connect_ends();
    pthread_t thread = spawn(echo, NULL);
    char word[4];
    send(ends[0], "pi", 2, 0);
    send(ends[0], "ng", 2, 0);
    assert(recv(ends[0], word, 4, MSG_WAITALL) == 4 && memcmp(word, "ping", 4) == 0);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){3, 0}, sizeof(struct timeval));
    assert(recv(ends[0], word, 4, 0) == -1 && errno == EAGAIN);
    shutdown(ends[0], SHUT_WR);
    join(thread);
}

CASE(loopback_bulk) {
    connect_ends();
    receive_bulk();
}

// expect: deadlock
CASE(both_ends_read_first) {
    connect_ends();
    spawn(echo, NULL);
    recv(ends[0], &(char){0}, 1, 0);
}

static void *send_datagram(void *unused) {
    sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (struct sockaddr *)&address, sizeof address);
    return unused;
}

CASE(datagram) {
    int receiver = bind_loopback(SOCK_DGRAM);
    spawn(send_datagram, NULL);
    assert(recv(receiver, &(char){0}, 1, 0) == 1);
}

static void *accept_until_shut(void *listener) {
    assert(accept(*(int *)listener, NULL, NULL) == -1 && errno == EINVAL);
    return NULL;
}

CASE(shutdown_ends_accept) {
    int listener = bind_loopback(SOCK_STREAM);
    listen(listener, 1);
    pthread_t thread = spawn(accept_until_shut, &listener);
    shutdown(listener, SHUT_RDWR);
    join(thread);
}

static void *write_byte(void *unused) {
    write(ends[1], "x", 1);
    return unused;
}

CASE(select_waits) {
    pipe(ends);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    struct timeval limit = {2, 0};
    assert(select(ends[0] + 1, &readable, NULL, NULL, &limit) == 0 && limit.tv_sec == 0);
    FD_SET(ends[0], &readable);
    spawn(write_byte, NULL);
    assert(select(ends[0] + 1, &readable, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &readable));
}

static void read_on_events(uint32_t events) {
    pipe(ends);
    int set = epoll_create1(0);
    struct epoll_event event = {.events = events};
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
    spawn(write_byte, NULL);
    spawn(write_byte, NULL);
    for (int i = 0; i < 2; i++)
        assert(epoll_wait(set, &event, 1, -1) == 1 && read(ends[0], &(char){0}, 1) == 1);
}

// same: --reset fork
CASE(level_triggered) {
    read_on_events(EPOLLIN);
}

// expect: deadlock
CASE(edge_triggered_and_not_drained) {
    read_on_events(EPOLLIN | EPOLLET);
}

CASE(polled_without_waiting) {
    pipe2(ends, O_NONBLOCK);
    spawn(write_byte, NULL);
    while (read(ends[0], &(char){0}, 1) != 1)
        assert(errno == EAGAIN);
}

static void *print_line(void *unused) {
    FILE *stream = fdopen(ends[1], "w");
    fputs("line\n", stream);
    fclose(stream);
    return unused;
}

CASE(through_stdio) {
    pipe(ends);
    spawn(print_line, NULL);
    char line[8];
    assert(fgets(line, sizeof line, fdopen(ends[0], "r")) && strcmp(line, "line\n") == 0);
}

static void *write_to_named_pipe(void *unused) {
    ends[1] = open("fifo", O_WRONLY);
    return write_byte(unused);
}

// options: -n 4
CASE(named_pipe) {
    unlink("fifo");
    mkfifo("fifo", 0600);
    spawn(write_to_named_pipe, NULL);
    assert(read(open("fifo", O_RDONLY), &(char){0}, 1) == 1);
}

static void *send_message(void *queue) {
    usleep(10000);
    assert(msgsnd(*(int *)queue, (long[]){1, 0}, 1, 0) == 0);
    return NULL;
}

// Heddle knows nothing of this call, which blocks in the kernel.
// options: -n 1
CASE(message_queue) {
    int queue = msgget(IPC_PRIVATE, 0600);
    spawn(send_message, &queue);
    ssize_t got = msgrcv(queue, (long[]){0, 0}, 1, 0, 0);
    assert(msgctl(queue, IPC_RMID, NULL) == 0 && got == 1);
}

static int count;

static void *increment_under_file_lock(void *unused) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    int file = open(path, O_RDWR);
    assert(flock(file, LOCK_EX) == 0);
    int seen = count;
    assert(fcntl(file, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0);
    count = seen + 1;
    close(file);
    return unused;
}

// options: -n 8
CASE(file_locks) {
    ends[0] = memfd_create("lock", 0);
    run_pair(increment_under_file_lock);
    assert(count == 2);
}

// The holder could be another process, so this is no certain deadlock.
// expect: error
// options: -n 1 --patience 0.05
// output: abandoned
CASE(file_lock_never_released) {
    ends[0] = memfd_create("lock", 0);
    flock(ends[0], LOCK_EX);
    join(spawn(increment_under_file_lock, NULL));
}
