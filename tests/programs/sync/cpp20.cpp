// expect: pass
// compiler: clang++
// options: -n 100
// The parts of C++20's library that the programs in correct/ leave out.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

using namespace std::chrono_literals;

static void stop_a_waiter() {
    std::mutex mutex;
    std::condition_variable_any condition;
    std::jthread waiter([&](const std::stop_token &token) {
        std::unique_lock lock(mutex);
        assert(!condition.wait(lock, token, [] { return false; }));
    });
}

static void time_out_on_locks() {
    std::shared_timed_mutex shared;
    std::recursive_timed_mutex recursive;
    std::scoped_lock both(shared, recursive);
    std::jthread other([&] {
        assert(!shared.try_lock_shared_for(1h));
        assert(!recursive.try_lock_until(std::chrono::system_clock::now() + 1h));
    });
}

static void throw_from_call_once() {
    std::once_flag flag;
    std::atomic<int> attempts;
    auto initialise = [&] {
        try {
            std::call_once(flag, [&] {
                if (++attempts == 1)
                    throw 0;
            });
        } catch (int) {
            attempts.wait(1);
        }
        attempts.notify_all();
    };
    std::jthread first(initialise), second(initialise);
}

int main() {
    stop_a_waiter();
    time_out_on_locks();
    throw_from_call_once();
}
