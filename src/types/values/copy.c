/* Deep copies, field by field. Each function here writes raw memory, and when it fails has
 * released what it wrote. */
#include "types/values/internal.h"

#define SPARE_ALIGNMENT 8U

/* What a value inherits from those around it. */
typedef struct setting {
    bool keep;
    uint8_t depth;
} setting;

static pf_status copy_value(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                            setting around);

/* The usual sizes become single moves, with no call. */
PFI_INLINE void copy_bytes(void *to, const void *from, uint32_t size) {
    switch (size) {
    case 4:
        memcpy(to, from, 4);
        break;
    case 8:
        memcpy(to, from, 8);
        break;
    case 12:
        memcpy(to, from, 12);
        break;
    case 16:
        memcpy(to, from, 16);
        break;
    default:
        memcpy(to, from, size);
    }
}

PFI_INLINE pf_status copy_member(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                                 setting around) {
    if (type->holds || type->kind == PF_KIND_STRUCT)
        return copy_value(copy, type, to, from, around);
    copy_bytes(to, from, type->size);
    return PF_OK;
}

PFI_INLINE pf_object map_reference(const pfi_copy *copy, pf_object reference, bool keep) {
    return reference.id && copy->map ? copy->map(copy->context, reference, keep) : reference;
}

static pf_status reset_field(pfi_copy *copy, const pfi_type *owner, const pfi_field *field,
                             void *to) {
    const uint8_t *standard = pfi_value_default(copy->heap, owner);
    if (!standard)
        return pfi_value_init(copy->heap, field->type, to);
    /* The owner's default stands as it is, even in the transient fields of a struct inside it. */
    copy->reset_transients = false;
    pf_status status = copy_member(copy, field->type, to, standard + field->offset, (setting){0});
    copy->reset_transients = true;
    return status;
}

static pf_status copy_struct(pfi_copy *copy, const pfi_type *type, uint8_t *to,
                             const uint8_t *from, bool keep) {
    const pfi_field *end = type->fields + type->field_count;
    for (const pfi_field *field = type->fields; field != end; field++) {
        pf_status status =
            (field->flags & PF_FIELD_TRANSIENT) && copy->reset_transients
                ? reset_field(copy, type, field, to + field->offset)
                : copy_member(copy, field->type, to + field->offset, from + field->offset,
                              (setting){.keep = keep || (field->flags & PF_FIELD_KEEP)});
        if (PFI_UNLIKELY(status != PF_OK)) {
            for (const pfi_field *done = type->fields; done != field; done++)
                pfi_value_release(copy->heap, done->type, to + done->offset);
            return status;
        }
    }
    for (uint32_t i = 0; i < type->gap_count; i++)
        memcpy(to + type->gaps[i].offset, from + type->gaps[i].offset, type->gaps[i].size);
    return PF_OK;
}

static pf_status copy_elements(pfi_copy *copy, const pfi_type *element, uint8_t *to,
                               const uint8_t *from, size_t count, setting around) {
    size_t size = element->size;
    if (!element->holds) {
        memcpy(to, from, count * size);
        return PF_OK;
    }
    for (size_t i = 0; i < count; i++) {
        pf_status status = copy_value(copy, element, to + i * size, from + i * size, around);
        if (PFI_UNLIKELY(status != PF_OK)) {
            for (size_t done = 0; done < i; done++)
                pfi_value_release(copy->heap, element, to + done * size);
            return status;
        }
    }
    return PF_OK;
}

/* Never zero, so that a block of empty structs still has an address inside the spare bytes. */
static size_t spare_rounded(size_t size) {
    return size ? pfi_align(size, SPARE_ALIGNMENT) : SPARE_ALIGNMENT;
}

static void *take_spare(pfi_copy *copy, size_t size, size_t alignment) {
    size_t padding = (size_t)(0 - (uintptr_t)copy->spare) & (alignment - 1);
    size_t taken = padding + spare_rounded(size);
    if (taken > copy->spare_size)
        return NULL;
    uint8_t *block = copy->spare + padding;
    copy->spare += taken;
    copy->spare_size -= taken;
    return block;
}

