/* The methods that spawn, set, attach and destroy objects. */
#include "service/calls/calls.h"

#include "world/world.h"

#include <prefab/hierarchy.h>
#include <prefab/spawn.h>
#include <prefab/store.h>

#define SHORT_NAME_SIZE 128
/* How many times the work of the other strategies it takes for a byte. */
#define SERIALIZED_SLOWNESS 8

typedef struct spawn_order {
    pfi_call *call;
    pfi_target parent; /* its world is the spawn's */
    pf_spawn_desc desc;
    size_t count, budget;
    pf_object *roots;
    const msgpack_object *values;
    pfi_saved_error refusal; /* of the values, before the spawn adds to its message */
    bool refused;
} spawn_order;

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
static pf_status take_order(pfi_call *call, spawn_order *order) {
    size_t limit = call->service->limits.objects;
    PFI_TRY(pfi_take_place(call, &order->parent));
    order->call = call;
    order->count = 1;
    order->budget = PFI_VALUE_BUDGET;
    order->values = pfi_option(call, "values");
    if (order->values && order->values->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("values", "a map", order->values);
    PFI_TRY(pfi_option_count(call, "count", &order->count));
    PFI_TRY(take_strategy(call, &order->desc.strategy));
    if (order->desc.strategy == PF_CLONE_SERIALIZED)
        call->service->meter.work_left /= SERIALIZED_SLOWNESS;
    order->desc.parent = order->parent.object;
    if (order->count > limit)
        return PFI_FAIL(PF_ERROR_LIMIT, "the count would pass the world's limit of %zu objects",
                        limit);
    return pfi_reply_handles(call, order->count, &order->roots);
}

static pf_status set_values(void *user, pf_world *world, pf_object root, size_t index) {
    (void)world;
    (void)index;
    spawn_order *order = user;
    pfi_meter *meter = &order->call->service->meter;
    size_t work = meter->work_left;
    pf_status status = pfi_assign_all(order->call, (pfi_target){order->parent.home, root},
                                      &order->values->via.map, &order->budget);
    /* Values have a budget of their own, and most of what they allocate is gone again. */
    meter->work_left = work;
    order->refused = status != PF_OK;
    if (order->refused)
        pfi_error_save(&order->refusal);
    return status;
}

/* With no prefab, it clones `source`. */
static pf_status carry_out(pfi_call *call, spawn_order *order, pf_prefab *prefab,
                           pf_object source) {
    pf_world *world = order->parent.home->world;
    order->desc.prepare = order->values ? set_values : NULL;
    order->desc.user = order;
    size_t own_limit = pfi_world_restrain(call->service, world);
    pf_status status =
        prefab ? pf_instantiate_many(world, prefab, order->count, order->roots, &order->desc)
               : pf_clone_many(world, source, order->count, order->roots, &order->desc);
    world->max_objects = own_limit;
    if (status == PF_OK)
        pfi_write_handles(call->result, order->parent.home, order->roots, order->count);
    return order->refused ? pfi_error_restore(&order->refusal) : status;
}

static PFI_NOINLINE pf_status instantiate_in_general(pfi_call *call) {
    spawn_order order = {0};
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[0], "the prefab's name", &name));
    pf_prefab *prefab = pf_store_find_prefab(call->service->store, name);
    if (!prefab)
        return pfi_failure();
    PFI_TRY(take_order(call, &order));
    return carry_out(call, &order, prefab, (pf_object){0});
}

/* One instance with no options allocates nothing and takes no lock. */
pf_status pfi_method_instantiate(pfi_call *call) {
    const msgpack_object *packed = call->arguments[0];
    char name[SHORT_NAME_SIZE];
    if (call->options || packed->type != MSGPACK_OBJECT_STR || packed->via.str.size == 0 ||
        packed->via.str.size >= sizeof name || !pfi_text_valid(pfi_packed_text(packed)))
        return instantiate_in_general(call);
    memcpy(name, packed->via.str.ptr, packed->via.str.size);
    name[packed->via.str.size] = '\0';
    PFI_TRY(pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE));
    const pfi_served_world *home = call->service->worlds.items;
    size_t own_limit = pfi_world_restrain(call->service, home->world);
    pf_object root = pf_instantiate(home->world, name, NULL);
    home->world->max_objects = own_limit;
    if (!root.id)
        return pfi_failure();
    pfi_write_handles(call->result, home, &root, 1);
    return PF_OK;
}

pf_status pfi_method_clone(pfi_call *call) {
    pfi_target source = {0};
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &source));
    spawn_order order = {.parent.home = source.home};
    PFI_TRY(pfi_option_flag(call, "shallow", &order.desc.shallow));
    PFI_TRY(take_order(call, &order));
    return carry_out(call, &order, NULL, source.object);
}

pf_status pfi_method_set(pfi_call *call) {
    pfi_target root = {0};
    size_t budget = PFI_VALUE_BUDGET;
    const msgpack_object *what = call->arguments[1];
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &root));
    if (what->type == MSGPACK_OBJECT_MAP)
        return pfi_assign_all(call, root, &what->via.map, &budget);
    if (what->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("what to set", "a key or a map", what);
    msgpack_object_kv pair = {*what, *call->arguments[2]};
    return pfi_assign_all(call, root, &(msgpack_object_map){1, &pair}, &budget);
}

pf_status pfi_method_attach(pfi_call *call) {
    pfi_target moved = {0};
    bool keep_global = false;
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &moved));
    pfi_target parent = {.home = moved.home}, sibling = parent;
    PFI_TRY(pfi_take_target(call, call->arguments[1], "the parent", &parent));
    PFI_TRY(pfi_take_target(call, pfi_option(call, "before"), "the sibling", &sibling));
    PFI_TRY(pfi_option_flag(call, "keep_global", &keep_global));
    pf_world *world = moved.home->world;
    pf_attach_mode mode = keep_global ? PF_ATTACH_KEEP_GLOBAL : PF_ATTACH_KEEP_LOCAL;
    if (!sibling.object.id)
        return parent.object.id ? pf_attach(world, moved.object, parent.object, mode)
                                : pf_detach(world, moved.object, mode);
    if (parent.object.id && pf_parent(world, sibling.object).id != parent.object.id)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the object in 'before' is not a child of the parent");
    return pf_attach_before(world, moved.object, sibling.object, mode);
}

pf_status pfi_method_destroy(pfi_call *call) {
    size_t count;
    const msgpack_object *packed = pfi_one_or_many(call->arguments[0], &count);
    pfi_target single = {0}, *targets = &single;
    if (count > 1)
        targets = pfi_arena_allocate(&call->arena, count, sizeof *targets);
    if (!targets)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        pf_status status = pfi_take_target(call, &packed[i], "the object", &targets[i]);
        if (status != PF_OK && count > 1)
            pfi_error_context("element %zu", i);
        PFI_TRY(status);
    }
    /* One may have gone with an earlier one. */
    for (size_t i = 0; i < count; i++)
        if (pf_alive(targets[i].home->world, targets[i].object))
            PFI_TRY(pf_destroy(targets[i].home->world, targets[i].object));
    return PF_OK;
}
