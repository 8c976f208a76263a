/* Turning the text of one file into its stored form.
 *
 * Each of these reports every fault that it finds to `faults`, and gives nothing if there was one.
 * The same text and types always give the same bytes. */
#ifndef PFI_TEXT_READ_H
#define PFI_TEXT_READ_H

#include "store/store.h"
#include "text/syntax/syntax.h"
#include "types/types.h"

typedef struct pfi_text_options {
    const pf_allocator *allocator; /* lasts as long as the source */
    const pfi_schema *schema;
    size_t max_objects;
    /* Declared types failed to load, so only built-in components can be checked. The others are
     * left out, and the result must not be stored. */
    bool built_ins_only;
    pfi_yaml *parsed; /* optional: a prefab's tree, which is read in place of its text */
} pfi_text_options;

typedef struct pfi_prefab_document {
    pfi_source *source;
    pfi_text *aliases; /* they point into the source */
    size_t alias_count;
} pfi_prefab_document;

/* After a fault, the source is null and there is nothing to free. */
pfi_prefab_document pfi_prefab_from_text(const pfi_text_options *options, pfi_text_file file,
                                         pfi_faults *faults);
void pfi_prefab_document_free(pfi_prefab_document *document);

/* Defaults can be read only by their types. So with a null schema they are left out, and a second
 * call, with the schema that those declarations give, has them. */
pfi_source *pfi_types_from_text(const pfi_text_options *options, pfi_text_file file,
                                pfi_faults *faults);

/* Reads one argument over a live value. With no object to start from, it takes no reference. */
pf_status pfi_argument_from_text(pfi_heap *heap, const pfi_type *type, const char *yaml,
                                 void *value);

/* Whether the type is a pointer or opaque, or a container of those: it has no form as text. */
bool pfi_type_lacks_text(const pfi_type *type);

#endif
