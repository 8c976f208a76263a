/* Packing a value as MessagePack, by its descriptor. */
#include "codec/codec.h"

static pf_status encode_other(const pfi_encoder *encoder, const pfi_type *type, const void *value,
                              bool keep);

/* The kinds that most fields are take no call. */
PFI_INLINE pf_status encode(const pfi_encoder *encoder, const pfi_type *type, const void *value,
                            bool keep) {
    pfi_writer *writer = encoder->writer;
    if (type->kind == PF_KIND_VECTOR) {
        msgpack_pack_array(PFI_PACKER(writer), type->count);
        for (uint32_t i = 0; i < type->count; i++)
            pfi_write_single(writer, (const float *)value + i);
    } else if (type->id == PF_F32) {
        pfi_write_single(writer, value);
    } else if (type->id == PF_I32) {
        msgpack_pack_int32(PFI_PACKER(writer), *(const int32_t *)value);
    } else {
        return encode_other(encoder, type, value, keep);
    }
    return PF_OK;
}

static void encode_enum(pfi_writer *writer, const pfi_type *type, int32_t number) {
    const pfi_enum_value *named = pfi_type_enum_numbered(type, number);
    if (named)
        pfi_write_text(writer, named->name.text);
    else
        msgpack_pack_int32(&writer->packer, number);
}

static void encode_pointer(const pfi_encoder *encoder, const void *value) {
    void *pointer;
    memcpy(&pointer, value, sizeof pointer);
    if (encoder->in_process)
        msgpack_pack_uint64(&encoder->writer->packer, (uintptr_t)pointer);
    else
        msgpack_pack_nil(&encoder->writer->packer);
}

static pf_status encode_target(const pfi_encoder *encoder, pf_object reference, bool keep) {
    if (reference.id != 0 && encoder->write_ref)
        return encoder->write_ref(encoder->context, encoder->writer, reference, keep);
    msgpack_pack_nil(&encoder->writer->packer);
    return PF_OK;
}

/* An `any` has even a null reference in an extension, as nil is another of its values. */
static pf_status encode_extension(const pfi_encoder *encoder, pf_object reference, bool keep,
                                  bool in_any) {
    pfi_writer *writer = encoder->writer;
    size_t start = writer->bytes.count;
    PFI_TRY(encode_target(encoder, reference, keep));
    PFI_TRY(writer->status);
    if (in_any || (uint8_t)writer->bytes.items[start] != PFI_PACKED_NIL)
        pfi_write_extension_end(writer, start, PFI_EXTENSION_REF);
    return writer->status;
}

static pf_status encode_ref(const pfi_encoder *encoder, pf_object reference, bool keep) {
    return encoder->in_save ? encode_extension(encoder, reference, keep, false)
                            : encode_target(encoder, reference, keep);
}

static pf_status encode_component_ref(const pfi_encoder *encoder,
                                      const pf_component_ref *reference, bool keep) {
    msgpack_packer *packer = &encoder->writer->packer;
    if (reference->object.id == 0 && (reference->type == 0 || !encoder->in_process))
        return encode_ref(encoder, reference->object, keep);
    msgpack_pack_array(packer, 2);
    PFI_TRY(encode_ref(encoder, reference->object, keep));
    /* Programs write this field directly, so it may hold any number. */
    const pfi_type *type = pfi_schema_type(encoder->schema, reference->type);
    if (type && type->kind == PF_KIND_STRUCT)
        pfi_write_text(encoder->writer, type->name.text);
    else if (encoder->in_process)
        msgpack_pack_uint32(packer, reference->type);
    else
        msgpack_pack_nil(packer);
    return PF_OK;
}

static bool is_written(const pfi_encoder *encoder, const pfi_field *field) {
    return !(field->flags & PF_FIELD_TRANSIENT) &&
           (encoder->in_process || field->type->kind != PF_KIND_POINTER);
}

static void encode_gaps(const pfi_encoder *encoder, const pfi_type *type, const uint8_t *value) {
    msgpack_packer *packer = PFI_PACKER(encoder->writer);
    msgpack_pack_nil(packer);
    msgpack_pack_array(packer, type->gap_count);
    for (const pfi_gap *gap = type->gaps; gap < type->gaps + type->gap_count; gap++) {
        msgpack_pack_bin(packer, gap->size);
        msgpack_pack_bin_body(packer, value + gap->offset, gap->size);
    }
}

