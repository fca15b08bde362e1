// malloc and its kin, served from the heap in the snapshot unless the program brings its own.
#pragma once

void allocator_boot(void);
