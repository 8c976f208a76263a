/* Searching and changing a map. A call that fails changes nothing, and an argument may lie inside
 * the map. Walk one with pf_map_next. */
#ifndef PFI_MAP_H
#define PFI_MAP_H

#include "types/values/key.h"

/* As pfi_type_same, for the entries of two map types. */
PFI_INLINE bool pfi_map_type_same(const pfi_type *a, const pfi_type *b) {
    return a == b || (a->id == b->id && a->entry_size == b->entry_size &&
                      a->value_offset == b->value_offset && pfi_type_same(a->key, b->key) &&
                      pfi_type_same(a->element, b->element));
}

/* The heap's schema's descriptor of a map type, if that is the same; else `type` itself. */
const pfi_type *pfi_map_type_newest(const pfi_heap *heap, const pfi_type *type);

/* Gives the map its declared type, which the calls that add entries need.
 * PF_ERROR_TYPE if it has another. */
pf_status pfi_map_bind(pf_map *map, const pfi_type *type);
/* That check alone, for a map that is only read. */
pf_status pfi_map_check(const pf_map *map, const pfi_type *type);

/* Both give the key's value, or null without an error. */
void *pfi_map_find(const pf_map *map, const void *native_key);
void *pfi_map_lookup(const pf_map *map, const pfi_key *key);

/* Gives the key's value, first adding the key with a default value if it is new. A new key is
 * moved out of `native_key`; release that afterwards either way. Build it with
 * pfi_temporary_make, at the map's private_depth. A null key is PF_ERROR_ARGUMENT. */
pf_status pfi_map_ensure(pfi_heap *heap, pf_map *map, void *native_key, void **value);
/* Adds the key or replaces its value. `result`, which may be null, takes the value's address. */
pf_status pfi_map_put(pfi_heap *heap, pf_map *map, const pfi_key *key, pf_value value,
                      void **result);
/* Removes the entry whose value is at that address. It never allocates. */
void pfi_map_remove(pfi_heap *heap, pf_map *map, void *value);
/* Frees the entries and the block. The map keeps its type. */
void pfi_map_clear(pfi_heap *heap, pf_map *map);

#endif
