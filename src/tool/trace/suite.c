#include "tool/trace/suite.h"

#include "tool/base/text.h"
#include "tool/symbols/source.h"

struct reader {
    struct suite suite;
    const char *previous_line, *heading;
    GString *message;
    bool in_message;
    size_t offset; // of the end of the current line
};

static const struct suite_test no_test = {.name = "", .message = "", .file = ""};

// The groups of a match, or NULL.
static GStrv match(const char *pattern, const char *line) {
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex)
        g_hash_table_insert(compiled, (void *)pattern,
                            regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) info = NULL;
    return g_regex_match(regex, line, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

// Only the first check to fail is kept. A test's name may come later, as with --gtest_brief.
static void begin_failure(struct reader *reader, const char *message) {
    struct suite *suite = &reader->suite;
    reader->in_message = !suite->failed.failed;
    if (!reader->in_message)
        return;
    suite->failed = suite->running;
    suite->failed.failed = reader->offset;
    g_string_assign(reader->message, message);
}

static void name_failure(struct reader *reader, const char *name) {
    struct suite_test *failed = &reader->suite.failed;
    failed->name = *failed->name ? failed->name : text_intern(name);
}

static void set_position(struct reader *reader, const char *file, const char *line) {
    if (!reader->in_message)
        return;
    reader->suite.failed.file = text_intern(file);
    reader->suite.failed.line = (uint32_t)g_ascii_strtoull(line, NULL, 10);
}

// GoogleTest and cmocka. A tag may follow what the test printed without a newline.
static bool read_tagged_line(struct reader *reader, const char *line) {
    struct suite_test *running = &reader->suite.running;
    g_auto(GStrv) tagged = match("\\[ +(RUN|OK|FAILED|SKIPPED|ERROR|LINE) +\\] (.*)", line);
    g_auto(GStrv) check = match("^(?:unknown file|(.+):(\\d+)): Failure$", line);
    if (check) {
        begin_failure(reader, "");
        if (check[1] && *check[1])
            set_position(reader, check[1], check[2]);
    }
    if (!tagged)
        return check;
    const char *tag = tagged[1], *text = tagged[2] + (g_str_has_prefix(tagged[2], "--- ") ? 4 : 0);
    g_auto(GStrv) position = match("^(.+):(\\d+): error: Failure!$", text);
    g_auto(GStrv) ended = match("^(?!\\d+ test)([^ ,]+)", text);
    if (g_str_equal(tag, "ERROR") || g_str_equal(tag, "LINE")) {
        if (!reader->in_message)
            begin_failure(reader, position ? "" : text);
        if (position)
            set_position(reader, position[1], position[2]);
        return true;
    }
    if (g_str_equal(tag, "FAILED") && *running->name)
        begin_failure(reader, "");
    if (g_str_equal(tag, "FAILED") && ended)
        name_failure(reader, ended[1]);
    reader->in_message = false;
    *running = no_test;
    if (g_str_equal(tag, "RUN")) {
        running->name = text_intern(text);
        running->started = reader->offset;
    }
    return true;
}

// Catch2 prints a test's name under a rule, and only once the test has failed.
static bool read_catch2_line(struct reader *reader, const char *line) {
    if (g_str_has_prefix(reader->previous_line, "----------") && *line &&
        !reader->suite.failed.failed && !strstr(line, ".cpp:"))
        reader->heading = line;
    g_auto(GStrv) check = match("^(.+):(\\d+): FAILED:$", line);
    if (check) {
        begin_failure(reader, "");
        name_failure(reader, reader->heading);
        set_position(reader, check[1], check[2]);
    } else if (*reader->heading && !*line && !*reader->suite.running.name) {
        reader->in_message = false;
    }
    return check;
}

static void strip_colours(char *line) {
    for (char *code; (code = strstr(line, "\033[")); line = code) {
        const char *rest = code + 2 + strspn(code + 2, "0123456789;");
        rest += *rest == 'm';
        memmove(code, rest, strlen(rest) + 1);
    }
}

struct suite suite_read(GBytes *output) {
    size_t length;
    const char *bytes = g_bytes_get_data(output, &length);
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)length);
    g_autoptr(GString) message = g_string_new(NULL);
    struct reader reader = {{no_test, no_test}, "", "", message, false, 0};
    while (reader.offset < length) {
        char *line = text->str + reader.offset, *end = memchr(line, '\n', length - reader.offset);
        reader.offset = end ? (size_t)(end - text->str) + 1 : length;
        if (end)
            *end = '\0';
        strip_colours(g_strchomp(line));
        if (!read_tagged_line(&reader, line) && !read_catch2_line(&reader, line) &&
            reader.in_message)
            g_string_append_printf(message, "%s%s", message->len ? "\n" : "", line);
        reader.previous_line = line;
    }
    reader.suite.failed.message = text_intern(g_strchomp(message->str));
    return reader.suite;
}

bool suite_is_numbered_test(const char *function) {
    return strstr(function, "C_A_T_C_H") || g_str_has_prefix(function, "CATCH2_INTERNAL_TEST");
}

const char *suite_name_numbered_test(const char *file, uint32_t line) {
    g_autoptr(GPtrArray) lines = source_read(file);
    for (line = MIN(line, lines->len); line; line--) {
        g_auto(GStrv) test =
            match("^\\s*(?:TEST_CASE|SCENARIO)\\w*\\s*\\([^\"]*\"((?:\\\\.|[^\"])*)\"",
                  source_line(lines, line));
        if (test)
            return text_intern(test[1]);
    }
    return "";
}
