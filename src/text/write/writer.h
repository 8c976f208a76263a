/* What the writers of prefabs and of types share. */
#ifndef PFI_TEXT_WRITE_WRITER_H
#define PFI_TEXT_WRITE_WRITER_H

#include "text/syntax/syntax.h"
#include "text/write/write.h"

/* Leaves `root` null if there is nothing to write. */
typedef pf_status pfi_yaml_builder(pfi_yaml_document *out, const pfi_schema *schema,
                                   const msgpack_object *stored, pfi_yaml_document_node **root);

/* Unpacks the source, builds its document, and prints that. */
pf_status pfi_source_to_text(const pfi_schema *schema, const pfi_source *source,
                             pfi_yaml_builder *build, pf_sink sink);

/* `schema` may be null. */
static inline const pfi_type *pfi_type_if_known(const pfi_schema *schema,
                                                const msgpack_object *name) {
    bool named = schema && name->type == MSGPACK_OBJECT_STR;
    return named ? pfi_schema_find(schema, pfi_packed_text(name)) : NULL;
}

/* Adds a pair of an entry or a declaration, whose value has no type. */
void pfi_yaml_add_setting(pfi_yaml_document *out, pfi_yaml_document_node *mapping,
                          const msgpack_object_kv *pair);

#endif
