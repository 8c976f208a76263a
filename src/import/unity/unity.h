/* What the parts of the Unity importer share: a project's assets, and each prefab's model. */
#ifndef IMPORT_UNITY_H
#define IMPORT_UNITY_H

#include "import/core/core.h"
#include "text/text.h"

/* Of nested prefabs and bases, as in a store. It bounds every recursion through `inner`. */
#define UNITY_MAX_LEVELS 64
/* Of values and property paths. */
#define UNITY_MAX_DEPTH 60
/* Of a property path, in bytes. Each of its starts is looked up. */
#define UNITY_MAX_PATH 2048

typedef struct unity_prefab unity_prefab;
typedef struct unity_instance unity_instance;

typedef struct unity_project {
    import *job;
    pfi_arena arena;
    pfi_table assets;        /* by GUID */
    pfi_table prefabs;       /* by file */
    pfi_table documents;     /* by prefab and fileID */
    pfi_table items;         /* by prefab and fileID, or by instance and its source's fileID */
    pfi_table origins;       /* of derived fileIDs, by prefab */
    pfi_table objects;       /* by instance and inner object */
    pfi_table components;    /* by object and type name */
    pfi_table modifications; /* their values, by instance, target and property path */
    pfi_table passages;      /* the same for each start of a path, before a dot */
    pfi_table members;       /* by mapping and key */
    pfi_table fields;        /* by enclosing field and name */
} unity_project;

typedef struct unity_asset {
    const char *path; /* to open; null if it lies outside the import */
    pfi_text relative;
} unity_asset;

/* {fileID, guid}. A fileID is held as the bits of a signed number. */
typedef struct unity_pointer {
    uint64_t id;
    pfi_text guid;
} unity_pointer;

typedef struct unity_document {
    uint64_t id;
    pfi_text class_name;
    const pfi_yaml *body; /* its lines count from the header's */
    int line;
    bool stripped; /* it stands for something inside an instance */
    bool used;
    unity_instance *instance; /* if it is one */
    struct unity_document *next;
} unity_document;

typedef struct unity_list {
    void **items;
    size_t count, capacity;
} unity_list;

