/* A JSON Schema for a store's prefab, data and types files. */
#include "codegen/json_schema.h"

#include "codegen/codegen.h"

#include <inttypes.h>
#include <stdlib.h>

#define SIGNATURE_SIZE 64

/* Where a key may stand. */
enum {
    IN_ROOT = 1 << 0,
    IN_CHILD = 1 << 1,
    IN_OVERRIDE = 1 << 2,
    IN_PARAMETER = 1 << 3,
    IN_DATA = 1 << 4,
    IN_TYPE = 1 << 5,
    IN_FIELD = 1 << 6,
    IN_NAMED_VALUE = 1 << 7,
    IN_LISTED_VALUE = 1 << 8,
    IN_OBJECT = IN_ROOT | IN_CHILD,
    IN_ENTRY = IN_OBJECT | IN_OVERRIDE,
    IN_VALUE = IN_NAMED_VALUE | IN_LISTED_VALUE
};

typedef struct file_key {
    const char *name;
    unsigned places;
    const char *definition, *description;
} file_key;

static const file_key keys[] = {
    {"name", IN_ENTRY, "text", "Free text. Paths lead to the object by it."},
    {"id", IN_OBJECT, "id", "Unique in the file. A path by $id survives renaming and moving."},
    {"active", IN_ENTRY, "flag", "If false, queries and steps pass over the object."},
    {"components", IN_ENTRY, "components", "Fields by component. One left out has its default."},
    {"children", IN_ENTRY, "children", "Objects, in order, after any inherited ones."},
    {"prefab", IN_ROOT, "prefabName", "The prefab that this file is a variant of."},
    {"prefab", IN_CHILD, "prefabName", "The prefab that this object is an instance of."},
    {"prefab", IN_OVERRIDE, "prefabName", "Swaps in an instance of this prefab."},
    {"arguments", IN_ENTRY, "arguments", "Values for the prefab's parameters."},
    {"overrides", IN_OBJECT, "overrides", "Changes to the objects inside the prefab, by path."},
    {"remove_components", IN_ENTRY, "componentNames", "Inherited components to remove."},
    {"remove", IN_OVERRIDE, "flag", "If true, removes the object and its descendants."},
    {"before", IN_CHILD | IN_OVERRIDE, "text", "The path of the sibling that it goes before."},
    {"parameters", IN_ROOT, "parameters", "Typed inputs, which are bound to fields."},
    {"aliases", IN_ROOT | IN_DATA, "texts", "Other names that it answers to."},
    {"type", IN_PARAMETER | IN_FIELD, "typeName", "A type, such as i32 or list<string>."},
    {"default", IN_PARAMETER | IN_FIELD, "anything", "The value when none is given."},
    {"bind", IN_PARAMETER, "texts", "What it sets: [PATH:]Component.field, or PATH:parameter."},
    {"type", IN_DATA, "structName", "The struct that this is a value of."},
    {"base", IN_DATA, "anything", "The shared data that this is a variant of."},
    {"value", IN_DATA, "anything", "Its fields. One left out has its default."},
    {"fields", IN_TYPE, "fields", "A struct's fields, by name."},
    {"enum", IN_TYPE, "values", "An enum's values. The first is the default."},
    {"min", IN_FIELD, "bound", "The least that each number of the field may be."},
    {"max", IN_FIELD, "bound", "The most that each number of the field may be."},
    {"keep", IN_FIELD, "flag", "If true, a clone keeps the field's references as they are."},
    {"transient", IN_FIELD, "flag", "If true, a clone resets the field, and no save has it."},
    {"state", IN_FIELD, "flag", "If true, every save has the field, and a merge keeps it."},
    {"name", IN_LISTED_VALUE, "text", "The value's name."},
    {"value", IN_VALUE, "number", "Its number; by default its position."},
    {"description", IN_PARAMETER | IN_TYPE | IN_FIELD | IN_VALUE, "text", "What editors show."},
    {"renamed_from", IN_ENTRY | IN_TYPE | IN_FIELD | IN_VALUE, "texts",
     "Former names, which files may still use."},
};

static void define(schema_writer *out, const char *name, json_t *schema) {
    schema_put(out, out->definitions, name, schema);
}

static json_t *keys_in(schema_writer *out, unsigned place) {
    json_t *properties = json_object();
    for (const file_key *key = keys; key < keys + PFI_COUNT_OF(keys); key++)
        if (key->places & place)
            schema_put(out, properties, key->name,
                       schema_described(schema_reference(out, key->definition), key->description));
    return schema_mapping(properties);
}

static json_t *with(schema_writer *out, json_t *schema, const char *key, json_t *value) {
    schema_put(out, schema, key, value);
    return schema;
}

static json_t *mapping_of(json_t *value) {
    return json_pack("{s[ss]so}", "type", "object", "null", "additionalProperties", value);
}

