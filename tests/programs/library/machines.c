// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/machine.h>

HEDDLE_MESSAGE(A, );
HEDDLE_MESSAGE(B, );
HEDDLE_MESSAGE(C, );
HEDDLE_MESSAGE(D, );
HEDDLE_MESSAGE(E, );
HEDDLE_MESSAGE(F, );
HEDDLE_MESSAGE(Number, int value;);

enum { FIRST, SECOND, THIRD };

// Machines write what they do here, and main reads it once they have settled.
static char diary[256];

static void note(const char *text) {
    strncat(diary, text, sizeof diary - strlen(diary) - 1);
}

#define ACTION(name, body)                                                                         \
    static void name(char *self) {                                                                 \
        (void)self;                                                                                \
        body;                                                                                      \
    }

ACTION(enter_1, note("+1"))
ACTION(enter_2, note("+2"))
ACTION(enter_3, note("+3"))
ACTION(exit_1, note("-1"))
ACTION(exit_2, note("-2"))
ACTION(exit_3, note("-3"))
ACTION(note_end, note("."))
ACTION(note_type, note(heddle_current()->type->name))
ACTION(note_wildcard, note("*"))
ACTION(go_second, heddle_goto(SECOND); note("g"))
ACTION(push_second, heddle_push(SECOND))
ACTION(pop, heddle_pop())
ACTION(halt, heddle_halt())
ACTION(raise_b_and_go, heddle_raise(HEDDLE_NEW(B)); heddle_goto(SECOND))
ACTION(go_twice, heddle_goto(FIRST); heddle_goto(FIRST))
ACTION(go_nowhere, heddle_goto(7))
ACTION(crash, heddle_exit("broken"))

// Sends a new machine one message for each letter, where H is HeddleHalt.
static void feed(const struct heddle_machine *machine, const char *letters) {
    const struct heddle_type *types[] = {HEDDLE_TYPE(A), HEDDLE_TYPE(B),         HEDDLE_TYPE(C),
                                         HEDDLE_TYPE(D), HEDDLE_TYPE(E),         HEDDLE_TYPE(F),
                                         NULL,           HEDDLE_TYPE(HeddleHalt)};
    heddle_id id = heddle_create(machine, NULL);
    for (; *letters; letters++)
        heddle_send(id, heddle_message_new(types[*letters - 'A'], 0));
    heddle_settle();
}

static void expect(const struct heddle_machine *machine, const char *letters, const char *wanted) {
    diary[0] = '\0';
    feed(machine, letters);
    HEDDLE_ASSERT(strcmp(diary, wanted) == 0, "%s gave %s and not %s", letters, diary, wanted);
}

#define STATE_1 HEDDLE_STATE(FIRST), HEDDLE_ENTRY(enter_1), HEDDLE_EXIT(exit_1)
#define STATE_2 HEDDLE_STATE(SECOND), HEDDLE_ENTRY(enter_2), HEDDLE_EXIT(exit_2)
#define STATE_3 HEDDLE_STATE(THIRD), HEDDLE_ENTRY(enter_3), HEDDLE_EXIT(exit_3)

// clang-format off
HEDDLE_MACHINE(Walker, char,
    HEDDLE_FINALLY(note_end), HEDDLE_DO(E, note_type), HEDDLE_DO(F, halt),
    STATE_1, HEDDLE_GOTO(A, FIRST), HEDDLE_DO(B, go_second), HEDDLE_DO(C, raise_b_and_go),
    STATE_2, HEDDLE_DO(A, note_type), HEDDLE_DO(B, note_type), HEDDLE_IGNORE(E));

HEDDLE_MACHINE(Stacker, char,
    STATE_1, HEDDLE_PUSH(A, SECOND), HEDDLE_GOTO(B, THIRD), HEDDLE_DO(C, note_type),
        HEDDLE_DO(E, push_second), HEDDLE_DO(F, pop),
    STATE_2, HEDDLE_POP(D),
    STATE_3);

HEDDLE_MACHINE(Deferrer, char,
    STATE_1, HEDDLE_DEFER(A), HEDDLE_DEFER(B), HEDDLE_DEFER(D), HEDDLE_DEFER(E), HEDDLE_DEFER(F),
        HEDDLE_PUSH(C, SECOND),
    STATE_2, HEDDLE_DO(A, note_type), HEDDLE_DO(B, note_type), HEDDLE_GOTO(C, THIRD),
    STATE_3, HEDDLE_DO(HeddleAny, note_type));

