/* Whole values, by descriptor: making, copying, comparing, visiting and releasing them.
 *
 * A list's private_type is its element's type, and a map's is the map type; either may be null
 * while it is empty. A container that is not private_owned lies in memory that belongs to someone
 * else, such as its instance's slot: it is never freed, and moves to the heap when it grows.
 * All of a container's block is reached from its one pointer, so a byte copy needs only that
 * pointer moved, and a map whose keys changed needs pfi_map_reindex. */
#ifndef PFI_VALUE_H
#define PFI_VALUE_H

#include "types/values/heap.h"

#include <prefab/containers.h>

/* Whether two descriptors have one id and lay a value out alike. The id alone does not tell: a
 * program's own container may outlive a load that changed the type of its elements. */
bool pfi_type_laid_out_alike(const pfi_type *a, const pfi_type *b);

PFI_INLINE bool pfi_type_same(const pfi_type *a, const pfi_type *b) {
    return a == b || pfi_type_laid_out_alike(a, b);
}

/* The default in the heap's schema; null if that has none for this descriptor. */
const void *pfi_value_default(const pfi_heap *heap, const pfi_type *type);

/* Writes the type's default into raw memory. On failure that memory owns nothing. */
pf_status pfi_value_init(pfi_heap *heap, const pfi_type *type, void *value);
/* Frees what the value owns, and leaves its strings and containers empty. All zero is fine. */
void pfi_value_release(pfi_heap *heap, const pfi_type *type, void *value);

/* How one copy is made. Only `heap` is required. */
typedef struct pfi_copy {
    pfi_heap *heap;
    const pfi_heap *pinned; /* the copy may share this heap's strings */
    /* Gives the copy's value for each reference that is not null; `keep` is true below a
     * PF_FIELD_KEEP field. A map entry whose key comes back null is dropped, with a warning to
     * `log`. */
    pf_object (*map)(void *context, pf_object reference, bool keep);
    void *context;
    const pf_log *log;
    /* A transient field takes its value in the default of the struct that declares it. */
    bool reset_transients;
    /* Containers take their blocks from here, and advance it, while it lasts. It starts aligned
     * to 8, and to 16 if any element needs that. */
    uint8_t *spare;
    size_t spare_size;
} pfi_copy;

/* Copies field by field into raw memory, which on failure owns nothing. Containers in the copy
 * know their types even where the source's were all zero; one of another type is PF_ERROR_TYPE. */
pf_status pfi_value_copy(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                         bool keep);
/* The same for an `any` that goes inside `depth` containers of its own kind. */
pf_status pfi_any_copy(pfi_copy *copy, const pfi_type *type, pf_any *to, const pf_any *from,
                       uint8_t depth);
/* Spare bytes that are enough for all the containers of a copy of this value: a multiple of 8.
 * Transient fields count as they are, so measure a value whose transients have been reset. */
size_t pfi_value_spare_size(const pfi_type *type, const void *value);

/* Replaces a live value with what the program passed, which may be a view of that same value.
 * Transient fields are copied too. On failure the old value stays. */
pf_status pfi_value_assign(pfi_heap *heap, const pfi_type *type, void *to, pf_value value);

/* Builds a value from an argument in raw memory, which on failure owns nothing. `depth` is the
 * private_depth of the container that the value is meant for, or else 0. */
pf_status pfi_value_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value argument,
                         void *to);

/* A value outside any component. It must not move, though the value may be moved out of it. */
typedef struct pfi_temporary {
    void *value;
    const pfi_type *type;
    _Alignas(PFI_MAX_ALIGNMENT) uint8_t room[192];
} pfi_temporary;

/* As pfi_value_make. After a failure there is nothing to drop. */
pf_status pfi_temporary_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value value,
                             pfi_temporary *result);
/* Either of these ends it: the first releases the value, the second moves it to raw memory. */
void pfi_temporary_drop(pfi_heap *heap, pfi_temporary *temporary);
void pfi_temporary_move(pfi_heap *heap, pfi_temporary *temporary, void *to);

/* Floats compare by their bits, containers in order, prefabs by any of their names, and transient
 * fields not at all. */
bool pfi_value_equal(const pfi_type *type, const void *a, const void *b);

/* Decides for each pair of references, either of which may be null. */
typedef struct pfi_ref_rule {
    bool (*same)(const void *context, pf_object a, pf_object b);
    const void *context;
} pfi_ref_rule;

/* As pfi_value_equal, for two values whose references are of different worlds. */
bool pfi_value_matches(const pfi_ref_rule *rule, const pfi_type *type, const void *a,
                       const void *b);

/* Calls `visit` for every string, reference and container in the value, transient or not; for a
 * container, after its contents. `part` is a pf_string (PFI_KIND_STRING, also for a prefab's
 * name), a pf_object (PFI_KIND_REF, also a component_ref's), a pf_list or a pf_map. */
typedef pf_status (*pfi_visitor)(void *context, pfi_kind kind, void *part);
pf_status pfi_value_visit(const pfi_type *type, void *value, pfi_visitor visit, void *context);

/* Whether the map has a hash index that depends on references in its keys. */
bool pfi_map_indexes_refs(const pf_map *map);
/* Rebuilds that index in place. */
void pfi_map_reindex(pf_map *map);

#endif
