/* Finding where a value was written, from the outermost file inwards. */
#include "store/origin/origin.h"

pfi_extent pfi_extent_follow(const pfi_schema *schema, pfi_extent from, pfi_text path) {
    uint8_t *start = (uint8_t *)schema->defaults[from.component->id];
    for (pfi_text segment; path.length > 0 && from.type && !from.partial;) {
        pf_kind kind = from.type->kind;
        pfi_located at = {from.type, start + from.offset, 0};
        bool fixed = kind == PF_KIND_STRUCT || kind == PF_KIND_VECTOR || kind == PF_KIND_ARRAY;
        if (fixed && pfi_field_path_next(&path, &segment) == PF_OK &&
            pfi_field_path_step(&at, segment) == PF_OK)
            from = (pfi_extent){from.component, at.type, (uint32_t)((uint8_t *)at.value - start),
                                false};
        else if (kind == PF_KIND_STRUCT)
            from.type = NULL;
        else
            from.partial = true;
    }
    return from;
}

pf_status pfi_authored_open(pfi_authored *authored, const pf_blueprint *blueprint) {
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    *authored = (pfi_authored){.blueprint = blueprint, .source = provenance->source};
    PFI_TRY(pfi_entries_read(authored->source, &authored->entries));
    size_t nodes = blueprint->layout->node_count;
    size_t size = (nodes + authored->entries.count) * sizeof(uint32_t);
    authored->last = pfi_allocate(authored->source->allocator, size);
    if (!authored->last)
        return PF_ERROR_MEMORY;
    memset(authored->last, 0xFF, size);
    authored->earlier = authored->last + nodes;
    for (uint32_t entry = 0; entry < authored->entries.count; entry++) {
        uint32_t node = provenance->subjects[entry];
        if (node == PFI_NO_NODE)
            continue;
        authored->earlier[entry] = authored->last[node];
        authored->last[node] = entry;
    }
    return PF_OK;
}

void pfi_authored_close(pfi_authored *authored) {
    if (!authored->source)
        return;
    pfi_release(authored->source->allocator, authored->last);
    pfi_reader_free(&authored->reader);
    pfi_entries_free(authored->source, &authored->entries);
}

/* It lasts until the next call. */
static pf_status unpack(pfi_authored *authored, uint32_t entry, pfi_entry_key key,
                        msgpack_object *value) {
    const char *scanned = authored->entries.items[entry].values[key];
    *value = (msgpack_object){0};
    pfi_reader_clear(&authored->reader);
    return scanned ? pfi_scanned_unpack(&authored->reader, &scanned, value) : PF_OK;
}

/* Paths apply after whole values, wherever they are written. */
static const char *find_key(const pfi_schema *schema, pfi_extent owner, const msgpack_object *map,
                            pfi_extent field) {
    const char *found[2] = {NULL, NULL};
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object *value = &map->via.map.ptr[i].val;
        pfi_text key = pfi_packed_text(&map->via.map.ptr[i].key);
        pfi_extent part = pfi_extent_follow(schema, owner, key);
        if (!pfi_extents_overlap(part, field))
            continue;
        bool merges = !part.partial &&
                      (part.type->kind == PF_KIND_STRUCT ||
                       (part.type->kind == PF_KIND_VECTOR && value->type == MSGPACK_OBJECT_MAP));
        const char *at = merges ? find_key(schema, part, value, field) : key.data;
        if (at)
            found[pfi_path_split(&key, '.', &(pfi_text){0})] = at;
    }
    return found[1] ? found[1] : found[0];
}

static pf_status ask_if_removes(pfi_authored *authored, uint32_t entry, const pfi_type *component,
                                bool *removes) {
    msgpack_object names;
    PFI_TRY(unpack(authored, entry, PFI_ENTRY_REMOVE_COMPONENTS, &names));
    for (uint32_t i = 0; names.type == MSGPACK_OBJECT_ARRAY && i < names.via.array.size; i++)
        *removes |= pfi_name_covers(&component->name, pfi_packed_text(&names.via.array.ptr[i]));
    return PF_OK;
}

