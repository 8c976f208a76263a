/* Changing an `any`. Each call replaces a live value, and one that fails changes nothing.
 *
 * An any's private_depth counts the `any` containers around it, and a container's is that of its
 * elements. So empty one with pfi_any_clear: zeroing it or pfi_value_init would lose the count. */
#ifndef PFI_ANY_H
#define PFI_ANY_H

#include "types/values/values.h"

/* The depth at which to build what replaces this live value. */
PFI_INLINE uint8_t pfi_value_depth(const pfi_type *type, const void *value) {
    return type->kind == PFI_KIND_ANY ? ((const pf_any *)value)->private_depth : 0;
}

void pfi_any_clear(pfi_heap *heap, pf_any *any);
/* `scalar` is a default, a boolean, a number or a reference. A null reference makes it null, and
 * an unsigned number that an int64_t can hold becomes PF_ANY_INT. */
void pfi_any_set_scalar(pfi_heap *heap, pf_any *any, pf_value scalar);
/* `text` is valid already. */
pf_status pfi_any_set_text(pfi_heap *heap, pf_any *any, pfi_text text);
/* An empty container that knows its type, in private_as; `type` is the `any` descriptor.
 * PF_ERROR_LIMIT beyond PFI_MAX_ANY_DEPTH. */
pf_status pfi_any_set_list(pfi_heap *heap, const pfi_type *type, pf_any *any);
pf_status pfi_any_set_map(pfi_heap *heap, const pfi_type *type, pf_any *any);

/* A new `any` from such a scalar. */
pf_any pfi_any_of(pf_value scalar, uint8_t depth);
/* What tells a null, boolean, number or reference from others of its kind. */
uint64_t pfi_any_bits(const pf_any *any);
/* Whether an `any` at this depth may be a container. */
pf_status pfi_any_check_depth(uint8_t depth);

#endif
