/* Putting a new name in the place of mentions. */
#include "refactor/mentions.h"

#include <stdlib.h>

static int in_order(const void *first, const void *second) {
    const refactor_mention *a = first, *b = second;
    if (a->file != b->file)
        return a->file->number < b->file->number ? -1 : 1;
    if (a->scalar->line != b->scalar->line)
        return a->scalar->line < b->scalar->line ? -1 : 1;
    if (a->scalar->column != b->scalar->column)
        return a->scalar->column < b->scalar->column ? -1 : 1;
    if (a->scalar != b->scalar)
        return (uintptr_t)a->scalar < (uintptr_t)b->scalar ? -1 : 1;
    return (a->written.data > b->written.data) - (a->written.data < b->written.data);
}

void refactor_sort_mentions(refactor_mentions *mentions) {
    size_t kept = 1;
    if (mentions->count < 2)
        return;
    qsort(mentions->items, mentions->count, sizeof *mentions->items, in_order);
    for (size_t i = 1; i < mentions->count; i++)
        if (in_order(&mentions->items[kept - 1], &mentions->items[i]) != 0)
            mentions->items[kept++] = mentions->items[i];
    mentions->count = kept;
}

/* A slash is special only in an object's path. */
static size_t spell(const refactor_mention *at, pfi_text name, char *text) {
    size_t length = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (at->escaped && (at->role == ROLE_PATH || name.data[i] != '/'))
            length += pfi_path_escape((pfi_text){name.data + i, 1}, text + length);
        else
            text[length++] = name.data[i];
    }
    return length;
}

/* The mentions are all of one scalar. */
static pf_status replace_in_scalar(refactor_workspace *workspace, const refactor_mention *mentions,
                                   size_t count, pfi_text old_name, pfi_text new_name) {
    pfi_text text = mentions->scalar->text;
    char *result =
        pfi_arena_allocate(&workspace->arena, text.length + 2 * count * new_name.length, 1);
    if (!result)
        return PF_ERROR_MEMORY;
    const char *copied = text.data;
    char *end = result;
    for (const refactor_mention *at = mentions; at < mentions + count; at++) {
        if (!(at->escaped ? pfi_path_matches : pfi_text_equal)(at->written, old_name))
            continue;
        size_t between = (size_t)(at->written.data - copied);
        end = (char *)memcpy(end, copied, between) + between;
        end += spell(at, new_name, end);
        copied = at->written.data + at->written.length;
    }
    if (copied == text.data)
        return PF_OK;
    size_t rest = text.length - (size_t)(copied - text.data);
    memcpy(end, copied, rest);
    return refactor_set_text(mentions->file, mentions->scalar,
                             (pfi_text){result, (size_t)(end - result) + rest});
}

pf_status refactor_replace_mentions(refactor_workspace *workspace, refactor_mentions *mentions,
                                    pfi_text old_name, pfi_text new_name) {
    refactor_sort_mentions(mentions);
    for (size_t first = 0, end = 1; end <= mentions->count; end++) {
        if (end < mentions->count && mentions->items[end].scalar == mentions->items[first].scalar)
            continue;
        PFI_TRY(replace_in_scalar(workspace, mentions->items + first, end - first, old_name,
                                  new_name));
        first = end;
    }
    return PF_OK;
}
