/* Writing stored values as YAML, with their types as a guide where those are known. */
#include "text/write/writer.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_kind(const pfi_type *type, pf_kind kind) {
    return type && type->kind == kind;
}

static pfi_yaml_document_node *build_integer(pfi_yaml_document *out, const pfi_type *type,
                                             const msgpack_object *packed) {
    char text[PFI_NUMBER_SIZE];
    const char *tag = is_kind(type, PF_KIND_ENUM) ? "!!int " : "";
    if (packed->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        snprintf(text, sizeof text, "%s%" PRId64, tag, packed->via.i64);
    else
        snprintf(text, sizeof text, "%s%" PRIu64, tag, packed->via.u64);
    return pfi_yaml_document_word(out, text);
}

static void format_shortest(const pfi_type *type, const msgpack_object *packed,
                            char text[PFI_NUMBER_SIZE]) {
    bool single = type ? type->id == PF_F32 : packed->type == MSGPACK_OBJECT_FLOAT32;
    uint32_t bits;
    float narrow;
    if (single && pfi_single_narrow(packed->via.f64, &bits)) {
        memcpy(&narrow, &bits, sizeof narrow);
        pfi_format_float(narrow, text);
    } else if (single && packed->type == MSGPACK_OBJECT_FLOAT32) {
        pfi_format_float((float)packed->via.f64, text);
    } else {
        pfi_format_double(packed->via.f64, text);
    }
}

/* A whole number goes without its point only where every reader still finds the same value. YAML
 * 1.1 knows no float without one, even before an exponent. */
static pfi_yaml_document_node *build_float(pfi_yaml_document *out, const pfi_type *type,
                                           const msgpack_object *packed) {
    double number = packed->via.f64;
    if (!isfinite(number))
        return pfi_yaml_document_word(out, isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");
    char shortest[PFI_NUMBER_SIZE], text[PFI_NUMBER_SIZE + sizeof ".0"];
    format_shortest(type, packed, shortest);
    int digits = (int)strcspn(shortest, "e");
    bool as_integer = is_kind(type, PF_KIND_FLOAT) && !shortest[digits] && number < 0x1p53 &&
                      number > -0x1p53 && strcmp(shortest, "-0") != 0;
    if (as_integer || strchr(shortest, '.'))
        return pfi_yaml_document_word(out, shortest);
    snprintf(text, sizeof text, "%.*s.0%s", digits, shortest, shortest + digits);
    return pfi_yaml_document_word(out, text);
}

/* Null, with no failure, if "path:Type" cannot say it. */
static pfi_yaml_document_node *build_component_ref(pfi_yaml_document *out,
                                                   const msgpack_object_array *pair) {
    if (pair->size != 2)
        return NULL;
    if (pair->ptr[0].type == MSGPACK_OBJECT_NIL)
        return pfi_yaml_document_word(out, "null");
    if (pair->ptr[0].type != MSGPACK_OBJECT_STR || pair->ptr[1].type != MSGPACK_OBJECT_STR)
        return NULL;
    pfi_text path = pfi_packed_text(&pair->ptr[0]), name = pfi_packed_text(&pair->ptr[1]);
    char *joined = pfi_yaml_document_allocate(out, path.length + 1 + name.length, 1);
    if (!joined)
        return NULL;
    memcpy(joined, path.data, path.length);
    joined[path.length] = ':';
    memcpy(joined + path.length + 1, name.data, name.length);
    pfi_text whole = {joined, path.length + 1 + name.length}, rest = whole, head;
    pfi_path_split(&rest, ':', &head);
    return head.length == path.length ? pfi_yaml_document_text(out, whole) : NULL;
}

static pfi_yaml_document_node *build_elements(pfi_yaml_document *out, const pfi_type *element,
                                              const msgpack_object_array *array) {
    pfi_yaml_document_node *list = pfi_yaml_document_collection(out, PFI_YAML_SEQUENCE);
    for (uint32_t i = 0; i < array->size; i++)
        pfi_yaml_document_add(list, pfi_yaml_document_value(out, element, &array->ptr[i]));
    return list;
}

static pfi_yaml_document_node *build_array(pfi_yaml_document *out, const pfi_type *type,
                                           const msgpack_object_array *array) {
    pfi_yaml_document_node *joined =
        is_kind(type, PF_KIND_COMPONENT_REF) ? build_component_ref(out, array) : NULL;
    if (joined)
        return joined;
    bool same = !type || type->kind == PF_KIND_ANY;
    return build_elements(out, same ? type : type->element, array);
}

static pfi_yaml_document_node *build_field(pfi_yaml_document *out, const pfi_type *owner,
                                           const msgpack_object_kv *pair) {
    /* A key that names no field sets the last error, which may be that of an earlier failure. */
    if (out->status != PF_OK)
        return NULL;
    pfi_struct_key key;
    if (pair->key.type != MSGPACK_OBJECT_STR ||
        pfi_struct_key_parse(owner, pfi_packed_text(&pair->key), &key) != PF_OK ||
        key.edit == PFI_KEY_RESIZE)
        return pfi_yaml_document_value(out, NULL, &pair->val);
    if (key.edit == PFI_KEY_REMOVE && key.type->kind == PF_KIND_MAP &&
        pair->val.type == MSGPACK_OBJECT_ARRAY)
        return build_elements(out, key.type->key, &pair->val.via.array);
    return pfi_yaml_document_value(out, key.type, &pair->val);
}

static pfi_yaml_document_node *build_map(pfi_yaml_document *out, const pfi_type *type,
                                         const msgpack_object_map *map) {
    bool typed = type && type->kind == PF_KIND_MAP, has_fields = is_kind(type, PF_KIND_STRUCT);
    const pfi_type *any = is_kind(type, PF_KIND_ANY) ? type : NULL;
    const pfi_type *key_type = typed ? type->key : any, *value_type = typed ? type->element : any;
    /* Many readers refuse a key that is a collection, and a typed map can do without. */
    bool as_pairs = false;
    for (uint32_t i = 0; typed && key_type->kind != PF_KIND_COMPONENT_REF && i < map->size; i++) {
        msgpack_object_type kind = map->ptr[i].key.type;
        as_pairs |= kind == MSGPACK_OBJECT_ARRAY || kind == MSGPACK_OBJECT_MAP ||
                    kind == MSGPACK_OBJECT_EXT;
    }
    pfi_yaml_document_node *all =
        pfi_yaml_document_collection(out, as_pairs ? PFI_YAML_SEQUENCE : PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++) {
        pfi_yaml_document_node *key =
            !typed && !has_fields && !out->verbatim && pfi_packed_is(&map->ptr[i].key, "$ref")
                ? pfi_yaml_document_word(out, "!!str $ref")
                : pfi_yaml_document_value(out, key_type, &map->ptr[i].key);
        pfi_yaml_document_node *pair =
            as_pairs ? pfi_yaml_document_collection(out, PFI_YAML_SEQUENCE) : all;
        pfi_yaml_document_add_pair(
            pair, key,
            has_fields ? build_field(out, type, &map->ptr[i])
                       : pfi_yaml_document_value(out, value_type, &map->ptr[i].val));
        if (as_pairs)
            pfi_yaml_document_add(all, pair);
    }
    return all;
}

/* An extension is a reference in an `any`. */
static pf_status read_path(pfi_yaml_document *out, const msgpack_object *packed,
                           msgpack_object *path) {
    if (out->verbatim)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a prefab file cannot hold %s",
                        pfi_packed_kind_name(packed));
    if (packed->type != MSGPACK_OBJECT_EXT)
        return PFI_FAIL(PF_ERROR_FORMAT, "binary data has no form as YAML");
    if (packed->via.ext.type != PFI_EXTENSION_REF)
        return PFI_FAIL(PF_ERROR_FORMAT, "a value of MessagePack extension %d has no form as YAML",
                        packed->via.ext.type);
    PFI_TRY(pfi_read(&out->reader, packed->via.ext.ptr, packed->via.ext.size, path));
    if (path->type != MSGPACK_OBJECT_STR && path->type != MSGPACK_OBJECT_NIL)
        return PFI_FAIL(PF_ERROR_FORMAT, "a reference is %s, not a path",
                        pfi_packed_kind_name(path));
    return PF_OK;
}

static pfi_yaml_document_node *build_any_ref(pfi_yaml_document *out,
                                             const msgpack_object *packed) {
    msgpack_object path;
    if (out->status == PF_OK)
        out->status = read_path(out, packed, &path);
    if (out->status != PF_OK)
        return NULL;
    pfi_yaml_document_node *mapping = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    pfi_yaml_document_put(out, mapping, "$ref", pfi_yaml_document_value(out, NULL, &path));
    return mapping;
}

pfi_yaml_document_node *pfi_yaml_document_value(pfi_yaml_document *out, const pfi_type *type,
                                                const msgpack_object *packed) {
    switch (packed->type) {
    case MSGPACK_OBJECT_NIL:
        return pfi_yaml_document_word(out, is_kind(type, PF_KIND_STRING) ? "\"\"" : "null");
    case MSGPACK_OBJECT_BOOLEAN:
        return pfi_yaml_document_word(out, packed->via.boolean ? "true" : "false");
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return build_integer(out, type, packed);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return build_float(out, type, packed);
    case MSGPACK_OBJECT_STR:
        return pfi_yaml_document_text(out, pfi_packed_text(packed));
    case MSGPACK_OBJECT_ARRAY:
        return build_array(out, type, &packed->via.array);
    case MSGPACK_OBJECT_MAP:
        return build_map(out, type, &packed->via.map);
    default:
        return build_any_ref(out, packed);
    }
}

void pfi_yaml_add_setting(pfi_yaml_document *out, pfi_yaml_document_node *mapping,
                          const msgpack_object_kv *pair) {
    const msgpack_object *value = &pair->val;
    if (value->type == MSGPACK_OBJECT_NIL)
        return;
    if (pfi_packed_is(&pair->key, "renamed_from") && value->type == MSGPACK_OBJECT_ARRAY &&
        value->via.array.size == 1)
        value = value->via.array.ptr;
    pfi_yaml_document_node *key = pfi_yaml_document_value(out, NULL, &pair->key);
    pfi_yaml_document_add_pair(mapping, key, pfi_yaml_document_value(out, NULL, value));
}

/* Prints the root, if there is one and nothing has failed, and frees the document. */
static pf_status finish(pfi_yaml_document *out, const pfi_yaml_document_node *root, pf_sink sink) {
    if (out->status == PF_OK && root)
        out->status = pfi_yaml_document_print(out->arena.allocator, root, sink);
    pfi_reader_free(&out->reader);
    pfi_arena_free(&out->arena);
    return out->status;
}

pf_status pfi_map_to_text(const pf_allocator *allocator, const msgpack_object *map, pf_sink sink) {
    pfi_yaml_document out = {.arena = {.allocator = allocator}, .verbatim = true};
    return finish(&out, pfi_yaml_document_value(&out, NULL, map), sink);
}

pf_status pfi_source_to_text(const pfi_schema *schema, const pfi_source *source,
                             pfi_yaml_builder *build, pf_sink sink) {
    /* Looking up a field that is gone sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_yaml_document out = {.arena = {.allocator = source->allocator}};
    msgpack_object stored;
    pfi_yaml_document_node *root = NULL;
    out.status = pfi_read(&out.reader, source->bytes, source->size, &stored);
    if (out.status == PF_OK)
        out.status = build(&out, schema, &stored, &root);
    if (out.status == PF_OK)
        pfi_error_restore(&before);
    else
        pfi_error_place((pfi_place){source->file, 0, 0});
    return finish(&out, root, sink);
}
