/* The methods that take, compare, restore and drop a world's snapshots, and that give its
 * checksum. */
#include "service/methods/table.h"

#include "instance/instance.h"
#include "text/text.h"

#include <prefab/checksum.h>

#include <inttypes.h>
#include <stdio.h>

/* Memory bounds them too, but finding one takes a search. */
#define MAX_SNAPSHOTS 4096
#define MOST_FIELDS 32 /* that are listed of one object */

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
    served->snapshots.items[served->snapshots.count++] =
        (pfi_served_snapshot){snapshot, number, call->service->playing.steps};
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
    bool details = false;
    pfi_served_world *served = call->service->worlds.items;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &served));
    PFI_TRY(pfi_option_flag(call, "details", &details));
    pfi_writer *out = call->result;
    msgpack_pack_array(&out->packer, served->snapshots.count);
    for (size_t i = 0; i < served->snapshots.count; i++) {
        const pfi_served_snapshot *each = &served->snapshots.items[i];
        if (details) {
            msgpack_pack_map(&out->packer, 4);
            pfi_write_number_entry(out, "number", each->number + 1);
            pfi_write_number_entry(out, "step", each->step);
            pfi_write_number_entry(out, "objects",
                                   pf_world_count(pfi_snapshot_state(each->snapshot)));
            pfi_write_word(out, "id");
        }
        pfi_write_identifier(out, PFI_SNAPSHOT_LETTER, served, each->number);
    }
    return PF_OK;
}

static const char *const kinds[] = {"removed", "added", "changed"};

/* The rows are written aside, as their count comes before them. */
typedef struct comparison {
    const pfi_served_world *served;
    pfi_writer rows;
    size_t row_count, fields; /* the latter of `last` */
    pf_object last;
} comparison;

static bool write_difference(void *user, const pf_mismatch *mismatch) {
    comparison *self = user;
    pfi_writer *out = &self->rows;
    const pf_object *both = mismatch->objects, object = both[both[1].id != 0];
    bool changed = both[0].id && both[1].id;
    self->fields = object.id == self->last.id ? self->fields + 1 : 1;
    self->last = object;
    self->row_count++;
    bool worded = changed && self->fields <= MOST_FIELDS;
    msgpack_pack_map(&out->packer, worded ? 6 : 3);
    pfi_write_text_entry(out, "kind", kinds[changed ? 2 : both[1].id != 0]);
    pfi_write_word(out, "handle");
    pfi_write_handle(out, self->served, object);
    pfi_write_text_entry(out, "name", mismatch->path);
    if (worded) {
        pfi_write_text_entry(out, "field", mismatch->field);
        pfi_write_text_entry(out, "before", mismatch->values[0]);
        pfi_write_text_entry(out, "after", mismatch->values[1]);
    }
    return worded;
}

static pf_status take_kind(pfi_call *call, pfi_listing *listing) {
    const msgpack_object *kind = pfi_option(call, "kind");
    listing->removed = !kind || pfi_packed_is(kind, kinds[0]);
    listing->added = !kind || pfi_packed_is(kind, kinds[1]);
    listing->changed = !kind || pfi_packed_is(kind, kinds[2]);
    return listing->removed || listing->added || listing->changed
               ? PF_OK
               : PFI_FAIL(PF_ERROR_ARGUMENT, "kind must be 'added', 'removed' or 'changed'");
}

static pf_status method_compare(pfi_call *call) {
    pfi_served_world *served = NULL;
    pfi_served_snapshot *found = NULL;
    PFI_TRY(take_snapshot(call, call->arguments[0], &served, &found));
    comparison self = {.served = served};
    pfi_listing listing = {.hear = write_difference, .user = &self};
    PFI_TRY(pfi_take_scan(call, &served, &listing.next));
    PFI_TRY(take_kind(call, &listing));
    pfi_writer_init(&self.rows, call->service->allocator);
    bool more = pfi_list_differences(pfi_snapshot_state(found->snapshot), served->world, &listing);
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 2);
    pfi_write_word(out, "differences");
    msgpack_pack_array(&out->packer, self.row_count);
    if (self.rows.bytes.count)
        pfi_write_raw(out, self.rows.bytes.items, self.rows.bytes.count);
    pfi_write_cursor(out, served, more, listing.next);
    pf_status status = self.rows.status;
    pfi_writer_free(&self.rows);
    return status;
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
    {PFI_METHOD(snapshots, "world, options", 0, 1), .options = {"details"}},
    {PFI_METHOD(compare, "snapshot, options", 1, 1), .options = {"cursor", "kind"}},
    {PFI_METHOD(checksum, "world", 0, 1)},
    {.run = NULL},
};
