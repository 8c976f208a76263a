/* Allocation through the host's allocator. A failure sets the last error. */
#ifndef PFI_MEMORY_H
#define PFI_MEMORY_H

#include "base/error.h"

/* The host's allocator, or malloc and free for one that is all zero. */
pf_allocator pfi_allocator_or_default(pf_allocator allocator);

/* Lets a limited number of bytes in all be asked of another allocator. Releases give none back. */
typedef struct pfi_budget {
    const pf_allocator *source;
    size_t left;
    bool exceeded;
} pfi_budget;

/* The budget must not move while the result is in use. */
pf_allocator pfi_budget_allocator(pfi_budget *budget);

/* A size of zero still gives a block. */
void *pfi_allocate(const pf_allocator *allocator, size_t size);
/* Zeroed, and checked for overflow. */
void *pfi_allocate_zeroed(const pf_allocator *allocator, size_t count, size_t size);
/* Null is ignored. */
void pfi_release(const pf_allocator *allocator, void *block);
/* A copy with a NUL after it. */
char *pfi_duplicate(const pf_allocator *allocator, const char *text, size_t length);

/* A growable array; all zero is empty. */
#define PFI_ARRAY(Item)                                                                           \
    struct {                                                                                      \
        Item *items;                                                                              \
        size_t count, capacity;                                                                   \
    }

/* `items` is the address of the array's pointer. Growth is geometric. */
pf_status pfi_array_grow(const pf_allocator *allocator, void *items, size_t *capacity,
                         size_t count, size_t more, size_t item_size);

/* Makes room for `more` further items. */
#define PFI_RESERVE(allocator, array, more)                                                       \
    ((array)->capacity - (array)->count >= (more)                                                 \
         ? PF_OK                                                                                  \
         : pfi_array_grow(allocator, &(array)->items, &(array)->capacity, (array)->count, more,   \
                          sizeof *(array)->items))
/* Appends an item, and gives a status. */
#define PFI_PUSH(allocator, array, ...)                                                           \
    (PFI_RESERVE(allocator, array, 1) != PF_OK                                                    \
         ? (pf_status)PF_ERROR_MEMORY                                                             \
         : ((array)->items[(array)->count++] = (__VA_ARGS__), (pf_status)PF_OK))
#define PFI_ARRAY_FREE(allocator, array)                                                          \
    (pfi_release(allocator, (void *)(array)->items), (array)->items = NULL,                       \
     (array)->count = (array)->capacity = 0)

/* Many small blocks that are freed together. Start one as {.allocator = allocator}. */
typedef struct pfi_arena {
    const pf_allocator *allocator;
    struct pfi_arena_block *blocks;
    size_t used, size; /* of the newest block */
} pfi_arena;

/* Zeroed, aligned to 16, and checked for overflow. */
void *pfi_arena_allocate(pfi_arena *arena, size_t count, size_t size);
char *pfi_arena_duplicate(pfi_arena *arena, const char *text, size_t length);
void pfi_arena_free(pfi_arena *arena);

#endif
