/* Reading stored type declarations into definitions for the schema builder. */
#include "store/document/document.h"

typedef struct layered_source {
    pfi_source *source;
    bool starts_layer;
} layered_source;

/* The definitions point into the sources and into what was unpacked of them. */
typedef struct stored_types {
    pfi_declared declared;
    const pf_allocator *allocator;
    pfi_arena arena;
    pfi_reader reader;
    PFI_ARRAY(layered_source) sources;
    PFI_ARRAY(pfi_definition) definitions;
} stored_types;

typedef struct source_reading {
    stored_types *types;
    const pfi_source *source;
    size_t layer;
    pfi_faults *faults;
} source_reading;

static const char *const type_keys[] = {"name", "renamed_from", "fields",
                                        "enum", "description",  NULL};
static const char *const field_keys[] = {"name", "renamed_from", "type",  "default",
                                         "keep", "transient",    "state", "description",
                                         "min",  "max",          NULL};
static const char *const value_keys[] = {"name", "renamed_from", "value", "description", NULL};

static void release_types(pfi_declared *declared) {
    stored_types *types = (stored_types *)declared;
    for (size_t i = 0; i < types->sources.count; i++)
        pfi_source_release(types->sources.items[i].source);
    PFI_ARRAY_FREE(types->allocator, &types->sources);
    PFI_ARRAY_FREE(types->allocator, &types->definitions);
    pfi_reader_free(&types->reader);
    pfi_arena_free(&types->arena);
    pfi_release(types->allocator, types);
}

static bool has_place(const msgpack_object *object) {
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size > 0;
}

static pf_status refuse_reference(void *source, const msgpack_object *packed, bool keep,
                                  pf_object *result) {
    (void)keep;
    *result = (pf_object){0};
    pfi_place place =
        has_place(packed) ? pfi_source_locate(source, packed->via.str.ptr) : (pfi_place){0};
    return PFI_FAIL_AT(PF_ERROR_TYPE, place, "a reference in a default can only be null");
}

static pfi_place locate(void *source, const char *text) {
    return pfi_source_locate(source, text);
}

static pf_status read_default(const void *origin, const void *stored, pfi_heap *heap,
                              const pf_log *log, const pfi_type *type, void *value) {
    pfi_decoder decoder = {.heap = heap,
                           .read_ref = refuse_reference,
                           .locate = locate,
                           .context = (void *)origin,
                           .log = log};
    return pfi_decode(&decoder, type, value, stored);
}

static const msgpack_object_kv *find_entry(const msgpack_object *map, const char *key) {
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR &&
            pfi_text_is(pfi_packed_text(&entry->key), key))
            return entry;
    }
    return NULL;
}

/* Only the bytes of a string have a place, so any other value takes that of its key. */
static pfi_place place_of(const source_reading *reading, const msgpack_object_kv *entry) {
    const msgpack_object *text = has_place(&entry->val) ? &entry->val : &entry->key;
    return pfi_source_locate(reading->source, text->via.str.ptr);
}

/* A key of a later format must not be passed over. `known` ends with null. */
static pf_status check_keys(const msgpack_object *map, const char *const *known) {
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object *key = &map->via.map.ptr[i].key;
        if (key->type != MSGPACK_OBJECT_STR)
            return PFI_FAIL(PF_ERROR_FORMAT, "a key is %s, not a string",
                            pfi_packed_kind_name(key));
        const char *const *name = known;
        while (*name && !pfi_text_is(pfi_packed_text(key), *name))
            name++;
        if (!*name)
            return PFI_FAIL(PF_ERROR_FORMAT, "unknown key '%.*s'", PFI_SHOW(pfi_packed_text(key)));
    }
    return PF_OK;
}

/* The result is null if the key is absent or nil. */
static pf_status find_optional(const source_reading *reading, const msgpack_object *map,
                               const char *key, msgpack_object_type kind,
                               const msgpack_object **result) {
    const msgpack_object_kv *entry = find_entry(map, key);
    *result = NULL;
    if (!entry || entry->val.type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    if (entry->val.type != kind)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, place_of(reading, entry), "'%s' is %s, not %s", key,
                           pfi_packed_kind_name(&entry->val),
                           pfi_packed_kind_name(&(msgpack_object){.type = kind}));
    *result = &entry->val;
    return PF_OK;
}

