/* Writing fields, components, names and active flags into the owner's file, and taking away what
 * would hide them in the files around it. */
#include "io/apply/applier.h"

#define MOST_PIECES 16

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

static bool has_moved(const pfi_planned *planned) {
    while (planned && !planned->moved)
        planned = planned->parent;
    return planned;
}

/* A copy's references are the numbers of planned objects, plus one. */
static pf_object plan_reference(void *context, pf_object reference, bool keep) {
    field_writing *self = context;
    const pfi_applier *applier = self->applier;
    const pfi_planned *to = NULL;
    if (self->of_prototype) {
        to = applier->planned.items[pfi_layout_node(applier->owner->authored.blueprint->layout,
                                                    PFI_PROTOTYPE_ROOT, reference)];
        self->crosses |= pfi_planned_is_lost(to) || has_moved(to) || has_moved(self->holder);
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

static size_t component_index(const pfi_yaml *components, const pfi_type *type) {
    for (size_t i = components && components->kind == PFI_YAML_MAPPING ? components->count : 0;
         i-- > 0;)
        if (pfi_name_covers(&type->name, pfi_yaml_key(components, i)->text))
            return i;
    return SIZE_MAX;
}

/* Adds the component if the entry lacks it. */
static pfi_yaml *fields_of(pfi_edit *edit, pfi_yaml *entry, const pfi_type *type) {
    pfi_yaml *components = pfi_entry_section(edit, entry, "components");
    size_t at = component_index(components, type);
    if (at != SIZE_MAX)
        return pfi_yaml_value(components, at);
    return pfi_edit_set(edit, components, type->name.text,
                        edit->json ? pfi_edit_collection(edit, PFI_YAML_MAPPING, false)
                                   : pfi_edit_word(edit, ""));
}

/* The keys of a component that say something of one field. */
typedef struct key_search {
    const pfi_schema *schema;
    pfi_edit *edit;
    pfi_extent field;
    bool removes; /* all but `whole` */
    pfi_yaml *whole;
    struct {
        pfi_yaml *key, *value;
        pfi_extent extent;
    } pieces[MOST_PIECES];
    size_t piece_count;
} key_search;

static void visit_keys(key_search *search, pfi_yaml *mapping, pfi_extent owner) {
    for (size_t i = mapping->kind == PFI_YAML_MAPPING ? mapping->count : 0; i-- > 0;) {
        pfi_yaml *key = pfi_yaml_key(mapping, i), *value = pfi_yaml_value(mapping, i);
        pfi_extent part = pfi_extent_follow(search->schema, owner, key->text);
        if (!pfi_extents_overlap(part, search->field) || value == search->whole)
            continue;
        bool by_member = part.type->kind == PF_KIND_VECTOR && value->kind == PFI_YAML_MAPPING;
        bool around =
            part.type->kind == PF_KIND_STRUCT && part.type->size >= search->field.type->size;
        if (!search->removes && !search->whole && pfi_extents_same(part, search->field) &&
            !by_member) {
            search->whole = value;
        } else if (around || (by_member && !search->removes)) {
            size_t count = value->count;
            visit_keys(search, value, part);
            if (count > 0 && value->count == 0)
                pfi_edit_remove(search->edit, mapping, i);
        } else if (search->removes) {
            pfi_edit_remove(search->edit, mapping, i);
        } else if (search->piece_count++ < MOST_PIECES) {
            search->pieces[search->piece_count - 1].key = key;
            search->pieces[search->piece_count - 1].value = value;
            search->pieces[search->piece_count - 1].extent = part;
        }
    }
}

static void visit_entry(key_search *search, const pfi_yaml *entry) {
    const pfi_yaml *components = pfi_yaml_find(entry, "components");
    size_t at = component_index(components, search->field.component);
    if (at != SIZE_MAX)
        visit_keys(search, pfi_yaml_value(components, at), pfi_extent_of(search->field.component));
}

static void visit_entries(key_search *search, const pfi_prefab_file *file, uint32_t node) {
    uint32_t entry = node == PFI_NO_NODE ? PFI_NO_ENTRY : file->authored.last[node];
    for (; entry != PFI_NO_ENTRY; entry = file->authored.earlier[entry])
        visit_entry(search, file->entries[entry].node);
}

/* Keys such as `color.w` stay, if they cover all of a vector that differs from `old`. */
static bool update_members(const field_writing *self, const key_search *search, const uint8_t *old,
                           const pfi_yaml *value) {
    pfi_extent field = self->field;
    if (field.type->kind != PF_KIND_VECTOR || search->piece_count > MOST_PIECES)
        return false;
    uint32_t size = field.type->element->size;
    for (uint32_t offset = field.offset; offset < field.offset + field.type->size;
         offset += size) {
        bool covered = memcmp(old + offset, self->component + offset, size) == 0;
        for (size_t i = 0; i < search->piece_count; i++)
            if (search->pieces[i].extent.offset == offset && !search->pieces[i].extent.partial) {
                pfi_edit_replace(
                    search->edit, search->pieces[i].value,
                    pfi_edit_copy(search->edit, value->items[(offset - field.offset) / size]));
                covered = true;
            }
        if (!covered)
            return false;
    }
    return true;
}

/* So does `items.append`, if the list still starts with what it inherits. */
static pf_status update_appended(const field_writing *self, const key_search *search,
                                 const uint8_t *old, pfi_yaml *value, bool *done) {
    if (self->field.type->kind != PF_KIND_LIST || search->piece_count != 1)
        return PF_OK;
    const char *dot = strrchr(search->pieces[0].key->text.data, '.');
    pfi_yaml *appended = search->pieces[0].value, *before = NULL;
    if (!dot || strcmp(dot, ".append") != 0 || appended->kind != PFI_YAML_SEQUENCE)
        return PF_OK;
    field_writing was = *self;
    was.component = old;
    was.of_prototype = true;
    PFI_TRY(make_yaml(&was, search->edit, &before));
    if (was.crosses || appended->count > before->count)
        return PF_OK;
    size_t inherited = before->count - appended->count;
    for (size_t i = 0; i < inherited; i++)
        if (i >= value->count || !pfi_yaml_same(before->items[i], value->items[i]))
            return PF_OK;
    while (inherited-- > 0)
        pfi_edit_remove(search->edit, value, inherited);
    pfi_edit_replace(search->edit, appended, value);
    *done = true;
    return PF_OK;
}

/* Into the innermost struct that is written as a mapping. */
static void add_key(pfi_edit *edit, pfi_yaml *mapping, pfi_text path, pfi_yaml *value) {
    for (pfi_text rest = path, head; pfi_path_split(&rest, '.', &head); path = rest) {
        size_t at = pfi_edit_index(mapping, head);
        if (at == SIZE_MAX)
            break;
        mapping = pfi_yaml_value(mapping, at);
    }
    pfi_edit_set(edit, mapping, path, value);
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

/* A default or an argument that gives the field its value takes the new one, unless it also goes
 * to fields that have another. */
static pf_status update_argument(const field_writing *self, pfi_prefab_file *file, uint32_t node,
                                 pfi_yaml *value, bool *done) {
    pfi_setter setter;
    PFI_TRY(pfi_authored_argument(&file->authored, node, self->field, &setter));
    if (!setter.at || setter.parameter->type->id != self->field.type->id ||
        (self->field.type->holds & PFI_HOLDS_REFS) ||
        pfi_parameter_any(file->authored.blueprint, setter.parameter, would_change_another,
                          &(bound_check){self, file, node}))
        return PF_OK;
    const pfi_yaml *all = pfi_yaml_find(file->entries[setter.entry].node,
                                        setter.is_default ? "parameters" : "arguments");
    pfi_yaml *written = pfi_yaml_find(all, setter.parameter->name.data);
    pfi_edit_replace(&file->edit, setter.is_default ? pfi_yaml_find(written, "default") : written,
                     value);
    *done = true;
    return PF_OK;
}

/* `node` is PFI_NO_NODE for a new object. */
static pf_status write_in(field_writing *self, pfi_prefab_file *file, uint32_t node) {
    pfi_applier *applier = self->applier;
    pfi_yaml *value = NULL;
    PFI_TRY(pfi_prefab_file_open(applier, file));
    PFI_TRY(make_yaml(self, &file->edit, &value));
    key_search search = {
        .schema = applier->world->schema, .edit = &file->edit, .field = self->field};
    visit_entries(&search, file, node);
    const uint8_t *old =
        node == PFI_NO_NODE
            ? NULL
            : pfi_prototype_component(file->authored.blueprint, node, self->field.component->id);
    bool done = false;
    if (old && !search.whole && search.piece_count == 0) {
        PFI_TRY(update_argument(self, file, node, value, &done));
    } else if (old && !search.whole && file == applier->owner) {
        done = update_members(self, &search, old, value);
        PFI_TRY(update_appended(self, &search, old, value, &done));
    }
    if (done)
        return PF_OK;
    search.removes = true;
    visit_entries(&search, file, node);
    if (search.whole) {
        pfi_edit_replace(&file->edit, search.whole, value);
        return PF_OK;
    }
    pfi_written_entry *entry = self->holder->entry;
    if (node != PFI_NO_NODE)
        PFI_TRY(pfi_prefab_file_entry(applier, file, node, &entry));
    add_key(&file->edit, fields_of(&file->edit, entry->node, self->field.component), self->path,
            value);
    return file->edit.document.status;
}

/* Takes a component out of a node's entries; with `if_idle`, only where it says nothing. */
static void drop_component(pfi_prefab_file *file, uint32_t node, const pfi_type *type,
                           bool if_idle) {
    for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
         at = file->authored.earlier[at]) {
        pfi_yaml *components = pfi_yaml_find(file->entries[at].node, "components");
        size_t index = component_index(components, type);
        if (index == SIZE_MAX || (if_idle && pfi_yaml_value(components, index)->count > 0))
            continue;
        pfi_edit_remove(&file->edit, components, index);
        pfi_entry_tidy(&file->edit, &file->entries[at], "components");
    }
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
    drop_component(file, node, self->field.component, true);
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

static pf_status write_fields(pfi_applier *self, const pfi_planned *holder, const pfi_type *type) {
    field_writing writing = {self, holder,
                             .component = pf_get(self->world, holder->object, type->id)};
    return pfi_each_field(type, write_unless_inherited, &writing);
}

pf_status pfi_apply_write_components(pfi_applier *self, const pfi_planned *planned) {
    for (pfi_comparison each = pfi_compare(self->world, planned->object, NULL, 0);
         pfi_compare_next(&each);) {
        fields_of(&self->owner->edit, planned->entry->node, each.type);
        PFI_TRY(write_fields(self, planned, each.type));
    }
    return PF_OK;
}

/* Whether any of the node's entries has it in `remove_components`; with `unlist`, had. */
static bool lists_removal(pfi_prefab_file *file, uint32_t node, const pfi_type *type,
                          bool unlist) {
    bool found = false;
    for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
         at = file->authored.earlier[at]) {
        pfi_yaml *names = pfi_yaml_find(file->entries[at].node, "remove_components");
        bool single = names && names->kind == PFI_YAML_SCALAR;
        for (size_t i = single ? 1 : names ? names->count : 0; i-- > 0;) {
            if (!pfi_name_covers(&type->name, (single ? names : names->items[i])->text))
                continue;
            found = true;
            if (!unlist)
                continue;
            pfi_edit_make_list(&file->edit, names);
            pfi_edit_remove(&file->edit, names, i);
            pfi_entry_tidy(&file->edit, &file->entries[at], "remove_components");
        }
    }
    return found;
}

static bool has_component(pfi_level level, const pfi_type *type) {
    return level.blueprint && pfi_prototype_component(level.blueprint, level.node, type->id);
}

static pf_status add_component(pfi_applier *self, const pfi_planned *holder,
                               const pfi_type *type) {
    for (pfi_prefab_file *file = self->files; file != self->owner; file++) {
        pfi_level level = {file->authored.blueprint, file->nodes[holder->old]};
        if (!has_component(level, type) && has_component(pfi_level_inner(level), type)) {
            PFI_TRY(pfi_prefab_file_open(self, file));
            (void)lists_removal(file, level.node, type, true);
        }
    }
    if (!has_component((pfi_level){self->owner->authored.blueprint, holder->node}, type)) {
        pfi_written_entry *entry = NULL;
        PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
        fields_of(&self->owner->edit, entry->node, type);
    }
    return write_fields(self, holder, type);
}

/* To a key that takes one name or a list. */
static void add_name(pfi_edit *edit, pfi_yaml *entry, const char *key, pfi_text name) {
    if (!pfi_yaml_find(entry, key))
        pfi_entry_set(edit, entry, key, pfi_edit_collection(edit, PFI_YAML_SEQUENCE, false));
    pfi_yaml *names = pfi_yaml_find(entry, key);
    pfi_edit_make_list(edit, names);
    for (size_t i = 0; names && i < names->count; i++)
        if (pfi_text_equal(names->items[i]->text, name))
            return;
    pfi_edit_insert(edit, names, SIZE_MAX, NULL, pfi_edit_text(edit, name));
}

static bool has_key(const pfi_prefab_file *file, uint32_t node, pfi_entry_key key) {
    uint32_t at = file->authored.last[node];
    while (at != PFI_NO_ENTRY && !file->authored.entries.items[at].values[key])
        at = file->authored.earlier[at];
    return at != PFI_NO_ENTRY;
}

static pf_status remove_component(pfi_applier *self, const pfi_planned *holder,
                                  const pfi_type *type) {
    for (pfi_prefab_file *file = self->files; file <= self->owner; file++) {
        uint32_t node = file->nodes[holder->old];
        pfi_setter key, start;
        PFI_TRY(pfi_authored_key(&file->authored, node, pfi_extent_of(type), &key));
        PFI_TRY(pfi_authored_key(&file->authored, node, (pfi_extent){.component = type}, &start));
        if (!key.at && !start.at && file != self->owner)
            continue;
        PFI_TRY(pfi_prefab_file_open(self, file));
        drop_component(file, node, type, false);
    }
    pfi_level inner = pfi_level_inner((pfi_level){self->owner->authored.blueprint, holder->node});
    if (!has_component(inner, type) || lists_removal(self->owner, holder->node, type, false))
        return PF_OK;
    pfi_written_entry *entry = NULL;
    PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
    add_name(&self->owner->edit, entry->node, "remove_components", type->name.text);
    return PF_OK;
}

/* A name or an active flag. A former name keeps the paths in other files, and old saves, working.
 */
static pf_status write_setting(pfi_applier *self, const pfi_planned *holder, pfi_entry_key key) {
    const char *word = pfi_entry_key_name(key);
    for (pfi_prefab_file *file = self->files; file != self->owner; file++) {
        uint32_t node = file->nodes[holder->old];
        if (!has_key(file, node, key))
            continue;
        PFI_TRY(pfi_prefab_file_open(self, file));
        for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
             at = file->authored.earlier[at]) {
            pfi_entry_unset(&file->edit, file->entries[at].node, word);
            pfi_entry_tidy(&file->edit, &file->entries[at], word);
        }
    }
    pfi_edit *edit = &self->owner->edit;
    pfi_written_entry *entry = NULL;
    PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
    bool active = pfi_is_active(self->world, pfi_index(holder->object));
    pfi_entry_set(edit, entry->node, word,
                  key == PFI_ENTRY_NAME ? pfi_edit_text(edit, holder->name)
                                        : pfi_edit_word(edit, active ? "true" : "false"));
    pfi_text former = self->owner->authored.blueprint->layout->nodes[holder->node].name;
    if (key == PFI_ENTRY_NAME && holder->entry && former.length > 0 &&
        !pfi_text_equal(former, holder->name))
        add_name(edit, holder->entry->node, "renamed_from", former);
    return PF_OK;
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

pf_status pfi_apply_write_value(pfi_applier *self, const pf_difference *difference) {
    const pfi_planned *holder = pfi_planned_for(self, difference->object);
    const pfi_type *type = self->world->schema->types[difference->component];
    field_writing writing;
    switch (difference->kind) {
    case PF_DIFFERENCE_FIELD:
        PFI_TRY(begin_field(self, difference, &writing));
        return write_field(&writing);
    case PF_DIFFERENCE_COMPONENT_ADDED:
        return add_component(self, holder, type);
    case PF_DIFFERENCE_COMPONENT_REMOVED:
        return remove_component(self, holder, type);
    case PF_DIFFERENCE_NAME:
        return write_setting(self, holder, PFI_ENTRY_NAME);
    case PF_DIFFERENCE_ACTIVE:
        return write_setting(self, holder, PFI_ENTRY_ACTIVE);
    default:
        return PF_OK;
    }
}

/* What a nested prefab says of its own objects stays right, unless one of them is written anew. */
static pf_status mend_field(void *context, const pfi_flat_field *flat) {
    field_writing *self = context;
    if (!(flat->type->holds & PFI_HOLDS_REFS))
        return PF_OK;
    pfi_setter key;
    self->crosses = self->relocates = false;
    PFI_TRY(take_field(self, flat));
    PFI_TRY(encode(self, NULL));
    PFI_TRY(
        pfi_authored_key(&self->applier->owner->authored, self->holder->node, self->field, &key));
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
