/* Planning a copy: what the originals' structure is, and where their components are. */
#include "clone/cloner.h"
#include "world/world.h"

static pf_object map_reference(void *job, pf_object reference, bool keep) {
    return pfi_cloner_map(job, reference, keep);
}

void pfi_cloner_init(pfi_cloner *job, pf_world *world) {
    *job = (pfi_cloner){.world = world, .shape = {.allocator = world->allocator}};
    job->copier = (pfi_copy){.heap = &world->heap,
                             .map = map_reference,
                             .context = job,
                             .log = &world->registry->log,
                             .reset_transients = true};
    pfi_writer_init(&job->writer, world->allocator);
}

void pfi_cloner_trim(pfi_cloner *job) {
    void *blocks[] = {job->pieces.items,    job->cells.items, job->instances.items,
                      job->originals.items, job->table.items, job->ancestors.items};
    for (size_t i = 0; i < PFI_COUNT_OF(blocks); i++)
        pfi_release(job->world->allocator, blocks[i]);
    pfi_structure_free(&job->shape);
    pfi_writer_free(&job->writer);
    pfi_reader_free(&job->reader);
    pfi_cloner_init(job, job->world);
}

static void restart(pfi_cloner *job, bool of_prototype, bool shallow) {
    job->of_prototype = of_prototype;
    job->shallow = shallow;
    job->pieces.count = job->cells.count = job->instances.count = 0;
    job->originals.count = job->table.count = 0;
}

static pf_status add_original(pfi_cloner *job, pf_object original, uint32_t node) {
    return PFI_PUSH(job->world->allocator, &job->originals,
                    (pfi_position){original, (uint32_t)job->pieces.count, node});
}

static pf_status add_cell(pfi_cloner *job, pf_type type, const void *value) {
    PFI_TRY(pfi_structure_add_type(&job->shape, type));
    return PFI_PUSH(job->world->allocator, &job->cells, value);
}

static pf_status add_whole_piece(pfi_cloner *job, pfi_pool *pool, const uint8_t *from,
                                 pf_object root) {
    PFI_TRY(PFI_RESERVE(job->world->allocator, &job->pieces, 1));
    pfi_piece *piece = &job->pieces.items[job->pieces.count++];
    piece->pool = pool;
    piece->from = from;
    piece->original = root;
    return PF_OK;
}

/* The piece that the job's shape and newest cells describe. */
static pf_status add_gathered_piece(pfi_cloner *job, pf_object root) {
    pfi_piece piece = {.pool = pfi_pool_of_structure(job->world, &job->shape, NULL),
                       .first_cell = job->cells.count - job->shape.cell_count,
                       .original = root};
    return piece.pool ? PFI_PUSH(job->world->allocator, &job->pieces, piece) : pfi_failure();
}

static pf_status index_originals(pfi_cloner *job) {
    size_t size = 4;
    while (size < 2 * job->originals.count)
        size *= 2;
    PFI_TRY(PFI_RESERVE(job->world->allocator, &job->table, size));
    pfi_position *table = memset(job->table.items, 0, size * sizeof *table);
    job->table.count = size;
    for (size_t i = 0; i < job->originals.count; i++) {
        pf_object original = job->originals.items[i].original;
        size_t at = pfi_hash_word(original.id) & (size - 1);
        for (; table[at].original.id; at = (at + 1) & (size - 1))
            if (table[at].original.id == original.id)
                return PFI_FAIL(PF_ERROR_ARGUMENT,
                                "'%.*s' is a source twice, or lies inside another source",
                                PFI_SHOW(pfi_object_name(job->world, pfi_index(original))));
        table[at] = job->originals.items[i];
    }
    return PF_OK;
}

pf_status pfi_cloner_plan_prefab(pfi_cloner *job, pfi_pool *pool, bool shallow) {
    const pfi_layout *layout = pool->layout;
    const uint8_t *prototype = pool->blueprint->prototype;
    restart(job, true, shallow);
    if (!shallow || layout->node_count == 1)
        return add_whole_piece(job, pool, prototype, PFI_PROTOTYPE_ROOT);
    pfi_structure_clear(&job->shape);
    PFI_TRY(pfi_structure_add_node(&job->shape, PFI_NO_NODE, layout->nodes->name,
                                   layout->nodes->active));
    for (uint32_t i = 0; i < layout->nodes->end_cell; i++)
        PFI_TRY(add_cell(job, layout->cells[i].id, prototype + layout->cells[i].offset));
    PFI_TRY(add_original(job, PFI_PROTOTYPE_ROOT, 0));
    PFI_TRY(add_gathered_piece(job, PFI_PROTOTYPE_ROOT));
    return index_originals(job);
}

