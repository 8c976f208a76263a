/* Making, trimming and freeing the parts of an overlay. */
#include "world/storage/storage.h"

static pfi_overlay *make_overlay(pf_world *world, uint32_t index) {
    pfi_page *page = pfi_page_of(world, index);
    if (!page->overlay)
        page->overlay = pfi_allocate_zeroed(world->allocator, 1, sizeof *page->overlay);
    return page->overlay;
}

pf_status pfi_overlay_make_links(pf_world *world, uint32_t index) {
    pfi_overlay *overlay = make_overlay(world, index);
    if (overlay && !overlay->links)
        overlay->links = pfi_allocate_zeroed(world->allocator, PFI_LANES, sizeof *overlay->links);
    return overlay && overlay->links ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_overlay_make_extras(pf_world *world, uint32_t index) {
    pfi_overlay *overlay = make_overlay(world, index);
    if (overlay && !overlay->extras)
        overlay->extras =
            pfi_allocate_zeroed(world->allocator, PFI_LANES, sizeof *overlay->extras);
    return overlay && overlay->extras ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_overlay_make_owners(pf_world *world, uint32_t index) {
    PFI_TRY(pfi_reserve_extra(world, index));
    pfi_overlay *overlay = pfi_overlay_of(world, index);
    if (!overlay->owners)
        overlay->owners =
            pfi_allocate_zeroed(world->allocator, PFI_LANES, sizeof *overlay->owners);
    return overlay->owners ? PF_OK : PF_ERROR_MEMORY;
}

pfi_column pfi_empty_column(const pfi_type *type) {
    uint32_t nominal = pfi_nominal_bytes(pfi_type_nominal_size(type));
    return (pfi_column){
        .id = type->id,
        .size = type->size,
        .nominal_size = nominal,
        .packed = type->size <= PFI_MOST_PACKED_BYTES || nominal <= PFI_MOST_PACKED_BYTES,
        .type = type,
    };
}

pfi_column *pfi_overlay_make_column(pf_world *world, uint32_t index, const pfi_type *type) {
    pfi_overlay *overlay = make_overlay(world, index);
    pfi_column *column = pfi_column_of(overlay, type->id);
    if (column || !overlay)
        return column;
    if (pfi_world_hold(world, type) != PF_OK ||
        PFI_RESERVE(world->allocator, &overlay->columns, 1) != PF_OK ||
        pfi_holders_add(world, type->id, index / PFI_LANES) != PF_OK)
        return NULL;
    column = overlay->columns.items + overlay->columns.count++;
    for (; column > overlay->columns.items && column[-1].id > type->id; column--)
        column[0] = column[-1];
    *column = pfi_empty_column(type);
    return column;
}

void pfi_overlay_free(pf_world *world, pfi_page *page) {
    pfi_overlay *overlay = page->overlay;
    if (!overlay)
        return;
    for (size_t i = 0; i < overlay->columns.count; i++)
        pfi_release(world->allocator, overlay->columns.items[i].data);
    page->overlay = NULL;
    pfi_release(world->allocator, overlay->columns.items);
    pfi_release(world->allocator, overlay->links);
    pfi_release(world->allocator, overlay->extras);
    pfi_release(world->allocator, overlay->owners);
    pfi_release(world->allocator, overlay);
}

static bool extras_used(const pfi_overlay *overlay) {
    for (size_t lane = 0; overlay->extras && lane < PFI_LANES; lane++)
        if (overlay->extras[lane].first || overlay->extras[lane].groups ||
            overlay->extras[lane].binding || (overlay->owners && overlay->owners[lane].holder))
            return true;
    return overlay->renamed != 0;
}

void pfi_overlay_trim(pf_world *world, pfi_page *page) {
    pfi_overlay *overlay = page->overlay;
    if (!overlay)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < overlay->columns.count; i++) {
        const pfi_column *column = &overlay->columns.items[i];
        if (column->added | column->removed | column->replaced)
            overlay->columns.items[kept++] = *column;
        else
            pfi_release(world->allocator, column->data);
    }
    overlay->columns.count = kept;
    if (kept || overlay->moved || overlay->spilled || extras_used(overlay))
        return;
    /* A root that has been detached again may still need its matrix made. */
    if (!(world->propagation.era && (overlay->relinked & page->chunk->live)))
        pfi_overlay_free(world, page);
}

size_t pfi_overlay_size(const pfi_overlay *overlay) {
    if (!overlay)
        return 0;
    size_t size = sizeof *overlay + overlay->columns.capacity * sizeof(pfi_column);
    size += overlay->links ? PFI_LANES * sizeof(pfi_links) : 0;
    size += overlay->extras ? PFI_LANES * sizeof(pfi_extra) : 0;
    size += overlay->owners ? PFI_LANES * sizeof(pfi_owner) : 0;
    for (size_t i = 0; i < overlay->columns.count; i++) {
        const pfi_column *column = &overlay->columns.items[i];
        size += column->data ? pfi_column_size(column) : 0;
        size +=
            pfi_column_packed(column) ? 0 : (size_t)pfi_bit_count(column->added) * column->size;
    }
    return size;
}
