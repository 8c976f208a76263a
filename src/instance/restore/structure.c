/* Making a save's objects, and putting them in their places. */
#include "clone/clone.h"
#include "instance/restore/restorer.h"

/* A node of an edited instance. */
typedef struct pfi_seat {
    pfi_record *record; /* or null */
    /* It or the nearest above it that the save places, and not the prefab. Null if it is not made.
     */
    pfi_record *anchor;
    bool removed;
    /* The node that it stays under because the save has removed its new parent, or PFI_NO_NODE. */
    uint32_t refuge;
} pfi_seat;

static pf_status open_origin(pfi_restorer *self, pfi_origin *origin) {
    if (origin->pool)
        return PF_OK;
    pf_blueprint *blueprint = pf_blueprint_open(origin->prefab);
    if (!blueprint)
        return pfi_failure();
    origin->pool = pfi_pool_of_blueprint(self->world, blueprint);
    pf_blueprint_close(blueprint);
    if (!origin->pool)
        return pfi_failure();
    return pfi_match_versions(&self->arena, &origin->skeleton, origin->pool->blueprint,
                              &origin->match);
}

pf_status pfi_restore_find_node(pfi_restorer *self, pfi_address address, uint32_t *node) {
    const pfi_record *root = address.record;
    const pfi_origin *own = root->origin;
    *node = PFI_NO_NODE;
    if (!own || root->skipped || root->alone || address.origin->prefab != own->prefab)
        return PF_OK;
    if (!address.origin->match.new_nodes)
        PFI_TRY(pfi_match_versions(&self->arena, &address.origin->skeleton, own->pool->blueprint,
                                   &address.origin->match));
    *node = address.origin->match.new_nodes[address.node];
    return PF_OK;
}

/* The nearest of a node's former ancestors that is made, and already has its seat. */
static uint32_t find_refuge(const pfi_origin *origin, const pfi_seat *seats, uint32_t node) {
    uint32_t old = origin->match.old_nodes[node];
    while (old != PFI_NO_NODE) {
        old = origin->skeleton.nodes[old].parent;
        uint32_t above = origin->match.new_nodes[old];
        if (above != PFI_NO_NODE && seats[above].removed)
            break;
        if (above < node && seats[above].anchor)
            return above;
    }
    return PFI_NO_NODE;
}

/* Also counts the nodes that are not to be made. */
static pf_status find_seats(pfi_restorer *self, pfi_record *root, size_t *absent) {
    const pfi_layout *layout = root->origin->pool->layout;
    const uint32_t *new_nodes = root->origin->match.new_nodes;
    pfi_seat *seats = pfi_arena_allocate(&self->arena, layout->node_count, sizeof *seats);
    if (!seats)
        return PF_ERROR_MEMORY;
    for (pfi_record *member = root; member; member = member->next_member)
        if (new_nodes[member->node] != PFI_NO_NODE)
            seats[new_nodes[member->node]] =
                (pfi_seat){.record = member, .removed = member->skipped};
    const msgpack_object *gone = root->details[PFI_DETAIL_GONE];
    for (uint32_t i = 0; gone && i < gone->via.array.size; i++) {
        uint32_t node = new_nodes[gone->via.array.ptr[i].via.u64];
        if (node != PFI_NO_NODE)
            seats[node].removed = true;
    }
    for (const pfi_item *item = root->removals; item; item = item->next_removal) {
        uint32_t node;
        PFI_TRY(pfi_restore_find_node(self, item->subject, &node));
        if (node != PFI_NO_NODE && !seats[node].record)
            seats[node].removed = true;
    }
    for (uint32_t node = 0; node < layout->node_count; node++) {
        pfi_seat *seat = &seats[node];
        if (!seat->removed)
            seat->anchor = seat->record && !seat->record->in_place
                               ? seat->record
                               : seats[layout->nodes[node].parent].anchor;
        seat->refuge =
            seat->removed || seat->anchor ? PFI_NO_NODE : find_refuge(root->origin, seats, node);
        if (seat->refuge != PFI_NO_NODE)
            seat->anchor = seats[seat->refuge].anchor;
        *absent += !seat->anchor;
    }
    root->seats = seats;
    return PF_OK;
}

static uint32_t index_at(const pfi_record *root, uint32_t node) {
    return pfi_index(pfi_layout_object(root->origin->pool->layout, root->object, node));
}

