#include "tool/cli/strategies.h"

#include "tool/base/names.h"
#include "tool/cli/values.h"

#include <stdio.h>

struct parameter {
    const char *key, *summary;
    enum { PARAMETER_INTEGER, PARAMETER_REAL, PARAMETER_WORD } kind;
    double initial, low, high;
    const char *words;
};

static const struct strategy {
    const char *name, *summary;
    struct parameter parameters[MAX_PARAMETERS + 1]; // ended by one with no key
} strategies[] = {
#define STRATEGY(id, name, summary, ...) {name, summary, {__VA_ARGS__}},
#define NO_PARAMETERS                                                                              \
    { 0 }
#define INTEGER(key, initial, low, high, summary)                                                  \
    { key, summary, PARAMETER_INTEGER, initial, low, high, NULL }
#define REAL(key, initial, low, high, summary)                                                     \
    { key, summary, PARAMETER_REAL, initial, low, high, NULL }
#define WORD(key, words, summary)                                                                  \
    { key, summary, PARAMETER_WORD, 0, 0, 0, words }
#include "channel/strategies.def"
};

static bool parse_value(const struct parameter *parameter, const char *text, double *value,
                        GError **error) {
    if (parameter->kind == PARAMETER_REAL)
        return value_real(text, parameter->low, parameter->high, value, error);
    uint64_t whole = 0;
    bool valid = parameter->kind == PARAMETER_WORD
                     ? value_word(text, parameter->words, &whole, error)
                     : value_integer(text, (uint64_t)parameter->low, (uint64_t)parameter->high,
                                     &whole, error);
    *value = (double)whole;
    return valid;
}

static bool parse_setting(const struct strategy *strategy, const char *setting,
                          struct recipe *recipe, GError **error) {
    const char *equals = strchrnul(setting, '=');
    g_autofree char *key = g_strstrip(g_strndup(setting, equals - setting));
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const struct parameter *parameter = strategy->parameters; parameter->key; parameter++) {
        if (g_str_equal(key, parameter->key)) {
            if (parse_value(parameter, equals + (*equals != '\0'), &recipe->parameters[keys->len],
                            error))
                return true;
            g_prefix_error(error, "%s: ", key);
            return false;
        }
        g_ptr_array_add(keys, (void *)parameter->key);
    }
    value_unknown("parameter", key, keys, error);
    return false;
}

static bool is_combination(enum strategy_id id) {
    return id == STRATEGY_rotation || id == STRATEGY_relay;
}

// The rows of those that sample come first.
static bool samples(enum strategy_id id) {
    return id < STRATEGY_rotation;
}

static const struct strategy *find(const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < STRATEGY_COUNT; i++) {
        if (g_str_equal(name, strategies[i].name))
            return &strategies[i];
        if (!is_combination(i))
            g_ptr_array_add(names, (void *)strategies[i].name);
    }
    value_unknown("strategy", name, names, error);
    return NULL;
}

static bool parse_single(const char *text, struct recipe *recipe, GError **error) {
    const char *colon = strchrnul(text, ':');
    g_autofree char *name = g_strstrip(g_strndup(text, colon - text));
    const struct strategy *strategy = find(name, error);
    if (!strategy)
        return false;
    recipe->strategy = strategy - strategies;
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        recipe->parameters[i] = strategy->parameters[i].initial;
    g_auto(GStrv) settings = g_strsplit(colon + (*colon != '\0'), ",", -1);
    for (char **setting = settings; *setting; setting++)
        if (!parse_setting(strategy, *setting, recipe, error))
            return false;
    return true;
}

static bool check_part(const struct recipe *part, GError **error) {
    return samples(part->strategy) || is_combination(part->strategy) ||
           error_set(error, "%s is exhaustive, so it cannot be combined with others",
                     names_strategy(part->strategy));
}

// A relay's two parts go to `plan->parts`, from `spare` on.
static bool parse_turn(const char *text, struct recipe *recipe, struct plan *plan, size_t spare,
                       GError **error) {
    if (!strchr(text, '/'))
        return parse_single(text, recipe, error);
    g_auto(GStrv) pieces = g_strsplit(text, "/", -1);
    if (g_strv_length(pieces) != 3)
        return error_set(error, "expected A/K/B, as in random/100/pct");
    uint64_t choices;
    if (!value_integer(pieces[1], 0, MAX_STEPS, &choices, error))
        return false;
    *recipe = (struct recipe){STRATEGY_relay, {(double)spare, (double)choices}};
    struct recipe *first = &plan->parts[spare], *second = first + 1;
    return parse_single(pieces[0], first, error) && check_part(first, error) &&
           parse_single(pieces[2], second, error) && check_part(second, error);
}

bool strategies_parse(const char *text, struct plan *plan, GError **error) {
    enum { MAX_TURNS = MAX_PARTS / 3 };
    g_auto(GStrv) turns = g_strsplit(text, "+", -1);
    size_t count = g_strv_length(turns);
    if (count == 0 || count > MAX_TURNS)
        return error_set(error, "expected from 1 to %d strategies", MAX_TURNS);
    for (size_t i = 0; i < count; i++)
        if (!parse_turn(turns[i], &plan->parts[i], plan, count + 2 * i, error) ||
            (count > 1 && !check_part(&plan->parts[i], error)))
            return false;
    struct recipe whole =
        count == 1 ? plan->parts[0] : (struct recipe){STRATEGY_rotation, {0, (double)count}};
    plan->strategy = whole.strategy;
    memcpy(plan->parameters, whole.parameters, sizeof whole.parameters);
    return true;
}

GPtrArray *strategies_list_samplers(void) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; samples(i); i++)
        g_ptr_array_add(names, (void *)strategies[i].name);
    return names;
}

void strategies_print_help(void) {
    puts("\nStrategies, as NAME or NAME:KEY=VALUE,...:");
    for (const struct strategy *one = strategies; one < strategies + STRATEGY_COUNT; one++) {
        printf("  %-10s %s\n", one->name, one->summary);
        for (const struct parameter *parameter = one->parameters; parameter->key; parameter++) {
            if (parameter->kind == PARAMETER_WORD)
                printf("  %-12s %s=%s", "", parameter->key, parameter->words);
            else
                printf("  %-12s %s=%.10g", "", parameter->key, parameter->initial);
            printf(": %s\n", parameter->summary);
        }
    }
}
