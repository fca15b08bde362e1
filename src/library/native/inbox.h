// A worker's inbox. These need the worker's lock.
#pragma once

#include "library/native/worker.h"

// Removes the oldest message that fits, if there is one.
struct heddle_message *inbox_take(struct worker *worker, const struct heddle_pattern *pattern);
