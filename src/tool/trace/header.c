#include "tool/trace/header.h"

// Keys are the file format. Add to them freely, but never rename one or change its meaning.
#define MEMBER(key, kind, type, member, inner)                                                     \
    { key, SCHEMA_##kind, offsetof(struct type, member), sizeof(((struct type *)0)->member), inner }
#define ELEMENT(key, kind, type, inner)                                                            \
    { key, SCHEMA_##kind, 0, sizeof(type), inner }

static const struct schema location = ELEMENT("location", INTEGER, uint64_t, NULL);

static const struct schema model_members[] = {
    MEMBER("max_steps", INTEGER, model, max_steps, NULL),
    MEMBER("allowance", INTEGER, model, allowance, NULL),
    MEMBER("patience", INTEGER, model, patience, NULL),
    MEMBER("epoch", INTEGER, model, epoch, NULL),
    MEMBER("process_id", INTEGER, model, process_id, NULL),
    MEMBER("cpus", INTEGER, model, cpus, NULL),
    MEMBER("spurious", INTEGER, model, spurious, NULL),
    MEMBER("unlock_steps", FLAG, model, unlock_steps, NULL),
    MEMBER("fine_steps", FLAG, model, fine_steps, NULL),
    MEMBER("allow_races", FLAG, model, allow_races, NULL),
    MEMBER("suppresses", FLAG, model, suppresses, NULL),
    MEMBER("stack_steps", FLAG, model, stack_steps, NULL),
    MEMBER("promoted", WORDS, model, promoted, &location),
    MEMBER("muted", WORDS, model, muted, &location),
    {0},
};

static const struct schema extent_members[] = {
    MEMBER("choices", INTEGER, trace_extent, choices, NULL),
    MEMBER("preemptions", INTEGER, trace_extent, preemptions, NULL),
    {0},
};

static const struct schema removal_members[] = {
    MEMBER("worker", INTEGER, removal, worker, NULL),
    MEMBER("first", INTEGER, removal, first, NULL),
    MEMBER("last", INTEGER, removal, last, NULL),
    {0},
};

static const struct schema pin_members[] = {
    MEMBER("worker", INTEGER, pin, worker, NULL),
    MEMBER("operation", INTEGER, pin, operation, NULL),
    MEMBER("source", INTEGER, pin, source, NULL),
    MEMBER("ordinal", INTEGER, pin, ordinal, NULL),
    MEMBER("value", INTEGER, pin, value, NULL),
    {0},
};

static const struct schema failure_members[] = {
    MEMBER("kind", TEXT, trace_failure, kind, NULL),
    MEMBER("message", TEXT, trace_failure, message, NULL),
    MEMBER("worker", INTEGER, trace_failure, worker, NULL),
    MEMBER("status", INTEGER, trace_failure, status, NULL),
    MEMBER("stack", INTEGER, trace_failure, stack, NULL),
    MEMBER("place", INTEGER, trace_failure, place, NULL),
    MEMBER("source", TEXT, trace_failure, source, NULL),
    MEMBER("test", TEXT, trace_failure, test, NULL),
    MEMBER("detail", TEXT, trace_failure, detail, NULL),
    MEMBER("first_event", INTEGER, trace_failure, first_event, NULL),
    MEMBER("events_after", INTEGER, trace_failure, events_after, NULL),
    {0},
};

static const struct schema frame_members[] = {
    MEMBER("function", TEXT, frame, function, NULL),
    MEMBER("file", TEXT, frame, file, NULL),
    MEMBER("line", INTEGER, frame, line, NULL),
    MEMBER("module", TEXT, frame, module, NULL),
    MEMBER("offset", INTEGER, frame, offset, NULL),
    MEMBER("system", FLAG, frame, system, NULL),
    {0},
};

static const struct schema site_members[] = {
    MEMBER("offset", INTEGER, trace_site, offset, NULL),
    MEMBER("stack", INTEGER, trace_site, stack, NULL),
    {0},
};

static const struct schema block_members[] = {
    MEMBER("name", TEXT, trace_block, name, NULL),
    MEMBER("size", INTEGER, trace_block, size, NULL),
    MEMBER("worker", INTEGER, trace_block, worker, NULL),
    MEMBER("stack", INTEGER, trace_block, stack, NULL),
    {0},
};

static const struct schema source_members[] = {
    MEMBER("file", TEXT, trace_source, file, NULL),
    MEMBER("hash", INTEGER, trace_source, hash, NULL),
    {0},
};

static const struct schema step_members[] = {
    MEMBER("operation", INTEGER, trace_step, operation, NULL),
    MEMBER("site", INTEGER, trace_step, site, NULL),
    MEMBER("stack", INTEGER, trace_step, stack, NULL),
    MEMBER("object", INTEGER, trace_step, object, NULL),
    MEMBER("other", INTEGER, trace_step, other, NULL),
    MEMBER("label", INTEGER, trace_step, label, NULL),
    {0},
};

static const struct schema lock = ELEMENT("lock", INTEGER, uint32_t, NULL);

static const struct schema witness_members[] = {
    MEMBER("worker", INTEGER, trace_witness, worker, NULL),
    MEMBER("step", RECORD, trace_witness, step, step_members),
    MEMBER("size", INTEGER, trace_witness, size, NULL),
    MEMBER("after", INTEGER, trace_witness, after, NULL),
    MEMBER("locks", LIST, trace_witness, locks, &lock),
    {0},
};

static const struct schema witness =
    ELEMENT("witness", RECORD, struct trace_witness, witness_members);

static const struct schema letter_members[] = {
    MEMBER("type", TEXT, trace_letter, type, NULL),
    MEMBER("sender", INTEGER, trace_letter, sender, NULL),
    {0},
};

static const struct schema letter = ELEMENT("letter", RECORD, struct trace_letter, letter_members);

static const struct schema worker_members[] = {
    MEMBER("parent", INTEGER, trace_worker, parent, NULL),
    MEMBER("ordinal", INTEGER, trace_worker, ordinal, NULL),
    MEMBER("routine", TEXT, trace_worker, routine, NULL),
    MEMBER("created_at", INTEGER, trace_worker, created_at, NULL),
    MEMBER("finished", FLAG, trace_worker, finished, NULL),
    MEMBER("removed", FLAG, trace_worker, removed, NULL),
    MEMBER("blocked", FLAG, trace_worker, blocked, NULL),
    MEMBER("awaited", INTEGER, trace_worker, awaited, NULL),
    MEMBER("pending", RECORD, trace_worker, pending, step_members),
    MEMBER("idle", FLAG, trace_worker, idle, NULL),
    MEMBER("state", TEXT, trace_worker, state, NULL),
    MEMBER("letter_count", INTEGER, trace_worker, letter_count, NULL),
    MEMBER("inbox", LIST, trace_worker, inbox, &letter),
    {0},
};

static const struct schema text = ELEMENT("text", TEXT, const char *, NULL);
static const struct schema frame_index = ELEMENT("stack", INTEGER, uint32_t, NULL);
static const struct schema stack = ELEMENT("stack", LIST, GArray *, &frame_index);
static const struct schema frame = ELEMENT("frame", RECORD, struct frame, frame_members);
static const struct schema removal = ELEMENT("removal", RECORD, struct removal, removal_members);
static const struct schema pin = ELEMENT("pin", RECORD, struct pin, pin_members);
static const struct schema site = ELEMENT("site", RECORD, struct trace_site, site_members);
static const struct schema block = ELEMENT("block", RECORD, struct trace_block, block_members);
static const struct schema source = ELEMENT("source", RECORD, struct trace_source, source_members);
static const struct schema worker = ELEMENT("worker", RECORD, struct trace_worker, worker_members);

static const struct schema trace_members[] = {
    MEMBER("command", LIST, trace, command, &text),
    MEMBER("directory", TEXT, trace, directory, NULL),
    MEMBER("executable", TEXT, trace, executable, NULL),
    MEMBER("build_id", TEXT, trace, build_id, NULL),
    MEMBER("plain", FLAG, trace, plain, NULL),
    MEMBER("model", RECORD, trace, model, model_members),
    MEMBER("removals", LIST, trace, removals, &removal),
    MEMBER("pins", LIST, trace, pins, &pin),
    MEMBER("strategy", TEXT, trace, strategy, NULL),
    MEMBER("seed", INTEGER, trace, seed, NULL),
    MEMBER("schedule", INTEGER, trace, schedule, NULL),
    MEMBER("shrunk_from", RECORD, trace, shrunk_from, extent_members),
    MEMBER("doubt", TEXT, trace, doubt, NULL),
    MEMBER("failure", RECORD, trace, failure, failure_members),
    MEMBER("input", BYTES, trace, input, NULL),
    MEMBER("output", BYTES, trace, output, NULL),
    MEMBER("operations", LIST, trace, operations, &text),
    MEMBER("objects", LIST, trace, objects, &text),
    MEMBER("labels", LIST, trace, labels, &text),
    MEMBER("frames", LIST, trace, frames, &frame),
    MEMBER("stacks", LIST, trace, stacks, &stack),
    MEMBER("sites", LIST, trace, sites, &site),
    MEMBER("blocks", LIST, trace, blocks, &block),
    MEMBER("sources", LIST, trace, sources, &source),
    MEMBER("workers", LIST, trace, workers, &worker),
    MEMBER("witnesses", LIST, trace, witnesses, &witness),
    {0},
};

const struct schema header_schema = ELEMENT("header", RECORD, struct trace, trace_members);

bool header_has_step(const struct trace *trace, const struct trace_step *step) {
    return step->operation < trace->operations->len && step->site < trace->sites->len &&
           step->stack < trace->stacks->len && step->object < trace->objects->len &&
           step->other < trace->objects->len && (!step->label || step->label < trace->labels->len);
}

static bool has_worker(const struct trace *trace, int32_t serial) {
    return serial == NO_WORKER || (uint32_t)serial < trace->workers->len;
}

bool header_is_consistent(const struct trace *trace) {
    const struct trace_failure *failure = &trace->failure;
    bool valid = trace->command->len && header_has_step(trace, &(struct trace_step){0}) &&
                 failure->place < trace->frames->len && failure->stack < trace->stacks->len &&
                 has_worker(trace, failure->worker) && trace->model.max_steps <= MAX_STEPS &&
                 trace->removals->len <= MAX_REMOVALS && trace->pins->len <= MAX_PINS;
    for (guint i = 0; i < trace->stacks->len; i++)
        for (guint j = 0; j < trace_stack(trace, i)->len; j++)
            valid &= g_array_index(trace_stack(trace, i), uint32_t, j) < trace->frames->len;
    for (guint i = 0; i < trace->sites->len; i++)
        valid &= trace_site(trace, i)->stack < trace->stacks->len;
    for (guint i = 0; i < trace->blocks->len; i++)
        valid &= g_array_index(trace->blocks, struct trace_block, i).stack < trace->stacks->len;
    for (guint i = 0; i < trace->workers->len; i++) {
        const struct trace_worker *one = trace_worker(trace, i);
        valid &= has_worker(trace, one->parent) && has_worker(trace, one->awaited) &&
                 one->created_at < trace->stacks->len && header_has_step(trace, &one->pending);
    }
    for (guint i = 0; i < trace->witnesses->len; i++) {
        const struct trace_witness *one = trace_witness(trace, i);
        valid &= (uint32_t)one->worker < trace->workers->len && header_has_step(trace, &one->step);
        for (guint j = 0; j < one->locks->len; j++)
            valid &= g_array_index(one->locks, uint32_t, j) < trace->objects->len;
    }
    return valid;
}
