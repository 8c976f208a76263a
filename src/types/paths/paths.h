/* Following a field path, such as "position.x" or "resist.ice", into a value. */
#ifndef PFI_PATHS_H
#define PFI_PATHS_H

#include "types/schema/schema.h"

typedef struct pfi_located {
    const pfi_type *type;
    void *value;
    uint32_t flags; /* of all the fields on the way */
} pfi_located;

/* Splits "Type.rest" and finds the component type. `rest` is empty for the whole component. */
pf_status pfi_field_path_component(const pfi_schema *schema, pfi_text path, const pfi_type **type,
                                   pfi_text *rest);

/* Cuts the next segment, still escaped, off a path that is not empty. An empty segment, at either
 * end too, is PF_ERROR_FORMAT. */
pf_status pfi_field_path_next(pfi_text *path, pfi_text *segment);

/* Moves `at` by one segment. With a heap, a new map key is added with a default value; without,
 * nothing is written. A field, element or key that is not
 * there (or is absent or opaque) is PF_ERROR_NOT_FOUND, and a segment that cannot apply to the
 * type is PF_ERROR_TYPE. */
pf_status pfi_field_path_step_adding(pfi_heap *heap, pfi_located *at, pfi_text segment);

static inline pf_status pfi_field_path_step(pfi_located *at, pfi_text segment) {
    return pfi_field_path_step_adding(NULL, at, segment);
}

/* Moves `at` along `path`; an empty path stays. */
pf_status pfi_field_path_find(pfi_located *at, pfi_text path);

/* Assigns at the end of `path`, whose last segment may be a new map key. All or nothing. */
pf_status pfi_field_path_assign(pfi_heap *heap, pfi_located at, pfi_text path, pf_value value);

/* Checks and builds what that call would assign, and changes nothing. */
pf_status pfi_field_path_build(pfi_heap *heap, pfi_located at, pfi_text path, pf_value value,
                               pfi_temporary *result);

/* The type at the end of `path`, with no value at hand. Below an `any`, all is `any`. */
pf_status pfi_field_path_type(const pfi_type *type, pfi_text path, const pfi_type **result);

#endif