pf_status pfi_read_names(pfi_arena *arena, const msgpack_object_array *array, const char *each,
                         const pfi_text **result) {
    pfi_text *names = pfi_arena_allocate(arena, array->size, sizeof *names);
    for (uint32_t i = 0; names && i < array->size; i++) {
        if (array->ptr[i].type != MSGPACK_OBJECT_STR)
            return PFI_FAIL(PF_ERROR_FORMAT, "%s is %s, not a string", each,
                            pfi_packed_kind_name(&array->ptr[i]));
        names[i] = pfi_packed_text(&array->ptr[i]);
    }
    *result = names;
    return names ? PF_OK : PF_ERROR_MEMORY;
}

/* `place` starts as that of what surrounds the map. */
static pf_status read_name(const source_reading *reading, const msgpack_object *map,
                           const char *what, pfi_name *name, pfi_place *place) {
    if (map->type != MSGPACK_OBJECT_MAP)
        return PFI_FAIL(PF_ERROR_FORMAT, "%s is %s, not a map", what, pfi_packed_kind_name(map));
    const msgpack_object *text, *former;
    PFI_TRY(find_optional(reading, map, "name", MSGPACK_OBJECT_STR, &text));
    if (!text)
        return PFI_FAIL(PF_ERROR_FORMAT, "%s has no name", what);
    name->text = pfi_packed_text(text);
    *place = place_of(reading, find_entry(map, "name"));
    PFI_TRY(find_optional(reading, map, "renamed_from", MSGPACK_OBJECT_ARRAY, &former));
    if (!former)
        return PF_OK;
    PFI_TRY(pfi_read_names(&reading->types->arena, &former->via.array, "a former name",
                           &name->former));
    name->former_count = former->via.array.size;
    return PF_OK;
}

static pf_status read_flag(const source_reading *reading, const msgpack_object *map,
                           const char *key, uint32_t flag, pfi_member *field) {
    const msgpack_object *value;
    PFI_TRY(find_optional(reading, map, key, MSGPACK_OBJECT_BOOLEAN, &value));
    if (value && value->via.boolean)
        field->flags |= flag;
    return PF_OK;
}

static pf_status read_description(const source_reading *reading, const msgpack_object *map,
                                  pfi_text *description) {
    const msgpack_object *text;
    PFI_TRY(find_optional(reading, map, "description", MSGPACK_OBJECT_STR, &text));
    if (text)
        *description = pfi_packed_text(text);
    return PF_OK;
}

