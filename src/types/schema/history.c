/* Remembering committed types, and telling whether a type's memory layout has changed. */
#include "types/schema/builder.h"

void pfi_history_free(const pf_allocator *allocator, pfi_history *history) {
    for (size_t id = 0; id < history->identities.count; id++)
        pfi_descriptors_free(history->identities.items[id].descriptors);
    PFI_ARRAY_FREE(allocator, &history->identities);
    pfi_table_free(allocator, &history->names);
    pfi_table_free(allocator, &history->compounds);
}

static bool is_called(const void *type, const void *name) {
    return pfi_text_equal(((const pfi_type *)type)->name.text, *(const pfi_text *)name);
}

static const pfi_type *last_called(const pfi_history *history, pfi_text name) {
    return pfi_table_find(&history->names, pfi_name_hash(name), is_called, &name);
}

pf_type pfi_history_named(const pfi_history *history, pfi_text name) {
    const pfi_type *type = last_called(history, name);
    return type ? type->id : 0;
}

pf_type pfi_history_compound(const pfi_history *history, pfi_compound compound) {
    const pfi_type *type = pfi_table_find(&history->compounds, pfi_compound_hash(compound),
                                          pfi_compound_matches, &compound);
    return type ? type->id : 0;
}

const pfi_type *pfi_history_identical(const pfi_history *history, const pfi_type *type) {
    if (type->id >= history->identities.count)
        return NULL;
    for (pfi_descriptor *at = history->identities.items[type->id].descriptors; at; at = at->next)
        if (pfi_type_identical(&at->type, type))
            return &at->type;
    return NULL;
}

static void record_type(pfi_history *history, const pfi_type *type) {
    if (pfi_type_is_compound(type)) {
        pfi_compound compound = pfi_compound_of(type);
        if (!pfi_history_compound(history, compound))
            pfi_table_put(&history->compounds, pfi_compound_hash(compound), type);
        return;
    }
    uint64_t hash = pfi_name_hash(type->name.text);
    const pfi_type *last = last_called(history, type->name.text);
    if (last)
        pfi_table_remove(&history->names, hash, last);
    pfi_table_put(&history->names, hash, type);
}

pf_status pfi_history_record(pfi_history *history, const pfi_schema *current, pfi_schema *staged) {
    pfi_schema_storage *storage = staged->storage;
    /* Only a new descriptor can have a name or parts that were never seen. */
    size_t fresh_count = 0, new_ids = staged->count - history->identities.count;
    for (const pfi_descriptor *at = storage->fresh; at; at = at->next)
        fresh_count++;
    PFI_TRY(pfi_table_reserve(storage->allocator, &history->names, fresh_count));
    PFI_TRY(pfi_table_reserve(storage->allocator, &history->compounds, fresh_count));
    PFI_TRY(PFI_RESERVE(storage->allocator, &history->identities, new_ids));

    while (history->identities.count < staged->count)
        history->identities.items[history->identities.count++] = (pfi_identity){0};
    while (storage->fresh) {
        pfi_descriptor *descriptor = storage->fresh;
        pfi_identity *identity = &history->identities.items[descriptor->type.id];
        storage->fresh = descriptor->next;
        descriptor->next = identity->descriptors;
        identity->descriptors = descriptor;
    }
    for (pf_type id = storage->inherited; current && id < staged->count; id++)
        if (staged->types[id] && staged->types[id] != pfi_schema_type(current, id))
            record_type(history, staged->types[id]);
    return PF_OK;
}

static pf_status compare(pfi_history *history, const pfi_type *old, const pfi_type *now);

static pf_status fail_member(const char *what, const pfi_name *member, const pfi_type *type,
                             const char *change) {
    return PFI_FAIL(PF_ERROR_BUSY, "the %s '%.*s' of '%.*s' %s", what, PFI_SHOW(member->text),
                    PFI_SHOW(type->name.text), change);
}

