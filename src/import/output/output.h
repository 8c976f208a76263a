/* The output of an import: its types and prefabs as YAML files in a folder. */
#ifndef IMPORT_OUTPUT_H
#define IMPORT_OUTPUT_H

#include "import/core/core.h"

/* Lists the output folder and reserves its prefabs' names. It comes before any prefab is named. */
void import_scan_output(import *run);
/* Writes the types and the sound prefabs. False if the folder has none of them afterwards. */
bool import_write(import *run);

/* Writing files below a folder and never outside it. A failure sets the last error. */

/* Fails if something else than a folder is there. */
pf_status destination_check_folder(const char *folder);
/* With the folders that lead to it. */
pf_status destination_make_folder(const char *folder);
/* `path` is the folder, a slash and more, and is changed only during the call. It fails unless
 * what exists of it is plain folders and a regular file. */
pf_status destination_check_file(const char *folder, char *path, bool *exists);
/* Creates or replaces a file that has been checked. */
pf_status destination_write(const char *path, pfi_text content);

#endif
