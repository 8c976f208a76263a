/* Writing fields into the owner's file, and taking away what would hide them in the files around
 * it. */
#include "io/apply/applier.h"

/* One field's value, on its way to the files. */
typedef struct field_writing {
    pfi_applier *applier;
    const pfi_planned *holder;
    pfi_extent field;
    pfi_text path; /* below the component */
    const uint8_t *component;
    bool of_prototype; /* the owner's; else it is the live one */
    bool keep;         /* a field on its path has that flag */
    /* Of its references: one cannot be said, has a path that may break, or leads to an object that
     * is written anew. */
    bool loses_reference, crosses, relocates;
} field_writing;

/* A copy's references are the numbers of planned objects, plus one. */
static pf_object plan_reference(void *context, pf_object reference, bool keep) {
    field_writing *self = context;
    const pfi_applier *applier = self->applier;
    const pfi_planned *to = NULL;
    if (self->of_prototype) {
        to = applier->planned.items[pfi_layout_node(applier->owner->authored.blueprint->layout,
                                                    PFI_PROTOTYPE_ROOT, reference)];
        self->crosses |= pfi_planned_is_lost(to) || pfi_planned_has_moved(to) ||
                         pfi_planned_has_moved(self->holder);
        to = pfi_planned_is_lost(to) ? pfi_planned_for(applier, to->object) : to;
        self->relocates |= to && to->node == PFI_NO_NODE;
    } else if (pfi_live_chunk(applier->world, reference)) {
        to = keep || self->keep ? NULL : pfi_planned_for(applier, reference);
        self->loses_reference |= !to;
    }
    return (pf_object){to ? (uint64_t)to->number + 1 : 0};
}

static pf_status write_reference(void *context, pfi_writer *writer, pf_object reference,
                                 bool keep) {
    const field_writing *self = context;
    (void)keep;
    return pfi_planned_write_path(self->applier, writer, self->holder,
                                  self->applier->planned.items[reference.id - 1]);
}

/* With no `writer`, it only looks at the references. */
static pf_status encode(field_writing *self, pfi_writer *writer) {
    pf_world *world = self->applier->world;
    const pfi_type *type = self->field.type;
    void *value = pfi_allocate(world->allocator, type->size);
    if (!value)
        return PF_ERROR_MEMORY;
    pfi_copy copy = {
        .heap = &world->heap, .map = plan_reference, .context = self, .reset_transients = true};
    pf_status status =
        pfi_value_copy(&copy, type, value, self->component + self->field.offset, false);
    if (status == PF_OK && writer)
        status = pfi_encode(&(pfi_encoder){.writer = writer,
                                           .schema = world->schema,
                                           .write_ref = write_reference,
                                           .context = self},
                            type, value);
    pfi_value_release(&world->heap, type, value);
    pfi_release(world->allocator, value);
    return status;
}

static pf_status make_yaml(field_writing *self, pfi_edit *edit, pfi_yaml **node) {
    pfi_writer writer;
    pfi_reader reader = {0};
    msgpack_object packed;
    pfi_writer_init(&writer, self->applier->arena.allocator);
    pf_status status = encode(self, &writer);
    if (status == PF_OK)
        status = pfi_read(&reader, writer.bytes.items, writer.bytes.count, &packed);
    if (status == PF_OK)
        *node = pfi_edit_node(edit,
                              pfi_yaml_document_value(&edit->document, self->field.type, &packed));
    pfi_reader_free(&reader);
    pfi_writer_free(&writer);
    return status == PF_OK ? edit->document.status : status;
}

/* The keys of a component that say something of one field. */
typedef struct key_search {
    const pfi_schema *schema;
    pfi_edit *edit;
    pfi_extent field;
    bool removes;            /* all but `whole`; else those of parts take their new values */
    pfi_value_change change; /* what is still to be written */
    pfi_yaml *whole;
    size_t count; /* of all the keys */
} key_search;

/* What a key goes on with after the field. */
static pfi_text path_in_field(const key_search *search, pfi_extent owner, pfi_text key) {
    for (pfi_text head; key.length > 0 && !pfi_extents_same(owner, search->field);) {
        pfi_path_split(&key, '.', &head);
        owner = pfi_extent_follow(search->schema, owner, head);
    }
    return key;
}

