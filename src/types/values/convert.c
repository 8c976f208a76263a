/* Converting booleans, numbers and enums, with a check that the result can hold them. */
#include "types/values/scalar.h"

#include "base/base.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Halfway from FLT_MAX to the next power of two: from here a double rounds to infinity. */
#define FLOAT_OVERFLOW 0x1.ffffffp127

pf_value pfi_number_read(const pfi_type *type, const void *value) {
    return pfi_argument_unwrap(pf_data(type->kind == PFI_KIND_ENUM ? PF_I32 : type->id, value));
}

static pf_status fail_range(const pfi_type *type, pf_value number) {
    char text[PFI_NUMBER_SIZE];
    if (number.kind == PF_VALUE_INT)
        (void)snprintf(text, sizeof text, "%" PRId64, number.as.integer);
    else if (number.kind == PF_VALUE_UINT)
        (void)snprintf(text, sizeof text, "%" PRIu64, number.as.natural);
    else
        pfi_format_double(number.as.number, text);
    return PFI_FAIL(PF_ERROR_TYPE, "%s does not fit in %s", text, type->name.text.data);
}

static bool to_integer(pf_value number, pfi_integer *result) {
    if (number.kind == PF_VALUE_FLOAT) {
        double magnitude = fabs(number.as.number);
        if (!(magnitude < 0x1p64))
            return false;
        *result = (pfi_integer){(uint64_t)magnitude, number.as.number < 0};
        return (double)result->magnitude == magnitude;
    }
    bool negative = number.kind == PF_VALUE_INT && number.as.integer < 0;
    *result = (pfi_integer){negative ? 0 - number.as.natural : number.as.natural, negative};
    return true;
}

static bool write_integer(const pfi_type *type, void *value, pfi_integer integer) {
    bool is_signed = type->kind != PFI_KIND_UINT;
    uint64_t highest = pfi_low_bits(type->size * 8 - is_signed);
    uint64_t lowest = is_signed ? highest + 1 : 0;
    if (integer.magnitude > (integer.negative ? lowest : highest))
        return false;
    uint64_t bits = integer.negative ? 0 - integer.magnitude : integer.magnitude;
    if (type->size == 1)
        *(uint8_t *)value = (uint8_t)bits;
    else if (type->size == 2)
        *(uint16_t *)value = (uint16_t)bits;
    else if (type->size == 4)
        *(uint32_t *)value = (uint32_t)bits;
    else
        *(uint64_t *)value = bits;
    return true;
}

/* An integer converts directly, since going through a double would round twice. */
static bool write_float(float *value, pf_value number) {
    if (number.kind == PF_VALUE_INT)
        *value = (float)number.as.integer;
    else if (number.kind == PF_VALUE_UINT)
        *value = (float)number.as.natural;
    else if (isfinite(number.as.number) && fabs(number.as.number) >= FLOAT_OVERFLOW)
        return false;
    else
        *value = (float)number.as.number;
    return true;
}

static double to_double(pf_value number) {
    if (number.kind == PF_VALUE_FLOAT)
        return number.as.number;
    return number.kind == PF_VALUE_INT ? (double)number.as.integer : (double)number.as.natural;
}

pf_status pfi_number_write(const pfi_type *type, void *value, pf_value number) {
    bool fits = true;
    pfi_integer integer;
    if (type->kind != PFI_KIND_FLOAT)
        fits = to_integer(number, &integer) && write_integer(type, value, integer);
    else if (type->size == sizeof(float))
        fits = write_float(value, number);
    else
        *(double *)value = to_double(number);
    return fits ? PF_OK : fail_range(type, number);
}

static pf_status write_enum_named(const pfi_type *type, int32_t *value, pfi_text name) {
    const pfi_enum_value *named = pfi_type_enum_named(type, name);
    if (!named)
        return pfi_fail_unknown_enum_value(type, name);
    *value = named->value;
    return PF_OK;
}

static pf_status write_enum_numbered(const pfi_type *type, int32_t *value, pf_value number) {
    int32_t converted = 0;
    PFI_TRY(pfi_number_write(type, &converted, number));
    if (!pfi_type_enum_numbered(type, converted))
        return PFI_FAIL(PF_ERROR_TYPE, "%" PRId32 " is not a value of %s", converted,
                        type->name.text.data);
    *value = converted;
    return PF_OK;
}

pf_status pfi_scalar_write(const pfi_schema *schema, const pfi_type *type, void *value,
                           pf_value argument) {
    if (pfi_argument_is_data(argument, type)) {
        if (type->kind == PFI_KIND_ENUM)
            return write_enum_numbered(type, value, pfi_number_read(type, argument.as.data));
        memmove(value, argument.as.data, type->size);
        return PF_OK;
    }
    pf_value given = pfi_argument_unwrap(argument);
    if (type->kind == PFI_KIND_BOOL && given.kind == PF_VALUE_BOOL) {
        *(bool *)value = given.as.boolean;
        return PF_OK;
    }
    if (type->kind == PFI_KIND_ENUM && argument.kind == PF_VALUE_TEXT)
        return write_enum_named(type, value, pfi_text_of(argument.as.text));
    if (type->kind == PFI_KIND_BOOL || !pfi_argument_is_number(given))
        return pfi_fail_argument(schema, type, argument);
    return type->kind == PFI_KIND_ENUM ? write_enum_numbered(type, value, given)
                                       : pfi_number_write(type, value, given);
}

static bool parse_integer(pfi_text text, pf_value *number) {
    pfi_integer integer;
    if (!pfi_parse_integer(text, &integer))
        return false;
    *number = pf_uint(integer.magnitude);
    if (integer.negative && integer.magnitude)
        *number = pf_int(-(int64_t)(integer.magnitude - 1) - 1);
    return true;
}

bool pfi_scalar_guess(pfi_text text, pf_value *scalar) {
    if (pfi_text_is(text, "true") || pfi_text_is(text, "false")) {
        *scalar = pf_bool(pfi_text_is(text, "true"));
        return true;
    }
    *scalar = pf_float(0);
    return parse_integer(text, scalar) || pfi_parse_double(text, &scalar->as.number);
}

pf_status pfi_scalar_parse(const pfi_type *type, void *value, pfi_text text) {
    pf_value scalar = pf_default();
    if (type->kind == PFI_KIND_ENUM)
        return !pfi_type_enum_named(type, text) && parse_integer(text, &scalar)
                   ? write_enum_numbered(type, value, scalar)
                   : write_enum_named(type, value, text);
    /* Read at the field's own width, so that it rounds as the same text in a file does. */
    if (type->kind == PFI_KIND_FLOAT) {
        float narrow = 0;
        double wide = 0;
        if (type->size == sizeof narrow && pfi_parse_float(text, &narrow))
            return pfi_number_write(type, value, pf_float(narrow));
        if (pfi_parse_double(text, &wide))
            return pfi_number_write(type, value, pf_float(wide));
    }
    if (!pfi_scalar_guess(text, &scalar))
        return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got '%.*s'", type->name.text.data,
                        PFI_SHOW(text));
    return pfi_scalar_write(NULL, type, value, scalar);
}
