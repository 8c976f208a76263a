/* Writing objects as an indented outline. */
#include "base/number.h"
#include "store/store.h"
#include "text/outline_index.h"
#include "text/outline_origins.h"
#include "types/scalar.h"
#include "world/access.h"

#include <inttypes.h>
#include <prefab/containers.h>
#include <prefab/outline.h>
#include <prefab/spawn.h>
#include <stdio.h>

/* Indentation and paths stop growing here, or a deep chain's outline would be quadratic. */
#define MAX_LEVELS 32

typedef struct outline {
    pf_world *world;
    const pfi_heap *heap;
    pf_sink sink;
    pf_status status; /* after a failure, nothing more is written */
    pfi_outline_index index;
    const pfi_outline_row *row;  /* the object that is being written */
    pfi_outline_origins origins; /* with no blueprint, there are none */
    PFI_ARRAY(pf_type) types;
    size_t used;
    char buffer[4096];
} outline;

static void flush(outline *out) {
    if (out->status == PF_OK && out->used > 0 &&
        !out->sink.write(out->sink.user, out->buffer, out->used))
        out->status = PFI_FAIL(PF_ERROR_IO, "the sink refused the outline");
    out->used = 0;
}

static void put_byte(outline *out, char byte) {
    if (out->used == sizeof out->buffer)
        flush(out);
    out->buffer[out->used++] = byte;
}

static void put(outline *out, const char *text) {
    while (*text)
        put_byte(out, *text++);
}

static void put_count(outline *out, const char *before, uint64_t count, const char *after) {
    char digits[PFI_NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    put(out, before);
    put(out, digits);
    put(out, after);
}

/* A backslash goes before each of `special`, and a control character becomes \xNN. */
static void put_escaped(outline *out, pfi_text text, const char *special) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    for (size_t at = 0; at < text.length; at++) {
        size_t control = pfi_text_control(text, at);
        at += control == 2;
        if (control) {
            char escape[sizeof "\\xff"];
            snprintf(escape, sizeof escape, "\\x%02x", bytes[at]);
            put(out, escape);
            continue;
        }
        if (strchr(special, text.data[at]))
            put_byte(out, '\\');
        put_byte(out, text.data[at]);
    }
}

static void put_name(outline *out, const pfi_name *name) {
    put_escaped(out, name->text, "\\");
}

static void put_label(outline *out, const pfi_outline_row *row, const char *special) {
    put_escaped(out, row->name, special);
    if (row->parent && (row->name_shared || row->name.length == 0))
        put_count(out, "[", row->position, "]");
}

/* The last `count` segments of the way down to `row`; at most MAX_LEVELS. */
static void put_descent(outline *out, const pfi_outline_row *row, size_t count) {
    if (count > 1) {
        put_descent(out, row->parent, count - 1);
        put_byte(out, '/');
    }
    if (count > 0)
        put_label(out, row, "/:.$=\\");
}

/* Relative, unless that climbs more than once and the way from the root is shorter. */
static void put_path(outline *out, const pfi_outline_row *target) {
    const pfi_outline_row *from = out->row;
    const pfi_outline_row *to = target;
    size_t up = 0;
    size_t down = 0;
    while (from != to && up + down < MAX_LEVELS) {
        if (from->depth >= to->depth) {
            from = from->parent;
            up++;
        } else {
            to = to->parent;
            down++;
        }
    }
    if (from != to || (up > 1 && target->depth < up + down)) {
        put(out, target->depth > MAX_LEVELS ? ".../" : "/");
        put_descent(out, target, target->depth > MAX_LEVELS ? MAX_LEVELS : target->depth);
    } else if (up + down == 0) {
        put_byte(out, '.');
    } else {
        for (; up > 0; up--)
            put(out, up > 1 || down > 0 ? "../" : "..");
        put_descent(out, target, down);
    }
}

/* False if it has no live target. */
static bool put_reference(outline *out, pf_object object) {
    if (!pf_alive(out->world, object)) {
        put(out, "null");
        return false;
    }
    const pfi_outline_row *target = pfi_outline_index_find(&out->index, object);
    if (target) {
        put_path(out, target);
    } else {
        put(out, "<outside \"");
        put_escaped(out, pfi_text_of(pf_name(out->world, object)), "\"\\");
        put(out, "\">");
    }
    return true;
}

static void put_component_reference(outline *out, const pf_component_ref *reference) {
    const pfi_type *type = pfi_schema_type(out->heap->schema, reference->type);
    if (put_reference(out, reference->object) && type) {
        put_byte(out, ':');
        put_name(out, &type->name);
    }
}

static void put_string(outline *out, pf_string string) {
    put_byte(out, '"');
    put_escaped(out, pfi_string_view(string), "\"\\");
    put_byte(out, '"');
}