static void visit_keys(key_search *search, pfi_yaml *mapping, pfi_extent owner) {
    for (size_t i = mapping->kind == PFI_YAML_MAPPING ? mapping->count : 0; i-- > 0;) {
        pfi_yaml *key = pfi_yaml_key(mapping, i), *value = pfi_yaml_value(mapping, i);
        pfi_extent part = pfi_extent_follow(search->schema, owner, key->text);
        if (!pfi_extents_overlap(part, search->field) || value == search->whole)
            continue;
        if (part.type->kind == PF_KIND_STRUCT && part.type->size >= search->field.type->size) {
            size_t count = value->count;
            visit_keys(search, value, part);
            if (count > 0 && value->count == 0)
                pfi_edit_remove(search->edit, mapping, i);
            continue;
        }
        search->count++;
        if (search->removes)
            pfi_edit_remove(search->edit, mapping, i);
        else if (pfi_extents_same(part, search->field))
            search->whole = search->whole ? search->whole : value;
        else if (search->change.before)
            pfi_written_update_part(search->edit, value, search->change,
                                    path_in_field(search, owner, key->text));
    }
}

static void visit_entry(key_search *search, const pfi_yaml *entry) {
    const pfi_yaml *components = pfi_yaml_find(entry, "components");
    size_t at = pfi_entry_component_index(components, search->field.component);
    if (at != SIZE_MAX)
        visit_keys(search, pfi_yaml_value(components, at), pfi_extent_of(search->field.component));
}

static void visit_entries(key_search *search, const pfi_prefab_file *file, uint32_t node) {
    uint32_t entry = node == PFI_NO_NODE ? PFI_NO_ENTRY : file->authored.last[node];
    for (; entry != PFI_NO_ENTRY; entry = file->authored.earlier[entry])
        visit_entry(search, file->entries[entry].node);
}

/* The innermost struct that is written as a mapping, and the field's path from there. */
static pfi_yaml *mapping_for(pfi_yaml *mapping, pfi_text *path) {
    for (pfi_text rest = *path, head; pfi_path_split(&rest, '.', &head); *path = rest) {
        size_t at = pfi_edit_index(mapping, head);
        if (at == SIZE_MAX)
            break;
        mapping = pfi_yaml_value(mapping, at);
    }
    return mapping;
}

typedef struct bound_check {
    const field_writing *writing;
    const pfi_prefab_file *file;
    uint32_t node;
} bound_check;

static bool would_change_another(const void *context, uint32_t node, pfi_extent field) {
    const bound_check *check = context;
    const field_writing *self = check->writing;
    const pfi_applier *applier = self->applier;
    if (node == check->node && pfi_extents_overlap(field, self->field))
        return !pfi_extents_same(field, self->field);
    pf_object object =
        check->file == applier->owner ? applier->planned.items[node]->object : (pf_object){0};
    const uint8_t *other = object.id && field.type == self->field.type
                               ? pf_get(applier->world, object, field.component->id)
                               : NULL;
    return !other || !pfi_value_matches(NULL, field.type, other + field.offset,
                                        self->component + self->field.offset);
}

static pfi_yaml *argument_of(const pfi_prefab_file *file, pfi_setter setter) {
    const pfi_yaml *all = pfi_yaml_find(file->entries[setter.entry].node,
                                        setter.is_default ? "parameters" : "arguments");
    pfi_yaml *written = pfi_yaml_find(all, setter.parameter->name.data);
    return setter.is_default ? pfi_yaml_find(written, "default") : written;
}

/* A default or an argument that gives the field its value takes the new one, unless it also goes
 * to fields that have another. */
static pf_status update_argument(const field_writing *self, pfi_prefab_file *file, uint32_t node,
                                 pfi_value_change change, bool *done) {
    pfi_setter setter;
    PFI_TRY(pfi_authored_argument(&file->authored, node, self->field, &setter));
    if (!setter.at || setter.parameter->type->id != self->field.type->id ||
        (self->field.type->holds & PFI_HOLDS_REFS) ||
        pfi_parameter_any(file->authored.blueprint, setter.parameter, would_change_another,
                          &(bound_check){self, file, node}))
        return PF_OK;
    pfi_written_update(&file->edit, argument_of(file, setter), change);
    *done = true;
    return PF_OK;
}

/* It stays null where a path that the file has for a reference may no longer be right. */
static pf_status recall(const field_writing *self, const uint8_t *old, pfi_yaml **before) {
    field_writing was = *self;
    was.component = old;
    was.of_prototype = true;
    was.crosses = false;
    pf_status status = make_yaml(&was, &self->applier->owner->edit, before);
    if (was.crosses || status == PF_ERROR_AMBIGUOUS)
        *before = NULL;
    return status == PF_ERROR_AMBIGUOUS ? PF_OK : status;
}

