/* What counts as a world's state. The checksum and the comparison of worlds both go by this. */
#ifndef PFI_CHECKSUM_H
#define PFI_CHECKSUM_H

#include "world/runtime/runtime.h"

PFI_INLINE bool pfi_field_counts(const pfi_field *field) {
    const pfi_type *type = field->type;
    while (type->kind == PF_KIND_ARRAY)
        type = type->element;
    return !(field->flags & PF_FIELD_TRANSIENT) && type->kind != PF_KIND_POINTER &&
           type->kind != PF_KIND_OPAQUE;
}

/* What two types must share for their values to be equal, their parts aside. */
PFI_INLINE uint64_t pfi_type_form(const pfi_type *type) {
    return (uint64_t)(pfi_type_is_number(type) ? type->size : type->count) << 8 | type->kind;
}

/* Of a boolean, a number or an enum. Processors give NaNs different signs and payloads, so every
 * NaN is all ones. */
uint64_t pfi_scalar_bits(const pfi_type *type, const void *value);
/* The same for an `any` that is null, a boolean or a number. */
uint64_t pfi_any_bits(const pf_any *any);

/* A handle, alive or not, with its generation counted from the world's mark. */
PFI_INLINE uint64_t pfi_unmarked(const pf_world *world, pf_object object) {
    return object.id ? object.id - ((uint64_t)world->mark << 32) : 0;
}

/* After a reload a container's own type has the former names, so it goes by the declared one. But
 * a struct copy can leave a container of any type in a field, and then only its own is safe. */
PFI_INLINE const pfi_type *pfi_list_element_type(const pf_list *list, const pfi_type *declared) {
    return !list->private_count || pfi_type_same(list->private_type, declared)
               ? declared
               : list->private_type;
}

PFI_INLINE const pfi_type *pfi_map_entries_type(const pf_map *map, const pfi_type *declared) {
    return !map->private_count || pfi_map_type_same(map->private_type, declared)
               ? declared
               : map->private_type;
}

/* The same for the type of a component or an instruction. */
PFI_INLINE const pfi_type *pfi_newest_type(const pfi_schema *schema, const pfi_type *type) {
    const pfi_type *newest = pfi_schema_type(schema, type->id);
    return newest && pfi_type_same(newest, type) ? newest : type;
}

/* Of a component_ref's type; empty if there is no such type. */
PFI_INLINE pfi_text pfi_type_name_of(const pfi_schema *schema, pf_type id) {
    const pfi_type *type = pfi_schema_type(schema, id);
    return type ? type->name.text : pfi_text_of("");
}

/* As precise as the delay was given, so that the clock's own value has no part in it. */
PFI_INLINE float pfi_time_left(const pfi_scheduled *instruction) {
    return (float)((instruction->delay.earliest + instruction->delay.latest) / 2);
}

/* The lanes of a page whose objects are alive and not hidden. */
PFI_INLINE uint64_t pfi_shown_lanes(const pfi_page *page) {
    const pfi_chunk *chunk = page->chunk;
    return (chunk->shift || !chunk->live ? chunk->live : UINT64_MAX) & ~page->dead & ~page->hidden;
}

#endif
