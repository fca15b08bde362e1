#include "tool/base/names.h"

#include <glib.h>

#include <string.h>

const char *names_failure(enum failure_kind kind) {
    static const char *const names[] = {
#define FAILURE(id, name) name,
#include "channel/failures.def"
#undef FAILURE
    };
    return names[kind < FAILURE_KIND_COUNT ? kind : FAILURE_CRASH];
}

const char *names_strategy(enum strategy_id strategy) {
    static const char *const names[] = {
#define STRATEGY(id, name, ...) name,
#include "channel/strategies.def"
#undef STRATEGY
    };
    return names[strategy < STRATEGY_COUNT ? strategy : STRATEGY_auto];
}

const char *names_caveat(enum caveat_kind kind) {
    static const char *const texts[] = {
#define CAVEAT(id, text) (text),
#include "channel/caveats.def"
#undef CAVEAT
    };
    return kind < CAVEAT_KIND_COUNT ? texts[kind] : "";
}

enum operation names_find_operation(const char *name) {
    enum operation operation = 0;
    while (operation < OPERATION_COUNT && strcmp(name, operation_name(operation)) != 0)
        operation++;
    return operation;
}

enum failure_kind names_find_failure(const char *name) {
    enum failure_kind kind = 0;
    while (kind < FAILURE_KIND_COUNT && strcmp(name, names_failure(kind)) != 0)
        kind++;
    return kind;
}