static json_t *one_or_many(schema_writer *out, const char *definition) {
    return json_pack("{s[oo]}", "anyOf", schema_reference(out, definition),
                     schema_list(schema_reference(out, definition)));
}

/* So that a fault in a mapping is reported as that, and not as the want of a scalar. */
static json_t *mapping_or(json_t *mapping, json_t *other) {
    return json_pack("{s{ss}soso}", "if", "type", "object", "then", mapping, "else", other);
}

/* Where `key` has such a value, the mapping's other keys are as in `properties`. */
static json_t *rule(const char *key, json_t *value, json_t *properties) {
    return json_pack("{s{sss[s]s{so}}s{so}}", "if", "type", "object", "required", key,
                     "properties", key, value, "then", "properties", properties);
}

/* An editor need not go through the rules for a mapping that lacks the key. */
static json_t *rules_for(const char *key, json_t *rules) {
    if (json_array_size(rules) > 0)
        return json_pack("{s{s[s]}s{so}}", "if", "required", key, "then", "allOf", rules);
    json_decref(rules);
    return json_object();
}

static json_t *following(schema_writer *out, json_t *schema, const char *rules) {
    return with(out, schema, "allOf", json_pack("[o]", schema_reference(out, rules)));
}

static void define_scalars(schema_writer *out) {
    define(out, "anything", json_object());
    define(out, "text", schema_value(out, pfi_builtin_type(PF_STRING), NULL));
    define(out, "flag", schema_value(out, pfi_builtin_type(PF_BOOL), NULL));
    define(out, "number", schema_value(out, pfi_builtin_type(PF_I32), NULL));
    define(out, "bound", schema_value(out, pfi_builtin_type(PF_F64), NULL));
    define(out, "texts", one_or_many(out, "text"));
    define(out, "id",
           json_pack("{s[ssss]ssss}", "type", "string", "number", "boolean", "null", "pattern",
                     "^[A-Za-z0-9_-]+$", "errorMessage", "Expected letters, digits, _ and -."));
}

static void define_prefab_file(schema_writer *out) {
    json_t *needs = json_pack("{s[s]s[s]s[s]}", "overrides", "prefab", "arguments", "prefab",
                              "remove_components", "prefab");
    define(out, "prefabFile",
           with(out, following(out, keys_in(out, IN_ROOT), "argumentRules"), "dependencies",
                json_incref(needs)));
    define(
        out, "child",
        with(out, following(out, keys_in(out, IN_CHILD), "argumentRules"), "dependencies", needs));
    define(out, "children", schema_list(schema_reference(out, "child")));
    define(out, "overrides",
           mapping_of(following(out, keys_in(out, IN_OVERRIDE), "argumentRules")));
    define(out, "arguments", mapping_of(json_true()));
    define(out, "parameters",
           mapping_of(following(out, keys_in(out, IN_PARAMETER), "defaultRules")));
    define(out, "componentNames", one_or_many(out, "structName"));
}

static json_t *requiring(schema_writer *out, json_t *schema, const char *key) {
    return with(out, schema, "required", json_pack("[s]", key));
}

static void define_types_file(schema_writer *out) {
    json_t *field = requiring(out, following(out, keys_in(out, IN_FIELD), "defaultRules"), "type");
    schema_put(out, field, "type", json_pack("[ssss]", "string", "object", "number", "boolean"));
    schema_append(out, json_object_get(field, "allOf"), schema_reference(out, "typeName"));
    define(out, "fields", mapping_of(field));
    json_t *number =
        json_pack("{s[o{ss}]}", "anyOf", schema_reference(out, "number"), "type", "null");
    json_t *listed = mapping_or(requiring(out, keys_in(out, IN_LISTED_VALUE), "name"),
                                schema_reference(out, "text"));
    define(out, "values",
           json_pack("{s[ss]soso}", "type", "array", "object", "items", listed,
                     "additionalProperties", mapping_or(keys_in(out, IN_NAMED_VALUE), number)));
    define(out, "typesFile", mapping_of(keys_in(out, IN_TYPE)));
}