static pf_status compare_field(pfi_history *history, const pfi_type *old, const pfi_field *field,
                               const pfi_type *now) {
    /* Its former names count too, so that a renaming can be undone. */
    const pfi_field *other = NULL;
    for (size_t i = 0; !other && i <= field->name.former_count; i++)
        other = pfi_type_field(now, pfi_name_at(&field->name, i));
    if (!other || pfi_field_absent(now, other))
        return fail_member("field", &field->name, old, "is gone");
    if (other->type->id != field->type->id)
        return fail_member("field", &field->name, old, "has another type");
    if (other->flags != field->flags)
        return fail_member("field", &field->name, old, "has other flags");
    PFI_TRY(compare(history, field->type, other->type));
    if (other->offset != field->offset)
        return fail_member("field", &field->name, old, "has moved");
    return PF_OK;
}

static pf_status compare_value(const pfi_type *old, const pfi_enum_value *value,
                               const pfi_type *now) {
    const pfi_enum_value *other = NULL;
    for (size_t i = 0; !other && i <= value->name.former_count; i++)
        other = pfi_type_enum_named(now, pfi_name_at(&value->name, i));
    if (!other)
        return fail_member("value", &value->name, old, "is gone");
    if (other->value != value->value)
        return fail_member("value", &value->name, old, "has another number");
    return PF_OK;
}

/* The two have one id. */
static pf_status compare(pfi_history *history, const pfi_type *old, const pfi_type *now) {
    /* Many paths may lead to one type, so each is compared only once. */
    pfi_identity *identity = &history->identities.items[old->id];
    if (old == now || identity->compared == history->comparison)
        return PF_OK;
    if (old->kind != now->kind)
        return PFI_FAIL(PF_ERROR_BUSY, "'%.*s' is another kind of type", PFI_SHOW(old->name.text));
    for (uint32_t i = 0; i < old->field_count; i++)
        PFI_TRY(compare_field(history, old, &old->fields[i], now));
    for (uint32_t i = 0; i < old->value_count; i++)
        PFI_TRY(compare_value(old, &old->values[i], now));
    if (old->key)
        PFI_TRY(compare(history, old->key, now->key));
    if (old->element)
        PFI_TRY(compare(history, old->element, now->element));
    if (old->field_count != now->field_count)
        return PFI_FAIL(PF_ERROR_BUSY, "'%.*s' has more fields", PFI_SHOW(old->name.text));
    if (old->size != now->size || old->alignment != now->alignment)
        return PFI_FAIL(PF_ERROR_BUSY, "'%.*s' has another size or alignment",
                        PFI_SHOW(old->name.text));
    identity->compared = history->comparison;
    return PF_OK;
}

static pf_status compare_in(pfi_history *history, const pfi_type *type, const pfi_schema *schema) {
    const pfi_type *now = pfi_schema_type(schema, type->id);
    return now ? compare(history, type, now) : PFI_FAIL(PF_ERROR_BUSY, "it is no longer declared");
}

pf_status pfi_history_check_layout(pfi_history *history, const pfi_type *type,
                                   const pfi_schema *schema) {
    history->comparison++;
    pf_status status = compare_in(history, type, schema);
    if (status != PF_OK)
        pfi_error_context("the type '%.*s' has changed in the store", PFI_SHOW(type->name.text));
    return status;
}

pf_status pfi_history_check_held(pfi_history *history, const pfi_schema *current,
                                 const pfi_schema *staged, bool only_registered) {
    for (pf_type id = staged->storage->inherited; id < current->count; id++) {
        const pfi_descriptor *at = history->identities.items[id].descriptors;
        for (; at && current->types[id] != staged->types[id]; at = at->next) {
            history->comparison++;
            if (at->holds && (at->type.registered || !only_registered) &&
                compare_in(history, &at->type, staged) != PF_OK) {
                pfi_error_context("the %s '%.*s' cannot change while a world holds it",
                                  at->type.registered ? "program's struct" : "type",
                                  PFI_SHOW(at->type.name.text));
                return PF_ERROR_BUSY;
            }
        }
    }
    return PF_OK;
}
