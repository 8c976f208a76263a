/* Write-back from start to end: choosing the differences and the files, and changing the store,
 * the disk and the instance together. */
#include "io/apply/applier.h"

/* The node whose prefab has to say it: for an added object, its parent's. */
static uint32_t subject_of(const pfi_applier *self, const pf_difference *difference) {
    if (difference->original.id)
        return pfi_difference_node(self, difference);
    uint32_t parent = pfi_parent(self->world, pfi_index(difference->object));
    return pfi_instance_map_node(&self->map, pfi_handle(self->world, parent));
}

/* How many prefabs lie between the instance's and the owner, for a node; else SIZE_MAX. */
static size_t depth_of(const pfi_applier *self, uint32_t node, const pf_prefab *owner) {
    size_t depth = 0;
    for (pfi_level at = {self->map.instance.blueprint, node}; at.blueprint;
         at = pfi_level_inner(at), depth++)
        if (pfi_catalog_find(self->store, at.blueprint->prefab->name) == owner)
            return depth;
    return SIZE_MAX;
}

static pf_status fail_unmerged(const pf_prefab *prefab) {
    return PFI_FAIL(PF_ERROR_BUSY,
                    "prefab '%s' has changed since the instance was made; merge the world first",
                    prefab->name.data);
}

static pf_status check_current(const pf_blueprint *blueprint) {
    pfi_source *newest = pfi_prefab_source(blueprint->prefab);
    if (!newest)
        return pfi_failure();
    bool same = pfi_source_same(newest, pfi_provenance_of(blueprint)->source);
    pfi_source_release(newest);
    return same ? PF_OK : fail_unmerged(blueprint->prefab);
}

/* The prefabs on the way to the copy of the owner that has this node. */
static pf_status list_files(pfi_applier *self, uint32_t node, size_t depth) {
    size_t count = self->map.instance.blueprint->layout->node_count;
    self->files = pfi_arena_allocate(&self->arena, depth + 1, sizeof *self->files);
    if (!self->files)
        return PF_ERROR_MEMORY;
    self->owner = self->files + depth;
    pfi_level level = {self->map.instance.blueprint, node}, outer = {0};
    for (pfi_prefab_file *file = self->files; file <= self->owner; file++) {
        PFI_TRY(check_current(level.blueprint));
        PFI_TRY(pfi_authored_open(&file->authored, level.blueprint));
        if (!(file->nodes = pfi_no_nodes(&self->arena, count)))
            return PF_ERROR_MEMORY;
        const pfi_heritage *heritage = outer.blueprint ? outer.blueprint->heritage : NULL;
        for (uint32_t old = 0; old < count; old++) {
            uint32_t there = heritage ? file[-1].nodes[old] : old;
            if (!heritage)
                file->nodes[old] = old;
            else if (there != PFI_NO_NODE && heritage[there].from &&
                     heritage[there].copy == heritage[outer.node].copy)
                file->nodes[old] = heritage[there].node;
        }
        outer = level;
        level = pfi_level_inner(level);
    }
    return PF_OK;
}

static pf_status fail_foreign(const pfi_applier *self, const pf_difference *difference,
                              const pf_prefab *owner) {
    return PFI_FAIL(
        PF_ERROR_ARGUMENT, "prefab '%s' has no say in that of '%.*s'; apply it to '%s'",
        owner->name.data,
        PFI_SHOW(self->map.instance.blueprint->layout->nodes[subject_of(self, difference)].name),
        self->map.instance.blueprint->prefab->name.data);
}

/* Whoever nests a prefab decides the name and the place of its root. */
bool pfi_apply_can_own(pfi_level owner, bool outermost, const pf_difference *difference) {
    if (difference->kind == PF_DIFFERENCE_FIELD ||
        difference->kind == PF_DIFFERENCE_COMPONENT_REMOVED)
        return pfi_prototype_component(owner.blueprint, owner.node, difference->component);
    bool of_place = difference->kind == PF_DIFFERENCE_NAME ||
                    difference->kind == PF_DIFFERENCE_OBJECT_MOVED ||
                    difference->kind == PF_DIFFERENCE_OBJECT_REMOVED;
    return owner.node != 0 || !of_place || outermost;
}

