/* Adding, getting, assigning and removing components. */
#include "world/objects/edit.h"

/* Null, with an error only if the call itself was wrong. */
static PFI_NOINLINE void *explain_absence(pf_world *world, pf_object object, pf_type type) {
    if (pfi_world_check(world, object) == PF_OK)
        (void)pfi_schema_component(pfi_world_heap(world)->schema, type);
    return NULL;
}

static PFI_NOINLINE void *get_in_general(pf_world *world, pf_object object, pf_type type) {
    void *component = pfi_component(world, pfi_index(object), type);
    return component ? component : explain_absence(world, object, type);
}

void *pf_get(pf_world *world, pf_object object, pf_type type) {
    const pfi_chunk *chunk = world ? pfi_live_chunk(world, object) : NULL;
    uint32_t index = pfi_index(object);
    if (PFI_UNLIKELY(!chunk))
        return explain_absence(world, object, type);
    const pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    if (column && (column->added >> index % PFI_LANES & 1))
        return pfi_column_cell(column, index);
    const pfi_band *band = column || !chunk->shift ? NULL : pfi_band_of(chunk, index, type);
    return band ? pfi_slot_data(chunk, index % PFI_LANES) + band->offset
                : get_in_general(world, object, type);
}

void *pfi_world_require(pf_world *world, pf_object object, const pfi_type *type) {
    if (pfi_world_check(world, object) != PF_OK)
        return NULL;
    void *component = pfi_component(world, pfi_index(object), type->id);
    if (!component)
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "object '%.*s' has no %s",
                       PFI_SHOW(pfi_object_name(world, pfi_index(object))), type->name.text.data);
    return component;
}

void *pfi_cell_claim(pf_world *world, uint32_t index, pfi_column *column) {
    if (column->removed & pfi_bit(index))
        return pfi_own_cell(pfi_chunk_of(world, index), index, column->id);
    if (!column->data)
        column->data = pfi_allocate(world->allocator, pfi_column_size(column));
    if (!column->data)
        return NULL;
    if (!pfi_column_packed(column))
        *pfi_column_pointer(column, index) = pfi_large_cell_take(world, column->size);
    return pfi_column_cell(column, index);
}

void pfi_cell_abandon(pf_world *world, uint32_t index, const pfi_column *column, void *cell) {
    if (!(column->removed & pfi_bit(index)) && !pfi_column_packed(column))
        pfi_release(world->allocator, cell);
}

void pfi_cell_install(pf_world *world, uint32_t index, pfi_column *column) {
    *(column->removed & pfi_bit(index) ? &column->removed : &column->added) ^= pfi_bit(index);
    pfi_mark_edited(world, index);
}

void *pfi_component_add(pf_world *world, uint32_t index, const pfi_type *type, const void *value) {
    pfi_column *column = pfi_overlay_make_column(world, index, type);
    void *cell = pfi_cell_make(world, index, column, type,
                               value ? &(pfi_copy){.heap = &world->heap} : NULL, value);
    if (cell)
        pfi_cell_install(world, index, column);
    return cell;
}

void pfi_component_drop(pf_world *world, uint32_t index, pfi_column *column, void *value) {
    pfi_value_release(&world->heap, column->type, value);
    pfi_untouch_component(world, pfi_handle(world, index), column->id);
    column->unborn &= ~pfi_bit(index);
    bool added = column->added & pfi_bit(index);
    if (added)
        pfi_cell_release(world, column, index);
    *(added ? &column->added : &column->removed) ^= pfi_bit(index);
    pfi_mark_edited(world, index);
}

static const pfi_type *component_type(pf_world *world, pf_type type) {
    pfi_world_sync(world);
    return pfi_schema_component(world->schema, type);
}

/* The object is alive and lacks the component. */
static void *add(pf_world *world, uint32_t index, pf_type id, const void *value) {
    if (pfi_world_check_thawed(world) != PF_OK || pfi_world_check_lasting(world, index) != PF_OK)
        return NULL;
    /* Tries again only if another thread's load changed the type in the meantime. */
    for (;;) {
        const pfi_type *type = component_type(world, id);
        void *component = type ? pfi_component_add(world, index, type, value) : NULL;
        if (component || pf_last_error()->status != PF_ERROR_BUSY)
            return component;
    }
}

