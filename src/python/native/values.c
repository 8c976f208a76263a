/* Values between Python and C. The way in is through the decoder that reads a client's values. */
#include "python/native/native.h"

/* No value that a field can hold is deeper. */
#define MAX_DEPTH (PFI_MAX_TYPE_DEPTH + PFI_MAX_ANY_DEPTH + 1)

static pf_status pack_integer(PyObject *given, msgpack_object *packed) {
    int overflow;
    packed->via.i64 = PyLong_AsLongLongAndOverflow(given, &overflow);
    packed->type = packed->via.i64 < 0 && !overflow ? MSGPACK_OBJECT_NEGATIVE_INTEGER
                                                    : MSGPACK_OBJECT_POSITIVE_INTEGER;
    if (overflow)
        packed->via.u64 = PyLong_AsUnsignedLongLong(given);
    if (!PyErr_Occurred())
        return PF_OK;
    PyErr_Clear();
    return PFI_FAIL(PF_ERROR_TYPE, "the integer does not fit in 64 bits");
}

/* A list is an array, a tuple is a map's keys and values in turn, and bytes are a handle that a
 * component's name may follow. The result borrows from `given`. */
static pf_status pack(pfi_arena *arena, PyObject *given, int depth, msgpack_object *packed) {
    bool is_map = PyTuple_Check(given), is_text = PyUnicode_Check(given);
    Py_ssize_t size = is_map || PyList_Check(given) || PyBytes_Check(given) ? Py_SIZE(given) : 0;
    const char *text = is_text ? PyUnicode_AsUTF8AndSize(given, &size) : "";
    if (!text)
        return PF_ERROR_ARGUMENT;
    if (depth > MAX_DEPTH || (size_t)size > PFI_VALUE_BUDGET)
        return PFI_FAIL(PF_ERROR_LIMIT, "the value is too deep or too long");
    if (given == Py_None) {
        *packed = (msgpack_object){.type = MSGPACK_OBJECT_NIL};
    } else if (PyBool_Check(given)) {
        *packed = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = given == Py_True}};
    } else if (PyLong_Check(given)) {
        return pack_integer(given, packed);
    } else if (PyFloat_Check(given)) {
        *packed = (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = PyFloat_AS_DOUBLE(given)}};
    } else if (is_text) {
        *packed = (msgpack_object){MSGPACK_OBJECT_STR, {.str = {(uint32_t)size, text}}};
    } else if (PyBytes_Check(given) && (size_t)size >= sizeof(pf_object)) {
        *packed = (msgpack_object){
            MSGPACK_OBJECT_EXT,
            {.ext = {PFI_EXTENSION_REF, (uint32_t)size, PyBytes_AS_STRING(given)}}};
    } else if (is_map || PyList_Check(given)) {
        msgpack_object *parts = pfi_arena_allocate(arena, (size_t)size + 1, sizeof *parts);
        if (!parts)
            return PF_ERROR_MEMORY;
        for (Py_ssize_t i = 0; i < size; i++)
            PFI_TRY(pack(arena, PySequence_Fast_GET_ITEM(given, i), depth + 1, &parts[i]));
        *packed = is_map
                      ? (msgpack_object){MSGPACK_OBJECT_MAP,
                                         {.map = {(uint32_t)size / 2, (void *)parts}}}
                      : (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {(uint32_t)size, parts}}};
    } else {
        return PFI_FAIL(PF_ERROR_TYPE, "no field holds a %.100s", Py_TYPE(given)->tp_name);
    }
    return PF_OK;
}

static pf_status read_form(void *context, const pfi_type *type, void *value,
                           const msgpack_object *packed, bool *taken) {
    pf_world *world = context;
    bool is_reference = type->kind == PF_KIND_REF || type->kind == PF_KIND_COMPONENT_REF;
    if (type->kind == PF_KIND_POINTER)
        return PFI_FAIL(PF_ERROR_TYPE, "a pointer cannot be set from Python");
    *taken = packed->type == MSGPACK_OBJECT_EXT;
    if (!*taken)
        return is_reference && packed->type != MSGPACK_OBJECT_NIL
                   ? PFI_FAIL(PF_ERROR_TYPE, "expected %s or None",
                              type->kind == PF_KIND_REF ? "an Object" : "a ComponentRef")
                   : PF_OK;
    pf_component_ref target = {0};
    memcpy(&target.object, packed->via.ext.ptr, sizeof target.object);
    pfi_text name = {packed->via.ext.ptr + sizeof target.object,
                     packed->via.ext.size - sizeof target.object};
    if (!name.length)
        return pfi_value_assign(&world->heap, type, value, pf_ref(target.object));
    const pfi_type *component = pfi_schema_component_named(world->schema, name);
    if (!component)
        return pfi_failure();
    target.type = component->id;
    return pfi_value_assign(&world->heap, type, value, pf_data(PF_COMPONENT_REF, &target));
}

