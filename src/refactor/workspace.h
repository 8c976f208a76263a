/* A workspace's files, and editing them. */
#ifndef REFACTOR_WORKSPACE_H
#define REFACTOR_WORKSPACE_H

#include "refactor/refactor.h"

typedef struct refactor_file {
    pfi_listed_file listed; /* where it is to be */
    pfi_file_role role;
    size_t layer, number;
    const char *original_path;
    pfi_text original, content; /* the latter as of the last refactor_finish_edits */
    bool may_mention;           /* its text may have a name that is sought */
    bool may_differ;            /* it is to be edited, or a name in it may come to mean more */
    bool stale;                 /* the store has not read it as it is now */
    bool declares;              /* it has gained a former name */
    pfi_edit *edit;             /* once its tree is needed */
    pfi_prefab_document document;
} refactor_file;

struct refactor_workspace {
    pf_allocator allocator;
    pfi_arena arena;
    const char *const *layers;
    size_t layer_count;
    pfi_folder *folders; /* by layer; all zero for a pack */
    pf_log log;
    bool edited; /* so a fault is the refactoring's, and not one in the user's files */
    pf_store *store;
    pfi_schema *schema;
    PFI_ARRAY(refactor_file *) files; /* of the folders, by layer */
    pfi_table files_by_source;
};

static inline bool refactor_file_moved(const refactor_file *file) {
    return strcmp(file->listed.path, file->original_path) != 0;
}

static inline bool refactor_file_is_data(const refactor_file *file) {
    return file->document.source && pfi_source_data_type(file->document.source).length > 0;
}

static inline bool refactor_file_changed(const refactor_file *file) {
    return refactor_file_moved(file) || !pfi_text_equal(file->original, file->content);
}

/* Reads the layers. It first seeks the name, if there is one, which saves parsing files twice. */
pf_status refactor_load(refactor_workspace *workspace, const pfi_text *sought);
/* Brings the store up to date with the edited trees. */
pf_status refactor_reload(refactor_workspace *workspace);
/* However it is quoted, escaped or encoded. */
bool refactor_may_have(const refactor_file *file, pfi_text name);
/* Marks the files that may have the name. */
void refactor_seek(refactor_workspace *workspace, pfi_text name);

/* The file's tree, in which edits show at once. Null after a failure. */
pfi_yaml *refactor_root(refactor_workspace *workspace, refactor_file *file);
/* The one that the store has the prefab from; null if that is a pack. */
refactor_file *refactor_file_of(const refactor_workspace *workspace, const pf_prefab *prefab);

/* entries.c: the objects and overrides of a prefab's file. */

/* They are numbered as in the stored prefab, and last as long as the workspace. */
pf_status refactor_list_entries(refactor_workspace *workspace, refactor_file *file,
                                pfi_written_entry **entries, size_t *count);
/* What its `prefab` names, or null. */
pf_prefab *refactor_entry_prefab(const refactor_workspace *workspace, const pfi_yaml *entry);
/* The node of the inner prefab that an override is of, or PFI_NO_NODE. If there is one, the
 * optional `base` takes the prefab that it is an instance of. */
uint32_t refactor_override_target(const refactor_workspace *workspace,
                                  const pfi_written_entry *override, pf_prefab **base);

/* edits.c: the nodes are of that file's tree. */

pf_status refactor_set_text(refactor_file *file, pfi_yaml *scalar, pfi_text text);
/* Sets an entry's name or id. A new one goes where people write it: at the top. */
pf_status refactor_put_text(refactor_file *file, pfi_yaml *entry, const char *key, pfi_text text);
/* Adds `former` to the names under `key`, and takes `current` out. A field's bare type in the
 * place of the mapping becomes one. */
pf_status refactor_record_names(refactor_file *file, pfi_yaml *mapping, const char *key,
                                const pfi_text *former, size_t count, pfi_text current);
/* Gives a prefab's file that name in its folder. */
pf_status refactor_move(refactor_workspace *workspace, refactor_file *file, pfi_text name);
/* Makes each edited file's content say what its tree does, as a reload has for types files. */
pf_status refactor_finish_edits(refactor_workspace *workspace);

#endif
