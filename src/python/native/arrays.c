/* Queries, and their fields as the bytes of arrays. */
#include "python/native/native.h"

static pf_status find_types(pf_world *world, PyObject *names, pf_type *types, Py_ssize_t most) {
    Py_ssize_t count = PyTuple_GET_SIZE(names);
    if (count > most)
        return PFI_FAIL(PF_ERROR_LIMIT, "a query's list takes at most %d types", (int)most);
    if (count < most)
        types[count] = PF_TYPES_END;
    for (Py_ssize_t i = 0; i < count; i++) {
        Py_ssize_t size;
        const char *name = PyUnicode_AsUTF8AndSize(PyTuple_GET_ITEM(names, i), &size);
        if (!name)
            return PF_ERROR_ARGUMENT;
        const pfi_type *type = pfi_schema_component_named(pfi_world_heap(world)->schema,
                                                          (pfi_text){name, (size_t)size});
        if (!type)
            return pfi_failure();
        types[i] = type->id;
    }
    return PF_OK;
}

static pf_status describe(pf_world *world, PyObject *query, pf_query_desc *desc) {
    PyObject *types, *without;
    int inactive;
    if (!PyArg_ParseTuple(query, "O!O!p", &PyTuple_Type, &types, &PyTuple_Type, &without,
                          &inactive))
        return PF_ERROR_ARGUMENT;
    *desc = (pf_query_desc){.include_inactive = inactive};
    PFI_TRY(find_types(world, types, desc->types, PF_QUERY_MAX_TYPES));
    return find_types(world, without, desc->without, PF_QUERY_MAX_FILTERS);
}

static pf_status count_matches(pf_world *world, PyObject *query, pf_query_desc *desc,
                               size_t *count) {
    PFI_TRY(describe(world, query, desc));
    return pf_bulk_objects(world, desc, NULL, 0, count);
}

NATIVE(match_count) {
    PyObject *query;
    NATIVE_PARSE("O", &query);
    pf_query_desc desc;
    size_t count;
    return count_matches(world, query, &desc, &count) == PF_OK ? PyLong_FromSize_t(count) : NULL;
}

NATIVE(matches) {
    PyObject *query;
    NATIVE_PARSE("O", &query);
    pf_query_desc desc;
    size_t count;
    if (count_matches(world, query, &desc, &count) != PF_OK)
        return NULL;
    PyObject *objects = native_buffer(count, sizeof(pf_object));
    return objects
               ? native_result(pf_bulk_objects(world, &desc, native_bytes(objects), count, &count),
                               objects)
               : NULL;
}

/* numpy's letter for the kind of number, its size, and the shape of one object's value. */
static PyObject *layout_of(const pfi_bulk_field *field) {
    static const char letters[] = {
        [PF_KIND_BOOL] = 'b',  [PF_KIND_INT] = 'i',  [PF_KIND_UINT] = 'u',
        [PF_KIND_FLOAT] = 'f', [PF_KIND_ENUM] = 'i', [PF_KIND_REF] = 'u'};
    PyObject *shape = PyList_New(0);
    for (const pfi_type *type = field->type; type != field->element; type = type->element)
        native_append(&shape, PyLong_FromSize_t(type->count));
    return Py_BuildValue("CIN", letters[field->element->kind], field->element->size, shape);
}

NATIVE(layout) {
    const char *path;
    NATIVE_PARSE("s", &path);
    pfi_bulk_field field;
    return pfi_bulk_field_find(world, path, &field) == PF_OK ? layout_of(&field) : NULL;
}

NATIVE(read) {
    PyObject *query;
    const char *path;
    NATIVE_PARSE("Os", &query, &path);
    pf_query_desc desc;
    pfi_bulk_field field;
    size_t count;
    if (count_matches(world, query, &desc, &count) != PF_OK ||
        pfi_bulk_field_find(world, path, &field) != PF_OK)
        return NULL;
    PyObject *values = native_buffer(count, field.type->size);
    if (values)
        values = native_result(
            pf_bulk_read(world, &desc, path, field.type->id, native_bytes(values), count, &count),
            values);
    return values ? Py_BuildValue("NN", values, layout_of(&field)) : NULL;
}

NATIVE(write) {
    PyObject *query;
    const char *path;
    Py_buffer values;
    NATIVE_PARSE("Osy*", &query, &path, &values);
    pf_query_desc desc;
    pfi_bulk_field field;
    pf_status status = describe(world, query, &desc);
    if (status == PF_OK)
        status = pfi_bulk_field_find(world, path, &field);
    if (status == PF_OK)
        status = pf_bulk_write(world, &desc, path, field.type->id, values.buf,
                               (size_t)values.len / field.type->size);
    PyBuffer_Release(&values);
    return native_done(status);
}

PyMethodDef native_array_methods[] = {NATIVE_ROW(match_count), NATIVE_ROW(matches),
                                      NATIVE_ROW(layout),      NATIVE_ROW(read),
                                      NATIVE_ROW(write),       {0}};
