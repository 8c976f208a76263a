/* Recording a worker's commands, which reads the world and never writes it, and applying them. */
#include "instance/jobs/commands.h"

#include <prefab/fields.h>

typedef enum command_kind {
    INSTANTIATE,
    FIND,
    DESTROY,
    ADD,
    SET,
    REMOVE,
    FIELD_SET,
    ATTACH,
    DETACH,
    SET_ACTIVE,
    CALL
} command_kind;

typedef struct pfi_command {
    struct pfi_command *next;
    command_kind kind;
    uint32_t pending; /* which of the part's it makes */
    pf_object object; /* of a spawn, the parent, which may be null */
    const char *text; /* a name or a path */
    union {
        struct {
            pf_spawn_desc desc;
            const pfi_type **types; /* of its arguments' data */
        } spawn;
        struct {
            const pfi_type *type; /* of a component, or of the value's data */
            pf_value value;
        } edit;
        struct {
            pf_object parent;
            pf_attach_mode mode;
        } move;
        bool active;
        struct {
            pf_status (*function)(pf_world *world, pf_object object, void *data);
            void *data;
        } call;
    } as;
} command;

pf_status pfi_commands_note(pf_commands *commands, pf_status status) {
    if (status == PF_OK || !commands)
        return status;
    pfi_parallel *parallel = commands->parallel;
    size_t part = (size_t)(commands - parallel->parts);
    pfi_lock_enter(parallel->lock);
    if (part < parallel->failed_part) {
        parallel->failed_part = part;
        pfi_error_save(&parallel->failure);
    }
    pfi_lock_leave(parallel->lock);
    return status;
}

