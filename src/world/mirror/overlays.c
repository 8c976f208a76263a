/* Mirroring overlays. A page keeps the parts that it has, emptied if the source has none. */
#include "world/mirror/steps.h"

static const pfi_overlay no_overlay;
static const pfi_column no_column;

static const pfi_overlay *source_overlay(const pfi_mirror *mirror, uint32_t page) {
    const pfi_overlay *overlay = pfi_source_page(mirror, page)->overlay;
    return overlay ? overlay : &no_overlay;
}

/* The lanes in which a column stays as it is. */
static uint64_t kept_lanes(const pfi_mirror *mirror, uint32_t page, pf_type type) {
    return pfi_hooks_of(mirror->to, type)->excluded ? pfi_lasting_lanes(mirror, page) : 0;
}

static void relocate_cells(pfi_relocation *values, const pfi_column *column, uint64_t lanes) {
    for (; (column->type->holds & PFI_HOLDS_MEMORY) && lanes; lanes &= lanes - 1)
        pfi_relocate(values, column->type, pfi_column_cell(column, pfi_lowest_bit(lanes)));
}

static pf_status prepare_column(pfi_mirror *mirror, uint32_t page, const pfi_column *source) {
    pf_world *to = mirror->to;
    pfi_column *column = pfi_overlay_make_column(to, page * PFI_LANES, source->type);
    if (!column)
        return pfi_failure();
    if (source->added && !column->data &&
        !(column->data = pfi_allocate(to->allocator, pfi_column_size(column))))
        return PF_ERROR_MEMORY;
    relocate_cells(&mirror->values, source, source->added);
    if (pfi_column_packed(column))
        return PF_OK;
    for (uint64_t lanes = source->added & ~column->added & ~kept_lanes(mirror, page, column->id);
         lanes; lanes &= lanes - 1) {
        pfi_spare_cell *cell = pfi_large_cell_take(to, column->size);
        if (!cell)
            return PF_ERROR_MEMORY;
        *cell = (pfi_spare_cell){.size = column->size};
        *mirror->cells_end = cell;
        mirror->cells_end = &cell->next;
    }
    return PF_OK;
}

/* `extras` are the source's, or their copy. */
static void relocate_extras(pfi_relocation *values, pfi_extra *extras) {
    for (pfi_extra *extra = extras; extra < extras + PFI_LANES; extra++) {
        if (pfi_string_counted(extra->name))
            pfi_relocate_string(values, &extra->name);
        size_t size = extra->binding ? pfi_binding_size(extra->binding->blueprint) : 0;
        void *room = size ? pfi_relocation_take(values, size) : NULL;
        if (room) {
            extra->binding = memcpy(room, extra->binding, size);
            pfi_blueprint_retain(extra->binding->blueprint);
        }
        if (values->room)
            extra->groups = NULL;
    }
}

pf_status pfi_overlays_prepare(pfi_mirror *mirror) {
    for (uint32_t page = 1; page < mirror->from->pages_used; page++) {
        const pfi_overlay *source = mirror->from->pages[page].overlay;
        if (!source || !mirror->from->pages[page].chunk->live)
            continue;
        if (source->links)
            PFI_TRY(pfi_reserve_links(mirror->to, page * PFI_LANES));
        if (source->owners)
            PFI_TRY(pfi_overlay_make_owners(mirror->to, page * PFI_LANES));
        if (source->extras) {
            PFI_TRY(pfi_reserve_extra(mirror->to, page * PFI_LANES));
            relocate_extras(&mirror->values, source->extras);
        }
        for (size_t i = 0; i < source->columns.count; i++)
            if (source->columns.items[i].added | source->columns.items[i].removed)
                PFI_TRY(prepare_column(mirror, page, &source->columns.items[i]));
    }
    return PF_OK;
}

