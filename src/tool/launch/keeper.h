// The process between heddle and each program that it starts. It adopts all that the program leaves
// behind, such as daemons, and kills them when the program ends, when it is sent SIGTERM, or when
// heddle dies in any way. It then ends as the program did.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Makes a fresh child of `parent` a keeper. It returns only in the keeper's own child, which has a
// session to itself and every signal blocked, or with false if there is none.
bool keeper_fork(pid_t parent);
