#include "tool/minimize/test_case.h"

#include "tool/minimize/removals.h"

static int compare_serials(const void *a, const void *b) {
    return order_of(((const struct role *)a)->serial, ((const struct role *)b)->serial);
}

static GArray *merge_roles(const struct schedule *failing, const struct schedule *passing) {
    GArray *roles = g_array_copy(failing->roles);
    for (guint i = 0; passing && i < passing->roles->len; i++) {
        const struct role *role = schedule_role(passing, i);
        struct role *known =
            bsearch(role, roles->data, failing->roles->len, sizeof *role, role_compare);
        if (known)
            known->operations = MAX(known->operations, role->operations);
        else
            g_array_append_vals(roles, role, 1);
    }
    g_array_sort(roles, compare_serials);
    return roles;
}

static void add(GArray *list, const struct role *role, uint32_t first, uint32_t last) {
    g_array_append_vals(list, &(struct removal){role->name, first, last}, 1);
}

// With a worker's last operation go any that a longer run would show.
static void list_parts(struct test_case *test, const struct role *role) {
    const GArray *removals = test->failing->removals;
    if (removals_have(removals, role->name, WHOLE_THREAD))
        return;
    guint before = test->operations->len;
    for (uint32_t i = 1; i <= role->operations; i++)
        if (!removals_have(removals, role->name, i))
            add(test->operations, role, i, i == role->operations ? LAST_OPERATION : i);
    bool has_work = test->operations->len > before;
    if (has_work)
        add(test->workloads, role, 1, LAST_OPERATION);
    if (role->is_thread) {
        add(test->threads, role, WHOLE_THREAD, LAST_OPERATION);
        test->busy_threads += has_work || !removals_have(removals, role->name, 1);
    }
}

struct test_case *test_case_new(struct schedule *failing, struct schedule *passing) {
    struct test_case *test = g_rc_box_new(struct test_case);
    *test = (struct test_case){
        .failing = schedule_ref(failing),
        .passing = passing ? schedule_ref(passing) : NULL,
        .threads = removals_new(),
        .workloads = removals_new(),
        .operations = removals_new(),
    };
    g_autoptr(GArray) roles = merge_roles(failing, passing);
    for (guint i = 0; i < roles->len; i++)
        list_parts(test, &g_array_index(roles, struct role, i));
    return test;
}

struct test_case *test_case_ref(struct test_case *test) {
    return g_rc_box_acquire(test);
}

static void clear(void *box) {
    struct test_case *test = box;
    schedule_unref(test->failing);
    g_clear_pointer(&test->passing, schedule_unref);
    g_array_unref(test->threads);
    g_array_unref(test->workloads);
    g_array_unref(test->operations);
}

void test_case_unref(struct test_case *test) {
    g_rc_box_release_full(test, clear);
}

bool test_case_is_smaller(const struct test_case *a, const struct test_case *b) {
    if (a->busy_threads != b->busy_threads)
        return a->busy_threads < b->busy_threads;
    if (a->operations->len != b->operations->len)
        return a->operations->len < b->operations->len;
    return a->threads->len < b->threads->len;
}
