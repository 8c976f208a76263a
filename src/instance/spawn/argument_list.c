/* Room for the arguments that the command and the service read. */
#include "instance/spawn/spawn.h"

pf_status pfi_argument_list_begin(pfi_argument_list *list, pf_world *world, pf_prefab *prefab) {
    pfi_pool *pool;
    *list = (pfi_argument_list){.heap = &world->heap};
    PFI_TRY(pfi_find_pool(world, prefab, &pool));
    list->blueprint = pfi_blueprint_retain(pool->blueprint);
    return PF_OK;
}

pf_status pfi_argument_list_add(pfi_argument_list *list, pfi_text name, size_t count,
                                pfi_located *room) {
    const pf_allocator *allocator = list->heap->allocator;
    size_t position;
    PFI_TRY(pfi_parameter_find(list->blueprint, name, &position));
    PFI_TRY(PFI_RESERVE(allocator, &list->arguments, 1));
    PFI_TRY(PFI_RESERVE(allocator, &list->counts, 1));
    const pf_parameter *parameter = &pfi_provenance_of(list->blueprint)->parameters[position];
    const pfi_type *type = list->blueprint->schema->types[parameter->type];
    uint8_t *values = pfi_allocate_zeroed(allocator, count ? count : 1, type->size);
    if (!values)
        return PF_ERROR_MEMORY;
    *room = (pfi_located){type, values, 0};
    list->arguments.items[list->arguments.count++] =
        (pf_argument){.name = parameter->name,
                      .value = pf_data(type->id, values),
                      .stride = count ? type->size : 0};
    size_t *made = &list->counts.items[list->counts.count++];
    for (*made = 0; *made < (count ? count : 1); ++*made)
        PFI_TRY(pfi_value_init(list->heap, type, values + *made * type->size));
    return PF_OK;
}

void pfi_argument_list_end(pfi_argument_list *list) {
    for (size_t i = 0; i < list->arguments.count; i++) {
        const pfi_type *type = list->blueprint->schema->types[list->arguments.items[i].value.type];
        uint8_t *values = (uint8_t *)list->arguments.items[i].value.as.data;
        for (size_t at = 0; at < list->counts.items[i]; at++)
            pfi_value_release(list->heap, type, values + at * type->size);
        pfi_release(list->heap->allocator, values);
    }
    PFI_ARRAY_FREE(list->heap->allocator, &list->arguments);
    PFI_ARRAY_FREE(list->heap->allocator, &list->counts);
    pf_blueprint_close(list->blueprint);
}
