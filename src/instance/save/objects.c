/* Saving the prefabs' skeletons, and the table of objects with their differences. */
#include "instance/spawn/spawn.h"
#include "instance/leaves.h"
#include "instance/match.h"
#include "instance/save/saver.h"
#include "store/store.h"
#include "world/world.h"

/* One object beside its node. */
typedef struct comparison {
    pfi_saver *saver;
    const pfi_saved_object *object;
    pf_object handle;
    pfi_roster roster;    /* its table is not filled */
    const pfi_node *node; /* null if no prefab accounts for the object */
    /* The component in hand, and the node's; that is null if it has none. */
    const pfi_type *type;
    const uint8_t *value, *original;
    bool has_details;
} comparison;

static pf_object handle_of(const pfi_saver *self, const pfi_saved_object *object) {
    return self->census.residents.items[object - self->objects].object;
}

static pfi_saved_object *saved_as(const pfi_saver *self, const pfi_resident *resident) {
    return resident ? &self->objects[pfi_census_position(&self->census, resident)] : NULL;
}

static bool is_version(const void *version, const void *blueprint) {
    return ((const pfi_saved_version *)version)->blueprint == blueprint;
}

static const pfi_saved_version *version_of(pfi_saver *self, const pf_blueprint *blueprint) {
    const pf_allocator *allocator = self->world->allocator;
    uint64_t hash = pfi_hash_word((uintptr_t)blueprint);
    pfi_saved_version *version = pfi_table_find(&self->versions, hash, is_version, blueprint);
    if (version)
        return version;
    version = pfi_arena_allocate(&self->census.arena, 1, sizeof *version);
    if (!version || pfi_table_insert(allocator, &self->versions, hash, version) != PF_OK)
        return NULL;
    *version = (pfi_saved_version){
        blueprint, pfi_catalog_find(pfi_host_of(self->world)->store, blueprint->prefab->name),
        (uint32_t)self->prefabs.count, pfi_prefab_is_captured(blueprint)};
    return !version->prefab || PFI_PUSH(allocator, &self->prefabs, version) == PF_OK ? version
                                                                                     : NULL;
}

static pfi_saved_object *member_at(const pfi_saver *self, const pfi_instance *instance,
                                   uint32_t node) {
    return pfi_saved_object_of(self, pfi_instance_object(instance, node));
}

static pf_status find_instance(pfi_saver *self, pfi_saved_object *root) {
    pfi_instance instance;
    if (!pfi_instance_at(self->world, pfi_index(handle_of(self, root)), &instance))
        return PF_OK;
    const pfi_saved_version *version = version_of(self, instance.blueprint);
    if (!version || !version->prefab)
        return version ? PF_OK : PF_ERROR_MEMORY;
    *root = (pfi_saved_object){.version = version, .root = root};
    for (uint32_t node = 1; node < instance.blueprint->layout->node_count; node++) {
        pfi_saved_object *member = member_at(self, &instance, node);
        if (member && !member->root)
            *member = (pfi_saved_object){.root = root, .node = node};
    }
    return PF_OK;
}

/* A reference to a member that has left the saved objects must be written, to get its key. */
static bool same_target(const void *context, pf_object live, pf_object in_prototype) {
    const comparison *self = context;
    pfi_ref_rule rule = pfi_roster_rule(&self->roster);
    return rule.same(rule.context, live, in_prototype) &&
           (!pfi_live_chunk(self->saver->world, live) ||
            pfi_census_find(&self->saver->census, live));
}

static comparison compare(pfi_saver *saver, const pfi_saved_object *object) {
    comparison self = {saver, object, handle_of(saver, object), .roster = {.world = saver->world}};
    if (object->root && pfi_instance_at(saver->world, pfi_index(handle_of(saver, object->root)),
                                        &self.roster.instance))
        self.node = &self.roster.instance.blueprint->layout->nodes[object->node];
    return self;
}

