/* Unity's properties as values.
 *
 * The files name no types and do not quote a string that looks like a number. So where no script
 * declares a field, it is text if it holds text anywhere in the same file. */
#include "import/unity/unity.h"

#include <inttypes.h>

/* A double has no more, so a longer number is text. */
#define MAX_DIGITS 17

typedef enum sighting {
    SEEN_NUMBER = 1,
    SEEN_TEXT = 2,
    SEEN_EMPTY = 4, /* a string, or an array of numbers, or a class with no fields */
    SEEN_CONTAINER = 8,
    SEEN_OBJECT = 16,
    SEEN_COMPONENT = 32
} sighting;

typedef struct held_value {
    import_value *value;
    sighting sort;
    pfi_text spelling; /* of a number */
} held_value;

typedef struct unity_sightings {
    unsigned seen;
    PFI_ARRAY(held_value) values;
} sightings;

/* Owns the fields that belong to no file, and all that is seen across files. */
static const char top;

static unity_field *start_field(import *run, unity_field *field, const void *shared_owner) {
    field->in_file = import_allocate(run, 1, sizeof(sightings));
    field->in_run = import_intern(run, shared_owner, field->name, sizeof(sightings));
    return field;
}

unity_field *unity_fields_of(import *run, unity_prefab *prefab, const unity_item *item) {
    const pfi_yaml *script = item->document ? unity_get(item->document->body, "m_Script") : NULL;
    pfi_text guid = unity_pointer_of(script).guid;
    unity_field *field = import_intern(run, import_intern(run, &prefab->kind, item->family, 1),
                                       guid, sizeof *field);
    if (field->in_file)
        return field;
    field->name = item->family;
    field->declared =
        script ? unity_script_type(run, unity_script_path(run, guid), unity_asset_stem(run, guid))
               : (unity_declared){.of_engine = true};
    return start_field(run, field, &top);
}

unity_field *unity_field_of(import *run, unity_field *parent, pfi_text name) {
    static const char own;
    unity_declared declared = unity_member_type(
        run, parent ? parent->declared : (unity_declared){.of_engine = true}, &name);
    unity_field *field = import_intern(run, parent ? (void *)parent : &own, name, sizeof *field);
    if (field->in_file)
        return field;
    *field = (unity_field){.name = name, .declared = declared};
    return start_field(run, field, parent ? (void *)parent->in_run : &own);
}

static void settle(const held_value *held, unsigned seen) {
    import_value *value = held->value;
    if (held->sort == SEEN_NUMBER && (seen & (SEEN_TEXT | SEEN_EMPTY))) {
        *value = (import_value){.kind = IMPORT_TEXT, .text = held->spelling};
    } else if (held->sort == SEEN_EMPTY && (seen & SEEN_CONTAINER)) {
        *value = (import_value){.kind = IMPORT_NULL};
    } else if (held->sort == SEEN_OBJECT && (seen & SEEN_COMPONENT)) {
        value->kind = IMPORT_COMPONENT_REF;
        value->component = pfi_text_of("GameObject");
    }
}

/* `changeable` is the sorts of value that these sightings may change. */
static void note(import *run, sightings *all, held_value held, unsigned changeable) {
    if (!(all->seen & held.sort)) {
        all->seen |= held.sort;
        for (size_t i = 0; i < all->values.count; i++)
            settle(&all->values.items[i], all->seen);
    }
    if (held.sort & changeable) {
        IMPORT_PUSH(run, &all->values, held);
        settle(&held, all->seen);
    }
}

/* Other files only widen the type: the value stays empty, or leads to the same object. */
static import_value *hold(import *run, unity_field *field, held_value held) {
    note(run, field->in_file, held, SEEN_NUMBER);
    note(run, field->in_run, held, SEEN_EMPTY | SEEN_OBJECT);
    return held.value;
}

static import_value *hold_as(import *run, unity_field *field, sighting sort, import_value *value) {
    return hold(run, field, (held_value){.value = value, .sort = sort});
}

