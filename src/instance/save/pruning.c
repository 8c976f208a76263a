/* Passing over the members of an instance that are as their prefab made them. Most objects of a
 * world are such, and a save says nothing of them, so they are compared by the page and never
 * indexed. */
#include "instance/save/saver.h"
#include "instance/spawn/spawn.h"

enum {
    STATE_UNKNOWN,
    STATE_NONE,
    STATE_SOME
};

/* An instance that lies in its own slot, and of which no member has moved. */
typedef struct pruned {
    const pfi_chunk *chunk;
    const pf_blueprint *blueprint;
    pf_object root;
    bool kept[]; /* by node: it or a descendant may need an entry */
} pruned;

static bool is_state(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags) {
    (void)context, (void)type, (void)offset;
    return flags & PF_FIELD_STATE;
}

bool pfi_save_has_state(const pfi_saver *self, pf_type type) {
    if (self->states[type] == STATE_UNKNOWN)
        self->states[type] =
            pfi_any_field(&(pfi_field_filter){is_state, NULL}, self->world->schema->types[type])
                ? STATE_SOME
                : STATE_NONE;
    return self->states[type] == STATE_SOME;
}

static pf_object slot_root_of(const pfi_chunk *chunk, pf_object object) {
    return pfi_slot_root(chunk, pfi_slot_of(chunk, pfi_index(object)));
}

static bool same_target(const void *context, pf_object live, pf_object in_prototype) {
    const pruned *instance = context;
    return live.id ==
           (in_prototype.id ? in_prototype.id - PFI_PROTOTYPE_ROOT.id + instance->root.id : 0);
}

/* Those of the `wanted` lanes in which the band's component may differ from the prototype's. */
static uint64_t differing_lanes(const pfi_saver *self, const pruned *instance,
                                const pfi_band *band, uint64_t wanted) {
    const pfi_chunk *chunk = instance->chunk;
    uint32_t slot = pfi_slot_of(chunk, pfi_index(instance->root));
    uint64_t lanes = chunk->shift ? pfi_bit(slot) : band->lanes, differing = 0;
    if (pfi_save_has_state(self, band->id))
        return lanes & wanted;
    const pfi_type *type = self->world->schema->types[band->id];
    const uint8_t *live = pfi_slot_data(chunk, slot) + band->offset,
                  *original = instance->blueprint->prototype + band->offset;
    size_t count = chunk->shift ? 1 : pfi_bit_count(lanes);
    if (pfi_bytes_tell_equal(type) && memcmp(live, original, count * band->size) == 0)
        return 0;
    for (; lanes; lanes &= lanes - 1, live += band->size, original += band->size) {
        uint64_t lane = lanes & (0 - lanes);
        if ((lane & wanted) &&
            !pfi_value_matches(&(pfi_ref_rule){same_target, instance}, type, live, original))
            differing |= lane;
    }
    return differing;
}

static void keep(pruned *instance, uint32_t node) {
    for (; !instance->kept[node]; node = instance->chunk->layout->nodes[node].parent)
        instance->kept[node] = true;
}

/* Keeps the members of these lanes that have edits. False if those rule out pruning. */
static bool keep_edited(pruned *instance, const pfi_overlay *overlay, uint32_t first,
                        uint64_t lanes) {
    const pfi_layout *layout = instance->chunk->layout;
    uint64_t edited = overlay->renamed;
    for (size_t i = 0; i < overlay->columns.count; i++)
        edited |= overlay->columns.items[i].added | overlay->columns.items[i].removed;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = pfi_lowest_bit(lanes), node = pfi_node_of(instance->chunk, first + lane);
        pfi_extra extra = overlay->extras ? overlay->extras[lane] : (pfi_extra){0};
        if (extra.binding || (node && (overlay->moved & pfi_bit(lane))))
            return false;
        if ((edited & pfi_bit(lane)) || extra.groups || extra.first)
            keep(instance, node);
        /* Beside other children, its own may all need entries to say their order. */
        for (uint32_t child = extra.first ? pfi_layout_first_child(layout, node) : PFI_NO_NODE;
             child != PFI_NO_NODE; child = layout->nodes[child].next)
            keep(instance, child);
    }
    return true;
}

