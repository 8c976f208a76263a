/* Stamping out batches: each run of free slots is one copy of the repeated prototype. */
#include "clone/stamp.h"

#include "world/edit.h"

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

static void copy_runs(const pf_blueprint *blueprint, const pfi_chunk *chunk, uint64_t slots) {
    while (slots) {
        uint32_t first = pfi_lowest_bit(slots), length = pfi_run_length(slots, first);
        length = length < blueprint->repeats ? length : blueprint->repeats;
        memcpy(pfi_slot_data(chunk, first), blueprint->prototype,
               (size_t)length * blueprint->stride);
        slots &= ~(pfi_low_bits(length) << first);
    }
}

pf_status pfi_stamp_many(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                         const pf_transform *transforms, uint32_t parent) {
    const pf_blueprint *blueprint = pool->blueprint;
    bool needs_fixing = blueprint->refs.count || blueprint->pointers.count;
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    if (parent)
        PFI_TRY(reserve_links(world, pool, count, parent));
    while (count) {
        const pfi_chunk *chunk = pool->open;
        uint32_t taken = pfi_bit_count(chunk->free);
        uint64_t slots = taken <= count ? chunk->free : lowest_bits(chunk->free, count);
        taken = taken <= count ? taken : (uint32_t)count;
        pfi_pool_take(world, pool, slots, taken);
        count -= taken;
        copy_runs(blueprint, chunk, slots);
        for (uint64_t rest = roots ? slots : 0; rest; rest &= rest - 1)
            *roots++ = pfi_slot_root(chunk, pfi_lowest_bit(rest));
        for (uint64_t rest = needs_fixing ? slots : 0; rest; rest &= rest - 1)
            pfi_stamp_fix(blueprint, pfi_slot_data(chunk, pfi_lowest_bit(rest)),
                          pfi_slot_root(chunk, pfi_lowest_bit(rest)));
        for (uint64_t rest = transforms ? slots : 0; rest; rest &= rest - 1)
            memcpy(pfi_slot_data(chunk, pfi_lowest_bit(rest)) + pool->layout->root_transform,
                   transforms++, sizeof *transforms);
        if (parent)
            pfi_link_roots(world, chunk, slots, parent);
    }
    return PF_OK;
}
