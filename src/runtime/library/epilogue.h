#pragma once

// Adds to a replay's story what each unfinished member waits for, its state and its inbox.
void epilogue_write(void);
