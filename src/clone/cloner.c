/* Planning a copy: what the originals' structure is, and where their components are. */
#include "clone/cloner.h"

static pf_object map_reference(void *cloner, pf_object reference, bool keep) {
    return pfi_cloner_map(cloner, reference, keep);
}

void pfi_cloner_init(pfi_cloner *cloner, pf_world *world) {
    *cloner = (pfi_cloner){.world = world, .structure = {.allocator = world->allocator}};
    cloner->copier = (pfi_copy){.heap = &world->heap,
                                .map = map_reference,
                                .context = cloner,
                                .log = &world->registry->log,
                                .reset_transients = true};
    pfi_writer_init(&cloner->writer, world->allocator);
}

void pfi_cloner_trim(pfi_cloner *cloner) {
    void *blocks[] = {cloner->pieces.items,         cloner->cells.items,
                      cloner->instances.items,      cloner->originals.items,
                      cloner->table.items,          cloner->ancestors.items,
                      cloner->stencil.blocks.items, cloner->stencil.fixes.items,
                      cloner->stencil.image.items,  cloner->nested.items};
    for (size_t i = 0; i < PFI_COUNT_OF(blocks); i++)
        pfi_release(cloner->world->allocator, blocks[i]);
    pfi_structure_free(&cloner->structure);
    pfi_writer_free(&cloner->writer);
    pfi_reader_free(&cloner->reader);
    pfi_cloner_init(cloner, cloner->world);
}

static void restart(pfi_cloner *cloner, bool of_prototype, bool shallow) {
    cloner->of_prototype = of_prototype;
    cloner->shallow = shallow;
    cloner->pieces.count = cloner->cells.count = cloner->instances.count = 0;
    cloner->originals.count = cloner->table.count = cloner->nested.count = 0;
}

static pf_status add_original(pfi_cloner *cloner, pf_object original, uint32_t node) {
    return PFI_PUSH(cloner->world->allocator, &cloner->originals,
                    (pfi_position){original, (uint32_t)cloner->pieces.count, node});
}

static pf_status add_cell(pfi_cloner *cloner, pf_type type, const void *value) {
    PFI_TRY(pfi_structure_add_type(&cloner->structure, type));
    return PFI_PUSH(cloner->world->allocator, &cloner->cells, value);
}

static pf_status add_whole_piece(pfi_cloner *cloner, pfi_pool *pool, const uint8_t *from,
                                 pf_object root) {
    PFI_TRY(PFI_RESERVE(cloner->world->allocator, &cloner->pieces, 1));
    pfi_piece *piece = &cloner->pieces.items[cloner->pieces.count++];
    piece->pool = pool;
    piece->from = from;
    piece->original = root;
    return PF_OK;
}

/* The piece that the cloner's structure and newest cells describe. */
static pf_status add_gathered_piece(pfi_cloner *cloner, pf_object root) {
    pfi_piece piece = {.pool = pfi_pool_of_structure(cloner->world, &cloner->structure, NULL),
                       .first_cell = cloner->cells.count - cloner->structure.cell_count,
                       .original = root};
    return piece.pool ? PFI_PUSH(cloner->world->allocator, &cloner->pieces, piece) : pfi_failure();
}

static pf_status index_originals(pfi_cloner *cloner) {
    size_t size = 4;
    while (size < 2 * cloner->originals.count)
        size *= 2;
    PFI_TRY(PFI_RESERVE(cloner->world->allocator, &cloner->table, size));
    pfi_position *table = memset(cloner->table.items, 0, size * sizeof *table);
    cloner->table.count = size;
    for (size_t i = 0; i < cloner->originals.count; i++) {
        pf_object original = cloner->originals.items[i].original;
        size_t at = pfi_hash_word(original.id) & (size - 1);
        for (; table[at].original.id; at = (at + 1) & (size - 1))
            if (table[at].original.id == original.id)
                return PFI_FAIL(PF_ERROR_ARGUMENT,
                                "'%.*s' is a source twice, or lies inside another source",
                                PFI_SHOW(pfi_object_name(cloner->world, pfi_index(original))));
        table[at] = cloner->originals.items[i];
    }
    return PF_OK;
}

pf_status pfi_cloner_plan_prefab(pfi_cloner *cloner, pfi_pool *pool, bool shallow) {
    const pfi_layout *layout = pool->layout;
    const uint8_t *prototype = pool->blueprint->prototype;
    restart(cloner, true, shallow);
    if (!shallow || layout->node_count == 1)
        return add_whole_piece(cloner, pool, prototype, PFI_PROTOTYPE_ROOT);
    pfi_structure_clear(&cloner->structure);
    PFI_TRY(pfi_structure_add_node(&cloner->structure, PFI_NO_NODE, layout->nodes->name,
                                   layout->nodes->active));
    for (uint32_t i = 0; i < layout->nodes->end_cell; i++)
        PFI_TRY(add_cell(cloner, layout->cells[i].id, prototype + layout->cells[i].offset));
    PFI_TRY(add_original(cloner, PFI_PROTOTYPE_ROOT, 0));
    PFI_TRY(add_gathered_piece(cloner, PFI_PROTOTYPE_ROOT));
    return index_originals(cloner);
}

