/* Making and destroying objects. */
#include "python/native/native.h"

NATIVE(create) {
    const char *name;
    pf_object parent;
    NATIVE_PARSE("sK", &name, &parent.id);
    return native_handle(pf_create(world, name, parent));
}

/* A name, whether there is a list with a value for each copy, and that list or the one value. */
static pf_status add_argument(pf_world *world, pfi_argument_list *list, PyObject *argument,
                              Py_ssize_t count) {
    const char *name;
    int each;
    PyObject *given;
    if (!PyArg_ParseTuple(argument, "spO", &name, &each, &given))
        return PF_ERROR_ARGUMENT;
    if (each && (!PyList_Check(given) || PyList_GET_SIZE(given) != count))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the argument '%.200s' needs %zu values, one for each",
                        name, (size_t)count);
    pfi_located room;
    PFI_TRY(pfi_argument_list_add(list, pfi_text_of(name), each ? (size_t)count : 0, &room));
    for (Py_ssize_t i = 0; i < (each ? count : 1); i++) {
        pf_status status =
            native_decode(world, room.type, (uint8_t *)room.value + (size_t)i * room.type->size,
                          each ? PyList_GET_ITEM(given, i) : given);
        if (status != PF_OK) {
            pfi_error_context("the argument '%.200s'", name);
            return status;
        }
    }
    return PF_OK;
}

static pf_status instantiate(pf_world *world, const char *name, PyObject *given, Py_ssize_t count,
                             pf_object *roots, pf_spawn_desc desc) {
    if (!PyList_GET_SIZE(given))
        return pf_spawn(world, name, (size_t)count, roots, &desc);
    pf_prefab *prefab = pf_store_find_prefab(pf_world_store(world), name);
    if (!prefab)
        return pfi_failure();
    pfi_argument_list list;
    pf_status status = pfi_argument_list_begin(&list, world, prefab);
    for (Py_ssize_t i = 0; status == PF_OK && i < PyList_GET_SIZE(given); i++)
        status = add_argument(world, &list, PyList_GET_ITEM(given, i), count);
    desc.arguments = list.arguments.items;
    desc.argument_count = list.arguments.count;
    if (status == PF_OK)
        status = pf_instantiate_many(world, prefab, (size_t)count, roots, &desc);
    pfi_argument_list_end(&list);
    return status;
}

/* Copies of the prefab with that name, or without one, of an object. */
NATIVE(spawn) {
    const char *name, *transforms;
    pf_object source;
    Py_ssize_t count, size;
    pf_spawn_desc desc = {0};
    PyObject *given;
    NATIVE_PARSE("zKnKz#O!", &name, &source.id, &count, &desc.parent.id, &transforms, &size,
                 &PyList_Type, &given);
    if (count < 0)
        return native_done(pf_fail(PF_ERROR_ARGUMENT, "the count is negative"));
    if (transforms && (size_t)size / sizeof(pf_transform) != (size_t)count)
        return native_done(pf_fail(PF_ERROR_ARGUMENT, "there must be a position for each"));
    desc.transforms = (const void *)transforms;
    PyObject *roots = native_buffer((size_t)count, sizeof(pf_object));
    if (!roots)
        return NULL;
    return native_result(
        name ? instantiate(world, name, given, count, native_bytes(roots), desc)
             : pf_clone_many(world, source, (size_t)count, native_bytes(roots), &desc),
        roots);
}

NATIVE(destroy) {
    pf_object object;
    NATIVE_PARSE("K", &object.id);
    return native_done(pf_destroy(world, object));
}

NATIVE(destroy_many) {
    const char *objects;
    Py_ssize_t size;
    NATIVE_PARSE("y#", &objects, &size);
    return native_done(
        pf_destroy_many(world, (const void *)objects, (size_t)size / sizeof(pf_object)));
}

PyMethodDef native_spawn_methods[] = {
    NATIVE_ROW(create), NATIVE_ROW(spawn), NATIVE_ROW(destroy), NATIVE_ROW(destroy_many), {0}};
