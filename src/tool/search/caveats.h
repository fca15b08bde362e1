#pragma once

#include "tool/launch/session.h"

// Appends a line to `lines` for each kind of caveat that any of the session's jobs raised.
void caveats_collect(const struct session *session, GPtrArray *lines);
