/* Copying one field of a query's objects to and from a packed array. */
#include "world/runtime/runtime.h"

#include <prefab/bulk.h>

static const pfi_type *innermost(const pfi_type *type) {
    while (type->kind == PF_KIND_ARRAY || type->kind == PF_KIND_VECTOR)
        type = type->element;
    return type;
}

static pf_status follow(const pfi_schema *schema, const char *path, pfi_bulk_field *field) {
    pfi_text rest;
    PFI_TRY(pfi_field_path_component(schema, pfi_text_of(path), &field->component, &rest));
    /* The component's default stands for every row. */
    uint8_t *start = (uint8_t *)schema->defaults[field->component->id];
    pfi_located at = {field->component, start, 0};
    while (rest.length && (at.type->kind == PF_KIND_STRUCT || innermost(at.type) != at.type)) {
        pfi_text segment;
        PFI_TRY(pfi_field_path_next(&rest, &segment));
        PFI_TRY(pfi_field_path_step(&at, segment));
    }
    field->type = at.type;
    field->element = innermost(at.type);
    if (!pfi_type_is_scalar(field->element) && field->element->kind != PF_KIND_REF)
        return PFI_FAIL(PF_ERROR_TYPE,
                        "an array takes numbers, bools, enums, refs and vectors, but not %s",
                        at.type->name.text.data);
    field->offset = (size_t)((uint8_t *)at.value - start);
    return pfi_field_path_find(&at, rest); /* a number has no parts, which this reports */
}

pf_status pfi_bulk_field_find(pf_world *world, const char *path, pfi_bulk_field *field) {
    if (!path)
        return PFI_FAIL_NULL("path");
    return pfi_field_blame(follow(pfi_world_heap(world)->schema, path, field), path);
}

typedef struct transfer {
    pf_query query;
    pfi_bulk_field field;
    size_t column;
} transfer;

static pf_status begin(transfer *self, pf_world *world, const pf_query_desc *desc,
                       const char *path, pf_type type) {
    PFI_TRY(pf_query_begin(&self->query, world, desc));
    PFI_TRY(pfi_bulk_field_find(world, path, &self->field));
    if (self->field.type->id != type)
        return PFI_FAIL(PF_ERROR_TYPE, "%.200s: the field is %s, and the array is not", path,
                        self->field.type->name.text.data);
    for (self->column = 0; self->column < self->query.private_type_count; self->column++)
        if (desc->types[self->column] == self->field.component->id)
            return PF_OK;
    return PFI_FAIL(PF_ERROR_ARGUMENT, "%.200s: %s is not among the query's types", path,
                    self->field.component->name.text.data);
}

typedef struct field_run {
    uint8_t *first;
    size_t stride, count;
} field_run;

PFI_INLINE field_run next_run(transfer *self) {
    if (!pf_query_next(&self->query))
        return (field_run){0};
    return (field_run){(uint8_t *)self->query.data[self->column] + self->field.offset,
                       self->query.stride[self->column], self->query.count};
}

/* Each row is a cache line of its own, and a run ends before the processor has learned its stride.
 * So the next run is fetched while this one is copied. */
PFI_INLINE size_t copy_sized(transfer *self, uint8_t *packed, size_t capacity, bool writing,
                             size_t size) {
    size_t done = 0;
    for (field_run run = next_run(self), ahead; run.count; done += run.count, run = ahead) {
        ahead = next_run(self);
        size_t room = done < capacity ? capacity - done : 0;
        for (size_t row = 0, count = run.count < room ? run.count : room; row < count; row++) {
            PFI_PREFETCH((const void *)((uintptr_t)ahead.first + row * ahead.stride));
            uint8_t *field = run.first + row * run.stride, *entry = packed + (done + row) * size;
            memcpy(writing ? field : entry, writing ? entry : field, size);
        }
    }
    return done;
}

/* Gives how many rows there are. A size that the compiler knows is a move, and any other a call.
 */
PFI_INLINE size_t copy_rows(transfer *self, uint8_t *packed, size_t capacity, bool writing) {
    switch (self->field.type->size) {
    case 1:
        return copy_sized(self, packed, capacity, writing, 1);
    case 2:
        return copy_sized(self, packed, capacity, writing, 2);
    case 4:
        return copy_sized(self, packed, capacity, writing, 4);
    case 8:
        return copy_sized(self, packed, capacity, writing, 8);
    case 12:
        return copy_sized(self, packed, capacity, writing, 12);
    case 16:
        return copy_sized(self, packed, capacity, writing, 16);
    default:
        return copy_sized(self, packed, capacity, writing, self->field.type->size);
    }
}

pf_status pf_bulk_objects(pf_world *world, const pf_query_desc *desc, pf_object *objects,
                          size_t capacity, size_t *count) {
    if (!count || (capacity && !objects))
        return PFI_FAIL_NULL(count ? "objects" : "count");
    pf_query query;
    PFI_TRY(pf_query_begin(&query, world, desc));
    size_t done = 0;
    for (; pf_query_next(&query); done += query.count)
        for (size_t row = 0; row < query.count && done + row < capacity; row++)
            objects[done + row] = pf_query_object(&query, row);
    *count = done;
    return PF_OK;
}

pf_status pf_bulk_read(pf_world *world, const pf_query_desc *desc, const char *path, pf_type type,
                       void *values, size_t capacity, size_t *count) {
    if (!count || (capacity && !values))
        return PFI_FAIL_NULL(count ? "values" : "count");
    transfer self;
    PFI_TRY(begin(&self, world, desc, path, type));
    *count = copy_rows(&self, values, capacity, false);
    return PF_OK;
}

static pf_status check_values(pf_world *world, const pfi_bulk_field *field, const uint8_t *values,
                              size_t count) {
    const pfi_type *element = field->element;
    size_t size = count * field->type->size;
    for (size_t at = 0; element->kind == PF_KIND_BOOL && at < size; at++)
        if (values[at] > 1)
            return PFI_FAIL(PF_ERROR_TYPE, "a bool is 0 or 1, not %d", values[at]);
    for (size_t at = 0; element->kind == PF_KIND_ENUM && at < size; at += sizeof(int32_t)) {
        int32_t number;
        memcpy(&number, values + at, sizeof number);
        if (!pfi_type_enum_numbered(element, number))
            return pfi_value_make(&world->heap, element, 0, pf_int(number), &number);
    }
    return PF_OK;
}

pf_status pf_bulk_write(pf_world *world, const pf_query_desc *desc, const char *path, pf_type type,
                        const void *values, size_t count) {
    PFI_TRY(pfi_world_check_unsealed(world));
    if (count && !values)
        return PFI_FAIL_NULL("values");
    transfer self;
    size_t matching;
    PFI_TRY(begin(&self, world, desc, path, type));
    PFI_TRY(pf_bulk_objects(world, desc, NULL, 0, &matching));
    if (matching != count)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%.200s: %zu objects match, but there are %zu values",
                        path, matching, count);
    PFI_TRY(pfi_field_blame(check_values(world, &self.field, values, count), path));

    pf_query again = self.query;
    (void)copy_rows(&self, (uint8_t *)values, count, true);
    pf_type component = self.field.component->id;
    while ((pfi_hooks_of(world, component)->kinds & PFI_HOOK_CHANGED) && pf_query_next(&again))
        for (size_t row = 0; row < again.count; row++)
            pfi_world_changed(world, pf_query_object(&again, row), component);
    return PF_OK;
}
