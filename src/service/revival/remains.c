/* Destroying a subtree, and keeping what it takes to revive it. */
#include "service/revival/remains.h"

#include "instance/instance.h"

#include <prefab/hierarchy.h>
#include <prefab/save.h>

#include <stdio.h>

/* Beyond either of these, a world's oldest remains go. */
#define MOST_REMAINS 256
#define SHARE_OF_MEMORY 4

typedef struct keeper {
    pf_world *world;
    const pf_allocator *allocator;
    pfi_subtree_index members;
    PFI_ARRAY(pfi_trace) traces;
    size_t member;       /* in hand */
    pfi_trace reference; /* the next of the field in hand */
    pfi_writer save;
    char key[PFI_NUMBER_SIZE];
} keeper;

static pf_status count_reference(void *count, pf_kind kind, void *part) {
    (void)part;
    *(uint32_t *)count += kind == PF_KIND_REF;
    return PF_OK;
}

uint32_t pfi_count_references(const pfi_type *type, void *value) {
    uint32_t count = 0;
    (void)pfi_value_visit(type, value, count_reference, &count);
    return count;
}

static pf_status trace_reference(void *context, pf_kind kind, void *part) {
    keeper *self = context;
    if (kind != PF_KIND_REF)
        return PF_OK;
    pfi_trace trace = self->reference;
    self->reference.number++;
    trace.object = *(pf_object *)part;
    return trace.object.id && !pf_alive(self->world, trace.object)
               ? PFI_PUSH(self->allocator, &self->traces, trace)
               : PF_OK;
}

static pf_status trace_stale(keeper *self, size_t member, const pfi_type *type, uint8_t *value) {
    for (uint32_t i = 0; (type->holds & PFI_HOLDS_REFS) && i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        self->reference =
            (pfi_trace){PFI_TRACE_STALE, .holder = member, .type = type->id, .field = i,
                        .check = pfi_count_references(field->type, value + field->offset)};
        PFI_TRY(pfi_value_visit(field->type, value + field->offset, trace_reference, self));
    }
    return PF_OK;
}

static pf_status trace_mark(keeper *self, pf_type type, uint32_t offset) {
    pfi_trace trace = {PFI_TRACE_MARK, .holder = self->member, .type = type, .number = offset};
    return pfi_is_touched(self->world, self->traces.items[self->member].object, type, offset)
               ? PFI_PUSH(self->allocator, &self->traces, trace)
               : PF_OK;
}

static pf_status trace_field_mark(void *self, const pfi_flat_field *flat) {
    return trace_mark(self, flat->component->id, flat->offset);
}

static pf_status trace_marks(keeper *self, size_t member) {
    uint32_t index = pfi_index(self->traces.items[member].object);
    if (!(pfi_touched_lanes(self->world, index) & pfi_bit(index)))
        return PF_OK;
    self->member = member;
    for (pfi_components each = pfi_components_of(self->world, index);
         pfi_components_next(&each);) {
        PFI_TRY(trace_mark(self, each.type->id, PFI_ADDED));
        PFI_TRY(pfi_each_field(each.type, trace_field_mark, self));
    }
    return trace_mark(self, PFI_NAME_COMPONENT, 0);
}

static pf_status trace_ties(keeper *self, size_t member) {
    uint32_t index = pfi_index(self->traces.items[member].object);
    for (pfi_components each = pfi_components_of(self->world, index); pfi_components_next(&each);)
        PFI_TRY(trace_stale(self, member, each.type, each.value));
    pfi_instance instance;
    if (!pfi_instance_at(self->world, index, &instance))
        return PF_OK;
    const pfi_layout *layout = instance.blueprint->layout;
    for (uint32_t node = 1; node < layout->node_count; node++) {
        pfi_trace trace = {PFI_TRACE_NODE, .object = pfi_instance_object(&instance, node),
                           .holder = member, .number = node,
                           .check = pfi_name_check(layout->nodes[node].name)};
        if (trace.object.id && !pfi_subtree_index_find(&self->members, trace.object))
            PFI_TRY(PFI_PUSH(self->allocator, &self->traces, trace));
    }
    return PF_OK;
}

static const char *key_of(void *context, pf_world *world, pf_object outside) {
    (void)world;
    keeper *self = context;
    snprintf(self->key, sizeof self->key, "%zu", self->traces.count);
    pfi_trace trace = {PFI_TRACE_OUTSIDER, .object = outside};
    if (PFI_PUSH(self->allocator, &self->traces, trace) != PF_OK)
        self->save.status = PF_ERROR_MEMORY;
    return self->key;
}

