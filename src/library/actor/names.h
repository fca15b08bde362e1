// Registered names.
#pragma once

#include "library/actor/actor.h"

// Takes away the actor's name, if it has one. Must be in a section that writes the actor.
void names_release(struct actor *actor);
