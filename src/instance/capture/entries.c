/* A captured prefab's node table, as store/source.h describes it, with defaults left out. */
#include "base/base.h"
#include "instance/capture/capturer.h"
#include "instance/leaves.h"
#include "world/world.h"

/* One resident's entry, while it is written. */
typedef struct entry {
    pfi_capture *capture;
    const pfi_resident *resident;
    const pf_blueprint *blueprint; /* that accounts for it; or null */
    const pfi_type *component;     /* in hand */
    pfi_growing_map keys;
} entry;

static void write_key(entry *self, const char *key) {
    self->keys.count++;
    pfi_write_text(&self->capture->writer, pfi_text_of(key));
}

static void write_text(entry *self, const char *key, pfi_text text) {
    write_key(self, key);
    pfi_write_text(&self->capture->writer, text);
}

static void write_flag(entry *self, const char *key, bool flag) {
    write_key(self, key);
    (flag ? msgpack_pack_true : msgpack_pack_false)(&self->capture->writer.packer);
}

static pf_object inside_or_null(void *context, pf_object reference, bool keep) {
    const entry *self = context;
    const pf_world *world = self->capture->world;
    if (!keep && pfi_census_find(&self->capture->census, reference))
        return reference;
    if (pfi_live_chunk(world, reference))
        pfi_warn(
            self->capture->log, PF_ERROR_NOT_FOUND, (pfi_place){0},
            "prefab '%.*s': a reference to '%.*s', in the %s of '%.*s', becomes null, since %s",
            PFI_SHOW(self->capture->name), PFI_SHOW(pfi_object_name(world, pfi_index(reference))),
            self->component->name.text.data,
            PFI_SHOW(pfi_object_name(world, pfi_index(self->resident->object))),
            keep ? "its field has the flag keep" : "its target is outside");
    return (pf_object){0};
}

static pf_status write_ref(void *context, pfi_writer *writer, pf_object reference, bool keep) {
    const entry *self = context;
    (void)writer;
    (void)keep;
    return pfi_capture_write_path(self->capture, self->resident,
                                  pfi_census_find(&self->capture->census, reference));
}

static pf_status write_component(entry *self, pfi_growing_map *components, const void *live) {
    pf_world *world = self->capture->world;
    const pfi_type *type = self->component;
    const void *inherited =
        self->blueprint ? pfi_prototype_component(self->blueprint, self->resident->node, type->id)
                        : NULL;
    pfi_ref_rule inherited_rule =
        pfi_roster_rule(inherited ? &self->resident->household->members : NULL);
    const pfi_ref_rule *rule = inherited ? &inherited_rule : NULL;
    void *value = pfi_allocate(world->allocator, type->size);
    if (!value)
        return PF_ERROR_MEMORY;
    pfi_copy copy = {.heap = &world->heap,
                     .map = inside_or_null,
                     .context = self,
                     .log = self->capture->log,
                     .reset_transients = true};
    pf_status status = pfi_value_copy(&copy, type, value, live, false);
    if (status == PF_OK && (!inherited || pfi_leaves_differ(rule, type, value, inherited))) {
        pfi_encoder encoder = {.writer = &self->capture->writer,
                               .schema = world->schema,
                               .write_ref = write_ref,
                               .context = self};
        components->count++;
        pfi_write_text(encoder.writer, type->name.text);
        status = pfi_encode_changes(&encoder, rule, type, value,
                                    inherited ? inherited : world->schema->defaults[type->id]);
    }
    pfi_value_release(&world->heap, type, value);
    pfi_release(world->allocator, value);
    return status;
}

static pf_status write_components(entry *self) {
    const pf_world *world = self->capture->world;
    pfi_writer *writer = &self->capture->writer;
    size_t start = writer->bytes.count;
    pfi_write_text(writer, pfi_text_of("components"));
    pfi_growing_map components = pfi_write_map_begin(writer);
    for (pfi_components walk = pfi_components_of(world, pfi_index(self->resident->object));
         pfi_components_next(&walk);) {
        self->component = world->schema->types[walk.type->id];
        PFI_TRY(write_component(self, &components, walk.value));
    }
    pfi_write_map_end(writer, components);
    if (components.count)
        self->keys.count++;
    else
        writer->bytes.count = start;
    return writer->status;
}

static void write_removed_components(entry *self) {
    const pf_world *world = self->capture->world;
    const pfi_layout *layout = self->blueprint->layout;
    const pfi_node *node = &layout->nodes[self->resident->node];
    uint32_t index = pfi_index(self->resident->object), count = 0;
    for (uint32_t i = node->first_cell; i < node->end_cell; i++)
        count += !pfi_component(world, index, layout->cells[i].id);
    if (count == 0)
        return;
    write_key(self, "remove_components");
    msgpack_pack_array(&self->capture->writer.packer, count);
    for (uint32_t i = node->first_cell; i < node->end_cell; i++)
        if (!pfi_component(world, index, layout->cells[i].id))
            pfi_write_text(&self->capture->writer,
                           world->schema->types[layout->cells[i].id]->name.text);
}

static uint32_t *entry_number(const pfi_capture *capture, const pfi_resident *resident) {
    return &capture->entries[pfi_census_position(&capture->census, resident)];
}

static void write_parent(entry *self, const pfi_resident *parent) {
    write_key(self, "parent");
    msgpack_pack_uint32(&self->capture->writer.packer, *entry_number(self->capture, parent));
}

static pf_status write_target(entry *self, const pfi_household *household, uint32_t node) {
    const pfi_instance *instance = &household->members.instance;
    write_parent(self, pfi_census_find(&self->capture->census, instance->root));
    write_key(self, "target");
    return pfi_capture_write_target(self->capture, instance->blueprint, node);
}

