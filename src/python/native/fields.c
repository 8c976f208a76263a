/* Reading and editing what is at a path: a tuple of a component's name, and then of fields' names,
 * indexes and keys. Unlike a path of text, it can have any key, such as a reference. */
#include "python/native/native.h"

typedef struct place {
    pf_world *world;
    pf_object object;
    PyObject *path;
    pfi_located component;
    pfi_located field; /* the first on the way that is no struct, which an edit marks as set */
    pfi_located at;
} place;

static pf_list *list_at(pfi_located at, const pfi_type **element) {
    *element = at.type->kind == PF_KIND_ANY ? at.type : at.type->element;
    if (at.type->kind == PF_KIND_ANY)
        return pf_any_list(at.value);
    return at.type->kind == PF_KIND_LIST ? at.value : NULL;
}

static pf_map *map_at(pfi_located at, const pfi_type **type) {
    *type = at.type->kind == PF_KIND_ANY ? at.type->element : at.type;
    if (at.type->kind == PF_KIND_ANY)
        return pf_any_map(at.value);
    return at.type->kind == PF_KIND_MAP ? at.value : NULL;
}

static pf_value data_of(const pfi_temporary *made) {
    return pf_data(made->type->id, made->value);
}

/* Reads `given` over a copy of `start`. After a failure there is nothing to drop. */
static pf_status make(pf_world *world, const pfi_type *type, pf_value start, PyObject *given,
                      pfi_temporary *made) {
    PFI_TRY(pfi_temporary_make(&world->heap, type, 0, start, made));
    pf_status status = native_decode(world, type, made->value, given);
    if (status != PF_OK)
        pfi_temporary_drop(&world->heap, made);
    return status;
}

static pf_status step_into_map(place *self, pf_map *map, const pfi_type *type, PyObject *given) {
    pfi_temporary key;
    PFI_TRY(pfi_map_bind(map, type));
    PFI_TRY(make(self->world, type->key, pf_default(), given, &key));
    self->at = (pfi_located){type->element, pfi_map_find(map, key.value), self->at.flags};
    pfi_temporary_drop(&self->world->heap, &key);
    return self->at.value ? PF_OK : PFI_FAIL(PF_ERROR_NOT_FOUND, "the map has no such key");
}

static pf_status step(place *self, PyObject *given) {
    const pfi_type *type;
    pf_map *map = map_at(self->at, &type);
    if (map)
        return step_into_map(self, map, type, given);
    PyObject *text = PyLong_CheckExact(given) ? PyObject_Str(given) : Py_NewRef(given);
    Py_ssize_t size;
    const char *segment = text ? PyUnicode_AsUTF8AndSize(text, &size) : NULL;
    pf_status status = segment ? pfi_field_path_step(&self->at, (pfi_text){segment, (size_t)size})
                               : PF_ERROR_ARGUMENT;
    Py_XDECREF(text);
    return status;
}

/* Follows all but the last `rest` steps of the path. */
static pf_status locate(place *self, Py_ssize_t rest) {
    const char *name = rest >= 0 && PyTuple_GET_SIZE(self->path) > rest
                           ? PyUnicode_AsUTF8(PyTuple_GET_ITEM(self->path, 0))
                           : NULL;
    pfi_field_start start;
    PFI_TRY(pfi_field_start_find(self->world, self->object, name, &start));
    self->component = self->field = self->at = start.component;
    for (Py_ssize_t i = 1; i < PyTuple_GET_SIZE(self->path) - rest; i++) {
        bool in_struct = self->field.type->kind == PF_KIND_STRUCT;
        PFI_TRY(step(self, PyTuple_GET_ITEM(self->path, i)));
        if (in_struct)
            self->field = self->at;
    }
    return PF_OK;
}

NATIVE(get) {
    place self = {.world = world};
    int deep;
    NATIVE_PARSE("KO!p", &self.object.id, &PyTuple_Type, &self.path, &deep);
    return locate(&self, 0) == PF_OK ? native_encode(world, self.at.type, self.at.value, deep)
                                     : NULL;
}

NATIVE(length) {
    place self = {.world = world};
    NATIVE_PARSE("KO!", &self.object.id, &PyTuple_Type, &self.path);
    if (locate(&self, 0) != PF_OK)
        return NULL;
    const pfi_type *type;
    const pf_list *list = list_at(self.at, &type);
    const pf_map *map = map_at(self.at, &type);
    return PyLong_FromSize_t(list ? pf_list_count(list) : map ? pf_map_count(map) : type->count);
}

/* A map's keys, or the names of a struct's fields. */
NATIVE(keys) {
    place self = {.world = world};
    NATIVE_PARSE("KO!", &self.object.id, &PyTuple_Type, &self.path);
    if (locate(&self, 0) != PF_OK)
        return NULL;
    const pfi_type *type;
    const pf_map *map = map_at(self.at, &type);
    PyObject *keys = PyList_New(0);
    for (pf_map_entry entry = {0}; keys && map && pf_map_next(map, &entry);)
        native_append(&keys, native_encode(world, type->key, entry.key, true));
    for (uint32_t i = 0; keys && i < type->field_count; i++)
        if (type->fields[i].type->kind != PF_KIND_POINTER)
            native_append(&keys, PyUnicode_FromString(type->fields[i].name.text.data));
    return keys;
}