/* Whether Unity would write a number so: not "007", "1.10", "12e34" or "0x1F". A NUL ends it. */
static bool spelled_as_number(const char *text) {
    static const char digits[] = "0123456789";
    text += *text == '-';
    if (strcmp(text, "Infinity") == 0 || strcmp(text, "NaN") == 0)
        return true;
    size_t whole = strspn(text, digits), fraction = 0;
    const char *end = text + whole;
    if (whole > 1 && *text == '0')
        return false;
    if (*end == '.') {
        fraction = strspn(end + 1, digits);
        end += 1 + fraction;
        if (fraction == 0 || (fraction > 1 && end[-1] == '0' && *end == '\0') ||
            whole + fraction > MAX_DIGITS + strspn(text, "0."))
            return false;
    }
    if ((*end == 'e' || *end == 'E') && (end[1] == '-' || end[1] == '+'))
        end += 2 + strspn(end + 2, digits);
    return whole + fraction > 0 && *end == '\0';
}

import_value *unity_number(import *run, const pfi_yaml *node) {
    pfi_text text = unity_text(node);
    pfi_integer integer;
    double number;
    if (pfi_parse_integer(text, &integer) && !pfi_text_is(text, "-0"))
        return import_integer(run, integer);
    bool too_long = text.length > MAX_DIGITS && strspn(text.data, "-0123456789") == text.length;
    return !too_long && pfi_parse_double(text, &number) ? import_float(run, number) : NULL;
}

static bool looks_like_number(const pfi_yaml *node) {
    return node->plain && spelled_as_number(node->text.data);
}

/* Digits that are both a number and an array of ints. They stay text if each of those would be
 * below 2^24, as few numbers are such and most arrays. */
static bool stays_digits(import *run, const unity_document *document, const pfi_yaml *node) {
    bool small = true;
    for (size_t end = 8; end <= node->text.length; end += 8)
        small &= memcmp(node->text.data + end - 2, "00", 2) == 0;
    import_warn(run, unity_place(document, node),
                "no script declares whether %s is a number or an array, so it is taken as %s",
                node->text.data, small ? "an array's digits" : "a number");
    import_left_out(run, "types of values that may be numbers or arrays: no script declares them",
                    1);
    return small;
}

static import_value *read_scalar(import *run, unity_field *field, const pfi_yaml *node,
                                 bool is_text) {
    import_value *number = !is_text && !field->declared.is_text && looks_like_number(node)
                               ? unity_number(run, node)
                               : NULL;
    if (number)
        return hold(run, field, (held_value){number, SEEN_NUMBER, node->text});
    return hold_as(run, field, node->text.length ? SEEN_TEXT : SEEN_EMPTY,
                   import_text(run, node->text));
}

/* A document's own, which unlike a modification's may be a whole array. */
static import_value *read_stored(import *run, const unity_document *document, unity_field *field,
                                 const pfi_yaml *node) {
    if (unity_holds_array(field, node))
        return hold_as(run, field, SEEN_CONTAINER, unity_unpack(run, field->declared, node->text));
    bool in_doubt = field->name.data && !field->declared.known && !field->declared.is_list &&
                    looks_like_number(node) && unity_is_packed(node->text, 4);
    if (field->declared.is_list || (in_doubt && stays_digits(run, document, node)))
        return import_text(run, node->text);
    return read_scalar(run, field, node, false);
}

static import_value *read_asset(import *run, unity_pointer pointer) {
    const import_file *file = unity_file_of(run, pointer);
    if (file)
        return import_text_as(run, IMPORT_PREFAB, file->name);
    pfi_text asset = unity_asset_name(run, pointer.guid);
    return import_text(run, import_print(run, "%.*s#%" PRId64, (int)asset.length, asset.data,
                                         (int64_t)pointer.id));
}

static import_value *read_pointer(import *run, const unity_document *document, unity_field *field,
                                  const pfi_yaml *node) {
    unity_pointer pointer = unity_pointer_of(node);
    if (pointer.id == 0)
        return import_null(run);
    if (pointer.guid.length > 0)
        return read_asset(run, pointer);
    const unity_item *item = unity_resolve(run, document->prefab, pointer.id);
    if (!item || item->type.length == 0 || unity_is_removed(run, item)) {
        import_warn(run, unity_place(document, node),
                    "the reference is null: no object or component has the fileID %" PRId64,
                    (int64_t)pointer.id);
        return import_dropped(run, "references: their targets are gone or absent");
    }
    if (item->role == UNITY_OBJECT)
        return hold_as(run, field, SEEN_OBJECT,
                       import_text_as(run, IMPORT_REF, item->object->path));
    if (item->role == UNITY_ABSENT)
        import_left_out(run, "targets of references: the placeholder stands for them", 1);
    import_value *value = import_text_as(run, IMPORT_COMPONENT_REF, item->object->path);
    value->component = import_copy(run, item->type);
    return hold_as(run, field, SEEN_COMPONENT, value);
}

