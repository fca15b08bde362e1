#include "runtime/posix/thread/attributes.h"

#include "runtime/machine/libc.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

static RUN_STATE size_t default_stack_bytes;

void attributes_boot(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &default_stack_bytes);
}

EXPORT int pthread_setattr_default_np(const pthread_attr_t *attributes) {
    int error = REAL(pthread_setattr_default_np)(attributes);
    attributes_boot();
    return error;
}

void attributes_request(const pthread_attr_t *attributes, struct fiber_request *request) {
    request->stack_bytes = default_stack_bytes;
    if (!attributes)
        return;
    void *bottom;
    size_t bytes;
    pthread_attr_getstack(attributes, &bottom, &bytes);
    pthread_attr_getstacksize(attributes, &request->stack_bytes);
    uintptr_t top = (uintptr_t)bottom + bytes;
    if (top)
        *request = (struct fiber_request){.stack = {top - request->stack_bytes, top}};
}

void attributes_inherit(struct worker *worker) {
    const struct thread_traits *parent = thread_traits(engine.current);
    struct thread_traits *traits = thread_traits(worker);
    memcpy(traits->name, parent->name, sizeof traits->name);
    traits->affinity = parent->affinity;
    traits->policy = parent->policy;
    traits->priority = parent->priority;
}

static long set_affinity(struct thread_traits *traits, size_t bytes, const cpu_set_t *cpus) {
    uint64_t affinity = 0;
    bool has_any = false;
    for (uint32_t cpu = 0; cpu < plan.model.cpus; cpu++) {
        has_any |= CPU_ISSET_S(cpu, bytes, cpus);
        affinity |= cpu < 64 && CPU_ISSET_S(cpu, bytes, cpus) ? 1ULL << cpu : 0;
    }
    if (!has_any)
        return -EINVAL;
    traits->affinity = plan.model.cpus <= 64 ? affinity : 0;
    return 0;
}

void attributes_apply(const pthread_attr_t *attributes, struct worker *worker) {
    struct thread *thread = thread_of(worker);
    struct thread_traits *traits = thread_traits(worker);
    int detach_state, inheritance;
    pthread_attr_getdetachstate(attributes, &detach_state);
    if (detach_state == PTHREAD_CREATE_DETACHED)
        thread->state = THREAD_DETACHED;
    sigset_t mask;
    if (pthread_attr_getsigmask_np(attributes, &mask) == 0)
        thread->mask = mask.__val[0];
    cpu_set_t cpus; // all of them, unless the attributes name some
    if (pthread_attr_getaffinity_np(attributes, sizeof cpus, &cpus) == 0 &&
        CPU_COUNT(&cpus) < CPU_SETSIZE)
        set_affinity(traits, sizeof cpus, &cpus);
    pthread_attr_getguardsize(attributes, &traits->guard_bytes);
    pthread_attr_getinheritsched(attributes, &inheritance);
    if (inheritance == PTHREAD_EXPLICIT_SCHED) {
        pthread_attr_getschedpolicy(attributes, &traits->policy);
        pthread_attr_getschedparam(attributes, (struct sched_param *)&traits->priority);
    }
}

EXPORT int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes) {
    const struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    if (!worker->fiber.stack.end) // main, before it has moved to its own stack
        return REAL(pthread_getattr_np)(handle, attributes);
    const struct thread_traits *traits = thread_traits(worker);
    struct span stack = worker->fiber.stack;
    pthread_attr_init(attributes);
    pthread_attr_setstack(attributes, (void *)stack.begin, stack.end - stack.begin);
    pthread_attr_setguardsize(attributes, align_up(traits->guard_bytes, PAGE_BYTES));
    pthread_attr_setschedpolicy(attributes, traits->policy);
    pthread_attr_setschedparam(attributes, &(struct sched_param){traits->priority});
    if (thread_of(worker)->state == THREAD_DETACHED)
        pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
    return 0;
}

static void set_name(const struct worker *worker, const char *name) {
    struct thread_traits *traits = thread_traits(worker);
    snprintf(traits->name, sizeof traits->name, "%s", name);
}

static void get_name(const struct worker *worker, char *name) {
    const struct thread_traits *traits = thread_traits(worker);
    snprintf(name, sizeof traits->name, "%s",
             *traits->name ? traits->name : program_invocation_short_name);
}