static pf_status gather_object(pfi_cloner *job, uint32_t index, uint32_t parent) {
    const pf_world *world = job->world;
    PFI_TRY(add_original(job, pfi_handle(world, index), job->shape.node_count));
    PFI_TRY(pfi_structure_add_node(&job->shape, parent, pfi_object_name(world, index),
                                   pfi_is_active(world, index)));
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
        PFI_TRY(add_cell(job, walk.type->id, walk.value));
    pfi_instance instance;
    if (!pfi_instance_at(world, index, &instance) ||
        (job->shallow && pfi_first_child(world, index)))
        return PF_OK;
    return PFI_PUSH(world->allocator, &job->instances, instance);
}

/* Any subtree: it becomes one piece, with a layout for just the structure that it has now. */
static pf_status gather(pfi_cloner *job, pf_object source) {
    const pf_world *world = job->world;
    uint32_t root = pfi_index(source);
    pfi_structure_clear(&job->shape);
    job->ancestors.count = 0;
    for (uint32_t index = root; index;) {
        uint32_t node = job->shape.node_count;
        size_t depth = job->ancestors.count;
        PFI_TRY(gather_object(job, index, depth ? job->ancestors.items[depth - 1] : PFI_NO_NODE));
        uint32_t next = job->shallow ? 0 : pfi_first_child(world, index);
        if (next)
            PFI_TRY(PFI_PUSH(world->allocator, &job->ancestors, node));
        while (!next && index != root) {
            next = pfi_next_sibling(world, index);
            if (!next) {
                index = pfi_parent(world, index);
                job->ancestors.count--;
            }
        }
        index = next;
    }
    return add_gathered_piece(job, source);
}

pf_status pfi_cloner_plan_objects(pfi_cloner *job, const pf_object *sources, size_t count,
                                  bool shallow) {
    restart(job, false, shallow);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = pfi_index(sources[i]);
        const pfi_chunk *chunk = pfi_chunk_of(job->world, index);
        if (!pfi_is_plain_root(chunk, index) || (shallow && chunk->node_count > 1)) {
            PFI_TRY(gather(job, sources[i]));
            continue;
        }
        for (uint32_t node = 0; count > 1 && node < chunk->node_count; node++)
            PFI_TRY(add_original(job, pfi_layout_object(chunk->layout, sources[i], node), node));
        PFI_TRY(add_whole_piece(job, chunk->pool, pfi_slot_data(chunk, pfi_slot_of(chunk, index)),
                                sources[i]));
    }
    return job->originals.count ? index_originals(job) : PF_OK;
}

static pf_object copy_or_none(const pfi_cloner *job, pf_object original) {
    pfi_position position;
    return pfi_cloner_locate(job, original, &position) ? pfi_cloner_copy_at(job, position)
                                                       : (pf_object){0};
}

pf_status pfi_cloner_bind(pfi_cloner *job) {
    for (size_t i = 0; i < job->instances.count; i++) {
        const pfi_instance *instance = &job->instances.items[i];
        uint32_t root = pfi_index(copy_or_none(job, instance->root));
        PFI_TRY(pfi_reserve_extra(job->world, root));
        pfi_binding *binding = pfi_binding_create(job->world, instance->blueprint);
        if (!binding)
            return PF_ERROR_MEMORY;
        pfi_reserved_extra(job->world, root)->binding = binding;
        pfi_mark_edited(job->world, root);
        for (uint32_t node = 0; node < instance->blueprint->layout->node_count; node++) {
            pf_object original = pfi_instance_object(instance, node);
            binding->objects[node] = copy_or_none(job, original);
            if (binding->objects[node].id)
                PFI_TRY(pfi_touches_copy(job->world, binding->objects[node], original));
        }
    }
    return PF_OK;
}

pf_object pf_clone_map_ref(const pf_clone_map *map, pf_object reference) {
    if (map)
        return pfi_cloner_map(map, reference, false);
    (void)PFI_FAIL_NULL("the clone map");
    return (pf_object){0};
}
