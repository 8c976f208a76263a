/* prefab._native, which the package's classes call. prefab/_native.pyi has the signatures.
 *
 * No pointer into a world reaches Python: each call starts from a handle and a path. While a call
 * holds such pointers, no Python code runs but hooks, since the call takes only plain values,
 * keeps the interpreter's lock and pauses the collector. */
#ifndef PFI_NATIVE_H
#define PFI_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "instance/instance.h"

#include <prefab/prefab.h>

/* call.c */

typedef struct native_call {
    PyObject *raised; /* the first exception of the hooks that it has caused */
    bool collecting;  /* the collector was on */
    struct native_call *outer;
} native_call;

/* The base of prefab.World, and the `user` of its pf_world. */
typedef struct native_world {
    PyObject base;
    pf_world *world;   /* null unless it is open */
    native_call *call; /* the innermost */
} native_world;

/* Null with no exception set stands for pf_last_error. A function of the module gets no world. */
typedef PyObject *native_body(pf_world *world, PyObject *arguments);
PyObject *native_run(PyObject *self, PyObject *arguments, native_body *body);
/* Takes the exception that is set, for the call to raise at its end. */
void native_keep_exception(native_call *call);
void native_log(void *user, pf_severity severity, const pf_error *problem);

#define NATIVE(name)                                                                              \
    static native_body name##_body;                                                               \
    static PyObject *name##_entry(PyObject *self, PyObject *arguments) {                          \
        return native_run(self, arguments, name##_body);                                          \
    }                                                                                             \
    static PyObject *name##_body(__attribute__((unused)) pf_world *world,                         \
                                 __attribute__((unused)) PyObject *arguments)
#define NATIVE_ROW(name)                                                                          \
    { "_" #name, name##_entry, METH_VARARGS, NULL }
#define NATIVE_PARSE(...)                                                                         \
    if (!PyArg_ParseTuple(arguments, __VA_ARGS__))                                                \
    return NULL

static inline PyObject *native_done(pf_status status) {
    return status == PF_OK ? Py_NewRef(Py_None) : NULL;
}

static inline PyObject *native_handle(pf_object object) {
    return object.id ? PyLong_FromUnsignedLongLong(object.id) : NULL;
}

/* Room for `count` things. */
static inline PyObject *native_buffer(size_t count, size_t size) {
    return count > (size_t)PY_SSIZE_T_MAX / size
               ? PyErr_NoMemory()
               : PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * size));
}

static inline void *native_bytes(PyObject *buffer) {
    return PyByteArray_AS_STRING(buffer);
}

/* Each takes over its last argument. After a failure, the result or the list is gone. */
static inline PyObject *native_result(pf_status status, PyObject *result) {
    if (status != PF_OK)
        Py_CLEAR(result);
    return result;
}

static inline void native_append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

/* values.c */

/* Reads what _values.to_native made over a live value. */
pf_status native_decode(pf_world *world, const pfi_type *type, void *value, PyObject *given);
/* A scalar as itself, and anything else as a tuple that starts with its sort. With `deep`, that
 * has the parts too: the elements, or names or keys and values in turn. */
PyObject *native_encode(pf_world *world, const pfi_type *type, const void *value, bool deep);

/* store.c */

#define NATIVE_STORE "prefab.Store"
/* For "O&". */
int native_take_store(PyObject *capsule, void *store);

extern PyMethodDef native_store_functions[], native_world_methods[], native_object_methods[],
    native_spawn_methods[], native_field_methods[], native_array_methods[], native_hook_methods[],
    native_state_methods[];

#endif
