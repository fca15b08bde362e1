// Coverage as a Graphviz graph: a cluster for each machine, in which all that was never used is
// dashed and red.
#include "tool/base/file.h"
#include "tool/base/text.h"
#include "tool/report/coverage.h"

// For a quoted string, in which Graphviz also expands entities.
static char *escape(const char *name) {
    GString *text = g_string_new(name);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "&", "&amp;", 0);
    return g_string_free(text, false);
}

static void write_attributes(GString *graph, const char *name, uint64_t count) {
    g_autofree char *label = escape(name);
    g_string_append_printf(graph, " [label=\"%s\\n%s\"%s];\n", label,
                           count ? text_count(count) : "never",
                           count ? "" : ", style=\"dashed,rounded\", color=red, fontcolor=red");
}

static void write_state_id(GString *graph, unsigned machine, const char *state) {
    g_autofree char *name = escape(state);
    g_string_append_printf(graph, "\"%u %s\"", machine, name);
}

static void write_state(GString *graph, unsigned machine, const struct coverage_node *state) {
    g_string_append(graph, "    ");
    write_state_id(graph, machine, state->name);
    write_attributes(graph, state->name, state->count);
    FOR_EACH_CHILD (event, state) {
        FOR_EACH_CHILD (target, event) {
            g_string_append(graph, "    ");
            write_state_id(graph, machine, state->name);
            g_string_append(graph, " -> ");
            write_state_id(graph, machine, target->name);
            write_attributes(graph, event->name, target->count);
        }
    }
}

static void write_graph(GString *graph, const struct coverage_node *root) {
    g_string_append(graph, "digraph coverage {\n  node [shape=box, style=rounded];\n");
    unsigned number = 0;
    FOR_EACH_CHILD (machine, root) {
        g_autofree char *label = escape(machine->name);
        g_string_append_printf(graph, "  subgraph cluster_%u {\n    label=\"%s\";\n", ++number,
                               label);
        FOR_EACH_CHILD (state, machine)
            if (state->is_counted)
                write_state(graph, number, state);
        g_string_append(graph, "  }\n");
    }
    g_string_append(graph, "}\n");
}

bool coverage_write_graph(const struct coverage_node *root, const char *path, GError **error) {
    g_autoptr(GString) graph = g_string_new(NULL);
    write_graph(graph, root);
    return file_write(path, graph->str, error);
}
