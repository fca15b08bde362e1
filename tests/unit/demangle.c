#include "tool/symbols/demangle.h"

#include "unit.h"

TEST(names_are_as_their_authors_wrote_them) {
    static const char *const cases[][2] = {
        {"main", "main"},
        {"count.0", "count"},
        {"stdout@GLIBC_2.2.5", "stdout"},
        {"_Znonsense", "_Znonsense"},
        {"_ZL7savings", "savings"},
        {"_ZN7Account8transferERS_i.cold", "Account::transfer"},
        {"_ZNK5QueueIiE4sizeEv", "Queue::size"},
        {"_Z4pushIiEvOT_", "push"},
        {"_ZN12_GLOBAL__N_14workEv", "work"},
        {"_ZN5PointltERKS_", "Point::operator<"},
        {"_ZN4TaskclEv", "Task::operator()"},
        {"_Znwm", "operator new"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda#1}"},
        {"_ZN1r4main28_$u7b$$u7b$closure$u7d$$u7d$17h086b0cfd890a8ea9E", "r::main::{{closure}}"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(demangle(cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_as_their_authors_wrote_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