/* Detaches the members that were moved, and then drops those that were removed. */
static pf_status take_apart(pf_world *world, const pfi_record *root) {
    const pfi_layout *layout = root->origin->pool->layout;
    const pfi_seat *seats = root->seats;
    for (uint32_t node = 1; node < layout->node_count; node++) {
        pfi_record *member = seats[node].record;
        if (seats[node].refuge != PFI_NO_NODE)
            PFI_TRY(
                pfi_link_last(world, index_at(root, node), index_at(root, seats[node].refuge)));
        if (!member || !seats[node].anchor)
            continue;
        member->object = pfi_handle(world, index_at(root, node));
        if (member->in_place)
            member->tree = seats[node].anchor;
        else
            PFI_TRY(pfi_link_last(world, pfi_index(member->object), 0));
    }
    for (uint32_t node = 1; node < layout->node_count; node++)
        if (!seats[node].anchor && seats[layout->nodes[node].parent].anchor)
            pfi_discard(world, index_at(root, node));
    return PF_OK;
}

static pf_status make_instance(pfi_restorer *self, pfi_record *root) {
    pf_world *world = self->world;
    size_t absent = 0, limit = world->max_objects;
    if (root->next_member || root->details[PFI_DETAIL_GONE] || root->removals)
        PFI_TRY(find_seats(self, root, &absent));
    /* What is dropped at once does not count, or a full world could not be restored. */
    world->max_objects += absent < SIZE_MAX - limit ? absent : 0;
    pf_status status =
        pfi_blit_batch(world, root->origin->pool, 1, &root->object, &(pfi_batch){0});
    world->max_objects = limit;
    if (status == PF_ERROR_LIMIT)
        return PFI_FAIL(status, "the save would pass the world's limit of %zu objects", limit);
    return status == PF_OK && root->seats ? take_apart(world, root) : status;
}

/* An instance of a captured prefab is saved whole. It is an instance again only if that very
 * prefab is there: another of its name would replace values that the save alone has. */
static pf_status check_captured(pfi_restorer *self, pfi_record *root) {
    pfi_origin *origin = root->origin;
    if (origin->prefab && origin->skeleton.traits && !origin->checked) {
        pfi_saved_error before;
        pfi_error_save(&before);
        pfi_skeleton now;
        pf_status status = open_origin(self, origin);
        if (status == PF_ERROR_MEMORY || status == PF_ERROR_BUSY)
            return status;
        if (status == PF_OK)
            PFI_TRY(pfi_skeleton_of(&self->arena, origin->pool->blueprint, &now));
        origin->is_same = status == PF_OK && now.traits->whole == origin->skeleton.traits->whole;
        origin->checked = true;
        pfi_error_restore(&before);
    }
    root->alone = !origin->is_same;
    return PF_OK;
}

/* What the game took from its place stays, with all that is in it, when the prefab loses it. */
static void check_member(pfi_record *member) {
    const pfi_record *root = member->root;
    if (member->in_place && member->parent->alone)
        member->in_place = false;
    bool lost =
        root->skipped || root->alone || root->origin->match.new_nodes[member->node] == PFI_NO_NODE;
    member->alone = lost && !member->in_place && member->details[PFI_DETAIL_REST];
}

static pf_status check_fallbacks(pfi_restorer *self) {
    PFI_TRY(pfi_restore_fall_back(self));
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->former && record->origin)
            PFI_TRY(open_origin(self, record->origin));
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->former && record->node)
            check_member(record);
    return PF_OK;
}

pf_status pfi_restore_make(pfi_restorer *self) {
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->origin && !record->skipped)
            PFI_TRY(record->details[PFI_DETAIL_REST] ? check_captured(self, record)
                                                     : open_origin(self, record->origin));
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->node && !record->skipped)
            check_member(record);
    if (self->has_fallbacks)
        PFI_TRY(check_fallbacks(self));
    for (pfi_record *record = self->records; record < self->records_end; record++) {
        if (record->skipped)
            continue;
        if (record->alone || !record->root) {
            record->object = pf_create(self->world, NULL, (pf_object){0});
            if (!record->object.id)
                return pfi_failure();
        } else if (record->origin) {
            PFI_TRY(make_instance(self, record));
        }
    }
    return PF_OK;
}

