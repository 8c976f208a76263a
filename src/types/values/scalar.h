/* Booleans, numbers of every width and enums: reading, converting and parsing them.
 * A write that fails leaves the value alone. */
#ifndef PFI_SCALAR_H
#define PFI_SCALAR_H

#include "types/values/argument.h"

static inline bool pfi_type_is_number(const pfi_type *type) {
    return type->kind == PFI_KIND_INT || type->kind == PFI_KIND_UINT ||
           type->kind == PFI_KIND_FLOAT;
}

static inline bool pfi_type_is_scalar(const pfi_type *type) {
    return pfi_type_is_number(type) || type->kind == PFI_KIND_BOOL || type->kind == PFI_KIND_ENUM;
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
/* The boolean, integer or float that the text spells, if any. It sets no error. */
bool pfi_scalar_guess(pfi_text text, pf_value *scalar);

#endif
