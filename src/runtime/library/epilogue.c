#include "runtime/library/epilogue.h"

#include "runtime/engine/story.h"
#include "runtime/library/member.h"

#include <stdio.h>
#include <string.h>

enum { PATTERN_BYTES = 256 };

static void append(char text[static PATTERN_BYTES], const char *more) {
    size_t length = strlen(text);
    snprintf(text + length, PATTERN_BYTES - length, "%s", more);
}

// "Reply or Done with a key".
static uint32_t describe_pattern(const struct heddle_pattern *pattern) {
    char text[PATTERN_BYTES] = "";
    if (!pattern->types || pattern->except)
        append(text, pattern->types && pattern->type_count ? "any message but " : "any message");
    for (size_t i = 0; pattern->types && i < pattern->type_count; i++) {
        append(text, i ? " or " : "");
        append(text, pattern->types[i]->name);
    }
    append(text, pattern->key ? " with a key" : "");
    append(text, pattern->guard ? " that passes a guard" : "");
    return story_text(text);
}

static uint32_t describe_step(const struct member *member) {
    switch (member_worker(member)->step.operation) {
    case OP_SEND:
        return member->outgoing ? story_text(member->outgoing->type->name) : 0;
    case OP_RECEIVE:
        return member->pattern ? describe_pattern(member->pattern) : 0;
    case OP_INSPECT:
    case OP_UPDATE:
    case OP_AWAIT:
    case OP_CLAIM:
    case OP_SETTLE:
        return story_text(member->what);
    default:
        return 0;
    }
}

void epilogue_write(void) {
    struct story *story = &job->story;
    story->letter_count = 0;
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        if (!member_exists(&workers[seat]))
            continue;
        const struct member *member = &members[seat];
        struct biography *biography = &story->workers[workers[seat].serial];
        biography->idle = member->is_idle && member->is_resting;
        biography->pending_label = describe_step(member);
        biography->state = story_text(member->state);
        biography->first_letter = story->letter_count;
        for (const struct letter *letter = member->inbox; letter; letter = letter->next)
            if (biography->letter_count++ < SHOWN_LETTERS)
                story->letters[story->letter_count++] =
                    (struct unread){story_text(letter->type->name), letter->sender};
    }
}
