/* Turning the pf_value that a program passes into a value of a type, with a check that the type
 * can hold it. A value is built apart first, so that a failure changes nothing and the argument
 * may lie inside what it replaces. */
#include "types/values/internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

pf_value pf_default(void) {
    return (pf_value){.kind = PF_VALUE_DEFAULT};
}

pf_value pf_bool(bool boolean) {
    return (pf_value){.kind = PF_VALUE_BOOL, .as.boolean = boolean};
}

pf_value pf_int(int64_t integer) {
    return (pf_value){.kind = PF_VALUE_INT, .as.integer = integer};
}

pf_value pf_uint(uint64_t natural) {
    return (pf_value){.kind = PF_VALUE_UINT, .as.natural = natural};
}

pf_value pf_float(double number) {
    return (pf_value){.kind = PF_VALUE_FLOAT, .as.number = number};
}

pf_value pf_text(const char *text) {
    return (pf_value){.kind = PF_VALUE_TEXT, .as.text = text};
}

pf_value pf_ref(pf_object object) {
    return (pf_value){.kind = PF_VALUE_REF, .as.object = object};
}

pf_value pf_data(pf_type type, const void *data) {
    return (pf_value){.kind = PF_VALUE_DATA, .type = type, .as.data = data};
}

pf_value pfi_argument_unwrap(pf_value argument) {
    if (argument.kind != PF_VALUE_DATA || !argument.as.data)
        return argument;
    const void *data = argument.as.data;
    switch (argument.type) {
    case PF_BOOL:
        return pf_bool(*(const bool *)data);
    case PF_I8:
        return pf_int(*(const int8_t *)data);
    case PF_I16:
        return pf_int(*(const int16_t *)data);
    case PF_I32:
        return pf_int(*(const int32_t *)data);
    case PF_I64:
        return pf_int(*(const int64_t *)data);
    case PF_U8:
        return pf_uint(*(const uint8_t *)data);
    case PF_U16:
        return pf_uint(*(const uint16_t *)data);
    case PF_U32:
        return pf_uint(*(const uint32_t *)data);
    case PF_U64:
        return pf_uint(*(const uint64_t *)data);
    case PF_F32:
        return pf_float(*(const float *)data);
    case PF_F64:
        return pf_float(*(const double *)data);
    case PF_STRING:
        return pf_text(pf_string_text(*(const pf_string *)data));
    case PF_REF:
        return pf_ref(*(const pf_object *)data);
    default:
        return argument;
    }
}

pf_status pfi_fail_argument(const pfi_schema *schema, const pfi_type *type, pf_value argument) {
    static const char *const kinds[] = {"a default", "a boolean", "a number",   "a number",
                                        "a number",  "text",      "a reference"};
    const char *wanted = type->name.text.data;
    if ((unsigned)argument.kind > PF_VALUE_DATA)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no kind of value", (int)argument.kind);
    if (argument.kind != PF_VALUE_DATA)
        return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got %s", wanted, kinds[argument.kind]);
    if (!argument.as.data)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the value's data is null");
    const pfi_type *given = schema ? pfi_schema_type(schema, argument.type) : NULL;
    if (given)
        return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got %s", wanted, given->name.text.data);
    return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got type number %u", wanted,
                    (unsigned)argument.type);
}

/* Halfway from FLT_MAX to the next power of two: from here a double rounds to infinity. */
#define FLOAT_OVERFLOW 0x1.ffffffp127

pf_value pfi_number_read(const pfi_type *type, const void *value) {
    return pfi_argument_unwrap(pf_data(type->kind == PF_KIND_ENUM ? PF_I32 : type->id, value));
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
    bool is_signed = type->kind != PF_KIND_UINT;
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
    if (type->kind != PF_KIND_FLOAT)
        fits = to_integer(number, &integer) && write_integer(type, value, integer);
    else if (type->size == sizeof(float))
        fits = write_float(value, number);
    else
        *(double *)value = to_double(number);
    return fits ? PF_OK : fail_range(type, number);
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
        if (type->kind == PF_KIND_ENUM)
            return write_enum_numbered(type, value, pfi_number_read(type, argument.as.data));
        memmove(value, argument.as.data, type->size);
        return PF_OK;
    }
    pf_value given = pfi_argument_unwrap(argument);
    if (type->kind == PF_KIND_BOOL && given.kind == PF_VALUE_BOOL) {
        *(bool *)value = given.as.boolean;
        return PF_OK;
    }
    if (type->kind == PF_KIND_ENUM && argument.kind == PF_VALUE_TEXT) {
        pfi_text name = pfi_text_of(argument.as.text);
        const pfi_enum_value *named = pfi_type_enum_named(type, name);
        if (!named)
            return pfi_fail_unknown_enum_value(type, name);
        *(int32_t *)value = named->value;
        return PF_OK;
    }
    if (type->kind == PF_KIND_BOOL || !pfi_argument_is_number(given))
        return pfi_fail_argument(schema, type, argument);
    return type->kind == PF_KIND_ENUM ? write_enum_numbered(type, value, given)
                                      : pfi_number_write(type, value, given);
}

static pf_status make_string(pfi_heap *heap, pf_value argument, pf_string *to) {
    pfi_text text = pfi_text_of(argument.as.text);
    if (!pfi_text_valid(text))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "text is not valid UTF-8");
    return pfi_string_make(heap, text, to);
}

static pf_status make_any(pfi_heap *heap, const pfi_type *type, uint8_t depth, pf_value argument,
                          pf_any *to) {
    if (pfi_argument_is_data(argument, type))
        return pfi_any_copy(&(pfi_copy){.heap = heap}, type, to, argument.as.data, depth);
    pf_value given = pfi_argument_unwrap(argument);
    if ((unsigned)given.kind >= PF_VALUE_DATA)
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
    if (type->kind == PF_KIND_ANY)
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
        (type->kind == PF_KIND_STRING || type->kind == PF_KIND_PREFAB))
        return make_string(heap, argument, to);
    if (argument.kind != PF_VALUE_REF || type->kind != PF_KIND_REF)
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
