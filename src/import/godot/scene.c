/* Reading a Godot scene into a tree, after the scenes that it instances. A resource is one node.
 */
#include "import/godot/godot.h"

#include <inttypes.h>

/* Above IMPORT_MAX_LEVELS, so that of a chain that is too long the sound end is still imported. */
#define MAX_LOADING 512

const char *const godot_extensions[] = {".tscn", ".escn", ".scn", NULL};

const import_file *godot_locate(godot_scene *scene, pfi_text *path) {
    const char *found =
        godot_find_file(scene->run, scene->project, scene->file->path, path, (pfi_text){0});
    return found ? import_require(scene->run, found) : NULL;
}

/* Godot 3 numbers its resources, and Godot 4 names them. */
static pfi_text resource_id(import *run, const import_value *id) {
    if (id && id->kind == IMPORT_INT)
        return import_print(run, "%" PRId64, id->integer);
    return id && id->kind == IMPORT_TEXT ? id->text : (pfi_text){0};
}

godot_resource *godot_resource_of(godot_scene *scene, const import_value *value) {
    bool external = godot_is_call(value, "ExtResource");
    pfi_text id = resource_id(scene->run, value->count ? value->items[0] : NULL);
    godot_resource *resource =
        import_find(scene->run, external ? &scene->external : &scene->internal, id);
    if (!resource || !external || resource->located)
        return resource;
    resource->located = true;
    const godot_property *heading = resource->section->heading;
    pfi_text type = godot_find_text(heading, "type");
    resource->found = godot_find_file(scene->run, scene->project, scene->file->path,
                                      &resource->path, godot_find_text(heading, "uid"));
    if (resource->found && (!type.data || pfi_text_is(type, "PackedScene") ||
                            import_ends_with(pfi_text_of(resource->found), ".tres")))
        resource->file = import_require(scene->run, resource->found);
    return resource;
}

const godot_script *godot_script_named(godot_scene *scene, const import_value *value) {
    static const godot_script none = {0};
    bool named = godot_is_call(value, "ExtResource") || godot_is_call(value, "SubResource");
    godot_resource *resource = named ? godot_resource_of(scene, value) : NULL;
    return resource ? godot_script_of(scene, resource) : &none;
}

static bool read_resource(godot_scene *scene, const godot_section *section, bool external) {
    import *run = scene->run;
    godot_resource *resource = import_allocate(run, 1, sizeof *resource);
    resource->section = section;
    resource->id = resource_id(run, godot_find(section->heading, "id"));
    if (resource->id.length == 0)
        return import_error(run, section->place, "the resource has no id");
    resource->path = godot_find_text(section->heading, "path");
    if (!resource->path.data)
        resource->path = godot_find_text(section->heading, "uid");
    if (external && !resource->path.data)
        return import_error(run, section->place, "the external resource has no path");
    *import_slot(run, external ? &scene->external : &scene->internal, resource->id) = resource;
    scene->sub_resources += !external;
    return true;
}

static godot_node *add_placeholder(godot_node *parent, pfi_text name, size_t index) {
    godot_scene *scene = parent->scene;
    godot_node *node =
        godot_add_node(scene, parent, import_copy(scene->run, name), NULL, NULL, index);
    node->traits.opaque = true;
    scene->objects++;
    return node;
}

/* Each id is that of a node in the scene that the one before instances. */
static godot_node *follow_ids(godot_scene *scene, const import_value *ids) {
    godot_node *node = ids && ids->kind == IMPORT_LIST && ids->count ? scene->root : NULL;
    for (size_t i = 0; node && i < ids->count; i++)
        node = godot_node_by_id(node, ids->items[i]);
    return node;
}

static godot_node *follow_names(godot_scene *scene, pfi_text path) {
    godot_node *node = scene->root;
    for (pfi_text name; node && godot_next_name(&path, &name);)
        node = godot_child(node, name);
    return node;
}

godot_node *godot_end_of(godot_scene *scene, const godot_section *section, const char *end) {
    const char *ids = import_print(scene->run, "%s_uid_path", end).data;
    godot_node *node = godot_resolve(scene->root, godot_find_text(section->heading, end));
    return node ? node : follow_ids(scene, godot_find(section->heading, ids));
}

/* Follows a path from the root, and adds placeholders for what it passes through in a model. With
 * `needed`, it does so for any node that is missing. */