/* For a field with no type, it looks only for where the component starts. */
pf_status pfi_authored_key(pfi_authored *authored, uint32_t node, pfi_extent field,
                           pfi_setter *setter) {
    pfi_level inner = pfi_level_inner((pfi_level){authored->blueprint, node});
    bool removes = false;
    *setter = (pfi_setter){0};
    for (uint32_t entry = authored->last[node]; entry != PFI_NO_ENTRY && !removes;
         entry = authored->earlier[entry]) {
        msgpack_object all;
        PFI_TRY(unpack(authored, entry, PFI_ENTRY_COMPONENTS, &all));
        for (uint32_t i = all.type == MSGPACK_OBJECT_MAP ? all.via.map.size : 0; i-- > 0;) {
            pfi_text name = pfi_packed_text(&all.via.map.ptr[i].key);
            if (!pfi_name_covers(&field.component->name, name))
                continue;
            const char *at = find_key(authored->blueprint->schema, pfi_extent_of(field.component),
                                      &all.via.map.ptr[i].val, field);
            *setter = (pfi_setter){.at = at ? at : name.data, .entry = entry, .resets = !at};
            if (at)
                return PF_OK;
        }
        PFI_TRY(ask_if_removes(authored, entry, field.component, &removes));
    }
    if (!removes && inner.blueprint &&
        pfi_prototype_component(inner.blueprint, inner.node, field.component->id))
        *setter = (pfi_setter){0};
    return PF_OK;
}

static const pfi_parameter *find_parameter(const pf_blueprint *blueprint, uint32_t scope,
                                           pfi_text name) {
    const pfi_parameter *each = pfi_provenance_of(blueprint)->declared;
    while (each && (each->scope != scope || !pfi_text_equal(each->name, name)))
        each = each->next;
    return each;
}

bool pfi_parameter_any(const pf_blueprint *blueprint, const pfi_parameter *parameter,
                       pfi_bound_test *test, const void *context) {
    for (const pfi_parameter_link *link = parameter ? parameter->links : NULL; link;
         link = link->next)
        if (link->component
                ? test(context, link->node,
                       pfi_extent_follow(blueprint->schema, pfi_extent_of(link->component),
                                         link->path))
                : pfi_parameter_any(blueprint, find_parameter(blueprint, link->node, link->path),
                                    test, context))
            return true;
    return false;
}

typedef struct wanted_field {
    uint32_t node;
    pfi_extent field;
    pfi_text name; /* optional, in their place: that of a parameter */
} wanted_field;

static bool is_wanted(const void *context, uint32_t node, pfi_extent field) {
    const wanted_field *wanted = context;
    return wanted->node == node && pfi_extents_overlap(wanted->field, field);
}

/* Takes the last of an entry's arguments or defaults that feeds the field. */
static pf_status find_among(pfi_authored *authored, uint32_t entry, pfi_entry_key key,
                            wanted_field wanted, pfi_setter *setter) {
    const pf_blueprint *blueprint = authored->blueprint;
    msgpack_object all;
    PFI_TRY(unpack(authored, entry, key, &all));
    for (uint32_t i = 0; all.type == MSGPACK_OBJECT_MAP && i < all.via.map.size; i++) {
        pfi_text name = pfi_packed_text(&all.via.map.ptr[i].key);
        const msgpack_object *declaration = &all.via.map.ptr[i].val;
        const char *at = key == PFI_ENTRY_ARGUMENTS ? name.data : NULL;
        for (uint32_t n = 0; !at && n < declaration->via.map.size; n++)
            if (pfi_packed_is(&declaration->via.map.ptr[n].key, "default"))
                at = declaration->via.map.ptr[n].key.via.str.ptr;
        const pfi_parameter *parameter =
            at ? find_parameter(blueprint, pfi_provenance_of(blueprint)->subjects[entry], name)
               : NULL;
        if (wanted.name.length ? parameter && pfi_text_equal(name, wanted.name)
                               : pfi_parameter_any(blueprint, parameter, is_wanted, &wanted))
            *setter = (pfi_setter){at, entry, parameter, key == PFI_ENTRY_PARAMETERS, false};
    }
    return PF_OK;
}

