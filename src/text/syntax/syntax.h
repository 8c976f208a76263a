/* YAML itself, with no word of prefabs: parsing text into a tree, and emitting a document. */
#ifndef PFI_TEXT_SYNTAX_H
#define PFI_TEXT_SYNTAX_H

#include "codec/codec.h"

/* Of collections as they are written. libyaml's cost for each token grows with the depth. */
#define PFI_MAX_YAML_DEPTH 4096
/* What aliases may add to a document: one for each node, and for every 16 bytes of its text. */
#define PFI_MAX_ALIAS_EXPANSION 4000000

/* The content of a text file, and its name for messages. */
typedef struct pfi_text_file {
    const char *name;
    pfi_text content;
} pfi_text_file;

typedef enum pfi_yaml_kind {
    PFI_YAML_SCALAR,
    PFI_YAML_SEQUENCE,
    PFI_YAML_MAPPING
} pfi_yaml_kind;

/* A parsed node, with aliases and merge keys resolved.
 * An alias is the very node that it names, so a node may have many parents. */
typedef struct pfi_yaml {
    pfi_yaml_kind kind;
    int32_t line, column;
    uint32_t reported; /* a hash of the fault last reported here, so that aliases repeat none */
    pfi_text text;     /* valid UTF-8, with a NUL after it; empty for a collection */
    struct pfi_yaml **items; /* a mapping's keys and values alternate */
    uint32_t count;          /* of elements or pairs */
    uint32_t weight;         /* what an alias to it adds */
    bool plain;              /* a scalar that is neither quoted nor tagged as a string */
    bool block;              /* a collection that is written without brackets */
    bool tagged_float, tagged_integer, tagged_text, tagged_not_text;
} pfi_yaml;

/* Gives the root, which for an empty file is an empty scalar. Null after a fault that it cannot
 * read past; a duplicate key is reported and left out. */
pfi_yaml *pfi_yaml_parse(pfi_arena *arena, pfi_text_file file, pfi_faults *faults);

/* A scalar, an alias, or the start or end of a collection, as it is written. */
typedef struct pfi_yaml_token {
    const pfi_yaml *node; /* of an alias, what it names */
    size_t start, end;    /* in characters, after any byte order mark */
    bool alias, closes, flow, anchored, tagged;
} pfi_yaml_token;

typedef struct pfi_yaml_observer {
    pf_status (*see)(void *user, pfi_yaml_token token);
    void *user;
} pfi_yaml_observer;

/* Parses, and shows each token in turn. */
pfi_yaml *pfi_yaml_observe(pfi_arena *arena, pfi_text_file file, pfi_faults *faults,
                           const pfi_yaml_observer *observer);

/* Makes valid UTF-16 UTF-8, which has the same lines and columns. Other text stays. */
pf_status pfi_yaml_transcode(pfi_arena *arena, pfi_text *text);
/* Whether this UTF-8 is parsed as JSON, whose only line breaks are CR and LF. */
bool pfi_yaml_is_json(pfi_text text);

static inline pfi_yaml *pfi_yaml_key(const pfi_yaml *mapping, size_t pair) {
    return mapping->items[2 * pair];
}

static inline pfi_yaml *pfi_yaml_value(const pfi_yaml *mapping, size_t pair) {
    return mapping->items[2 * pair + 1];
}

/* Nothing was written. */
static inline bool pfi_yaml_empty(const pfi_yaml *node) {
    return node->plain && node->text.length == 0;
}

static inline bool pfi_yaml_is_merge_key(const pfi_yaml *key) {
    return key->plain && pfi_text_is(key->text, "<<");
}

/* The value under a key; null if there is none, or if `mapping` is no mapping. */
pfi_yaml *pfi_yaml_find(const pfi_yaml *mapping, const char *key);

/* scalars.c: what a scalar's text means. */

typedef enum pfi_yaml_type {
    PFI_YAML_TEXT,
    PFI_YAML_NULL,
    PFI_YAML_BOOL,
    PFI_YAML_INTEGER, /* of any size */
    PFI_YAML_FLOAT
} pfi_yaml_type;

