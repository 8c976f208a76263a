/* The tables of methods: each file here and in views/ ends in one. */
#ifndef PFI_METHODS_TABLE_H
#define PFI_METHODS_TABLE_H

#include "service/calls/calls.h"

/* One for each file. */
/* clang-format off */
#define PFI_METHOD_TABLES(X) \
    X(object) \
    X(connection) \
    X(query) \
    X(outline) \
    X(group) \
    X(world) \
    X(snapshot) \
    X(change) \
    X(position) \
    X(usage) \
    X(store) \
    X(prefab) \
    X(origin) \
    X(problem) \
    X(prefab_file) \
    X(difference) \
    X(detail) \
    X(schedule) \
    X(playing)
/* clang-format on */

#define PFI_DECLARE_TABLE(topic) extern const pfi_method pfi_##topic##_methods[];
PFI_METHOD_TABLES(PFI_DECLARE_TABLE)

#endif