static godot_node *reach(godot_scene *scene, const godot_section *section, pfi_text path,
                         bool needed) {
    const import_value *ids = godot_find(section->heading, "parent_id_path");
    godot_node *node = ids && !follow_names(scene, path) ? follow_ids(scene, ids) : NULL;
    if (node)
        return node;
    node = scene->root;
    for (pfi_text name, rest = path; node && godot_next_name(&rest, &name);) {
        godot_node *child = godot_child(node, name);
        if (!child && !node->traits.opaque && needed)
            import_warn(scene->run, section->place,
                        "the parent '%.*s' no longer exists, so a placeholder stands for it",
                        PFI_SHOW(path));
        if (!child && (node->traits.opaque || needed))
            child = add_placeholder(node, name, SIZE_MAX);
        node = child;
    }
    return node;
}

/* Gives the root that a node instances, or else the name of the file that it will stand for. */
static bool read_instance(godot_scene *scene, const godot_section *section,
                          const import_value *instance, godot_node **source, pfi_text *stand_in) {
    import *run = scene->run;
    godot_resource *resource =
        godot_is_call(instance, "ExtResource") ? godot_resource_of(scene, instance) : NULL;
    if (!resource)
        return import_error(run, section->place, "'instance' names no ext_resource of this file");
    pfi_text path = resource->path;
    bool wanted = import_has_extension(
        resource->file ? pfi_text_of(resource->file->relative) : path, godot_extensions);
    if (resource->file && wanted && scene->loading == MAX_LOADING)
        return import_error(run, section->place, "scenes nest more than %d deep",
                            IMPORT_MAX_LEVELS);
    godot_scene *inner =
        resource->file && wanted ? godot_load(run, resource->file, scene->loading) : NULL;
    if (inner && inner->state == GODOT_LOADING)
        return import_error(run, section->place, "the scene contains itself, through '%.*s'",
                            PFI_SHOW(path));
    if (inner && inner->state == GODOT_LOADED) {
        if (inner->levels == IMPORT_MAX_LEVELS)
            return import_error(run, section->place, "scenes nest more than %d deep",
                                IMPORT_MAX_LEVELS);
        if (inner->levels >= scene->levels)
            scene->levels = inner->levels + 1;
        scene->objects += inner->objects - 1;
        *source = inner->root;
        return true;
    }
    if (wanted && !resource->used)
        import_warn(run, section->place, "'%.*s' %s, so a placeholder stands for it",
                    PFI_SHOW(path),
                    inner ? "cannot be imported" : "is not among the files to import");
    resource->used = true;
    import_left_out(run,
                    wanted ? "instances of absent, binary or faulty scenes: placeholders name them"
                           : "instances of models: placeholders name them",
                    1);
    *stand_in = path;
    return true;
}

/* Godot writes the index as a string. Without one, a node comes last. */
static size_t read_index(const godot_section *section) {
    const import_value *index = godot_find(section->heading, "index");
    pfi_integer whole;
    if (index && index->kind == IMPORT_INT)
        return (size_t)index->integer;
    return index && pfi_parse_integer(index->text, &whole) && !whole.negative
               ? (size_t)whole.magnitude
               : SIZE_MAX;
}

static pfi_text free_name(godot_node *parent, const godot_section *section, pfi_text name) {
    import *run = parent->scene->run;
    godot_node *first = godot_child(parent, name);
    if (!first)
        return name;
    pfi_text other = name;
    while (godot_child(parent, other))
        other = import_print(run, "%s%zu", name.data, ++first->namesakes + 1);
    import_warn(run, section->place, "a sibling is named '%.*s' too, so this node becomes '%.*s'",
                PFI_SHOW(name), PFI_SHOW(other));
    return other;
}

static const char of_class = 0, of_script = 0;

static const char *holder_of(const godot_node *node, pfi_text name) {
    const char *holder = NULL;
    for (import *run = node->scene->run; node && !holder; node = node->source)
        holder = import_find(run, &node->variables, name);
    return holder;
}

bool godot_is_variable(const godot_node *node, pfi_text name) {
    return holder_of(node, name) == &of_script;
}

/* Whether a script that cannot be read may have a variable of this name. */
static bool may_be_variable(const godot_node *node, pfi_text name) {
    const godot_class *owner = node->traits.class;
    return !memchr(name.data, '/', name.length) &&
           !(owner && godot_field(node->scene->run, owner, name)) &&
           !IMPORT_IS_AMONG(name, "script", "__meta__", "layout_mode", "anchors_preset",
                            "transform", "libraries");
}