static bool is_among(const pfi_former_name *names, size_t count, pfi_text name) {
    for (size_t i = 0; i < count; i++)
        if (pfi_text_equal(names[i].name, name))
            return true;
    return false;
}

/* Whether it would have the name, now or as a former one, without being told. */
static bool has_name_anyway(const entry *self, pfi_text name) {
    const pfi_resident *resident = self->resident;
    if (!name.length ||
        pfi_text_equal(name, pfi_object_name(self->capture->world, pfi_index(resident->object))))
        return true;
    if (!pfi_is_inherited(resident))
        return false;
    size_t count = 0;
    const pfi_former_name *names =
        pfi_blueprint_former_names(self->blueprint, resident->node, &count);
    return pfi_text_equal(name, self->blueprint->layout->nodes[resident->node].name) ||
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
    const pfi_roster *own = &self->capture->own;
    uint32_t node = own->world ? pfi_roster_node(own, self->resident->object) : PFI_NO_NODE;
    uint32_t count = node == PFI_NO_NODE ? 0 : list_former_names(self, node, false);
    if (count == 0)
        return;
    write_key(self, "renamed_from");
    msgpack_pack_array(&self->capture->writer.packer, count);
    (void)list_former_names(self, node, true);
}

/* All but where the entry belongs. */
static pf_status write_contents(entry *self) {
    pfi_capture *capture = self->capture;
    const pfi_resident *resident = self->resident;
    size_t position = pfi_census_position(&capture->census, resident);
    const pfi_node *node =
        self->blueprint ? &self->blueprint->layout->nodes[resident->node] : NULL;
    pfi_text usual_name = !resident->parent ? pfi_path_last_part(capture->name)
                          : node            ? node->name
                                            : pfi_text_of("");
    if (!pfi_text_equal(capture->siblings[position].name, usual_name))
        write_text(self, "name", capture->siblings[position].name);
    write_former_names(self);
    if (capture->ids[position].length)
        write_text(self, "id", capture->ids[position]);
    if (node && resident->node == 0)
        write_text(self, "prefab", pfi_text_of(pf_prefab_name(self->blueprint->prefab)));
    bool active = pfi_is_active(capture->world, pfi_index(resident->object));
    if (active != (!node || node->active))
        write_flag(self, "active", active);
    const pfi_resident *before = capture->befores[position];
    if (before) {
        write_key(self, "before");
        PFI_TRY(pfi_capture_write_target(capture, before->household->members.instance.blueprint,
                                         before->node));
    }
    if (node)
        write_removed_components(self);
    return write_components(self);
}

/* Decides which children need a `before`, and tells whether any is the file's own. If the
 * inherited ones have changed order, all go before the last of them, one after another. */
static bool place_children(pfi_capture *capture, const pfi_resident *parent) {
    const pf_world *world = capture->world;
    const pfi_resident *last = NULL;
    bool in_order = true, has_own = false;
    uint32_t first = pfi_first_child(world, pfi_index(parent->object)), waiting = first;
    for (uint32_t index = first; index; index = pfi_next_sibling(world, index)) {
        const pfi_resident *child = pfi_census_find(&capture->census, pfi_handle(world, index));
        has_own |= !pfi_is_inherited(child);
        if (!pfi_is_inherited(child))
            continue;
        in_order &= !last || last->node < child->node;
        last = child;
        for (; waiting != index; waiting = pfi_next_sibling(world, waiting))
            capture->befores[pfi_census_position(
                &capture->census, pfi_census_find(&capture->census, pfi_handle(world, waiting)))] =
                child;
        waiting = pfi_next_sibling(world, index);
    }
    for (uint32_t index = first; !in_order && index != pfi_index(last->object);
         index = pfi_next_sibling(world, index))
        capture->befores[pfi_census_position(
            &capture->census, pfi_census_find(&capture->census, pfi_handle(world, index)))] = last;
    return has_own;
}

static pf_status write_removed_children(pfi_capture *capture, const pfi_resident *parent) {
    const pfi_roster *members = &parent->household->members;
    const pfi_layout *layout = members->instance.blueprint->layout;
    for (uint32_t node = pfi_layout_first_child(layout, parent->node); node != PFI_NO_NODE;
         node = layout->nodes[node].next) {
        if (pfi_roster_object(members, node).id)
            continue;
        entry self = {.capture = capture, .keys = pfi_write_map_begin(&capture->writer)};
        PFI_TRY(write_target(&self, parent->household, node));
        write_flag(&self, "remove", true);
        pfi_write_map_end(&capture->writer, self.keys);
        capture->entry_count++;
    }
    return PF_OK;
}

static pf_status write_entry(pfi_capture *capture, const pfi_resident *resident) {
    const pfi_household *household = resident->household;
    entry self = {capture, resident, household ? household->members.instance.blueprint : NULL,
                  NULL, pfi_write_map_begin(&capture->writer)};
    bool has_own_children = household && place_children(capture, resident);
    PFI_TRY(write_contents(&self));
    if (household && resident->node && !self.keys.count && !has_own_children) {
        capture->writer.bytes.count = self.keys.start;
    } else {
        if (household && resident->node)
            PFI_TRY(write_target(&self, household, resident->node));
        else if (resident->parent)
            write_parent(&self, resident->parent);
        pfi_write_map_end(&capture->writer, self.keys);
        *entry_number(capture, resident) = capture->entry_count++;
    }
    return household ? write_removed_children(capture, resident) : PF_OK;
}

pf_status pfi_capture_write_entries(pfi_capture *capture) {
    capture->entry_count = 0;
    for (size_t i = 0; i < capture->census.residents.count; i++)
        PFI_TRY(write_entry(capture, &capture->census.residents.items[i]));
    return capture->writer.status;
}
