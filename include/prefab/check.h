/* Finding every problem of a store in one run. Calling this links libuv and libyaml. */
#ifndef PF_CHECK_H
#define PF_CHECK_H

#include <prefab/store.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_check_desc {
    pf_store_desc store; /* of the scratch store; its log hears the problems */
    /* Registers the program's types in that store, before anything is loaded. */
    pf_status (*register_types)(void *user, pf_store *store);
    void *user;
} pf_check_desc;

typedef struct pf_check_counts {
    size_t prefabs, errors, warnings;
} pf_check_counts;

/* Loads what it can of these folders and packs, lowest layer first, into a scratch store, and
 * does pf_prefab_check on each prefab. The log then hears each problem once, in order of file,
 * line and column. Nothing is said of a prefab only for being made from a faulty one. A declared
 * field that its registered struct lacks is a warning.
 *
 * It gives PF_OK if there were no errors, and otherwise the first. `counts` may be null, and is
 * filled in either way. */
PF_API pf_status pf_check(const char *const *paths, size_t path_count, const pf_check_desc *desc,
                          pf_check_counts *counts);

PF_END_DECLARATIONS

#endif
