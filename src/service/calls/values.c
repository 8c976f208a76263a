/* Setting many fields all or nothing: each is changed in a copy, and the copies then move in. */
#include "service/calls/wire_values.h"
#include "world/world.h"

/* A field with its copy; or, with no copy, a component whose changed hook is due. */
typedef struct staged {
    pf_object object;
    pfi_located component, live;
    void *copy;
    struct staged *next;
} staged;

typedef struct stage {
    pfi_wire_reader reader;
    pfi_arena arena;
    pfi_table table;
    staged *first, **end;
} stage;

static bool is_same_place(const void *item, const void *key) {
    const staged *a = item, *b = key;
    return a->object.id == b->object.id && a->live.value == b->live.value &&
           a->live.type->id == b->live.type->id;
}

static pf_status note(stage *self, pfi_located live, staged **entry) {
    staged wanted = {.object = self->reader.holder.object, .live = live};
    uint64_t hash = pfi_hash_word((uintptr_t)live.value ^ pfi_hash_word(wanted.object.id));
    *entry = pfi_table_find(&self->table, hash, is_same_place, &wanted);
    if (*entry)
        return PF_OK;
    *entry = pfi_arena_allocate(&self->arena, 1, sizeof **entry);
    if (!*entry)
        return PF_ERROR_MEMORY;
    **entry = wanted;
    *self->end = *entry;
    self->end = &(*entry)->next;
    return pfi_table_insert(self->arena.allocator, &self->table, hash, *entry);
}

static pf_status stage_field(stage *self, pfi_located at, pfi_text path,
                             const msgpack_object *packed) {
    staged *entry;
    pfi_located component = at;
    PFI_TRY(pfi_wire_enter(&at, &path));
    PFI_TRY(note(self, at, &entry));
    PFI_TRY(pfi_touches_reserve(self->reader.holder.home->world, entry->object, component.type));
    entry->component = component;
    if (!entry->copy) {
        PFI_TRY(pfi_wire_spend(&self->reader, 1, at.type->size));
        void *copy = pfi_arena_allocate(&self->arena, 1, at.type->size + 1);
        if (!copy)
            return PF_ERROR_MEMORY;
        PFI_TRY(
            pfi_value_make(self->reader.heap, at.type, 0, pf_data(at.type->id, at.value), copy));
        entry->copy = copy;
    }
    at.value = entry->copy;
    return pfi_wire_assign(&self->reader, at, path, packed);
}

static pf_status stage_key(stage *self, pfi_target root, pfi_text key,
                           const msgpack_object *packed) {
    PFI_TRY(pfi_wire_spend(&self->reader, 1, key.length));
    pfi_text path;
    pfi_field_start start;
    staged *entry;
    PFI_TRY(pfi_wire_start(self->reader.call, &self->arena, &root, key, &start));
    self->reader.holder = root;
    PFI_TRY(note(self, start.component, &entry));
    if (start.rest.length > 0)
        return stage_field(self, start.component, start.rest, packed);
    if (packed->type != MSGPACK_OBJECT_MAP)
        return PFI_FAIL(PF_ERROR_TYPE, "expected a map of fields, but found %s",
                        pfi_packed_kind_name(packed));
    for (uint32_t i = 0; i < packed->via.map.size; i++) {
        PFI_TRY(pfi_wire_key(&packed->via.map.ptr[i].key, &path));
        pf_status status = stage_field(self, start.component, path, &packed->via.map.ptr[i].val);
        if (status != PF_OK) {
            pfi_error_context("%.*s", PFI_SHOW(path));
            return status;
        }
    }
    return PF_OK;
}

static void finish(stage *self, pf_world *world, bool commit) {
    for (const staged *entry = self->first; entry; entry = entry->next) {
        if (!entry->copy)
            continue;
        if (commit)
            pfi_touch_part(world, entry->object, entry->component, entry->live, entry->copy);
        pfi_value_release(self->reader.heap, entry->live.type,
                          commit ? entry->live.value : entry->copy);
        if (commit)
            memcpy(entry->live.value, entry->copy, entry->live.type->size);
    }
    for (const staged *entry = self->first; commit && entry; entry = entry->next)
        if (!entry->copy)
            pfi_world_changed(world, entry->object, entry->live.type->id);
    pfi_table_free(self->arena.allocator, &self->table);
    pfi_arena_free(&self->arena);
}

pf_status pfi_assign_all(const pfi_call *call, pfi_target root, const msgpack_object_map *values,
                         size_t *budget) {
    stage self = {.arena = {.allocator = call->service->allocator}};
    self.reader =
        (pfi_wire_reader){call, root, pfi_world_heap(root.home->world), &self.arena, budget};
    self.end = &self.first;
    pf_status status = PF_OK;
    for (uint32_t i = 0; status == PF_OK && i < values->size; i++) {
        pfi_text key = {0};
        status = pfi_wire_key(&values->ptr[i].key, &key);
        if (status != PF_OK)
            break;
        status = stage_key(&self, root, key, &values->ptr[i].val);
        if (status != PF_OK)
            pfi_error_context("%.*s", PFI_SHOW(key));
    }
    finish(&self, root.home->world, status == PF_OK);
    return status;
}
