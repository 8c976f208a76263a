/* From a source to a blueprint: the steps in their order, and laying out their result. */
#include "store/compile/compilation.h"

/* What a node with a name of usual length takes in a structure. */
#define USUAL_NODE_WORDS 8

typedef struct flattening {
    pfi_compilation *compilation;
    pfi_structure structure;
    PFI_ARRAY(const void *) values;
    PFI_ARRAY(pfi_id) ids;
    PFI_ARRAY(pfi_former_name) former_names;
} flattening;

static pf_status add_node(flattening *flat, const pfi_tree_node *node) {
    const pf_allocator *allocator = flat->structure.allocator;
    uint32_t parent = node->parent ? node->parent->position : PFI_NO_NODE;
    PFI_TRY(pfi_structure_add_node(&flat->structure, parent, node->name, node->active));
    for (size_t i = 0; i < node->component_count; i++) {
        PFI_TRY(pfi_structure_add_type(&flat->structure, node->components[i].type->id));
        PFI_TRY(PFI_PUSH(allocator, &flat->values, node->components[i].value));
    }
    for (const pfi_tree_name *former = node->former_names; former; former = former->next)
        if (!pfi_text_equal(former->text, node->name))
            PFI_TRY(PFI_PUSH(allocator, &flat->former_names,
                             (pfi_former_name){node->position, former->text}));
    return PF_OK;
}

static pf_status gather(flattening *flat) {
    const pfi_build_tree *tree = &flat->compilation->tree;
    const pf_allocator *allocator = flat->structure.allocator;
    PFI_TRY(PFI_RESERVE(allocator, &flat->values, tree->component_count));
    PFI_TRY(PFI_RESERVE(allocator, &flat->structure.words,
                        tree->settled.count * USUAL_NODE_WORDS + tree->component_count));
    for (size_t position = 0; position < tree->settled.count; position++)
        PFI_TRY(add_node(flat, tree->settled.items[position]));
    for (size_t i = 0; i < tree->ids.count; i++) {
        const pfi_tree_id *id = tree->ids.items[i];
        pfi_id placed = {id->scope->position, pfi_tree_current(id->node)->position, id->name};
        if (placed.scope != PFI_NO_NODE && placed.node != PFI_NO_NODE)
            PFI_TRY(PFI_PUSH(allocator, &flat->ids, placed));
    }
    return PF_OK;
}

/* If the reference is a map's key, a warning follows, which belongs to the override at fault. */
static uint32_t position_of(void *context, pf_object reference) {
    pfi_compilation *compilation = context;
    const pfi_tree_node *node = pfi_tree_target(&compilation->tree, reference);
    if (node->lost_to)
        compilation->at_hand = pfi_compile_place(compilation, node->lost_to, PFI_ENTRY_TARGET);
    return node->position;
}

/* Lays the tree out in pre-order. A reference to a lost node is null in the blueprint. */
static pf_status flatten(pfi_compilation *compilation, pf_blueprint **blueprint) {
    const pf_allocator *allocator = &compilation->graph->view->store->holding_allocator;
    flattening flat = {.compilation = compilation, .structure = {.allocator = allocator}};
    pf_status status = gather(&flat);
    if (status == PF_OK) {
        *blueprint = pfi_blueprint_create(&(pfi_blueprint_desc){
            .structure = &flat.structure,
            .schema = compilation->graph->view->schema,
            .values = flat.values.items,
            .node_of = position_of,
            .context = compilation,
            .ids = flat.ids.items,
            .id_count = flat.ids.count,
            .former_names = flat.former_names.items,
            .former_name_count = flat.former_names.count,
            .log = &compilation->log,
            .prefab = compilation->unit->prefab,
        });
        status = *blueprint ? PF_OK : pfi_failure();
    }
    pfi_structure_free(&flat.structure);
    PFI_ARRAY_FREE(allocator, &flat.values);
    PFI_ARRAY_FREE(allocator, &flat.ids);
    PFI_ARRAY_FREE(allocator, &flat.former_names);
    return status;
}

static uint64_t count_of(const char *names) {
    return names ? pfi_scanned_header(names).number : 0;
}

static pf_status charge_entries(pfi_compilation *compilation) {
    const pfi_entries *entries = compilation->entries;
    uint64_t notes = count_of(entries->aliases) + entries->having[PFI_ENTRY_ID];
    for (size_t i = 0; entries->having[PFI_ENTRY_RENAMED_FROM] && i < entries->count; i++)
        notes += count_of(entries->items[i].values[PFI_ENTRY_RENAMED_FROM]);
    return pfi_compile_charge(compilation, (uint64_t)entries->count * PFI_OBJECT_WEIGHT +
                                               notes * PFI_NOTE_WEIGHT +
                                               2 * (uint64_t)compilation->source->size);
}

