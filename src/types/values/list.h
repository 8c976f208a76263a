/* Changing a list. A call that fails changes nothing, and an argument may lie inside the list.
 *
 * An owned block holds 2^private_order elements; any other is full. */
#ifndef PFI_LIST_H
#define PFI_LIST_H

#include "types/values/values.h"

/* Gives the list its declared element type, which the calls that add elements need.
 * PF_ERROR_TYPE if it has another. */
pf_status pfi_list_bind(pf_list *list, const pfi_type *element);
/* That check alone, for a list that is only read. */
pf_status pfi_list_check(const pf_list *list, const pfi_type *element);
/* PF_ERROR_NOT_FOUND unless `index` is below `count`. */
pf_status pfi_list_check_index(size_t index, size_t count);

PFI_INLINE void *pfi_list_at(const pf_list *list, size_t index) {
    return (uint8_t *)list->private_items + index * list->private_type->size;
}

/* New elements are defaults. */
pf_status pfi_list_resize(pfi_heap *heap, pf_list *list, size_t count);
/* `index` is at most the count. `element`, which may be null, takes the new one's address. */
pf_status pfi_list_insert(pfi_heap *heap, pf_list *list, size_t index, pf_value value,
                          void **element);
/* `index` is below the count. */
void pfi_list_remove(pfi_heap *heap, pf_list *list, size_t index);
/* Frees the elements and the block. The list keeps its type. */
void pfi_list_clear(pfi_heap *heap, pf_list *list);

#endif
