/* The calls on one object: its name, its place in the hierarchy and its set of components. */
#include "python/native/native.h"

/* Takes a live object, and then the other arguments. */
#define PARSE_OBJECT(format, ...)                                                                 \
    NATIVE_PARSE("K" format, __VA_ARGS__);                                                        \
    if (pfi_world_check(world, object) != PF_OK)                                                  \
    return NULL

NATIVE(alive) {
    pf_object object;
    NATIVE_PARSE("K", &object.id);
    return PyBool_FromLong(pf_alive(world, object));
}

NATIVE(name) {
    pf_object object;
    PARSE_OBJECT("", &object.id);
    return PyUnicode_FromString(pf_name(world, object));
}

NATIVE(rename) {
    pf_object object;
    const char *name;
    PARSE_OBJECT("s", &object.id, &name);
    return native_done(pf_rename(world, object, name));
}

NATIVE(active) {
    pf_object object;
    int in_hierarchy;
    PARSE_OBJECT("p", &object.id, &in_hierarchy);
    return PyBool_FromLong((in_hierarchy ? pf_active_in_hierarchy : pf_active)(world, object));
}

NATIVE(set_active) {
    pf_object object;
    int active;
    PARSE_OBJECT("p", &object.id, &active);
    return native_done(pf_set_active(world, object, active));
}

NATIVE(prefab) {
    pf_object object;
    PARSE_OBJECT("", &object.id);
    pf_prefab *prefab = pf_prefab_of(world, object);
    return Py_BuildValue("z", prefab ? pf_prefab_name(prefab) : NULL);
}

NATIVE(parent) {
    pf_object object;
    PARSE_OBJECT("", &object.id);
    return PyLong_FromUnsignedLongLong(pf_parent(world, object).id);
}

NATIVE(below) {
    pf_object object;
    int deep;
    PARSE_OBJECT("p", &object.id, &deep);
    PyObject *found = PyList_New(0);
    for (pf_object at = pf_first_child(world, object); at.id && found;
         at = (deep ? pf_next_in_tree : pf_next_child)(world, object, at))
        native_append(&found, native_handle(at));
    return found;
}

NATIVE(find) {
    pf_object object;
    const char *path;
    PARSE_OBJECT("s", &object.id, &path);
    return native_handle(pf_find(world, object, path));
}

NATIVE(attach) {
    pf_object object, target;
    int before, keep_global;
    PARSE_OBJECT("Kpp", &object.id, &target.id, &before, &keep_global);
    pf_attach_mode mode = keep_global ? PF_ATTACH_KEEP_GLOBAL : PF_ATTACH_KEEP_LOCAL;
    return native_done(target.id
                           ? (before ? pf_attach_before : pf_attach)(world, object, target, mode)
                           : pf_detach(world, object, mode));
}

NATIVE(global_matrix) {
    pf_object object;
    PARSE_OBJECT("", &object.id);
    PyObject *matrix = native_buffer(1, sizeof(pf_matrix));
    return matrix ? native_result(pf_global_matrix(world, object, native_bytes(matrix)), matrix)
                  : NULL;
}

NATIVE(components) {
    pf_object object;
    PARSE_OBJECT("", &object.id);
    size_t count = pf_components_of(world, object, NULL, 0);
    PyObject *room = native_buffer(count, sizeof(pf_type));
    if (!room)
        return NULL;
    pf_type *types = native_bytes(room);
    pf_components_of(world, object, types, count);
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < count; i++)
        native_append(&names,
                      PyUnicode_FromString(world->schema->types[types[i]]->name.text.data));
    Py_DECREF(room);
    return names;
}

NATIVE(set_component) {
    pf_object object;
    const char *name;
    int wanted;
    PARSE_OBJECT("sp", &object.id, &name, &wanted);
    const pfi_type *type =
        pfi_schema_component_named(pfi_world_heap(world)->schema, pfi_text_of(name));
    if (type && wanted)
        return pf_add(world, object, type->id) ? Py_NewRef(Py_None) : NULL;
    return type ? native_done(pf_remove(world, object, type->id)) : NULL;
}

PyMethodDef native_object_methods[] = {NATIVE_ROW(alive),         NATIVE_ROW(name),
                                       NATIVE_ROW(rename),        NATIVE_ROW(active),
                                       NATIVE_ROW(set_active),    NATIVE_ROW(prefab),
                                       NATIVE_ROW(parent),        NATIVE_ROW(below),
                                       NATIVE_ROW(find),          NATIVE_ROW(attach),
                                       NATIVE_ROW(global_matrix), NATIVE_ROW(components),
                                       NATIVE_ROW(set_component), {0}};
