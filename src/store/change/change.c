/* Changing what a store holds: all that can fail comes first, then one short step publishes it. */
#include "store/change/change.h"

#include "codec/codec.h"
#include "store/change/staging.h"
#include "store/document/declarations.h"

#include <stdlib.h>

struct pfi_change {
    pf_store *store;
    pfi_layer *layer; /* null once the store has it */
    pfi_layer *previous;
    pfi_layer **stack; /* the layers as they will be */
    size_t stack_count;
    pfi_schema *draft; /* the registry's, if that is of this stack */
    bool keeps_types;  /* so it needs no draft */
};

typedef enum placement {
    IN_PLACE,
    ON_TOP,
    TOPMOST
} placement;

static void end_change(pfi_change *change) {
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
    if (!store || !layer) {
        (void)PFI_FAIL_NULL(store ? "layer" : "store");
        return NULL;
    }
    pfi_change *change = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *change);
    if (!change)
        return NULL;
    change->store = store;
    if (pfi_registry_enter(&store->registry) != PF_OK) {
        pfi_release(&store->registry.allocator, change);
        return NULL;
    }
    if (stack_layer(change, layer, where) == PF_OK)
        return change;
    end_change(change);
    return NULL;
}

pfi_change *pfi_change_begin(pf_store *store, const char *layer) {
    return begin(store, layer, IN_PLACE);
}

pfi_change *pfi_change_begin_on_top(pf_store *store, const char *layer) {
    return begin(store, layer, ON_TOP);
}

pfi_layer *pfi_change_layer(pfi_change *change) {
    return change->layer;
}

pfi_layer *pfi_change_previous(const pfi_change *change) {
    return change->previous;
}

const pfi_schema *pfi_change_amend(pfi_change *change) {
    for (size_t i = 0; i < change->stack_count; i++)
        if (change->stack[i] == change->layer)
            change->stack[i] = change->previous;
    change->layer->amended = change->previous;
    change->keeps_types = true;
    return change->previous->schema;
}

void pfi_change_remove_prefab(pfi_change *change, pfi_text name) {
    pfi_claim_dismiss(pfi_layer_find_prefab(change->previous, name));
}

static const pfi_schema *draft_schema(pfi_change *change) {
    pfi_registry *registry = &change->store->registry;
    pfi_layer_types *types =
        pfi_layers_types(&registry->allocator, change->stack, change->stack_count);
    if (!types)
        return NULL;
    change->draft = pfi_declarations_stage(registry, types, change->stack_count);
    pfi_release(&registry->allocator, types);
    return change->draft;
}

const pfi_schema *pfi_change_set_types(pfi_change *change, pfi_source *const *sources,
                                       size_t count) {
    change->draft = NULL;
    if (pfi_layer_set_types(change->layer, sources, count) != PF_OK)
        return NULL;
    return draft_schema(change);
}

pf_status pfi_change_reserve(pfi_change *change, size_t names) {
    return pfi_layer_reserve(change->layer, names);
}

pf_status pfi_change_add_prefab(pfi_change *change, pfi_text name, pfi_source *source,
                                const pfi_text *aliases, size_t alias_count) {
    return pfi_layer_add_prefab(change->layer, name, source, aliases, alias_count);
}

static bool declares_the_same(const pfi_layer *layer, const pfi_layer *previous) {
    bool same = previous && previous->types.count == layer->types.count;
    for (size_t i = 0; same && i < layer->types.count; i++)
        same = pfi_source_same(previous->types.items[i], layer->types.items[i]);
    return same;
}

static int compare_numbers(const void *left, const void *right) {
    uint32_t a = (*(pf_prefab *const *)left)->number, b = (*(pf_prefab *const *)right)->number;
    return (a > b) - (a < b);
}