static void take_component(comparison *self, const pfi_components *walk) {
    /* A component keeps the descriptor that it was made with, whose names a load may have changed.
     */
    self->type = self->saver->world->schema->types[walk->type->id];
    self->value = walk->value;
    self->original = NULL;
    if (self->node && !pfi_is_touched(self->saver->world, self->handle, walk->type->id, PFI_ADDED))
        self->original = pfi_prototype_component(self->roster.instance.blueprint,
                                                 self->object->node, walk->type->id);
}

static bool is_own(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags) {
    const comparison *self = context;
    (void)type;
    return (flags & PF_FIELD_STATE) ||
           pfi_is_touched(self->saver->world, self->handle, self->type->id, offset);
}

static bool is_inherited(const void *context, const pfi_type *type, uint32_t offset,
                         uint32_t flags) {
    return !is_own(context, type, offset, flags);
}

static pf_status touch_leaf(void *context, const pfi_leaf *leaf) {
    comparison *self = context;
    bool own = is_own(self, leaf->type, leaf->offset, leaf->flags);
    if (!own && pfi_value_matches(&(pfi_ref_rule){same_target, self}, leaf->type,
                                  self->value + leaf->offset, self->original + leaf->offset))
        return PF_OK;
    self->has_details = true;
    return own ? PF_OK : pfi_touch(self->saver->world, self->handle, self->type->id, leaf->offset);
}

static bool has_own_name(const comparison *self) {
    const pf_world *world = self->saver->world;
    return self->node ? pfi_is_touched(world, self->handle, PFI_NAME_COMPONENT, 0)
                      : pfi_object_name(world, pfi_index(self->handle)).length > 0;
}

static bool has_own_activity(const comparison *self) {
    const pf_world *world = self->saver->world;
    return self->node ? pfi_is_activity_touched(world, self->handle)
                      : !pfi_is_active(world, pfi_index(self->handle));
}

/* Marks what differs from the node as the game's own, which is then all that an entry says. */
static pf_status touch_differences(pfi_saver *saver, const pfi_saved_object *object,
                                   bool *has_details) {
    comparison self = compare(saver, object);
    if (!self.node)
        return PF_OK;
    PFI_TRY(pfi_touch_if_unlike(saver->world, self.handle, self.node));
    uint32_t removed = self.node->end_cell - self.node->first_cell;
    for (pfi_components walk = pfi_components_of(saver->world, pfi_index(self.handle));
         pfi_components_next(&walk);) {
        take_component(&self, &walk);
        removed -= self.original != NULL;
        self.has_details |= !self.original;
        if (self.original)
            PFI_TRY(pfi_each_leaf(self.type, touch_leaf, &self));
    }
    *has_details = self.has_details || removed || has_own_name(&self) || has_own_activity(&self);
    return PF_OK;
}

static bool is_in_place(const pfi_saved_object *object, const pfi_saved_object *parent) {
    return object->node && parent && parent->root == object->root &&
           parent->node == object->root->version->blueprint->layout->nodes[object->node].parent;
}

pf_status pfi_save_survey(pfi_saver *self) {
    const pfi_resident *residents = self->census.residents.items;
    size_t count = self->census.residents.count;
    self->objects = pfi_arena_allocate(&self->census.arena, count, sizeof *self->objects);
    if (!self->objects)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        PFI_TRY(find_instance(self, &self->objects[i]));
    for (size_t i = 0; i < count; i++) {
        pfi_saved_object *object = &self->objects[i],
                         *parent = saved_as(self, residents[i].parent);
        bool in_place = is_in_place(object, parent);
        object->whole = object->root && (object->root->version->captured ||
                                         (object->node && (!in_place || parent->whole)));
        PFI_TRY(touch_differences(self, object, &object->listed));
        object->listed |= !in_place || object->whole;
        if (parent) {
            parent->arranged |= in_place && object->node < parent->last_child;
            parent->last_child = in_place ? object->node : PFI_NO_NODE;
        }
    }
    PFI_TRY(pfi_save_choose_carried(self));
    for (size_t i = count; i--;) {
        if (!residents[i].parent)
            continue;
        pfi_saved_object *parent = saved_as(self, residents[i].parent);
        if (parent->arranged || self->objects[i].listed)
            parent->listed = self->objects[i].listed = true;
    }
    for (size_t i = 0; i < count; i++)
        if (self->objects[i].listed)
            self->objects[i].entry = self->entry_count++;
    pfi_save_number_carried(self);
    return PF_OK;
}

