/* Writing the objects that come, go and move, and the order of siblings. */
#include "io/apply/applier.h"

static bool can_refer(void *context, pf_object object) {
    return pfi_planned_for(context, object);
}

static pf_status write_path(void *context, pfi_writer *writer, pf_object from, pf_object to) {
    return pfi_planned_write_path(context, writer, pfi_planned_for(context, from),
                                  pfi_planned_for(context, to));
}

/* As a variant's root, which is also how a file nests a prefab. */
static pf_status capture_instance(pfi_applier *self, const pfi_planned *planned, pfi_yaml **node) {
    pfi_edit *edit = &self->owner->edit;
    pfi_source *source = pfi_capture_part(
        self->world, planned->object, &(pfi_capture_surroundings){can_refer, write_path, self});
    if (!source)
        return pfi_failure();
    pfi_writer text;
    pfi_writer_init(&text, self->arena.allocator);
    pf_status status = pfi_prefab_to_text(self->world->schema, source, pfi_writer_sink(&text));
    pfi_source_release(source);
    pfi_faults faults = {0};
    if (status == PF_OK && (status = text.status) == PF_OK)
        *node = pfi_edit_copy(
            edit,
            pfi_yaml_parse(&self->arena,
                           (pfi_text_file){edit->file.name, {text.bytes.items, text.bytes.count}},
                           &faults));
    pfi_writer_free(&text);
    return status == PF_OK ? pfi_faults_finish(&faults) : status;
}

static pf_status write_new(pfi_applier *self, pfi_planned *planned) {
    pfi_edit *edit = &self->owner->edit;
    pfi_written_entry *entry = planned->entry = pfi_arena_allocate(&self->arena, 1, sizeof *entry);
    if (!entry)
        return PF_ERROR_MEMORY;
    if (planned->captured)
        PFI_TRY(capture_instance(self, planned, &entry->node));
    else
        entry->node = pfi_edit_collection(edit, PFI_YAML_MAPPING, true);
    if (planned->name.length > 0 || planned->captured)
        pfi_entry_set(edit, entry->node, "name", pfi_edit_text(edit, planned->name));
    uint32_t was = planned->old == PFI_NO_NODE ? PFI_NO_NODE : self->owner->nodes[planned->old];
    if (was != PFI_NO_NODE && self->ids[was] && self->ids[was]->scope == 0)
        pfi_entry_set(edit, entry->node, "id", pfi_edit_text(edit, self->ids[was]->name));
    PFI_TRY(edit->document.status);
    if (planned->captured)
        return PF_OK;
    if (!pfi_is_active(self->world, pfi_index(planned->object)))
        pfi_entry_set(edit, entry->node, "active", pfi_edit_word(edit, "false"));
    return pfi_apply_write_components(self, planned);
}

static bool is_in_capture(const pfi_planned *planned) {
    return planned->parent && planned->parent->captured;
}

/* Its overrides would be left with no target. */
static pf_status write_removal(pfi_applier *self, pfi_planned *planned) {
    pfi_prefab_file *file = self->owner;
    uint32_t parent = file->authored.blueprint->layout->nodes[planned->node].parent;
    if (planned->entry) {
        pfi_entry_detach(&file->edit, planned->entry);
        return PF_OK;
    }
    bool says_so = !pfi_planned_is_lost(self->planned.items[parent]);
    uint32_t last = file->authored.last[planned->node];
    for (uint32_t at = last; at != PFI_NO_ENTRY; at = file->authored.earlier[at])
        if (at != last || !says_so)
            pfi_entry_detach(&file->edit, &file->entries[at]);
    if (!says_so)
        return PF_OK;
    pfi_written_entry *entry = NULL;
    PFI_TRY(pfi_prefab_file_entry(self, file, planned->node, &entry));
    while (entry->node->count > 0 && file->edit.document.status == PF_OK)
        pfi_edit_remove(&file->edit, entry->node, 0);
    pfi_entry_set(&file->edit, entry->node, "remove", pfi_edit_word(&file->edit, "true"));
    return PF_OK;
}

static size_t index_in_list(const pfi_written_entry *entry) {
    const pfi_yaml *list = pfi_yaml_find(entry->outer, "children");
    size_t at = 0;
    while (list->items[at] != entry->node)
        at++;
    return at;
}

