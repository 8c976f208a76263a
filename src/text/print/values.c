/* The walk over a live value, and how each format spells what it finds. */
#include "text/print/printer.h"

#include "text/escape/escape.h"
#include "text/read/read.h"
#include "world/world.h"

#include <math.h>
#include <prefab/containers.h>

static void flush(pfi_printer *out) {
    if (!out->refused && out->used > 0)
        out->refused = !out->sink.write(out->sink.user, out->buffer, out->used);
    out->used = 0;
}

static bool print_bytes(void *printer, const void *bytes, size_t size) {
    pfi_printer *out = printer;
    for (size_t done = 0; done < size;) {
        if (out->used == PFI_PRINT_BUFFER_SIZE)
            flush(out);
        size_t room = PFI_PRINT_BUFFER_SIZE - out->used;
        size_t piece = size - done < room ? size - done : room;
        memcpy(out->buffer + out->used, (const char *)bytes + done, piece);
        out->used += piece;
        done += piece;
    }
    return !out->refused;
}

static void print_byte(pfi_printer *out, char byte) {
    if (out->used == PFI_PRINT_BUFFER_SIZE)
        flush(out);
    out->buffer[out->used++] = byte;
}

void pfi_print(pfi_printer *out, const char *text) {
    print_bytes(out, text, strlen(text));
}

void pfi_print_escaped(pfi_printer *out, pfi_text text, const char *special) {
    pfi_escape_plain(text, special, (pf_sink){print_bytes, out});
}

void pfi_print_open(pfi_printer *out, char bracket, size_t count) {
    if (!out->packed)
        print_byte(out, bracket);
    else if (bracket == '{')
        msgpack_pack_map(PFI_PACKER(out->packed->writer), count);
    else
        msgpack_pack_array(PFI_PACKER(out->packed->writer), count);
}

void pfi_print_punctuation(pfi_printer *out, char mark) {
    if (!out->packed)
        print_byte(out, mark);
    if (out->format == PFI_PRINT_OUTLINE && (mark == ',' || mark == ':'))
        print_byte(out, ' ');
}

static void print_string(pfi_printer *out, pfi_text text) {
    if (out->packed) {
        pfi_write_text(out->packed->writer, text);
    } else if (out->format == PFI_PRINT_JSON) {
        pfi_escape_json(text, (pf_sink){print_bytes, out});
    } else {
        pfi_print(out, "\"");
        pfi_print_escaped(out, text, "\"\\");
        pfi_print(out, "\"");
    }
}

void pfi_print_name(pfi_printer *out, pfi_text name) {
    if (out->format == PFI_PRINT_OUTLINE)
        pfi_print_escaped(out, name, "\\");
    else
        print_string(out, name);
}

void pfi_print_key(pfi_printer *out, pfi_text name, bool first) {
    if (!first)
        pfi_print_punctuation(out, ',');
    pfi_print_name(out, name);
    pfi_print_punctuation(out, ':');
}

static void print_integer(pfi_printer *out, uint64_t magnitude, bool negative) {
    char digits[PFI_NUMBER_SIZE];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude > 0);
    if (negative)
        digits[--start] = '-';
    print_bytes(out, digits + start, sizeof digits - start);
}

/* Most clients have only doubles, to which an f32 of 0.4 would be 0.4000000059604645. So an f32
 * goes as the double that its shortest decimal form stands for. */
static void pack_float(pfi_writer *writer, double number, bool narrow) {
    char text[PFI_NUMBER_SIZE];
    double shortest;
    if (narrow && fabs(number) < 0x1p24 && number == (double)(int32_t)number) {
        msgpack_pack_float(PFI_PACKER(writer), (float)number);
        return;
    }
    if (narrow &&
        pfi_parse_double((pfi_text){text, pfi_format_float((float)number, text)}, &shortest) &&
        (float)shortest == (float)number)
        number = shortest;
    msgpack_pack_double(PFI_PACKER(writer), number);
}

/* As JSON, a whole number gets ".0" in an `any`. So does negative zero, whose sign is lost on a
 * reader that takes "-0" for an integer. */
static void print_float(pfi_printer *out, pf_type type, double number) {
    char text[PFI_NUMBER_SIZE];
    if (out->packed && isfinite(number)) {
        pack_float(out->packed->writer, number, type == PF_F32);
        return;
    }
    size_t length =
        type == PF_F32 ? pfi_format_float((float)number, text) : pfi_format_double(number, text);
    if (!isfinite(number)) {
        pfi_print_name(out, (pfi_text){text, length});
        return;
    }
    pfi_print(out, text);
    bool marked = type == PF_ANY || (number == 0 && signbit(number));
    if (out->format == PFI_PRINT_JSON && marked && !strpbrk(text, ".e"))
        pfi_print(out, ".0");
}

void pfi_print_scalar(pfi_printer *out, pf_value value) {
    bool negative = value.kind == PF_VALUE_INT && value.as.integer < 0;
    if (value.kind == PF_VALUE_FLOAT)
        print_float(out, PF_ANY, value.as.number);
    else if (value.kind == PF_VALUE_TEXT)
        print_string(out, pfi_text_of(value.as.text));
    else if (value.kind == PF_VALUE_REF)
        out->print_reference(out->user, value.as.object, NULL);
    else if (out->packed)
        pfi_write_scalar(out->packed->writer, value);
    else if (value.kind == PF_VALUE_BOOL)
        pfi_print(out, value.as.boolean ? "true" : "false");
    else if (value.kind == PF_VALUE_INT || value.kind == PF_VALUE_UINT)
        print_integer(out, negative ? 0 - value.as.natural : value.as.natural, negative);
    else
        pfi_print(out, "null");
}

