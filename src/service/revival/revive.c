/* Restoring a subtree from its remains, and putting its new handles where the old ones were. */
#include "service/revival/remains.h"

#include <prefab/hierarchy.h>
#include <prefab/save.h>

#include <stdlib.h>

typedef struct reviver {
    pfi_call *call;
    pf_world *world;
    const pfi_remains *remains;
    pf_object *members;   /* by position: the new objects; null for one that its prefab has lost */
    pfi_table successors; /* those, by their old handles */
    PFI_ARRAY(pfi_binding *) bindings;
    const pfi_trace *stale; /* that is being put back */
    uint32_t seen;          /* references of the field in hand */
    bool changed;           /* one of them */
} reviver;

static pf_object renewed(const reviver *self, pf_object object) {
    const pf_object *found = pfi_table_at(&self->successors, pfi_hash_word(object.id));
    return found ? *found : object;
}

static pf_object object_of(void *context, pf_world *world, const char *key) {
    (void)world;
    const pfi_remains *remains = ((const reviver *)context)->remains;
    size_t position = strtoul(key, NULL, 10);
    return position < remains->trace_count ? remains->traces[position].object : (pf_object){0};
}

/* By name and in order, since create hooks and a newer prefab may have changed the children. */
static pf_status match_members(reviver *self, pf_object root) {
    const pfi_remains *remains = self->remains;
    pfi_arena *arena = &self->call->arena;
    uint32_t *unmatched = pfi_arena_allocate(arena, remains->member_count, sizeof *unmatched);
    self->members = pfi_arena_allocate(arena, remains->member_count, sizeof *self->members);
    if (!unmatched || !self->members)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_table_in_arena(arena, remains->member_count, &self->successors));
    for (size_t i = 0; i < remains->member_count; i++) {
        const pfi_trace *old = &remains->traces[i];
        uint32_t index = i ? unmatched[old->holder] : pfi_index(root);
        while (i && index && pfi_name_check(pfi_object_name(self->world, index)) != old->check)
            index = pfi_next_sibling(self->world, index);
        if (!index)
            continue;
        if (i)
            unmatched[old->holder] = pfi_next_sibling(self->world, index);
        unmatched[i] = pfi_first_child(self->world, index);
        self->members[i] = pfi_handle(self->world, index);
        pfi_table_put(&self->successors, pfi_hash_word(old->object.id), &self->members[i]);
    }
    return PF_OK;
}

static pf_status take_place(const reviver *self, pf_object root) {
    pf_object parent = self->remains->parent, next = self->remains->next_sibling;
    if (!next.id)
        return PF_OK;
    if (!pf_alive(self->world, next) || pf_parent(self->world, next).id != parent.id) {
        next = pf_first_child(self->world, parent);
        for (size_t i = 0; next.id && i < self->remains->elder_siblings; i++)
            next = pf_next_sibling(self->world, next);
    }
    return next.id && next.id != root.id
               ? pf_attach_before(self->world, root, next, PF_ATTACH_KEEP_LOCAL)
               : PF_OK;
}

/* A save makes what an outer prefab overrides the game's own, which would then miss its reloads.
 */
static pf_status put_marks(const reviver *self) {
    const pfi_remains *remains = self->remains;
    for (size_t i = 0; remains->epoch == self->world->epoch && i < remains->trace_count; i++) {
        const pfi_trace *trace = &remains->traces[i];
        pf_object object = self->members[trace->kind == PFI_TRACE_MEMBER ? i : trace->holder];
        if (object.id && trace->kind == PFI_TRACE_MEMBER) {
            pfi_untouch_object(self->world, object);
            pfi_touch_activity(self->world, object, trace->own_activity);
        } else if (object.id && trace->kind == PFI_TRACE_MARK) {
            PFI_TRY(pfi_touch(self->world, object, trace->type, trace->number));
        }
    }
    return PF_OK;
}

/* Plans a binding for the instance that says what it says now, but with the new handles. */
static pf_status plan_binding(reviver *self, const pfi_instance *instance) {
    PFI_TRY(PFI_RESERVE(self->call->service->allocator, &self->bindings, 1));
    pfi_binding *binding = pfi_binding_create(self->world, instance->blueprint);
    if (!binding)
        return PF_ERROR_MEMORY;
    self->bindings.items[self->bindings.count++] = binding;
    for (uint32_t node = 0; node < instance->blueprint->layout->node_count; node++)
        binding->objects[node] = renewed(self, pfi_instance_object(instance, node));
    return PF_OK;
}

