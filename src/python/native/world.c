/* A world's beginning and end, and the calls on it as a whole. */
#include "python/native/native.h"

static bool is_unopened(native_world *self) {
    if (self->world || self->call)
        PyErr_SetString(PyExc_ValueError, "the world is open already");
    return !self->world && !self->call;
}

static PyObject *open_world(PyObject *object, PyObject *arguments) {
    native_world *self = (native_world *)object;
    pf_store *store;
    NATIVE_PARSE("O&", native_take_store, &store);
    if (!is_unopened(self))
        return NULL;
    self->world = pf_world_create(store, &(pf_world_desc){.user = self});
    return self->world ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

NATIVE(clone_into) {
    native_world *twin;
    NATIVE_PARSE("O!", Py_TYPE((PyObject *)world->user), &twin);
    if (!is_unopened(twin))
        return NULL;
    twin->world = pf_world_clone(world, &(pf_world_desc){.user = twin});
    return twin->world ? Py_NewRef(Py_None) : NULL;
}

NATIVE(close) {
    native_world *self = world->user;
    if (self->call->outer)
        return native_done(pf_fail(PF_ERROR_BUSY, "a world cannot be closed from inside a hook"));
    pf_world_destroy(world);
    self->world = NULL;
    Py_RETURN_NONE;
}

static PyObject *is_open(PyObject *self, PyObject *arguments) {
    (void)arguments;
    return PyBool_FromLong(((native_world *)self)->world != NULL);
}

NATIVE(count) {
    return PyLong_FromSize_t(pf_world_count(world));
}

NATIVE(step) {
    float seconds;
    NATIVE_PARSE("f", &seconds);
    return native_done(pf_world_step(world, seconds));
}

NATIVE(merge) {
    return native_done(pf_world_merge(world));
}

NATIVE(roots) {
    size_t count = pf_world_roots(world, NULL, 0);
    PyObject *roots = native_buffer(count, sizeof(pf_object));
    if (roots)
        pf_world_roots(world, native_bytes(roots), count);
    return roots;
}

PyMethodDef native_world_methods[] = {{"_open", open_world, METH_VARARGS, NULL},
                                      {"_is_open", is_open, METH_NOARGS, NULL},
                                      NATIVE_ROW(clone_into),
                                      NATIVE_ROW(close),
                                      NATIVE_ROW(count),
                                      NATIVE_ROW(step),
                                      NATIVE_ROW(merge),
                                      NATIVE_ROW(roots),
                                      {0}};
