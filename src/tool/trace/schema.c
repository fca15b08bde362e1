#include "tool/trace/schema.h"

#include "tool/base/text.h"

#include <stdint.h>

static const char DIGITS[] = "0123456789ABCDEF";
static const char UNESCAPED[] = " !\"#$&'()*+,/:;<=>?@[\\]^`{|}\n\t";

static void *element_at(const struct schema *list, const GArray *array, size_t index) {
    return array->data + index * list->inner->size;
}

static json_t *take_string(char *text) {
    json_t *json = json_string(text);
    g_free(text);
    return json;
}

// g_uri_escape_bytes would let a NUL through.
static json_t *write_bytes(GBytes *all) {
    size_t length;
    const guint8 *bytes = g_bytes_get_data(all, &length);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n' || (g_ascii_isprint(bytes[i]) && bytes[i] != '%'))
            g_string_append_c(text, (char)bytes[i]);
        else
            g_string_append_len(text, (char[]){'%', DIGITS[bytes[i] / 16], DIGITS[bytes[i] % 16]},
                                3);
    }
    return take_string(g_string_free(text, false));
}

static bool is_default(const json_t *json) {
    return json_is_false(json) || (json_is_integer(json) && !json_integer_value(json)) ||
           (json_is_string(json) && !json_string_length(json)) ||
           (json_is_object(json) && !json_object_size(json)) ||
           (json_is_array(json) && !json_array_size(json));
}

static json_t *write_record(const struct schema *schema, const void *record) {
    json_t *json = json_object();
    for (const struct schema *member = schema->inner; member->key; member++) {
        json_auto_t *value = schema_write(member, record);
        if (!is_default(value))
            json_object_set(json, member->key, value);
    }
    return json;
}

static json_t *write_list(const struct schema *schema, const GArray *array) {
    json_t *json = json_array();
    for (guint i = 0; i < array->len; i++)
        json_array_append_new(json, schema_write(schema->inner, element_at(schema, array, i)));
    return json;
}

static json_t *write_words(const struct schema *schema, const uint64_t *words) {
    json_t *json = json_array();
    for (size_t i = 0; i < schema->size / sizeof *words && words[i]; i++)
        json_array_append_new(json, schema_write(schema->inner, &words[i]));
    return json;
}

json_t *schema_write(const struct schema *schema, const void *base) {
    const void *field = (const char *)base + schema->offset;
    switch (schema->kind) {
    case SCHEMA_INTEGER:
        return json_integer(schema->size == sizeof(int32_t) ? *(const int32_t *)field
                                                            : *(const int64_t *)field);
    case SCHEMA_FLAG:
        return json_boolean(*(const bool *)field);
    case SCHEMA_TEXT:
        return take_string(g_uri_escape_string(*(const char *const *)field, UNESCAPED, true));
    case SCHEMA_BYTES:
        return write_bytes(*(GBytes *const *)field);
    case SCHEMA_RECORD:
        return write_record(schema, field);
    case SCHEMA_LIST:
        return write_list(schema, *(GArray *const *)field);
    case SCHEMA_WORDS:
        return write_words(schema, field);
    }
    g_assert_not_reached();
}

// Returns whether `json` had the right type.
static bool read_field(const struct schema *schema, const json_t *json, void *field,
                       GError **error) {
    const char *escaped = json_is_string(json) ? json_string_value(json) : "";
    switch (schema->kind) {
    case SCHEMA_INTEGER:
        if (schema->size == sizeof(int32_t))
            *(int32_t *)field = (int32_t)json_integer_value(json);
        else
            *(int64_t *)field = json_integer_value(json);
        return json_is_integer(json);
    case SCHEMA_FLAG:
        *(bool *)field = json_is_true(json);
        return json_is_boolean(json);
    case SCHEMA_TEXT: {
        g_autofree char *text = g_uri_unescape_string(escaped, NULL);
        *(const char **)field = text_intern(text ? text : "");
        return text && json_is_string(json);
    }
    case SCHEMA_BYTES: {
        GBytes *bytes = g_uri_unescape_bytes(escaped, -1, NULL, NULL);
        *(GBytes **)field = bytes ? bytes : g_bytes_new(NULL, 0);
        return bytes && json_is_string(json);
    }
    case SCHEMA_RECORD: {
        bool valid = json_is_object(json);
        for (const struct schema *member = schema->inner; member->key; member++)
            valid &= schema_read(member, json_object_get(json, member->key), field, error);
        return valid;
    }
    case SCHEMA_LIST: {
        bool valid = json_is_array(json);
        GArray *array = *(GArray **)field = g_array_new(true, true, schema->inner->size);
        g_array_set_size(array, json_array_size(json));
        for (guint i = 0; i < array->len; i++)
            valid &= schema_read(schema->inner, json_array_get(json, i),
                                 element_at(schema, array, i), error);
        return valid;
    }
    case SCHEMA_WORDS: {
        size_t count = schema->size / sizeof(uint64_t);
        bool valid = json_is_array(json) && json_array_size(json) <= count;
        for (size_t i = 0; i < count; i++)
            valid &=
                schema_read(schema->inner, json_array_get(json, i), (uint64_t *)field + i, error);
        return valid;
    }
    }
    g_assert_not_reached();
}

bool schema_read(const struct schema *schema, const json_t *json, void *base, GError **error) {
    return read_field(schema, json, (char *)base + schema->offset, error) || !json ||
           error_set(error, "its %s is malformed", schema->key);
}

void schema_clear(const struct schema *schema, void *base) {
    void *field = (char *)base + schema->offset;
    if (schema->kind == SCHEMA_BYTES) {
        g_bytes_unref(*(GBytes **)field);
    } else if (schema->kind == SCHEMA_RECORD) {
        for (const struct schema *member = schema->inner; member->key; member++)
            schema_clear(member, field);
    } else if (schema->kind == SCHEMA_LIST) {
        GArray *array = *(GArray **)field;
        for (guint i = 0; i < array->len; i++)
            schema_clear(schema->inner, element_at(schema, array, i));
        g_array_unref(array);
    }
}