static bool has_lost_member(const reviver *self, const pfi_instance *instance) {
    for (uint32_t node = 1; node < instance->blueprint->layout->node_count; node++) {
        pf_object object = pfi_instance_object(instance, node);
        if (!pfi_live_chunk(self->world, object) && renewed(self, object).id != object.id)
            return true;
    }
    return false;
}

/* A revived instance gets back its objects that were not in the subtree. */
static pf_status plan_node(reviver *self, const pfi_trace *trace) {
    pf_object root = self->members[trace->holder];
    pfi_instance instance;
    if (!root.id || !pfi_instance_at(self->world, pfi_index(root), &instance))
        return PF_OK;
    const pfi_layout *layout = instance.blueprint->layout;
    if (trace->number >= layout->node_count ||
        pfi_name_check(layout->nodes[trace->number].name) != trace->check ||
        pf_alive(self->world, pfi_instance_object(&instance, trace->number)))
        return PF_OK;
    size_t count = self->bindings.count;
    if (!count || self->bindings.items[count - 1]->objects[0].id != root.id)
        PFI_TRY(plan_binding(self, &instance));
    self->bindings.items[self->bindings.count - 1]->objects[trace->number] = trace->object;
    return PF_OK;
}

static pf_status plan_bindings(reviver *self) {
    pf_world *world = self->world;
    pfi_instance instance;
    for (uint32_t number = 1; number < world->page_count; number++) {
        const pfi_page *page = &world->pages[number];
        for (uint64_t lanes = page->chunk->edited ? pfi_live_lanes(page) : 0; lanes;
             lanes &= lanes - 1)
            if (pfi_instance_at(world, number * PFI_LANES + pfi_lowest_bit(lanes), &instance) &&
                has_lost_member(self, &instance))
                PFI_TRY(plan_binding(self, &instance));
    }
    for (size_t i = 0; i < self->remains->trace_count; i++)
        if (self->remains->traces[i].kind == PFI_TRACE_NODE)
            PFI_TRY(plan_node(self, &self->remains->traces[i]));
    for (size_t i = 0; i < self->bindings.count; i++)
        PFI_TRY(pfi_bind_reserve(world, self->bindings.items[i]));
    return PF_OK;
}

static pf_status put_stale(void *context, pf_kind kind, void *part) {
    reviver *self = context;
    if (kind == PF_KIND_REF && self->seen++ == self->stale->number &&
        !pf_alive(self->world, *(pf_object *)part))
        *(pf_object *)part = self->stale->object;
    return PF_OK;
}

/* The save made them null, so they would not follow if their targets were revived next. */
static void put_stale_references(reviver *self) {
    for (size_t i = 0; i < self->remains->trace_count; i++) {
        const pfi_trace *trace = self->stale = &self->remains->traces[i];
        uint32_t index = pfi_index(self->members[trace->holder]);
        uint8_t *value = trace->kind == PFI_TRACE_STALE && index
                             ? pfi_component(self->world, index, trace->type)
                             : NULL;
        const pfi_type *type = value ? self->world->held.items[trace->type] : NULL;
        if (!type || trace->field >= type->field_count)
            continue;
        const pfi_field *field = &type->fields[trace->field];
        self->seen = 0;
        if (pfi_count_references(field->type, value + field->offset) == trace->check)
            (void)pfi_value_visit(field->type, value + field->offset, put_stale, self);
    }
}

static pf_status renew_reference(void *context, pf_kind kind, void *part) {
    reviver *self = context;
    if (kind == PF_KIND_REF) {
        pf_object *reference = part, now = renewed(self, *reference);
        self->changed |= now.id != reference->id;
        *reference = now;
    } else if (kind == PF_KIND_MAP && self->changed && pfi_map_indexes_refs(part)) {
        pfi_map_reindex(part);
    }
    return PF_OK;
}

