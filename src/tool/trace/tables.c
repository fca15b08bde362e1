#include "tool/trace/tables.h"

#include "tool/base/text.h"
#include "tool/symbols/source.h"

#include <inttypes.h>

// Objects below this are numbers, such as a signal's, and not addresses.
enum { LOWEST_ADDRESS = 4096 };

#define DESCRIPTOR_OBJECT (WORKER_OBJECT << 1)
#define SIGNAL_OBJECT (WORKER_OBJECT << 2)

struct tables {
    struct trace *trace;
    struct symbols *symbols;
    struct objects *names;
    struct module executable;
    GHashTable *frames;           // from a return address to a GArray of its frames' indices
    GHashTable *stacks;           // from the bytes of return addresses to an index
    GPtrArray *addresses;         // for each of the trace's stacks, its struct stack *
    GHashTable *sites;            // from an address to an index
    GHashTable *objects, *labels; // from an interned string to an index
    GHashTable *stepped;          // the names of the variables that hold steps' objects
    uint32_t operations[OPERATION_COUNT];
    const struct story *story;
    uint32_t story_stacks[MAX_STACKS];
};

static uint32_t append(GArray *table, const void *entry) {
    return g_array_append_vals(table, entry, 1)->len - 1;
}

static uint32_t recall(GHashTable *known, const void *key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
}

static uint32_t remember(GHashTable *known, void *key, uint32_t index) {
    g_hash_table_insert(known, key, GUINT_TO_POINTER(index));
    return index;
}

static GArray *new_indices(void) {
    return g_array_new(false, false, sizeof(uint32_t));
}

struct tables *tables_open(struct trace *trace, GArray *modules, const struct story *story) {
    struct tables *tables = g_new(struct tables, 1);
    *tables = (struct tables){
        .trace = trace,
        .symbols = symbols_open(modules),
        .frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .stacks =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .labels = g_hash_table_new(NULL, NULL),
        .story = story,
        .addresses = g_ptr_array_new_with_free_func(g_free),
        .stepped = g_hash_table_new(NULL, NULL),
        .sites = g_hash_table_new(NULL, NULL),
        .objects = g_hash_table_new(NULL, NULL),
    };
    tables->names = objects_open(tables->symbols, story);
    g_ptr_array_add(tables->addresses, NULL);
    if (modules->len)
        tables->executable = g_array_index(modules, struct module, 0);
    append(trace->operations, &(const char *){""});
    append(trace->objects, &(const char *){""});
    append(trace->labels, &(const char *){""});
    append(trace->frames, &(struct frame){.function = "", .file = "", .module = ""});
    append(trace->stacks, &(GArray *){new_indices()});
    append(trace->sites, &(struct trace_site){0});
    return tables;
}

void tables_close(struct tables *tables) {
    objects_close(tables->names);
    g_ptr_array_unref(tables->addresses);
    g_hash_table_unref(tables->stepped);
    symbols_close(tables->symbols);
    g_hash_table_unref(tables->frames);
    g_hash_table_unref(tables->stacks);
    g_hash_table_unref(tables->sites);
    g_hash_table_unref(tables->objects);
    g_hash_table_unref(tables->labels);
    g_free(tables);
}

static const GArray *frames_at(struct tables *tables, uintptr_t address) {
    GArray *indices = g_hash_table_lookup(tables->frames, (void *)address);
    if (indices)
        return indices;
    GArray *frames = tables->trace->frames;
    uint32_t index = frames->len;
    symbols_frames(tables->symbols, address, frames);
    for (indices = new_indices(); index < frames->len; index++)
        append(indices, &index);
    g_hash_table_insert(tables->frames, (void *)address, indices);
    return indices;
}

