/* What an importer works with: source files, and prefabs whose values have no declared types yet.
 *
 * Everything lives in the run's arena until the import ends. No function here fails: without
 * memory the command says so and exits. Text is copied, and made valid UTF-8 with a warning. */
#ifndef IMPORT_CORE_H
#define IMPORT_CORE_H

#include "codec/codec.h"
#include "io/io.h"

#include <prefab/types.h>
#include <stdarg.h>

/* A store's own limits: of nested prefabs and bases, and of the objects in one prefab. */
#define IMPORT_MAX_LEVELS 64
#define IMPORT_MAX_OBJECTS 1000000

typedef struct import import;
typedef struct import_file import_file;

/* An importer. */
typedef struct import_format {
    const char *const *extensions; /* with their dots, ended by null; matched in any case */
    /* Optional. With one file as the source: the folder of its project, which holds all that it
     * may nest; or null. */
    const char *(*project_of)(import *run, const char *path);
    /* Optional. Why a file in a folder has nothing to import, as import_left_out takes it; or
     * null.
     */
    const char *(*passes_over)(import *run, const char *path);
    /* Adds the file's prefabs, or gives false after import_error; they are then left out, and so
     * are the prefabs that nest them, unless the importer puts a placeholder in their place. */
    bool (*convert)(import *run, const import_file *file);
    /* Its axes are glTF's but for X, which points the other way. */
    bool reverses_x;
    /* Its files are shared data. Their prefabs keep the extension, and change no other's name. */
    bool is_data;
} import_format;

typedef struct import_omission {
    const char *what_and_why;
    size_t count;
} import_omission;

typedef struct import_summary {
    size_t files, prefabs, objects, components, types;
    size_t written, unchanged, moved, removed; /* files in the output folder */
    bool gltf_axes;
    size_t warnings, errors;
    import_omission *const *omissions;
    size_t omission_count;
} import_summary;

typedef struct import_desc {
    const char *source, *output;
    enum {
        IMPORT_AXES_AS_BEFORE, /* in the output folder, and else the source's */
        IMPORT_AXES_SOURCE,
        IMPORT_AXES_GLTF
    } axes;
    const import_format *const *formats; /* ended by null; the earlier wins a name */
    pf_log log;
    /* Both are given the log's user. `done` goes from 0 to 1. There is no summary if the source
     * has nothing to import. */
    void (*progress)(void *user, double done);
    void (*summarize)(void *user, const import_summary *summary);
} import_desc;

/* One run of an import. */
struct import {
    const import_desc *desc;
    import_summary summary;
    bool quiet;
    pfi_arena arena;
    pf_allocator allocator; /* from the arena, for what the library keeps until the end */
    size_t allocated;       /* bytes so far */
    pfi_table index;
    pfi_writer writer; /* for one use at a time */

    bool whole_folder;
    bool partly_listed;           /* a folder of the source could not be read */
    const char *root, *real_root; /* the source folder, or the source file's project */
    const char *naming_root;      /* absolute */
    pfi_text source_name;         /* a folder's ends with a slash */
    const char *current;          /* the file that is being converted */
    /* The address of each also owns its items in the index, by real path or by name. */
    PFI_ARRAY(import_file *) files;
    PFI_ARRAY(struct import_prefab *) prefabs;
    PFI_ARRAY(struct import_type *) types;
    PFI_ARRAY(import_omission *) omissions;
    struct import_output *output;
};

/* context.c: memory, the index, text and reports */

/* For what must not stay until the end, and is freed by its user. It never fails. */
extern const pf_allocator import_heap;
import *import_create(const import_desc *desc);
void import_destroy(import *run);
/* Zeroed. */
void *import_allocate(import *run, size_t count, size_t size);
/* Both for a PFI_ARRAY. */
#define IMPORT_PUSH(run, array, ...)                                                              \
    (import_make_room(run, (void *)&(array)->items, (array)->count, &(array)->capacity,           \
                      sizeof *(array)->items),                                                    \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))
