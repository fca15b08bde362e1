#include "runtime/posix/process/limits.h"

#include "runtime/machine/heap.h"
#include "runtime/posix/process/identity.h"

#include <sys/resource.h>

static RUN_STATE struct limit {
    bool is_set;
    struct rlimit values;
} address_space, data;

static rlim_t bytes_of(const struct limit *limit) {
    return limit->is_set ? limit->values.rlim_cur : RLIM_INFINITY;
}

// A limit on memory binds only the heap.
static long exchange(struct limit *limit, long resource, const struct rlimit *wanted,
                     struct rlimit *before) {
    struct rlimit current = limit->values;
    if (!limit->is_set)
        KERNEL(getrlimit, resource, &current);
    if (wanted && wanted->rlim_cur > wanted->rlim_max)
        return -EINVAL;
    if (wanted) {
        *limit = (struct limit){true, *wanted};
        heap_limit(lesser(bytes_of(&address_space), bytes_of(&data)));
    }
    if (before)
        *before = current;
    return 0;
}

long limits_call(struct call *call) {
    if (call->number != SYS_prlimit64) {
        bool sets = call->number == SYS_setrlimit;
        *call = (struct call){SYS_prlimit64,     0, call->a, sets ? call->b : 0, sets ? 0 : call->b,
                              .site = call->site};
    }
    bool is_own = !(int32_t)call->a || (int32_t)call->a == identity_process();
    if (!is_own || (call->b != RLIMIT_AS && call->b != RLIMIT_DATA))
        return identity_pass(call);
    return exchange(call->b == RLIMIT_AS ? &address_space : &data, call->b,
                    (const struct rlimit *)call->c, (struct rlimit *)call->d);
}
