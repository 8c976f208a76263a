/* Parsing and following a struct's keys, such as "position.x" and "items.append". */
#include "codec/decoding.h"

pfi_key_edit pfi_key_edit_named(pf_kind container, pfi_text segment) {
    bool any = container == PF_KIND_ANY;
    bool list = any || container == PF_KIND_LIST, map = any || container == PF_KIND_MAP;
    if (list && pfi_text_is(segment, "append"))
        return PFI_KEY_APPEND;
    if (list && pfi_text_is(segment, "resize"))
        return PFI_KEY_RESIZE;
    return map && pfi_text_is(segment, "remove") ? PFI_KEY_REMOVE : PFI_KEY_ASSIGN;
}

static pf_status enter_field(pfi_struct_key *key, const pfi_field *field) {
    key->transient |= (field->flags & (PF_FIELD_TRANSIENT | PFI_FIELD_UNBUILT)) != 0;
    key->unbuilt |= (field->flags & PFI_FIELD_UNBUILT) != 0;
    if (!key->transient && pfi_field_absent(key->type, field))
        return pfi_fail_absent_field(key->type, field);
    key->type = field->type;
    key->range = &field->range;
    return PF_OK;
}

pf_status pfi_struct_key_parse(const pfi_type *type, pfi_text text, pfi_struct_key *key) {
    *key = (pfi_struct_key){.path = text, .type = type};
    /* A field's own name may have a dot or a backslash in it. */
    const pfi_field *whole = type->kind == PF_KIND_STRUCT ? pfi_type_field(type, text) : NULL;
    if (whole)
        return enter_field(key, whole);
    pfi_text rest = text;
    for (bool more = true; more;) {
        pfi_text segment;
        more = pfi_path_split(&rest, '.', &segment);
        if (segment.length == 0)
            return PFI_FAIL(PF_ERROR_FORMAT, "the field path '%.*s' has an empty segment",
                            PFI_SHOW(text));
        key->edit = more ? PFI_KEY_ASSIGN : pfi_key_edit_named(key->type->kind, segment);
        if (key->edit != PFI_KEY_ASSIGN) {
            key->path.length -= segment.length + 1;
            break;
        }
        key->in_map = key->type->kind == PF_KIND_MAP;
        if (key->type->kind != PF_KIND_STRUCT) {
            PFI_TRY(pfi_field_path_type(key->type, segment, &key->type));
            continue;
        }
        char plain[PFI_SEGMENT_SIZE];
        pfi_segment_unescape(segment, plain, &segment);
        const pfi_field *field = pfi_type_field(key->type, segment);
        if (!field)
            return pfi_fail_unknown_field(key->type, segment);
        PFI_TRY(enter_field(key, field));
    }
    return PF_OK;
}

pfi_path_key pfi_path_key_classify(const pfi_type *owner, pfi_text text) {
    pfi_text rest = text, last;
    while (pfi_path_split(&rest, '.', &last)) {
    }
    if (last.length == text.length)
        return (pfi_path_key){owner, text, text, PFI_KEY_ASSIGN, PFI_PHASE_WHOLE};

    pfi_path_key plain = {owner, text, text, PFI_KEY_ASSIGN, PFI_PHASE_PATH};
    pfi_struct_key parsed;
    if (pfi_key_edit_named(PF_KIND_ANY, last) == PFI_KEY_ASSIGN ||
        pfi_struct_key_parse(owner, text, &parsed) != PF_OK || parsed.edit == PFI_KEY_ASSIGN)
        return plain;
    return (pfi_path_key){owner, text, parsed.path, parsed.edit,
                          parsed.edit == PFI_KEY_APPEND ? PFI_PHASE_APPEND : PFI_PHASE_SIZE};
}

void pfi_path_key_ignore(const pfi_decoding *decoding, const pfi_path_key *key) {
    PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND, "%.*s.%.*s is ignored: %s",
                      PFI_SHOW(key->owner->name.text), PFI_SHOW(key->text),
                      pf_last_error()->message);
}