static pf_status encode_struct(const pfi_encoder *encoder, const pfi_type *type,
                               const uint8_t *value, bool keep) {
    const pfi_field *fields = type->fields;
    uint32_t count = type->field_count;
    if (!encoder->in_process || (type->holds & PFI_HOLDS_TRANSIENTS))
        for (uint32_t i = 0; i < type->field_count; i++)
            count -= !is_written(encoder, &fields[i]);
    bool has_gaps = encoder->in_process && type->gap_count;
    msgpack_pack_map(PFI_PACKER(encoder->writer), count + has_gaps);
    if (has_gaps)
        encode_gaps(encoder, type, value);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &fields[i];
        if (!is_written(encoder, field))
            continue;
        pfi_write_text(encoder->writer, field->name.text);
        PFI_TRY(encode(encoder, field->type, value + field->offset,
                       keep || (field->flags & PF_FIELD_KEEP)));
    }
    return PF_OK;
}

static pf_status encode_elements(const pfi_encoder *encoder, const pfi_type *element,
                                 const uint8_t *items, size_t count, bool keep) {
    msgpack_pack_array(PFI_PACKER(encoder->writer), count);
    for (size_t i = 0; i < count; i++)
        PFI_TRY(encode(encoder, element, element->size ? items + i * element->size : items, keep));
    return PF_OK;
}

static pf_status encode_list(const pfi_encoder *encoder, const pfi_type *element,
                             const pf_list *list, bool keep) {
    PFI_TRY(pfi_list_check(list, element));
    return encode_elements(encoder, element, list->private_items, list->private_count, keep);
}

static pf_status encode_map(const pfi_encoder *encoder, const pfi_type *type, const pf_map *map,
                            bool keep) {
    PFI_TRY(pfi_map_check(map, type));
    bool stored = encoder->in_process || type->key->kind != PF_KIND_POINTER;
    msgpack_pack_map(PFI_PACKER(encoder->writer), stored ? pf_map_count(map) : 0);
    for (pf_map_entry entry = {0}; stored && pf_map_next(map, &entry);) {
        PFI_TRY(encode(encoder, type->key, entry.key, keep));
        PFI_TRY(encode(encoder, type->element, entry.value, keep));
    }
    return PF_OK;
}

static pf_status encode_any(const pfi_encoder *encoder, const pfi_type *type, const pf_any *any,
                            bool keep) {
    switch (pf_any_kind_of(any)) {
    case PF_ANY_STRING:
        pfi_write_text(encoder->writer, pfi_string_view(any->private_as.string));
        break;
    case PF_ANY_REF:
        return encode_extension(encoder, any->private_as.object, keep, true);
    case PF_ANY_LIST:
        return encode_list(encoder, type, &any->private_as.list, keep);
    case PF_ANY_MAP:
        return encode_map(encoder, type->element, &any->private_as.map, keep);
    default:
        pfi_write_scalar(encoder->writer, pf_any_get(any));
    }
    return PF_OK;
}

static pf_status encode_other(const pfi_encoder *encoder, const pfi_type *type, const void *value,
                              bool keep) {
    pfi_writer *writer = encoder->writer;
    switch (type->kind) {
    case PF_KIND_BOOL:
        pfi_write_flag(writer, *(const uint8_t *)value != 0);
        break;
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
        pfi_write_scalar(writer, pfi_number_read(type, value));
        break;
    case PF_KIND_ENUM:
        encode_enum(writer, type, *(const int32_t *)value);
        break;
    case PF_KIND_POINTER:
        encode_pointer(encoder, value);
        break;
    case PF_KIND_OPAQUE:
        msgpack_pack_nil(&writer->packer);
        break;
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        pfi_write_text(writer, pfi_string_view(*(const pf_string *)value));
        break;
    case PF_KIND_REF:
        return encode_ref(encoder, *(const pf_object *)value, keep);
    case PF_KIND_COMPONENT_REF:
        return encode_component_ref(encoder, value, keep);
    case PF_KIND_STRUCT:
        return encode_struct(encoder, type, value, keep);
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
        return encode_elements(encoder, type->element, value, type->count, keep);
    case PF_KIND_LIST:
        return encode_list(encoder, type->element, value, keep);
    case PF_KIND_MAP:
        return encode_map(encoder, type, value, keep);
    case PF_KIND_ANY:
        return encode_any(encoder, type, value, keep);
    }
    return PF_OK;
}

pf_status pfi_encode(const pfi_encoder *encoder, const pfi_type *type, const void *value) {
    PFI_TRY(type->kind == PF_KIND_STRUCT ? encode_struct(encoder, type, value, false)
                                         : encode(encoder, type, value, false));
    return encoder->writer->status;
}