/* A GameObject as one file sees it. One inside an instance is made when it is first asked for. */
typedef struct unity_object {
    pfi_text id;                /* for one that this file adds */
    pfi_text path;              /* of ids */
    unity_instance *instance;   /* that it is the root of, or lies in */
    struct unity_object *inner; /* the same object in that instance's source, if there is one */
    unity_document *document, *transform;
    struct unity_object *parent, *before;
    unity_list added;      /* the children that this file gives it */
    unity_list children;   /* all of them, once `listed` */
    unity_list components; /* the items that this file gives it */
    int64_t index, order;  /* among all its siblings or -1, and among the added ones */
    size_t walk;           /* the first search for a cycle that came here */
    bool listed, removed;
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

struct unity_instance {
    unity_document *document;
    unity_prefab *owner, *source; /* the latter is null for a placeholder */
    pfi_text guid;
    const pfi_yaml *changes; /* m_Modification */
    unity_object *root;
    unity_list extended;                  /* the objects below its root that this file adds to */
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
    pfi_text error; /* absent if it has been reported */
    pfi_place error_place;
    unity_document *documents;
    unity_list instances;
    size_t sources_loaded;
    unity_instance *base;
    unity_object *root;
    unity_list inherited; /* the objects inside instances that have been asked for */
    unity_list ids;       /* of origins, once `indexed` */
    size_t all_objects, all_documents, levels;
    size_t placeholders;        /* at any level */
    unity_instance *incomplete; /* an instance that is one or has one */
    bool indexed;
};

/* unity_project.c */

typedef struct unity_key {
    const void *owner;
    uint64_t number;
    pfi_text name; /* must last as long as the project */
} unity_key;

void *unity_find(const pfi_table *table, unity_key key);
void unity_store(unity_project *project, pfi_table *table, unity_key key, void *value);
void unity_push(unity_project *project, unity_list *list, void *item);
unity_project *unity_open(import *job);
void unity_close(unity_project *project);
const char *unity_project_of(import *job, const char *path);
const unity_asset *unity_asset_of(const unity_project *project, pfi_text guid);
/* The prefab file with this GUID, which is then imported too; or null. */
const import_file *unity_file_of(unity_project *project, pfi_text guid);
/* Its path, or else the GUID. */
pfi_text unity_asset_name(const unity_project *project, pfi_text guid);
/* The asset's file name without its extension, or else the GUID. */
pfi_text unity_asset_stem(const unity_project *project, pfi_text guid);

/* unity_documents.c. Any node may be null. */

bool unity_read(unity_project *project, unity_prefab *prefab);
/* Keeps the error for the file's own turn, and gives false. */
PFI_PRINTF(4, 5)
bool unity_fail(unity_project *project, unity_prefab *prefab, pfi_place place, const char *format,
                ...);
pfi_place unity_place(const unity_prefab *prefab, const unity_document *document,
                      const pfi_yaml *node);
const pfi_yaml *unity_get(const pfi_yaml *mapping, const char *key);
pfi_text unity_text(const pfi_yaml *node);

/* The number of a sequence's items; 0 for anything else. */
static inline size_t unity_length(const pfi_yaml *node) {
    return node && node->kind == PFI_YAML_SEQUENCE ? node->count : 0;
}

int64_t unity_integer(const pfi_yaml *node, int64_t otherwise);
unity_pointer unity_pointer_of(const pfi_yaml *node);

/* unity_items.c */

unity_document *unity_document_of(const unity_project *project, const unity_prefab *prefab,
                                  uint64_t id);
/* Null if the file has nothing with this fileID, its own or derived. */
unity_item *unity_resolve(unity_project *project, unity_prefab *prefab, uint64_t id);
/* The same for a fileID of the instance's source. */
unity_item *unity_resolve_in(unity_project *project, unity_instance *instance, uint64_t id);
unity_object *unity_inherit(unity_project *project, unity_instance *instance, unity_object *inner);
/* Reserves a type name on the object: `family`, with a number if need be. */
pfi_text unity_claim_type(unity_project *project, unity_object *object, pfi_text family);
void unity_mark_removed(unity_project *project, const unity_item *item);
bool unity_is_removed(const unity_project *project, const unity_item *item);

/* unity_model.c */

/* The file's model, with those of all that it nests. Its state is ready or failed. */
unity_prefab *unity_load(unity_project *project, const import_file *file);

/* unity_hierarchy.c */

/* Finds the root, and gives every other object its parent and place. */
bool unity_arrange(unity_project *project, unity_prefab *prefab);

/* unity_values.c */

/* One field of one component type, across the whole project. */
typedef struct unity_field unity_field;

typedef struct unity_reader {
    unity_project *project;
    unity_prefab *prefab;
    const unity_document *document;
} unity_reader;

/* A component's own field has a null `parent` and the type's name; an element has no name. */
unity_field *unity_field_of(unity_project *project, unity_field *parent, pfi_text name);
import_value *unity_value(const unity_reader *reader, unity_field *field, const pfi_yaml *node);
/* What a modification sets. */
import_value *unity_modified_value(const unity_reader *reader, unity_field *field,
                                   const pfi_yaml *modification);
/* A script's `references`, as a dictionary of {type, data} by id; null if the node is not that. */
import_value *unity_managed_references(const unity_reader *reader, unity_field *field,
                                       const pfi_yaml *node);
/* An element of that; `data` may be null. */
import_value *unity_managed_object(import *job, pfi_text type, import_value *data);
/* The id in {rid: N} or {id: N}, in a document that has managed references; or null. */
const pfi_yaml *unity_managed_id(const unity_document *document, const pfi_yaml *node);
/* Null unless the node is a number. */
import_value *unity_number(import *job, const pfi_yaml *node);
/* The field of the built-in Transform that a property of Unity's gives; or absent. */
pfi_text unity_transform_field(pfi_text property);
/* Whether the property is not imported as a field; it is counted if it is lost. */
bool unity_passes_over(import *job, const unity_item *item, pfi_text property);

/* unity_overrides.c */

/* The object's entry, which for an inherited one is an override that is added if need be. */
import_entry *unity_entry_of(import *job, import_prefab *output, unity_object *object);
void unity_write_changes(unity_project *project, import_prefab *output, unity_instance *instance);

#endif
