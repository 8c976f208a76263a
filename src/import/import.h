/* What the command sees of importing: import_run, the importers, and destination_*. */
#ifndef IMPORT_H
#define IMPORT_H

#include "import/core/core.h"
#include "import/output/output.h"

/* The importers, each defined in its folder. The earlier wins a name, so a scene or a prefab keeps
 * its own when the model that it is made of lies beside it. */
#define IMPORT_FORMATS(X) X(import_godot) X(import_godot_resource) X(import_unity) X(import_gltf)

#define IMPORT_DECLARE(format) extern const import_format format;
IMPORT_FORMATS(IMPORT_DECLARE)
/* All of them, for import_desc. */
extern const import_format *const import_formats[];

/* Imports a file or a folder into a folder of YAML files. False if the log heard of an error. */
bool import_run(const import_desc *desc);

#endif