bool unity_is_pointer(const pfi_yaml *mapping) {
    if (!mapping || mapping->kind != PFI_YAML_MAPPING)
        return false;
    for (size_t pair = 0; pair < mapping->count; pair++)
        if (!IMPORT_IS_AMONG(pfi_yaml_key(mapping, pair)->text, "fileID", "guid", "type"))
            return false;
    return unity_get(mapping, "fileID") != NULL;
}

static import_value *read_vector(import *run, const pfi_yaml *mapping) {
    double numbers[4];
    if (mapping->count < 2 || mapping->count > 4)
        return NULL;
    for (size_t axis = 0; axis < mapping->count; axis++)
        if (!pfi_text_equal(pfi_yaml_key(mapping, axis)->text, (pfi_text){&"xyzw"[axis], 1}) ||
            !pfi_parse_double(pfi_yaml_value(mapping, axis)->text, &numbers[axis]))
            return NULL;
    return import_vector(run, numbers, mapping->count);
}

const pfi_yaml *unity_managed_id(const unity_document *document, const pfi_yaml *node) {
    if (!node || node->kind != PFI_YAML_MAPPING || node->count != 1)
        return NULL;
    pfi_text key = pfi_yaml_key(node, 0)->text;
    const pfi_yaml *body = document->body;
    /* Unity writes them last, which spares a search. */
    bool managed =
        body->count > 0 && pfi_text_is(pfi_yaml_key(body, body->count - 1)->text, "references");
    const pfi_yaml *version =
        managed ? unity_get(pfi_yaml_value(body, body->count - 1), "version") : NULL;
    return version && pfi_text_is(key, unity_integer(version, 0) == 1 ? "id" : "rid")
               ? pfi_yaml_value(node, 0)
               : NULL;
}

static import_value *read_value(import *run, const unity_document *document, unity_field *field,
                                const pfi_yaml *node, int depth) {
    if (depth > UNITY_MAX_DEPTH) {
        import_warn(run, unity_place(document, node),
                    "a value that nests deeper than %d is left out", UNITY_MAX_DEPTH);
        return import_dropped(run, "values: they nest too deeply");
    }
    const pfi_yaml *managed = unity_managed_id(document, node);
    if (managed)
        return read_scalar(run, field, managed, false);
    if (node->kind == PFI_YAML_SCALAR)
        return read_stored(run, document, field, node);
    bool list = node->kind == PFI_YAML_SEQUENCE;
    if (unity_is_pointer(node))
        return read_pointer(run, document, field, node);
    import_value *value = list ? NULL : read_vector(run, node);
    if (value)
        return value;
    value = import_new(run, list ? IMPORT_LIST : IMPORT_RECORD);
    for (size_t i = 0; i < node->count; i++) {
        unity_field *part =
            unity_field_of(run, field, list ? (pfi_text){0} : pfi_yaml_key(node, i)->text);
        import_value *item = read_value(
            run, document, part, list ? node->items[i] : pfi_yaml_value(node, i), depth + 1);
        if (list)
            IMPORT_PUSH(run, value, item);
        else
            import_put_field(run, value, part->name, item);
    }
    return hold_as(run, field, SEEN_CONTAINER, value);
}

import_value *unity_value(import *run, const unity_document *document, unity_field *field,
                          const pfi_yaml *node) {
    return read_value(run, document, field, node, 0);
}

