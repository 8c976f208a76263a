/* Building a draft schema from definitions. The steps are in the builder_*.c files. */
#ifndef PFI_BUILDER_H
#define PFI_BUILDER_H

#include "types/schema/definition.h"
#include "types/schema/history.h"

typedef struct pfi_build {
    const pfi_history *history;
    const pfi_schema *current;
    /* What the draft starts with: the built-in types to build everything anew, or the current
     * schema to add types whose names are all new. */
    const pfi_schema *base;
    const pfi_registration *registrations; /* with the older ones; may be null */
    const pfi_declared *declared;          /* may be null */
    pfi_text expression; /* a container type to add, or empty; its syntax is checked */
    pfi_faults *faults;
} pfi_build;

/* Null if `faults` has any by the end. */
pfi_schema *pfi_build_schema(const pfi_build *build);

/* Whether two schemas have the same types with the same defaults. */
bool pfi_schemas_equal(const pfi_schema *a, const pfi_schema *b);
/* Copies what a registered struct's `defaults` can give: no string, container or reference. */
void pfi_copy_plain_fields(const pfi_type *type, void *to, const void *from);

/* A field or an enum value, as the program and a file have it; either may be null. */
typedef struct pfi_type_name_owner {
    pfi_name name;
    const pfi_member *registered, *declared;
    const pfi_type *registered_type, *declared_type;
} pfi_type_name_owner;

typedef enum pfi_type_build_state {
    PFI_BUILD_WAITING,
    PFI_BUILD_STARTED,
    PFI_BUILD_FINISHED
} pfi_type_build_state;

/* A named type on its way into the draft. */
typedef struct pfi_type_build {
    pfi_name name;
    const pfi_definition *registered, *declared; /* either may be null */
    pf_type id;
    pfi_type_name_owner *bindings; /* the program's members first */
    size_t binding_count;

    pfi_type_build_state state;
    size_t resolved;               /* bindings whose types were looked up */
    struct pfi_type_build *waiter; /* the started plan that needs this one */
    struct pfi_type_build *needs;  /* the reverse */
    bool broken;
    const pfi_type *type; /* once it is finished, unless it is broken */
} pfi_type_build;

typedef struct pfi_built {
    const pfi_type *type;
    const pfi_type_build *plan; /* null for a compound */
} pfi_built;

typedef struct pfi_builder {
    pfi_build build;
    const pf_allocator *allocator;
    pfi_schema *draft;
    pfi_arena scratch;
    pfi_type_build *plans;
    size_t plan_count;
    pfi_table plan_names;
    PFI_ARRAY(pfi_built) built; /* each after its parts */
} pfi_builder;

/* The steps note the faults that they can go on after. They return, and do not note, any other. */

/* Makes a plan of each name, with its id, from the definitions that win. */
pf_status pfi_builder_plan(pfi_builder *builder);
/* Pairs the program's members with the declared ones. */
pf_status pfi_builder_bind(pfi_builder *builder, pfi_type_build *plan);
/* Fills in a new descriptor from bindings whose types are known, unless that breaks the plan. */
pf_status pfi_builder_describe(pfi_builder *builder, pfi_type_build *plan,
                               pfi_descriptor *descriptor);
/* Makes the default of every type that was built. */
pf_status pfi_builder_make_defaults(pfi_builder *builder);

/* Notes the last error as a fault that breaks `plan`, which may be null. It passes PF_OK and
 * PF_ERROR_MEMORY through untouched, and otherwise gives PF_OK. */
pf_status pfi_builder_note(pfi_builder *builder, pfi_type_build *plan, pf_status status);

/* Checks that the fields account for a registered struct's bytes, and sets size, alignment and
 * gaps. */
pf_status pfi_check_struct_bytes(pfi_arena *scratch, const pfi_definition *definition,
                                 pfi_descriptor *descriptor);

#endif
