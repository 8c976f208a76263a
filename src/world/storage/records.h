/* How a world stores its objects.
 *
 * A handle is a generation and an index. The index picks a page of 64 lanes, and the page a chunk,
 * which holds up to 64 instance slots of one layout. An instance that nobody has edited is
 * described by its layout alone; edits lie over that, in its pages. Inside src/world an object is
 * mostly its index, and 0 is none. */
#ifndef PFI_RECORDS_H
#define PFI_RECORDS_H

#include "world/layouts/layouts.h"

#include <prefab/components.h>
#include <prefab/hooks.h>
#include <prefab/world.h>

typedef struct pfi_chunk {
    /* A bit for each slot. */
    uint64_t live, free;
    uint64_t edited; /* its structure or activity is not its layout's */
    uint8_t *data;
    const pfi_layout_page *described; /* its layout's pages */
    uint32_t first;                   /* the index of slot 0's root */
    uint32_t stride, node_count;
    uint8_t shift, slot_mask, capacity;
    bool counted; /* in a snapshot: one of its slots has a counted string */
    uint64_t era; /* the world's, when a slot was last taken */
    const pfi_layout *layout;
    struct pfi_pool *pool;
    struct pfi_chunk *next_open;

    uint64_t grouped; /* one of its objects has joined a group */
    uint64_t unborn;  /* its create hooks have not all run */
    uint64_t cloned;  /* its layout's components have been through their clone hooks */
    uint64_t resting; /* given up, and not yet free */
    uint64_t older;   /* taken before `era`: in eras[slot], and in `older_era` at the latest */
    uint64_t older_era;
    uint64_t *eras;        /* by slot */
    uint32_t *dead_counts; /* by slot, after the eras in their block */
    /* From the first pf_world_propagate on: each slot's matrices by place; after them all, the
     * Transforms that they were made from; and then a bit for each node, for that call's use. */
    pf_matrix *matrices;
    void *matrix_block;
    uint64_t sifted; /* the round of propagation that set those bits */
    struct pfi_chunk *next;
    void *block;
    uint32_t generations[PFI_LANES]; /* of a slot's occupant, or its next one */
} pfi_chunk;

/* The generation of a slot that has used up all others. It is never taken again. */
#define PFI_RETIRED UINT32_MAX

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
    bool closed;    /* another pool of the same kind takes the new instances */
    /* It stands for the stride, which differs between platforms, in all that decides a handle. */
    uint32_t nominal_size;
    uint64_t blocks_hash; /* of the blueprint that it was made for */
    size_t capacity;
    pfi_chunk *chunks;
    struct pfi_pool *next;
} pfi_pool;

typedef struct pfi_links {
    uint32_t parent, previous, next;
    uint32_t departure; /* where in the world's ring its last move is, if it is still there */
} pfi_links;

typedef struct pfi_extra {
    /* Its listed children, which follow those still in their layout's place. */
    uint32_t first, last;
    pf_string name;
    struct pfi_membership *groups;
    struct pfi_binding *binding;
} pfi_extra;

/* Which node of whose binding the root of a nested instance is. */
typedef struct pfi_owner {
    uint32_t holder; /* the object that has the binding; 0 if its slot tells */
    uint32_t node;
} pfi_owner;

/* Larger added components are allocated one by one, so that a sparse column wastes little. */
#define PFI_MOST_PACKED_BYTES 64U

/* One component type, where the page's objects differ from their layout in having it. */
typedef struct pfi_column {
    pf_type id;
    uint32_t size;
    uint32_t nominal_size;
    bool packed; /* one of its sizes is small */
    uint64_t added, removed;
    uint64_t unborn;   /* a plan has put it there, and its create hook has yet to run */
    uint64_t replaced; /* removed during its spawn, so what is there now is not the copy */
    uint8_t *data;     /* for each lane a component, or if those are large a pointer to one */
    const pfi_type *type;
} pfi_column;

/* The edits to one page's objects. Each part is made when it is first needed, and an object's
 * entries are cleared when it is destroyed. */
typedef struct pfi_overlay {
    PFI_ARRAY(pfi_column) columns; /* by rising id */
    /* A bit for each lane. */
    uint64_t moved;   /* `links` has its place, and the layout's is void */
    uint64_t spilled; /* all its children are listed */
    uint64_t renamed;
    uint64_t relinked; /* since its matrix was last made */
    pfi_links *links;
    pfi_extra *extras;
    pfi_owner *owners; /* only beside extras */
} pfi_overlay;

