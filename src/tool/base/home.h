// Where Heddle's own files are. An installation may be moved, so they are found from the
// executable.
#pragma once

// The absolute path of `relative`, such as "lib" or "include", in this installation.
char *home_path(const char *relative);
