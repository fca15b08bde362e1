#include "runtime/posix/process/identity.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/thread/attributes.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

// The process under test, and this one if it is a descendant.
static struct { int32_t seen, real; } root;
static int32_t child_id;

static RUN_STATE uint64_t random_draws;

int32_t identity_process(void) {
    return child_id ? child_id : (int32_t)plan.model.process_id;
}

int32_t identity_to_real(int32_t id) {
    if (child_id && id == root.seen)
        return root.real;
    return id == identity_process() || worker_find(id) ? (int32_t)KERNEL(getpid) : id;
}

int32_t identity_from_real(int32_t id) {
    return child_id && id == root.real ? root.seen : id == KERNEL(getpid) ? identity_process() : id;
}

void identity_become_child(void) {
    if (!child_id)
        root = (__typeof__(root)){identity_process(), (int32_t)KERNEL(getppid)};
    engine.current->id = child_id = (int32_t)KERNEL(getpid);
    // Its threads may share mutexes with its parent's, so they need ids of their own.
    plan.model.process_id = (1 << 24) + (uint32_t)child_id % (1 << 20) * 1024;
    random_draws += (uint64_t)child_id << 40;
}

// What follows `prefix` in a path, or NULL.
static const char *after(const char *path, const char *prefix) {
    return path && strncmp(path, prefix, strlen(prefix)) == 0 ? path + strlen(prefix) : NULL;
}

// What follows the id of one of this process's threads, or NULL.
static const char *after_own_id(const char *path) {
    int64_t id = 0;
    for (; path && *path >= '0' && *path <= '9' && id <= INT32_MAX; path++)
        id = id * 10 + (*path - '0');
    bool is_own = id <= INT32_MAX && (id == identity_process() || worker_find((int32_t)id));
    return is_own && (*path == '/' || !*path) ? path : NULL;
}

const char *identity_resolve_path(const char *path, char *buffer, size_t bytes) {
    const char *rest = after(path, "/proc/");
    rest = after(rest, "self") ? after(rest, "self") : after_own_id(rest);
    if (!rest)
        return path;
    const char *in_thread = after_own_id(after(rest, "/task/"));
    snprintf(buffer, bytes, "/proc/%s%s", in_thread ? "thread-self" : "self",
             in_thread ? in_thread : rest);
    return buffer;
}

long identity_fill_random(void *buffer, size_t bytes) {
    engine_touch((uintptr_t)&random_draws, ACCESS_WRITE);
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        uint64_t value = hash_pair(plan.model.process_id, random_draws++);
        memcpy((char *)buffer + done, &value, lesser(sizeof value, bytes - done));
    }
    return (long)bytes;
}

long identity_random(struct call *call) {
    return identity_fill_random((void *)call->a, call->b);
}

long identity_query(struct call *call) {
    switch (call->number) {
    case SYS_getpid:
        return identity_process();
    case SYS_getppid:
        return identity_from_real((int32_t)KERNEL(getppid));
    case SYS_getcpu:
        if (call->a)
            *(unsigned *)call->a = attributes_cpu();
        if (call->b)
            *(unsigned *)call->b = 0;
        return 0;
    default:
        return engine.current->id;
    }
}

long identity_pass(struct call *call) {
    bool has_kind = call->number == SYS_getpriority || call->number == SYS_setpriority;
    bool changes = call->number == SYS_setpgid || call->number == SYS_setpriority ||
                   call->number == SYS_pidfd_open || (call->number == SYS_prlimit64 && call->c);
    if (changes) {
        engine_commence();
        snapshot_taint();
    }
    if (!has_kind)
        call->a = identity_to_real((int32_t)call->a);
    if (has_kind ? call->a == PRIO_PROCESS : call->number == SYS_setpgid)
        call->b = identity_to_real((int32_t)call->b);
    return call_pass(call);
}

// The rest reach the kernel's answer with no system call, or with several.

EXPORT ssize_t getrandom(void *buffer, size_t bytes, UNUSED unsigned flags) {
    return identity_fill_random(buffer, bytes);
}

// std::random_device::_M_getval, which would ask the processor.
EXPORT unsigned random_device_value(void *device) __asm__("_ZNSt13random_device9_M_getvalEv");

unsigned random_device_value(UNUSED void *device) {
    unsigned value;
    identity_fill_random(&value, sizeof value);
    return value;
}

EXPORT int sched_getcpu(void) {
    return (int)attributes_cpu();
}

EXPORT int getcpu(unsigned *cpu, unsigned *node) {
    return (int)SYSTEM_CALL(getcpu, cpu, node);
}

EXPORT int get_nprocs(void) {
    return (int)plan.model.cpus;
}

EXPORT_ALIAS(get_nprocs_conf, get_nprocs);

EXPORT long sysconf(int name) {
    bool counts_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return counts_cpus && plan.model.cpus ? plan.model.cpus : REAL(sysconf)(name);
}