typedef struct pfi_page {
    pfi_chunk *chunk;
    pfi_overlay *overlay;
    /* A bit for each lane. They are here, and not in the overlay, so that destroying and
     * deactivating need no memory. A lane that the layout lacks is dead for good. The last two say
     * that the layout's flag is reversed. */
    uint64_t dead, flipped_active, flipped_dormant;
    uint64_t touched_active; /* its active flag is the game's own */
    uint64_t hidden;         /* it is part of a spawn that has yet to appear */
    union {
        uint64_t ended; /* its destroy hooks have begun, and not all of its subtree's are done */
        /* In the first page of a free range: the generation to go on from, and the next range. */
        struct {
            uint32_t generation, next_free;
        };
    };
} pfi_page;

#define PFI_QUARANTINE_ENTRIES 256U
#define PFI_QUARANTINE_BYTES (1U << 20)

/* Slots of one chunk that were given up in a row; or without `slots`, an added component of a
 * large nominal size, whose memory is null if its column is packed. */
typedef struct pfi_quarantined {
    void *memory;
    uint64_t slots;
    uint32_t count, nominal_size; /* of each */
    uint32_t size;                /* of the component */
} pfi_quarantined;

/* What was last given up, which a loop may still hold rows of. It is a ring, oldest first. */
typedef struct pfi_quarantine {
    uint32_t first, end; /* they only rise, and wrap */
    size_t count, bytes;
    pfi_quarantined entries[PFI_QUARANTINE_ENTRIES];
} pfi_quarantine;

#define PFI_DEPARTURES 256U

/* Where an object was when it left its parent, for a walk that goes on from it. */
typedef struct pfi_departure {
    pf_object object, parent;
    uint32_t next;
    bool attached; /* it went on to another place */
} pfi_departure;

/* A set of pages, as those words of a bit for each page that are not zero, by rising number. */
typedef struct pfi_page_word {
    uint64_t pages;
    uint32_t number;
} pfi_page_word;

typedef PFI_ARRAY(pfi_page_word) pfi_page_set;

/* An object with listed children, whose matrices come after its own. */
typedef struct pfi_branch {
    uint32_t index;
    bool moved; /* its own has changed */
} pfi_branch;

typedef struct pfi_propagation {
    uint64_t era; /* what was there by then has a matrix; 0 before the first */
    uint64_t round;
    PFI_ARRAY(pfi_branch) branches; /* those yet to be followed */
} pfi_propagation;

/* One block for the containers and records that the last restore made. None is freed by itself. */
typedef struct pfi_region {
    void *block;
    size_t size, used;
} pfi_region;

typedef struct pfi_spare_cell {
    struct pfi_spare_cell *next;
    uint32_t size;
} pfi_spare_cell;

/* Memory for restores to come. */
typedef struct pfi_spares {
    PFI_ARRAY(pfi_chunk *) chunks; /* by first page, or null */
    pfi_pool *pools;
    pfi_spare_cell *cells; /* of large added components */
    pfi_region region;
    pfi_table pool_map; /* by the address of the source's */
    PFI_ARRAY(struct pfi_event_record) events;
    PFI_ARRAY(uint8_t) aside;
} pfi_spares;

#define PFI_RANGE_ORDERS 27
#define PFI_MAX_HOOK_DEPTH 256

enum {
    PFI_HOOK_CLONE = 1,
    PFI_HOOK_CREATE = 2,
    PFI_HOOK_DESTROY = 4,
    PFI_HOOK_ACTIVE = 8,
    PFI_HOOK_CHANGED = 16,
    PFI_SPAWN_HOOKS = PFI_HOOK_CLONE | PFI_HOOK_CREATE
};

/* All who listen to one type. */
typedef struct pfi_listeners {
    PFI_ARRAY(pf_hooks) sets; /* in the order of their coming */
    uint32_t kinds;
    bool excluded; /* from snapshots and checksums */
} pfi_listeners;

/* A subtree whose destroy hooks are running; or with a type, one component of that object. */
typedef struct pfi_ending {
    uint32_t index;
    pf_type type;
    struct pfi_ending *outer;
} pfi_ending;

/* A destroy that waits for those in progress. */
typedef struct pfi_doomed {
    pf_object object;
    pf_cause cause;
} pfi_doomed;

/* A world's scheduled instructions; all zero is none. */
typedef struct pfi_schedule {
    PFI_ARRAY(struct pfi_instruction *) queue; /* a binary heap, soonest first */
    pfi_table agendas;                         /* each object's instructions */
    double now;
    uint64_t issued;
    size_t purge_at; /* the length at which those of dead objects are next dropped */
    bool revealed;   /* objects have appeared since the last step, and theirs may be held still */
} pfi_schedule;

/* A pointer to a world that becomes null when the world ends. */
typedef struct pfi_tether {
    pf_world *world;
    struct pfi_tether *next;
} pfi_tether;

typedef PFI_ARRAY(const pfi_type *) pfi_held_types;
typedef PFI_ARRAY(struct pfi_touched_page *) pfi_touches;