static bool feeds(const pf_blueprint *blueprint, const pfi_parameter *parameter,
                  wanted_field wanted) {
    return parameter->value && pfi_parameter_any(blueprint, parameter, is_wanted, &wanted);
}

/* The outermost parameter whose inherited value reaches the field only in this prefab, through a
 * new binding or an object that was swapped in. */
static const pfi_parameter *find_newly_bound(const pf_blueprint *blueprint, wanted_field wanted) {
    const pfi_parameter *found = NULL, *each;
    for (each = pfi_provenance_of(blueprint)->declared; each; each = each->next)
        if (!(each->type->holds & PFI_HOLDS_REFS) && feeds(blueprint, each, wanted) &&
            (!found || each->scope < found->scope))
            found = each;
    pfi_level inner = pfi_level_inner((pfi_level){blueprint, wanted.node});
    if (!found || !inner.blueprint ||
        blueprint->heritage[found->scope].copy != blueprint->heritage[wanted.node].copy)
        return found;
    each = find_parameter(inner.blueprint, blueprint->heritage[found->scope].node, found->name);
    return each && feeds(inner.blueprint, each,
                         (wanted_field){.node = inner.node, .field = wanted.field})
               ? NULL
               : found;
}

pf_status pfi_authored_argument(pfi_authored *authored, uint32_t node, pfi_extent field,
                                pfi_setter *setter) {
    wanted_field wanted = {.node = node, .field = field};
    *setter = (pfi_setter){0};
    PFI_TRY(find_among(authored, 0, PFI_ENTRY_PARAMETERS, wanted, setter));
    for (uint32_t scope = node; scope != PFI_NO_NODE;
         scope = authored->blueprint->layout->nodes[scope].parent)
        for (uint32_t entry = authored->last[scope]; entry != PFI_NO_ENTRY;
             entry = authored->earlier[entry])
            if (entry >= setter->entry)
                PFI_TRY(find_among(authored, entry, PFI_ENTRY_ARGUMENTS, wanted, setter));
    if (!setter->at)
        setter->parameter = find_newly_bound(authored->blueprint, wanted);
    return PF_OK;
}

/* One call of pf_blueprint_origin. */
typedef struct search {
    pfi_extent field;  /* with no component if it is about the object */
    pfi_entry_key key; /* then its name, its activity, or PFI_ENTRY_KEY_COUNT for itself */
    pfi_level level;
    bool nested; /* the level is reached through a nested prefab, not just bases */
    size_t depth;
    const pfi_parameter *given; /* optional: it has turned to where this got its value */
    pf_origin origin;
} search;

/* Lines may have moved since it was compiled, with no change to the bytes. */
static void place(search *self, const pfi_source *source, const char *at, pf_origin_kind kind) {
    pf_prefab *prefab = self->level.blueprint->prefab;
    pfi_source *newest = pfi_prefab_source(prefab);
    pfi_place found = newest && at && pfi_source_same(newest, source)
                          ? pfi_source_locate(newest, newest->bytes + (at - source->bytes))
                          : pfi_source_locate(source, at);
    pfi_source_release(newest);
    self->origin = (pf_origin){kind, prefab, source->file, found.line, found.column, ""};
}

static bool comes_with_base(pfi_level level) {
    return pfi_provenance_lineage(level.blueprint, level.node).entry == 0;
}