#define IMPORT_SORT(array, compare)                                                               \
    import_sort((void *)(array)->items, (array)->count, sizeof *(array)->items, compare)
void import_make_room(import *run, void *items, size_t count, size_t *capacity, size_t size);
void import_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *));

/* One index serves as every table and cache. Any address that lasts can own a set of keys. */
#define IMPORT_NUMBER_KEY(number) ((pfi_text){(char *)&(uint64_t){number}, sizeof(uint64_t)})
/* What it holds under this owner and key, or null. */
void *import_find(const import *run, const void *owner, pfi_text key);
/* The same as a place to write to, which is added if need be. */
void **import_slot(import *run, const void *owner, pfi_text key);
/* The same as a block of this size, which is zeroed when it is first asked for. */
void *import_intern(import *run, const void *owner, pfi_text key, size_t size);
/* Adds a key to a set; false if it was there. */
bool import_mark(import *run, const void *owner, pfi_text key);

pfi_text import_copy(import *run, pfi_text text);
PFI_PRINTF(2, 3) pfi_text import_print(import *run, const char *format, ...);
PFI_PRINTF(2, 0) pfi_text import_vprint(import *run, const char *format, va_list arguments);
/* Takes `start` off the text, if that is how it starts. */
bool import_skip(pfi_text *text, const char *start);
/* Takes what is before the first `end` off the text, and that too. */
pfi_text import_take(pfi_text *text, char end);
/* In any case. */
bool import_ends_with(pfi_text text, const char *ending);
#define IMPORT_IS_AMONG(text, ...) import_is_among(text, (const char *const[]){__VA_ARGS__, NULL})
bool import_is_among(pfi_text text, const char *const *words);
/* FNV-1a, continued over the text and then `end`. Users' files hold ids that are made from it, so
 * it must never change. */
#define IMPORT_DIGEST_START 0xCBF29CE484222325U
uint64_t import_digest(uint64_t digest, pfi_text text, uint8_t end);
uint32_t import_short_digest(uint64_t digest);

/* Always gives false. After an error the exit status will be 1. */
PFI_PRINTF(4, 5)
bool import_report(import *run, pf_severity severity, pfi_place place, const char *format, ...);
#define import_error(run, ...) import_report(run, PF_SEVERITY_ERROR, __VA_ARGS__)
#define import_warn(run, ...) import_report(run, PF_SEVERITY_WARNING, __VA_ARGS__)
/* Reports the last error, at `file` unless it has a place, and gives false. */
bool import_last_error(import *run, const char *file);
/* Counts something for the summary, such as "animations: there is no component for them". */
void import_left_out(import *run, const char *what_and_why, size_t count);

/* model.c: values, and prefabs of entries, with the meaning that a prefab file gives them */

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
    IMPORT_DICTIONARY /* keys that are data: text or IMPORT_INT */
} import_kind;

typedef struct import_value {
    import_kind kind;
    int line, column; /* where an importer has noted them */
    int64_t integer;  /* a boolean, and the bits of an IMPORT_UINT too */
    double number;    /* an IMPORT_INT too */
    pfi_text text, component;
    struct import_value **items; /* in a record or a dictionary, keys and values take turns */
    size_t count, capacity;
} import_value;

import_value *import_new(import *run, import_kind kind);
import_value *import_null(import *run);
import_value *import_bool(import *run, bool boolean);
import_value *import_int(import *run, int64_t integer);
import_value *import_integer(import *run, pfi_integer integer);
import_value *import_float(import *run, double number);
import_value *import_text(import *run, pfi_text text);
/* For a reference or a prefab. */
import_value *import_text_as(import *run, import_kind kind, pfi_text text);
import_value *import_vector(import *run, const double *numbers, size_t count);
/* A null in place of a value that is counted as left out. */
import_value *import_dropped(import *run, const char *what_and_why);
/* Where a record or a dictionary has the key's value. A new key's must be filled at once. */
import_value **import_member(import *run, import_value *map, import_value *key);
/* Of two equal keys the later wins, with a warning. */
void import_put(import *run, import_value *map, import_value *key, import_value *item);
void import_put_field(import *run, import_value *map, pfi_text name, import_value *item);
void import_put_text(import *run, import_value *map, const char *name, pfi_text text);

