/* Compiling against a change before it is published, and judging whether it broke anything. */
#include "store/change/staging.h"
#include "store/compile/compile.h"
#include "types/types.h"
#include "world/world.h"

#include <stdlib.h>

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

/* The store as it will be, or as it still is. */
typedef struct view {
    pfi_library library;
    pfi_pending *pending;
    bool after;
} view;

typedef struct judge {
    pfi_pending *pending;
    view before, after;
    bool reload;
    size_t gaps;
    uint64_t spent, allowance; /* in weight */
    pfi_type_faults refusals;  /* all logged already */
} judge;

static pf_prefab *find_prefab(const pfi_library *library, pfi_text name) {
    const pf_prefab *entry = pfi_catalog_entry(library->store->catalog, name);
    if (!entry)
        return NULL;
    const pfi_prefab_state *state = entry->state;
    return ((const view *)library)->after && state->update.touched ? state->update.meaning
                                                                   : state->meaning;
}

static pfi_edition read_prefab(const pfi_library *library, pf_prefab *prefab) {
    const view *seen = (const view *)library;
    const pfi_catalog *catalog = library->store->catalog;
    const pfi_prefab_state *state = prefab->state;
    pfi_update update = seen->after ? state->update : (pfi_update){0};
    pfi_source *source = update.touched ? update.source : state->source;
    pfi_edition edition = {.source = source ? pfi_source_retain(source) : NULL};
    if (update.blueprint) {
        edition.blueprint = pfi_blueprint_retain(update.blueprint);
        edition.current = true;
    } else if (!update.changed) {
        pfi_lock_enter(catalog->lock);
        if (state->blueprint) {
            edition.blueprint = pfi_blueprint_retain(state->blueprint);
            edition.current = !update.affected &&
                              pfi_catalog_holds(catalog, state->checked, seen->pending->old_epoch);
        }
        pfi_lock_leave(catalog->lock);
    }
    return edition;
}

static void keep_blueprint(const pfi_library *library, pf_prefab *prefab, pfi_edition *edition) {
    const view *seen = (const view *)library;
    if (seen->after)
        pfi_pending_touch(seen->pending, prefab)->blueprint =
            pfi_blueprint_retain(edition->blueprint);
}

static bool failed_before(const pfi_pending *pending, const pf_prefab *prefab) {
    return pfi_catalog_holds(pending->store->catalog, prefab->state->failed_at,
                             pending->old_epoch);
}

/* A base or nested prefab that nothing has the name of. */
typedef struct gap {
    const pfi_unit *unit; /* null if there is none */
    pfi_text name;
} gap;

/* The root's own come first. */
static gap find_gap(const pfi_recipe *recipe) {
    for (size_t i = 0; !recipe->cut_short && i < recipe->units.count; i++) {
        const pfi_unit *unit = recipe->units.items[i];
        for (size_t at = 0; at < unit->needs.count; at++)
            if (!unit->needs.items[at]->unit)
                return (gap){unit, unit->needs.items[at]->name};
    }
    return (gap){0};
}

/* The compiler would call it an error, and suggest names that are about to go. */
static pf_status fail_gap(judge *self, gap missing) {
    const pfi_catalog *catalog = self->pending->store->catalog;
    pfi_nearest nearest = {.wanted = missing.name};
    for (size_t i = 0; self->gaps < MAX_SUGGESTIONS && i < catalog->prefabs.count; i++) {
        const pf_prefab *other = catalog->prefabs.items[i];
        if (other != missing.unit->prefab && pfi_pending_source(other))
            pfi_nearest_offer(&nearest, other->name);
    }
    self->gaps++;
    return PFI_FAIL_AT(
        PF_ERROR_NOT_FOUND, pfi_source_locate(missing.unit->edition.source, missing.name.data),
        "prefab '%.*s' needs the unknown prefab '%.*s'%s", PFI_SHOW(missing.unit->prefab->name),
        PFI_SHOW(missing.name), pfi_nearest_hint(&nearest));
}

static pf_status run(judge *self, pfi_recipe *recipe) {
    pf_blueprint *blueprint = NULL;
    pf_status status = pfi_recipe_run(recipe, &blueprint);
    pf_blueprint_close(blueprint);
    self->spent += recipe->spent;
    return status;
}

/* A prefab that nobody has used yet has to be tried. It fails only for lack of memory. */
static pf_status ask_if_sound_before(judge *self, pf_prefab *prefab, bool *sound) {
    *sound = false;
    if (failed_before(self->pending, prefab))
        return PF_OK;
    pfi_saved_error failure;
    pfi_error_save(&failure);
    pfi_recipe recipe;
    pf_status status = pfi_recipe_make(&recipe, &self->before.library, prefab, false);
    if (status == PF_OK)
        status = find_gap(&recipe).unit ? PF_ERROR_NOT_FOUND : run(self, &recipe);
    pfi_recipe_free(&recipe);
    if (status == PF_ERROR_MEMORY)
        return status;
    *sound = status == PF_OK;
    pfi_error_restore(&failure);
    return PF_OK;
}

