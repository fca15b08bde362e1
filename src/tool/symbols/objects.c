#include "tool/symbols/objects.h"

#include "tool/base/text.h"
#include "tool/symbols/variables.h"

#include <inttypes.h>

struct objects {
    struct symbols *symbols;
    const struct story *story;
    uint32_t home_count, next_home;
    GTree *homes;        // from `begin` to the const struct home * that is there now
    GHashTable *known;   // from an address to its latest struct sighting *
    GHashTable *typed;   // from a block's const struct home * to its struct variable *
    GHashTable *counts;  // from a stem to how many have been named after it
    GHashTable *aliases; // from "name@address" to the name that tells the variable apart
    GArray *blocks;
};

struct sighting {
    const struct home *home;
    uint32_t size;
    struct object object;
};

static const struct stack no_stack;

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

struct objects *objects_open(struct symbols *symbols, const struct story *story) {
    struct objects *objects = g_new(struct objects, 1);
    *objects = (struct objects){
        .symbols = symbols,
        .story = story,
        .home_count = story ? MIN(story->home_count, MAX_HOMES) : 0,
        .homes = g_tree_new(compare_addresses),
        .known = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .typed = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .counts = g_hash_table_new(g_str_hash, g_str_equal),
        .aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .blocks = g_array_new(false, false, sizeof(struct block)),
    };
    return objects;
}

void objects_close(struct objects *objects) {
    g_tree_unref(objects->homes);
    g_hash_table_unref(objects->known);
    g_hash_table_unref(objects->typed);
    g_hash_table_unref(objects->counts);
    g_hash_table_unref(objects->aliases);
    g_array_unref(objects->blocks);
    g_free(objects);
}

// The last home that overlaps the addresses from `first` to `last`, or NULL.
static const struct home *find_home(const struct objects *objects, uintptr_t first,
                                    uintptr_t last) {
    GTreeNode *after = g_tree_upper_bound(objects->homes, (void *)last);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(objects->homes);
    const struct home *home = node ? g_tree_node_value(node) : NULL;
    return home && home->end > first ? home : NULL;
}

void objects_advance(struct objects *objects, uint64_t moment) {
    for (; objects->next_home < objects->home_count; objects->next_home++) {
        const struct home *home = &objects->story->homes[objects->next_home], *old;
        if (home->since > moment)
            return;
        if (home->begin >= home->end)
            continue;
        while ((old = find_home(objects, home->begin, home->end - 1)))
            g_tree_remove(objects->homes, (void *)old->begin);
        g_tree_insert(objects->homes, (void *)home->begin, (void *)home);
    }
    // The story ran out of room, so any of these may since have been something else.
    if (objects->home_count == MAX_HOMES)
        g_tree_remove_all(objects->homes);
}

// "stem#N", for the Nth thing named after the stem. With `bare`, the first is just "stem".
static const char *number(struct objects *objects, const char *stem, bool bare) {
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(objects->counts, stem)) + 1;
    g_hash_table_insert(objects->counts, (void *)stem, GUINT_TO_POINTER(count));
    g_autofree char *name = g_strdup_printf("%s#%u", stem, count);
    return text_intern(bare && count == 1 ? stem : name);
}

// Two threads' locals, or two files' statics, may share a name.
static const char *tell_apart(struct objects *objects, const char *stem, uintptr_t begin,
                              bool bare) {
    g_autofree char *key = g_strdup_printf("%s@%" PRIxPTR, stem, begin);
    const char *name = g_hash_table_lookup(objects->aliases, key);
    if (!name) {
        name = number(objects, stem, bare);
        g_hash_table_insert(objects->aliases, g_steal_pointer(&key), (void *)name);
    }
    return name;
}