/* False if the instance cannot be pruned. */
static bool choose_members(const pfi_saver *self, pruned *instance) {
    const pfi_chunk *chunk = instance->chunk;
    uint64_t root = pfi_bit(pfi_index(instance->root));
    instance->kept[0] = true;
    for (uint32_t number = 0; number < pfi_layout_page_count(chunk->layout); number++) {
        uint32_t first = chunk->first + number * PFI_LANES;
        const pfi_page *page = pfi_page_of(self->world, first);
        const pfi_layout_page *described = &chunk->described[number];
        uint64_t lanes = (chunk->shift ? root : UINT64_MAX) & ~page->dead;
        if (page->overlay && !keep_edited(instance, page->overlay, first, lanes))
            return false;
        lanes &= number ? UINT64_MAX : ~root;
        uint64_t kept =
            page->flipped_active | page->touched_active | pfi_touched_lanes(self->world, first);
        for (size_t i = 0; (lanes & ~kept) && i < described->band_count; i++)
            kept |= differing_lanes(self, instance, &described->bands[i], lanes & ~kept);
        for (kept &= lanes; kept; kept &= kept - 1)
            keep(instance, pfi_node_of(chunk, first + pfi_lowest_bit(kept)));
    }
    return true;
}

/* Another's claim on a member rules out the pruning of its instance. */
static pf_status claim(pfi_saver *self, pf_object object) {
    const pfi_chunk *chunk = pfi_live_chunk(self->world, object);
    if (!chunk || !chunk->pool->blueprint || chunk->node_count == 1)
        return PF_OK;
    uint64_t hash = pfi_hash_word(slot_root_of(chunk, object).id);
    return pfi_table_at(&self->claimed, hash)
               ? PF_OK
               : pfi_table_insert(self->world->allocator, &self->claimed, hash, self);
}

static pf_status try_pruning(pfi_saver *self, const pfi_instance *found) {
    const pfi_chunk *chunk = pfi_chunk_of(self->world, pfi_index(found->root));
    uint64_t hash = pfi_hash_word(found->root.id);
    if (chunk->node_count == 1 || pfi_table_at(&self->claimed, hash))
        return PF_OK;
    pruned *instance =
        pfi_arena_allocate(&self->subtree.arena, 1, sizeof *instance + chunk->node_count);
    if (!instance)
        return PF_ERROR_MEMORY;
    instance->chunk = chunk;
    instance->blueprint = found->blueprint;
    instance->root = found->root;
    return choose_members(self, instance)
               ? pfi_table_insert(self->world->allocator, &self->pruned, hash, instance)
               : PF_OK;
}

static const pruned *pruned_around(const pfi_saver *self, pf_object object) {
    const pfi_chunk *chunk = pfi_live_chunk(self->world, object);
    return chunk && chunk->node_count > 1
               ? pfi_table_at(&self->pruned, pfi_hash_word(slot_root_of(chunk, object).id))
               : NULL;
}

static pf_status prune(void *context, pf_object object, bool *passes) {
    pfi_saver *self = context;
    const pruned *around = pruned_around(self, object);
    *passes = around && !around->kept[pfi_node_of(around->chunk, pfi_index(object))];
    pfi_instance found;
    if (around || !pfi_instance_at(self->world, pfi_index(object), &found))
        return PF_OK;
    const pfi_saved_version *version = pfi_save_version_of(self, found.blueprint);
    if (!version)
        return PF_ERROR_MEMORY;
    for (uint32_t node = 1; found.binding && node < found.blueprint->layout->node_count; node++)
        PFI_TRY(claim(self, found.binding->objects[node]));
    return !found.binding && version->prefab && !version->captured ? try_pruning(self, &found)
                                                                   : PF_OK;
}

pf_status pfi_save_index(pfi_saver *self, const pf_object *roots, size_t count) {
    self->states = pfi_arena_allocate(&self->subtree.arena, self->world->schema->count, 1);
    if (!self->states)
        return PF_ERROR_MEMORY;
    for (const pfi_carried *carried = pfi_host_of(self->world)->carried; carried;
         carried = carried->next)
        for (size_t i = 0; i < carried->objects.count; i++)
            PFI_TRY(claim(self, carried->objects.items[i].parent.object));
    return pfi_subtree_index_fill(&self->subtree, roots, count, &(pfi_pruner){prune, self});
}

pf_object pfi_save_pruned_root(const pfi_saver *self, pf_object object) {
    const pruned *around = pruned_around(self, object);
    return around ? around->root : (pf_object){0};
}

pfi_saved_object *pfi_saved_object_of(const pfi_saver *self, pf_object object) {
    const pfi_indexed_object *indexed = pfi_subtree_index_find(&self->subtree, object);
    return pfi_saved_as(self, indexed ? indexed
                                      : pfi_subtree_index_find(
                                            &self->subtree, pfi_save_pruned_root(self, object)));
}
