/* Writing the declarations that store/source.h describes as a types file. */
#include "text/write/write.h"

#include "text/write/writer.h"

/* Of a type, a field or an enum value. Null after a failure. */
static const msgpack_object *name_of(pfi_yaml_document *draft, const msgpack_object *declaration) {
    const msgpack_object *name = pfi_packed_find(declaration, "name");
    if (name && name->type == MSGPACK_OBJECT_STR)
        return name;
    pfi_yaml_document_fail(draft, PF_ERROR_FORMAT, "a declaration has no name");
    return NULL;
}

/* They read best after what the member is now. */
static void add_former_names(pfi_yaml_document *draft, pfi_yaml_document_node *details,
                             const msgpack_object_map *map) {
    for (uint32_t i = 0; i < map->size; i++)
        if (pfi_packed_is(&map->ptr[i].key, "renamed_from"))
            pfi_yaml_document_add_setting(draft, details, &map->ptr[i]);
}

/* `field` is null if it is unknown. */
static pfi_yaml_document_node *draft_field_details(pfi_yaml_document *draft,
                                                   const pfi_field *field,
                                                   const msgpack_object *declaration) {
    const msgpack_object_map *map = &declaration->via.map;
    const msgpack_object *type = pfi_packed_setting(declaration, "type");
    if (type && map->size == 2)
        return pfi_yaml_document_value(draft, NULL, type);
    pfi_yaml_document_node *details = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        if (pfi_packed_is(&pair->key, "default")) {
            pfi_yaml_document_node *value =
                pfi_yaml_document_value(draft, field ? field->type : NULL, &pair->val);
            pfi_yaml_document_add_pair(details, pfi_yaml_document_word(draft, "default"), value);
        } else if (!pfi_packed_is(&pair->key, "name") &&
                   !pfi_packed_is(&pair->key, "renamed_from")) {
            pfi_yaml_document_add_setting(draft, details, pair);
        }
    }
    add_former_names(draft, details, map);
    return details;
}

static pfi_yaml_document_node *draft_fields(pfi_yaml_document *draft, const pfi_type *owner,
                                            const msgpack_object_array *fields) {
    pfi_yaml_document_node *mapping = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < fields->size; i++) {
        const msgpack_object *name = name_of(draft, &fields->ptr[i]);
        if (!name || !mapping)
            return NULL;
        const pfi_field *field = owner && owner->kind == PFI_KIND_STRUCT
                                     ? pfi_type_field(owner, pfi_packed_text(name))
                                     : NULL;
        pfi_yaml_document_node *details = draft_field_details(draft, field, &fields->ptr[i]);
        pfi_yaml_document_add_pair(mapping, pfi_yaml_document_value(draft, NULL, name), details);
        mapping->block = true;
    }
    return mapping;
}

static pfi_yaml_document_node *draft_enum_value(pfi_yaml_document *draft,
                                                const msgpack_object *declaration) {
    const msgpack_object *name = name_of(draft, declaration);
    if (!name)
        return NULL;
    const msgpack_object_map *map = &declaration->via.map;
    if (map->size == 1)
        return pfi_yaml_document_value(draft, NULL, name);
    pfi_yaml_document_node *details = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++)
        if (!pfi_packed_is(&map->ptr[i].key, "renamed_from"))
            pfi_yaml_document_add_setting(draft, details, &map->ptr[i]);
    add_former_names(draft, details, map);
    return details;
}

static pfi_yaml_document_node *draft_enum(pfi_yaml_document *draft,
                                          const msgpack_object_array *values) {
    pfi_yaml_document_node *list = pfi_yaml_document_collection(draft, PFI_YAML_SEQUENCE);
    for (uint32_t i = 0; i < values->size; i++)
        pfi_yaml_document_add(list, draft_enum_value(draft, &values->ptr[i]));
    return list;
}

static pfi_yaml_document_node *draft_type(pfi_yaml_document *draft, const pfi_type *type,
                                          const msgpack_object_map *map) {
    pfi_yaml_document_node *details = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; details && i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        bool listed = pair->val.type == MSGPACK_OBJECT_ARRAY;
        if (listed && pfi_packed_is(&pair->key, "fields")) {
            pfi_yaml_document_node *fields = draft_fields(draft, type, &pair->val.via.array);
            pfi_yaml_document_add_pair(details, pfi_yaml_document_word(draft, "fields"), fields);
        } else if (listed && pfi_packed_is(&pair->key, "enum")) {
            pfi_yaml_document_node *values = draft_enum(draft, &pair->val.via.array);
            pfi_yaml_document_add_pair(details, pfi_yaml_document_word(draft, "enum"), values);
        } else if (!pfi_packed_is(&pair->key, "name")) {
            pfi_yaml_document_add_setting(draft, details, pair);
        }
        details->block = true;
    }
    return details;
}

static pf_status draft_types(pfi_yaml_document *draft, const pfi_schema *schema,
                             const msgpack_object *document, pfi_yaml_document_node **root) {
    if (document->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_FORMAT, "type declarations are %s, not an array",
                        pfi_packed_kind_name(document));
    const msgpack_object_array *types = &document->via.array;
    if (types->size > 0)
        *root = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; *root && i < types->size; i++) {
        const msgpack_object *name = name_of(draft, &types->ptr[i]);
        if (!name)
            break;
        pfi_yaml_document_node *details =
            draft_type(draft, pfi_type_if_known(schema, name), &types->ptr[i].via.map);
        pfi_yaml_document_add_pair(*root, pfi_yaml_document_value(draft, NULL, name), details);
        (*root)->spaced = true;
    }
    return draft->status;
}

pf_status pfi_types_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink) {
    return pfi_yaml_document_source(schema, source, draft_types, sink);
}
