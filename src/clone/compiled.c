/* The compiled strategy: copy the bytes, then fix only the parts that the layout lists. */
#include "clone/cloner.h"

static pf_string *string_at(const pfi_piece *piece, size_t position) {
    return (pf_string *)(void *)(piece->to + piece->pool->layout->strings.items[position]);
}

static pf_status copy_part(pfi_cloner *cloner, pfi_copy *copy, const pfi_part *part, uint8_t *to) {
    if (part->owner) {
        const uint8_t *defaults = cloner->world->schema->defaults[part->owner->id];
        return pfi_value_copy(copy, part->type, to, defaults + part->owner_offset, true);
    }
    union {
        pf_list list;
        pf_map map;
        pf_any any;
    } view;
    memcpy(&view, to, part->type->size);
    return pfi_value_copy(copy, part->type, to, &view, part->keep);
}

/* The slot holds the original's bytes, so its strings and containers are still borrowed. */
static pf_status take_ownership(pfi_cloner *cloner, const pfi_piece *piece) {
    const pfi_pool *pool = piece->pool;
    const pfi_layout *layout = pool->layout;
    pfi_heap *heap = &cloner->world->heap;
    pf_status status = PF_OK;
    size_t strings = 0, parts = 0;
    for (; strings < layout->strings.count; strings++) {
        pf_string *string = string_at(piece, strings);
        /* A pinned string of a whole instance is one that the copy's pool pins too. */
        if (piece->from && !pfi_string_counted(*string))
            continue;
        status = pfi_string_copy(heap, NULL, *string, string);
        if (status != PF_OK)
            break;
    }
    if (status == PF_OK && layout->parts.count) {
        pfi_copy *copy = pfi_piece_copier(cloner, piece);
        for (; parts < layout->parts.count; parts++) {
            const pfi_part *part = &layout->parts.items[parts];
            status = copy_part(cloner, copy, part, piece->to + part->offset);
            if (status != PF_OK)
                break;
        }
    }
    while (status != PF_OK && strings--)
        pfi_string_release(string_at(piece, strings));
    while (status != PF_OK && parts--)
        pfi_value_release(heap, layout->parts.items[parts].type,
                          piece->to + layout->parts.items[parts].offset);
    return status;
}

static pf_status fill(pfi_cloner *cloner, const pfi_piece *piece) {
    const pfi_layout *layout = piece->pool->layout;
    if (piece->from && cloner->of_prototype) {
        pfi_blit(piece->pool->blueprint, piece->to, piece->copy);
        return PF_OK;
    }
    if (piece->from)
        memcpy(piece->to, piece->from, layout->size);
    for (uint32_t i = 0; !piece->from && i < layout->cell_count; i++)
        memcpy(piece->to + layout->cells[i].offset, pfi_piece_original(cloner, piece, i),
               layout->cells[i].type->size);
    for (size_t i = 0; i < layout->refs.count; i++) {
        pf_object *reference = (pf_object *)(void *)(piece->to + layout->refs.items[i]);
        *reference = pfi_cloner_map(cloner, *reference, false);
    }
    return take_ownership(cloner, piece);
}

const pfi_strategy pfi_compiled = {"compiled", NULL, fill};
