// Each pass lists one kind of blemish in the best run, and edits its script to do without some.
// What no edit reaches, such as another worker in the same part, a random search nearby may.
#include "tool/minimize/switches.h"

#include "tool/minimize/delta.h"

enum {
    FEW_DISRUPTIONS = 3, // most bugs need no more, so those bounds are searched first
    BOUNDED_RUNS = 500,
    NEARBY_RUNS = 6000,
    SEARCH_SHARE = 16, // one search may take this fraction of the effort that is left
    LONGEST_MOVE = 8,  // in turns
};

#define ODD (BEAT_EARLY | BEAT_SPURIOUS)

struct editor {
    struct lab *lab;
    GArray *marks; // of uint32_t: the elements of this pass, each a beat or a role
    GArray *beats; // of struct beat: the script being edited
};

#define mark_at(editor, index) g_array_index((editor)->marks, uint32_t, index)
#define edited(editor, index) (&g_array_index((editor)->beats, struct beat, index))

static void begin_edit(struct editor *editor) {
    const GArray *beats = editor->lab->best->beats;
    g_array_append_vals(g_array_set_size(editor->beats, 0), beats->data, beats->len);
}

static bool improve(struct lab *lab, const struct schedule *basis, const GArray *beats,
                    struct question question) {
    SCOPED(schedule) simpler = lab_try(lab, basis, beats, question);
    if (simpler)
        lab_adopt(lab, simpler);
    return simpler;
}

static bool try_edit_of(struct editor *editor, const struct schedule *basis) {
    struct lab *lab = editor->lab;
    return improve(lab, basis, editor->beats,
                   (struct question){.method = METHOD_GUIDED, .runs = 1, .bound = lab->best->cost});
}

static bool try_edit(struct editor *editor) {
    return try_edit_of(editor, editor->lab->best);
}

static guint list_flagged(struct editor *editor, uint8_t flags) {
    const struct schedule *best = editor->lab->best;
    g_array_set_size(editor->marks, 0);
    for (uint32_t i = 0; i < best->beats->len; i++)
        if (schedule_beat(best, i)->flags & flags)
            g_array_append_val(editor->marks, i);
    return editor->marks->len;
}

static guint list_oddities(void *editor) {
    return list_flagged(editor, ODD);
}

static bool try_without_oddities(void *context, guint first, guint end) {
    struct editor *editor = context;
    begin_edit(editor);
    for (guint i = first; i < end; i++)
        edited(editor, mark_at(editor, i))->flags &= ~ODD;
    return try_edit(editor);
}

static guint list_preemptions(void *editor) {
    return list_flagged(editor, BEAT_PREEMPTS);
}

static bool try_without_preemptions(void *context, guint first, guint end) {
    struct editor *editor = context;
    begin_edit(editor);
    for (guint i = first; i < end; i++)
        if (mark_at(editor, i) > 0)
            edited(editor, mark_at(editor, i) - 1)->flags |= BEAT_RUNS_ON;
    return try_edit(editor);
}

// The roles that take a step, in the order of their first.
static guint list_roles(void *context) {
    struct editor *editor = context;
    const struct schedule *best = editor->lab->best;
    g_autofree bool *seen = g_new0(bool, best->roles->len);
    g_array_set_size(editor->marks, 0);
    for (guint i = 0; i < best->beats->len; i++) {
        uint32_t role = schedule_beat(best, i)->role;
        if (!seen[role] && schedule_role(best, role)->serial)
            g_array_append_val(editor->marks, role);
        seen[role] = true;
    }
    return editor->marks->len;
}

// A worker with no beats runs only when others wait for it.
static bool try_without_roles(void *context, guint first, guint end) {
    struct editor *editor = context;
    const struct schedule *best = editor->lab->best;
    g_autofree bool *dropped = g_new0(bool, best->roles->len);
    for (guint i = first; i < end; i++)
        dropped[mark_at(editor, i)] = true;
    g_array_set_size(editor->beats, 0);
    for (guint i = 0; i < best->beats->len; i++)
        if (!dropped[schedule_beat(best, i)->role])
            g_array_append_vals(editor->beats, schedule_beat(best, i), 1);
    return try_edit(editor);
}

// A turn is the beats that one worker takes in a row. The last mark is the end of the last turn.
static guint list_turns(void *context) {
    struct editor *editor = context;
    const struct schedule *best = editor->lab->best;
    g_array_set_size(editor->marks, 0);
    for (uint32_t i = 0; i < best->beats->len; i++)
        if (i == 0 || schedule_beat(best, i)->role != schedule_beat(best, i - 1)->role)
            g_array_append_val(editor->marks, i);
    return g_array_append_val(editor->marks, best->beats->len)->len - 1;
}

