/* Reading and replacing an `any`. */
#include "types/values/internal.h"

pf_any pfi_any_of(pf_value scalar, uint8_t depth) {
    pf_any any = {.private_depth = depth};
    switch (scalar.kind) {
    case PF_VALUE_BOOL:
        any.private_kind = PF_ANY_BOOL;
        any.private_as.boolean = scalar.as.boolean;
        break;
    case PF_VALUE_INT:
        any.private_kind = PF_ANY_INT;
        any.private_as.integer = scalar.as.integer;
        break;
    case PF_VALUE_UINT:
        any.private_kind = scalar.as.natural > INT64_MAX ? PF_ANY_UINT : PF_ANY_INT;
        any.private_as.natural = scalar.as.natural;
        break;
    case PF_VALUE_FLOAT:
        any.private_kind = PF_ANY_FLOAT;
        any.private_as.number = scalar.as.number;
        break;
    case PF_VALUE_REF:
        any.private_kind = scalar.as.object.id ? PF_ANY_REF : PF_ANY_NULL;
        any.private_as.object = scalar.as.object;
        break;
    default:
        break;
    }
    return any;
}

void pfi_any_set_scalar(pfi_heap *heap, pf_any *any, pf_value scalar) {
    pfi_any_clear(heap, any);
    *any = pfi_any_of(scalar, any->private_depth);
}

pf_status pfi_any_set_text(pfi_heap *heap, pf_any *any, pfi_text text) {
    pf_string string;
    PFI_TRY(pfi_string_make(heap, text, &string));
    pfi_any_clear(heap, any);
    any->private_kind = PF_ANY_STRING;
    any->private_as.string = string;
    return PF_OK;
}

pf_status pfi_any_check_depth(uint8_t depth) {
    if (depth >= PFI_MAX_ANY_DEPTH)
        return PFI_FAIL(PF_ERROR_LIMIT, "lists and maps in an any nest at most %d deep",
                        PFI_MAX_ANY_DEPTH);
    return PF_OK;
}

pf_status pfi_any_set_list(pfi_heap *heap, const pfi_type *type, pf_any *any) {
    PFI_TRY(pfi_any_check_depth(any->private_depth));
    pfi_any_clear(heap, any);
    any->private_kind = PF_ANY_LIST;
    any->private_as.list =
        (pf_list){.private_type = type, .private_depth = (uint8_t)(any->private_depth + 1)};
    return PF_OK;
}

pf_status pfi_any_set_map(pfi_heap *heap, const pfi_type *type, pf_any *any) {
    PFI_TRY(pfi_any_check_depth(any->private_depth));
    pfi_any_clear(heap, any);
    any->private_kind = PF_ANY_MAP;
    any->private_as.map = (pf_map){.private_type = type->element,
                                   .private_depth = (uint8_t)(any->private_depth + 1)};
    return PF_OK;
}

pf_any_kind pf_any_kind_of(const pf_any *any) {
    if (!pfi_given(any, "any"))
        return PF_ANY_NULL;
    return (pf_any_kind)any->private_kind;
}

pf_value pf_any_get(const pf_any *any) {
    switch (pf_any_kind_of(any)) {
    case PF_ANY_BOOL:
        return pf_bool(any->private_as.boolean);
    case PF_ANY_INT:
        return pf_int(any->private_as.integer);
    case PF_ANY_UINT:
        return pf_uint(any->private_as.natural);
    case PF_ANY_FLOAT:
        return pf_float(any->private_as.number);
    case PF_ANY_STRING:
        return pf_text(pf_string_text(any->private_as.string));
    case PF_ANY_REF:
        return pf_ref(any->private_as.object);
    case PF_ANY_LIST:
    case PF_ANY_MAP:
        return pf_data(PF_ANY, any);
    default:
        return pf_default();
    }
}

pf_list *pf_any_list(const pf_any *any) {
    return pf_any_kind_of(any) == PF_ANY_LIST ? (pf_list *)&any->private_as.list : NULL;
}

pf_map *pf_any_map(const pf_any *any) {
    return pf_any_kind_of(any) == PF_ANY_MAP ? (pf_map *)&any->private_as.map : NULL;
}
