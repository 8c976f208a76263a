/* Importing Unity's prefabs, scenes and ScriptableObjects: writing a file's model as entries. */
#include "import/unity/unity.h"

static void write_transform(import *run, const unity_document *document, import_entry *entry,
                            pfi_text field, const pfi_yaml *node) {
    import_value *value = unity_value(run, document, unity_field_of(run, NULL, field), node);
    if (value->kind == IMPORT_VECTOR && value->count == (pfi_text_is(field, "rotation") ? 4 : 3))
        import_set(run, import_transform_of(run, entry), field, value);
    else
        import_warn(run, unity_place(document, node),
                    "the %s is not a whole vector, so it has its default", field.data);
}

static void write_field(import *run, const unity_item *item, import_entry *entry, pfi_text name,
                        const pfi_yaml *node) {
    unity_field *fields = unity_fields_of(run, item->document->prefab, item);
    import_value *value = NULL;
    if (pfi_text_is(name, "references")) {
        pfi_text managed = pfi_text_of("managedReferences");
        value = unity_managed_references(run, item->document, unity_field_of(run, fields, managed),
                                         node);
        name = value ? managed : name;
    }
    unity_field *field = unity_field_of(run, fields, name);
    import_set(run, import_component_of(run, entry, item->type), field->name,
               value ? value : unity_value(run, item->document, field, node));
}

static void write_item(import *run, const unity_item *item, import_entry *entry) {
    const pfi_yaml *body = item->document->body;
    if (item->role == UNITY_TRANSFORM)
        import_transform_of(run, entry);
    import_component_of(run, entry, item->type)->whole = !pfi_text_is(item->type, "Transform");
    if (item->document == item->object->document && item->role == UNITY_COMPONENT)
        entry->name = import_copy(run, unity_text_at(body, "m_Name"));
    for (size_t pair = 0; pair < body->count; pair++) {
        pfi_text name = pfi_yaml_key(body, pair)->text;
        const pfi_yaml *node = pfi_yaml_value(body, pair);
        if (unity_passes_over(run, item, name))
            continue;
        if (item->role == UNITY_OBJECT && pfi_text_is(name, "m_Name"))
            entry->name = import_copy(run, node->text);
        else if (item->role == UNITY_OBJECT && pfi_text_is(name, "m_IsActive"))
            entry->activity = unity_integer(node, 1) ? IMPORT_INHERIT : IMPORT_INACTIVE;
        else if (item->role == UNITY_TRANSFORM && unity_transform_field(name).data)
            write_transform(run, item->document, entry, unity_transform_field(name), node);
        else if (pfi_text_is(item->type, "Transform"))
            import_left_out(run, "unknown properties of a Transform: it has no field for them", 1);
        else
            write_field(run, item, entry, name, node);
    }
}

static void write_placeholder(import *run, const unity_instance *instance) {
    import_entry *entry = instance->root->entry;
    pfi_text asset = unity_asset_name(run, instance->guid);
    entry->name = import_copy(run, unity_asset_stem(run, instance->guid));
    import_component *object = import_component_of(run, entry, pfi_text_of("GameObject"));
    /* A model's root is untagged and in the default layer. A prefab's may be anything. */
    object->whole = asset.data == instance->guid.data || import_ends_with(asset, ".prefab");
    if (!object->whole) {
        import_set(run, object, pfi_text_of("m_Layer"), import_int(run, 0));
        import_set_text(run, entry, "GameObject", "m_TagString", pfi_text_of("Untagged"));
    }
    import_transform_of(run, entry);
    import_set_text(run, entry, "MissingPrefab", "asset", asset);
    import_set_text(run, entry, "MissingPrefab", "guid", instance->guid);
    import_warn(run, unity_place(instance->document, NULL),
                "the prefab or model '%.*s' is not imported, so a placeholder stands for it",
                PFI_SHOW(asset));
    import_left_out(run, "instances of absent prefabs and models: placeholders stand for them", 1);
}

static void add_entry(import *run, import_prefab *output, unity_object *object,
                      import_entry *parent) {
    import_entry *entry = object->entry = import_add_entry(run, output, parent);
    entry->id = object->id;
    if (object->before)
        entry->before = object->before->inner->path;
    if (object->instance && object->instance->source)
        entry->prefab = object->instance->source->file->name;
    else if (object->instance)
        write_placeholder(run, object->instance);
}

static void extend(import *run, unity_objects *queue, unity_object *object) {
    if (unity_is_gone(run, object))
        import_left_out(run, "additions to objects that are removed: they are stale in Unity too",
                        object->added.count + object->components.count);
    else
        IMPORT_PUSH(run, queue, object);
}

/* Breadth first. An inherited object is reached from the root of its instance. Overrides build on
 * what those of the sources have done, so the sources go first. */
static void write_prefab(import *run, unity_prefab *prefab) {
    if (prefab->written)
        return;
    prefab->written = true;
    for (size_t i = 0; i < prefab->instances.count; i++)
        if (prefab->instances.items[i]->source)
            write_prefab(run, prefab->instances.items[i]->source);
    run->current = prefab->file->path;
    import_prefab *output = import_add_prefab(run, prefab->file, (pfi_text){0});
    unity_objects queue = {0};
    add_entry(run, output, prefab->root, NULL);
    IMPORT_PUSH(run, &queue, prefab->root);
    for (size_t at = 0; at < queue.count; at++) {
        unity_object *object = queue.items[at];
        import_entry *entry = unity_entry_of(run, output, object);
        for (size_t i = 0; i < object->components.count; i++)
            write_item(run, object->components.items[i], entry);
        for (size_t i = 0; i < object->added.count; i++) {
            add_entry(run, output, object->added.items[i], entry);
            IMPORT_PUSH(run, &queue, object->added.items[i]);
        }
        if (!object->instance || object != object->instance->root)
            continue;
        unity_write_changes(run, output, object->instance);
        for (size_t i = 0; i < object->instance->extended.count; i++)
            extend(run, &queue, object->instance->extended.items[i]);
    }
    unity_place_rectangles(run, output, prefab);
}

static bool convert(import *run, const import_file *file) {
    unity_find_assets(run);
    unity_prefab *prefab = unity_load(run, file);
    if (prefab->state != UNITY_READY)
        return prefab->error.data &&
               import_error(run, prefab->error_place, "%s", prefab->error.data);
    write_prefab(run, prefab);
    return true;
}

const import_format import_unity = {
    .extensions = (const char *const[]){".prefab", ".unity", ".asset", NULL},
    .passes_over = unity_why_unread,
    .project_of = unity_project_of,
    .convert = convert,
    .reverses_x = true,
};
