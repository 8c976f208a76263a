/* Changing what a store holds: all that can fail comes first, then one short step publishes it. */
#include "store/change/staging.h"

#include <stdlib.h>

typedef enum placement {
    IN_PLACE,
    ON_TOP,
    TOPMOST
} placement;

void pfi_change_abandon(pfi_change *change) {
    if (!change)
        return;
    pfi_registry *registry = &change->store->registry;
    if (change->layer && change->layer->amended)
        pfi_layer_keep_dismissed(change->layer->amended);
    pfi_registry_leave(registry);
    pfi_layer_destroy(change->layer);
    pfi_release(&registry->allocator, (void *)change->stack);
    pfi_release(&registry->allocator, change);
}

static pf_status stack_layer(pfi_change *change, const char *name, placement where) {
    const pf_allocator *allocator = &change->store->registry.allocator;
    pfi_catalog *catalog = change->store->catalog;
    size_t count = catalog->layers.count;
    change->layer = pfi_layer_create(allocator, name);
    change->stack = (pfi_layer **)pfi_allocate_zeroed(allocator, count + 1, sizeof(pfi_layer *));
    if (!change->layer || !change->stack)
        return PF_ERROR_MEMORY;
    change->layer->topmost = where == TOPMOST;
    bool placed = false;
    for (size_t i = 0; i < count; i++) {
        pfi_layer *old = catalog->layers.items[i];
        bool same = old->topmost == change->layer->topmost && strcmp(old->name, name) == 0;
        if (same && where != ON_TOP && !old->unloaded)
            change->previous = old;
        if (!placed && (old->topmost || old == change->previous)) {
            change->stack[change->stack_count++] = change->layer;
            placed = true;
        }
        if (!same)
            change->stack[change->stack_count++] = old;
    }
    if (!placed)
        change->stack[change->stack_count++] = change->layer;
    return PF_OK;
}

static pfi_change *begin(pf_store *store, const char *layer, placement where) {
    if (!pfi_given(store, "store") || !pfi_given(layer, "layer"))
        return NULL;
    pfi_change *change = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *change);
    if (!change)
        return NULL;
    change->store = store;
    change->log = &store->registry.log;
    if (pfi_registry_enter(&store->registry) != PF_OK) {
        pfi_release(&store->registry.allocator, change);
        return NULL;
    }
    if (stack_layer(change, layer, where) == PF_OK)
        return change;
    pfi_change_abandon(change);
    return NULL;
}

pfi_change *pfi_change_begin(pf_store *store, const char *layer) {
    return begin(store, layer, IN_PLACE);
}

pfi_change *pfi_change_begin_on_top(pf_store *store, const char *layer) {
    return begin(store, layer, ON_TOP);
}

const pfi_layer *pfi_change_hider(const pfi_change *change, pfi_text name) {
    for (size_t i = change->stack_count; change->stack[--i] != change->layer;)
        if (pfi_layer_find_prefab(change->stack[i], name))
            return change->stack[i];
    return NULL;
}

const pfi_schema *pfi_change_amend(pfi_change *change) {
    for (size_t i = 0; i < change->stack_count; i++)
        if (change->stack[i] == change->layer)
            change->stack[i] = change->previous;
    change->layer->amended = change->previous;
    change->keeps_types = true;
    return change->previous->schema;
}

const pfi_schema *pfi_change_set_types(pfi_change *change, pfi_source *const *sources,
                                       size_t count) {
    change->schema = NULL;
    pfi_registry *registry = &change->store->registry;
    registry->reloading = change->previous != NULL;
    if (pfi_layer_set_types(change->layer, sources, count) != PF_OK)
        return NULL;
    if (pfi_change_stage_types(change) || !registry->reloading || !registry->contradictions ||
        pfi_failure() == PF_ERROR_MEMORY)
        return change->schema;
    return pfi_change_hold_back_types(change);
}