EXPORT int pthread_setname_np(pthread_t handle, const char *name) {
    const struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    if (strlen(name) >= sizeof thread_traits(worker)->name)
        return ERANGE;
    set_name(worker, name);
    return 0;
}

EXPORT int pthread_getname_np(pthread_t handle, char *name, size_t bytes) {
    const struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    if (bytes < sizeof thread_traits(worker)->name)
        return ERANGE;
    get_name(worker, name);
    return 0;
}

long attributes_name(struct call *call) {
    if (call->a == PR_SET_NAME)
        set_name(engine.current, (const char *)call->b);
    else
        get_name(engine.current, (char *)call->b);
    return 0;
}

static long set_policy(struct thread_traits *traits, int policy, const struct sched_param *given) {
    long lowest = KERNEL(sched_get_priority_min, policy & ~SCHED_RESET_ON_FORK);
    long highest = KERNEL(sched_get_priority_max, policy & ~SCHED_RESET_ON_FORK);
    if (!given || lowest < 0 || given->sched_priority < lowest || given->sched_priority > highest)
        return -EINVAL;
    traits->policy = policy;
    traits->priority = given->sched_priority;
    return 0;
}

static long get_affinity(const struct thread_traits *traits, size_t bytes, cpu_set_t *cpus) {
    if (bytes * 8 < plan.model.cpus || bytes % sizeof(long))
        return -EINVAL;
    memset(cpus, 0, bytes);
    for (uint32_t cpu = 0; cpu < plan.model.cpus; cpu++)
        if (!traits->affinity || (cpu < 64 && traits->affinity >> cpu & 1))
            CPU_SET_S(cpu, bytes, cpus);
    return (long)bytes;
}

unsigned attributes_cpu(void) {
    const struct thread_traits *traits = thread_self()->traits;
    unsigned cpu = worker_seat(engine.current) % plan.model.cpus;
    return !traits || !traits->affinity || traits->affinity >> cpu & 1
               ? cpu
               : (unsigned)__builtin_ctzll(traits->affinity);
}

// The first version of the kernel's `struct sched_attr`.
struct policy_record {
    uint32_t bytes, policy;
    uint64_t flags;
    int32_t nice, priority;
    uint64_t deadline_parameters[3];
};

static long exchange_policy(const struct call *call, struct thread_traits *traits) {
    struct policy_record *record = (struct policy_record *)call->b;
    if (!record || (call->number == SYS_sched_getattr && (unsigned)call->c < sizeof *record))
        return -EINVAL;
    if (call->number == SYS_sched_setattr)
        return set_policy(traits, (int)record->policy, &(struct sched_param){record->priority});
    *record = (struct policy_record){sizeof *record, traits->policy, .priority = traits->priority};
    return 0;
}

long attributes_scheduling(struct call *call) {
    const struct worker *worker = (int)call->a ? worker_find((int)call->a) : engine.current;
    if (!worker)
        return call_pass(call);
    struct thread_traits *traits = thread_traits(worker);
    switch (call->number) {
    case SYS_sched_getaffinity:
        return get_affinity(traits, (unsigned)call->b, (cpu_set_t *)call->c);
    case SYS_sched_setaffinity:
        return set_affinity(traits, (unsigned)call->b, (const cpu_set_t *)call->c);
    case SYS_sched_getattr:
    case SYS_sched_setattr:
        return exchange_policy(call, traits);
    case SYS_sched_getscheduler:
        return traits->policy;
    case SYS_sched_getparam:
        if (!call->b)
            return -EINVAL;
        ((struct sched_param *)call->b)->sched_priority = traits->priority;
        return 0;
    case SYS_sched_setparam:
        return set_policy(traits, traits->policy, (const struct sched_param *)call->b);
    default:
        return set_policy(traits, (int)call->b, (const struct sched_param *)call->c);
    }
}

// glibc would answer from a copy of the policy that it makes when it starts a thread.
EXPORT int pthread_getschedparam(pthread_t handle, int *policy, struct sched_param *parameters) {
    const struct worker *worker = thread_find(handle);
    if (!worker || thread_of(worker)->finished)
        return ESRCH;
    *policy = thread_traits(worker)->policy;
    parameters->sched_priority = thread_traits(worker)->priority;
    return 0;
}
