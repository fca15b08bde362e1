#include "runtime/machine/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_span(struct span span, uint64_t seed) {
    return hash_pair(seed, XXH3_64bits((const void *)span.begin, span.end - span.begin));
}
