/* How many objects and bytes each prefab and each type has in a world. */
#include "service/calls/calls.h"

#include <prefab/store.h>

/* A game answers within its frame, so a call stops once it has done about this much. A unit is
 * about 50 instructions. */
#define WORK_OF_A_CALL 14000
#define WORK_OF_A_PAGE 2
#define WORK_OF_A_ROW 70
/* A page adds a row for its pool, and at most one for each lane. */
#define MOST_ROWS (WORK_OF_A_CALL / WORK_OF_A_ROW + 1 + PFI_LANES)

typedef struct share {
    const pf_prefab *prefab;
    size_t objects, bytes;
} share;

typedef struct tally {
    const pf_world *world;
    size_t work, prefab_count, last_prefab, type_count;
    share prefabs[MOST_ROWS];
    share *types; /* by id */
} tally;

static share *share_of(tally *self, const pf_blueprint *blueprint) {
    const pf_prefab *prefab = blueprint ? blueprint->prefab : NULL;
    size_t number = self->prefabs[self->last_prefab].prefab == prefab ? self->last_prefab : 0;
    while (number < self->prefab_count && self->prefabs[number].prefab != prefab)
        number++;
    if (number == self->prefab_count) {
        self->prefabs[self->prefab_count++].prefab = prefab;
        self->work += WORK_OF_A_ROW;
    }
    return &self->prefabs[self->last_prefab = number];
}

static void count_type(tally *self, pf_type id, uint64_t lanes, size_t size) {
    size_t count = pfi_bit_count(lanes);
    self->work++;
    if (!count || !pfi_schema_type(self->world->schema, id))
        return;
    if (!self->types[id].objects) {
        self->type_count++;
        self->work += WORK_OF_A_ROW;
    }
    self->types[id].objects += count;
    self->types[id].bytes += count * size;
}

/* A pool of no prefab may hold instances, such as the clones of an edited one. */
static void count_bound(tally *self, const pfi_chunk *chunk, uint32_t index, share *unbound) {
    uint32_t root = chunk->first + pfi_slot_of(chunk, index);
    const pfi_extra *extra = pfi_extra_of(self->world, root);
    share *own = extra && extra->binding ? share_of(self, extra->binding->blueprint) : unbound;
    self->work++;
    own->objects++;
    if (index == root) {
        unbound->bytes -= chunk->stride;
        own->bytes += chunk->stride;
    }
}

static void count_page(tally *self, uint32_t number) {
    const pfi_page *page = &self->world->pages[number];
    const pfi_chunk *chunk = page->chunk;
    uint32_t first = number * PFI_LANES;
    self->work += WORK_OF_A_PAGE;
    if (chunk == &self->world->vacant)
        return;
    uint64_t live = pfi_live_lanes(page) & ~page->hidden;
    share *own = share_of(self, chunk->pool->blueprint);
    own->bytes +=
        (first == chunk->first ? pfi_chunk_size(chunk) : 0) + pfi_overlay_size(page->overlay);
    if (chunk->pool->blueprint || !pfi_extra_of(self->world, chunk->first))
        own->objects += pfi_bit_count(live);
    else
        for (uint64_t lanes = live; lanes; lanes &= lanes - 1)
            count_bound(self, chunk, first + pfi_lowest_bit(lanes), own);

    const pfi_layout_page *described = &chunk->described[number - chunk->first / PFI_LANES];
    for (size_t i = 0; i < described->band_count; i++) {
        const pfi_band *band = &described->bands[i];
        const pfi_column *column = pfi_column_of(page->overlay, band->id);
        count_type(self, band->id, live & band->lanes & ~(column ? column->removed : 0),
                   band->size);
    }
    for (size_t i = 0; page->overlay && i < page->overlay->columns.count; i++) {
        const pfi_column *column = &page->overlay->columns.items[i];
        count_type(self, column->id, live & column->added, column->size);
    }
}

static void write_share(pfi_writer *out, const char *name, const share *own) {
    msgpack_pack_map(&out->packer, 3);
    pfi_write_text_entry(out, "name", name);
    pfi_write_number_entry(out, "objects", own->objects);
    pfi_write_number_entry(out, "bytes", own->bytes);
}

static pf_status method_usage(pfi_call *call) {
    pfi_served_world *served = NULL;
    uint64_t page = 0;
    PFI_TRY(pfi_take_scan(call, &served, &page));
    const pf_world *world = served->world;
    tally self = {.world = world,
                  .types = pfi_arena_allocate(&call->arena, world->schema->count, sizeof(share))};
    if (!self.types)
        return PF_ERROR_MEMORY;
    while (page < world->page_count && self.work < WORK_OF_A_CALL)
        count_page(&self, (uint32_t)page++);

    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 3);
    pfi_write_word(out, "prefabs");
    msgpack_pack_array(&out->packer, self.prefab_count);
    for (const share *own = self.prefabs; own < self.prefabs + self.prefab_count; own++)
        write_share(out, own->prefab ? pf_prefab_name(own->prefab) : "", own);
    pfi_write_word(out, "types");
    msgpack_pack_array(&out->packer, self.type_count);
    for (pf_type id = 0; id < world->schema->count; id++)
        if (self.types[id].objects)
            write_share(out, pfi_schema_type(world->schema, id)->name.text.data, &self.types[id]);
    pfi_write_cursor(out, served, page < world->page_count, page);
    return PF_OK;
}

const pfi_method pfi_usage_methods[] = {
    {PFI_METHOD(usage, "options", 0, 0), .options = {"world", "cursor"}},
    {.run = NULL},
};
