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

PFI_INLINE pfi_float4 each(float value) {
    return PFI_FLOAT4(value, value, value, value);
}

/* One of the parent's axes, with `weight` times `turn` along them all added, and then scaled. */
PFI_INLINE pfi_float4 turned(const pfi_float4 axes[3], size_t axis, pfi_float4 turn,
                             pfi_float4 weight, float scale) {
    return pfi_product(pfi_sum(axes[axis], pfi_product(along(axes, turn), weight)), each(scale));
}

/* Files hold rounded rotations, so this one need not have a length of 1; all zero is none. The
 * division by that length is used last, so that nothing waits for it. */
PFI_INLINE void compose(pf_matrix *restrict result, const pf_matrix *restrict parent,
                        const pf_transform *restrict local) {
    const pfi_float4 axes[3] = {load(parent->m), load(parent->m + 4), load(parent->m + 8)};
    pfi_float4 q = load(&local->rotation), squares = pfi_product(q, q);
    squares = pfi_sum(squares, PFI_SHUFFLE(squares, 1, 0, 3, 2));
    pfi_float4 weight = each(2 / (PFI_AT(squares, 0) + PFI_AT(squares, 2) + FLT_MIN));
    store(result->m + 12, pfi_sum(along(axes, load(local)), load(parent->m + 12)));
    /* Each column of the rotation's matrix is a unit vector and two multiples of these. */
    pfi_float4 a = pfi_product(PFI_SHUFFLE(q, 1, 0, 3, 2), PFI_FLOAT4(-1, 1, -1, 0));
    pfi_float4 b = pfi_product(PFI_SHUFFLE(q, 2, 3, 0, 1), PFI_FLOAT4(-1, 1, 1, 0));
    pfi_float4 c = pfi_product(PFI_SHUFFLE(q, 3, 2, 1, 0), PFI_FLOAT4(-1, -1, 1, 0));
    pfi_float4 minus_x = each(-local->rotation.x), y = each(local->rotation.y),
               z = each(local->rotation.z);
    store(result->m,
          turned(axes, 0, pfi_sum(pfi_product(y, a), pfi_product(z, b)), weight, local->scale.x));
    store(result->m + 4, turned(axes, 1, pfi_sum(pfi_product(z, c), pfi_product(minus_x, a)),
                                weight, local->scale.y));
    store(result->m + 8,
          turned(axes, 2, pfi_difference(pfi_product(minus_x, b), pfi_product(y, c)), weight,
                 local->scale.z));
}

void pfi_matrix_compose(pf_matrix *result, const pf_matrix *parent, const pf_transform *local) {
    compose(result, parent ? parent : &no_parent, local ? local : &no_transform);
}

/* The nodes of one slot, from `top` on, as far as they are at home below it. */
typedef struct subtree {
    pf_world *world;
    pfi_chunk *chunk;
    const uint8_t *data;
    pf_matrix *matrices;
    pf_transform *sources;
    const pf_matrix *above; /* that of the top's parent */
    uint32_t root, top;     /* the index of the slot's first node, and a node */
    bool edited;
} subtree;

static PFI_NOINLINE const pf_transform *edited_transform(const subtree *tree, uint32_t index,
                                                         bool is_top) {
    if (!is_top && !pfi_is_home(tree->world, index))
        return NULL;
    const pf_transform *local = pfi_component(tree->world, index, PF_TRANSFORM);
    return local ? local : &no_transform;
}

PFI_INLINE uint32_t index_of(const subtree *tree, const pfi_node *node) {
    return tree->root + (node->place << tree->chunk->shift);
}

/* Null for a node that is not at home. */
PFI_INLINE const pf_transform *transform_of(const subtree *tree, const pfi_node *node,
                                            bool edited) {
    const pfi_page *page = edited ? pfi_page_of(tree->world, index_of(tree, node)) : NULL;
    if (edited && (page->overlay || page->dead))
        return edited_transform(tree, index_of(tree, node),
                                node == &tree->chunk->layout->nodes[tree->top]);
    return node->transform == PFI_NO_TRANSFORM ? &no_transform
                                               : (const void *)(tree->data + node->transform);
}

PFI_INLINE void note_branch(const subtree *tree, const pfi_node *node, bool moved) {
    pfi_propagation *state = &tree->world->propagation;
    if (pfi_first_listed(tree->world, index_of(tree, node)))
        state->branches.items[state->branches.count++] = (pfi_branch){index_of(tree, node), moved};
}

/* `edited` is the tree's, as a constant. */
PFI_INLINE void remake_nodes(const subtree *whole, uint32_t first, bool edited) {
    const subtree tree = *whole;
    const pfi_node *nodes = tree.chunk->layout->nodes, *node = &nodes[first];
    const pf_matrix *parent =
        first == tree.top ? tree.above : &tree.matrices[nodes[node->parent].place];
    for (const pfi_node *end = &nodes[node->end];;
         parent = &tree.matrices[nodes[node->parent].place]) {
        const pf_transform *local = transform_of(edited ? whole : &tree, node, edited);
        if (!edited || local) {
            size_t place = node->place;
            compose(&tree.matrices[place], parent, local);
            tree.sources[place] = *local;
        }
        if (edited && local)
            note_branch(whole, node, true);
        node = !edited || local ? node + 1 : &nodes[node->end];
        if (node == end)
            return;
    }
}

