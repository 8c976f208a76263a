/* Telling siblings apart by name. */
#include "instance/siblings.h"

static bool are_namesakes(const void *a, const void *b) {
    const pfi_sibling *left = a, *right = b;
    return left->parent == right->parent && pfi_text_equal(left->name, right->name);
}

pf_status pfi_siblings_compare(const pf_allocator *allocator, pfi_sibling *siblings,
                               size_t count) {
    pfi_table firsts = {0};
    PFI_TRY(pfi_table_reserve(allocator, &firsts, count));
    for (pfi_sibling *sibling = siblings; sibling < siblings + count; sibling++) {
        uint64_t hash = pfi_hash_bytes(sibling->name.data, sibling->name.length) ^
                        pfi_hash_word(sibling->parent);
        pfi_sibling *namesake = pfi_table_find(&firsts, hash, are_namesakes, sibling);
        sibling->unique = !namesake && sibling->name.length;
        if (namesake)
            namesake->unique = false;
        else
            (void)pfi_table_insert(allocator, &firsts, hash, sibling);
    }
    pfi_table_free(allocator, &firsts);
    return PF_OK;
}

pfi_sibling *pfi_siblings_of_layout(pfi_arena *arena, const pfi_layout *layout) {
    pfi_sibling *siblings = pfi_arena_allocate(arena, layout->node_count, sizeof *siblings);
    for (uint32_t node = 0; siblings && node < layout->node_count; node++)
        siblings[node] =
            (pfi_sibling){.parent = layout->nodes[node].parent, .name = layout->nodes[node].name};
    return siblings &&
                   pfi_siblings_compare(arena->allocator, siblings, layout->node_count) == PF_OK
               ? siblings
               : NULL;
}
