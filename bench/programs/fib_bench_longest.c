// The QL paper's Fib-Bench-Longest-2: 22 steps must alternate.
#define ROUNDS 11
#define LIMIT 46368
#include "fib_bench.c" // NOLINT(bugprone-suspicious-include)
