/* A parallel query in progress: its parts, and the commands that they record. */
#ifndef PFI_COMMANDS_H
#define PFI_COMMANDS_H

#include "instance/spawn/spawn.h"

#include <prefab/jobs.h>

/* A pending handle's index is its part's number plus one. That lies in page 0, which is vacant. */
#define PFI_MOST_PARTS (PFI_LANES - 1)
#define PFI_BLOCK_ORDERS 40

/* What a part has recorded. Its strings and containers lie in its blocks, with the commands. */
struct pf_commands {
    struct pfi_parallel *parallel;
    struct pfi_command *first, **end;
    PFI_ARRAY(pf_object) pending; /* each pending handle, until its object takes its place */
    const char *last_text;

    pf_allocator allocator; /* from `blocks`; it releases nothing */
    pfi_heap heap;
    struct pfi_command_block *blocks;
    uint8_t *room;
    size_t room_size;
};

typedef struct pfi_parallel {
    pf_world *world;
    pf_job_desc desc;
    pf_query query;
    size_t part_count;
    uint32_t bounds[PFI_MOST_PARTS + 1];
    atomic_bool taken[PFI_MOST_PARTS];
    pf_commands parts[PFI_MOST_PARTS];
    uint32_t first_pending; /* the generation of each part's first pending handle */

    /* Over the rest, and the store's allocator. */
    pfi_lock *lock;
    struct pfi_command_block *spare[PFI_BLOCK_ORDERS]; /* by the logarithm of their size */
    size_t failed_part;                                /* the lowest; or SIZE_MAX */
    pfi_saved_error failure;
} pfi_parallel;

void pfi_commands_begin(pf_commands *commands, pfi_parallel *parallel, const pfi_schema *schema);
/* Applies them in order, and notes those that fail. */
void pfi_commands_apply(pf_commands *commands);
/* Gives its blocks back, as spare ones. */
void pfi_commands_end(pf_commands *commands);
void pfi_commands_free_spare(pfi_parallel *parallel);

/* Keeps the last error, unless this part or an earlier one has had one. Gives `status`. */
pf_status pfi_commands_note(pf_commands *commands, pf_status status);

#endif
