// Links and watches, and what an actor's end means for others.
#pragma once

#include "library/actor/actor.h"

// Must be in a section.
void bonds_tie(struct actor *self, struct actor *other, enum bond_kind kind);

// Fails if nobody would handle this abnormal exit, while the stack still shows its cause.
void bonds_check_exit(struct actor *self, const char *reason, const void *site);

// Ends the calling actor's life, and tells those who are bound to it.
void bonds_part(struct actor *self);
