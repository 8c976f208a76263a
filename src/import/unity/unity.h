/* What the parts of the Unity importer share: a project's assets, and each prefab's model. */
#ifndef IMPORT_UNITY_H
#define IMPORT_UNITY_H

#include "import/core/core.h"
#include "text/text.h"

/* Of values and property paths. */
#define UNITY_MAX_DEPTH 60
/* The fileID of the ScriptableObject that an .asset file stands for. */
#define UNITY_MAIN_ASSET 11400000
/* Of a property path, in bytes. Each of its starts is looked up. */
#define UNITY_MAX_PATH 2048

typedef struct unity_prefab unity_prefab;
typedef struct unity_instance unity_instance;

/* {fileID, guid}. A fileID is held as the bits of a signed number. */
typedef struct unity_pointer {
    uint64_t id;
    pfi_text guid;
} unity_pointer;

typedef struct unity_document {
    unity_prefab *prefab;
    uint64_t id;
    pfi_text class_name;
    const pfi_yaml *body; /* its lines count from the header's */
    int line;
    bool stripped; /* it stands for something inside an instance */
    bool used;
    unity_instance *instance; /* if it is one */
    struct unity_item *item;  /* what it stands for, if that is known */
    struct unity_document *next;
} unity_document;

typedef PFI_ARRAY(struct unity_object *) unity_objects;

/* A GameObject as one file sees it. One inside an instance is made when it is first asked for. */
typedef struct unity_object {
    pfi_text id;                /* for one that this file adds */
    pfi_text path;              /* of ids */
    unity_instance *instance;   /* that it is the root of, or lies in */
    struct unity_object *inner; /* the same object in that instance's source, if there is one */
    unity_document *document, *transform;
    struct unity_object *parent, *before;
    unity_objects added;                       /* the children that this file gives it */
    unity_objects children;                    /* all of them, once `listed` */
    PFI_ARRAY(struct unity_item *) components; /* the items that this file gives it */
    int64_t index, order; /* among all its siblings or -1, and among the added ones */
    size_t walk;          /* the first search for a cycle that came here */
    bool listed, removed;
    bool traced, gone; /* whether it or an ancestor is removed, once that has been asked */
    struct unity_rectangle *rectangle;
    import_entry *entry;
} unity_object;

typedef enum unity_role {
    UNITY_OBJECT,
    UNITY_TRANSFORM,
    UNITY_COMPONENT,
    UNITY_ABSENT /* something inside a prefab or model that is not there */
} unity_role;

/* What a fileID stands for. */
typedef struct unity_item {
    unity_role role;
    unity_object *object;
    pfi_text type, family; /* with its number and without */
    const unity_document *document;
    unity_instance *instance;
    uint64_t source_id;
    const struct unity_item *inner;
} unity_item;

/* An element of m_Modifications. */
typedef struct unity_modification {
    const pfi_yaml *node, *value;
    uint64_t target;
    pfi_text path;
} unity_modification;

/* What an instance's modifications say of one property path of one target. */
typedef struct unity_property {
    const pfi_yaml *value;
    bool has_parts; /* a longer path leads through it */
} unity_property;

struct unity_instance {
    unity_document *document;
    unity_prefab *owner, *source; /* the latter is null for a placeholder */
    pfi_text guid;
    const pfi_yaml *changes; /* m_Modification */
    PFI_ARRAY(unity_modification) modifications;
    unity_object *root;
    unity_objects extended;               /* the objects below its root that this file adds to */
    uint64_t root_object, root_transform; /* in a source that is absent */
};

