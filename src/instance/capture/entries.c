/* A captured prefab's node table, as docs/formats.md describes it, with defaults left out. */
#include "instance/capture/capturer.h"

/* One object's entry, while it is written. */
typedef struct entry {
    pfi_capture *capture;
    const pfi_indexed_object *indexed;
    pfi_comparison pair;
    pfi_entry_writer out;
} entry;

static pf_object inside_or_null(void *context, pf_object reference, bool keep) {
    const entry *self = context;
    const pf_world *world = self->capture->world;
    const pfi_capture_surroundings *around = self->capture->surroundings;
    if (!keep && (around ? around->has(around->context, reference)
                         : pfi_subtree_index_find(&self->capture->subtree, reference) != NULL))
        return reference;
    if (pfi_live_chunk(world, reference))
        pfi_warn(
            self->capture->log, PF_ERROR_NOT_FOUND, (pfi_place){0},
            "prefab '%.*s': a reference to '%.*s', in the %s of '%.*s', becomes null, since %s",
            PFI_SHOW(self->capture->name), PFI_SHOW(pfi_object_name(world, pfi_index(reference))),
            self->pair.type->name.text.data,
            PFI_SHOW(pfi_object_name(world, pfi_index(self->indexed->object))),
            keep ? "its field has the flag keep" : "its target is outside");
    return (pf_object){0};
}

static pf_status write_ref(void *context, pfi_writer *writer, pf_object reference, bool keep) {
    const entry *self = context;
    const pfi_capture_surroundings *around = self->capture->surroundings;
    (void)keep;
    if (around)
        return around->write_path(around->context, writer, self->indexed->object, reference);
    return pfi_capture_write_path(self->capture, self->indexed,
                                  pfi_subtree_index_find(&self->capture->subtree, reference));
}

typedef struct value_pair {
    const pfi_ref_rule *rule;
    const uint8_t *value, *base;
    const entry *owner;
    pf_status *status;
} value_pair;

static bool differs(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags) {
    const value_pair *both = context;
    const entry *self = both->owner;
    pfi_bound_state bound = PFI_NOT_BOUND;
    (void)flags;
    if (*both->status == PF_OK)
        *both->status = pfi_capture_ask_if_bound(
            self->capture, self->indexed, (pfi_extent){self->pair.type, type, offset, false},
            both->value, &bound);
    if (bound != PFI_NOT_BOUND)
        return bound == PFI_BOUND_OTHERWISE;
    return !pfi_value_matches(both->rule, type, both->value + offset, both->base + offset);
}

/* With just the fields that differ from what it inherits, or else from the defaults. */
static pf_status write_component(entry *self, pfi_growing_map *components) {
    pf_world *world = self->capture->world;
    const pfi_type *type = self->pair.type;
    const void *inherited = self->pair.original;
    pfi_ref_rule inherited_rule = pfi_instance_map_rule(inherited ? self->indexed->nested : NULL);
    void *value = pfi_allocate(world->allocator, type->size);
    if (!value)
        return PF_ERROR_MEMORY;
    pfi_copy copy = {.heap = &world->heap,
                     .map = inside_or_null,
                     .context = self,
                     .log = self->capture->log,
                     .reset_transients = true};
    pf_status asked = PF_OK;
    value_pair both = {inherited ? &inherited_rule : NULL, value,
                       inherited ? inherited : world->schema->defaults[type->id], self, &asked};
    pfi_field_filter changed = {differs, &both};
    pf_status status = pfi_value_copy(&copy, type, value, self->pair.value, false);
    if (status == PF_OK && (!inherited || pfi_any_field(&changed, type))) {
        pfi_encoder encoder = {.writer = &self->capture->writer,
                               .schema = world->schema,
                               .write_ref = write_ref,
                               .context = self};
        components->count++;
        pfi_write_text(encoder.writer, type->name.text);
        status = pfi_encode_fields(&encoder, &changed, type, value);
    }
    pfi_value_release(&world->heap, type, value);
    pfi_release(world->allocator, value);
    return status == PF_OK ? asked : status;
}

