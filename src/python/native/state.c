/* A world's state: checksums, snapshots and saves. */
#include "python/native/native.h"

#define SNAPSHOT "prefab.Snapshot"

NATIVE(checksum) {
    return PyLong_FromUnsignedLongLong(pf_world_checksum(world));
}

static int take_capsule(PyObject *capsule, void *snapshot) {
    return (*(pf_snapshot **)snapshot = PyCapsule_GetPointer(capsule, SNAPSHOT)) != NULL;
}

static void free_snapshot(PyObject *capsule) {
    pf_snapshot_destroy(PyCapsule_GetPointer(capsule, SNAPSHOT));
}

NATIVE(create_snapshot) {
    pf_snapshot *snapshot = pf_snapshot_create(world);
    PyObject *capsule = snapshot ? PyCapsule_New(snapshot, SNAPSHOT, free_snapshot) : NULL;
    if (!capsule)
        pf_snapshot_destroy(snapshot);
    return capsule;
}

NATIVE(take_snapshot) {
    pf_snapshot *snapshot;
    NATIVE_PARSE("O&", take_capsule, &snapshot);
    return native_done(pf_snapshot_take(snapshot));
}

NATIVE(restore_snapshot) {
    pf_snapshot *snapshot;
    NATIVE_PARSE("O&", take_capsule, &snapshot);
    return native_done(pf_snapshot_restore_into(snapshot, world));
}

static bool collect(void *pieces, const void *bytes, size_t size) {
    native_append(pieces, PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size));
    return *(PyObject **)pieces != NULL;
}

NATIVE(save_pieces) {
    PyObject *pieces = PyList_New(0);
    pf_status status = pf_world_save(world, (pf_sink){collect, &pieces}, NULL);
    return native_result(status, pieces);
}

NATIVE(save_file) {
    const char *path;
    NATIVE_PARSE("y", &path);
    return native_done(pf_world_save_file(world, path, NULL));
}

static PyObject *roots_of(pf_restored *restored) {
    PyObject *roots =
        restored
            ? PyByteArray_FromStringAndSize((const char *)restored->roots,
                                            (Py_ssize_t)(restored->root_count * sizeof(pf_object)))
            : NULL;
    pf_restored_free(restored);
    return roots;
}

NATIVE(load_bytes) {
    const char *bytes;
    Py_ssize_t size;
    NATIVE_PARSE("y#", &bytes, &size);
    return roots_of(pf_world_restore(world, bytes, (size_t)size, NULL));
}

NATIVE(load_file) {
    const char *path;
    NATIVE_PARSE("y", &path);
    return roots_of(pf_world_restore_file(world, path, NULL));
}

PyMethodDef native_state_methods[] = {
    NATIVE_ROW(checksum),         NATIVE_ROW(create_snapshot), NATIVE_ROW(take_snapshot),
    NATIVE_ROW(restore_snapshot), NATIVE_ROW(save_pieces),     NATIVE_ROW(save_file),
    NATIVE_ROW(load_bytes),       NATIVE_ROW(load_file),       {0}};
