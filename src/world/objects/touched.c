/* Marking the values that are the game's own, with a mask of lanes for each field of a page. */
#include "world/objects/edit.h"

typedef struct touched_field {
    uint64_t key; /* the component, then the offset */
    uint64_t lanes;
} touched_field;

typedef struct pfi_touched_page {
    PFI_ARRAY(touched_field) fields; /* by rising key */
    const pfi_type *reserved;        /* the latest component whose fields were all added */
    uint32_t generations[PFI_LANES]; /* of the handle that each lane's marks are for */
} touched_page;

static uint64_t key_of(pf_type component, uint32_t offset) {
    return (uint64_t)component << 32 | offset;
}

/* Null unless the page has marks, and the lane's are this object's. */
static touched_page *page_of(const pf_world *world, pf_object object) {
    size_t number = pfi_index(object) >> PFI_LANE_BITS;
    touched_page *page = number < world->touches.count ? world->touches.items[number] : NULL;
    return page && page->generations[object.id % PFI_LANES] == object.id >> 32 ? page : NULL;
}

/* The position of the first field whose key is not lower. */
static size_t search(const touched_page *page, uint64_t key) {
    size_t low = 0, high = page->fields.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (page->fields.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool pfi_is_touched(const pf_world *world, pf_object object, pf_type component, uint32_t offset) {
    const touched_page *page = page_of(world, object);
    uint64_t key = key_of(component, offset);
    size_t at = page ? search(page, key) : 0;
    return page && at < page->fields.count && page->fields.items[at].key == key &&
           (page->fields.items[at].lanes & pfi_bit(pfi_index(object)));
}

bool pfi_is_component_touched(const pf_world *world, pf_object object, pf_type component) {
    const touched_page *page = page_of(world, object);
    uint64_t lanes = 0;
    for (size_t at = page ? search(page, key_of(component, 0)) : 0;
         page && at < page->fields.count && page->fields.items[at].key >> 32 == component; at++)
        lanes |= page->fields.items[at].lanes;
    return lanes & pfi_bit(pfi_index(object));
}

uint64_t pfi_touched_lanes(const pf_world *world, uint32_t index) {
    size_t number = index >> PFI_LANE_BITS;
    const touched_page *page = number < world->touches.count ? world->touches.items[number] : NULL;
    uint64_t lanes = 0;
    for (size_t at = 0; page && at < page->fields.count; at++)
        lanes |= page->fields.items[at].lanes;
    return lanes;
}

static void clear(touched_page *page, pf_object object, uint64_t first, uint64_t last) {
    for (size_t at = page ? search(page, first) : 0;
         page && at < page->fields.count && page->fields.items[at].key <= last; at++)
        page->fields.items[at].lanes &= ~pfi_bit(pfi_index(object));
}

void pfi_untouch(pf_world *world, pf_object object, pf_type component, uint32_t offset) {
    clear(page_of(world, object), object, key_of(component, offset), key_of(component, offset));
}

void pfi_untouch_component(pf_world *world, pf_object object, pf_type component) {
    clear(page_of(world, object), object, key_of(component, 0), key_of(component, UINT32_MAX));
}

static touched_page *ensure_page(pf_world *world, uint32_t index) {
    size_t number = index >> PFI_LANE_BITS;
    while (world->touches.count <= number)
        if (PFI_PUSH(world->allocator, &world->touches, NULL) != PF_OK)
            return NULL;
    touched_page **page = &world->touches.items[number];
    if (!*page)
        *page = pfi_allocate_zeroed(world->allocator, 1, sizeof **page);
    return *page;
}

static touched_page *claim_lane(pf_world *world, pf_object object) {
    touched_page *page = ensure_page(world, pfi_index(object));
    if (page) {
        clear(page, object, 0, UINT64_MAX);
        page->generations[object.id % PFI_LANES] = (uint32_t)(object.id >> 32);
    }
    return page;
}

static pf_status reserve(pf_world *world, pf_object object, size_t fields) {
    touched_page *page = page_of(world, object);
    page = page ? page : claim_lane(world, object);
    return page ? PFI_RESERVE(world->allocator, &page->fields, fields) : PF_ERROR_MEMORY;
}

/* The field is there, or there is room for it. */
static touched_field *field_of(touched_page *page, uint64_t key) {
    size_t at = search(page, key);
    touched_field *field = &page->fields.items[at];
    if (at == page->fields.count || field->key != key) {
        memmove(field + 1, field, (page->fields.count++ - at) * sizeof *field);
        *field = (touched_field){key, 0};
    }
    return field;
}

static void mark(touched_page *page, pf_object object, uint64_t key) {
    field_of(page, key)->lanes |= pfi_bit(pfi_index(object));
}

pf_status pfi_touch(pf_world *world, pf_object object, pf_type component, uint32_t offset) {
    PFI_TRY(reserve(world, object, 1));
    mark(page_of(world, object), object, key_of(component, offset));
    return PF_OK;
}

pf_status pfi_touches_reserve_page(pf_world *world, uint32_t first, size_t fields) {
    touched_page *page = ensure_page(world, first);
    return page ? PFI_RESERVE(world->allocator, &page->fields, fields) : PF_ERROR_MEMORY;
}

void pfi_touches_claim_lanes(pf_world *world, uint32_t first, uint64_t lanes,
                             const uint32_t *generations) {
    touched_page *page = world->touches.items[first >> PFI_LANE_BITS];
    for (size_t at = 0; at < page->fields.count; at++)
        page->fields.items[at].lanes &= ~lanes;
    if (lanes == UINT64_MAX)
        memcpy(page->generations, generations, sizeof page->generations);
    else
        for (; lanes; lanes &= lanes - 1)
            page->generations[pfi_lowest_bit(lanes)] = generations[pfi_lowest_bit(lanes)];
}

void pfi_touch_lanes(pf_world *world, uint32_t first, uint64_t lanes, pf_type component,
                     uint32_t offset) {
    field_of(world->touches.items[first >> PFI_LANE_BITS], key_of(component, offset))->lanes |=
        lanes;
}

void pfi_untouch_object(pf_world *world, pf_object object) {
    clear(page_of(world, object), object, 0, UINT64_MAX);
    pfi_touch_activity(world, object, false);
}

bool pfi_is_activity_touched(const pf_world *world, pf_object object) {
    return pfi_page_of(world, pfi_index(object))->touched_active & pfi_bit(pfi_index(object));
}

void pfi_touch_activity(pf_world *world, pf_object object, bool touched) {
    if (pfi_is_activity_touched(world, object) == touched)
        return;
    pfi_page_of(world, pfi_index(object))->touched_active ^= pfi_bit(pfi_index(object));
    pfi_mark_edited(world, pfi_index(object));
}

pf_status pfi_touch_if_unlike(pf_world *world, pf_object object, const pfi_node *node) {
    if (pfi_is_active(world, pfi_index(object)) != node->active)
        pfi_touch_activity(world, object, true);
    return pfi_text_equal(pfi_object_name(world, pfi_index(object)), node->name)
               ? PF_OK
               : pfi_touch(world, object, PFI_NAME_COMPONENT, 0);
}

pf_status pfi_touches_copy(pf_world *world, pf_object to, pf_object from) {
    pfi_touch_activity(world, to, pfi_is_activity_touched(world, from));
    const touched_page *page = page_of(world, from);
    /* Both may lie in one page, where copying adds no field. */
    for (size_t at = 0; page && at < page->fields.count; at++) {
        touched_field field = page->fields.items[at];
        if (field.lanes & pfi_bit(pfi_index(from)))
            PFI_TRY(pfi_touch(world, to, (pf_type)(field.key >> 32), (uint32_t)field.key));
    }
    return PF_OK;
}

static pf_status add_fields(pf_world *world, touched_page *page, const pfi_type *type,
                            uint64_t key) {
    if (type->kind != PF_KIND_STRUCT) {
        PFI_TRY(PFI_RESERVE(world->allocator, &page->fields, 1));
        (void)field_of(page, key);
    }
    for (uint32_t i = 0; type->size && i < type->field_count; i++)
        PFI_TRY(add_fields(world, page, type->fields[i].type, key + type->fields[i].offset));
    return PF_OK;
}

pf_status pfi_touches_reserve(pf_world *world, pf_object object, const pfi_type *component) {
    PFI_TRY(reserve(world, object, 0));
    touched_page *page = page_of(world, object);
    if (page->reserved != component)
        PFI_TRY(add_fields(world, page, component, key_of(component->id, 0)));
    page->reserved = component;
    return PF_OK;
}

/* A byte copy of a slot takes no marks along, and needs none for values that differ from their
 * prefab's. So a slot with a marked value that does not differ counts as edited. */
static void keep_for_clones(pf_world *world, uint32_t index, pfi_located part, const void *value) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pf_blueprint *blueprint = chunk->pool->blueprint;
    if (!blueprint || (chunk->edited & pfi_slot_bit(chunk, index)))
        return;
    ptrdiff_t offset = (uint8_t *)part.value - pfi_slot_data(chunk, pfi_slot_of(chunk, index));
    if (pfi_value_equal(part.type, value, blueprint->prototype + offset))
        pfi_mark_edited(world, index);
}

void pfi_touch_part(pf_world *world, pf_object object, pfi_located component, pfi_located part,
                    const void *value) {
    const pfi_type *type = part.type;
    if (!type->size || (part.flags & (PF_FIELD_TRANSIENT | PF_FIELD_STATE)))
        return;
    if (type->kind != PF_KIND_STRUCT) {
        uint32_t offset = (uint32_t)((uint8_t *)part.value - (uint8_t *)component.value);
        mark(page_of(world, object), object, key_of(component.type->id, offset));
        keep_for_clones(world, pfi_index(object), part, value);
        return;
    }
    for (const pfi_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        pfi_located inner = {field->type, (uint8_t *)part.value + field->offset, field->flags};
        const void *wanted = (const uint8_t *)value + field->offset;
        if (type->field_count == 1 || !pfi_value_equal(field->type, inner.value, wanted))
            pfi_touch_part(world, object, component, inner, wanted);
    }
}

pf_status pfi_world_assign(pf_world *world, pf_object object, pfi_located component, pfi_text path,
                           pf_value value) {
    PFI_TRY(pfi_world_check_unsealed(world));
    pfi_located part = component;
    pfi_text rest = path;
    while (rest.length && part.type->kind == PF_KIND_STRUCT) {
        pfi_text segment;
        PFI_TRY(pfi_field_path_next(&rest, &segment));
        PFI_TRY(pfi_field_path_step(&part, segment));
    }
    PFI_TRY(pfi_touches_reserve(world, object, component.type));
    /* A field's default is the one that it has in its component. */
    pfi_located from = value.kind == PF_VALUE_DEFAULT ? component : part;
    path = value.kind == PF_VALUE_DEFAULT ? path : rest;
    if (part.type->kind != PF_KIND_STRUCT) {
        PFI_TRY(pfi_field_path_assign(&world->heap, from, path, value));
        pfi_touch_part(world, object, component, part, part.value);
        return PF_OK;
    }
    if (!part.type->holds && value.kind == PF_VALUE_DATA && value.type == part.type->id &&
        value.as.data) {
        pfi_touch_part(world, object, component, part, value.as.data);
        memmove(part.value, value.as.data, part.type->size);
        return PF_OK;
    }
    pfi_temporary made;
    PFI_TRY(pfi_field_path_build(&world->heap, from, path, value, &made));
    pfi_touch_part(world, object, component, part, made.value);
    pfi_value_release(&world->heap, part.type, part.value);
    pfi_temporary_move(&world->heap, &made, part.value);
    return PF_OK;
}

void pfi_touches_trim(pf_world *world) {
    bool any_left = false;
    for (size_t number = 0; number < world->touches.count; number++) {
        touched_page *page = world->touches.items[number];
        bool used = false;
        for (uint64_t lane = 0; page && !used && lane < PFI_LANES; lane++)
            used = pfi_live_chunk(world, (pf_object){(uint64_t)page->generations[lane] << 32 |
                                                     number << PFI_LANE_BITS | lane});
        any_left |= used;
        if (!page || used)
            continue;
        pfi_release(world->allocator, page->fields.items);
        pfi_release(world->allocator, page);
        world->touches.items[number] = NULL;
    }
    if (!any_left)
        PFI_ARRAY_FREE(world->allocator, &world->touches);
}

pf_status pfi_touches_convert(pf_world *world,
                              bool (*move)(const void *context, pf_type component,
                                           uint32_t *offset),
                              const void *context, pfi_touches *result) {
    for (size_t number = 0; number < world->touches.count; number++) {
        const touched_page *source = world->touches.items[number];
        PFI_TRY(PFI_PUSH(world->allocator, result, NULL));
        if (!source)
            continue;
        touched_page *page = pfi_allocate_zeroed(world->allocator, 1, sizeof *page);
        if (!(result->items[number] = page))
            return PF_ERROR_MEMORY;
        memcpy(page->generations, source->generations, sizeof page->generations);
        PFI_TRY(PFI_RESERVE(world->allocator, &page->fields, source->fields.count));
        for (size_t at = 0; at < source->fields.count; at++) {
            touched_field field = source->fields.items[at];
            pf_type component = (pf_type)(field.key >> 32);
            uint32_t offset = (uint32_t)field.key;
            if (move(context, component, &offset))
                field_of(page, key_of(component, offset))->lanes |= field.lanes;
        }
    }
    return PF_OK;
}

void pfi_touches_free(pf_world *world, pfi_touches *touches) {
    for (size_t number = 0; number < touches->count; number++) {
        if (touches->items[number])
            pfi_release(world->allocator, touches->items[number]->fields.items);
        pfi_release(world->allocator, touches->items[number]);
    }
    PFI_ARRAY_FREE(world->allocator, touches);
}

size_t pfi_touches_size(const pf_world *world) {
    size_t size = world->touches.capacity * sizeof(touched_page *);
    for (size_t number = 0; number < world->touches.count; number++) {
        const touched_page *page = world->touches.items[number];
        size += page ? sizeof *page + page->fields.capacity * sizeof(touched_field) : 0;
    }
    return size;
}

pf_status pfi_touches_prepare_copy(pf_world *to, const pf_world *from) {
    while (to->touches.count < from->touches.count)
        PFI_TRY(PFI_PUSH(to->allocator, &to->touches, NULL));
    for (size_t number = 0; number < from->touches.count; number++) {
        const touched_page *source = from->touches.items[number];
        touched_page **page = &to->touches.items[number];
        if (!source || !source->fields.count)
            continue;
        if (!*page && !(*page = pfi_allocate_zeroed(to->allocator, 1, sizeof **page)))
            return PF_ERROR_MEMORY;
        PFI_TRY(PFI_HOLD(to->allocator, &(*page)->fields, source->fields.count));
    }
    return PF_OK;
}

void pfi_touches_copy_all(pf_world *to, const pf_world *from) {
    for (size_t number = 0; number < to->touches.count; number++) {
        const touched_page *source =
            number < from->touches.count ? from->touches.items[number] : NULL;
        touched_page *page = to->touches.items[number];
        if (!page)
            continue;
        page->fields.count = source ? source->fields.count : 0;
        page->reserved = NULL;
        if (!page->fields.count)
            continue;
        memcpy(page->fields.items, source->fields.items,
               page->fields.count * sizeof(touched_field));
        memcpy(page->generations, source->generations, sizeof page->generations);
    }
}
