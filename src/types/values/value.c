/* Defaults, and the walks that release and visit a value. A walk goes by a container's
 * own type, which is the one that its block was laid out for. */
#include "types/values/internal.h"

bool pfi_type_laid_out_alike(const pfi_type *a, const pfi_type *b) {
    if (a->id != b->id || a->kind != b->kind || a->size != b->size)
        return false;
    if (a->size == 0)
        return true;
    if (a->field_count != b->field_count)
        return false;
    for (uint32_t i = 0; i < a->field_count; i++)
        if (a->fields[i].offset != b->fields[i].offset ||
            !pfi_type_same(a->fields[i].type, b->fields[i].type))
            return false;
    /* A container field knows its own type, and is checked when it is reached. */
    return a->kind != PF_KIND_ARRAY || pfi_type_same(a->element, b->element);
}

const void *pfi_value_default(const pfi_heap *heap, const pfi_type *type) {
    const pfi_schema *schema = heap->schema;
    const pfi_type *current = schema ? pfi_schema_type(schema, type->id) : NULL;
    return current && pfi_type_same(current, type) ? schema->defaults[type->id] : NULL;
}

/* Fills zeroed memory, for a type whose default the schema does not have. */
static pf_status init_parts(pfi_heap *heap, const pfi_type *type, uint8_t *value) {
    switch (type->kind) {
    case PF_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            PFI_TRY(pfi_value_init(heap, type->fields[i].type, value + type->fields[i].offset));
        break;
    case PF_KIND_ARRAY:
        for (size_t i = 0; i < type->count; i++)
            PFI_TRY(pfi_value_init(heap, type->element, value + i * type->element->size));
        break;
    case PF_KIND_VECTOR:
        if (type->id == PF_QUAT)
            ((pf_quat *)(void *)value)->w = 1;
        break;
    case PF_KIND_ENUM:
        if (type->value_count)
            *(int32_t *)(void *)value = type->values[0].value;
        break;
    case PF_KIND_LIST:
        ((pf_list *)(void *)value)->private_type = type->element;
        break;
    case PF_KIND_MAP:
        ((pf_map *)(void *)value)->private_type = type;
        break;
    default:
        break;
    }
    return PF_OK;
}

pf_status pfi_value_init(pfi_heap *heap, const pfi_type *type, void *value) {
    if (type->size == 0)
        return PF_OK;
    const void *standard = pfi_value_default(heap, type);
    if (standard && !(type->holds & PFI_HOLDS_MEMORY)) {
        memcpy(value, standard, type->size);
        return PF_OK;
    }
    memset(value, 0, type->size);
    if (standard)
        return pfi_value_copy(&(pfi_copy){.heap = heap}, type, value, standard, false);
    pf_status status = init_parts(heap, type, value);
    if (status != PF_OK)
        pfi_value_release(heap, type, value);
    return status;
}

static bool has_parts(const pfi_type *type) {
    return type->holds & (PFI_HOLDS_REFS | PFI_HOLDS_MEMORY);
}

static pf_status visit_elements(const pfi_type *element, uint8_t *items, size_t count,
                                pfi_visitor visit, void *context) {
    for (size_t i = 0; i < count && has_parts(element); i++)
        PFI_TRY(pfi_value_visit(element, items + i * element->size, visit, context));
    return PF_OK;
}

static pf_status visit_list(pf_list *list, pfi_visitor visit, void *context) {
    PFI_TRY(visit_elements(list->private_type, list->private_items, list->private_count, visit,
                           context));
    return visit(context, PF_KIND_LIST, list);
}

static pf_status visit_map(pf_map *map, pfi_visitor visit, void *context) {
    const pfi_type *type = map->private_type;
    size_t position = 0;
    for (uint8_t *entry; (entry = pfi_map_step(map, &position));) {
        PFI_TRY(pfi_value_visit(type->key, entry, visit, context));
        PFI_TRY(pfi_value_visit(type->element, entry + type->value_offset, visit, context));
    }
    return visit(context, PF_KIND_MAP, map);
}

static pf_status visit_any(pf_any *any, pfi_visitor visit, void *context) {
    switch (any->private_kind) {
    case PF_ANY_STRING:
        return visit(context, PF_KIND_STRING, &any->private_as.string);
    case PF_ANY_REF:
        return visit(context, PF_KIND_REF, &any->private_as.object);
    case PF_ANY_LIST:
        return visit_list(&any->private_as.list, visit, context);
    case PF_ANY_MAP:
        return visit_map(&any->private_as.map, visit, context);
    default:
        return PF_OK;
    }
}

pf_status pfi_value_visit(const pfi_type *type, void *value, pfi_visitor visit, void *context) {
    if (!has_parts(type))
        return PF_OK;
    switch (type->kind) {
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return visit(context, PF_KIND_STRING, value);
    case PF_KIND_REF:
    case PF_KIND_COMPONENT_REF:
        return visit(context, PF_KIND_REF, value);
    case PF_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            PFI_TRY(pfi_value_visit(type->fields[i].type,
                                    (uint8_t *)value + type->fields[i].offset, visit, context));
        return PF_OK;
    case PF_KIND_ARRAY:
        return visit_elements(type->element, value, type->count, visit, context);
    case PF_KIND_LIST:
        return visit_list(value, visit, context);
    case PF_KIND_MAP:
        return visit_map(value, visit, context);
    case PF_KIND_ANY:
        return visit_any(value, visit, context);
    default:
        return PF_OK;
    }
}
