/* Stored documents. A source is one, as MessagePack: a prefab, or a set of type declarations.
 *
 * A prefab is a map. Every key of every map below is optional.
 *   "data"     first, in shared data: the name of its type, which is the root's only component
 *   "aliases"  [name]
 *   "nodes"    [entry]: a flat table, the root first, and every entry after its parent
 * An entry is an object, or with "target" an override inside its parent's nested prefab:
 *   "parent" index in the table, by default 0
 *   "name", "id", "prefab", "target", "before" strings
 *   "active", "remove" booleans     "renamed_from", "remove_components" [name]
 *   "components" {type name: struct}, as codec/codec.h has it, with only the keys that were
 *   written, and with each reference as its path
 *   "parameters" {name: {"type", "description", "default", "bind" [binding]}}, on the root
 *   "arguments" {name: value}; the scalars of these and of defaults may be their text
 *
 * Type declarations are an array of maps:
 *   "name"   "description"   "renamed_from" [name]   and one of
 *   "fields" [{"name", "type", "default", "keep", "transient", "state", "min", "max",
 *              "description", "renamed_from"}]
 *   "enum"   [{"name", "value", "description", "renamed_from"}]; a value is by default its place
 */
#ifndef PFI_DOCUMENT_H
#define PFI_DOCUMENT_H

#include "codec/codec.h"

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
    struct pfi_source *parts; /* of a whole, which frees the block; or null */
} pfi_source;

/* Copies all that it is given. */
pfi_source *pfi_source_create(const pf_allocator *allocator, const char *file, const void *bytes,
                              size_t size, const pfi_mark *marks, size_t mark_count);
/* The same, with `*bytes` for the caller to fill before sharing it. */
pfi_source *pfi_source_allocate(const pf_allocator *allocator, const char *file, size_t size,
                                const pfi_mark *marks, size_t mark_count, char **bytes);
/* `bytes` lie in the whole. The part lasts as long as that does, and retaining it retains that. */
pfi_source *pfi_source_set_part(pfi_source *whole, size_t index, pfi_text bytes);

pfi_source *pfi_source_retain(pfi_source *source);
/* Null is ignored. */
void pfi_source_release(pfi_source *source);
/* The same bytes from the same file, wherever its lines now lie. No two captures are the same. */
bool pfi_source_same(const pfi_source *a, const pfi_source *b);

/* The place of the last mark at or before `text`, which points into the bytes; else the file. */
pfi_place pfi_source_locate(const pfi_source *source, const char *text);

/* The name of the type that it is shared data of; empty for a prefab. */
pfi_text pfi_source_data_type(const pfi_source *source);

/* Whether a parameter may have this type. */
pf_status pfi_argument_check_type(const pfi_type *type);
/* Whether the text means null, in any type but a string. */
bool pfi_argument_is_null(pfi_text text);
/* Turns the text in an argument into the numbers, flags and nulls that its type asks for, and
 * holds them to the ranges of its structs' fields. `range` is for the numbers outside those; or
 * null. */
pf_status pfi_argument_settle(const pfi_type *type, const pf_range *range, msgpack_object *value);

/* A prefab's node table, checked as if it were damaged. Its values stay packed, since all of them
 * unpacked would take many times the memory. */

typedef enum pfi_entry_key {
    PFI_ENTRY_PARENT,
    PFI_ENTRY_NAME,
    PFI_ENTRY_ID,
    PFI_ENTRY_PREFAB,
    PFI_ENTRY_TARGET,
    PFI_ENTRY_BEFORE,
    PFI_ENTRY_ACTIVE,
    PFI_ENTRY_REMOVE,
    PFI_ENTRY_RENAMED_FROM,
    PFI_ENTRY_REMOVE_COMPONENTS,
    PFI_ENTRY_COMPONENTS,
    PFI_ENTRY_PARAMETERS,
    PFI_ENTRY_ARGUMENTS,
    PFI_ENTRY_KEY_COUNT
} pfi_entry_key;

