/* Writing live hierarchies as JSON. */
#include <prefab/text.h>

#include "base/number.h"
#include "text/tree_rules.h"
#include "text/values.h"
#include "types/scalar.h"
#include "world/access.h"

#include <prefab/containers.h>
#include <prefab/hierarchy.h>

#include <math.h>
#include <stdio.h>

#define BUFFER_SIZE 32768

typedef struct json_writer {
    pf_world *world;
    const pf_allocator *allocator;
    pf_sink sink;
    bool refused; /* by the sink */
    char *buffer;
    size_t used;
    pfi_tree_index index;
} json_writer;

static void flush(json_writer *out) {
    if (!out->refused && out->used > 0)
        out->refused = !out->sink.write(out->sink.user, out->buffer, out->used);
    out->used = 0;
}

static void put_bytes(json_writer *out, const char *bytes, size_t size) {
    while (size > BUFFER_SIZE - out->used) {
        size_t part = BUFFER_SIZE - out->used;
        memcpy(out->buffer + out->used, bytes, part);
        out->used = BUFFER_SIZE;
        flush(out);
        bytes += part;
        size -= part;
    }
    memcpy(out->buffer + out->used, bytes, size);
    out->used += size;
}

static void put(json_writer *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

static void put_escape(json_writer *out, char byte) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *found = memchr(special, byte, sizeof special - 1);
    char text[8];
    if (found)
        snprintf(text, sizeof text, "\\%c", letters[found - special]);
    else
        snprintf(text, sizeof text, "\\u%04x", (uint8_t)byte);
    put(out, text);
}

static void put_string(json_writer *out, pfi_text text) {
    size_t start = 0;
    put(out, "\"");
    for (size_t at = 0; at < text.length; at++) {
        size_t control = pfi_text_control(text, at);
        if (!control && text.data[at] != '"' && text.data[at] != '\\')
            continue;
        put_bytes(out, text.data + start, at - start);
        at += control == 2;
        put_escape(out, text.data[at]);
        start = at + 1;
    }
    put_bytes(out, text.data + start, text.length - start);
    put(out, "\"");
}

static void put_natural(json_writer *out, uint64_t number) {
    char digits[PFI_NUMBER_SIZE];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    put_bytes(out, digits + start, sizeof digits - start);
}

static void put_integer(json_writer *out, int64_t number) {
    if (number < 0)
        put(out, "-");
    put_natural(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

/* With `marked`, a whole number gets ".0". So does negative zero, whose sign is lost on a reader
 * that takes "-0" for an integer. */
static void put_float(json_writer *out, double number, bool narrow, bool marked) {
    char text[PFI_NUMBER_SIZE];
    size_t length =
        narrow ? pfi_format_float((float)number, text) : pfi_format_double(number, text);
    if (!isfinite(number)) {
        put_string(out, (pfi_text){text, length});
        return;
    }
    put_bytes(out, text, length);
    if ((marked || (number == 0 && signbit(number))) && !strpbrk(text, ".e"))
        put(out, ".0");
}

static void put_number(json_writer *out, const pfi_type *type, const void *value) {
    pf_value number = pfi_number_read(type, value);
    if (number.kind == PF_VALUE_INT)
        put_integer(out, number.as.integer);
    else if (number.kind == PF_VALUE_UINT)
        put_natural(out, number.as.natural);
    else
        put_float(out, number.as.number, type->size == sizeof(float), false);
}

static void put_enum(json_writer *out, const pfi_type *type, int32_t number) {
    const pfi_enum_value *value = pfi_type_enum_numbered(type, number);
    if (value)
        put_string(out, value->name.text);
    else
        put_integer(out, number);
}

/* `component` is null for a plain reference. */
static void put_reference(json_writer *out, pf_object target, const pf_type *component) {
    size_t position = pfi_tree_position(&out->index, target);
    if (position == PFI_OUTSIDE && !pf_alive(out->world, target)) {
        put(out, "null");
        return;
    }
    put(out, "{\"ref\":");
    if (position != PFI_OUTSIDE)
        put_natural(out, position);
    else
        put(out, "null");
    if (component) {
        const pfi_type *type = pfi_schema_type(out->index.schema, *component);
        put(out, ",\"type\":");
        if (type)
            put_string(out, type->name.text);
        else
            put(out, "null");
    }
    put(out, "}");
}

static void put_value(json_writer *out, const pfi_type *type, const void *value);

static void put_elements(json_writer *out, const pfi_type *element, const uint8_t *items,
                         size_t count) {
    put(out, "[");
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            put(out, ",");
        put_value(out, element, items + i * element->size);
    }
    put(out, "]");
}

static void put_list(json_writer *out, const pfi_type *element, const pf_list *list) {
    size_t count = pf_list_count(list);
    /* A struct copy can leave a list of another type in a field; its own type is the safe one. */
    if (count > 0 && list->private_type->id != element->id)
        element = list->private_type;
    put_elements(out, element, count > 0 ? pf_list_at(list, 0) : NULL, count);
}

static void put_map(json_writer *out, const pfi_type *type, const pf_map *map) {
    if (pf_map_count(map) > 0 && map->private_type->id != type->id)
        type = map->private_type;
    bool as_object = pfi_tree_map_is_object(type->key, map);
    const char *separator = "";
    put(out, as_object ? "{" : "[");
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry); separator = ",") {
        put(out, separator);
        put(out, as_object ? "" : "[");
        put_value(out, type->key, entry.key);
        put(out, as_object ? ":" : ",");
        put_value(out, type->element, entry.value);
        put(out, as_object ? "" : "]");
    }
    put(out, as_object ? "}" : "]");
}

