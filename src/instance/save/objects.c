/* Saving the table of objects with their differences. */
#include "instance/save/saver.h"

/* One object beside its node. */
typedef struct comparison {
    pfi_saver *saver;
    const pfi_saved_object *object;
    pfi_instance_map map;       /* its table is not filled */
    const pfi_saved_part *part; /* that it is being compared as a node of, or null */
    pfi_comparison pair;
    bool has_own_field; /* of the component in hand */
} comparison;

static pfi_saved_object *member_at(const pfi_saver *self, const pfi_instance *instance,
                                   uint32_t node) {
    return pfi_saved_object_of(self, pfi_instance_object(instance, node));
}

static void join_pruned(const pfi_saver *self, pfi_saved_object *object) {
    pf_object handle = pfi_saved_handle(self, object), root = pfi_save_pruned_root(self, handle);
    if (root.id)
        *object = (pfi_saved_object){
            .root = pfi_saved_object_of(self, root),
            .node = pfi_node_of(pfi_chunk_of(self->world, pfi_index(handle)), pfi_index(handle)),
            .pruned = true};
}

static pf_status find_instance(pfi_saver *self, pfi_saved_object *root) {
    pfi_instance instance;
    if (!pfi_instance_at(self->world, pfi_index(pfi_saved_handle(self, root)), &instance))
        return PF_OK;
    const pfi_saved_version *version = pfi_save_version_of(self, instance.blueprint);
    if (!version || !version->prefab)
        return version ? PF_OK : PF_ERROR_MEMORY;
    *root = (pfi_saved_object){.version = version, .root = root, .pruned = root->pruned};
    for (uint32_t node = 1; !root->pruned && node < instance.blueprint->layout->node_count;
         node++) {
        pfi_saved_object *member = member_at(self, &instance, node);
        if (member && !member->root)
            *member = (pfi_saved_object){.root = root, .node = node};
    }
    return PF_OK;
}

/* A reference to a member that has left the saved objects must be written, to get its key. */
static bool same_target(const void *context, pf_object live, pf_object in_prototype) {
    const comparison *self = context;
    pfi_ref_rule rule = pfi_instance_map_rule(&self->map);
    return rule.same(rule.context, live, in_prototype) &&
           (!pfi_live_chunk(self->saver->world, live) || pfi_saved_object_of(self->saver, live));
}

static void compare(comparison *self, pfi_saver *saver, const pfi_saved_object *object) {
    self->saver = saver;
    self->object = object;
    self->map = (pfi_instance_map){.world = saver->world};
    self->part = object->root ? object->root->part : NULL;
    if (object->root)
        self->map.instance = pfi_saved_instance(saver, object->root);
    self->pair = pfi_compare(saver->world, pfi_saved_handle(saver, object),
                             self->map.instance.blueprint, object->node);
}

/* A component that the game added counts so also where the prefab has since gained it. */
static bool next_component(pfi_comparison *pair) {
    bool found = pfi_compare_next(pair);
    if (pair->original && pfi_is_touched(pair->world, pair->object, pair->type->id, PFI_ADDED))
        pair->original = NULL;
    return found;
}

static bool differs(const comparison *self, const pfi_type *type, uint32_t offset) {
    return !pfi_value_matches(&(pfi_ref_rule){same_target, self}, type, self->pair.value + offset,
                              self->pair.original + offset);
}

static bool is_overridden(const comparison *self, pf_type component, uint32_t offset) {
    return pfi_nested_overrides(self->saver->world, &self->part->nested, self->object->owner_node,
                                component, offset);
}

static bool is_own(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags) {
    const comparison *self = context;
    return (flags & PF_FIELD_STATE) ||
           pfi_is_touched(self->saver->world, self->pair.object, self->pair.type->id, offset) ||
           (self->part &&
            (differs(self, type, offset) || is_overridden(self, self->pair.type->id, offset)));
}

static bool is_inherited(const void *context, const pfi_type *type, uint32_t offset,
                         uint32_t flags) {
    return !is_own(context, type, offset, flags);
}

