/* A draft is a YAML document that is built from its leaves up, and then laid out in lines. */
#ifndef PFI_DRAFT_H
#define PFI_DRAFT_H

#include "codec/codec.h"
#include "text/quoting.h"
#include "text/syntax/syntax.h"

typedef struct pfi_yaml_document_node {
    pfi_yaml_kind kind;
    pfi_quoting quoting;
    pfi_text text;
    struct pfi_yaml_document_node *parent, *first, *last,
        *next;      /* a mapping's keys and values alternate */
    size_t width;   /* in columns, were it on one line */
    uint32_t depth; /* of collections, itself included */
    bool is_value;  /* of a pair */
    bool block;     /* a line for each item, however short; what holds it is then so too */
    bool spaced;    /* and an empty line between them */
    bool bare;      /* if it is empty, it needs no brackets */
} pfi_yaml_document_node;

/* After a failure, which `status` keeps, new nodes are null. Null nodes are passed over. */
typedef struct pfi_yaml_document {
    pfi_arena arena;
    pfi_reader reader;
    pf_status status;
} pfi_yaml_document;

/* Zeroed room that lasts as long as the draft. */
void *pfi_yaml_document_allocate(pfi_yaml_document *draft, size_t count, size_t size);
/* Keeps the first failure, and gives null. */
PFI_PRINTF(3, 4)
pfi_yaml_document_node *pfi_yaml_document_fail(pfi_yaml_document *draft, pf_status status,
                                               const char *format, ...);

/* Text that is quoted if need be. It is borrowed. */
pfi_yaml_document_node *pfi_yaml_document_text(pfi_yaml_document *draft, pfi_text text);
/* ASCII that is written as it is, such as a number. It is copied. */
pfi_yaml_document_node *pfi_yaml_document_word(pfi_yaml_document *draft, const char *word);
pfi_yaml_document_node *pfi_yaml_document_collection(pfi_yaml_document *draft, pfi_yaml_kind kind);

/* What is added must be complete. */
void pfi_yaml_document_add(pfi_yaml_document_node *collection, pfi_yaml_document_node *item);
void pfi_yaml_document_add_pair(pfi_yaml_document_node *mapping, pfi_yaml_document_node *key,
                                pfi_yaml_document_node *value);

/* Gives the sink the whole text of a mapping, in one piece. */
pf_status pfi_yaml_document_print(const pf_allocator *allocator,
                                  const pfi_yaml_document_node *root, pf_sink sink);
void pfi_yaml_document_free(pfi_yaml_document *draft);

#endif
