/* Comparing a store's compiled prefabs and its defaults, before and after a refactoring. */
#include "refactor/verify.h"

typedef enum reach {
    REACH_UNKNOWN,
    OUT_OF_REACH,
    IN_REACH
} reach;

/* `reaches` is by a prefab's number. It recurses no deeper than a prefab that compiles nests. */
static pf_status find_reach(const refactor_workspace *workspace, reach *reaches,
                            const pf_prefab *prefab) {
    if (reaches[prefab->number] != REACH_UNKNOWN)
        return PF_OK;
    pf_blueprint *blueprint = pf_blueprint_open((pf_prefab *)prefab);
    if (!blueprint)
        return pfi_failure();
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    const refactor_file *file = refactor_file_of(workspace, prefab);
    bool reached = !file || file->may_mention || file->may_differ;
    pf_status status = PF_OK;
    for (size_t i = 0; i < provenance->dependencies.count && !reached && status == PF_OK; i++) {
        const pf_prefab *inner = provenance->dependencies.items[i].prefab;
        status = find_reach(workspace, reaches, inner);
        reached = reaches[inner->number] == IN_REACH;
    }
    reaches[prefab->number] = reached ? IN_REACH : OUT_OF_REACH;
    pf_blueprint_close(blueprint);
    return status;
}

/* So that the next compile takes the same memory, which costs much less than new pages do. */
static void drop_blueprint(pf_prefab *prefab) {
    pfi_lock_enter(prefab->store->catalog->lock);
    pf_blueprint *blueprint = pfi_catalog_set_blueprint(prefab, NULL, 0);
    pfi_lock_leave(prefab->store->catalog->lock);
    pf_blueprint_close(blueprint);
}

pf_status refactor_baseline_take(refactor_workspace *workspace, refactor_baseline *baseline) {
    pfi_arena *arena = &workspace->arena;
    size_t count = pf_store_prefabs(workspace->store, NULL, 0);
    pf_prefab **prefabs = (pf_prefab **)pfi_arena_allocate(arena, count, sizeof(void *));
    reach *reaches =
        pfi_arena_allocate(arena, workspace->store->catalog->prefabs.count, sizeof *reaches);
    baseline->schema = pfi_schema_retain(workspace->schema);
    baseline->blueprints = (pf_blueprint **)pfi_arena_allocate(arena, count, sizeof(void *));
    if (!prefabs || !reaches || !baseline->blueprints)
        return PF_ERROR_MEMORY;
    pf_store_prefabs(workspace->store, prefabs, count);
    for (size_t i = 0; i < count; i++) {
        bool used = prefabs[i]->state->blueprint != NULL; /* by an earlier one */
        PFI_TRY(find_reach(workspace, reaches, prefabs[i]));
        if (reaches[prefabs[i]->number] == IN_REACH) {
            pf_blueprint *blueprint = pf_blueprint_open(prefabs[i]);
            if (!blueprint)
                return pfi_failure();
            baseline->blueprints[baseline->count++] = blueprint;
        } else if (!used) {
            drop_blueprint(prefabs[i]);
        }
    }
    return PF_OK;
}

void refactor_baseline_free(refactor_baseline *baseline) {
    for (size_t i = 0; i < baseline->count; i++)
        pf_blueprint_close(baseline->blueprints[i]);
    pfi_schema_release(baseline->schema);
}

typedef struct comparison {
    const refactor_baseline *baseline;
    const pf_blueprint *was, *is;
} comparison;

static bool same_object(const void *context, pf_object now, pf_object before) {
    const comparison *pair = context;
    return pfi_layout_node(pair->is->layout, PFI_PROTOTYPE_ROOT, now) ==
           pfi_layout_node(pair->was->layout, PFI_PROTOTYPE_ROOT, before);
}

static pf_status fail_differs(const comparison *pair, uint32_t node, const char *what) {
    return PFI_FAIL(PF_ERROR_EXISTS, "in '%.*s', the %s of '%.*s' would not be the same",
                    PFI_SHOW(pair->was->prefab->name), what,
                    PFI_SHOW(pair->was->layout->nodes[node].name));
}

/* A type keeps its id under a new name. */
static pf_status compare_components(const comparison *pair, uint32_t node) {
    const pfi_node *was = &pair->was->layout->nodes[node], *is = &pair->is->layout->nodes[node];
    if (was->end_cell - was->first_cell != is->end_cell - is->first_cell)
        return fail_differs(pair, node, "components");
    for (uint32_t i = is->first_cell; i < is->end_cell; i++) {
        const pfi_cell *cell = &pair->is->layout->cells[i];
        const pfi_cell *old = pfi_layout_cell(pair->was->layout, node, cell->id);
        if (!old || !pfi_type_same(old->type, cell->type) ||
            !pfi_value_matches(&(pfi_ref_rule){same_object, pair}, cell->type,
                               pair->is->prototype + cell->offset,
                               pair->was->prototype + old->offset))
            return fail_differs(pair, node, cell->type->name.text.data);
    }
    return PF_OK;
}

static bool was_named(const pf_blueprint *blueprint, uint32_t node, pfi_text name) {
    size_t count = 0;
    const pfi_former_name *names = pfi_blueprint_former_names(blueprint, node, &count);
    for (size_t i = 0; i < count; i++)
        if (pfi_text_equal(names[i].name, name))
            return true;
    return false;
}

