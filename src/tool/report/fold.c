#include "tool/report/fold.h"

#include <xxhash.h>

// An anchor is a row with a worth of its own, which falls off with the distance from it. Of several
// anchors of a kind, the later are worth more.
enum {
    END_WORTH = 40,
    ENDING_WORTH = 30, // what leads up to the end, which is often only a check of the damage
    PREEMPTION_WORTH = 36,
    RELEVANT_WORTH = 38,
    RANK_COST = 2,
    NEW_COST = 1,        // for each row of distance that shows something new
    NEARBY_COST = 3,     // for each row of distance, to a row that repeats or from a relevant one
    LONGEST_REPEAT = 12, // of a longer stretch of repeats, only the ends are ever shown
    REPEAT_MARGIN = 2,
    HIDDEN = INT32_MIN,
};

struct candidate {
    struct row row;
    int32_t worth;
    bool is_chosen;
};

#define candidate_at(candidates, index) (&g_array_index(candidates, struct candidate, index))

static uint64_t identity_of(const struct act *act) {
    const struct trace_event *event = act->event;
    uint64_t parts[] = {act->kind,
                        act->operation,
                        act->worker,
                        act->step->site,
                        act->step->object,
                        act->step->label,
                        event->value,
                        event->states,
                        event->flags & EVENT_TIMED_OUT,
                        act->kind == ACT_CHOICE ? event->choice : 0};
    return XXH3_64bits(parts, sizeof parts);
}

// That a worker ends, or waits for one to, is plain from the steps that follow.
static bool is_worth_a_row(const struct act *act) {
    return act->kind != ACT_ENDS && !(act->kind == ACT_BLOCKED &&
                                      (act->operation == OP_JOIN || act->operation == OP_RECEIVE ||
                                       act->operation == OP_SETTLE));
}

static bool extends(const struct row *row, const struct act *act) {
    const struct act *last = row->last;
    if (last->kind != ACT_STEP || act->kind != ACT_STEP || last->worker != act->worker)
        return false;
    if (last->operation == act->operation &&
        (act->operation == OP_CREATE || act->operation == OP_JOIN))
        return !((act->event->flags | last->event->flags) & (EVENT_TIMED_OUT | EVENT_INTERRUPTED));
    return identity_of(last) == identity_of(act);
}

static GArray *list_candidates(const struct timeline *timeline) {
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timeline->acts->len; i++) {
        const struct act *act = timeline_act(timeline, i);
        if (!is_worth_a_row(act))
            continue;
        struct row *row =
            candidates->len ? &candidate_at(candidates, candidates->len - 1)->row : NULL;
        if (row && extends(row, act)) {
            row->last = act;
            row->count++;
            continue;
        }
        bool repeats = !g_hash_table_add(seen, (void *)identity_of(act));
        g_array_append_vals(candidates,
                            &(struct candidate){.row = {act, act, act->number > 0, repeats}}, 1);
    }
    return candidates;
}

static bool is_word(char character) {
    return g_ascii_isalnum(character) || character == '_';
}

// By the last member in its name, which is how the source would refer to it.
static bool is_named_in(const char *text, const char *object) {
    const char *member = strrchr(object, '.') ? strrchr(object, '.') + 1 : object;
    g_autofree char *word = g_strndup(member, strcspn(member, "[#+"));
    if (!g_ascii_isalpha(*word))
        return false;
    for (const char *found = text; (found = strstr(found, word)); found++)
        if ((found == text || !is_word(found[-1])) && !is_word(found[strlen(word)]))
            return true;
    return false;
}

// For each object, whether the failure is about it.
static bool *find_relevant(const struct trace *trace) {
    bool *relevant = g_new0(bool, trace->objects->len);
    for (guint i = 1; i < trace->objects->len; i++)
        relevant[i] = is_named_in(trace->failure.source, trace_object(trace, i)) ||
                      is_named_in(trace->failure.message, trace_object(trace, i));
    for (guint i = 0; i < trace->workers->len && trace->failure.worker == NO_WORKER; i++)
        relevant[trace_worker(trace, i)->pending.object] = true;
    relevant[0] = false;
    return relevant;
}

// Spreads the worth of anchors in one direction. `wide` ones reach past any number of repeats.
static void spread(GArray *candidates, const int32_t *wide, const int32_t *narrow, bool backwards) {
    int32_t far = HIDDEN / 2, near = HIDDEN / 2;
    for (guint n = 0; n < candidates->len; n++) {
        guint i = backwards ? candidates->len - 1 - n : n;
        struct candidate *candidate = candidate_at(candidates, i);
        far = MAX(far - (candidate->row.repeats ? 0 : NEW_COST), wide[i]);
        near = MAX(near - NEARBY_COST, MAX(wide[i], narrow[i]));
        int32_t worth = candidate->row.repeats ? near - NEARBY_COST : MAX(far, near);
        candidate->worth = backwards ? worth : MAX(candidate->worth, worth);
    }
}