uint32_t tables_stack(struct tables *tables, const struct stack *stack) {
    uint32_t depth = MIN(stack->depth, MAX_FRAMES);
    if (!depth)
        return 0;
    g_autoptr(GBytes) key = g_bytes_new(stack->frames, depth * sizeof *stack->frames);
    uint32_t index = recall(tables->stacks, key);
    if (index)
        return index;
    GArray *indices = new_indices();
    for (uint32_t i = 0; i < depth; i++) {
        // Like the runtime's, the library's frames only stand between the user's.
        if (symbols_is_heddle(tables->symbols, stack->frames[i]))
            continue;
        const GArray *more = frames_at(tables, stack->frames[i]);
        g_array_append_vals(indices, more->data, more->len);
    }
    if (!indices->len) {
        g_array_unref(indices);
        return 0;
    }
    g_ptr_array_add(tables->addresses, g_memdup2(stack, sizeof *stack));
    return remember(tables->stacks, g_bytes_ref(key), append(tables->trace->stacks, &indices));
}

uint32_t tables_story_stack(struct tables *tables, uint32_t index) {
    if (!index || index >= MAX_STACKS)
        return 0;
    if (!tables->story_stacks[index])
        tables->story_stacks[index] = tables_stack(tables, &tables->story->stacks[index]);
    return tables->story_stacks[index];
}

const char *tables_story_text(const struct tables *tables, uint32_t offset) {
    if (!offset || offset >= TEXT_BYTES)
        return "";
    g_autofree char *text =
        g_strndup(tables->story->text + offset, MIN(TEXT_BYTES - offset, MESSAGE_BYTES));
    return text_intern(text);
}

uint32_t tables_label(struct tables *tables, const char *text) {
    const char *label = text_intern(text);
    uint32_t index = recall(tables->labels, label);
    if (index || !*label)
        return index;
    return remember(tables->labels, (void *)label, append(tables->trace->labels, &label));
}

const char *tables_function(struct tables *tables, uintptr_t address) {
    if (!address)
        return "";
    const GArray *indices = frames_at(tables, address + 1);
    const struct frame *outermost =
        trace_frame(tables->trace, g_array_index(indices, uint32_t, indices->len - 1));
    return outermost->system ? "" : outermost->function;
}

static uint32_t enter_site(struct tables *tables, uintptr_t address) {
    uint32_t index = recall(tables->sites, (void *)address);
    if (index || !address)
        return index;
    const struct module *executable = &tables->executable;
    bool inside = executable->begin <= address && address < executable->end;
    struct trace_site site = {
        .offset = inside ? address - executable->bias : 0,
        .stack = tables_stack(tables, &(struct stack){.depth = 1, .frames = {address}}),
    };
    return remember(tables->sites, (void *)address, append(tables->trace->sites, &site));
}

static const char *name_object(struct tables *tables, uintptr_t object, uint32_t size,
                               uint32_t stack) {
    if (object & SIGNAL_OBJECT && sigabbrev_np((int)object)) {
        g_autofree char *signal = g_strconcat("SIG", sigabbrev_np((int)object), NULL);
        return text_intern(signal);
    }
    object &= ~SIGNAL_OBJECT;
    if (object & WORKER_OBJECT)
        return trace_worker_name(tables->trace, (uint32_t)object);
    if (object & DESCRIPTOR_OBJECT || object < LOWEST_ADDRESS) {
        g_autofree char *number =
            g_strdup_printf("%s%d", object & DESCRIPTOR_OBJECT ? "fd " : "", (int)object);
        return text_intern(number);
    }
    const struct object *found =
        objects_find(tables->names, object, size, tables->addresses->pdata[stack]);
    if (!found->is_global)
        g_hash_table_add(tables->stepped, (void *)found->variable);
    return found->name;
}

static uint32_t enter_object(struct tables *tables, uintptr_t object, uint32_t size,
                             uint32_t stack) {
    if (!object)
        return 0;
    const char *name = name_object(tables, object, size, stack);
    uint32_t index = recall(tables->objects, name);
    return index ? index
                 : remember(tables->objects, (void *)name, append(tables->trace->objects, &name));
}

static uint32_t enter_operation(struct tables *tables, enum operation operation) {
    if (operation >= OPERATION_COUNT)
        return 0;
    if (!tables->operations[operation])
        tables->operations[operation] = append(
            tables->trace->operations, &(const char *){text_intern(operation_name(operation))});
    return tables->operations[operation];
}