pf_status pfi_restore_find(pfi_restorer *self, pfi_address address, pf_object *object) {
    const pfi_record *root = address.record;
    uint32_t node = PFI_NO_NODE;
    *object = address.node ? (pf_object){0} : root->object;
    if (address.node)
        PFI_TRY(pfi_restore_find_node(self, address, &node));
    if (node != PFI_NO_NODE && !(root->seats && !root->seats[node].anchor))
        *object = pfi_handle(self->world, index_at(root, node));
    return PF_OK;
}

static pfi_record *top_of(pfi_record *record) {
    for (; record->tree; record = record->tree)
        if (record->tree->tree)
            record->tree = record->tree->tree;
    return record;
}

/* The save has no cycle and nor has the prefab, but the moves of both together may make one. */
static pf_status admit(pfi_restorer *self, pfi_record *guest) {
    pfi_record *top = top_of(guest->host);
    if (top != guest) {
        guest->tree = top;
        return pfi_link_last(self->world, pfi_index(guest->object),
                             pfi_index(guest->host->object));
    }
    PFI_RESTORE_WARN(self, PF_ERROR_CYCLE,
                     "'%.*s' is restored as a root, since its parent '%.*s' is now inside it",
                     PFI_SHOW(pfi_record_name(guest)), PFI_SHOW(pfi_record_name(guest->host)));
    return PFI_PUSH(self->world->allocator, &self->roots, guest->object);
}

static uint32_t node_now(const pfi_record *member) {
    return member->root->origin->match.new_nodes[member->node];
}

/* Whether this guest is its host's child both in the save and in the prefab as it is now. */
static bool stays(const pfi_record *guest, const pfi_record *host) {
    return guest && guest->in_place && guest->parent == host &&
           host->root->origin->pool->layout->nodes[node_now(guest)].parent == node_now(host);
}

/* Appends the children that the prefab has gained, from `*node` up to the next that stays. */
static pf_status append_arrivals(pf_world *world, const pfi_record *host, uint32_t *node) {
    const pfi_record *root = host->root;
    for (; *node != PFI_NO_NODE; *node = root->origin->pool->layout->nodes[*node].next) {
        const pfi_seat *seat = &root->seats[*node];
        if (!seat->anchor || seat->anchor == seat->record || seat->refuge != PFI_NO_NODE)
            continue;
        if (stays(seat->record, host))
            break;
        PFI_TRY(pfi_link_last(world, index_at(root, *node), pfi_index(host->object)));
    }
    return PF_OK;
}

/* As in a merge: other children keep their places, and the prefab's fill the rest. */
static pf_status arrange(pfi_restorer *self, const pfi_record *host) {
    const pfi_layout *layout = host->root->origin->pool->layout;
    uint32_t next = pfi_layout_first_child(layout, node_now(host));
    PFI_TRY(append_arrivals(self->world, host, &next));
    for (pfi_record *guest = host->first_guest; guest; guest = guest->next_guest) {
        if (!guest->in_place) {
            PFI_TRY(admit(self, guest));
        } else if (stays(guest, host)) {
            uint32_t node = host->reordered ? node_now(guest) : next;
            PFI_TRY(
                pfi_link_last(self->world, index_at(host->root, node), pfi_index(host->object)));
            next = layout->nodes[node].next;
            PFI_TRY(append_arrivals(self->world, host, &next));
        }
    }
    return PF_OK;
}

static pf_status link_guests(pfi_restorer *self, const pfi_record *host) {
    if (host->first_guest && !host->alone && (host->reordered || host->interleaved))
        return arrange(self, host);
    for (pfi_record *guest = host->first_guest; guest; guest = guest->next_guest)
        if (!guest->in_place)
            PFI_TRY(admit(self, guest));
    return PF_OK;
}

pf_status pfi_restore_link(pfi_restorer *self) {
    for (pfi_record *record = self->records; record < self->records_end; record++) {
        pfi_record *parent = record->parent;
        record->host = parent && !parent->object.id ? parent->host : parent;
        if (record->object.id && !record->host && !record->in_place)
            PFI_TRY(PFI_PUSH(self->world->allocator, &self->roots, record->object));
    }
    for (pfi_record *record = self->records_end; record > self->records;) {
        record--;
        if (record->object.id && record->host) {
            record->next_guest = record->host->first_guest;
            record->host->first_guest = record;
        }
    }
    for (const pfi_record *record = self->records; record < self->records_end; record++)
        PFI_TRY(link_guests(self, record));
    return PF_OK;
}
