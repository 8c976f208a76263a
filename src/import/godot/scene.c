/* Reading a Godot scene's sections into a tree, after the scenes that it instances. */
#include "import/godot/godot.h"

#include "base/base.h"
#include "import/godot/transform.h"

#include <inttypes.h>
#include <strings.h>

/* A store's own limits. */
#define MAX_LEVELS 64
#define MAX_OBJECTS 1000000
/* Above MAX_LEVELS, so that of a chain that is too long the sound end is still imported. */
#define MAX_LOADING 512

/* Godot 3 numbers its resources, and Godot 4 names them. */
static pfi_text resource_id(import *job, const godot_value *id) {
    if (id && id->kind == GODOT_INT)
        return import_format_text(job, "%" PRId64, id->integer);
    return id && id->kind == GODOT_STRING ? id->text : (pfi_text){0};
}

godot_resource *godot_resource_of(godot_scene *scene, const godot_value *value) {
    bool external = godot_is_call(value, "ExtResource");
    if (!external && !godot_is_call(value, "SubResource"))
        return NULL;
    return import_find(scene->importer->job, external ? &scene->external : &scene->internal,
                       resource_id(scene->importer->job, value->first));
}

static bool read_resource(godot_scene *scene, const godot_section *section, bool external) {
    import *job = scene->importer->job;
    godot_resource *resource = import_allocate(job, 1, sizeof *resource);
    resource->section = section;
    resource->id = resource_id(job, godot_find(section->heading, "id"));
    if (resource->id.length == 0)
        return import_error(job, section->place, "the resource has no id");
    if (external && !godot_find_text(section->heading, "path").data &&
        !godot_find_text(section->heading, "uid").data)
        return import_error(job, section->place, "the external resource has no path");
    *import_slot(scene->importer->job, external ? &scene->external : &scene->internal,
                 resource->id) = resource;
    scene->sub_resources += !external;
    return true;
}

static void attach(godot_node *node, const godot_section *section) {
    godot_part *part = pfi_arena_allocate(&node->scene->syntax, 1, sizeof *part);
    part->section = section;
    *(node->parts ? &node->last_part->next : &node->parts) = part;
    node->last_part = part;
}

static godot_node *add_placeholder(godot_node *parent, pfi_text name, const godot_value *index) {
    godot_scene *scene = parent->scene;
    godot_node *node =
        godot_add_node(scene, parent, import_copy(scene->importer->job, name), NULL, NULL, index);
    node->traits.opaque = true;
    scene->objects++;
    return node;
}

/* Follows a path from the root, and adds placeholders for what it passes through in a model. With
 * `needed`, it does so for any node that is missing. */
static godot_node *reach(godot_scene *scene, const godot_section *section, pfi_text path,
                         bool needed) {
    godot_node *node = scene->root;
    for (pfi_text name, rest = path; node && godot_next_name(&rest, &name);) {
        godot_node *child = godot_child(node, name);
        if (!child && !node->traits.opaque && needed)
            import_warn(scene->importer->job, section->place,
                        "the parent '%.*s' no longer exists, so a placeholder stands for it",
                        PFI_SHOW(path));
        if (!child && (node->traits.opaque || needed))
            child = add_placeholder(node, name, NULL);
        node = child;
    }
    return node;
}

static bool is_scene(pfi_text path) {
    for (const char *const *ending = import_godot.extensions; *ending; ending++) {
        size_t length = strlen(*ending);
        if (path.length >= length &&
            strncasecmp(path.data + path.length - length, *ending, length) == 0)
            return true;
    }
    return false;
}

