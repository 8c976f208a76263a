/* The walk over a live value that JSON and outlines share. */
#include "text/print/printer.h"

#include "base/base.h"
#include "text/escape/escape.h"
#include "text/print/print.h"
#include "text/values.h"
#include "types/types.h"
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
        if (out->used == sizeof out->buffer)
            flush(out);
        size_t room = sizeof out->buffer - out->used;
        size_t piece = size - done < room ? size - done : room;
        memcpy(out->buffer + out->used, (const char *)bytes + done, piece);
        out->used += piece;
        done += piece;
    }
    return !out->refused;
}

void pfi_print(pfi_printer *out, const char *text) {
    print_bytes(out, text, strlen(text));
}

void pfi_print_natural(pfi_printer *out, uint64_t number) {
    char digits[PFI_NUMBER_SIZE];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    print_bytes(out, digits + start, sizeof digits - start);
}

void pfi_print_escaped(pfi_printer *out, pfi_text text, const char *special) {
    pfi_escape_plain(text, special, (pf_sink){print_bytes, out});
}

void pfi_print_string(pfi_printer *out, pfi_text text) {
    if (out->json) {
        pfi_escape_json(text, (pf_sink){print_bytes, out});
        return;
    }
    pfi_print(out, "\"");
    pfi_print_escaped(out, text, "\"\\");
    pfi_print(out, "\"");
}

void pfi_print_name(pfi_printer *out, const pfi_name *name) {
    if (out->json)
        pfi_print_string(out, name->text);
    else
        pfi_print_escaped(out, name->text, "\\");
}

static const char *comma(const pfi_printer *out) {
    return out->json ? "," : ", ";
}

static const char *colon(const pfi_printer *out) {
    return out->json ? ":" : ": ";
}

static void print_integer(pfi_printer *out, int64_t number) {
    if (number < 0)
        pfi_print(out, "-");
    pfi_print_natural(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

/* As JSON, a whole number gets ".0" in an `any`. So does negative zero, whose sign is lost on a
 * reader that takes "-0" for an integer. */
static void print_float(pfi_printer *out, const pfi_type *type, double number) {
    char text[PFI_NUMBER_SIZE];
    size_t length = type->id == PF_F32 ? pfi_format_float((float)number, text)
                                       : pfi_format_double(number, text);
    if (out->json && !isfinite(number)) {
        pfi_print_string(out, (pfi_text){text, length});
        return;
    }
    pfi_print(out, text);
    bool marked = type->kind == PFI_KIND_ANY || (number == 0 && signbit(number));
    if (out->json && marked && !strpbrk(text, ".e"))
        pfi_print(out, ".0");
}

static void print_number(pfi_printer *out, const pfi_type *type, pf_value number) {
    if (number.kind == PF_VALUE_INT)
        print_integer(out, number.as.integer);
    else if (number.kind == PF_VALUE_UINT)
        pfi_print_natural(out, number.as.natural);
    else
        print_float(out, type, number.as.number);
}

static void print_enum(pfi_printer *out, const pfi_type *type, int32_t number) {
    const pfi_enum_value *value = pfi_type_enum_numbered(type, number);
    if (value)
        pfi_print_name(out, &value->name);
    else
        print_integer(out, number);
}

static void print_value(pfi_printer *out, const pfi_type *type, const void *value);

static void print_elements(pfi_printer *out, const pfi_type *element, const uint8_t *items,
                           size_t count) {
    pfi_print(out, "[");
    for (size_t i = 0; i < count; i++) {
        pfi_print(out, i > 0 ? comma(out) : "");
        print_value(out, element, items + i * element->size);
    }
    pfi_print(out, "]");
}

static void print_list(pfi_printer *out, const pfi_type *element, const pf_list *list) {
    print_elements(out, pfi_tree_element_type(element, list), list->private_items,
                   pf_list_count(list));
}

static void print_map(pfi_printer *out, const pfi_type *declared, const pf_map *map) {
    const pfi_type *type = pfi_tree_map_type(declared, map);
    bool pairs = out->json && !pfi_tree_map_is_object(type->key, map);
    const char *separator = "";
    pfi_print(out, pairs ? "[" : "{");
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry); separator = comma(out)) {
        pfi_print(out, separator);
        pfi_print(out, pairs ? "[" : "");
        print_value(out, type->key, entry.key);
        pfi_print(out, pairs ? comma(out) : colon(out));
        print_value(out, type->element, entry.value);
        pfi_print(out, pairs ? "]" : "");
    }
    pfi_print(out, pairs ? "]" : "}");
}