static pf_status write_components(entry *self) {
    pfi_writer *writer = &self->capture->writer;
    size_t start = writer->bytes.count;
    pfi_write_word(writer, pfi_entry_key_name(PFI_ENTRY_COMPONENTS));
    pfi_growing_map components = pfi_write_map_begin(writer);
    while (pfi_compare_next(&self->pair))
        if (self->pair.value)
            PFI_TRY(write_component(self, &components));
    pfi_write_map_end(writer, components);
    if (components.count)
        self->out.keys.count++;
    else
        writer->bytes.count = start;
    return writer->status;
}

static const pfi_indexed_object *indexed_at(const pfi_capture *capture, uint32_t index) {
    return pfi_subtree_index_find(&capture->subtree, pfi_handle(capture->world, index));
}

static pf_status write_target(entry *self, const pfi_instance_map *nested, uint32_t node) {
    const pfi_indexed_object *root = indexed_at(self->capture, pfi_index(nested->instance.root));
    pfi_entry_write_parent(&self->out, pfi_captured(self->capture, root)->entry);
    pfi_entry_write_key(&self->out, PFI_ENTRY_TARGET);
    return pfi_capture_write_target(self->capture, nested->instance.blueprint, node);
}

static bool is_among(const pfi_former_name *names, size_t count, pfi_text name) {
    for (size_t i = 0; i < count; i++)
        if (pfi_text_equal(names[i].name, name))
            return true;
    return false;
}

/* Whether it would have the name, now or as a former one, without being told. */
static bool has_name_anyway(const entry *self, pfi_text name) {
    const pfi_indexed_object *indexed = self->indexed;
    if (!name.length ||
        pfi_text_equal(name, pfi_object_name(self->capture->world, pfi_index(indexed->object))))
        return true;
    if (!pfi_is_inherited(indexed))
        return false;
    size_t count = 0;
    const pfi_former_name *names =
        pfi_blueprint_former_names(self->pair.blueprint, indexed->node, &count);
    return pfi_text_equal(name, self->pair.blueprint->layout->nodes[indexed->node].name) ||
           is_among(names, count, name);
}

/* Every name that the replaced prefab knew the object by. Without `write` it only counts them. */
static uint32_t list_former_names(const entry *self, uint32_t node, bool write) {
    const pf_blueprint *old = self->capture->own.instance.blueprint;
    size_t count = 0;
    const pfi_former_name *names = pfi_blueprint_former_names(old, node, &count);
    uint32_t listed = 0;
    for (size_t i = 0; i <= count; i++) {
        pfi_text name = i < count ? names[i].name : old->layout->nodes[node].name;
        if (has_name_anyway(self, name) || is_among(names, i, name))
            continue;
        listed++;
        if (write)
            pfi_write_text(&self->capture->writer, name);
    }
    return listed;
}

static void write_former_names(entry *self) {
    const pfi_instance_map *own = &self->capture->own;
    uint32_t node = own->world ? pfi_instance_map_node(own, self->indexed->object) : PFI_NO_NODE;
    uint32_t count = node == PFI_NO_NODE ? 0 : list_former_names(self, node, false);
    if (count == 0)
        return;
    pfi_entry_write_key(&self->out, PFI_ENTRY_RENAMED_FROM);
    msgpack_pack_array(&self->capture->writer.packer, count);
    (void)list_former_names(self, node, true);
}

/* All but where the entry belongs. */
static pf_status write_contents(entry *self) {
    pfi_capture *capture = self->capture;
    const pfi_indexed_object *indexed = self->indexed;
    const pfi_captured_object *captured = pfi_captured(capture, indexed);
    pfi_text name = pfi_object_name(capture->world, pfi_index(indexed->object));
    const pfi_node *node = self->pair.node;
    pfi_text usual_name = !indexed->parent ? pfi_path_last_part(capture->name)
                          : node           ? node->name
                                           : pfi_text_of("");
    if (!pfi_text_equal(name, usual_name))
        pfi_entry_write_text(&self->out, PFI_ENTRY_NAME, name);
    write_former_names(self);
    if (captured->id.length)
        pfi_entry_write_text(&self->out, PFI_ENTRY_ID, captured->id);
    if (node && indexed->node == 0)
        pfi_entry_write_text(&self->out, PFI_ENTRY_PREFAB,
                             pfi_text_of(pf_prefab_name(self->pair.blueprint->prefab)));
    PFI_TRY(pfi_capture_write_parameters(capture, indexed, &self->out));
    bool active = pfi_is_active(capture->world, pfi_index(indexed->object));
    if (active != (!node || node->active))
        pfi_entry_write_flag(&self->out, PFI_ENTRY_ACTIVE, active);
    const pfi_indexed_object *before = captured->before;
    if (before) {
        pfi_entry_write_key(&self->out, PFI_ENTRY_BEFORE);
        PFI_TRY(
            pfi_capture_write_target(capture, before->nested->instance.blueprint, before->node));
    }
    self->out.keys.count += pfi_write_removed_components(
        &self->pair, &capture->writer, pfi_entry_key_name(PFI_ENTRY_REMOVE_COMPONENTS));
    return write_components(self);
}

