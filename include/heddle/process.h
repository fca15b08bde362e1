// Processes, as in Erlang: actors that run a function, and choose what to receive and when.
//
// One that still waits when nothing else can happen is stuck, which is a failure.
#pragma once

#include <heddle/actor.h>

// The process ends normally when `routine` returns.
HEDDLE_API heddle_id heddle_spawn(void (*routine)(void *argument), void *argument);

// The same, linked to or watched by the caller from the start.
HEDDLE_API heddle_id heddle_spawn_linked(void (*routine)(void *argument), void *argument);
HEDDLE_API heddle_id heddle_spawn_watched(void (*routine)(void *argument), void *argument);
