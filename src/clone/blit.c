/* Blitting copies. In a batch, a run of free slots is one copy of the repeated prototype. */
#include "clone/cloner.h"

/* Scattered slots are copied singly, since runs of ever different lengths defeat prediction. */
#define LEAST_MEAN_RUN 8U
/* A small slot with a place to fix in every so many bytes is quicker to compute than to copy. */
#define MOST_BYTES_A_FIX 48U
#define MOST_STEPPED_BYTES 512U

PFI_INLINE void copy_slot(uint8_t *to, const uint8_t *from, size_t size) {
    if (pfi_slot_is_small(size))
        pfi_copy_small_slot(to, from, size);
    else
        memcpy(to, from, size);
}

static PFI_NOINLINE void reindex_maps(const pf_blueprint *blueprint, uint8_t *to) {
    for (size_t i = 0; i < blueprint->maps.count; i++)
        pfi_map_reindex((pf_map *)(void *)(to + blueprint->maps.items[i]));
}

/* Turns the prototype's bytes at `to` into the instance with this root. */
PFI_INLINE void fix(const pf_blueprint *restrict blueprint, uint8_t *restrict to, pf_object root) {
    const uint8_t *from = blueprint->prototype;
    for (size_t i = 0; i < blueprint->refs.count; i++) {
        uint32_t offset = blueprint->refs.items[i];
        const pf_object *reference = (const void *)(from + offset);
        ((pf_object *)(void *)(to + offset))->id = reference->id - PFI_PROTOTYPE_ROOT.id + root.id;
    }
    for (size_t i = 0; i < blueprint->pointers.count; i++) {
        uint32_t offset = blueprint->pointers.items[i];
        void *const *block = (const void *)(from + offset);
        *(void **)(void *)(to + offset) = to + ((const uint8_t *)*block - from);
    }
    if (PFI_UNLIKELY(blueprint->maps.count))
        reindex_maps(blueprint, to);
}

void pfi_blit(const pf_blueprint *blueprint, uint8_t *to, pf_object root) {
    fix(blueprint, memcpy(to, blueprint->prototype, blueprint->stride), root);
}

static pf_status reserve_links(pf_world *world, const pfi_pool *pool, size_t count,
                               uint32_t parent) {
    const pfi_chunk *chunk = pool->open;
    for (size_t slots = 0; slots < count; chunk = chunk->next_open) {
        PFI_TRY(pfi_reserve_links(world, chunk->first));
        slots += pfi_bit_count(chunk->free);
    }
    return pfi_reserve_extra(world, parent);
}

/* The lowest `count` of the set bits, of which there are more. */
static uint64_t lowest_bits(uint64_t bits, size_t count) {
    uint64_t rest = bits;
    for (; count; count--)
        rest &= rest - 1;
    return bits ^ rest;
}

static void copy_prototypes(const pf_blueprint *blueprint, uint8_t *data, uint64_t slots,
                            uint32_t count) {
    const uint8_t *prototype = blueprint->prototype;
    size_t stride = blueprint->stride;
    if (pfi_bit_count(slots & ~(slots << 1)) * LEAST_MEAN_RUN > count) {
        for (; slots; slots &= slots - 1)
            copy_slot(data + pfi_lowest_bit(slots) * stride, prototype, stride);
    }
    while (slots) {
        uint32_t first = pfi_lowest_bit(slots), length = pfi_run_length(slots, first);
        length = length < blueprint->repeats ? length : blueprint->repeats;
        memcpy(data + first * stride, prototype, length * stride);
        slots &= ~(pfi_low_bits(length) << first);
    }
}

static void write_roots(const pfi_chunk *restrict chunk, uint64_t slots,
                        pf_object *restrict roots) {
    /* A whole chunk is a loop that compilers vectorise. */
    if (slots == UINT64_MAX) {
        for (uint32_t slot = 0; slot < PFI_LANES; slot++)
            roots[slot] = pfi_slot_root(chunk, slot);
        return;
    }
    for (; slots; slots &= slots - 1)
        *roots++ = pfi_slot_root(chunk, pfi_lowest_bit(slots));
}

