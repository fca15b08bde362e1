// For libFuzzer: any bytes are refused with a cause, or give a trace that can be shown in every way
// and written back. See docs/traces.md.
#include "tool/report/html.h"
#include "tool/trace/file.h"

#include <inttypes.h>
#include <xxhash.h>

static struct trace *parse(const char *bytes, size_t length) {
    g_autoptr(GError) error = NULL;
    FILE *stream = fmemopen((void *)bytes, length, "r");
    struct trace *trace = trace_read(stream, &error);
    fclose(stream);
    g_assert_true(!trace != !error);
    return trace;
}

// The same lines with a last one that fits them, or no mutation would get past the checksum.
static GString *reseal(const char *bytes, size_t length) {
    g_autofree char *text = g_strndup(bytes, length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *sealed = g_string_new(NULL);
    uint64_t hash = 0;
    unsigned events = 0;
    for (size_t i = 0; lines[i] && !g_str_has_prefix(lines[i], "end "); i++) {
        g_string_append_printf(sealed, "%s\n", g_strchomp(lines[i]));
        hash = i > 0 ? XXH3_64bits_withSeed(lines[i], strlen(lines[i]), hash) : 0;
        events += i > 1 && *lines[i] != '+';
    }
    g_string_append_printf(sealed, "end %u %016" PRIx64 "\n", events, hash);
    return sealed;
}

static void check(const char *bytes, size_t length) {
    SCOPED(trace) trace = length ? parse(bytes, length) : NULL;
    if (!trace)
        return;
    g_free(html_render(trace, "fuzzed.trace")); // which includes the terminal's report
    g_autofree char *copy = NULL;
    FILE *stream = open_memstream(&copy, &length);
    trace_write(trace, stream);
    fclose(stream);
    SCOPED(trace) again = parse(copy, length);
    g_assert_nonnull(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    check((const char *)bytes, length);
    g_autoptr(GString) sealed = reseal(length ? (const char *)bytes : "", length);
    check(sealed->str, sealed->len);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t capacity);

// Most changes of bytes only break the JSON, so half the time this changes a number instead.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed) {
    static const char *const extremes[] = {"-1", "512", "2147483647", "4294967295",
                                           "9223372036854775807"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (!length || g_rand_boolean(random))
        return LLVMFuzzerMutate(bytes, length, capacity);
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)length);
    size_t at = g_rand_int(random) % length;
    at += strcspn(text->str + at, G_CSET_DIGITS);
    g_autofree char *small = g_strdup_printf("%d", g_rand_int_range(random, 0, 16));
    size_t pick = g_rand_int(random) % (4 * G_N_ELEMENTS(extremes));
    g_string_erase(text, (gssize)at, (gssize)strspn(text->str + at, G_CSET_DIGITS));
    g_string_insert(text, (gssize)at, pick < G_N_ELEMENTS(extremes) ? extremes[pick] : small);
    length = MIN(text->len, capacity);
    memcpy(bytes, text->str, length);
    return length;
}
