/* Beginning a query, and the objects of its rows. runs.c finds the rows. */
#include "world/frame/frame.h"

/* The list, which may have PF_GLOBAL_MATRIX if `has_matrix` is given. */
static pf_status count_types(const pf_world *world, const pf_type *types, uint32_t capacity,
                             uint32_t *count, bool *has_matrix) {
    for (*count = 0; *count < capacity && types[*count] && types[*count] != PF_TYPES_END;
         ++*count) {
        if (types[*count] == PF_GLOBAL_MATRIX && has_matrix)
            *has_matrix = true;
        else if (types[*count] == PF_GLOBAL_MATRIX)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "PF_GLOBAL_MATRIX can only be among `types`");
        else if (!pfi_schema_component(world->schema, types[*count]))
            return pfi_failure();
    }
    for (uint32_t i = *count + 1; i < capacity; i++)
        if (types[i])
            return PFI_FAIL(PF_ERROR_NOT_FOUND,
                            "a list of the query's types has a 0 before its end: "
                            "did a search for a type fail?");
    return PF_OK;
}

static pf_status take_filters(pf_query *query, const pf_world *world) {
    uint32_t without, optional;
    PFI_TRY(count_types(world, query->private_desc.without, PF_QUERY_MAX_FILTERS, &without, NULL));
    PFI_TRY(
        count_types(world, query->private_desc.optional, PF_QUERY_MAX_FILTERS, &optional, NULL));
    if (query->private_type_count + optional > PF_QUERY_MAX_TYPES)
        return PFI_FAIL(PF_ERROR_LIMIT, "a query takes at most %d types, with the optional ones",
                        PF_QUERY_MAX_TYPES);
    query->private_without_count = (uint8_t)without;
    query->private_column_count = query->private_type_count + optional;
    query->private_filtered = without || optional;
    return PF_OK;
}

pf_status pf_query_begin(pf_query *query, pf_world *world, const pf_query_desc *desc) {
    if (!query)
        return PFI_FAIL_NULL("the query");
    *query = (pf_query){0};
    if (desc)
        query->private_desc = *desc;
    if (!world)
        return PFI_FAIL_NULL("the world");
    pfi_world_sync(world);
    if (desc && !desc->types[0])
        return PFI_FAIL(PF_ERROR_NOT_FOUND,
                        "the query has a 0 as its first type: did a search for a type fail? "
                        "To match every object, give PF_NO_TYPES");
    desc = &query->private_desc;
    bool has_matrix = false;
    PFI_TRY(count_types(world, desc->types, PF_QUERY_MAX_TYPES, &query->private_type_count,
                        &has_matrix));
    PFI_TRY(take_filters(query, world));
    query->private_world = world;
    query->private_era = has_matrix ? world->propagation.era : pfi_world_note_era(world);
    query->private_edits = world->edits;
    if (!pfi_world_is_queried(world))
        atomic_store_explicit(&world->queried, true, memory_order_relaxed);
    query->private_end = query->private_era ? UINT32_MAX : 0;
    return PF_OK;
}

void pfi_query_confine(pf_query *query, uint32_t first, uint32_t end) {
    query->private_next = first;
    query->private_end = end < query->private_end ? end : query->private_end;
}

void pf_query_end(pf_query *query) {
    if (!query)
        return;
    query->private_world = NULL;
    query->count = 0;
}

/* A row whose slot has come free since must not name the slot's next occupant. */
static PFI_NOINLINE pf_object doubtful_object(const pf_query *query, size_t row) {
    if (!query || row >= query->count) {
        (void)(query ? PFI_FAIL(PF_ERROR_ARGUMENT, "the query's run has no row %zu", row)
                     : PFI_FAIL_NULL("the query"));
        return (pf_object){0};
    }
    uint32_t index = pfi_query_index(query, row);
    const pfi_chunk *chunk = pfi_chunk_of(query->private_world, index);
    pf_object object = pfi_handle(query->private_world, index);
    if (chunk->resting & pfi_slot_bit(chunk, index))
        return (pf_object){object.id - ((uint64_t)1 << 32)};
    return pfi_slot_is_older(chunk, pfi_slot_of(chunk, index), query->private_era)
               ? object
               : (pf_object){0};
}

pf_object pf_query_object(const pf_query *query, size_t row) {
    if (PFI_LIKELY(query && row < query->count)) {
        uint32_t index = pfi_query_index(query, row);
        const pfi_chunk *chunk = pfi_chunk_of(query->private_world, index);
        if (PFI_LIKELY(chunk->era < query->private_era &&
                       (chunk->live >> pfi_slot_of(chunk, index) & 1)))
            return pfi_handle(query->private_world, index);
    }
    return doubtful_object(query, row);
}

/* A component that was removed and added again may lie elsewhere. */
static bool keeps_components(const pf_query *query, size_t row) {
    for (uint32_t i = 0; i < query->private_column_count; i++) {
        pf_type type = pfi_query_column_type(query, i);
        if (query->data[i] && type != PF_GLOBAL_MATRIX &&
            pfi_component(query->private_world, pfi_query_index(query, row), type) !=
                PF_ROW(query, void, i, row))
            return false;
    }
    return true;
}

bool pf_query_alive(const pf_query *query, size_t row) {
    pf_object object = pf_query_object(query, row);
    return object.id && pfi_live_chunk(query->private_world, object) &&
           (!pfi_page_of(query->private_world, pfi_index(object))->overlay ||
            keeps_components(query, row));
}
