#include "tool/launch/run.h"

GArray *run_copy_modules(const struct job *job) {
    GArray *modules = g_array_new(false, false, sizeof(struct module));
    g_array_append_vals(modules, job->modules, MIN(job->module_count, MAX_MODULES));
    for (guint i = 0; i < modules->len; i++)
        g_array_index(modules, struct module, i).path[PATH_BYTES - 1] = '\0';
    return modules;
}

GArray *run_copy_choices(const choice *choices, uint64_t count) {
    // A count past the limit is damage, and reading that far would fill the sparse file.
    GArray *copy = g_array_new(false, false, sizeof(choice));
    return g_array_append_vals(copy, choices, count <= MAX_CHOICES ? count : 0);
}

static GBytes *copy_output(const struct job *job) {
    uint64_t end = job->output_length, length = MIN(end, OUTPUT_BYTES);
    char *bytes = g_malloc(length);
    for (uint64_t i = 0; i < length; i++)
        bytes[i] = job->output[(end - length + i) % OUTPUT_BYTES];
    return g_bytes_new_take(bytes, length);
}

struct run *run_copy(const struct job *job) {
    struct run *run = g_new(struct run, 1);
    *run = (struct run){
        .outcome = job->outcome,
        .strategy = job->strategy,
        .choices = run_copy_choices(job->choices, job->outcome.choice_count),
        .modules = run_copy_modules(job),
        .output = copy_output(job),
        .output_length = job->output_length,
        .input_length = job->input_length,
    };
    run->outcome.choice_count = run->choices->len;
    run->outcome.file[PATH_BYTES - 1] = '\0';
    run->outcome.message[MESSAGE_BYTES - 1] = '\0';
    return run;
}

void run_free(struct run *run) {
    g_array_unref(run->choices);
    g_array_unref(run->modules);
    g_bytes_unref(run->output);
    g_free(run);
}
