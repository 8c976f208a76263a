/* A world's checksum: a sum of one mixed term for each object, component, membership and
 * instruction, each with its object's handle. So they can be taken in the order that is fastest,
 * and where the world keeps them makes no difference. */
#include "world/checksum/digest.h"

#include <prefab/checksum.h>

/* These keep the kinds of term apart. */
#define OF_OBJECT 0x243F6A8885A308D3U
#define OF_MEMBERSHIP 0x13198A2E03707344U
#define OF_INSTRUCTION 0xA4093822299F31D0U

/* As pfi_unmarked, for the object at `index` in that slot. */
PFI_INLINE uint64_t salt_in(uint32_t mark, const pfi_chunk *chunk, uint32_t slot, uint32_t index) {
    return ((uint64_t)(chunk->generations[slot] - mark) << 32 | index) * PFI_DIGEST_STEP;
}

PFI_INLINE uint64_t salt_of(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return salt_in(world->mark, chunk, pfi_slot_of(chunk, index), index);
}

/* All that there is to an object itself. Its parent and its next sibling count by how far their
 * indexes are from its own, which is the same in every instance of a layout; 0 is none. */
static uint64_t shape_of(pfi_text name, bool active, uint32_t to_parent, uint32_t to_next) {
    return pfi_mix(pfi_mix(OF_OBJECT + ((uint64_t)to_parent << 32 | to_next)) +
                   pfi_digest_text(name) + active);
}

static uint32_t distance(const pfi_layout *layout, const pfi_node *from, uint32_t to) {
    return to == PFI_NO_NODE ? 0 : (layout->nodes[to].place - from->place) << layout->shift;
}

static uint64_t shape_at(const pfi_layout *layout, uint32_t place) {
    const pfi_node *node = &layout->nodes[layout->placed[place]];
    return shape_of(node->name, node->active, distance(layout, node, node->parent),
                    distance(layout, node, node->next));
}

static uint64_t sum_edited(const pf_world *world, uint32_t first, uint64_t lanes) {
    uint64_t sum = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t index = first + pfi_lowest_bit(lanes);
        uint32_t parent = pfi_parent(world, index), next = pfi_next_sibling(world, index);
        while (next && pfi_is_hidden(world, next))
            next = pfi_next_sibling(world, next);
        sum += pfi_mix(salt_of(world, index) +
                       shape_of(pfi_object_name(world, index), pfi_is_active(world, index),
                                parent ? parent - index : 0, next ? next - index : 0));
    }
    return sum;
}

static uint64_t sum_memberships(const pf_world *world, uint32_t first, uint64_t lanes) {
    uint64_t sum = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t index = first + pfi_lowest_bit(lanes);
        uint64_t digest = OF_MEMBERSHIP + salt_of(world, index);
        for (pfi_member_of each = {0}; pfi_groups_next(world, index, &each); sum += digest)
            digest = pfi_mix(digest + pfi_digest_text(each.group) + pfi_index(each.previous));
    }
    return sum;
}

/* The lanes whose shape may not be their layout's. Any edit sets a slot's bit, so in a tall one,
 * where that stands for thousands of objects, each is looked at. */
static uint64_t reshaped_lanes(const pf_world *world, uint32_t first, uint64_t lanes) {
    const pfi_page *page = pfi_page_of(world, first);
    const pfi_chunk *chunk = page->chunk;
    uint64_t reshaped = page->flipped_active;
    if (page->overlay)
        reshaped |= page->overlay->moved | page->overlay->renamed;
    if (chunk->shift || !chunk->edited)
        return lanes & (reshaped | chunk->edited);
    for (uint64_t rest = lanes & ~reshaped; rest; rest &= rest - 1) {
        uint32_t index = first + pfi_lowest_bit(rest);
        uint32_t next = pfi_layout_node_of(world, index)->next;
        if (next == PFI_NO_NODE ? pfi_next_sibling(world, index) != 0
                                : !pfi_is_home(world, pfi_index_of_node(chunk, index, next)))
            reshaped |= pfi_bit(index);
    }
    return lanes & reshaped;
}

/* `shapes` are the layout's: one for a wide page, and for each lane of a tall one, with
 * what the lane adds to the first one's salt. */
static uint64_t sum_page(const pf_world *world, uint32_t first, const uint64_t *shapes) {
    const pfi_page *page = pfi_page_of(world, first);
    const pfi_chunk *chunk = page->chunk;
    uint64_t lanes = pfi_shown_lanes(page), reshaped = reshaped_lanes(world, first, lanes);
    uint64_t sum = sum_edited(world, first, reshaped);
    if (chunk->grouped && pfi_extra_of(world, first))
        sum += sum_memberships(world, first, chunk->shift ? lanes & chunk->grouped : lanes);
    lanes ^= reshaped;
    if (chunk->shift) {
        for (; lanes; lanes &= lanes - 1) {
            uint32_t lane = pfi_lowest_bit(lanes);
            sum += pfi_mix(salt_in(world->mark, chunk, lane, first + lane) + shapes[0]);
        }
        return sum;
    }
    /* A whole page, and then less what does not belong: mostly nothing. */
    uint64_t salt = salt_of(world, first);
    PFI_UNROLLED
    for (size_t lane = 0; lane < PFI_LANES; lane++)
        sum += pfi_mix(salt + shapes[lane]);
    for (lanes = ~lanes; lanes; lanes &= lanes - 1)
        sum -= pfi_mix(salt + shapes[pfi_lowest_bit(lanes)]);
    return sum;
}

