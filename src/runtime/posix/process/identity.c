#include "runtime/posix/process/identity.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/descriptors.h"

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

const char *identity_resolve_path(const char *path, char *buffer, size_t bytes) {
    if (!path || strncmp(path, "/proc/", strlen("/proc/")) != 0)
        return path;
    size_t length = snprintf(buffer, bytes, "/proc/%d/", identity_process());
    if (strncmp(path, buffer, length) != 0)
        return path;
    snprintf(buffer, bytes, "/proc/self/%s", path + length);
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

static unsigned current_cpu(void) {
    return worker_seat(engine.current) % plan.model.cpus;
}

long identity_query(struct call *call) {
    switch (call->number) {
    case SYS_getpid:
        return identity_process();
    case SYS_getppid:
        return identity_from_real((int32_t)KERNEL(getppid));
    case SYS_getcpu:
        if (call->a)
            *(unsigned *)call->a = current_cpu();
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
    return (int)current_cpu();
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
