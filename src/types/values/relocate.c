/* Making a byte copy of a value whole, with no allocation and no step that can fail. */
#include "types/values/internal.h"

void pfi_relocate_string(pfi_relocation *self, pf_string *string) {
    if (!pfi_string_counted(*string))
        return;
    self->counted = true;
    pf_string own;
    if (!self->heap) {
        if (self->room)
            pfi_string_header_of(*string)->users++;
    } else if (self->room) {
        (void)pfi_string_import(self->heap, *string, string);
    } else if (self->status == PF_OK &&
               (self->status = PFI_RESERVE(self->heap->allocator, &self->imported, 1)) == PF_OK &&
               (self->status = pfi_string_import(self->heap, *string, &own)) == PF_OK) {
        if (pfi_string_header_of(own)->users > 1 && self->imported.count &&
            self->imported.items[self->imported.count - 1].private_text == own.private_text)
            pfi_string_release(&own);
        else
            self->imported.items[self->imported.count++] = own;
    }
}

/* Gives the block whose contents are to be walked next. */
PFI_INLINE uint8_t *relocate_block(pfi_relocation *self, void **block, uint8_t *owned,
                                   size_t size) {
    size_t offset = (uintptr_t)*block - (uintptr_t)self->from;
    if (offset < self->span)
        return self->room ? *block = self->to + offset : *block;
    void *room = pfi_relocation_take(self, size);
    if (!room)
        return *block;
    *owned = false;
    return *block = memcpy(room, *block, size);
}

PFI_INLINE void relocate_elements(pfi_relocation *self, const pfi_type *element, uint8_t *items,
                                  size_t count) {
    for (size_t i = 0; (element->holds & PFI_HOLDS_MEMORY) && i < count; i++)
        pfi_relocate(self, element, items + i * element->size);
}

PFI_INLINE void relocate_list(pfi_relocation *self, pf_list *list) {
    size_t count = list->private_count;
    if (count)
        relocate_elements(self, list->private_type,
                          relocate_block(self, &list->private_items, &list->private_owned,
                                         count * list->private_type->size),
                          count);
    else if (self->room)
        *list =
            (pf_list){.private_type = list->private_type, .private_depth = list->private_depth};
}

PFI_INLINE void relocate_member(pfi_relocation *self, const pfi_type *type, void *value) {
    if (type->kind == PF_KIND_STRING)
        pfi_relocate_string(self, value);
    else if (type->kind == PF_KIND_LIST)
        relocate_list(self, value);
    else if (type->holds & PFI_HOLDS_MEMORY)
        pfi_relocate(self, type, value);
}

static void relocate_map(pfi_relocation *self, pf_map *map) {
    const pfi_type *type = map->private_type;
    if (!map->private_count) {
        if (self->room)
            *map = (pf_map){.private_type = type, .private_depth = map->private_depth};
        return;
    }
    bool indexed = pfi_map_indexed(map);
    uint8_t *entry = relocate_block(self, &map->private_entries, &map->private_owned,
                                    indexed ? (size_t)pfi_map_block_size(type, map->private_order)
                                            : (size_t)map->private_count * type->entry_size);
    if (!((type->key->holds | type->element->holds) & PFI_HOLDS_MEMORY))
        return;
    size_t position = 0;
    for (size_t left = map->private_count; left; left--, entry += type->entry_size) {
        entry = indexed ? pfi_map_step(map, &position) : entry;
        relocate_member(self, type->key, entry);
        relocate_member(self, type->element, entry + type->value_offset);
    }
}

void pfi_relocate(pfi_relocation *self, const pfi_type *type, void *value) {
    pf_any *any = value;
    switch (type->holds & PFI_HOLDS_MEMORY ? type->kind : PF_KIND_OPAQUE) {
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        pfi_relocate_string(self, value);
        break;
    case PF_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            relocate_member(self, type->fields[i].type, (uint8_t *)value + type->fields[i].offset);
        break;
    case PF_KIND_ARRAY:
        relocate_elements(self, type->element, value, type->count);
        break;
    case PF_KIND_LIST:
        relocate_list(self, value);
        break;
    case PF_KIND_MAP:
        relocate_map(self, value);
        break;
    case PF_KIND_ANY:
        if (any->private_kind == PF_ANY_STRING)
            pfi_relocate_string(self, &any->private_as.string);
        else if (any->private_kind == PF_ANY_LIST)
            relocate_list(self, &any->private_as.list);
        else if (any->private_kind == PF_ANY_MAP)
            relocate_map(self, &any->private_as.map);
        break;
    default:
        break;
    }
}

void pfi_relocation_end(pfi_relocation *self) {
    for (size_t i = 0; i < self->imported.count; i++)
        pfi_string_release(&self->imported.items[i]);
    if (self->heap)
        PFI_ARRAY_FREE(self->heap->allocator, &self->imported);
}