/* As fix, for a chunk's first `count` slots: place by place, so that each value is read once. */
static void fix_run(const pf_blueprint *restrict blueprint, const pfi_chunk *restrict chunk,
                    uint32_t count) {
    const uint8_t *from = blueprint->prototype;
    size_t stride = chunk->stride;
    uint64_t roots[PFI_LANES];
    for (uint32_t slot = 0; slot < PFI_LANES; slot++)
        roots[slot] = pfi_slot_root(chunk, slot).id;
    for (size_t i = 0; i < blueprint->refs.count; i++) {
        const pf_object *reference = (const void *)(from + blueprint->refs.items[i]);
        uint64_t distance = reference->id - PFI_PROTOTYPE_ROOT.id;
        uint8_t *to = chunk->data + blueprint->refs.items[i];
        for (uint32_t slot = 0; slot < count; slot++)
            ((pf_object *)(void *)(to + slot * stride))->id = roots[slot] + distance;
    }
    for (size_t i = 0; i < blueprint->pointers.count; i++) {
        void *const *pointer = (const void *)(from + blueprint->pointers.items[i]);
        uint8_t *block = chunk->data + ((const uint8_t *)*pointer - from);
        uint8_t *to = chunk->data + blueprint->pointers.items[i];
        for (uint32_t slot = 0; slot < count; slot++)
            *(void **)(void *)(to + slot * stride) = block + slot * stride;
    }
}

static void fix_slots(const pf_blueprint *blueprint, const pfi_chunk *chunk, uint64_t slots) {
    uint32_t run = pfi_run_length(slots, 0);
    if (run >= LEAST_MEAN_RUN && !blueprint->maps.count) {
        fix_run(blueprint, chunk, run);
        slots &= ~pfi_low_bits(run);
    }
    for (; slots; slots &= slots - 1) {
        uint32_t slot = pfi_lowest_bit(slots);
        fix(blueprint, pfi_slot_data(chunk, slot), pfi_slot_root(chunk, slot));
    }
}

/* As many words as one instruction adds. */
#ifdef __GNUC__
typedef uint64_t word_vector __attribute__((vector_size(16)));
#else
typedef uint64_t word_vector;
#endif

static bool is_dense(const pf_blueprint *blueprint) {
    size_t stride = blueprint->stride, fixes = blueprint->refs.count + blueprint->pointers.count;
    return stride <= MOST_STEPPED_BYTES && stride % sizeof(word_vector) == 0 && fixes > 0 &&
           stride <= fixes * MOST_BYTES_A_FIX && !blueprint->maps.count;
}

static bool has_one_generation(const pfi_chunk *chunk) {
    uint32_t differences = 0;
    for (uint32_t slot = 0; slot < PFI_LANES; slot++)
        differences |= chunk->generations[slot] ^ chunk->generations[0];
    return !differences;
}

/* Writes one place of two slots, and gives what the third has there. */
PFI_INLINE word_vector step_twice(uint8_t *to, size_t stride, word_vector words,
                                  word_vector step) {
    memcpy(to, &words, sizeof words);
    words += step;
    memcpy(to + stride, &words, sizeof words);
    return words + step;
}

/* Copies and fixes a whole chunk of one generation in one pass. Each slot is the one before it,
 * with 1 added to its references and the stride to its pointers. */
