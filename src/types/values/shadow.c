/* Shadows: copies of values that are kept only to find out whether those have changed.
 *
 * A type is cut into strands: stretches of plain bytes, strings, and containers. Padding is in
 * none. A row has the bytes as they are, a string of the shadow's own heap for each string, and
 * for each container an image: its contents spelled out. So it needs nothing of the original's. */
#include "types/values/internal.h"

typedef PFI_ARRAY(uint8_t) image;

typedef struct pfi_strand {
    pf_kind kind;          /* a string's, a container's, or PF_KIND_OPAQUE for bytes */
    uint32_t offset, size; /* in the value, and in a row */
    uint32_t row_offset;
} strand;

#define COMPONENT_REF_BYTES (offsetof(pf_component_ref, type) + sizeof(pf_type))

static pf_status add_strand(pfi_shadow *shadow, pf_kind kind, uint32_t offset, size_t size) {
    strand *last =
        shadow->strands.count ? &shadow->strands.items[shadow->strands.count - 1] : NULL;
    if (kind != PF_KIND_OPAQUE)
        shadow->row_size = pfi_align(shadow->row_size, sizeof(void *));
    if (shadow->strands.count && kind == PF_KIND_OPAQUE && last->kind == kind &&
        last->offset + last->size == offset)
        last->size += (uint32_t)size;
    else
        PFI_TRY(PFI_PUSH(shadow->heap.allocator, &shadow->strands,
                         (strand){kind, offset, (uint32_t)size, (uint32_t)shadow->row_size}));
    shadow->row_size += size;
    return PF_OK;
}

static pf_status add_strands(pfi_shadow *shadow, const pfi_type *type, uint32_t offset) {
    if (type->size == 0)
        return PF_OK;
    switch (type->kind) {
    case PF_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            PFI_TRY(add_strands(shadow, type->fields[i].type, offset + type->fields[i].offset));
        for (uint32_t i = 0; i < type->gap_count; i++)
            PFI_TRY(add_strand(shadow, PF_KIND_OPAQUE, offset + type->gaps[i].offset,
                               type->gaps[i].size));
        return PF_OK;
    case PF_KIND_ARRAY:
        for (uint32_t i = 0; i < type->count; i++)
            PFI_TRY(add_strands(shadow, type->element, offset + i * type->element->size));
        return PF_OK;
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return add_strand(shadow, PF_KIND_STRING, offset, sizeof(pf_string));
    case PF_KIND_LIST:
    case PF_KIND_MAP:
    case PF_KIND_ANY:
        return add_strand(shadow, type->kind, offset, sizeof(image));
    case PF_KIND_COMPONENT_REF:
        return add_strand(shadow, PF_KIND_OPAQUE, offset, COMPONENT_REF_BYTES);
    default:
        return add_strand(shadow, PF_KIND_OPAQUE, offset, type->size);
    }
}

pfi_shadow *pfi_shadow_create(const pf_allocator *allocator, const pfi_type *type) {
    pfi_shadow *shadow = pfi_allocate_zeroed(allocator, 1, sizeof *shadow);
    if (!shadow)
        return NULL;
    shadow->heap.allocator = allocator;
    if (add_strands(shadow, type, 0) != PF_OK) {
        pfi_shadow_destroy(shadow);
        return NULL;
    }
    if (type->holds & PFI_HOLDS_MEMORY)
        shadow->row_size = pfi_align(shadow->row_size, sizeof(void *));
    return shadow;
}

static void *cell_at(const pfi_shadow *shadow, const strand *part, size_t row) {
    return shadow->rows + row * shadow->row_size + part->row_offset;
}

void pfi_shadow_destroy(pfi_shadow *shadow) {
    if (!shadow)
        return;
    const pf_allocator *allocator = shadow->heap.allocator;
    for (size_t i = 0; i < shadow->strands.count; i++) {
        const strand *part = &shadow->strands.items[i];
        if (part->kind != PF_KIND_OPAQUE && part->kind != PF_KIND_STRING)
            for (size_t row = 0; row < shadow->row_count; row++)
                pfi_release(allocator, ((image *)cell_at(shadow, part, row))->items);
    }
    pfi_heap_free(&shadow->heap);
    pfi_release(allocator, shadow->rows);
    pfi_release(allocator, shadow->strands.items);
    pfi_release(allocator, shadow);
}

