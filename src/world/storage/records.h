/* How a world stores its objects.
 *
 * A handle is a generation and an index. The index picks a page of 64 lanes, and the page a chunk,
 * which holds up to 64 instance slots of one layout. An instance that nobody has edited is
 * described by its layout alone; edits lie over that, in its pages. Inside src/world an object is
 * mostly its index, and 0 is none. */
#ifndef PFI_WORLD_H
#define PFI_WORLD_H

#include "world/storage/access.h"
#include "world/layouts/blueprint.h"

#include <prefab/hooks.h>

typedef struct pfi_chunk {
    /* A bit for each slot. */
    uint64_t live, free;
    uint64_t edited; /* its structure or activity is not its layout's */
    uint8_t *data;
    const pfi_layout *layout;
    uint32_t first; /* the index of slot 0's root */
    uint32_t stride, node_count;
    uint8_t shift, slot_mask, capacity;
    struct pfi_pool *pool;
    struct pfi_chunk *next_open;
    uint64_t era; /* the world's, when a slot was last taken */

    uint64_t grouped; /* one of its objects has joined a group */
    uint64_t unborn;  /* its create hooks have not all run */
    uint64_t cloned;  /* its layout's components have been through their clone hooks */
    uint64_t resting; /* given up, and not yet free */
    uint64_t older;   /* taken before `era`: in eras[slot], and in `older_era` at the latest */
    uint64_t older_era, *eras;
    struct pfi_chunk *next;
    void *block;
    uint32_t generations[PFI_LANES]; /* of a slot's occupant, or its next one */
    uint32_t dead_counts[PFI_LANES];
} pfi_chunk;

/* The chunks whose instances share a layout and a blueprint. */
typedef struct pfi_pool {
    pfi_chunk *open; /* those with a free slot */
    size_t free_slots;
    pfi_layout *layout;
    /* What its instances came from, and whose strings they share; null for other hierarchies. */
    pf_blueprint *blueprint;
    uint32_t stride;
    uint32_t hooks; /* the kinds that its layout's types have */
    uint32_t pins;  /* while above 0, it is kept even when empty */
    size_t capacity;
    pfi_chunk *chunks;
    struct pfi_pool *next;
} pfi_pool;

typedef struct pfi_page {
    pfi_chunk *chunk;
    struct pfi_overlay *overlay;
    /* A bit for each lane. They are here, and not in the overlay, so that destroying and
     * deactivating need no memory. The last two say that the layout's flag is reversed. */
    uint64_t dead, flipped_active, flipped_dormant;
    uint64_t touched_active; /* its active flag is the game's own */
    uint64_t ended; /* its destroy hooks have begun, and those of its subtree are not all done */
    /* In the first page of a free range: the generation to go on from, and the next such range. */
    uint32_t generation, next_free;
} pfi_page;

#define PFI_QUARANTINE_ENTRIES 256U
#define PFI_QUARANTINE_BYTES (1U << 20)

/* A chunk's slot; or with a `slot` of PFI_LANES, a large added component. */
typedef struct pfi_remains {
    void *memory;
    uint32_t slot, size;
} pfi_remains;

/* What was last given up, which a loop may still hold rows of. It is a ring, oldest first. */
typedef struct pfi_quarantine {
    uint32_t first, end; /* they only rise, and wrap */
    size_t bytes;
    pfi_remains entries[PFI_QUARANTINE_ENTRIES];
} pfi_quarantine;

#define PFI_DEPARTURES 256U

/* Where an object was when it left its parent, for a walk that goes on from it. */
typedef struct pfi_departure {
    pf_object object, parent;
    uint32_t next;
    bool attached; /* it went on to another place */
} pfi_departure;

#define PFI_RANGE_ORDERS 27
#define PFI_MAX_HOOK_DEPTH 256

/* A pointer to a world that becomes null when the world ends. */
typedef struct pfi_tether {
    pf_world *world;
    struct pfi_tether *next;
} pfi_tether;

struct pf_world {
    pfi_page *pages;
    size_t page_count;
    size_t count, max_objects;
    uint32_t frozen; /* callbacks in progress that may not change structure */
    /* A query visits what was made before it began, and the world keeps no other trace of it.
     * This is 0 until the first query, and odd from any query until the next spawn. */
    atomic_uint_least64_t era;
    pfi_registry *registry;
    const pf_allocator *allocator;

    pfi_schema *schema;
    uint64_t epoch; /* the registry's, when the schema was taken */
    pfi_heap heap;
    PFI_ARRAY(uint8_t) held; /* by type: its memory layout is fixed for this world */

    /* Its slots' first generation. Worlds start far apart, so none takes another's handles. */
    uint32_t mark;
    size_t page_capacity;
    uint32_t free_ranges[PFI_RANGE_ORDERS]; /* by the logarithm of their page count */
    pfi_pool *pools;
    pfi_table pool_table;
    size_t sweep_at; /* the number of pools at which the empty ones are next freed */
    pfi_pool *bare;  /* for objects made by hand */

    void *user;
    PFI_ARRAY(struct pfi_listeners) hooks; /* by type */
    uint32_t hook_kinds;
    struct pfi_birth *births;   /* create hooks in progress, innermost first */
    struct pfi_change *changes; /* changed hooks in progress, innermost first */
    uint32_t hook_depth;        /* how many there are of both */
    bool runaway;               /* they have reached their limit since the outermost began */
    bool sealed;                /* so the one in progress may cause no other; it is frozen too */
    uint32_t ending_index;      /* whose destroy hook is in progress; these never nest */
    pf_type ending_type;