/* Nothing that compiles is made from a name that meant nothing, so putting one needs no trace. */
static pf_status prepare(pfi_change *change, pfi_pending *pending, pfi_task *task) {
    pfi_layer *layer = change->layer->amended ? change->layer->amended : change->layer;
    if (task->reload_only && !change->previous) {
        task->quiet = true;
        return PFI_FAIL(PF_ERROR_CANCELLED, "'%s' has been unloaded", task->path);
    }
    PFI_TRY(pfi_layer_set_path(layer, task->path));
    if (change->previous || task->compile) {
        if (!layer->topmost || pending->displaces)
            PFI_TRY(pfi_pending_trace(pending));
        PFI_TRY(pfi_pending_compile(pending, task, change->previous || layer->topmost));
    }
    for (pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched)
        if (task->path && at->state->update.changed)
            PFI_TRY(PFI_PUSH(&change->store->registry.allocator, &task->prefabs, at));
    if (task->prefabs.count > 1)
        qsort((void *)task->prefabs.items, task->prefabs.count, sizeof(pf_prefab *),
              compare_numbers);
    PFI_TRY(pfi_task_poll(task));
    return task->approve ? task->approve(task->approver) : PF_OK;
}

const pfi_layer *pfi_change_hider(const pfi_change *change, pfi_text name) {
    for (size_t i = change->stack_count; change->stack[--i] != change->layer;)
        if (pfi_layer_find_prefab(change->stack[i], name))
            return change->stack[i];
    return NULL;
}

/* With no task, nothing is compiled. */
static pf_status apply(pfi_change *change, pfi_task *task) {
    if (!change->keeps_types && !change->draft && !draft_schema(change))
        return pfi_failure();
    pfi_pending pending = {.store = change->store,
                           .layers = change->stack,
                           .layer_count = change->stack_count,
                           .arriving = change->layer,
                           .draft = change->draft,
                           .same_types = change->layer->amended ||
                                         declares_the_same(change->layer, change->previous)};
    pf_status status = pfi_pending_plan(&pending);
    if (status == PF_OK && task)
        status = prepare(change, &pending, task);
    if (status == PF_OK)
        status = pfi_pending_publish(&pending);
    if (status == PF_OK && !change->layer->amended) {
        change->layer->schema = pfi_schema_retain(pending.schema);
        change->layer = NULL;
    }
    if (task)
        task->changed = status == PF_OK && pending.epoch != pending.old_epoch;
    pfi_pending_free(&pending);
    return status;
}

pf_status pfi_change_finish(pfi_change *change, pfi_task *task) {
    /* Compiling sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status status = apply(change, task);
    end_change(change);
    if (status == PF_OK)
        pfi_error_restore(&before);
    return status;
}

pf_status pfi_change_commit(pfi_change *change) {
    return pfi_change_finish(change, NULL);
}

void pfi_change_abandon(pfi_change *change) {
    if (change)
        end_change(change);
}

static pf_status read_aliases(pfi_arena *arena, const msgpack_object *list, pfi_text **aliases,
                              size_t *count) {
    if (!list || list->type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    if (list->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_FORMAT, "'aliases' is %s, not an array",
                        pfi_packed_kind_name(list));
    *aliases = pfi_arena_allocate(arena, list->via.array.size, sizeof **aliases);
    if (!*aliases)
        return PF_ERROR_MEMORY;
    for (; *count < list->via.array.size; ++*count) {
        const msgpack_object *alias = &list->via.array.ptr[*count];
        if (alias->type != MSGPACK_OBJECT_STR)
            return PFI_FAIL(PF_ERROR_FORMAT, "an alias is %s, not a string",
                            pfi_packed_kind_name(alias));
        (*aliases)[*count] = pfi_packed_text(alias);
    }
    return PF_OK;
}

static pf_status add_with_listed_aliases(pfi_layer *layer, pfi_text name, pfi_source *source) {
    pfi_reader reader = {0};
    pfi_arena arena = {.allocator = layer->arena.allocator};
    msgpack_object root;
    pfi_text *aliases = NULL;
    size_t count = 0;
    pf_status status = pfi_read(&reader, source->bytes, source->size, &root);
    if (status == PF_OK)
        status = read_aliases(&arena, pfi_packed_find(&root, "aliases"), &aliases, &count);
    if (status == PF_OK)
        status = pfi_layer_add_prefab(layer, name, source, aliases, count);
    pfi_arena_free(&arena);
    pfi_reader_free(&reader);
    return status;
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
        pfi_change_remove_prefab(change, name);
    }
    pf_status status = add_with_listed_aliases(change->layer, name, source);
    if (status == PF_OK)
        return pfi_change_finish(change, task);
    end_change(change);
    return status;
}
