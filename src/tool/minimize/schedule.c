#include "tool/minimize/schedule.h"

#include "tool/launch/run.h"

static int compare_roles(const void *a, const void *b) {
    return order_of(((const struct role *)a)->name, ((const struct role *)b)->name);
}

// Beats arrive with serial numbers for roles.
static void sort_roles(struct schedule *schedule) {
    guint count = schedule->roles->len;
    for (guint i = 0; i < count; i++)
        schedule_role(schedule, i)->serial = i;
    g_array_sort(schedule->roles, compare_roles);
    g_autofree uint32_t *places = g_new(uint32_t, count);
    for (guint i = 0; i < count; i++)
        places[schedule_role(schedule, i)->serial] = i;
    for (guint i = 0; i < schedule->beats->len; i++) {
        struct beat *beat = schedule_beat(schedule, i);
        beat->role = places[MIN(beat->role, count - 1)];
    }
}

struct schedule *schedule_copy(const struct job *job) {
    const struct script *take = &job->trial.take;
    struct schedule *schedule = g_new(struct schedule, 1);
    *schedule = (struct schedule){
        .roles = g_array_new(false, false, sizeof(struct role)),
        .beats = g_array_new(false, false, sizeof(struct beat)),
        .choices = run_copy_choices(job->choices, job->outcome.choice_count),
        .cost = job->trial.answer.cost,
    };
    g_array_append_vals(schedule->roles, take->roles, CLAMP(take->role_count, 1, MAX_ROLES));
    g_array_append_vals(schedule->beats, take->beats, MIN(take->beat_count, MAX_BEATS));
    sort_roles(schedule);
    return schedule;
}

void schedule_free(struct schedule *schedule) {
    g_array_unref(schedule->roles);
    g_array_unref(schedule->beats);
    g_array_unref(schedule->choices);
    g_free(schedule);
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
