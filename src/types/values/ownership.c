/* The walk over what values own: to make byte copies whole, and to release them. */
#include "types/values/internal.h"

/* Imports it ahead, and holds it, so that the second walk finds it there. */
static pf_status import_ahead(pfi_relocation *self, pf_string string) {
    pf_string own;
    PFI_TRY(PFI_RESERVE(self->heap->allocator, &self->imported, 1));
    PFI_TRY(pfi_string_import(self->heap, string, &own));
    size_t count = self->imported.count;
    if (count && self->imported.items[count - 1].private_text == own.private_text)
        pfi_string_release(&own);
    else
        self->imported.items[self->imported.count++] = own;
    return PF_OK;
}

void pfi_relocate_string(pfi_relocation *self, pf_string *string) {
    if (!pfi_string_counted(*string))
        return;
    self->counted = true;
    if (self->room && self->heap)
        (void)pfi_string_import(self->heap, *string, string);
    else if (self->room)
        pfi_string_header_of(*string)->users++;
    else if (self->heap && self->status == PF_OK)
        self->status = import_ahead(self, *string);
}

/* The walk is written once, and compiled for each of these. */
typedef enum pass {
    MEASURE,
    COPY,
    RELEASE
} pass;

static void walk_value(pfi_relocation *self, const pfi_type *type, void *value, pass doing);

PFI_INLINE void walk_string(pfi_relocation *self, pf_string *string, pass doing) {
    if (doing == RELEASE)
        pfi_string_release(string);
    else if (pfi_string_counted(*string))
        pfi_relocate_string(self, string);
}

/* Gives the block whose contents are to be walked next. */
PFI_INLINE uint8_t *enter_block(pfi_relocation *self, void **block, uint8_t *owned, size_t size,
                                pass doing) {
    if (doing == RELEASE)
        return *block;
    size_t offset = (uintptr_t)*block - (uintptr_t)self->from;
    if (doing == COPY && offset < self->span) {
        *block = self->to + offset;
    } else if (doing == COPY) {
        *block = memcpy(self->room + self->size, *block, size);
        *owned = false;
    }
    if (offset >= self->span)
        self->size += pfi_align(size, PFI_MAX_ALIGNMENT);
    return *block;
}

PFI_INLINE void walk_elements(pfi_relocation *self, const pfi_type *element, uint8_t *items,
                              size_t count, pass doing) {
    if (element->holds & PFI_HOLDS_MEMORY)
        for (size_t i = 0; i < count; i++)
            walk_value(self, element, items + i * element->size, doing);
}

PFI_INLINE void walk_list(pfi_relocation *self, pf_list *list, pass doing) {
    const pfi_type *element = list->private_type;
    size_t count = list->private_count;
    if (count)
        walk_elements(self, element,
                      enter_block(self, &list->private_items, &list->private_owned,
                                  count * element->size, doing),
                      count, doing);
    if (doing == RELEASE && list->private_owned)
        pfi_release(self->heap->allocator, list->private_items);
    if (doing == RELEASE || (doing == COPY && !count))
        *list = (pf_list){.private_type = element, .private_depth = list->private_depth};
}

PFI_INLINE void walk_member(pfi_relocation *self, const pfi_type *type, void *value, pass doing) {
    if (type->kind == PF_KIND_STRING)
        walk_string(self, value, doing);
    else if (type->kind == PF_KIND_LIST)
        walk_list(self, value, doing);
    else if (type->holds & PFI_HOLDS_MEMORY)
        walk_value(self, type, value, doing);
}

