/* Building the prefabs that importers find, and leaving out those that could not be used. */
#include "import/core/job.h"

import_prefab *import_add_prefab(import *job, const import_file *file, pfi_text suffix) {
    import_prefab *prefab = import_allocate(job, 1, sizeof *prefab);
    prefab->input = (const import_input *)file;
    prefab->name = file->name;
    if (suffix.length)
        prefab->name = import_claim_name(
            job, prefab->input,
            import_format_text(job, "%s/%s", file->name.data, import_copy(job, suffix).data));
    else if (import_find(job, &job->sets.prefabs, file->name))
        prefab->name = import_claim_name(job, prefab->input, file->name);
    *import_slot(job, &job->sets.prefabs, prefab->name) = prefab;
    IMPORT_PUSH(job, &job->prefabs, prefab);
    return prefab;
}

import_entry *import_add_entry(import *job, import_prefab *prefab, import_entry *parent) {
    import_node *node = import_allocate(job, 1, sizeof *node);
    node->entry.parent = parent;
    node->index = prefab->nodes.count;
    IMPORT_PUSH(job, &prefab->nodes, node);
    return &node->entry;
}

import_entry *import_override(import *job, import_prefab *prefab, import_entry *instance,
                              pfi_text target) {
    void **slot = import_slot(job, &instance->target, target);
    if (!*slot) {
        import_entry *entry = import_add_entry(job, prefab, instance);
        entry->target = import_copy(job, target);
        *slot = entry;
    }
    return *slot;
}

import_type *import_type_named(import *job, pfi_text given) {
    void **slot = import_slot(job, &job->sets.types, given);
    if (!*slot) {
        import_type *type = import_allocate(job, 1, sizeof *type);
        type->name = type->given = import_copy(job, given);
        *slot = type;
        *import_slot(job, &job->sets.types, type->given) = type;
        IMPORT_PUSH(job, &job->types, type);
    }
    return *slot;
}

import_component *import_component_of(import *job, import_entry *entry, pfi_text type) {
    type = import_type_named(job, type)->given;
    void **slot = import_slot(job, &entry->components, type);
    if (!*slot) {
        import_component *component = import_allocate(job, 1, sizeof *component);
        component->type = type;
        IMPORT_PUSH(job, &entry->components, component);
        *slot = component;
    }
    return *slot;
}

void import_set(import *job, import_component *component, pfi_text field, import_value *value) {
    import_step step = {.name = field.data ? field : pfi_text_of("")};
    import_set_path(job, component, (import_setting){&step, 1, value, false});
}

void import_set_path(import *job, import_component *component, import_setting setting) {
    if (!setting.value)
        setting.value = import_new(job, IMPORT_NULL);
    if (setting.length == 0 || !setting.path[0].name.data) {
        import_left_out(job, "values whose path starts with no field's name", 1);
        return;
    }
    if (setting.resizes && (setting.value->kind != IMPORT_INT || setting.value->integer < 0 ||
                            setting.value->integer > UINT32_MAX)) {
        import_left_out(job, "list lengths that no list can have", 1);
        return;
    }
    import_step *path = import_allocate(job, setting.length, sizeof *path);
    pfi_writer *key = &job->writer;
    pfi_writer_clear(key);
    msgpack_pack_int(&key->packer, setting.resizes);
    for (size_t i = 0; i < setting.length; i++) {
        path[i] = setting.path[i];
        if (path[i].name.data) {
            path[i].name = import_field_name(job, path[i].name);
            pfi_write_text(key, path[i].name);
        } else {
            msgpack_pack_uint64(&key->packer, path[i].index);
        }
    }
    setting.path = path;
    void **slot = import_slot(job, component, (pfi_text){key->bytes.items, key->bytes.count});
    size_t *position = *slot;
    if (position) {
        component->settings.items[*position] = setting;
        return;
    }
    *slot = position = import_allocate(job, 1, sizeof *position);
    *position = component->settings.count;
    IMPORT_PUSH(job, &component->settings, setting);
}

void import_remove_component(import *job, import_entry *entry, pfi_text type) {
    type = import_type_named(job, type)->given;
    void **slot = import_slot(job, &entry->removed_components, type);
    if (!*slot)
        IMPORT_PUSH(job, &entry->removed_components, type);
    *slot = entry;
}

void import_type_is_sparse(import *job, pfi_text type) {
    import_type_named(job, type)->sparse = true;
}

void import_type_has_fields(import *job, pfi_text type, const import_field *fields) {
    import_type_named(job, type)->fixed_fields = fields;
}

static void report_unsound(import *job, const import_prefab *prefab) {
    for (size_t i = 0; i < prefab->nodes.count; i++) {
        pfi_text name = prefab->nodes.items[i]->entry.prefab;
        const import_prefab *inner = name.data ? import_find(job, &job->sets.prefabs, name) : NULL;
        if (name.data && !(inner && inner->sound)) {
            import_error(job, (pfi_place){.file = prefab->input->file.path},
                         "'%s' is left out: it nests '%.*s', which %s", prefab->name.data,
                         PFI_SHOW(name),
                         inner && !inner->input->failed
                             ? "nests itself, or a prefab that could not be imported"
                             : "could not be imported");
            import_left_out(job, "prefabs that nest one that could not be imported", 1);
            return;
        }
    }
}

void import_find_sound(import *job) {
    PFI_ARRAY(import_prefab *) sound = {0};
    for (size_t i = 0; i < job->prefabs.count; i++) {
        import_prefab *prefab = job->prefabs.items[i];
        if (prefab->input->failed)
            continue;
        for (size_t n = 0; n < prefab->nodes.count; n++) {
            pfi_text name = prefab->nodes.items[n]->entry.prefab;
            import_prefab *inner = name.data ? import_find(job, &job->sets.prefabs, name) : NULL;
            prefab->waiting += name.data != NULL;
            if (inner)
                IMPORT_PUSH(job, &inner->users, prefab);
        }
        if (prefab->waiting == 0)
            IMPORT_PUSH(job, &sound, prefab);
    }
    for (size_t i = 0; i < sound.count; i++) {
        import_prefab *prefab = sound.items[i];
        prefab->sound = true;
        for (size_t n = 0; n < prefab->users.count; n++)
            if (--prefab->users.items[n]->waiting == 0)
                IMPORT_PUSH(job, &sound, prefab->users.items[n]);
    }
    for (size_t i = 0; i < job->prefabs.count; i++)
        if (job->prefabs.items[i]->waiting > 0)
            report_unsound(job, job->prefabs.items[i]);
}
