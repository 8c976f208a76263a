/* What the parts of an import's output share. */
#ifndef IMPORT_OUTPUT_INTERNAL_H
#define IMPORT_OUTPUT_INTERNAL_H

#include "import/output/output.h"
#include "store/store.h"
#include "text/text.h"
#include "types/types.h"

typedef PFI_ARRAY(pfi_source *) import_sources;

/* What a prefab's file says below its first line, in comments. */
typedef struct import_notes {
    bool gltf_axes;
    size_t namesake; /* tells source folders of one name apart, from 0 */
} import_notes;

/* What a prefab keeps when its source is moved. */
typedef struct import_looks {
    uint64_t objects; /* a digest of their ids and names */
    pfi_text root_id;
} import_looks;

/* A prefab that the folder had before this import. */
typedef struct import_former {
    pfi_text name, origin;
    const char *path;
    import_notes notes;
    PFI_ARRAY(pfi_text) aliases;
    bool intact;
    bool of_namesake; /* it is from another folder that has this source's name */
    bool shared;      /* the source still has it, under this name or another */
    bool gone;        /* it is to be removed */
    import_looks looks;
    const import_prefab *successor; /* which takes its name as an alias */
} import_former;

typedef struct import_output {
    import *run;
    pfi_folder present; /* what the folder held */
    bool partly_listed; /* it may have held more */
    PFI_ARRAY(import_former *) formers;
    char clues, moves;  /* own, in the index, prefabs by their looks, and formers by new names */
    import_notes notes; /* for the files of this import */
    pfi_checksum_tables checksums;
    pfi_arena last_read; /* the file of the last provenance */
    import_paths staged; /* the files that are to be replaced */
    bool abandoned;      /* one of them could not be written */
    pfi_registry registry;
    const char *types_path;
    bool had_types;
    const pfi_source *former_source; /* that file, packed */
    char former_types; /* owns, in the index, the names of the types that that file had */
} import_output;

/* What the first line of a file in the folder says: where it came from, and if it was edited. */
typedef struct import_provenance {
    enum {
        IMPORT_ABSENT,
        IMPORT_FOREIGN,
        IMPORT_EDITED,
        IMPORT_INTACT
    } state;
    pfi_text origin, body;
} import_provenance;

/* files.c */

/* Its text lasts until the next call. */
import_provenance import_read_provenance(import_output *out, const char *path);
/* Writes the next content of a checked file beside it; false after an error. */
bool import_stage(import_output *out, const char *path, pfi_text origin, pfi_text body);
/* Puts all that is staged in its place and removes what is gone, or does none of that if some
 * could not be written. */
void import_commit(import_output *out);

/* former.c */

/* Also reserves their names. */
void import_read_formers(import_output *out);
import_former *import_former_named(const import_output *out, pfi_text name);
/* Decides which are gone or have moved, and converts the axes if need be. False after an error. */
bool import_settle_formers(import_output *out);
/* Whether its file stays as it is, being neither written again nor removed. */
bool import_leaves(const import_output *out, const import_former *former);
/* What this prefab was before its source moved, or null. */
import_former *import_moved_to(const import_output *out, const import_prefab *prefab);
/* An array of its former names. */
msgpack_object import_aliases_of(import_output *out, const import_prefab *prefab);
/* Into the run's writer. */
void import_write_notes(import *run, import_notes notes);

/* types.c and stored.c, which pack into the run's writer */

/* Infers and names the types, and packs those that other files lack. `present` has all the
 * folder's types. With `widens`, the former types go on taking all that they took. */
void import_declare(import *run, const pfi_schema *present, bool widens);
void import_pack_default(import *run, const import_value *value);
void import_pack_prefab(import *run, const import_prefab *prefab, const pfi_schema *schema);

#endif