static pf_status touch_field(void *context, const pfi_flat_field *flat) {
    comparison *self = context;
    bool own = is_own(self, flat->type, flat->offset, flat->flags);
    if (!own && !differs(self, flat->type, flat->offset))
        return PF_OK;
    self->has_own_field = true;
    return own ? PF_OK
               : pfi_touch(self->saver->world, self->pair.object, self->pair.type->id,
                           flat->offset);
}

static bool has_own_name(const comparison *self) {
    const pf_world *world = self->saver->world;
    if (self->part && (is_overridden(self, PFI_NAME_COMPONENT, PF_OVERRIDE_NAME) ||
                       !pfi_text_equal(pfi_object_name(world, pfi_index(self->pair.object)),
                                       self->pair.node->name)))
        return true;
    return self->pair.node ? pfi_is_touched(world, self->pair.object, PFI_NAME_COMPONENT, 0)
                           : pfi_object_name(world, pfi_index(self->pair.object)).length > 0;
}

static bool has_own_activity(const comparison *self) {
    const pf_world *world = self->saver->world;
    if (self->part &&
        (is_overridden(self, PFI_NAME_COMPONENT, PF_OVERRIDE_ACTIVE) ||
         pfi_is_active(world, pfi_index(self->pair.object)) != self->pair.node->active))
        return true;
    return self->pair.node ? pfi_is_activity_touched(world, self->pair.object)
                           : !pfi_is_active(world, pfi_index(self->pair.object));
}

static uint32_t next_bit(uint32_t bit) {
    return bit << 1 ? bit << 1 : bit;
}

/* False settles it for all the fields of the component in hand at once. */
static bool may_have_own_field(const comparison *self) {
    const pfi_comparison *pair = &self->pair;
    return self->part || !pfi_bytes_tell_equal(pair->type) ||
           memcmp(pair->value, pair->original, pair->type->size) != 0 ||
           pfi_save_has_state(self->saver, pair->type->id) ||
           pfi_is_component_touched(pair->world, pair->object, pair->type->id);
}

static pf_status touch_if_changed(void *context, const pfi_flat_field *flat) {
    const comparison *self = context;
    pfi_ref_rule rule = pfi_instance_map_rule(&self->map);
    return pfi_value_matches(&rule, flat->type, self->pair.value + flat->offset,
                             self->pair.original + flat->offset)
               ? PF_OK
               : pfi_touch(self->saver->world, self->pair.object, self->pair.type->id,
                           flat->offset);
}

/* Of a part, only what differs from its owner's prefab is the game's own. */
static pf_status touch_as_placed(comparison self) {
    self.map.instance = self.part->nested.owner;
    self.pair = pfi_compare(self.saver->world, self.pair.object, self.map.instance.blueprint,
                            self.object->owner_node);
    while (next_component(&self.pair))
        if (self.pair.value && self.pair.original)
            PFI_TRY(pfi_each_field(self.pair.type, touch_if_changed, &self));
    return pfi_touch_if_unlike(self.saver->world, self.pair.object, self.pair.node);
}

/* Marks what differs from the node as the game's own, which is then all that an entry says. */
static pf_status touch_differences(pfi_saver *saver, pfi_saved_object *object) {
    comparison self;
    compare(&self, saver, object);
    object->adds = !self.pair.node;
    if (!self.pair.node)
        return PF_OK;
    PFI_TRY(self.part ? touch_as_placed(self)
                      : pfi_touch_if_unlike(saver->world, self.pair.object, self.pair.node));
    for (uint32_t bit = 1; next_component(&self.pair); bit = next_bit(bit)) {
        self.has_own_field = false;
        if (!self.pair.value)
            object->removes = true;
        else if (!self.pair.original)
            object->adds = true;
        else if (may_have_own_field(&self))
            PFI_TRY(pfi_each_field(self.pair.type, touch_field, &self));
        object->changes |= self.has_own_field ? bit : 0;
    }
    object->listed = object->adds || object->removes || object->changes || has_own_name(&self) ||
                     has_own_activity(&self);
    return PF_OK;
}

