/* Getting and setting a live object's fields by path. */
#include "world/runtime/runtime.h"

#include <prefab/fields.h>

pf_status pfi_field_start_find(pf_world *world, pf_object object, const char *path,
                               pfi_field_start *start) {
    *start = (pfi_field_start){0};
    PFI_TRY(pfi_world_check(world, object));
    if (!path)
        return PFI_FAIL_NULL("path");
    start->heap = pfi_world_heap(world);
    PFI_TRY(pfi_field_path_component(start->heap->schema, pfi_text_of(path),
                                     &start->component.type, &start->rest));
    start->component.value = pfi_world_require(world, object, start->component.type);
    return start->component.value ? PF_OK : pfi_failure();
}

pf_status pfi_field_blame(pf_status status, const char *path) {
    if (status != PF_OK)
        pfi_error_context("%.200s", path);
    return status;
}

static pf_status locate(pf_world *world, pf_object object, const char *path, pfi_located *at) {
    pfi_field_start start;
    PFI_TRY(pfi_field_start_find(world, object, path, &start));
    *at = start.component;
    return pfi_field_blame(pfi_field_path_find(at, start.rest), path);
}

void *pf_field(pf_world *world, pf_object object, const char *path, pf_type *type) {
    pfi_located at;
    if (locate(world, object, path, &at) != PF_OK)
        return NULL;
    if (type)
        *type = at.type->id;
    return at.value;
}

static pf_status convert(const pfi_schema *schema, pfi_located at, pf_type id, void *result) {
    if (at.type->id == id) {
        memmove(result, at.value, at.type->size);
        return PF_OK;
    }
    const pfi_type *wanted = pfi_schema_type(schema, id);
    if (!wanted)
        return pfi_fail_unknown_type_id(id);
    pf_value held = pf_default();
    if (pfi_type_is_number(at.type))
        held = pfi_number_read(at.type, at.value);
    else if (at.type->kind == PF_KIND_ANY)
        held = pf_any_get(at.value);
    if (!pfi_type_is_number(wanted) || !pfi_argument_is_number(held))
        return PFI_FAIL(PF_ERROR_TYPE, "the field is %s, not %s", at.type->name.text.data,
                        wanted->name.text.data);
    return pfi_number_write(wanted, result, held);
}

pf_status pf_field_get(pf_world *world, pf_object object, const char *path, pf_type type,
                       void *result) {
    if (!result)
        return PFI_FAIL_NULL("result");
    pfi_located at;
    PFI_TRY(locate(world, object, path, &at));
    return pfi_field_blame(convert(pfi_world_heap(world)->schema, at, type, result), path);
}

pf_status pf_field_set(pf_world *world, pf_object object, const char *path, pf_value value) {
    pfi_field_start start;
    PFI_TRY(pfi_field_start_find(world, object, path, &start));
    pf_transform room;
    value = pfi_complete_argument(value, &room);
    PFI_TRY(pfi_field_blame(pfi_world_assign(world, object, start.component, start.rest, value),
                            path));
    pfi_world_changed(world, object, start.component.type->id);
    return PF_OK;
}
