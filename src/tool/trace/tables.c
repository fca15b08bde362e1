#include "tool/trace/tables.h"

#include <inttypes.h>

// Objects below this are numbers, such as a signal's, and not addresses.
enum { LOWEST_ADDRESS = 4096 };

#define DESCRIPTOR_OBJECT (WORKER_OBJECT << 1)

struct tables {
    struct trace *trace;
    struct symbols *symbols;
    struct module executable;
    GHashTable *frames;          // from a return address to a GArray of its frames' indices
    GHashTable *stacks;          // from the bytes of return addresses to an index
    GHashTable *sites, *objects; // from an address to an index
    GHashTable *labels;          // from an interned string to an index
    uint32_t operations[OPERATION_COUNT];
    uint32_t unnamed_objects;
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

struct tables *tables_open(struct trace *trace, GArray *modules) {
    struct tables *tables = g_new(struct tables, 1);
    *tables = (struct tables){
        .trace = trace,
        .symbols = symbols_open(modules),
        .frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .stacks =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .labels = g_hash_table_new(NULL, NULL),
        .sites = g_hash_table_new(NULL, NULL),
        .objects = g_hash_table_new(NULL, NULL),
    };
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
    g_autoptr(GBytes) key = g_bytes_new(stack->frames, depth * sizeof *stack->frames);
    uint32_t index = recall(tables->stacks, key);
    if (index || !depth)
        return index;
    GArray *indices = new_indices();
    for (uint32_t i = 0; i < depth; i++) {
        const GArray *more = frames_at(tables, stack->frames[i]);
        // Like the runtime's, the library's frames only stand between the user's.
        if (!g_str_has_prefix(trace_frame(tables->trace, g_array_index(more, uint32_t, 0))->module,
                              "libheddle.so"))
            g_array_append_vals(indices, more->data, more->len);
    }
    if (!indices->len) {
        g_array_unref(indices);
        return 0;
    }
    return remember(tables->stacks, g_bytes_ref(key), append(tables->trace->stacks, &indices));
}

uint32_t tables_label(struct tables *tables, const char *text) {
    const char *label = g_intern_string(text);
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

static char *name_object(struct tables *tables, uintptr_t object) {
    if (object & DESCRIPTOR_OBJECT)
        return g_strdup_printf("fd %d", (int)object);
    if (object & WORKER_OBJECT)
        return g_strdup(trace_worker_name(tables->trace, (uint32_t)object));
    if (object < LOWEST_ADDRESS)
        return g_strdup_printf("%" PRIuPTR, object);
    const char *variable = symbols_variable(tables->symbols, object);
    return variable ? g_strdup(variable) : g_strdup_printf("object#%u", ++tables->unnamed_objects);
}

static uint32_t enter_object(struct tables *tables, uintptr_t object) {
    uint32_t index = recall(tables->objects, (void *)object);
    if (index || !object)
        return index;
    g_autofree char *name = name_object(tables, object);
    return remember(tables->objects, (void *)object,
                    append(tables->trace->objects, &(const char *){g_intern_string(name)}));
}

static uint32_t enter_operation(struct tables *tables, enum operation operation) {
    if (operation >= OPERATION_COUNT)
        return 0;
    if (!tables->operations[operation])
        tables->operations[operation] = append(
            tables->trace->operations, &(const char *){g_intern_string(operation_name(operation))});
    return tables->operations[operation];
}

struct trace_step tables_step(struct tables *tables, const struct step *step, uint32_t stack) {
    bool on_descriptor = step->operation == OP_FD_READ || step->operation == OP_FD_WRITE ||
                         step->operation == OP_FD_CONTROL;
    struct trace_step entered = {.stack = stack};
    entered.operation = enter_operation(tables, step->operation);
    entered.site = enter_site(tables, step->site);
    entered.object = enter_object(tables, step->object | (on_descriptor ? DESCRIPTOR_OBJECT : 0));
    entered.other = enter_object(tables, step->other);
    return entered;
}