/* Godot saves a class's properties before `script`, and the script's after it. */
static void sort_properties(godot_node *node, const godot_section *section) {
    import *run = node->scene->run;
    const import_value *named = godot_find(section->properties, "script");
    if (named)
        node->traits.script = godot_script_named(node->scene, named);
    const godot_script *script = node->traits.script;
    bool after = !named;
    for (const godot_property *field = section->properties; field; field = field->next) {
        bool exported = script && import_find(run, script, field->name);
        after |= field->value == named;
        if (!exported && holder_of(node, field->name))
            continue;
        exported |= script && script->partial && after && may_be_variable(node, field->name);
        *import_slot(run, &node->variables, field->name) =
            (void *)(exported ? &of_script : &of_class);
    }
}

/* Notes what the rest of the scene, and the scenes that instance it, need to know of a node. */
static void describe(godot_node *node, const godot_section *section) {
    godot_scene *scene = node->scene;
    IMPORT_PUSH(scene->run, &node->sections, section);
    const import_value *groups = godot_find(section->heading, "groups");
    for (size_t i = 0; groups && i < groups->count; i++)
        if (groups->items[i]->kind == IMPORT_TEXT &&
            godot_enlist(node, GODOT_GROUPS, groups->items[i]->text))
            IMPORT_PUSH(scene->run, &node->groups, groups->items[i]);
    const import_value *unique = godot_find(section->properties, "unique_name_in_owner");
    if (unique && unique->integer && (!node->host || !node->host->parent))
        *import_slot(scene->run, &scene->unique_names, node->name) = node;
    pfi_text animation_root = godot_find_text(section->properties, "root_node");
    if (animation_root.data)
        node->traits.animation_root = import_copy(scene->run, animation_root);
    godot_read_placement(node, section);
    sort_properties(node, section);
}

static void read_override(godot_scene *scene, const godot_section *section, pfi_text parent_path,
                          pfi_text name) {
    import *run = scene->run;
    godot_node *parent = reach(scene, section, parent_path, false);
    godot_node *node = parent ? godot_child(parent, name) : NULL;
    if (parent && !node) {
        /* A renamed node's children still give its former name as their parent. */
        node = godot_node_by_id(parent->host ? parent->host : parent,
                                godot_find(section->heading, "unique_id"));
        if (node && node->parent == parent)
            *import_slot(run, parent, name) = node;
        else if (!node && parent->traits.opaque)
            node = add_placeholder(parent, name, read_index(section));
    }
    if (node) {
        describe(node, section);
        return;
    }
    import_warn(run, section->place, "the override of '%.*s/%.*s' is stale: there is no such node",
                PFI_SHOW(parent_path), PFI_SHOW(name));
    import_left_out(run, "stale overrides: their nodes no longer exist", 1);
}

static bool read_node(godot_scene *scene, const godot_section *section) {
    import *run = scene->run;
    const godot_property *heading = section->heading;
    pfi_text name = godot_find_text(heading, "name"), type = godot_find_text(heading, "type");
    pfi_text parent_path = godot_find_text(heading, "parent"), stand_in = {0};
    const import_value *instance = godot_find(heading, "instance");
    pfi_text deferred = godot_find_text(heading, "instance_placeholder");
    if (!name.data)
        return import_error(run, section->place, "the node has no name");
    if (!scene->root == (parent_path.data != NULL))
        return import_error(run, section->place,
                            scene->root
                                ? "'%.*s' has no parent, but the scene has a root already"
                                : "'%.*s' has a parent, but the first node must be the root",
                            PFI_SHOW(name));
    if (type.length == 0 && !instance && !deferred.data) {
        if (!scene->root)
            return import_error(run, section->place, "the root has no type and no instance");
        read_override(scene, section, parent_path, name);
        return true;
    }
    godot_node *source = NULL;
    if (instance && !read_instance(scene, section, instance, &source, &stand_in))
        return false;
    godot_node *parent = reach(scene, section, parent_path, true);
    name = import_copy(run, name);
    godot_node *node =
        godot_add_node(scene, parent, parent ? free_name(parent, section, name) : name, source,
                       godot_find(heading, "unique_id"), read_index(section));
    if (!instance && deferred.data) {
        node->deferred = true;
        stand_in = deferred;
    }
    node->stand_in = stand_in;
    node->traits.opaque |= stand_in.data != NULL;
    if (type.length > 0 && !source)
        node->traits.class = godot_class_named(scene, type);
    describe(node, section);
    return ++scene->objects <= IMPORT_MAX_OBJECTS ||
           import_error(run, section->place, "with its instances the scene has more than %d nodes",
                        IMPORT_MAX_OBJECTS);
}

