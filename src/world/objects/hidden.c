/* Hiding the objects of a spread spawn until it is done. */
#include "world/objects/edit.h"

void pfi_set_hidden(pf_world *world, uint32_t root, bool hidden) {
    const pfi_chunk *chunk = pfi_chunk_of(world, root);
    uint64_t wanted = hidden ? UINT64_MAX : 0;
    world->edits++;
    world->schedule.revealed |= !hidden;
    if (pfi_is_plain_root(chunk, root)) {
        pfi_page *pages = pfi_page_of(world, root);
        for (uint32_t i = 0; i < pfi_layout_page_count(chunk->layout); i++) {
            uint64_t lanes =
                chunk->shift ? pfi_bit(root) : pfi_low_bits(chunk->node_count - i * PFI_LANES);
            pages[i].hidden ^= (pages[i].hidden ^ wanted) & lanes;
        }
        return;
    }
    for (uint32_t index = root; index; index = pfi_next_in_tree(world, root, index)) {
        pfi_page *page = pfi_page_of(world, index);
        page->hidden ^= (page->hidden ^ wanted) & pfi_bit(index);
    }
}

void pfi_reveal_all(pf_world *world) {
    world->edits++;
    world->schedule.revealed = true;
    for (size_t i = 0; i < world->page_count; i++)
        world->pages[i].hidden = 0;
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

void pfi_place_hidden(pf_world *world, uint32_t root, uint32_t parent) {
    pfi_link(world, root, parent, 0);
    if (parent && pfi_refresh_activity(world, root))
        pfi_announce_activity(world, root);
}
