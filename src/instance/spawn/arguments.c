/* The arguments of a spawn: converting them before anything is made, and setting their fields. */
#include "instance/spawn/spawn.h"

typedef struct pfi_argument {
    size_t parameter;
    const pfi_type *type;
    const uint8_t *values; /* in their C form */
    size_t stride;         /* 0 if all copies get the first */
    size_t owned;          /* how many lie in the arena, to be released */
} argument;

/* In a world that has yet to merge a change of types, a parameter may set what is not there. */
static pf_status check_converted(const pf_blueprint *blueprint, size_t position) {
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    const pf_parameter *parameter = &provenance->parameters[position];
    const pfi_type *type = pfi_schema_type(blueprint->schema, parameter->type);
    bool fits = type && pfi_type_same(type, blueprint->original->schema->types[parameter->type]);
    for (size_t i = 0; fits && i < parameter->binding_count; i++) {
        const pfi_bound_field *field = &provenance->bound[position][i];
        const pfi_cell *cell =
            pfi_layout_cell(blueprint->layout, field->node, field->component->id);
        fits = cell && pfi_field_path_type(cell->type, field->path, &type) == PF_OK;
    }
    return fits ? PF_OK
                : PFI_FAIL(PF_ERROR_BUSY,
                           "a load has changed what '%.200s' sets: call pf_world_merge first",
                           parameter->name);
}

pf_status pfi_parameter_find(const pf_blueprint *blueprint, pfi_text name, size_t *position) {
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    for (*position = 0; *position < provenance->parameter_count; ++*position)
        if (pfi_text_is(name, provenance->parameters[*position].name))
            return blueprint->original ? check_converted(blueprint, *position) : PF_OK;
    pfi_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < provenance->parameter_count; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(provenance->parameters[i].name));
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "prefab '%.*s' has no parameter '%.*s'%s",
                    PFI_SHOW(blueprint->prefab->name), PFI_SHOW(name), pfi_nearest_hint(&nearest));
}

static pf_status check_enums(const pfi_arguments *self, const argument *given, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int32_t number;
        memcpy(&number, given->values + i * given->stride, sizeof number);
        if (!pfi_type_enum_numbered(given->type, number))
            return pfi_value_make(&self->world->heap, given->type, 0, pf_int(number), &number);
    }
    return PF_OK;
}

static pf_status convert(pfi_arguments *self, const pf_argument *given, size_t count, bool lasting,
                         argument *made) {
    const pfi_type *type = made->type;
    bool is_data = given->value.kind == PF_VALUE_DATA && given->value.as.data;
    if (given->stride && (given->values || !is_data))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a stride goes with pf_data, and not with `values`");
    if (!lasting && !given->values && is_data && given->value.type == type->id && !type->holds) {
        made->values = given->value.as.data;
        made->stride = given->stride;
        return type->kind == PF_KIND_ENUM ? check_enums(self, made, made->stride ? count : 1)
                                          : PF_OK;
    }
    bool each = given->stride || given->values;
    uint8_t *room = pfi_arena_allocate(&self->arena, each ? count + 1 : 1, type->size + 1);
    if (!room)
        return PF_ERROR_MEMORY;
    made->values = room;
    made->stride = each ? type->size : 0;
    for (; made->owned < (each ? count : 1); made->owned++) {
        pf_value value = given->values ? given->values[made->owned] : given->value;
        if (given->stride)
            value.as.data = (const uint8_t *)value.as.data + made->owned * given->stride;
        if (value.kind == PF_VALUE_DEFAULT)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "it has no value; leave it out for the default");
        PFI_TRY(
            pfi_value_make(&self->world->heap, type, 0, value, room + made->owned * type->size));
    }
    return PF_OK;
}

static pf_status take(pfi_arguments *self, const pf_argument *given, size_t count, bool lasting) {
    argument *made = &self->items[self->count];
    if (!given->name)
        return PFI_FAIL_NULL("an argument's name");
    PFI_TRY(pfi_parameter_find(self->blueprint, pfi_text_of(given->name), &made->parameter));
    for (const argument *earlier = self->items; earlier < made; earlier++)
        if (earlier->parameter == made->parameter)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the argument '%.200s' is given twice",
                            given->name);
    pf_type id = pfi_provenance_of(self->blueprint)->parameters[made->parameter].type;
    made->type = self->blueprint->schema->types[id];
    self->count++;
    pf_status status = convert(self, given, count, lasting, made);
    if (status != PF_OK)
        pfi_error_context("the argument '%.200s'", given->name);
    return status;
}