static pf_status gather_object(pfi_cloner *cloner, uint32_t index, uint32_t parent) {
    const pf_world *world = cloner->world;
    PFI_TRY(add_original(cloner, pfi_handle(world, index), cloner->structure.node_count));
    PFI_TRY(pfi_structure_add_node(&cloner->structure, parent, pfi_object_name(world, index),
                                   pfi_is_active(world, index)));
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
        PFI_TRY(add_cell(cloner, walk.type->id, walk.value));
    pfi_instance instance;
    pfi_nested nested;
    bool is_root = pfi_instance_at(world, index, &instance);
    if (!(is_root || pfi_nested_at(world, index, &nested)) ||
        (cloner->shallow && pfi_first_child(world, index)))
        return PF_OK;
    return is_root ? PFI_PUSH(world->allocator, &cloner->instances, instance)
                   : PFI_PUSH(world->allocator, &cloner->nested, nested);
}

/* Any subtree: it becomes one piece, with a layout for just the structure that it has now. */
static pf_status gather(pfi_cloner *cloner, pf_object source) {
    const pf_world *world = cloner->world;
    uint32_t root = pfi_index(source);
    pfi_structure_clear(&cloner->structure);
    cloner->ancestors.count = 0;
    for (uint32_t index = root; index;) {
        uint32_t node = cloner->structure.node_count;
        size_t depth = cloner->ancestors.count;
        PFI_TRY(gather_object(cloner, index,
                              depth ? cloner->ancestors.items[depth - 1] : PFI_NO_NODE));
        uint32_t next = cloner->shallow ? 0 : pfi_first_child(world, index);
        if (next)
            PFI_TRY(PFI_PUSH(world->allocator, &cloner->ancestors, node));
        while (!next && index != root) {
            next = pfi_next_sibling(world, index);
            if (!next) {
                index = pfi_parent(world, index);
                cloner->ancestors.count--;
            }
        }
        index = next;
    }
    return add_gathered_piece(cloner, source);
}

pf_status pfi_cloner_plan_objects(pfi_cloner *cloner, const pf_object *sources, size_t count,
                                  bool shallow) {
    restart(cloner, false, shallow);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = pfi_index(sources[i]);
        const pfi_chunk *chunk = pfi_chunk_of(cloner->world, index);
        if (!pfi_is_plain_root(chunk, index) || (shallow && chunk->node_count > 1)) {
            PFI_TRY(gather(cloner, sources[i]));
            continue;
        }
        for (uint32_t node = 0; count > 1 && node < chunk->node_count; node++)
            PFI_TRY(
                add_original(cloner, pfi_layout_object(chunk->layout, sources[i], node), node));
        PFI_TRY(add_whole_piece(cloner, chunk->pool,
                                pfi_slot_data(chunk, pfi_slot_of(chunk, index)), sources[i]));
    }
    return cloner->originals.count ? index_originals(cloner) : PF_OK;
}

static pf_object copy_or_none(const pfi_cloner *cloner, pf_object original) {
    pfi_position position;
    return pfi_cloner_locate(cloner, original, &position) ? pfi_cloner_copy_at(cloner, position)
                                                          : (pf_object){0};
}

/* A copy without its children is no instance. */
static pf_object whole_copy(const void *context, pf_object original) {
    const pfi_cloner *cloner = context;
    return cloner->shallow && pfi_first_child(cloner->world, pfi_index(original))
               ? (pf_object){0}
               : copy_or_none(cloner, original);
}

static pf_status copy_touches(const pfi_cloner *cloner, const pfi_instance *instance,
                              uint32_t first, pfi_binding *binding) {
    for (uint32_t node = first; node < instance->blueprint->layout->nodes[first].end; node++) {
        pf_object original = pfi_instance_object(instance, node),
                  copy = copy_or_none(cloner, original);
        if (binding)
            binding->objects[node] = copy;
        if (copy.id &&
            (binding || pfi_nested_node(instance->blueprint, first, node) != PFI_NO_NODE))
            PFI_TRY(pfi_touches_copy(cloner->world, copy, original));
    }
    return PF_OK;
}

static pf_status bind_instance(const pfi_cloner *cloner, const pfi_instance *instance) {
    pfi_binding *binding = pfi_binding_create(cloner->world, instance->blueprint);
    pf_status status = binding ? copy_touches(cloner, instance, 0, binding) : PF_ERROR_MEMORY;
    if (status == PF_OK)
        status = pfi_bind_reserve(cloner->world, binding);
    if (status == PF_OK)
        pfi_bind(cloner->world, binding);
    else
        pfi_binding_free(cloner->world, binding);
    return status;
}

/* One that is copied without its owner becomes an instance of its own. */
static pf_status bind_nested(const pfi_cloner *cloner, const pfi_nested *nested) {
    pfi_selector copies = {whole_copy, cloner};
    pfi_binding *binding = NULL;
    if ((!nested->orphan && whole_copy(cloner, nested->owner.root).id) ||
        !pfi_nested_is_outermost(cloner->world, nested, &copies))
        return PF_OK;
    PFI_TRY(copy_touches(cloner, &nested->owner, nested->node, NULL));
    PFI_TRY(pfi_nested_part(cloner->world, nested, &copies, &binding));
    pfi_bind(cloner->world, binding);
    return PF_OK;
}

pf_status pfi_cloner_bind(pfi_cloner *cloner) {
    for (size_t i = 0; i < cloner->instances.count; i++)
        PFI_TRY(bind_instance(cloner, &cloner->instances.items[i]));
    for (size_t i = 0; i < cloner->nested.count; i++)
        PFI_TRY(bind_nested(cloner, &cloner->nested.items[i]));
    return PF_OK;
}

pf_object pf_clone_map_ref(const pf_clone_map *map, pf_object reference) {
    return pfi_given(map, "the clone map") ? pfi_cloner_map(map, reference, false)
                                           : (pf_object){0};
}