static bool read_connection(godot_scene *scene, const godot_section *section) {
    import *run = scene->run;
    pfi_text from = godot_find_text(section->heading, "from");
    if (!from.data)
        return import_error(run, section->place, "the connection has no 'from'");
    godot_node *node = scene->root ? godot_end_of(scene, section, "from") : NULL;
    node = node ? node : reach(scene, section, from, false);
    if (node) {
        const godot_node *to = godot_end_of(scene, section, "to");
        pfi_text signal = import_copy(run, godot_find_text(section->heading, "signal"));
        pfi_text method = import_copy(run, godot_find_text(section->heading, "method"));
        pfi_text target = to ? godot_path_between(node, to)
                             : import_copy(run, godot_find_text(section->heading, "to"));
        if (godot_enlist(node, GODOT_CONNECTIONS,
                         import_print(run, "%s:%s:%s", signal.data, method.data, target.data)))
            IMPORT_PUSH(run, &node->sections, section);
    } else {
        import_warn(run, section->place,
                    "the connection from '%.*s' is stale: there is no such node", PFI_SHOW(from));
        import_left_out(run, "stale connections: their nodes no longer exist", 1);
    }
    return true;
}

static bool read_section(godot_scene *scene, const godot_section *section) {
    import *run = scene->run;
    if (pfi_text_is(section->tag, "node"))
        return read_node(scene, section);
    if (pfi_text_is(section->tag, "connection"))
        return read_connection(scene, section);
    if (IMPORT_IS_AMONG(section->tag, "ext_resource", "sub_resource"))
        return read_resource(scene, section, pfi_text_is(section->tag, "ext_resource"));
    if (!pfi_text_is(section->tag, "editable"))
        return import_error(run, section->place, "a scene has no section named '%.*s'",
                            PFI_SHOW(section->tag));
    import_left_out(run, "marks of editable children: only Godot's editor uses them", 1);
    return true;
}

static bool read_data(godot_scene *scene, const godot_section *first) {
    import *run = scene->run;
    const godot_section *section = first->next;
    for (; section && IMPORT_IS_AMONG(section->tag, "ext_resource", "sub_resource");
         section = section->next)
        if (!read_section(scene, section))
            return false;
    if (!section || !pfi_text_is(section->tag, "resource") || section->next)
        return import_error(run, (section ? section : first)->place,
                            "a resource must end with one section named 'resource'");
    pfi_text type = godot_find_text(first->heading, "type");
    godot_node *root = godot_add_node(scene, NULL, (pfi_text){0}, NULL, NULL, 0);
    root->traits.class = godot_class_named(scene, type.length ? type : pfi_text_of("Resource"));
    IMPORT_PUSH(run, &root->sections, section);
    sort_properties(root, section);
    return true;
}

static bool read_scene(godot_scene *scene) {
    import *run = scene->run;
    pfi_text content;
    if (!import_read(run, scene->file->path, &run->arena, &content))
        return false;
    scene->size = content.length;
    const godot_section *first =
        godot_parse(run, scene->file->path, content, scene->file->format->is_data);
    if (!first)
        return false;
    const import_value *format = godot_find(first->heading, "format");
    scene->format = format ? format->integer : 3;
    if (scene->format < 2 || scene->format > 4)
        return import_error(run, first->place,
                            "the file's format is not 2, 3 or 4; save it with Godot 3 or 4");
    if (scene->file->format->is_data)
        return read_data(scene, first);
    for (const godot_section *section = first->next; section; section = section->next)
        if (!read_section(scene, section))
            return false;
    for (godot_node *node = scene->root; node; node = node->next)
        godot_order_children(node);
    godot_lay_out(scene);
    return scene->root || import_error(run, first->place, "the scene has no nodes");
}

godot_scene *godot_load(import *run, const import_file *file, size_t loading) {
    godot_scene *scene = import_intern(run, file, (pfi_text){0}, sizeof *scene);
    if (scene->file)
        return scene;
    *scene = (godot_scene){run, file, godot_project_for(run, file->path), .loading = loading + 1};
    scene->state = read_scene(scene) ? GODOT_LOADED : GODOT_FAILED;
    return scene;
}
