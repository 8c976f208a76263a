/* Drafting stored values: the reverse of text/values.h. */
#ifndef PFI_DRAFT_VALUES_H
#define PFI_DRAFT_VALUES_H

#include "store/store.h"
#include "text/draft.h"
#include "types/types.h"

/* Leaves `root` null if there is nothing to write. */
typedef pf_status pfi_yaml_documenter(pfi_yaml_document *draft, const pfi_schema *schema,
                                      const msgpack_object *document,
                                      pfi_yaml_document_node **root);

/* Unpacks the source, has it drafted, and prints that. */
pf_status pfi_yaml_document_source(const pfi_schema *schema, const pfi_source *source,
                                   pfi_yaml_documenter *drafter, pf_sink sink);

/* `schema` may be null. */
static inline const pfi_type *pfi_type_if_known(const pfi_schema *schema,
                                                const msgpack_object *name) {
    bool named = schema && name->type == MSGPACK_OBJECT_STR;
    return named ? pfi_schema_find(schema, pfi_packed_text(name)) : NULL;
}

/* `type` is null if it is unknown. A value that does not suit its type is drafted as it is. */
pfi_yaml_document_node *pfi_yaml_document_value(pfi_yaml_document *draft, const pfi_type *type,
                                                const msgpack_object *packed);

/* Adds a pair of an entry or a declaration, whose value has no type. */
void pfi_yaml_document_add_setting(pfi_yaml_document *draft, pfi_yaml_document_node *mapping,
                                   const msgpack_object_kv *pair);

static inline bool pfi_packed_is(const msgpack_object *packed, const char *text) {
    return packed->type == MSGPACK_OBJECT_STR && pfi_text_is(pfi_packed_text(packed), text);
}

/* Null if the key is absent or nil. */
static inline const msgpack_object *pfi_packed_setting(const msgpack_object *map,
                                                       const char *key) {
    const msgpack_object *value = pfi_packed_find(map, key);
    return value && value->type != MSGPACK_OBJECT_NIL ? value : NULL;
}

#endif
