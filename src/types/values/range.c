/* Holding numbers to the range of their field. */
#include "types/values/values.h"

#include <float.h>
#include <math.h>

/* An f32 that is written as its bound, such as 0.1, is in range. */
static double bound_for(const pfi_type *type, double bound) {
    return type->id == PF_F32 && fabs(bound) <= FLT_MAX ? (double)(float)bound : bound;
}

pf_status pfi_range_check_number(const pf_range *range, const pfi_type *type, double number) {
    bool low = range->has_minimum && !(number >= bound_for(type, range->minimum));
    if (!low && (!range->has_maximum || number <= bound_for(type, range->maximum)))
        return PF_OK;
    char text[PFI_NUMBER_SIZE], bound[PFI_NUMBER_SIZE];
    if (type->id == PF_F32)
        pfi_format_float((float)number, text);
    else
        pfi_format_double(number, text);
    pfi_format_double(low ? range->minimum : range->maximum, bound);
    return PFI_FAIL(PF_ERROR_TYPE, "%s is out of range: the field's %s is %s", text,
                    low ? "min" : "max", bound);
}

static double number_at(const pfi_type *type, const void *value) {
    switch (type->id) {
    case PF_I8:
        return *(const int8_t *)value;
    case PF_I16:
        return *(const int16_t *)value;
    case PF_I32:
        return *(const int32_t *)value;
    case PF_I64:
        return (double)*(const int64_t *)value;
    case PF_U8:
        return *(const uint8_t *)value;
    case PF_U16:
        return *(const uint16_t *)value;
    case PF_U32:
        return *(const uint32_t *)value;
    case PF_U64:
        return (double)*(const uint64_t *)value;
    case PF_F32:
        return *(const float *)value;
    default:
        return *(const double *)value;
    }
}

pf_status pfi_range_check(const pf_range *range, const pfi_type *type, const void *value) {
    if (!pfi_range_given(range) || !pfi_type_numbers(type))
        return PF_OK;
    if (pfi_type_is_number(type))
        return pfi_range_check_number(range, type, number_at(type, value));
    const pfi_type *element = type->element;
    if (type->kind == PF_KIND_MAP) {
        for (pf_map_entry entry = {0}; pf_map_next(value, &entry);)
            PFI_TRY(pfi_range_check(range, element, entry.value));
    } else if (type->kind == PF_KIND_LIST) {
        for (size_t i = 0; i < pf_list_count(value); i++)
            PFI_TRY(pfi_range_check(range, element, pf_list_at(value, i)));
    } else {
        for (size_t i = 0; i < type->count; i++)
            PFI_TRY(pfi_range_check(range, element, (const char *)value + i * element->size));
    }
    return PF_OK;
}
