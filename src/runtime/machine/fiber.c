// From the bottom up, a seat holds: a spare stack, a stack for signals, a guard, the fiber's stack
// and its control block.
#include "runtime/machine/fiber.h"

#include "runtime/machine/guard.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"
#include "runtime/machine/tls.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>

enum {
    SIGNAL_STACK_BYTES = 256 << 10,
    SLACK_BYTES = 32 << 10, // for the runtime's frames and the kernel's, on top of the program's
    GUARD_BYTES = 1 << 20,
    COLOUR_BYTES = 320, // staggers the stacks, whose tops would otherwise share cache sets
    COLOURS = 12,
};

static struct seat {
    size_t mapped_bytes;
    _Atomic int turn;    // raised when the carrier may run
    _Atomic int carrier; // its real thread id, which the kernel clears when it is gone
    void (*entry)(void);
} seats[MAX_SEATS];

bool fibers_on_threads;

static uint32_t leaver; // the seat whose carrier gave the latest turn and is exiting, or 0

static uintptr_t seat_top(uint32_t seat) {
    return LAYOUT_STACKS + (seat + 1) * LAYOUT_SEAT_BYTES;
}

// A seat stays mapped from run to run, and changes only for a stack of another size.
static bool resize_seat(uint32_t seat, size_t bytes) {
    size_t mapped = seats[seat].mapped_bytes;
    uintptr_t top = seat_top(seat);
    long result;
    if (bytes > mapped)
        result = KERNEL(mmap, top - bytes, bytes - mapped, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED | MAP_STACK, -1, 0);
    else
        result = KERNEL(munmap, top - mapped, mapped - bytes);
    if (!kernel_failed(result))
        seats[seat].mapped_bytes = bytes;
    return !kernel_failed(result);
}

INLINE struct span place_stack(uint32_t seat, size_t bytes, size_t reserved) {
    size_t total = align_up(bytes + reserved + SLACK_BYTES, PAGE_BYTES);
    if (UNLIKELY(seats[seat].mapped_bytes != total) &&
        (total > LAYOUT_SEAT_BYTES - GUARD_BYTES || !resize_seat(seat, total)))
        return (struct span){0};
    uintptr_t top = seat_top(seat);
    return (struct span){top - total, top - reserved - (size_t)(seat % COLOURS) * COLOUR_BYTES};
}

struct span fiber_place_stack(uint32_t seat, size_t bytes) {
    return place_stack(seat, bytes, 0);
}

void fiber_set_signal_stack(uint32_t seat) {
    uintptr_t bottom = seat_top(seat) - LAYOUT_SEAT_BYTES;
    layout_map(bottom + GUARD_BYTES / 2, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE);
    stack_t stack = {.ss_sp = (void *)(bottom + GUARD_BYTES / 2), .ss_size = SIGNAL_STACK_BYTES};
    KERNEL(sigaltstack, &stack, NULL);
}

uintptr_t fiber_spare_stack(const struct fiber *fiber) {
    uintptr_t bottom = seat_top(fiber->seat) - LAYOUT_SEAT_BYTES + PAGE_BYTES;
    layout_map(bottom, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE);
    return bottom + SIGNAL_STACK_BYTES;
}

bool fiber_overflowed(const struct fiber *fiber, uintptr_t address) {
    return fiber->stack.begin - address <= GUARD_BYTES;
}

uint64_t fiber_hash_storage(const struct fiber *fiber, uint64_t seed) {
    uintptr_t storage = seat_top(fiber->seat) - tls_bytes();
    if (!span_contains((struct span){storage, seat_top(fiber->seat)}, fiber->thread_pointer))
        return seed;
    return hash_span((struct span){storage, fiber->thread_pointer}, seed);
}

uint64_t fiber_hash(const struct fiber *fiber, uintptr_t top, uint64_t seed) {
    seed = fiber_hash_storage(fiber, seed);
    // Any other stack is one that the program made for itself, in memory that is hashed anyway.
    return span_contains(fiber->stack, top) ? hash_span((struct span){top, fiber->stack.end}, seed)
                                            : seed;
}

static void await_carrier_exit(uint32_t seat) {
    for (int carrier; (carrier = seats[seat].carrier);)
        KERNEL(futex, &seats[seat].carrier, FUTEX_WAIT, carrier, NULL);
}

static void wait_for_turn(uint32_t seat) {
    while (!atomic_exchange(&seats[seat].turn, 0))
        KERNEL(futex, &seats[seat].turn, FUTEX_WAIT_PRIVATE, 0, NULL);
    if (leaver) // it may be on a stack that the program is now free to reuse
        await_carrier_exit(leaver);
    leaver = 0;
    kernel_mask(kernel_deferred);
}

// Only the carrier whose turn it is has its signals unblocked.
static void give_turn(uint32_t seat) {
    kernel_mask(~(signal_set)0);
    seats[seat].turn = 1;
    KERNEL(futex, &seats[seat].turn, FUTEX_WAKE_PRIVATE, 1);
}

static void carry(void *argument) {
    struct fiber *fiber = argument;
    fiber_set_signal_stack(fiber->seat);
    wait_for_turn(fiber->seat);
    guard_arm();
    seats[fiber->seat].entry();
}

static bool start_carrier(struct fiber *fiber, void (*entry)(void)) {
    struct seat *seat = &seats[fiber->seat];
    seat->entry = entry;
    fiber->context = fiber->stack.end;
    signal_set mask = kernel_mask(~(signal_set)0);
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                 CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    long result = kernel_clone(flags, fiber->stack.end, (int *)&seat->carrier,
                               fiber->thread_pointer, carry, fiber);
    kernel_mask(mask);
    return !kernel_failed(result);
}

bool fiber_create(struct fiber *fiber, const struct fiber_request *request, int32_t thread_id,
                  void (*entry)(void)) {
    fiber->stack = place_stack(fiber->seat, request->stack_bytes, tls_bytes());
    if (UNLIKELY(!fiber->stack.end))
        return false;
    if (UNLIKELY(request->stack.end))
        fiber->stack = request->stack;
    fiber->thread_pointer = request->thread_pointer ? request->thread_pointer
                                                    : tls_install(seat_top(fiber->seat), thread_id);
    if (UNLIKELY(fibers_on_threads))
        return start_carrier(fiber, entry);
    fiber->context = context_make(fiber->stack.end, entry);
    return true;
}

void fiber_hand_over(struct fiber *from, struct fiber *to) {
    uint32_t seat = from->seat;
    from->context = (uintptr_t)__builtin_frame_address(0);
    give_turn(to->seat);
    wait_for_turn(seat);
}

void fiber_exit(struct fiber *from, struct fiber *to) {
    if (LIKELY(!fibers_on_threads))
        fiber_switch(from, to);
    // Main's carrier stays, since the kernel hides a process whose first thread is gone.
    bool is_first = KERNEL(gettid) == KERNEL(getpid);
    leaver = is_first ? 0 : from->seat;
    give_turn(to->seat);
    for (;;)
        kernel_call(is_first ? SYS_pause : SYS_exit, 0, 0, 0, 0, 0, 0);
}

void fiber_forget_carriers(void) {
    for (uint32_t seat = 0; seat < MAX_SEATS && seats[seat].mapped_bytes; seat++)
        seats[seat].carrier = 0;
}
