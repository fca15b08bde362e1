#include "library/base.h"

#include <stdlib.h>
#include <string.h>

static void free_message(struct heddle_message *message) {
    if (message->type->drop)
        message->type->drop(heddle_payload(message));
    free(message);
}

struct heddle_message *heddle_message_new(const struct heddle_type *type, size_t size) {
    if (size > UINT32_MAX)
        fail_misuse("a %s of %zu bytes is too large: the limit is 4 GiB", type->name, size);
    struct heddle_message *message = allocate(sizeof *message + size);
    *message = (struct heddle_message){.type = type, .size = (uint32_t)size, .free_ = free_message};
    return message;
}

void heddle_message_free(struct heddle_message *message) {
    if (message)
        free_message(message);
}

void heddle_message_unwrap(struct heddle_message *message, void *payload) {
    memcpy(payload, heddle_payload(message), message->size);
    free(message);
}
