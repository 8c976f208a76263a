/* Where each object lies in a tree that is being outlined. */
#include "text/outline_index.h"

#include <prefab/hierarchy.h>
#include <prefab/world.h>

static bool row_of_object(const void *row, const void *object) {
    return ((const pfi_outline_row *)row)->object.id == ((const pf_object *)object)->id;
}

static bool namesakes(const void *left, const void *right) {
    const pfi_outline_row *a = left;
    const pfi_outline_row *b = right;
    return a->parent == b->parent && pfi_text_equal(a->name, b->name);
}

static pf_status index_row(pfi_outline_index *index, pfi_outline_row *row) {
    const pf_allocator *allocator = index->arena.allocator;
    PFI_TRY(
        pfi_table_insert(allocator, &index->rows_by_object, pfi_hash_word(row->object.id), row));
    if (!row->parent)
        return PF_OK;
    row->depth = row->parent->depth + 1;
    row->position = row->parent->child_count++;
    uint64_t hash =
        pfi_hash_word(pfi_hash_bytes(row->name.data, row->name.length) + row->parent->object.id);
    pfi_outline_row *first = pfi_table_find(&index->rows_by_name, hash, namesakes, row);
    if (!first)
        return pfi_table_insert(allocator, &index->rows_by_name, hash, row);
    first->name_shared = row->name_shared = true;
    return PF_OK;
}

pf_status pfi_outline_index_build(pfi_outline_index *index, const pf_world *world,
                                  pf_object root) {
    pfi_outline_row *previous = NULL;
    for (pf_object object = root; object.id; object = pf_next_in_tree(world, root, object)) {
        pfi_outline_row *row = pfi_arena_allocate(&index->arena, 1, sizeof *row);
        if (!row)
            return PF_ERROR_MEMORY;
        row->object = object;
        row->name = pfi_text_of(pf_name(world, object));
        pf_object parent = pf_parent(world, object);
        row->parent = previous;
        while (row->parent && row->parent->object.id != parent.id)
            row->parent = row->parent->parent;
        PFI_TRY(index_row(index, row));
        *(previous ? &previous->next : &index->root) = row;
        previous = row;
    }
    return PF_OK;
}

void pfi_outline_index_clear(pfi_outline_index *index) {
    const pf_allocator *allocator = index->arena.allocator;
    pfi_table_free(allocator, &index->rows_by_object);
    pfi_table_free(allocator, &index->rows_by_name);
    pfi_arena_free(&index->arena);
    *index = (pfi_outline_index){.arena = {.allocator = allocator}};
}

const pfi_outline_row *pfi_outline_index_find(const pfi_outline_index *index, pf_object object) {
    return pfi_table_find(&index->rows_by_object, pfi_hash_word(object.id), row_of_object,
                          &object);
}