/* An old save or a path could not tell the object from a sibling that has or had its new name. */
static pf_status compare_names(const comparison *pair, uint32_t node) {
    const pfi_node *was = pair->was->layout->nodes, *is = pair->is->layout->nodes;
    if (pfi_text_equal(was[node].name, is[node].name))
        return PF_OK;
    if (!pfi_text_equal(was[node].name, pair->baseline->old_name) ||
        !pfi_text_equal(is[node].name, pair->baseline->new_name) ||
        !was_named(pair->is, node, was[node].name))
        return fail_differs(pair, node, "name");
    for (uint32_t other = node ? is[node].parent + 1 : PFI_NO_NODE; other != PFI_NO_NODE;
         other = is[other].next) {
        bool has = pfi_text_equal(was[other].name, is[node].name);
        if (has || (!pfi_text_equal(is[other].name, is[node].name) &&
                    was_named(pair->was, other, is[node].name)))
            return PFI_FAIL(PF_ERROR_EXISTS, "in '%.*s', a sibling %s the name '%.*s'",
                            PFI_SHOW(pair->was->prefab->name), has ? "has" : "once had",
                            PFI_SHOW(is[node].name));
    }
    return PF_OK;
}

static pf_status compare_blueprints(const comparison *pair) {
    const pfi_layout *was = pair->was->layout, *is = pair->is->layout;
    if (was->node_count != is->node_count)
        return fail_differs(pair, 0, "objects");
    for (uint32_t node = 0; node < is->node_count; node++) {
        if (was->nodes[node].parent != is->nodes[node].parent ||
            was->nodes[node].active != is->nodes[node].active)
            return fail_differs(pair, node, "place or activity");
        PFI_TRY(compare_names(pair, node));
        PFI_TRY(compare_components(pair, node));
    }
    for (size_t i = 0; i < pair->was->id_count; i++) {
        const pfi_id *id = &pair->was->ids[i];
        if (pfi_blueprint_id(pair->is, id->scope, id->name) != id->node)
            return fail_differs(pair, id->node, "id");
    }
    return PF_OK;
}

static bool same_fields(const refactor_baseline *baseline, const pfi_type *was,
                        const pfi_type *is) {
    for (uint32_t i = 0; i < was->field_count; i++)
        if (&was->fields[i] != baseline->field &&
            !pfi_name_equal(&was->fields[i].name, &is->fields[i].name))
            return false;
    return true;
}

/* Only a value in a heap knows its store's aliases, so the new default is copied to one. */
static pf_status compare_type(const refactor_baseline *baseline, pfi_heap *heap,
                              const pfi_type *was) {
    const pfi_type *is = pfi_schema_type(heap->schema, was->id);
    bool same = is && pfi_type_same(was, is) && same_fields(baseline, was, is);
    if (same) {
        pfi_temporary standard;
        PFI_TRY(pfi_temporary_make(heap, is, 0, pf_default(), &standard));
        same = pfi_value_equal(is, standard.value, baseline->schema->defaults[was->id]);
        pfi_temporary_drop(heap, &standard);
    }
    return same ? PF_OK
                : PFI_FAIL(PF_ERROR_EXISTS, "the type '%.*s' would not be the same",
                           PFI_SHOW(was->name.text));
}

static pf_status compare_types(refactor_workspace *workspace, const refactor_baseline *baseline) {
    const pfi_schema *was = baseline->schema;
    pfi_heap heap = {.allocator = &workspace->allocator, .schema = workspace->schema};
    pf_status status = PF_OK;
    for (pf_type id = PFI_BUILTIN_COUNT; status == PF_OK && was != heap.schema && id < was->count;
         id++)
        if (was->types[id] && was->types[id]->kind == PF_KIND_STRUCT)
            status = compare_type(baseline, &heap, was->types[id]);
    pfi_heap_free(&heap);
    return status;
}

static pf_status compare_stores(refactor_workspace *workspace, const refactor_baseline *baseline) {
    PFI_TRY(refactor_reload(workspace));
    PFI_TRY(compare_types(workspace, baseline));
    for (size_t i = 0; i < baseline->count; i++) {
        const pf_blueprint *was = baseline->blueprints[i];
        pf_prefab *prefab = pfi_catalog_find(workspace->store, was->prefab->name);
        pf_blueprint *is = prefab ? pf_blueprint_open(prefab) : NULL;
        if (!is)
            return prefab ? pfi_failure() : pfi_fail_unloaded(was->prefab);
        pf_status status =
            is == was ? PF_OK : compare_blueprints(&(comparison){baseline, was, is});
        pf_blueprint_close(is);
        PFI_TRY(status);
    }
    return PF_OK;
}

pf_status refactor_verify(refactor_workspace *workspace, const refactor_baseline *baseline) {
    pf_status status = compare_stores(workspace, baseline);
    if (status != PF_OK && status != PF_ERROR_MEMORY)
        pfi_error_context("refused, as it would change what the store means");
    return status;
}

pf_status refactor_conclude(refactor_workspace *workspace, const refactor_baseline *baseline) {
    PFI_TRY(refactor_verify(workspace, baseline));
    return refactor_finish_edits(workspace);
}
