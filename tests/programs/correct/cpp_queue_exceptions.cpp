// expect: pass
// build: plain
// A std::mutex and condition_variable channel reports closure by throwing with the lock held;
// consumers also block inside a catch block and must rethrow their own exception.
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

struct Closed {
    int consumer;
};

class Channel {
  public:
    void push(int value) {
        std::unique_lock lock(mutex_);
        while (!changed_.wait_for(lock, std::chrono::seconds(1), [&] { return items_.size() < 2; }))
            continue;
        items_.push_back(value);
        changed_.notify_all();
    }

    int pop(int consumer) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
        if (items_.empty())
            throw Closed{consumer};
        int value = items_.front();
        items_.pop_front();
        changed_.notify_all();
        return value;
    }

    void close() {
        std::lock_guard lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

  private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<int> items_;
    bool closed_ = false;
};

int main() {
    Channel channel;
    std::mutex total_mutex;
    int total = 0;
    auto consume = [&](int id) {
        int sum = 0;
        try {
            try {
                for (;;)
                    sum += channel.pop(id);
            } catch (...) {
                std::lock_guard lock(total_mutex);
                total += sum;
                throw;
            }
        } catch (const Closed &closed) {
            assert(closed.consumer == id && std::uncaught_exceptions() == 0);
        }
    };
    std::thread a(consume, 1), b(consume, 2);
    for (int i = 1; i <= 4; i++)
        channel.push(i);
    channel.close();
    a.join();
    b.join();
    assert(total == 10);
}