    PFI_ARRAY(struct pfi_touched_page *) touches; /* by page; null for one without marks */
    pfi_tether *tethers;
    pfi_table groups;
    uint64_t joins; /* how many there have been */
    pfi_schedule schedule;
    pfi_chunk vacant; /* of every page that has no other */
    pfi_quarantine quarantine;
    uint64_t departure_count;
    pfi_departure departures[PFI_DEPARTURES]; /* a ring of the latest */
};

pf_status pfi_world_init(pf_world *world, pfi_registry *registry, const pf_world_desc *desc);
/* Destroys what is left, and frees all but `world` itself. */
void pfi_world_free(pf_world *world);
/* The world is idle. */
void pfi_world_trim(pf_world *world);

void pfi_world_take_schema(pf_world *world);

/* Takes the store's current schema, unless a frozen callback is running. So a call that may run
 * one does this first. */
PFI_INLINE void pfi_world_sync(pf_world *world) {
    if (PFI_UNLIKELY(world->epoch !=
                     atomic_load_explicit(&world->registry->epoch, memory_order_relaxed)) &&
        !world->frozen)
        pfi_world_take_schema(world);
}

/* Fixes the type's memory layout. PF_ERROR_BUSY if a load on another thread has just changed it.
 */
pf_status pfi_world_hold(pf_world *world, const pfi_type *type);

PFI_INLINE pf_status pfi_world_check_given(const pf_world *world) {
    return PFI_LIKELY(world) ? PF_OK : PFI_FAIL_NULL("the world");
}

/* For a call that sets a value and then runs changed hooks. */
PFI_INLINE pf_status pfi_world_check_unsealed(const pf_world *world) {
    if (PFI_UNLIKELY(world->sealed))
        return PFI_FAIL(PF_ERROR_LIMIT, "hooks have caused each other to a depth of %d",
                        PFI_MAX_HOOK_DEPTH);
    return PF_OK;
}

/* Fails for a null world, and where the structure may not change. */
PFI_INLINE pf_status pfi_world_check_thawed(const pf_world *world) {
    PFI_TRY(pfi_world_check_given(world));
    if (PFI_LIKELY(!world->frozen))
        return PF_OK;
    PFI_TRY(pfi_world_check_unsealed(world));
    return PFI_FAIL(PF_ERROR_BUSY, "this hook or callback may not change the world's structure");
}

/* That, and pfi_world_check. */
PFI_INLINE pf_status pfi_world_check_editable(const pf_world *world, pf_object object) {
    PFI_TRY(pfi_world_check_thawed(world));
    return pfi_world_check(world, object);
}

/* Fails also inside a create hook. */
pf_status pfi_world_check_idle(const pf_world *world);

PFI_INLINE uint64_t pfi_world_era(const pf_world *world) {
    return atomic_load_explicit(&world->era, memory_order_relaxed);
}

PFI_INLINE uint32_t pfi_index(pf_object object) {
    return (uint32_t)object.id;
}

PFI_INLINE pfi_page *pfi_page_of(const pf_world *world, uint32_t index) {
    return &world->pages[index >> PFI_LANE_BITS];
}

PFI_INLINE pfi_chunk *pfi_chunk_of(const pf_world *world, uint32_t index) {
    return pfi_page_of(world, index)->chunk;
}

PFI_INLINE uint32_t pfi_slot_of(const pfi_chunk *chunk, uint32_t index) {
    return index & chunk->slot_mask;
}

PFI_INLINE uint64_t pfi_slot_bit(const pfi_chunk *chunk, uint32_t index) {
    return pfi_bit(pfi_slot_of(chunk, index));
}

PFI_INLINE uint32_t pfi_node_of(const pfi_chunk *chunk, uint32_t index) {
    return (index - chunk->first) >> chunk->shift;
}

/* Another node of the same instance. */
PFI_INLINE uint32_t pfi_fellow(const pfi_chunk *chunk, uint32_t index, uint32_t node) {
    return chunk->first + pfi_slot_of(chunk, index) + (node << chunk->shift);
}

PFI_INLINE uint8_t *pfi_slot_data(const pfi_chunk *chunk, uint32_t slot) {
    return chunk->data + (size_t)slot * chunk->stride;
}

PFI_INLINE pf_object pfi_slot_root(const pfi_chunk *chunk, uint32_t slot) {
    return (pf_object){(uint64_t)chunk->generations[slot] << 32 | (chunk->first + slot)};
}

PFI_INLINE pf_object pfi_handle(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return (pf_object){(uint64_t)chunk->generations[pfi_slot_of(chunk, index)] << 32 | index};
}

/* The chunk of a live object, or null. */
PFI_INLINE pfi_chunk *pfi_live_chunk(const pf_world *world, pf_object object) {
    uint32_t index = pfi_index(object);
    if (PFI_UNLIKELY(index >> PFI_LANE_BITS >= world->page_count))
        return NULL;
    const pfi_page *page = pfi_page_of(world, index);
    pfi_chunk *chunk = page->chunk;
    uint32_t slot = pfi_slot_of(chunk, index);
    if (PFI_UNLIKELY(chunk->generations[slot] != object.id >> 32 || !(chunk->live >> slot & 1) ||
                     pfi_node_of(chunk, index) >= chunk->node_count ||
                     (page->dead & pfi_bit(index))))
        return NULL;
    return chunk;
}

/* Whether the object is the root of an instance that its layout describes in full. */
PFI_INLINE bool pfi_is_plain_root(const pfi_chunk *chunk, uint32_t index) {
    return pfi_node_of(chunk, index) == 0 && !(chunk->edited & pfi_slot_bit(chunk, index));
}

PFI_INLINE void pfi_mark_edited(const pf_world *world, uint32_t index) {
    pfi_chunk *chunk = pfi_chunk_of(world, index);
    chunk->edited |= pfi_slot_bit(chunk, index);
}

#endif
