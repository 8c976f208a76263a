/* Packing imported prefabs in the form that store/source.h describes. */
#include "import/core/job.h"

#include "base/base.h"
#include "codec/codec.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A component_ref in an `any` takes one more level. */
#define DEEPEST (PFI_MAX_ANY_DEPTH - 2)

static void write_word(import *job, const char *word) {
    pfi_write_text(&job->writer, pfi_text_of(word));
}

static void write_type_name(import *job, pfi_text given) {
    const import_type *type = import_find(job, &job->sets.types, given);
    pfi_write_text(&job->writer, type ? type->name : given);
}

static void pack_any_ref(import *job, pfi_text path) {
    pfi_writer body;
    pfi_writer_init(&body, import_allocator());
    pfi_write_text(&body, path);
    msgpack_pack_ext(&job->writer.packer, body.bytes.count, PFI_EXTENSION_REF);
    pfi_write_raw(&job->writer, body.bytes.items, body.bytes.count);
    pfi_writer_free(&body);
}

static void pack_component_ref(import *job, const import_value *value, bool typed) {
    if (typed) {
        msgpack_pack_array(&job->writer.packer, 2);
        pfi_write_text(&job->writer, value->text);
    } else {
        msgpack_pack_map(&job->writer.packer, 2);
        write_word(job, "object");
        pack_any_ref(job, value->text);
        write_word(job, "type");
    }
    write_type_name(job, value->component);
}

static void pack_null(import *job, const pfi_type *type) {
    if (type && type->kind == PFI_KIND_LIST)
        msgpack_pack_array(&job->writer.packer, 0);
    else if (type && (type->kind == PFI_KIND_MAP || type->kind == PFI_KIND_STRUCT))
        msgpack_pack_map(&job->writer.packer, 0);
    else
        msgpack_pack_nil(&job->writer.packer);
}

static const pfi_type *field_type(const pfi_type *type, pfi_text name) {
    const pfi_field *field = pfi_type_field(type, name);
    return field ? field->type : NULL;
}

static void pack_container(import *job, const import_value *value, const pfi_type *type,
                           int depth) {
    bool keyed = value->kind == IMPORT_RECORD || value->kind == IMPORT_DICTIONARY;
    if (depth >= DEEPEST) {
        import_left_out(job, "values that nest deeper than a store allows: they are null", 1);
        msgpack_pack_nil(&job->writer.packer);
        return;
    }
    (keyed ? msgpack_pack_map : msgpack_pack_array)(&job->writer.packer, value->count);
    for (size_t i = 0; i < value->count; i++) {
        const pfi_type *inner = type ? type->element : NULL;
        if (keyed && type && type->kind == PFI_KIND_STRUCT)
            inner = field_type(type, value->keys[i]->text);
        if (keyed)
            import_pack_value(job, value->keys[i], type ? type->key : NULL, depth + 1);
        import_pack_value(job, value->items[i], inner, depth + 1);
    }
}

