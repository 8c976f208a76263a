/* Writing stored documents as the YAML that text/read reads.
 *
 * A prefab that was read from text gives the same bytes when it is written and read again. Values
 * are written by their stored form, so those of unknown types and fields are written too. On
 * failure the sink is given nothing. */
#ifndef PFI_TEXT_WRITE_H
#define PFI_TEXT_WRITE_H

#include "store/store.h"
#include "text/syntax/syntax.h"
#include "types/types.h"

/* `schema` may be null. It only makes the text tidier, and tells a component_ref from a list. */
pf_status pfi_prefab_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink);
/* With no declarations, the sink is given nothing. */
pf_status pfi_types_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink);

/* `type` is null if it is unknown. A value that does not suit its type is written as it is. */
pfi_yaml_document_node *pfi_yaml_document_value(pfi_yaml_document *out, const pfi_type *type,
                                                const msgpack_object *packed);

/* For a map that has a file's own keys and forms, not the stored ones. */
pf_status pfi_map_to_text(const pf_allocator *allocator, const msgpack_object *map, pf_sink sink);

/* Adds to a prefab's text the former names in the text that it replaces. `in_place` is for text
 * that no person wrote: it becomes the old text, edited to say the same. */
pf_status pfi_prefab_text_replace(pfi_arena *arena, pfi_text old, bool in_place,
                                  pfi_text *content);

#endif
