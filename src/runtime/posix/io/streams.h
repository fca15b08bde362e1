// Standard input, which every run reads afresh from a spool, and output, which is captured.
#pragma once

#include "runtime/machine/base.h"

// Reads all of `bytes` unless the input ends, so that every run sees it in the same pieces.
long streams_read(void *buffer, size_t bytes);

long streams_write(int descriptor, const void *buffer, size_t bytes);

// Gives stdout its buffer, which every run would otherwise have to ask the kernel about.
void streams_prepare(void);

// What exit does for stdio, without its locks.
void streams_flush(void);

// Captures what a run that failed had printed and not flushed.
void streams_salvage(void);
