/* Booleans, numbers of every width and enums: reading, converting and parsing them.
 * A write that fails leaves the value alone. */
#ifndef PFI_SCALAR_H
#define PFI_SCALAR_H

#include "types/schema.h"

static inline bool pfi_type_is_number(const pfi_type *type) {
    return type->kind == PFI_KIND_INT || type->kind == PFI_KIND_UINT ||
           type->kind == PFI_KIND_FLOAT;
}

static inline bool pfi_type_is_scalar(const pfi_type *type) {
    return pfi_type_is_number(type) || type->kind == PFI_KIND_BOOL || type->kind == PFI_KIND_ENUM;
}

static inline bool pfi_argument_is_number(pf_value value) {
    return value.kind == PF_VALUE_INT || value.kind == PF_VALUE_UINT ||
           value.kind == PF_VALUE_FLOAT;
}

/* A number or an enum, as PF_VALUE_INT, PF_VALUE_UINT or PF_VALUE_FLOAT. */
pf_value pfi_number_read(const pfi_type *type, const void *value);
/* `number` is one of those three. A float type rounds, short of overflow, and an integer type
 * takes a whole number in its range. An enum takes any int32_t, named or not. */
pf_status pfi_number_write(const pfi_type *type, void *value, pf_value number);

/* Converts an argument as pf_value describes: here an enum takes only its own names and numbers.
 * `schema` may be null; it names the type of a mismatched argument. */
pf_status pfi_scalar_write(const pfi_schema *schema, const pfi_type *type, void *value,
                           pf_value argument);
/* From plain text: true or false, a number, or an enum's name or number. */
pf_status pfi_scalar_parse(const pfi_type *type, void *value, pfi_text text);

/* PF_VALUE_DATA of a built-in boolean, number, string or reference, as a value of that kind.
 * Anything else comes back as it is. */
pf_value pfi_argument_unwrap(pf_value argument);
/* Sets the last error for an argument that `type` cannot take, and gives its status. */
pf_status pfi_fail_argument(const pfi_schema *schema, const pfi_type *type, pf_value argument);

#endif