struct unity_prefab {
    const import_file *file;
    enum {
        UNITY_UNREAD,
        UNITY_WAITING, /* for its sources */
        UNITY_READY,
        UNITY_FAILED
    } state;
    enum {
        UNITY_PREFAB,
        UNITY_SCENE,
        UNITY_SCRIPTABLE_OBJECT
    } kind;
    bool written, has_rectangles;
    pfi_text error; /* absent if it has been reported */
    pfi_place error_place;
    unity_document *documents;
    PFI_ARRAY(unity_instance *) instances;
    size_t sources_loaded;
    unity_instance *base;
    unity_object *root;
    unity_objects inherited; /* the objects inside instances that have been asked for */
    PFI_ARRAY(struct unity_origin *) origins; /* of all its fileIDs, once one is looked for */
    size_t all_objects, all_documents, levels;
    size_t placeholders;        /* at any level */
    unity_instance *incomplete; /* an instance that is one or has one */
};

/* documents.c. Any node may be null. */

bool unity_read(import *run, unity_prefab *prefab);
/* Why a scene or an .asset file has nothing to import; or null. */
const char *unity_why_unread(import *run, const char *path);
unity_document *unity_document_of(import *run, const unity_prefab *prefab, uint64_t id);
/* Keeps the error for the file's own turn, and gives false. */
PFI_PRINTF(4, 5)
bool unity_fail(import *run, unity_prefab *prefab, pfi_place place, const char *format, ...);
pfi_place unity_place(const unity_document *document, const pfi_yaml *node);
const pfi_yaml *unity_get(const pfi_yaml *mapping, const char *key);
pfi_text unity_text(const pfi_yaml *node);
pfi_text unity_text_at(const pfi_yaml *mapping, const char *key);

int64_t unity_integer(const pfi_yaml *node, int64_t otherwise);
unity_pointer unity_pointer_of(const pfi_yaml *node);
/* The fileID of the pointer under this key. */
uint64_t unity_id_at(const pfi_yaml *mapping, const char *key);

/* The number of a sequence's items; 0 for anything else. */
static inline size_t unity_length(const pfi_yaml *node) {
    return node && node->kind == PFI_YAML_SEQUENCE ? node->count : 0;
}

/* Unity 2018.3 renamed several properties. */
unity_pointer unity_pointer_under(const unity_document *document, const char *key,
                                  const char *former);
unity_instance *unity_instance_of_stripped(import *run, const unity_document *stripped);
uint64_t unity_source_id_of(const unity_document *stripped);

/* pointers.c */

/* The folder around Assets or Packages; or around a package, which may use those beside it. */
const char *unity_project_of(import *run, const char *path);
/* Reads the project's .meta files, unless that is done. */
void unity_find_assets(import *run);
/* The prefab or the main ScriptableObject that it points to, which is then imported too; or null.
 */
const import_file *unity_file_of(import *run, unity_pointer pointer);
/* Where the .cs file with this GUID is, as unity_read_script was told; or null. */
const char *unity_script_path(import *run, pfi_text guid);
/* Takes the fileIDs of a model's root from its .meta file, if they are there. */
void unity_read_model_root(import *run, unity_instance *instance);
/* Its path, or else the GUID itself. */
pfi_text unity_asset_name(import *run, pfi_text guid);
/* The asset's file name without its extension, or else the GUID. */
pfi_text unity_asset_stem(import *run, pfi_text guid);

/* Null if the file has nothing with this fileID, its own or derived. */
unity_item *unity_resolve(import *run, unity_prefab *prefab, uint64_t id);
/* The same for a fileID of the instance's source. */
unity_item *unity_resolve_in(import *run, unity_instance *instance, uint64_t id);
/* For an item inside an instance. */
unity_property unity_property_of(import *run, const unity_item *item, pfi_text path);
unity_object *unity_inherit(import *run, unity_instance *instance, unity_object *inner);
/* Reserves a type name on the object: `family`, with a number if need be. */
pfi_text unity_claim_type(import *run, unity_object *object, pfi_text family);
void unity_mark_removed(import *run, const unity_item *item);
/* These three are for a model that is ready. */
unity_object *unity_parent_of(import *run, unity_object *object);
bool unity_is_gone(import *run, unity_object *object);
bool unity_is_removed(import *run, const unity_item *item);

/* model.c */

/* The file's model, with those of all that it nests. Its state is ready or failed. */
unity_prefab *unity_load(import *run, const import_file *file);

