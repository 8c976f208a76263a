/* What the methods do, apart from how requests arrive. Each file ends in a table of its own. */
#ifndef PFI_METHODS_H
#define PFI_METHODS_H

#include "service/calls/calls.h"

/* Runs any method but `auth`, which is the transport's. `params` is an array from pfi_read. On
 * success it has appended exactly one object, within the limit on replies. On failure nothing has
 * changed, the last error says why, and the caller drops what was appended. */
pf_status pfi_service_call(pfi_service *service, pfi_caller *caller, pfi_text method,
                           const msgpack_object *params, pfi_writer *result);

#define PFI_MAX_OPTIONS 5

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

extern const pfi_method pfi_object_methods[], pfi_query_methods[], pfi_group_methods[],
    pfi_world_methods[], pfi_store_methods[], pfi_prefab_file_methods[];

#endif
