// Real time, in seconds from an arbitrary start. A deadline that never comes is INFINITY.
#pragma once

#include <glib.h>
#include <math.h>

static inline double clock_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
