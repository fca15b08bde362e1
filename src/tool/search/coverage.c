#include "tool/search/coverage.h"

#include "tool/base/text.h"

struct coverage_node *coverage_new(void) {
    return g_new0(struct coverage_node, 1);
}

void coverage_free(struct coverage_node *root) {
    for (struct coverage_node *child; root && (child = root->first_child); coverage_free(child))
        root->first_child = child->next;
    g_free(root);
}

static struct coverage_node *child_named(struct coverage_node *parent, const char *bytes) {
    g_autofree char *raw = g_strndup(bytes, FEATURE_NAME_BYTES);
    g_autofree char *safe = text_line(raw, FEATURE_NAME_BYTES);
    const char *name = text_intern(safe);
    struct coverage_node **link = &parent->first_child;
    while (*link && (*link)->name != name)
        link = &(*link)->next;
    if (!*link) {
        *link = coverage_new();
        (*link)->name = name;
    }
    return *link;
}

bool coverage_add(struct coverage_node *root, const struct coverage *counts) {
    uint32_t count = MIN(counts->count, MAX_FEATURES);
    for (const struct feature *one = counts->features; one < counts->features + count; one++) {
        const char *const path[] = {one->machine, one->state, one->event, one->target};
        struct coverage_node *node = root;
        for (size_t i = 0; i < G_N_ELEMENTS(path) && *path[i]; i++)
            node = child_named(node, path[i]);
        node->count += one->count;
        node->is_counted = true;
    }
    return count < MAX_FEATURES;
}
