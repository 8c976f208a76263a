/* Walking, naming, comparing and writing a component's fields. */
#include "instance/diff/diff.h"

static bool is_stored(const pfi_field *field) {
    return !(field->flags & PF_FIELD_TRANSIENT) && field->type->kind != PF_KIND_POINTER;
}

static pf_status walk(pfi_flat_field *flat, const pfi_type *type, uint32_t offset, uint32_t flags,
                      uint32_t depth, pfi_field_visitor visit, void *context) {
    for (uint32_t i = 0; type->size && i < type->field_count; i++) {
        const pfi_field *field = flat->path[depth] = &type->fields[i];
        if (!is_stored(field))
            continue;
        flat->type = field->type;
        flat->offset = offset + field->offset;
        flat->flags = flags | field->flags;
        flat->depth = depth + 1;
        PFI_TRY(field->type->kind == PF_KIND_STRUCT
                    ? walk(flat, field->type, flat->offset, flat->flags, depth + 1, visit, context)
                    : visit(context, flat));
    }
    return PF_OK;
}

pf_status pfi_each_field(const pfi_type *component, pfi_field_visitor visit, void *context) {
    pfi_flat_field flat;
    flat.component = component;
    return walk(&flat, component, 0, 0, 0, visit, context);
}

char *pfi_flat_field_path(pfi_arena *arena, const pfi_flat_field *flat) {
    size_t size = flat->component->name.text.length + 1;
    for (uint32_t i = 0; i < flat->depth; i++)
        size += flat->path[i]->name.text.length + 1;
    char *path = pfi_arena_allocate(arena, size, 2);
    if (!path)
        return NULL;
    char *end = path + pfi_path_escape(flat->component->name.text, path);
    for (uint32_t i = 0; i < flat->depth; i++) {
        *end++ = '.';
        end += pfi_path_escape(flat->path[i]->name.text, end);
    }
    return path;
}

/* `offset` and `flags` are those of the struct that has the field. */
static bool takes_any(const pfi_field_filter *filter, const pfi_field *field, uint32_t offset,
                      uint32_t flags) {
    const pfi_type *type = field->type;
    if (!is_stored(field))
        return false;
    offset += field->offset;
    flags |= field->flags;
    if (type->kind != PF_KIND_STRUCT)
        return filter->takes(filter->context, type, offset, flags);
    for (uint32_t i = 0; type->size && i < type->field_count; i++)
        if (takes_any(filter, &type->fields[i], offset, flags))
            return true;
    return false;
}

bool pfi_any_field(const pfi_field_filter *filter, const pfi_type *component) {
    return takes_any(filter, &(pfi_field){.type = component}, 0, 0);
}

static pf_status encode(const pfi_encoder *encoder, const pfi_field_filter *filter,
                        const pfi_type *type, const uint8_t *component, uint32_t offset,
                        uint32_t flags) {
    pfi_growing_map map = pfi_write_map_begin(encoder->writer);
    for (uint32_t i = 0; type->size && i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (!takes_any(filter, field, offset, flags))
            continue;
        map.count++;
        pfi_write_text(encoder->writer, field->name.text);
        PFI_TRY(field->type->kind == PF_KIND_STRUCT
                    ? encode(encoder, filter, field->type, component, offset + field->offset,
                             flags | field->flags)
                    : pfi_encode(encoder, field->type, component + offset + field->offset));
    }
    pfi_write_map_end(encoder->writer, map);
    return encoder->writer->status;
}

pf_status pfi_encode_fields(const pfi_encoder *encoder, const pfi_field_filter *filter,
                            const pfi_type *component, const void *value) {
    return encode(encoder, filter, component, value, 0, 0);
}
