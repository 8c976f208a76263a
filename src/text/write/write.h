/* Writing stored documents as the YAML that text/documents.h reads.
 *
 * A prefab that was read from text gives the same bytes when it is written and read again. Values
 * are written by their stored form, so those of unknown types and fields are written too. On
 * failure the sink is given nothing. */
#ifndef PFI_UNPARSE_H
#define PFI_UNPARSE_H

#include "store/store.h"
#include "types/types.h"

/* `schema` may be null. It only makes the text tidier, and tells a component_ref from a list. */
pf_status pfi_prefab_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink);
/* With no declarations, the sink is given nothing. */
pf_status pfi_types_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink);

#endif
