/* What one request has to tell since the last poll. */
#include "io/watch/mailbox.h"

#include "store/store.h"

#include <stdlib.h>
#include <string.h>

void pfi_mailbox_put(pfi_mailbox *box, pfi_slot slot, pfi_letter letter) {
    letter.event.error = (pf_error){.message = "", .file = ""};
    if (letter.event.kind == PF_LOAD_FAILED || letter.event.kind == PF_LOAD_WARNING) {
        pfi_saved_error *saved = slot == PFI_SLOT_FIRST     ? &box->first_error
                                 : slot == PFI_SLOT_WARNING ? &box->warning
                                                            : &box->reload_error;
        pfi_error_save(saved);
        letter.event.error =
            (pf_error){saved->status, saved->message, saved->file, saved->line, saved->column};
    }
    box->letters[slot] = letter;
}

size_t pfi_mailbox_read(const pfi_mailbox *box, pfi_letter *letters) {
    size_t count = 0;
    for (size_t slot = 0; slot < PFI_SLOT_COUNT; slot++)
        if (box->letters[slot].order)
            letters[count++] = box->letters[slot];
    return count;
}

void pfi_mailbox_clear(pfi_mailbox *box, const pf_allocator *allocator) {
    for (size_t slot = 0; slot < PFI_SLOT_COUNT; slot++) {
        pfi_release(allocator, (void *)box->letters[slot].event.changed);
        box->letters[slot] = (pfi_letter){0};
    }
}

static int compare_prefabs(const void *first, const void *second) {
    uint32_t a = (*(pf_prefab *const *)first)->number, b = (*(pf_prefab *const *)second)->number;
    return (a > b) - (a < b);
}

pf_status pfi_event_absorb(const pf_allocator *allocator, pf_load_event *event,
                           const pf_load_event *earlier) {
    size_t total = event->changed_count + earlier->changed_count;
    pf_prefab **all =
        earlier->changed_count ? pfi_allocate_zeroed(allocator, total, sizeof *all) : NULL;
    if (all) {
        memcpy(all, earlier->changed, earlier->changed_count * sizeof *all);
        for (size_t i = 0; i < event->changed_count; i++)
            all[earlier->changed_count + i] = event->changed[i];
        qsort(all, total, sizeof *all, compare_prefabs);
        pfi_release(allocator, (void *)event->changed);
        event->changed = all;
        event->changed_count = 1;
        for (size_t i = 1; i < total; i++)
            if (all[i] != all[event->changed_count - 1])
                all[event->changed_count++] = all[i];
    }
    pfi_release(allocator, (void *)earlier->changed);
    return all || earlier->changed_count == 0 ? PF_OK : PF_ERROR_MEMORY;
}
