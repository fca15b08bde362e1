// expect: pass
// build: instrumented
#include "../cases.h"

#include <heddle/monitor.h>
#include <heddle/process.h>
#include <heddle/task.h>
#include <memory>
#include <string>

namespace {

HEDDLE_MESSAGE(Text, std::string text; std::shared_ptr<int> token;);
HEDDLE_MESSAGE(Length, size_t length;);
HEDDLE_MESSAGE(Go, );

enum { READY };

void add_length(size_t *total, const Length *length) {
    *total += length->length;
    HEDDLE_ASSERT(*total <= 100, "%zu in all", *total);
}

HEDDLE_MONITOR(Total, size_t, HEDDLE_STATE(READY), HEDDLE_ON(Length, add_length));

void shout(char *, Text *message) {
    HEDDLE_NOTIFY(Total, Length, .length = message->text.size());
    HEDDLE_SEND(heddle_current()->sender, Text, message->text + "!", std::move(message->token));
}

HEDDLE_MACHINE(Shouter, char, HEDDLE_STATE(READY), HEDDLE_ON(Text, shout));

} // namespace

CASE(payloads_are_moved_and_destroyed) {
    auto token = std::make_shared<int>();
    heddle_id shouter = heddle_create(&Shouter, nullptr);
    HEDDLE_SEND(shouter, Text, std::string(100, 'a'), token);
    assert(HEDDLE_RECEIVE(Text, shouter).text == std::string(100, 'a') + "!");
    HEDDLE_SEND(shouter, HeddleHalt);
    HEDDLE_SEND(shouter, Text, "too late", token);
    heddle_settle();
    assert(token.use_count() == 1);
}

// expect: assertion
// output: 101 in all
CASE(a_monitor_sees_them) {
    HEDDLE_SEND(heddle_create(&Shouter, nullptr), Text, std::string(101, 'a'), nullptr);
}

CASE(an_exit_runs_destructors) {
    static auto token = std::make_shared<int>();
    heddle_id child = heddle_spawn_watched(
        [](void *) {
            std::shared_ptr<int> copy = token;
            HEDDLE_RECEIVE(Go, 0);
        },
        nullptr);
    heddle_kill(child, "enough");
    HEDDLE_RECEIVE(HeddleDown, child);
    assert(token.use_count() == 1);
}

// expect: misuse
// output: must throw it again
CASE(an_exit_that_is_swallowed) {
    heddle_spawn(
        [](void *) {
            try {
                heddle_exit(nullptr);
            } catch (...) {
            }
        },
        nullptr);
}

// expect: crash
CASE(an_exception_that_leaves_a_task) {
    heddle_task_run([](void *) -> void * { throw 1; }, nullptr);
}
