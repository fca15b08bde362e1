#include "tool/report/html.h"

#include "tool/base/text.h"
#include "tool/report/failure.h"
#include "tool/report/wording.h"
#include "tool/symbols/source.h"

#include <jansson.h>

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" HEDDLE_PAGE_DIR "/" file "\"\n"          \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

enum {
    MOST_ACTS = 500000, // browsers cannot scroll over many more rows
    CONTEXT_LINES = 20, // of source, on each side of a line that the page may show
};

static json_t *bytes_json(const char *bytes, size_t length) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, bytes, length, false);
    return json_string(safe->str);
}

static json_t *text_json(const char *text) {
    return bytes_json(text, strlen(text));
}

static json_t *take_text(char *text) {
    json_t *json = text_json(text);
    g_free(text);
    return json;
}

static json_t *describe_frames(const struct trace *trace) {
    json_t *frames = json_array();
    for (guint i = 0; i < trace->frames->len; i++) {
        const struct frame *frame = trace_frame(trace, i);
        json_array_append_new(
            frames, json_pack("{so so so sI sb}", "name", text_json(frame->function), "position",
                              take_text(frame_position(frame)), "file", text_json(frame->file),
                              "line", (json_int_t)frame->line, "system", frame->system));
    }
    return frames;
}

static json_t *describe_stacks(const struct trace *trace) {
    json_t *stacks = json_array();
    for (guint i = 0; i < trace->stacks->len; i++) {
        json_t *frames = json_array();
        for (guint j = 0; j < trace_stack(trace, i)->len; j++)
            json_array_append_new(frames,
                                  json_integer(g_array_index(trace_stack(trace, i), uint32_t, j)));
        json_array_append_new(stacks, frames);
    }
    return stacks;
}

// The lines near the trace's frames, by number.
static json_t *excerpt(const struct trace *trace, const char *file, const GPtrArray *lines) {
    json_t *excerpt = json_object();
    for (guint i = 0; i < trace->frames->len; i++) {
        const struct frame *frame = trace_frame(trace, i);
        if (frame->file != file || frame->line > lines->len)
            continue;
        uint32_t last = MIN(frame->line + CONTEXT_LINES, lines->len);
        for (uint32_t line = MAX(frame->line, CONTEXT_LINES + 1) - CONTEXT_LINES; line <= last;
             line++) {
            g_autofree char *key = g_strdup_printf("%u", line);
            if (!json_object_get(excerpt, key))
                json_object_set_new(excerpt, key, text_json(source_line(lines, line)));
        }
    }
    return excerpt;
}

// The hash also keeps a stranger's trace from having other files of this machine quoted.
static json_t *describe_sources(const struct trace *trace) {
    json_t *sources = json_array();
    for (guint i = 0; i < trace->sources->len; i++) {
        const struct trace_source *source = &g_array_index(trace->sources, struct trace_source, i);
        g_autoptr(GPtrArray) lines = source_read(source->file);
        if (lines->len && source_hash(lines) == source->hash)
            json_array_append_new(sources, json_pack("[oo]", text_json(source->file),
                                                     excerpt(trace, source->file, lines)));
    }
    return sources;
}

// Seven numbers for each act, as page.js reads them. Jansson would take most of the time.
static char *describe_acts(const struct timeline *timeline, json_t *texts) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *list = g_string_new("[");
    guint first = timeline->acts->len - MIN(timeline->acts->len, MOST_ACTS);
    for (guint i = first; i < timeline->acts->len; i++) {
        const struct act *act = timeline_act(timeline, i);
        char *text = wording_act(timeline, act);
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(known, text));
        if (!index) {
            json_array_append_new(texts, text_json(text));
            index = json_array_size(texts);
        }
        g_hash_table_insert(known, text, GUINT_TO_POINTER(index));
        g_string_append_printf(list, "%s%u,%u,%u,%u,%u,%u,%u", i > first ? "," : "", act->kind,
                               act->worker, act->number, index - 1, timeline_stack(timeline, act),
                               timeline_place(timeline, act), act->cause - MIN(act->cause, first));
    }
    return g_string_free(g_string_append_c(list, ']'), false);
}

static json_t *describe(const struct trace *trace, const char *path) {
    g_auto(scoped_sheet) report = sheet_new(NULL);
    g_auto(scoped_sheet) origin = sheet_new(NULL);
    failure_add(&report, trace, false);
    failure_add_origin(&origin, trace, path);
    json_t *workers = json_array();
    for (guint i = 0; i < trace->workers->len; i++)
        json_array_append_new(workers, take_text(trace_worker_title(trace, i)));
    size_t length;
    const char *output = g_bytes_get_data(trace->output, &length);
    return json_pack(
        "{so so so so so so so so}", "report", text_json(report.text->str), "origin",
        text_json(origin.text->str), "command", take_text(text_command(trace_command(trace))),
        "output", bytes_json(output, length), "workers", workers, "frames", describe_frames(trace),
        "stacks", describe_stacks(trace), "sources", describe_sources(trace));
}

// With no '<' in it, nothing in the data can end the element that holds it.
static char *dump_for_page(const json_t *json) {
    g_autofree char *dumped = json_dumps(json, JSON_COMPACT);
    g_auto(GStrv) parts = g_strsplit(dumped, "<", -1);
    return g_strjoinv("\\u003c", parts);
}

static char *script_hash(void) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)page_script, -1);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

char *html_render(const struct trace *trace, const char *path) {
    SCOPED(timeline) timeline = timeline_new(trace);
    json_auto_t *json = describe(trace, path);
    json_t *texts = json_array();
    g_autofree char *acts = describe_acts(timeline, texts);
    json_object_set_new(json, "texts", texts);
    g_autofree char *data = dump_for_page(json), *hash = script_hash();
    GString *page = g_string_new(page_markup);
    g_string_replace(page, "{{hash}}", hash, 1);
    g_string_append_printf(page,
                           "<style>%s</style>\n"
                           "<script type=\"application/json\" id=\"data\">%s</script>\n"
                           "<script type=\"application/json\" id=\"acts\">%s</script>\n"
                           "<script>%s</script>\n",
                           page_style, data, acts, page_script);
    return g_string_free(page, false);
}
