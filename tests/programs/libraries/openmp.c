// expect: pass
// libs: -fopenmp
// options: -n 100
#include "../cases.h"

static int fibonacci(int n) {
    int first = 0, second = 0;
    if (n < 2)
        return n;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

CASE(loops_and_tasks) {
    int sum = 0, count = 0, result = 0;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) reduction(+ : sum)
        for (int i = 1; i <= 10; i++)
            sum += i;
#pragma omp critical
        count++;
#pragma omp single
        result = fibonacci(5);
    }
    assert(sum == 55 && count > 1 && result == 5);
}

// expect: assertion
CASE(missing_barrier) {
    int ready = 0;
#pragma omp parallel
    {
#pragma omp master
        ready = 1;
        assert(ready);
    }
}