static bool holds_failure(const pfi_recipe *recipe) {
    for (size_t i = 0; i < recipe->units.count; i++)
        if (recipe->units.items[i]->prefab->state->update.failed)
            return true;
    return false;
}

/* The recipe has failed with the last error, which has been logged unless it is a gap. */
static pf_status judge_failure(judge *self, const pfi_recipe *recipe, gap missing) {
    pf_prefab *prefab = recipe->root->prefab;
    pfi_update *update = &prefab->state->update;
    bool refused = update->affected && (self->reload || !missing.unit);
    if (refused && !update->changed)
        PFI_TRY(ask_if_sound_before(self, prefab, &refused));
    if (missing.unit && (refused || missing.unit == recipe->root))
        pfi_log_last_error(&prefab->store->registry.log,
                           refused ? PF_SEVERITY_ERROR : PF_SEVERITY_WARNING);
    if (refused)
        (void)pfi_type_faults_note(&self->refusals, pfi_failure());

    update->failed = true;
    if (refused && missing.unit)
        pfi_pending_touch(self->pending, missing.unit->prefab)->failed = true;
    for (size_t i = 0; refused && !missing.unit && i < recipe->units.count; i++)
        if (!recipe->units.items[i]->edition.current)
            pfi_pending_touch(self->pending, recipe->units.items[i]->prefab)->failed = true;
    return PF_OK;
}

/* Once the change is refused it goes on, to log other faults, but none of them twice. */
static pf_status try_prefab(judge *self, pf_prefab *prefab) {
    pfi_recipe recipe;
    pf_status status = pfi_recipe_make(&recipe, &self->after.library, prefab, false);
    if (status == PF_OK && !(self->refusals.count > 0 && holds_failure(&recipe))) {
        gap missing = find_gap(&recipe);
        status = missing.unit ? fail_gap(self, missing) : run(self, &recipe);
        if (status != PF_OK && status != PF_ERROR_MEMORY)
            status = judge_failure(self, &recipe, missing);
    }
    pfi_recipe_free(&recipe);
    return status;
}

static bool is_settled(const pfi_pending *pending, const pf_prefab *prefab) {
    const pfi_catalog *catalog = pending->store->catalog;
    pfi_lock_enter(catalog->lock);
    bool ready = pfi_catalog_holds(catalog, prefab->state->checked, pending->old_epoch);
    pfi_lock_leave(catalog->lock);
    return ready || failed_before(pending, prefab);
}

static pf_status fail_too_much(const judge *self, const pf_prefab *prefab) {
    return PFI_FAIL_AT(
        PF_ERROR_LIMIT, pfi_source_locate(pfi_pending_source(prefab), NULL),
        "with '%.*s', the prefabs to compile take more than the limit of %llu bytes "
        "for all together, which rises with prefab_bytes",
        PFI_SHOW(prefab->name), (unsigned long long)self->allowance);
}

static pf_status try_all(judge *self, pfi_task *task, pf_prefab **due) {
    const pfi_pending *pending = self->pending;
    size_t count = 0;
    for (pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched)
        if (at->state->update.source &&
            (at->state->update.affected || (task->compile && !is_settled(pending, at))))
            due[count++] = at;
    qsort((void *)due, count, sizeof(pf_prefab *), pfi_prefab_order);
    task->total += count;
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_task_poll(task));
        if (!due[i]->state->update.blueprint)
            PFI_TRY(try_prefab(self, due[i]));
        if (self->spent > self->allowance && self->refusals.count > 0)
            break;
        if (self->spent > self->allowance)
            return fail_too_much(self, due[i]);
        pfi_task_advance(task);
    }
    task->quiet = self->refusals.count > 0;
    return pfi_type_faults_result(&self->refusals);
}

pf_status pfi_pending_compile(pfi_pending *pending, pfi_task *task, bool reload) {
    pf_store *store = pending->store;
    size_t touched = 0, source_bytes = store->catalog->source_bytes;
    for (const pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched)
        touched++;
    pf_prefab **due = (pf_prefab **)pfi_allocate_zeroed(&store->registry.allocator, touched,
                                                        sizeof(pf_prefab *));
    if (!due)
        return PF_ERROR_MEMORY;
    source_bytes += pfi_layer_source_bytes(pending->arriving);
    judge self = {.pending = pending,
                  .reload = reload,
                  .allowance =
                      pfi_catalog_allowance(store, store->catalog->prefabs.count, source_bytes)};
    self.before = (view){.library = {store, pfi_registry_current(&store->registry),
                                     pending->old_epoch, find_prefab, read_prefab, keep_blueprint},
                         .pending = pending};
    self.after = self.before;
    self.after.library.schema = pending->schema;
    self.after.library.epoch = pending->epoch;
    self.after.after = true;

    pf_status status = try_all(&self, task, due);
    pfi_schema_release(self.before.library.schema);
    pfi_release(&store->registry.allocator, (void *)due);
    return status;
}