static bool can_own(const pfi_applier *self, const pf_difference *difference) {
    pfi_level owner = {self->owner->authored.blueprint,
                       self->owner->nodes[subject_of(self, difference)]};
    return owner.node != PFI_NO_NODE &&
           pfi_apply_can_own(owner, self->owner == self->files, difference);
}

static pf_status choose(pfi_applier *self, uint32_t top, const pf_prefab *owner,
                        const pf_difference *list, size_t count) {
    size_t depth = self->only_one ? SIZE_MAX : depth_of(self, top, owner);
    bool has_root = depth != SIZE_MAX;
    for (size_t i = 0; depth == SIZE_MAX && i < count; i++)
        depth = depth_of(self, top = subject_of(self, &list[i]), owner);
    if (depth == SIZE_MAX)
        return count > 0 ? fail_foreign(self, list, owner) : PF_OK;
    PFI_TRY(list_files(self, top, depth));
    for (size_t i = 0; i < count; i++) {
        uint32_t node = subject_of(self, &list[i]);
        if (can_own(self, &list[i]))
            PFI_TRY(PFI_PUSH(self->arena.allocator, &self->chosen, list[i]));
        else if (self->only_one || self->options->whole)
            return fail_foreign(self, list, owner);
        else if (!has_root && self->owner->nodes[node] == PFI_NO_NODE &&
                 depth_of(self, node, owner) != SIZE_MAX)
            return PFI_FAIL(PF_ERROR_AMBIGUOUS,
                            "several instances of '%s' have changed here; give the root of one",
                            owner->name.data);
    }
    return PF_OK;
}

static pf_status edit_files(pfi_applier *self) {
    PFI_TRY(pfi_prefab_file_open(self, self->owner));
    PFI_TRY(pfi_apply_plan_tree(self));
    PFI_TRY(pfi_apply_mend_references(self));
    PFI_TRY(pfi_apply_mend_bindings(self));
    size_t kept = 0;
    for (size_t i = 0; i < self->chosen.count; i++) {
        const pf_difference *each = &self->chosen.items[i];
        const pfi_planned *holder = pfi_planned_for(self, each->object);
        bool can = true;
        if (each->kind == PF_DIFFERENCE_FIELD && holder)
            PFI_TRY(pfi_apply_can_refer(self, each, &can));
        if (!can && (self->only_one || self->options->whole))
            return PFI_FAIL(PF_ERROR_NOT_FOUND,
                            "%s refers to an object that prefab '%s' does not have", each->field,
                            self->owner->authored.blueprint->prefab->name.data);
        if (can && holder && holder->node != PFI_NO_NODE)
            PFI_TRY(pfi_apply_write_value(self, each));
        if (can)
            self->chosen.items[kept++] = *each;
    }
    self->chosen.count = kept;
    return pfi_apply_write_structure(self);
}

/* The end of a write-back. */
typedef struct committing {
    pfi_applier *applier;
    const char *folder;
    const pfi_change *change;
    pfi_file_change *changes;
    size_t count;
    pfi_transaction transaction;
    pfi_plan plan;
} committing;

