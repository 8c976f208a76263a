/* What the parts of the glTF importer share. */
#ifndef IMPORT_GLTF_H
#define IMPORT_GLTF_H

#include "import/core/core.h"

#include <jansson.h>

#define GLTF_LIGHTS "KHR_lights_punctual"
#define GLTF_NONE SIZE_MAX

/* The arrays that an index can point into. */
typedef enum gltf_array {
    GLTF_SCENES,
    GLTF_NODES,
    GLTF_MESHES,
    GLTF_CAMERAS,
    GLTF_LIGHT_LIST,
    GLTF_SKINS,
    GLTF_MATERIALS,
    GLTF_ARRAY_COUNT
} gltf_array;

/* A JSON value, which is null if it is absent, and the way to it for messages. */
typedef struct gltf_value {
    json_t *json;
    const struct gltf_value *owner; /* must outlive it; null at the top */
    const char *key;                /* null for an element */
    size_t index;
} gltf_value;

typedef struct gltf_node {
    size_t parent;
    size_t mark; /* which search for a cycle passed it, from 1 */
    /* The last prefab that it was placed in, and its entry there. */
    const import_prefab *prefab;
    import_entry *entry;
} gltf_node;

/* After the first error the functions below report no other, and give what an absent value
 * would, so a caller need only look at `failed` where it matters. */
typedef struct gltf_document {
    import *run;
    const import_file *file;
    bool failed;
    uint64_t most_allocated; /* by the import, before this file counts as too large */
    gltf_value top, extensions, lights, arrays[GLTF_ARRAY_COUNT];
    bool *used[GLTF_ARRAY_COUNT];
    gltf_node *nodes;
} gltf_document;

/* json.c */

/* The JSON of a .gltf or a .glb, for the caller to release; null after an error. `size` is
 * that of its text. */
json_t *gltf_read(import *run, const import_file *file, size_t *size);
PFI_PRINTF(4, 5)
void gltf_report(gltf_document *document, pf_severity severity, const gltf_value *value,
                 const char *format, ...);
#define gltf_fail(document, ...) gltf_report(document, PF_SEVERITY_ERROR, __VA_ARGS__)
#define gltf_warn(document, ...) gltf_report(document, PF_SEVERITY_WARNING, __VA_ARGS__)

/* JSON's null counts as absent. */
gltf_value gltf_member(const gltf_value *owner, const char *key);
gltf_value gltf_element(const gltf_value *owner, size_t index);
/* A member that is absent, or else must be a JSON_OBJECT, JSON_ARRAY or JSON_STRING. */
gltf_value gltf_typed(gltf_document *document, const gltf_value *owner, const char *key,
                      json_type type);
/* Its data is null if it is absent. */
pfi_text gltf_text(gltf_document *document, const gltf_value *owner, const char *key);
double gltf_number(gltf_document *document, gltf_value value, double fallback);
/* False if the member is absent or bad. */
bool gltf_numbers(gltf_document *document, const gltf_value *owner, const char *key,
                  double *numbers, size_t count);
/* A checked index into an array, or GLTF_NONE. */
size_t gltf_index(gltf_document *document, gltf_value value, gltf_array array);
/* Any JSON as it is. */
import_value *gltf_data(gltf_document *document, const gltf_value *holder, json_t *json);

/* components.c */

void gltf_add_node_components(gltf_document *document, size_t index);
void gltf_add_extras(gltf_document *document, import_entry *entry, const gltf_value *holder);

#endif