bool pfi_shadow_alike(const pfi_shadow *a, const pfi_shadow *b) {
    return a->strands.count == b->strands.count &&
           (!a->strands.count ||
            memcmp(a->strands.items, b->strands.items, a->strands.count * sizeof(strand)) == 0);
}

pf_status pfi_shadow_reserve(pfi_shadow *shadow, size_t count) {
    if (count <= shadow->row_count)
        return PF_OK;
    uint8_t *rows = pfi_allocate_zeroed(shadow->heap.allocator, count, shadow->row_size);
    if (!rows)
        return PF_ERROR_MEMORY;
    if (shadow->rows)
        memcpy(rows, shadow->rows, shadow->row_count * shadow->row_size);
    pfi_release(shadow->heap.allocator, shadow->rows);
    shadow->rows = rows;
    shadow->row_count = count;
    return PF_OK;
}

/* Follows an image for as long as it agrees with a value, and rewrites it from there on. */
typedef struct tracer {
    const pf_allocator *allocator;
    image *kept;
    size_t at;
    bool differs;
} tracer;

static pf_status trace_bytes(tracer *self, const void *bytes, size_t size) {
    image *kept = self->kept;
    if (size == 0)
        return PF_OK;
    if (size > kept->count - self->at || memcmp(kept->items + self->at, bytes, size) != 0) {
        self->differs = true;
        kept->count = self->at;
        PFI_TRY(PFI_RESERVE(self->allocator, kept, size));
        memcpy(kept->items + self->at, bytes, size);
        kept->count += size;
    }
    self->at += size;
    return PF_OK;
}

static pf_status trace_value(tracer *self, const pfi_type *type, const void *value);

static pf_status trace_string(tracer *self, const pf_string *string) {
    pfi_text text = pfi_string_view(*string);
    return trace_bytes(self, text.data, text.length + 1);
}

static pf_status trace_elements(tracer *self, const pfi_type *element, const uint8_t *items,
                                size_t count) {
    if (pfi_type_is_scalar(element) || element->kind == PF_KIND_VECTOR || element->size == 0)
        return trace_bytes(self, items, count * element->size);
    for (size_t i = 0; i < count; i++)
        PFI_TRY(trace_value(self, element, items + i * element->size));
    return PF_OK;
}

static pf_status trace_list(tracer *self, const pf_list *list) {
    PFI_TRY(trace_bytes(self, &list->private_count, sizeof list->private_count));
    return list->private_count
               ? trace_elements(self, list->private_type, list->private_items, list->private_count)
               : PF_OK;
}

static pf_status trace_map(tracer *self, const pf_map *map) {
    PFI_TRY(trace_bytes(self, &map->private_count, sizeof map->private_count));
    const pfi_type *type = map->private_type;
    size_t position = 0;
    for (const uint8_t *entry; (entry = pfi_map_step(map, &position));) {
        PFI_TRY(trace_value(self, type->key, entry));
        PFI_TRY(trace_value(self, type->element, entry + type->value_offset));
    }
    return PF_OK;
}

static pf_status trace_any(tracer *self, const pf_any *any) {
    PFI_TRY(trace_bytes(self, &any->private_kind, sizeof any->private_kind));
    switch (any->private_kind) {
    case PF_ANY_NULL:
        return PF_OK;
    case PF_ANY_BOOL:
        return trace_bytes(self, &any->private_as.boolean, sizeof(bool));
    case PF_ANY_STRING:
        return trace_string(self, &any->private_as.string);
    case PF_ANY_LIST:
        return trace_list(self, &any->private_as.list);
    case PF_ANY_MAP:
        return trace_map(self, &any->private_as.map);
    default:
        return trace_bytes(self, &any->private_as.natural, sizeof(uint64_t));
    }
}