static pf_status gather(keeper *self, pf_object root) {
    PFI_TRY(pfi_subtree_index_make(&self->members, self->world, &root, 1));
    for (size_t i = 0; i < self->members.objects.count; i++) {
        const pfi_indexed_object *member = &self->members.objects.items[i];
        pfi_trace trace = {
            PFI_TRACE_MEMBER, .object = member->object,
            .own_activity = pfi_is_activity_touched(self->world, member->object),
            .holder =
                member->parent ? pfi_subtree_index_position(&self->members, member->parent) : 0,
            .check = pfi_name_check(pfi_object_name(self->world, pfi_index(member->object)))};
        PFI_TRY(PFI_PUSH(self->allocator, &self->traces, trace));
    }
    for (size_t i = 0; i < self->members.objects.count; i++) {
        PFI_TRY(trace_marks(self, i));
        PFI_TRY(trace_ties(self, i));
    }
    pf_save_desc desc = {
        .partial = true, .roots = &root, .root_count = 1, .key_of = key_of, .user = self};
    PFI_TRY(pf_world_save(self->world, pfi_writer_sink(&self->save), &desc));
    return self->save.status;
}

static size_t size_of(size_t trace_count, size_t save_size) {
    return sizeof(pfi_remains) + trace_count * sizeof(pfi_trace) + save_size;
}

static pfi_remains *pack(const keeper *self, pf_object root) {
    size_t count = self->traces.count, bytes = self->save.bytes.count;
    pfi_remains *remains = pfi_allocate(self->allocator, size_of(count, bytes));
    if (!remains)
        return NULL;
    *remains = (pfi_remains){.parent = pf_parent(self->world, root),
                             .next_sibling = pf_next_sibling(self->world, root),
                             .epoch = self->world->epoch,
                             .member_count = self->members.objects.count,
                             .trace_count = count,
                             .save_size = bytes};
    for (uint32_t at =
             remains->parent.id ? pfi_first_child(self->world, pfi_index(remains->parent)) : 0;
         at && at != pfi_index(root); at = pfi_next_sibling(self->world, at))
        remains->elder_siblings++;
    memcpy(remains->traces, self->traces.items, count * sizeof(pfi_trace));
    memcpy(remains->traces + count, self->save.bytes.items, bytes);
    return remains;
}

void pfi_remains_drop(const pfi_service *service, pfi_served_world *served, size_t position) {
    pfi_remains **at = &served->remains.items[position];
    pfi_release(service->allocator, *at);
    memmove(at, at + 1, (--served->remains.count - position) * sizeof(pfi_remains *));
}

static void drop_oldest(const pfi_service *service, pfi_served_world *served) {
    size_t size = 0;
    for (size_t i = served->remains.count; i--;) {
        const pfi_remains *remains = served->remains.items[i];
        size_t newer = served->remains.count - 1 - i;
        size += size_of(remains->trace_count, remains->save_size);
        if (newer && (newer >= MOST_REMAINS || size > service->limits.memory / SHARE_OF_MEMORY))
            pfi_remains_drop(service, served, i);
    }
}

pf_status pfi_destroy_revivably(pfi_call *call, pfi_target target) {
    pfi_served_world *served = target.served;
    keeper self = {.world = served->world, .allocator = call->service->allocator};
    PFI_TRY(PFI_RESERVE(self.allocator, &served->remains, 1));
    /* An orphan has no binding of its own yet, that a member could come back to. */
    PFI_TRY(pfi_orphans_settle(self.world));
    pfi_writer_init(&self.save, self.allocator);
    pf_status status = gather(&self, target.object);
    pfi_remains *remains = status == PF_OK ? pack(&self, target.object) : NULL;
    pfi_writer_free(&self.save);
    pfi_subtree_index_free(&self.members);
    PFI_ARRAY_FREE(self.allocator, &self.traces);
    PFI_TRY(status);
    status = remains ? pf_destroy(self.world, target.object) : PF_ERROR_MEMORY;
    if (status != PF_OK) {
        pfi_release(self.allocator, remains);
        return status;
    }
    served->remains.items[served->remains.count++] = remains;
    drop_oldest(call->service, served);
    return PF_OK;
}
