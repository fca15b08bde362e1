// Names for the addresses of a process that may have ended, from its modules' files.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"
#include "tool/symbols/frame.h"

#include <glib.h>

struct symbols;

// `modules` holds `struct module`s, the executable first.
struct symbols *symbols_open(GArray *modules);
void symbols_close(struct symbols *symbols);
DEFINE_SCOPED(symbols, symbols_close)

// Appends the frames that a return address stands for: one, or several if calls were inlined,
// innermost first.
void symbols_frames(struct symbols *symbols, uintptr_t return_address, GArray *frames);

// "accounts+40", interned, or NULL if the address is in no global variable.
const char *symbols_variable(struct symbols *symbols, uintptr_t address);