static size_t entry_alignment(const pfi_type *type) {
    return type->key->alignment > type->element->alignment ? type->key->alignment
                                                           : type->element->alignment;
}

/* A small map in spare bytes takes no more room than its entries do. */
static size_t spare_map_size(const pfi_type *type, size_t count) {
    uint8_t order = pfi_order_for(count);
    return order > PFI_SMALL_MAP_ORDER ? (size_t)pfi_map_block_size(type, order)
                                       : count * type->entry_size;
}

static pf_status copy_list(pfi_copy *copy, const pfi_type *element, pf_list *to,
                           const pf_list *from, setting around) {
    if (PFI_UNLIKELY(from->private_type != element))
        PFI_TRY(pfi_list_check(from, element));
    size_t count = from->private_count;
    pf_list list = {.private_type = element, .private_depth = around.depth};
    if (count) {
        list.private_items = take_spare(copy, count * element->size, element->alignment);
        if (!list.private_items)
            PFI_TRY(pfi_list_allocate(copy->heap, &list, pfi_order_for(count)));
        pf_status status =
            copy_elements(copy, element, list.private_items, from->private_items, count, around);
        if (PFI_UNLIKELY(status != PF_OK)) {
            pfi_list_clear(copy->heap, &list);
            return status;
        }
        list.private_count = from->private_count;
    }
    *to = list;
    return PF_OK;
}

static pf_status copy_entry(pfi_copy *copy, pf_map *map, const uint8_t *from, setting around) {
    const pfi_type *type = map->private_type;
    uint8_t *key = pfi_map_entry_at(map, pfi_map_end(map));
    uint8_t *value = key + type->value_offset;
    PFI_TRY(copy_member(copy, type->key, key, from, around));
    bool remapped = copy->map && (type->key->holds & PFI_HOLDS_REFS);
    if (remapped && pfi_key_null(type->key, key)) {
        pfi_warn(copy->log, PF_ERROR_NOT_FOUND, (pfi_place){0},
                 "dropped an entry of a %s, because its key became null", type->name.text.data);
        return PF_OK;
    }
    pf_status status = copy_member(copy, type->element, value, from + type->value_offset, around);
    if (PFI_UNLIKELY(status != PF_OK)) {
        pfi_value_release(copy->heap, type->key, key);
        return status;
    }
    /* Keys that differed only in their references may have become one. The later value wins. */
    void *earlier = remapped ? pfi_map_find(map, key) : NULL;
    if (PFI_UNLIKELY(earlier)) {
        pfi_value_release(copy->heap, type->key, key);
        pfi_value_release(copy->heap, type->element, earlier);
        memcpy(earlier, value, type->element->size);
    } else {
        pfi_map_commit(map);
    }
    return PF_OK;
}

static pf_status copy_entries(pfi_copy *copy, pf_map *map, const pf_map *from, setting around) {
    const pfi_type *type = map->private_type;
    size_t count = from->private_count;
    map->private_entries = take_spare(copy, spare_map_size(type, count), entry_alignment(type));
    uint8_t order = pfi_order_for(count);
    if (!map->private_entries) {
        PFI_TRY(pfi_block_allocate(copy->heap, order, pfi_map_block_size(type, order),
                                   &map->private_entries));
        map->private_owned = true;
    }
    map->private_order = order;
    if (!type->key->holds && !type->element->holds && pfi_map_end(from) == count) {
        memcpy(map->private_entries, from->private_entries, count * type->entry_size);
        map->private_count = from->private_count;
        pfi_map_start(map);
        return PF_OK;
    }
    pfi_map_start(map);
    size_t position = 0;
    for (const uint8_t *entry; (entry = pfi_map_step(from, &position));)
        PFI_TRY(copy_entry(copy, map, entry, around));
    return PF_OK;
}

static pf_status copy_map(pfi_copy *copy, const pfi_type *type, pf_map *to, const pf_map *from,
                          setting around) {
    if (PFI_UNLIKELY(from->private_type != type)) {
        PFI_TRY(pfi_map_check(from, type));
        /* The source may have enum keys that are newer than the declared descriptor. */
        type = pfi_map_type_newest(copy->heap, type);
    }
    *to = (pf_map){.private_type = type, .private_depth = around.depth};
    if (from->private_count == 0)
        return PF_OK;
    pf_status status = copy_entries(copy, to, from, around);
    if (PFI_UNLIKELY(status != PF_OK || to->private_count == 0))
        pfi_map_clear(copy->heap, to);
    return status;
}

