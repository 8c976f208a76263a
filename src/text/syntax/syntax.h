/* A YAML document as a tree, with aliases and merge keys resolved. */
#ifndef PFI_YAML_TREE_H
#define PFI_YAML_TREE_H

#include "base/base.h"
#include "text/faults.h"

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

/* An alias is the very node that it names, so a node may have many parents. */
typedef struct pfi_yaml {
    pfi_yaml_kind kind;
    int32_t line, column;
    uint32_t reported; /* a hash of the fault last reported here, so that aliases repeat none */
    pfi_text text;     /* valid UTF-8, with a NUL after it; empty for a collection */
    struct pfi_yaml **items; /* a mapping's keys and values alternate */
    uint32_t count;          /* of elements or pairs */
    uint32_t weight;         /* what an alias to it adds */
    bool plain;              /* a scalar that is neither quoted nor tagged as a string */
    bool tagged_float, tagged_integer, tagged_text, tagged_not_text;
} pfi_yaml;

/* Gives the root, which for an empty file is an empty scalar. Null after a fault that it cannot
 * read past; a duplicate key is reported and left out. */
pfi_yaml *pfi_yaml_parse(pfi_arena *arena, pfi_text_file file, pfi_faults *faults);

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

/* Empty, "~" or "null". */
bool pfi_yaml_null(const pfi_yaml *node);
/* The value under a key; null if there is none, or if `mapping` is no mapping. */
pfi_yaml *pfi_yaml_find(const pfi_yaml *mapping, const char *key);

#endif
