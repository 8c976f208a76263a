/* Every id and descriptor that a store has committed, and which ids its worlds hold. */
#ifndef PFI_HISTORY_H
#define PFI_HISTORY_H

#include "types/schema/schema_storage.h"

typedef struct pfi_identity {
    pfi_descriptor *descriptors;                 /* all that have had this id */
    const struct pfi_registration *registration; /* or null */
    size_t holds;
    uint64_t compared; /* the last comparison that found its layout unchanged */
} pfi_identity;

/* All zero is empty. */
typedef struct pfi_history {
    PFI_ARRAY(pfi_identity) identities; /* by id */
    pfi_table names, compounds;         /* a descriptor for each that was ever committed */
    uint64_t comparison;
} pfi_history;

void pfi_history_free(const pf_allocator *allocator, pfi_history *history);

/* The id that this last had, or 0. */
pf_type pfi_history_named(const pfi_history *history, pfi_text name);
pf_type pfi_history_compound(const pfi_history *history, pfi_compound compound);
/* A committed descriptor that is identical, or null. */
const pfi_type *pfi_history_identical(const pfi_history *history, const pfi_type *type);

/* Takes over the draft's new descriptors. `current` is null for the first. All or nothing. */
pf_status pfi_history_record(pfi_history *history, const pfi_schema *current, pfi_schema *draft);

/* PF_ERROR_BUSY unless `schema` could read and write a value that was made as `type`. */
pf_status pfi_history_check_layout(pfi_history *history, const pfi_type *type,
                                   const pfi_schema *schema);
/* The same, for every type of `current` that is held. */
pf_status pfi_history_check_held(pfi_history *history, const pfi_schema *current,
                                 const pfi_schema *draft);

#endif