static pf_status put(place *self, pf_map *map, const pfi_type *type, PyObject *given_key,
                     PyObject *given) {
    pfi_temporary key, value;
    PFI_TRY(pfi_map_bind(map, type));
    PFI_TRY(make(self->world, type->key, pf_default(), given_key, &key));
    pf_status status = make(self->world, type->element, pf_default(), given, &value);
    if (status == PF_OK) {
        if (!pf_map_put(self->world, map, data_of(&key), data_of(&value)))
            status = pfi_failure();
        pfi_temporary_drop(&self->world->heap, &value);
    }
    pfi_temporary_drop(&self->world->heap, &key);
    return status;
}

/* What a dict leaves out of a struct, a vector or an array stays as it is. */
static pf_status replace(place *self, PyObject *given) {
    pfi_located at = self->at;
    pfi_temporary made;
    PFI_TRY(make(self->world, at.type,
                 PyTuple_Check(given) ? pf_data(at.type->id, at.value) : pf_default(), given,
                 &made));
    if (self->field.type->kind == PF_KIND_STRUCT)
        pfi_touch_part(self->world, self->object, self->component, at, made.value);
    pf_status status = pfi_value_assign(&self->world->heap, at.type, at.value, data_of(&made));
    pfi_temporary_drop(&self->world->heap, &made);
    return status;
}

static pf_status assign(place *self, PyObject *given) {
    Py_ssize_t last = PyTuple_GET_SIZE(self->path) - 1;
    if (last > 0) {
        const pfi_type *type;
        PFI_TRY(locate(self, 1));
        pf_map *map = map_at(self->at, &type);
        if (map)
            return put(self, map, type, PyTuple_GET_ITEM(self->path, last), given);
    }
    PFI_TRY(locate(self, 0));
    return replace(self, given);
}

static pf_status find_list(place *self, pf_list **list, size_t *index) {
    const pfi_type *element;
    if (!(*list = list_at(self->at, &element)))
        return PFI_FAIL(PF_ERROR_TYPE, "%s cannot change its length",
                        self->at.type->name.text.data);
    *index = PyLong_AsSize_t(PyTuple_GET_ITEM(self->path, PyTuple_GET_SIZE(self->path) - 1));
    return PyErr_Occurred() ? PF_ERROR_ARGUMENT : pfi_list_bind(*list, element);
}

static pf_status insert(place *self, PyObject *given) {
    pf_list *list;
    size_t index;
    pfi_temporary made;
    PFI_TRY(locate(self, 1));
    PFI_TRY(find_list(self, &list, &index));
    PFI_TRY(make(self->world, list->private_type, pf_default(), given, &made));
    pf_status status =
        pf_list_insert(self->world, list, index, data_of(&made)) ? PF_OK : pfi_failure();
    pfi_temporary_drop(&self->world->heap, &made);
    return status;
}

static pf_status erase(place *self, PyObject *given) {
    (void)given;
    const pfi_type *type;
    PFI_TRY(locate(self, 1));
    pf_map *map = map_at(self->at, &type);
    if (map) {
        PFI_TRY(locate(self, 0));
        pfi_map_remove(&self->world->heap, map, self->at.value);
        return PF_OK;
    }
    pf_list *list;
    size_t index;
    PFI_TRY(find_list(self, &list, &index));
    return pf_list_remove(self->world, list, index);
}

/* An edit counts as one by pf_field_set does: the value is the game's own, and hooks hear of it.
 */
static PyObject *edit(pf_world *world, PyObject *arguments,
                      pf_status (*change)(place *self, PyObject *given)) {
    place self = {.world = world};
    PyObject *given = NULL;
    NATIVE_PARSE(change == erase ? "KO!" : "KO!O", &self.object.id, &PyTuple_Type, &self.path,
                 &given);
    if (pfi_world_check_unsealed(world) != PF_OK ||
        locate(&self, PyTuple_GET_SIZE(self.path) - 1) != PF_OK ||
        pfi_touches_reserve(world, self.object, self.component.type) != PF_OK ||
        change(&self, given) != PF_OK)
        return NULL;
    if (self.field.type->kind != PF_KIND_STRUCT)
        pfi_touch_part(world, self.object, self.component, self.field, self.field.value);
    pfi_world_changed(world, self.object, self.component.type->id);
    Py_RETURN_NONE;
}

NATIVE(set) {
    return edit(world, arguments, assign);
}

NATIVE(insert) {
    return edit(world, arguments, insert);
}

NATIVE(erase) {
    return edit(world, arguments, erase);
}

PyMethodDef native_field_methods[] = {NATIVE_ROW(get),
                                      NATIVE_ROW(length),
                                      NATIVE_ROW(keys),
                                      NATIVE_ROW(set),
                                      NATIVE_ROW(insert),
                                      NATIVE_ROW(erase),
                                      {0}};
