/* The Godot importer: writes a scene's tree as a prefab's objects and overrides. */
#include "import/godot/godot.h"

static import_entry *entry_of(godot_converter *out, godot_node *node) {
    if (!node->entry)
        node->entry =
            import_override(out->run, out->prefab, node->host->entry, node->source->path);
    return node->entry;
}

static import_component *component_of(godot_converter *out, godot_node *node, const char *type) {
    return import_component_of(out->run, entry_of(out, node), pfi_text_of(type));
}

/* Godot saves only the properties that differ from their class's defaults. */
static import_component *class_component(godot_converter *out, godot_node *node) {
    pfi_text type = node->traits.class_name;
    if (!type.data)
        type = pfi_text_of("UnknownClass");
    else if (pfi_text_is(type, "Transform"))
        type = pfi_text_of("Transform_");
    import_type_named(out->run, type)->sparse = true;
    return import_component_of(out->run, entry_of(out, node), type);
}

static void add_object(godot_converter *out, godot_node *node) {
    import *run = out->run;
    import_entry *parent = node->parent ? entry_of(out, node->parent) : NULL;
    node->entry = import_add_entry(run, out->prefab, parent);
    node->entry->name = node->name;
    node->entry->id = node->id;
    if (node->source) {
        node->entry->prefab = node->source->scene->file->name;
        return;
    }
    import_transform_of(run, node->entry);
    if (node->traits.class_name.data)
        class_component(out, node);
    if (node->deferred)
        import_set(run, component_of(out, node, "InstancePlaceholder"), pfi_text_of("scene"),
                   godot_convert_file(run,
                                      godot_locate(node->scene, node->stand_in, (pfi_text){0}),
                                      node->stand_in));
    else if (node->stand_in.data)
        import_set_text(run, node->entry, "Placeholder", "source", node->stand_in);
    else if (node->traits.opaque)
        component_of(out, node, "Placeholder");
}

/* Each goes before the next sibling that is inherited. */
static void add_children(godot_converter *out, godot_node *parent) {
    godot_node **children = parent->traits.children;
    size_t waiting = 0;
    for (size_t i = 0; i < parent->traits.child_count; i++) {
        if (children[i]->parent == parent) {
            add_object(out, children[i]);
            continue;
        }
        for (; waiting < i; waiting++)
            children[waiting]->entry->before = godot_child(parent, children[i]->name)->path;
        waiting = i + 1;
    }
}

/* Adds the items after those that the node inherits. */
static void extend(godot_converter *out, godot_node *node, godot_list list, import_value *items) {
    static const char *const types[] = {"Groups", "Connections"};
    static const char *const fields[] = {"names", "signals"};
    if (items->count == 0)
        return;
    import *run = out->run;
    import_component *component = component_of(out, node, types[list]);
    size_t inherited = node->source ? node->source->traits.lengths[list] : 0;
    if (inherited == 0) {
        import_set(run, component, pfi_text_of(fields[list]), items);
        return;
    }
    import_step steps[2] = {{.name = pfi_text_of(fields[list])}};
    import_value *length = import_int(run, (int64_t)(inherited + items->count));
    import_set_path(run, component, (import_setting){steps, 1, length, true, 0});
    for (size_t i = 0; i < items->count; i++) {
        steps[1].index = inherited + i;
        import_set_path(run, component, (import_setting){steps, 2, items->items[i], false, 0});
    }
}

static import_value *convert_connection(godot_converter *out, const godot_section *section) {
    import *run = out->run;
    import_value *record = import_new(run, IMPORT_RECORD);
    for (const godot_property *field = section->heading; field; field = field->next) {
        if (pfi_text_is(field->name, "to"))
            import_put_field(run, record, field->name,
                             godot_convert_path(run, out->scene->root, field->value->text));
        else if (!pfi_text_is(field->name, "from"))
            import_put_field(run, record, field->name, godot_convert(out, field->value));
    }
    return record;
}

static void write_properties(godot_converter *out, godot_node *node,
                             const godot_section *section) {
    for (const godot_property *field = section->properties; field; field = field->next) {
        if (godot_set_transform(node, entry_of(out, node), field))
            continue;
        import_component *rest = class_component(out, node);
        import_set(out->run, rest, field->name, godot_convert(out, field->value));
    }
}

static void write_sections(godot_converter *out, godot_node *node) {
    import *run = out->run;
    import_value *groups = import_new(run, IMPORT_LIST), *signals = import_new(run, IMPORT_LIST);
    out->holder = out->origin = node;
    for (size_t i = 0; i < node->sections.count; i++) {
        const godot_section *section = node->sections.items[i];
        if (pfi_text_is(section->tag, "connection")) {
            IMPORT_PUSH(run, signals, convert_connection(out, section));
            continue;
        }
        write_properties(out, node, section);
        const import_value *names = godot_find(section->heading, "groups");
        for (size_t n = 0; names && n < names->count; n++)
            IMPORT_PUSH(run, groups, godot_convert(out, names->items[n]));
    }
    extend(out, node, GODOT_GROUPS, groups);
    extend(out, node, GODOT_CONNECTIONS, signals);
}

static bool convert(import *run, const import_file *file) {
    godot_scene *scene = godot_load(run, file, 0);
    if (scene->state != GODOT_LOADED)
        return false;
    godot_converter out = {
        .run = run, .scene = scene, .prefab = import_add_prefab(run, file, (pfi_text){0})};
    add_object(&out, scene->root);
    for (godot_node *node = scene->root; node; node = node->next) {
        if (node->sections.count > 0)
            write_sections(&out, node);
        if (node->added.count > 0)
            add_children(&out, node);
    }
    import_left_out(run, "sub-resources that no imported property uses",
                    scene->sub_resources - out.sub_resources);
    return true;
}

const import_format import_godot = {
    .extensions = godot_extensions, .project_of = godot_project_of, .convert = convert};
