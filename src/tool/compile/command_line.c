#include "tool/compile/command_line.h"

#define IS_ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

enum { MAX_NESTING = 16 };

static const char *suffix_of(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : "";
}

bool command_line_is_c(const char *name) {
    return g_str_equal(suffix_of(name), "c");
}

bool command_line_is_cxx(const char *name) {
    return IS_ONE_OF(suffix_of(name), "cc", "cpp", "cxx", "c++", "cp", "C", "CPP");
}

static bool takes_value(const char *option) {
    return IS_ONE_OF(option, "-o", "-x", "-I", "-L", "-D", "-U", "-B", "-T", "-u", "-z", "-e", "-l",
                     "-MF", "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros", "-isystem",
                     "-iquote", "-idirafter", "-isysroot", "-iprefix", "-iwithprefix", "-Xlinker",
                     "-Xassembler", "-Xpreprocessor", "-Xclang", "-mllvm", "-target", "--param",
                     "--sysroot", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir");
}

// Whether an option says what to make, or how to show the making.
static bool names_results(const char *option) {
    return IS_ONE_OF(option, "-c", "-S", "-v", "-P", "-C") || g_str_has_prefix(option, "-M") ||
           g_str_has_prefix(option, "-save-temps");
}

// A file of arguments that cannot be read is left for the compiler to complain of.
static void expand(const char *const *arguments, GPtrArray *words, int nesting) {
    for (; *arguments; arguments++) {
        g_autofree char *text = NULL;
        g_auto(GStrv) inner = NULL;
        if (**arguments == '@' && nesting < MAX_NESTING &&
            g_file_get_contents(*arguments + 1, &text, NULL, NULL) &&
            g_shell_parse_argv(g_strdelimit(text, "\r", ' '), NULL, &inner, NULL))
            expand((const char *const *)inner, words, nesting + 1);
        else
            g_ptr_array_add(words, g_strdup(*arguments));
    }
}

static bool check_option(const char *word, GError **error) {
    if (IS_ONE_OF(word, "-static", "-static-pie"))
        return error_set(error, "%s: Heddle cannot control a statically linked program", word);
    if (IS_ONE_OF(word, "-m32", "-mx32"))
        return error_set(error, "%s: Heddle runs only x86-64 programs", word);
    if (g_regex_match_simple("^-fsanitize=(.*,)?(address|hwaddress|memory|leak|thread)(,|$)", word,
                             0, 0))
        return error_set(error, "%s cannot be combined with Heddle's instrumentation", word);
    return true;
}

static void note_input(struct command_line *line, char *name, const char *language) {
    bool is_stated = !g_str_equal(language, "none");
    bool is_header = is_stated ? g_str_has_suffix(language, "-header")
                               : IS_ONE_OF(suffix_of(name), "h", "hh", "hpp", "hxx");
    bool is_source = is_stated ? !g_str_has_prefix(language, "assembler")
                               : command_line_is_c(name) || command_line_is_cxx(name) ||
                                     IS_ONE_OF(suffix_of(name), "i", "ii");
    line->has_input = true;
    line->links &= !is_header;
    if (is_source && !is_header)
        g_array_append_vals(line->sources, &(struct source){name, language}, 1);
}

static void note_option(struct command_line *line, const char *word) {
    line->has_input |= g_str_has_prefix(word, "-l") || g_str_has_prefix(word, "-Wl,");
    line->makes_code &= !IS_ONE_OF(word, "-E", "-M", "-MM", "-fsyntax-only", "-###");
    line->links &= line->makes_code && !IS_ONE_OF(word, "-c", "-S", "-r");
    line->instruments &= !IS_ONE_OF(word, "-fno-sanitize=thread", "-fno-sanitize=all");
}

struct command_line *command_line_read(const char *const *arguments, GError **error) {
    SCOPED(command_line) line = g_new(struct command_line, 1);
    *line = (struct command_line){.words = g_ptr_array_new_with_free_func(g_free),
                                  .flags = g_ptr_array_new(),
                                  .sources = g_array_new(false, false, sizeof(struct source)),
                                  .makes_code = true,
                                  .links = true,
                                  .instruments = true};
    expand(arguments, line->words, 0);
    // Heddle adds this itself, in a way that does not link ThreadSanitizer.
    for (guint i;
         g_ptr_array_find_with_equal_func(line->words, "-fsanitize=thread", g_str_equal, &i);)
        g_ptr_array_remove_index(line->words, i);
    g_ptr_array_add(line->words, NULL);

    const char *language = "none";
    for (char **next = (char **)line->words->pdata; *next;) {
        char *word = *next++;
        if (word[0] != '-' || !word[1]) {
            note_input(line, word, language);
            continue;
        }
        if (!check_option(word, error))
            return NULL;
        note_option(line, word);
        bool is_pair = takes_value(word) && *next;
        char *value = is_pair ? *next++ : word + 2;
        if (word[1] == 'o')
            line->output = value;
        else if (word[1] == 'x')
            language = value;
        else if (!names_results(word))
            for (char **flag = next - 1 - is_pair; flag < next; flag++)
                g_ptr_array_add(line->flags, *flag);
    }
    return g_steal_pointer(&line);
}

void command_line_free(struct command_line *line) {
    g_array_unref(line->sources);
    g_ptr_array_unref(line->flags);
    g_ptr_array_unref(line->words);
    g_free(line);
}
