/* Listing the mentions of a name, for people. */
#include "refactor/mentions.h"

#include <prefab/text.h>

static const char *const roles[] = {
    [ROLE_BASE] = "base",   [ROLE_NESTED] = "nested",       [ROLE_SWAP] = "swap",
    [ROLE_VALUE] = "value", [ROLE_COMPONENT] = "component", [ROLE_REMOVAL] = "removal",
    [ROLE_FIELD] = "field", [ROLE_TYPE] = "type",           [ROLE_BINDING] = "binding"};

static pf_status fail_unknown(refactor_workspace *workspace, pfi_text name) {
    const pfi_catalog *catalog = workspace->store->catalog;
    const char *dot = strrchr(name.data, '.');
    const pfi_type *owner =
        dot ? refactor_find_type(workspace, (pfi_text){name.data, (size_t)(dot - name.data)}).type
            : NULL;
    if (owner)
        return pfi_fail_unknown_field(owner, pfi_text_of(dot + 1));
    pfi_nearest nearest = {.wanted = name};
    pfi_schema_offer_names(workspace->schema, &nearest);
    for (size_t i = 0; i < catalog->loaded.count; i++)
        pfi_nearest_offer(&nearest, catalog->loaded.items[i]->name);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "no prefab, type or TYPE.FIELD is named '%.*s'%s",
                    PFI_SHOW(name), pfi_nearest_hint(&nearest));
}

/* What a pack has is searched as the text that it would unpack to. Null is for the types. */
static pf_status add_unpacked(refactor_workspace *workspace, pf_prefab *prefab, const char *pack) {
    pfi_writer text;
    pfi_writer_init(&text, &workspace->allocator);
    pf_sink sink = pfi_writer_sink(&text);
    pf_status status = prefab ? pf_prefab_write_yaml(prefab, sink)
                              : pf_store_write_types_yaml(workspace->store, sink);
    if (status == PF_OK)
        status = text.status;
    size_t length = text.bytes.count;
    char *content = status == PF_OK ? pfi_arena_duplicate(&workspace->arena,
                                                          length ? text.bytes.items : "", length)
                                    : NULL;
    pfi_writer_free(&text);
    refactor_file *file = content ? pfi_arena_allocate(&workspace->arena, 1, sizeof *file) : NULL;
    if (!file)
        return pfi_failure();
    *file =
        (refactor_file){.listed = {.path = pack, .name = prefab ? prefab->name : pfi_text_of("")},
                        .role = prefab ? PFI_ROLE_PREFAB : PFI_ROLE_TYPES,
                        .number = workspace->files.count,
                        .original = {content, length},
                        .may_mention = true};
    PFI_TRY(PFI_PUSH(&workspace->allocator, &workspace->files, file));
    file->document.source = prefab ? pfi_prefab_source(prefab) : NULL;
    return PF_OK;
}

/* Of all the store's types, those that no folder declares. */
static pf_status add_packed_types(refactor_workspace *workspace, const char *pack) {
    PFI_TRY(add_unpacked(workspace, NULL, pack));
    refactor_file *all = workspace->files.items[workspace->files.count - 1];
    if (!refactor_root(workspace, all))
        return pfi_failure();
    for (size_t i = 0; i < all->number; i++) {
        refactor_file *file = workspace->files.items[i];
        if (file->role == PFI_ROLE_TYPES && !refactor_root(workspace, file))
            return pfi_failure();
        for (size_t pair = 0; file->role == PFI_ROLE_TYPES && pair < file->edit->root->count;
             pair++)
            pfi_edit_remove(
                all->edit, all->edit->root,
                pfi_edit_index(all->edit->root, pfi_yaml_key(file->edit->root, pair)->text));
    }
    return PF_OK;
}

static pf_status add_packs(refactor_workspace *workspace) {
    const pfi_catalog *catalog = workspace->store->catalog;
    for (size_t i = 0; i < catalog->loaded.count; i++) {
        pf_prefab *prefab = catalog->loaded.items[i];
        if (!refactor_file_of(workspace, prefab))
            PFI_TRY(add_unpacked(workspace, prefab, prefab->state->source->file));
    }
    for (size_t layer = workspace->layer_count; layer-- > 0;)
        if (!workspace->folders[layer].real_path)
            return add_packed_types(workspace, workspace->layers[layer]);
    return PF_OK;
}

static void seek_all_names(refactor_workspace *workspace, refactor_subject subject) {
    const pfi_catalog *catalog = workspace->store->catalog;
    for (size_t i = 0; subject.prefab && i < catalog->prefabs.count; i++)
        if (catalog->prefabs.items[i]->state->meaning == subject.prefab)
            refactor_seek(workspace, catalog->prefabs.items[i]->name);
    const pfi_name *name = subject.field  ? &subject.field->name
                           : subject.type ? &subject.type->name
                                          : NULL;
    for (size_t i = 0; name && i <= name->former_count; i++)
        refactor_seek(workspace, pfi_name_at(name, i));
}

static pf_status find_all(refactor_workspace *workspace, pfi_text name, refactor_mentions *found) {
    PFI_TRY(refactor_load(workspace, NULL));
    PFI_TRY(add_packs(workspace));
    const refactor_subject subjects[] = {refactor_find_prefab(workspace, name),
                                         refactor_find_type(workspace, name),
                                         refactor_find_field(workspace, name)};
    bool known = false;
    for (size_t i = 0; i < PFI_COUNT_OF(subjects); i++) {
        if (!subjects[i].prefab && !subjects[i].type)
            continue;
        known = true;
        seek_all_names(workspace, subjects[i]);
        PFI_TRY(refactor_find_mentions(workspace, subjects[i], found));
    }
    refactor_sort_mentions(found);
    return known ? PF_OK : fail_unknown(workspace, name);
}

static refactor_use use_of(const refactor_mention *at, const char *prefab) {
    bool has_lines = at->file->original_path != NULL;
    return (refactor_use){{at->file->listed.path, has_lines ? at->scalar->line : 0,
                           has_lines ? at->scalar->column : 0},
                          prefab,
                          roles[at->role],
                          at->scalar->text.data};
}

/* As when YAML aliases repeat it. */
static bool same_place(const refactor_mention *a, const refactor_mention *b) {
    return a->file == b->file && a->scalar->line == b->scalar->line &&
           a->scalar->column == b->scalar->column;
}

static pf_status describe(refactor_workspace *workspace, const refactor_mentions *found,
                          const refactor_use **result, size_t *count) {
    refactor_use *uses = pfi_arena_allocate(&workspace->arena, found->count, sizeof *uses);
    if (!uses)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < found->count; i++) {
        const refactor_mention *at = &found->items[i];
        if (at->role == ROLE_DECLARATION || (i > 0 && same_place(at - 1, at)))
            continue;
        const pf_prefab *prefab = at->file->role == PFI_ROLE_TYPES
                                      ? NULL
                                      : pfi_catalog_find(workspace->store, at->file->listed.name);
        uses[(*count)++] = use_of(at, prefab ? prefab->name.data : NULL);
    }
    *result = uses;
    return PF_OK;
}

pf_status refactor_list_uses(refactor_workspace *workspace, const char *name,
                             const refactor_use **uses, size_t *count) {
    refactor_mentions found = {0};
    *count = 0;
    pf_status status = find_all(workspace, pfi_text_of(name), &found);
    if (status == PF_OK)
        status = describe(workspace, &found, uses, count);
    PFI_ARRAY_FREE(&workspace->allocator, &found);
    return status;
}
