/* A world's life, its view of the store's types, and the checks that every call starts with. */
#include "world/objects/binding.h"
#include "world/storage/chunk.h"
#include "world/objects/objects.h"
#include "world/storage/node.h"
#include "world/storage/storage.h"
#include "world/objects/touched.h"

#define DEFAULT_MAX_OBJECTS 100000000U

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
        .registry = registry,
        .allocator = &registry->allocator,
        .heap = {.allocator = &registry->allocator},
        .user = desc ? desc->user : NULL,
        .max_objects = desc && desc->max_objects ? desc->max_objects : DEFAULT_MAX_OBJECTS,
    };
    /* Page 0 stays vacant, so that index 0 is no object. */
    PFI_TRY(pfi_pages_append(world, 1));
    pfi_world_sync(world);
    return PF_OK;
}

void pfi_world_free(pf_world *world) {
    for (pfi_tether *tether = world->tethers; tether; tether = tether->next)
        tether->world = NULL;
    for (uint32_t root = pfi_next_root(world, 0); root; root = pfi_next_root(world, root))
        (void)pf_destroy(world, pfi_handle(world, root));
    pfi_schedule_free(world);
    pfi_touches_trim(world);
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pool->pins = 0;
    pfi_pools_sweep(world, true);
    for (pf_type type = 0; type < world->held.count; type++)
        if (world->held.items[type])
            pfi_registry_let_go(world->registry, type);
    pfi_heap_bequeath(&world->heap);
    pfi_schema_release(world->schema);
    pfi_table_free(world->allocator, &world->pool_table);
    pfi_table_free(world->allocator, &world->groups);
    pfi_release(world->allocator, world->held.items);
    pfi_hooks_free(world);
    pfi_release(world->allocator, world->pages);
}

void pfi_world_take_schema(pf_world *world) {
    world->epoch = atomic_load_explicit(&world->registry->epoch, memory_order_acquire);
    pfi_schema *schema = pfi_registry_current(world->registry);
    pfi_schema_release(world->schema);
    world->heap.schema = world->schema = schema;
}

pf_status pfi_world_hold(pf_world *world, const pfi_type *type) {
    while (world->held.count <= type->id)
        PFI_TRY(PFI_PUSH(world->allocator, &world->held, 0));
    if (!world->held.items[type->id])
        PFI_TRY(pfi_registry_hold(world->registry, type));
    world->held.items[type->id] = 1;
    return PF_OK;
}

/* In `held`, while it is found out which types still are. */
#define IN_USE 2

static void mark_in_use(uint8_t *held, const pfi_layout *layout) {
    for (size_t i = 0; i < layout->types.count; i++)
        held[layout->types.items[i]->id] = IN_USE;
}

static void let_go_of_unused_types(pf_world *world) {
    uint8_t *held = world->held.items;
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        mark_in_use(held, pool->layout);
    for (const pfi_page *page = world->pages; page < world->pages + world->page_count; page++) {
        const pfi_overlay *overlay = page->overlay;
        for (size_t i = 0; overlay && i < overlay->columns.count; i++)
            held[overlay->columns.items[i].id] = IN_USE;
        /* An instance is compared with its prototype, also in components that it has lost. */
        for (size_t lane = 0; overlay && overlay->extras && lane < PFI_LANES; lane++)
            if (overlay->extras[lane].binding)
                mark_in_use(held, overlay->extras[lane].binding->blueprint->layout);
    }
    for (pf_type type = 0; type < world->held.count; type++) {
        if (held[type] && held[type] != IN_USE)
            pfi_registry_let_go(world->registry, type);
        held[type] = held[type] == IN_USE;
    }
}

pf_status pfi_world_check_idle(const pf_world *world) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (world->births)
        return PFI_FAIL(PF_ERROR_BUSY, "this cannot be done inside a hook");
    return PF_OK;
}

void pfi_world_trim(pf_world *world) {
    pfi_pools_sweep(world, true);
    for (pfi_page *page = world->pages; page < world->pages + world->page_count; page++)
        pfi_overlay_trim(world, page);
    pfi_touches_trim(world);
    let_go_of_unused_types(world);
}

static size_t pinned_bytes(const pf_world *world, const pfi_chunk *chunk, uint32_t slot) {
    const pfi_layout *layout = chunk->layout;
    size_t size = 0;
    for (uint32_t node = 0; chunk->dead_counts[slot] && node < layout->node_count; node++) {
        uint32_t index = pfi_fellow(chunk, slot, node);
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
    memory.slot_bytes = world->page_capacity * sizeof(pfi_page);
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next) {
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next) {
            memory.slot_bytes += pfi_chunk_size(pool, chunk->capacity);
            memory.used_bytes += (size_t)pfi_bit_count(chunk->live) * chunk->stride;
            for (uint64_t slots = chunk->edited; slots; slots &= slots - 1)
                memory.pinned_bytes += pinned_bytes(world, chunk, pfi_lowest_bit(slots));
        }
    }
    for (const pfi_page *page = world->pages; page < world->pages + world->page_count; page++)
        memory.overlay_bytes += pfi_overlay_size(page->overlay);
    memory.overlay_bytes += pfi_touches_size(world);
    return memory;
}

size_t pf_world_count(const pf_world *world) {
    return pfi_world_check_given(world) == PF_OK ? world->count : 0;
}

pf_status pfi_world_check(const pf_world *world, pf_object object) {
    if (!world)
        return PFI_FAIL_NULL("the world");
    if (pfi_live_chunk(world, object))
        return PF_OK;
    if (!object.id)
        return PFI_FAIL(PF_ERROR_STALE, "the object is null");
    if (object.id >> 32 == 0)
        return PFI_FAIL(PF_ERROR_STALE, "handle %#llx is no world's: is it a blueprint's?",
                        (unsigned long long)object.id);
    return PFI_FAIL(PF_ERROR_STALE,
                    "stale handle %#llx: the object was destroyed, or is another world's",
                    (unsigned long long)object.id);
}

pfi_heap *pfi_world_heap(pf_world *world) {
    pfi_world_sync(world);
    return &world->heap;
}

const pf_log *pfi_world_log(const pf_world *world) {
    return &world->registry->log;
}

pfi_schedule *pfi_world_schedule(const pf_world *world) {
    return (pfi_schedule *)&world->schedule;
}
