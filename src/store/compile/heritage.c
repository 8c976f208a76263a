/* Giving a blueprint what its live instances need to know of the prefabs that it is made from. */
#include "store/compile/compilation.h"

pf_status pfi_compile_heritage(const pfi_compilation *compilation, pf_blueprint *blueprint) {
    const pf_allocator *allocator = blueprint->heap.allocator;
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    uint32_t count = blueprint->layout->node_count;
    blueprint->heritage = pfi_allocate_zeroed(allocator, count, sizeof(pfi_heritage));
    if (!blueprint->heritage)
        return PF_ERROR_MEMORY;
    for (uint32_t position = 0; position < count; position++) {
        const pfi_tree_node *node = compilation->tree.settled.items[position];
        const pfi_lineage *lineage = &provenance->lineages[position];
        pfi_heritage *heritage = &blueprint->heritage[position];
        if (!node->copy)
            continue;
        pf_blueprint *from = (pf_blueprint *)node->copy->blueprint;
        *heritage = (pfi_heritage){.from = lineage->origin ? from : pfi_blueprint_retain(from),
                                   .node = lineage->origin,
                                   .copy = lineage->entry};
        for (size_t at = lineage->first_override + lineage->override_count;
             at > lineage->first_override &&
             provenance->overrides.items[at - 1].prefab == blueprint->prefab;
             heritage->override_count++)
            heritage->overrides = &provenance->overrides.items[--at];
        if (position > 0)
            heritage->nested = lineage->origin ? pfi_nested_version(from, lineage->origin) : from;
        if (heritage->nested)
            PFI_TRY(PFI_PUSH(allocator, &blueprint->nested_roots, position));
    }
    return PF_OK;
}
