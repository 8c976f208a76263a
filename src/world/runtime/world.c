/* A world's beginning and end, and trimming and measuring its memory. */
#include "world/runtime/runtime.h"

#define DEFAULT_MAX_OBJECTS 100000000U
#define WORTH_RETURNING (1U << 20)

/* Steps of the golden ratio spread any run of worlds evenly over the lower half of the
 * generations, which leaves each slot the upper half at least. */
static uint32_t next_mark(void) {
    static atomic_uint_least32_t worlds;
    uint32_t number = atomic_fetch_add_explicit(&worlds, 1, memory_order_relaxed);
    return 1 + (number * 0x4F1BBCDDU & INT32_MAX);
}

pf_status pfi_world_init(pf_world *world, pfi_registry *registry, const pf_world_desc *desc) {
    *world = (pf_world){
        .mark = next_mark(),
        .pages_used = 1,
        .registry = registry,
        .allocator = &registry->allocator,
        .heap = {.allocator = &registry->allocator},
        .user = desc ? desc->user : NULL,
        .max_objects = desc && desc->max_objects ? desc->max_objects : DEFAULT_MAX_OBJECTS,
    };
    /* Page 0 stays vacant, so that index 0 is no object. */
    PFI_TRY(pfi_pages_reach(world, 1));
    pfi_world_sync(world);
    return PF_OK;
}

/* The world is frozen, so that its end has an end. */
static void destroy_all(pf_world *world) {
    pfi_world_sync(world);
    world->frozen++;
    for (uint32_t index = (uint32_t)(world->page_count << PFI_LANE_BITS); index--;) {
        if (!pfi_chunk_of(world, index)->live)
            index &= ~(PFI_LANES - 1);
        else if (pfi_live_chunk(world, pfi_handle(world, index)) && !pfi_parent(world, index))
            pfi_destroy(world, index, PF_CAUSE_WORLD_END);
    }
    world->frozen--;
}

static void cut_tethers(pf_world *world) {
    for (; world->tethers; world->tethers = world->tethers->next)
        world->tethers->world = NULL;
}

void pfi_world_free(pf_world *world) {
    cut_tethers(world);
    destroy_all(world);
    cut_tethers(world); /* those that the hooks tied */
    pfi_schedule_free(world);
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pool->pins = 0;
    pfi_pools_sweep(world, true);
    for (size_t i = 0; i < world->page_count; i++)
        pfi_overlay_free(world, &world->pages[i]);
    pfi_world_trim_bookkeeping(world);
    pfi_release(world->allocator, world->region.block);
    pfi_heap_orphan(&world->heap);
    pfi_schema_release(world->schema);
    pfi_table_free(world->allocator, &world->pool_table);
    pfi_table_free(world->allocator, &world->groups);
    pfi_release(world->allocator, (void *)world->held.items);
    for (size_t i = 0; i < world->hooks.count; i++)
        pfi_release(world->allocator, world->hooks.items[i].sets.items);
    pfi_release(world->allocator, world->hooks.items);
    pfi_release(world->allocator, world->pages);
}

static bool has_type(const pfi_layout *layout, pf_type type) {
    for (size_t i = 0; i < layout->types.count; i++)
        if (layout->types.items[i]->id == type)
            return true;
    return false;
}

static bool is_in_use(const pf_world *world, pf_type type) {
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        if (has_type(pool->layout, type))
            return true;
    for (const pfi_page *page = world->pages; page < world->pages + world->page_count; page++) {
        const pfi_overlay *overlay = page->overlay;
        if (pfi_column_of(overlay, type))
            return true;
        /* An instance is compared with its prototype, also in components that it has lost. */
        for (size_t lane = 0; overlay && overlay->extras && lane < PFI_LANES; lane++)
            if (overlay->extras[lane].binding &&
                has_type(overlay->extras[lane].binding->blueprint->layout, type))
                return true;
    }
    return false;
}

static void let_go_of_unused_types(pf_world *world) {
    for (pf_type type = 0; type < world->held.count; type++) {
        if (!world->held.items[type] || is_in_use(world, type))
            continue;
        pfi_registry_let_go(world->registry, world->held.items[type]);
        world->held.items[type] = NULL;
    }
}

void pfi_world_trim_bookkeeping(pf_world *world) {
    for (pfi_page *page = world->pages; page < world->pages + world->page_count; page++)
        pfi_overlay_trim(world, page);
    pfi_touches_trim(world);
    pfi_holders_trim(world);
    pfi_spares_free(world);
    PFI_ARRAY_FREE(world->allocator, &world->propagation.branches);
    PFI_ARRAY_FREE(world->allocator, &world->doomed);
    let_go_of_unused_types(world);
}

void pfi_world_trim(pf_world *world) {
    size_t before = pf_world_measure(world).slot_bytes;
    pfi_pools_sweep(world, true);
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pfi_pool_trim(pool);
    pfi_world_trim_bookkeeping(world);
    if (before - pf_world_measure(world).slot_bytes >= WORTH_RETURNING)
        pfi_return_freed_memory();
}

static size_t pinned_bytes(const pf_world *world, const pfi_chunk *chunk, uint32_t slot) {
    const pfi_layout *layout = chunk->layout;
    size_t size = 0;
    for (uint32_t node = 0; chunk->dead_counts[slot] && node < layout->node_count; node++) {
        uint32_t index = pfi_index_of_node(chunk, slot, node);
        if (pfi_page_of(world, index)->dead & pfi_bit(index))
            for (uint32_t i = layout->nodes[node].first_cell; i < layout->nodes[node].end_cell;
                 i++)
                size += layout->cells[i].type->size;
    }
    return size;
}

pf_world_memory pf_world_measure(const pf_world *world) {
    pf_world_memory memory = {0};
    if (pfi_world_check_given(world) != PF_OK)
        return memory;
    memory.slot_bytes =
        world->page_capacity * sizeof(pfi_page) + pfi_holders_size(world) + pfi_spares_size(world);
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next) {
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next) {
            memory.slot_bytes += pfi_chunk_size(chunk);
            memory.used_bytes += (size_t)pfi_bit_count(chunk->live) * chunk->stride;
            for (uint64_t slots = chunk->edited; slots; slots &= slots - 1)
                memory.pinned_bytes += pinned_bytes(world, chunk, pfi_lowest_bit(slots));
        }
    }
    for (const pfi_page *page = world->pages; page < world->pages + world->page_count; page++)
        memory.overlay_bytes += pfi_overlay_size(page->overlay);
    memory.overlay_bytes += pfi_touches_size(world) + world->region.size;
    return memory;
}

size_t pf_world_count(const pf_world *world) {
    return pfi_world_check_given(world) == PF_OK ? world->count - pfi_hidden_count(world) : 0;
}