/* All that the store's types decide. */
static void define_types(schema_writer *out, const pf_reflection *reflection) {
    json_t *components = json_object(), *names = json_array();
    json_t *defaults = json_array(), *data = json_array();
    schema_names structs = schema_names_start();
    for (size_t i = 0; i < pf_reflection_count(reflection); i++) {
        const pfi_type *type = out->types->types[pf_reflection_at(reflection, i)->id];
        schema_append(out, names, json_string(type->name.text.data));
        json_t *value = schema_value(out, type, NULL);
        schema_append(
            out, defaults,
            rule("type", schema_name(out, &type->name), json_pack("{sO}", "default", value)));
        if (type->kind == PF_KIND_STRUCT) {
            schema_names_add(out, structs, &type->name);
            schema_put_named(out, components, &type->name,
                             with(out, schema_described(json_incref(value), type->description),
                                  "type", json_pack("[ss]", "object", "null")));
            json_t *bases = schema_reference(out, schema_names_definition(out, type));
            schema_append(out, data,
                          rule("type", schema_name(out, &type->name),
                               json_pack("{sOso}", "value", value, "base", bases)));
        }
        json_decref(value);
    }
    define(out, "components", schema_mapping(components));
    define(out, "structName", schema_choice(out, structs, false, "the name of a struct"));
    /* It refuses nothing, since a type may be an expression, or be declared in the same edit. */
    define(out, "typeName", json_pack("{s[{so}{}]}", "anyOf", "enum", names));
    define(out, "defaultRules", rules_for("default", defaults));
    define(out, "dataFile",
           with(out, requiring(out, keys_in(out, IN_DATA), "type"), "allOf", data));
}

/* What the prefabs and shared data add up to. */
typedef struct contents {
    schema_names *names; /* by the id of the data's type; 0 for prefabs */
    json_t *signatures;  /* by its text: each schema of arguments, and the names that take it */
} contents;

/* One that does not compile may take any arguments. */
static json_t *arguments_of(schema_writer *out, pf_prefab *prefab) {
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    out->failed |= !blueprint && pf_last_error()->status == PF_ERROR_MEMORY;
    if (!blueprint)
        return mapping_of(json_true());
    size_t count;
    const pf_parameter *parameters = pf_blueprint_parameters(blueprint, &count);
    json_t *properties = json_object();
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = out->types->types[parameters[i].type];
        schema_put(out, properties, parameters[i].name,
                   schema_typed(out, type, NULL, parameters[i].description));
    }
    pf_blueprint_close(blueprint);
    return schema_mapping(properties);
}

/* Variants mostly take the same arguments, so they share a rule. */
static void add_signature(schema_writer *out, json_t *signatures, const pfi_name *name,
                          json_t *arguments) {
    char *text = json_dumps(arguments, JSON_COMPACT);
    if (text && !json_object_get(signatures, text))
        schema_put(out, signatures, text, json_pack("[O[][]]", arguments));
    json_t *group = text ? json_object_get(signatures, text) : NULL;
    schema_names_add(out, (schema_names){json_array_get(group, 1), json_array_get(group, 2)},
                     name);
    json_decref(arguments);
    free(text);
}

static pf_status add_source(schema_writer *out, contents *all, pf_prefab *prefab,
                            const pfi_source *source, pfi_entries *entries) {
    PFI_TRY(pfi_entries_read(source, entries));
    pfi_name name = {.text = pfi_text_of(pf_prefab_name(prefab))};
    pfi_reader reader = {0};
    msgpack_object aliases;
    const char *scanned = entries->aliases;
    pf_status status = scanned ? pfi_scanned_unpack(&reader, &scanned, &aliases) : PF_OK;
    if (status == PF_OK && entries->aliases) {
        status = pfi_read_names(&out->arena, &aliases.via.array, "an alias", &name.former);
        name.former_count = aliases.via.array.size;
    }
    pfi_reader_free(&reader);
    PFI_TRY(status);
    const pfi_type *data = pfi_schema_find(out->types, pfi_source_data_type(source));
    schema_names_add(out, all->names[data ? data->id : 0], &name);
    const char *const *root = entries->items[0].values;
    if (!data && (root[PFI_ENTRY_PARAMETERS] || root[PFI_ENTRY_PREFAB]))
        add_signature(out, all->signatures, &name, arguments_of(out, prefab));
    return PF_OK;
}

static pf_status add_prefab(schema_writer *out, contents *all, pf_prefab *prefab) {
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_entries entries = {0};
    pf_status status = add_source(out, all, prefab, source, &entries);
    pfi_entries_free(source, &entries);
    pfi_source_release(source);
    return status;
}

static json_t *argument_rules(schema_writer *out, json_t *signatures) {
    json_t *rules = json_array();
    for (void *at = json_object_iter(signatures); at; at = json_object_iter_next(signatures, at)) {
        json_t *group = json_object_iter_value(at);
        schema_names names = {json_incref(json_array_get(group, 1)),
                              json_incref(json_array_get(group, 2))};
        schema_append(out, rules,
                      rule("prefab", schema_choice(out, names, false, "a prefab"),
                           json_pack("{sO}", "arguments", json_array_get(group, 0))));
    }
    json_decref(signatures);
    return rules_for("arguments", rules);
}

