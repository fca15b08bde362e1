// Figure 2 of the QL paper, which has no bug. Five workers each repeat one operation on a counter,
// and the measure of a strategy is how many values it reaches: `heddle compare --state user`.
#include <heddle/monitor.h>

enum { REPEATS = 100, BOUND = 5000, RUNNING = 0 };
enum operation { ADD, SUBTRACT, DOUBLE, HALVE, RESET, OPERATIONS };

HEDDLE_MESSAGE(Apply, enum operation operation;);
HEDDLE_MESSAGE(Turn, );

static void apply(int *counter, const Apply *request) {
    const int results[] = {*counter + 1, *counter - 1, *counter * 2, *counter / 2, 0};
    int result = results[request->operation];
    *counter = result > BOUND ? BOUND : result < -BOUND ? -BOUND : result;
    heddle_observe(*counter);
}

HEDDLE_MONITOR(Calculator, int, HEDDLE_STATE(RUNNING), HEDDLE_ON(Apply, apply));

struct operator_state {
    enum operation operation;
    int left;
};

static void go_on(struct operator_state *self) {
    if (self->left--)
        HEDDLE_SEND(heddle_self(), Turn);
}

static void operate(struct operator_state *self) {
    HEDDLE_NOTIFY(Calculator, Apply, self->operation);
    go_on(self);
}

HEDDLE_MACHINE(Operator, struct operator_state, HEDDLE_STATE(RUNNING), HEDDLE_ENTRY(go_on),
               HEDDLE_DO(Turn, operate));

int main(void) {
    HEDDLE_NO_SWITCH {
        for (enum operation operation = ADD; operation < OPERATIONS; operation++)
            heddle_create(&Operator, &(struct operator_state){operation, REPEATS});
    }
    return 0;
}