static pf_status trace_value(tracer *self, const pfi_type *type, const void *value) {
    const uint8_t *bytes = value;
    switch (type->size ? type->kind : PF_KIND_OPAQUE) {
    case PF_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            PFI_TRY(trace_value(self, type->fields[i].type, bytes + type->fields[i].offset));
        for (uint32_t i = 0; i < type->gap_count; i++)
            PFI_TRY(trace_bytes(self, bytes + type->gaps[i].offset, type->gaps[i].size));
        return PF_OK;
    case PF_KIND_ARRAY:
        return trace_elements(self, type->element, value, type->count);
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return trace_string(self, value);
    case PF_KIND_LIST:
        return trace_list(self, value);
    case PF_KIND_MAP:
        return trace_map(self, value);
    case PF_KIND_ANY:
        return trace_any(self, value);
    case PF_KIND_COMPONENT_REF:
        return trace_bytes(self, value, COMPONENT_REF_BYTES);
    default:
        return trace_bytes(self, value, type->size);
    }
}

/* An empty container has an empty image, which needs no memory. */
static pf_status trace_container(tracer *self, pf_kind kind, const void *value) {
    if (kind == PF_KIND_LIST && ((const pf_list *)value)->private_count)
        PFI_TRY(trace_list(self, value));
    if (kind == PF_KIND_MAP && ((const pf_map *)value)->private_count)
        PFI_TRY(trace_map(self, value));
    if (kind == PF_KIND_ANY && ((const pf_any *)value)->private_kind != PF_ANY_NULL)
        PFI_TRY(trace_any(self, value));
    self->differs |= self->at != self->kept->count;
    self->kept->count = self->at;
    return PF_OK;
}

/* One strand of some values, and of their rows. */
typedef struct stretch {
    uint8_t *kept;
    const uint8_t *live;
    size_t kept_stride, live_stride;
    uint32_t count;
} stretch;

static uint64_t update_bytes(stretch at, size_t size) {
    if (at.kept_stride == size && at.live_stride == size &&
        memcmp(at.kept, at.live, at.count * size) == 0)
        return 0;
    uint64_t changed = 0;
    for (uint32_t i = 0; i < at.count; i++, at.kept += at.kept_stride, at.live += at.live_stride)
        if (memcmp(at.kept, at.live, size) != 0) {
            memcpy(at.kept, at.live, size);
            changed |= pfi_bit(i);
        }
    return changed;
}

/* An address stands for a text only within one call: later, it may be another string's. */
static pf_status update_strings(pfi_heap *heap, stretch at, uint64_t *changed) {
    pf_string last_live = {0}, last_kept = {0};
    for (uint32_t i = 0; i < at.count; i++, at.kept += at.kept_stride, at.live += at.live_stride) {
        pf_string *kept = (void *)at.kept, live = *(const pf_string *)(const void *)at.live;
        if (live.private_text == last_live.private_text &&
            kept->private_text == last_kept.private_text)
            continue;
        if (!pfi_text_equal(pfi_string_view(live), pfi_string_view(*kept))) {
            pf_string copy;
            PFI_TRY(pfi_string_import(heap, live, &copy));
            pfi_string_release(kept);
            *kept = copy;
            *changed |= pfi_bit(i);
        }
        last_live = live;
        last_kept = *kept;
    }
    return PF_OK;
}

static pf_status update_images(const pf_allocator *allocator, stretch at, pf_kind kind,
                               uint64_t *changed) {
    for (uint32_t i = 0; i < at.count; i++, at.kept += at.kept_stride, at.live += at.live_stride) {
        tracer trace = {.allocator = allocator, .kept = (void *)at.kept};
        pf_status status = trace_container(&trace, kind, at.live);
        *changed |= (uint64_t)trace.differs << i;
        PFI_TRY(status);
    }
    return PF_OK;
}

pf_status pfi_shadow_update(pfi_shadow *shadow, size_t first, uint32_t count, const void *values,
                            size_t stride, uint64_t *changed) {
    for (size_t i = 0; i < shadow->strands.count; i++) {
        const strand *part = &shadow->strands.items[i];
        stretch at = {cell_at(shadow, part, first), (const uint8_t *)values + part->offset,
                      shadow->row_size, stride, count};
        if (part->kind == PF_KIND_OPAQUE)
            *changed |= update_bytes(at, part->size);
        else if (part->kind == PF_KIND_STRING)
            PFI_TRY(update_strings(&shadow->heap, at, changed));
        else
            PFI_TRY(update_images(shadow->heap.allocator, at, part->kind, changed));
    }
    return PF_OK;
}
