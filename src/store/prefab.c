/* Opening a prefab: its compiled version is kept until its source or the schema changes. */
#include "store/catalog.h"
#include "store/compile.h"
#include "world/blueprint.h"

const char *pf_prefab_name(const pf_prefab *prefab) {
    if (!prefab) {
        (void)PFI_FAIL_NULL("prefab");
        return NULL;
    }
    return prefab->name.data;
}

/* Keeps a new blueprint for the next caller, unless the store has moved on meanwhile. If another
 * thread was first, its blueprint takes this one's place, so that all share one. */
static pf_blueprint *share(pf_prefab *prefab, const pfi_source *source, pf_blueprint *blueprint) {
    pf_store *store = prefab->store;
    pfi_prefab_state *state = prefab->state;
    pf_blueprint *unwanted = NULL;
    pfi_lock_enter(store->catalog->lock);
    pfi_schema *schema = pfi_registry_current(&store->registry);
    if (state->source == source && blueprint->schema == schema) {
        if (state->blueprint && state->blueprint->schema == schema) {
            unwanted = blueprint;
        } else {
            unwanted = state->blueprint;
            state->blueprint = blueprint;
        }
        blueprint = pfi_blueprint_retain(state->blueprint);
    }
    pfi_lock_leave(store->catalog->lock);
    pfi_schema_release(schema);
    if (unwanted)
        pf_blueprint_close(unwanted);
    return blueprint;
}

pf_blueprint *pf_prefab_open(pf_prefab *prefab) {
    if (!prefab) {
        (void)PFI_FAIL_NULL("prefab");
        return NULL;
    }
    pf_store *store = prefab->store;
    const pfi_prefab_state *state = prefab->state;
    pf_blueprint *blueprint = NULL;
    pfi_source *source = NULL;

    /* A commit changes source and schema under this lock, so the two are of one version. */
    pfi_lock_enter(store->catalog->lock);
    pfi_schema *schema = pfi_registry_current(&store->registry);
    if (state->blueprint && state->blueprint->schema == schema)
        blueprint = pfi_blueprint_retain(state->blueprint);
    else if (state->source)
        source = pfi_source_retain(state->source);
    pfi_lock_leave(store->catalog->lock);

    if (source) {
        blueprint = pfi_compile(prefab, source, schema);
        if (blueprint)
            blueprint = share(prefab, source, blueprint);
        pfi_source_release(source);
    } else if (!blueprint) {
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "prefab '%.*s' is no longer loaded",
                       PFI_SHOW(prefab->name));
    }
    pfi_schema_release(schema);
    return blueprint;
}

pf_status pf_prefab_prepare(pf_prefab *prefab) {
    pf_blueprint *blueprint = pf_prefab_open(prefab);
    if (!blueprint)
        return pf_last_error()->status;
    pf_blueprint_close(blueprint);
    return PF_OK;
}