static void print_elements(pfi_printer *out, const pfi_type *element, const uint8_t *items,
                           size_t count) {
    pfi_print_open(out, '[', count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            pfi_print_punctuation(out, ',');
        pfi_print_value(out, element, items + i * element->size);
    }
    pfi_print_punctuation(out, ']');
}

/* A container goes by its declared type, since after a reload its own has the former names. But a
 * struct copy can leave a container of any type in a field, and then only its own is safe. */
static void print_list(pfi_printer *out, const pfi_type *element, const pf_list *list) {
    size_t count = pf_list_count(list);
    bool fits = count == 0 || pfi_type_same(list->private_type, element);
    print_elements(out, fits ? element : list->private_type, list->private_items, count);
}

/* A map of `any` keys with one called "ref" could be taken for a reference. */
static bool keys_are_names(const pfi_type *key, const pf_map *map) {
    if (key->kind != PF_KIND_ANY)
        return key->kind == PF_KIND_STRING || key->kind == PF_KIND_PREFAB;
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry);)
        if (pf_any_kind_of(entry.key) != PF_ANY_STRING ||
            pfi_text_is(pfi_text_of(pf_any_get(entry.key).as.text), "ref"))
            return false;
    return true;
}

/* Unless its keys are names, a tree has a map as an array of [key, value]. */
static void print_map(pfi_printer *out, const pfi_type *type, const pf_map *map) {
    size_t count = pf_map_count(map), done = 0;
    if (count > 0 && !pfi_map_type_same(map->private_type, type))
        type = map->private_type;
    bool pairs = out->format != PFI_PRINT_OUTLINE && !keys_are_names(type->key, map);
    pfi_print_open(out, pairs ? '[' : '{', count);
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry); done++) {
        if (done > 0)
            pfi_print_punctuation(out, ',');
        if (pairs)
            pfi_print_open(out, '[', 2);
        pfi_print_value(out, type->key, entry.key);
        pfi_print_punctuation(out, pairs ? ',' : ':');
        pfi_print_value(out, type->element, entry.value);
        if (pairs)
            pfi_print_punctuation(out, ']');
    }
    pfi_print_punctuation(out, pairs ? ']' : '}');
}

static bool shows_field(const pfi_printer *out, const pfi_field *field) {
    return out->format == PFI_PRINT_OUTLINE ? field->type->kind != PF_KIND_OPAQUE
                                            : !pfi_type_lacks_text(field->type);
}

static void print_struct(pfi_printer *out, const pfi_type *type, const uint8_t *value) {
    size_t count = 0, done = 0;
    for (size_t i = 0; out->packed && i < type->field_count; i++)
        count += shows_field(out, &type->fields[i]);
    pfi_print_open(out, '{', count);
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (!shows_field(out, field))
            continue;
        pfi_print_key(out, field->name.text, done++ == 0);
        pfi_print_value(out, field->type, value + field->offset);
    }
    pfi_print_punctuation(out, '}');
}

void pfi_print_value(pfi_printer *out, const pfi_type *type, const void *value) {
    const pf_component_ref *component = value;
    const pfi_enum_value *named;
    if (pfi_print_stopped(out))
        return;
    switch (type->kind) {
    case PF_KIND_BOOL:
        pfi_print_scalar(out, pf_bool(*(const uint8_t *)value != 0));
        break;
    case PF_KIND_INT:
    case PF_KIND_UINT:
        pfi_print_scalar(out, pfi_number_read(type, value));
        break;
    case PF_KIND_FLOAT:
        print_float(out, type->id, pfi_number_read(type, value).as.number);
        break;
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
        print_elements(out, type->element, value, type->count);
        break;
    case PF_KIND_ENUM:
        named = pfi_type_enum_numbered(type, *(const int32_t *)value);
        if (named)
            pfi_print_name(out, named->name.text);
        else
            pfi_print_scalar(out, pf_int(*(const int32_t *)value));
        break;
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        if (out->format == PFI_PRINT_OUTLINE && type->kind == PF_KIND_POINTER &&
            *(void *const *)value)
            pfi_print(out, "<pointer>");
        else
            pfi_print_scalar(out, pf_default());
        break;
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        print_string(out, pfi_string_view(*(const pf_string *)value));
        break;
    case PF_KIND_REF:
        out->print_reference(out->user, *(const pf_object *)value, NULL);
        break;
    case PF_KIND_COMPONENT_REF:
        out->print_reference(out->user, component->object, &component->type);
        break;
    case PF_KIND_STRUCT:
        print_struct(out, type, value);
        break;
    case PF_KIND_LIST:
        print_list(out, type->element, value);
        break;
    case PF_KIND_MAP:
        print_map(out, type, value);
        break;
    case PF_KIND_ANY:
        if (pf_any_list(value))
            print_list(out, type, pf_any_list(value));
        else if (pf_any_map(value))
            print_map(out, type->element, pf_any_map(value));
        else
            pfi_print_scalar(out, pf_any_get(value));
        break;
    }
}

pf_status pfi_print_finish(pfi_printer *out) {
    flush(out);
    if (out->refused)
        return PFI_FAIL(PF_ERROR_IO, "the sink refused the %s",
                        out->format == PFI_PRINT_JSON ? "JSON" : "outline");
    return PF_OK;
}

pf_status pfi_print_check(const pf_world *world, const pf_object *roots, size_t count,
                          pf_sink sink) {
    if (!world)
        return PFI_FAIL_NULL("world");
    PFI_TRY(pfi_world_check_exclusive(world));
    if (!roots && count > 0)
        return PFI_FAIL_NULL("roots");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    for (size_t i = 0; i < count; i++)
        PFI_TRY(pfi_world_check(world, roots[i]));
    return PF_OK;
}
