/* The types that every store has, as constants that all stores share. */
#ifndef PFI_BUILTINS_H
#define PFI_BUILTINS_H

#include "types/descriptors/descriptors.h"

/* These ids follow the public ones. */
enum {
    PFI_LIST_OF_VEC2 = PF_ANY + 1,
    PFI_LIST_OF_ANY,
    PFI_MAP_OF_ANY,
    PFI_BUILTIN_COUNT
};

/* `id` is from 1 and below PFI_BUILTIN_COUNT. */
const pfi_type *pfi_builtin_type(pf_type id);
const void *pfi_builtin_default(pf_type id);

/* Whether a built-in type or a container has this name. */
bool pfi_builtin_name(pfi_text name);

#endif
