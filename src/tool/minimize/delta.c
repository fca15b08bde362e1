#include "tool/minimize/delta.h"

bool delta_reduce(const struct lab *lab, const struct delta *delta, void *context) {
    bool reduced = false;
    guint count = delta->list(context);
    for (guint size = count; size > 0; size = size > 1 ? (MIN(size, count) + 1) / 2 : 0) {
        for (guint first = 0; first < count && !lab->is_over;) {
            if (delta->try_without(context, first, MIN(first + size, count))) {
                count = delta->list(context);
                reduced = true;
            } else {
                first += size;
            }
        }
    }
    return reduced;
}
