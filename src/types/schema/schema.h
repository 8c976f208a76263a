/* Schemas, and the registry of a store's current one. A schema never changes: a load or a
 * registration stages a new one, which the registry then commits. */
#ifndef PFI_SCHEMA_H
#define PFI_SCHEMA_H

#include "types/values/values.h"

/* Types as a program or a file defines them, before their names are resolved. */

/* A field or an enum value. */
typedef struct pfi_member {
    pfi_name name;
    pfi_place place;
    int32_t value;
    pfi_text description;

    pfi_text type; /* null data for opaque bytes */
    pfi_place type_place;
    uint32_t flags;
    pf_range range;
    size_t offset, size;        /* in a registered struct */
    pfi_text default_text;      /* in a registered struct; null data for none */
    const void *stored_default; /* in a declared struct; null for none */
    pfi_place default_place;
} pfi_member;

typedef struct pfi_definition {
    pfi_name name;
    pfi_place place;
    pfi_text description;
    bool is_enum;
    bool broken; /* a fault in it was reported, so what depends on it is passed over */
    const pfi_member *members;
    size_t member_count;

    size_t size, alignment;      /* of a registered struct */
    const void *defaults;        /* of a registered struct */
    const uint8_t *member_bytes; /* of a registered struct: 0 for each byte of padding; or null */

    size_t layer;       /* of a declaration */
    const void *origin; /* of a declaration, for read_default */
} pfi_definition;

/* Notes each fault that shows without other types, and marks the definition broken by them. It
 * fails only if the build cannot go on. */
pf_status pfi_definition_check(const pf_allocator *allocator, pfi_definition *definition,
                               pfi_faults *faults);

/* All that files declare, ordered by layer from the lowest. */
typedef struct pfi_declared {
    const pfi_definition *definitions;
    size_t count;
    /* Reads a member's stored_default over a live value. */
    pf_status (*read_default)(const void *origin, const void *stored, pfi_heap *heap,
                              const pf_log *log, const pfi_type *type, void *value);
    void (*release)(struct pfi_declared *declared);
} pfi_declared;

/* A program's type. It lies in its own arena, with all that it points to. */
typedef struct pfi_registration {
    pfi_definition definition;
    pfi_arena arena;
    pf_type id; /* 0 until it is committed */
    struct pfi_registration *older;
} pfi_registration;

/* Null is ignored. */
void pfi_registration_free(pfi_registration *registration);

pfi_schema *pfi_schema_retain(pfi_schema *schema);
/* Null is ignored. */
void pfi_schema_release(pfi_schema *schema);

/* By name, former name, or an expression in any spacing; null without an error. */
const pfi_type *pfi_schema_find(const pfi_schema *schema, pfi_text name);
/* The same, or null and an error. A schema has only the containers and shared<T> that are in use.
 */
const pfi_type *pfi_schema_resolve(const pfi_schema *schema, pfi_text expression);

/* A struct type; or null and an error, which for a name gives the nearest component. */
const pfi_type *pfi_schema_component(const pfi_schema *schema, pf_type id);
const pfi_type *pfi_schema_component_named(const pfi_schema *schema, pfi_text name);

/* Offers the name of every type that has one of its own. */
void pfi_schema_offer_names(const pfi_schema *schema, pfi_nearest *nearest);

/* What a store shares with its worlds. */
typedef struct pfi_registry {
    pf_allocator allocator;
    pf_log log;
    /* Rises after every change to the store's types or prefabs; it starts at 1. */
    atomic_uint_fast64_t epoch;
    struct pfi_registry_state *state;
    /* These are the writer's, until it leaves. */
    bool reloading;
    size_t contradictions; /* faults of the last staging that lie only in the program's types */
} pfi_registry;

/* With the built-in types. The registry must not move afterwards. */
pf_status pfi_registry_init(pfi_registry *registry, pf_allocator given, pf_log log);
void pfi_registry_free(pfi_registry *registry);

/* These are safe on any thread. The caller releases the current schema. */
pfi_schema *pfi_registry_current(pfi_registry *registry);
/* Says that a world has values of this descriptor, until as many pfi_registry_let_go. It is
 * PF_ERROR_BUSY if the program has since registered a struct that is laid out differently. */
pf_status pfi_registry_hold(pfi_registry *registry, const pfi_type *type);
void pfi_registry_let_go(pfi_registry *registry, const pfi_type *type);
void pfi_registry_move_hold(pfi_registry *registry, const pfi_type *from, const pfi_type *to);
/* Whether `schema` can read and write a value that was made as `type`. It sets no error. */
bool pfi_registry_fits(pfi_registry *registry, const pfi_type *type, const pfi_schema *schema);

/* The writer's lock; PF_ERROR_BUSY if this thread has it, as in a log callback. Changes and
 * registrations take turns at it, while the calls above go on. Leaving abandons a staged schema
 * that was not committed. */
pf_status pfi_registry_enter(pfi_registry *registry);
void pfi_registry_leave(pfi_registry *registry);

/* Makes the staged schema current, if there is one, and raises the epoch in any
 * case. Call it as a change's last step that can fail, inside whatever lock guards the rest of
 * what the new epoch stands for. A failure changes nothing and is not logged; it is
 * PF_ERROR_BUSY if a held type would be dropped or laid out differently, unless the worlds are to
 * migrate and it is not registered. */
pf_status pfi_registry_commit(pfi_registry *registry, bool migrates);

/* The caller of these has entered the registry. */
void pfi_registry_abandon(pfi_registry *registry);
/* Builds the staged schema, with `declared` in place of what files declared so far, and takes that
 * over in any case. It is null if `faults` has any by then, from this build or from before. */
pfi_schema *pfi_registry_stage(pfi_registry *registry, pfi_declared *declared, pfi_faults *faults);
/* The program's types, from the newest. Their definitions last as long as the registry. */
const pfi_registration *pfi_registry_registrations(const pfi_registry *registry);
/* What the current schema was built from, or null; and staging that schema itself. */
const pfi_declared *pfi_registry_declared(const pfi_registry *registry);
pfi_schema *pfi_registry_stage_current(pfi_registry *registry);
/* What the staged schema was built from, if there is one; else the current one. */
const pfi_declared *pfi_registry_newest_declared(const pfi_registry *registry);

/* Makes `name` an alias of `prefab`, or with null of none; once in a change for each name. The
 * writer's own thread sees that at once, so that a change compiles with the aliases it brings. */
pf_status pfi_aliases_stage(pfi_registry *registry, pfi_text name, const pfi_text *prefab);

/* These two enter the registry and commit by themselves. The first takes over the registration in
 * any case, and the second makes a container type that no field has. */
pf_status pfi_registry_register(pfi_registry *registry, pfi_registration *registration,
                                pf_type *id);
pf_status pfi_registry_add_expression(pfi_registry *registry, pfi_text expression, pf_type *id);

#endif
