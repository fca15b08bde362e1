// Hands out numbers, each to one thread only.
#pragma once

int tickets_take(void);
