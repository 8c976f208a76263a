/* Importing a file or a folder into a folder of YAML files. */
#ifndef IMPORT_RUN_H
#define IMPORT_RUN_H

#include "import/core/core.h"

typedef struct import_omission {
    const char *what_and_why;
    size_t count;
} import_omission;

typedef struct import_summary {
    size_t files, prefabs, objects, components, types;
    size_t written, unchanged; /* files in the output folder */
    size_t warnings, errors;
    import_omission *const *omissions;
    size_t omission_count;
} import_summary;

typedef struct import_desc {
    const char *source, *output;
    const import_format *const *formats; /* ended by null; the earlier wins a name */
    pf_log log;
    /* Both are given the log's user. `done` goes from 0 to 1. There is no summary if the source
     * has nothing to import. */
    void (*progress)(void *user, double done);
    void (*summarize)(void *user, const import_summary *summary);
} import_desc;

/* False if the log heard of an error. */
bool import_run(const import_desc *desc);

#endif
