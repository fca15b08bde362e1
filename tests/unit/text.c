#include "tool/base/text.h"

#include "unit.h"

static void assert_line(const char *text, size_t width, const char *expected) {
    g_autofree char *line = text_line(text, width);
    assert_string_equal(line, expected);
}

TEST(controls_and_invalid_bytes_become_visible) {
    assert_line("a\033[2Jb\rc", 80, "a\\x1b[2Jb\\x0dc");
    assert_line("caf\xc3\xa9 \xff \xc2\x9b", 80, "caf\xc3\xa9 \\xff \\xc2\\x9b");
    assert_line("one\r\ntwo", 80, "one two");
}

TEST(long_lines_are_cut_between_characters) {
    assert_line("\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9", 4, "\xc3\xa9...");
    assert_line("four", 4, "four");
}

TEST(a_character_split_across_chunks_is_kept_whole) {
    g_autoptr(GString) out = g_string_new(NULL);
    assert_int_equal(text_append_safe(out, "a\0\xe2\x82", 4, true), 2);
    assert_int_equal(text_append_safe(out, "\xe2\x82\xac\xe2", 4, false), 4);
    assert_string_equal(out->str, "a\\x00\xe2\x82\xac\\xe2");
}

TEST(commands_are_quoted_only_where_needed) {
    g_autofree char *command =
        text_command((const char *[]){"./a", "-x=1", "", "it's $x", "a\n'b", NULL});
    assert_string_equal(command, "./a -x=1 '' 'it'\\''s $x' $'a\\n\\'b'");
}

TEST(only_near_words_are_suggested) {
    const char *const names[] = {"test", "replay", "show"};
    assert_string_equal(text_nearest("tset", names, 3), "test");
    assert_string_equal(text_nearest("reply", names, 3), "replay");
    assert_null(text_nearest("frobnicate", names, 3));
}

TEST(counts_have_separators) {
    assert_string_equal(text_count(0), "0");
    assert_string_equal(text_count(999), "999");
    assert_string_equal(text_count(1000), "1,000");
    assert_string_equal(text_count(UINT64_MAX), "18,446,744,073,709,551,615");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_invalid_bytes_become_visible),
        cmocka_unit_test(long_lines_are_cut_between_characters),
        cmocka_unit_test(a_character_split_across_chunks_is_kept_whole),
        cmocka_unit_test(commands_are_quoted_only_where_needed),
        cmocka_unit_test(only_near_words_are_suggested),
        cmocka_unit_test(counts_have_separators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