/* All its children, added and inherited, in order. */
const unity_objects *unity_children_of(import *run, unity_object *object);

/* placeholders.c */

/* Finds the fileIDs of the roots of the instances whose sources are absent. */
void unity_find_roots(import *run, unity_prefab *prefab);

/* rectangles.c */

/* Sets the positions that follow from anchors. The prefab's sources have had their turn. */
void unity_place_rectangles(import *run, import_prefab *output, unity_prefab *prefab);

/* scripts.c */

/* What is declared of a value; for a list, of its elements. */
typedef struct unity_declared {
    const struct unity_class *record;
    uint8_t width; /* of an integer, in bytes */
    bool is_signed, is_text, is_list;
    bool known; /* it cannot be an array unless this says so */
    bool of_engine;
} unity_declared;

void unity_read_script(import *run, const char *path);
/* The class of this name in a script that has been read. `path` may be null. */
unity_declared unity_script_type(import *run, const char *path, pfi_text name);
/* An element has no name. A field's former name is changed to its present one. */
unity_declared unity_member_type(import *run, unity_declared owner, pfi_text *name);

/* values.c */

/* One field of one component type, in one file. */
typedef struct unity_field {
    pfi_text name; /* its present one */
    unity_declared declared;
    struct unity_sightings *in_file, *in_run;
} unity_field;

/* What holds a component's fields, as this file sets them. */
unity_field *unity_fields_of(import *run, unity_prefab *prefab, const unity_item *item);
/* An element has no name. A null `parent` is for the importer's own components. */
unity_field *unity_field_of(import *run, unity_field *parent, pfi_text name);
bool unity_is_pointer(const pfi_yaml *mapping);
import_value *unity_value(import *run, const unity_document *document, unity_field *field,
                          const pfi_yaml *node);
/* What a modification sets. `original` is what it replaces, or null. */
import_value *unity_modified_value(import *run, const unity_document *document, unity_field *field,
                                   const pfi_yaml *modification, const pfi_yaml *original);
/* A script's `references`, as a dictionary of {type, data} by id; null if the node is not that. */
import_value *unity_managed_references(import *run, const unity_document *document,
                                       unity_field *field, const pfi_yaml *node);
/* An element of that. */
import_value *unity_managed_object(import *run, pfi_text type, import_value *data);
/* The id in {rid: N} or {id: N}, in a document that has managed references; or null. */
const pfi_yaml *unity_managed_id(const unity_document *document, const pfi_yaml *node);
/* Null unless the node is a number. */
import_value *unity_number(import *run, const pfi_yaml *node);
/* The field of the built-in Transform that a property of Unity's gives; or absent. */
pfi_text unity_transform_field(pfi_text property);
/* Whether the property is not imported as a field; it is counted if it is lost. */
bool unity_passes_over(import *run, const unity_item *item, pfi_text property);

/* arrays.c */

typedef struct unity_element {
    size_t index;
    pfi_integer value;
} unity_element;

/* An array whose type is not declared, and what an instance changes in it. */
typedef struct unity_array {
    pfi_text digits;
    size_t width;   /* of an element, as a source took it; or 0 */
    int64_t length; /* the new one, or -1 */
    PFI_ARRAY(unity_element) elements;
} unity_array;

/* Whether the text could be an array of elements this wide. A NUL ends it. */
bool unity_is_packed(pfi_text text, size_t width);
/* Whether the node is the digits of an array that the field declares. */
bool unity_holds_array(const unity_field *field, const pfi_yaml *node);
import_value *unity_unpack(import *run, unity_declared type, pfi_text digits);
/* Changes the digits, and gives the width that it took; or 0 if none fits the changes. */
size_t unity_repack(import *run, unity_array *array, bool *certain);

/* overrides.c */

/* The object's entry, which for an inherited one is an override that is added if need be. */
import_entry *unity_entry_of(import *run, import_prefab *output, unity_object *object);
void unity_write_changes(import *run, import_prefab *output, unity_instance *instance);

#endif