void import_pack_value(import *job, const import_value *value, const pfi_type *type, int depth) {
    msgpack_packer *packer = &job->writer.packer;
    if (type && type->kind == PFI_KIND_ANY)
        type = NULL;
    switch (value->kind) {
    case IMPORT_NULL:
        pack_null(job, type);
        break;
    case IMPORT_BOOL:
        (value->boolean ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case IMPORT_INT:
        msgpack_pack_int64(packer, value->integer);
        break;
    case IMPORT_UINT:
        msgpack_pack_uint64(packer, (uint64_t)value->integer);
        break;
    case IMPORT_FLOAT:
        if (type && type->id == PF_F32 && fabs(value->number) <= FLT_MAX)
            msgpack_pack_float(packer, (float)value->number);
        else
            msgpack_pack_double(packer, value->number);
        break;
    case IMPORT_REF:
    case IMPORT_TEXT:
    case IMPORT_PREFAB:
        if (value->kind == IMPORT_REF && !type)
            pack_any_ref(job, value->text);
        else
            pfi_write_text(&job->writer, value->text);
        break;
    case IMPORT_COMPONENT_REF:
        pack_component_ref(job, value, type != NULL);
        break;
    default:
        pack_container(job, value, type, depth);
    }
}

/* Writes one step of a key, and moves `type` along it. */
static char *put_step(char *end, import_step step, const pfi_type **type) {
    const pfi_type *from = *type;
    bool in_struct = from && from->kind == PFI_KIND_STRUCT;
    *type = in_struct                            ? field_type(from, step.name)
            : from && from->kind != PFI_KIND_ANY ? from->element
                                                 : NULL;
    if (!step.name.data && from && from->kind == PFI_KIND_VECTOR && step.index < 4)
        return end + snprintf(end, 2, "%c", "xyzw"[step.index]);
    if (!step.name.data)
        return end + snprintf(end, 21, "%zu", step.index);
    /* A backslash keeps a map's key from being taken for an edit. */
    if (!in_struct && (pfi_text_is(step.name, "append") || pfi_text_is(step.name, "resize") ||
                       pfi_text_is(step.name, "remove")))
        *end++ = '\\';
    return end + pfi_path_escape(step.name, end);
}

static pfi_text key_of(import *job, const import_setting *setting, const pfi_type **type) {
    const pfi_type *owner = *type;
    if (setting->length == 1 && !setting->resizes) {
        *type = field_type(owner, setting->path[0].name);
        return setting->path[0].name;
    }
    size_t size = sizeof "\\.resize";
    for (size_t i = 0; i < setting->length; i++)
        size += 2 * setting->path[i].name.length + 22;
    char *room = import_allocate(job, size, 1), *start = room + 1, *end = start;
    for (size_t i = 0; i < setting->length; i++) {
        if (i > 0)
            *end++ = '.';
        end = put_step(end, setting->path[i], type);
    }
    if (setting->resizes)
        end = stpcpy(end, ".resize");
    /* A field that is named as the whole path would win, so the path is spelled another way. */
    if (*start != '\\' && pfi_type_field(owner, (pfi_text){start, (size_t)(end - start)}))
        *--start = '\\';
    return (pfi_text){start, (size_t)(end - start)};
}

/* A list must be resized before one inside it, and set before its elements. */
static int compare_settings(const void *first, const void *second) {
    const import_setting *a = *(const import_setting *const *)first;
    const import_setting *b = *(const import_setting *const *)second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return (a > b) - (a < b);
}

static void pack_component(import *job, const import_component *component,
                           const pfi_schema *schema) {
    pfi_text name = import_type_named(job, component->type)->name;
    const pfi_type *owner = pfi_schema_find(schema, name);
    size_t count = component->settings.count;
    const import_setting **sorted =
        (const import_setting **)import_allocate(job, count, sizeof(import_setting *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &component->settings.items[i];
    qsort((void *)sorted, count, sizeof(import_setting *), compare_settings);
    pfi_write_text(&job->writer, name);
    msgpack_pack_map(&job->writer.packer, count);
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = owner;
        pfi_write_text(&job->writer, key_of(job, sorted[i], &type));
        int depth = sorted[i]->length < DEEPEST ? (int)sorted[i]->length : DEEPEST;
        import_pack_value(job, sorted[i]->value, type, depth);
    }
}

static void pack_key(import *job, pfi_growing_map *map, const char *key) {
    map->count++;
    write_word(job, key);
}

static void pack_text(import *job, pfi_growing_map *map, const char *key, pfi_text text) {
    if (!text.data)
        return;
    pack_key(job, map, key);
    pfi_write_text(&job->writer, pfi_text_valid(text) ? text : import_copy(job, text));
}

static void pack_entry(import *job, const import_entry *entry, const pfi_schema *schema) {
    msgpack_packer *packer = &job->writer.packer;
    pfi_growing_map map = pfi_write_map_begin(&job->writer);
    if (entry->parent) {
        pack_key(job, &map, "parent");
        msgpack_pack_uint64(packer, ((const import_node *)entry->parent)->index);
    }
    pack_text(job, &map, "target", entry->target);
    pack_text(job, &map, "name", entry->name);
    pack_text(job, &map, "id", entry->id);
    pack_text(job, &map, "prefab", entry->prefab);
    pack_text(job, &map, "before", entry->before);
    if (entry->activity != IMPORT_INHERIT) {
        pack_key(job, &map, "active");
        (entry->activity == IMPORT_ACTIVE ? msgpack_pack_true : msgpack_pack_false)(packer);
    }
    if (entry->remove) {
        pack_key(job, &map, "remove");
        msgpack_pack_true(packer);
    }
    if (entry->removed_components.count) {
        pack_key(job, &map, "remove_components");
        msgpack_pack_array(packer, entry->removed_components.count);
        for (size_t i = 0; i < entry->removed_components.count; i++)
            write_type_name(job, entry->removed_components.items[i]);
    }
    if (entry->components.count) {
        pack_key(job, &map, "components");
        msgpack_pack_map(packer, entry->components.count);
        for (size_t i = 0; i < entry->components.count; i++)
            pack_component(job, entry->components.items[i], schema);
    }
    pfi_write_map_end(&job->writer, map);
}

void import_pack_prefab(import *job, const import_prefab *prefab, const pfi_schema *schema) {
    pfi_writer_clear(&job->writer);
    msgpack_pack_map(&job->writer.packer, 1);
    write_word(job, "nodes");
    msgpack_pack_array(&job->writer.packer, prefab->nodes.count);
    for (size_t i = 0; i < prefab->nodes.count; i++)
        pack_entry(job, &prefab->nodes.items[i]->entry, schema);
}
