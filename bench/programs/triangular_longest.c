// The QL paper's Triangular-Longest-2: 40 steps must alternate.
#define ROUNDS 20
#include "triangular.c" // NOLINT(bugprone-suspicious-include)