pf_status native_decode(pf_world *world, const pfi_type *type, void *value, PyObject *given) {
    size_t budget = PFI_VALUE_BUDGET;
    pfi_decoder decoder = {.heap = &world->heap,
                           .context = world,
                           .strict = true,
                           .budget = &budget,
                           .read_form = read_form};
    pfi_arena arena = {.allocator = world->allocator};
    msgpack_object packed;
    pf_status status = pack(&arena, given, 0, &packed);
    if (status == PF_OK)
        status = pfi_decode(&decoder, type, value, &packed);
    pfi_arena_free(&arena);
    return status;
}

static PyObject *encode_text(pf_string string) {
    pfi_text text = pfi_string_view(string);
    return PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.length);
}

static PyObject *encode_scalar(pf_value value) {
    switch (value.kind) {
    case PF_VALUE_BOOL:
        return PyBool_FromLong(value.as.boolean);
    case PF_VALUE_INT:
        return PyLong_FromLongLong(value.as.integer);
    case PF_VALUE_UINT:
        return PyLong_FromUnsignedLongLong(value.as.natural);
    case PF_VALUE_FLOAT:
        return PyFloat_FromDouble(value.as.number);
    case PF_VALUE_REF:
        return value.as.object.id
                   ? Py_BuildValue("sK", "object", (unsigned long long)value.as.object.id)
                   : Py_NewRef(Py_None);
    default:
        Py_RETURN_NONE;
    }
}

static PyObject *encode_component_ref(pf_world *world, const pf_component_ref *reference) {
    const pfi_type *type = pfi_schema_type(world->schema, reference->type);
    if (!type || !reference->object.id)
        Py_RETURN_NONE;
    return Py_BuildValue("sKs", "component", (unsigned long long)reference->object.id,
                         type->name.text.data);
}

static PyObject *encode_elements(pf_world *world, const pfi_type *element, const uint8_t *items,
                                 size_t count) {
    PyObject *parts = PyList_New(0);
    for (size_t i = 0; parts && i < count; i++)
        native_append(&parts, native_encode(world, element, items + i * element->size, true));
    return parts;
}

static PyObject *encode_list(pf_world *world, const pf_list *list, bool deep) {
    return Py_BuildValue("sN", "list",
                         encode_elements(world, list->private_type, list->private_items,
                                         deep ? list->private_count : 0));
}

static PyObject *encode_map(pf_world *world, const pf_map *map, bool deep) {
    PyObject *parts = PyList_New(0);
    for (pf_map_entry entry = {0}; deep && parts && pf_map_next(map, &entry);) {
        native_append(&parts, native_encode(world, map->private_type->key, entry.key, true));
        native_append(&parts, native_encode(world, map->private_type->element, entry.value, true));
    }
    return Py_BuildValue("sN", "map", parts);
}

static PyObject *encode_struct(pf_world *world, const pfi_type *type, const uint8_t *value,
                               bool deep) {
    PyObject *parts = PyList_New(0);
    for (uint32_t i = 0; deep && parts && i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (field->type->kind == PF_KIND_POINTER)
            continue;
        native_append(&parts, PyUnicode_FromString(field->name.text.data));
        native_append(&parts, native_encode(world, field->type, value + field->offset, true));
    }
    return Py_BuildValue("sN", "struct", parts);
}

static PyObject *encode_any(pf_world *world, const pf_any *any, bool deep) {
    if (pf_any_list(any))
        return encode_list(world, pf_any_list(any), deep);
    if (pf_any_map(any))
        return encode_map(world, pf_any_map(any), deep);
    return pf_any_kind_of(any) == PF_ANY_STRING ? encode_text(any->private_as.string)
                                                : encode_scalar(pf_any_get(any));
}

PyObject *native_encode(pf_world *world, const pfi_type *type, const void *value, bool deep) {
    const pfi_enum_value *named;
    switch (type->kind) {
    case PF_KIND_BOOL:
        return PyBool_FromLong(*(const bool *)value);
    case PF_KIND_ENUM:
        named = pfi_type_enum_numbered(type, *(const int32_t *)value);
        return named ? PyUnicode_FromString(named->name.text.data)
                     : PyLong_FromLong(*(const int32_t *)value);
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
        return encode_scalar(pfi_number_read(type, value));
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return encode_text(*(const pf_string *)value);
    case PF_KIND_REF:
        return encode_scalar(pf_ref(*(const pf_object *)value));
    case PF_KIND_COMPONENT_REF:
        return encode_component_ref(world, value);
    case PF_KIND_ANY:
        return encode_any(world, value, deep);
    case PF_KIND_STRUCT:
        return encode_struct(world, type, value, deep);
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
        return Py_BuildValue("sN", type->kind == PF_KIND_VECTOR ? "vector" : "list",
                             encode_elements(world, type->element, value, deep ? type->count : 0));
    case PF_KIND_LIST:
        return encode_list(world, value, deep);
    case PF_KIND_MAP:
        return encode_map(world, value, deep);
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        break;
    }
    Py_RETURN_NONE;
}
