/* The calls that change a string, a list, a map or an `any` with a world's memory. */
#include "world/runtime/runtime.h"

static pf_status admit(pf_world *world, const void *target, const char *name) {
    if (!world || !target)
        return PFI_FAIL_NULL(world ? name : "world");
    PFI_TRY(pfi_world_check_exclusive(world));
    pfi_world_sync(world);
    return PF_OK;
}

static pf_status find_type(const pf_world *world, pf_type id, const pfi_type **type) {
    *type = pfi_schema_type(world->schema, id);
    if (!*type || (*type)->kind == PF_KIND_OPAQUE)
        return pfi_fail_unknown_type_id(id);
    return PF_OK;
}

/* A store's descriptors, but for the built-in ones, come from its own allocator. */
static pf_status check_store(const pf_world *world, const pfi_type *type, const char *name) {
    if (type && type->id >= PFI_BUILTIN_COUNT &&
        ((const pfi_descriptor *)type)->arena.allocator != world->allocator)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the %s belongs to another store than this world's",
                        name);
    return PF_OK;
}

static pf_status admit_list(pf_world *world, const pf_list *list) {
    PFI_TRY(admit(world, list, "list"));
    return check_store(world, list->private_type, "list");
}

static pf_status admit_map(pf_world *world, const pf_map *map) {
    PFI_TRY(admit(world, map, "map"));
    return check_store(world, map->private_type, "map");
}

/* Both bring the container up to its type's newest descriptor, which may have more enum values. */
static pf_status open_list(pf_world *world, pf_list *list) {
    PFI_TRY(admit_list(world, list));
    if (!list->private_type)
        return PFI_FAIL(PF_ERROR_TYPE, "the list has no element type; call pf_list_init first");
    const pfi_type *newest = pfi_schema_type(world->schema, list->private_type->id);
    if (newest && pfi_type_same(newest, list->private_type))
        list->private_type = newest;
    return PF_OK;
}

static pf_status open_map(pf_world *world, pf_map *map) {
    PFI_TRY(admit_map(world, map));
    if (!map->private_type)
        return PFI_FAIL(PF_ERROR_TYPE, "the map has no type; call pf_map_init first");
    map->private_type = pfi_map_type_newest(&world->heap, map->private_type);
    return PF_OK;
}

pf_status pf_string_set(pf_world *world, pf_string *string, const char *text) {
    PFI_TRY(admit(world, string, "string"));
    pf_string made = world->heap.latest;
    if (text && made.private_text && strcmp(text, made.private_text) == 0) {
        pfi_string_header_of(made)->users++;
    } else {
        pfi_text given = pfi_text_of(text);
        if (!pfi_text_valid(given))
            return PFI_FAIL(PF_ERROR_ARGUMENT, "text is not valid UTF-8");
        PFI_TRY(pfi_string_make(&world->heap, given, &made));
    }
    pfi_string_release(string);
    *string = world->heap.latest = made;
    if (!world->heap.straying)
        pfi_heap_set_straying(&world->heap, world->heap.strings.count > 0);
    return PF_OK;
}

pf_status pf_list_init(pf_world *world, pf_list *list, pf_type element) {
    const pfi_type *type = NULL;
    PFI_TRY(admit_list(world, list));
    PFI_TRY(find_type(world, element, &type));
    return pfi_list_bind(list, type);
}

void *pf_list_append(pf_world *world, pf_list *list, pf_value value) {
    return pf_list_insert(world, list, list ? list->private_count : 0, value);
}

void *pf_list_insert(pf_world *world, pf_list *list, size_t index, pf_value value) {
    void *element = NULL;
    if (open_list(world, list) != PF_OK)
        return NULL;
    if (index != list->private_count && pfi_list_check_index(index, list->private_count) != PF_OK)
        return NULL;
    pf_transform room;
    value = pfi_complete_argument(value, &room);
    return pfi_list_insert(&world->heap, list, index, value, &element) == PF_OK ? element : NULL;
}

pf_status pf_list_set(pf_world *world, pf_list *list, size_t index, pf_value value) {
    PFI_TRY(open_list(world, list));
    PFI_TRY(pfi_list_check_index(index, list->private_count));
    pf_transform room;
    value = pfi_complete_argument(value, &room);
    return pfi_value_assign(&world->heap, list->private_type, pfi_list_at(list, index), value);
}

pf_status pf_list_remove(pf_world *world, pf_list *list, size_t index) {
    PFI_TRY(admit_list(world, list));
    PFI_TRY(pfi_list_check_index(index, list->private_count));
    pfi_list_remove(&world->heap, list, index);
    return PF_OK;
}

pf_status pf_list_resize(pf_world *world, pf_list *list, size_t count) {
    PFI_TRY(open_list(world, list));
    return pfi_list_resize(&world->heap, list, count);
}

void pf_list_clear(pf_world *world, pf_list *list) {
    if (admit_list(world, list) == PF_OK)
        pfi_list_clear(&world->heap, list);
}

pf_status pf_map_init(pf_world *world, pf_map *map, pf_type type) {
    const pfi_type *found = NULL;
    PFI_TRY(admit_map(world, map));
    PFI_TRY(find_type(world, type, &found));
    if (found->kind != PF_KIND_MAP)
        return PFI_FAIL(PF_ERROR_TYPE, "%s is not a map type", found->name.text.data);
    return pfi_map_bind(map, found);
}

void *pf_map_put(pf_world *world, pf_map *map, pf_value key, pf_value value) {
    pfi_key wanted;
    void *place = NULL;
    if (open_map(world, map) != PF_OK ||
        pfi_key_from_argument(&wanted, world->schema, map->private_type->key, key) != PF_OK)
        return NULL;
    pf_transform room;
    value = pfi_complete_argument(value, &room);
    return pfi_map_put(&world->heap, map, &wanted, value, &place) == PF_OK ? place : NULL;
}

pf_status pf_map_remove(pf_world *world, pf_map *map, pf_value key) {
    pfi_key wanted;
    PFI_TRY(open_map(world, map));
    PFI_TRY(pfi_key_from_argument(&wanted, world->schema, map->private_type->key, key));
    void *value = pfi_map_lookup(map, &wanted);
    if (!value && !wanted.native)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the map has no key '%.*s'", PFI_SHOW(wanted.text));
    if (!value)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the map has no such key");
    pfi_map_remove(&world->heap, map, value);
    return PF_OK;
}

void pf_map_clear(pf_world *world, pf_map *map) {
    if (admit_map(world, map) == PF_OK)
        pfi_map_clear(&world->heap, map);
}

pf_status pf_any_set(pf_world *world, pf_any *any, pf_value value) {
    PFI_TRY(admit(world, any, "any"));
    return pfi_value_assign(&world->heap, world->schema->types[PF_ANY], any, value);
}

pf_list *pf_any_set_list(pf_world *world, pf_any *any) {
    if (admit(world, any, "any") != PF_OK ||
        pfi_any_set_list(&world->heap, world->schema->types[PF_ANY], any) != PF_OK)
        return NULL;
    return &any->private_as.list;
}

pf_map *pf_any_set_map(pf_world *world, pf_any *any) {
    if (admit(world, any, "any") != PF_OK ||
        pfi_any_set_map(&world->heap, world->schema->types[PF_ANY], any) != PF_OK)
        return NULL;
    return &any->private_as.map;
}