/* Moves only the entries that are not after the one before them already. */
static pf_status order_entries(pfi_applier *self, const pfi_planned *parent) {
    pfi_edit *edit = &self->owner->edit;
    const pfi_written_entry *previous = NULL;
    for (const pfi_planned *child = parent->first; child; child = child->next) {
        pfi_written_entry *entry = child->entry, *outer = parent->entry;
        if (!entry)
            continue;
        if (previous && entry->outer &&
            (entry->outer != previous->outer || index_in_list(entry) < index_in_list(previous)))
            pfi_entry_detach(edit, entry);
        if (!entry->outer) {
            if (!previous && !outer)
                PFI_TRY(pfi_prefab_file_entry(self, self->owner, parent->node, &outer));
            entry->outer = previous ? previous->outer : outer->node;
            pfi_edit_insert(edit, pfi_entry_section(edit, entry->outer, "children"),
                            previous ? index_in_list(previous) + 1 : 0, NULL, entry->node);
        }
        PFI_TRY(edit->document.status);
        previous = entry;
    }
    return PF_OK;
}

static pf_status name_sibling(pfi_applier *self, const pfi_planned *sibling, pfi_text *path) {
    if (!sibling->entry)
        return pfi_prefab_file_target(self, self->owner, sibling->node, path);
    const pfi_yaml *id = pfi_yaml_find(sibling->entry->node, "id");
    pfi_text word = id ? id->text : sibling->name;
    if (word.length == 0)
        return PFI_FAIL(
            PF_ERROR_AMBIGUOUS,
            "no path can name the sibling that an object goes before; give it a name or an id");
    char *text = pfi_arena_allocate(&self->arena, 2, word.length + 1);
    if (!text)
        return PF_ERROR_MEMORY;
    text[0] = '$';
    *path = (pfi_text){text, (id != NULL) + pfi_path_escape(word, text + (id != NULL))};
    return PF_OK;
}

static pf_status set_before(pfi_applier *self, const pfi_planned *child,
                            const pfi_planned *anchor) {
    pfi_prefab_file *file = self->owner;
    pfi_written_entry *entry = child->entry;
    for (uint32_t at = entry ? PFI_NO_ENTRY : file->authored.last[child->node];
         !anchor && at != PFI_NO_ENTRY; at = file->authored.earlier[at])
        if (pfi_yaml_find(file->entries[at].node, "before")) {
            pfi_entry_unset(&file->edit, file->entries[at].node, "before");
            pfi_entry_tidy(&file->edit, &file->entries[at], "before");
        }
    if (!anchor) {
        pfi_entry_unset(&file->edit, entry ? entry->node : NULL, "before");
        return PF_OK;
    }
    pfi_text path;
    PFI_TRY(name_sibling(self, anchor, &path));
    if (!entry)
        PFI_TRY(pfi_prefab_file_entry(self, file, child->node, &entry));
    pfi_entry_set(&file->edit, entry->node, "before", pfi_edit_text(&file->edit, path));
    return PF_OK;
}

/* The file's own children go before the next inherited one. If those have changed order too, each
 * child goes before the next. */
static pf_status write_anchors(pfi_applier *self, const pfi_planned *parent) {
    const pf_blueprint *owner = self->owner->authored.blueprint;
    bool in_order = true;
    uint32_t latest = 0;
    for (const pfi_planned *child = parent->first; child; child = child->next) {
        if (child->entry)
            continue;
        uint32_t origin = pfi_provenance_lineage(owner, child->node).origin;
        bool swapped = origin == 0;
        in_order &=
            swapped ? !parent->reordered && !self->owner->authored.entries.having[PFI_ENTRY_BEFORE]
                    : origin > latest;
        latest = swapped ? latest : origin;
    }
    const pfi_planned *anchor = NULL;
    for (const pfi_planned *child = parent->last; child; child = child->previous) {
        PFI_TRY(set_before(self, child, in_order && !child->entry ? NULL : anchor));
        anchor = !in_order || !child->entry ? child : anchor;
    }
    return PF_OK;
}

pf_status pfi_apply_write_structure(pfi_applier *self) {
    pfi_planned **all = self->planned.items;
    for (size_t i = 0; i < self->planned.count; i++)
        if (all[i]->moved)
            pfi_entry_detach(&self->owner->edit, all[i]->entry);
    for (size_t i = 0; i < self->planned.count; i++) {
        bool lost = pfi_planned_is_lost(all[i]), is_new = all[i]->node == PFI_NO_NODE;
        if (lost && !is_new)
            PFI_TRY(write_removal(self, all[i]));
        else if (!lost && is_new && !is_in_capture(all[i]))
            PFI_TRY(write_new(self, all[i]));
    }
    for (size_t i = 0; i < self->planned.count; i++) {
        if (!all[i]->rearranged || all[i]->captured || pfi_planned_is_lost(all[i]))
            continue;
        PFI_TRY(order_entries(self, all[i]));
        PFI_TRY(write_anchors(self, all[i]));
        uint32_t last = all[i]->entry ? PFI_NO_ENTRY : self->owner->authored.last[all[i]->node];
        if (last != PFI_NO_ENTRY)
            pfi_entry_tidy(&self->owner->edit, &self->owner->entries[last], "children");
    }
    return PF_OK;
}
