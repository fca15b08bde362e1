// Makes a failing schedule simpler, by the measure of `struct cost`, with the test unchanged.
#pragma once

#include "tool/minimize/lab.h"

// Returns whether the lab's best run has changed.
bool switches_shrink(struct lab *lab);
