// Values as users type them. An error's message says what was expected.
#pragma once

#include "tool/base/error.h"

#include <stdint.h>

bool value_integer(const char *text, uint64_t low, uint64_t high, uint64_t *value, GError **error);
bool value_real(const char *text, double low, double high, double *value, GError **error);

// `words` is like "first|second", and the value is an index into it.
bool value_word(const char *text, const char *words, uint64_t *value, GError **error);

// Reports that `word` names no `thing`, with the nearest of `names`, or else all if they are few.
void value_unknown(const char *thing, const char *word, const GPtrArray *names, GError **error);