static pf_status read_bound(const msgpack_object *map, const char *key, bool *given,
                            double *bound) {
    const msgpack_object *number = pfi_packed_find(map, key);
    *given = number && number->type != MSGPACK_OBJECT_NIL;
    if (!*given)
        return PF_OK;
    if (number->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *bound = (double)number->via.u64;
    else if (number->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *bound = (double)number->via.i64;
    else if (number->type == MSGPACK_OBJECT_FLOAT32 || number->type == MSGPACK_OBJECT_FLOAT64)
        *bound = number->via.f64;
    else
        return PFI_FAIL(PF_ERROR_FORMAT, "'%s' is %s, not a number", key,
                        pfi_packed_kind_name(number));
    return PF_OK;
}

static pf_status read_field(const source_reading *reading, const msgpack_object *map,
                            pfi_member *field) {
    PFI_TRY(read_name(reading, map, "a field", &field->name, &field->place));
    PFI_TRY(check_keys(map, field_keys));
    PFI_TRY(read_description(reading, map, &field->description));
    PFI_TRY(read_bound(map, "min", &field->range.has_minimum, &field->range.minimum));
    PFI_TRY(read_bound(map, "max", &field->range.has_maximum, &field->range.maximum));
    const msgpack_object *type;
    PFI_TRY(find_optional(reading, map, "type", MSGPACK_OBJECT_STR, &type));
    field->type = pfi_text_of("");
    field->type_place = field->place;
    if (type && has_place(type)) {
        field->type = pfi_packed_text(type);
        field->type_place = pfi_source_locate(reading->source, field->type.data);
    }
    const msgpack_object_kv *entry = find_entry(map, "default");
    if (entry) {
        field->stored_default = &entry->val;
        field->default_place = place_of(reading, entry);
    }
    PFI_TRY(read_flag(reading, map, "keep", PF_FIELD_KEEP, field));
    PFI_TRY(read_flag(reading, map, "state", PF_FIELD_STATE, field));
    return read_flag(reading, map, "transient", PF_FIELD_TRANSIENT, field);
}

static pf_status read_enum_value(const source_reading *reading, const msgpack_object *map,
                                 uint32_t position, pfi_member *value) {
    PFI_TRY(read_name(reading, map, "an enum value", &value->name, &value->place));
    PFI_TRY(check_keys(map, value_keys));
    PFI_TRY(read_description(reading, map, &value->description));
    const msgpack_object *number = pfi_packed_find(map, "value");
    if (!number || number->type == MSGPACK_OBJECT_NIL)
        value->value = (int32_t)position;
    else if (number->type == MSGPACK_OBJECT_POSITIVE_INTEGER && number->via.u64 <= INT32_MAX)
        value->value = (int32_t)number->via.u64;
    else if (number->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && number->via.i64 >= INT32_MIN)
        value->value = (int32_t)number->via.i64;
    else
        return PFI_FAIL(PF_ERROR_FORMAT, "the number of '%.*s' is not an integer of 32 bits",
                        PFI_SHOW(value->name.text));
    return PF_OK;
}

static pf_status note(const source_reading *reading, pfi_definition *definition, pfi_place place,
                      pf_status status) {
    if (status == PF_OK)
        return PF_OK;
    definition->broken = true;
    if (definition->name.text.length > 0)
        pfi_error_context("in '%.*s'", PFI_SHOW(definition->name.text));
    pfi_error_place(place);
    return pfi_faults_note(reading->faults, status);
}

static pf_status read_members(const source_reading *reading, const msgpack_object_array *array,
                              pfi_definition *definition) {
    pfi_member *members = pfi_arena_allocate(&reading->types->arena, array->size, sizeof *members);
    if (!members)
        return pfi_faults_note(reading->faults, PF_ERROR_MEMORY);
    definition->members = members;
    for (uint32_t i = 0; i < array->size; i++) {
        pfi_member member = {.place = definition->place};
        pf_status status = definition->is_enum
                               ? read_enum_value(reading, &array->ptr[i], i, &member)
                               : read_field(reading, &array->ptr[i], &member);
        PFI_TRY(note(reading, definition, member.place, status));
        if (status == PF_OK)
            members[definition->member_count++] = member;
    }
    return PF_OK;
}

/* `members` is null for a struct with no fields. */
static pf_status read_head(const source_reading *reading, const msgpack_object *map,
                           pfi_definition *definition, const msgpack_object **members) {
    PFI_TRY(read_name(reading, map, "a type", &definition->name, &definition->place));
    PFI_TRY(check_keys(map, type_keys));
    PFI_TRY(read_description(reading, map, &definition->description));
    const msgpack_object *fields, *values;
    PFI_TRY(find_optional(reading, map, "fields", MSGPACK_OBJECT_ARRAY, &fields));
    PFI_TRY(find_optional(reading, map, "enum", MSGPACK_OBJECT_ARRAY, &values));
    if (fields && values)
        return PFI_FAIL(PF_ERROR_FORMAT, "a type has 'fields' or 'enum', not both");
    definition->is_enum = values != NULL;
    *members = values ? values : fields;
    return PF_OK;
}

/* From here on, faults are noted, and a function fails only if the reading cannot go on. */
static pf_status read_type(const source_reading *reading, const msgpack_object *map) {
    stored_types *types = reading->types;
    pfi_definition definition = {.place = {.file = reading->source->file},
                                 .layer = reading->layer,
                                 .origin = reading->source};
    const msgpack_object *members = NULL;
    pf_status status = read_head(reading, map, &definition, &members);
    PFI_TRY(note(reading, &definition, definition.place, status));
    if (status != PF_OK && definition.name.text.length == 0)
        return PF_OK;
    if (members)
        PFI_TRY(read_members(reading, &members->via.array, &definition));
    PFI_TRY(pfi_definition_check(types->allocator, &definition, reading->faults));
    return pfi_faults_note(reading->faults,
                           PFI_PUSH(types->allocator, &types->definitions, definition));
}

static pf_status read_source(stored_types *types, layered_source given, size_t layer,
                             pfi_faults *faults) {
    pfi_source *source = given.source;
    PFI_TRY(pfi_faults_note(faults, PFI_PUSH(types->allocator, &types->sources, given)));
    pfi_source_retain(source);
    msgpack_object root;
    pf_status status = pfi_read(&types->reader, source->bytes, source->size, &root);
    if (status == PF_OK && root.type != MSGPACK_OBJECT_ARRAY)
        status = PFI_FAIL(PF_ERROR_FORMAT, "type declarations are %s, not an array",
                          pfi_packed_kind_name(&root));
    if (status != PF_OK) {
        pfi_error_place((pfi_place){.file = source->file});
        return pfi_faults_note(faults, status);
    }
    source_reading reading = {types, source, layer, faults};
    for (uint32_t i = 0; i < root.via.array.size; i++)
        PFI_TRY(read_type(&reading, &root.via.array.ptr[i]));
    return PF_OK;
}

static stored_types *read_layers(const pf_allocator *allocator, const pfi_layer_types *layers,
                                 size_t layer_count, pfi_faults *faults) {
    stored_types *types = pfi_allocate_zeroed(allocator, 1, sizeof *types);
    if (!types) {
        (void)pfi_faults_note(faults, PF_ERROR_MEMORY);
        return NULL;
    }
    types->allocator = types->arena.allocator = allocator;
    for (size_t layer = 0; layer < layer_count; layer++) {
        for (size_t i = 0; i < layers[layer].count; i++) {
            if (read_source(types, (layered_source){layers[layer].sources[i], i == 0}, layer,
                            faults) != PF_OK) {
                release_types(&types->declared);
                return NULL;
            }
        }
    }
    types->declared = (pfi_declared){types->definitions.items, types->definitions.count,
                                     read_default, release_types};
    return types;
}

pfi_declared *pfi_declarations_read(const pf_allocator *allocator, const pfi_layer_types *layers,
                                    size_t layer_count) {
    pfi_faults faults = {0};
    stored_types *types = read_layers(allocator, layers, layer_count, &faults);
    if (pfi_faults_finish(&faults) == PF_OK && types)
        return &types->declared;
    if (types)
        release_types(&types->declared);
    return NULL;
}

/* Layers that declare nothing do not count. */
static bool were_read_from(const stored_types *types, const pfi_layer_types *layers,
                           size_t count) {
    size_t next = 0, end = types ? types->sources.count : 0;
    for (size_t at = 0; at < count; at++) {
        const pfi_layer_types *layer = &layers[at];
        for (size_t i = 0; i < layer->count; i++, next++) {
            const layered_source *read = next < end ? &types->sources.items[next] : NULL;
            if (!read || !pfi_source_same(read->source, layer->sources[i]) ||
                read->starts_layer != (i == 0))
                return false;
        }
    }
    return next == end;
}

pfi_schema *pfi_declarations_try(pfi_registry *registry, const pfi_layer_types *layers,
                                 size_t layer_count, const pf_log *log) {
    if (were_read_from((const stored_types *)pfi_registry_declared(registry), layers, layer_count))
        return pfi_registry_stage_current(registry);
    pfi_registry_abandon(registry);
    pfi_faults faults = {.log = log};
    stored_types *types = read_layers(&registry->allocator, layers, layer_count, &faults);
    pfi_schema *staged = types ? pfi_registry_stage(registry, &types->declared, &faults) : NULL;
    (void)pfi_faults_finish(&faults);
    return staged;
}
