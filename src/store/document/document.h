/* A source is one stored document, as MessagePack: a prefab, or a set of type declarations.
 *
 * A prefab is a map. Every key of every map below is optional.
 *   "aliases"  [name]
 *   "nodes"    [entry]: a flat table, the root first, and every entry after its parent
 * An entry is an object, or with "target" an override inside its parent's nested prefab:
 *   "parent" index in the table, by default 0
 *   "name", "id", "prefab", "target", "before" strings
 *   "active", "remove" booleans     "renamed_from", "remove_components" [name]
 *   "components" {type name: struct}, as codec/value_codec.h has it, with only the keys that were
 *   written, and with each reference as its path
 *
 * Type declarations are an array of maps:
 *   "name"   "renamed_from" [name]   and one of
 *   "fields" [{"name", "type", "default", "keep", "transient", "renamed_from"}]
 *   "enum"   [{"name", "value", "renamed_from"}], where a value is by default its position */
#ifndef PFI_SOURCE_H
#define PFI_SOURCE_H

#include "base/base.h"

#include <stdatomic.h>

/* Where, in a text file, the string whose first byte is at `offset` was written. */
typedef struct pfi_mark {
    uint32_t offset;
    int32_t line, column;
} pfi_mark;

/* It never changes. */
typedef struct pfi_source {
    atomic_size_t references;
    const pf_allocator *allocator;
    const char *file; /* for messages */
    const char *bytes;
    size_t size;
    const pfi_mark *marks; /* in rising order; none in a pack */
    size_t mark_count;
    bool captured;            /* no file or pack has it */
    struct pfi_source *whole; /* of a part, which counts its references there; else null */
    struct pfi_source *parts; /* of a whole, freed with it */
} pfi_source;

/* Copies all that it is given. */
pfi_source *pfi_source_create(const pf_allocator *allocator, const char *file, const void *bytes,
                              size_t size, const pfi_mark *marks, size_t mark_count);
/* With no marks, and with `*bytes` for the caller to fill before sharing it. */
pfi_source *pfi_source_allocate(const pf_allocator *allocator, const char *file, size_t size,
                                char **bytes);
/* Once, before sharing `whole`: gives it `count` parts in one block, for pfi_source_set_part. */
pf_status pfi_source_divide(pfi_source *whole, size_t count);
/* `bytes` lie in the whole. The part lasts as long as that does, and retaining it retains that. */
pfi_source *pfi_source_set_part(pfi_source *whole, size_t index, pfi_text bytes);

pfi_source *pfi_source_retain(pfi_source *source);
/* Null is ignored. */
void pfi_source_release(pfi_source *source);
/* The same bytes from the same file, wherever its lines now lie. No two captures are the same. */
bool pfi_source_same(const pfi_source *a, const pfi_source *b);

/* The place of the last mark at or before `text`, which points into the bytes; else the file. */
pfi_place pfi_source_locate(const pfi_source *source, const char *text);

#endif
