/* An allocator that counts, and fails when told to. */
#include "support/allocator.h"

#include <stdlib.h>
#include <string.h>

typedef union header {
    size_t size;
    max_align_t aligned;
} header;

static void *allocate(void *user, size_t size) {
    test_allocator *counts = user;
    if (++counts->calls == counts->fail_at || counts->fail_all || size > SIZE_MAX / 2)
        return NULL;
    header *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    counts->blocks++;
    counts->bytes += size;
    /* Exposes code that takes new memory to be zero. */
    return memset(block + 1, 0xA5, size);
}

static void release(void *user, void *memory) {
    test_allocator *counts = user;
    header *block = (header *)memory - 1;
    counts->blocks--;
    counts->bytes -= block->size;
    /* Exposes code that reads what it has released. A plain memset before free is left out. */
    void *(*volatile overwrite)(void *, int, size_t) = memset;
    overwrite(memory, 0x5A, block->size);
    free(block);
}

pf_allocator test_allocator_use(test_allocator *counts) {
    return (pf_allocator){allocate, release, counts};
}
