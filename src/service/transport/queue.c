/* A queue of bytes, which gives back the room that a large message took. */
#include "service/transport/queue.h"

#define KEPT_QUEUE_SIZE ((size_t)8 << 10)

bool pfi_queue_add(const pf_allocator *allocator, pfi_queue *queue, const char *bytes,
                   size_t size) {
    if (PFI_RESERVE(allocator, &queue->bytes, size) != PF_OK)
        return false;
    memcpy(queue->bytes.items + queue->bytes.count, bytes, size);
    queue->bytes.count += size;
    return true;
}

void pfi_queue_tidy(const pf_allocator *allocator, pfi_queue *queue) {
    size_t size = pfi_queue_size(queue);
    if (queue->start < size || queue->bytes.capacity == 0)
        return;
    const char *rest = pfi_queue_front(queue);
    pfi_queue smaller = {0};
    if (queue->bytes.capacity > KEPT_QUEUE_SIZE && size < queue->bytes.capacity / 4 &&
        (size == 0 || pfi_queue_add(allocator, &smaller, rest, size))) {
        PFI_ARRAY_FREE(allocator, &queue->bytes);
        *queue = smaller;
        return;
    }
    memmove(queue->bytes.items, rest, size);
    queue->bytes.count = size;
    queue->start = 0;
}
