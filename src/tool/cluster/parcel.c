#include "tool/cluster/parcel.h"

// Interrupted; the error; counts; census; caveats; then each failing run's own fields, choices,
// modules and output.
#define PARCEL "(bmsayayaaya(ayayayay))"

enum { INTERRUPTED, ERROR, COUNTS, CENSUS, CAVEATS, SUSPECTS };

static GVariant *wrap(const void *bytes, size_t length) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, length, 1);
}

static GVariant *wrap_array(GArray *array) {
    return wrap(array->data, (size_t)array->len * g_array_get_element_size(array));
}

GBytes *parcel_pack(const struct search_result *result, const GError *error) {
    GVariantBuilder suspects = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayayayay)"));
    for (guint i = 0; i < result->suspects->len; i++) {
        const struct run *run = g_array_index(result->suspects, struct suspect, i).run;
        g_variant_builder_add(
            &suspects, "(@ay@ay@ay@ay)", wrap(run, sizeof *run), wrap_array(run->choices),
            wrap_array(run->modules),
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, run->output, true));
    }
    g_autofree char *message = error ? g_utf8_make_valid(error->message, -1) : NULL;
    g_autoptr(GVariant) parcel = g_variant_ref_sink(g_variant_new(
        "(bms@ay@ay@aaya(ayayayay))", result->interrupted, message,
        wrap(&result->counts, sizeof result->counts), wrap(result->census, sizeof *result->census),
        g_variant_new_bytestring_array((void *)result->caveats->pdata, result->caveats->len),
        &suspects));
    return g_variant_get_data_as_bytes(parcel);
}

static GVariant *unwrap(GBytes *parcel) {
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PARCEL), parcel, false));
}

bool parcel_ends_search(GBytes *bytes, bool keeps_going) {
    g_autoptr(GVariant) parcel = unwrap(bytes);
    g_autoptr(GVariant) suspects = g_variant_get_child_value(parcel, SUSPECTS);
    gboolean interrupted;
    g_autofree char *message = NULL;
    g_variant_get_child(parcel, INTERRUPTED, "b", &interrupted);
    g_variant_get_child(parcel, ERROR, "ms", &message);
    return interrupted || message || (!keeps_going && g_variant_n_children(suspects));
}

static void copy_child(GVariant *whole, size_t index, void *place, size_t bytes) {
    g_autoptr(GVariant) child = g_variant_get_child_value(whole, index);
    memcpy(place, g_variant_get_data(child), MIN(bytes, g_variant_get_size(child)));
}

static GArray *unwrap_array(GVariant *whole, size_t index, guint element_bytes) {
    g_autoptr(GVariant) child = g_variant_get_child_value(whole, index);
    return g_array_append_vals(g_array_new(false, false, element_bytes), g_variant_get_data(child),
                               g_variant_get_size(child) / element_bytes);
}

static struct run *unwrap_run(GVariant *suspect) {
    struct run *run = g_new0(struct run, 1);
    copy_child(suspect, 0, run, sizeof *run);
    run->choices = unwrap_array(suspect, 1, sizeof(choice));
    run->modules = unwrap_array(suspect, 2, sizeof(struct module));
    g_autoptr(GVariant) output = g_variant_get_child_value(suspect, 3);
    run->output = g_variant_get_data_as_bytes(output);
    return run;
}

void parcel_merge(GBytes *bytes, int rank, const struct plan *plan, struct search_result *result,
                  GError **error) {
    g_autoptr(GVariant) parcel = unwrap(bytes);
    gboolean interrupted;
    g_autofree char *message = NULL;
    g_auto(GStrv) caveats = NULL;
    g_variant_get_child(parcel, INTERRUPTED, "b", &interrupted);
    g_variant_get_child(parcel, ERROR, "ms", &message);
    g_variant_get_child(parcel, CAVEATS, "^aay", &caveats);
    result->interrupted |= interrupted;
    if (message)
        error_record(error, "rank %d: %s", rank, message);
    for (char **caveat = caveats; *caveat; caveat++)
        if (!g_ptr_array_find_with_equal_func(result->caveats, *caveat, g_str_equal, NULL))
            g_ptr_array_add(result->caveats, g_strdup(*caveat));

    struct counts counts = {0};
    g_autofree struct census *census = g_new0(struct census, 1);
    copy_child(parcel, COUNTS, &counts, sizeof counts);
    copy_child(parcel, CENSUS, census, sizeof *census);
    counts_merge(&result->counts, &counts);
    census_merge(result->census, census);

    g_autoptr(GVariant) suspects = g_variant_get_child_value(parcel, SUSPECTS);
    for (size_t i = 0; i < g_variant_n_children(suspects); i++) {
        g_autoptr(GVariant) suspect = g_variant_get_child_value(suspects, i);
        search_result_add_suspect(result, plan, unwrap_run(suspect), result->counts.schedules);
    }
}
