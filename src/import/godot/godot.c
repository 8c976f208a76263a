/* The Godot importer: writes a scene's tree as a prefab's objects and overrides. */
#include "import/godot/godot.h"

/* The flag of every connection that a scene has. */
#define CONNECT_PERSIST 2

static import_entry *entry_of(godot_converter *out, godot_node *node) {
    if (!node->entry && node->source)
        node->entry =
            import_override(out->run, out->prefab, node->host->entry, node->source->path);
    return node->entry;
}

static import_component *component_of(godot_converter *out, godot_node *node, const char *type) {
    return import_component_of(out->run, entry_of(out, node), pfi_text_of(type));
}

static bool is_inferred(const godot_node *node) {
    return node->traits.class && node->traits.class->fields.count == 0;
}

static import_component *class_component(godot_converter *out, godot_node *node) {
    import_type *type =
        node->traits.class ? godot_type_of(out->run, node->traits.class)
                           : import_type_named(out->run, pfi_text_of("UnknownClass"));
    if (!node->traits.class)
        type->fixed_fields = godot_common_fields;
    else if (node->traits.script && !type->fixed_fields)
        type->fixed_fields = godot_common_fields + 1;
    import_component *component = import_component_of(out->run, entry_of(out, node), type->given);
    component->whole = is_inferred(node) && !node->source;
    return component;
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
    if (!out->scene->file->format->is_data)
        import_transform_of(run, node->entry);
    if (node->traits.class)
        class_component(out, node);
    const import_file *deferred =
        node->deferred ? godot_locate(node->scene, &node->stand_in) : NULL;
    if (node->deferred)
        import_set(run, component_of(out, node, "InstancePlaceholder"), pfi_text_of("scene"),
                   godot_convert_file(run, deferred, node->stand_in));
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
    static const import_field signal[] = {
        {"signal", .type = PF_STRING},      {"to", .type = PF_REF},
        {"to_path", .type = PF_STRING},     {"method", .type = PF_STRING},
        {"flags", .type = PF_I32},          {"unbinds", .type = PF_I32},
        {"binds", PF_ANY, .is_list = true}, {0}};
    static const import_field signals[] = {{"signals", .is_list = true, .fields = signal}, {0}};
    if (items->count == 0)
        return;
    import *run = out->run;
    import_component *component = component_of(out, node, types[list]);
    if (list == GODOT_CONNECTIONS)
        component->type->fixed_fields = signals;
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
    const godot_node *to = godot_end_of(out->scene, section, "to");
    import_put_text(run, record, "signal", godot_find_text(section->heading, "signal"));
    if (to)
        import_put_field(
            run, record, pfi_text_of("to"),
            import_text_as(run, IMPORT_REF, to->parent ? to->path : pfi_text_of("/")));
    else
        import_put_text(run, record, "to_path", godot_find_text(section->heading, "to"));
    import_put_text(run, record, "method", godot_find_text(section->heading, "method"));
    const import_value *flags = godot_find(section->heading, "flags");
    import_put_field(run, record, pfi_text_of("flags"),
                     import_int(run, CONNECT_PERSIST | (flags ? flags->integer : 0)));
    for (const godot_property *field = section->heading; field; field = field->next)
        if (IMPORT_IS_AMONG(field->name, "binds", "unbinds"))
            import_put_field(run, record, field->name, godot_convert(out, field->value));
    return record;
}

/* What a scene gives to the two maps of a class's component. */
typedef struct loose_values {
    import_value *variables, *others;
    bool replaces; /* the inherited variables */
} loose_values;

static void put(godot_converter *out, import_value *map, pfi_text name, import_value *value) {
    *import_member(out->run, map, import_text(out->run, name)) = value;
}

static void write_map(godot_converter *out, godot_node *node, const char *name, import_value *map,
                      bool replaces) {
    if (replaces || (map->count > 0 && !node->source)) {
        import_set(out->run, class_component(out, node), pfi_text_of(name), map);
        return;
    }
    for (size_t i = 0; i < map->count; i += 2) {
        import_step path[] = {{.name = pfi_text_of(name)}, {.name = map->items[i]->text}};
        import_set_path(out->run, class_component(out, node),
                        (import_setting){.path = path, .length = 2, .value = map->items[i + 1]});
    }
}

