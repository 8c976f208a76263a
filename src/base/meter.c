/* A meter's table has each block's size under the hash of its address, which no other shares. */
#include "base/internal.h"

/* What a block costs beside its bytes: its entry here, and the allocator's own bookkeeping. */
#define BLOCK_COST 64
#define SMALLEST_SHRUNK_TABLE 1024

pfi_meter *_Atomic pfi_meters;
/* Of that list and its tables. Nothing is allocated under it. */
static _Thread_local pfi_meter *running;
/* How many metered blocks have each hash, so that releasing another block mostly takes no lock. */
static atomic_uint metered_counts[1 << 14];

static atomic_uint *count_of(uint64_t hash) {
    return &metered_counts[hash % PFI_COUNT_OF(metered_counts)];
}

pf_status pfi_meter_open(pfi_meter *meter, const pf_allocator *allocator) {
    pfi_lock_enter(pfi_meters_lock);
    *meter = (pfi_meter){.allocator = allocator, .next = pfi_meters};
    pfi_meters = meter;
    pfi_lock_leave(pfi_meters_lock);
    return PF_OK;
}

static void release_table(const pfi_meter *meter, const pfi_table *table) {
    if (table->entries)
        meter->allocator->release(meter->allocator->user, table->entries);
}

void pfi_meter_close(pfi_meter *meter) {
    if (!meter->allocator)
        return;
    pfi_lock_enter(pfi_meters_lock);
    for (pfi_meter *other = pfi_meters; other; other = other->next)
        if (other->next == meter)
            other->next = meter->next;
    if (pfi_meters == meter)
        pfi_meters = meter->next;
    for (size_t at = 0; at < meter->blocks.capacity; at++)
        if (meter->blocks.entries[at].item)
            --*count_of(meter->blocks.entries[at].hash);
    pfi_lock_leave(pfi_meters_lock);
    release_table(meter, &meter->blocks);
    meter->blocks = (pfi_table){0};
}

void pfi_meters_forget(const void *block) {
    uint64_t hash = pfi_hash_word((uintptr_t)block);
    if (!atomic_load_explicit(count_of(hash), memory_order_relaxed))
        return;
    pfi_lock_enter(pfi_meters_lock);
    for (pfi_meter *meter = pfi_meters; meter; meter = meter->next) {
        const void *cost = pfi_table_at(&meter->blocks, hash);
        if (!cost)
            continue;
        meter->held -= (uintptr_t)cost;
        --*count_of(hash);
        pfi_table_remove(&meter->blocks, hash, cost);
    }
    pfi_lock_leave(pfi_meters_lock);
}

/* Leaves room for one more block, in a table that is not far too large. Only the meter's own
 * thread adds blocks, so the room stays. */
static pf_status fit_table(pfi_meter *meter) {
    pfi_lock_enter(pfi_meters_lock);
    pfi_table old = meter->blocks, fitted = {0};
    pfi_lock_leave(pfi_meters_lock);
    if (old.count < old.capacity / 2 &&
        (old.capacity < SMALLEST_SHRUNK_TABLE || old.count > old.capacity / 16))
        return PF_OK;
    fitted.capacity = pfi_table_capacity_for(old.count + 1);
    size_t size = fitted.capacity * sizeof *fitted.entries;
    fitted.entries = meter->allocator->allocate(meter->allocator->user, size);
    if (!fitted.entries)
        return PF_ERROR_MEMORY;
    memset(fitted.entries, 0, size);
    pfi_lock_enter(pfi_meters_lock);
    pfi_table_put_all(&fitted, &old);
    meter->blocks = fitted;
    pfi_lock_leave(pfi_meters_lock);
    release_table(meter, &old);
    return PF_OK;
}

void *pfi_meters_allocate(const pf_allocator *allocator, size_t size) {
    pfi_meter *meter = running;
    if (!meter)
        return allocator->allocate(allocator->user, size);
    size_t cost = size + BLOCK_COST;
    if (cost > meter->work_left || meter->held + cost > meter->most_held) {
        if (meter->refusal == PFI_REFUSED_NOTHING)
            meter->refusal = cost > meter->work_left ? PFI_REFUSED_WORK : PFI_REFUSED_HOLDING;
        return NULL;
    }
    /* The table is not counted, nor an allocator that passes the request on to another. */
    running = NULL;
    void *block = fit_table(meter) == PF_OK ? allocator->allocate(allocator->user, size) : NULL;
    running = meter;
    if (!block)
        return NULL;
    meter->work_left -= cost;
    pfi_lock_enter(pfi_meters_lock);
    meter->held += cost;
    ++*count_of(pfi_hash_word((uintptr_t)block));
    pfi_table_put(&meter->blocks, pfi_hash_word((uintptr_t)block), (void *)cost);
    pfi_lock_leave(pfi_meters_lock);
    return block;
}

void pfi_meter_start(pfi_meter *meter, size_t most_held, size_t work) {
    meter->most_held = most_held;
    meter->work_left = work;
    meter->refusal = PFI_REFUSED_NOTHING;
    meter->outer = running;
    running = meter;
}

void pfi_meter_stop(pfi_meter *meter) {
    running = meter->outer;
}
