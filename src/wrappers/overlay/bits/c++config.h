/* `heddle c++` has this found ahead of libstdc++'s own. Before C++20, most of std::string is
 * compiled into the library, where no access is seen. This setting, which _GLIBCXX_ASSERTIONS also
 * makes, compiles it into the program. Streams stay in the library, since threads may share
 * std::cout. */
#pragma GCC system_header
#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
