// Forks of the snapshot, and the promise that none outlives the tool.
#pragma once

// Runs `body`, which must not return, in a forked process group with all signals blocked, and
// returns its wait status once all its descendants are dead. SIGTERM, which the tool's death also
// sends, kills them and the caller.
int runner_run(void (*body)(void));