static void step_through(const pf_blueprint *blueprint, const pfi_chunk *chunk) {
    word_vector next[MOST_STEPPED_BYTES / sizeof(word_vector)], steps[PFI_COUNT_OF(next)];
    size_t stride = blueprint->stride;
    uint8_t *data = chunk->data;
    memset(steps, 0, stride);
    for (size_t i = 0; i < blueprint->refs.count; i++)
        memcpy((uint8_t *)steps + blueprint->refs.items[i], &(pf_object){1}, sizeof(pf_object));
    for (size_t i = 0; i < blueprint->pointers.count; i++)
        memcpy((uint8_t *)steps + blueprint->pointers.items[i], &stride, sizeof stride);
    pfi_blit(blueprint, data, pfi_slot_root(chunk, 0));
    memcpy(next, data, stride);
    for (uint32_t slot = 0; slot < PFI_LANES; slot += 8) {
        for (size_t i = 0; i < stride / sizeof(word_vector); i++) {
            uint8_t *to = data + slot * stride + i * sizeof(word_vector);
            word_vector words = step_twice(to, stride, next[i], steps[i]);
            words = step_twice(to + 2 * stride, stride, words, steps[i]);
            words = step_twice(to + 4 * stride, stride, words, steps[i]);
            next[i] = step_twice(to + 6 * stride, stride, words, steps[i]);
        }
    }
}

static void write_transforms(const pfi_chunk *chunk, uint64_t slots, const pf_transform *from) {
    uint8_t *first = chunk->data + chunk->layout->nodes->transform;
    size_t stride = chunk->stride;
    uint32_t run = pfi_run_length(slots, 0);
    for (uint32_t slot = 0; slot < run; slot++)
        pfi_transform_put((pf_transform *)(void *)(first + slot * stride), from++);
    for (slots &= ~pfi_low_bits(run); slots; slots &= slots - 1)
        pfi_transform_put((pf_transform *)(void *)(first + pfi_lowest_bit(slots) * stride),
                          from++);
}

static uint32_t page_start(const pfi_chunk *chunk, const pfi_field_write *write) {
    return chunk->first + (write->node << PFI_LANE_BITS);
}

static PFI_NOINLINE pf_status reserve_marks(pf_world *world, const pfi_pool *pool, size_t count,
                                            const pfi_batch *batch) {
    const pfi_chunk *chunk = pool->open;
    for (size_t slots = 0; slots < count; chunk = chunk->next_open) {
        for (size_t i = 0; i < batch->write_count; i++)
            if (batch->writes[i].marked_size)
                PFI_TRY(pfi_touches_reserve_page(world, page_start(chunk, &batch->writes[i]),
                                                 batch->write_count));
        slots += pfi_bit_count(chunk->free);
    }
    return PF_OK;
}

typedef struct strided_copy {
    uint8_t *to;
    const uint8_t *from, *prefabs; /* the values, and the prototype's */
    size_t stride, step;
    uint64_t slots;
} strided_copy;

/* Gives the slots whose value is the prefab's. A constant size makes it a few moves. */
PFI_INLINE uint64_t write_values(strided_copy copy, size_t size) {
    uint64_t same = 0;
    uint32_t run = pfi_run_length(copy.slots, 0);
    for (uint32_t slot = 0; slot < run; slot++, copy.from += copy.step) {
        if (PFI_UNLIKELY(memcmp(copy.prefabs, copy.from, size) == 0))
            same |= pfi_bit(slot);
        memcpy(copy.to + slot * copy.stride, copy.from, size);
    }
    for (uint64_t rest = copy.slots & ~pfi_low_bits(run); rest; rest &= rest - 1) {
        if (PFI_UNLIKELY(memcmp(copy.prefabs, copy.from, size) == 0))
            same |= pfi_bit(pfi_lowest_bit(rest));
        memcpy(copy.to + pfi_lowest_bit(rest) * copy.stride, copy.from, size);
        copy.from += copy.step;
    }
    return same;
}