static PFI_NOINLINE void *add_in_general(pf_world *world, pf_object object, pf_type type) {
    if (!world || !pfi_live_chunk(world, object))
        return explain_absence(world, object, type);
    void *component = pfi_component(world, pfi_index(object), type);
    if (component)
        return component;
    component = add(world, pfi_index(object), type, NULL);
    if (!component || !(world->hook_kinds & PFI_HOOK_CREATE))
        return component;
    pfi_run_create_hook(world, pfi_index(object), type);
    component = pf_get(world, object, type);
    if (!component)
        (void)PFI_FAIL(PF_ERROR_CALLBACK, "the component's create hook removed it");
    return component;
}

/* The column in which the object's component comes and goes by a bit alone, with no hook; or null.
 */
PFI_INLINE pfi_column *plain_column(const pf_world *world, uint32_t index, pf_type type) {
    pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    return column && column->data && column->nominal_size <= PFI_MOST_PACKED_BYTES &&
                   !(world->hook_kinds && pfi_hooks_of(world, type)->kinds)
               ? column
               : NULL;
}

void *pf_add(pf_world *world, pf_object object, pf_type type) {
    pfi_chunk *chunk = pfi_editable_chunk(world, object);
    uint32_t index = pfi_index(object);
    pfi_column *column = chunk ? plain_column(world, index, type) : NULL;
    if (!column || (column->added & pfi_bit(index)) || pfi_band_of(chunk, index, type) ||
        !pfi_world_is_current(world))
        return add_in_general(world, object, type);
    const void *standard = pfi_schema_plain_default(world->schema, column->type);
    if (!standard)
        return add_in_general(world, object, type);
    column->added |= pfi_bit(index);
    pfi_mark_slot_edited(world, chunk, index);
    return memcpy(pfi_column_cell(column, index), standard, column->size);
}

pf_status pf_set(pf_world *world, pf_object object, pf_type type, const void *value) {
    PFI_TRY(pfi_world_check(world, object));
    if (!value)
        return PFI_FAIL_NULL("the value");
    pf_transform room;
    value = pfi_complete_argument(pf_data(type, value), &room).as.data;
    void *component = pfi_component(world, pfi_index(object), type);
    if (!component) {
        if (!add(world, pfi_index(object), type, value))
            return pfi_failure();
        pfi_run_create_hook(world, pfi_index(object), type);
        return PF_OK;
    }
    const pfi_type *described = component_type(world, type);
    PFI_TRY(pfi_world_assign(world, object, (pfi_located){described, component, 0},
                             pfi_text_of(""), pf_data(type, value)));
    pfi_world_changed(world, object, type);
    return PF_OK;
}

static PFI_NOINLINE pf_status remove_in_general(pf_world *world, pf_object object, pf_type type) {
    PFI_TRY(pfi_world_check_editable(world, object));
    const pfi_type *described = component_type(world, type);
    void *component = described ? pfi_world_require(world, object, described) : NULL;
    pfi_column *column =
        component ? pfi_overlay_make_column(world, pfi_index(object), described) : NULL;
    if (!column)
        return pfi_failure();
    if (world->hook_kinds)
        pfi_component_remove(world, pfi_index(object), type, component);
    else
        pfi_component_drop(world, pfi_index(object), column, component);
    return PF_OK;
}

pf_status pf_remove(pf_world *world, pf_object object, pf_type type) {
    uint32_t index = pfi_index(object);
    pfi_column *column =
        pfi_editable_chunk(world, object) ? plain_column(world, index, type) : NULL;
    if (!column || !(column->added & ~column->unborn & pfi_bit(index)) ||
        (column->type->holds & PFI_HOLDS_MEMORY))
        return remove_in_general(world, object, type);
    column->added ^= pfi_bit(index);
    world->edits++;
    if (world->touches.count)
        pfi_untouch_component(world, object, type);
    return PF_OK;
}

size_t pf_components_of(const pf_world *world, pf_object object, pf_type *types, size_t capacity) {
    if (pfi_world_check(world, object) != PF_OK)
        return 0;
    size_t count = 0;
    for (pfi_components walk = pfi_components_of(world, pfi_index(object));
         pfi_components_next(&walk); count++)
        if (types && count < capacity)
            types[count] = walk.type->id;
    return count;
}

void pfi_component_remove(pf_world *world, uint32_t index, pf_type type, void *component) {
    if (pfi_has_ended(world, index, type))
        return;
    pfi_ending ending = {index, type, world->endings};
    world->endings = &ending;
    pfi_run_destroy_hook(world, index, type, component);
    world->endings = ending.outer;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    if ((chunk->unborn & pfi_slot_bit(chunk, index)) || pfi_is_hidden(world, index))
        column->replaced |= pfi_bit(index);
    pfi_component_drop(world, index, column, component);
    pfi_destroy_postponed(world);
}
