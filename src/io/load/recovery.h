/* Keeping what is good of a folder that has faults, so that it can be checked further.
 *
 * A file that does not load leaves a stand-in under its name and aliases. Nothing then reports
 * the name as unknown, and what is made from it fails quietly, by the stand-in's fault. */
#ifndef PFI_SALVAGE_H
#define PFI_SALVAGE_H

#include "io/load/folder.h"
#include "store/store.h"
#include "text/text.h"

/* Starts all zero, and lasts for all the layers of one scratch store. */
typedef struct pfi_salvage {
    size_t layers;   /* that were committed in spite of faults */
    bool types_lost; /* so later layers cannot have their components checked either */
} pfi_salvage;

/* pf_store_load, which with a `salvage` commits what it can even though it fails. */
pf_status pfi_store_load(pf_store *store, const char *path, pfi_salvage *salvage);

/* For a file that a load would not add. `content` is empty if it could not be read, and `source`
 * is null if it had faults. Only a lack of memory is reported. */
void pfi_salvage_prefab(pfi_change *change, const pfi_text_options *options,
                        const pfi_listed_file *listed, pfi_text content, pfi_source *source,
                        pfi_faults *faults);
/* Ends a change that had faults. */
void pfi_salvage_commit(pfi_salvage *salvage, pfi_change *change, const pfi_text_options *options,
                        pfi_faults *faults);

/* For a store that no other thread uses. */
bool pfi_salvage_stands_in(const pf_prefab *prefab);

#endif
