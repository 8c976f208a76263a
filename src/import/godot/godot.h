/* Godot scenes as trees. Each is read once. A node that it inherits or nests is mirrored in its
 * tree only when something asks for that node, so nesting is never expanded. */
#ifndef IMPORT_GODOT_SCENE_H
#define IMPORT_GODOT_SCENE_H

#include "import/godot/syntax.h"

typedef struct godot_scene godot_scene;

typedef struct godot_importer {
    import *job;
    PFI_ARRAY(godot_scene *) scenes;
    size_t loading; /* how many scenes are being read, each for the one before */
} godot_importer;

/* The lists to which a scene adds after what it inherits. */
typedef enum godot_list {
    GODOT_GROUPS,
    GODOT_CONNECTIONS,
    GODOT_LIST_COUNT
} godot_list;

/* What a node hands on to those that mirror or instance it. */
typedef struct godot_traits {
    pfi_text class_name;     /* absent inside a placeholder */
    pfi_text animation_root; /* its root_node property */
    int64_t rotation_order;  /* Godot's number for it, plus one; zero is the default */
    bool opaque;             /* a placeholder, whose children are not known */
    bool has_matrix;         /* its class's component holds a `transform` */
    size_t lengths[GODOT_LIST_COUNT];
    struct godot_node **children; /* in order; an inherited one may be of any scene */
    size_t child_count;
} godot_traits;

/* A section that belongs to a node: its own, an override, or a connection from it. */
typedef struct godot_part {
    const godot_section *section;
    struct godot_part *next;
} godot_part;

typedef struct godot_node {
    godot_scene *scene;
    struct godot_node *parent, *next; /* the latter in its scene, where parents come first */
    struct godot_node *source;        /* what it mirrors, or the root that it instances */
    struct godot_node *host;          /* of a mirror: the instance that it lies in */
    struct godot_node *last_added, *added_before; /* the children that this scene adds */
    size_t added, depth, namesakes;
    size_t position; /* among its siblings, when it was added */
    uint64_t path_hash;
    pfi_text name, id;
    pfi_text path;     /* from its scene's root, by ids; empty for the root */
    pfi_text stand_in; /* the file that a placeholder stands for */
    bool deferred;     /* it is an instance_placeholder, which the game loads later */
    godot_traits traits;
    godot_part *parts, *last_part;
    import_entry *entry;
} godot_node;

typedef struct godot_resource {
    const godot_section *section;
    pfi_text id;
    bool located, used, open;
    pfi_text path;           /* of an external one, once it is located */
    const import_file *file; /* the same, if it is imported */
} godot_resource;

struct godot_scene {
    godot_importer *importer;
    const import_file *file;
    const char *project;
    enum {
        GODOT_LOADING,
        GODOT_LOADED,
        GODOT_FAILED
    } state;
    pfi_arena syntax; /* freed once the scene is converted */
    size_t size, objects, levels, sub_resources;
    int64_t format;
    godot_node *root, *last;
    /* Only their addresses matter, as owners for import_slot. */
    char ids, unique_names, external, internal;
};

/* godot_project.c */

/* The nearest folder above the file that has a project.godot, or null. */
const char *godot_project_of(import *job, const char *path);
/* Finds the file of an external resource, and has it imported if it is a scene. */
void godot_locate(godot_scene *scene, godot_resource *resource);
/* The same for a bare path. */
godot_resource godot_locate_path(godot_scene *scene, pfi_text path);

/* godot_scene.c */

/* Reads the file, unless that is done or under way, and reports its faults. */
godot_scene *godot_load(godot_importer *importer, const import_file *file);
/* What an ExtResource or a SubResource names, or null. */
godot_resource *godot_resource_of(godot_scene *scene, const godot_value *value);

/* godot_tree.c */

/* Adds the scene's own node, whose name no sibling has. `unique_id` and `index` may be null. */
godot_node *godot_add_node(godot_scene *scene, godot_node *parent, pfi_text name,
                           godot_node *source, const godot_value *unique_id,
                           const godot_value *index);
godot_node *godot_child(godot_node *parent, pfi_text name);
/* The inherited child that has this unique_id, or null. */
godot_node *godot_child_by_id(godot_node *parent, const godot_value *unique_id);
/* Takes a node path's first name; false at its end. */
bool godot_next_name(pfi_text *path, pfi_text *name);
/* Null if the path leaves the scene, leads nowhere or has a subname. */
godot_node *godot_resolve(godot_node *from, pfi_text path);
/* Puts the children that the scene adds to a node among those that it inherits. */
void godot_order_children(godot_node *parent);

#endif
