// Each transfer locks its source and then its destination, so opposite transfers can deadlock.
#include <mutex>
#include <thread>

struct Account {
    std::mutex lock;
    int balance = 100;

    void transfer(Account &to, int amount) {
        std::lock_guard<std::mutex> mine(lock);
        std::lock_guard<std::mutex> theirs(to.lock);
        balance -= amount;
        to.balance += amount;
    }
};

static Account checking, savings;

int main() {
    std::thread saver([] { checking.transfer(savings, 10); });
    std::thread spender([] { savings.transfer(checking, 20); });
    saver.join();
    spender.join();
}
