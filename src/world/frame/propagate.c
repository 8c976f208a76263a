/* Keeping every object's global matrix, parents first.
 *
 * Games write Transforms through pointers, so each matrix has beside it the Transform that it was
 * made from, and is made again when that differs or its parent's has changed. */
#include "world/frame/frame.h"

#include <prefab/hierarchy.h>

#include <float.h>

static const pf_transform no_transform = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
static const pf_matrix no_parent = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};

PFI_INLINE pfi_float4 load(const void *floats) {
    pfi_float4 vector;
    memcpy(&vector, floats, sizeof vector);
    return vector;
}

#define EACH(vector, lane) PFI_SHUFFLE(vector, lane, lane, lane, lane)

/* The first three lanes of `vector`, along these axes. */
PFI_INLINE pfi_float4 along(const pfi_float4 axes[3], pfi_float4 vector) {
    return pfi_sum(
        pfi_sum(pfi_product(axes[0], EACH(vector, 0)), pfi_product(axes[1], EACH(vector, 1))),
        pfi_product(axes[2], EACH(vector, 2)));
}

PFI_INLINE void store(float *floats, pfi_float4 vector) {
    memcpy(floats, &vector, sizeof vector);
}

/* Files hold rounded rotations, so this one need not have a length of 1; all zero is none. */
PFI_INLINE void compose(pf_matrix *result, const pf_matrix *parent, const pf_transform *local) {
    const pfi_float4 axes[3] = {load(parent->m), load(parent->m + 4), load(parent->m + 8)};
    pfi_float4 q = load(&local->rotation), squares = pfi_product(q, q);
    pfi_float4 scale = load((const char *)local + sizeof *local - sizeof scale); /* lanes 1 to 3 */
    store(result->m + 12, pfi_sum(along(axes, load(local)), load(parent->m + 12)));
    squares = pfi_sum(squares, PFI_SHUFFLE(squares, 1, 0, 3, 2));
    float factor = 2 / (PFI_AT(squares, 0) + PFI_AT(squares, 2) + FLT_MIN);
    pfi_float4 twice = pfi_product(q, PFI_FLOAT4(factor, factor, factor, factor));
    pfi_float4 x = EACH(twice, 0), y = EACH(twice, 1), z = EACH(twice, 2);
    /* Each column of the rotation's matrix is a unit vector and two multiples of these. */
    pfi_float4 a = pfi_product(PFI_SHUFFLE(q, 1, 0, 3, 2), PFI_FLOAT4(-1, 1, -1, 0));
    pfi_float4 b = pfi_product(PFI_SHUFFLE(q, 2, 3, 0, 1), PFI_FLOAT4(-1, 1, 1, 0));
    pfi_float4 c = pfi_product(PFI_SHUFFLE(q, 3, 2, 1, 0), PFI_FLOAT4(-1, -1, 1, 0));
    pfi_float4 column = pfi_sum(pfi_sum(pfi_product(y, a), pfi_product(z, b)), load(no_parent.m));
    store(result->m, pfi_product(along(axes, column), EACH(scale, 1)));
    column = pfi_sum(pfi_difference(pfi_product(z, c), pfi_product(x, a)), load(no_parent.m + 4));
    store(result->m + 4, pfi_product(along(axes, column), EACH(scale, 2)));
    column = pfi_difference(load(no_parent.m + 8), pfi_sum(pfi_product(x, b), pfi_product(y, c)));
    store(result->m + 8, pfi_product(along(axes, column), EACH(scale, 3)));
}

/* The nodes of one slot from `top` on, as far as they are at home below it. */
typedef struct subtree {
    const pfi_node *nodes;
    const uint8_t *data;
    pf_matrix *matrices;
    pf_transform *sources;
    const pf_matrix *above; /* that of the top's parent */
    uint32_t top;
    uint32_t moved_end; /* the nodes before this one lie below one that has moved */
} subtree;

PFI_INLINE void update_node(subtree *tree, size_t node, const pf_transform *local) {
    const pfi_node *described = &tree->nodes[node];
    pf_transform *source = &tree->sources[node];
    if (node >= tree->moved_end) {
        if (memcmp(local, source, sizeof *source) == 0)
            return;
        tree->moved_end = described->end;
    }
    *source = *local;
    compose(&tree->matrices[node],
            node == tree->top ? tree->above : &tree->matrices[described->parent], source);
}

/* For nodes that no edit has touched. Where each has a Transform, those lie side by side. */
static PFI_NOINLINE void update_plain(subtree *whole, size_t node, size_t end) {
    subtree tree = *whole;
    uint32_t first = tree.nodes[node].transform, last = tree.nodes[end - 1].transform;
    size_t size = (end - node) * sizeof(pf_transform);
    if (node >= tree.moved_end && end - node > 1 && first != PFI_NO_TRANSFORM &&
        last == first + size - sizeof(pf_transform) &&
        memcmp(tree.data + first, &tree.sources[node], size) == 0)
        return;
    for (; node < end; node++) {
        uint32_t offset = tree.nodes[node].transform;
        update_node(&tree, node,
                    offset == PFI_NO_TRANSFORM ? &no_transform
                                               : (const void *)(tree.data + offset));
    }
    whole->moved_end = tree.moved_end;
}

