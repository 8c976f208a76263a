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

typedef struct godot_project {
    const char *folder;
    double window[2][2]; /* its width and height for Godot 3, and for Godot 4 */
    import_paths files;
    bool listed, has_classes; /* the latter also owns the scripts' paths, by class_name */
    char by_uid, uids, folders, scripts; /* owners for import_slot */
} godot_project;

/* What a node's transform is measured in. */
typedef enum godot_space {
    GODOT_ANYWHERE, /* its class is not known */
    GODOT_NOWHERE,  /* it has no transform */
    GODOT_VIEWPORT,
    GODOT_LAYER,
    GODOT_2D,
    GODOT_CONTROL,
    GODOT_3D
} godot_space;

typedef struct godot_class {
    pfi_text name;
    bool is_old; /* of Godot 3 */
    bool is_container;
    godot_space space;
    PFI_ARRAY(import_field *) fields; /* none if the class is not known */
    import_type *type;
} godot_class;

/* Its address owns its exports, by name. One whose default is not known has a null `value`. */
typedef struct godot_script {
    bool partial; /* it, or one that it extends, could not be read */
    PFI_ARRAY(godot_property *) exports;
} godot_script;

/* A node's place, as Godot has it. */
typedef struct godot_placement {
    godot_space space;
    bool top_level;
    int64_t rotation_order; /* Godot's number for it, plus one; zero is the default */
    import_pose pose;
    /* The rest is a Control's. A viewport's size is its `minimum`. */
    double anchors[4], offsets[4]; /* left, top, right and bottom */
    double minimum[2], grow[2], pivot[2], pivot_ratio[2], direction;
} godot_placement;

enum {
    GODOT_POSITION = 1,
    GODOT_ROTATION = 2,
    GODOT_SCALE = 4
};

/* The lists to which a scene adds after what it inherits. */
typedef enum godot_list {
    GODOT_GROUPS,
    GODOT_CONNECTIONS,
    GODOT_LIST_COUNT
} godot_list;

/* What a node hands on to those that mirror or instance it. */
typedef struct godot_traits {
    godot_class *class; /* null inside a placeholder */
    const godot_script *script;
    const godot_placement *placement;
    const import_pose *pose; /* its Transform; null for the identity */
    pfi_text animation_root; /* its root_node property */
    bool opaque;             /* a placeholder, whose children are not known */
    bool holds_placed;       /* a descendant has a transform */
    bool sensitive;          /* a descendant's Transform depends on what is above it */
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
    PFI_ARRAY(import_value *) groups;          /* those that this scene adds */
    unsigned moved; /* the parts of its Transform that this scene sets */
    struct godot_frame *frame;
    char listed[GODOT_LIST_COUNT], variables; /* owners for import_slot */
    import_entry *entry;
} godot_node;

typedef struct godot_resource {
    const godot_section *section;
    pfi_text id;
    bool located, used, open;
    pfi_text path;           /* of an external one, once it is located */
    const char *found;       /* the same, to open, if it is there */
    const import_file *file; /* the same, if it is imported */
    const godot_script *script;
} godot_resource;

struct godot_scene {
    import *run;
    const import_file *file;
    godot_project *project;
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

/* A file's sections, of which the first is gd_scene or gd_resource; or null after an error is
 * reported. They point into `content`. */
godot_section *godot_parse(import *run, const char *path, pfi_text content, bool is_resource);
/* Takes one value off the text; null, with no report, if it starts with none. */
import_value *godot_parse_value(import *run, pfi_text *text);
bool godot_in_name(char letter);
/* The last value of that name, or null. */
import_value *godot_find(const godot_property *properties, const char *name);
/* The same for a string or a node path; otherwise its data is null. */
pfi_text godot_find_text(const godot_property *properties, const char *name);
bool godot_is_number(const import_value *value);
bool godot_is_call(const import_value *value, const char *name);
/* Reads a constructor's arguments, if they are exactly `count` numbers. */
bool godot_numbers(const import_value *value, double *numbers, size_t count);
bool godot_matrix(const import_value *value, import_matrix *matrix);

/* project.c */

/* The nearest folder above the file that has a project.godot, or null. */
const char *godot_project_of(import *run, const char *path);
/* That folder, or else the import's root. */
godot_project *godot_project_for(import *run, const char *path);
const import_paths *godot_project_files(import *run, godot_project *project);
/* The file that the uid names, or else the path, as the file `from` has it; or null. The path is
 * corrected if it was stale. */
const char *godot_find_file(import *run, godot_project *project, const char *from, pfi_text *path,
                            pfi_text uid);
/* Its data is null if the file cannot be read. */
pfi_text godot_read_quietly(import *run, const char *path);

/* classes.c */

/* Those of every class's component: other_properties, then the two for a script. */
extern const import_field godot_common_fields[4];
/* In the scene's version of Godot. */
godot_class *godot_class_named(const godot_scene *scene, pfi_text name);
const import_field *godot_field(import *run, const godot_class *owner, pfi_text name);
import_type *godot_type_of(import *run, godot_class *owner);
/* The value as the field's type has it, or null if it is of another kind. */
import_value *godot_fit(import *run, const import_field *field, import_value *value);

/* script.c */

/* Of a resource that has been located. */
const godot_script *godot_script_of(const godot_scene *scene, godot_resource *resource);

/* placement.c and layout.c */

/* Changes the node's placement by a section. After a property that is only another spelling, it
 * adds those that Godot saves. */
void godot_read_placement(godot_node *node, const godot_section *section);
extern const import_pose godot_unmoved;
import_matrix godot_matrix_of(const import_pose *pose);
/* Settles the poses of a scene's nodes, and mirrors the inherited ones that it may move. */
void godot_lay_out(godot_scene *scene);

/* scene.c */

extern const char *const godot_extensions[];
/* The file that a uid or else a path names, which is then imported too; or null. */
const import_file *godot_locate(godot_scene *scene, pfi_text *path);
/* What a `script` property names. For null it is one that has no variables. */
const godot_script *godot_script_named(godot_scene *scene, const import_value *value);
/* Whether the property is one of the node's script, as this scene or an inherited one has it. */
bool godot_is_variable(const godot_node *node, pfi_text name);
/* Reads the file, unless that is done or under way, and reports its faults. */
godot_scene *godot_load(import *run, const import_file *file, size_t loading);
/* The node at one end of a connection, "from" or "to"; or null. */
godot_node *godot_end_of(godot_scene *scene, const godot_section *section, const char *end);
/* What an ExtResource or a SubResource names, located; or null. */
godot_resource *godot_resource_of(godot_scene *scene, const import_value *value);

/* tree.c */

/* Adds the scene's own node, whose name no sibling has. `unique_id` may be null. */
godot_node *godot_add_node(godot_scene *scene, godot_node *parent, pfi_text name,
                           godot_node *source, const import_value *unique_id, size_t index);
godot_node *godot_child(godot_node *parent, pfi_text name);
/* The node with this unique_id in the scene that `top` is the root or an instance of, or null. */
godot_node *godot_node_by_id(godot_node *top, const import_value *unique_id);
/* Adds a group or a connection to the node's; false if it has or inherits that one. */
bool godot_enlist(godot_node *node, godot_list list, pfi_text key);
/* The same text for the same two nodes in every scene that has both. */
pfi_text godot_path_between(const godot_node *from, const godot_node *to);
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

#endif
