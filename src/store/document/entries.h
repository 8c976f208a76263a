/* A stored prefab's node table, unpacked and checked as if it were damaged. */
#ifndef PFI_ENTRIES_H
#define PFI_ENTRIES_H

#include "codec/codec.h"
#include "store/document/document.h"

/* The keys that store/source.h describes. */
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
    PFI_ENTRY_KEY_COUNT
} pfi_entry_key;

typedef struct pfi_entry {
    /* Null where the key is absent or nil, and else of the right kind. */
    const msgpack_object *values[PFI_ENTRY_KEY_COUNT];
    size_t parent;     /* an earlier entry; 0 for the root as well */
    const char *start; /* a string of the entry, to locate it by; or null */
} pfi_entry;

/* Start one all zero. It borrows from the source. */
typedef struct pfi_entries {
    pfi_reader reader;
    pfi_entry *items;
    size_t count;                  /* at least 1: a prefab with no table is a bare root */
    const msgpack_object *aliases; /* or null */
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

#endif
