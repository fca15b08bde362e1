// Rank 0's account of a search: who has work, what has been learned, and when it is over.
#pragma once

#include "tool/base/scoped.h"
#include "tool/cluster/protocol.h"

struct ledger *ledger_open(const struct transport *transport, const struct plan *plan);
void ledger_close(struct ledger *ledger);

void ledger_handle(struct ledger *ledger, const struct message *message);

// Moves tasks from busy ranks to idle ones, and stops the search when none is left.
void ledger_balance(struct ledger *ledger);

void ledger_stop(struct ledger *ledger);

// The sum of the ranks' latest reports.
struct counts ledger_counts(const struct ledger *ledger);

// A rank's result, or NULL if it has yet to come.
GBytes *ledger_result(const struct ledger *ledger, int rank);

// The first rank that has neither sent its result nor been heard from for `seconds`, or -1.
int ledger_find_silent(const struct ledger *ledger, double seconds);

// Sets what only the ledger knows about the extent of the whole search.
void ledger_judge(const struct ledger *ledger, struct extent *extent);