/* One step of a field path: a field, a map's key or an axis; or with no name, a list's index. */
typedef struct import_step {
    pfi_text name;
    size_t index;
} import_step;

/* Where a record or a list holds what the step names; null if the value is of another kind. A null
 * value becomes that container, and what is missing is added as null. */
import_value **import_part(import *run, import_value *container, import_step step);

typedef struct import_setting {
    import_step *path; /* at least one step, and the first has a name */
    size_t length;
    import_value *value;
    bool resizes; /* the value is the new length of the list at the path */
    /* Unless 0: this many steps, and no fewer, lead to what the inherited value does not have. */
    size_t new_from;
} import_setting;

typedef struct import_field {
    const char *name;
    pf_type type;                      /* a built-in one */
    bool is_list;                      /* of that */
    bool is_map;                       /* from text to that */
    const struct import_field *fields; /* in place of `type`: those of a record */
    const import_value *initial;       /* its default, which fits the type; or null */
} import_field;

/* "Transform" is the built-in one. Any other type's fields are inferred from all the values that
 * the import gives it, and a name that a store cannot take is changed everywhere alike. */
typedef struct import_type {
    pfi_text given, name; /* by the importer, and in the store */
    /* An importer may set these two. The fields end with a null name; the type has them whatever
     * its values, so that every import declares it alike. */
    const import_field *fixed_fields;
    pfi_text former_name; /* what an earlier release called it; the output's own files may too */
    bool displaced;       /* another file's type has its name */
    struct import_inferred *inferred;
} import_type;

typedef struct import_component {
    import_type *type;
    PFI_ARRAY(import_setting) settings;
    /* Its settings are all that is known, so a field that it lacks must be null. The same then
     * goes for the records in its type. */
    bool whole;
} import_component;

/* An object or an override. */
typedef struct import_entry {
    struct import_entry *parent; /* for an override, the entry with the prefab that it changes */
    size_t index;
    /* Each is absent while its data is null. `target` and `before` are escaped paths. */
    pfi_text name, id, prefab, target, before;
    enum {
        IMPORT_INHERIT,
        IMPORT_ACTIVE,
        IMPORT_INACTIVE
    } activity;
    bool remove;
    PFI_ARRAY(import_component *) components;
    PFI_ARRAY(import_type *) removed_components;
} import_entry;

typedef struct import_prefab {
    pfi_text name;
    const import_file *file;
    PFI_ARRAY(import_entry *) entries;
    PFI_ARRAY(struct import_prefab *) users;
    size_t waiting; /* for this many nested prefabs to prove sound */
    bool sound;
} import_prefab;

/* The file's own prefab, or with a suffix a further one, named "name/suffix" and made unique. */
import_prefab *import_add_prefab(import *run, const import_file *file, pfi_text suffix);
/* The first is the root, whose parent is null. Siblings keep the order in which they are added. */
import_entry *import_add_entry(import *run, import_prefab *prefab, import_entry *parent);
/* These three add what they give if need be. An instance has one override for each target. */
import_entry *import_override(import *run, import_prefab *prefab, import_entry *instance,
                              pfi_text target);
import_type *import_type_named(import *run, pfi_text given);
import_component *import_component_of(import *run, import_entry *entry, pfi_text type);
void import_remove_component(import *run, import_entry *entry, pfi_text type);
/* A later setting of the same path replaces an earlier one. */
void import_set_path(import *run, import_component *component, import_setting setting);
void import_set(import *run, import_component *component, pfi_text field, import_value *value);
void import_set_text(import *run, import_entry *entry, const char *type, const char *field,
                     pfi_text text);
