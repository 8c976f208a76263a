/* The table of its methods that each file here ends in. */
#ifndef PFI_METHODS_TABLE_H
#define PFI_METHODS_TABLE_H

#include "service/calls/calls.h"

#define PFI_MAX_OPTIONS 8

enum {
    PFI_METHOD_ADDS = 1,        /* to what the server holds */
    PFI_METHOD_ON_OBJECT = 2,   /* its first argument is a handle, and becomes the call's target */
    PFI_METHOD_WRITES = 4,      /* to the store's folder, which is locked meanwhile */
    PFI_METHOD_TAKES_VALUE = 8, /* a second argument that is a string may be followed by a value */
    PFI_METHOD_NEEDS_VALUE = 16 /* and must be */
};

typedef struct pfi_method {
    pfi_text name;
    pfi_method_function *run;
    const char *usage;
    uint32_t required, allowed; /* arguments, without the options */
    unsigned flags;
    const char *options[PFI_MAX_OPTIONS + 1];
} pfi_method;

/* Starts a row of a table, for the function method_WORD. The last row has no function. */
#define PFI_METHOD(word, parameters, least, most)                                                 \
    .name = {#word, sizeof #word - 1}, .run = method_##word, .usage = (parameters),               \
    .required = (least), .allowed = (most)

/* One for each file. */
/* clang-format off */
#define PFI_METHOD_TABLES(X) \
    X(object) \
    X(connection) \
    X(query) \
    X(group) \
    X(world) \
    X(snapshot) \
    X(store) \
    X(prefab_file) \
    X(difference) \
    X(playing)
/* clang-format on */

#define PFI_DECLARE_TABLE(topic) extern const pfi_method pfi_##topic##_methods[];
PFI_METHOD_TABLES(PFI_DECLARE_TABLE)

#endif
