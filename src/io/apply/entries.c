/* The entries of a prefab's file: finding the file and their YAML, and adding and removing them.
 */
#include "io/apply/applier.h"

/* In the order in which files usually have them. */
static const char *const keys[] = {"name",       "renamed_from", "id",      "prefab",
                                   "arguments",  "active",       "before",  "remove_components",
                                   "components", "overrides",    "children"};

static pf_status find_folder(pfi_applier *self, pfi_prefab_file *file) {
    const pf_prefab *prefab = file->authored.blueprint->prefab;
    PFI_TRY(pfi_registry_enter(&self->store->registry));
    const pfi_claim *claim = pfi_claim_winner(prefab->state->claims, 1);
    const char *name = claim ? claim->layer->name : "";
    file->folder = pfi_arena_duplicate(&self->arena, name, strlen(name));
    pfi_registry_leave(&self->store->registry);
    return file->folder ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status find_path(pfi_applier *self, pfi_prefab_file *file) {
    const pfi_source *source = file->authored.source;
    pfi_text name = file->authored.blueprint->prefab->name, stem = pfi_text_of(source->file);
    PFI_TRY(find_folder(self, file));
    if (source->captured)
        return PFI_FAIL(PF_ERROR_DENIED, "prefab '%s' was captured, and has no file to write to",
                        name.data);
    if (source->whole || pfi_folder_role(&stem) != PFI_ROLE_PREFAB || stem.length < name.length)
        return PFI_FAIL(
            PF_ERROR_DENIED,
            "prefab '%s' comes from the pack %s, which cannot be edited; load its folder instead",
            name.data, source->file);
    const char *below = source->file + stem.length - name.length;
    if (self->options->permit)
        PFI_TRY(self->options->permit(self->options->user, file->folder, below));
    file->path = pfi_join_path(&self->arena, file->folder, below);
    return file->path ? PF_OK : PF_ERROR_MEMORY;
}

/* It goes by what the text says, since an edit keeps any comment that has come meanwhile. */
static pf_status check_unchanged(pfi_applier *self, const pfi_source *loaded, pfi_text content) {
    pfi_text_options options = {.allocator = loaded->allocator,
                                .schema = self->world->schema,
                                .max_objects = self->store->limits.prefab_objects};
    pfi_faults faults = {0};
    pfi_prefab_document now =
        pfi_prefab_from_text(&options, (pfi_text_file){loaded->file, content}, &faults);
    bool same = now.source && pfi_source_same(now.source, loaded);
    pfi_prefab_document_free(&now);
    if (faults.out_of_memory)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory while reading '%s'", loaded->file);
    return same ? PF_OK
                : PFI_FAIL_AT(PF_ERROR_BUSY, (pfi_place){.file = loaded->file},
                              "the file '%s' has changed since it was loaded; load it again first",
                              loaded->file);
}

pf_status pfi_prefab_file_open(pfi_applier *self, pfi_prefab_file *file) {
    if (file->entries)
        return PF_OK;
    const pfi_source *source = file->authored.source;
    pfi_text content;
    PFI_TRY(find_path(self, file));
    PFI_TRY(pfi_read_file(&self->arena, file->path, self->store->limits.file_size, &content));
    PFI_TRY(check_unchanged(self, source, content));
    PFI_TRY(
        pfi_edit_open(&file->edit, self->arena.allocator, (pfi_text_file){source->file, content}));
    file->made = (pfi_written_entry **)pfi_arena_allocate(
        &self->arena, file->authored.blueprint->layout->node_count, sizeof(pfi_written_entry *));
    return file->made ? pfi_edit_list_entries(&file->edit, &file->entries, &(size_t){0})
                      : PF_ERROR_MEMORY;
}

static size_t rank_of(pfi_text key) {
    for (size_t i = 0; i < PFI_COUNT_OF(keys); i++)
        if (pfi_text_is(key, keys[i]))
            return i;
    return 0;
}

void pfi_entry_set(pfi_edit *edit, pfi_yaml *entry, const char *key, pfi_yaml *value) {
    pfi_text word = pfi_text_of(key);
    size_t at = entry ? entry->count : 0;
    while (at > 0 && rank_of(pfi_yaml_key(entry, at - 1)->text) > rank_of(word))
        at--;
    if (pfi_edit_index(entry, word) == SIZE_MAX)
        pfi_edit_insert(edit, entry, at, pfi_edit_text(edit, word), value);
    else
        pfi_edit_set(edit, entry, word, value);
}

void pfi_entry_unset(pfi_edit *edit, pfi_yaml *entry, const char *key) {
    pfi_edit_remove(edit, entry, pfi_edit_index(entry, pfi_text_of(key)));
}

pfi_yaml *pfi_entry_section(pfi_edit *edit, pfi_yaml *entry, const char *key) {
    const pfi_yaml *old = entry ? pfi_yaml_find(entry, key) : NULL;
    if (!old || pfi_yaml_null(old))
        pfi_entry_set(
            edit, entry, key,
            pfi_edit_collection(
                edit, strcmp(key, "children") == 0 ? PFI_YAML_SEQUENCE : PFI_YAML_MAPPING, true));
    return entry ? pfi_yaml_find(entry, key) : NULL;
}

void pfi_entry_detach(pfi_edit *edit, pfi_written_entry *entry) {
    const char *key = entry->target ? "overrides" : "children";
    pfi_yaml *all = entry->outer ? pfi_yaml_find(entry->outer, key) : NULL;
    for (size_t i = 0; all && i < all->count; i++)
        if ((entry->target ? pfi_yaml_value(all, i) : all->items[i]) == entry->node)
            pfi_edit_remove(edit, all, i);
    if (all && all->count == 0)
        pfi_entry_unset(edit, entry->outer, key);
    entry->outer = NULL;
}

void pfi_entry_tidy(pfi_edit *edit, pfi_written_entry *entry, const char *key) {
    const pfi_yaml *section = pfi_yaml_find(entry->node, key);
    if (section && section->kind != PFI_YAML_SCALAR && section->count == 0)
        pfi_entry_unset(edit, entry->node, key);
    if (entry->target && entry->node->count == 0)
        pfi_entry_detach(edit, entry);
}

pf_status pfi_prefab_file_target(pfi_applier *self, pfi_prefab_file *file, uint32_t node,
                                 pfi_text *path) {
    const pf_blueprint *blueprint = file->authored.blueprint;
    pfi_level inner = pfi_level_inner((pfi_level){blueprint, node});
    const pfi_yaml *swap = file->entries[pfi_provenance_lineage(blueprint, node).entry].target;
    if (!swap)
        return pfi_override_path(self->world, &self->arena, inner, path);
    *path = swap->text;
    if (inner.node == 0)
        return PF_OK;
    return PFI_FAIL(
        PF_ERROR_ARGUMENT,
        "'%s' swaps '%s' in, so it cannot override '%.*s' inside that; apply this to '%s'",
        blueprint->prefab->name.data, inner.blueprint->prefab->name.data,
        PFI_SHOW(blueprint->layout->nodes[node].name), inner.blueprint->prefab->name.data);
}

pf_status pfi_prefab_file_entry(pfi_applier *self, pfi_prefab_file *file, uint32_t node,
                                pfi_written_entry **entry) {
    PFI_TRY(pfi_prefab_file_open(self, file));
    pfi_edit *edit = &file->edit;
    uint32_t last = file->authored.last[node];
    *entry = last != PFI_NO_ENTRY ? &file->entries[last] : file->made[node];
    bool exists = last != PFI_NO_ENTRY || file->made[node];
    if (exists && (!(*entry)->target || (*entry)->outer))
        return PF_OK;
    pfi_text path;
    PFI_TRY(pfi_prefab_file_target(self, file, node, &path));
    if (!exists)
        *entry = file->made[node] = pfi_arena_allocate(&self->arena, 1, sizeof **entry);
    if (!*entry)
        return PF_ERROR_MEMORY;
    **entry = (pfi_written_entry){
        pfi_edit_collection(edit, PFI_YAML_MAPPING, false), pfi_edit_text(edit, path),
        file->entries[pfi_provenance_lineage(file->authored.blueprint, node).entry].node};
    pfi_edit_insert(edit, pfi_entry_section(edit, (*entry)->outer, "overrides"), SIZE_MAX,
                    (*entry)->target, (*entry)->node);
    return edit->document.status;
}

size_t pfi_entry_component_index(const pfi_yaml *components, const pfi_type *type) {
    for (size_t i = components && components->kind == PFI_YAML_MAPPING ? components->count : 0;
         i-- > 0;)
        if (pfi_name_covers(&type->name, pfi_yaml_key(components, i)->text))
            return i;
    return SIZE_MAX;
}

pfi_yaml *pfi_entry_fields(pfi_edit *edit, pfi_yaml *entry, const pfi_type *type) {
    pfi_yaml *components = pfi_entry_section(edit, entry, "components");
    size_t at = pfi_entry_component_index(components, type);
    if (at != SIZE_MAX)
        return pfi_yaml_value(components, at);
    return pfi_edit_set(edit, components, type->name.text,
                        edit->json ? pfi_edit_collection(edit, PFI_YAML_MAPPING, false)
                                   : pfi_edit_word(edit, ""));
}

void pfi_prefab_file_drop_component(pfi_prefab_file *file, uint32_t node, const pfi_type *type,
                                    bool if_idle) {
    for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
         at = file->authored.earlier[at]) {
        pfi_yaml *components = pfi_yaml_find(file->entries[at].node, "components");
        size_t index = pfi_entry_component_index(components, type);
        if (index == SIZE_MAX || (if_idle && pfi_yaml_value(components, index)->count > 0))
            continue;
        pfi_edit_remove(&file->edit, components, index);
        pfi_entry_tidy(&file->edit, &file->entries[at], "components");
    }
}
