/* The properties of a Godot node that make up its Transform. */
#ifndef IMPORT_GODOT_TRANSFORM_H
#define IMPORT_GODOT_TRANSFORM_H

#include "import/godot/godot.h"

/* Sets the parts of the entry's Transform that the property gives, if any. True if that holds all
 * of it, so that it need not be kept as data. */
bool godot_set_transform(const godot_node *node, import_entry *entry,
                         const godot_property *property);
/* Whether this is a matrix that no position, rotation and scale can give. */
bool godot_is_sheared(const godot_value *value);

#endif
