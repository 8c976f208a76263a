/* Looking into the pf_value arguments that a program passes. */
#ifndef PFI_ARGUMENT_H
#define PFI_ARGUMENT_H

#include "types/schema/schema.h"

static inline bool pfi_argument_is_number(pf_value argument) {
    return argument.kind == PF_VALUE_INT || argument.kind == PF_VALUE_UINT ||
           argument.kind == PF_VALUE_FLOAT;
}

/* Whether it is the C form of that very type. */
static inline bool pfi_argument_is_data(pf_value argument, const pfi_type *type) {
    return argument.kind == PF_VALUE_DATA && argument.type == type->id && argument.as.data;
}

/* PF_VALUE_DATA of a built-in boolean, number, string or reference, as a value of that kind.
 * Anything else comes back as it is. */
pf_value pfi_argument_unwrap(pf_value argument);
/* The text of a PF_VALUE_TEXT, if it is UTF-8. */
pf_status pfi_argument_text(pf_value argument, pfi_text *text);
/* Sets the last error for an argument that `type` cannot take. `schema` may be null. */
void pfi_argument_refuse(const pfi_schema *schema, const pfi_type *type, pf_value argument);

/* Whether no type at all could take it. */
static inline bool pfi_argument_malformed(pf_value argument) {
    return (unsigned)argument.kind > PF_VALUE_DATA ||
           (argument.kind == PF_VALUE_DATA && !argument.as.data);
}

/* Refuses it and gives the status; inline, so that analysers see the result. */
static inline pf_status pfi_fail_argument(const pfi_schema *schema, const pfi_type *type,
                                          pf_value argument) {
    pfi_argument_refuse(schema, type, argument);
    return pfi_argument_malformed(argument) ? PF_ERROR_ARGUMENT : PF_ERROR_TYPE;
}

#endif
