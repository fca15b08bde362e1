#include "tool/report/junit.h"

#include "tool/base/file.h"
#include "tool/base/text.h"
#include "tool/report/failure.h"

#include <inttypes.h>

// Escaping alone would let through the control characters that XML forbids.
static void append_text(GString *xml, const char *bytes, size_t length) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, bytes, length, false);
    g_autofree char *escaped = g_markup_escape_text(safe->str, -1);
    g_string_append(xml, escaped);
}

static void append_attribute(GString *xml, const char *name, const char *value) {
    g_string_append_printf(xml, " %s=\"", name);
    append_text(xml, value, strlen(value));
    g_string_append_c(xml, '"');
}

static void append_element(GString *xml, const char *name, const char *bytes, size_t length) {
    if (!length)
        return;
    g_string_append_printf(xml, "      <%s>", name);
    append_text(xml, bytes, length);
    g_string_append_printf(xml, "</%s>\n", name);
}

static void append_failure(GString *xml, const struct finding *finding) {
    const struct trace *trace = finding->trace;
    g_auto(scoped_sheet) sheet = sheet_new(NULL);
    failure_add(&sheet, trace, false);
    failure_add_origin(&sheet, trace, finding->path);
    g_string_append(xml, "      <failure");
    append_attribute(xml, "type", trace->failure.kind);
    append_attribute(xml, "message", trace->failure.message);
    g_string_append_c(xml, '>');
    append_text(xml, sheet.text->str, sheet.text->len);
    g_string_append(xml, "</failure>\n");
    size_t length;
    const char *output = g_bytes_get_data(trace->output, &length);
    append_element(xml, "system-out", output, length);
}

// The first case keeps its name whether it passes or fails, so that CI can follow its history.
static void append_case(GString *xml, const struct summary *summary, const char *name,
                        guint index) {
    const struct finding *finding = index < summary->findings->len
                                        ? &g_array_index(summary->findings, struct finding, index)
                                        : NULL;
    g_autofree char *numbered = g_strdup_printf("%s (failure %u)", name, index + 1);
    g_string_append(xml, "    <testcase classname=\"heddle\"");
    append_attribute(xml, "name", index ? numbered : name);
    g_string_append_printf(xml, " time=\"%.3f\">\n", index ? 0 : summary->counts.seconds);
    if (summary->error && !index) {
        g_string_append(xml, "      <error");
        append_attribute(xml, "message", summary->error->message);
        g_string_append(xml, "/>\n");
    }
    if (finding)
        append_failure(xml, finding);
    g_autoptr(GString) caveats = g_string_new(NULL);
    for (guint i = 0; i < summary->caveats->len && !index; i++)
        g_string_append_printf(caveats, "caveat: %s\n", (char *)summary->caveats->pdata[i]);
    append_element(xml, "system-err", caveats->str, caveats->len);
    g_string_append(xml, "    </testcase>\n");
}

static void append_property(GString *xml, const char *name, uint64_t value) {
    g_string_append_printf(xml, "      <property name=\"%s\" value=\"%" PRIu64 "\"/>\n", name,
                           value);
}

bool junit_report_write(const struct summary *summary, const char *const *subject, const char *path,
                        GError **error) {
    g_autofree char *name = subject ? text_command(subject) : g_strdup("heddle");
    guint failures = summary->findings->len, cases = MAX(failures, 1);
    g_autoptr(GString) xml =
        g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    append_attribute(xml, "name", name);
    g_string_append_printf(xml, " tests=\"%u\" failures=\"%u\" errors=\"%d\" time=\"%.3f\">\n",
                           cases, failures, summary->error != NULL, summary->counts.seconds);
    g_string_append(xml, "    <properties>\n");
    append_property(xml, "schedules", summary->counts.schedules);
    if (summary->has_seed)
        append_property(xml, "seed", summary->seed);
    g_string_append(xml, "    </properties>\n");
    for (guint i = 0; i < cases; i++)
        append_case(xml, summary, name, i);
    g_string_append(xml, "  </testsuite>\n</testsuites>\n");
    return file_write(path, xml->str, error);
}