HEDDLE_MACHINE(Wild, char,
    HEDDLE_FINALLY(note_end),
    HEDDLE_STATE(FIRST), HEDDLE_DEFER(HeddleAny), HEDDLE_GOTO(A, SECOND),
    HEDDLE_STATE(SECOND), HEDDLE_DO(HeddleAny, note_wildcard), HEDDLE_DO(B, note_type),
        HEDDLE_GOTO(F, THIRD),
    HEDDLE_STATE(THIRD), HEDDLE_DO(HeddleHalt, note_type));

HEDDLE_MACHINE(Impatient, char,
    HEDDLE_STATE(FIRST), HEDDLE_DEFAULT(go_second), HEDDLE_DO(A, note_type), HEDDLE_DEFER(B),
    HEDDLE_STATE(SECOND), HEDDLE_DO(HeddleAny, note_type));

HEDDLE_MACHINE(Faulty, char,
    HEDDLE_STATE(FIRST), HEDDLE_DO(A, go_twice), HEDDLE_DO(B, go_nowhere), HEDDLE_GOTO(C, SECOND),
        HEDDLE_DO(D, crash), HEDDLE_FINALLY(note_end),
    HEDDLE_STATE(SECOND), HEDDLE_EXIT(pop), HEDDLE_GOTO(C, FIRST));
// clang-format on

CASE(a_goto_runs_exit_and_entry_even_to_the_same_state) {
    expect(&Walker, "A", "+1-1+1");
    expect(&Walker, "BA", "+1g-1+2A");
}

CASE(a_raised_message_comes_after_the_goto_and_before_the_inbox) {
    expect(&Walker, "CA", "+1-1+2BA");
}

CASE(rules_for_any_state_yield_to_a_states_own) {
    expect(&Walker, "EBEA", "+1Eg-1+2A");
}

CASE(a_halted_machine_runs_its_final_action_and_takes_no_more) {
    expect(&Walker, "EHEE", "+1E.");
    expect(&Walker, "FE", "+1.");
}

CASE(a_pushed_state_inherits_handlers_and_pops_without_entry) {
    expect(&Stacker, "ACDC", "+1+2C-2C");
    expect(&Stacker, "EFC", "+1+2-2C");
}

CASE(a_lower_states_transition_pops_those_above) {
    expect(&Stacker, "AB", "+1+2-2-1+3");
    expect(&Stacker, "AA", "+1+2-2+2");
}

CASE(the_stack_grows) {
    expect(&Stacker, "EEEEEEEEDB", "+1+2+2+2+2+2+2+2+2-2-2-2-2-2-2-2-2-1+3");
}

CASE(deferred_messages_keep_their_order) {
    expect(&Deferrer, "BFAEBCC", "+1+2BAB-2+3FE");
}

CASE(an_idle_machine_with_deferred_messages_is_not_stuck) {
    expect(&Deferrer, "AB", "+1");
}

CASE(a_wildcard_covers_what_is_not_named_except_a_halt) {
    expect(&Wild, "CBDAH", "*B*.");
    expect(&Wild, "CH", ".");
    expect(&Wild, "AFHH", "HeddleHaltHeddleHalt");
}

CASE(a_default_action_runs_when_nothing_can_be_taken) {
    expect(&Impatient, "B", "gB");
}

// expect: assertion
CASE(a_default_action_can_precede_a_message) {
    feed(&Impatient, "A");
    HEDDLE_ASSERT(!(strcmp(diary, "gA") == 0), "it happened");
}

// expect: assertion
CASE(a_message_can_precede_a_default_action) {
    feed(&Impatient, "A");
    HEDDLE_ASSERT(!(strcmp(diary, "Ag") == 0), "it happened");
}

// expect: misuse
// output: Walker has no rule for D in state SECOND
// output: receive B from 1 -> SECOND
CASE(an_unhandled_event) {
    feed(&Walker, "BD");
}

// expect: misuse
// output: cannot pop FIRST
CASE(a_pop_of_the_last_state) {
    feed(&Stacker, "F");
}

// expect: misuse
// output: after asking for another
CASE(two_changes_of_state) {
    feed(&Faulty, "A");
}

// expect: misuse
// output: no state number 7
CASE(a_state_that_does_not_exist) {
    feed(&Faulty, "B");
}

// expect: misuse
// output: heddle_pop in an exit
CASE(a_change_of_state_on_the_way_out) {
    feed(&Faulty, "CC");
}

