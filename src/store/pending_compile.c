/* Compiling against a change before it is published, and judging whether it broke anything. */
#include "store/notes.h"
#include "store/pending.h"
#include "store/recipe.h"
#include "types/definition.h"

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

/* The store as it will be; or, with no `updates`, as it still is. */
typedef struct view {
    pfi_library library;
    const pfi_directory *directory;
    pfi_update *updates;
    uint64_t old_epoch;
} view;

typedef struct judge {
    pfi_pending *pending;
    view before, after;
    bool reload;
    size_t gaps;
    pfi_faults refusals; /* all logged already */
} judge;

static pf_prefab *find_prefab(const pfi_library *library, pfi_text name) {
    return pfi_directory_find(((const view *)library)->directory, name);
}

static pfi_edition read_prefab(const pfi_library *library, pf_prefab *prefab) {
    const view *seen = (const view *)library;
    const pfi_prefab_state *state = prefab->state;
    pfi_update update =
        seen->updates ? seen->updates[prefab->number] : (pfi_update){.source = state->source};
    pfi_edition edition = {.source = update.source ? pfi_source_retain(update.source) : NULL};
    if (update.blueprint) {
        edition.blueprint = pfi_blueprint_retain(update.blueprint);
        edition.current = true;
    } else if (!update.changed) {
        pfi_lock_enter(library->store->catalog->lock);
        if (state->blueprint) {
            edition.blueprint = pfi_blueprint_retain(state->blueprint);
            edition.current =
                !update.affected && pfi_notes_of(state->blueprint)->checked == seen->old_epoch;
        }
        pfi_lock_leave(library->store->catalog->lock);
    }
    return edition;
}

static void keep_blueprint(const pfi_library *library, pf_prefab *prefab, pfi_edition *edition) {
    pfi_update *updates = ((const view *)library)->updates;
    if (updates)
        updates[prefab->number].blueprint = pfi_blueprint_retain(edition->blueprint);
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
    const pfi_directory *directory = &self->pending->directory;
    pfi_nearest nearest = {.wanted = missing.name};
    for (size_t i = 0; self->gaps < MAX_SUGGESTIONS && i < directory->prefab_count; i++)
        if (directory->listings[i].prefab != missing.unit->prefab)
            pfi_nearest_offer(&nearest, directory->listings[i].prefab->name);
    self->gaps++;
    return PFI_FAIL_AT(
        PF_ERROR_NOT_FOUND, pfi_source_locate(missing.unit->edition.source, missing.name.data),
        "prefab '%.*s' needs the unknown prefab '%.*s'%s", PFI_SHOW(missing.unit->prefab->name),
        PFI_SHOW(missing.name), pfi_nearest_hint(&nearest));
}

static pf_status run(pfi_recipe *recipe) {
    pf_blueprint *blueprint = NULL;
    pf_status status = pfi_recipe_run(recipe, &blueprint);
    pf_blueprint_close(blueprint);
    return status;
}

/* A prefab that nobody has used yet has to be tried. It fails only for lack of memory. */
static pf_status ask_if_sound_before(judge *self, pf_prefab *prefab, bool *sound) {
    *sound = false;
    if (prefab->state->failed_at == self->pending->old_epoch)
        return PF_OK;
    pfi_saved_error failure;
    pfi_error_save(&failure);
    pfi_recipe recipe;
    pf_status status = pfi_recipe_make(&recipe, &self->before.library, prefab, false);
    if (status == PF_OK)
        status = find_gap(&recipe).unit ? PF_ERROR_NOT_FOUND : run(&recipe);
    pfi_recipe_free(&recipe);
    if (status == PF_ERROR_MEMORY)
        return status;
    *sound = status == PF_OK;
    pfi_error_restore(&failure);
    return PF_OK;
}

static bool holds_failure(const judge *self, const pfi_recipe *recipe) {
    for (size_t i = 0; i < recipe->units.count; i++)
        if (self->pending->updates[recipe->units.items[i]->prefab->number].failed)
            return true;
    return false;
}

