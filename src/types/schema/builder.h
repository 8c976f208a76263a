/* The inside of a schema, and the steps that build one from definitions: matching.c, then for each
 * type members.c and padding.c, then defaults.c. builder.c runs them. */
#ifndef PFI_BUILDER_H
#define PFI_BUILDER_H

#include "types/schema/schema.h"

/* Each element of a list in a default starts as a copy of another default, so that a few lines
 * could otherwise ask for any amount. */
#define PFI_MAX_DEFAULTS_MIB 256U

typedef struct pfi_default {
    const pfi_type *type;
    void *value;
    struct pfi_default *next;
} pfi_default;

/* The defaults that one build made. A schema that only adds types to another shares the other's
 * through `parent`, so that a registration does not make them all again. */
typedef struct pfi_defaults {
    atomic_size_t references;
    struct pfi_defaults *parent;
    pfi_budget budget;
    pf_allocator allocator; /* the budget's, for the next two */
    pfi_heap heap;
    pfi_arena arena;
    pfi_default *first;
} pfi_defaults;

typedef struct pfi_schema_storage {
    const pf_allocator *allocator;
    struct pfi_type_table *table;
    uint32_t shared;    /* other schemas read the table's ids below this */
    uint32_t inherited; /* ids below this are as in the schema that it extends */
    bool extended;      /* a staged schema has taken the table's spare room */
    pfi_defaults *defaults;
    pfi_descriptor *fresh; /* a staged schema owns its new descriptors until it is committed */
} pfi_schema_storage;

pfi_schema *pfi_schema_create_builtin(const pf_allocator *allocator, pfi_aliases *aliases);
/* A new schema with the types and defaults of `base`. Further ids below `count` have no type. */
pfi_schema *pfi_schema_extend(const pfi_schema *base, uint32_t count);

/* These change a staged schema. */
pf_status pfi_schema_new_id(pfi_schema *schema, pf_type *id);
pf_status pfi_schema_add(pfi_schema *schema, const pfi_type *type);

/* By name, former name or canonical expression, and nothing else. */
const pfi_type *pfi_schema_named(const pfi_schema *schema, pfi_text name);
const pfi_type *pfi_schema_compound(const pfi_schema *schema, pfi_compound compound);
/* shared<T>, under any of T's names. */
const pfi_type *pfi_schema_shared(const pfi_schema *schema, const pfi_name *name);

/* Every id and descriptor that a store has committed, and which ids its worlds hold. */

typedef struct pfi_identity {
    pfi_descriptor *descriptors;                 /* all that have had this id */
    const struct pfi_registration *registration; /* or null */
    uint64_t compared; /* the last comparison that found its layout unchanged */
} pfi_identity;

/* All zero is empty. */
typedef struct pfi_history {
    PFI_ARRAY(pfi_identity) identities; /* by id */
    pfi_table names, compounds;         /* a descriptor for each that was ever committed */
    uint64_t comparison;
} pfi_history;

void pfi_history_free(const pf_allocator *allocator, pfi_history *history);

/* The id that this last had, or 0. */
pf_type pfi_history_named(const pfi_history *history, pfi_text name);
pf_type pfi_history_compound(const pfi_history *history, pfi_compound compound);
/* A committed descriptor that is identical, or null. */
const pfi_type *pfi_history_identical(const pfi_history *history, const pfi_type *type);

/* Takes over the new descriptors of `staged`. `current` is null for the first. All or nothing. */
pf_status pfi_history_record(pfi_history *history, const pfi_schema *current, pfi_schema *staged);

/* PF_ERROR_BUSY unless `schema` could read and write a value that was made as `type`. */
pf_status pfi_history_check_layout(pfi_history *history, const pfi_type *type,
                                   const pfi_schema *schema);
/* The same, for every descriptor that is held and whose type `staged` changes; or only for those
 * of the program's own structs. */
pf_status pfi_history_check_held(pfi_history *history, const pfi_schema *current,
                                 const pfi_schema *staged, bool only_registered);