static void put_any(json_writer *out, const pfi_type *type, const pf_any *any) {
    pf_value value = pf_any_get(any);
    switch (pf_any_kind_of(any)) {
    case PF_ANY_NULL:
        put(out, "null");
        break;
    case PF_ANY_BOOL:
        put(out, value.as.boolean ? "true" : "false");
        break;
    case PF_ANY_INT:
        put_integer(out, value.as.integer);
        break;
    case PF_ANY_UINT:
        put_natural(out, value.as.natural);
        break;
    case PF_ANY_FLOAT:
        put_float(out, value.as.number, false, true);
        break;
    case PF_ANY_STRING:
        put_string(out, pfi_text_of(value.as.text));
        break;
    case PF_ANY_REF:
        put_reference(out, value.as.object, NULL);
        break;
    case PF_ANY_LIST:
        put_list(out, type, pf_any_list(any));
        break;
    case PF_ANY_MAP:
        put_map(out, type->element, pf_any_map(any));
        break;
    }
}

static void put_struct(json_writer *out, const pfi_type *type, const uint8_t *value) {
    const char *separator = "";
    put(out, "{");
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (pfi_type_lacks_text(field->type))
            continue;
        put(out, separator);
        put_string(out, field->name.text);
        put(out, ":");
        put_value(out, field->type, value + field->offset);
        separator = ",";
    }
    put(out, "}");
}

static void put_value(json_writer *out, const pfi_type *type, const void *value) {
    const pf_component_ref *component = value;
    switch (type->kind) {
    case PFI_KIND_BOOL:
        put(out, *(const uint8_t *)value ? "true" : "false");
        break;
    case PFI_KIND_INT:
    case PFI_KIND_UINT:
    case PFI_KIND_FLOAT:
        put_number(out, type, value);
        break;
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        put_elements(out, type->element, value, type->count);
        break;
    case PFI_KIND_ENUM:
        put_enum(out, type, *(const int32_t *)value);
        break;
    case PFI_KIND_POINTER:
    case PFI_KIND_OPAQUE:
        put(out, "null");
        break;
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        put_string(out, pfi_string_view(*(const pf_string *)value));
        break;
    case PFI_KIND_REF:
        put_reference(out, *(const pf_object *)value, NULL);
        break;
    case PFI_KIND_COMPONENT_REF:
        put_reference(out, component->object, &component->type);
        break;
    case PFI_KIND_STRUCT:
        put_struct(out, type, value);
        break;
    case PFI_KIND_LIST:
        put_list(out, type->element, value);
        break;
    case PFI_KIND_MAP:
        put_map(out, type, value);
        break;
    case PFI_KIND_ANY:
        put_any(out, type, value);
        break;
    }
}

static void put_components(json_writer *out, pf_object object) {
    size_t count = pfi_tree_components(&out->index, object);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            put(out, ",");
        put_string(out, out->index.types[i]->name.text);
        put(out, ":");
        put_struct(out, out->index.types[i], pf_get(out->world, object, out->index.types[i]->id));
    }
}

/* All of an object up to its children. */
static void open_object(json_writer *out, pf_object object) {
    put(out, "{\"name\":");
    put_string(out, pfi_text_of(pf_name(out->world, object)));
    put(out, pf_active(out->world, object) ? ",\"active\":true" : ",\"active\":false");
    put(out, ",\"components\":{");
    put_components(out, object);
    put(out, "},\"children\":[");
}

/* Closes a childless object and the ancestors that end with it, and gives the next to open. */
static pf_object close_objects(json_writer *out, pf_object root, pf_object object) {
    for (; object.id != 0; object = pf_parent(out->world, object)) {
        put(out, "]}");
        if (object.id == root.id)
            break;
        pf_object sibling = pf_next_sibling(out->world, object);
        if (sibling.id != 0) {
            put(out, ",");
            return sibling;
        }
    }
    return (pf_object){0};
}

static void put_tree(json_writer *out, pf_object root) {
    for (pf_object object = root; object.id != 0 && !out->refused;) {
        open_object(out, object);
        pf_object child = pf_first_child(out->world, object);
        object = child.id != 0 ? child : close_objects(out, root, object);
    }
}

/* All that can fail but the sink comes before the first byte. */
static pf_status write_trees(json_writer *out, pfi_arena *arena, const pf_object *roots,
                             size_t count) {
    PFI_TRY(pfi_tree_index_make(&out->index, out->world, roots, count));
    out->buffer = pfi_arena_allocate(arena, BUFFER_SIZE, 1);
    if (!out->buffer)
        return PF_ERROR_MEMORY;
    put(out, "[");
    for (size_t i = 0; i < count && !out->refused; i++) {
        put(out, i > 0 ? ",\n" : "\n");
        put_tree(out, roots[i]);
    }
    put(out, count > 0 ? "\n]\n" : "]\n");
    flush(out);
    return out->refused ? PFI_FAIL(PF_ERROR_IO, "the sink refused to take the JSON") : PF_OK;
}

pf_status pf_write_json(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    if (!world)
        return PFI_FAIL_NULL("world");
    if (!roots && count > 0)
        return PFI_FAIL_NULL("roots");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    json_writer out = {
        .world = world, .allocator = pfi_world_heap(world)->allocator, .sink = sink};
    pfi_arena arena = {.allocator = out.allocator};
    pf_status status = write_trees(&out, &arena, roots, count);
    pfi_arena_free(&arena);
    pfi_tree_index_free(&out.index);
    return status;
}