static pf_status copy_any(pfi_copy *copy, const pfi_type *type, pf_any *to, const pf_any *from,
                          setting around) {
    *to = *from;
    to->private_depth = around.depth;
    setting inside = {around.keep, (uint8_t)(around.depth + 1)};
    switch (from->private_kind) {
    case PF_ANY_STRING:
        return pfi_string_copy(copy->heap, copy->pinned, from->private_as.string,
                               &to->private_as.string);
    case PF_ANY_REF:
        to->private_as.object = map_reference(copy, from->private_as.object, around.keep);
        if (!to->private_as.object.id)
            to->private_kind = PF_ANY_NULL;
        return PF_OK;
    case PF_ANY_LIST:
        PFI_TRY(pfi_any_check_depth(around.depth));
        return copy_list(copy, type, &to->private_as.list, &from->private_as.list, inside);
    case PF_ANY_MAP:
        PFI_TRY(pfi_any_check_depth(around.depth));
        return copy_map(copy, type->element, &to->private_as.map, &from->private_as.map, inside);
    default:
        return PF_OK;
    }
}

static pf_status copy_value(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                            setting around) {
    switch (type->kind) {
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return pfi_string_copy(copy->heap, copy->pinned, *(const pf_string *)from, to);
    case PF_KIND_COMPONENT_REF:
        *(pf_component_ref *)to = *(const pf_component_ref *)from;
        /* fall through */
    case PF_KIND_REF:
        *(pf_object *)to = map_reference(copy, *(const pf_object *)from, around.keep);
        return PF_OK;
    case PF_KIND_STRUCT:
        return type->size ? copy_struct(copy, type, to, from, around.keep) : PF_OK;
    case PF_KIND_ARRAY:
        return copy_elements(copy, type->element, to, from, type->count, around);
    case PF_KIND_LIST:
        return copy_list(copy, type->element, to, from, around);
    case PF_KIND_MAP:
        return copy_map(copy, type, to, from, around);
    case PF_KIND_ANY:
        return copy_any(copy, type, to, from, around);
    default:
        copy_bytes(to, from, type->size);
        return PF_OK;
    }
}

/* A failed copy is zeroed, so that a caller may release it without harm. */
PFI_INLINE pf_status copy_or_zero(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                                  setting around) {
    pf_status status = copy_value(copy, type, to, from, around);
    if (PFI_UNLIKELY(status != PF_OK))
        memset(to, 0, type->size);
    return status;
}

pf_status pfi_value_copy(pfi_copy *copy, const pfi_type *type, void *to, const void *from,
                         bool keep) {
    return copy_or_zero(copy, type, to, from, (setting){.keep = keep});
}

pf_status pfi_any_copy(pfi_copy *copy, const pfi_type *type, pf_any *to, const pf_any *from,
                       uint8_t depth) {
    return copy_or_zero(copy, type, to, from, (setting){.depth = depth});
}

static size_t spare_padded(size_t size, size_t alignment) {
    return spare_rounded(size) + (alignment > SPARE_ALIGNMENT ? alignment - SPARE_ALIGNMENT : 0);
}

static pf_status add_spare_size(void *context, pf_kind kind, void *part) {
    size_t *total = context;
    const pf_list *list = part;
    const pf_map *map = part;
    if (kind == PF_KIND_LIST && list->private_count)
        *total += spare_padded((size_t)list->private_count * list->private_type->size,
                               list->private_type->alignment);
    if (kind == PF_KIND_MAP && map->private_count)
        *total += spare_padded(spare_map_size(map->private_type, map->private_count),
                               entry_alignment(map->private_type));
    return PF_OK;
}

size_t pfi_value_spare_size(const pfi_type *type, const void *value) {
    size_t total = 0;
    if (type->holds & PFI_HOLDS_CONTAINERS)
        pfi_value_visit(type, (void *)value, add_spare_size, &total);
    return total;
}
