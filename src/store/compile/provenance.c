/* A blueprint's provenance: its dependencies, and the overrides that still count. */
#include "store/compile/compilation.h"

/* What an override changes. Adding and removing a component are one kind here. */
typedef struct spot {
    uint32_t position;
    pf_override_kind kind;
    pf_type component;
    pfi_text field;
} spot;

typedef struct pfi_edit {
    spot changed;
    pf_override_kind kind;
    struct pfi_edit *next;
} pfi_edit;

static spot spot_of(uint32_t position, pf_override_kind kind, pf_type component, pfi_text field) {
    return (spot){position,
                  kind == PF_OVERRIDE_COMPONENT_REMOVED ? PF_OVERRIDE_COMPONENT_ADDED : kind,
                  component, field};
}

static uint64_t hash_of(const spot *at) {
    uint64_t place = pfi_hash_word((uint64_t)at->position << 32 | at->component);
    return pfi_hash_word(pfi_name_hash(at->field) + place + (uint64_t)at->kind);
}

static bool edit_changes(const void *edit, const void *wanted) {
    const spot *own = &((const pfi_edit *)edit)->changed, *at = wanted;
    return own->position == at->position && own->kind == at->kind &&
           own->component == at->component && pfi_text_equal(own->field, at->field);
}

static pfi_edit *replacing_edit(const pfi_compilation *compilation, spot at) {
    return pfi_table_find(&compilation->replacing, hash_of(&at), edit_changes, &at);
}

/* A struct merges, and appending or removing builds on what was there. */
static bool key_replaces(const pfi_type *component, pfi_text text) {
    pfi_struct_key key;
    return pfi_struct_key_parse(component, text, &key) != PF_OK || key.edit == PFI_KEY_RESIZE ||
           (key.edit == PFI_KEY_ASSIGN && key.type->kind != PF_KIND_STRUCT);
}

pf_status pfi_compile_note_edit(pfi_compilation *compilation, const pfi_tree_node *node,
                                pf_override_kind kind, const pfi_type *component, pfi_text field) {
    pfi_arena *arena = &compilation->tree.arena;
    if (!node->copy && kind != PF_OVERRIDE_OBJECT_ADDED)
        return PF_OK;
    spot at = spot_of(node->position, kind, component ? component->id : 0, field);
    pfi_edit *edit = replacing_edit(compilation, at);
    if (edit) {
        edit->kind = kind;
        return PF_OK;
    }
    if (!compilation->edits)
        compilation->edits = (pfi_edit **)pfi_arena_allocate(
            arena, compilation->tree.settled.count, sizeof(pfi_edit *));
    edit = compilation->edits ? pfi_arena_allocate(arena, 1, sizeof *edit) : NULL;
    if (!edit)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT + strlen(compilation->source->file)));
    *edit = (pfi_edit){at, kind, compilation->edits[node->position]};
    compilation->edits[node->position] = edit;
    if (kind == PF_OVERRIDE_FIELD && !key_replaces(component, field))
        return PF_OK;
    return pfi_table_insert(arena->allocator, &compilation->replacing, hash_of(&at), edit);
}

/* Whether this prefab replaces what an inherited override set, or anything around that. */
static bool is_superseded(const pfi_compilation *compilation, uint32_t position,
                          const pf_override *earlier) {
    pfi_text field = pfi_text_of(earlier->field), rest = field, segment;
    spot at = spot_of(position, earlier->kind, earlier->component, field);
    if (replacing_edit(compilation, at))
        return true;
    if (earlier->kind != PF_OVERRIDE_FIELD)
        return false;
    while (pfi_path_split(&rest, '.', &segment)) {
        at.field.length = field.length - rest.length - 1;
        if (replacing_edit(compilation, at))
            return true;
    }
    return replacing_edit(compilation, spot_of(position, PF_OVERRIDE_COMPONENT_ADDED,
                                               earlier->component, pfi_text_of("")));
}

static pf_status keep_text(pf_blueprint *blueprint, pfi_text text, const char **kept) {
    pf_string string = {0};
    PFI_TRY(pfi_string_make(&blueprint->heap, text, &string));
    *kept = pfi_string_view(string).data;
    return PF_OK;
}

static pf_status add_override(pf_blueprint *blueprint, pf_override override, pfi_text field) {
    PFI_TRY(keep_text(blueprint, field, &override.field));
    PFI_TRY(keep_text(blueprint, pfi_text_of(override.file), &override.file));
    return PFI_PUSH(blueprint->heap.allocator, &pfi_provenance_of(blueprint)->overrides, override);
}

static pfi_edit *reversed(pfi_edit *edits) {
    pfi_edit *result = NULL;
    while (edits) {
        pfi_edit *edit = edits;
        edits = edit->next;
        edit->next = result;
        result = edit;
    }
    return result;
}

static pf_status note_additions(pfi_compilation *compilation) {
    for (size_t i = 1; i < compilation->entries->count; i++) {
        const pfi_tree_node *node = compilation->subjects[i];
        if (!compilation->entries->items[i].values[PFI_ENTRY_TARGET] && !node->lost_to &&
            node->parent->copy)
            PFI_TRY(pfi_compile_note_edit(compilation, node, PF_OVERRIDE_OBJECT_ADDED, NULL,
                                          pfi_text_of("")));
    }
    return PF_OK;
}