static pf_origin_kind kind_here(const search *self, bool inherits) {
    if (inherits)
        return comes_with_base(self->level) ? PF_ORIGIN_VARIANT : PF_ORIGIN_OVERRIDE;
    return self->depth == 0 ? PF_ORIGIN_OWN : self->nested ? PF_ORIGIN_NESTED : PF_ORIGIN_BASE;
}

/* The mark before it is that of the entry's first key. */
static const char *first_value(const pfi_entry *entry) {
    const char *first = NULL;
    for (size_t key = 0; key < PFI_ENTRY_KEY_COUNT; key++)
        if (entry->values[key] && (!first || entry->values[key] < first))
            first = entry->values[key];
    return first;
}

static void seek_object(search *self, const pfi_authored *authored) {
    pfi_level inner = pfi_level_inner(self->level);
    uint32_t first = PFI_NO_ENTRY;
    for (uint32_t entry = authored->last[self->level.node]; entry != PFI_NO_ENTRY;
         entry = authored->earlier[entry]) {
        const char *at = self->key < PFI_ENTRY_KEY_COUNT
                             ? authored->entries.items[entry].values[self->key]
                             : NULL;
        first = entry;
        if (at) {
            place(self, authored->source,
                  at + (self->key == PFI_ENTRY_NAME ? pfi_scanned_header(at).size : 0),
                  kind_here(self, inner.blueprint));
            return;
        }
    }
    bool itself = self->key == PFI_ENTRY_KEY_COUNT, is_root = self->level.node == 0;
    bool starts_here = !inner.blueprint || (itself ? inner.node == 0 && !is_root
                                                   : is_root && self->key == PFI_ENTRY_NAME);
    if (starts_here)
        place(self, authored->source, first_value(&authored->entries.items[first]),
              itself ? kind_here(self, false) : PF_ORIGIN_DEFAULT);
}

static pf_status seek_field(search *self, pfi_authored *authored) {
    pfi_setter key, argument = {0};
    bool inherits = pfi_level_inner(self->level).blueprint;
    PFI_TRY(pfi_authored_key(authored, self->level.node, self->field, &key));
    if (!key.at || key.resets)
        PFI_TRY(pfi_authored_argument(authored, self->level.node, self->field, &argument));
    if (argument.parameter && !argument.at) {

        pfi_level scope =
            pfi_level_inner((pfi_level){authored->blueprint, argument.parameter->scope});
        self->given = scope.blueprint
                          ? find_parameter(scope.blueprint, scope.node, argument.parameter->name)
                          : NULL;
        if (self->given) {
            self->level.node = argument.parameter->scope;
            return PF_OK;
        }
    }
    if (argument.at) {
        place(self, authored->source, argument.at,
              argument.is_default ? PF_ORIGIN_PARAMETER : PF_ORIGIN_ARGUMENT);
        self->origin.parameter = argument.parameter->name.data;
    } else if (key.at) {
        place(self, authored->source, key.at,
              key.resets && self->field.type ? PF_ORIGIN_DEFAULT : kind_here(self, inherits));
    }
    return PF_OK;
}

static pf_status seek_given(search *self, pfi_authored *authored) {
    pfi_setter setter = {0};
    wanted_field wanted = {.name = self->given->name};
    for (uint32_t entry = authored->last[self->level.node]; !setter.at && entry != PFI_NO_ENTRY;
         entry = authored->earlier[entry])
        PFI_TRY(find_among(authored, entry, PFI_ENTRY_ARGUMENTS, wanted, &setter));
    if (!setter.at && self->level.node == 0)
        PFI_TRY(find_among(authored, 0, PFI_ENTRY_PARAMETERS, wanted, &setter));
    if (setter.at || !pfi_level_inner(self->level).blueprint) {
        place(self, authored->source, setter.at,
              setter.is_default ? PF_ORIGIN_PARAMETER : PF_ORIGIN_ARGUMENT);
        self->origin.parameter = self->given->name.data;
    }
    return PF_OK;
}

