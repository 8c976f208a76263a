/* A heap owns the strings and containers of one world, blueprint or schema. */
#ifndef PFI_HEAP_H
#define PFI_HEAP_H

#include "types/descriptors/descriptors.h"

/* Start one as {.allocator, .schema, .pinning}. It must not move once it has strings. */
typedef struct pfi_heap {
    const pf_allocator *allocator;
    const pfi_schema *schema; /* for defaults; the heap's owner retains it */
    /* Strings are pinned: they have no count, last as long as the heap, and any thread may share
     * them. Otherwise they are counted, and freed with their last user. */
    bool pinning;
    bool orphaned; /* it goes with its last string */
    bool straying;
    pfi_table strings; /* each text is kept once */
} pfi_heap;

/* Frees every string. Containers are freed by releasing the values that hold them. */
void pfi_heap_free(pfi_heap *heap);
/* For a world's heap, whose strings a program may have put anywhere: those still in use live on.
 */
void pfi_heap_orphan(pfi_heap *heap);

/* How many heaps have strings that may lie in another world, since one was set by its address. */
extern atomic_uint pfi_straying_heaps;
/* A heap counts among those until it is next empty. */
void pfi_heap_set_straying(pfi_heap *heap, bool straying);

/* False only if no component of this heap's world can hold a counted string. */
PFI_INLINE bool pfi_heap_may_count(const pfi_heap *heap) {
    return heap->strings.count || atomic_load_explicit(&pfi_straying_heaps, memory_order_relaxed);
}

/* A string's text follows this header: at once if pinned, and after one more byte if counted.
 * So the pointer alone tells which it is, and destroying an instance reads no string. */
typedef struct pfi_string_header {
    pfi_heap *owner;
    uint64_t hash; /* pfi_hash_bytes of the text */
    size_t users;
    size_t length;
} pfi_string_header;

PFI_INLINE bool pfi_string_counted(pf_string string) {
    return (uintptr_t)string.private_text & 1;
}

/* Not of an empty string, which is null. */
PFI_INLINE pfi_string_header *pfi_string_header_of(pf_string string) {
    return (pfi_string_header *)(void *)(string.private_text - pfi_string_counted(string)) - 1;
}

PFI_INLINE pfi_text pfi_string_view(pf_string string) {
    return string.private_text
               ? (pfi_text){string.private_text, pfi_string_header_of(string)->length}
               : (pfi_text){"", 0};
}

/* `text` is valid already. `result` is overwritten, not released. */
pf_status pfi_string_make(pfi_heap *heap, pfi_text text, pf_string *result);
/* As pfi_string_make, for another heap's string, whose hash is known. */
pf_status pfi_string_import(pfi_heap *heap, pf_string source, pf_string *result);
/* For a counted string whose last user has gone. */
void pfi_string_free(pf_string string);

/* Shares `source` if it is `heap`'s own or `pinned`'s (which may be null), and else imports it. */
PFI_INLINE pf_status pfi_string_copy(pfi_heap *heap, const pfi_heap *pinned, pf_string source,
                                     pf_string *result) {
    if (source.private_text) {
        pfi_string_header *header = pfi_string_header_of(source);
        if (header->owner != heap && header->owner != pinned)
            return pfi_string_import(heap, source, result);
        if (pfi_string_counted(source))
            header->users++;
    }
    *result = source;
    return PF_OK;
}

PFI_INLINE void pfi_string_release(pf_string *string) {
    if (pfi_string_counted(*string) && --pfi_string_header_of(*string)->users == 0)
        pfi_string_free(*string);
    string->private_text = NULL;
}

/* Which names stand for one prefab. A `prefab` value keeps the text that it was given, and two of
 * them are equal if one prefab answers to both now. */
typedef struct pfi_aliases pfi_aliases;

pfi_aliases *pfi_aliases_create(const pf_allocator *allocator);
/* Only the thread that puts an alias sees it, until it is committed. */
pf_status pfi_aliases_put(pfi_aliases *aliases, pfi_text name, const pfi_text *prefab);
/* These two ignore null. The first commits or abandons what was put. */
void pfi_aliases_settle(pfi_aliases *aliases, bool commit);
void pfi_aliases_destroy(pfi_aliases *aliases);

#endif