static pf_status note_inherited(const pfi_compilation *compilation, const pfi_tree_node *node,
                                pf_blueprint *blueprint, pfi_lineage *lineage) {
    const pf_blueprint *origin = node->copy->blueprint;
    pfi_lineage inherited = pfi_provenance_lineage(origin, node->number - node->copy->first);
    lineage->base = node->number == node->copy->first ? origin->prefab : inherited.base;
    lineage->name_borrowed = node->name_borrowed;
    /* A prefab that is swapped in takes the name that its place had. */
    bool renamed = !pfi_text_equal_in_line(
        node->name, origin->layout->nodes[node->number - node->copy->first].name);
    for (size_t i = 0; i < inherited.override_count; i++) {
        pf_override earlier =
            pfi_provenance_of(origin)->overrides.items[inherited.first_override + i];
        if (!is_superseded(compilation, node->position, &earlier) &&
            !(renamed && earlier.kind == PF_OVERRIDE_NAME))
            PFI_TRY(add_override(blueprint, earlier, pfi_text_of(earlier.field)));
    }
    return PF_OK;
}

static pf_status note_lineage(const pfi_compilation *compilation, const pfi_tree_node *node,
                              pf_blueprint *blueprint) {
    pfi_provenance *provenance = pfi_provenance_of(blueprint);
    pfi_lineage *lineage = &provenance->lineages[node->position];
    lineage->first_override = provenance->overrides.count;
    const pfi_tree_node *top =
        node->copy ? compilation->tree.nodes.items[node->copy->first] : node;
    lineage->entry = top->entry;
    lineage->origin = node->number - top->number;
    lineage->inherited = node->copy != NULL;
    if (node->copy)
        PFI_TRY(note_inherited(compilation, node, blueprint, lineage));
    const pfi_edit *edit =
        compilation->edits ? reversed(compilation->edits[node->position]) : NULL;
    for (; edit; edit = edit->next) {
        pf_override own = {edit->kind, edit->changed.component, NULL, compilation->unit->prefab,
                           compilation->source->file};
        PFI_TRY(add_override(blueprint, own, edit->changed.field));
    }
    lineage->override_count = provenance->overrides.count - lineage->first_override;
    return PF_OK;
}

static void free_provenance(const pf_allocator *allocator, void *block) {
    pfi_provenance *provenance = block;
    PFI_ARRAY_FREE(allocator, &provenance->dependencies);
    PFI_ARRAY_FREE(allocator, &provenance->overrides);
    pfi_release(allocator, provenance->lineages);
    pfi_arena_free(&provenance->arena);
    pfi_source_release(provenance->source);
    pfi_release(allocator, provenance);
}

pf_status pfi_compile_notes(pfi_compilation *compilation, pf_blueprint *blueprint) {
    const pf_allocator *allocator = blueprint->heap.allocator;
    const pfi_unit *unit = compilation->unit;
    pfi_provenance *provenance = blueprint->provenance = pfi_allocate_zeroed(
        allocator, 1, sizeof *provenance + compilation->entries->count * sizeof(uint32_t));
    if (!provenance)
        return PF_ERROR_MEMORY;
    blueprint->free_provenance = free_provenance;
    provenance->arena.allocator = allocator;
    provenance->version = compilation->graph->view->epoch;
    provenance->captured = compilation->source->captured;
    provenance->source = pfi_source_retain(unit->revision.source);
    for (size_t i = 0; i < compilation->entries->count; i++)
        provenance->subjects[i] = compilation->subjects[i]->position;
    if (unit->edges.count == 0)
        return PF_OK;

    for (size_t i = 0; i < unit->edges.count; i++) {
        pfi_edge *edge = unit->edges.items[i];
        const pfi_provenance *used = pfi_provenance_of(edge->unit->revision.blueprint);
        edge->dependency.prefab = edge->unit->prefab;
        edge->dependency.version = used->version;
        PFI_TRY(PFI_PUSH(allocator, &provenance->dependencies, edge->dependency));
        provenance->captured |= used->captured;
    }
    const pfi_build_tree *tree = &compilation->tree;
    provenance->lineages =
        pfi_allocate_zeroed(allocator, tree->settled.count, sizeof(pfi_lineage));
    if (!provenance->lineages)
        return PF_ERROR_MEMORY;
    PFI_TRY(note_additions(compilation));
    for (size_t position = 0; position < tree->settled.count; position++)
        PFI_TRY(note_lineage(compilation, tree->settled.items[position], blueprint));
    return pfi_compile_heritage(compilation, blueprint);
}

pf_prefab *pf_blueprint_base(const pf_blueprint *blueprint, pf_object object) {
    uint32_t node = pfi_blueprint_checked_node(blueprint, object);
    return node == PFI_NO_NODE ? NULL : pfi_provenance_lineage(blueprint, node).base;
}

size_t pf_blueprint_overrides(const pf_blueprint *blueprint, pf_object object,
                              pf_override *overrides, size_t capacity) {
    if (!overrides && capacity > 0) {
        (void)PFI_FAIL_NULL("overrides");
        return 0;
    }
    uint32_t node = pfi_blueprint_checked_node(blueprint, object);
    if (node == PFI_NO_NODE)
        return 0;
    pfi_lineage lineage = pfi_provenance_lineage(blueprint, node);
    for (size_t i = 0; i < capacity && i < lineage.override_count; i++)
        overrides[i] = pfi_provenance_of(blueprint)->overrides.items[lineage.first_override + i];
    return lineage.override_count;
}
