// Figures 1 and 4 of the QL paper: `string_match TARGET [coin]` fails if the symbols that workers
// report begin with TARGET. One worker reports ten 0s, one ten 1s, and one a single 2 if the target
// has any. With `coin`, one worker flips a coin for each symbol. Only the match's length is
// observed.
#include <heddle/monitor.h>
#include <string.h>

enum { LENGTH = 10, COIN = '?', RUNNING = 0 };

static const char *target = "0101010001";

HEDDLE_MESSAGE(Symbol, char symbol;);
HEDDLE_MESSAGE(Turn, );

static void match(int *matched, const Symbol *report) {
    *matched = *matched >= 0 && target[*matched] == report->symbol ? *matched + 1 : -1;
    heddle_observe(*matched);
    HEDDLE_ASSERT(*matched < 0 || target[*matched], "the symbols spell %s", target);
}

HEDDLE_MONITOR(Matcher, int, HEDDLE_STATE(RUNNING), HEDDLE_ON(Symbol, match));

struct sender {
    char symbol;
    int left;
};

static void go_on(struct sender *self) {
    if (self->left--)
        HEDDLE_SEND(heddle_self(), Turn);
}

static void report(struct sender *self) {
    HEDDLE_NOTIFY(Matcher, Symbol, self->symbol == COIN ? '0' + heddle_choose(2) : self->symbol);
    go_on(self);
}

HEDDLE_MACHINE(Sender, struct sender, HEDDLE_STATE(RUNNING), HEDDLE_ENTRY(go_on),
               HEDDLE_DO(Turn, report));

int main(int argc, char **argv) {
    if (argc > 1)
        target = argv[1];
    HEDDLE_NO_SWITCH {
        for (const char *symbol = argc > 2 ? "?" : "01"; *symbol; symbol++)
            heddle_create(&Sender, &(struct sender){*symbol, LENGTH});
        if (strchr(target, '2'))
            heddle_create(&Sender, &(struct sender){'2', 1});
    }
    return 0;
}
