/* Writing which components an object has, its name and its active flag into the owner's file, and
 * taking away what would hide them in the files around it. */
#include "io/apply/applier.h"

pf_status pfi_apply_write_components(pfi_applier *self, const pfi_planned *planned) {
    for (pfi_comparison each = pfi_compare(self->world, planned->object, NULL, 0);
         pfi_compare_next(&each);) {
        pfi_entry_fields(&self->owner->edit, planned->entry->node, each.type);
        PFI_TRY(pfi_apply_write_fields(self, planned, each.type));
    }
    return PF_OK;
}

/* Whether any of the node's entries has it in `remove_components`; with `unlist`, had. */
static bool lists_removal(pfi_prefab_file *file, uint32_t node, const pfi_type *type,
                          bool unlist) {
    bool found = false;
    for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
         at = file->authored.earlier[at]) {
        pfi_yaml *names = pfi_yaml_find(file->entries[at].node, "remove_components");
        bool single = names && names->kind == PFI_YAML_SCALAR;
        for (size_t i = single ? 1 : names ? names->count : 0; i-- > 0;) {
            if (!pfi_name_covers(&type->name, (single ? names : names->items[i])->text))
                continue;
            found = true;
            if (!unlist)
                continue;
            pfi_edit_make_list(&file->edit, names);
            pfi_edit_remove(&file->edit, names, i);
            pfi_entry_tidy(&file->edit, &file->entries[at], "remove_components");
        }
    }
    return found;
}

static bool has_component(pfi_level level, const pfi_type *type) {
    return level.blueprint && pfi_prototype_component(level.blueprint, level.node, type->id);
}

static pf_status add_component(pfi_applier *self, const pfi_planned *holder,
                               const pfi_type *type) {
    for (pfi_prefab_file *file = self->files; file != self->owner; file++) {
        pfi_level level = {file->authored.blueprint, file->nodes[holder->old]};
        if (!has_component(level, type) && has_component(pfi_level_inner(level), type)) {
            PFI_TRY(pfi_prefab_file_open(self, file));
            (void)lists_removal(file, level.node, type, true);
        }
    }
    if (!has_component((pfi_level){self->owner->authored.blueprint, holder->node}, type)) {
        pfi_written_entry *entry = NULL;
        PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
        pfi_entry_fields(&self->owner->edit, entry->node, type);
    }
    return pfi_apply_write_fields(self, holder, type);
}

/* To a key that takes one name or a list. */
static void add_name(pfi_edit *edit, pfi_yaml *entry, const char *key, pfi_text name) {
    if (!pfi_yaml_find(entry, key))
        pfi_entry_set(edit, entry, key, pfi_edit_collection(edit, PFI_YAML_SEQUENCE, false));
    pfi_yaml *names = pfi_yaml_find(entry, key);
    pfi_edit_make_list(edit, names);
    if (pfi_edit_element_index(names, name) == SIZE_MAX)
        pfi_edit_insert(edit, names, SIZE_MAX, NULL, pfi_edit_text(edit, name));
}

static bool has_key(const pfi_prefab_file *file, uint32_t node, pfi_entry_key key) {
    uint32_t at = file->authored.last[node];
    while (at != PFI_NO_ENTRY && !file->authored.entries.items[at].values[key])
        at = file->authored.earlier[at];
    return at != PFI_NO_ENTRY;
}

static pf_status remove_component(pfi_applier *self, const pfi_planned *holder,
                                  const pfi_type *type) {
    for (pfi_prefab_file *file = self->files; file <= self->owner; file++) {
        uint32_t node = file->nodes[holder->old];
        pfi_setter key, start;
        PFI_TRY(pfi_authored_key(&file->authored, node, pfi_extent_of(type), &key));
        PFI_TRY(pfi_authored_key(&file->authored, node, (pfi_extent){.component = type}, &start));
        if (!key.at && !start.at && file != self->owner)
            continue;
        PFI_TRY(pfi_prefab_file_open(self, file));
        pfi_prefab_file_drop_component(file, node, type, false);
    }
    pfi_level inner = pfi_level_inner((pfi_level){self->owner->authored.blueprint, holder->node});
    if (!has_component(inner, type) || lists_removal(self->owner, holder->node, type, false))
        return PF_OK;
    pfi_written_entry *entry = NULL;
    PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
    add_name(&self->owner->edit, entry->node, "remove_components", type->name.text);
    return PF_OK;
}

/* A name or an active flag. A former name keeps the paths in other files, and old saves, working.
 */
static pf_status write_setting(pfi_applier *self, const pfi_planned *holder, pfi_entry_key key) {
    const char *word = pfi_entry_key_name(key);
    for (pfi_prefab_file *file = self->files; file != self->owner; file++) {
        uint32_t node = file->nodes[holder->old];
        if (!has_key(file, node, key))
            continue;
        PFI_TRY(pfi_prefab_file_open(self, file));
        for (uint32_t at = file->authored.last[node]; at != PFI_NO_ENTRY;
             at = file->authored.earlier[at]) {
            pfi_entry_unset(&file->edit, file->entries[at].node, word);
            pfi_entry_tidy(&file->edit, &file->entries[at], word);
        }
    }
    pfi_edit *edit = &self->owner->edit;
    pfi_written_entry *entry = NULL;
    PFI_TRY(pfi_prefab_file_entry(self, self->owner, holder->node, &entry));
    bool active = pfi_is_active(self->world, pfi_index(holder->object));
    pfi_entry_set(edit, entry->node, word,
                  key == PFI_ENTRY_NAME ? pfi_edit_text(edit, holder->name)
                                        : pfi_edit_word(edit, active ? "true" : "false"));
    pfi_text former = self->owner->authored.blueprint->layout->nodes[holder->node].name;
    if (key != PFI_ENTRY_NAME || former.length == 0 || pfi_text_equal(former, holder->name))
        return PF_OK;
    add_name(edit, entry->node, "renamed_from", former);
    pfi_yaml *names = pfi_yaml_find(entry->node, "renamed_from");
    pfi_edit_remove(edit, names, pfi_edit_element_index(names, holder->name));
    return PF_OK;
}

pf_status pfi_apply_write_value(pfi_applier *self, const pf_difference *difference) {
    const pfi_planned *holder = pfi_planned_for(self, difference->object);
    const pfi_type *type = self->world->schema->types[difference->component];
    switch (difference->kind) {
    case PF_DIFFERENCE_FIELD:
        return pfi_apply_write_field(self, difference);
    case PF_DIFFERENCE_COMPONENT_ADDED:
        return add_component(self, holder, type);
    case PF_DIFFERENCE_COMPONENT_REMOVED:
        return remove_component(self, holder, type);
    case PF_DIFFERENCE_NAME:
        return write_setting(self, holder, PFI_ENTRY_NAME);
    case PF_DIFFERENCE_ACTIVE:
        return write_setting(self, holder, PFI_ENTRY_ACTIVE);
    default:
        return PF_OK;
    }
}
