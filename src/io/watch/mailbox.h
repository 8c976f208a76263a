/* What one request has to tell since the last poll: the newest event of each sort, in order.
 * Its size is fixed, so telling never needs memory, and never piles up. It has no lock of its own.
 */
#ifndef PFI_MAILBOX_H
#define PFI_MAILBOX_H

#include "base/base.h"

#include <prefab/loader.h>

typedef enum pfi_slot {
    PFI_SLOT_PROGRESS,
    PFI_SLOT_FIRST, /* the end of the first load, which no reload hides */
    PFI_SLOT_RELOADED,
    PFI_SLOT_RELOAD_FAILED,
    PFI_SLOT_WARNING,
    PFI_SLOT_CANCELLED,
    PFI_SLOT_COUNT
} pfi_slot;

typedef struct pfi_letter {
    uint64_t order; /* from 1, over the whole loader; 0 in an empty slot */
    pf_load_event event;
} pfi_letter;

/* All zero is empty. A letter's `changed` is a block that the mailbox owns. */
typedef struct pfi_mailbox {
    pfi_letter letters[PFI_SLOT_COUNT];
    pfi_saved_error first_error, reload_error, warning;
} pfi_mailbox;

/* Replaces the slot's letter, which has no list. A failure or a warning takes the last error. */
void pfi_mailbox_put(pfi_mailbox *box, pfi_slot slot, pfi_letter letter);
/* Copies out at most PFI_SLOT_COUNT letters, which point into the box, and gives their count. */
size_t pfi_mailbox_read(const pfi_mailbox *box, pfi_letter *letters);
void pfi_mailbox_clear(pfi_mailbox *box, const pf_allocator *allocator);

/* Adds to an event's list what only an earlier one has. The earlier list is freed either way. */
pf_status pfi_event_absorb(const pf_allocator *allocator, pf_load_event *event,
                           const pf_load_event *earlier);

#endif
