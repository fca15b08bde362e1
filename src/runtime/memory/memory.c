#include "runtime/memory/memory.h"

const char *memory_gap(void) {
    return "plain accesses are not checked";
}
