// State machines, as in P# and Coyote: actors that a table drives.
//
//     enum { CLOSED, OPEN };
//     HEDDLE_MACHINE(Door, struct door,
//         HEDDLE_STATE(CLOSED), HEDDLE_GOTO(Push, OPEN), HEDDLE_DEFER(Visitor),
//         HEDDLE_STATE(OPEN), HEDDLE_ENTRY(start_timer), HEDDLE_ON(Visitor, greet));
//
// A rule belongs to the state before it. Rules before the first state, which is where the machine
// starts, apply wherever no other does. A message that no rule covers is a failure.
#pragma once

#include <heddle/actor.h>

// Defines `name`, a machine whose instances each have a `data`, which must be plain bytes.
#define HEDDLE_MACHINE(name, data, ...)                                                            \
    static const struct heddle_rule heddle_rules_##name[] = {__VA_ARGS__};                         \
    static const struct heddle_machine name = HEDDLE_TABLE_(name, data)

// An *action* is `void action(struct data *self)`. A *handler* also takes a pointer to the payload,
// which is dropped afterwards.

#define HEDDLE_STATE(state) HEDDLE_STATE_(STATE, state, #state)
#define HEDDLE_ENTRY(action) HEDDLE_RULE_(ENTRY, NULL, 0, HEDDLE_ACTION_(action))
#define HEDDLE_EXIT(action) HEDDLE_RULE_(EXIT, NULL, 0, HEDDLE_ACTION_(action))

// The message may be HeddleAny, which covers all that the state does not name, but for HeddleHalt.
#define HEDDLE_ON(message, handler)                                                                \
    HEDDLE_RULE_(ON, HEDDLE_TYPE(message), 0, HEDDLE_CHECKED_(handler, (0, (message *)0)))
#define HEDDLE_DO(message, action) HEDDLE_RULE_(DO, HEDDLE_TYPE(message), 0, HEDDLE_ACTION_(action))
#define HEDDLE_GOTO(message, state) HEDDLE_RULE_(GOTO, HEDDLE_TYPE(message), state, NULL)
#define HEDDLE_PUSH(message, state) HEDDLE_RULE_(PUSH, HEDDLE_TYPE(message), state, NULL)
#define HEDDLE_POP(message) HEDDLE_RULE_(POP, HEDDLE_TYPE(message), 0, NULL)
#define HEDDLE_DEFER(message) HEDDLE_RULE_(DEFER, HEDDLE_TYPE(message), 0, NULL)
#define HEDDLE_IGNORE(message) HEDDLE_RULE_(IGNORE, HEDDLE_TYPE(message), 0, NULL)

// Runs whenever there is no message to take.
#define HEDDLE_DEFAULT(action) HEDDLE_RULE_(DEFAULT, NULL, 0, HEDDLE_ACTION_(action))

// Runs when the machine ends, for any reason: the place to free what its data owns.
#define HEDDLE_FINALLY(action) HEDDLE_RULE_(FINALLY, NULL, 0, HEDDLE_ACTION_(action))

typedef void HeddleAny;
HEDDLE_API const struct heddle_type heddle_type_HeddleAny;

struct heddle_machine;

// A new instance, with a copy of `*data`, or zeros if that is NULL.
HEDDLE_API heddle_id heddle_create(const struct heddle_machine *machine, const void *data);

// For handlers and actions, but not exit actions. Each takes effect when the caller returns, and it
// may ask for one only. Going to a state, even the current one, runs the exit and entry actions.
HEDDLE_API void heddle_goto(int state);
HEDDLE_API void heddle_push(int state);
HEDDLE_API void heddle_pop(void);
HEDDLE_API void heddle_halt(void);

// Has the message handled next, after any change of state and before the inbox.
HEDDLE_API void heddle_raise(struct heddle_message *message);

// The message that is being handled, or that led to this entry or exit; NULL if there is none.
HEDDLE_API const struct heddle_message *heddle_current(void);

// The rest is what the macros make.

enum heddle_rule_kind {
    HEDDLE_RULE_STATE,
    HEDDLE_RULE_HOT_STATE,
    HEDDLE_RULE_COLD_STATE,
    HEDDLE_RULE_ENTRY,
    HEDDLE_RULE_EXIT,
    HEDDLE_RULE_ON,
    HEDDLE_RULE_DO,
    HEDDLE_RULE_GOTO,
    HEDDLE_RULE_PUSH,
    HEDDLE_RULE_POP,
    HEDDLE_RULE_DEFER,
    HEDDLE_RULE_IGNORE,
    HEDDLE_RULE_DEFAULT,
    HEDDLE_RULE_FINALLY,
    HEDDLE_RULE_THRESHOLD,
};

struct heddle_rule {
    enum heddle_rule_kind kind;
    int number; // of a state, or a threshold
    const struct heddle_type *type;
    void (*function)(void);
    const char *name;
    int line;
};

struct heddle_machine {
    const char *name, *file;
    size_t data_size;
    const struct heddle_rule *rules, *end;
};

#define HEDDLE_RULE_(kind, type, number, function)                                                 \
    { HEDDLE_RULE_##kind, number, type, function, NULL, __LINE__ }
#define HEDDLE_STATE_(kind, state, name)                                                           \
    { HEDDLE_RULE_##kind, state, NULL, NULL, name, __LINE__ }
#define HEDDLE_TABLE_(name, data)                                                                  \
    { (#name), __FILE__, sizeof(data), heddle_rules_##name, HEDDLE_END_(heddle_rules_##name) }
#define HEDDLE_END_(rules) (rules + sizeof rules / sizeof *rules)

// The call is never made. It has the compiler check the function's parameters.
#define HEDDLE_CHECKED_(function, arguments)                                                       \
    (sizeof(__typeof__(function arguments) *) ? (void (*)(void))(function) : NULL)
#define HEDDLE_ACTION_(action) HEDDLE_CHECKED_(action, (0))