static void write_field(pf_world *world, pfi_chunk *chunk, uint64_t slots,
                        const pfi_field_write *write, size_t done) {
    size_t offset = write->cell->offset + write->offset;
    strided_copy copy = {.to = chunk->data + offset,
                         .from = write->values + done * write->stride,
                         .prefabs = chunk->pool->blueprint->prototype + offset,
                         .stride = chunk->stride,
                         .step = write->stride,
                         .slots = slots};
    uint64_t same = write->size == 4    ? write_values(copy, 4)
                    : write->size == 8  ? write_values(copy, 8)
                    : write->size == 12 ? write_values(copy, 12)
                    : write->size == 16 ? write_values(copy, 16)
                                        : write_values(copy, write->size);
    if (!write->marked_size)
        return;
    pfi_touch_lanes(world, page_start(chunk, write), slots, write->cell->id, write->marked_offset);
    /* As in pfi_touch_part: a clone must see a mark on a value that is the prefab's. */
    size_t marked = write->cell->offset + write->marked_offset;
    for (; same; same &= same - 1)
        if (write->size == write->marked_size ||
            memcmp(pfi_slot_data(chunk, pfi_lowest_bit(same)) + marked,
                   chunk->pool->blueprint->prototype + marked, write->marked_size) == 0)
            pfi_mark_slot_edited(world, chunk, chunk->first + pfi_lowest_bit(same));
}

static PFI_NOINLINE void write_fields(pf_world *world, pfi_chunk *chunk, uint64_t slots,
                                      const pfi_batch *batch, size_t done) {
    for (size_t i = 0; i < batch->write_count; i++)
        if (batch->writes[i].marked_size)
            pfi_touches_claim_lanes(world, page_start(chunk, &batch->writes[i]), slots,
                                    chunk->generations);
    for (size_t i = 0; i < batch->write_count; i++)
        write_field(world, chunk, slots, &batch->writes[i], done);
}

pf_status pfi_blit_batch(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                         const pfi_batch *batch) {
    const pf_transform *transforms = batch->transforms;
    uint32_t parent = batch->parent;
    const pf_blueprint *blueprint = pool->blueprint;
    bool needs_fixing = blueprint->refs.count || blueprint->pointers.count;
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    if (parent)
        PFI_TRY(reserve_links(world, pool, count, parent));
    if (batch->write_count)
        PFI_TRY(reserve_marks(world, pool, count, batch));
    for (size_t done = 0; done < count;) {
        pfi_chunk *chunk = pool->open;
        uint32_t taken = pfi_bit_count(chunk->free);
        uint64_t slots = chunk->free;
        if (taken > count - done) {
            taken = (uint32_t)(count - done);
            slots = lowest_bits(slots, taken);
        }
        if (!pfi_pool_is_current(world, pool))
            pfi_pool_catch_up(world, pool);
        pfi_pool_take_current(world, pool, slots, taken);
        if (slots == UINT64_MAX && is_dense(blueprint) && has_one_generation(chunk)) {
            step_through(blueprint, chunk);
        } else {
            copy_prototypes(blueprint, chunk->data, slots, taken);
            if (needs_fixing)
                fix_slots(blueprint, chunk, slots);
        }
        if (roots)
            write_roots(chunk, slots, roots + done);
        if (transforms)
            write_transforms(chunk, slots, transforms + done);
        if (batch->write_count)
            write_fields(world, chunk, slots, batch, done);
        if (parent)
            pfi_link_roots(world, chunk, slots, parent);
        done += taken;
    }
    return PF_OK;
}

pf_status pfi_blit_clones(pf_world *world, pf_object source, size_t count, pf_object *copies) {
    const pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(source));
    const pfi_layout *layout = chunk->layout;
    const uint8_t *from = pfi_slot_data(chunk, pfi_slot_of(chunk, pfi_index(source)));
    const pfi_offsets refs = layout->refs, strings = layout->strings;
    pfi_pool *pool = chunk->pool;
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    for (size_t i = 0; i < strings.count; i++) {
        const pf_string *string = (const void *)(from + strings.items[i]);
        if (pfi_string_counted(*string))
            pfi_string_header_of(*string)->users += count;
    }
    for (size_t made = 0; made < count; made++) {
        uint8_t *to;
        pf_object root = pfi_pool_take_one(world, pool, &to);
        if (copies)
            copies[made] = root;
        copy_slot(to, from, layout->size);
        for (size_t i = 0; i < refs.count; i++) {
            const pf_object *reference = (const void *)(from + refs.items[i]);
            if (pfi_layout_node(layout, source, *reference) != PFI_NO_NODE)
                ((pf_object *)(void *)(to + refs.items[i]))->id =
                    reference->id - source.id + root.id;
        }
    }
    return PF_OK;
}

