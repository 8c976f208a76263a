/* Restoring names, flags, components, groups and instructions. */
#include "instance/restore.h"
#include "types/field_path.h"
#include "world/edit.h"
#include "world/schedule.h"

#include <prefab/groups.h>

#include <math.h>

typedef struct filler {
    pfi_restorer *restorer;
    pf_world *world;
    pfi_decoder decoder;
    pfi_text holder; /* the name of the object being filled */
} filler;

static void pass_warning_on(void *user, pf_severity severity, const pf_error *problem) {
    const filler *self = user;
    (void)severity;
    PFI_RESTORE_WARN(self->restorer, problem->status, "the saved object '%.*s': %s",
                     PFI_SHOW(self->holder), problem->message);
}

/* The object may be null, and the name is the saved one. */
static pf_status find_object(const filler *self, const msgpack_object *packed, pf_object *object,
                             pfi_text *name) {
    pfi_record *record;
    uint32_t node;
    PFI_TRY(pfi_restore_address(self->restorer, packed, &record, &node));
    *object = node ? pfi_restore_member(self->restorer, record, node) : record->object;
    *name = node ? record->origin->skeleton.nodes[node].name : pfi_record_name(record);
    return PF_OK;
}

static pf_status terminate(const filler *self, const msgpack_object *packed, const char **text) {
    *text = pfi_arena_duplicate(&self->restorer->arena, packed->via.str.ptr, packed->via.str.size);
    return *text ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status read_reference(void *context, const msgpack_object *packed, bool keep,
                                pf_object *result) {
    const filler *self = context;
    const pf_restore_desc *desc = self->restorer->desc;
    bool outside = packed->type == MSGPACK_OBJECT_STR;
    pfi_text name;
    (void)keep;
    if (outside) {
        name = pfi_packed_text(packed);
        PFI_TRY(terminate(self, packed, &name.data));
        *result =
            desc->object_of ? desc->object_of(desc->user, self->world, name.data) : (pf_object){0};
    } else {
        PFI_TRY(find_object(self, packed, result, &name));
    }
    if (pfi_live_chunk(self->world, *result))
        return PF_OK;
    *result = (pf_object){0};
    PFI_RESTORE_WARN(self->restorer, PF_ERROR_NOT_FOUND,
                     "'%.*s' referred to '%.*s', which is %s, so that is now null",
                     PFI_SHOW(self->holder), PFI_SHOW(name),
                     outside ? "the key of no object" : "gone");
    return PF_OK;
}

/* The type is null, after a warning, if the store has lost it. */
static pf_status find_type(const filler *self, const msgpack_object *name, const pfi_type **type) {
    if (name->type != MSGPACK_OBJECT_STR)
        return PFI_FAIL_DAMAGED("a component's name is no string");
    *type = pfi_schema_find(self->world->schema, pfi_packed_text(name));
    if (*type && (*type)->kind == PFI_KIND_STRUCT)
        return PF_OK;
    *type = NULL;
    PFI_RESTORE_WARN(self->restorer, PF_ERROR_NOT_FOUND,
                     "there is no component type '%.*s', so that of '%.*s' is left out",
                     PFI_SHOW(pfi_packed_text(name)), PFI_SHOW(self->holder));
    return PF_OK;
}

static void warn_of_lost_component(const filler *self, const pfi_type *type, const char *what) {
    PFI_RESTORE_WARN(self->restorer, PF_ERROR_NOT_FOUND,
                     "'%.*s' no longer has %s, so its saved %s is ignored", PFI_SHOW(self->holder),
                     type->name.text.data, what);
}

static pf_status decode(const filler *self, const pfi_type *type, void *value,
                        const msgpack_object *packed) {
    pf_status status = pfi_decode(&self->decoder, type, value, packed);
    if (status != PF_OK)
        pfi_error_context("the saved object '%.*s'", PFI_SHOW(self->holder));
    return status;
}

static pf_status fill_components(const filler *self, const pfi_record *record,
                                 const msgpack_object *components) {
    uint32_t index = pfi_index(record->object);
    for (uint32_t i = 0; components && i < components->via.map.size; i++) {
        const msgpack_object_kv *entry = &components->via.map.ptr[i];
        const pfi_type *type;
        PFI_TRY(find_type(self, &entry->key, &type));
        if (!type)
            continue;
        void *value = pfi_component(self->world, index, type->id);
        if (!value && components == record->change) {
            warn_of_lost_component(self, type, "change");
            continue;
        }
        value = value ? value : pfi_component_add(self->world, index, type, NULL);
        PFI_TRY(value ? decode(self, type, value, &entry->val) : pfi_failure());
    }
    return PF_OK;
}

static pf_status remove_components(const filler *self, const pfi_record *record) {
    uint32_t index = pfi_index(record->object);
    for (uint32_t i = 0; record->remove && i < record->remove->via.array.size; i++) {
        const pfi_type *type;
        PFI_TRY(find_type(self, &record->remove->via.array.ptr[i], &type));
        if (!type)
            continue;
        void *value = pfi_component(self->world, index, type->id);
        if (!value) {
            warn_of_lost_component(self, type, "removal");
            continue;
        }
        pfi_column *column = pfi_overlay_make_column(self->world, index, type);
        if (!column)
            return pfi_failure();
        pfi_component_drop(self->world, index, column, value);
    }
    return PF_OK;
}

static void warn_of_lost_node(const filler *self, const pfi_origin *origin, pfi_text name,
                              const char *what) {
    PFI_RESTORE_WARN(self->restorer, PF_ERROR_NOT_FOUND,
                     "an instance of '%.*s' no longer has '%.*s', so %s is ignored",
                     PFI_SHOW(origin->name), PFI_SHOW(name), what);
}

static pf_status fill_object(filler *self, const pfi_record *record) {
    self->holder = pfi_record_name(record);
    if (!record->object.id) {
        if (!record->skipped)
            warn_of_lost_node(self, record->root->origin, self->holder, "what was saved of it");
        return PF_OK;
    }
    for (uint32_t i = 0; record->gone && i < record->gone->via.array.size; i++) {
        const pfi_origin *origin = record->origin;
        uint64_t node = record->gone->via.array.ptr[i].via.u64;
        if (origin->match.new_nodes[node] == PFI_NO_NODE)
            warn_of_lost_node(self, origin, origin->skeleton.nodes[node].name, "its removal");
    }
    if (record->name)
        PFI_TRY(pfi_put_name(self->world, pfi_index(record->object), self->holder));
    if (record->active)
        pfi_put_active(self->world, pfi_index(record->object), record->active->via.boolean);
    PFI_TRY(remove_components(self, record));
    PFI_TRY(fill_components(self, record, record->add));
    return fill_components(self, record, record->change);
}

static pf_status join_group(filler *self, const msgpack_object *run) {
    const msgpack_object *parts =
        run->type == MSGPACK_OBJECT_ARRAY && run->via.array.size ? run->via.array.ptr : NULL;
    if (!parts || parts->type != MSGPACK_OBJECT_STR || parts->via.str.size == 0)
        return PFI_FAIL_DAMAGED("a group has no name");
    const char *group;
    PFI_TRY(terminate(self, parts, &group));
    for (uint32_t i = 1; i < run->via.array.size; i++) {
        pf_object member;
        PFI_TRY(find_object(self, &parts[i], &member, &self->holder));
        if (!member.id)
            PFI_RESTORE_WARN(self->restorer, PF_ERROR_NOT_FOUND,
                             "'%.*s' is gone, so it does not join group '%.200s'",
                             PFI_SHOW(self->holder), group);
        else if (pf_group_has(self->world, group, member))
            return PFI_FAIL_DAMAGED("an object joins one group twice");
        else
            PFI_TRY(pf_group_add(self->world, group, member));
    }
    return PF_OK;
}

static bool is_time(const msgpack_object *packed) {
    return packed->type == MSGPACK_OBJECT_FLOAT64 && isfinite(packed->via.f64);
}

/* Null if the store's types have no such field. */
static const pfi_type *type_at(const filler *self, const char *path) {
    const pfi_type *type;
    pfi_text rest;
    bool found =
        pfi_field_path_component(self->world->schema, pfi_text_of(path), &type, &rest) == PF_OK &&
        pfi_field_path_type(type, rest, &type) == PF_OK;
    return found ? type : NULL;
}

static pf_status drop_instruction(const filler *self, pf_status status, const char *path,
                                  const char *why) {
    PFI_RESTORE_WARN(self->restorer, status, "dropped an instruction to set %.200s of '%.*s': %s",
                     path, PFI_SHOW(self->holder), why);
    return PF_OK;
}

static pf_status give_instruction(filler *self, const msgpack_object *packed) {
    const msgpack_object *parts =
        packed->type == MSGPACK_OBJECT_ARRAY && packed->via.array.size == 5 ? packed->via.array.ptr
                                                                            : NULL;
    if (!parts || !is_time(&parts[1]) || !is_time(&parts[2]) ||
        parts[1].via.f64 > parts[2].via.f64 || parts[3].type != MSGPACK_OBJECT_STR)
        return PFI_FAIL_DAMAGED("an instruction lacks its delay or its path");
    pf_object object;
    const char *path;
    PFI_TRY(find_object(self, parts, &object, &self->holder));
    PFI_TRY(terminate(self, &parts[3], &path));
    const pfi_type *type = object.id ? type_at(self, path) : NULL;
    if (!type)
        return drop_instruction(self, PF_ERROR_NOT_FOUND, path,
                                object.id ? "the field is gone" : "the object is gone");
    pfi_temporary value;
    PFI_TRY(PFI_PUSH(self->world->allocator, &self->restorer->scheduled, object));
    PFI_TRY(pfi_temporary_make(&self->world->heap, type, 0, pf_default(), &value));
    pf_status status = pfi_decode(&self->decoder, type, value.value, &parts[4]);
    if (status == PF_OK)
        status = pfi_schedule_put(self->world, object,
                                  (pfi_delay){parts[1].via.f64, parts[2].via.f64}, path, &value);
    if (status != PF_OK)
        pfi_temporary_drop(&self->world->heap, &value);
    if (status == PF_ERROR_TYPE || status == PF_ERROR_NOT_FOUND)
        return drop_instruction(self, status, path, pf_last_error()->message);
    return status;
}

pf_status pfi_restore_contents(pfi_restorer *self) {
    pf_world *world = self->world;
    /* What is passed over sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    filler fill = {.restorer = self, .world = world};
    fill.decoder = (pfi_decoder){.heap = &world->heap,
                                 .read_ref = read_reference,
                                 .context = &fill,
                                 .log = &(pf_log){pass_warning_on, &fill},
                                 .in_save = true};
    for (const pfi_record *record = self->records; record < self->records_end; record++)
        PFI_TRY(fill_object(&fill, record));
    for (uint32_t i = 0; i < self->sections[PFI_SAVE_GROUPS].size; i++)
        PFI_TRY(join_group(&fill, &self->sections[PFI_SAVE_GROUPS].ptr[i]));
    for (uint32_t i = 0; i < self->sections[PFI_SAVE_INSTRUCTIONS].size; i++)
        PFI_TRY(give_instruction(&fill, &self->sections[PFI_SAVE_INSTRUCTIONS].ptr[i]));
    pfi_error_restore(&before);
    return PF_OK;
}
