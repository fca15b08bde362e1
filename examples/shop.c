// Two customers want the last item. Every access is locked, and still the shop can sell it twice.
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t shelf = PTHREAD_MUTEX_INITIALIZER;
static int stock = 1;

static bool in_stock(void) {
    pthread_mutex_lock(&shelf);
    bool any = stock > 0;
    pthread_mutex_unlock(&shelf);
    return any;
}

static void *buy(void *unused) {
    if (in_stock()) {
        pthread_mutex_lock(&shelf);
        stock--;
        pthread_mutex_unlock(&shelf);
    }
    return unused;
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, buy, NULL);
    pthread_create(&second, NULL, buy, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    assert(stock == 0);
}
