/* A source is one stored document, as MessagePack, with the places that its text came from. */
#include "store/document/document.h"

pfi_source *pfi_source_allocate(const pf_allocator *allocator, const char *file, size_t size,
                                const pfi_mark *marks, size_t mark_count, char **bytes) {
    pfi_text name = pfi_text_of(file);
    if (size > SIZE_MAX / 4 || mark_count > SIZE_MAX / 4 / sizeof *marks) {
        (void)PFI_FAIL_AT(PF_ERROR_LIMIT, (pfi_place){.file = file}, "the document is too large");
        return NULL;
    }
    size_t marks_size = mark_count * sizeof *marks;
    pfi_source *source =
        pfi_allocate(allocator, sizeof *source + marks_size + size + name.length + 1);
    if (!source)
        return NULL;
    pfi_mark *own_marks = (pfi_mark *)(source + 1);
    *bytes = (char *)(own_marks + mark_count);
    if (mark_count > 0)
        memcpy(own_marks, marks, marks_size);
    *source = (pfi_source){.allocator = allocator,
                           .file = memcpy(*bytes + size, name.data, name.length + 1),
                           .bytes = *bytes,
                           .size = size,
                           .marks = own_marks,
                           .mark_count = mark_count};
    atomic_init(&source->references, 1);
    return source;
}

pfi_source *pfi_source_create(const pf_allocator *allocator, const char *file, const void *bytes,
                              size_t size, const pfi_mark *marks, size_t mark_count) {
    char *own_bytes = NULL;
    pfi_source *source = pfi_source_allocate(allocator, file, size, marks, mark_count, &own_bytes);
    if (source && size > 0)
        memcpy(own_bytes, bytes, size);
    return source;
}

pfi_source *pfi_source_set_part(pfi_source *whole, size_t index, pfi_text bytes) {
    pfi_source *part = &whole->parts[index];
    part->allocator = whole->allocator;
    part->file = whole->file;
    part->bytes = bytes.data;
    part->size = bytes.length;
    part->whole = whole;
    return part;
}

pfi_source *pfi_source_retain(pfi_source *source) {
    pfi_source *owner = source->whole ? source->whole : source;
    atomic_fetch_add_explicit(&owner->references, 1, memory_order_relaxed);
    return source;
}

void pfi_source_release(pfi_source *source) {
    pfi_source *owner = source && source->whole ? source->whole : source;
    if (owner && atomic_fetch_sub_explicit(&owner->references, 1, memory_order_acq_rel) == 1) {
        pfi_release(owner->allocator, owner->parts);
        pfi_release(owner->allocator, owner);
    }
}

bool pfi_source_same(const pfi_source *a, const pfi_source *b) {
    return a == b || (!a->captured && !b->captured && a->size == b->size &&
                      memcmp(a->bytes, b->bytes, a->size) == 0 && strcmp(a->file, b->file) == 0);
}

pfi_place pfi_source_locate(const pfi_source *source, const char *text) {
    pfi_place place = {.file = source->file};
    uintptr_t offset = (uintptr_t)text - (uintptr_t)source->bytes;
    if (!text || offset > source->size)
        return place;
    size_t low = 0;
    size_t high = source->mark_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->marks[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0) {
        place.line = source->marks[low - 1].line;
        place.column = source->marks[low - 1].column;
    }
    return place;
}