/* Marks as sound each prefab whose file converted, and that nests only sound ones; false if there
 * is none. */
bool import_find_sound(import *run);

/* transform.c */

typedef struct import_matrix {
    double axes[3][3]; /* where x, y and z go: axes[0] is the basis's first column */
    double origin[3];
} import_matrix;

typedef struct import_pose {
    double position[3];
    double rotation[4]; /* x, y, z and w: of length one, and w is not negative */
    double scale[3];
} import_pose;

/* A mirror makes one scale negative: the one that leaves the least rotation. An axis of length
 * zero has the scale zero, and the others give the rotation. False if the pose only comes near
 * the matrix, which is sheared or not finite. */
bool import_decompose(const import_matrix *matrix, import_pose *pose);
/* The entry's Transform, which is added if need be. */
import_component *import_transform_of(import *run, import_entry *entry);
/* Sets its "position" or "scale" to three numbers, or its "rotation" to four. */
void import_set_transform(import *run, import_entry *entry, const char *field,
                          const double *numbers);
/* Puts every Transform in glTF's axes. */
void import_convert_axes(import *run);

/* sources.c */

/* A file to import. Its address is for its importer, to own what it has read of it. */
struct import_file {
    const import_format *format;
    const char *path;     /* to open, and for messages */
    const char *relative; /* below the import's root, with its extension */
    const char *location; /* absolute */
    pfi_text wanted_name; /* a path without the extension */
    pfi_text name;        /* of its prefab: that, made safe and unique */
    pfi_text origin;      /* what the first line of its output calls it */
    bool failed;
};

typedef PFI_ARRAY(const char *) import_paths;

/* Finds the source's files; false after an error. `naming_root` may be null. */
bool import_find_sources(import *run, const char *naming_root);
/* The importer for a file of this name, or null. */
const import_format *import_format_of(const import *run, const char *path);
/* The deepest folder that holds all of them. */
const char *import_common_folder(import *run);
/* The file at this path, which is then imported too; null if there is none to import there. With
 * a folder as the source, that is only one inside it. */
const import_file *import_require(import *run, const char *path);
/* Reads a whole file into `arena`, less a UTF-8 byte order mark. False after reporting an error,
 * which UTF-16 and a Git LFS pointer are too. */
bool import_read(import *run, const char *path, pfi_arena *arena, pfi_text *content);
/* Counts a file that did not convert for the summary, by its cause. */
void import_count_failed(import *run, const import_file *file);
/* The files below a folder whose names end so, in order, passing over the folders that hold no
 * assets of their engine. */
import_paths import_list_files(import *run, const char *folder, const char *ending);
bool import_has_extension(pfi_text path, const char *const *extensions);
const char *import_folder_of(import *run, const char *path);
/* A key that is the same however the path is spelled. Its data is null if nothing is there. */
pfi_text import_identity(import *run, const char *path);
bool import_folder_holds(import *run, pfi_text folder, const char *name);

/* names.c */

/* The same for all spellings that differ only in letter case. */
pfi_text import_fold_case(import *run, pfi_text name);
/* A path as the first line of an output file has it. */
pfi_text import_origin(import *run, pfi_text path);
/* Notes a prefab of the output folder. Only the file that is its origin may take its name; with an
 * absent origin any may, so that writing over what import did not write is an error. */
void import_reserve_name(import *run, pfi_text name, pfi_text origin);
/* With each part of it fit to be a file's or a folder's name in a store. */
pfi_text import_safe_name(import *run, pfi_text wanted);
/* Whether import_claim_name would give this very name. */
bool import_name_is_free(import *run, const import_file *file, pfi_text wanted);
/* A safe prefab name that nothing else has, here or in the output folder. */
pfi_text import_claim_name(import *run, const import_file *file, pfi_text wanted);

#endif
