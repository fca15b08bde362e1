// Tasks, as in .NET: work that ends with a result, and continuations that wait without a thread.
//
// Every function that returns a task gives the caller a reference, to be released. Releasing it
// early does not stop the task.
#pragma once

#include <heddle/worker.h>

struct heddle_task;

typedef void *heddle_task_routine(void *argument);
typedef void *heddle_continuation(void *result, void *argument);

// The task's result is what the routine returns.
HEDDLE_API struct heddle_task *heddle_task_run(heddle_task_routine *routine, void *argument);

// Runs once `task` is complete, on its result.
HEDDLE_API struct heddle_task *heddle_task_then(struct heddle_task *task, heddle_continuation *next,
                                                void *argument);

// Completes after a time in nanoseconds, with NULL.
HEDDLE_API struct heddle_task *heddle_task_delay(uint64_t delay);

// Complete once all the tasks are, with NULL, or once any is, with its index. Any needs at least
// one.
HEDDLE_API struct heddle_task *heddle_task_all(struct heddle_task *const *tasks, size_t count);
HEDDLE_API struct heddle_task *heddle_task_any(struct heddle_task *const *tasks, size_t count);

// A completion source: a task that heddle_task_complete completes. That is false if it already was.
HEDDLE_API struct heddle_task *heddle_task_source(void);
HEDDLE_API bool heddle_task_complete(struct heddle_task *source, void *result);

// For a task's own code: `return heddle_task_yield(next, argument);` carries the task on in a
// continuation, whose result becomes the task's. It runs when others have had their chance, or when
// the awaited task is complete.
HEDDLE_API void *heddle_task_yield(heddle_task_routine *next, void *argument);
HEDDLE_API void *heddle_task_await(struct heddle_task *task, heddle_continuation *next,
                                   void *argument);

// These block. They give the result, nothing, and the index of a complete task.
HEDDLE_API void *heddle_task_wait(struct heddle_task *task);
HEDDLE_API void heddle_task_wait_all(struct heddle_task *const *tasks, size_t count);
HEDDLE_API size_t heddle_task_wait_any(struct heddle_task *const *tasks, size_t count);

HEDDLE_API bool heddle_task_is_complete(struct heddle_task *task);

HEDDLE_API struct heddle_task *heddle_task_retain(struct heddle_task *task);
HEDDLE_API void heddle_task_release(struct heddle_task *task);
