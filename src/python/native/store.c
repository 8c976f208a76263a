/* A store, as a capsule. */
#include "python/native/native.h"

int native_take_store(PyObject *capsule, void *store) {
    return (*(pf_store **)store = PyCapsule_GetPointer(capsule, NATIVE_STORE)) != NULL;
}

static void free_store(PyObject *capsule) {
    pf_store_destroy(PyCapsule_GetPointer(capsule, NATIVE_STORE));
}

NATIVE(create_store) {
    pf_store *store = pf_store_create(&(pf_store_desc){.log = {native_log, NULL}});
    PyObject *capsule = store ? PyCapsule_New(store, NATIVE_STORE, free_store) : NULL;
    if (!capsule)
        pf_store_destroy(store);
    return capsule;
}

NATIVE(load) {
    pf_store *store;
    const char *path;
    NATIVE_PARSE("O&y", native_take_store, &store, &path);
    return native_done(pf_store_load(store, path));
}

NATIVE(load_pack) {
    pf_store *store;
    const char *bytes;
    Py_ssize_t size;
    NATIVE_PARSE("O&y#", native_take_store, &store, &bytes, &size);
    return native_done(pf_store_load_pack(store, bytes, (size_t)size));
}

NATIVE(unload) {
    pf_store *store;
    const char *path;
    NATIVE_PARSE("O&y", native_take_store, &store, &path);
    return native_done(pf_store_unload(store, path));
}

NATIVE(write_pack) {
    pf_store *store;
    const char *path;
    NATIVE_PARSE("O&y", native_take_store, &store, &path);
    return native_done(pf_store_write_pack_file(store, path, NULL));
}

NATIVE(prefabs) {
    pf_store *store;
    NATIVE_PARSE("O&", native_take_store, &store);
    size_t count = pf_store_prefabs(store, NULL, 0);
    PyObject *room = native_buffer(count, sizeof(pf_prefab *));
    if (!room)
        return NULL;
    pf_prefab **prefabs = native_bytes(room);
    PyObject *names = pf_store_prefabs(store, prefabs, count) == count ? PyList_New(0) : NULL;
    for (size_t i = 0; names && i < count; i++)
        native_append(&names, PyUnicode_FromString(pf_prefab_name(prefabs[i])));
    Py_DECREF(room);
    return names;
}

PyMethodDef native_store_functions[] = {NATIVE_ROW(create_store),
                                        NATIVE_ROW(load),
                                        NATIVE_ROW(load_pack),
                                        NATIVE_ROW(unload),
                                        NATIVE_ROW(write_pack),
                                        NATIVE_ROW(prefabs),
                                        {0}};