static bool has_fallback(const pfi_saver *self, size_t position) {
    return self->fallbacks && self->objects[position].whole && self->objects[position].node &&
           self->fallbacks[position].root;
}

static pf_status describe_fallbacks(pfi_saver *self) {
    PFI_TRY(pfi_save_find_fallbacks(self));
    for (size_t i = 0; self->fallbacks && i < self->subtree.objects.count; i++) {
        if (!has_fallback(self, i))
            continue;
        pfi_save_exchange_fallbacks(self);
        pfi_saved_object *object = &self->objects[i],
                         *parent = pfi_saved_as(self, self->subtree.objects.items[i].parent);
        object->whole = object->node && (!pfi_saved_in_place(object, parent) || parent->whole);
        pf_status status = touch_differences(self, object);
        object->listed = true;
        pfi_save_exchange_fallbacks(self);
        PFI_TRY(status);
    }
    return PF_OK;
}

pf_status pfi_save_choose_entries(pfi_saver *self) {
    const pfi_indexed_object *objects = self->subtree.objects.items;
    size_t count = self->subtree.objects.count;
    self->objects = pfi_arena_allocate(&self->subtree.arena, count, sizeof *self->objects);
    if (!self->objects)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        join_pruned(self, &self->objects[i]);
    for (size_t i = 0; i < count; i++)
        PFI_TRY(find_instance(self, &self->objects[i]));
    PFI_TRY(pfi_save_find_parts(self));
    for (size_t i = 0; i < count; i++) {
        pfi_saved_object *object = &self->objects[i],
                         *parent = pfi_saved_as(self, objects[i].parent);
        bool in_place = pfi_saved_in_place(object, parent);
        object->whole = object->root && (object->root->version->captured ||
                                         (object->node && (!in_place || parent->whole)));
        if (object->whole && object->node)
            self->objects[object->root - self->objects].has_whole = true;
        PFI_TRY(touch_differences(self, object));
        object->listed |= !in_place || object->whole;
        if (parent) {
            parent->arranged |= in_place && object->node < parent->last_child;
            parent->last_child = in_place ? object->node : PFI_NO_NODE;
        }
    }
    PFI_TRY(pfi_save_choose_carried(self));
    for (size_t i = count; i--;) {
        if (!objects[i].parent)
            continue;
        pfi_saved_object *parent = pfi_saved_as(self, objects[i].parent);
        if (parent->arranged || self->objects[i].listed)
            parent->listed = self->objects[i].listed = true;
    }
    for (size_t i = 0; i < count; i++)
        if (self->objects[i].listed)
            self->objects[i].entry = self->entry_count++;
    pfi_save_number_carried(self);
    return describe_fallbacks(self);
}

/* One of add, change and rest. */
static pf_status write_components(comparison *self, pfi_detail detail, pfi_growing_map *details) {
    const pfi_encoder *encoder = &self->saver->encoder;
    pfi_field_filter filter = {detail == PFI_DETAIL_CHANGE ? is_own : is_inherited, self};
    size_t start = encoder->writer->bytes.count;
    pfi_save_detail_key(self->saver, detail);
    pfi_growing_map map = pfi_write_map_begin(encoder->writer);
    for (uint32_t bit = 1; next_component(&self->pair); bit = next_bit(bit)) {
        if (!self->pair.value || (detail == PFI_DETAIL_ADD) != !self->pair.original ||
            (detail == PFI_DETAIL_CHANGE &&
             !((self->object->changes & bit) && pfi_any_field(&filter, self->pair.type))))
            continue;
        map.count++;
        pfi_write_text(encoder->writer, self->pair.type->name.text);
        PFI_TRY(self->pair.original
                    ? pfi_encode_fields(encoder, &filter, self->pair.type, self->pair.value)
                    : pfi_encode(encoder, self->pair.type, self->pair.value));
    }
    pfi_write_map_end(encoder->writer, map);
    if (map.count || detail == PFI_DETAIL_REST)
        details->count++;
    else
        encoder->writer->bytes.count = start;
    return PF_OK;
}

static bool is_gone(const comparison *self, uint32_t node) {
    const pfi_saved_object *member = member_at(self->saver, &self->map.instance, node);
    return !member || member->root != self->object;
}

