// Messages: typed values that have one owner at a time, and the patterns that select them.
#pragma once

#include <heddle/heddle.h>

#ifdef __cplusplus
#include <new>
#include <type_traits>
#include <utility>
#endif

// Names a worker, which is any thread, actor or running task. It is never reused, and never 0.
typedef uint64_t heddle_id;

// Times are in nanoseconds.
#define HEDDLE_MS(count) (UINT64_C(1000000) * (count))
#define HEDDLE_FOREVER UINT64_MAX

// A type is known by its address.
struct heddle_type {
    const char *name;
    void (*drop)(void *payload); // frees what a payload owns; may be NULL
    bool is_urgent;              // it fits every pattern
};

// The payload follows.
struct __attribute__((aligned(16))) heddle_message {
    const struct heddle_type *type;
    heddle_id sender;
    uint64_t key; // what a pattern can ask for: the sender, unless it was set
    uint32_t size;
    bool is_fault; // sending it injects a failure: see heddle_choose_fault

    struct heddle_message *next_;
    void (*free_)(struct heddle_message *);
};

// HEDDLE_MESSAGE(Vote, int term; bool granted;); declares the structure Vote and its type. It goes
// outside functions, and may go in a header. In C++, fields may have destructors.
#define HEDDLE_MESSAGE(name, ...) HEDDLE_MESSAGE_WITH_DROP(name, HEDDLE_DROP_(name), __VA_ARGS__)

// The same for a payload that owns something, which `void drop(void *payload)` frees.
#define HEDDLE_MESSAGE_WITH_DROP(name, drop, ...)                                                  \
    __extension__ typedef struct name { __VA_ARGS__ } name;                                        \
    HEDDLE_SHARED_ const struct heddle_type heddle_type_##name = {#name, drop, false}

#define HEDDLE_TYPE(name) (&heddle_type_##name)

// HEDDLE_NEW(Vote, .term = 1) is a new message, which the caller must send, raise or free.
#define HEDDLE_NEW(name, ...)                                                                      \
    __extension__({                                                                                \
        HEDDLE_STATIC_ASSERT_(__alignof__(name) <= 16, "a payload is aligned to 16 bytes");        \
        struct heddle_message *heddle_new_ = heddle_message_new(HEDDLE_TYPE(name), sizeof(name));  \
        HEDDLE_CONSTRUCT_(name, heddle_payload(heddle_new_)){__VA_ARGS__};                         \
        heddle_new_;                                                                               \
    })

// The payload of a message of this type, or NULL if the message has another or is NULL.
#define HEDDLE_AS(name, message) ((name *)heddle_payload_of(message, HEDDLE_TYPE(name)))

// A message with `size` bytes of payload, not yet initialised.
HEDDLE_API struct heddle_message *heddle_message_new(const struct heddle_type *type, size_t size);

// Drops the payload and frees the message, which may be NULL.
HEDDLE_API void heddle_message_free(struct heddle_message *message);

// Moves the payload's bytes to `payload`, and frees the message without dropping them.
HEDDLE_API void heddle_message_unwrap(struct heddle_message *message, void *payload);

static inline void *heddle_payload(const struct heddle_message *message) {
    return (void *)(message + 1);
}

static inline void *heddle_payload_of(const struct heddle_message *message,
                                      const struct heddle_type *type) {
    return message && message->type == type ? heddle_payload(message) : NULL;
}

// Which messages a receive may take. A zeroed pattern fits them all.
struct heddle_pattern {
    const struct heddle_type *const *types; // NULL for any type
    size_t type_count;
    bool except;  // any type but those
    uint64_t key; // 0 for any key

    // A further test, or NULL. It may run at any time on any worker, so it must have no effect, and
    // look only at the message and at data that does not change while the receiver waits.
    bool (*guard)(const struct heddle_message *message, void *context);
    void *context;
};

// Whether a message with this type and key fits the pattern, leaving its guard aside.
static inline bool heddle_pattern_admits(const struct heddle_pattern *pattern,
                                         const struct heddle_type *type, uint64_t key) {
    if (type->is_urgent)
        return true;
    if (pattern->key && pattern->key != key)
        return false;
    if (!pattern->types)
        return true;
    for (size_t i = 0; i < pattern->type_count; i++)
        if (pattern->types[i] == type)
            return !pattern->except;
    return pattern->except;
}

// The rest is what the macros need to mean the same in both languages.

#ifdef __cplusplus
template <typename Payload> void heddle_destroy_(void *payload) {
    static_cast<Payload *>(payload)->~Payload();
}

#define HEDDLE_DROP_(name)                                                                         \
    (std::is_trivially_destructible<name>::value ? nullptr : &heddle_destroy_<name>)
#define HEDDLE_SHARED_ __attribute__((visibility("default"))) inline
#define HEDDLE_STATIC_ASSERT_ static_assert
#define HEDDLE_CONSTRUCT_(name, place) new (place) name
#else
#define HEDDLE_DROP_(name) NULL
#define HEDDLE_SHARED_ __attribute__((visibility("default"), weak))
#define HEDDLE_STATIC_ASSERT_ _Static_assert
#define HEDDLE_CONSTRUCT_(name, place) *(name *)(place) = (name)
#endif
