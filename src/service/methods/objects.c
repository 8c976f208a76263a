/* The methods that make, change and destroy objects. */
#include "service/methods/table.h"

#include "instance/instance.h"
#include "service/revival/revival.h"

#include <prefab/hierarchy.h>
#include <prefab/spawn.h>
#include <prefab/store.h>

#include <uv.h>

#define SHORT_NAME_SIZE 128
/* How many times the work of the other strategies it takes for a byte. */
#define SERIALIZED_SLOWNESS 8

typedef struct spawn_request {
    pfi_call *call;
    pfi_target parent; /* its world is the spawn's */
    pf_spawn_desc desc;
    size_t count;
    pf_object *roots;
    const msgpack_object *values;
    pfi_saved_error refusal; /* of the values, before the spawn adds to its message */
    bool refused;
    bool timed;
} spawn_request;

static pf_status take_strategy(pfi_call *call, pf_strategy *strategy) {
    const msgpack_object *packed = pfi_option(call, "strategy");
    const char *name = NULL;
    if (!packed)
        return PF_OK;
    PFI_TRY(pfi_take_text(call, packed, "strategy", &name));
    pfi_nearest nearest = {.wanted = pfi_text_of(name)};
    for (int number = 0; pf_strategy_name((pf_strategy)number); number++) {
        *strategy = (pf_strategy)number;
        if (strcmp(name, pf_strategy_name(*strategy)) == 0)
            return PF_OK;
        pfi_nearest_offer(&nearest, pfi_text_of(pf_strategy_name(*strategy)));
    }
    return PFI_FAIL(PF_ERROR_ARGUMENT, "unknown strategy '%.*s'%s", PFI_SHOW(nearest.wanted),
                    pfi_nearest_hint(&nearest));
}

/* The options that instantiating and cloning share, and room for the result. */
static pf_status take_request(pfi_call *call, spawn_request *request) {
    size_t limit = call->service->limits.objects;
    PFI_TRY(pfi_take_place(call, &request->parent));
    request->call = call;
    request->count = 1;
    request->values = pfi_option(call, "values");
    if (request->values && request->values->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("values", "a map", request->values);
    PFI_TRY(pfi_option_count(call, "count", &request->count));
    PFI_TRY(take_strategy(call, &request->desc.strategy));
    if (request->desc.strategy == PF_CLONE_SERIALIZED)
        call->service->meter.work_left /= SERIALIZED_SLOWNESS;
    request->desc.parent = request->parent.object;
    if (request->count > limit)
        return PFI_FAIL(PF_ERROR_LIMIT, "the count would pass the world's limit of %zu objects",
                        limit);
    PFI_TRY(pfi_option_flag(call, "timed", &request->timed));
    /* The time takes less room than a handle. */
    return pfi_reply_handles(call, request->count + request->timed, &request->roots);
}

static pf_status set_values(void *user, pf_world *world, pf_object root, size_t index) {
    (void)world;
    (void)index;
    spawn_request *request = user;
    pfi_meter *meter = &request->call->service->meter;
    size_t work = meter->work_left;
    pf_status status = pfi_assign_all(request->call, (pfi_target){request->parent.served, root},
                                      &request->values->via.map);
    /* Values have a budget of their own, and most of what they allocate is gone again. */
    meter->work_left = work;
    request->refused = status != PF_OK;
    if (request->refused)
        pfi_error_save(&request->refusal);
    return status;
}

/* With no prefab, it clones `source`. */
static pf_status carry_out(pfi_call *call, spawn_request *request, pf_prefab *prefab,
                           pf_object source) {
    pf_world *world = request->parent.served->world;
    request->desc.prepare = request->values ? set_values : NULL;
    request->desc.user = request;
    size_t own_limit = pfi_world_restrain(call->service, world);
    uint64_t start = request->timed ? uv_hrtime() : 0;
    pf_status status =
        prefab ? pf_instantiate_many(world, prefab, request->count, request->roots, &request->desc)
               : pf_clone_many(world, source, request->count, request->roots, &request->desc);
    world->max_objects = own_limit;
    if (status == PF_OK && request->timed) {
        uint64_t took = uv_hrtime() - start;
        msgpack_pack_map(&call->result->packer, 2);
        pfi_write_number_entry(call->result, "nanoseconds", took);
        pfi_write_word(call->result, "handles");
    }
    if (status == PF_OK)
        pfi_write_handles(call->result, request->parent.served, request->roots, request->count);
    return request->refused ? pfi_error_restore(&request->refusal) : status;
}

/* With `each`, the value is an array of one for each copy. */
static pf_status take_argument(spawn_request *request, pfi_argument_list *list, pfi_text name,
                               const msgpack_object *packed, bool each) {
    if (each && (packed->type != MSGPACK_OBJECT_ARRAY || packed->via.array.size != request->count))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "expected an array of %zu values, one for each copy",
                        request->count);
    pfi_value_holder holder = {request->call, request->parent, &request->call->arena};
    pfi_decoder decoder = pfi_value_decoder(&holder);
    pfi_located room;
    PFI_TRY(pfi_argument_list_add(list, name, each ? request->count : 0, &room));
    for (size_t i = 0; i < (each ? request->count : 1); i++)
        PFI_TRY(pfi_decode(&decoder, room.type, (uint8_t *)room.value + i * room.type->size,
                           each ? &packed->via.array.ptr[i] : packed));
    return PF_OK;
}

