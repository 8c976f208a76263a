/* Map keys: hashing them, and standing in for one without allocating. */
#ifndef PFI_KEY_H
#define PFI_KEY_H

#include "types/values/values.h"

#define PFI_SEGMENT_SIZE 256

/* A key to look for. It borrows what it was made from, and must not move. */
typedef struct pfi_key {
    const void *native; /* the key in its C form; null if it is text */
    pfi_text text;
    bool escaped; /* the text was too long to unescape into `plain` */
    bool literal; /* no other name of a prefab will do */
    pf_any room;  /* holds a converted scalar */
    char plain[PFI_SEGMENT_SIZE];
} pfi_key;

/* `type` is the key's type. `schema` may be null. */
pf_status pfi_key_from_argument(pfi_key *key, const pfi_schema *schema, const pfi_type *type,
                                pf_value argument);
/* From one segment of a path, still escaped. That can name a string, a boolean, a number or an
 * enum value. As an `any` it is a string, unless `map` (which may be null) lacks that string and
 * has the boolean or number that it spells. */
pf_status pfi_key_from_segment(pfi_key *key, const pfi_type *type, const pf_map *map,
                               pfi_text segment);

/* A null ref, component_ref or `any`, which no map takes. */
bool pfi_key_null(const pfi_type *type, const void *native);
/* Keys for which pfi_value_equal holds hash alike, unless they differ in a prefab's name. */
uint64_t pfi_key_hash(const pfi_type *type, const void *native);
/* What a string, or an `any` that is one, hashes to. */
uint64_t pfi_key_hash_text(pfi_text text);
/* For a key that is text: whether the native key of a string, prefab or `any` type has it. */
bool pfi_key_matches_text(const pfi_key *key, const pfi_type *type, const void *native);
/* For a search of the map that has missed, where its keys hold prefabs: the value whose key has
 * other names of those prefabs, or null. `key` is consulted only without `native`. */
void *pfi_key_find_renamed(const pf_map *map, const void *native, const pfi_key *key);
/* Builds the key's C form, for a map of this private_depth. */
pf_status pfi_key_make(pfi_heap *heap, const pfi_key *key, const pfi_type *type, uint8_t depth,
                       pfi_temporary *result);

/* A segment without its escapes, in `plain` if it has any. False if it does not fit. */
bool pfi_segment_unescape(pfi_text segment, char plain[PFI_SEGMENT_SIZE], pfi_text *result);

#endif