static pf_status set_path(pfi_layer *layer, const char *path) {
    if (!path || (layer->path && strcmp(layer->path, path) == 0))
        return PF_OK;
    layer->path = pfi_arena_duplicate(&layer->arena, path, strlen(path));
    return layer->path ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status list_changed(pf_store *store, pfi_task *task) {
    for (pf_prefab *at = store->catalog->first_touched; at; at = at->state->update.next_touched)
        if (task->path && at->state->update.changed)
            PFI_TRY(PFI_PUSH(&store->registry.allocator, &task->prefabs, at));
    if (task->prefabs.count > 1)
        qsort((void *)task->prefabs.items, task->prefabs.count, sizeof(pf_prefab *),
              pfi_prefab_number_order);
    return PF_OK;
}

/* Nothing that compiles is made from a name that meant nothing, so putting one needs no trace. */
static pf_status verify(pfi_change *change, pfi_task *task) {
    pfi_layer *layer = change->layer->amended ? change->layer->amended : change->layer;
    if (task->reload_only && !change->previous) {
        task->quiet = true;
        return PFI_FAIL(PF_ERROR_CANCELLED, "'%s' has been unloaded", task->path);
    }
    PFI_TRY(set_path(layer, task->path));
    if (change->previous || task->compile) {
        if (!layer->topmost || change->displaces)
            PFI_TRY(pfi_change_trace_dependents(change));
        PFI_TRY(pfi_change_recompile(change, task, change->previous || layer->topmost));
    }
    PFI_TRY(list_changed(change->store, task));
    PFI_TRY(pfi_task_poll(task));
    return task->approve ? task->approve(task->approver) : PF_OK;
}

/* From a layer that is made to one that is published. */
pf_status pfi_change_apply(pfi_change *change, pfi_task *task) {
    if (!change->keeps_types && !change->schema && !pfi_change_stage_types(change))
        return pfi_failure();
    pfi_schema *current = pfi_registry_current(&change->store->registry);
    change->schema = pfi_schema_retain(change->schema ? change->schema : current);
    change->new_schema = change->schema != current;
    pfi_schema_release(current);

    pf_status status = pfi_change_stage_names(change);
    if (status == PF_OK && task)
        status = verify(change, task);
    if (status == PF_OK)
        status = pfi_change_publish(change);
    pfi_change_unstage(change, status == PF_OK);

    if (status == PF_OK && change->new_schema && change->previous)
        pfi_change_warn_of_unbuilt_fields(change);
    if (status == PF_OK && change->layer && !change->layer->amended) {
        /* Without a schema, the next reload reads all files, and so judges the types again. */
        if (!change->holds_back_types)
            change->layer->schema = pfi_schema_retain(change->schema);
        change->layer = NULL;
    }
    pfi_schema_release(change->schema);
    return status;
}

pf_status pfi_change_commit(pfi_change *change, pfi_task *task) {
    /* Compiling sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status status = pfi_change_apply(change, task);
    if (task)
        task->changed = status == PF_OK && change->epoch != change->old_epoch;
    if (task && task->warning && status == PF_OK)
        *task->warning = change->warning;
    pfi_change_abandon(change);
    if (status == PF_OK)
        pfi_error_restore(&before);
    return status;
}

static pf_status add_with_listed_aliases(pfi_layer *layer, pfi_text name, pfi_source *source,
                                         pfi_reader *reader, pfi_arena *arena) {
    msgpack_object root;
    PFI_TRY(pfi_read(reader, source->bytes, source->size, &root));
    const msgpack_object *list = pfi_packed_find(&root, "aliases");
    if (!list || list->type == MSGPACK_OBJECT_NIL)
        return pfi_layer_add_prefab(layer, name, source, NULL, 0);
    if (list->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_FORMAT, "'aliases' is %s, not an array",
                        pfi_packed_kind_name(list));
    const pfi_text *aliases = NULL;
    PFI_TRY(pfi_read_names(arena, &list->via.array, "an alias", &aliases));
    return pfi_layer_add_prefab(layer, name, source, aliases, list->via.array.size);
}

pf_status pfi_store_put(pf_store *store, pfi_text name, pfi_source *source, pfi_task *task) {
    if (!store || !source)
        return PFI_FAIL_NULL(store ? "source" : "store");
    PFI_TRY(pfi_prefab_name_check(name));
    pfi_change *change = begin(store, "", TOPMOST);
    if (!change)
        return pfi_failure();
    /* This layer declares no types, so the schema stays. */
    change->keeps_types = true;
    if (change->previous) {
        (void)pfi_change_amend(change);
        pfi_claim_dismiss(pfi_layer_find_prefab(change->previous, name));
    }
    pfi_reader reader = {0};
    pfi_arena arena = {.allocator = &store->registry.allocator};
    pf_status status = add_with_listed_aliases(change->layer, name, source, &reader, &arena);
    pfi_arena_free(&arena);
    pfi_reader_free(&reader);
    if (status == PF_OK)
        return pfi_change_commit(change, task);
    pfi_change_abandon(change);
    return status;
}