/* Gives the root that a node instances, or else the name of the file that it will stand for. */
static bool read_instance(godot_scene *scene, const godot_section *section,
                          const godot_value *instance, godot_node **source, pfi_text *stand_in) {
    import *job = scene->importer->job;
    godot_resource *resource = godot_resource_of(scene, instance);
    if (!resource || !godot_is_call(instance, "ExtResource"))
        return import_error(job, section->place, "'instance' names no ext_resource of this file");
    godot_locate(scene, resource);
    pfi_text path = resource->path;
    bool wanted = is_scene(resource->file ? pfi_text_of(resource->file->relative) : path);
    if (resource->file && wanted && scene->importer->loading == MAX_LOADING)
        return import_error(job, section->place, "scenes nest more than %d deep", MAX_LEVELS);
    godot_scene *inner =
        resource->file && wanted ? godot_load(scene->importer, resource->file) : NULL;
    if (inner && inner->state == GODOT_LOADING)
        return import_error(job, section->place, "the scene contains itself, through '%.*s'",
                            PFI_SHOW(path));
    if (inner && inner->state == GODOT_LOADED) {
        if (inner->levels == MAX_LEVELS)
            return import_error(job, section->place, "scenes nest more than %d deep", MAX_LEVELS);
        if (inner->levels >= scene->levels)
            scene->levels = inner->levels + 1;
        scene->objects += inner->objects - 1;
        *source = inner->root;
        return true;
    }
    if (wanted && !resource->used)
        import_warn(job, section->place, "'%.*s' %s, so a placeholder stands for it",
                    PFI_SHOW(path),
                    inner ? "cannot be imported" : "is not among the files to import");
    resource->used = true;
    import_left_out(job,
                    wanted ? "instances of absent, binary or faulty scenes: placeholders name them"
                           : "instances of models: placeholders name them",
                    1);
    *stand_in = path;
    return true;
}

/* Godot writes the index as a string. */
static const godot_value *read_index(const godot_section *section, godot_value *number) {
    const godot_value *index = godot_find(section->heading, "index");
    pfi_integer whole;
    if (!index || index->kind == GODOT_INT)
        return index;
    if (!pfi_parse_integer(index->text, &whole) || whole.negative || whole.magnitude > INT64_MAX)
        return NULL;
    number->integer = (int64_t)whole.magnitude;
    return number;
}

static pfi_text free_name(godot_node *parent, const godot_section *section, pfi_text name) {
    import *job = parent->scene->importer->job;
    godot_node *first = godot_child(parent, name);
    if (!first)
        return name;
    pfi_text other = name;
    while (godot_child(parent, other))
        other = import_format_text(job, "%s%zu", name.data, ++first->namesakes + 1);
    import_warn(job, section->place, "a sibling is named '%.*s' too, so this node becomes '%.*s'",
                PFI_SHOW(name), PFI_SHOW(other));
    return other;
}

/* Notes what the rest of the scene, and the scenes that instance it, need to know of a node. */
static void describe(godot_node *node, const godot_section *section) {
    godot_scene *scene = node->scene;
    attach(node, section);
    const godot_value *groups = godot_find(section->heading, "groups");
    node->traits.lengths[GODOT_GROUPS] += groups ? groups->count : 0;
    const godot_value *unique = godot_find(section->properties, "unique_name_in_owner");
    if (unique && unique->integer && (!node->host || !node->host->parent))
        *import_slot(scene->importer->job, &scene->unique_names, node->name) = node;
    pfi_text animation_root = godot_find_text(section->properties, "root_node");
    if (animation_root.data)
        node->traits.animation_root = import_copy(scene->importer->job, animation_root);
    const godot_value *order = godot_find(section->properties, "rotation_order");
    if (order && order->kind == GODOT_INT && order->integer >= 0 && order->integer < 6)
        node->traits.rotation_order = order->integer + 1;
    const godot_value *matrix = godot_find(section->properties, "transform");
    node->traits.has_matrix |= matrix && godot_is_sheared(matrix);
}

static void read_override(godot_scene *scene, const godot_section *section, pfi_text parent_path,
                          pfi_text name) {
    import *job = scene->importer->job;
    godot_node *parent = reach(scene, section, parent_path, false);
    godot_node *node = parent ? godot_child(parent, name) : NULL;
    if (parent && !node) {
        /* A renamed node's children still give its former name as their parent. */
        node = godot_child_by_id(parent, godot_find(section->heading, "unique_id"));
        if (node)
            *import_slot(scene->importer->job, parent, name) = node;
        else if (parent->traits.opaque)
            node = add_placeholder(parent, name, read_index(section, &(godot_value){0}));
    }
    if (node) {
        describe(node, section);
        return;
    }
    import_warn(job, section->place, "the override of '%.*s/%.*s' is stale: there is no such node",
                PFI_SHOW(parent_path), PFI_SHOW(name));
    import_left_out(job, "stale overrides: their nodes no longer exist", 1);
}