/* `node` is PFI_NO_NODE for a new object. */
static pf_status write_in(field_writing *self, pfi_prefab_file *file, uint32_t node) {
    pfi_applier *applier = self->applier;
    pfi_edit *edit = &file->edit;
    key_search search = {.schema = applier->world->schema,
                         .edit = edit,
                         .field = self->field,
                         .change.type = self->field.type};
    pfi_value_change *change = &search.change;
    const uint8_t *old =
        node == PFI_NO_NODE
            ? NULL
            : pfi_prototype_component(file->authored.blueprint, node, self->field.component->id);
    PFI_TRY(pfi_prefab_file_open(applier, file));
    PFI_TRY(make_yaml(self, edit, &change->after));
    if (old && file == applier->owner)
        PFI_TRY(recall(self, old, &change->before));
    visit_entries(&search, file, node);
    bool done = search.count > 0 && change->before && pfi_yaml_same(change->before, change->after);
    if (old && search.count == 0)
        PFI_TRY(update_argument(self, file, node, *change, &done));
    if (done)
        return edit->document.status;
    bool by_member = search.count > 0 && !search.whole && change->before &&
                     change->type->kind == PF_KIND_VECTOR;
    if (!by_member && search.count > (search.whole != NULL)) {
        search.removes = true;
        visit_entries(&search, file, node);
        change->before = NULL;
    }
    if (search.whole) {
        pfi_written_update(edit, search.whole, *change);
        return edit->document.status;
    }
    pfi_written_entry *entry = self->holder->entry;
    if (node != PFI_NO_NODE)
        PFI_TRY(pfi_prefab_file_entry(applier, file, node, &entry));
    pfi_text path = self->path;
    pfi_yaml *mapping =
        mapping_for(pfi_entry_fields(edit, entry->node, self->field.component), &path);
    if (by_member)
        pfi_written_add_members(edit, mapping, path, *change);
    else
        pfi_edit_set(edit, mapping, path, change->after);
    return edit->document.status;
}

/* Where an argument or a reset of the component would still hide the value, it is said again. */
static pf_status uncover(field_writing *self, pfi_prefab_file *file, uint32_t node) {
    pfi_extent start = {.component = self->field.component};
    pfi_setter key, reset, argument;
    PFI_TRY(pfi_authored_key(&file->authored, node, self->field, &key));
    PFI_TRY(pfi_authored_key(&file->authored, node, start, &reset));
    PFI_TRY(pfi_authored_argument(&file->authored, node, self->field, &argument));
    if (reset.at || argument.parameter)
        return write_in(self, file, node);
    if (!key.at)
        return PF_OK;
    PFI_TRY(pfi_prefab_file_open(self->applier, file));
    key_search search = {.schema = self->applier->world->schema,
                         .edit = &file->edit,
                         .field = self->field,
                         .removes = true};
    visit_entries(&search, file, node);
    pfi_prefab_file_drop_component(file, node, self->field.component, true);
    return PF_OK;
}

static pf_status write_field(field_writing *self) {
    pfi_applier *applier = self->applier;
    PFI_TRY(write_in(self, applier->owner, self->holder->node));
    for (pfi_prefab_file *file = applier->files;
         file != applier->owner && self->holder->node != PFI_NO_NODE && !self->of_prototype;
         file++)
        PFI_TRY(uncover(self, file, file->nodes[self->holder->old]));
    return PF_OK;
}

static pf_status take_field(field_writing *self, const pfi_flat_field *flat) {
    self->field = (pfi_extent){flat->component, flat->type, flat->offset, false};
    self->keep = flat->flags & PF_FIELD_KEEP;
    self->path = pfi_text_of(pfi_flat_field_path(&self->applier->arena, flat));
    return pfi_path_split(&self->path, '.', &(pfi_text){0}) ? PF_OK : PF_ERROR_MEMORY;
}

/* Of a component that the instance has added. */
static pf_status write_unless_inherited(void *context, const pfi_flat_field *flat) {
    field_writing *self = context;
    const pfi_applier *applier = self->applier;
    pf_type type = flat->component->id;
    const uint8_t *base = self->holder->node == PFI_NO_NODE
                              ? NULL
                              : pfi_prototype_component(applier->owner->authored.blueprint,
                                                        self->holder->node, type);
    bool comparable = !base || !(flat->type->holds & PFI_HOLDS_REFS);
    base = base ? base : applier->world->schema->defaults[type];
    if (comparable &&
        pfi_value_matches(NULL, flat->type, self->component + flat->offset, base + flat->offset))
        return PF_OK;
    PFI_TRY(take_field(self, flat));
    return write_field(self);
}

