#include "tool/minimize/schedule.h"

#include "channel/hash.h"
#include "tool/base/names.h"
#include "tool/launch/run.h"

// Beats arrive with serial numbers for roles.
static void sort_roles(struct schedule *schedule) {
    guint count = schedule->roles->len;
    for (guint i = 0; i < count; i++)
        schedule_role(schedule, i)->serial = i;
    g_array_sort(schedule->roles, role_compare);
    g_autofree uint32_t *places = g_new(uint32_t, count);
    for (guint i = 0; i < count; i++)
        places[schedule_role(schedule, i)->serial] = i;
    for (guint i = 0; i < schedule->beats->len; i++) {
        struct beat *beat = schedule_beat(schedule, i);
        beat->role = places[MIN(beat->role, count - 1)];
    }
}

static struct schedule *schedule_new(GArray *choices, GArray *removals) {
    struct schedule *schedule = g_rc_box_new(struct schedule);
    *schedule = (struct schedule){
        .roles = g_array_new(false, false, sizeof(struct role)),
        .beats = g_array_new(false, false, sizeof(struct beat)),
        .choices = choices,
        .removals = g_array_ref(removals),
    };
    return schedule;
}

struct schedule *schedule_copy(const struct job *job, GArray *removals) {
    const struct script *take = &job->trial.take;
    struct schedule *schedule =
        schedule_new(run_copy_choices(job->choices, job->outcome.choice_count), removals);
    schedule->cost = job->trial.answer.cost;
    schedule->ending = job->trial.answer.ending;
    schedule->kind = job->trial.answer.kind;
    g_array_append_vals(schedule->roles, take->roles, CLAMP(take->role_count, 1, MAX_ROLES));
    g_array_append_vals(schedule->beats, take->beats, MIN(take->beat_count, MAX_BEATS));
    for (guint i = 0; i < schedule->roles->len; i++)
        schedule_role(schedule, i)->operations =
            MIN(schedule_role(schedule, i)->operations, MAX_BEATS);
    sort_roles(schedule);
    return schedule;
}

// By serial number. There is one even if the trace has no workers.
static uint64_t *name_workers(const struct trace *trace) {
    uint64_t *names = g_new0(uint64_t, trace->workers->len + 1);
    for (guint i = 1; i < trace->workers->len; i++) {
        const struct trace_worker *worker = trace_worker(trace, i);
        names[i] = name_of_child(names[MAX(worker->parent, 0)], worker->ordinal);
    }
    return names;
}

static void add_event(GArray *beats, const struct trace *trace, const struct trace_event *event) {
    struct beat *latest = beats->len ? &g_array_index(beats, struct beat, beats->len - 1) : NULL;
    uint32_t value = choice_value(event->choice);
    if (choice_kind(event->choice) == CHOICE_WORKER) {
        struct beat beat = {
            .role = event->worker,
            .operation = names_find_operation(trace_operation(trace, event->step.operation)),
            .flags = (event->flags & EVENT_PREEMPTS ? BEAT_PREEMPTS : 0) |
                     (event->flags & EVENT_TIMED_OUT ? BEAT_EARLY : 0),
        };
        g_array_append_val(beats, beat);
    } else if (latest && choice_kind(event->choice) == CHOICE_WAITER) {
        latest->waiter = value;
    } else if (latest && choice_kind(event->choice) == CHOICE_SPURIOUS && value) {
        latest->flags |= BEAT_SPURIOUS;
    }
}

struct schedule *schedule_from_trace(const struct trace *trace) {
    struct schedule *schedule = schedule_new(run_copy_choices(NULL, 0), trace->removals);
    g_autofree uint64_t *names = name_workers(trace);
    for (guint i = 0; i < CLAMP(trace->workers->len, 1, MAX_ROLES); i++)
        g_array_append_vals(schedule->roles, &(struct role){.name = names[i]}, 1);
    for (guint i = 0; i < MIN(trace->events->len, MAX_BEATS); i++)
        add_event(schedule->beats, trace, trace_event(trace, i));
    sort_roles(schedule);
    return schedule;
}

GArray *schedule_pins_from_trace(const struct trace *trace) {
    GArray *pins = g_array_new(false, false, sizeof(struct pin));
    g_autofree uint64_t *names = name_workers(trace);
    g_autofree uint64_t *asked = g_new0(uint64_t, trace->workers->len + 1);
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event(trace, i);
        if (choice_kind(event->choice) != CHOICE_DATA)
            continue;
        struct pin pin = {.worker = names[event->worker],
                          .source = SOURCE_CHOOSE,
                          .ordinal = asked[event->worker]++,
                          .value = choice_value(event->choice)};
        g_array_append_val(pins, pin);
    }
    return pins;
}

struct schedule *schedule_ref(struct schedule *schedule) {
    return g_rc_box_acquire(schedule);
}

static void clear(void *box) {
    struct schedule *schedule = box;
    g_array_unref(schedule->roles);
    g_array_unref(schedule->beats);
    g_array_unref(schedule->choices);
    g_array_unref(schedule->removals);
}

void schedule_unref(struct schedule *schedule) {
    g_rc_box_release_full(schedule, clear);
}

void schedule_write_script(const struct schedule *schedule, const GArray *beats,
                           struct script *script) {
    script->role_count = schedule->roles->len;
    script->beat_count = beats->len;
    for (guint i = 0; i < schedule->roles->len; i++) {
        script->roles[i] = *schedule_role(schedule, i);
        script->roles[i].first_beat = NO_BEAT;
    }
    for (guint i = beats->len; i-- > 0;) {
        struct beat beat = g_array_index(beats, struct beat, i);
        beat.next = script->roles[beat.role].first_beat;
        script->roles[beat.role].first_beat = i;
        script->beats[i] = beat;
    }
}
