// Pointers that release their structure when they go out of scope, as g_autoptr does for GLib's.
#pragma once

#define DEFINE_SCOPED(type, release)                                                               \
    static inline void type##_leave_scope(struct type **pointer) {                                 \
        if (*pointer)                                                                              \
            release(*pointer);                                                                     \
    }

#define SCOPED(type) __attribute__((cleanup(type##_leave_scope))) struct type *
