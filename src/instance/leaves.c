/* Walking, naming, comparing and writing a component's leaves. */
#include "instance/leaves.h"

#include "base/path.h"

static bool is_stored(const pfi_field *field) {
    return !(field->flags & PF_FIELD_TRANSIENT) && field->type->kind != PFI_KIND_POINTER;
}

static pf_status walk(pfi_leaf *leaf, const pfi_type *type, uint32_t offset, uint32_t depth,
                      pfi_leaf_visitor visit, void *context) {
    for (uint32_t i = 0; type->size && i < type->field_count; i++) {
        const pfi_field *field = leaf->path[depth] = &type->fields[i];
        if (!is_stored(field))
            continue;
        leaf->type = field->type;
        leaf->offset = offset + field->offset;
        leaf->depth = depth + 1;
        PFI_TRY(field->type->kind == PFI_KIND_STRUCT
                    ? walk(leaf, field->type, leaf->offset, depth + 1, visit, context)
                    : visit(context, leaf));
    }
    return PF_OK;
}

pf_status pfi_each_leaf(const pfi_type *component, pfi_leaf_visitor visit, void *context) {
    pfi_leaf leaf;
    leaf.component = component;
    return walk(&leaf, component, 0, 0, visit, context);
}

char *pfi_leaf_path(pfi_arena *arena, const pfi_leaf *leaf) {
    size_t size = leaf->component->name.text.length + 1;
    for (uint32_t i = 0; i < leaf->depth; i++)
        size += leaf->path[i]->name.text.length + 1;
    char *path = pfi_arena_allocate(arena, size, 2);
    if (!path)
        return NULL;
    char *end = path + pfi_path_escape(leaf->component->name.text, path);
    for (uint32_t i = 0; i < leaf->depth; i++) {
        *end++ = '.';
        end += pfi_path_escape(leaf->path[i]->name.text, end);
    }
    return path;
}

static bool field_differs(const pfi_ref_rule *rule, const pfi_field *field, const uint8_t *value,
                          const uint8_t *base) {
    if (!is_stored(field))
        return false;
    if (field->type->kind == PFI_KIND_STRUCT)
        return pfi_leaves_differ(rule, field->type, value + field->offset, base + field->offset);
    return !pfi_value_matches(rule, field->type, value + field->offset, base + field->offset);
}

bool pfi_leaves_differ(const pfi_ref_rule *rule, const pfi_type *type, const void *value,
                       const void *base) {
    for (uint32_t i = 0; type->size && i < type->field_count; i++)
        if (field_differs(rule, &type->fields[i], value, base))
            return true;
    return false;
}

pf_status pfi_encode_changes(const pfi_encoder *encoder, const pfi_ref_rule *rule,
                             const pfi_type *type, const void *value, const void *base) {
    uint32_t count = 0;
    for (uint32_t i = 0; type->size && i < type->field_count; i++)
        count += field_differs(rule, &type->fields[i], value, base);
    msgpack_pack_map(&encoder->writer->packer, count);
    for (const pfi_field *field = type->fields; count; field++) {
        if (!field_differs(rule, field, value, base))
            continue;
        const uint8_t *part = (const uint8_t *)value + field->offset;
        count--;
        pfi_write_text(encoder->writer, field->name.text);
        PFI_TRY(field->type->kind == PFI_KIND_STRUCT
                    ? pfi_encode_changes(encoder, rule, field->type, part,
                                         (const uint8_t *)base + field->offset)
                    : pfi_encode(encoder, field->type, part));
    }
    return encoder->writer->status;
}
