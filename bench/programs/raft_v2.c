// raft_v1.c with a slower election timer, which makes its bug rarer.
#define ELECTION_COUNT 6
#include "raft_v1.c" // NOLINT(bugprone-suspicious-include)
