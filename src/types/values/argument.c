/* Making pf_value arguments, and saying why one does not fit. */
#include "types/values/argument.h"

#include <prefab/containers.h>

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

pf_status pfi_argument_text(pf_value argument, pfi_text *text) {
    *text = pfi_text_of(argument.as.text);
    return pfi_text_valid(*text) ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "text is not valid UTF-8");
}

void pfi_argument_refuse(const pfi_schema *schema, const pfi_type *type, pf_value argument) {
    static const char *const kinds[] = {"a default", "a boolean", "a number",   "a number",
                                        "a number",  "text",      "a reference"};
    const pfi_place nowhere = {0};
    const char *wanted = type->name.text.data;
    if (argument.kind != PF_VALUE_DATA) {
        if (pfi_argument_malformed(argument))
            pfi_error_set(PF_ERROR_ARGUMENT, nowhere, "%d is no kind of value",
                          (int)argument.kind);
        else
            pfi_error_set(PF_ERROR_TYPE, nowhere, "expected %s, but got %s", wanted,
                          kinds[argument.kind]);
        return;
    }
    const pfi_type *given = schema ? pfi_schema_type(schema, argument.type) : NULL;
    if (!argument.as.data)
        pfi_error_set(PF_ERROR_ARGUMENT, nowhere, "the value's data is null");
    else if (given)
        pfi_error_set(PF_ERROR_TYPE, nowhere, "expected %s, but got %s", wanted,
                      given->name.text.data);
    else
        pfi_error_set(PF_ERROR_TYPE, nowhere, "expected %s, but got type number %u", wanted,
                      (unsigned)argument.type);
}