/* What is inherited has been counted. */
static pf_status inherit_values(pfi_compilation *compilation) {
    size_t left = compilation->values.left;
    compilation->values.left = SIZE_MAX;
    pf_status status = pfi_tree_copy_values(&compilation->tree);
    compilation->values.left = left;
    return status;
}

static pf_status note_data(const pfi_compilation *compilation, pf_blueprint *blueprint) {
    pfi_text name = pfi_source_data_type(compilation->source);
    const pfi_type *type = name.length ? pfi_schema_find(blueprint->schema, name) : NULL;
    const pfi_layout *layout = blueprint->layout;
    if (name.length && (!type || layout->node_count != 1 || layout->cell_count != 1 ||
                        !pfi_layout_cell(layout, 0, type->id)))
        return PFI_FAIL(PF_ERROR_FORMAT, "shared data is one %.*s, and nothing else",
                        PFI_SHOW(name));
    pfi_provenance_of(blueprint)->data = type;
    return PF_OK;
}

static pf_status source_to_blueprint(pfi_compilation *compilation, pfi_entries *unread,
                                     pf_blueprint **blueprint) {
    if (compilation->entries == unread)
        PFI_TRY(pfi_entries_read(compilation->source, unread));
    PFI_TRY(charge_entries(compilation));
    PFI_TRY(pfi_compile_structure(compilation));
    PFI_TRY(pfi_compile_order(compilation));
    PFI_TRY(pfi_tree_settle(&compilation->tree));
    if (compilation->graph->checking && compilation->log.write)
        PFI_TRY(pfi_compile_check_identity(compilation));
    if (compilation->unit->edges.count > 0)
        PFI_TRY(inherit_values(compilation));
    compilation->defaults = (const void **)pfi_arena_allocate(
        &compilation->tree.arena, compilation->graph->view->schema->count, sizeof(void *));
    if (!compilation->defaults)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_compile_parameters(compilation));
    PFI_TRY(pfi_compile_values(compilation));
    if (compilation->failed)
        return PF_OK;
    PFI_TRY(flatten(compilation, blueprint));
    PFI_TRY(pfi_compile_notes(compilation, *blueprint));
    PFI_TRY(note_data(compilation, *blueprint));
    return pfi_compile_keep_parameters(compilation, *blueprint);
}

pf_status pfi_compile(const pfi_dependency_graph *graph, pfi_unit *unit, pfi_faults *faults,
                      pf_blueprint **blueprint) {
    const pfi_source *source = unit->revision.source;
    pfi_entries unread = {0};
    size_t room =
        (size_t)((pfi_weight_limit(unit->prefab->store) - unit->cost.work) / PFI_HEAP_BYTE_WEIGHT);
    pfi_compilation compilation = {
        .graph = graph,
        .unit = unit,
        .source = source,
        .entries =
            unit == graph->root && graph->root_entries.items ? &graph->root_entries : &unread,
        .faults = faults,
        .tree = {.arena = {.allocator = graph->arena.allocator},
                 .observer = unit == graph->root ? graph->observer : NULL,
                 .source = source},
        .at_hand = pfi_source_locate(source, NULL),
        .excess = pfi_source_locate(source, NULL),
        .values = {.source = graph->arena.allocator, .left = room},
    };
    if (faults->log && faults->log->write)
        compilation.log = (pf_log){pfi_compile_warn, &compilation};
    pf_allocator bounded = pfi_budget_allocator(&compilation.values);
    compilation.tree.heap =
        (pfi_heap){.allocator = &bounded, .schema = graph->view->schema, .pinning = true};

    pf_status status = source_to_blueprint(&compilation, &unread, blueprint);
    unit->cost.own_weight = (uint64_t)(room - compilation.values.left) * PFI_HEAP_BYTE_WEIGHT;
    unit->cost.weight += unit->cost.own_weight;
    unit->cost.work += unit->cost.own_weight;
    if (status == PF_OK && *blueprint) {
        pfi_provenance_of(*blueprint)->cost = unit->cost;
    } else if (status != PF_OK) {
        pf_blueprint_close(*blueprint);
        *blueprint = NULL;
        status =
            status == PF_ERROR_MEMORY && compilation.values.exceeded
                ? pfi_faults_note(faults, pfi_fail_too_heavy(unit->prefab, compilation.excess))
                : pfi_compile_fault(&compilation, status, pfi_source_locate(source, NULL));
    }
    pfi_table_free(graph->arena.allocator, &compilation.replacing);
    pfi_table_free(graph->arena.allocator, &compilation.parameters_by_name);
    pfi_reader_free(&compilation.arguments);
    pfi_reader_free(&compilation.reader);
    pfi_tree_free(&compilation.tree);
    pfi_entries_free(source, &unread);
    return status;
}
