/* The methods that build objects by hand, and change their components, names and activity. */
#include "service/calls/wire_values.h"

#include "world/world.h"

/* The components that one call adds to an object, or removes from it. */
typedef struct edit {
    pfi_call *call;
    pfi_target target;
    pfi_plan plan;
    PFI_ARRAY(pf_type) named;
    size_t budget;
} edit;

static edit begin(pfi_call *call, pfi_target target) {
    return (edit){.call = call,
                  .target = target,
                  .plan = pfi_plan_begin(target.home->world),
                  .budget = PFI_VALUE_BUDGET};
}

static pf_status end(edit *self, pf_status status) {
    PFI_ARRAY_FREE(self->call->service->allocator, &self->named);
    (status == PF_OK ? pfi_plan_carry_out : pfi_plan_abandon)(&self->plan);
    return status;
}

static pf_status take_type(edit *self, const msgpack_object *name, const pfi_type **type) {
    PFI_TRY(pfi_take_component(self->call, self->plan.world, name, type));
    for (size_t i = 0; i < self->named.count; i++)
        if (self->named.items[i] == (*type)->id)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the component %.*s is named twice",
                            PFI_SHOW((*type)->name.text));
    return PFI_PUSH(self->call->service->allocator, &self->named, (*type)->id);
}

/* As in a file, a component that is there keeps the fields that are not given. */
static pf_status plan_component(edit *self, const pfi_type *type, const msgpack_object *fields) {
    pf_world *world = self->plan.world;
    pf_object object = self->target.object;
    void *live = pf_get(world, object, type->id);
    bool has_fields = fields->type != MSGPACK_OBJECT_NIL;
    if (live && !has_fields)
        return PF_OK;
    pfi_copy copy = {.heap = pfi_world_heap(world)};
    pfi_wire_reader reader = {self->call, self->target, copy.heap, &self->call->arena,
                              &self->budget};
    pfi_temporary made;
    PFI_TRY(pfi_wire_spend_on_defaults(&reader, 1, type));
    PFI_TRY(pfi_temporary_make(copy.heap, type, 0, live ? pf_data(type->id, live) : pf_default(),
                               &made));
    pf_status status = has_fields ? pfi_wire_assign(&reader, (pfi_located){type, made.value, 0},
                                                    (pfi_text){0}, fields)
                                  : PF_OK;
    if (status == PF_OK)
        status = live ? pfi_plan_set(&self->plan, object, type->id, type, live, &copy, made.value)
                      : pfi_plan_add(&self->plan, object, type, &copy, made.value);
    pfi_temporary_drop(copy.heap, &made);
    return status;
}

static pf_status add_components(pfi_call *call, pfi_target target,
                                const msgpack_object_map *components) {
    edit self = begin(call, target);
    pf_status status = PF_OK;
    for (uint32_t i = 0; status == PF_OK && i < components->size; i++) {
        const pfi_type *type = NULL;
        status = take_type(&self, &components->ptr[i].key, &type);
        if (status != PF_OK)
            break;
        status = plan_component(&self, type, &components->ptr[i].val);
        if (status != PF_OK)
            pfi_error_context("%.*s", PFI_SHOW(type->name.text));
    }
    return end(&self, status);
}

pf_status pfi_method_add_component(pfi_call *call) {
    pfi_target target = {0};
    const msgpack_object *what = call->arguments[1], *fields = call->arguments[2];
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &target));
    if (what->type == MSGPACK_OBJECT_MAP)
        return add_components(call, target, &what->via.map);
    if (what->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("what to add", "a type's name or a map", what);
    msgpack_object_kv pair = {*what,
                              fields ? *fields : (msgpack_object){.type = MSGPACK_OBJECT_NIL}};
    return add_components(call, target, &(msgpack_object_map){1, &pair});
}

static pf_status plan_removal(edit *self, const msgpack_object *name) {
    const pfi_type *type = NULL;
    PFI_TRY(take_type(self, name, &type));
    if (!pfi_world_require(self->plan.world, self->target.object, type))
        return pfi_failure();
    return pfi_plan_remove(&self->plan, self->target.object, type);
}

pf_status pfi_method_remove_component(pfi_call *call) {
    pfi_target target = {0};
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &target));
    size_t count;
    const msgpack_object *names = pfi_one_or_many(call->arguments[1], &count);
    edit self = begin(call, target);
    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < count; i++)
        status = plan_removal(&self, &names[i]);
    return end(&self, status);
}

pf_status pfi_method_create(pfi_call *call) {
    const msgpack_object *components = pfi_option(call, "components");
    pfi_target parent = {0};
    const char *name = NULL;
    if (call->arguments[0])
        PFI_TRY(pfi_take_text(call, call->arguments[0], "the name", &name));
    PFI_TRY(pfi_take_place(call, &parent));
    if (components && components->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("components", "a map", components);
    PFI_TRY(pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE));
    pf_world *world = parent.home->world;
    size_t own_limit = pfi_world_restrain(call->service, world);
    pfi_target made = {parent.home, pf_create(world, name, parent.object)};
    world->max_objects = own_limit;
    if (!made.object.id)
        return pfi_failure();
    pf_status status = components ? add_components(call, made, &components->via.map) : PF_OK;
    if (status == PF_OK)
        pfi_write_ticket(call->result, PFI_HANDLE_LETTER, made.home, made.object.id);
    else
        (void)pf_destroy(world, made.object);
    return status;
}

pf_status pfi_method_rename(pfi_call *call) {
    pfi_target target = {0};
    const char *name = NULL;
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &target));
    PFI_TRY(pfi_take_text(call, call->arguments[1], "the name", &name));
    return pf_rename(target.home->world, target.object, name);
}

pf_status pfi_method_set_active(pfi_call *call) {
    pfi_target target = {0};
    bool active = false;
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &target));
    PFI_TRY(pfi_take_flag(call->arguments[1], "active", &active));
    return pf_set_active(target.home->world, target.object, active);
}