typedef struct pfi_entry {
    const char *values[PFI_ENTRY_KEY_COUNT]; /* scanned, and of the right kind; or null */
    size_t parent;                           /* an earlier entry; 0 for the root as well */
    const char *start;                       /* a string of the entry, to locate it by; or null */
} pfi_entry;

/* Start one all zero. It borrows from the source. */
typedef struct pfi_entries {
    pfi_entry *items;
    size_t count; /* at least 1: a prefab with no table is a bare root */
    /* How many entries have each key, but for "parent", "name" and "components". */
    size_t having[PFI_ENTRY_KEY_COUNT];
    const char *aliases; /* scanned; or null */
} pfi_entries;

/* Free the result after a failure too. */
pf_status pfi_entries_read(const pfi_source *source, pfi_entries *entries);
void pfi_entries_free(const pfi_source *source, pfi_entries *entries);

const char *pfi_entry_key_name(pfi_entry_key key);

/* Whether it brings an object that no other prefab has described. */
static inline bool pfi_entry_is_plain(const pfi_entry *entry) {
    return !entry->values[PFI_ENTRY_TARGET] && !entry->values[PFI_ENTRY_PREFAB];
}

/* Where the key's value was written, or else the entry. */
pfi_place pfi_entry_place(const pfi_source *source, const pfi_entry *entry, pfi_entry_key key);

/* Writing a stored prefab: its head, and then that many entries. Failures are the writer's. */

/* `aliases` is an array of names, or null. */
void pfi_write_prefab_head(pfi_writer *writer, const msgpack_object *aliases, size_t entry_count);

typedef struct pfi_entry_writer {
    pfi_writer *writer;
    pfi_growing_map keys;
} pfi_entry_writer;

pfi_entry_writer pfi_entry_begin(pfi_writer *writer);
/* The caller writes the value. */
void pfi_entry_write_key(pfi_entry_writer *entry, pfi_entry_key key);
void pfi_entry_write_text(pfi_entry_writer *entry, pfi_entry_key key, pfi_text text);
void pfi_entry_write_flag(pfi_entry_writer *entry, pfi_entry_key key, bool flag);
void pfi_entry_write_parent(pfi_entry_writer *entry, size_t parent);
void pfi_entry_end(const pfi_entry_writer *entry);

/* An array of strings. `each` is what one is, for the message: "an alias". */
pf_status pfi_read_names(pfi_arena *arena, const msgpack_object_array *array, const char *each,
                         const pfi_text **result);

/* The type declarations of one layer. */
typedef struct pfi_layer_types {
    pfi_source *const *sources;
    size_t count;
} pfi_layer_types;

/* Stages the registry's next schema, in place of any earlier one, from the registered types and
 * all the layers, lowest first. A later layer's declaration of a name wins. The caller has entered
 * the registry, which retains the sources that it needs.
 *
 * The result lasts until the next staging or pfi_registry_leave, unless it is retained. If no type
 * and no default differs, it is the current schema itself. On failure it is null and nothing is
 * staged: each fault has gone to the log, which may be null, and the first is the last error. */
pfi_schema *pfi_declarations_try(pfi_registry *registry, const pfi_layer_types *layers,
                                 size_t layer_count, const pf_log *log);

static inline pfi_schema *pfi_declarations_stage(pfi_registry *registry,
                                                 const pfi_layer_types *layers, size_t count) {
    return pfi_declarations_try(registry, layers, count, &registry->log);
}

/* What the layers declare, for the caller to release; or null and an error. It logs nothing. */
pfi_declared *pfi_declarations_read(const pf_allocator *allocator, const pfi_layer_types *layers,
                                    size_t layer_count);
/* Declares, in one source, the types of a schema that was built from these layers, but for those
 * whose highest declaration is in a layer below `first`. */
pfi_source *pfi_declarations_write(const pf_allocator *allocator, const pfi_schema *schema,
                                   const pfi_layer_types *layers, size_t layer_count,
                                   size_t first);

#endif
