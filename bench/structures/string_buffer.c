// threads: 2
// operations: 3
// Appending one buffer to another reads its length and then its text, and it may be cleared
// between.
#include "stress.h"

static struct buffer {
    pthread_mutex_t lock;
    int length;
} buffers[2];

static int grow(struct buffer *buffer, int more) {
    int length = 0;
    SYNCHRONIZED(&buffer->lock) {
        length = buffer->length = (buffer->length + more) % 4096;
    }
    return length;
}

static void append_buffer(struct buffer *buffer, struct buffer *other) {
    int length = grow(other, 0);
    SYNCHRONIZED(&other->lock) {
        assert(length <= other->length);
    }
    grow(buffer, length);
}

static void clear(struct buffer *buffer) {
    SYNCHRONIZED(&buffer->lock) {
        buffer->length = 0;
    }
}

static void call(void) {
    uint32_t kind = heddle_choose(3), index = heddle_choose(2);
    if (kind == 0)
        HEDDLE_OP("append text") {
            grow(&buffers[index], 1);
        }
    else if (kind == 1)
        HEDDLE_OP("append buffer") {
            append_buffer(&buffers[index], &buffers[!index]);
        }
    else
        HEDDLE_OP("clear") {
            clear(&buffers[index]);
        }
}

static void check(void) {
}