static pf_status take_arguments(spawn_request *request, pfi_argument_list *list, bool each) {
    const char *option = each ? "each" : "arguments";
    const msgpack_object *all = pfi_option(request->call, option);
    if (all && all->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind(option, "a map", all);
    for (uint32_t i = 0; all && i < all->via.map.size; i++) {
        pfi_text name = {0};
        PFI_TRY(pfi_take_key(&all->via.map.ptr[i].key, &name));
        pf_status status = take_argument(request, list, name, &all->via.map.ptr[i].val, each);
        if (status != PF_OK) {
            pfi_error_context("%s.%.*s", option, PFI_SHOW(name));
            return status;
        }
    }
    request->desc.arguments = list->arguments.items;
    request->desc.argument_count = list->arguments.count;
    return PF_OK;
}

static pf_status carry_out_with_arguments(spawn_request *request, pfi_argument_list *list,
                                          pf_prefab *prefab) {
    PFI_TRY(pfi_argument_list_begin(list, request->parent.served->world, prefab));
    PFI_TRY(take_arguments(request, list, false));
    PFI_TRY(take_arguments(request, list, true));
    return carry_out(request->call, request, prefab, (pf_object){0});
}

static PFI_NOINLINE pf_status instantiate_in_general(pfi_call *call) {
    spawn_request request = {0};
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[0], "the prefab's name", &name));
    pf_prefab *prefab = pf_store_find_prefab(call->service->store, name);
    if (!prefab)
        return pfi_failure();
    PFI_TRY(take_request(call, &request));
    pfi_argument_list list;
    pf_status status = carry_out_with_arguments(&request, &list, prefab);
    pfi_argument_list_end(&list);
    return status;
}

/* One instance with no options allocates nothing and takes no lock. */
static pf_status method_instantiate(pfi_call *call) {
    const msgpack_object *packed = call->arguments[0];
    char name[SHORT_NAME_SIZE];
    if (call->options || packed->type != MSGPACK_OBJECT_STR || packed->via.str.size == 0 ||
        packed->via.str.size >= sizeof name)
        return instantiate_in_general(call);
    memcpy(name, packed->via.str.ptr, packed->via.str.size);
    name[packed->via.str.size] = '\0';
    PFI_TRY(pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE));
    const pfi_served_world *served = call->service->worlds.items;
    size_t own_limit = pfi_world_restrain(call->service, served->world);
    pf_object root = pf_instantiate(served->world, name, NULL);
    served->world->max_objects = own_limit;
    if (!root.id)
        return pfi_failure();
    pfi_write_handles(call->result, served, &root, 1);
    return PF_OK;
}

static pf_status method_clone(pfi_call *call) {
    spawn_request request = {.parent.served = call->target.served};
    PFI_TRY(pfi_option_flag(call, "shallow", &request.desc.shallow));
    PFI_TRY(take_request(call, &request));
    return carry_out(call, &request, NULL, call->target.object);
}

