// The modules' destructors. The loader sorts its modules anew at every exit, which costs more than
// a short run, so their order is worked out once.
#pragma once

void finalizers_prepare(void);

// The set of modules may have changed, so the loader must do the work after all.
void finalizers_invalidate(void);

// Takes the loader's function, and returns the one to call in its place.
void (*finalizers_replace(void (*original)(void)))(void);
