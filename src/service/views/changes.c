/* What has been added, changed and removed since a client last asked. */
#include "service/calls/calls.h"

#define DEFAULT_LIMIT 1000

/* A client's cursor is good once, so a lost reply shows, and is not taken for no changes. */
static pf_status find_tracker(pfi_call *call, pfi_served_world **served,
                              pfi_served_tracker **found) {
    uint64_t number = 0;
    PFI_TRY(pfi_take_identifier(call, call->arguments[0], PFI_TRACKER_LETTER, "the cursor", served,
                                &number));
    for (*found = (*served)->trackers; *found < (*served)->trackers + PFI_MAX_TRACKERS; ++*found)
        if ((*found)->tracker && (*found)->number == number)
            return PF_OK;
    return PFI_FAIL(PF_ERROR_STALE,
                    "the cursor is stale: it was used or dropped, or %d newer ones are in use",
                    PFI_MAX_TRACKERS);
}

/* A world that has been queried rests its freed slots, which changes the game's later handles. A
 * tracker's query has ended before anything is freed, so it need not count. */
static void forget_query(pf_world *world, bool queried_before) {
    atomic_store_explicit(&world->queried, queried_before, memory_order_relaxed);
}

static pf_status create_tracker(pfi_call *call, pf_world *world, pf_tracker **tracker) {
    pf_query_desc desc = {.types = PF_NO_TYPES};
    PFI_TRY(pfi_take_types(call, world, call->arguments[0], "the types", desc.types,
                           PF_QUERY_MAX_TYPES));
    PFI_TRY(pfi_option_flag(call, "include_inactive", &desc.include_inactive));
    bool queried = pfi_world_is_queried(world);
    *tracker = pf_tracker_create(world, &desc);
    forget_query(world, queried);
    return *tracker ? PF_OK : pfi_failure();
}

static bool has_any(const pf_changes *changes) {
    return changes->removed_count || changes->added_count || changes->changed_count;
}

static void tell_some(pfi_writer *out, const pfi_served_world *served, const char *key,
                      const pf_object **objects, size_t *count, size_t *room) {
    size_t told = *count < *room ? *count : *room;
    pfi_write_word(out, key);
    pfi_write_handles(out, served, *objects, told);
    if (told)
        *objects += told;
    *count -= told;
    *room -= told;
}

/* After a failure, all that was untold still is. */
static pf_status write_changes_of(pfi_call *call, pfi_served_world *served,
                                  pfi_served_tracker *self) {
    size_t room = DEFAULT_LIMIT;
    PFI_TRY(pfi_option_count(call, "limit", &room));
    if (room == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "limit must be at least 1");
    bool queried = pfi_world_is_queried(served->world);
    pf_status status =
        has_any(&self->untold) ? PF_OK : pf_tracker_poll(self->tracker, &self->untold);
    forget_query(served->world, queried);
    PFI_TRY(status);
    pfi_writer *out = call->result;
    pf_changes left = self->untold;
    msgpack_pack_map(&out->packer, 5);
    tell_some(out, served, "removed", &left.removed, &left.removed_count, &room);
    tell_some(out, served, "added", &left.added, &left.added_count, &room);
    tell_some(out, served, "changed", &left.changed, &left.changed_count, &room);
    pfi_write_flag_entry(out, "more", has_any(&left));
    pfi_write_word(out, "cursor");
    pfi_write_identifier(out, PFI_TRACKER_LETTER, served, served->changes_told + 1);
    PFI_TRY(pfi_reply_check(call, 0, 0));
    self->untold = left;
    self->number = ++served->changes_told;
    return PF_OK;
}

static void drop(pfi_served_tracker *self) {
    pf_tracker_destroy(self->tracker);
    *self = (pfi_served_tracker){0};
}

/* It takes a free place, or else that of the one which has waited longest. */
static pf_status start_tracker(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    pfi_served_tracker fresh = {0};
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    PFI_TRY(create_tracker(call, served->world, &fresh.tracker));
    pf_status status = write_changes_of(call, served, &fresh);
    if (status != PF_OK) {
        drop(&fresh);
        return status;
    }
    pfi_served_tracker *oldest = served->trackers;
    for (size_t i = 1; i < PFI_MAX_TRACKERS; i++)
        if (served->trackers[i].number < oldest->number)
            oldest = &served->trackers[i];
    drop(oldest);
    *oldest = fresh;
    return PF_OK;
}

static pf_status method_changes(pfi_call *call) {
    pfi_served_world *served = NULL;
    pfi_served_tracker *found = NULL;
    if (call->arguments[0]->type != MSGPACK_OBJECT_STR)
        return start_tracker(call);
    if (pfi_option(call, "include_inactive"))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "include_inactive goes with the types, not a cursor");
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    PFI_TRY(find_tracker(call, &served, &found));
    return write_changes_of(call, served, found);
}

static pf_status method_drop_changes(pfi_call *call) {
    pfi_served_world *served = NULL;
    pfi_served_tracker *found = NULL;
    PFI_TRY(find_tracker(call, &served, &found));
    drop(found);
    return PF_OK;
}

const pfi_method pfi_change_methods[] = {
    {PFI_METHOD(changes, "types or cursor, options", 1, 1), .flags = PFI_METHOD_ADDS,
     .options = {"world", "limit", "include_inactive"}},
    {PFI_METHOD(drop_changes, "cursor", 1, 1)},
    {.run = NULL},
};
