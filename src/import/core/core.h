/* What an importer builds: prefabs whose values have no declared types yet.
 *
 * Everything lives in the import's arena until the import ends. No function here fails: without
 * memory the command says so and exits. Text is copied, and made valid UTF-8 with a warning. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "base/base.h"

#include <prefab/types.h>

typedef struct import import;

/* Values */

typedef enum import_kind {
    IMPORT_NULL, /* fits any type: it is a null reference, or an empty string or container */
    IMPORT_BOOL,
    IMPORT_INT,
    IMPORT_UINT, /* only above INT64_MAX */
    IMPORT_FLOAT,
    IMPORT_TEXT,
    IMPORT_REF,           /* `text` is an escaped object path, as in a prefab file */
    IMPORT_COMPONENT_REF, /* the same, with `component` */
    IMPORT_PREFAB,        /* `text` names a prefab */
    IMPORT_VECTOR,        /* two to four numbers; paths name them x, y, z and w */
    IMPORT_LIST,
    IMPORT_RECORD,    /* keys that are a struct's fields */
    IMPORT_DICTIONARY /* keys that are data */
} import_kind;

typedef struct import_value {
    import_kind kind;
    bool boolean;
    int64_t integer; /* the bits of an IMPORT_UINT too */
    double number;
    pfi_text text, component;
    struct import_value **items;
    struct import_value **keys; /* of a record, where they are text, and of a dictionary */
    size_t count, capacity;
} import_value;

import_value *import_new(import *job, import_kind kind);
import_value *import_bool(import *job, bool boolean);
import_value *import_int(import *job, int64_t integer);
import_value *import_float(import *job, double number);
/* For text, a reference or a prefab. */
import_value *import_text(import *job, import_kind kind, pfi_text text);
import_value *import_vector(import *job, const double *numbers, size_t count);
void import_append(import *job, import_value *list, import_value *item);
/* For a record or a dictionary. Of two equal keys the later wins, with a warning. */
void import_put(import *job, import_value *map, import_value *key, import_value *item);
void import_put_field(import *job, import_value *record, pfi_text name, import_value *item);

/* Prefabs. An entry is an object or an override, with the meaning that a prefab file gives it. */

/* One step of a field path: a field, a map's key or an axis; or with no name, a list's index. */
typedef struct import_step {
    pfi_text name;
    size_t index;
} import_step;

typedef struct import_setting {
    const import_step *path; /* at least one */
    size_t length;
    import_value *value;
    bool resizes; /* the value is the new length of the list at the path */
} import_setting;

typedef struct import_component {
    pfi_text type;
    PFI_ARRAY(import_setting) settings;
} import_component;

typedef struct import_entry {
    struct import_entry *parent; /* for an override, the entry with the prefab that it changes */
    /* Each is absent while its data is null. `target` and `before` are escaped paths. */
    pfi_text name, id, prefab, target, before;
    enum {
        IMPORT_INHERIT,
        IMPORT_ACTIVE,
        IMPORT_INACTIVE
    } activity;
    bool remove;
    PFI_ARRAY(import_component *) components;
    PFI_ARRAY(pfi_text) removed_components;
} import_entry;

typedef struct import_prefab import_prefab;

/* A file to import. */
typedef struct import_file {
    const char *path;     /* to open, and for messages */
    const char *relative; /* below the import's root, with its extension */
    pfi_text name;        /* of its prefab: that path without the extension, made unique */
} import_file;

/* The file's own prefab, or with a suffix a further one, named "name/suffix" and made unique. */
import_prefab *import_add_prefab(import *job, const import_file *file, pfi_text suffix);
/* The first is the root, whose parent is null. Siblings keep the order in which they are added. */
import_entry *import_add_entry(import *job, import_prefab *prefab, import_entry *parent);
/* The one override of `instance` with this target, which is added if need be. */
import_entry *import_override(import *job, import_prefab *prefab, import_entry *instance,
                              pfi_text target);
