// Races that the user has asked not to hear of, in the format of ThreadSanitizer's files.
//
// Only the tool can name code, so a job asks it about each frame of a race, once. The job keeps the
// frames that match in its model, and so a trace replays without the file.
#pragma once

#include "tool/launch/session.h"

// Adds a file's rules to the target's.
bool suppressions_load(struct target *target, const char *path, GError **error);

// Answers the jobs that are asking, for as long as questions keep coming.
void suppressions_answer(const struct session *session);

// As children_wait, and answers meanwhile.
enum wakeup suppressions_await(const struct session *session, int bell, double deadline);
