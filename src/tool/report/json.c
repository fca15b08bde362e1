#include "tool/report/json.h"

#include "tool/base/file.h"

#include <inttypes.h>
#include <jansson.h>

// Null for no text.
static json_t *text(const char *bytes) {
    if (!bytes || !*bytes)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static json_t *number(uint64_t value) {
    return json_integer((json_int_t)value);
}

static json_t *describe_finding(const struct finding *finding) {
    const struct trace *trace = finding->trace;
    const struct frame *place = trace_frame(trace, trace->failure.place);
    json_t *json = json_object();
    json_object_set_new(json, "kind", text(trace->failure.kind));
    json_object_set_new(json, "message", text(trace->failure.message));
    json_object_set_new(json, "file", text(place->file));
    json_object_set_new(json, "line", place->line ? number(place->line) : json_null());
    json_object_set_new(json, "function", text(place->function));
    json_object_set_new(json, "test", text(trace->failure.test));
    json_object_set_new(json, "preemptions", number(trace_preemptions(trace)));
    json_object_set_new(json, "trace", text(finding->path));
    json_object_set_new(json, "confirmed", json_boolean(!*trace->doubt));
    json_object_set_new(json, "every_schedule", json_boolean(finding->all_failed));
    return json;
}

static void add_counts(json_t *json, const struct counts *counts) {
    json_object_set_new(json, "schedules", number(counts->schedules));
    json_object_set_new(json, "distinct_schedules", number(counts->distinct));
    json_object_set_new(json, "failing_schedules", number(counts->failing));
    json_object_set_new(json, "cut_schedules", number(counts->cut));
    json_object_set_new(json, "discarded_runs", number(counts->discarded));
    json_object_set_new(json, "workers", number(counts->workers));
    json_object_set_new(json, "steps", number(counts->steps));
    json_object_set_new(json, "forks", number(counts->forks));
    json_object_set_new(json, "seconds", json_real(counts->seconds));
}

static void add_findings(json_t *json, const GArray *findings) {
    json_t *failures = json_array();
    for (guint i = 0; i < findings->len; i++)
        json_array_append_new(failures,
                              describe_finding(&g_array_index(findings, struct finding, i)));
    bool any = findings->len > 0;
    json_object_set_new(json, "first_failure",
                        any ? number(g_array_index(findings, struct finding, 0).trace->schedule)
                            : json_null());
    json_object_set(json, "failure", any ? json_array_get(failures, 0) : json_null());
    json_object_set_new(json, "failures", failures);
}

static json_t *describe(const struct summary *summary) {
    static const char *const verdicts[] = {
        [VERDICT_PASS] = "pass", [VERDICT_FAIL] = "fail", [VERDICT_ERROR] = "error"};
    json_t *json = json_object(), *caveats = json_array();
    json_object_set_new(json, "verdict",
                        text(summary->is_verified && !summary->error
                                 ? "verified"
                                 : verdicts[summary_verdict(summary)]));
    json_object_set_new(json, "error", text(summary->error ? summary->error->message : NULL));
    json_object_set_new(json, "seed", summary->has_seed ? number(summary->seed) : json_null());
    add_counts(json, &summary->counts);
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary->counts.digest);
    json_object_set_new(json, "digest", text(summary->has_digest ? digest : NULL));
    for (guint i = 0; i < summary->caveats->len; i++)
        json_array_append_new(caveats, text(summary->caveats->pdata[i]));
    json_object_set_new(json, "caveats", caveats);
    add_findings(json, summary->findings);
    if (summary->minimized.is_set) {
        json_object_set_new(json, "threads", number(summary->minimized.threads));
        json_object_set_new(json, "operations", number(summary->minimized.operations));
        json_object_set_new(json, "candidates", number(summary->minimized.candidates));
    }
    if (summary->standings)
        json_object_set(json, "strategies", summary->standings);
    return json;
}

bool json_report_write(const struct summary *summary, const char *path, GError **error) {
    json_auto_t *json = describe(summary);
    g_autofree char *dumped = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    g_autofree char *contents = g_strconcat(dumped, "\n", NULL);
    return file_write(path, contents, error);
}