/* Gives the next node to look at. */
static uint32_t update_edited(pf_world *world, subtree *tree, uint32_t index, uint32_t node) {
    if (node != tree->top && !pfi_is_home(world, index))
        return tree->nodes[node].end;
    const pf_transform *local = pfi_component(world, index, PF_TRANSFORM);
    update_node(tree, node, local ? local : &no_transform);
    if (pfi_first_listed(world, index))
        world->propagation.branches.items[world->propagation.branches.count++] =
            (pfi_branch){index, node < tree->moved_end};
    return node + 1;
}

static pf_matrix *matrices_of(const pfi_chunk *chunk, uint32_t index) {
    return chunk->matrices + (size_t)pfi_slot_of(chunk, index) * chunk->node_count;
}

static void update_subtree(pf_world *world, uint32_t index, const pf_matrix *above, bool moved) {
    const pfi_page *page = pfi_page_of(world, index);
    const pfi_chunk *chunk = page->chunk;
    uint32_t slot = pfi_slot_of(chunk, index), node = pfi_node_of(chunk, index);
    uint32_t end = chunk->layout->nodes[node].end;
    if (page->overlay && (page->overlay->relinked & pfi_bit(index))) {
        page->overlay->relinked ^= pfi_bit(index);
        moved = true;
    }
    subtree tree = {
        .nodes = chunk->layout->nodes,
        .data = pfi_slot_data(chunk, slot),
        .matrices = matrices_of(chunk, index),
        .sources = pfi_matrix_sources(chunk) + (size_t)slot * chunk->node_count,
        .above = above,
        .top = node,
        .moved_end = moved || !pfi_slot_is_older(chunk, slot, world->propagation.era) ? end : 0,
    };
    while (node < end) {
        uint32_t at = pfi_index_of_node(chunk, index, node), stop = end;
        page = pfi_page_of(world, at);
        if ((chunk->edited & pfi_bit(slot)) && (chunk->shift || page->overlay || page->dead)) {
            node = update_edited(world, &tree, at, node);
            continue;
        }
        if (stop > (node | (PFI_LANES - 1)))
            stop = (node | (PFI_LANES - 1)) + 1;
        update_plain(&tree, node, stop);
        node = stop;
    }
}

static void update_tree(pf_world *world, uint32_t root) {
    pfi_propagation *state = &world->propagation;
    update_subtree(world, root, &no_parent, false);
    while (state->branches.count) {
        pfi_branch branch = state->branches.items[--state->branches.count];
        const pfi_chunk *chunk = pfi_chunk_of(world, branch.index);
        const pf_matrix *above =
            matrices_of(chunk, branch.index) + pfi_node_of(chunk, branch.index);
        for (uint32_t child = pfi_first_listed(world, branch.index); child;
             child = pfi_links_of(world, child)->next)
            update_subtree(world, child, above, branch.moved);
    }
}

static void update_trees(pf_world *world, const pfi_chunk *chunk) {
    const pfi_page *pages = pfi_page_of(world, chunk->first);
    uint64_t roots = chunk->live & ~pages->dead & ~(pages->overlay ? pages->overlay->moved : 0);
    for (; roots; roots &= roots - 1)
        update_tree(world, chunk->first + pfi_lowest_bit(roots));
    /* The other nodes that have been detached. */
    for (uint32_t i = 0; chunk->edited && i < pfi_layout_page_count(chunk->layout); i++) {
        const pfi_overlay *overlay = pages[i].overlay;
        for (uint64_t lanes = overlay ? overlay->moved : 0; lanes; lanes &= lanes - 1)
            if (!overlay->links[pfi_lowest_bit(lanes)].parent)
                update_tree(world, chunk->first + i * PFI_LANES + pfi_lowest_bit(lanes));
    }
}

/* Gets the chunk's memory, and counts in `branches` the objects that may have listed children. */
static pf_status prepare(pf_world *world, pfi_chunk *chunk, size_t *branches) {
    const pfi_page *pages = pfi_page_of(world, chunk->first);
    for (uint32_t i = 0; chunk->edited && i < pfi_layout_page_count(chunk->layout); i++)
        *branches += pages[i].overlay && pages[i].overlay->extras ? PFI_LANES : 0;
    if (chunk->matrices || !chunk->live)
        return PF_OK;
    chunk->matrix_block =
        pfi_allocate(world->allocator, pfi_matrices_size(chunk) + sizeof(pf_matrix));
    if (!chunk->matrix_block)
        return PF_ERROR_MEMORY;
    chunk->matrices = pfi_align_pointer(chunk->matrix_block, sizeof(pf_matrix));
    return PF_OK;
}

pf_status pf_world_propagate(pf_world *world) {
    PFI_TRY(pfi_world_check_thawed(world));
    size_t branches = 0;
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        for (pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            PFI_TRY(prepare(world, chunk, &branches));
    PFI_TRY(PFI_RESERVE(world->allocator, &world->propagation.branches, branches));
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            update_trees(world, chunk);
    world->propagation.era = pfi_world_note_era(world);
    return PF_OK;
}