/* A spread spawn's later copies may be of a later version, and its objects may be gone. */
static pf_status set_fields(const pfi_arguments *self, const argument *given, pf_object root,
                            size_t index) {
    pf_world *world = self->world;
    const pf_blueprint *blueprint = self->blueprint;
    const char *name = pfi_provenance_of(blueprint)->parameters[given->parameter].name;
    size_t position = given->parameter;
    const pf_blueprint *actual = pfi_chunk_of(world, pfi_index(root))->pool->blueprint;
    if (!self->desc.shallow && actual && actual != blueprint) {
        blueprint = actual;
        PFI_TRY(pfi_parameter_find(blueprint, pfi_text_of(name), &position));
    }
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    pf_value value = pf_data(given->type->id, given->values + index * given->stride);
    if (pfi_type_is_number(given->type))
        value = pfi_number_read(given->type, value.as.data);
    for (size_t i = 0; i < provenance->parameters[position].binding_count; i++) {
        const pfi_bound_field *field = &provenance->bound[position][i];
        pf_object object = pfi_layout_object(blueprint->layout, root, field->node);
        void *component = (field->node && self->desc.shallow) || !pfi_live_chunk(world, object)
                              ? NULL
                              : pfi_component(world, pfi_index(object), field->component->id);
        pf_status status =
            component ? pfi_world_assign(world, object,
                                         (pfi_located){world->schema->types[field->component->id],
                                                       component, 0},
                                         field->path, value)
                      : PF_OK;
        if (status != PF_OK) {
            pfi_error_context("the argument '%.200s'", name);
            return status;
        }
    }
    return PF_OK;
}

static pf_status prepare(void *user, pf_world *world, pf_object root, size_t index) {
    const pfi_arguments *self = user;
    for (size_t i = 0; i < self->count; i++)
        PFI_TRY(set_fields(self, &self->items[i], root, index));
    return self->desc.prepare ? self->desc.prepare(self->desc.user, world, root, index) : PF_OK;
}

pf_status pfi_arguments_take(pfi_arguments *self, pf_world *world, pf_blueprint *blueprint,
                             size_t count, bool lasting, pf_spawn_desc *desc) {
    *self = (pfi_arguments){.world = world,
                            .blueprint = pfi_blueprint_retain(blueprint),
                            .desc = *desc,
                            .arena = {.allocator = world->allocator}};
    if (!desc->arguments)
        return PFI_FAIL_NULL("the array of arguments");
    if (!(self->items = pfi_arena_allocate(&self->arena, desc->argument_count, sizeof(argument))))
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < desc->argument_count; i++)
        PFI_TRY(take(self, &desc->arguments[i], count, lasting));
    desc->argument_count = 0;
    desc->prepare = prepare;
    desc->user = self;
    return PF_OK;
}

bool pfi_arguments_fit(const pfi_arguments *self, const pfi_schema *schema) {
    for (size_t i = 0; i < self->count; i++)
        if (!pfi_registry_fits(self->world->registry, self->items[i].type, schema))
            return false;
    return true;
}

void pfi_arguments_free(pfi_arguments *self) {
    for (const argument *each = self->items; self->count > 0; self->count--, each++)
        for (size_t i = 0; each->type->holds && i < each->owned; i++)
            pfi_value_release(&self->world->heap, each->type,
                              (uint8_t *)each->values + i * each->type->size);
    pfi_arena_free(&self->arena);
    pf_blueprint_close(self->blueprint);
}

pf_status pfi_arguments_as_writes(pfi_arguments *self, pfi_batch *batch, bool *plain) {
    const pfi_provenance *provenance = pfi_provenance_of(self->blueprint);
    size_t most = 1;
    *plain = self->blueprint->layout->shift != 0 && !self->blueprint->original;
    for (size_t i = 0; i < self->count; i++)
        most += provenance->parameters[self->items[i].parameter].binding_count;
    pfi_field_write *writes = pfi_arena_allocate(&self->arena, most, sizeof *writes);
    if (!(batch->writes = writes))
        return PF_ERROR_MEMORY;
    for (const argument *given = self->items; given < self->items + self->count; given++) {
        for (size_t i = 0; i < provenance->parameters[given->parameter].binding_count; i++) {
            const pfi_bound_field *field = &provenance->bound[given->parameter][i];
            *plain &= field->type->id == given->type->id && field->type->kind != PF_KIND_STRUCT &&
                      !(field->type->holds & PFI_HOLDS_MEMORY);
            writes[batch->write_count++] =
                (pfi_field_write){.node = field->node,
                                  .cell = pfi_layout_cell(self->blueprint->layout, field->node,
                                                          field->component->id),
                                  .offset = field->offset,
                                  .size = field->type->size,
                                  .marked_offset = field->marked_offset,
                                  .marked_size = field->marked_size,
                                  .values = given->values,
                                  .stride = given->stride};
        }
    }
    return PF_OK;
}
