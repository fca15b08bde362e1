// What in a source file escapes instrumentation, and leaves no sign of that in the binary.
#pragma once

// A phrase that names the first such thing in a file's preprocessed text, or NULL. The text is NULL
// if it could not be had.
char *gaps_find(const char *name, const char *text);