/* A changed hook may edit the world, so nothing of it is held from one object to the next. */
static void renew_references(reviver *self, pf_type type) {
    pf_world *world = self->world;
    for (uint32_t number = 1; number < world->page_count; number++) {
        const pfi_page *page = &world->pages[number];
        for (uint64_t lanes = page->chunk->live ? pfi_lanes_with(page, number, type) : 0; lanes;
             lanes &= lanes - 1) {
            uint32_t index = number * PFI_LANES + pfi_lowest_bit(lanes);
            pf_object object = pfi_handle(world, index);
            void *value = pfi_live_chunk(world, object) ? pfi_component(world, index, type) : NULL;
            self->changed = false;
            if (value)
                (void)pfi_value_visit(world->held.items[type], value, renew_reference, self);
            if (self->changed)
                pfi_world_changed(world, object, type);
        }
    }
}

static void renew_remains(const reviver *self, pfi_remains *other) {
    other->parent = renewed(self, other->parent);
    other->next_sibling = renewed(self, other->next_sibling);
    for (size_t i = other->member_count; i < other->trace_count; i++)
        other->traces[i].object = renewed(self, other->traces[i].object);
}

static void write_pairs(const reviver *self, const pfi_served_world *served) {
    msgpack_pack_array(&self->call->result->packer, self->successors.count);
    for (size_t i = 0; i < self->remains->member_count; i++)
        if (self->members[i].id)
            pfi_write_handles(self->call->result, served,
                              (pf_object[]){self->remains->traces[i].object, self->members[i]}, 2);
}

/* All that can fail after the restore; then the instances have their members back. */
static pf_status settle_in(reviver *self, pf_object root) {
    pf_status status = take_place(self, root);
    if (status == PF_OK && !pf_alive(self->world, root))
        status = PFI_FAIL(PF_ERROR_STALE, "one of the game's hooks destroyed it again");
    if (status == PF_OK)
        status = match_members(self, root);
    if (status == PF_OK)
        status = put_marks(self);
    if (status == PF_OK)
        status = plan_bindings(self);
    for (size_t i = 0; i < self->bindings.count; i++)
        (status == PF_OK ? pfi_bind : pfi_binding_free)(self->world, self->bindings.items[i]);
    PFI_ARRAY_FREE(self->call->service->allocator, &self->bindings);
    if (status != PF_OK && pf_alive(self->world, root))
        pfi_destroy(self->world, pfi_index(root), PF_CAUSE_CANCEL);
    return status;
}

static pf_status restore(reviver *self) {
    const pfi_remains *remains = self->remains;
    for (size_t i = 0; i < remains->member_count; i++)
        if (pf_alive(self->world, remains->traces[i].object))
            return PFI_FAIL(PF_ERROR_EXISTS, "a snapshot has brought it back already");
    if (remains->parent.id && !pf_alive(self->world, remains->parent))
        return PFI_FAIL(PF_ERROR_STALE, "its parent has been destroyed");
    PFI_TRY(pfi_reply_reserve(self->call, remains->member_count, 2 * PFI_PACKED_HANDLE_SIZE + 1));
    pf_restore_desc desc = {.parent = remains->parent, .object_of = object_of, .user = self};
    size_t own_limit = pfi_world_restrain(self->call->service, self->world);
    pf_restored *restored = pf_world_restore(self->world, remains->traces + remains->trace_count,
                                             remains->save_size, &desc);
    self->world->max_objects = own_limit;
    if (!restored)
        return pfi_failure();
    pf_object root = restored->root_count ? restored->roots[0] : (pf_object){0};
    pf_restored_free(restored);
    return settle_in(self, root);
}

pf_status pfi_revive(pfi_call *call, pfi_target target) {
    pfi_served_world *served = target.served;
    size_t end = served->remains.count;
    while (end && served->remains.items[end - 1]->traces[0].object.id != target.object.id)
        end--;
    if (!end)
        return PFI_FAIL(PF_ERROR_NOT_FOUND,
                        "nothing is kept of that object: it was not destroyed as revivable, was "
                        "revived already, or has made room for later ones");
    pf_world *world = served->world;
    reviver self = {.call = call, .world = world, .remains = served->remains.items[end - 1]};
    PFI_TRY(restore(&self));
    put_stale_references(&self);
    for (pf_type type = 0; type < world->held.count; type++)
        if (world->held.items[type] && (world->held.items[type]->holds & PFI_HOLDS_REFS))
            renew_references(&self, type);
    write_pairs(&self, served);
    pfi_remains_drop(call->service, served, end - 1);
    for (size_t i = 0; i < served->remains.count; i++)
        renew_remains(&self, served->remains.items[i]);
    return PF_OK;
}
