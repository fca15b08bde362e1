#include "tool/trace/file.h"

#include "tool/trace/header.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SIGNATURE "heddle-trace "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define END "end "

enum { VERSION = 1, LINE_BYTES = 512, ASIDE_MARK = '+' };
enum { FILE_GIBIBYTES = 64, HEADER_GIBIBYTES = 2, GIBIBYTE_BITS = 30 };

// The numbers on an event's line. Those left off its end are 0, and further ones are ignored.
enum column {
    KIND,
    CHOSEN,
    WORKER,
    OPERATION,
    SITE,
    OBJECT,
    STACK,
    FLAGS,
    OTHER,
    VALUE,
    LABEL,
    STATES,
    CAUSE,
    BEFORE,
    COLUMNS
};

// The hash of the header and event lines is chained over their text without line endings.
struct lines {
    FILE *stream;
    uint64_t hash;
};

static void hash_line(struct lines *lines, const char *line) {
    lines->hash = XXH3_64bits_withSeed(line, strlen(line), lines->hash);
}

static void format_end(char line[static LINE_BYTES], const struct lines *lines, guint count) {
    snprintf(line, LINE_BYTES, END "%u %016" PRIx64, count, lines->hash);
}

static void write_line(struct lines *lines, const char *line) {
    hash_line(lines, line);
    fputs_unlocked(line, lines->stream);
    fputc_unlocked('\n', lines->stream);
}

static void write_event(struct lines *lines, const struct trace_event *event, bool is_aside) {
    const uint64_t numbers[COLUMNS] = {
        [KIND] = choice_kind(event->choice),
        [CHOSEN] = choice_value(event->choice),
        [WORKER] = event->worker,
        [OPERATION] = event->step.operation,
        [SITE] = event->step.site,
        [OBJECT] = event->step.object,
        [STACK] = event->step.stack,
        [FLAGS] = event->flags,
        [OTHER] = event->step.other,
        [VALUE] = event->value,
        [LABEL] = event->step.label,
        [STATES] = event->states,
        [CAUSE] = event->cause,
        [BEFORE] = event->before,
    };
    int last = COLUMNS - 1;
    while (last > CHOSEN && !numbers[last])
        last--;
    // Filled from its end, by hand: printf would take most of the time of a long trace.
    char line[LINE_BYTES], *first = line + sizeof line;
    for (int column = last; column >= 0; column--) {
        *--first = column == last ? '\0' : ' ';
        uint64_t rest = numbers[column];
        do
            *--first = (char)('0' + rest % 10);
        while (rest /= 10);
    }
    if (is_aside)
        *--first = ASIDE_MARK;
    write_line(lines, first);
}

void trace_write(const struct trace *trace, FILE *stream) {
    struct lines lines = {.stream = stream};
    fprintf(stream, SIGNATURE "%d\n", VERSION);
    json_auto_t *json = schema_write(&header_schema, trace);
    g_autofree char *header = json_dumps(json, JSON_COMPACT);
    write_line(&lines, header);
    for (guint i = 0, aside = 0; i <= trace->events->len; i++) {
        for (; aside < trace->asides->len && trace_aside(trace, aside)->after <= i; aside++)
            write_event(&lines, &trace_aside(trace, aside)->event, true);
        if (i < trace->events->len)
            write_event(&lines, trace_event(trace, i), false);
    }
    char end[LINE_BYTES];
    format_end(end, &lines, trace->events->len);
    write_line(&lines, end);
}

static bool read_version(FILE *stream, GError **error) {
    char line[LINE_BYTES] = "";
    if (!fgets(line, sizeof line, stream) && ferror(stream))
        return error_set(error, "cannot be read: %s", g_strerror(errno));
    const char *text = g_strchomp(line);
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    guint64 version;
    if (!g_str_has_prefix(text, SIGNATURE) ||
        !g_ascii_string_to_unsigned(text + strlen(SIGNATURE), 10, 1, G_MAXINT, &version, NULL))
        return error_set(error, "is not a Heddle trace");
    return version <= VERSION ||
           error_set(error, "has format %d, from a newer Heddle; this one reads up to format %d",
                     (int)version, VERSION);
}

// Spares the user the wait for a long file whose end is missing. A pipe can only be read through.
static bool check_extent(FILE *stream, GError **error) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (status.st_size > (off_t)FILE_GIBIBYTES << GIBIBYTE_BITS)
        return error_set(error, "is larger than the limit of %d GiB", FILE_GIBIBYTES);
    char tail[8 * LINE_BYTES];
    ssize_t length =
        pread(fileno(stream), tail, sizeof tail, MAX(status.st_size - (off_t)sizeof tail, 0));
    return length < 0 || memmem(tail, length, "\n" END, strlen("\n" END)) ||
           error_set(error, "is truncated: its last line is missing");
}