static pf_status read_path(search *self, const char *path) {
    const pf_blueprint *blueprint = self->level.blueprint;
    pfi_text text = pfi_text_of(path), rest;
    self->key = pfi_text_is(text, "name")     ? PFI_ENTRY_NAME
                : pfi_text_is(text, "active") ? PFI_ENTRY_ACTIVE
                                              : PFI_ENTRY_KEY_COUNT;
    if (text.length == 0 ||
        (self->key != PFI_ENTRY_KEY_COUNT && !pfi_schema_find(blueprint->schema, text)))
        return PF_OK;
    pf_object object = pfi_layout_object(blueprint->layout, PFI_PROTOTYPE_ROOT, self->level.node);
    PFI_TRY(pfi_field_path_component(blueprint->schema, text, &self->field.component, &rest));
    if (!pf_blueprint_field(blueprint, object, path, NULL))
        return pfi_failure();
    if (rest.length > 0)
        self->field =
            pfi_extent_follow(blueprint->schema, pfi_extent_of(self->field.component), rest);
    return PF_OK;
}

static pf_status read_file(pfi_origin_reader *reader, const pf_blueprint *blueprint,
                           pfi_authored **authored) {
    for (size_t i = 0; i < reader->files.count; i++)
        if ((*authored = reader->files.items[i])->blueprint == blueprint)
            return PF_OK;
    PFI_TRY(PFI_RESERVE(reader->allocator, &reader->files, 1));
    if (!(*authored = pfi_allocate(reader->allocator, sizeof **authored)))
        return PF_ERROR_MEMORY;
    reader->files.items[reader->files.count++] = *authored;
    return pfi_authored_open(*authored, blueprint);
}

void pfi_origin_reader_free(pfi_origin_reader *reader) {
    for (size_t i = 0; i < reader->files.count; i++) {
        pfi_authored_close(reader->files.items[i]);
        pfi_release(reader->allocator, reader->files.items[i]);
    }
    pfi_release(reader->allocator, (void *)reader->files.items);
}

static void go_inwards(search *self) {
    self->nested |= !comes_with_base(self->level);
    self->level = pfi_level_inner(self->level);
    self->depth++;
}

pf_status pfi_origin_find(pfi_origin_reader *reader, pfi_level outer, pfi_level level,
                          const char *path, pf_origin *origin) {
    search self = {.level = outer};
    while (self.level.blueprint != level.blueprint)
        go_inwards(&self);
    pfi_saved_error before;
    pfi_error_save(&before);
    PFI_TRY(read_path(&self, path));
    for (; !self.origin.prefab && self.level.blueprint; go_inwards(&self)) {
        pfi_authored *authored = NULL;
        PFI_TRY(read_file(reader, self.level.blueprint, &authored));
        if (self.given)
            PFI_TRY(seek_given(&self, authored));
        else if (self.field.component)
            PFI_TRY(seek_field(&self, authored));
        else
            seek_object(&self, authored);
    }
    pfi_error_restore(&before);
    *origin = self.origin;
    return PF_OK;
}

pf_status pf_blueprint_origin(const pf_blueprint *blueprint, pf_object object, const char *path,
                              pf_origin *origin) {
    pfi_level level = {blueprint, pfi_blueprint_checked_node(blueprint, object)};
    if (level.node == PFI_NO_NODE)
        return pfi_failure();
    if (!path || !origin)
        return PFI_FAIL_NULL(path ? "origin" : "the path");
    pfi_origin_reader reader = {.allocator = &blueprint->prefab->store->registry.allocator};
    pf_status status = pfi_origin_find(&reader, level, level, path, origin);
    pfi_origin_reader_free(&reader);
    return status;
}

const char *pf_origin_kind_name(pf_origin_kind kind) {
    static const char *const names[] = {"default", "own",      "base",      "nested",
                                        "variant", "override", "parameter", "argument"};
    return (size_t)kind < PFI_COUNT_OF(names) ? names[kind] : NULL;
}
