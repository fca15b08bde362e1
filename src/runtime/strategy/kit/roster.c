#include "runtime/strategy/kit/roster.h"

uint32_t roster_number(struct roster *roster, const struct worker *worker) {
    size_t i = worker->name % COUNT_OF(roster->slots);
    for (; roster->slots[i].number; i = (i + 1) % COUNT_OF(roster->slots))
        if (roster->slots[i].name == worker->name)
            return roster->slots[i].number - 1;
    if (roster->count == ROSTER_SIZE)
        return worker->name % ROSTER_SIZE;
    roster->slots[i].name = worker->name;
    roster->slots[i].number = ++roster->count;
    return roster->count - 1;
}