static bool try_without_turns(void *context, guint first, guint end) {
    struct editor *editor = context;
    begin_edit(editor);
    g_array_remove_range(editor->beats, mark_at(editor, first),
                         mark_at(editor, end) - mark_at(editor, first));
    return try_edit(editor);
}

static int compare_ranks(const void *a, const void *b, void *ranks) {
    return order_of(((uint32_t *)ranks)[((const struct beat *)a)->role],
                    ((uint32_t *)ranks)[((const struct beat *)b)->role]);
}

// Gives each worker a single turn in a stretch, at the place of its first one or of its last.
static bool try_gathering(struct editor *editor, guint first, guint end, bool at_last) {
    const struct schedule *best = editor->lab->best;
    g_autofree uint32_t *ranks = g_new0(uint32_t, best->roles->len);
    bool recurs = false;
    for (guint i = first; i < end; i++) {
        uint32_t *rank = &ranks[schedule_beat(best, mark_at(editor, i))->role];
        recurs |= *rank != 0;
        if (!*rank || at_last)
            *rank = i + 1;
    }
    if (!recurs)
        return false;
    begin_edit(editor);
    g_qsort_with_data(edited(editor, mark_at(editor, first)),
                      (int)(mark_at(editor, end) - mark_at(editor, first)), sizeof(struct beat),
                      compare_ranks, ranks);
    return try_edit(editor);
}

static bool try_without_switches(void *editor, guint first, guint end) {
    return try_gathering(editor, first, end, false) || try_gathering(editor, first, end, true);
}

static uint32_t role_of_turn(const struct editor *editor, guint turn) {
    return schedule_beat(editor->lab->best, mark_at(editor, turn))->role;
}

// Joins single turns to the same worker's next, which halving may have kept apart.
static bool join_turns(struct editor *editor) {
    bool joined = false;
    for (guint turn = 0, count = list_turns(editor); turn < count && !editor->lab->is_over;) {
        guint next = turn + 1;
        while (next < MIN(count, turn + LONGEST_MOVE) &&
               role_of_turn(editor, next) != role_of_turn(editor, turn))
            next++;
        if (next < count && try_without_switches(editor, turn, next + 1)) {
            count = list_turns(editor);
            joined = true;
        } else {
            turn++;
        }
    }
    return joined;
}

// The harm is often done long before it shows, and a binary search finds when in very few runs. The
// first try is with no script at all.
static void drop_ending(struct editor *editor) {
    SCOPED(schedule) whole = schedule_ref(editor->lab->best);
    for (guint low = 0, high = whole->beats->len, kept = 0; low < high; kept = (low + high) / 2) {
        g_array_append_vals(g_array_set_size(editor->beats, 0), whole->beats->data, kept);
        if (try_edit_of(editor, whole))
            high = kept;
        else
            low = kept + 1;
    }
}

static bool search_nearby(struct lab *lab, uint32_t runs, struct cost bound) {
    return improve(lab, lab->best, lab->best->beats,
                   (struct question){.method = METHOD_NEARBY,
                                     .runs = runs,
                                     .effort = 1 + (lab->most_effort - lab->effort) / SEARCH_SHARE,
                                     .bound = bound});
}

static void search_few_disruptions(struct lab *lab) {
    for (uint64_t most = 0; most <= FEW_DISRUPTIONS && most < lab->best->cost.disruptions; most++)
        search_nearby(lab, BOUNDED_RUNS, (struct cost){most, 0, UINT64_MAX});
}

static bool edit(struct editor *editor) {
    static const struct delta passes[] = {
        {list_oddities, try_without_oddities}, {list_roles, try_without_roles},
        {list_turns, try_without_switches},    {list_preemptions, try_without_preemptions},
        {list_turns, try_without_turns},
    };
    bool changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        changed |= delta_reduce(editor->lab, &passes[i], editor);
    return join_turns(editor) || changed;
}

bool switches_shrink(struct lab *lab) {
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) beats = g_array_new(false, false, sizeof(struct beat));
    struct editor editor = {lab, marks, beats};
    struct cost before = lab->best->cost;
    drop_ending(&editor);
    search_few_disruptions(lab);
    while (edit(&editor) || search_nearby(lab, NEARBY_RUNS, lab->best->cost))
        continue;
    return cost_is_less(&lab->best->cost, &before);
}