PFI_INLINE void walk_entries(pfi_relocation *self, pf_map *map, pass doing) {
    const pfi_type *type = map->private_type, *key = type->key, *element = type->element;
    size_t each = type->entry_size, value_offset = type->value_offset, position = 0;
    bool indexed = pfi_map_indexed(map);
    uint8_t *entry = enter_block(self, &map->private_entries, &map->private_owned,
                                 indexed ? (size_t)pfi_map_block_size(type, map->private_order)
                                         : map->private_count * each,
                                 doing);
    if (!((key->holds | element->holds) & PFI_HOLDS_MEMORY))
        return;
    for (size_t left = map->private_count; left; left--, entry += each) {
        entry = PFI_UNLIKELY(indexed) ? pfi_map_step(map, &position) : entry;
        walk_member(self, key, entry, doing);
        walk_member(self, element, entry + value_offset, doing);
    }
}

PFI_INLINE void walk_map(pfi_relocation *self, pf_map *map, pass doing) {
    if (map->private_count)
        walk_entries(self, map, doing);
    if (doing == RELEASE && map->private_owned)
        pfi_release(self->heap->allocator, map->private_entries);
    if (doing == RELEASE || (doing == COPY && !map->private_count))
        *map = (pf_map){.private_type = map->private_type, .private_depth = map->private_depth};
}

static void walk_value(pfi_relocation *self, const pfi_type *type, void *value, pass doing) {
    pf_any *any = value;
    pf_any_kind inside = type->kind == PF_KIND_ANY ? any->private_kind : PF_ANY_NULL;
    if (type->kind == PF_KIND_STRING || type->kind == PF_KIND_PREFAB || inside == PF_ANY_STRING)
        walk_string(self, value, doing);
    else if (type->kind == PF_KIND_LIST || inside == PF_ANY_LIST)
        walk_list(self, value, doing);
    else if (type->kind == PF_KIND_MAP || inside == PF_ANY_MAP)
        walk_map(self, value, doing);
    else if (type->kind == PF_KIND_ARRAY)
        walk_elements(self, type->element, value, type->count, doing);
    else
        for (uint32_t i = 0; i < type->field_count; i++)
            walk_member(self, type->fields[i].type, (uint8_t *)value + type->fields[i].offset,
                        doing);
    if (doing == RELEASE && type->kind == PF_KIND_ANY)
        *any = (pf_any){.private_depth = any->private_depth};
}

PFI_INLINE void walk_rows(pfi_relocation *self, const pfi_type *type, pfi_selection rows,
                          pass doing) {
    for (; rows.mask; rows.mask &= rows.mask - 1) {
        void *value = rows.first + pfi_lowest_bit(rows.mask) * rows.stride;
        if (type->kind == PF_KIND_MAP)
            walk_map(self, value, doing);
        else
            walk_member(self, type, value, doing);
    }
}

void pfi_relocate_rows(pfi_relocation *self, const pfi_type *type, pfi_selection rows) {
    if (self->room)
        walk_rows(self, type, rows, COPY);
    else
        walk_rows(self, type, rows, MEASURE);
}

void pfi_value_release(pfi_heap *heap, const pfi_type *type, void *value) {
    if (type->holds & PFI_HOLDS_MEMORY)
        pfi_release_rows(heap, type, (pfi_selection){value, 0, 1});
}

/* A container knows its own types, so any descriptor of its kind will do. */
void pfi_list_clear(pfi_heap *heap, pf_list *list) {
    pfi_value_release(heap, pfi_builtin_type(PFI_LIST_OF_ANY), list);
}

void pfi_map_clear(pfi_heap *heap, pf_map *map) {
    pfi_value_release(heap, pfi_builtin_type(PFI_MAP_OF_ANY), map);
}

void pfi_any_clear(pfi_heap *heap, pf_any *any) {
    pfi_value_release(heap, pfi_builtin_type(PF_ANY), any);
}

void pfi_release_rows(pfi_heap *heap, const pfi_type *type, pfi_selection rows) {
    pfi_relocation self;
    self.heap = heap;
    walk_rows(&self, type, rows, RELEASE);
}

void pfi_relocation_end(pfi_relocation *self) {
    for (size_t i = 0; i < self->imported.count; i++)
        pfi_string_release(&self->imported.items[i]);
    if (self->heap)
        PFI_ARRAY_FREE(self->heap->allocator, &self->imported);
}
