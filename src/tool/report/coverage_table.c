// Coverage as a table.
#include "tool/base/text.h"
#include "tool/report/coverage.h"
#include "tool/report/terminal.h"

enum { STATE_DEPTH = 1, RULE_DEPTH, TRANSITION_DEPTH, NAME_WIDTH = 40, COUNT_WIDTH = 15 };

struct share {
    unsigned used, all;
};

static void tally(const struct coverage_node *node, int depth, struct share *shares) {
    shares[depth].all += node->is_counted;
    shares[depth].used += node->count > 0;
    FOR_EACH_CHILD (child, node)
        tally(child, depth + 1, shares);
}

static void print_node(const struct coverage_node *node, int depth) {
    g_autofree char *name = g_strdup_printf("%*s%s%s", 2 * depth, "",
                                            depth == TRANSITION_DEPTH ? "-> " : "", node->name);
    if (node->is_counted)
        terminal_print("%-*s%*s\n", NAME_WIDTH, name, COUNT_WIDTH,
                       node->count ? text_count(node->count) : "never");
    else
        terminal_print("%s\n", name);
    FOR_EACH_CHILD (child, node)
        print_node(child, depth + 1);
}

void coverage_print(const struct coverage_node *root) {
    if (!root->first_child)
        terminal_say(stdout, STYLE_PLAIN, "coverage", "no state machine or monitor ran");
    FOR_EACH_CHILD (machine, root) {
        struct share shares[TRANSITION_DEPTH + 1] = {0};
        tally(machine, 0, shares);
        terminal_say(stdout, STYLE_PLAIN, "coverage",
                     "%s: %u of %u states, %u of %u rules, %u of %u transitions", machine->name,
                     shares[STATE_DEPTH].used, shares[STATE_DEPTH].all, shares[RULE_DEPTH].used,
                     shares[RULE_DEPTH].all, shares[TRANSITION_DEPTH].used,
                     shares[TRANSITION_DEPTH].all);
        FOR_EACH_CHILD (state, machine)
            print_node(state, STATE_DEPTH);
        terminal_print("\n");
    }
}
