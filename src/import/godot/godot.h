/* Godot scenes as trees. Each is read once. A node that it inherits or nests is mirrored in its
 * tree only when something asks for that node, so nesting is never expanded. */
#ifndef IMPORT_GODOT_H
#define IMPORT_GODOT_H

#include "import/core/core.h"

/* A variant is parsed into an import_value, whose text is not yet checked. A node path is an
 * IMPORT_REF with Godot's own path. A constructor is an IMPORT_LIST of its arguments, and an
 * Object an IMPORT_RECORD; `text` names either. */
typedef struct godot_property {
    pfi_text name;
    import_value *value;
    struct godot_property *next;
} godot_property;

typedef struct godot_section {
    pfi_text tag;
    pfi_place place;
    godot_property *heading, *properties;
    struct godot_section *next;
} godot_section;

typedef struct godot_scene godot_scene;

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

typedef struct godot_node {
    godot_scene *scene;
    struct godot_node *parent, *next;     /* the latter in its scene, where parents come first */
    struct godot_node *source;            /* what it mirrors, or the root that it instances */
    struct godot_node *host;              /* of a mirror: the instance that it lies in */
    PFI_ARRAY(struct godot_node *) added; /* the children that this scene adds */
    size_t depth, namesakes;
    size_t position; /* among its siblings, when it was added */
    uint64_t path_hash;
    pfi_text name, id;
    pfi_text path;     /* from its scene's root, by ids; empty for the root */
    pfi_text stand_in; /* the file that a placeholder stands for */
    bool deferred;     /* it is an instance_placeholder, which the game loads later */
    godot_traits traits;
    PFI_ARRAY(const godot_section *) sections; /* its own, overrides, and connections from it */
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
    import *run;
    const import_file *file;
    const char *project;
    enum {
        GODOT_LOADING,
        GODOT_LOADED,
        GODOT_FAILED
    } state;
    size_t loading; /* how many scenes were being read, each for the one before, with this one */
    size_t size, objects, levels, sub_resources;
    int64_t format;
    godot_node *root, *last;
    /* Only their addresses matter, as owners for import_slot. */
    char ids, unique_names, external, internal;
};

/* syntax.c */

/* The sections of a scene, of which the first is gd_scene; or null after an error is reported.
 * They point into `content`. */
godot_section *godot_parse(import *run, const char *path, pfi_text content);
/* The last value of that name, or null. */
import_value *godot_find(const godot_property *properties, const char *name);
/* The same for a string or a node path; otherwise its data is null. */
pfi_text godot_find_text(const godot_property *properties, const char *name);
bool godot_is_number(const import_value *value);
bool godot_is_call(const import_value *value, const char *name);
/* Reads a constructor's arguments, if they are exactly `count` numbers. */
bool godot_numbers(const import_value *value, double *numbers, size_t count);
bool godot_matrix(const import_value *value, import_matrix *matrix);

/* scene.c */

extern const char *const godot_extensions[];
/* The nearest folder above the file that has a project.godot, or null. */
const char *godot_project_of(import *run, const char *path);
/* The file that a path or else a uid names, which is then imported too; or null. */
const import_file *godot_locate(godot_scene *scene, pfi_text path, pfi_text uid);
/* Reads the file, unless that is done or under way, and reports its faults. */
godot_scene *godot_load(import *run, const import_file *file, size_t loading);
/* What an ExtResource or a SubResource names, located; or null. */
godot_resource *godot_resource_of(godot_scene *scene, const import_value *value);

/* tree.c */

/* Adds the scene's own node, whose name no sibling has. `unique_id` may be null. */
godot_node *godot_add_node(godot_scene *scene, godot_node *parent, pfi_text name,
                           godot_node *source, const import_value *unique_id, size_t index);
godot_node *godot_child(godot_node *parent, pfi_text name);
/* The inherited child that has this unique_id, or null. */
godot_node *godot_child_by_id(godot_node *parent, const import_value *unique_id);
/* Takes a node path's first name; false at its end. */
bool godot_next_name(pfi_text *path, pfi_text *name);
/* Null if the path leaves the scene, leads nowhere or has a subname. */
godot_node *godot_resolve(godot_node *from, pfi_text path);
/* Puts the children that the scene adds to a node among those that it inherits. */
void godot_order_children(godot_node *parent);

/* values.c */

/* One scene's conversion. */
typedef struct godot_converter {
    import *run;
    godot_scene *scene;
    import_prefab *prefab;
    godot_node *holder; /* whose property is being converted */
    godot_node *origin; /* where node paths start; null if that is not known */
    size_t depth;
    size_t repeating;     /* how many of the open sub-resources have been written before */
    size_t repeated;      /* how many values such repeats have added */
    size_t sub_resources; /* how many have been written */
    import_value *bytes[256];
} godot_converter;

import_value *godot_convert(godot_converter *converter, import_value *value);
/* A reference if the path leads from `origin` to a node, and otherwise its text. */
import_value *godot_convert_path(import *run, godot_node *origin, pfi_text path);
/* A prefab's name if there is a file to import, and otherwise the path. */
import_value *godot_convert_file(import *run, const import_file *file, pfi_text path);
/* Sets the parts of the entry's Transform that the property gives, if any. True if that holds all
 * of it, so that it need not be kept as data. */
bool godot_set_transform(const godot_node *node, import_entry *entry,
                         const godot_property *property);

#endif
