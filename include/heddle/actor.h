// What all actors can do, be they state machines (machine.h) or processes (process.h). Threads and
// tasks can do the same, except that they cannot be made to exit.
#pragma once

#include <heddle/worker.h>

// The library's own messages. The key of the last two is `actor`.
__extension__ typedef struct HeddleHalt { // asks a state machine to halt
} HeddleHalt;

typedef struct HeddleExit { // to an actor that traps exits: a linked one has ended
    heddle_id actor;
    const char *reason; // NULL if it ended normally
} HeddleExit;

typedef struct HeddleDown { // a watched actor has ended
    heddle_id actor;
    const char *reason;
} HeddleDown;

HEDDLE_API const struct heddle_type heddle_type_HeddleHalt, heddle_type_HeddleExit,
    heddle_type_HeddleDown;

HEDDLE_API heddle_id heddle_self(void);

// Sending. The receiver takes the message over; one that has ended frees it. Messages from one
// sender arrive in order. A send to 0 ends the caller abnormally.

// HEDDLE_SEND(server, Vote, .term = 1)
#define HEDDLE_SEND(actor, ...) (heddle_send(actor, HEDDLE_NEW(__VA_ARGS__)), heddle_stay_())

HEDDLE_API void heddle_send(heddle_id actor, struct heddle_message *message);
HEDDLE_API void heddle_send_keyed(heddle_id actor, uint64_t key, struct heddle_message *message);

// Marks the message as an injected failure, such as the order to crash: see heddle_choose_fault.
HEDDLE_API void heddle_send_fault(heddle_id actor, struct heddle_message *message);

// A new key, by which to tell the answer to a request from any other.
HEDDLE_API uint64_t heddle_new_key(void);

// Receiving

// Takes the oldest message that fits, which the caller must send on or free, or gives NULL after
// the timeout. A NULL pattern fits every message.
HEDDLE_API struct heddle_message *heddle_receive(const struct heddle_pattern *pattern,
                                                 uint64_t timeout);

// Vote vote = HEDDLE_RECEIVE(Vote, key) waits for a message of one type, and gives its payload.
// The key may be a sender, or 0 for any.
#define HEDDLE_RECEIVE(name, key) HEDDLE_UNWRAP_(name, heddle_receive_one(HEDDLE_TYPE(name), key))

HEDDLE_API struct heddle_message *heddle_receive_one(const struct heddle_type *type, uint64_t key);

// Timers. Each sends its message to the caller, with itself as the sender, and ends with the caller
// at the latest. The payload of a periodic one is copied, so it may own nothing.

HEDDLE_API heddle_id heddle_timer_once(uint64_t delay, struct heddle_message *message);
HEDDLE_API heddle_id heddle_timer_every(uint64_t period, struct heddle_message *message);

// A message that is already on its way still arrives.
HEDDLE_API void heddle_timer_stop(heddle_id timer);

// Names. An actor has at most one, which it loses when it ends.

// Ends the caller abnormally if the actor has ended or has a name, or if the name is taken.
HEDDLE_API void heddle_register(const char *name, heddle_id actor);
HEDDLE_API bool heddle_try_register(const char *name, heddle_id actor);
HEDDLE_API bool heddle_unregister(const char *name);

// 0 if nobody has the name.
HEDDLE_API heddle_id heddle_whereis(const char *name);

// Exits. A reason is a string that outlives the run, or NULL for a normal exit. An abnormal exit is
// a failure unless somebody watches the actor or is linked to it.

// Ends the calling actor. Its stack is unwound, as by pthread_exit.
HEDDLE_API void heddle_exit(const char *reason) __attribute__((noreturn));

// When either of two linked actors ends, the other gets an exit signal. If it traps exits, that is
// a HeddleExit message. Otherwise an abnormal reason becomes its own, and it ends in a receive,
// once no older message fits.
HEDDLE_API void heddle_link(heddle_id actor);
HEDDLE_API void heddle_unlink(heddle_id actor);
HEDDLE_API void heddle_trap_exits(bool trap);

// Send an exit signal with no link. The second cannot be trapped. Neither causes a failure.
HEDDLE_API void heddle_send_exit(heddle_id actor, const char *reason);
HEDDLE_API void heddle_kill(heddle_id actor, const char *reason);

// Erlang's monitor: the caller gets one HeddleDown when the actor ends, or now if it has.
HEDDLE_API void heddle_watch(heddle_id actor);
HEDDLE_API void heddle_unwatch(heddle_id actor);

// Keeps the call before it from being a tail call, whose line a report could not show.
static inline __attribute__((always_inline)) void heddle_stay_(void) {
    __asm__ volatile("");
}

#ifdef __cplusplus
template <typename Payload> Payload heddle_unwrap_(heddle_message *message) {
    Payload payload = std::move(*static_cast<Payload *>(heddle_payload(message)));
    if (std::is_trivially_destructible<Payload>::value)
        heddle_message_unwrap(message, static_cast<void *>(&payload));
    else
        heddle_message_free(message);
    return payload;
}

#define HEDDLE_UNWRAP_(name, message) heddle_unwrap_<name>(message)
#else
#define HEDDLE_UNWRAP_(name, message)                                                              \
    __extension__({                                                                                \
        name heddle_payload_;                                                                      \
        heddle_message_unwrap(message, &heddle_payload_);                                          \
        heddle_payload_;                                                                           \
    })
#endif
