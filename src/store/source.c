/* A source is one stored document, as MessagePack, with the places that its text came from. */
#include "store/source.h"

pfi_source *pfi_source_create(const pf_allocator *allocator, const char *file, const void *bytes,
                              size_t size, const pfi_mark *marks, size_t mark_count) {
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
    char *own_bytes = (char *)(own_marks + mark_count);
    if (mark_count > 0)
        memcpy(own_marks, marks, marks_size);
    if (size > 0)
        memcpy(own_bytes, bytes, size);
    atomic_init(&source->references, 1);
    source->allocator = allocator;
    source->file = memcpy(own_bytes + size, name.data, name.length + 1);
    source->bytes = own_bytes;
    source->size = size;
    source->marks = own_marks;
    source->mark_count = mark_count;
    return source;
}

pfi_source *pfi_source_retain(pfi_source *source) {
    atomic_fetch_add_explicit(&source->references, 1, memory_order_relaxed);
    return source;
}

void pfi_source_release(pfi_source *source) {
    if (source && atomic_fetch_sub_explicit(&source->references, 1, memory_order_acq_rel) == 1)
        pfi_release(source->allocator, source);
}

bool pfi_source_same(const pfi_source *a, const pfi_source *b) {
    return a == b || (a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0 &&
                      strcmp(a->file, b->file) == 0);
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