static pf_status method_set(pfi_call *call) {
    const msgpack_object *what = call->arguments[1];
    if (what->type == MSGPACK_OBJECT_MAP)
        return pfi_assign_all(call, call->target, &what->via.map);
    if (what->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("what to set", "a key or a map", what);
    msgpack_object_kv pair = {*what, *call->arguments[2]};
    return pfi_assign_all(call, call->target, &(msgpack_object_map){1, &pair});
}

static pf_status method_attach(pfi_call *call) {
    bool keep_global = false;
    pfi_target parent = {.served = call->target.served}, sibling = parent;
    PFI_TRY(pfi_take_target(call, call->arguments[1], "the parent", &parent));
    PFI_TRY(pfi_take_target(call, pfi_option(call, "before"), "the sibling", &sibling));
    PFI_TRY(pfi_option_flag(call, "keep_global", &keep_global));
    pf_world *world = call->target.served->world;
    pf_attach_mode mode = keep_global ? PF_ATTACH_KEEP_GLOBAL : PF_ATTACH_KEEP_LOCAL;
    if (!sibling.object.id)
        return parent.object.id ? pf_attach(world, call->target.object, parent.object, mode)
                                : pf_detach(world, call->target.object, mode);
    if (parent.object.id && pf_parent(world, sibling.object).id != parent.object.id)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the object in 'before' is not a child of the parent");
    return pf_attach_before(world, call->target.object, sibling.object, mode);
}

/* Its object need not be alive. */
static pf_status take_any_handle(pfi_call *call, const msgpack_object *packed,
                                 pfi_target *target) {
    return pfi_take_identifier(call, packed, PFI_HANDLE_LETTER, "the object", &target->served,
                               &target->object.id);
}

static pf_status method_destroy(pfi_call *call) {
    size_t count;
    const msgpack_object *packed = pfi_one_or_many(call->arguments[0], &count);
    pfi_target single = {0}, *targets = &single;
    bool skip_dead = false, revivable = false;
    PFI_TRY(pfi_option_flag(call, "skip_dead", &skip_dead));
    PFI_TRY(pfi_option_flag(call, "revivable", &revivable));
    if (revivable && count != 1)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "'revivable' is for one object at a time");
    if (count > 1)
        targets = pfi_arena_allocate(&call->arena, count, sizeof *targets);
    if (!targets)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        pf_status status = skip_dead
                               ? take_any_handle(call, &packed[i], &targets[i])
                               : pfi_take_target(call, &packed[i], "the object", &targets[i]);
        if (status != PF_OK && count > 1)
            pfi_error_context("element %zu", i);
        PFI_TRY(status);
    }
    /* One may have gone with an earlier one. */
    for (size_t i = 0; i < count; i++)
        if (pf_alive(targets[i].served->world, targets[i].object))
            PFI_TRY(revivable ? pfi_destroy_revivably(call, targets[i])
                              : pf_destroy(targets[i].served->world, targets[i].object));
    return PF_OK;
}

static pf_status method_revive(pfi_call *call) {
    pfi_target target = {0};
    PFI_TRY(take_any_handle(call, call->arguments[0], &target));
    return pfi_revive(call, target);
}

/* The components that one call adds to an object, or removes from it. */
typedef struct edit {
    pfi_call *call;
    pfi_target target;
    pfi_plan plan;
    PFI_ARRAY(pf_type) named;
} edit;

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
    pfi_value_holder holder = {self->call, self->target, &self->call->arena};
    pfi_decoder decoder = pfi_value_decoder(&holder);
    pfi_temporary made;
    PFI_TRY(pfi_decoder_spend_on_defaults(&decoder, 1, type));
    PFI_TRY(pfi_temporary_make(copy.heap, type, 0, live ? pf_data(type->id, live) : pf_default(),
                               &made));
    pf_status status = has_fields ? pfi_decode(&decoder, type, made.value, fields) : PF_OK;
    if (status == PF_OK)
        status = live ? pfi_plan_set(&self->plan, object, type->id, type, live, &copy, made.value)
                      : pfi_plan_add(&self->plan, object, type, &copy, made.value);
    pfi_temporary_drop(copy.heap, &made);
    return status;
}

