/* Restoring a nested instance that its owner has lost as an instance of its own prefab. */
#include "instance/restore/restorer.h"

static bool is_usable(const pfi_record *root) {
    for (const pfi_record *member = root; member; member = member->next_member)
        if (member->parent->skipped)
            return false;
    return root->parent->alone && root->origin->prefab != NULL;
}

static bool falls_back(const pfi_record *record) {
    return record->fallback && record->fallback->root->alone;
}

/* The owner keeps a copy of the record as its member, which has no object. One whose node is
 * still there goes with its root all the same, and counts as removed from the owner. */
static pf_status leave_owner(pfi_restorer *self, pfi_record *owner) {
    for (pfi_record **link = &owner->next_member; *link; link = &(*link)->next_member) {
        pfi_record *member = *link;
        if (!falls_back(member))
            continue;
        member->former = *link = pfi_arena_allocate(&self->arena, 1, sizeof *member);
        if (!*link)
            return PF_ERROR_MEMORY;
        **link = *member;
        (*link)->skipped = !member->alone;
    }
    return PF_OK;
}

static void take_fallback(pfi_record *record) {
    const pfi_record *fallback = record->fallback;
    *record = (pfi_record){
        .parent = record->parent,
        .root = fallback->root->parent,
        .origin = fallback->origin,
        .node = fallback->node,
        .next_member = fallback->next_member ? fallback->next_member->parent : NULL,
        .former = record->former,
    };
    memcpy((void *)record->details, (const void *)fallback->details, sizeof record->details);
}

pf_status pfi_restore_fall_back(pfi_restorer *self) {
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->fallback && record->fallback->origin)
            record->fallback->alone = is_usable(record->fallback);
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->origin)
            PFI_TRY(leave_owner(self, record));
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->fallback && record->former)
            take_fallback(record);
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->parent && record->parent->former)
            pfi_record_place(record);
    return PF_OK;
}
