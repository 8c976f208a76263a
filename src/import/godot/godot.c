/* The Godot importer: writes a scene's tree as a prefab's objects and overrides. */
#include "import/godot/transform.h"
#include "import/godot/values.h"

typedef struct writer {
    import *job;
    import_prefab *prefab;
    godot_converter values;
} writer;

static import_entry *entry_of(writer *out, godot_node *node) {
    if (!node->entry)
        node->entry =
            import_override(out->job, out->prefab, node->host->entry, node->source->path);
    return node->entry;
}

static import_component *component_of(writer *out, godot_node *node, const char *type) {
    return import_component_of(out->job, entry_of(out, node), pfi_text_of(type));
}

/* Godot saves only the properties that differ from their class's defaults. */
static import_component *class_component(writer *out, godot_node *node) {
    pfi_text type = node->traits.class_name;
    if (!type.data)
        type = pfi_text_of("UnknownClass");
    else if (pfi_text_is(type, "Transform"))
        type = pfi_text_of("Transform_");
    import_type_is_sparse(out->job, type);
    return import_component_of(out->job, entry_of(out, node), type);
}

static void add_object(writer *out, godot_node *node) {
    import *job = out->job;
    import_entry *parent = node->parent ? entry_of(out, node->parent) : NULL;
    node->entry = import_add_entry(job, out->prefab, parent);
    node->entry->name = node->name;
    node->entry->id = node->id;
    if (node->source) {
        node->entry->prefab = node->source->scene->file->name;
        return;
    }
    component_of(out, node, "Transform");
    if (node->traits.class_name.data)
        class_component(out, node);
    if (node->deferred) {
        godot_resource scene = godot_locate_path(node->scene, node->stand_in);
        import_set(job, component_of(out, node, "InstancePlaceholder"), pfi_text_of("scene"),
                   godot_convert_file(job, &scene));
    } else if (node->traits.opaque) {
        import_component *placeholder = component_of(out, node, "Placeholder");
        if (node->stand_in.data)
            import_set(job, placeholder, pfi_text_of("source"),
                       import_text(job, IMPORT_TEXT, node->stand_in));
    }
}

/* Each goes before the next sibling that is inherited. */
static void add_children(writer *out, godot_node *parent) {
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
static void extend(writer *out, godot_node *node, godot_list list, import_value *items) {
    static const char *const types[] = {"Groups", "Connections"};
    static const char *const fields[] = {"names", "signals"};
    if (items->count == 0)
        return;
    import *job = out->job;
    import_component *component = component_of(out, node, types[list]);
    size_t inherited = node->source ? node->source->traits.lengths[list] : 0;
    if (inherited == 0) {
        import_set(job, component, pfi_text_of(fields[list]), items);
        return;
    }
    import_step *steps = import_allocate(job, items->count, 2 * sizeof *steps);
    steps[0].name = pfi_text_of(fields[list]);
    import_value *length = import_int(job, (int64_t)(inherited + items->count));
    import_set_path(job, component, (import_setting){steps, 1, length, true});
    for (size_t i = 0; i < items->count; i++) {
        steps[2 * i] = steps[0];
        steps[2 * i + 1].index = inherited + i;
        import_set_path(job, component,
                        (import_setting){&steps[2 * i], 2, items->items[i], false});
    }
}

static import_value *convert_connection(writer *out, const godot_section *section) {
    import *job = out->job;
    import_value *record = import_new(job, IMPORT_RECORD);
    for (const godot_property *field = section->heading; field; field = field->next) {
        if (pfi_text_is(field->name, "to"))
            import_put_field(job, record, field->name,
                             godot_convert_path(job, out->values.scene->root, field->value->text));
        else if (!pfi_text_is(field->name, "from"))
            import_put_field(job, record, field->name, godot_convert(&out->values, field->value));
    }
    return record;
}

static void write_properties(writer *out, godot_node *node, const godot_section *section) {
    import_component *rest = NULL;
    for (const godot_property *field = section->properties; field; field = field->next) {
        if (godot_set_transform(node, entry_of(out, node), field))
            continue;
        if (!rest)
            rest = class_component(out, node);
        import_set(out->job, rest, field->name, godot_convert(&out->values, field->value));
    }
}

static void write_parts(writer *out, godot_node *node) {
    import *job = out->job;
    import_value *groups = import_new(job, IMPORT_LIST), *signals = import_new(job, IMPORT_LIST);
    out->values.holder = out->values.origin = node;
    for (const godot_part *part = node->parts; part; part = part->next) {
        if (pfi_text_is(part->section->tag, "connection")) {
            import_append(job, signals, convert_connection(out, part->section));
            continue;
        }
        write_properties(out, node, part->section);
        const godot_value *names = godot_find(part->section->heading, "groups");
        for (const godot_value *name = names ? names->first : NULL; name; name = name->next)
            import_append(job, groups, godot_convert(&out->values, name));
    }
    extend(out, node, GODOT_GROUPS, groups);
    extend(out, node, GODOT_CONNECTIONS, signals);
}

static void write_scene(import *job, godot_scene *scene) {
    writer out = {job, import_add_prefab(job, scene->file, (pfi_text){0}),
                  godot_start_values(scene)};
    add_object(&out, scene->root);
    for (godot_node *node = scene->root; node; node = node->next) {
        if (node->parts)
            write_parts(&out, node);
        if (node->added > 0)
            add_children(&out, node);
    }
    if (out.values.sub_resources < scene->sub_resources)
        import_left_out(job, "sub-resources that no imported property uses",
                        scene->sub_resources - out.values.sub_resources);
}

static bool convert(import *job, void **state, const import_file *file) {
    if (!*state) {
        godot_importer *importer = *state = import_allocate(job, 1, sizeof *importer);
        importer->job = job;
    }
    godot_scene *scene = godot_load(*state, file);
    if (scene->state == GODOT_LOADED)
        write_scene(job, scene);
    pfi_arena_free(&scene->syntax);
    return scene->state == GODOT_LOADED;
}

static void finish(import *job, void *state) {
    (void)job;
    godot_importer *importer = state;
    for (size_t i = 0; i < importer->scenes.count; i++)
        pfi_arena_free(&importer->scenes.items[i]->syntax);
    PFI_ARRAY_FREE(import_allocator(), &importer->scenes);
}

static const char *const extensions[] = {".tscn", ".escn", ".scn", NULL};

const import_format import_godot = {extensions, godot_project_of, convert, finish};