/* The recipe has failed with the last error, which has been logged unless it is a gap. */
static pf_status judge_failure(judge *self, const pfi_recipe *recipe, gap missing) {
    pf_prefab *prefab = recipe->root->prefab;
    pfi_update *updates = self->pending->updates;
    bool refused = updates[prefab->number].affected && (self->reload || !missing.unit);
    if (refused && !updates[prefab->number].changed)
        PFI_TRY(ask_if_sound_before(self, prefab, &refused));
    if (missing.unit && (refused || missing.unit == recipe->root))
        pfi_log_last_error(&prefab->store->registry.log,
                           refused ? PF_SEVERITY_ERROR : PF_SEVERITY_WARNING);
    if (refused)
        (void)pfi_faults_note(&self->refusals, pfi_failure());

    updates[prefab->number].failed = true;
    if (refused && missing.unit)
        updates[missing.unit->prefab->number].failed = true;
    for (size_t i = 0; refused && !missing.unit && i < recipe->units.count; i++)
        if (!recipe->units.items[i]->edition.current)
            updates[recipe->units.items[i]->prefab->number].failed = true;
    return PF_OK;
}

/* Once the change is refused it goes on, to log other faults, but none of them twice. */
static pf_status try_prefab(judge *self, pf_prefab *prefab) {
    pfi_recipe recipe;
    pf_status status = pfi_recipe_make(&recipe, &self->after.library, prefab, false);
    if (status == PF_OK && !(self->refusals.count > 0 && holds_failure(self, &recipe))) {
        gap missing = find_gap(&recipe);
        status = missing.unit ? fail_gap(self, missing) : run(&recipe);
        if (status != PF_OK && status != PF_ERROR_MEMORY)
            status = judge_failure(self, &recipe, missing);
    }
    pfi_recipe_free(&recipe);
    return status;
}

static bool is_settled(const pfi_pending *pending, const pfi_prefab_state *state) {
    pfi_lock_enter(pending->store->catalog->lock);
    bool ready = state->blueprint && pfi_notes_of(state->blueprint)->checked == pending->old_epoch;
    pfi_lock_leave(pending->store->catalog->lock);
    return ready || state->failed_at == pending->old_epoch;
}

static pf_status try_all(judge *self, pfi_task *task, pf_prefab **due) {
    const pfi_pending *pending = self->pending;
    size_t count = 0;
    for (size_t i = 0; i < pending->directory.prefab_count; i++) {
        pf_prefab *prefab = pending->directory.listings[i].prefab;
        if (pending->updates[prefab->number].affected ||
            (task->compile && !is_settled(pending, prefab->state)))
            due[count++] = prefab;
    }
    task->total += count;
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_task_poll(task));
        if (!pending->updates[due[i]->number].blueprint)
            PFI_TRY(try_prefab(self, due[i]));
        pfi_task_advance(task);
    }
    task->quiet = self->refusals.count > 0;
    return pfi_faults_result(&self->refusals);
}

pf_status pfi_pending_compile(pfi_pending *pending, pfi_task *task, bool reload) {
    pf_store *store = pending->store;
    pf_prefab **due = (pf_prefab **)pfi_allocate_zeroed(
        &store->registry.allocator, pending->directory.prefab_count, sizeof(pf_prefab *));
    if (!due)
        return PF_ERROR_MEMORY;
    judge self = {.pending = pending, .reload = reload};
    self.before = (view){.library = {store, pfi_registry_current(&store->registry),
                                     pending->old_epoch, find_prefab, read_prefab, keep_blueprint},
                         .directory = &store->catalog->directory,
                         .old_epoch = pending->old_epoch};
    self.after = self.before;
    self.after.library.schema = pending->schema;
    self.after.library.epoch = pending->epoch;
    self.after.directory = &pending->directory;
    self.after.updates = pending->updates;

    pf_status status = try_all(&self, task, due);
    pfi_schema_release(self.before.library.schema);
    pfi_release(&store->registry.allocator, (void *)due);
    return status;
}
