/* A heap's strings: each text is kept once. */
#include "types/values/internal.h"

atomic_uint pfi_straying_heaps;

void pfi_heap_set_straying(pfi_heap *heap, bool straying) {
    if (straying && !heap->straying)
        pfi_straying_heaps++;
    if (!straying && heap->straying)
        pfi_straying_heaps--;
    heap->straying = straying;
}

/* It has a copy of the allocator, since it may outlive the store too. */
typedef struct orphan {
    pfi_heap heap;
    pf_allocator allocator;
} orphan;

static const char *text_after(const pfi_string_header *header) {
    return (const char *)(header + 1) + !header->owner->pinning;
}

static inline bool has_text(const void *item, const void *key) {
    const pfi_string_header *header = item;
    return pfi_text_equal_in_line((pfi_text){text_after(header), header->length},
                                  *(const pfi_text *)key);
}

static pf_status intern(pfi_heap *heap, pfi_text text, uint64_t hash, pf_string *result) {
    pfi_string_header *header = pfi_table_find(&heap->strings, hash, has_text, &text);
    if (!header) {
        size_t offset = sizeof *header + !heap->pinning;
        header = pfi_allocate(heap->allocator, offset + text.length + 1);
        if (!header)
            return PF_ERROR_MEMORY;
        *header = (pfi_string_header){.owner = heap, .hash = hash, .length = text.length};
        char *copy = (char *)header + offset;
        memcpy(copy, text.data, text.length);
        copy[text.length] = '\0';
        pf_status status = pfi_table_insert(heap->allocator, &heap->strings, hash, header);
        if (status != PF_OK) {
            pfi_release(heap->allocator, header);
            return status;
        }
    }
    if (!heap->pinning)
        header->users++;
    result->private_text = text_after(header);
    return PF_OK;
}

pf_status pfi_string_make(pfi_heap *heap, pfi_text text, pf_string *result) {
    if (text.length == 0) {
        result->private_text = NULL;
        return PF_OK;
    }
    return intern(heap, text, pfi_hash_bytes(text.data, text.length), result);
}

pf_status pfi_string_import(pfi_heap *heap, pf_string source, pf_string *result) {
    if (!source.private_text) {
        *result = source;
        return PF_OK;
    }
    return intern(heap, pfi_string_view(source), pfi_string_header_of(source)->hash, result);
}

void pfi_string_free(pf_string string) {
    pfi_string_header *header = pfi_string_header_of(string);
    pfi_heap *owner = header->owner;
    pfi_table_remove(&owner->strings, header->hash, header);
    owner->latest = (pf_string){0};
    pfi_release(owner->allocator, header);
    if (owner->strings.count == 0)
        pfi_heap_set_straying(owner, false);
    if (PFI_UNLIKELY(owner->orphaned) && owner->strings.count == 0) {
        pf_allocator allocator = *owner->allocator;
        pfi_heap_free(owner);
        pfi_release(&allocator, owner);
    }
}

void pfi_heap_free(pfi_heap *heap) {
    pfi_heap_set_straying(heap, false);
    for (size_t at = 0; at < heap->strings.capacity; at++)
        pfi_release(heap->allocator, heap->strings.entries[at].item);
    pfi_table_free(heap->allocator, &heap->strings);
}

void pfi_heap_orphan(pfi_heap *heap) {
    orphan *next = heap->strings.count ? pfi_allocate(heap->allocator, sizeof *next) : NULL;
    if (!next) {
        pfi_heap_free(heap);
        return;
    }
    *next = (orphan){{.allocator = &next->allocator,
                      .orphaned = true,
                      .straying = heap->straying,
                      .strings = heap->strings},
                     *heap->allocator};
    for (size_t at = 0; at < heap->strings.capacity; at++)
        if (heap->strings.entries[at].item)
            ((pfi_string_header *)heap->strings.entries[at].item)->owner = &next->heap;
    heap->strings = (pfi_table){0};
    heap->straying = false;
}

const char *pf_string_text(pf_string string) {
    return pfi_string_view(string).data;
}

size_t pf_string_length(pf_string string) {
    return pfi_string_view(string).length;
}
