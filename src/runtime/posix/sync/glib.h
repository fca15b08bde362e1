// GLib's locks and queues. They reach the kernel only when they must wait, so without a step of its
// own no other thread could ever come between two such calls.
#pragma once

// Finds GLib's own functions, if it is loaded.
void glib_prepare(void);