pf_status pfi_decoding_admit(const pfi_decoding *decoding, const pfi_type *type,
                             const pfi_field *field, bool *taken) {
    bool transient = field->flags & PF_FIELD_TRANSIENT, absent = pfi_field_absent(type, field);
    *taken = !transient && !absent;
    if (transient)
        PFI_DECODING_WARN(decoding, PF_ERROR_TYPE,
                          "%.*s.%.*s is transient, so its stored value is ignored",
                          PFI_SHOW(type->name.text), PFI_SHOW(field->name.text));
    else if (absent && !decoding->decoder->in_save && !(field->flags & PFI_FIELD_UNBUILT))
        return pfi_fail_absent_field(type, field);
    return PF_OK;
}

/* Null if the segment names none. */
static const pfi_field *field_named(const pfi_type *type, pfi_text segment) {
    char plain[PFI_SEGMENT_SIZE];
    pfi_text name;
    if (type->kind != PF_KIND_STRUCT || !pfi_segment_unescape(segment, plain, &name))
        return NULL;
    return pfi_type_field(type, name);
}

pf_status pfi_path_key_follow(const pfi_decoding *decoding, const pfi_path_key *key,
                              pfi_located *at, bool *reached) {
    pfi_text rest = key->target;
    for (bool more = true; more;) {
        pfi_text segment;
        more = pfi_path_split(&rest, '.', &segment);
        if (segment.length == 0)
            return PFI_FAIL(PF_ERROR_FORMAT, "the field path has an empty segment");
        const pfi_field *field = field_named(at->type, segment);
        bool taken = true;
        if (field)
            PFI_TRY(pfi_decoding_admit(decoding, at->type, field, &taken));
        if (!taken)
            return PF_OK;
        /* What an `any` holds may change with a base prefab, as a list's length may. */
        bool dynamic = at->type->kind == PF_KIND_ANY;
        pf_status status = more || key->edit != PFI_KEY_ASSIGN
                               ? pfi_field_path_step(at, segment)
                               : pfi_field_path_step_adding(decoding->decoder->heap, at, segment);
        if (status == PF_ERROR_NOT_FOUND || (status == PF_ERROR_TYPE && dynamic)) {
            pfi_path_key_ignore(decoding, key);
            return PF_OK;
        }
        PFI_TRY(status);
    }
    *reached = true;
    return PF_OK;
}

pf_status pfi_struct_key_step(pfi_located *at, pfi_text *key) {
    const pfi_field *whole =
        at->type->kind == PF_KIND_STRUCT ? pfi_type_field(at->type, *key) : NULL;
    if (whole && !pfi_field_absent(at->type, whole)) {
        *at = (pfi_located){whole->type, (uint8_t *)at->value + whole->offset, 0};
        key->length = 0;
        return PF_OK;
    }
    pfi_text segment;
    PFI_TRY(pfi_field_path_next(key, &segment));
    return pfi_field_path_step(at, segment);
}

/* For an `any`, the kind of the container that it holds, if any. */
static pf_kind kind_at(const pfi_located *at) {
    if (at->type->kind != PF_KIND_ANY)
        return at->type->kind;
    if (pf_any_list(at->value))
        return PF_KIND_LIST;
    return pf_any_map(at->value) ? PF_KIND_MAP : PF_KIND_OPAQUE;
}

pf_status pfi_path_key_require(const pfi_decoder *decoder, pfi_text path, pfi_located *at,
                               pfi_key_edit *edit) {
    while (path.length > 0) {
        pf_kind kind = kind_at(at);
        bool splices = kind == PF_KIND_LIST && pfi_text_is(path, "splice");
        *edit = splices ? PFI_KEY_SPLICE : pfi_key_edit_named(kind, path);
        if (*edit != PFI_KEY_ASSIGN)
            break;
        pfi_text rest = path, first;
        if (kind == PF_KIND_MAP && !pfi_path_split(&rest, '.', &first)) {
            if (at->type->kind == PF_KIND_MAP)
                PFI_TRY(pfi_decoder_spend_on_defaults(decoder, 1, at->type->element));
            return pfi_field_path_step_adding(decoder->heap, at, path);
        }
        PFI_TRY(pfi_struct_key_step(at, &path));
    }
    return PF_OK;
}
