#include "tool/trace/capture.h"
#include "tool/trace/file.h"
#include "tool/trace/header.h"
#include "tool/trace/store.h"

#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Not valid UTF-8, and with everything that JSON or the trace's own escapes treat specially.
static char awkward[] = "100%41 \"\\\r\n\xff\xc3\xa9";

static struct story *new_story(void) {
    struct story *story = mmap(NULL, sizeof *story, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(story, MAP_FAILED);
    return story;
}

// A deadlock of workers 1.1 and 1.1.2 after random steps. With `damage`, the program has scribbled
// over the story.
static struct trace *capture(uint32_t steps, uint32_t seed, bool damage) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct story *story = new_story();
    story->worker_count = 3;
    story->workers[0] = (struct biography){.parent = NO_WORKER, .blocked = true, .awaited = 1};
    story->workers[1] = (struct biography){.ordinal = 1, .blocked = true, .awaited = 2};
    story->workers[2] =
        (struct biography){.parent = 1, .ordinal = 2, .blocked = true, .awaited = 1};
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(choice));
    for (uint32_t i = 0; i < steps; i++) {
        uint32_t worker = g_rand_int_range(random, 0, 3);
        g_array_append_val(choices, worker);
        story->events[i] = (struct event){
            .worker = worker,
            .flags = g_rand_int_range(random, 0, 8),
            .value = i % 2 ? UINT64_MAX - i : 0,
            .step = {.site = 0x1000 + i % 7, .object = 0x8000 + i % 5, .operation = OP_LOCK},
        };
    }
    for (size_t i = 0; damage && i < 40; i++) {
        ((char *)story->events)[g_rand_int(random) % (steps * sizeof(struct event))] = (char)i * 7;
        story->workers[i % 3].parent = g_rand_int_range(random, -3, 6);
        story->workers[i % 3].awaited = g_rand_int_range(random, -3, 6);
        story->workers[i % 3].stack = g_rand_int(random);
    }
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct module));
    g_autoptr(GBytes) output = g_bytes_new(awkward, sizeof awkward);
    struct run run = {
        .outcome = {.ending = ENDING_FAILED, .kind = FAILURE_DEADLOCK, .worker = NO_WORKER},
        .choices = choices,
        .modules = modules,
        .output = output,
    };
    struct target target = {
        .path = awkward, .directory = awkward, .command = (char *[]){awkward, NULL}, .spool = -1};
    struct trace *trace = trace_capture(&target, &run, story);
    trace->seed = UINT64_MAX;
    munmap(story, sizeof *story);
    return trace;
}

static char *written(const struct trace *trace) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    trace_write(trace, stream);
    fclose(stream);
    return text;
}

static struct trace *parsed(char *text, size_t length) {
    g_autoptr(GError) error = NULL;
    FILE *stream = fmemopen(text, length, "r");
    struct trace *trace = trace_read(stream, &error);
    fclose(stream);
    assert_true(!trace != !error);
    return trace;
}

TEST(a_long_trace_comes_back_unchanged) {
    SCOPED(trace) before = capture(1000000, 1, false);
    g_autofree char *text = written(before);
    SCOPED(trace) after = parsed(text, strlen(text));
    assert_non_null(after);
    assert_string_equal(trace_command(after)[0], awkward);
    assert_null(trace_command(after)[1]);
    assert_true(g_bytes_equal(after->output, before->output));
    assert_true(after->seed == UINT64_MAX);
    assert_int_equal(after->events->len, 1000000);
    assert_memory_equal(after->events->data, before->events->data,
                        after->events->len * sizeof(struct trace_event));
}

TEST(workers_are_named_by_ancestry_and_cycles_are_found) {
    SCOPED(trace) trace = capture(1, 1, false);
    assert_string_equal(trace_worker_name(trace, 0), "1");
    assert_string_equal(trace_worker_name(trace, 2), "1.1.2");
    g_autofree int32_t *awaited = trace_awaited(trace);
    assert_int_equal(trace_find_cycle(trace, awaited), 1);
    awaited[2] = NO_WORKER;
    assert_int_equal(trace_find_cycle(trace, awaited), NO_WORKER);
}

TEST(a_scribbled_story_still_gives_a_trace_that_opens) {
    for (uint32_t seed = 0; seed < 100; seed++) {
        SCOPED(trace) before = capture(10, seed, true);
        g_autofree char *text = written(before);
        SCOPED(trace) after = parsed(text, strlen(text));
        assert_non_null(after);
        assert_non_null(trace_worker_name(after, 2));
    }
}

TEST(every_truncation_and_every_changed_byte_is_refused) {
    SCOPED(trace) trace = capture(10, 1, false);
    g_autofree char *text = written(trace);
    size_t length = strlen(text) - strlen("\n");
    for (size_t i = 1; i < length; i++) {
        assert_null(parsed(text, i));
        text[i] ^= 1;
        assert_null(parsed(text, length));
        text[i] ^= 1;
    }
}

TEST(unknown_keys_are_ignored_and_absent_ones_defaulted) {
    json_auto_t *json = json_loads("{\"later\": [1], \"model\": {\"cpus\": 3, \"x\": 1}}", 0, NULL);
    struct trace trace;
    assert_true(schema_read(&header_schema, json, &trace, NULL));
    assert_int_equal(trace.model.cpus, 3);
    assert_int_equal(trace.model.spurious, 0);
    assert_string_equal(trace.doubt, "");
    schema_clear(&header_schema, &trace);
}

static char *only_entry(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    char *name = g_strdup(g_dir_read_name(listing));
    assert_null(g_dir_read_name(listing));
    return name;
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
TEST(a_write_that_fails_leaves_the_folder_as_it_was) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    SCOPED(trace) small = capture(1, 1, false);
    SCOPED(trace) large = capture(10000, 1, false);
    g_autofree char *path = trace_save(small, folder, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, limit.rlim_max});
    g_autoptr(GError) error = NULL;
    assert_null(trace_save(large, folder, &error));
    assert_false(trace_replace(large, path, NULL));
    setrlimit(RLIMIT_FSIZE, &limit);

    assert_non_null(strstr(error->message, g_strerror(EFBIG)));
    g_autofree char *name = only_entry(folder);
    assert_true(g_str_has_suffix(path, name));
    SCOPED(trace) kept = trace_load(path, NULL);
    assert_int_equal(kept->events->len, 1);
    unlink(path);
    rmdir(folder);
}

TEST(a_writer_that_is_killed_leaves_no_trace) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    SCOPED(trace) trace = capture(10000, 1, false);
    if (fork() == 0) {
        signal(SIGXFSZ, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, 20000});
        trace_save(trace, folder, NULL);
        _exit(0);
    }
    int status;
    wait(&status);
    assert_int_equal(WTERMSIG(status), SIGXFSZ);
    // Only a file system without O_TMPFILE keeps the draft.
    g_autofree char *name = only_entry(folder);
    int nameless = open(folder, O_TMPFILE | O_WRONLY, 0600);
    assert_true(!name || (nameless < 0 && g_str_has_prefix(name, ".draft")));
    close(nameless);
    rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_trace_comes_back_unchanged),
        cmocka_unit_test(workers_are_named_by_ancestry_and_cycles_are_found),
        cmocka_unit_test(a_scribbled_story_still_gives_a_trace_that_opens),
        cmocka_unit_test(every_truncation_and_every_changed_byte_is_refused),
        cmocka_unit_test(unknown_keys_are_ignored_and_absent_ones_defaulted),
        cmocka_unit_test(a_write_that_fails_leaves_the_folder_as_it_was),
        cmocka_unit_test(a_writer_that_is_killed_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