static void *copy_bytes(pf_commands *commands, const void *bytes, size_t size) {
    void *copy = pfi_allocate(&commands->allocator, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

/* A name that repeats keeps its address, by which a spawn finds it quickest. */
static pf_status keep_text(pf_commands *commands, const char **text) {
    if (!commands->last_text || strcmp(commands->last_text, *text) != 0)
        commands->last_text = copy_bytes(commands, *text, strlen(*text) + 1);
    *text = commands->last_text;
    return *text ? PF_OK : PF_ERROR_MEMORY;
}

/* `*kept` takes the type of data. */
static pf_status keep_value(pf_commands *commands, pf_value *value, const pfi_type **kept) {
    if (value->kind == PF_VALUE_TEXT && value->as.text) {
        value->as.text = copy_bytes(commands, value->as.text, strlen(value->as.text) + 1);
        return value->as.text ? PF_OK : PF_ERROR_MEMORY;
    }
    if (value->kind != PF_VALUE_DATA)
        return PF_OK;
    const pfi_type *type = pfi_schema_type(commands->heap.schema, value->type);
    if (!type)
        return pfi_fail_unknown_type_id(value->type);
    if (!value->as.data)
        return PFI_FAIL_NULL("the value");
    void *copy = copy_bytes(commands, value->as.data, type->size);
    if (!copy)
        return PF_ERROR_MEMORY;
    if (type->holds & PFI_HOLDS_MEMORY)
        PFI_TRY(pfi_value_copy(&(pfi_copy){.heap = &commands->heap}, type, copy, value->as.data,
                               false));
    *kept = type;
    value->as.data = copy;
    return PF_OK;
}

static pf_status keep_component(pf_commands *commands, command *self) {
    self->as.edit.type = pfi_schema_component(commands->heap.schema, self->as.edit.value.type);
    return self->as.edit.type ? keep_value(commands, &self->as.edit.value, &self->as.edit.type)
                              : pfi_failure();
}

static pf_status keep_transform(pf_commands *commands, const pf_transform **transform) {
    if (!*transform)
        return PF_OK;
    *transform = copy_bytes(commands, *transform, sizeof **transform);
    return *transform ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status keep_spawn_arguments(pf_commands *commands, command *self) {
    pf_spawn_desc *desc = &self->as.spawn.desc;
    size_t count = desc->argument_count;
    if (count == 0 || !desc->arguments)
        return count ? PFI_FAIL_NULL("the array of arguments") : PF_OK;
    pf_argument *kept = pfi_allocate_zeroed(&commands->allocator, count, sizeof *kept);
    self->as.spawn.types =
        (const pfi_type **)pfi_allocate_zeroed(&commands->allocator, count, sizeof(void *));
    if (!kept || !self->as.spawn.types)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const pf_argument *given = &desc->arguments[i];
        if (!given->name)
            return PFI_FAIL_NULL("an argument's name");
        kept[i].value = given->values ? *given->values : given->value;
        if (!(kept[i].name = copy_bytes(commands, given->name, strlen(given->name) + 1)))
            return PF_ERROR_MEMORY;
        PFI_TRY(keep_value(commands, &kept[i].value, &self->as.spawn.types[i]));
    }
    desc->arguments = kept;
    return PF_OK;
}

static pf_status keep_arguments(pf_commands *commands, command *self) {
    if (self->kind == INSTANTIATE || self->kind == FIND || self->kind == FIELD_SET) {
        if (!self->text)
            return PFI_FAIL_NULL(self->kind == INSTANTIATE ? "the prefab's name" : "path");
        PFI_TRY(keep_text(commands, &self->text));
    }
    switch (self->kind) {
    case INSTANTIATE:
        PFI_TRY(keep_transform(commands, &self->as.spawn.desc.transforms));
        return keep_spawn_arguments(commands, self);
    case ADD:
    case SET:
    case REMOVE:
        return keep_component(commands, self);
    case FIELD_SET:
        return keep_value(commands, &self->as.edit.value, &self->as.edit.type);
    case ATTACH:
        return self->as.move.parent.id ? PF_OK : PFI_FAIL(PF_ERROR_STALE, "the parent is null");
    default:
        return PF_OK;
    }
}

static pf_status append(pf_commands *commands, command *self) {
    if (!commands)
        return PFI_FAIL_NULL("commands");
    if (!self->object.id && self->kind != INSTANTIATE)
        return PFI_FAIL(PF_ERROR_STALE, "the object is null");
    PFI_TRY(keep_arguments(commands, self));
    command *kept = copy_bytes(commands, self, sizeof *self);
    if (!kept)
        return PF_ERROR_MEMORY;
    *commands->end = kept;
    commands->end = &kept->next;
    return PF_OK;
}

static pf_status record(pf_commands *commands, command *self) {
    return pfi_commands_note(commands, append(commands, self));
}

static pf_object record_pending(pf_commands *commands, command *self) {
    if (!pfi_given(commands, "commands"))
        return (pf_object){0};
    self->pending = (uint32_t)commands->pending.count;
    pf_status status = PFI_RESERVE(&commands->allocator, &commands->pending, 1);
    if (pfi_commands_note(commands, status) != PF_OK || record(commands, self) != PF_OK)
        return (pf_object){0};
    const pfi_parallel *parallel = commands->parallel;
    uint32_t generation = parallel->first_pending + self->pending;
    pf_object pending = {(uint64_t)generation << 32 | (uint32_t)(commands - parallel->parts + 1)};
    return commands->pending.items[commands->pending.count++] = pending;
}

pf_object pf_defer_instantiate(pf_commands *commands, const char *name,
                               const pf_spawn_desc *desc) {
    pf_spawn_desc spawn = desc ? *desc : (pf_spawn_desc){0};
    return record_pending(commands, &(command){.kind = INSTANTIATE,
                                               .object = spawn.parent,
                                               .text = name,
                                               .as.spawn.desc = spawn});
}

pf_object pf_defer_find(pf_commands *commands, pf_object from, const char *path) {
    return record_pending(commands, &(command){.kind = FIND, .object = from, .text = path});
}

pf_status pf_defer_destroy(pf_commands *commands, pf_object object) {
    return record(commands, &(command){.kind = DESTROY, .object = object});
}

pf_status pf_defer_add(pf_commands *commands, pf_object object, pf_type type) {
    return record(commands, &(command){.kind = ADD, .object = object, .as.edit.value.type = type});
}

pf_status pf_defer_set(pf_commands *commands, pf_object object, pf_type type, const void *value) {
    return record(
        commands,
        &(command){.kind = SET, .object = object, .as.edit.value = pf_data(type, value)});
}

pf_status pf_defer_remove(pf_commands *commands, pf_object object, pf_type type) {
    return record(commands,
                  &(command){.kind = REMOVE, .object = object, .as.edit.value.type = type});
}

pf_status pf_defer_field_set(pf_commands *commands, pf_object object, const char *path,
                             pf_value value) {
    return record(
        commands,
        &(command){.kind = FIELD_SET, .object = object, .text = path, .as.edit.value = value});
}

pf_status pf_defer_attach(pf_commands *commands, pf_object object, pf_object parent,
                          pf_attach_mode mode) {
    return record(commands,
                  &(command){.kind = ATTACH, .object = object, .as.move = {parent, mode}});
}

pf_status pf_defer_detach(pf_commands *commands, pf_object object, pf_attach_mode mode) {
    return record(commands, &(command){.kind = DETACH, .object = object, .as.move.mode = mode});
}

pf_status pf_defer_set_active(pf_commands *commands, pf_object object, bool active) {
    return record(commands, &(command){.kind = SET_ACTIVE, .object = object, .as.active = active});
}

pf_status pf_defer_call(pf_commands *commands, pf_object object,
                        pf_status (*call)(pf_world *world, pf_object object, void *data),
                        const void *data, size_t size) {
    if (!commands)
        return PFI_FAIL_NULL("commands");
    if (!call || (size && !data))
        return pfi_commands_note(commands, PFI_FAIL_NULL(call ? "data" : "the function"));
    void *copy = copy_bytes(commands, data, size);
    if (!copy)
        return pfi_commands_note(commands, PF_ERROR_MEMORY);
    return record(commands, &(command){.kind = CALL, .object = object, .as.call = {call, copy}});
}

/* A pending handle whose object was not made stays as it is, and so counts as destroyed. */
static pf_object resolve(const pfi_parallel *parallel, pf_object object) {
    uint32_t part = pfi_index(object) - 1;
    uint32_t number = (uint32_t)(object.id >> 32) - parallel->first_pending;
    if (part >= parallel->part_count || number >= parallel->parts[part].pending.count)
        return object;
    return parallel->parts[part].pending.items[number];
}

static pf_status resolve_part(void *parallel, pf_kind kind, void *part) {
    if (kind == PF_KIND_REF)
        *(pf_object *)part = resolve(parallel, *(pf_object *)part);
    if (kind == PF_KIND_MAP && pfi_map_indexes_refs(part))
        pfi_map_reindex(part);
    return PF_OK;
}

static pf_status ready_value(pfi_parallel *parallel, const command *self, pf_value *value,
                             const pfi_type *type) {
    if (value->kind == PF_VALUE_REF)
        value->as.object = resolve(parallel, value->as.object);
    if (value->kind != PF_VALUE_DATA)
        return PF_OK;
    /* A load may have come since the copy was made. Once the type is held, none can change it. */
    const pfi_type *newest = pfi_schema_type(pfi_world_heap(parallel->world)->schema, type->id);
    if (!newest || !pfi_type_same(newest, type))
        return PFI_FAIL(PF_ERROR_TYPE, "a load has changed %s", type->name.text.data);
    if (self->kind == SET)
        PFI_TRY(pfi_world_hold(parallel->world, newest));
    if (!(type->holds & PFI_HOLDS_REFS))
        return PF_OK;
    return pfi_value_visit(type, (void *)value->as.data, resolve_part, parallel);
}

static pf_status fulfil(pf_commands *commands, const command *self, pf_object made) {
    if (!made.id)
        return pfi_failure();
    commands->pending.items[self->pending] = made;
    return PF_OK;
}

static pf_status call_back(pf_world *world, pf_object object, const command *self) {
    uint64_t errors = pfi_error_count();
    pf_status status = self->as.call.function(world, object, self->as.call.data);
    if (status != PF_OK && (pfi_error_count() == errors || pf_last_error()->status != status))
        return PFI_FAIL(status, "a deferred call failed");
    return status;
}

static pf_status apply(pf_commands *commands, command *self) {
    pfi_parallel *parallel = commands->parallel;
    pf_world *world = parallel->world;
    pf_object object = resolve(parallel, self->object);
    if (object.id && !pf_alive(world, object))
        return PF_OK;
    switch (self->kind) {
    case INSTANTIATE:
        self->as.spawn.desc.parent = object;
        for (size_t i = 0; i < self->as.spawn.desc.argument_count; i++)
            PFI_TRY(ready_value(parallel, self,
                                (pf_value *)&self->as.spawn.desc.arguments[i].value,
                                self->as.spawn.types[i]));
        return fulfil(commands, self, pf_instantiate(world, self->text, &self->as.spawn.desc));
    case FIND:
        return fulfil(commands, self, pf_find(world, object, self->text));
    case DESTROY:
        return pf_destroy(world, object);
    case ADD:
        return pf_add(world, object, self->as.edit.type->id) ? PF_OK : pfi_failure();
    case SET:
        PFI_TRY(ready_value(parallel, self, &self->as.edit.value, self->as.edit.type));
        return pf_set(world, object, self->as.edit.type->id, self->as.edit.value.as.data);
    case REMOVE:
        return pfi_component(world, pfi_index(object), self->as.edit.type->id)
                   ? pf_remove(world, object, self->as.edit.type->id)
                   : PF_OK;
    case FIELD_SET:
        PFI_TRY(ready_value(parallel, self, &self->as.edit.value, self->as.edit.type));
        return pf_field_set(world, object, self->text, self->as.edit.value);
    case ATTACH: {
        pf_object parent = resolve(parallel, self->as.move.parent);
        return pf_alive(world, parent) ? pf_attach(world, object, parent, self->as.move.mode)
                                       : PF_OK;
    }
    case DETACH:
        return pf_detach(world, object, self->as.move.mode);
    case SET_ACTIVE:
        return pf_set_active(world, object, self->as.active);
    case CALL:
        return call_back(world, object, self);
    }
    return PF_OK;
}

void pfi_commands_apply(pf_commands *commands) {
    pf_world *world = commands->parallel->world;
    for (command *self = commands->first; self; self = self->next) {
        pf_status status = apply(commands, self);
        if (status == PF_OK)
            continue;
        pfi_error_context("left out a deferred command");
        (void)pfi_commands_note(commands, status);
        world->frozen++;
        pfi_log_last_error(pfi_world_log(world), PF_SEVERITY_WARNING);
        world->frozen--;
    }
}
