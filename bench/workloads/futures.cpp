// The C++ library's way: futures, strings, a thread_local and some output.
#include <cassert>
#include <future>
#include <iostream>
#include <string>
#include <vector>

static thread_local std::string name = "a name that is too long for the small-string buffer";

int main() {
    std::vector<std::future<size_t>> lengths(4);
    for (auto &length : lengths)
        length = std::async(std::launch::async, [] { return name.size(); });
    size_t total = 0;
    for (auto &length : lengths)
        total += length.get();
    std::cout << total << '\n';
    assert(total == lengths.size() * name.size());
}