static void print_any(pfi_printer *out, const pfi_type *type, const pf_any *any) {
    pf_value value = pf_any_get(any);
    switch (pf_any_kind_of(any)) {
    case PF_ANY_NULL:
        pfi_print(out, "null");
        break;
    case PF_ANY_BOOL:
        pfi_print(out, value.as.boolean ? "true" : "false");
        break;
    case PF_ANY_INT:
    case PF_ANY_UINT:
    case PF_ANY_FLOAT:
        print_number(out, type, value);
        break;
    case PF_ANY_STRING:
        pfi_print_string(out, pfi_text_of(value.as.text));
        break;
    case PF_ANY_REF:
        out->print_reference(out->user, value.as.object, NULL);
        break;
    case PF_ANY_LIST:
        print_list(out, type, pf_any_list(any));
        break;
    case PF_ANY_MAP:
        print_map(out, type->element, pf_any_map(any));
        break;
    }
}

static void print_struct(pfi_printer *out, const pfi_type *type, const uint8_t *value) {
    const char *separator = "";
    pfi_print(out, "{");
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (out->json ? pfi_type_lacks_text(field->type) : field->type->kind == PFI_KIND_OPAQUE)
            continue;
        pfi_print(out, separator);
        pfi_print_member(out, &field->name, field->type, value + field->offset);
        separator = comma(out);
    }
    pfi_print(out, "}");
}

static void print_value(pfi_printer *out, const pfi_type *type, const void *value) {
    const pf_component_ref *component = value;
    switch (type->kind) {
    case PFI_KIND_BOOL:
        pfi_print(out, *(const uint8_t *)value ? "true" : "false");
        break;
    case PFI_KIND_INT:
    case PFI_KIND_UINT:
    case PFI_KIND_FLOAT:
        print_number(out, type, pfi_number_read(type, value));
        break;
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        print_elements(out, type->element, value, type->count);
        break;
    case PFI_KIND_ENUM:
        print_enum(out, type, *(const int32_t *)value);
        break;
    case PFI_KIND_POINTER:
        pfi_print(out, !out->json && *(void *const *)value ? "<pointer>" : "null");
        break;
    case PFI_KIND_OPAQUE:
        pfi_print(out, "null");
        break;
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        pfi_print_string(out, pfi_string_view(*(const pf_string *)value));
        break;
    case PFI_KIND_REF:
        out->print_reference(out->user, *(const pf_object *)value, NULL);
        break;
    case PFI_KIND_COMPONENT_REF:
        out->print_reference(out->user, component->object, &component->type);
        break;
    case PFI_KIND_STRUCT:
        print_struct(out, type, value);
        break;
    case PFI_KIND_LIST:
        print_list(out, type->element, value);
        break;
    case PFI_KIND_MAP:
        print_map(out, type, value);
        break;
    case PFI_KIND_ANY:
        print_any(out, type, value);
        break;
    }
}

void pfi_print_member(pfi_printer *out, const pfi_name *name, const pfi_type *type,
                      const void *value) {
    pfi_print_name(out, name);
    pfi_print(out, colon(out));
    print_value(out, type, value);
}

pf_status pfi_print_finish(pfi_printer *out) {
    flush(out);
    if (out->refused)
        return PFI_FAIL(PF_ERROR_IO, "the sink refused the %s", out->json ? "JSON" : "outline");
    return PF_OK;
}

pf_status pfi_print_check(const pf_world *world, const pf_object *roots, size_t count,
                          pf_sink sink) {
    if (!world)
        return PFI_FAIL_NULL("world");
    if (!roots && count > 0)
        return PFI_FAIL_NULL("roots");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    for (size_t i = 0; i < count; i++)
        PFI_TRY(pfi_world_check(world, roots[i]));
    return PF_OK;
}
