// Coverage as a Graphviz graph: a cluster for each machine, in which all that was never used is
// dashed and red.
#include "tool/base/text.h"
#include "tool/report/coverage.h"

#include <errno.h>
#include <stdio.h>

// For a quoted string, in which Graphviz also expands entities.
static char *escape(const char *name) {
    GString *text = g_string_new(name);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "&", "&amp;", 0);
    return g_string_free(text, false);
}

static void write_attributes(FILE *stream, const char *name, uint64_t count) {
    g_autofree char *label = escape(name);
    fprintf(stream, " [label=\"%s\\n%s\"%s];\n", label, count ? text_count(count) : "never",
            count ? "" : ", style=\"dashed,rounded\", color=red, fontcolor=red");
}

static void write_state_id(FILE *stream, unsigned machine, const char *state) {
    g_autofree char *name = escape(state);
    fprintf(stream, "\"%u %s\"", machine, name);
}

static void write_state(FILE *stream, unsigned machine, const struct coverage_node *state) {
    fputs("    ", stream);
    write_state_id(stream, machine, state->name);
    write_attributes(stream, state->name, state->count);
    FOR_EACH_CHILD (event, state) {
        FOR_EACH_CHILD (target, event) {
            fputs("    ", stream);
            write_state_id(stream, machine, state->name);
            fputs(" -> ", stream);
            write_state_id(stream, machine, target->name);
            write_attributes(stream, event->name, target->count);
        }
    }
}

static void write_graph(FILE *stream, const struct coverage_node *root) {
    fputs("digraph coverage {\n  node [shape=box, style=rounded];\n", stream);
    unsigned number = 0;
    FOR_EACH_CHILD (machine, root) {
        g_autofree char *label = escape(machine->name);
        fprintf(stream, "  subgraph cluster_%u {\n    label=\"%s\";\n", ++number, label);
        FOR_EACH_CHILD (state, machine)
            if (state->is_counted)
                write_state(stream, number, state);
        fputs("  }\n", stream);
    }
    fputs("}\n", stream);
}

bool coverage_write_graph(const struct coverage_node *root, const char *path, GError **error) {
    FILE *stream = fopen(path, "we");
    if (stream)
        write_graph(stream, root);
    bool written = stream && !ferror(stream);
    if (stream)
        written &= fclose(stream) == 0;
    return written || error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}