static uint64_t sum_objects(const pf_world *world, const pfi_pool *pool) {
    const pfi_layout *layout = pool->layout;
    uint32_t places = layout->shift ? 1 : PFI_LANES;
    uint64_t sum = 0, shapes[PFI_LANES] = {0};
    for (uint32_t page = 0; page < pfi_layout_page_count(layout); page++) {
        for (uint32_t i = 0; i < places && page * places + i < layout->node_count; i++)
            shapes[i] = shape_at(layout, page * places + i) + i * PFI_DIGEST_STEP;
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            if (chunk->live)
                sum += sum_page(world, chunk->first + page * PFI_LANES, shapes);
    }
    return sum;
}

/* These two list the `lanes` of a band. */
static size_t gather_wide(const pf_world *world, uint32_t first, const pfi_band *band,
                          uint64_t lanes, uint64_t constant, pfi_digest_batch *restrict rows) {
    const pfi_chunk *chunk = pfi_chunk_of(world, first);
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes);
        rows->values[count] = pfi_slot_data(chunk, lane) + band->offset;
        rows->digests[count++] = constant + salt_in(world->mark, chunk, lane, first + lane);
    }
    return count;
}

static size_t gather_tall(const pf_world *world, uint32_t first, const pfi_band *band,
                          uint64_t lanes, uint64_t constant, pfi_digest_batch *restrict rows) {
    const uint8_t *value = pfi_chunk_of(world, first)->data + band->offset;
    uint64_t digest = constant + salt_of(world, first);
    if (lanes == UINT64_MAX) {
        PFI_UNROLLED
        for (size_t lane = 0; lane < PFI_LANES; lane++) {
            /* The next page's follow these. */
            PFI_PREFETCH(value + (PFI_LANES + lane) * band->size);
            rows->values[lane] = value + lane * band->size;
            rows->digests[lane] = digest + lane * PFI_DIGEST_STEP;
        }
        return PFI_LANES;
    }
    size_t count = 0;
    for (uint64_t rest = band->lanes; rest; rest &= rest - 1, value += band->size) {
        uint32_t lane = pfi_lowest_bit(rest);
        rows->values[count] = value;
        rows->digests[count] = digest + lane * PFI_DIGEST_STEP;
        count += lanes >> lane & 1;
    }
    return count;
}

/* Lists the page's components of one type. Each digest starts as its salt and `constant`. */
static void gather(const pf_world *world, uint32_t first, pf_type type, uint64_t constant,
                   pfi_digest_batch *rows) {
    const pfi_page *page = pfi_page_of(world, first);
    uint64_t shown = pfi_shown_lanes(page);
    const pfi_band *band = shown ? pfi_band_of(page->chunk, first, type) : NULL;
    const pfi_column *column = pfi_column_of(page->overlay, type);
    uint64_t lanes = band ? shown & band->lanes & ~(column ? column->removed : 0) : 0;
    size_t count = !lanes               ? 0
                   : page->chunk->shift ? gather_wide(world, first, band, lanes, constant, rows)
                                        : gather_tall(world, first, band, lanes, constant, rows);
    for (lanes = column ? shown & column->added : 0; lanes; lanes &= lanes - 1) {
        uint32_t index = first + pfi_lowest_bit(lanes);
        rows->values[count] = pfi_column_cell(column, index);
        rows->digests[count++] = constant + salt_of(world, index);
    }
    rows->count = (uint32_t)count;
}

static uint64_t sum_components(pfi_digester *self, const pfi_type *type) {
    const pfi_page_set *holders = &self->world->holders.items[type->id];
    pfi_digest_plan plan;
    pfi_digest_batch rows;
    pfi_digest_plan_make(&plan, type);
    uint64_t sum = 0;
    for (size_t i = 0; i < holders->count; i++) {
        for (uint64_t pages = holders->items[i].pages; pages; pages &= pages - 1) {
            uint32_t page = holders->items[i].number * 64 + pfi_lowest_bit(pages);
            gather(self->world, page * PFI_LANES, type->id, plan.constant, &rows);
            sum += rows.count ? pfi_digest_rows(self, &plan, &rows) : 0;
        }
    }
    return sum;
}

static uint64_t digest_instructions(pfi_digester *self, pf_object object) {
    uint64_t digest = OF_INSTRUCTION + salt_of(self->world, pfi_index(object));
    for (pfi_scheduled each = {0}; pfi_schedule_next(self->world, object, &each);) {
        float left = pfi_time_left(&each);
        const pfi_type *type = pfi_newest_type(self->schema, each.type);
        uint64_t key = pfi_mix(pfi_digest_text(pfi_text_of(each.path)) + pfi_type_form(type));
        digest = pfi_mix(digest + pfi_load32(&left));
        digest = pfi_mix(digest + key + pfi_digest_value(self, type, key, each.value));
    }
    return digest;
}

uint64_t pf_world_checksum(pf_world *world) {
    if (pfi_world_check_exclusive(world) != PF_OK)
        return 0;
    /* Names are the store's present ones, whether or not the world has noticed a reload. */
    pfi_schema *schema = pfi_world_newest_schema(world, NULL);
    pfi_digester self = {.world = world, .schema = schema};
    uint64_t sum = OF_OBJECT;
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        sum += sum_objects(world, pool);
    for (pf_type id = 1; id < world->holders.count; id++) {
        const pfi_type *type = pfi_schema_type(schema, id);
        if (type && world->holders.items[id].count && !pfi_hooks_of(world, id)->excluded)
            sum += sum_components(&self, type);
    }
    pf_object owner;
    for (size_t position = 0; (owner = pfi_schedule_next_owner(world, &position)).id;)
        if (pfi_live_chunk(world, owner) && !pfi_is_hidden(world, pfi_index(owner)))
            sum += digest_instructions(&self, owner);
    pfi_schema_release(schema);
    return sum;
}
