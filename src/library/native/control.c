// heddle.h, for a program that is not under test.
#include <heddle/heddle.h>

#include <sched.h>
#include <stdlib.h>

uint32_t heddle_choose(uint32_t count) {
    return arc4random_uniform(count);
}

uint32_t heddle_choose_fault(uint32_t count) {
    (void)count;
    return 0;
}

void heddle_observe(uint64_t value) {
    (void)value;
}

void heddle_yield(void) {
    sched_yield();
}

bool heddle_op_begin(const char *name) {
    (void)name;
    return true;
}

void heddle_op_end(void) {
}

bool heddle_no_switch_begin(void) {
    return true;
}

void heddle_no_switch_end(void) {
}