static pf_status define_contents(schema_writer *out, pf_store *store) {
    size_t count = pf_store_prefabs(store, NULL, 0);
    pf_prefab **prefabs = (pf_prefab **)pfi_arena_allocate(&out->arena, count, sizeof(void *));
    schema_names *names = pfi_arena_allocate(&out->arena, out->types->count, sizeof *names);
    if (!prefabs || !names)
        return PF_ERROR_MEMORY;
    pf_store_prefabs(store, prefabs, count);
    for (pf_type id = 0; id < out->types->count; id++)
        if (id == 0 || (out->types->types[id] && out->types->types[id]->kind == PF_KIND_STRUCT))
            names[id] = schema_names_start();
    contents all = {names, json_object()};
    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < count; i++)
        status = add_prefab(out, &all, prefabs[i]);
    define(out, "argumentRules", argument_rules(out, all.signatures));
    for (pf_type id = 0; id < out->types->count; id++) {
        const pfi_type *data = out->types->types[id];
        if (id > 0 && (!data || data->kind != PF_KIND_STRUCT))
            continue;
        const char *what = data
                               ? schema_format(out, "shared data of type %s", data->name.text.data)
                               : "the name of a prefab";
        define(out, schema_names_definition(out, data),
               schema_choice(out, names[id], false, what));
    }
    return status;
}

static json_t *if_file(const char *pattern, json_t *then, json_t *otherwise) {
    return json_pack("{s{ss}soso}", "if", "filePatternAssociation", pattern, "then", then, "else",
                     otherwise);
}

/* The YAML language server can choose by a file's name. To any other validator the first condition
 * is unknown, and so holds, though no file has such a name. */
static json_t *any_file(schema_writer *out) {
    json_t *any = json_pack("{s[ooo]}", "anyOf", schema_reference(out, "prefabFile"),
                            schema_reference(out, "dataFile"), schema_reference(out, "typesFile"));
    json_t *by_name = schema_reference(out, "prefabFile");
    static const char *const sorts[][2] = {{"*.types.yml", "typesFile"},
                                           {"*.types.yaml", "typesFile"},
                                           {"*.data.yml", "dataFile"},
                                           {"*.data.yaml", "dataFile"}};
    for (size_t i = 0; i < PFI_COUNT_OF(sorts); i++)
        by_name = if_file(sorts[i][0], schema_reference(out, sorts[i][1]), by_name);
    return if_file("/", any, by_name);
}

/* Of the JSON and not its text, so that a formatter's work does not count as an edit. */
static bool sign(const json_t *document, char signature[SIGNATURE_SIZE]) {
    char *text = json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS);
    if (!text)
        return false;
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    (void)snprintf(signature, SIGNATURE_SIZE, "As prefab wrote it, with checksum %08" PRIx32,
                   pfi_checksum(&tables, text, strlen(text)));
    free(text);
    return true;
}

bool codegen_is_own_schema(pfi_text content) {
    json_t *document = json_loadb(content.data, content.length, 0, NULL);
    json_t *comment = json_incref(json_object_get(document, "$comment"));
    char signature[SIGNATURE_SIZE];
    bool own = json_is_string(comment) && json_object_del(document, "$comment") == 0 &&
               sign(document, signature) && strcmp(signature, json_string_value(comment)) == 0;
    json_decref(comment);
    json_decref(document);
    return own;
}

static pf_status write_document(schema_writer *out, pfi_arena *arena, pfi_text *text) {
    json_t *document =
        json_pack("{sss[o]sO}", "$schema", "http://json-schema.org/draft-07/schema#", "allOf",
                  any_file(out), "definitions", out->definitions);
    char signature[SIGNATURE_SIZE] = "";
    out->failed |= !sign(document, signature);
    schema_put(out, document, "$comment", json_string(signature));
    char *dumped = out->failed ? NULL : json_dumps(document, JSON_INDENT(1) | JSON_SORT_KEYS);
    size_t length = dumped ? strlen(dumped) + 1 : 0;
    char *copy = dumped ? pfi_arena_duplicate(arena, dumped, length) : NULL;
    free(dumped);
    json_decref(document);
    if (!copy)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory");
    copy[length - 1] = '\n';
    *text = (pfi_text){copy, length};
    return PF_OK;
}

pf_status codegen_make_schema(pf_store *store, pfi_arena *arena, pfi_text *text) {
    pf_reflection *reflection = pf_reflection_open(store);
    if (!reflection)
        return pfi_failure();
    pfi_registry *registry = &store->registry;
    pfi_schema *types = pfi_registry_current(registry);
    schema_writer out = {types, {.allocator = &registry->allocator}, json_object(), false};
    define_scalars(&out);
    define_prefab_file(&out);
    define_types_file(&out);
    define_types(&out, reflection);
    pf_status status = define_contents(&out, store);
    if (status == PF_OK)
        status = write_document(&out, arena, text);
    json_decref(out.definitions);
    pfi_arena_free(&out.arena);
    pfi_schema_release(types);
    pf_reflection_close(reflection);
    return status;
}
