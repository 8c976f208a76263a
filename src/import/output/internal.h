/* What the parts of an import's output share. */
#ifndef IMPORT_OUTPUT_INTERNAL_H
#define IMPORT_OUTPUT_INTERNAL_H

#include "import/output/output.h"
#include "store/store.h"
#include "text/text.h"
#include "types/types.h"

typedef PFI_ARRAY(pfi_source *) import_sources;

typedef struct import_output {
    import *run;
    pfi_folder present; /* what the folder held */
    pfi_checksum_tables checksums;
    pfi_arena last_read; /* the file of the last provenance */
    import_paths staged; /* the files that are to be replaced */
    bool abandoned;      /* one of them could not be written */
    pfi_registry registry;
    const char *types_path;
    bool had_types;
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
/* Puts all that is staged in its place, or none of it if some could not be written. */
void import_commit(import_output *out);

/* types.c and stored.c, which pack into the run's writer */

/* Infers and names the types, and packs those that other files lack. `present` has all the
 * folder's types. With `widens`, the former types go on taking all that they took. */
void import_declare(import *run, const pfi_schema *present, bool widens);
void import_pack_prefab(import *run, const import_prefab *prefab, const pfi_schema *schema);

#endif
