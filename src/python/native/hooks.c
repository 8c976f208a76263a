/* Hooks, which reach Python as calls of the world's _hear with their set's number. */
#include "python/native/native.h"

static void tell(const pf_hook_event *event, const char *kind) {
    native_world *self = event->world->user;
    native_call *call = self->call;
    if (!call)
        return;
    pfi_saved_error before;
    pfi_error_save(&before);
    if (call->collecting)
        PyGC_Enable();
    PyObject *result =
        PyObject_CallMethod(&self->base, "_hear", "nsKi", (Py_ssize_t)event->user, kind,
                            (unsigned long long)event->object.id, (int)event->cause);
    if (!result)
        native_keep_exception(call);
    Py_XDECREF(result);
    call->collecting = PyGC_Disable();
    pfi_error_restore(&before);
}

static void created(const pf_hook_event *event) {
    tell(event, "create");
}

static void destroyed(const pf_hook_event *event) {
    tell(event, "destroy");
}

static void changed(const pf_hook_event *event) {
    tell(event, "changed");
}

static void active_changed(const pf_hook_event *event, bool active) {
    (void)active;
    tell(event, "active_changed");
}

NATIVE(set_hooks) {
    const char *name;
    Py_ssize_t number;
    int wanted, kinds[4];
    NATIVE_PARSE("snp(pppp)", &name, &number, &wanted, &kinds[0], &kinds[1], &kinds[2], &kinds[3]);
    pf_type type = pf_store_find_type(pf_world_store(world), name);
    pf_hooks hooks = {.create = kinds[0] ? created : NULL,
                      .destroy = kinds[1] ? destroyed : NULL,
                      .changed = kinds[2] ? changed : NULL,
                      .active_changed = kinds[3] ? active_changed : NULL,
                      .user = (void *)number};
    return type ? native_done(
                      (wanted ? pf_world_set_hooks : pf_world_remove_hooks)(world, type, &hooks))
                : NULL;
}

PyMethodDef native_hook_methods[] = {NATIVE_ROW(set_hooks), {0}};
