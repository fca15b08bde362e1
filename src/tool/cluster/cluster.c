#include "tool/cluster/cluster.h"

#include "tool/base/clock.h"
#include "tool/base/home.h"
#include "tool/cluster/agent.h"
#include "tool/cluster/ledger.h"
#include "tool/cluster/parcel.h"
#include "tool/search/distinct.h"

#include <dlfcn.h>
#include <signal.h>

// When mpirun loses a rank, it interrupts the others and kills them a second later.
static const double LOST_SECONDS = 60, INTERRUPTED_SECONDS = 0.4;
enum { NAP_NANOSECONDS = 500000 };

struct cluster {
    const struct transport *transport;
    struct agent agent;
    struct ledger *ledger; // on rank 0
    struct plan plan;
    bool has_plan;
};

static const struct transport *join(GError **error) {
    g_autofree char *path = home_path(HEDDLE_RUNTIME_DIR "/libheddle-mpi.so");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_record(error, "--mpi: this Heddle was built without MPI");
        return NULL;
    }
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    __typeof__(transport_open) *open = module ? dlsym(module, "transport_open") : NULL;
    if (!open) {
        error_record(error, "--mpi: %s; is MPI installed?", dlerror());
        return NULL;
    }
    // MPI starts threads, which must not take the signals that heddle waits for.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const struct transport *transport = open();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return transport;
}

static void read_mail(struct cluster *cluster) {
    struct message message;
    int tag;
    for (void *bytes; (bytes = cluster->transport->receive(&message.from, &tag, &message.length));
         g_free(bytes)) {
        message.tag = tag;
        message.bytes = bytes;
        if (tag == TAG_PLAN)
            memcpy(&cluster->plan, bytes, MIN(message.length, sizeof cluster->plan));
        else if (tag >= TAG_REPORT)
            ledger_handle(cluster->ledger, &message);
        else
            agent_handle(&cluster->agent, &message);
        cluster->has_plan |= tag == TAG_PLAN;
    }
    if (cluster->ledger)
        ledger_balance(cluster->ledger);
}

// Returns whether an interrupt came.
static bool nap(void) {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    return sigtimedwait(&interrupts, NULL, &(struct timespec){0, NAP_NANOSECONDS}) > 0;
}

static bool confer(void *context, struct session *session, struct counts *counts) {
    struct cluster *cluster = context;
    if (!session->launch_count)
        agent_begin(&cluster->agent, session);
    read_mail(cluster);
    agent_serve(&cluster->agent, session, counts);
    if (cluster->ledger) {
        double seconds = counts->seconds;
        *counts = ledger_counts(cluster->ledger);
        counts->seconds = seconds;
    }
    return !cluster->agent.is_stopped &&
           !(cluster->ledger && ledger_find_silent(cluster->ledger, LOST_SECONDS) >= 0);
}

// All take rank 0's plan, with random numbers and a share of the schedules of their own. mpirun
// gives standard input to rank 0 alone, so none may read it.
static void adopt_plan(struct cluster *cluster, struct search_request *request) {
    while (read_mail(cluster), !cluster->has_plan)
        nap();
    uint64_t rank = cluster->transport->rank, size = cluster->transport->size;
    struct plan *plan = &request->plan;
    uint32_t jobs = request->insists_on_jobs ? plan->jobs : 1;
    *plan = cluster->plan;
    plan->jobs = jobs;
    plan->seed += rank << 40;
    if (plan->schedules != UINT64_MAX)
        plan->schedules = plan->schedules / size + (rank < plan->schedules % size);
    request->input_ended = true;
    request->progress = rank == 0 ? request->progress : NULL;
    request->confer = confer;
    request->conference = cluster;
}

// Returns a rank that was lost, or -1.
static int await_results(struct cluster *cluster, bool *interrupted) {
    double deadline = *interrupted ? clock_now() + INTERRUPTED_SECONDS : INFINITY;
    for (int missing;
         read_mail(cluster), (missing = ledger_find_silent(cluster->ledger, 0)) >= 0;) {
        int silent = ledger_find_silent(cluster->ledger, LOST_SECONDS);
        if (silent >= 0 || clock_now() > deadline)
            return silent >= 0 ? silent : missing;
        if (nap() && !*interrupted) {
            *interrupted = true;
            deadline = clock_now() + INTERRUPTED_SECONDS;
            ledger_stop(cluster->ledger);
        }
    }
    return -1;
}

static void gather(struct cluster *cluster, struct search_result *result, GError **error) {
    double started = clock_now();
    int lost = await_results(cluster, &result->interrupted);
    if (lost >= 0)
        error_record(error, "rank %d was lost", lost);
    for (int rank = 1; rank < cluster->transport->size; rank++) {
        if (ledger_result(cluster->ledger, rank))
            parcel_merge(ledger_result(cluster->ledger, rank), rank, &cluster->plan, result, error);
        if (rank != lost)
            cluster->transport->send(rank, TAG_FAREWELL, NULL, 0);
    }
    result->counts.seconds += clock_now() - started;
    distinct_count_schedules(result->census, &result->counts);
    ledger_judge(cluster->ledger, &result->counts.extent);
    if (lost < 0 && !result->interrupted)
        cluster->transport->close();
    ledger_close(cluster->ledger);
}

struct search_result *cluster_search(struct target *target, struct search_request *request,
                                     GError **error) {
    struct cluster cluster = {.transport = join(error)};
    if (!cluster.transport)
        return NULL;
    cluster.agent.transport = cluster.transport;
    if (cluster.transport->rank == 0)
        cluster.ledger = ledger_open(cluster.transport, &request->plan);
    adopt_plan(&cluster, request);
    SCOPED(search_result) result = search_run(target, request, error);
    request->confer = NULL;
    request->plan = cluster.plan;
    g_autoptr(GBytes) parcel = parcel_pack(result, *error);
    cluster.transport->send(0, TAG_RESULT, g_bytes_get_data(parcel, NULL),
                            g_bytes_get_size(parcel));
    if (cluster.ledger) {
        gather(&cluster, result, error);
    } else {
        g_clear_error(error);
        while (read_mail(&cluster), !cluster.agent.is_dismissed)
            nap();
        if (!result->interrupted)
            cluster.transport->close();
    }
    agent_clear(&cluster.agent);
    return cluster.ledger ? g_steal_pointer(&result) : NULL;
}