/* The entry's component, which is added if need be. "Transform" is the built-in one, with the
 * vectors position, rotation and scale. Any other type's fields are inferred from all the values
 * that the import gives it, and a name that a store cannot take is changed everywhere alike. */
import_component *import_component_of(import *job, import_entry *entry, pfi_text type);
/* A later setting of the same path replaces an earlier one. */
void import_set(import *job, import_component *component, pfi_text field, import_value *value);
void import_set_path(import *job, import_component *component, import_setting setting);
void import_remove_component(import *job, import_entry *entry, pfi_text type);
/* Says that the source leaves out the fields of this type that are at their defaults. */
void import_type_is_sparse(import *job, pfi_text type);

typedef struct import_field {
    const char *name;
    pf_type type; /* a built-in one */
    bool is_list; /* of that */
} import_field;

/* Gives a type these fields whatever values it has, so that every import declares it alike. They
 * end with a null name, and must last. */
void import_type_has_fields(import *job, pfi_text type, const import_field *fields);

/* Files */

/* The file at this path, which is then imported too; null if there is none to import there. With
 * a folder as the source, that is only one inside it. */
const import_file *import_require(import *job, const char *path);
/* Reads a whole file into `arena`, less a UTF-8 byte order mark. False after reporting an error,
 * which UTF-16 and a Git LFS pointer are too. */
bool import_read(import *job, const char *path, pfi_arena *arena, pfi_text *content);
/* Calls `visit` for each file below a folder whose name ends so, in order, passing over hidden
 * folders and Unity's Library and Temp. */
void import_each_file(import *job, const char *folder, const char *ending,
                      void (*visit)(void *context, const char *path), void *context);
/* The folder that names are relative to. */
const char *import_root(const import *job);

typedef struct import_format {
    const char *const *extensions; /* with their dots, ended by null; matched in any case */
    /* Optional. With one file as the source: the folder of its project, which holds all that it
     * may nest; or null. */
    const char *(*project_of)(import *job, const char *path);
    /* Adds the file's prefabs, or gives false after import_error; they are then left out, and so
     * are the prefabs that nest them, unless the importer puts a placeholder in their place.
     * `*state` starts null, and is the format's own from file to file. */
    bool (*convert)(import *job, void **state, const import_file *file);
    /* Optional. */
    void (*finish)(import *job, void *state);
} import_format;

extern const import_format import_gltf, import_godot, import_unity;

/* Reports */

/* The exit status will be 1. Always gives false. */
PFI_PRINTF(3, 4) bool import_error(import *job, pfi_place place, const char *format, ...);
PFI_PRINTF(3, 4) void import_warn(import *job, pfi_place place, const char *format, ...);
/* Counts something for the summary, such as "animations: there is no component for them". */
void import_left_out(import *job, const char *what_and_why, size_t count);

/* Text */

/* Takes `start` off the text, if that is how it starts. */
bool import_skip(pfi_text *text, const char *start);
/* FNV-1a, continued over the text and then `end`. Users' files hold ids that are made from it, so
 * it must never change. */
#define IMPORT_DIGEST_START 0xCBF29CE484222325U
uint64_t import_digest(uint64_t digest, pfi_text text, uint8_t end);
uint32_t import_short_digest(uint64_t digest);

/* Memory */

/* Zeroed. */
void *import_allocate(import *job, size_t count, size_t size);
/* How many bytes that has given so far, with those of text and values. */
size_t import_allocated(const import *job);
pfi_text import_copy(import *job, pfi_text text);
PFI_PRINTF(2, 3) pfi_text import_format_text(import *job, const char *format, ...);
/* What the import's index holds under this owner and name, or null. */
void *import_find(const import *job, const void *owner, pfi_text name);
/* The same as a place to write to, which is added if need be. */
void **import_slot(import *job, const void *owner, pfi_text name);
/* For arrays, tables and arenas of the importer's own, which it frees. It never fails. */
const pf_allocator *import_allocator(void);

#endif
