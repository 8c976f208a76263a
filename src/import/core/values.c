/* Building the values that importers give to fields. */
#include "import/core/job.h"

/* A map with fewer keys, all text, is searched without the index. */
#define FEW_KEYS 16

import_value *import_new(import *job, import_kind kind) {
    import_value *value = import_allocate(job, 1, sizeof *value);
    value->kind = kind;
    return value;
}

import_value *import_bool(import *job, bool boolean) {
    import_value *value = import_new(job, IMPORT_BOOL);
    value->boolean = boolean;
    return value;
}

import_value *import_int(import *job, int64_t integer) {
    import_value *value = import_new(job, IMPORT_INT);
    value->integer = integer;
    return value;
}

import_value *import_float(import *job, double number) {
    import_value *value = import_new(job, IMPORT_FLOAT);
    value->number = number;
    return value;
}

import_value *import_text(import *job, import_kind kind, pfi_text text) {
    import_value *value = import_new(job, kind);
    value->text = import_copy(job, text);
    return value;
}

import_value *import_vector(import *job, const double *numbers, size_t count) {
    import_value *vector = import_new(job, IMPORT_VECTOR);
    for (size_t i = 0; i < count; i++)
        import_append(job, vector, import_float(job, numbers[i]));
    return vector;
}

void import_append(import *job, import_value *list, import_value *item) {
    IMPORT_PUSH(job, list, item ? item : import_new(job, IMPORT_NULL));
}

pfi_text import_field_name(import *job, pfi_text name) {
    return name.length ? import_copy(job, name) : pfi_text_of("(unnamed)");
}

static void **key_slot(import *job, const import_value *map, const import_value *key) {
    pfi_writer_clear(&job->writer);
    import_pack_value(job, key, NULL, 0);
    return import_slot(job, map, (pfi_text){job->writer.bytes.items, job->writer.bytes.count});
}

/* Where the key is, or else the map's count, where the caller must then put it. */
static size_t place_key(import *job, const import_value *map, const import_value *key) {
    if (map->count < FEW_KEYS && key->kind == IMPORT_TEXT) {
        size_t at = 0;
        while (at < map->count && !(map->keys[at]->kind == IMPORT_TEXT &&
                                    pfi_text_equal(map->keys[at]->text, key->text)))
            at++;
        return at;
    }
    for (size_t at = 0; map->count == FEW_KEYS && at < map->count; at++)
        *key_slot(job, map, map->keys[at]) = import_int(job, (int64_t)at);
    void **slot = key_slot(job, map, key);
    if (!*slot)
        *slot = import_int(job, (int64_t)map->count);
    return (size_t)((const import_value *)*slot)->integer;
}

void import_put(import *job, import_value *map, import_value *key, import_value *item) {
    if (key->kind == IMPORT_NULL) {
        import_left_out(job, "entries with a null key: a map cannot hold one", 1);
        return;
    }
    if (key->kind != IMPORT_TEXT)
        map->kind = IMPORT_DICTIONARY;
    else if (map->kind == IMPORT_RECORD && key->text.length == 0)
        key = import_text(job, IMPORT_TEXT, import_field_name(job, key->text));
    size_t at = place_key(job, map, key);
    if (at < map->count) {
        import_warn(job, (pfi_place){.file = job->current},
                    "a key%s%.*s%s is repeated, and its last value is used",
                    key->text.length ? ", '" : "", PFI_SHOW(key->text),
                    key->text.length ? "'," : "");
        map->items[at] = item ? item : import_new(job, IMPORT_NULL);
        return;
    }
    size_t capacity = map->capacity;
    import_make_room(job, (void *)&map->keys, map->count, &capacity, sizeof(import_value *));
    map->keys[map->count] = key;
    import_append(job, map, item);
}

void import_put_field(import *job, import_value *record, pfi_text name, import_value *item) {
    import_put(job, record, import_text(job, IMPORT_TEXT, name), item);
}
