/* Editing a YAML or JSON file in place: change its tree, and get text that differs only there.
 *
 * The tree is read as any parsed one, with lines and columns, and shows each edit at once. But no
 * node is in it twice: what an alias or a merge key stands for is a copy. So an edit changes one
 * place. An alias stays in the text for as long as it is true, and is otherwise spelled out.
 *
 * After a failure, which pfi_edit_finish gives, new nodes are null and edits do nothing. Null
 * nodes are passed over. Only nodes of the same edit may be given. */
#ifndef PFI_TEXT_EDIT_H
#define PFI_TEXT_EDIT_H

#include "text/syntax/syntax.h"

typedef struct pfi_edit {
    pfi_yaml *root;             /* an empty scalar in an empty file */
    pfi_yaml_document document; /* has the arena and the status, and builds for pfi_edit_node */
    pfi_text_file file;
    pfi_text text; /* the file's, in UTF-8 */
    bool json, changed;
} pfi_edit;

/* The file is borrowed. Close the edit whether or not this fails. */
pf_status pfi_edit_open(pfi_edit *edit, const pf_allocator *allocator, pfi_text_file file);
/* The new bytes, in the file's encoding, which last until it is closed. They have been parsed
 * again and found to say what the tree does. */
pf_status pfi_edit_finish(pfi_edit *edit, pfi_text *content);
void pfi_edit_close(pfi_edit *edit);

/* The bytes of `edit->text` that a node was read from; null data for a new or a copied one. */
pfi_text pfi_edit_span(const pfi_edit *edit, const pfi_yaml *node);

/* New nodes, each to be put in one place. Text is copied. */

/* It is quoted if need be. */
pfi_yaml *pfi_edit_text(pfi_edit *edit, pfi_text text);
/* Such as a number, or "true". */
pfi_yaml *pfi_edit_word(pfi_edit *edit, const char *word);
/* With `block`, it gets a line for each item, unless it is put inside brackets. */
pfi_yaml *pfi_edit_collection(pfi_edit *edit, pfi_yaml_kind kind, bool block);
pfi_yaml *pfi_edit_node(pfi_edit *edit, const pfi_yaml_document_node *built);
/* Of any parsed node, also of another file. */
pfi_yaml *pfi_edit_copy(pfi_edit *edit, const pfi_yaml *node);

/* Edits. An empty or null scalar becomes the collection that an edit takes it for. */

/* Of a value or a key. It keeps its kind of quotes. */
void pfi_edit_set_text(pfi_edit *edit, pfi_yaml *scalar, pfi_text text);
/* Makes `node` say what the new node `value` does. Parts that say so already stay as written. */
void pfi_edit_replace(pfi_edit *edit, pfi_yaml *node, pfi_yaml *value);
/* Replaces the value under a key, or adds the pair at the end. Gives the node that is there. */
pfi_yaml *pfi_edit_set(pfi_edit *edit, pfi_yaml *mapping, pfi_text key, pfi_yaml *value);
/* Before the pair or element `index`, or at the end for any greater one. The key is null for a
 * sequence. What was removed may be inserted again, and brings its comments. */
void pfi_edit_insert(pfi_edit *edit, pfi_yaml *collection, size_t index, pfi_yaml *key,
                     pfi_yaml *value);
/* Comments on the lines above it stay. An index that is too great is ignored. */
void pfi_edit_remove(pfi_edit *edit, pfi_yaml *collection, size_t index);
/* Makes a scalar a list of that one, for keys that take either. */
void pfi_edit_make_list(pfi_edit *edit, pfi_yaml *node);

/* An object or an override of a prefab's file. */
typedef struct pfi_written_entry {
    pfi_yaml *node;
    pfi_yaml *target; /* the key of an override; else null */
    pfi_yaml *outer;  /* the entry whose `children` or `overrides` has it; null while none does */
} pfi_written_entry;

/* Of a prefab's file that has loaded. They are numbered as in the stored prefab. */
pf_status pfi_edit_list_entries(pfi_edit *edit, pfi_written_entry **entries, size_t *count);

/* Which pair has the key; SIZE_MAX if none does, or if `mapping` is null or no mapping. */
size_t pfi_edit_index(const pfi_yaml *mapping, pfi_text key);
/* The same for the element of a list that has this text. */
size_t pfi_edit_element_index(const pfi_yaml *list, pfi_text text);
/* Whether two parsed nodes say the same. The order of keys does not count. */
bool pfi_yaml_same(const pfi_yaml *a, const pfi_yaml *b);

#endif
