/* Building the nodes of a draft, and measuring them on the way. */
#include "text/draft.h"

#include <stdarg.h>
#include <stdio.h>

void *pfi_yaml_document_allocate(pfi_yaml_document *draft, size_t count, size_t size) {
    if (draft->status != PF_OK)
        return NULL;
    void *room = pfi_arena_allocate(&draft->arena, count, size);
    if (!room)
        draft->status = PF_ERROR_MEMORY;
    return room;
}

pfi_yaml_document_node *pfi_yaml_document_fail(pfi_yaml_document *draft, pf_status status,
                                               const char *format, ...) {
    char message[PFI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (draft->status == PF_OK)
        draft->status = PFI_FAIL(status, "%s", message);
    return NULL;
}

static pfi_yaml_document_node *new_scalar(pfi_yaml_document *draft, pfi_text text,
                                          pfi_quoting quoting) {
    pfi_yaml_document_node *node = pfi_yaml_document_allocate(draft, 1, sizeof *node);
    if (node)
        *node = (pfi_yaml_document_node){.kind = PFI_YAML_SCALAR,
                                         .quoting = quoting,
                                         .text = text,
                                         .width = pfi_quoted_width(text, quoting)};
    return node;
}

pfi_yaml_document_node *pfi_yaml_document_text(pfi_yaml_document *draft, pfi_text text) {
    return new_scalar(draft, text, pfi_quoting_for(text));
}

pfi_yaml_document_node *pfi_yaml_document_word(pfi_yaml_document *draft, const char *word) {
    size_t length = strlen(word);
    char *copy = pfi_yaml_document_allocate(draft, length + 1, 1);
    if (!copy)
        return NULL;
    memcpy(copy, word, length + 1);
    return new_scalar(draft, (pfi_text){copy, length}, PFI_QUOTE_NEVER);
}

pfi_yaml_document_node *pfi_yaml_document_collection(pfi_yaml_document *draft,
                                                     pfi_yaml_kind kind) {
    pfi_yaml_document_node *node = pfi_yaml_document_allocate(draft, 1, sizeof *node);
    if (node)
        *node = (pfi_yaml_document_node){.kind = kind, .width = strlen("[]"), .depth = 1};
    return node;
}

void pfi_yaml_document_add(pfi_yaml_document_node *collection, pfi_yaml_document_node *item) {
    if (!collection || !item)
        return;
    item->parent = collection;
    if (collection->last) {
        item->is_value = collection->kind == PFI_YAML_MAPPING && !collection->last->is_value;
        collection->last->next = item;
        collection->width += strlen(", ");
    } else {
        collection->first = item;
    }
    collection->last = item;
    collection->width += item->width;
    collection->block |= item->block;
    if (item->depth >= collection->depth)
        collection->depth = item->depth + 1;
}

void pfi_yaml_document_add_pair(pfi_yaml_document_node *mapping, pfi_yaml_document_node *key,
                                pfi_yaml_document_node *value) {
    if (!key || !value)
        return;
    pfi_yaml_document_add(mapping, key);
    pfi_yaml_document_add(mapping, value);
}

void pfi_yaml_document_free(pfi_yaml_document *draft) {
    pfi_reader_free(&draft->reader);
    pfi_arena_free(&draft->arena);
}