struct trace_step tables_step(struct tables *tables, const struct step *step, uint32_t stack) {
    bool on_descriptor = step->operation == OP_FD_READ || step->operation == OP_FD_WRITE ||
                         step->operation == OP_FD_CONTROL ||
                         (step->operation == OP_POLL && step->object);
    struct trace_step entered = {.stack = stack};
    entered.operation = enter_operation(tables, step->operation);
    entered.site = enter_site(tables, step->site);
    stack = trace_step_stack(tables->trace, &entered);
    uintptr_t object = step->object | (on_descriptor ? DESCRIPTOR_OBJECT : 0) |
                       (step->operation == OP_KILL && step->object ? SIGNAL_OBJECT : 0);
    entered.object = enter_object(tables, object, step->size, stack);
    entered.other = enter_object(tables, step->other, 1, stack);
    return entered;
}

// Whether the value of such a step is the contents of its object.
static bool holds_memory(enum operation operation) {
    return operation == OP_LOAD || operation == OP_STORE || operation == OP_MODIFY ||
           operation == OP_COMPARE || operation == OP_READ || operation == OP_WRITE ||
           operation == OP_CHANGE;
}

static const char *name_value(struct tables *tables, const struct scalar *scalar, uint64_t *value) {
    return types_is_pointer(scalar) ? objects_name_pointer(tables->names, scalar, *value)
                                    : types_name_value(scalar, value);
}

static uint32_t label_value(struct tables *tables, const char *name, uint64_t value) {
    g_autofree char *number = name ? NULL : g_strdup_printf("%" PRId64, (int64_t)value);
    return tables_label(tables, name ? name : number);
}

void tables_values(struct tables *tables, const struct event *seen, struct trace_event *event) {
    event->flags = seen->flags & ~EVENT_VALUES_ARE_LABELS;
    event->value = seen->value;
    event->before = seen->before;
    const struct step *step = &seen->step;
    if (!(seen->flags & EVENT_HAS_VALUE) || !holds_memory(step->operation))
        return;
    if (step->size > sizeof event->value)
        event->flags &= ~(EVENT_HAS_VALUE | EVENT_HAS_BEFORE);
    const struct object *object = objects_recall(tables->names, step->object, step->size);
    if (!object || object->scalar.size != step->size)
        return;
    struct scalar scalar = object->scalar;
    const char *before =
        seen->flags & EVENT_HAS_BEFORE ? name_value(tables, &scalar, &event->before) : NULL;
    const char *value = name_value(tables, &scalar, &event->value);
    if (!value && !before)
        return;
    event->flags |= EVENT_VALUES_ARE_LABELS;
    event->value = label_value(tables, value, event->value);
    event->before = seen->flags & EVENT_HAS_BEFORE ? label_value(tables, before, event->before) : 0;
}

struct scalar tables_shared_scalar(struct tables *tables, uintptr_t address) {
    const struct object *object = objects_recall(tables->names, address, 1);
    bool is_shared =
        object && (object->is_global || g_hash_table_contains(tables->stepped, object->variable));
    return is_shared ? object->scalar : (struct scalar){0};
}

void tables_advance(struct tables *tables, uint64_t moment) {
    objects_advance(tables->names, moment);
}

struct symbols *tables_symbols(const struct tables *tables) {
    return tables->symbols;
}

const struct objects *tables_objects(const struct tables *tables) {
    return tables->names;
}

static void enter_blocks(struct tables *tables) {
    const GArray *blocks = objects_blocks(tables->names);
    for (guint i = 0; i < blocks->len; i++) {
        const struct block *block = &g_array_index(blocks, struct block, i);
        const struct home *home = &block->home;
        uint32_t stack = tables_story_stack(tables, home->stack);
        append(tables->trace->blocks,
               &(struct trace_block){block->name, home->end - home->begin, home->worker, stack});
    }
}

static void enter_sources(struct tables *tables) {
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tables->trace->frames->len; i++) {
        const struct frame *frame = trace_frame(tables->trace, i);
        if (frame->system || !*frame->file || !g_hash_table_add(files, (void *)frame->file))
            continue;
        g_autoptr(GPtrArray) lines = source_read(frame->file);
        if (lines->len)
            append(tables->trace->sources, &(struct trace_source){frame->file, source_hash(lines)});
    }
}

void tables_finish(struct tables *tables) {
    enter_blocks(tables);
    enter_sources(tables);
}
