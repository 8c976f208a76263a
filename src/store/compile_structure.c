/* Building a prefab's tree from its entries. */
#include "store/compile.h"

static pfi_text last_part(pfi_text name) {
    size_t start = name.length;
    while (start > 0 && name.data[start - 1] != '/')
        start--;
    return (pfi_text){name.data + start, name.length - start};
}

/* Each of these keys speaks of another prefab's objects. */
static pf_status refuse_inheritance(const pfi_source *source, const pfi_entry *entry) {
    static const pfi_entry_key keys[] = {PFI_ENTRY_PREFAB, PFI_ENTRY_TARGET, PFI_ENTRY_BEFORE,
                                         PFI_ENTRY_REMOVE, PFI_ENTRY_REMOVE_COMPONENTS};
    for (size_t i = 0; i < PFI_COUNT_OF(keys); i++)
        if (entry->values[keys[i]])
            return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, keys[i]),
                               "'%s': variants, nested prefabs and overrides are not supported",
                               pfi_entry_key_name(keys[i]));
    return PF_OK;
}

static pf_status make_subject(pfi_compilation *compilation, size_t position) {
    const pfi_entry *entry = &compilation->entries.items[position];
    PFI_TRY(refuse_inheritance(compilation->source, entry));
    pfi_sketch_node *parent = position > 0 ? compilation->subjects[entry->parent] : NULL;
    pf_status status =
        pfi_sketch_add_node(&compilation->sketch, parent, &compilation->subjects[position]);
    if (status != PF_OK)
        pfi_error_place(pfi_entry_place(compilation->source, entry, PFI_ENTRY_NAME));
    return status;
}

static pf_status describe_subject(pfi_compilation *compilation, size_t position) {
    const pfi_entry *entry = &compilation->entries.items[position];
    pfi_sketch_node *node = compilation->subjects[position];
    if (entry->values[PFI_ENTRY_NAME])
        node->name = pfi_packed_text(entry->values[PFI_ENTRY_NAME]);
    else if (position == 0)
        node->name = last_part(compilation->prefab->name);
    if (entry->values[PFI_ENTRY_ACTIVE])
        node->active = entry->values[PFI_ENTRY_ACTIVE]->via.boolean;
    if (!entry->values[PFI_ENTRY_ID])
        return PF_OK;
    pfi_sketch_id id = {compilation->subjects[0], node,
                        pfi_packed_text(entry->values[PFI_ENTRY_ID])};
    pf_status status = pfi_sketch_add_id(&compilation->sketch, id);
    if (status != PF_OK)
        pfi_error_place(pfi_entry_place(compilation->source, entry, PFI_ENTRY_ID));
    return status;
}

/* Every entry has its subject before any is renamed, so that finding one goes by the old names. */
pf_status pfi_compile_structure(pfi_compilation *compilation) {
    for (size_t i = 0; i < compilation->entries.count; i++)
        PFI_TRY(make_subject(compilation, i));
    for (size_t i = 0; i < compilation->entries.count; i++)
        PFI_TRY(describe_subject(compilation, i));
    compilation->sketch.names_indexed = false;
    return PF_OK;
}
