// Forks of the snapshot.
#pragma once

// Runs `body`, which must not return, in a forked process group with all signals blocked, and
// returns its wait status once all its descendants are dead.
int runner_run(void (*body)(void));