pf_status pfi_apply_write_fields(pfi_applier *self, const pfi_planned *holder,
                                 const pfi_type *type) {
    field_writing writing = {self, holder,
                             .component = pf_get(self->world, holder->object, type->id)};
    return pfi_each_field(type, write_unless_inherited, &writing);
}

pf_status pfi_difference_extent(const pfi_applier *self, const pf_difference *difference,
                                pfi_extent *field, pfi_text *path) {
    const pfi_type *component = NULL;
    PFI_TRY(pfi_field_path_component(self->world->schema, pfi_text_of(difference->field),
                                     &component, path));
    *field = pfi_extent_follow(self->world->schema, pfi_extent_of(component), *path);
    return field->type ? PF_OK : pfi_failure();
}

static pf_status begin_field(pfi_applier *self, const pf_difference *difference,
                             field_writing *writing) {
    *writing = (field_writing){self, pfi_planned_for(self, difference->object),
                               .component =
                                   pf_get(self->world, difference->object, difference->component)};
    PFI_TRY(pfi_difference_extent(self, difference, &writing->field, &writing->path));
    pfi_located at = {writing->field.component, (void *)writing->component, 0};
    PFI_TRY(pfi_field_path_find(&at, writing->path));
    writing->keep = at.flags & PF_FIELD_KEEP;
    return PF_OK;
}

pf_status pfi_apply_can_refer(pfi_applier *self, const pf_difference *difference, bool *can) {
    field_writing writing;
    PFI_TRY(begin_field(self, difference, &writing));
    if (writing.field.type->holds & PFI_HOLDS_REFS)
        PFI_TRY(encode(&writing, NULL));
    *can = !writing.loses_reference;
    return PF_OK;
}

pf_status pfi_apply_write_field(pfi_applier *self, const pf_difference *difference) {
    field_writing writing;
    PFI_TRY(begin_field(self, difference, &writing));
    return write_field(&writing);
}

/* The paths in a default or an argument start at the root of its instance. */
static pf_status mend_argument(field_writing self, pfi_setter setter) {
    pfi_prefab_file *file = self.applier->owner;
    pfi_yaml *value = NULL;
    self.holder = self.applier->planned
                      .items[pfi_provenance_of(file->authored.blueprint)->subjects[setter.entry]];
    PFI_TRY(make_yaml(&self, &file->edit, &value));
    pfi_edit_replace(&file->edit, argument_of(file, setter), value);
    return PF_OK;
}

/* What a nested prefab says of its own objects stays right, unless one of them is written anew. */
static pf_status mend_field(void *context, const pfi_flat_field *flat) {
    field_writing *self = context;
    if (!(flat->type->holds & PFI_HOLDS_REFS))
        return PF_OK;
    pfi_authored *authored = &self->applier->owner->authored;
    pfi_setter key, argument;
    self->crosses = self->relocates = false;
    PFI_TRY(take_field(self, flat));
    PFI_TRY(encode(self, NULL));
    PFI_TRY(pfi_authored_key(authored, self->holder->node, self->field, &key));
    PFI_TRY(pfi_authored_argument(authored, self->holder->node, self->field, &argument));
    if (self->crosses && !key.at && argument.at && argument.parameter->type->id == flat->type->id)
        return mend_argument(*self, argument);
    return self->relocates || (self->crosses && key.at && !key.resets) ? write_field(self) : PF_OK;
}

pf_status pfi_apply_mend_references(pfi_applier *self) {
    const pf_blueprint *owner = self->owner->authored.blueprint;
    for (uint32_t node = 0; self->loses_objects && node < owner->layout->node_count; node++) {
        const pfi_node *each = &owner->layout->nodes[node];
        if (pfi_planned_is_lost(self->planned.items[node]))
            continue;
        for (uint32_t at = each->first_cell; at < each->end_cell; at++) {
            const pfi_cell *cell = &owner->layout->cells[at];
            field_writing writing = {self, self->planned.items[node],
                                     .component = owner->prototype + cell->offset,
                                     .of_prototype = true};
            PFI_TRY(pfi_each_field(self->world->schema->types[cell->id], mend_field, &writing));
        }
    }
    return PF_OK;
}