static pf_status finish_files(committing *commit) {
    pfi_applier *self = commit->applier;
    commit->changes = pfi_arena_allocate(&self->arena, (size_t)(self->owner - self->files) + 1,
                                         sizeof *commit->changes);
    if (!commit->changes)
        return PF_ERROR_MEMORY;
    for (pfi_prefab_file *file = self->files; file <= self->owner; file++) {
        pfi_text content;
        if (!file->entries)
            continue;
        PFI_TRY(pfi_edit_finish(&file->edit, &content));
        if (pfi_text_equal(content, file->edit.file.content))
            continue;
        if (content.length > self->store->limits.file_size)
            return PFI_FAIL(PF_ERROR_LIMIT, "the file would be larger than the limit of %zu bytes",
                            self->store->limits.file_size);
        if (commit->folder && strcmp(commit->folder, file->folder) != 0)
            return PFI_FAIL(PF_ERROR_DENIED,
                            "an override in the folder '%s' would hide the change to '%s'; apply "
                            "it to '%s', or remove that override",
                            commit->folder, file->edit.file.name,
                            self->files->authored.blueprint->prefab->name.data);
        commit->folder = file->folder;
        file->content = content;
        commit->changes[commit->count++] = (pfi_file_change){.path = file->path,
                                                             .old = file->edit.file.content,
                                                             .content = content,
                                                             .keep = self->options->keep};
    }
    return PF_OK;
}

static pf_status stage(const pfi_applier *self, pfi_change *change, const pfi_prefab_file *file) {
    const pf_prefab *prefab = file->authored.blueprint->prefab;
    pfi_claim *claim = pfi_layer_find_prefab(pfi_change_previous(change), prefab->name);
    if (!claim || !pfi_source_same(claim->source, file->authored.source))
        return fail_unmerged(prefab);
    pfi_claim_dismiss(claim);
    pfi_text_options options = {.allocator = &self->store->registry.allocator,
                                .schema = self->world->schema,
                                .max_objects = self->store->limits.prefab_objects};
    pfi_faults faults = {0};
    pfi_prefab_document document = pfi_prefab_from_text(
        &options, (pfi_text_file){file->edit.file.name, file->content}, &faults);
    pf_status status = document.source
                           ? pfi_layer_add_prefab(change->layer, prefab->name, document.source,
                                                  document.aliases, document.alias_count)
                           : pfi_faults_finish(&faults);
    pfi_prefab_document_free(&document);
    return status;
}

/* All has compiled, and no load can come between this and the commit. */
static pf_status approve(void *user) {
    committing *commit = user;
    pfi_applier *self = commit->applier;
    const pf_prefab *prefab = self->map.instance.blueprint->prefab;
    pf_blueprint *newest = prefab->state->update.blueprint;
    if (!newest)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the edit would not change prefab '%s', or that does not compile",
                        prefab->name.data);
    PFI_TRY(pfi_apply_plan_adoption(self, &commit->plan, newest));
    PFI_TRY(pfi_apply_check_dependents(self, commit->change));
    return pfi_transaction_apply(&commit->transaction, commit->changes, commit->count);
}

static pf_status change_store(committing *commit, pfi_task *task) {
    const pfi_applier *self = commit->applier;
    pfi_change *change = pfi_change_begin(self->store, commit->folder);
    if (!change)
        return pfi_failure();
    commit->change = change;
    pfi_schema *current = pfi_registry_current(&self->store->registry);
    pf_status status = pfi_change_previous(change) && current == self->world->schema
                           ? PF_OK
                           : fail_unmerged(self->files->authored.blueprint->prefab);
    pfi_schema_release(current);
    if (status == PF_OK) {
        (void)pfi_change_amend(change);
        task->path = pfi_change_previous(change)->path;
    }
    for (const pfi_prefab_file *file = self->files; status == PF_OK && file <= self->owner; file++)
        if (file->content.data)
            status = stage(self, change, file);
    if (status == PF_OK)
        return pfi_change_commit(change, task);
    pfi_change_abandon(change);
    return status;
}

/* What was applied follows the prefab again. */
static void untouch(pfi_applier *self) {
    for (size_t i = 0; i < self->chosen.count; i++)
        pfi_untouch_difference(self->world, &self->chosen.items[i]);
    for (size_t i = 0; i < self->planned.count; i++)
        if (self->planned.items[i]->node == PFI_NO_NODE)
            pfi_untouch_object(self->world, self->planned.items[i]->object);
}

