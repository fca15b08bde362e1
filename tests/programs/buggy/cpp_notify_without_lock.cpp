// expect: deadlock
// build: plain
// A destructor sets an atomic stop flag and notifies without the mutex, so the notification
// can fall between the worker's predicate test and its wait.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <thread>

class Uploader {
  public:
    explicit Uploader(int &sent) : sent_(sent), worker_([this] { run(); }) {
    }

    ~Uploader() {
        stopping_ = true;
        wake_.notify_one();
        worker_.join();
    }

    void add(int bytes) {
        std::lock_guard lock(mutex_);
        pending_ += bytes;
        wake_.notify_one();
    }

  private:
    void run() {
        std::unique_lock lock(mutex_);
        for (;;) {
            while (pending_ == 0 && !stopping_) {
                wake_.wait(lock);
            }
            if (pending_ == 0)
                return;
            sent_ += pending_;
            pending_ = 0;
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::atomic<bool> stopping_{false};
    int pending_ = 0;
    int &sent_;
    std::thread worker_;
};

int main() {
    int sent = 0;
    {
        Uploader uploader(sent);
        uploader.add(100);
        uploader.add(200);
    }
    assert(sent == 300);
}
