#include "tool/cluster/ledger.h"

#include "tool/base/clock.h"
#include "tool/cluster/parcel.h"

struct account {
    struct report report;
    uint64_t grants;
    double heard;
    bool is_asked;
    GBytes *result;
};

struct ledger {
    const struct transport *transport;
    struct account *accounts;
    struct expedition *whole; // only its lessons, level and end
    GQueue batches;           // of GBytes: tasks on their way
    int next_donor;
    bool is_exhaustive, keeps_going, is_stopped;
};

#define FOR_EACH_ACCOUNT(account, ledger)                                                          \
    for (struct account *account = (ledger)->accounts;                                             \
         (account) < (ledger)->accounts + (ledger)->transport->size; (account)++)

struct ledger *ledger_open(const struct transport *transport, const struct plan *plan) {
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){
        transport, g_new0(struct account, transport->size), g_new0(struct expedition, 1),
        .is_exhaustive = strategy_is_exhaustive(plan->strategy), .keeps_going = plan->keep_going};
    FOR_EACH_ACCOUNT (account, ledger) {
        account->heard = clock_now();
        transport->send((int)(account - ledger->accounts), TAG_PLAN, plan, sizeof *plan);
    }
    return ledger;
}

static void drop_batches(struct ledger *ledger) {
    g_queue_clear_full(&ledger->batches, (GDestroyNotify)g_bytes_unref);
}

void ledger_close(struct ledger *ledger) {
    FOR_EACH_ACCOUNT (account, ledger)
        g_clear_pointer(&account->result, g_bytes_unref);
    drop_batches(ledger);
    g_free(ledger->accounts);
    g_free(ledger->whole);
    g_free(ledger);
}

static void tell(const struct ledger *ledger, const struct account *account, enum tag tag,
                 const void *bytes, size_t length) {
    ledger->transport->send((int)(account - ledger->accounts), tag, bytes, length);
}

static void grant(const struct ledger *ledger, struct account *account, enum tag tag,
                  const void *bytes, size_t length) {
    account->grants++;
    tell(ledger, account, tag, bytes, length);
}

static bool is_idle(const struct account *account) {
    return account->report.is_idle && account->report.grants == account->grants;
}

void ledger_stop(struct ledger *ledger) {
    if (ledger->is_stopped)
        return;
    ledger->is_stopped = true;
    FOR_EACH_ACCOUNT (account, ledger)
        tell(ledger, account, TAG_STOP, NULL, 0);
}

static void learn(struct ledger *ledger, const struct lesson *lessons, size_t count) {
    struct expedition *whole = ledger->whole;
    bool is_new = false;
    for (size_t i = 0; i < count && whole->lesson_count < MAX_LESSONS; i++)
        is_new |= expedition_add_lesson(whole, &lessons[i]);
    if (!is_new || whole->is_exhausted)
        return;
    whole->level = 0;
    drop_batches(ledger);
    FOR_EACH_ACCOUNT (account, ledger)
        grant(ledger, account, TAG_RESTART, whole->lessons, whole->lesson_count * sizeof *lessons);
}

void ledger_handle(struct ledger *ledger, const struct message *message) {
    struct account *account = &ledger->accounts[message->from];
    const uint64_t *words = message->bytes;
    account->heard = clock_now();
    switch (message->tag) {
    case TAG_REPORT:
        account->report = *(const struct report *)message->bytes;
        account->is_asked &= !account->report.is_idle;
        break;
    case TAG_TASKS:
        account->is_asked = false;
        if (words[0] == ledger->whole->lesson_count)
            g_queue_push_tail(&ledger->batches,
                              g_bytes_new(words + 1, message->length - sizeof *words));
        break;
    case TAG_LESSONS:
        learn(ledger, message->bytes, message->length / sizeof(struct lesson));
        break;
    default:
        // The others go on only if this rank has merely spent its share of the schedules.
        account->result = g_bytes_new(message->bytes, message->length);
        if (ledger->is_exhaustive || parcel_ends_search(account->result, ledger->keeps_going))
            ledger_stop(ledger);
    }
}

static void ask_for_tasks(struct ledger *ledger, int wanted) {
    FOR_EACH_ACCOUNT (account, ledger)
        wanted -= account->is_asked;
    for (int tried = 0; wanted > 0 && tried < ledger->transport->size; tried++) {
        struct account *donor = &ledger->accounts[ledger->next_donor];
        ledger->next_donor = (ledger->next_donor + 1) % ledger->transport->size;
        if (is_idle(donor) || donor->is_asked)
            continue;
        donor->is_asked = true;
        tell(ledger, donor, TAG_WANT, NULL, 0);
        wanted--;
    }
}

static void advance(struct ledger *ledger) {
    struct expedition *whole = ledger->whole;
    bool has_next_level = false;
    FOR_EACH_ACCOUNT (account, ledger) {
        uintptr_t address = account->report.runtime_address;
        has_next_level |= account->report.has_next_level;
        whole->gaps |= account->report.counts.extent.gaps;
        if (address && whole->runtime_address && address != whole->runtime_address &&
            whole->lesson_count)
            whole->gaps |= 1U << GAP_DIVERGED;
        whole->runtime_address = address ? address : whole->runtime_address;
    }
    expedition_advance(whole, has_next_level);
    if (whole->is_proven || (whole->is_exhausted && ledger->is_exhaustive))
        ledger_stop(ledger);
    FOR_EACH_ACCOUNT (account, ledger)
        if (has_next_level)
            grant(ledger, account, TAG_ADVANCE, NULL, 0);
}

void ledger_balance(struct ledger *ledger) {
    if (ledger->is_stopped || ledger->whole->is_exhausted)
        return;
    int idle = 0;
    FOR_EACH_ACCOUNT (account, ledger) {
        g_autoptr(GBytes) batch = is_idle(account) ? g_queue_pop_head(&ledger->batches) : NULL;
        if (batch)
            grant(ledger, account, TAG_GRANT, g_bytes_get_data(batch, NULL),
                  g_bytes_get_size(batch));
        idle += is_idle(account);
    }
    if (idle == ledger->transport->size)
        advance(ledger);
    else
        ask_for_tasks(ledger, idle);
}

struct counts ledger_counts(const struct ledger *ledger) {
    struct counts sum = {0};
    FOR_EACH_ACCOUNT (account, ledger)
        counts_merge(&sum, &account->report.counts);
    return sum;
}

GBytes *ledger_result(const struct ledger *ledger, int rank) {
    return ledger->accounts[rank].result;
}

int ledger_find_silent(const struct ledger *ledger, double seconds) {
    double since = clock_now() - seconds;
    FOR_EACH_ACCOUNT (account, ledger)
        if (!account->result && account->heard <= since)
            return (int)(account - ledger->accounts);
    return -1;
}

void ledger_judge(const struct ledger *ledger, struct extent *extent) {
    extent->is_exhausted = ledger->whole->is_exhausted;
    extent->level = ledger->whole->level;
    extent->gaps |= ledger->whole->gaps;
}
