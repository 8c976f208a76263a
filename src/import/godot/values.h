/* Turning Godot's variants into an import's values. */
#ifndef IMPORT_GODOT_VALUES_H
#define IMPORT_GODOT_VALUES_H

#include "import/godot/godot.h"

/* One scene's conversion. Start it with godot_start_values. */
typedef struct godot_converter {
    import *job;
    godot_scene *scene;
    godot_node *holder; /* whose property is being converted */
    godot_node *origin; /* where node paths start; null if that is not known */
    size_t depth;
    size_t repeating;     /* how many of the open sub-resources have been written before */
    size_t allowance;     /* of values that such repeats may still add */
    size_t sub_resources; /* how many have been written */
    import_value *bytes[256];
} godot_converter;

godot_converter godot_start_values(godot_scene *scene);
import_value *godot_convert(godot_converter *converter, const godot_value *value);
/* A reference if the path leads from `origin` to a node, and otherwise its text. */
import_value *godot_convert_path(import *job, godot_node *origin, pfi_text path);
/* A prefab's name if the located resource is imported, and otherwise its path. */
import_value *godot_convert_file(import *job, const godot_resource *resource);

#endif
