/* Saving the prefabs' skeletons, and the table of objects with their differences. */
#include "instance/host.h"
#include "instance/leaves.h"
#include "instance/save.h"
#include "store/catalog.h"
#include "world/node.h"

/* What an entry can say of a component. */
typedef enum component_state {
    ADDED,
    CHANGED,
    REMOVED,
    INHERITED
} component_state;

/* One object beside its node. */
typedef struct comparison {
    pfi_saver *saver;
    const pfi_saved_object *object;
    uint32_t index;
    pfi_roster roster;    /* its table is not filled */
    const pfi_node *node; /* null if no prefab accounts for the object */
    bool renamed, toggled;
    uint32_t counts[INHERITED + 1], gone;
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
        (uint32_t)self->prefabs.count};
    return !version->prefab || PFI_PUSH(allocator, &self->prefabs, version) == PF_OK ? version
                                                                                     : NULL;
}

static pfi_saved_object *member_at(const pfi_saver *self, const pfi_instance *instance,
                                   uint32_t node) {
    return saved_as(self, pfi_census_find(&self->census, pfi_instance_object(instance, node)));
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

static const void *original_of(const comparison *self, pf_type type) {
    return self->node
               ? pfi_prototype_component(self->roster.instance.blueprint, self->object->node, type)
               : NULL;
}

/* A component keeps the descriptor that it was made with, whose names a load may have changed. */
static const pfi_type *type_now(const comparison *self, pf_type type) {
    return self->saver->world->schema->types[type];
}

static component_state state_of(const comparison *self, const pfi_components *walk) {
    const void *original = original_of(self, walk->type->id);
    if (!original)
        return ADDED;
    return pfi_leaves_differ(&(pfi_ref_rule){same_target, self}, type_now(self, walk->type->id),
                             walk->value, original)
               ? CHANGED
               : INHERITED;
}

static bool is_gone(const comparison *self, uint32_t node) {
    const pfi_saved_object *member = member_at(self->saver, &self->roster.instance, node);
    return !member || member->root != self->object;
}

/* Gives the number of keys that the entry's details have. */
static uint32_t compare(comparison *self, pfi_saver *saver, const pfi_saved_object *object) {
    const pf_world *world = saver->world;
    *self = (comparison){.saver = saver,
                         .object = object,
                         .index = pfi_index(handle_of(saver, object)),
                         .roster = {.world = world}};
    if (object->root &&
        pfi_instance_at(world, pfi_index(handle_of(saver, object->root)), &self->roster.instance))
        self->node = &self->roster.instance.blueprint->layout->nodes[object->node];
    const pfi_node *node = self->node;
    self->renamed =
        !pfi_text_equal(pfi_object_name(world, self->index), node ? node->name : pfi_text_of(""));
    self->toggled = pfi_is_active(world, self->index) != (!node || node->active);
    uint32_t *counts = self->counts;
    for (pfi_components walk = pfi_components_of(world, self->index); pfi_components_next(&walk);)
        counts[state_of(self, &walk)]++;
    if (node)
        counts[REMOVED] = node->end_cell - node->first_cell - counts[CHANGED] - counts[INHERITED];
    for (uint32_t other = 1; node && object->node == 0 && other < node->end; other++)
        self->gone += is_gone(self, other);
    return (uint32_t)(self->renamed + self->toggled + (counts[ADDED] > 0) + (counts[CHANGED] > 0) +
                      (counts[REMOVED] > 0) + (self->gone > 0));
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
        object->listed = !in_place || compare(&(comparison){0}, self, object) > 0;
        if (parent) {
            parent->arranged |= in_place && object->node < parent->last_child;
            parent->last_child = in_place ? object->node : PFI_NO_NODE;
        }
    }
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
    return PF_OK;
}

static void write_number(pfi_writer *writer, uint32_t number) {
    if (number == PFI_NO_NODE)
        msgpack_pack_nil(&writer->packer);
    else
        msgpack_pack_uint32(&writer->packer, number);
}