// What a preempted worker does when it runs again is as telling as where it stopped.
static void share_with_resumptions(const struct trace *trace, GArray *candidates, int32_t *wide) {
    g_autofree guint *stops = g_new0(guint, trace->workers->len);
    for (guint i = 0; i < candidates->len; i++) {
        const struct act *act = candidate_at(candidates, i)->row.first;
        if (stops[act->worker])
            wide[i] = MAX(wide[i], wide[stops[act->worker] - 1]);
        stops[act->worker] = act->kind == ACT_PREEMPTED ? i + 1 : 0;
    }
}

static void anchor_witnesses(const struct timeline *timeline, GArray *candidates, int32_t *wide) {
    for (guint i = 0; i < timeline->trace->witnesses->len; i++) {
        const struct act *act = timeline_find_witness(timeline, trace_witness(timeline->trace, i));
        for (guint j = 0; act && j < candidates->len; j++) {
            struct row *row = &candidate_at(candidates, j)->row;
            if (row->first <= act && act <= row->last) {
                row->repeats = false;
                wide[j] = END_WORTH;
            }
        }
    }
}

static void appraise(const struct timeline *timeline, GArray *candidates) {
    const struct trace *trace = timeline->trace;
    g_autofree bool *relevant = find_relevant(trace);
    g_autofree int32_t *wide = g_new(int32_t, candidates->len),
                       *narrow = g_new(int32_t, candidates->len);
    int32_t preemption = PREEMPTION_WORTH, touch = RELEVANT_WORTH, culprit = RELEVANT_WORTH;
    for (guint i = candidates->len; i--;) {
        const struct row *row = &candidate_at(candidates, i)->row;
        wide[i] = narrow[i] = HIDDEN / 2;
        if (i == candidates->len - 1)
            wide[i] = ENDING_WORTH;
        else if (row->first->kind == ACT_PREEMPTED && !row->repeats)
            wide[i] = preemption -= RANK_COST;
        else if (relevant[row->first->step->object] && !row->repeats)
            narrow[i] = touch -= RANK_COST;
        else if ((int32_t)row->first->worker == trace->failure.worker)
            narrow[i] = culprit -= 2 * RANK_COST;
    }
    narrow[candidates->len - 1] = END_WORTH;
    anchor_witnesses(timeline, candidates, wide);
    share_with_resumptions(trace, candidates, wide);
    spread(candidates, wide, narrow, true);
    spread(candidates, wide, narrow, false);
}

static void hide_loops(GArray *candidates) {
    for (guint begin = 0, end = 0; begin < candidates->len; begin = ++end) {
        while (end < candidates->len && candidate_at(candidates, end)->row.repeats)
            end++;
        if (end - begin > LONGEST_REPEAT)
            for (guint i = begin; i < end - REPEAT_MARGIN; i++)
                candidate_at(candidates, i)->worth = HIDDEN;
    }
}

static int by_worth(const void *a, const void *b) {
    const struct candidate *first = *(struct candidate *const *)a,
                           *second = *(struct candidate *const *)b;
    if (first->worth != second->worth)
        return first->worth > second->worth ? -1 : 1;
    return first > second ? -1 : first < second;
}

// A gap takes a row too, so choosing a candidate costs from none to two.
static void choose(GArray *candidates, size_t height) {
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++)
        if (candidate_at(candidates, i)->worth != HIDDEN)
            g_ptr_array_add(ranked, candidate_at(candidates, i));
    g_ptr_array_sort(ranked, by_worth);
    const struct candidate *first = candidate_at(candidates, 0),
                           *last = first + candidates->len - 1;
    size_t rows = 1;
    for (guint i = 0; i < ranked->len; i++) {
        struct candidate *candidate = ranked->pdata[i];
        size_t cost = (candidate != first && !candidate[-1].is_chosen) +
                      (candidate != last && !candidate[1].is_chosen);
        candidate->is_chosen = rows + cost <= height;
        rows += candidate->is_chosen ? cost : 0;
    }
}

GArray *fold_timeline(const struct timeline *timeline, size_t height) {
    g_autoptr(GArray) candidates = list_candidates(timeline);
    bool all_fit = candidates->len <= height;
    if (!all_fit) {
        appraise(timeline, candidates);
        hide_loops(candidates);
        choose(candidates, height);
    }
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    struct row gap = {.repeats = true};
    for (guint i = 0; i <= candidates->len; i++) {
        const struct candidate *candidate =
            i < candidates->len ? candidate_at(candidates, i) : NULL;
        if (candidate && !all_fit && !candidate->is_chosen) {
            gap.count += candidate->row.count;
            gap.repeats &= candidate->row.repeats;
            continue;
        }
        if (gap.count)
            g_array_append_val(rows, gap);
        gap = (struct row){.repeats = true};
        if (candidate)
            g_array_append_val(rows, candidate->row);
    }
    return rows;
}
