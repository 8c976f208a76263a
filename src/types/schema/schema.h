/* A schema is every type of a store at one moment, with its defaults. It never changes: a load or
 * a registration builds a new one, and the registry then makes that current. */
#ifndef PFI_SCHEMA_H
#define PFI_SCHEMA_H

#include "base/base.h"
#include "types/descriptors/descriptors.h"

#include <stdatomic.h>

typedef struct pfi_schema {
    atomic_size_t references;
    uint32_t count;         /* ids are below this; a name keeps its id for the store's life */
    const pfi_type **types; /* by id; null for 0, and for a type that is no longer declared */
    const void **defaults;  /* by id: a whole value, to be copied with pfi_value_init */
    struct pfi_schema_storage *storage;
} pfi_schema;

pfi_schema *pfi_schema_retain(pfi_schema *schema);
/* Null is ignored. */
void pfi_schema_release(pfi_schema *schema);

/* These two give null without an error. */
static inline const pfi_type *pfi_schema_type(const pfi_schema *schema, pf_type id) {
    return id < schema->count ? schema->types[id] : NULL;
}
/* By name, former name, or an expression in any spacing. */
const pfi_type *pfi_schema_find(const pfi_schema *schema, pfi_text name);

static inline pf_status pfi_fail_unknown_type_id(pf_type id) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "the store has no type with id %lu", (unsigned long)id);
}

/* A struct type; or null and an error, which for a name gives the nearest component. */
const pfi_type *pfi_schema_component(const pfi_schema *schema, pf_type id);
const pfi_type *pfi_schema_component_named(const pfi_schema *schema, pfi_text name);

/* What a store shares with its worlds. */
typedef struct pfi_registry {
    pf_allocator allocator;
    pf_log log;
    /* Rises after every change to the store's types or prefabs; it starts at 1. */
    atomic_uint_fast64_t epoch;
    struct pfi_registry_state *state;
    struct pfi_aliases *aliases;
} pfi_registry;

/* With the built-in types. The registry must not move afterwards. */
pf_status pfi_registry_init(pfi_registry *registry, pf_allocator allocator, pf_log log);
void pfi_registry_free(pfi_registry *registry);

/* These are safe on any thread. The caller releases the current schema. */
pfi_schema *pfi_registry_current(pfi_registry *registry);
/* Fixes a component's memory layout until as many pfi_registry_let_go. It is PF_ERROR_BUSY if the
 * current schema lays the type out differently already. */
pf_status pfi_registry_hold(pfi_registry *registry, const pfi_type *type);
void pfi_registry_let_go(pfi_registry *registry, pf_type type);

/* The writer's lock; PF_ERROR_BUSY if this thread has it, as in a log callback. Changes and
 * registrations take turns at it, while the calls above go on. Leaving abandons a draft that was
 * not committed. */
pf_status pfi_registry_enter(pfi_registry *registry);
void pfi_registry_leave(pfi_registry *registry);

/* Makes the draft current, if there is one (store/declarations.h), and raises the epoch in any
 * case. Call it as a change's last step that can fail, inside whatever lock guards the rest of
 * what the new epoch stands for. A failure changes nothing and is not logged; it is
 * PF_ERROR_BUSY if a held type would be dropped or laid out differently. */
pf_status pfi_registry_commit(pfi_registry *registry);

#endif
