// Names for the addresses of a process that may have ended, from its modules' files.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"
#include "tool/symbols/die.h"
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

// The symbol that holds an address, demangled and interned, or NULL.
const char *symbols_name(struct symbols *symbols, uintptr_t address, uint64_t *offset);

// Whether the executable defines or imports a symbol. `*address` is 0 for an import.
bool symbols_lookup(struct symbols *symbols, const char *name, uintptr_t *address);

// As unit_scopes. `*instruction` becomes the address as its unit knows it.
GArray *symbols_scopes(struct symbols *symbols, uintptr_t address, Dwarf_Addr *instruction);

// The variable that begins at an address, or NULL.
Dwarf_Die *symbols_global(struct symbols *symbols, uintptr_t address);

// Whether an address is in libheddle.
bool symbols_is_heddle(const struct symbols *symbols, uintptr_t address);

// Whether a file is a system's header or library.
bool symbols_is_system(const char *path);