void pfi_overlays_release(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    for (uint32_t page = 1; page < to->pages_used; page++) {
        pfi_overlay *overlay = to->pages[page].overlay;
        for (size_t i = 0; overlay && i < overlay->columns.count; i++) {
            const pfi_column *column = &overlay->columns.items[i];
            uint64_t lanes = column->type->holds & PFI_HOLDS_MEMORY ? column->added : 0;
            for (lanes &= lanes ? ~kept_lanes(mirror, page, column->id) : 0; lanes;
                 lanes &= lanes - 1)
                pfi_value_release(&to->heap, column->type,
                                  pfi_column_cell(column, pfi_lowest_bit(lanes)));
        }
        for (size_t lane = 0; overlay && overlay->extras && lane < PFI_LANES; lane++) {
            pfi_string_release(&overlay->extras[lane].name);
            if (overlay->extras[lane].binding)
                pfi_binding_free(to, overlay->extras[lane].binding);
        }
    }
}

static void copy_column(pfi_mirror *mirror, uint32_t page, pfi_column *column,
                        const pfi_column *source) {
    uint64_t kept = kept_lanes(mirror, page, column->id), copied = source->added & ~kept;
    bool packed = pfi_column_packed(column);
    for (uint64_t lanes = packed ? 0 : (column->added & ~kept) ^ copied; lanes;
         lanes &= lanes - 1) {
        void **cell = pfi_column_pointer(column, pfi_lowest_bit(lanes));
        if (column->added & lanes & (0 - lanes)) {
            pfi_large_cell_spare(mirror->to, *cell, column->size);
        } else {
            *cell = mirror->cells;
            mirror->cells = mirror->cells->next;
        }
    }
    if (packed && copied && !kept)
        memcpy(column->data, source->data, pfi_column_size(column));
    else
        for (uint64_t lanes = copied; lanes; lanes &= lanes - 1)
            memcpy(pfi_column_cell(column, pfi_lowest_bit(lanes)),
                   pfi_column_cell(source, pfi_lowest_bit(lanes)), column->size);
    column->added = (column->added & kept) | copied;
    column->removed = (column->removed & kept) | (source->removed & ~kept);
    column->replaced = source->replaced;
    relocate_cells(&mirror->values, column, copied);
}

static void copy_overlay(pfi_mirror *mirror, uint32_t page, pfi_overlay *overlay) {
    const pfi_overlay *source = source_overlay(mirror, page);
    for (size_t i = 0; i < overlay->columns.count; i++) {
        pfi_column *column = &overlay->columns.items[i];
        const pfi_column *model = pfi_column_of(source, column->id);
        copy_column(mirror, page, column, model ? model : &no_column);
    }
    /* An object that goes back to its layout's place has no bit of its own to tell matrices. */
    pfi_chunk *chunk = mirror->to->pages[page].chunk;
    if (overlay->moved & ~source->moved) {
        chunk->era = pfi_world_era(mirror->to);
        chunk->older = 0;
    }
    overlay->relinked |= source->moved;
    overlay->moved = source->moved;
    overlay->spilled = source->spilled;
    overlay->renamed = source->renamed;
    if (overlay->links && source->links)
        memcpy(overlay->links, source->links, PFI_LANES * sizeof(pfi_links));
    if (overlay->owners && source->owners)
        memcpy(overlay->owners, source->owners, PFI_LANES * sizeof(pfi_owner));
    else if (overlay->owners)
        memset(overlay->owners, 0, PFI_LANES * sizeof(pfi_owner));
    if (overlay->extras && source->extras) {
        memcpy(overlay->extras, source->extras, PFI_LANES * sizeof(pfi_extra));
        relocate_extras(&mirror->values, overlay->extras);
    } else if (overlay->extras) {
        memset(overlay->extras, 0, PFI_LANES * sizeof(pfi_extra));
    }
}

void pfi_overlays_copy(pfi_mirror *mirror) {
    for (uint32_t page = 1; page < mirror->to->page_count; page++)
        if (mirror->to->pages[page].overlay)
            copy_overlay(mirror, page, mirror->to->pages[page].overlay);
}

void pfi_overlays_mark_kept(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    for (uint32_t page = 1; to->hooks.count && page < to->pages_used; page++) {
        const pfi_overlay *overlay = to->pages[page].overlay;
        for (size_t i = 0; overlay && i < overlay->columns.count; i++) {
            const pfi_column *column = &overlay->columns.items[i];
            uint64_t lanes = column->added | column->removed;
            if (lanes && pfi_hooks_of(to, column->id)->excluded)
                to->pages[page].chunk->edited |= to->pages[page].chunk->shift ? lanes : 1;
        }
    }
}
