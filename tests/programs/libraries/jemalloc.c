// expect: pass
// libs: jemalloc
// options: -n 50
// output: its own allocator
// same: --reset fork
#include "allocating.h"

#include <jemalloc/jemalloc.h>
#include <stdbool.h>

CASE(plain) {
    hand_blocks_over();
    dallocx(malloc(1), 0);
}

CASE(with_background_threads) {
    assert(mallctl("background_thread", NULL, NULL, &(bool){true}, sizeof(bool)) == 0);
    hand_blocks_over();
}