static void write_gone(const comparison *self, pfi_growing_map *details) {
    uint32_t root = pfi_index(self->pair.object);
    if (self->object->pruned && pfi_is_plain_root(pfi_chunk_of(self->saver->world, root), root))
        return;
    size_t count = 0;
    for (uint32_t node = 1; node < self->pair.node->end; node++)
        count += is_gone(self, node);
    if (!count)
        return;
    details->count++;
    pfi_save_detail_key(self->saver, PFI_DETAIL_GONE);
    msgpack_pack_array(&self->saver->section->packer, count);
    for (uint32_t node = 1; node < self->pair.node->end; node++)
        if (is_gone(self, node))
            pfi_save_number(self->saver, node);
}

static pf_status write_details(comparison *self, pfi_growing_map *details) {
    const pf_world *world = self->saver->world;
    pfi_writer *writer = self->saver->section;
    uint32_t index = pfi_index(self->pair.object);
    if (has_own_name(self)) {
        details->count++;
        pfi_save_detail_key(self->saver, PFI_DETAIL_NAME);
        pfi_write_text(writer, pfi_object_name(world, index));
    }
    if (has_own_activity(self)) {
        details->count++;
        pfi_save_detail_key(self->saver, PFI_DETAIL_ACTIVE);
        pfi_write_flag(writer, pfi_is_active(world, index));
    }
    if (self->object->adds)
        PFI_TRY(write_components(self, PFI_DETAIL_ADD, details));
    if (!self->pair.node)
        return PF_OK;
    if (self->object->changes)
        PFI_TRY(write_components(self, PFI_DETAIL_CHANGE, details));
    if (self->object->whole)
        PFI_TRY(write_components(self, PFI_DETAIL_REST, details));
    if (self->object->removes)
        details->count += pfi_write_removed_components(&self->pair, writer,
                                                       pfi_detail_formats[PFI_DETAIL_REMOVE].key);
    if (self->object->node == 0)
        write_gone(self, details);
    return PF_OK;
}

/* An object's origin and details. */
static pf_status write_account(pfi_saver *self, const pfi_saved_object *object,
                               pfi_growing_map *details) {
    pfi_writer *writer = self->section;
    if (object->node) {
        msgpack_pack_array(PFI_PACKER(writer), 2);
        pfi_save_number(self, object->root->entry);
        pfi_save_number(self, object->node);
    } else {
        pfi_save_number(self, object->version ? object->version->number : PFI_NO_NODE);
    }
    comparison found;
    compare(&found, self, object);
    self->holder = found.pair.object;
    *details = pfi_write_map_begin(writer);
    PFI_TRY(write_details(&found, details));
    pfi_write_map_end(writer, *details);
    return writer->status;
}

static pf_status write_entry(pfi_saver *self, size_t position, const pfi_saved_object *parent) {
    pfi_writer *writer = self->section;
    size_t start = writer->bytes.count;
    bool falls_back = has_fallback(self, position);
    pfi_growing_map details;
    msgpack_pack_array(PFI_PACKER(writer), falls_back ? 5 : 3);
    pfi_save_number(self, parent ? parent->entry : PFI_NO_NODE);
    PFI_TRY(write_account(self, &self->objects[position], &details));
    if (falls_back) {
        pfi_save_exchange_fallbacks(self);
        pf_status status = write_account(self, &self->objects[position], &details);
        pfi_save_exchange_fallbacks(self);
        return status;
    }
    if (!details.count) {
        /* The array's one-byte header ends with its length. */
        writer->bytes.items[start]--;
        writer->bytes.count = details.start;
    }
    return PF_OK;
}

pf_status pfi_save_objects(pfi_saver *self) {
    msgpack_pack_array(&self->section->packer, self->entry_count);
    for (size_t i = 0; i < self->subtree.objects.count; i++)
        if (self->objects[i].listed)
            PFI_TRY(
                write_entry(self, i, pfi_saved_as(self, self->subtree.objects.items[i].parent)));
    return pfi_save_skipped_objects(self);
}
