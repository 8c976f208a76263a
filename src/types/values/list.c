/* Lists: an array that starts anywhere, and moves to the heap when it grows. */
#include "types/values/internal.h"

#define LEAST_ORDER 2U

pf_status pfi_list_check(const pf_list *list, const pfi_type *element) {
    const pfi_type *own = list->private_type;
    if (!own || pfi_type_same(own, element))
        return PF_OK;
    return PFI_FAIL(PF_ERROR_TYPE, "expected a list of %s, but got one of %s%s",
                    element->name.text.data, own->name.text.data,
                    own->id == element->id ? " as it was before a load changed it" : "");
}

pf_status pfi_list_bind(pf_list *list, const pfi_type *element) {
    PFI_TRY(pfi_list_check(list, element));
    list->private_type = element;
    return PF_OK;
}

pf_status pfi_list_check_index(size_t index, size_t count) {
    if (index >= count)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "no element at index %zu: the count is %zu", index,
                        count);
    return PF_OK;
}

static void release_elements(pfi_heap *heap, const pf_list *list, size_t first, size_t end) {
    if (first < end && (list->private_type->holds & PFI_HOLDS_MEMORY))
        for (size_t i = first; i < end; i++)
            pfi_value_release(heap, list->private_type, pfi_list_at(list, i));
}

static void free_block(const pfi_heap *heap, const pf_list *list) {
    if (list->private_owned)
        pfi_release(heap->allocator, list->private_items);
}

/* `roomy` is the list itself, or else has a new block with nothing in it yet. */
static pf_status find_room(pfi_heap *heap, const pf_list *list, size_t count, pf_list *roomy) {
    *roomy = *list;
    if (list->private_owned && count <= (size_t)1 << list->private_order)
        return PF_OK;
    uint8_t order = pfi_order_for(count);
    return pfi_list_allocate(heap, roomy, order < LEAST_ORDER ? LEAST_ORDER : order);
}

static void move_in(const pfi_heap *heap, pf_list *list, const pf_list *roomy) {
    if (roomy->private_items == list->private_items)
        return;
    if (list->private_count)
        memcpy(roomy->private_items, list->private_items,
               (size_t)list->private_count * list->private_type->size);
    free_block(heap, list);
    *list = *roomy;
}

/* The new elements are made before the old ones move, so that a failure moves nothing. */
static pf_status extend(pfi_heap *heap, pf_list *list, size_t count) {
    pf_list roomy;
    PFI_TRY(find_room(heap, list, count, &roomy));
    for (size_t i = list->private_count; i < count; i++) {
        pf_status status = pfi_value_make(heap, list->private_type, list->private_depth,
                                          pf_default(), pfi_list_at(&roomy, i));
        if (status != PF_OK) {
            release_elements(heap, &roomy, list->private_count, i);
            if (roomy.private_items != list->private_items)
                free_block(heap, &roomy);
            return status;
        }
    }
    move_in(heap, list, &roomy);
    return PF_OK;
}

pf_status pfi_list_resize(pfi_heap *heap, pf_list *list, size_t count) {
    if (count > list->private_count)
        PFI_TRY(extend(heap, list, count));
    else
        release_elements(heap, list, count, list->private_count);
    list->private_count = (uint32_t)count;
    return PF_OK;
}

pf_status pfi_list_insert(pfi_heap *heap, pf_list *list, size_t index, pf_value value,
                          void **element) {
    pfi_temporary made;
    PFI_TRY(pfi_temporary_make(heap, list->private_type, list->private_depth, value, &made));
    pf_list roomy;
    pf_status status = find_room(heap, list, (size_t)list->private_count + 1, &roomy);
    if (status != PF_OK) {
        pfi_temporary_drop(heap, &made);
        return status;
    }
    move_in(heap, list, &roomy);
    void *place = pfi_list_at(list, index);
    memmove(pfi_list_at(list, index + 1), place,
            (list->private_count - index) * list->private_type->size);
    pfi_temporary_move(heap, &made, place);
    list->private_count++;
    if (element)
        *element = place;
    return PF_OK;
}

void pfi_list_remove(pfi_heap *heap, pf_list *list, size_t index) {
    release_elements(heap, list, index, index + 1);
    list->private_count--;
    memmove(pfi_list_at(list, index), pfi_list_at(list, index + 1),
            (list->private_count - index) * list->private_type->size);
}

size_t pf_list_count(const pf_list *list) {
    if (!pfi_given(list, "list"))
        return 0;
    return list->private_count;
}

void *pf_list_items(const pf_list *list, pf_type element) {
    if (list && list->private_type && list->private_type->id != element) {
        (void)PFI_FAIL(PF_ERROR_TYPE, "the list's elements are %s, not type number %u",
                       list->private_type->name.text.data, (unsigned)element);
        return NULL;
    }
    return pf_list_count(list) ? list->private_items : NULL;
}

void *pf_list_at(const pf_list *list, size_t index) {
    pf_status status =
        list ? pfi_list_check_index(index, list->private_count) : PFI_FAIL_NULL("list");
    return status == PF_OK ? pfi_list_at(list, index) : NULL;
}