/* Puts the field's name before the last error, and gives that a place. */
void pfi_error_in_field(const pfi_name *type, const pfi_name *field, pfi_place place);
/* Fails because `first` has already given out a name: "the field 'x' is defined twice". */
pf_status pfi_fail_twice(const char *what, pfi_text name, pfi_place place, pfi_place first);

typedef struct pfi_build {
    const pfi_history *history;
    const pfi_schema *current;
    /* What the staged schema starts with: the built-in types to build everything anew, or the
     * current schema to add types whose names are all new. */
    const pfi_schema *base;
    const pfi_registration *registrations; /* with the older ones; may be null */
    const pfi_declared *declared;          /* may be null */
    pfi_text expression; /* a container type to add, or empty; its syntax is checked */
    pfi_faults *faults;
    pfi_registry *staging; /* null unless it is for new declarations */
} pfi_build;

/* Null if `faults` has any by the end. */
pfi_schema *pfi_build_schema(const pfi_build *build);

/* Whether two schemas have the same types with the same defaults. */
bool pfi_schemas_equal(const pfi_schema *a, const pfi_schema *b);
/* Copies what a registered struct's `defaults` can give: no string, container or reference. */
void pfi_copy_plain_fields(const pfi_type *type, void *to, const void *from);

/* A field or an enum value, as the program and a file have it; either may be null. */
typedef struct pfi_member_pair {
    pfi_name name;
    const pfi_member *registered, *declared;
    const pfi_type *registered_type, *declared_type;
} pfi_member_pair;

typedef enum pfi_build_state {
    PFI_BUILD_WAITING,
    PFI_BUILD_STARTED,
    PFI_BUILD_FINISHED
} pfi_build_state;

/* A named type on its way into the staged schema. */
typedef struct pfi_named_type {
    pfi_name name;
    const pfi_definition *registered, *declared; /* either may be null */
    pf_type id;
    pfi_member_pair *pairs; /* the program's members first */
    size_t pair_count;

    pfi_build_state state;
    size_t resolved;               /* pairs whose types were looked up */
    struct pfi_named_type *waiter; /* the started named type that needs this one */
    struct pfi_named_type *needs;  /* the reverse */
    bool broken;
    const pfi_type *type; /* once it is finished, unless it is broken */
} pfi_named_type;

typedef struct pfi_built {
    const pfi_type *type;
    const pfi_named_type *named; /* null for a compound */
} pfi_built;

typedef struct pfi_builder {
    pfi_build build;
    const pf_allocator *allocator;
    pfi_schema *schema; /* the one being built */
    pfi_arena scratch;
    pfi_named_type *types;
    size_t type_count;
    pfi_table type_names;
    PFI_ARRAY(pfi_built) built; /* each after its parts */
} pfi_builder;

/* The steps note the faults that they can go on after. They return, and do not note, any other. */

/* Makes a named type of each name, with its id, from the definitions that win. */
pf_status pfi_builder_match_types(pfi_builder *builder);
/* Pairs the program's members with the declared ones. */
pf_status pfi_builder_match_members(pfi_builder *builder, pfi_named_type *named);
/* Fills in a new descriptor from pairs whose types are known, unless that breaks `named`. */
pf_status pfi_builder_describe(pfi_builder *builder, pfi_named_type *named,
                               pfi_descriptor *descriptor);
/* Makes the default of every type that was built. */
pf_status pfi_builder_make_defaults(pfi_builder *builder);

/* Notes the last error as a fault that breaks `named`, which may be null. It passes PF_OK and
 * PF_ERROR_MEMORY through untouched, and otherwise gives PF_OK. */
pf_status pfi_builder_note(pfi_builder *builder, pfi_named_type *named, pf_status status);

/* Passes on `status`, and counts a failure as a declaration that the program contradicts. */
static inline pf_status pfi_builder_contradiction(const pfi_builder *builder, pf_status status) {
    if (status != PF_OK && builder->build.staging)
        builder->build.staging->contradictions++;
    return status;
}

/* Checks that the fields account for a registered struct's bytes, and sets size, alignment and
 * gaps. */
pf_status pfi_check_struct_bytes(pfi_arena *scratch, const pfi_definition *definition,
                                 pfi_descriptor *descriptor);

#endif
