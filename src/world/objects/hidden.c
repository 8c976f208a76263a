/* Hiding the objects of a spread spawn until it is done. */
#include "world/objects/edit.h"

/* What appears counts as spawned now, for the queries in progress and for global matrices. */
static void put_hidden(pf_world *world, uint32_t page_number, uint64_t lanes, bool hidden) {
    pfi_page *page = &world->pages[page_number];
    pfi_chunk *chunk = page->chunk;
    page->hidden = hidden ? page->hidden | lanes : page->hidden & ~lanes;
    world->edits++;
    if (hidden)
        return;
    world->schedule.revealed = true;
    if (chunk->first / PFI_LANES == page_number)
        pfi_slots_renew(world, chunk, chunk->shift ? lanes : lanes & 1);
}

void pfi_set_hidden(pf_world *world, uint32_t root, bool hidden) {
    const pfi_chunk *chunk = pfi_chunk_of(world, root);
    if (!pfi_is_plain_root(chunk, root)) {
        for (uint32_t index = root; index; index = pfi_next_in_tree(world, root, index))
            put_hidden(world, index / PFI_LANES, pfi_bit(index), hidden);
        return;
    }
    for (uint32_t i = 0; i < pfi_layout_page_count(chunk->layout); i++)
        put_hidden(world, root / PFI_LANES + i,
                   chunk->shift ? pfi_bit(root) : pfi_low_bits(chunk->node_count - i * PFI_LANES),
                   hidden);
}

void pfi_reveal_all(pf_world *world) {
    for (uint32_t i = 0; i < world->page_count; i++)
        if (world->pages[i].hidden)
            put_hidden(world, i, world->pages[i].hidden, false);
}

size_t pfi_hidden_count(const pf_world *world) {
    size_t count = 0;
    for (size_t i = 0; world->spawnings && i < world->page_count; i++)
        count += pfi_bit_count(world->pages[i].hidden);
    return count;
}

/* 0 for an object that is not hidden. */
static uint32_t hidden_root(const pf_world *world, uint32_t index) {
    uint32_t root = 0;
    for (; pfi_is_hidden(world, index); index = pfi_parent(world, index))
        root = index;
    return root;
}

pf_status pfi_check_stays_hidden(const pf_world *world, uint32_t index, uint32_t parent) {
    if (pfi_is_hidden(world, index) && hidden_root(world, index) != hidden_root(world, parent))
        return PFI_FAIL(PF_ERROR_BUSY, "'%.*s' cannot leave its copy while that is being spawned",
                        PFI_SHOW(pfi_object_name(world, index)));
    return PF_OK;
}