struct pf_world {
    pfi_page *pages;
    size_t page_count;
    size_t count, max_objects;
    uint32_t frozen;     /* callbacks in progress that may not change structure */
    bool parallel;       /* a parallel query's workers are reading it; it is frozen too */
    atomic_bool queried; /* ever; so freed slots pass through the quarantine */
    /* A query visits what was made before it began, and the world keeps no other trace of it.
     * This is 0 until the first query, and odd from any query until the next spawn. */
    atomic_uint_least64_t era;
    /* Rises whenever an object may have stopped or started to match a query, but by its spawn. */
    uint64_t edits;
    pfi_registry *registry;
    const pf_allocator *allocator;

    pfi_schema *schema;
    uint64_t epoch; /* the registry's, when the schema was taken */
    pfi_heap heap;
    pfi_held_types held; /* by id: the schema's, if the world may have any; or null */

    /* Its slots' first generation. Worlds start far apart, so none takes another's handles. */
    uint32_t mark;
    size_t page_capacity;
    size_t pages_used; /* the next range starts here; a restore leaves vacant pages after it */
    uint32_t free_ranges[PFI_RANGE_ORDERS]; /* by the logarithm of their page count */
    pfi_pool *pools;
    pfi_table pool_table;
    size_t sweep_at; /* the number of pools at which the empty ones are next freed */
    pfi_pool *bare;  /* for objects made by hand */
    PFI_ARRAY(pfi_page_set) holders; /* by type: the pages whose layout or overlay has it */
    pfi_propagation propagation;

    void *user;
    PFI_ARRAY(pfi_listeners) hooks; /* by type */
    uint32_t hook_kinds;
    struct pfi_birth *births;          /* create hooks in progress, innermost first */
    struct pfi_hooked_change *changes; /* changed hooks in progress, innermost first */
    pfi_ending *endings;               /* destroy hooks in progress, innermost first */
    uint32_t hook_depth;               /* how many there are of all three */
    bool runaway;    /* they have reached their limit since the outermost began */
    bool sealed;     /* so the one in progress may cause no other; it is frozen too */
    bool postponing; /* destroy hooks are nested so deeply that further destroys wait */
    bool muted;      /* changed hooks do not run */
    pf_cause cause;
    PFI_ARRAY(pfi_doomed) doomed;
    struct pfi_spawning *spawnings; /* null unless a spread spawn is in progress */

    pfi_touches touches; /* by page; null for one without marks */
    pfi_tether *tethers;
    pfi_table groups;
    uint64_t joins; /* how many there have been */
    pfi_schedule schedule;
    pfi_region region;
    pfi_spares spares;
    bool is_snapshot; /* so it changes only by being taken again */
    bool behind;      /* it keeps an older schema than the store's, until it is migrated */
    pfi_chunk vacant; /* of every page that has no other */
    pfi_quarantine quarantine;
    uint64_t departure_count;
    pfi_departure departures[PFI_DEPARTURES]; /* a ring of the latest */
};

PFI_INLINE uint64_t pfi_world_era(const pf_world *world) {
    return atomic_load_explicit(&world->era, memory_order_relaxed);
}

PFI_INLINE bool pfi_world_is_queried(const pf_world *world) {
    return atomic_load_explicit(&world->queried, memory_order_relaxed);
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

PFI_INLINE uint32_t pfi_place_of(const pfi_chunk *chunk, uint32_t index) {
    return (index - chunk->first) >> chunk->shift;
}

PFI_INLINE uint32_t pfi_node_of(const pfi_chunk *chunk, uint32_t index) {
    uint32_t place = pfi_place_of(chunk, index);
    return chunk->shift ? place : chunk->layout->placed[place];
}

/* Another node of the same instance. */
PFI_INLINE uint32_t pfi_index_of_node(const pfi_chunk *chunk, uint32_t index, uint32_t node) {
    return chunk->first + pfi_slot_of(chunk, index) +
           (chunk->layout->nodes[node].place << chunk->shift);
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
    if (PFI_UNLIKELY(chunk->generations[slot] != (uint32_t)(object.id >> 32) ||
                     !(chunk->live >> slot & 1) || (page->dead >> index % PFI_LANES & 1)))
        return NULL;
    return chunk;
}

/* Whether the object is the root of an instance that its layout describes in full. */
PFI_INLINE bool pfi_is_plain_root(const pfi_chunk *chunk, uint32_t index) {
    return pfi_place_of(chunk, index) == 0 && !(chunk->edited & pfi_slot_bit(chunk, index));
}

PFI_INLINE void pfi_mark_slot_edited(pf_world *world, pfi_chunk *chunk, uint32_t index) {
    world->edits++;
    chunk->edited |= pfi_slot_bit(chunk, index);
}

PFI_INLINE void pfi_mark_edited(pf_world *world, uint32_t index) {
    pfi_mark_slot_edited(world, pfi_chunk_of(world, index), index);
}

#endif
