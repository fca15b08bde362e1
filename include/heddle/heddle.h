// What any test can tell Heddle. Link with -lheddle, as `heddle cc` does.
//
// A program that uses these also runs natively, outside `heddle test`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HEDDLE_API extern "C" __attribute__((visibility("default")))
#else
#define HEDDLE_API extern __attribute__((visibility("default")))
#endif

// A value below `count`, which is from 1 to 2^28. The strategy picks it; natively it is random.
HEDDLE_API uint32_t heddle_choose(uint32_t count);

// The same, where any value but 0 injects a failure, which strategies that learn do sparingly.
// Natively it is always 0.
HEDDLE_API uint32_t heddle_choose_fault(uint32_t count);

// Sets the calling worker's or monitor's share of the state by which strategies tell what is new.
HEDDLE_API void heddle_observe(uint64_t value);

// A scheduling point, which lets others run.
HEDDLE_API void heddle_yield(void);

// HEDDLE_OP("push") { ... } is one operation of a stress test, which `heddle minimize` may remove.
// The name must outlive the run. `break` and `continue` leave the block, as any other way out does.
#define HEDDLE_OP(name) HEDDLE_BLOCK_(heddle_op_begin(name), heddle_op_end, __COUNTER__)

// HEDDLE_NO_SWITCH { ... } runs with no switch to another worker, unless it blocks or yields. It
// hides schedules from the search, and excludes nobody natively.
#define HEDDLE_NO_SWITCH HEDDLE_BLOCK_(heddle_no_switch_begin(), heddle_no_switch_end, __COUNTER__)

// An assertion with a message in the manner of printf, which NDEBUG does not remove.
#define HEDDLE_ASSERT(condition, ...)                                                              \
    ((condition) ? (void)0 : heddle_fail(__FILE__, __LINE__, __VA_ARGS__))

// What those macros call. A block runs, and is ended, only if its beginning returns true.
HEDDLE_API void heddle_fail(const char *file, int line, const char *format, ...)
    __attribute__((noreturn, format(printf, 3, 4)));
HEDDLE_API bool heddle_op_begin(const char *name);
HEDDLE_API void heddle_op_end(void);
HEDDLE_API bool heddle_no_switch_begin(void);
HEDDLE_API void heddle_no_switch_end(void);

struct heddle_block_ {
    void (*end)(void);
    bool pending;
};

static inline __attribute__((always_inline)) void heddle_leave_(struct heddle_block_ *block) {
    if (block->end)
        block->end();
}

#define HEDDLE_BLOCK_(begin, finish, serial) HEDDLE_NAMED_BLOCK_(begin, finish, serial)
#define HEDDLE_NAMED_BLOCK_(begin, finish, serial)                                                 \
    for (struct heddle_block_ heddle_block_##serial                                                \
         __attribute__((cleanup(heddle_leave_))) = {(begin) ? (finish) : NULL, true};              \
         heddle_block_##serial.end && heddle_block_##serial.pending;                               \
         heddle_block_##serial.pending = false)