static pf_status write_prefab(pfi_saver *self, const pfi_saved_version *version) {
    pfi_writer *writer = self->section;
    pfi_skeleton skeleton;
    PFI_TRY(pfi_skeleton_of(&self->census.arena, version->blueprint, &skeleton));
    msgpack_pack_array(&writer->packer, 3);
    pfi_write_text(writer, version->prefab->name);
    msgpack_pack_array(&writer->packer, skeleton.node_count);
    for (uint32_t node = 0; node < skeleton.node_count; node++) {
        const pfi_traits *traits = &skeleton.traits[node];
        uint32_t count = node ? traits->count : 0;
        msgpack_pack_array(&writer->packer, 4);
        pfi_save_number(self, skeleton.nodes[node].parent);
        pfi_write_text(writer, skeleton.nodes[node].name);
        (version->blueprint->layout->nodes[node].active ? msgpack_pack_true
                                                        : msgpack_pack_false)(&writer->packer);
        msgpack_pack_array(&writer->packer, 1 + count);
        msgpack_pack_uint64(&writer->packer, traits->whole);
        for (uint32_t i = 0; i < count; i++)
            msgpack_pack_uint64(&writer->packer, traits->items[i]);
    }
    msgpack_pack_array(&writer->packer, skeleton.id_count);
    for (size_t id = 0; id < skeleton.id_count; id++) {
        msgpack_pack_array(&writer->packer, 3);
        pfi_save_number(self, skeleton.ids[id].scope);
        pfi_save_number(self, skeleton.ids[id].node);
        pfi_write_text(writer, skeleton.ids[id].name);
    }
    return PF_OK;
}

pf_status pfi_save_prefabs(pfi_saver *self) {
    msgpack_pack_array(&self->section->packer, self->prefabs.count + self->carried_prefabs.count);
    for (size_t i = 0; i < self->prefabs.count; i++)
        PFI_TRY(write_prefab(self, self->prefabs.items[i]));
    for (size_t i = 0; i < self->carried_prefabs.count; i++)
        pfi_write_raw(self->section, self->carried_prefabs.items[i].data,
                      self->carried_prefabs.items[i].length);
    return PF_OK;
}

/* One of add, change and rest. */
static pf_status write_components(comparison *self, pfi_detail detail, pfi_growing_map *details) {
    const pfi_encoder *encoder = &self->saver->encoder;
    pfi_leaf_filter filter = {detail == PFI_DETAIL_CHANGE ? is_own : is_inherited, self};
    size_t start = encoder->writer->bytes.count;
    pfi_save_detail_key(self->saver, detail);
    pfi_growing_map map = pfi_write_map_begin(encoder->writer);
    for (pfi_components walk = pfi_components_of(self->saver->world, pfi_index(self->handle));
         pfi_components_next(&walk);) {
        take_component(self, &walk);
        if ((detail == PFI_DETAIL_ADD) != !self->original ||
            (detail == PFI_DETAIL_CHANGE && !pfi_any_leaf(&filter, self->type)))
            continue;
        map.count++;
        pfi_write_text(encoder->writer, self->type->name.text);
        PFI_TRY(self->original ? pfi_encode_leaves(encoder, &filter, self->type, self->value)
                               : pfi_encode(encoder, self->type, self->value));
    }
    pfi_write_map_end(encoder->writer, map);
    if (map.count || detail == PFI_DETAIL_REST)
        details->count++;
    else
        encoder->writer->bytes.count = start;
    return PF_OK;
}

static bool is_removed(const comparison *self, const pfi_cell *cell) {
    return !pfi_component(self->saver->world, pfi_index(self->handle), cell->id);
}

