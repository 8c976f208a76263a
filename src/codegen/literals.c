/* Text and values as literals that mean the same in C11 and C++17. */
#include "codegen/generator.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define LONGEST_PORTABLE_STRING 4095

/* Octal, because a hexadecimal escape would swallow the digits after it. */
static void put_escaped(FILE *stream, const char *text, const char *special) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr(special, *at))
            fprintf(stream, "\\%03o", *at);
        else
            fputc(*at, stream);
    }
}

/* Question marks could form a trigraph. */
void header_put_string(header_text *out, const char *text) {
    out->has_long_strings |= strlen(text) > LONGEST_PORTABLE_STRING;
    fputc('"', out->stream);
    put_escaped(out->stream, text, "\"\\?");
    fputc('"', out->stream);
}

void header_put_remark(header_text *out, const char *text) {
    put_escaped(out->stream, text, "*\\?");
}

static void put_float(header_text *out, double number, bool single) {
    if (!isfinite(number)) {
        out->needs_math = true;
        fputs(isnan(number) ? "PF_NAN" : number < 0 ? "-PF_INFINITY" : "PF_INFINITY", out->stream);
        return;
    }
    char text[40];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((single ? (double)strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    fprintf(out->stream, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", single ? "f" : "");
}

static void put_signed(FILE *stream, const void *value, size_t size) {
    int64_t number = size == sizeof(int8_t)    ? *(const int8_t *)value
                     : size == sizeof(int16_t) ? *(const int16_t *)value
                     : size == sizeof(int32_t) ? *(const int32_t *)value
                                               : *(const int64_t *)value;
    /* Its magnitude is no signed literal. */
    if (number == INT64_MIN)
        fputs("INT64_MIN", stream);
    else
        fprintf(stream, "%" PRId64, number);
}

static void put_unsigned(FILE *stream, const void *value, size_t size) {
    uint64_t number = size == sizeof(uint8_t)    ? *(const uint8_t *)value
                      : size == sizeof(uint16_t) ? *(const uint16_t *)value
                      : size == sizeof(uint32_t) ? *(const uint32_t *)value
                                                 : *(const uint64_t *)value;
    fprintf(stream, "%" PRIu64 "U", number);
}

static bool all_zero(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i])
            return false;
    return true;
}

/* An array's last zeros go without saying, and there may be millions. */
static void put_elements(header_text *out, const pf_type_info *type, const uint8_t *items) {
    size_t count = type->count, size = type->element->size;
    while (type->kind == PF_KIND_ARRAY && count > 1 && all_zero(items + (count - 1) * size, size))
        count--;
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ", " : "{", out->stream);
        header_put_value(out, type->element, items + i * size);
    }
    fputc('}', out->stream);
}

static void put_fields(header_text *out, const pf_type_info *type, const uint8_t *value) {
    const char *separator = "{";
    for (const pf_field_info *at = type->fields; at < type->fields + type->field_count; at++) {
        if (at->type->size == 0)
            continue;
        fputs(separator, out->stream);
        header_put_value(out, at->type, value + at->offset);
        separator = ", ";
    }
    fputc('}', out->stream);
}

void header_put_value(header_text *out, const pf_type_info *type, const void *value) {
    switch (type->kind) {
    case PF_KIND_BOOL:
        fputs(*(const bool *)value ? "true" : "false", out->stream);
        break;
    case PF_KIND_INT:
    case PF_KIND_ENUM:
        put_signed(out->stream, value, type->size);
        break;
    case PF_KIND_UINT:
        put_unsigned(out->stream, value, type->size);
        break;
    case PF_KIND_FLOAT:
        if (type->size == sizeof(float))
            put_float(out, *(const float *)value, true);
        else
            put_float(out, *(const double *)value, false);
        break;
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
        put_elements(out, type, value);
        break;
    case PF_KIND_STRUCT:
        put_fields(out, type, value);
        break;
    /* Every member is spelled out, as no shorter form is free of warnings in both languages. */
    case PF_KIND_POINTER:
        fputs("NULL", out->stream);
        break;
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        fputs("{NULL}", out->stream);
        break;
    case PF_KIND_OPAQUE:
    case PF_KIND_REF:
        fputs("{0}", out->stream);
        break;
    case PF_KIND_COMPONENT_REF:
        fputs("{{0}, 0}", out->stream);
        break;
    case PF_KIND_LIST:
    case PF_KIND_MAP:
        fputs("{NULL, NULL, 0, 0, 0, 0}", out->stream);
        break;
    case PF_KIND_ANY:
        fputs("{{false}, 0, 0}", out->stream);
        break;
    }
}
