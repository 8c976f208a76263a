/* What the walks over values share, and the blocks of lists and maps.
 *
 * No block holds a pointer to itself, so a byte copy of one is whole.
 *
 * A map's block starts with its entries, in insertion order. With room for at most eight, that is
 * all, and they have no gaps. A larger block goes on with a pfi_map_index and then its buckets,
 * and a removed entry leaves a gap until the block is full. */
#ifndef PFI_VALUES_INTERNAL_H
#define PFI_VALUES_INTERNAL_H

#include "types/values/values.h"

#define PFI_SMALL_MAP_ORDER 3U
/* A container holds at most 2^PFI_MAX_ORDER elements. */
#define PFI_MAX_ORDER 30U

/* The least order whose block holds `count` elements. */
PFI_INLINE uint8_t pfi_order_for(size_t count) {
    uint8_t order = 0;
    while (order <= PFI_MAX_ORDER && ((size_t)1 << order) < count)
        order++;
    return order;
}

/* `size` is that of a block of this order. */
PFI_INLINE pf_status pfi_block_allocate(const pfi_heap *heap, uint8_t order, uint64_t size,
                                        void **block) {
    if (order > PFI_MAX_ORDER || size > SIZE_MAX / 2)
        return PFI_FAIL(PF_ERROR_LIMIT, "too many elements for one list or map");
    *block = pfi_allocate(heap->allocator, (size_t)size);
    return *block ? PF_OK : PF_ERROR_MEMORY;
}

/* Gives the list a new block of its own. Empty structs take a byte each all the same, so that a
 * limit on memory is one on the time that a walk over them takes. */
PFI_INLINE pf_status pfi_list_allocate(const pfi_heap *heap, pf_list *list, uint8_t order) {
    uint64_t each = list->private_type->size + list->private_type->empty_structs;
    list->private_order = order;
    list->private_owned = true;
    return pfi_block_allocate(heap, order, each << order, &list->private_items);
}

typedef struct pfi_map_index {
    uint32_t first, end; /* no entry lies outside these positions */
    uint64_t gaps[];     /* a bit per position */
} pfi_map_index;

PFI_INLINE bool pfi_map_indexed(const pf_map *map) {
    return map->private_order > PFI_SMALL_MAP_ORDER;
}

PFI_INLINE pfi_map_index *pfi_map_index_of(const pf_map *map) {
    size_t entries = (size_t)map->private_type->entry_size << map->private_order;
    return (pfi_map_index *)(void *)((uint8_t *)map->private_entries + entries);
}

/* The entry's address, which is also its key's. */
PFI_INLINE uint8_t *pfi_map_entry_at(const pf_map *map, size_t position) {
    return (uint8_t *)map->private_entries + position * map->private_type->entry_size;
}

PFI_INLINE size_t pfi_map_end(const pf_map *map) {
    return pfi_map_indexed(map) ? pfi_map_index_of(map)->end : map->private_count;
}

size_t pfi_map_skip_gaps(const pf_map *map, size_t position);

/* The first entry at or after `position`, which it moves past that entry; null after the last. */
PFI_INLINE uint8_t *pfi_map_step(const pf_map *map, size_t *position) {
    if (pfi_map_indexed(map))
        *position = pfi_map_skip_gaps(map, *position);
    return *position < pfi_map_end(map) ? pfi_map_entry_at(map, (*position)++) : NULL;
}

uint64_t pfi_map_block_size(const pfi_type *type, uint8_t order);
/* Readies a new block, in which the first private_count entries are written already. */
void pfi_map_start(pf_map *map);
/* Counts in the entry that was written at pfi_map_end. Its key is new. */
void pfi_map_commit(pf_map *map);

void pfi_any_clear(pfi_heap *heap, pf_any *any);
/* A new `any` from such a scalar. */
pf_any pfi_any_of(pf_value scalar, uint8_t depth);
/* Whether an `any` at this depth may be a container. */
pf_status pfi_any_check_depth(uint8_t depth);
/* As pfi_value_copy, for an `any` that goes inside `depth` containers of its own kind. */
pf_status pfi_any_copy(pfi_copy *copy, const pfi_type *type, pf_any *to, const pf_any *from,
                       uint8_t depth);

/* Whether it is the C form of that very type. */
static inline bool pfi_argument_is_data(pf_value argument, const pfi_type *type) {
    return argument.kind == PF_VALUE_DATA && argument.type == type->id && argument.as.data;
}

/* PF_VALUE_DATA of a built-in boolean, number, string or reference, as a value of that kind.
 * Anything else comes back as it is. */
pf_value pfi_argument_unwrap(pf_value argument);
/* For an argument that `type` cannot take. `schema` may be null. */
pf_status pfi_fail_argument(const pfi_schema *schema, const pfi_type *type, pf_value argument);
/* Converts an argument as pf_value describes: here an enum takes only its own names and numbers.
 * `schema` may be null; it names the type of a mismatched argument. */
pf_status pfi_scalar_write(const pfi_schema *schema, const pfi_type *type, void *value,
                           pf_value argument);

/* Keys for which pfi_value_equal holds hash alike, unless they differ in a prefab's name. */
uint64_t pfi_key_hash(const pfi_type *type, const void *native);
/* What a string, or an `any` that is one, hashes to. */
uint64_t pfi_key_hash_text(pfi_text text);
/* For a search of the map that has missed, where its keys hold prefabs: the value whose key has
 * other names of those prefabs, or null. `key` is consulted only without `native`. */
void *pfi_key_find_renamed(const pf_map *map, const void *native, const pfi_key *key);
/* Builds the key's C form, for a map of this private_depth. */
pf_status pfi_key_make(pfi_heap *heap, const pfi_key *key, const pfi_type *type, uint8_t depth,
                       pfi_temporary *result);
/* Calls `test` with each other name of the prefab, until it gives true. `beside` is any string of
 * the same store. It runs under a lock, so `test` must not come back here. */
bool pfi_aliases_any(pf_string beside, pfi_text name, bool (*test)(void *context, pfi_text other),
                     void *context);

#endif