static pf_status add_components(pfi_call *call, pfi_target target,
                                const msgpack_object_map *components) {
    edit self = {.call = call, .target = target, .plan = pfi_plan_begin(target.served->world)};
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

static pf_status method_add_component(pfi_call *call) {
    const msgpack_object *what = call->arguments[1], *fields = call->arguments[2];
    if (what->type == MSGPACK_OBJECT_MAP)
        return add_components(call, call->target, &what->via.map);
    if (what->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("what to add", "a type's name or a map", what);
    msgpack_object_kv pair = {*what,
                              fields ? *fields : (msgpack_object){.type = MSGPACK_OBJECT_NIL}};
    return add_components(call, call->target, &(msgpack_object_map){1, &pair});
}

static pf_status plan_removal(edit *self, const msgpack_object *name) {
    const pfi_type *type = NULL;
    PFI_TRY(take_type(self, name, &type));
    if (!pfi_world_require(self->plan.world, self->target.object, type))
        return pfi_failure();
    return pfi_plan_remove(&self->plan, self->target.object, type);
}

static pf_status method_remove_component(pfi_call *call) {
    size_t count;
    const msgpack_object *names = pfi_one_or_many(call->arguments[1], &count);
    edit self = {
        .call = call, .target = call->target, .plan = pfi_plan_begin(call->target.served->world)};
    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < count; i++)
        status = plan_removal(&self, &names[i]);
    return end(&self, status);
}

static pf_status method_create(pfi_call *call) {
    const msgpack_object *components = pfi_option(call, "components");
    pfi_target parent = {0};
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[0], "the name", &name));
    PFI_TRY(pfi_take_place(call, &parent));
    if (components && components->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("components", "a map", components);
    PFI_TRY(pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE));
    pf_world *world = parent.served->world;
    size_t own_limit = pfi_world_restrain(call->service, world);
    pfi_target made = {parent.served, pf_create(world, name, parent.object)};
    world->max_objects = own_limit;
    if (!made.object.id)
        return pfi_failure();
    pf_status status = components ? add_components(call, made, &components->via.map) : PF_OK;
    if (status == PF_OK)
        pfi_write_handle(call->result, made.served, made.object);
    else
        (void)pf_destroy(world, made.object);
    return status;
}

static pf_status method_rename(pfi_call *call) {
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[1], "the name", &name));
    return pf_rename(call->target.served->world, call->target.object, name);
}

static pf_status method_set_active(pfi_call *call) {
    bool active = false;
    PFI_TRY(pfi_take_flag(call->arguments[1], "active", &active));
    return pf_set_active(call->target.served->world, call->target.object, active);
}

const pfi_method pfi_object_methods[] = {
    {PFI_METHOD(instantiate, "name, options", 1, 1), .flags = PFI_METHOD_ADDS,
     .options = {"count", "strategy", "parent", "world", "values", "arguments", "each", "timed"}},
    {PFI_METHOD(destroy, "handle or handles", 1, 1), .options = {"skip_dead", "revivable"}},
    {PFI_METHOD(revive, "handle", 1, 1), .flags = PFI_METHOD_ADDS},
    {PFI_METHOD(set, "handle, key, value or handle, values", 2, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT | PFI_METHOD_NEEDS_VALUE},
    {PFI_METHOD(clone, "handle, options", 1, 1), .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT,
     .options = {"count", "strategy", "parent", "shallow", "values"}},
    {PFI_METHOD(attach, "handle, parent, options", 1, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT, .options = {"keep_global", "before"}},
    {PFI_METHOD(create, "name, options", 0, 1), .flags = PFI_METHOD_ADDS,
     .options = {"parent", "world", "components"}},
    {PFI_METHOD(add_component, "handle, type, fields or handle, components", 2, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT | PFI_METHOD_TAKES_VALUE},
    {PFI_METHOD(remove_component, "handle, type or types", 2, 2), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(rename, "handle, name", 2, 2), .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(set_active, "handle, active", 2, 2), .flags = PFI_METHOD_ON_OBJECT},
    {.run = NULL},
};
