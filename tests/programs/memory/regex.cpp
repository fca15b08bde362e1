// expect: pass
// build: instrumented
// options: -n 20
// The threads share nothing but libstdc++'s own table of narrowed characters.
#include <cassert>
#include <regex>
#include <thread>

int main() {
    auto match = [] { assert(std::regex_match("aab", std::regex("a+b"))); };
    std::thread first(match), second(match);
    first.join();
    second.join();
}
