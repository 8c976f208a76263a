/* Opening a prefab. Its blueprint is kept until its source, the schema or a prefab that it is made
 * from changes, which the first open after each change to the store finds out. */
#include "store/catalog/catalog.h"
#include "store/catalog/notes.h"
#include "store/compile/compile.h"

/* How often commits may overtake a recipe, before they have to wait for it. */
#define TRIES_WITHOUT_LOCK 3

const char *pf_prefab_name(const pf_prefab *prefab) {
    if (!prefab) {
        (void)PFI_FAIL_NULL("prefab");
        return NULL;
    }
    return prefab->name.data;
}

static uint64_t epoch_of(pf_store *store) {
    return atomic_load(&store->registry.epoch);
}

static pf_prefab *find_prefab(const pfi_library *library, pfi_text name) {
    return pfi_catalog_find(library->store, name);
}

static pfi_edition read_prefab(const pfi_library *library, pf_prefab *prefab) {
    const pfi_prefab_state *state = prefab->state;
    pfi_edition edition = {0};
    pfi_lock_enter(library->store->catalog->lock);
    if (state->source)
        edition.source = pfi_source_retain(state->source);
    if (state->blueprint) {
        edition.blueprint = pfi_blueprint_retain(state->blueprint);
        edition.current =
            pfi_catalog_holds(library->store->catalog, state->checked, library->epoch);
    }
    pfi_lock_leave(library->store->catalog->lock);
    return edition;
}

/* Keeps a blueprint for the next caller, unless the store has changed meanwhile. If another thread
 * was first, its blueprint takes this one's place, so that all share one. */
static void keep_blueprint(const pfi_library *library, pf_prefab *prefab, pfi_edition *edition) {
    pf_store *store = library->store;
    pfi_prefab_state *state = prefab->state;
    pf_blueprint *unwanted = NULL;
    pfi_lock_enter(store->catalog->lock);
    if (pfi_catalog_holds(store->catalog, state->checked, library->epoch)) {
        unwanted = edition->blueprint;
        edition->blueprint = pfi_blueprint_retain(state->blueprint);
    } else if (epoch_of(store) == library->epoch && state->source == edition->source) {
        unwanted = pfi_catalog_set_blueprint(prefab, pfi_blueprint_retain(edition->blueprint),
                                             library->epoch);
    }
    pfi_lock_leave(store->catalog->lock);
    pf_blueprint_close(unwanted);
    pfi_catalog_shed_blueprints(store);
}

/* A commit raises the epoch and changes the prefabs under the catalog's lock. So whatever is read
 * after this is of the library's epoch, unless the store's has moved on. */
static pfi_library open_library(pf_store *store) {
    pfi_library library = {store, NULL, 0, find_prefab, read_prefab, keep_blueprint};
    pfi_lock_enter(store->catalog->lock);
    library.epoch = epoch_of(store);
    library.schema = pfi_registry_current(&store->registry);
    pfi_lock_leave(store->catalog->lock);
    return library;
}

/* A recipe holds all that it needs, so once it is wholly of one version, so is the result. */
static pf_status make_recipe(pfi_recipe *recipe, pfi_library *library, pf_prefab *prefab,
                             bool checking) {
    pf_store *store = prefab->store;
    for (int tries = 0;; tries++) {
        bool locks = tries >= TRIES_WITHOUT_LOCK && pfi_registry_enter(&store->registry) == PF_OK;
        *library = open_library(store);
        pf_status status = pfi_recipe_make(recipe, library, prefab, checking);
        if (locks)
            pfi_registry_leave(&store->registry);
        if (locks || status != PF_OK || epoch_of(store) == library->epoch)
            return status;
        pfi_recipe_free(recipe);
        pfi_schema_release(library->schema);
    }
}

static PFI_NOINLINE pf_status compile(pf_prefab *prefab, bool checking, pf_blueprint **blueprint) {
    /* Looking for what is gone sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_library library;
    pfi_recipe recipe;
    pf_status status = make_recipe(&recipe, &library, prefab, checking);
    if (status == PF_OK)
        status = pfi_recipe_run(&recipe, blueprint);
    pfi_recipe_free(&recipe);
    pfi_schema_release(library.schema);
    if (status == PF_OK)
        pfi_error_restore(&before);
    return status;
}

pf_blueprint *pf_blueprint_open(pf_prefab *prefab) {
    if (!prefab) {
        (void)PFI_FAIL_NULL("prefab");
        return NULL;
    }
    pf_store *store = prefab->store;
    pf_blueprint *blueprint = NULL;
    pfi_lock_enter(store->catalog->lock);
    if (pfi_catalog_holds(store->catalog, prefab->state->checked, epoch_of(store)))
        blueprint = pfi_blueprint_retain(prefab->state->blueprint);
    pfi_lock_leave(store->catalog->lock);
    if (!blueprint)
        (void)compile(prefab, false, &blueprint);
    return blueprint;
}

pf_status pf_prefab_compile(pf_prefab *prefab) {
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    if (!blueprint)
        return pfi_failure();
    pf_blueprint_close(blueprint);
    return PF_OK;
}

pf_status pf_prefab_check(pf_prefab *prefab) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    pf_blueprint *blueprint = NULL;
    pf_status status = compile(prefab, true, &blueprint);
    pf_blueprint_close(blueprint);
    return status;
}
