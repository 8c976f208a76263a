/* Importing Unity's text prefabs: writing a prefab's model as entries. */
#include "import/unity/unity.h"

static void write_transform(const unity_reader *reader, import_entry *entry, pfi_text field,
                            const pfi_yaml *node) {
    import *job = reader->project->job;
    import_value *value = unity_value(reader, unity_field_of(reader->project, NULL, field), node);
    if (value->kind == IMPORT_VECTOR && value->count == (pfi_text_is(field, "rotation") ? 4 : 3))
        import_set(job, import_component_of(job, entry, pfi_text_of("Transform")), field, value);
    else
        import_warn(job, unity_place(reader->prefab, reader->document, node),
                    "the %s is not a whole vector, so it has its default", field.data);
}

static void write_field(const unity_reader *reader, const unity_item *item, import_entry *entry,
                        pfi_text name, const pfi_yaml *node) {
    unity_project *project = reader->project;
    unity_field *fields = unity_field_of(project, NULL, item->family);
    import_value *value = NULL;
    if (pfi_text_is(name, "references")) {
        pfi_text managed = pfi_text_of("managedReferences");
        value = unity_managed_references(reader, unity_field_of(project, fields, managed), node);
        name = value ? managed : name;
    }
    if (!value)
        value = unity_value(reader, unity_field_of(project, fields, name), node);
    import_set(project->job, import_component_of(project->job, entry, item->type), name, value);
}

static void write_item(unity_project *project, unity_prefab *prefab, const unity_item *item,
                       import_entry *entry) {
    import *job = project->job;
    const unity_reader reader = {project, prefab, item->document};
    const pfi_yaml *body = item->document->body;
    if (item->role == UNITY_TRANSFORM)
        import_component_of(job, entry, pfi_text_of("Transform"));
    import_component_of(job, entry, item->type);
    for (size_t pair = 0; pair < body->count; pair++) {
        pfi_text name = pfi_yaml_key(body, pair)->text;
        const pfi_yaml *node = pfi_yaml_value(body, pair);
        if (unity_passes_over(job, item, name))
            continue;
        if (item->role == UNITY_OBJECT && pfi_text_is(name, "m_Name"))
            entry->name = import_copy(job, node->text);
        else if (item->role == UNITY_OBJECT && pfi_text_is(name, "m_IsActive"))
            entry->activity = unity_integer(node, 1) ? IMPORT_INHERIT : IMPORT_INACTIVE;
        else if (item->role == UNITY_TRANSFORM && unity_transform_field(name).data)
            write_transform(&reader, entry, unity_transform_field(name), node);
        else if (pfi_text_is(item->type, "Transform"))
            import_left_out(job, "unknown properties of a Transform: it has no field for them", 1);
        else
            write_field(&reader, item, entry, name, node);
    }
}

static void write_placeholder(unity_project *project, const unity_instance *instance) {
    import *job = project->job;
    import_entry *entry = instance->root->entry;
    pfi_text asset = unity_asset_name(project, instance->guid);
    entry->name = import_copy(job, unity_asset_stem(project, instance->guid));
    import_component_of(job, entry, pfi_text_of("GameObject"));
    import_component_of(job, entry, pfi_text_of("Transform"));
    import_component *missing = import_component_of(job, entry, pfi_text_of("MissingPrefab"));
    import_set(job, missing, pfi_text_of("asset"), import_text(job, IMPORT_TEXT, asset));
    import_set(job, missing, pfi_text_of("guid"), import_text(job, IMPORT_TEXT, instance->guid));
    import_warn(job, unity_place(instance->owner, instance->document, NULL),
                "the prefab or model '%.*s' is not imported, so a placeholder stands for it",
                PFI_SHOW(asset));
    import_left_out(job, "instances of absent prefabs and models: placeholders stand for them", 1);
}

static void add_entry(unity_project *project, import_prefab *output, unity_object *object,
                      import_entry *parent) {
    import_entry *entry = object->entry = import_add_entry(project->job, output, parent);
    entry->id = object->id;
    if (object->before)
        entry->before = object->before->inner->path;
    if (object->instance && object->instance->source)
        entry->prefab = object->instance->source->file->name;
    else if (object->instance)
        write_placeholder(project, object->instance);
}

/* Breadth first. An inherited object is reached from the root of its instance. */
static void write_prefab(unity_project *project, unity_prefab *prefab) {
    import *job = project->job;
    import_prefab *output = import_add_prefab(job, prefab->file, (pfi_text){0});
    unity_list queue = {0};
    add_entry(project, output, prefab->root, NULL);
    unity_push(project, &queue, prefab->root);
    for (size_t at = 0; at < queue.count; at++) {
        unity_object *object = queue.items[at];
        import_entry *entry = unity_entry_of(job, output, object);
        for (size_t i = 0; i < object->components.count; i++)
            write_item(project, prefab, object->components.items[i], entry);
        for (size_t i = 0; i < object->added.count; i++) {
            add_entry(project, output, object->added.items[i], entry);
            unity_push(project, &queue, object->added.items[i]);
        }
        if (!object->instance || object != object->instance->root)
            continue;
        unity_write_changes(project, output, object->instance);
        for (size_t i = 0; i < object->instance->extended.count; i++)
            unity_push(project, &queue, object->instance->extended.items[i]);
    }
}

static bool convert(import *job, void **state, const import_file *file) {
    if (!*state)
        *state = unity_open(job);
    unity_prefab *prefab = unity_load(*state, file);
    if (prefab->state != UNITY_READY)
        return prefab->error.data &&
               import_error(job, prefab->error_place, "%s", prefab->error.data);
    write_prefab(*state, prefab);
    return true;
}

static void finish(import *job, void *state) {
    (void)job;
    unity_close(state);
}

const import_format import_unity = {
    .extensions = (const char *const[]){".prefab", NULL},
    .project_of = unity_project_of,
    .convert = convert,
    .finish = finish,
};
