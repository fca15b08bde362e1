// threads: 2
// operations: 3
// A transfer credits the other account without its lock. It needs a deposit to have money to move,
// and a second call on that other account.
#include "stress.h"

enum { ACCOUNTS = 3 };

static struct account {
    pthread_mutex_t lock;
    atomic_int balance;
    int paid_in; // less what was paid out
} accounts[ACCOUNTS];

static void pay(struct account *account, int money) {
    SYNCHRONIZED(&account->lock) {
        if (account->balance + money >= 0) {
            account->balance = account->balance + money;
            account->paid_in += money;
        }
    }
}

static void transfer(struct account *from, struct account *to, int money) {
    SYNCHRONIZED(&from->lock) {
        if (from->balance >= money) {
            from->balance = from->balance - money;
            to->balance = to->balance + money;
        }
    }
}

static void call(void) {
    uint32_t kind = heddle_choose(3), index = heddle_choose(ACCOUNTS);
    if (kind == 0)
        HEDDLE_OP("deposit") {
            pay(&accounts[index], 400);
        }
    else if (kind == 1)
        HEDDLE_OP("withdraw") {
            pay(&accounts[index], -100);
        }
    else
        HEDDLE_OP("transfer") {
            transfer(&accounts[index], &accounts[(index + 1) % ACCOUNTS], 200);
        }
}

static void check(void) {
    int surplus = 0;
    for (int i = 0; i < ACCOUNTS; i++)
        surplus += accounts[i].balance - accounts[i].paid_in;
    assert(surplus == 0);
}