static void put_number(outline *out, pf_value number, bool single) {
    char text[PFI_NUMBER_SIZE];
    if (number.kind == PF_VALUE_INT)
        snprintf(text, sizeof text, "%" PRId64, number.as.integer);
    else if (number.kind == PF_VALUE_UINT)
        snprintf(text, sizeof text, "%" PRIu64, number.as.natural);
    else if (single)
        pfi_format_float((float)number.as.number, text);
    else
        pfi_format_double(number.as.number, text);
    put(out, text);
}

static void put_enum(outline *out, const pfi_type *type, int32_t number) {
    const pfi_enum_value *named = pfi_type_enum_numbered(type, number);
    if (named)
        put_name(out, &named->name);
    else
        put_number(out, pf_int(number), false);
}

static void put_value(outline *out, const pfi_type *type, const void *value);

static void put_elements(outline *out, const pfi_type *element, const void *items, size_t count) {
    put_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        put(out, i > 0 ? ", " : "");
        put_value(out, element, (const uint8_t *)items + i * element->size);
    }
    put_byte(out, ']');
}

/* A container knows its own types, unless it is empty. */
static void put_list(outline *out, const pf_list *list) {
    put_elements(out, list->private_type, list->private_items, pf_list_count(list));
}

static void put_map(outline *out, const pf_map *map) {
    put_byte(out, '{');
    const char *separator = "";
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry); separator = ", ") {
        put(out, separator);
        put_value(out, map->private_type->key, entry.key);
        put(out, ": ");
        put_value(out, map->private_type->element, entry.value);
    }
    put_byte(out, '}');
}

static void put_struct(outline *out, const pfi_type *type, const void *value) {
    put_byte(out, '{');
    const char *separator = "";
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (field->type->kind == PFI_KIND_OPAQUE)
            continue;
        put(out, separator);
        put_name(out, &field->name);
        put(out, ": ");
        put_value(out, field->type, (const uint8_t *)value + field->offset);
        separator = ", ";
    }
    put_byte(out, '}');
}

static void put_any(outline *out, const pf_any *any) {
    switch (pf_any_kind_of(any)) {
    case PF_ANY_NULL:
        put(out, "null");
        break;
    case PF_ANY_BOOL:
        put(out, any->private_as.boolean ? "true" : "false");
        break;
    case PF_ANY_INT:
    case PF_ANY_UINT:
    case PF_ANY_FLOAT:
        put_number(out, pf_any_get(any), false);
        break;
    case PF_ANY_STRING:
        put_string(out, any->private_as.string);
        break;
    case PF_ANY_REF:
        put_reference(out, any->private_as.object);
        break;
    case PF_ANY_LIST:
        put_list(out, pf_any_list(any));
        break;
    case PF_ANY_MAP:
        put_map(out, pf_any_map(any));
        break;
    }
}

static void put_value(outline *out, const pfi_type *type, const void *value) {
    switch (type->kind) {
    case PFI_KIND_BOOL:
        put(out, *(const uint8_t *)value ? "true" : "false");
        break;
    case PFI_KIND_INT:
    case PFI_KIND_UINT:
    case PFI_KIND_FLOAT:
        put_number(out, pfi_number_read(type, value), type->size == sizeof(float));
        break;
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        put_elements(out, type->element, value, type->count);
        break;
    case PFI_KIND_ENUM:
        put_enum(out, type, *(const int32_t *)value);
        break;
    case PFI_KIND_POINTER:
        put(out, *(void *const *)value ? "<pointer>" : "null");
        break;
    case PFI_KIND_OPAQUE:
        break;
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        put_string(out, *(const pf_string *)value);
        break;
    case PFI_KIND_REF:
        put_reference(out, *(const pf_object *)value);
        break;
    case PFI_KIND_COMPONENT_REF:
        put_component_reference(out, value);
        break;
    case PFI_KIND_STRUCT:
        put_struct(out, type, value);
        break;
    case PFI_KIND_LIST:
        put_list(out, value);
        break;
    case PFI_KIND_MAP:
        put_map(out, value);
        break;
    case PFI_KIND_ANY:
        put_any(out, value);
        break;
    }
}

static void put_indent(outline *out, size_t levels) {
    for (size_t level = 0; level < levels; level++)
        put(out, "  ");
}

static void put_subject(outline *out, const pf_override *override) {
    const pfi_type *type = pfi_schema_type(out->heap->schema, override->component);
    if (override->kind == PF_OVERRIDE_FIELD)
        put_escaped(out, pfi_text_of(override->field), "");
    else if (type)
        put_name(out, &type->name);
    else
        put(out, override->kind == PF_OVERRIDE_NAME ? "name" : "active");
}

static const char *verb_of(const pf_override *override) {
    return override->kind == PF_OVERRIDE_COMPONENT_ADDED     ? " added by "
           : override->kind == PF_OVERRIDE_COMPONENT_REMOVED ? " removed by "
                                                             : " from ";
}