import_value *unity_modified_value(import *run, const unity_document *document, unity_field *field,
                                   const pfi_yaml *modification, const pfi_yaml *original) {
    const pfi_yaml *reference = unity_get(modification, "objectReference");
    const pfi_yaml *value = unity_get(modification, "value");
    if (unity_pointer_of(reference).id != 0)
        return read_pointer(run, document, field, reference);
    bool is_text = field->declared.is_text ||
                   (original && original->kind == PFI_YAML_SCALAR && !looks_like_number(original));
    /* With no value it empties a string or a reference. */
    if (!value || pfi_yaml_empty(value))
        return is_text ? import_text(run, pfi_text_of("")) : import_null(run);
    return value->kind == PFI_YAML_SCALAR ? read_scalar(run, field, value, is_text)
                                          : unity_value(run, document, field, value);
}

import_value *unity_managed_object(import *run, pfi_text type, import_value *data) {
    import_value *record = import_new(run, IMPORT_RECORD);
    import_put_text(run, record, "type", type);
    import_put_field(run, record, pfi_text_of("data"), data);
    return record;
}

/* Its type is written as a modification writes it: "Assembly Namespace.Class". */
static void add_managed(import *run, const unity_document *document, unity_field *field,
                        import_value *dictionary, const pfi_yaml *id, const pfi_yaml *node) {
    const pfi_yaml *type = unity_get(node, "type"), *data = unity_get(node, "data");
    pfi_text space = unity_text_at(type, "ns"), name = unity_text_at(type, "class");
    if (name.length > 0)
        name = import_print(run, "%s %s%s%s", unity_text_at(type, "asm").data, space.data,
                            space.length ? "." : "", name.data);
    import_value *record = unity_managed_object(run, name,
                                                data && !pfi_yaml_empty(data)
                                                    ? unity_value(run, document, field, data)
                                                    : import_new(run, IMPORT_RECORD));
    pfi_text key = import_print(run, "%" PRId64, unity_integer(id, -1));
    import_put_field(run, dictionary, key, record);
}

import_value *unity_managed_references(import *run, const unity_document *document,
                                       unity_field *field, const pfi_yaml *node) {
    int64_t version = unity_integer(unity_get(node, "version"), 0);
    const pfi_yaml *list = unity_get(node, "RefIds");
    if (version != 1 && !list)
        return NULL;
    import_value *dictionary = import_new(run, IMPORT_DICTIONARY);
    for (size_t i = 0; i < unity_length(list); i++)
        add_managed(run, document, field, dictionary, unity_get(list->items[i], "rid"),
                    list->items[i]);
    for (size_t pair = 0; !list && pair < node->count; pair++) {
        /* The first version numbers them in hexadecimal. */
        pfi_yaml id = {.text = import_print(run, "0x%s", pfi_yaml_key(node, pair)->text.data)};
        if (unity_get(pfi_yaml_value(node, pair), "type"))
            add_managed(run, document, field, dictionary, &id, pfi_yaml_value(node, pair));
    }
    return dictionary;
}

pfi_text unity_transform_field(pfi_text property) {
    static const char *const names[][2] = {{"m_LocalPosition", "position"},
                                           {"m_LocalRotation", "rotation"},
                                           {"m_LocalScale", "scale"}};
    for (size_t i = 0; i < PFI_COUNT_OF(names); i++)
        if (pfi_text_is(property, names[i][0]))
            return pfi_text_of(names[i][1]);
    return (pfi_text){0};
}

bool unity_passes_over(import *run, const unity_item *item, pfi_text property) {
    bool transform = item->role == UNITY_TRANSFORM;
    if (IMPORT_IS_AMONG(property, "m_GameObject", "m_CorrespondingSourceObject",
                        "m_PrefabInstance", "m_PrefabAsset", "m_PrefabParentObject",
                        "m_PrefabInternal") ||
        (item->role == UNITY_OBJECT && pfi_text_is(property, "m_Component")) ||
        (transform && IMPORT_IS_AMONG(property, "m_Children", "m_Father", "m_RootOrder")))
        return true; /* the hierarchy holds these */
    if (!IMPORT_IS_AMONG(property, "m_ObjectHideFlags", "m_EditorHideFlags",
                         "serializedVersion") &&
        !(transform &&
          IMPORT_IS_AMONG(property, "m_LocalEulerAnglesHint", "m_ConstrainProportionsScale")))
        return false;
    import_left_out(run, "hide flags, format versions and hints: only Unity's editor uses them",
                    1);
    return true;
}
