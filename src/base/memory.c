/* Blocks, growable arrays, arenas and tables' room, from the host's allocator. */
#include "base/internal.h"

#include <stdlib.h>
#include <string.h>

/* Pointers into a larger block could not be subtracted. */
#define MAX_BLOCK_SIZE ((size_t)PTRDIFF_MAX)
#define FIRST_ARRAY_CAPACITY 8
#define FIRST_ARENA_BLOCK 1024
#define LARGEST_ARENA_BLOCK 65536

static void *default_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *block) {
    (void)user;
    free(block);
}

pf_allocator pfi_allocator_or_default(pf_allocator allocator) {
    if (allocator.allocate || allocator.release)
        return allocator;
    return (pf_allocator){default_allocate, default_release, NULL};
}

static void *budget_allocate(void *user, size_t size) {
    pfi_budget *budget = user;
    if (size > budget->left) {
        budget->exceeded = true;
        return NULL;
    }
    budget->left -= size;
    return budget->source->allocate(budget->source->user, size);
}

static void budget_release(void *user, void *block) {
    pfi_release(((const pfi_budget *)user)->source, block);
}

pf_allocator pfi_budget_allocator(pfi_budget *budget) {
    return (pf_allocator){budget_allocate, budget_release, budget};
}

static bool check_product(size_t count, size_t size) {
    if (size == 0 || count <= MAX_BLOCK_SIZE / size)
        return true;
    (void)PFI_FAIL(PF_ERROR_MEMORY, "out of memory: %zu items of %zu bytes are too many", count,
                   size);
    return false;
}

static bool is_metered(void) {
    return PFI_UNLIKELY(atomic_load_explicit(&pfi_meters, memory_order_acquire) != NULL);
}

void *pfi_allocate(const pf_allocator *allocator, size_t size) {
    void *block = NULL;
    if (size <= MAX_BLOCK_SIZE)
        block = is_metered() ? pfi_meters_allocate(allocator, size ? size : 1)
                             : allocator->allocate(allocator->user, size ? size : 1);
    if (PFI_UNLIKELY(!block))
        (void)PFI_FAIL(PF_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", size);
    return block;
}

void *pfi_allocate_zeroed(const pf_allocator *allocator, size_t count, size_t size) {
    void *block = check_product(count, size) ? pfi_allocate(allocator, count * size) : NULL;
    return block ? memset(block, 0, count * size) : NULL;
}

void pfi_release(const pf_allocator *allocator, void *block) {
    if (block && is_metered())
        pfi_meters_forget(block);
    if (block)
        allocator->release(allocator->user, block);
}

static char *fill_text(char *copy, const char *text, size_t length) {
    if (!copy)
        return NULL;
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static size_t saturating_sum(size_t a, size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

char *pfi_duplicate(const pf_allocator *allocator, const char *text, size_t length) {
    return fill_text(pfi_allocate(allocator, saturating_sum(length, 1)), text, length);
}

pf_status pfi_array_grow(const pf_allocator *allocator, void *items, size_t *capacity,
                         size_t count, size_t more, size_t item_size) {
    size_t needed = saturating_sum(count, more);
    if (needed <= *capacity)
        return PF_OK;
    size_t grown = *capacity ? saturating_sum(*capacity, *capacity) : FIRST_ARRAY_CAPACITY;
    if (grown < needed)
        grown = needed;
    void *larger =
        check_product(grown, item_size) ? pfi_allocate(allocator, grown * item_size) : NULL;
    if (!larger)
        return PF_ERROR_MEMORY;

    /* The array's pointer has the type of its items, so it may not be read as a void *. */
    void *old;
    memcpy(&old, items, sizeof old);
    if (count > 0)
        memcpy(larger, old, count * item_size);
    pfi_release(allocator, old);
    memcpy(items, &larger, sizeof larger);
    *capacity = grown;
    return PF_OK;
}

typedef struct pfi_arena_block {
    struct pfi_arena_block *next;
} arena_block;

void *pfi_arena_grow(pfi_arena *arena, size_t count, size_t size) {
    if (!check_product(count, size))
        return NULL;
    size_t total = pfi_align(count * size, PFI_ARENA_ALIGNMENT);
    size_t usual = arena->size < LARGEST_ARENA_BLOCK / 2 ? arena->size * 2 : LARGEST_ARENA_BLOCK;
    if (usual < FIRST_ARENA_BLOCK)
        usual = FIRST_ARENA_BLOCK;
    size_t room = total > usual ? total : usual;
    arena_block *block =
        pfi_allocate(arena->allocator, sizeof *block + PFI_ARENA_ALIGNMENT + room);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    /* Some platforms' malloc aligns only to 8. */
    char *start = memset(pfi_align_pointer(block + 1, PFI_ARENA_ALIGNMENT), 0, room);
    /* One that is full at once leaves the last to be filled. */
    if (total <= usual) {
        arena->next = start + total;
        arena->left = room - total;
        arena->size = room;
    }
    return start;
}

char *pfi_arena_duplicate(pfi_arena *arena, const char *text, size_t length) {
    return fill_text(pfi_arena_allocate(arena, saturating_sum(length, 1), 1), text, length);
}

void pfi_arena_free(pfi_arena *arena) {
    while (arena->blocks) {
        arena_block *block = arena->blocks;
        arena->blocks = block->next;
        pfi_release(arena->allocator, block);
    }
    arena->left = arena->size = 0;
}

pf_status pfi_table_reserve(const pf_allocator *allocator, pfi_table *table, size_t more) {
    if (more <= table->capacity / 2 - table->count)
        return PF_OK;
    if (more > SIZE_MAX / 4 - table->count)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory: %zu table entries are too many", more);
    pfi_table larger = {.capacity = pfi_table_capacity_for(table->count + more)};
    larger.entries = pfi_allocate_zeroed(allocator, larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return PF_ERROR_MEMORY;
    pfi_table_put_all(&larger, table);
    pfi_release(allocator, table->entries);
    *table = larger;
    return PF_OK;
}

pf_status pfi_table_insert(const pf_allocator *allocator, pfi_table *table, uint64_t hash,
                           void *item) {
    PFI_TRY(pfi_table_reserve(allocator, table, 1));
    pfi_table_put(table, hash, item);
    return PF_OK;
}

void pfi_table_free(const pf_allocator *allocator, pfi_table *table) {
    pfi_release(allocator, table->entries);
    *table = (pfi_table){0};
}

pf_status pfi_table_in_arena(pfi_arena *arena, size_t count, pfi_table *table) {
    *table = (pfi_table){.capacity = pfi_table_capacity_for(count)};
    table->entries = pfi_arena_allocate(arena, table->capacity, sizeof *table->entries);
    return table->entries ? PF_OK : PF_ERROR_MEMORY;
}