static bool trace_slot(pfi_stencil *stencil, const pfi_schema *schema, const pfi_chunk *chunk,
                       const uint8_t *from) {
    const pfi_layout *layout = chunk->layout;
    bool traced = pfi_stencil_begin(stencil, from, chunk->stride);
    for (size_t i = 0; traced && i < layout->parts.count; i++) {
        const pfi_part *part = &layout->parts.items[i];
        traced = !part->owner &&
                 pfi_stencil_trace(stencil, part->type, from + part->offset, part->keep);
    }
    for (size_t i = 0; traced && i < layout->refs.count; i++)
        traced =
            pfi_stencil_trace(stencil, schema->types[PF_REF], from + layout->refs.items[i], false);
    for (size_t i = 0; traced && i < layout->strings.count; i++) {
        const pf_string *string = (const void *)(from + layout->strings.items[i]);
        traced = !pfi_string_counted(*string) ||
                 pfi_stencil_trace(stencil, schema->types[PF_STRING], string, false);
    }
    return traced;
}

/* A game often clones one object again and again, which is traced anew only when it has changed.
 */
static pf_status fit_stencil(pfi_cloner *cloner, const pfi_chunk *chunk, pf_object source,
                             bool *fits) {
    pfi_stencil *stencil = &cloner->stencil;
    const uint8_t *from = pfi_slot_data(chunk, pfi_slot_of(chunk, pfi_index(source)));
    const pfi_heap *pinned = chunk->pool->blueprint ? &chunk->pool->blueprint->heap : NULL;
    *fits = stencil->root.id == source.id && stencil->pinned == pinned &&
            cloner->traced_layout == chunk->layout->hash &&
            pfi_stencil_still_fits(stencil, from, chunk->stride);
    if (*fits)
        return PF_OK;
    cloner->traced_layout = chunk->layout->hash;
    stencil->heap = &cloner->world->heap;
    stencil->pinned = pinned;
    stencil->root = source;
    stencil->span = (uint64_t)chunk->node_count << chunk->shift;
    stencil->between = chunk->slot_mask;
    *fits = trace_slot(stencil, cloner->world->schema, chunk, from);
    return *fits ? pfi_stencil_remember(stencil) : stencil->status;
}

pf_status pfi_stencil_clones(pfi_cloner *cloner, pf_object source, size_t count, pf_object *copies,
                             bool *done) {
    pf_world *world = cloner->world;
    const pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(source));
    pfi_pool *pool = chunk->pool;
    pfi_stencil *stencil = &cloner->stencil;
    PFI_TRY(fit_stencil(cloner, chunk, source, done));
    if (!*done)
        return PF_OK;
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    PFI_TRY(pfi_stencil_reserve(stencil, count));
    for (size_t made = 0; made < count; made++) {
        uint8_t *to;
        pf_object root = pfi_pool_take_one(world, pool, &to);
        if (copies)
            copies[made] = root;
        pfi_stencil_copy(stencil, to, root);
    }
    return PF_OK;
}

pf_status pfi_blit_blueprint(pf_world *world, pf_blueprint *blueprint, pf_object *root) {
    pfi_pool *pool = pfi_pool_of_blueprint(world, blueprint);
    if (!pool)
        return pfi_failure();
    pfi_world_take_schema(world);
    return pfi_blit_batch(world, pool, 1, root, &(pfi_batch){0});
}