/* Makes the matrices of a node and its descendants. */
PFI_INLINE void remake(const subtree *tree, uint32_t first) {
    if (tree->edited)
        remake_nodes(tree, first, true);
    else
        remake_nodes(tree, first, false);
}

/* The same sums, with the same results, in a third fewer instructions. */
PFI_WITH_AVX static void remake_with_avx(const subtree *tree, uint32_t first) {
    remake(tree, first);
}

/* Whether these Transforms lie side by side, and are those that the matrices were made from. */
PFI_INLINE bool are_unchanged(const subtree *tree, uint32_t place, uint32_t count) {
    const pfi_layout *layout = tree->chunk->layout;
    uint32_t first = layout->nodes[layout->placed[place]].transform;
    uint32_t last = layout->nodes[layout->placed[place + count - 1]].transform;
    return first != PFI_NO_TRANSFORM && last != PFI_NO_TRANSFORM &&
           last - first == (count - 1) * sizeof(pf_transform) &&
           memcmp(tree->data + first, &tree->sources[place], count * sizeof(pf_transform)) == 0;
}

/* Gives a bit for each node that needs a look, having passed over whole pages or slots. */
static const uint64_t *sift(const subtree *tree) {
    pfi_chunk *chunk = tree->chunk;
    uint32_t count = chunk->node_count;
    uint64_t *bits = (void *)(pfi_matrix_sources(chunk) + (size_t)chunk->capacity * count);
    if (chunk->shift)
        *bits = !tree->edited && are_unchanged(tree, 0, count) ? 0 : UINT64_MAX;
    if (chunk->shift || chunk->sifted == tree->world->propagation.round)
        return bits;
    chunk->sifted = tree->world->propagation.round;
    memset(bits, 0, pfi_layout_page_count(chunk->layout) * sizeof *bits);
    for (uint32_t place = 0; place < count; place += PFI_LANES) {
        uint32_t lanes = count - place < PFI_LANES ? count - place : PFI_LANES;
        if (!pfi_overlay_of(tree->world, tree->root + place) && are_unchanged(tree, place, lanes))
            continue;
        for (const uint32_t *node = &chunk->layout->placed[place]; lanes--; node++)
            bits[*node / PFI_LANES] |= pfi_bit(*node);
    }
    return bits;
}

/* The first from `node` on whose bit is set; or one that is not below `end`. */
static uint32_t next_set(const uint64_t *bits, uint32_t node, uint32_t end) {
    for (; node < end; node = (node | (PFI_LANES - 1)) + 1)
        if (bits[node / PFI_LANES] >> node % PFI_LANES)
            return node + pfi_lowest_bit(bits[node / PFI_LANES] >> node % PFI_LANES);
    return end;
}

static pf_matrix *matrices_of(const pfi_chunk *chunk, uint32_t index) {
    return chunk->matrices + (size_t)pfi_slot_of(chunk, index) * chunk->node_count;
}

static void update_subtree(pf_world *world, uint32_t index, const pf_matrix *above, bool moved) {
    const pfi_page *page = pfi_page_of(world, index);
    pfi_chunk *chunk = page->chunk;
    uint32_t slot = pfi_slot_of(chunk, index);
    if (page->overlay && (page->overlay->relinked & pfi_bit(index))) {
        page->overlay->relinked ^= pfi_bit(index);
        moved = true;
    }
    moved = moved || !pfi_slot_is_older(chunk, slot, world->propagation.era);
    const subtree tree = {
        .world = world,
        .chunk = chunk,
        .data = pfi_slot_data(chunk, slot),
        .matrices = matrices_of(chunk, index),
        .sources = pfi_matrix_sources(chunk) + (size_t)slot * chunk->node_count,
        .above = above,
        .root = chunk->first + slot,
        .top = pfi_node_of(chunk, index),
        .edited = chunk->edited & pfi_bit(slot),
    };
    const pfi_node *nodes = chunk->layout->nodes;
    const uint64_t *bits = NULL;
    for (uint32_t at = tree.top, end = nodes[at].end; at < end; at = next_set(bits, at, end)) {
        const pfi_node *node = &nodes[at];
        const pf_transform *local = transform_of(&tree, node, tree.edited);
        if (!local) {
            at = node->end;
        } else if (moved || memcmp(local, &tree.sources[node->place], sizeof *local) != 0) {
            if (PFI_HAS_AVX())
                remake_with_avx(&tree, at);
            else
                remake(&tree, at);
            at = node->end;
        } else {
            if (tree.edited)
                note_branch(&tree, node, false);
            at++;
        }
        if (at == end)
            return;
        bits = bits ? bits : sift(&tree);
    }
}

static void update_tree(pf_world *world, uint32_t root) {
    pfi_propagation *state = &world->propagation;
    update_subtree(world, root, &no_parent, false);
    while (state->branches.count) {
        pfi_branch branch = state->branches.items[--state->branches.count];
        const pfi_chunk *chunk = pfi_chunk_of(world, branch.index);
        const pf_matrix *above =
            matrices_of(chunk, branch.index) + pfi_place_of(chunk, branch.index);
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
    world->propagation.round++;
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next)
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            update_trees(world, chunk);
    world->propagation.era = pfi_world_note_era(world);
    return PF_OK;
}