/* Changes of one sort by one prefab share a line. */
static void put_overrides(outline *out, pf_type component, size_t levels) {
    const pf_override *next = pfi_outline_origins_take(&out->origins, component);
    while (next) {
        const pf_override *first = next;
        put_indent(out, levels);
        for (; next && next->prefab == first->prefab && !strcmp(verb_of(next), verb_of(first));
             next = pfi_outline_origins_take(&out->origins, component)) {
            put(out, next == first ? "# " : ", ");
            put_subject(out, next);
        }
        put(out, verb_of(first));
        /* A pack holds many prefabs, so its name alone says too little. */
        if (!strstr(first->file, ".prefab.")) {
            put_escaped(out, first->prefab->name, "");
            put(out, " in ");
        }
        put_escaped(out, pfi_text_of(first->file), "");
        put_byte(out, '\n');
    }
}

static pf_status put_components(outline *out, pf_object object, size_t levels) {
    size_t count = pf_components_of(out->world, object, NULL, 0);
    PFI_TRY(PFI_RESERVE(out->heap->allocator, &out->types, count));
    pf_components_of(out->world, object, out->types.items, count);
    for (size_t i = 0; i < count; i++) {
        const void *value = pf_get(out->world, object, out->types.items[i]);
        const pfi_type *type = pfi_schema_component(out->heap->schema, out->types.items[i]);
        if (!type)
            return pf_last_error()->status;
        put_indent(out, levels);
        put_name(out, &type->name);
        put(out, ": ");
        put_struct(out, type, value);
        put_byte(out, '\n');
        put_overrides(out, type->id, levels + 1);
    }
    return out->status;
}

static pf_status put_object(outline *out, const pfi_outline_row *row) {
    size_t levels = row->depth < MAX_LEVELS ? row->depth : MAX_LEVELS;
    out->row = row;
    PFI_TRY(pfi_outline_origins_advance(&out->origins));
    put_indent(out, levels);
    put(out, row->parent ? "- " : row->name.length == 0 ? "(unnamed)" : "");
    put_label(out, row, "\\");
    if (row->depth > levels)
        put_count(out, " (depth ", row->depth, ")");
    if (out->origins.base) {
        put(out, row->parent ? " (instance of " : " (variant of ");
        put_escaped(out, out->origins.base->name, "");
        put_byte(out, ')');
    }
    put(out, pf_active(out->world, row->object) ? "\n" : " (inactive)\n");
    put_overrides(out, 0, levels + 1);
    return put_components(out, row->object, levels + 1);
}

static pf_status put_tree(outline *out, pf_object root) {
    pf_status status = pfi_outline_index_build(&out->index, out->world, root);
    for (const pfi_outline_row *row = out->index.root; row && status == PF_OK; row = row->next)
        status = put_object(out, row);
    pfi_outline_index_clear(&out->index);
    return status;
}

/* With a blueprint, the one root is a fresh instance of it. */
static pf_status write_trees(pf_world *world, const pf_object *roots, size_t count,
                             const pf_blueprint *blueprint, pf_sink sink) {
    outline out = {.world = world, .heap = pfi_world_heap(world), .sink = sink};
    out.index.arena.allocator = out.origins.allocator = out.heap->allocator;
    out.origins.blueprint = blueprint;
    for (size_t i = 0; i < count && out.status == PF_OK; i++) {
        put(&out, i > 0 ? "\n" : "");
        out.status = put_tree(&out, roots[i]);
    }
    flush(&out);
    pfi_outline_origins_free(&out.origins);
    PFI_ARRAY_FREE(out.heap->allocator, &out.types);
    return out.status;
}

pf_status pf_write_outline(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    if (!world)
        return PFI_FAIL_NULL("world");
    if (!roots && count > 0)
        return PFI_FAIL_NULL("roots");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    for (size_t i = 0; i < count; i++)
        PFI_TRY(pfi_world_check(world, roots[i]));
    return write_trees(world, roots, count, NULL, sink);
}

/* Another thread's load may come between the spawn and the opening, and then nothing is done. */
static pf_status try_prefab(pf_prefab *prefab, pf_sink sink, bool *done) {
    const pfi_registry *registry = &prefab->store->registry;
    uint_fast64_t epoch = atomic_load(&registry->epoch);
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    pf_world *world = blueprint ? pf_world_create(prefab->store, NULL) : NULL;
    pf_object root;
    pf_status status =
        world ? pf_instantiate_many(world, prefab, 1, &root, NULL) : pf_last_error()->status;
    *done = status != PF_OK || atomic_load(&registry->epoch) == epoch;
    if (world && status == PF_OK && *done)
        status = write_trees(world, &root, 1, blueprint, sink);
    pf_world_destroy(world);
    if (blueprint)
        pf_blueprint_close(blueprint);
    return status;
}

pf_status pf_prefab_write_outline(pf_prefab *prefab, pf_sink sink) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    for (bool done = false; !done;)
        PFI_TRY(try_prefab(prefab, sink, &done));
    return PF_OK;
}
