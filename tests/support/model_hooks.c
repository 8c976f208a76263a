/* The hooks on the model's lamps, which hold their calls to coming in pairs and in order. */
#include "support/model_state.h"

#include <stdlib.h>

/* Null if the hooks know of no lamp on the object. */
static model_socket *socket_of(const model_host *host, pf_object object) {
    for (size_t i = host->socket_count; i--;)
        if (host->sockets[i].object.id == object.id)
            return &host->sockets[i];
    return NULL;
}

static void add_socket(model_host *host, pf_object object, const model_lamp *lamp,
                       size_t restore) {
    MODEL_REQUIRE(host->model, !socket_of(host, object));
    host->sockets = realloc(host->sockets, (host->socket_count + 1) * sizeof *host->sockets);
    if (!host->sockets)
        abort();
    host->sockets[host->socket_count++] = (model_socket){object, lamp, lamp->number, restore};
}

static model_socket *hear(const pf_hook_event *event) {
    const model_host *host = event->user;
    model_socket *socket = socket_of(host, event->object);
    MODEL_REQUIRE(host->model, socket && socket->lamp == event->component);
    MODEL_REQUIRE(host->model, socket->lamp == pf_get(event->world, event->object, event->type));
    socket->number = socket->lamp->number;
    return socket;
}

static void relight(const pf_hook_event *event) {
    ((model_lamp *)event->component)->lit = pf_active_in_hierarchy(event->world, event->object);
}

static void lamp_created(const pf_hook_event *event) {
    model_host *host = event->user;
    const model_lamp *lamp = event->component;
    size_t restore = event->cause == PF_CAUSE_SNAPSHOT ? host->model->restores : 0;
    add_socket(host, event->object, lamp, restore);
    hear(event);
    if (restore) {
        MODEL_REQUIRE(host->model, !lamp->lit);
        for (pf_object child = pf_first_child(event->world, event->object); child.id;
             child = pf_next_sibling(event->world, child)) {
            const model_socket *below = socket_of(host, child);
            MODEL_REQUIRE(host->model, !below || below->restore != restore);
        }
    }
    relight(event);
}

static void lamp_destroyed(const pf_hook_event *event) {
    model_host *host = event->user;
    model_socket *socket = hear(event);
    *socket = host->sockets[--host->socket_count];
    pf_object parent = pf_parent(event->world, event->object);
    if (event->cause == PF_CAUSE_SNAPSHOT && parent.id &&
        pf_get(event->world, parent, event->type))
        MODEL_REQUIRE(host->model, socket_of(host, parent));
}

/* A restore has to leave `lit` as it is, and only pf_set overwrites it. */
static void lamp_changed(const pf_hook_event *event) {
    hear(event);
    if (event->cause != PF_CAUSE_SNAPSHOT)
        relight(event);
}

static void lamp_switched(const pf_hook_event *event, bool active) {
    const model_host *host = event->user;
    model_lamp *lamp = event->component;
    MODEL_REQUIRE(host->model, socket_of(host, event->object) && lamp->lit != active);
    lamp->lit = active;
}

void model_open_host(model_world *model, model_host *host, pf_world *world) {
    MODEL_REQUIRE(model, world != NULL);
    *host = (model_host){.model = model, .world = world};
    model->host = host;
    model->world = world;
    if (!model->options.hooks)
        return;
    pf_type type = model->types[MODEL_LAMP].id;
    pf_hooks hooks = {.create = lamp_created,
                      .destroy = lamp_destroyed,
                      .changed = lamp_changed,
                      .active_changed = lamp_switched};
    MODEL_REQUIRE(model, pf_world_set_hooks(world, type, &hooks) == PF_OK);
    for (size_t i = 0; i < model->now.live.count; i++) {
        const model_object *object = model->now.live.items[i];
        if (object->values[MODEL_LAMP].present)
            add_socket(host, object->handle, pf_get(world, object->handle, type), 0);
    }
}

void model_close_host(model_host *host) {
    pf_world_destroy(host->world);
    MODEL_REQUIRE(host->model, host->socket_count == 0);
    free(host->sockets);
    *host = (model_host){0};
}

void model_refresh_sockets(model_host *host) {
    for (size_t i = 0; i < host->socket_count; i++)
        host->sockets[i].number = host->sockets[i].lamp->number;
}

void model_compare_sockets(model_world *model, bool numbers) {
    size_t lamps = 0;
    for (size_t i = 0; model->options.hooks && i < model->now.live.count; i++) {
        const model_object *object = model->now.live.items[i];
        const model_value *value = &object->values[MODEL_LAMP];
        if (!value->present)
            continue;
        const model_socket *socket = socket_of(model->host, object->handle);
        MODEL_REQUIRE(model, socket && socket->lamp == value->address);
        MODEL_REQUIRE(model, !numbers || socket->number == value->number);
        lamps++;
    }
    MODEL_REQUIRE(model, model->host->socket_count == lamps);
}
