#include "runtime/machine/tls.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/layout.h"
#include "runtime/machine/libc.h"
#include "runtime/machine/link.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <sys/rseq.h>

enum {
    VECTOR_SLOTS = 1024, // the loader would try to realloc a fuller vector
    MAX_RELOCATIONS = 2 * VECTOR_SLOTS,
    MODEL_STACK_BYTES = 1 << 30,
};

// The loader's "dynamic thread vector". Slot -1 has its length, slot 0 its generation, and each
// other slot the storage of one module.
struct slot {
    uintptr_t value, allocation;
};

struct node {
    struct node *next, *previous;
};

// From the top down, a block is: the vector, glibc's thread structure, and each module's storage.
// Offsets count from the thread pointer, which lies between the last two.
static struct {
    ptrdiff_t top, vector;     // the ends of the block and of the thread structure
    ptrdiff_t first, last;     // the part in use, which `image` holds
    ptrdiff_t thread_id, node; // fields of the thread structure
    size_t storage_bytes;      // with the room kept for libraries that are loaded later
    uintptr_t origin;          // the thread pointer that the image's own pointers assume
    char *image;
    size_t relocation_count;
    ptrdiff_t relocations[MAX_RELOCATIONS];
} template;

static uintptr_t main_thread_pointer;
static bool published;

// glibc describes its structures for debuggers, as a size, a count and an offset.
static ptrdiff_t field_offset(const char *descriptor) {
    return ((const uint32_t *)libc_symbol(descriptor))[2];
}

static struct node *node_of(uintptr_t thread_pointer) {
    return (struct node *)(thread_pointer + template.node);
}

// Runs on the model thread, whose block ends a vector's length below `top`.
static void *copy_own_block(void *top) {
    uintptr_t self = template.origin = tls_current();
    const struct slot *vector = ((struct slot **)self)[1];
    size_t slots = lesser(vector[-1].value, VECTOR_SLOTS - 2);
    while (slots > 0 && !vector[slots].value)
        slots--;
    template.top = (ptrdiff_t)((uintptr_t)top - self);
    template.vector = template.top - (ptrdiff_t)(VECTOR_SLOTS * sizeof *vector);
    template.last = template.vector + (ptrdiff_t)((slots + 2) * sizeof *vector);

    struct slot *copy = (struct slot *)(self + template.vector) + 1;
    memcpy(copy, vector, (slots + 1) * sizeof *vector);
    copy[-1].value = VECTOR_SLOTS - 2;
    for (size_t i = 1; i <= slots; i++)
        if (self - vector[i].value <= template.storage_bytes)
            template.first = -(ptrdiff_t)greater(-template.first, self - vector[i].value);
    template.first = (ptrdiff_t)align_down(template.first, sizeof(uintptr_t));

    memcpy(template.image, (char *)self + template.first, template.last - template.first);
    char *image = template.image - template.first;
    ((struct slot **)image)[1] = copy;
    *node_of((uintptr_t)image) = (struct node){0};
    return NULL;
}

static void find_relocations(void) {
    struct span block = {template.origin + template.first, template.origin + template.last};
    for (ptrdiff_t at = template.first; at < template.last; at += sizeof(uintptr_t))
        if (span_contains(block, *(uintptr_t *)(template.image + (at - template.first))) &&
            template.relocation_count < MAX_RELOCATIONS)
            template.relocations[template.relocation_count++] = at;
}

void tls_prepare(void) {
    size_t alignment;
    void (*measure)(size_t *, size_t *) = libc_symbol("_dl_get_tls_static_info");
    measure(&template.storage_bytes, &alignment);
    template.node = field_offset("_thread_db_pthread_list");
    template.image = layout_reserve(template.storage_bytes + VECTOR_SLOTS * sizeof(struct slot) +
                                    alignment + PAGE_BYTES);
    main_thread_pointer = tls_current();
    // The kernel would write to main's block at any time, and for whichever fiber is running.
    KERNEL(rseq, main_thread_pointer + __rseq_offset, sizeof(struct rseq), RSEQ_FLAG_UNREGISTER,
           RSEQ_SIG);

    char *stack = layout_reserve(MODEL_STACK_BYTES);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack,
                          MODEL_STACK_BYTES - VECTOR_SLOTS * sizeof(struct slot));
    pthread_t model;
    int error =
        REAL(pthread_create)(&model, &attributes, copy_own_block, stack + MODEL_STACK_BYTES);
    if (error)
        link_break("cannot create a thread", -error);
    REAL(pthread_join)(model, NULL);
    find_relocations();
}

size_t tls_bytes(void) {
    return template.top + template.storage_bytes;
}

uintptr_t tls_install(uintptr_t top, int32_t thread_id) {
    uintptr_t self = top - template.top;
    memcpy((char *)self + template.first, template.image, template.last - template.first);
    for (size_t i = 0; i < template.relocation_count; i++)
        *(uintptr_t *)(self + template.relocations[i]) += self - template.origin;
    *(int32_t *)(self + template.thread_id) = thread_id;
    if (UNLIKELY(published)) {
        // The template lacks the libraries that were loaded since it was made.
        void *(*allocate)(uintptr_t) = REAL_NAMED("_dl_allocate_tls");
        allocate(self);
        tls_publish(self);
    }
    return self;
}

void tls_enter(void) {
    if (UNLIKELY(published))
        uselocale(LC_GLOBAL_LOCALE); // sets the pointers that isalpha and its kin follow
}

void tls_remove(uintptr_t thread_pointer) {
    struct node *node = node_of(thread_pointer);
    if (LIKELY(!published) || !node->next || thread_pointer == main_thread_pointer)
        return;
    node->next->previous = node->previous;
    node->previous->next = node->next;
}

void tls_publish(uintptr_t thread_pointer) {
    published = true;
    struct node *node = node_of(thread_pointer), *listed = node_of(main_thread_pointer);
    if (node->next)
        return;
    *node = (struct node){listed->next, listed};
    node->next->previous = node;
    listed->next = node;
}

void tls_set_thread_id(uintptr_t thread_pointer, int32_t thread_id) {
    if (!template.thread_id)
        template.thread_id = field_offset("_thread_db_pthread_tid");
    *(int32_t *)(thread_pointer + template.thread_id) = thread_id;
}