// With no `access`, only a block that has a name already.
static struct variable find_block(struct objects *objects, const struct home *home,
                                  const struct stack *access) {
    const struct variable *typed = g_hash_table_lookup(objects->typed, home);
    if (typed || !access)
        return typed ? *typed : (struct variable){0};
    const struct stack *allocation =
        home->stack < MAX_STACKS ? &objects->story->stacks[home->stack] : &no_stack;
    struct variable variable = variables_infer_block(objects->symbols, home, allocation, access);
    variable.name = number(objects, variable.name ? variable.name : "block", false);
    g_hash_table_insert(objects->typed, (void *)home, g_memdup2(&variable, sizeof variable));
    g_array_append_vals(objects->blocks, &(struct block){variable.name, *home}, 1);
    return variable;
}

static struct variable find_variable(struct objects *objects, const struct home *home,
                                     uintptr_t address, const struct stack *access) {
    if (home && !home->site)
        return find_block(objects, home, access);
    struct variable variable = home ? variables_find_local(objects->symbols, home, address)
                                    : variables_find_global(objects->symbols, address);
    if (variable.name)
        variable.name = tell_apart(objects, variable.name, variable.begin, true);
    return variable;
}

static struct object describe(struct variable *variable, uintptr_t address, uint32_t size) {
    struct object object = {.variable = variable->name};
    g_autoptr(GString) name = g_string_new(variable->name);
    uint64_t offset = address - variable->begin;
    uint64_t each = variable->is_array ? die_size(&variable->type) : 0;
    if (each && size <= each) {
        g_string_append_printf(name, "[%" PRIu64 "]", offset / each);
        offset %= each;
    }
    if (variable->has_type && address >= variable->begin && (!each || size <= each))
        object.scalar = types_descend(&variable->type, offset, size, name);
    else if (offset)
        g_string_append_printf(name, "%+" PRId64, (int64_t)offset);
    object.name = text_intern(name->str);
    return object;
}

static const struct object *find(struct objects *objects, uintptr_t address, uint32_t size,
                                 const struct stack *access) {
    const struct home *home = find_home(objects, address, address);
    struct sighting *sighting = g_hash_table_lookup(objects->known, (void *)address);
    if (sighting && sighting->home == home && sighting->size == size)
        return &sighting->object;
    struct variable variable = find_variable(objects, home, address, access);
    if (!variable.name && !access)
        return NULL;
    sighting = g_new(struct sighting, 1);
    *sighting = (struct sighting){.home = home, .size = size};
    if (variable.name)
        sighting->object = describe(&variable, address, size);
    else
        sighting->object.name = tell_apart(objects, "object", address, false);
    sighting->object.is_global = !home;
    g_hash_table_insert(objects->known, (void *)address, sighting);
    return &sighting->object;
}

const struct object *objects_find(struct objects *objects, uintptr_t address, uint32_t size,
                                  const struct stack *access) {
    return find(objects, address, size, access ? access : &no_stack);
}

const struct object *objects_recall(struct objects *objects, uintptr_t address, uint32_t size) {
    return find(objects, address, size, NULL);
}

bool objects_is_envelope(const struct objects *objects, uintptr_t address) {
    const struct home *home = find_home(objects, address, address);
    if (!home || home->site || !home->stack || home->stack >= MAX_STACKS)
        return false;
    return symbols_is_heddle(objects->symbols, objects->story->stacks[home->stack].frames[0]);
}

const char *objects_name_pointer(struct objects *objects, const struct scalar *pointer,
                                 uintptr_t address) {
    if (!address)
        return text_intern("NULL");
    Dwarf_Die type = pointer->type;
    uint64_t size = die_type(&type, &type) ? die_size(&type) : 0;
    const struct home *home = find_home(objects, address, address);
    // The story follows a frame only for the sake of steps, so one that is here may have returned.
    struct variable variable = home && home->site
                                   ? (struct variable){0}
                                   : find_variable(objects, home, address, &no_stack);
    if (variable.name && home && variable.begin == address)
        return variable.name;
    g_autofree char *text =
        variable.name ? g_strconcat("&", describe(&variable, address, size + !size).name, NULL)
                      : g_strdup_printf("%#" PRIxPTR, address);
    return text_intern(text);
}

const GArray *objects_blocks(const struct objects *objects) {
    return objects->blocks;
}
