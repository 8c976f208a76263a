/* The methods that take, restore and drop a world's snapshots, and that give its checksum. */
#include "service/methods/table.h"

#include <prefab/checksum.h>

#include <inttypes.h>
#include <stdio.h>

/* Memory bounds them too, but finding one takes a search. */
#define MAX_SNAPSHOTS 4096

static pf_status take_snapshot(pfi_call *call, const msgpack_object *packed,
                               pfi_served_world **served, pfi_served_snapshot **found) {
    uint64_t number = 0;
    PFI_TRY(
        pfi_take_identifier(call, packed, PFI_SNAPSHOT_LETTER, "the snapshot", served, &number));
    for (size_t i = 0; i < (*served)->snapshots.count; i++) {
        *found = &(*served)->snapshots.items[i];
        if ((*found)->number == number)
            return PF_OK;
    }
    return PFI_FAIL(PF_ERROR_STALE, "the snapshot is stale: it has been dropped");
}

static pf_status method_snapshot(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &served));
    if (served->snapshots.count >= MAX_SNAPSHOTS)
        return PFI_FAIL(PF_ERROR_LIMIT, "the world has reached its limit of %d snapshots",
                        MAX_SNAPSHOTS);
    PFI_TRY(pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE));
    PFI_TRY(PFI_RESERVE(call->service->allocator, &served->snapshots, 1));
    pf_snapshot *snapshot = pf_snapshot_create(served->world);
    pf_status status = snapshot ? pf_snapshot_take(snapshot) : pfi_failure();
    if (status != PF_OK) {
        pf_snapshot_destroy(snapshot);
        return status;
    }
    uint64_t number = served->snapshots_taken++;
    served->snapshots.items[served->snapshots.count++] = (pfi_served_snapshot){snapshot, number};
    pfi_write_identifier(call->result, PFI_SNAPSHOT_LETTER, served, number);
    return PF_OK;
}

static pf_status method_restore(pfi_call *call) {
    pfi_served_world *served = NULL;
    pfi_served_snapshot *found = NULL;
    PFI_TRY(take_snapshot(call, call->arguments[0], &served, &found));
    return pf_snapshot_restore(found->snapshot);
}

static pf_status method_drop_snapshot(pfi_call *call) {
    pfi_served_world *served = NULL;
    pfi_served_snapshot *found = NULL;
    PFI_TRY(take_snapshot(call, call->arguments[0], &served, &found));
    pf_snapshot_destroy(found->snapshot);
    size_t later = --served->snapshots.count - (size_t)(found - served->snapshots.items);
    memmove(found, found + 1, later * sizeof *found);
    return PF_OK;
}

/* So that those of a client that has gone can be dropped. */
static pf_status method_snapshots(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &served));
    msgpack_pack_array(&call->result->packer, served->snapshots.count);
    for (size_t i = 0; i < served->snapshots.count; i++)
        pfi_write_identifier(call->result, PFI_SNAPSHOT_LETTER, served,
                             served->snapshots.items[i].number);
    return PF_OK;
}

/* As text, since many clients have only doubles. */
static pf_status method_checksum(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &served));
    char digits[PFI_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, pf_world_checksum(served->world));
    pfi_write_text(call->result, pfi_text_of(digits));
    return PF_OK;
}

const pfi_method pfi_snapshot_methods[] = {
    {PFI_METHOD(snapshot, "world", 0, 1), .flags = PFI_METHOD_ADDS},
    {PFI_METHOD(restore, "snapshot", 1, 1), .flags = PFI_METHOD_ADDS},
    {PFI_METHOD(drop_snapshot, "snapshot", 1, 1)},
    {PFI_METHOD(snapshots, "world", 0, 1)},
    {PFI_METHOD(checksum, "world", 0, 1)},
    {.run = NULL},
};
