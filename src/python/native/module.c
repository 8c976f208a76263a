/* The module, and the type that has all the methods of a world. */
#include "python/native/native.h"

/* Outside a call, hooks are silent. */
static void free_world(PyObject *object) {
    pf_world_destroy(((native_world *)object)->world);
    Py_TYPE(object)->tp_free(object);
}

static PyTypeObject world_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "prefab._native.World",
    .tp_basicsize = sizeof(native_world),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = free_world,
};

static bool add_methods(PyMethodDef *method) {
    for (; method->ml_name; method++) {
        PyObject *descriptor = PyDescr_NewMethod(&world_type, method);
        int status = descriptor
                         ? PyDict_SetItemString(world_type.tp_dict, method->ml_name, descriptor)
                         : -1;
        Py_XDECREF(descriptor);
        if (status < 0)
            return false;
    }
    PyType_Modified(&world_type);
    return true;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "prefab._native",
                                     .m_size = -1, .m_methods = native_store_functions};
    PyObject *module = PyModule_Create(&definition);
    if (!module || PyModule_AddStringConstant(module, "VERSION", PF_VERSION) < 0 ||
        PyModule_AddType(module, &world_type) < 0 || !add_methods(native_world_methods) ||
        !add_methods(native_object_methods) || !add_methods(native_spawn_methods) ||
        !add_methods(native_field_methods) || !add_methods(native_array_methods) ||
        !add_methods(native_hook_methods) || !add_methods(native_state_methods))
        Py_CLEAR(module);
    return module;
}