// expect: misuse
// output: outside a state machine
CASE(a_goto_outside_a_machine) {
    heddle_goto(FIRST);
}

CASE(a_machine_can_be_watched_and_killed) {
    heddle_id crashes = heddle_create(&Faulty, NULL);
    heddle_watch(crashes);
    HEDDLE_SEND(crashes, D);
    assert(strcmp(HEDDLE_RECEIVE(HeddleDown, crashes).reason, "broken") == 0);
    heddle_id killed = heddle_create(&Wild, NULL);
    heddle_watch(killed);
    heddle_kill(killed, "enough");
    assert(strcmp(HEDDLE_RECEIVE(HeddleDown, killed).reason, "enough") == 0);
    assert(strcmp(diary, "..") == 0);
}

// Data and payloads

static int dropped;

static void drop_parcel(void *payload) {
    free(*(int **)payload);
    __atomic_add_fetch(&dropped, 1, __ATOMIC_SEQ_CST);
}

HEDDLE_MESSAGE_WITH_DROP(Parcel, drop_parcel, int *value;);

static void add(int *total, Parcel *parcel) {
    *total += *parcel->value;
    HEDDLE_SEND(heddle_current()->sender, Number, *total);
}

// clang-format off
HEDDLE_MACHINE(Adder, int,
    HEDDLE_STATE(FIRST), HEDDLE_ON(Parcel, add), HEDDLE_GOTO(A, SECOND),
    HEDDLE_STATE(SECOND), HEDDLE_IGNORE(Parcel), HEDDLE_GOTO(A, THIRD),
    HEDDLE_STATE(THIRD), HEDDLE_DEFER(Parcel));
// clang-format on

CASE(a_payload_is_dropped_once_whatever_becomes_of_it) {
    heddle_id adder = heddle_create(&Adder, &(int){40});
    for (int i = 0; i < 4; i++) { // handled, ignored, left in the inbox, and sent too late
        int *value = malloc(sizeof *value);
        *value = 2;
        HEDDLE_SEND(adder, Parcel, value);
        heddle_send(adder, i < 2 ? HEDDLE_NEW(A) : HEDDLE_NEW(HeddleHalt));
    }
    assert(HEDDLE_RECEIVE(Number, adder).value == 42);
    heddle_settle();
    assert(dropped == 4);
}

// Timers

struct ticker {
    heddle_id timer;
    int ticks;
};

static void start_ticking(struct ticker *self) {
    self->timer = heddle_timer_every(HEDDLE_MS(1), HEDDLE_NEW(Number, 7));
}

static void count_tick(struct ticker *self, const Number *tick) {
    assert(tick->value == 7 && heddle_current()->sender == self->timer);
    note("t");
    if (++self->ticks == 3)
        heddle_raise(HEDDLE_NEW(A));
}

static void quit(struct ticker *self) {
    (void)self;
    heddle_halt();
}

static void stop_ticking(struct ticker *self) {
    heddle_timer_stop(self->timer);
}

// clang-format off
HEDDLE_MACHINE(Stopper, struct ticker,
    HEDDLE_STATE(FIRST), HEDDLE_ENTRY(start_ticking), HEDDLE_EXIT(stop_ticking),
        HEDDLE_ON(Number, count_tick), HEDDLE_GOTO(A, SECOND),
    HEDDLE_STATE(SECOND), HEDDLE_IGNORE(Number));

HEDDLE_MACHINE(Quitter, struct ticker,
    HEDDLE_STATE(FIRST), HEDDLE_ENTRY(start_ticking), HEDDLE_ON(Number, count_tick),
        HEDDLE_DO(A, quit));
// clang-format on

CASE(a_periodic_timer_ticks_until_it_is_stopped) {
    expect(&Stopper, "", "ttt");
}

CASE(a_timer_ends_with_its_owner) {
    expect(&Quitter, "", "ttt");
}

CASE(a_one_shot_timer_fires_once_unless_it_is_stopped) {
    heddle_id timer = heddle_timer_once(HEDDLE_MS(2), HEDDLE_NEW(A));
    heddle_timer_stop(heddle_timer_once(HEDDLE_MS(60000), HEDDLE_NEW(B)));
    HEDDLE_RECEIVE(A, timer);
    heddle_settle();
    assert(!heddle_receive(NULL, 0));
}

// expect: misuse
// output: cannot copy a Parcel
CASE(a_periodic_timer_with_an_owning_payload) {
    heddle_timer_every(1, HEDDLE_NEW(Parcel));
}
