/* The identifiers of a generated header. */
#ifndef CODEGEN_GENERATOR_H
#define CODEGEN_GENERATOR_H

#include "base/base.h"
#include "codegen/codegen.h"

typedef struct header_type {
    const pf_type_info *info;
    const char *name;
    const char *id_name;       /* its member in the struct of ids */
    const char **member_names; /* of its fields, or its enum's constants */
} header_type;

/* The types that go into the header, and the identifier of everything in it. */
typedef struct header_names {
    const char *guard, *ids_name, *function_name;
    header_type *types; /* each after those that it is made of */
    size_t count;
    const header_type **by_id;
} header_names;

/* The result lives in the arena. */
pf_status header_choose_names(pfi_arena *arena, const pf_reflection *reflection,
                              const char *prefix, header_names *names);

#endif