pf_status pfi_save_prefabs(pfi_saver *self) {
    pfi_writer *writer = &self->section;
    msgpack_pack_array(&writer->packer, self->prefabs.count);
    for (size_t i = 0; i < self->prefabs.count; i++) {
        const pf_blueprint *blueprint = self->prefabs.items[i]->blueprint;
        const pfi_layout *layout = blueprint->layout;
        msgpack_pack_array(&writer->packer, 3);
        pfi_write_text(writer, self->prefabs.items[i]->prefab->name);
        msgpack_pack_array(&writer->packer, layout->node_count);
        for (uint32_t node = 0; node < layout->node_count; node++) {
            msgpack_pack_array(&writer->packer, 2);
            write_number(writer, layout->nodes[node].parent);
            pfi_write_text(writer, layout->nodes[node].name);
        }
        msgpack_pack_array(&writer->packer, blueprint->id_count);
        for (size_t id = 0; id < blueprint->id_count; id++) {
            msgpack_pack_array(&writer->packer, 3);
            write_number(writer, blueprint->ids[id].scope);
            write_number(writer, blueprint->ids[id].node);
            pfi_write_text(writer, blueprint->ids[id].name);
        }
    }
    return PF_OK;
}

static pf_status write_components(const comparison *self, const char *key, component_state state) {
    const pfi_encoder *encoder = &self->saver->encoder;
    if (!self->counts[state])
        return PF_OK;
    pfi_write_text(encoder->writer, pfi_text_of(key));
    msgpack_pack_map(&encoder->writer->packer, self->counts[state]);
    for (pfi_components walk = pfi_components_of(self->saver->world, self->index);
         pfi_components_next(&walk);) {
        if (state_of(self, &walk) != state)
            continue;
        const pfi_type *type = type_now(self, walk.type->id);
        pfi_write_text(encoder->writer, type->name.text);
        PFI_TRY(state == ADDED
                    ? pfi_encode(encoder, type, walk.value)
                    : pfi_encode_changes(encoder, &(pfi_ref_rule){same_target, self}, type,
                                         walk.value, original_of(self, type->id)));
    }
    return PF_OK;
}

static void write_losses(const comparison *self, pfi_writer *writer) {
    if (self->counts[REMOVED]) {
        const pfi_cell *cells = self->roster.instance.blueprint->layout->cells;
        pfi_write_text(writer, pfi_text_of("remove"));
        msgpack_pack_array(&writer->packer, self->counts[REMOVED]);
        for (uint32_t i = self->node->first_cell; i < self->node->end_cell; i++)
            if (!pfi_component(self->saver->world, self->index, cells[i].id))
                pfi_write_text(writer, type_now(self, cells[i].id)->name.text);
    }
    if (self->gone) {
        pfi_write_text(writer, pfi_text_of("gone"));
        msgpack_pack_array(&writer->packer, self->gone);
        for (uint32_t node = 1; node < self->node->end; node++)
            if (is_gone(self, node))
                write_number(writer, node);
    }
}

static pf_status write_entry(pfi_saver *self, const pfi_saved_object *object,
                             const pfi_saved_object *parent) {
    pfi_writer *writer = &self->section;
    comparison found;
    uint32_t key_count = compare(&found, self, object);
    msgpack_pack_array(&writer->packer, key_count ? 3 : 2);
    write_number(writer, parent ? parent->entry : PFI_NO_NODE);
    if (object->node) {
        msgpack_pack_array(&writer->packer, 2);
        write_number(writer, object->root->entry);
        write_number(writer, object->node);
    } else {
        write_number(writer, object->version ? object->version->number : PFI_NO_NODE);
    }
    if (!key_count)
        return PF_OK;
    msgpack_pack_map(&writer->packer, key_count);
    if (found.renamed) {
        pfi_write_text(writer, pfi_text_of("name"));
        pfi_write_text(writer, pfi_object_name(self->world, found.index));
    }
    if (found.toggled) {
        pfi_write_text(writer, pfi_text_of("active"));
        (pfi_is_active(self->world, found.index) ? msgpack_pack_true
                                                 : msgpack_pack_false)(&writer->packer);
    }
    self->holder = handle_of(self, object);
    PFI_TRY(write_components(&found, "add", ADDED));
    PFI_TRY(write_components(&found, "change", CHANGED));
    if (found.node)
        write_losses(&found, writer);
    return PF_OK;
}

pf_status pfi_save_objects(pfi_saver *self) {
    msgpack_pack_array(&self->section.packer, self->entry_count);
    for (size_t i = 0; i < self->census.residents.count; i++)
        if (self->objects[i].listed)
            PFI_TRY(write_entry(self, &self->objects[i],
                                saved_as(self, self->census.residents.items[i].parent)));
    return PF_OK;
}
