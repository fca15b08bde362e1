// Fills in a module's stamp: see wrappers/stamp.h.
//
// Debug information records the flags with which each file was compiled, so it shows which code is
// instrumented. Code that it does not cover is taken not to be.
#pragma once

// A flag with no effect on a compiler but that it records this gap among its flags.
char *stamp_flag(const char *gap);

// For a file that has just been linked. If it cannot be read, it keeps the stamp that says so.
void stamp_module(const char *path);
