/* Numbering the objects of trees, ordering their components, and choosing the form of a map. */
#include "text/print/print.h"

#include "types/types.h"
#include "world/world.h"

#include <prefab/hierarchy.h>

#include <stdlib.h>

static bool object_matches(const void *item, const void *object) {
    return ((const pf_object *)item)->id == ((const pf_object *)object)->id;
}

size_t pfi_tree_position(const pfi_tree_index *index, pf_object object) {
    const pf_object *found =
        pfi_table_find(&index->positions, pfi_hash_word(object.id), object_matches, &object);
    return found ? (size_t)(found - index->objects.items) : PFI_OUTSIDE;
}

pf_status pfi_tree_index_make(pfi_tree_index *index, pf_world *world, const pf_object *roots,
                              size_t count) {
    const pfi_heap *heap = pfi_world_heap(world);
    const pf_allocator *allocator = heap->allocator;
    *index = (pfi_tree_index){
        .world = world, .schema = heap->schema, .arena = {.allocator = allocator}};
    for (size_t i = 0; i < count; i++)
        for (pf_object object = roots[i]; object.id != 0;
             object = pf_next_in_tree(world, roots[i], object))
            PFI_TRY(PFI_PUSH(allocator, &index->objects, object));
    PFI_TRY(pfi_table_reserve(allocator, &index->positions, index->objects.count));
    for (size_t i = 0; i < index->objects.count; i++) {
        pf_object *object = &index->objects.items[i];
        if (pfi_tree_position(index, *object) == PFI_OUTSIDE)
            PFI_TRY(
                pfi_table_insert(allocator, &index->positions, pfi_hash_word(object->id), object));
    }
    index->ids = pfi_arena_allocate(&index->arena, index->schema->count, sizeof *index->ids);
    index->types = pfi_arena_allocate(&index->arena, index->schema->count, sizeof *index->types);
    return index->ids && index->types ? PF_OK : PF_ERROR_MEMORY;
}

void pfi_tree_index_free(pfi_tree_index *index) {
    pfi_table_free(index->arena.allocator, &index->positions);
    PFI_ARRAY_FREE(index->arena.allocator, &index->objects);
    pfi_arena_free(&index->arena);
}

static int compare_names(const void *first, const void *second) {
    const pfi_type *const *a = first, *const *b = second;
    return strcmp((*a)->name.text.data, (*b)->name.text.data);
}

void pfi_types_sort(const pfi_type **types, size_t count) {
    qsort((void *)types, count, sizeof *types, compare_names);
}

size_t pfi_tree_components(pfi_tree_index *index, pf_object object) {
    size_t capacity = index->schema->count, known = 0;
    size_t count = pf_components_of(index->world, object, index->ids, capacity);
    for (size_t i = 0; i < count && i < capacity; i++) {
        index->types[known] = pfi_schema_type(index->schema, index->ids[i]);
        known += index->types[known] != NULL;
    }
    pfi_types_sort(index->types, known);
    return known;
}

const pfi_type *pfi_tree_element_type(const pfi_type *declared, const pf_list *list) {
    bool fits = pf_list_count(list) == 0 || pfi_type_same(list->private_type, declared);
    return fits ? declared : list->private_type;
}

const pfi_type *pfi_tree_map_type(const pfi_type *declared, const pf_map *map) {
    bool fits = pf_map_count(map) == 0 || pfi_map_type_same(map->private_type, declared);
    return fits ? declared : map->private_type;
}

/* A map of `any` keys with one called "ref" could be taken for a reference. */
bool pfi_tree_map_is_object(const pfi_type *key, const pf_map *map) {
    if (key->kind != PFI_KIND_ANY)
        return key->kind == PFI_KIND_STRING || key->kind == PFI_KIND_PREFAB;
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry);)
        if (pf_any_kind_of(entry.key) != PF_ANY_STRING ||
            pfi_text_is(pfi_text_of(pf_any_get(entry.key).as.text), "ref"))
            return false;
    return true;
}
