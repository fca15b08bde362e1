// malloc and its kin, served from the heap in the snapshot unless the program brings its own.
#pragma once

void allocator_boot(void);

// Has the program's own allocator set itself up, if it has one. Otherwise the files that it reads
// would bring on the snapshot, which needs memory, while it holds its locks.
void allocator_warm_up(void);
