// The worker API, on which actors, tasks and monitors are written, and on which you can write a
// model or a primitive of your own. `heddle test` serves it with its scheduler; natively, a pool of
// threads does.
//
// A `site` is the code address that a report shows for a step: HEDDLE_CALLER in a primitive, so
// that it shows the primitive's user, or NULL for the call itself. Strings must outlive the run.
#pragma once

#include <heddle/message.h>

#define HEDDLE_CALLER __builtin_return_address(0)

// Workers

// Zeroed fields take defaults.
struct heddle_worker_options {
    const char *name;   // for reports; otherwise the name of the function at `code`
    void (*code)(void); // the user's function that the worker is there to run; otherwise `routine`
    bool continues;     // it carries on its creator's work, so `pct-task` gives both one priority
};

// The calling worker. A thread that Heddle did not create becomes one by asking.
HEDDLE_API heddle_id heddle_worker_self(void);

// A worker that will call `routine` once it is started. `options` may be NULL. One step.
HEDDLE_API heddle_id heddle_worker_create(void (*routine)(void *argument), void *argument,
                                          const struct heddle_worker_options *options,
                                          const void *site);
HEDDLE_API void heddle_worker_start(heddle_id worker);

// Declares the calling worker complete: its inbox is emptied, and later messages vanish. The end of
// its routine or thread does this too.
HEDDLE_API void heddle_worker_complete(void);

// Waits until no created worker can go on: each is complete, or waits in this API with no timeout.
// It is for threads, and a successful exit from the main thread begins with it.
HEDDLE_API void heddle_settle(void);

// Sections
//
// Workers share data in sections, of which one runs at a time. A section is short, takes no step
// and never blocks. It names every object that it reads or writes: any address will do, so long as
// all who share the data use the same one. Whoever touches an object sees what its writers did.

enum heddle_access { HEDDLE_READ, HEDDLE_WRITE };

// Offers a scheduling point, and begins a section. `what` is what reports call the step.
HEDDLE_API void heddle_worker_enter(const char *what, const void *object, enum heddle_access access,
                                    const void *site);

// The same, but pauses until `is_ready` holds, as it then does in the section. The predicate may
// run on any worker, must have no effect, and may change only in a section that writes `object`.
HEDDLE_API void heddle_worker_pause(const char *what, const void *object, enum heddle_access access,
                                    bool (*is_ready)(void *context), void *context,
                                    const void *site);

// Begins a section with no scheduling point and no object. This kind may nest in another.
HEDDLE_API void heddle_worker_hold(void);

// Adds an object to the current section.
HEDDLE_API void heddle_worker_touch(const void *object, enum heddle_access access);

HEDDLE_API void heddle_worker_leave(void);

// Inboxes

// Adds a message to the end of a worker's inbox, which takes it over. One step.
HEDDLE_API void heddle_worker_send(heddle_id worker, struct heddle_message *message,
                                   const void *site);

// Takes the caller's oldest message that fits, or gives NULL after the timeout. One step.
HEDDLE_API struct heddle_message *heddle_worker_receive(const struct heddle_pattern *pattern,
                                                        uint64_t timeout, const void *site);

// A receive that begins when a created worker's routine returns, and gives its result to `next`,
// which may do the same. Meanwhile the worker is *idle*: it holds no thread, and is never stuck.
// The pattern must last until then.
HEDDLE_API void heddle_worker_idle(const struct heddle_pattern *pattern, uint64_t timeout,
                                   void (*next)(void *argument, struct heddle_message *message),
                                   const void *site);