static pf_status commit_all(pfi_applier *self, pfi_load_result *result) {
    committing commit = {.applier = self, .transaction.arena = &self->arena};
    PFI_TRY(finish_files(&commit));
    if (commit.count == 0)
        return self->chosen.count == 0 ? PF_OK
                                       : fail_foreign(self, self->chosen.items,
                                                      self->owner->authored.blueprint->prefab);
    commit.plan = pfi_plan_begin(self->world);
    commit.plan.cause = PF_CAUSE_RELOAD;
    pfi_task task = {.compile = true, .approve = approve, .approver = &commit};
    pf_status status = change_store(&commit, &task);
    *result = (pfi_load_result){{task.prefabs.items, task.prefabs.count, 0},
                                task.changed,
                                &self->store->registry.allocator};
    if (!pfi_transaction_end(&commit.transaction, status == PF_OK))
        pfi_error_context("the new file is valid and stays in the folder, but is not loaded");
    if (status == PF_OK)
        untouch(self);
    (status == PF_OK ? pfi_plan_carry_out : pfi_plan_abandon)(&commit.plan);
    return status;
}

static pf_status apply(pfi_applier *self, pf_object root, const pf_difference *difference,
                       pfi_load_result *result) {
    if (!(self->all = pf_differences_of(self->world, root)))
        return pfi_failure();
    const pf_difference *list =
        difference ? pfi_differences_find(self->all, difference) : self->all->items;
    if (difference && !list)
        return pfi_failure();
    pfi_instance_map part;
    pf_status status = pfi_instance_map_of(&part, self->world, root);
    uint32_t top = part.top;
    if (status == PF_OK)
        status = pfi_instance_map_init(&self->map, self->world, part.instance);
    pfi_instance_map_free(&part);
    PFI_TRY(status);
    const pf_prefab *named =
        self->options->prefab ? self->options->prefab : pf_prefab_of(self->world, root);
    const pf_prefab *owner =
        named->store == self->store ? pfi_catalog_find(self->store, named->name) : NULL;
    if (!owner)
        return pfi_fail_unloaded(named);
    PFI_TRY(choose(self, top, owner, list, difference ? 1 : self->all->count));
    if (self->chosen.count == 0)
        return PF_OK;
    PFI_TRY(edit_files(self));
    return commit_all(self, result);
}

pf_status pfi_apply(pf_world *world, pf_object root, const pf_difference *difference,
                    const pfi_apply_options *options, pfi_load_result *result) {
    *result = (pfi_load_result){0};
    PFI_TRY(pfi_world_check_idle(world));
    PFI_TRY(pfi_world_check_migrated(world));
    pfi_applier self = {.world = world,
                        .store = pfi_host_of(world)->store,
                        .arena.allocator = world->allocator,
                        .options = options,
                        .only_one = difference};
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status status = apply(&self, root, difference, result);
    for (pfi_prefab_file *file = self.files; file && file <= self.owner; file++) {
        pfi_edit_close(&file->edit);
        pfi_authored_close(&file->authored);
    }
    PFI_ARRAY_FREE(world->allocator, &self.chosen);
    PFI_ARRAY_FREE(world->allocator, &self.planned);
    pfi_table_free(world->allocator, &self.planned_by_object);
    pfi_instance_map_free(&self.map);
    pf_differences_free(self.all);
    pfi_arena_free(&self.arena);
    if (status == PF_OK) {
        pfi_error_restore(&before);
    } else {
        pfi_load_result_free(result);
        *result = (pfi_load_result){0};
    }
    return status;
}

pf_status pf_apply(pf_world *world, pf_object root, const pf_difference *difference,
                   const pf_apply_desc *desc) {
    pfi_load_result result;
    pf_status status =
        pfi_apply(world, root, difference,
                  &(pfi_apply_options){.prefab = desc ? desc->prefab : NULL}, &result);
    pfi_load_result_free(&result);
    return status;
}