static bool read_node(godot_scene *scene, const godot_section *section) {
    import *job = scene->importer->job;
    const godot_property *heading = section->heading;
    pfi_text name = godot_find_text(heading, "name"), type = godot_find_text(heading, "type");
    pfi_text parent_path = godot_find_text(heading, "parent"), stand_in = {0};
    const godot_value *instance = godot_find(heading, "instance");
    pfi_text deferred = godot_find_text(heading, "instance_placeholder");
    if (!name.data)
        return import_error(job, section->place, "the node has no name");
    if (!scene->root == (parent_path.data != NULL))
        return import_error(job, section->place,
                            scene->root
                                ? "'%.*s' has no parent, but the scene has a root already"
                                : "'%.*s' has a parent, but the first node must be the root",
                            PFI_SHOW(name));
    if (type.length == 0 && !instance && !deferred.data) {
        if (!scene->root)
            return import_error(job, section->place, "the root has no type and no instance");
        read_override(scene, section, parent_path, name);
        return true;
    }
    godot_node *source = NULL;
    if (instance && !read_instance(scene, section, instance, &source, &stand_in))
        return false;
    godot_node *parent = reach(scene, section, parent_path, true);
    name = import_copy(job, name);
    godot_node *node =
        godot_add_node(scene, parent, parent ? free_name(parent, section, name) : name, source,
                       godot_find(heading, "unique_id"), read_index(section, &(godot_value){0}));
    if (!instance && deferred.data) {
        node->deferred = true;
        stand_in = deferred;
    }
    node->stand_in = stand_in;
    node->traits.opaque |= stand_in.data != NULL;
    if (!node->traits.class_name.data && type.length > 0 && !source)
        node->traits.class_name = import_copy(job, type);
    describe(node, section);
    return ++scene->objects <= MAX_OBJECTS ||
           import_error(job, section->place, "with its instances the scene has more than %d nodes",
                        MAX_OBJECTS);
}

static bool read_connection(godot_scene *scene, const godot_section *section) {
    import *job = scene->importer->job;
    pfi_text from = godot_find_text(section->heading, "from");
    if (!from.data)
        return import_error(job, section->place, "the connection has no 'from'");
    godot_node *node = reach(scene, section, from, false);
    if (node) {
        attach(node, section);
        node->traits.lengths[GODOT_CONNECTIONS]++;
    } else {
        import_warn(job, section->place,
                    "the connection from '%.*s' is stale: there is no such node", PFI_SHOW(from));
        import_left_out(job, "stale connections: their nodes no longer exist", 1);
    }
    return true;
}

static bool read_section(godot_scene *scene, const godot_section *section) {
    import *job = scene->importer->job;
    if (pfi_text_is(section->tag, "node"))
        return read_node(scene, section);
    if (pfi_text_is(section->tag, "connection"))
        return read_connection(scene, section);
    if (pfi_text_is(section->tag, "ext_resource") || pfi_text_is(section->tag, "sub_resource"))
        return read_resource(scene, section, pfi_text_is(section->tag, "ext_resource"));
    if (!pfi_text_is(section->tag, "editable"))
        return import_error(job, section->place, "a scene has no section named '%.*s'",
                            PFI_SHOW(section->tag));
    import_left_out(job, "marks of editable children: only Godot's editor uses them", 1);
    return true;
}

static bool read_scene(godot_scene *scene) {
    import *job = scene->importer->job;
    pfi_text content;
    if (!import_read(job, scene->file->path, &scene->syntax, &content))
        return false;
    scene->size = content.length;
    const godot_section *first = godot_parse(job, &scene->syntax, scene->file->path, content);
    if (!first)
        return false;
    const godot_value *format = godot_find(first->heading, "format");
    scene->format = format ? format->integer : 3;
    if (scene->format < 2 || scene->format > 4)
        return import_error(job, first->place,
                            "the scene's format is not 2, 3 or 4; save it with Godot 3 or 4");
    for (const godot_section *section = first->next; section; section = section->next)
        if (!read_section(scene, section))
            return false;
    for (godot_node *node = scene->root; node; node = node->next)
        godot_order_children(node);
    return scene->root || import_error(job, first->place, "the scene has no nodes");
}

godot_scene *godot_load(godot_importer *importer, const import_file *file) {
    void **known = import_slot(importer->job, &importer->scenes, file->name);
    if (*known)
        return *known;
    godot_scene *scene = *known = import_allocate(importer->job, 1, sizeof *scene);
    (void)PFI_PUSH(import_allocator(), &importer->scenes, scene);
    scene->importer = importer;
    scene->file = file;
    scene->syntax.allocator = import_allocator();
    scene->project = godot_project_of(importer->job, file->path);
    if (!scene->project)
        scene->project = import_root(importer->job);
    importer->loading++;
    scene->state = read_scene(scene) ? GODOT_LOADED : GODOT_FAILED;
    importer->loading--;
    return scene;
}