/* Empty, "~" or "null". */
bool pfi_yaml_null(const pfi_yaml *node);
/* By YAML 1.2's core schema. */
pfi_yaml_type pfi_yaml_resolve(const pfi_yaml *scalar);
/* A number in base ten, of any size. */
bool pfi_yaml_is_decimal(pfi_text text);

typedef enum pfi_integer_reading {
    PFI_INTEGER_WHOLE,
    PFI_INTEGER_FRACTIONAL,
    PFI_INTEGER_HUGE,
    PFI_INTEGER_NO_NUMBER
} pfi_integer_reading;

/* Exactly, also from such text as "1.5e3". */
pfi_integer_reading pfi_yaml_parse_integer(pfi_text text, pfi_integer *result);
/* Whether the two scalars are the halves of "1,5", which YAML cuts inside { } or [ ]. */
bool pfi_split_at_decimal_comma(const pfi_yaml *before, const pfi_yaml *after);

/* emitter.c: a document that is built from the inside out, and then laid out in lines. */

typedef enum pfi_quoting {
    PFI_QUOTE_NEVER,
    PFI_QUOTE_IN_FLOW, /* only inside [ ] or { } */
    PFI_QUOTE_ALWAYS
} pfi_quoting;

/* So that any reader of YAML 1.1 or 1.2 takes it for that very text. */
pfi_quoting pfi_yaml_quoting(pfi_text text);
/* On one line. It takes the quote that is `wanted` if it can, and for 0 the one that reads best.
 */
void pfi_yaml_write_quoted(pfi_writer *writer, pfi_text text, char wanted);

typedef struct pfi_yaml_document_node {
    pfi_yaml_kind kind;
    pfi_quoting quoting;
    pfi_text text;
    struct pfi_yaml_document_node *parent, *next;
    struct pfi_yaml_document_node *first, *last; /* a mapping's keys and values alternate */
    size_t width;                                /* in columns, were it on one line */
    uint32_t depth;                              /* of collections, itself included */
    bool is_value;                               /* of a pair */
    bool block;  /* a line for each item, however short; what holds it is then so too */
    bool spaced; /* and an empty line between them */
    bool bare;   /* if it is empty, it needs no brackets */
} pfi_yaml_document_node;

/* After a failure, which `status` keeps, new nodes are null. Null nodes are passed over. */
typedef struct pfi_yaml_document {
    pfi_arena arena;
    pfi_reader reader;
    bool verbatim; /* its values are in a file's own form, so a key "$ref" is a reference */
    pf_status status;
} pfi_yaml_document;

/* Zeroed room that lasts as long as the document. */
void *pfi_yaml_document_allocate(pfi_yaml_document *document, size_t count, size_t size);

/* Valid UTF-8, which is quoted if need be. It is borrowed. */
pfi_yaml_document_node *pfi_yaml_document_text(pfi_yaml_document *document, pfi_text text);
/* ASCII that is written as it is, such as a number. It is copied. */
pfi_yaml_document_node *pfi_yaml_document_word(pfi_yaml_document *document, const char *word);
pfi_yaml_document_node *pfi_yaml_document_collection(pfi_yaml_document *document,
                                                     pfi_yaml_kind kind);

/* What is added must be complete. */
void pfi_yaml_document_add(pfi_yaml_document_node *collection, pfi_yaml_document_node *item);
void pfi_yaml_document_add_pair(pfi_yaml_document_node *mapping, pfi_yaml_document_node *key,
                                pfi_yaml_document_node *value);

/* The key is a word. */
void pfi_yaml_document_put(pfi_yaml_document *document, pfi_yaml_document_node *mapping,
                           const char *key, pfi_yaml_document_node *value);

/* Gives the sink the whole text of a mapping, in one piece. */
pf_status pfi_yaml_document_print(const pf_allocator *allocator,
                                  const pfi_yaml_document_node *root, pf_sink sink);

#endif
