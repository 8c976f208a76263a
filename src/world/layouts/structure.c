/* Spelling out a hierarchy's structure. */
#include "world/layouts/structure.h"

pf_status pfi_structure_add_node(pfi_structure *shape, uint32_t parent, pfi_text name,
                                 bool active) {
    if (name.length > INT32_MAX || shape->node_count >= INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy, or a name in it, is too large");
    size_t length = PFI_SHAPE_HEAD + pfi_structure_name_words(name.length);
    PFI_TRY(PFI_RESERVE(shape->allocator, &shape->words, length));
    uint32_t *words = shape->words.items + shape->words.count;
    words[PFI_SHAPE_PARENT] = parent;
    words[PFI_SHAPE_ACTIVE] = active;
    words[PFI_SHAPE_TYPE_COUNT] = 0;
    words[PFI_SHAPE_NAME_LENGTH] = (uint32_t)name.length;
    words[length - 1] = 0;
    if (name.length)
        memcpy(words + PFI_SHAPE_HEAD, name.data, name.length);
    shape->newest = shape->words.count;
    shape->words.count += length;
    shape->node_count++;
    return PF_OK;
}

pf_status pfi_structure_add_type(pfi_structure *shape, pf_type type) {
    if (shape->cell_count >= INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy has too many components");
    PFI_TRY(PFI_PUSH(shape->allocator, &shape->words, type));
    shape->words.items[shape->newest + PFI_SHAPE_TYPE_COUNT]++;
    shape->cell_count++;
    return PF_OK;
}

void pfi_structure_clear(pfi_structure *shape) {
    shape->words.count = 0;
    shape->node_count = shape->cell_count = 0;
}

void pfi_structure_free(pfi_structure *shape) {
    PFI_ARRAY_FREE(shape->allocator, &shape->words);
    pfi_structure_clear(shape);
}
