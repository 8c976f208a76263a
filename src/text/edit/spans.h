/* Where each node of a file is written, and the tree that edits change. */
#ifndef PFI_TEXT_EDIT_SPANS_H
#define PFI_TEXT_EDIT_SPANS_H

#include "text/edit/edit.h"

/* A node as it is written. The numbers are offsets in the text, in the order that they come. */
typedef struct pfi_span {
    const pfi_yaml *value;                         /* as parsed */
    struct pfi_span *parent, *first, *last, *next; /* a mapping's keys and values alternate */
    struct pfi_span *target;                       /* of an alias */
    pfi_text anchor;                               /* with its '&' */
    bool flow, bracketed, is_value;
    bool lacks_colon; /* it is the value in "{key}" */

    size_t lead, head; /* of a key or an element: the comments above its item, and the item */
    size_t slot;       /* after the ':' or '-' */
    size_t start;      /* its anchor or tag */
    size_t content;    /* itself */
    size_t inner;      /* of a collection: its first item's lead */
    size_t rest;       /* of a collection: its last item's stop */
    size_t end;
    size_t comma, stop; /* of a value or an element: after its comma, and after its comment */

    /* While text is written. */
    const pfi_yaml *named; /* what its anchor stands for, once that is written */
    bool stays;            /* its item is still somewhere in the tree */
} pfi_span;

/* Every pfi_yaml of an edit is the start of one of these. */
typedef struct pfi_edit_item {
    pfi_yaml yaml;
    pfi_span *span; /* or null */
    size_t capacity;
    bool merged;     /* it is a key that a merge key gave */
    pfi_span *merge; /* of a mapping: its merge key */
    pfi_yaml *merge_value;
} pfi_edit_item;

static inline pfi_edit_item *pfi_item_of(const pfi_yaml *node) {
    return (pfi_edit_item *)node;
}

/* Of its `items`. */
static inline size_t pfi_yaml_length(const pfi_yaml *node) {
    return (size_t)node->count * (node->kind == PFI_YAML_MAPPING ? 2 : 1);
}

/* Gives null for a file with nothing in it. */
pf_status pfi_spans_read(pfi_edit *edit, pfi_span **root);
/* Of the line break at this offset, or 0. */
size_t pfi_break_length(const pfi_edit *edit, size_t at);
/* The offset of the next line break, or the text's length. */
size_t pfi_line_end(const pfi_edit *edit, size_t at);
size_t pfi_column_of(const pfi_edit *edit, size_t at);

/* Writes the tree in UTF-8. With `requote`, scalars in block style are put in quotes. */
void pfi_edit_print(pfi_edit *edit, bool requote, pfi_writer *out);

#endif
