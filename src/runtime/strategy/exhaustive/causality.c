#include "runtime/strategy/exhaustive/causality.h"

enum { WORD_SLOT_BITS = 18 };

uint32_t clock_width;
lanes *deed_clocks;

// The last marks on each word, each plus one. A run uses as few slots as it can.
static struct word {
    uintptr_t address;
    uint64_t run;
    uint32_t last, last_write;
} * words;
static uint64_t run;
static uint32_t slot_bits;

static uint16_t previous_sweeps[MAX_DEEDS]; // each plus one

static struct word *word_of(uintptr_t object) {
    uintptr_t address = align_down(object, WORD_BYTES);
    for (uint64_t slot = address * HASH_SPREAD >> (64 - slot_bits);;
         slot = (slot + 1) & ((1U << slot_bits) - 1)) {
        struct word *word = &words[slot];
        if (word->run != run)
            *word = (struct word){.address = address, .run = run};
        if (word->address == address)
            return word;
    }
}

static void link_marks(const struct deed *deed, bool was_taken) {
    for (uint32_t i = deed->first_mark; i < deed->end_mark; i++) {
        struct mark *mark = &history.marks[i];
        struct word *word = word_of(mark->touch.object);
        mark->previous = word->last;
        mark->previous_write = word->last_write;
        if (was_taken)
            word->last = i + 1;
        if (was_taken && mark->touch.access == ACCESS_WRITE)
            word->last_write = i + 1;
    }
}

INLINE bool is_in(struct view view, uint32_t position) {
    return position < view.limit || (view.rest && clock_includes(view.rest, position));
}

static uint16_t found[MAX_DEEDS + 1];

INLINE uint32_t insert(uint32_t count, uint32_t position) {
    uint32_t place = count;
    while (place > 0 && found[place - 1] < position)
        place--;
    if (place > 0 && found[place - 1] == position)
        return count;
    for (uint32_t i = count; i > place; i--)
        found[i] = found[i - 1];
    found[place] = position;
    return count + 1;
}

// A step that only read this time may write the next. That changes nothing so long as the steps
// that it conflicts with have the same bytes.
INLINE uint32_t add_conflicts(const struct deed *deed, const struct mark *own, struct view view,
                              uint32_t count) {
    const struct touch *touch = &own->touch;
    bool writes = touch->access == ACCESS_WRITE;
    for (const struct mark *mark = own;;) {
        uint32_t link = writes ? mark->previous : mark->previous_write;
        if (!link)
            return count;
        mark = &history.marks[link - 1];
        if (mark->deed == own->deed || !is_in(view, mark->deed) ||
            !touch_conflicts(touch, &mark->touch))
            continue;
        count = insert(count, mark->deed);
        bool is_covered = mark->touch.object <= touch->object &&
                          mark->touch.object + mark->touch.size >= touch->object + touch->size;
        if (UNLIKELY(!is_covered && deed->operation == OP_COMPARE))
            history_distrust(deed);
        if (is_covered && mark->touch.access == ACCESS_WRITE)
            return count;
    }
}

INLINE uint32_t find_conflicts(const struct deed *deed, struct view view) {
    uint32_t count = 0, own = deed - history.deeds;
    if (UNLIKELY(deed->flags & (DEED_SWEEPS | DEED_EXITS))) {
        for (uint32_t position = lesser(own, history.count); position-- > 0;) {
            const struct deed *other = &history.deeds[position];
            if (!is_in(view, position) || (deed_is_local(other) && !(deed->flags & DEED_SWEEPS)))
                continue;
            found[count++] = position;
            if (other->flags & DEED_SWEEPS)
                break;
        }
        return count;
    }
    for (uint32_t i = deed->first_mark; i < deed->end_mark; i++)
        count = add_conflicts(deed, &history.marks[i], view, count);
    for (uint32_t link = previous_sweeps[own]; UNLIKELY(link); link = previous_sweeps[link - 1])
        if (is_in(view, link - 1) && history_conflict(deed, &history.deeds[link - 1]))
            return insert(count, link - 1);
    return count;
}

uint32_t causality_conflicts(const struct deed *deed, struct view view,
                             const uint16_t **positions) {
    *positions = found;
    return find_conflicts(deed, view);
}

void causality_prerequisites(const struct deed *deed, lanes *clock) {
    clock_copy(clock, clock_of(deed->previous - 1));
    if (deed->cause)
        clock_join(clock, clock_of(deed->cause - 1));
}

void causality_analyse(void) {
    if (UNLIKELY(!words)) {
        words = layout_reserve(sizeof *words << WORD_SLOT_BITS);
        deed_clocks = layout_reserve((size_t)MAX_DEEDS * CLOCK_VECTORS * sizeof(lanes));
    }
    run++;
    slot_bits = 65 - __builtin_clzl(history.mark_count | 15);
    slot_bits = lesser(slot_bits, WORD_SLOT_BITS);
    clock_width = (history.workers + LANES - 1) / LANES;
    memset(clock_of(0), 0, clock_width * sizeof(lanes));
    clock_of(0)[0][0] = 1;
    uint32_t last_sweep = 0;
    for (uint32_t position = 1; position < history.end; position++) {
        struct deed *deed = &history.deeds[position];
        previous_sweeps[position] = last_sweep;
        link_marks(deed, position < history.count);
        if (position >= history.count)
            continue;
        lanes *clock = clock_of(position);
        causality_prerequisites(deed, clock);
        uint32_t count = find_conflicts(deed, (struct view){position, NULL});
        deed->is_inevitable = true;
        for (uint32_t i = 0; i < count; i++) {
            if (!clock_includes(clock, found[i])) {
                clock_join(clock, clock_of(found[i]));
                deed->is_inevitable = false;
            }
        }
        // As one vector, since the next step is likely to load it as one.
        static const lanes indexes = {0, 1, 2, 3, 4, 5, 6, 7};
        lanes own = (indexes == (int16_t)(deed->worker % LANES)) & (int16_t)(position + 1);
        clock[deed->worker / LANES] = lanes_join(clock[deed->worker / LANES], own);
        if (UNLIKELY(deed->flags & (DEED_SWEEPS | DEED_EXITS)))
            last_sweep = position + 1;
    }
}
