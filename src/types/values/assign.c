/* Turning an argument into a value. It is built apart first, so that a failure changes nothing
 * and the argument may lie inside what it replaces. */
#include "types/values/any.h"
#include "types/values/scalar.h"

static pf_status make_string(pfi_heap *heap, pf_value argument, pf_string *to) {
    pfi_text text;
    PFI_TRY(pfi_argument_text(argument, &text));
    return pfi_string_make(heap, text, to);
}

static pf_status make_any(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value argument,
                          pf_any *to) {
    if (pfi_argument_is_data(argument, type))
        return pfi_any_copy(&(pfi_copy){.heap = heap}, type, to, argument.as.data, depth);
    pf_value given = pfi_argument_unwrap(argument);
    if (given.kind == PF_VALUE_DATA || pfi_argument_malformed(given))
        return pfi_fail_argument(heap->schema, type, argument);
    if (given.kind != PF_VALUE_TEXT) {
        *to = pfi_any_of(given, depth);
        return PF_OK;
    }
    *to = (pf_any){.private_kind = PF_ANY_STRING, .private_depth = depth};
    return make_string(heap, given, &to->private_as.string);
}

pf_status pfi_value_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value argument,
                         void *to) {
    if (type->kind == PFI_KIND_ANY)
        return make_any(heap, type, depth, argument, to);
    if (argument.kind == PF_VALUE_DEFAULT)
        return pfi_value_init(heap, type, to);
    if (pfi_type_is_scalar(type))
        return pfi_scalar_write(heap->schema, type, to, argument);
    if (pfi_argument_is_data(argument, type)) {
        memset(to, 0, type->size);
        return pfi_value_copy(&(pfi_copy){.heap = heap}, type, to, argument.as.data, false);
    }
    if (argument.kind == PF_VALUE_TEXT &&
        (type->kind == PFI_KIND_STRING || type->kind == PFI_KIND_PREFAB))
        return make_string(heap, argument, to);
    if (argument.kind != PF_VALUE_REF || type->kind != PFI_KIND_REF)
        return pfi_fail_argument(heap->schema, type, argument);
    *(pf_object *)to = argument.as.object;
    return PF_OK;
}

static void free_room(const pfi_heap *heap, pfi_temporary *temporary) {
    if (temporary->value != temporary->room)
        pfi_release(heap->allocator, temporary->value);
    temporary->value = NULL;
}

pf_status pfi_temporary_make(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value value,
                             pfi_temporary *result) {
    result->type = type;
    result->value = result->room;
    if (type->size > sizeof result->room) {
        result->value = pfi_allocate(heap->allocator, type->size);
        if (!result->value)
            return PF_ERROR_MEMORY;
    }
    pf_status status = pfi_value_make(heap, type, depth, value, result->value);
    if (status != PF_OK)
        free_room(heap, result);
    return status;
}

void pfi_temporary_drop(pfi_heap *heap, pfi_temporary *temporary) {
    pfi_value_release(heap, temporary->type, temporary->value);
    free_room(heap, temporary);
}

void pfi_temporary_move(pfi_heap *heap, pfi_temporary *temporary, void *to) {
    memcpy(to, temporary->value, temporary->type->size);
    free_room(heap, temporary);
}

pf_status pfi_value_assign(pfi_heap *heap, const pfi_type *type, void *to, pf_value value) {
    pfi_temporary made;
    PFI_TRY(pfi_temporary_make(heap, type, pfi_value_depth(type, to), value, &made));
    pfi_value_release(heap, type, to);
    pfi_temporary_move(heap, &made, to);
    return PF_OK;
}
