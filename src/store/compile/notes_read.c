/* A blueprint's notes, and reading where its objects and values come from. */
#include "store/catalog/notes.h"

#include "store/catalog/state.h"

static void free_notes(const pf_allocator *allocator, void *block) {
    pfi_notes *notes = block;
    PFI_ARRAY_FREE(allocator, &notes->ingredients);
    PFI_ARRAY_FREE(allocator, &notes->overrides);
    pfi_release(allocator, notes->lineages);
    pfi_release(allocator, notes);
}

pfi_notes *pfi_notes_attach(pf_blueprint *blueprint) {
    blueprint->notes = pfi_allocate_zeroed(blueprint->heap.allocator, 1, sizeof(pfi_notes));
    if (blueprint->notes)
        blueprint->free_notes = free_notes;
    return blueprint->notes;
}

pfi_lineage pfi_notes_lineage(const pf_blueprint *blueprint, uint32_t node) {
    const pfi_notes *notes = pfi_notes_of(blueprint);
    return notes->lineages ? notes->lineages[node] : (pfi_lineage){0};
}

bool pfi_prefab_is_captured(const pf_blueprint *blueprint) {
    return blueprint->notes && pfi_notes_of(blueprint)->captured;
}

pf_prefab *pf_blueprint_base(const pf_blueprint *blueprint, pf_object object) {
    uint32_t node = pfi_blueprint_checked_node(blueprint, object);
    return node == PFI_NO_NODE ? NULL : pfi_notes_lineage(blueprint, node).base;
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
    pfi_lineage lineage = pfi_notes_lineage(blueprint, node);
    for (size_t i = 0; i < capacity && i < lineage.override_count; i++)
        overrides[i] = pfi_notes_of(blueprint)->overrides.items[lineage.first_override + i];
    return lineage.override_count;
}