/* Decides which children need a `before`, and tells whether any is the file's own. If the
 * inherited ones have changed order, all go before the last of them, one after another. */
static bool place_children(pfi_capture *capture, const pfi_indexed_object *parent) {
    const pf_world *world = capture->world;
    const pfi_indexed_object *last = NULL;
    bool in_order = true, has_own = false;
    uint32_t first = pfi_first_child(world, pfi_index(parent->object)), waiting = first;
    for (uint32_t index = first; index; index = pfi_next_sibling(world, index)) {
        const pfi_indexed_object *child = indexed_at(capture, index);
        has_own |= !pfi_is_inherited(child);
        if (!pfi_is_inherited(child))
            continue;
        in_order &= !last || last->node < child->node;
        last = child;
        for (; waiting != index; waiting = pfi_next_sibling(world, waiting))
            pfi_captured(capture, indexed_at(capture, waiting))->before = child;
        waiting = pfi_next_sibling(world, index);
    }
    for (uint32_t index = first; !in_order && index != pfi_index(last->object);
         index = pfi_next_sibling(world, index))
        pfi_captured(capture, indexed_at(capture, index))->before = last;
    return has_own;
}

static pf_status write_removed_children(pfi_capture *capture, const pfi_indexed_object *parent) {
    const pfi_instance_map *members = parent->nested;
    const pfi_layout *layout = members->instance.blueprint->layout;
    for (uint32_t node = pfi_layout_first_child(layout, parent->node); node != PFI_NO_NODE;
         node = layout->nodes[node].next) {
        if (pfi_instance_map_object(members, node).id)
            continue;
        entry self = {.capture = capture, .out = pfi_entry_begin(&capture->writer)};
        PFI_TRY(write_target(&self, parent->nested, node));
        pfi_entry_write_flag(&self.out, PFI_ENTRY_REMOVE, true);
        pfi_entry_end(&self.out);
        capture->entry_count++;
    }
    return PF_OK;
}

static pf_status write_entry(pfi_capture *capture, const pfi_indexed_object *indexed) {
    const pfi_instance_map *nested = indexed->nested;
    entry self = {capture, indexed,
                  pfi_compare(capture->world, indexed->object,
                              nested ? nested->instance.blueprint : NULL, indexed->node),
                  pfi_entry_begin(&capture->writer)};
    bool has_own_children = nested && place_children(capture, indexed);
    PFI_TRY(write_contents(&self));
    if (nested && indexed->node && !self.out.keys.count && !has_own_children) {
        capture->writer.bytes.count = self.out.keys.start;
    } else {
        if (nested && indexed->node)
            PFI_TRY(write_target(&self, nested, indexed->node));
        else if (indexed->parent)
            pfi_entry_write_parent(&self.out, pfi_captured(capture, indexed->parent)->entry);
        pfi_entry_end(&self.out);
        pfi_captured(capture, indexed)->entry = capture->entry_count++;
    }
    return nested ? write_removed_children(capture, indexed) : PF_OK;
}

pf_status pfi_capture_write_entries(pfi_capture *capture) {
    capture->entry_count = 0;
    for (size_t i = 0; i < capture->subtree.objects.count; i++)
        PFI_TRY(write_entry(capture, &capture->subtree.objects.items[i]));
    return capture->writer.status;
}
