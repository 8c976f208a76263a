/* Checking that a registered struct's fields account for its bytes. */
#include "types/schema/builder.h"

#include <stdio.h>
#include <stdlib.h>

static int by_offset(const void *first, const void *second) {
    const pfi_field *a = first, *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->type->size > b->type->size) - (a->type->size < b->type->size);
}

/* The alignment of opaque bytes is not known, so they get the most that their size allows. */
static size_t likely_alignment(const pfi_type *type, size_t limit) {
    if (type->kind != PF_KIND_OPAQUE)
        return type->alignment;
    size_t alignment = 1;
    while (alignment < limit && type->size % (alignment * 2) == 0)
        alignment *= 2;
    return alignment;
}

static pf_status check_field(const pfi_definition *definition, const pfi_member *member,
                             const pfi_type *type, size_t alignment) {
    if (member->offset > definition->size || member->size > definition->size - member->offset)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "its %zu bytes at offset %zu pass the end of the struct's %zu",
                        member->size, member->offset, definition->size);
    if (member->offset % type->alignment != 0 || type->alignment > alignment)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "'%.*s' needs an alignment of %lu, but it is at offset %zu of a struct "
                        "aligned to %zu",
                        PFI_SHOW(type->name.text), (unsigned long)type->alignment, member->offset,
                        alignment);
    return PF_OK;
}

static pf_status fail_undescribed(const pfi_type *type, size_t start, size_t end) {
    char bytes[32] = "byte";
    if (end - start > 1)
        snprintf(bytes, sizeof bytes, "%zu bytes", end - start);
    return PFI_FAIL(PF_ERROR_ARGUMENT,
                    "no field of '%.*s' describes the %s at offset %zu; add the field, or "
                    "declare it with PF_OPAQUE",
                    PFI_SHOW(type->name.text), bytes, start);
}

/* Whether the bytes from `end` to `offset` are padding for some alignment up to `limit`. */
static bool is_padding(size_t end, size_t offset, size_t limit) {
    for (size_t alignment = 1; alignment <= limit; alignment *= 2)
        if (pfi_align(end, alignment) == offset)
            return true;
    return false;
}

/* For bytes between fields that look like padding. `gaps` has room. */
static pf_status check_gap(const pfi_definition *definition, pfi_type *type, pfi_gap *gaps,
                           size_t start, size_t end) {
    const uint8_t *members = definition->member_bytes;
    if (!members && start < end)
        gaps[type->gap_count++] = (pfi_gap){(uint32_t)start, (uint32_t)(end - start)};
    if (!members)
        return PF_OK;
    while (start < end && !members[start])
        start++;
    while (start < end && !members[end - 1])
        end--;
    return start < end ? fail_undescribed(type, start, end) : PF_OK;
}

static pf_status check_coverage(const pfi_definition *definition, pfi_type *type,
                                const pfi_field *sorted, pfi_gap *gaps) {
    size_t natural = 1, end = 0;
    for (uint32_t i = 0; i < type->field_count; i++)
        if (natural < sorted[i].type->alignment)
            natural = sorted[i].type->alignment;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &sorted[i];
        if (field->offset < end)
            return PFI_FAIL(PF_ERROR_ARGUMENT,
                            "the fields '%.*s' and '%.*s' of '%.*s' overlap at offset %lu",
                            PFI_SHOW(field[-1].name.text), PFI_SHOW(field->name.text),
                            PFI_SHOW(type->name.text), (unsigned long)field->offset);
        /* A struct that is aligned beyond its fields' types may owe that to _Alignas on any. */
        bool aligned_by_hand =
            type->alignment > natural && pfi_align(end, type->alignment) == field->offset;
        if (!aligned_by_hand &&
            !is_padding(end, field->offset, likely_alignment(field->type, type->alignment)))
            return fail_undescribed(type, end, field->offset);
        PFI_TRY(check_gap(definition, type, gaps, end, field->offset));
        end = (size_t)field->offset + field->type->size;
    }
    return pfi_align(end, type->alignment) < type->size
               ? fail_undescribed(type, end, type->size)
               : check_gap(definition, type, gaps, end, type->size);
}

/* What C would give a struct of these fields. */
static size_t default_alignment(const pfi_type *type, size_t size) {
    size_t alignment = 1;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        size_t needed = likely_alignment(field->type, PFI_MAX_ALIGNMENT);
        while (field->type->kind == PF_KIND_OPAQUE && (field->offset | size) % needed != 0)
            needed /= 2;
        if (alignment < needed)
            alignment = needed;
    }
    return alignment;
}

pf_status pfi_check_struct_bytes(pfi_arena *scratch, const pfi_definition *definition,
                                 pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    size_t alignment =
        definition->alignment ? definition->alignment : default_alignment(type, definition->size);
    if (alignment > PFI_MAX_ALIGNMENT || pfi_bit_count(alignment) != 1)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the alignment of '%.*s' is %zu, which is not a power of two up to %d",
                        PFI_SHOW(type->name.text), alignment, PFI_MAX_ALIGNMENT);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        pf_status status =
            check_field(definition, &definition->members[i], field->type, alignment);
        if (status != PF_OK) {
            pfi_error_in_field(&type->name, &field->name, (pfi_place){0});
            return status;
        }
    }
    if (definition->size % alignment != 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the size of '%.*s' is %zu, which is no multiple of its alignment of %zu",
                        PFI_SHOW(type->name.text), definition->size, alignment);
    type->size = (uint32_t)definition->size;
    type->alignment = (uint32_t)alignment;

    pfi_field *sorted = pfi_arena_allocate(scratch, type->field_count, sizeof *sorted);
    pfi_gap *gaps = pfi_arena_allocate(&descriptor->arena, type->field_count + 1, sizeof *gaps);
    type->gaps = gaps;
    if (!sorted || !gaps)
        return PF_ERROR_MEMORY;
    memcpy(sorted, type->fields, type->field_count * sizeof *sorted);
    qsort(sorted, type->field_count, sizeof *sorted, by_offset);
    return check_coverage(definition, type, sorted, gaps);
}
