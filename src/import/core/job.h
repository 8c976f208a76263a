/* The state of an import, which the framework's files share and importers do not see. */
#ifndef IMPORT_JOB_H
#define IMPORT_JOB_H

#include "codec/codec.h"
#include "import/core/core.h"
#include "import/core/run.h"
#include "io/io.h"
#include "types/types.h"

/* Adds to an array that lives in the import's arena. */
#define IMPORT_PUSH(job, array, ...)                                                              \
    (import_make_room(job, (void *)&(array)->items, (array)->count, &(array)->capacity,           \
                      sizeof *(array)->items),                                                    \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

typedef struct import_input {
    import_file file;
    const import_format *format;
    const char *location; /* absolute */
    pfi_text wanted_name;
    pfi_text origin; /* what the first line of its output calls it */
    bool failed;
} import_input;

typedef struct import_node {
    import_entry entry;
    size_t index;
} import_node;

struct import_prefab {
    pfi_text name;
    const import_input *input;
    PFI_ARRAY(import_node *) nodes;
    PFI_ARRAY(import_prefab *) users;
    size_t waiting; /* for this many nested prefabs to prove sound */
    bool sound;
};

typedef struct import_type {
    pfi_text given, name; /* by the importer, and in the store */
    struct import_shape *shape;
    const import_field *fixed_fields;
    bool sparse;
    bool displaced; /* another file's type has its name */
} import_type;

/* What the first line of a file in the output folder says. */
typedef struct import_stamp {
    enum {
        IMPORT_ABSENT,
        IMPORT_FOREIGN,
        IMPORT_EDITED,
        IMPORT_INTACT
    } state;
    pfi_text origin, body;
} import_stamp;

/* Only the addresses of these matter: each owns a set of names in the import's index. */
typedef struct import_sets {
    char inputs, names, prefabs, types, type_names, omissions, present, former_types;
} import_sets;

struct import {
    const import_desc *desc;
    import_summary *summary;
    bool quiet;
    pfi_arena arena;
    size_t allocated;
    pfi_table index;
    import_sets sets;
    pfi_writer writer; /* for one use at a time */
    pfi_checksum_tables checksums;

    bool whole_folder;
    const char *root, *real_root;
    const char *naming_root; /* absolute */
    pfi_text source_name;    /* a folder's ends with a slash */
    const char *current;     /* the file that is being converted */
    void **states;           /* of each format */
    PFI_ARRAY(import_input *) inputs;
    PFI_ARRAY(import_prefab *) prefabs;
    PFI_ARRAY(import_type *) types;
    PFI_ARRAY(import_omission *) omissions;
    pfi_folder present;             /* what the output folder held */
    PFI_ARRAY(const char *) staged; /* the files that are to be replaced */
    bool abandoned;                 /* one of them could not be written */
};

/* job.c */

void import_make_room(import *job, void *items, size_t count, size_t *capacity, size_t size);
/* Reports the last error, at `file` unless it has a place. Always gives false. */
bool import_last_error(import *job, const char *file);
int import_compare_text(pfi_text a, pfi_text b);

/* values.c */

/* A field cannot have an empty name. */
pfi_text import_field_name(import *job, pfi_text name);

/* prefabs.c */

import_type *import_type_named(import *job, pfi_text given);
/* Marks as sound each prefab whose file converted, and that nests only sound ones. */
void import_find_sound(import *job);

/* inputs.c */

/* Finds the source's files; false after an error. `naming_root` may be null. */
bool import_gather(import *job, const char *naming_root);
/* The deepest folder that holds all the inputs. */
const char *import_common_folder(import *job);

/* names.c */

/* Lists the output folder. */
void import_survey(import *job);
/* With each part of it fit to be a file's or a folder's name in a store. */
pfi_text import_safe_name(import *job, pfi_text wanted);
/* Whether import_claim_name would give this very name. */
bool import_name_is_free(import *job, const import_input *input, pfi_text wanted);
/* A safe prefab name that nothing else has, here or in the output folder. */
pfi_text import_claim_name(import *job, const import_input *input, pfi_text wanted);
const char *import_output_path(import *job, pfi_text name, const char *kind);

/* stamp.c */

import_stamp import_read_stamp(import *job, pfi_arena *arena, const char *path);
/* The first line for a file with this body. */
pfi_text import_stamp_line(import *job, pfi_text origin, pfi_text body);
/* A path as a first line has it. */
pfi_text import_origin(import *job, pfi_text path);
/* Whether a first line's origin is this input, be it from an import of another source. */
bool import_is_origin(import *job, const import_input *input, pfi_text origin);

/* declare.c */

/* Infers and names the types, and packs into the job's writer those that other files lack.
 * `present` has all the output folder's types. Those in the set `former_types` are from the file
 * that is being replaced, and with `widens` they go on taking all that they took. */
void import_declare(import *job, const pfi_schema *present, bool widens);

/* stored.c: both pack into the job's writer. */

/* A null type is `any`. */
void import_pack_value(import *job, const import_value *value, const pfi_type *type, int depth);
void import_pack_prefab(import *job, const import_prefab *prefab, const pfi_schema *schema);

/* staging.c */

/* Writes the next content of a checked file beside it; false after an error. */
bool import_stage(import *job, const char *path, pfi_text content);
/* Puts all that is staged in its place, or none of it if some could not be written. */
void import_commit(import *job);

/* output.c */

void import_write(import *job);

#endif