static bool read_long_line(FILE *stream, GString *line, GError **error) {
    for (int byte; (byte = getc_unlocked(stream)) != '\n';) {
        if (byte == EOF)
            return error_set(error, "is truncated: it ends within its header");
        if (byte == '\0')
            return error_set(error, "is damaged: its header is not text");
        if (line->len >> GIBIBYTE_BITS == HEADER_GIBIBYTES)
            return error_set(error, "has a header larger than the limit of %d GiB",
                             HEADER_GIBIBYTES);
        g_string_append_c(line, (char)byte);
    }
    return true;
}

static bool read_header(struct lines *lines, struct trace *trace, GError **error) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (!read_long_line(lines->stream, line, error))
        return false;
    hash_line(lines, g_strchomp(line->str));
    json_error_t fault;
    json_auto_t *json = json_loads(line->str, 0, &fault);
    if (!json)
        return error_set(error, "is damaged: its header is not JSON: %s", fault.text);
    schema_clear(&header_schema, trace);
    if (!schema_read(&header_schema, json, trace, error)) {
        g_prefix_error(error, "is damaged: ");
        return false;
    }
    return header_is_consistent(trace) ||
           error_set(error, "is damaged: its header refers to something that it lacks");
}

static bool parse_event(const char *line, const struct trace *trace, struct trace_event *event) {
    uint64_t numbers[COLUMNS] = {0};
    int count = 0;
    for (; count < COLUMNS && g_ascii_isdigit(*line); count++) {
        for (; g_ascii_isdigit(*line); line++)
            numbers[count] = numbers[count] * 10 + (*line - '0');
        line += *line == ' ';
    }
    *event = (struct trace_event){
        .choice = choice_make(numbers[KIND], numbers[CHOSEN]),
        .worker = numbers[WORKER],
        .step = {.operation = numbers[OPERATION],
                 .site = numbers[SITE],
                 .stack = numbers[STACK],
                 .object = numbers[OBJECT],
                 .other = numbers[OTHER],
                 .label = numbers[LABEL]},
        .flags = numbers[FLAGS],
        .value = numbers[VALUE],
        .states = numbers[STATES],
        .cause = numbers[CAUSE],
        .before = numbers[BEFORE],
    };
    if (event->flags & EVENT_VALUES_ARE_LABELS &&
        MAX(event->value, event->before) >= trace->labels->len)
        return false;
    return count > CHOSEN && (count == COLUMNS || !*line) &&
           (!event->worker || event->worker < trace->workers->len) &&
           (!event->states || event->states < trace->labels->len) &&
           event->cause <= trace->events->len && header_has_step(trace, &event->step);
}

static bool read_events(struct lines *lines, struct trace *trace, GError **error) {
    enum { FIRST_LINE = 3 };
    char line[LINE_BYTES];
    while (fgets_unlocked(line, sizeof line, lines->stream)) {
        if (g_str_has_prefix(g_strchomp(line), END)) {
            char end[LINE_BYTES];
            format_end(end, lines, trace->events->len);
            return g_str_equal(line, end) ||
                   error_set(error, "is damaged: its contents do not match its last line");
        }
        if (feof_unlocked(lines->stream))
            break;
        struct trace_aside entry = {.after = trace->events->len};
        bool is_aside = *line == ASIDE_MARK;
        guint count = trace->events->len + trace->asides->len;
        if (!parse_event(line + is_aside, trace, &entry.event))
            return error_set(error, "is damaged at line %u", count + FIRST_LINE);
        if (count == MAX_CHOICES)
            return error_set(error, "has more than the limit of %d events", MAX_CHOICES);
        hash_line(lines, line);
        if (is_aside)
            g_array_append_val(trace->asides, entry);
        else
            g_array_append_val(trace->events, entry.event);
    }
    return error_set(error, "is truncated: its last line is missing");
}

struct trace *trace_read(FILE *stream, GError **error) {
    SCOPED(trace) trace = trace_new();
    struct lines lines = {.stream = stream};
    bool whole = read_version(stream, error) && check_extent(stream, error) &&
                 read_header(&lines, trace, error) && read_events(&lines, trace, error);
    return whole ? g_steal_pointer(&trace) : NULL;
}
