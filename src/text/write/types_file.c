/* Writing stored declarations as a types file. */
#include "text/write/writer.h"

#include <prefab/text.h>

/* Of a type, a field or an enum value. Null after a failure. */
static const msgpack_object *name_of(pfi_yaml_document *out, const msgpack_object *declaration) {
    const msgpack_object *name = pfi_packed_find(declaration, "name");
    if (name && name->type == MSGPACK_OBJECT_STR)
        return name;
    if (out->status == PF_OK)
        out->status = PFI_FAIL(PF_ERROR_FORMAT, "a declaration has no name");
    return NULL;
}

/* Of a field, which goes under its name and may be unknown; or of an enum value. Former names
 * read best after what the member is now. */
static pfi_yaml_document_node *build_details(pfi_yaml_document *out, bool is_field,
                                             const pfi_field *field,
                                             const msgpack_object_map *map) {
    pfi_yaml_document_node *details = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        if (is_field && pfi_packed_is(&pair->key, "default"))
            pfi_yaml_document_put(
                out, details, "default",
                pfi_yaml_document_value(out, field ? field->type : NULL, &pair->val));
        else if (!(is_field && pfi_packed_is(&pair->key, "name")) &&
                 !pfi_packed_is(&pair->key, "renamed_from"))
            pfi_yaml_add_setting(out, details, pair);
    }
    for (uint32_t i = 0; i < map->size; i++)
        if (pfi_packed_is(&map->ptr[i].key, "renamed_from"))
            pfi_yaml_add_setting(out, details, &map->ptr[i]);
    return details;
}

static pfi_yaml_document_node *build_fields(pfi_yaml_document *out, const pfi_type *owner,
                                            const msgpack_object_array *fields) {
    pfi_yaml_document_node *mapping = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < fields->size; i++) {
        const msgpack_object *name = name_of(out, &fields->ptr[i]);
        if (!name || !mapping)
            return NULL;
        const pfi_field *field = owner && owner->kind == PF_KIND_STRUCT
                                     ? pfi_type_field(owner, pfi_packed_text(name))
                                     : NULL;
        const msgpack_object_map *map = &fields->ptr[i].via.map;
        const msgpack_object *type = pfi_packed_setting(&fields->ptr[i], "type");
        pfi_yaml_document_node *details = type && map->size == 2
                                              ? pfi_yaml_document_value(out, NULL, type)
                                              : build_details(out, true, field, map);
        pfi_yaml_document_add_pair(mapping, pfi_yaml_document_value(out, NULL, name), details);
        mapping->block = true;
    }
    return mapping;
}

static pfi_yaml_document_node *build_enum(pfi_yaml_document *out,
                                          const msgpack_object_array *values) {
    pfi_yaml_document_node *list = pfi_yaml_document_collection(out, PFI_YAML_SEQUENCE);
    for (uint32_t i = 0; i < values->size; i++) {
        const msgpack_object *name = name_of(out, &values->ptr[i]);
        const msgpack_object_map *map = &values->ptr[i].via.map;
        if (name)
            pfi_yaml_document_add(list, map->size == 1 ? pfi_yaml_document_value(out, NULL, name)
                                                       : build_details(out, false, NULL, map));
    }
    return list;
}

static pfi_yaml_document_node *build_type(pfi_yaml_document *out, const pfi_type *type,
                                          const msgpack_object_map *map) {
    pfi_yaml_document_node *details = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    for (uint32_t i = 0; details && i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        bool listed = pair->val.type == MSGPACK_OBJECT_ARRAY;
        if (listed && pfi_packed_is(&pair->key, "fields")) {
            pfi_yaml_document_put(out, details, "fields",
                                  build_fields(out, type, &pair->val.via.array));
        } else if (listed && pfi_packed_is(&pair->key, "enum")) {
            pfi_yaml_document_put(out, details, "enum", build_enum(out, &pair->val.via.array));
        } else if (!pfi_packed_is(&pair->key, "name")) {
            pfi_yaml_add_setting(out, details, pair);
        }
        details->block = true;
    }
    return details;
}

static pf_status build_types(pfi_yaml_document *out, const pfi_schema *schema,
                             const msgpack_object *stored, pfi_yaml_document_node **root) {
    if (stored->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_FORMAT, "type declarations are %s, not an array",
                        pfi_packed_kind_name(stored));
    const msgpack_object_array *types = &stored->via.array;
    if (types->size > 0)
        *root = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    for (uint32_t i = 0; *root && i < types->size; i++) {
        const msgpack_object *name = name_of(out, &types->ptr[i]);
        if (!name)
            break;
        pfi_yaml_document_node *details =
            build_type(out, pfi_type_if_known(schema, name), &types->ptr[i].via.map);
        pfi_yaml_document_add_pair(*root, pfi_yaml_document_value(out, NULL, name), details);
        (*root)->spaced = true;
    }
    return out->status;
}

pf_status pfi_types_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink) {
    return pfi_source_to_text(schema, source, build_types, sink);
}

pf_status pf_store_write_types_yaml(pf_store *store, pf_sink sink) {
    if (!store)
        return PFI_FAIL_NULL("store");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    pfi_contents contents;
    PFI_TRY(pfi_contents_take(store, &contents));
    pf_status status = pfi_types_to_text(contents.schema, contents.types, sink);
    pfi_contents_free(&contents);
    return status;
}
