#include "library/machine/table.h"

const struct heddle_type heddle_type_HeddleAny = {.name = "HeddleAny"};

rule *table_first_state(const struct heddle_machine *table) {
    for (rule *row = table->rules; row < table->end; row++)
        if (table_is_state(row))
            return row;
    fail_misuse("%s has no state", table->name);
}

rule *table_state(const struct heddle_machine *table, int number) {
    for (rule *row = table->rules; row < table->end; row++)
        if (table_is_state(row) && row->number == number)
            return row;
    fail_misuse("%s has no state number %d", table->name, number);
}

rule *table_rule(const struct heddle_machine *table, rule *state, enum heddle_rule_kind kind) {
    FOR_EACH_RULE (row, table, state)
        if (row->kind == kind)
            return row;
    return NULL;
}

rule *table_rule_for(const struct heddle_machine *table, rule *state,
                     const struct heddle_type *type) {
    rule *wildcard = NULL;
    FOR_EACH_RULE (row, table, state) {
        if (row->type == type)
            return row;
        if (row->type == HEDDLE_TYPE(HeddleAny))
            wildcard = row;
    }
    return type == HEDDLE_TYPE(HeddleHalt) ? NULL : wildcard;
}

static const char *event_name(rule *row) {
    if (row->type)
        return row->type->name;
    return row->kind == HEDDLE_RULE_DEFAULT ? "(default)" : "(entry)";
}

static void cover(const struct heddle_machine *table, rule *state, rule *row, rule *target,
                  uint32_t count) {
    struct heddle_feature feature = {table->name, state ? state->name : "(any)",
                                     row ? event_name(row) : NULL, target ? target->name : NULL};
    heddle_worker_cover(&feature, count);
}

void table_cover(const struct heddle_machine *table, rule *state, rule *row, rule *target) {
    cover(table, state, row, target, 1);
}

bool table_declare(const struct heddle_machine *table) {
    enum heddle_coverage coverage =
        heddle_worker_cover(&(struct heddle_feature){.machine = table->name}, 0);
    rule *state = NULL;
    for (rule *row = table->rules; coverage == HEDDLE_COVERAGE_NEW && row < table->end; row++) {
        // A rule that defers never handles anything, so it cannot be counted.
        if (table_is_state(row))
            cover(table, state = row, NULL, NULL, 0);
        else if (row->type ? row->kind != HEDDLE_RULE_DEFER : row->kind == HEDDLE_RULE_DEFAULT)
            cover(table, state, row, NULL, 0);
        if (state && (row->kind == HEDDLE_RULE_GOTO || row->kind == HEDDLE_RULE_PUSH))
            cover(table, state, row, table_state(table, row->number), 0);
    }
    return coverage != HEDDLE_COVERAGE_OFF;
}
