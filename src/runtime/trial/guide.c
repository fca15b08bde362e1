#include "runtime/trial/guide.h"

#include "runtime/trial/marks.h"
#include "runtime/trial/take.h"

#include <stdlib.h>

enum {
    MOST_INSERTIONS = 32, // in a row, after which the worker may be waiting for a later beat
    LONGEST_CHAIN = 4,    // of workers that wait for each other
};

static const struct script *const script = &((struct job *)LAYOUT_JOB)->trial.script;

// The last part belongs to every worker that the script does not know.
static struct part {
    uint32_t next_beat;
    uint32_t seat, serial; // the seat is NO_SEAT until the worker exists
} parts[MAX_ROLES + 1];

static struct part *part_at[MAX_SEATS];
static uint32_t cursor, insertions, most_skipped;

void guide_add_worker(const struct worker *worker) {
    const struct role *role = bsearch(&(struct role){.name = worker->name}, script->roles,
                                      script->role_count, sizeof *role, role_compare);
    struct part *part = &parts[role ? role - script->roles : script->role_count];
    part->seat = worker_seat(worker);
    part->serial = worker->serial;
    part_at[part->seat] = part;
}

void guide_begin_run(uint32_t lookahead) {
    most_skipped = lookahead;
    for (uint32_t i = 0; i < script->role_count; i++)
        parts[i] = (struct part){script->roles[i].first_beat, NO_SEAT, 0};
    parts[script->role_count].next_beat = NO_BEAT;
    cursor = insertions = 0;
    guide_add_worker(workers);
}

static bool has_finished(const struct part *part) {
    return part->seat != NO_SEAT && (!seats_has(&engine_sets.live, part->seat) ||
                                     workers[part->seat].serial != part->serial);
}

uint32_t guide_progress(void) {
    for (; cursor < script->beat_count; cursor++) {
        const struct part *part = &parts[script->beats[cursor].role];
        if (part->next_beat <= cursor && !has_finished(part))
            break;
    }
    return cursor;
}

static uint32_t position_of(uint32_t seat) {
    return trial->question.unmarked ? 0 : marks_position(seat);
}

static bool matches(const struct beat *beat, uint32_t seat) {
    const struct step *step = &workers[seat].step;
    return beat->operation == step->operation && (!beat->site || beat->site == step->site) &&
           beat->position == position_of(seat);
}

// Skips the beats of operations that are removed or over, and any before a match that is near.
// Returns whether there were any.
static bool align(uint32_t seat) {
    uint32_t *next = &part_at[seat]->next_beat, before = *next, position = position_of(seat);
    while (*next != NO_BEAT && script->beats[*next].position < position)
        *next = script->beats[*next].next;
    uint32_t index = *next;
    for (uint32_t skipped = 0; index != NO_BEAT && skipped <= most_skipped; skipped++) {
        if (matches(&script->beats[index], seat)) {
            *next = index;
            break;
        }
        index = script->beats[index].next;
    }
    return *next != before;
}

uint32_t guide_find_holder(uint32_t seat, const struct seats *willing) {
    const struct worker *worker = &workers[seat];
    for (int links = 0; links < LONGEST_CHAIN && worker->queue; links++) {
        int32_t id = host.holder(worker);
        worker = id ? worker_find(id) : NULL;
        if (!worker)
            break;
        if (seats_has(willing, worker_seat(worker)))
            return worker_seat(worker);
    }
    return NO_SEAT;
}

static bool can_follow(uint32_t seat, const struct seats *enabled, const struct seats *willing) {
    uint32_t next = part_at[seat]->next_beat;
    return next != NO_BEAT &&
           seats_has(script->beats[next].flags & BEAT_EARLY ? enabled : willing, seat);
}

static uint32_t next_in_line(const struct seats *enabled, const struct seats *willing) {
    uint32_t first = NO_SEAT, earliest = NO_BEAT;
    FOR_EACH_SEAT (seat, enabled) {
        if (part_at[seat]->next_beat < earliest && can_follow(seat, enabled, willing)) {
            earliest = part_at[seat]->next_beat;
            first = seat;
        }
    }
    return first;
}

uint32_t guide_pick(const struct seats *enabled, const struct seats *willing) {
    while (guide_progress() < script->beat_count) {
        uint32_t seat = parts[script->beats[cursor].role].seat;
        if (seat != NO_SEAT && align(seat))
            continue;
        if (seat != NO_SEAT && !can_follow(seat, enabled, willing)) {
            seat = guide_find_holder(seat, willing);
            if (seat != NO_SEAT)
                return seat;
        }
        if (seat != NO_SEAT)
            return seat;
        seat = next_in_line(enabled, willing);
        if (seat == NO_SEAT || !align(seat))
            return seat;
    }
    return NO_SEAT;
}

const struct beat *guide_take(uint32_t seat) {
    align(seat);
    uint32_t *next = &part_at[seat]->next_beat;
    if (*next == NO_BEAT)
        return NULL;
    const struct beat *beat = &script->beats[*next];
    bool is_match = matches(beat, seat);
    if (is_match || ++insertions > MOST_INSERTIONS ||
        operation_gives_way(workers[seat].step.operation)) {
        *next = beat->next;
        insertions = 0;
    }
    return is_match ? beat : NULL;
}