static void write_removed(const comparison *self, pfi_growing_map *details) {
    const pfi_cell *cells = self->roster.instance.blueprint->layout->cells;
    size_t count = 0;
    for (uint32_t i = self->node->first_cell; i < self->node->end_cell; i++)
        count += is_removed(self, &cells[i]);
    if (!count)
        return;
    details->count++;
    pfi_save_detail_key(self->saver, PFI_DETAIL_REMOVE);
    msgpack_pack_array(&self->saver->section->packer, count);
    for (uint32_t i = self->node->first_cell; i < self->node->end_cell; i++)
        if (is_removed(self, &cells[i]))
            pfi_write_text(self->saver->section,
                           self->saver->world->schema->types[cells[i].id]->name.text);
}

static bool is_gone(const comparison *self, uint32_t node) {
    const pfi_saved_object *member = member_at(self->saver, &self->roster.instance, node);
    return !member || member->root != self->object;
}

static void write_gone(const comparison *self, pfi_growing_map *details) {
    size_t count = 0;
    for (uint32_t node = 1; node < self->node->end; node++)
        count += is_gone(self, node);
    if (!count)
        return;
    details->count++;
    pfi_save_detail_key(self->saver, PFI_DETAIL_GONE);
    msgpack_pack_array(&self->saver->section->packer, count);
    for (uint32_t node = 1; node < self->node->end; node++)
        if (is_gone(self, node))
            pfi_save_number(self->saver, node);
}

static pf_status write_details(comparison *self, pfi_growing_map *details) {
    const pf_world *world = self->saver->world;
    pfi_writer *writer = self->saver->section;
    uint32_t index = pfi_index(self->handle);
    if (has_own_name(self)) {
        details->count++;
        pfi_save_detail_key(self->saver, PFI_DETAIL_NAME);
        pfi_write_text(writer, pfi_object_name(world, index));
    }
    if (has_own_activity(self)) {
        details->count++;
        pfi_save_detail_key(self->saver, PFI_DETAIL_ACTIVE);
        (pfi_is_active(world, index) ? msgpack_pack_true : msgpack_pack_false)(&writer->packer);
    }
    PFI_TRY(write_components(self, PFI_DETAIL_ADD, details));
    if (!self->node)
        return PF_OK;
    PFI_TRY(write_components(self, PFI_DETAIL_CHANGE, details));
    if (self->object->whole)
        PFI_TRY(write_components(self, PFI_DETAIL_REST, details));
    write_removed(self, details);
    if (self->object->node == 0)
        write_gone(self, details);
    return PF_OK;
}

static pf_status write_entry(pfi_saver *self, const pfi_saved_object *object,
                             const pfi_saved_object *parent) {
    pfi_writer *writer = self->section;
    size_t start = writer->bytes.count;
    msgpack_pack_array(&writer->packer, 3);
    pfi_save_number(self, parent ? parent->entry : PFI_NO_NODE);
    if (object->node) {
        msgpack_pack_array(&writer->packer, 2);
        pfi_save_number(self, object->root->entry);
        pfi_save_number(self, object->node);
    } else {
        pfi_save_number(self, object->version ? object->version->number : PFI_NO_NODE);
    }
    comparison found = compare(self, object);
    self->holder = found.handle;
    pfi_growing_map details = pfi_write_map_begin(writer);
    PFI_TRY(write_details(&found, &details));
    pfi_write_map_end(writer, details);
    PFI_TRY(writer->status);
    if (!details.count) {
        /* The array's one-byte header ends with its length. */
        writer->bytes.items[start]--;
        writer->bytes.count = details.start;
    }
    return PF_OK;
}

pf_status pfi_save_objects(pfi_saver *self) {
    msgpack_pack_array(&self->section->packer, self->entry_count);
    for (size_t i = 0; i < self->census.residents.count; i++)
        if (self->objects[i].listed)
            PFI_TRY(write_entry(self, &self->objects[i],
                                saved_as(self, self->census.residents.items[i].parent)));
    return pfi_save_skipped_objects(self);
}