/* A variable keeps its value when another script takes the place of an inherited one. */
static void add_script_defaults(godot_converter *out, godot_node *node, loose_values *loose) {
    const godot_script *script = node->traits.script;
    const godot_script *former = node->source ? node->source->traits.script : NULL;
    if (!script || script == former)
        return;
    loose->replaces = former && !script->partial;
    for (size_t i = 0; i < script->exports.count; i++) {
        const godot_property *variable = script->exports.items[i];
        if (former && (import_find(out->run, former, variable->name) ||
                       godot_is_variable(node->source, variable->name)))
            loose->replaces = false;
        else if (variable->value)
            put(out, loose->variables, variable->name, godot_convert(out, variable->value));
    }
}

static void write_property(godot_converter *out, godot_node *node, const godot_property *property,
                           loose_values *loose) {
    import *run = out->run;
    pfi_text name = property->name;
    import_value *value = godot_convert(out, property->value);
    if (godot_is_variable(node, name)) {
        put(out, loose->variables, name, value);
        return;
    }
    const import_field *field =
        node->traits.class ? godot_field(run, node->traits.class, name) : NULL;
    import_value *fitted = field ? godot_fit(run, field, value) : NULL;
    if (fitted || is_inferred(node) || pfi_text_is(name, "script"))
        import_set(run, class_component(out, node), name, fitted ? fitted : value);
    else
        put(out, loose->others, name, value);
}

static void write_sections(godot_converter *out, godot_node *node) {
    import *run = out->run;
    import_value *groups = import_new(run, IMPORT_LIST), *signals = import_new(run, IMPORT_LIST);
    loose_values loose = {import_new(run, IMPORT_DICTIONARY), import_new(run, IMPORT_DICTIONARY),
                          false};
    out->holder = node;
    out->origin = out->scene->file->format->is_data ? NULL : node;
    add_script_defaults(out, node, &loose);
    for (size_t i = 0; i < node->sections.count; i++) {
        const godot_section *section = node->sections.items[i];
        if (pfi_text_is(section->tag, "connection"))
            IMPORT_PUSH(run, signals, convert_connection(out, section));
        else
            for (const godot_property *field = section->properties; field; field = field->next)
                write_property(out, node, field, &loose);
    }
    write_map(out, node, "script_variables", loose.variables, loose.replaces);
    write_map(out, node, "other_properties", loose.others, false);
    for (size_t i = 0; i < node->groups.count; i++)
        IMPORT_PUSH(run, groups, godot_convert(out, node->groups.items[i]));
    extend(out, node, GODOT_GROUPS, groups);
    extend(out, node, GODOT_CONNECTIONS, signals);
}

static void write_transform(godot_converter *out, godot_node *node) {
    const import_pose *pose = node->traits.pose;
    if (node->moved & GODOT_POSITION)
        import_set_transform(out->run, entry_of(out, node), "position", pose->position);
    if (node->moved & GODOT_ROTATION)
        import_set_transform(out->run, entry_of(out, node), "rotation", pose->rotation);
    if (node->moved & GODOT_SCALE)
        import_set_transform(out->run, entry_of(out, node), "scale", pose->scale);
}

static bool convert(import *run, const import_file *file) {
    godot_scene *scene = godot_load(run, file, 0);
    if (scene->state != GODOT_LOADED)
        return false;
    godot_converter out = {
        .run = run, .scene = scene, .prefab = import_add_prefab(run, file, (pfi_text){0})};
    add_object(&out, scene->root);
    for (godot_node *node = scene->root; node; node = node->next) {
        write_transform(&out, node);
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

static const char *const resource_extensions[] = {".tres", NULL};
const import_format import_godot_resource = {.extensions = resource_extensions,
                                             .project_of = godot_project_of,
                                             .convert = convert,
                                             .is_data = true};
