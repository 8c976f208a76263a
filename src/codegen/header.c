/* The text of a generated header: literals, declarations, a struct of ids, and the registration.
 */
#include "codegen/generator.h"

#include "io/io.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define LONGEST_PORTABLE_STRING 4095

typedef struct header_text {
    FILE *stream;
    bool needs_math;       /* it has PF_INFINITY or PF_NAN */
    bool has_long_strings; /* longer than C obliges a compiler to accept */
} header_text;

/* Literals mean the same in C11 and C++17. Octal, because a hexadecimal escape would swallow the
 * digits after it. */
static void put_escaped(FILE *stream, const char *text, const char *special) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr(special, *at))
            fprintf(stream, "\\%03o", *at);
        else
            fputc(*at, stream);
    }
}

/* Question marks could form a trigraph. */
static void put_string(header_text *out, const char *text) {
    out->has_long_strings |= strlen(text) > LONGEST_PORTABLE_STRING;
    fputc('"', out->stream);
    put_escaped(out->stream, text, "\"\\?");
    fputc('"', out->stream);
}

static void put_description(header_text *out, const char *description) {
    fputs(", ", out->stream);
    if (description)
        put_string(out, description);
    else
        fputs("NULL", out->stream);
}

/* Nothing in it can end the comment, start another, or join or reorder lines. */
static void put_comment(FILE *stream, const char *indent, const char *description) {
    if (!description)
        return;
    fprintf(stream, "%s/* ", indent);
    for (const char *at = description; *at; at++) {
        bool reorders =
            at[0] == '\xE2' && ((at[1] == '\x80' && at[2] >= '\xAA' && at[2] <= '\xAE') ||
                                (at[1] == '\x81' && at[2] >= '\xA6' && at[2] <= '\xA9'));
        if (reorders)
            at += 2;
        else if ((unsigned char)*at >= ' ')
            fputc(*at, stream);
        else if (at[1])
            fputc(' ', stream);
        if (at[1] && strchr("*/?", *at) && strchr("*/?", at[1]) && (*at == '?') == (*at == at[1]))
            fputc(' ', stream);
    }
    fputs(" */\n", stream);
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

static void put_value(header_text *out, const pf_type_info *type, const void *value);

/* An array's last zeros go without saying, and there may be millions. */
static void put_elements(header_text *out, const pf_type_info *type, const uint8_t *items) {
    size_t count = type->count, size = type->element->size;
    while (type->kind == PF_KIND_ARRAY && count > 1 && all_zero(items + (count - 1) * size, size))
        count--;
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ", " : "{", out->stream);
        put_value(out, type->element, items + i * size);
    }
    fputc('}', out->stream);
}

static void put_fields(header_text *out, const pf_type_info *type, const uint8_t *value) {
    const char *separator = "{";
    for (const pf_field_info *at = type->fields; at < type->fields + type->field_count; at++) {
        if (at->type->size == 0)
            continue;
        fputs(separator, out->stream);
        put_value(out, at->type, value + at->offset);
        separator = ", ";
    }
    fputc('}', out->stream);
}

/* The initializer of a type that has a size. All but its plain parts are empty. */
static void put_value(header_text *out, const pf_type_info *type, const void *value) {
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

static const char *const built_in_names[] = {
    [PF_TRANSFORM] = "pf_transform",
    [PF_MOTION] = "pf_motion",
    [PF_SPRITE] = "pf_sprite",
    [PF_COLLIDER] = "pf_collider",
    [PF_BOOL] = "bool",
    [PF_I8] = "int8_t",
    [PF_I16] = "int16_t",
    [PF_I32] = "int32_t",
    [PF_I64] = "int64_t",
    [PF_U8] = "uint8_t",
    [PF_U16] = "uint16_t",
    [PF_U32] = "uint32_t",
    [PF_U64] = "uint64_t",
    [PF_F32] = "float",
    [PF_F64] = "double",
    [PF_VEC2] = "pf_vec2",
    [PF_VEC3] = "pf_vec3",
    [PF_VEC4] = "pf_vec4",
    [PF_QUAT] = "pf_quat",
    [PF_STRING] = "pf_string",
    [PF_REF] = "pf_object",
    [PF_COMPONENT_REF] = "pf_component_ref",
    [PF_POINTER] = "void",
    [PF_ANY] = "pf_any",
};

static const char *const flag_names[] = {"0",
                                         "PF_FIELD_KEEP",
                                         "PF_FIELD_TRANSIENT",
                                         "PF_FIELD_KEEP | PF_FIELD_TRANSIENT",
                                         "PF_FIELD_STATE",
                                         "PF_FIELD_KEEP | PF_FIELD_STATE"};

/* <math.h> is the last resort: it declares many short names, such as a type may have. */
static const char special_floats[] = "#ifdef __GNUC__\n"
                                     "#define PF_INFINITY __builtin_inff()\n"
                                     "#define PF_NAN __builtin_nanf(\"\")\n"
                                     "#else\n"
                                     "#include <math.h>\n"
                                     "#define PF_INFINITY INFINITY\n"
                                     "#define PF_NAN NAN\n"
                                     "#endif\n\n";

/* No typedef of the header's own is used, because in C++ a field of that name would hide it. */
static void put_field(header_text *out, const header_names *names, const pf_field_info *field,
                      const char *name) {
    put_comment(out->stream, "    ", field->description);
    const pf_type_info *type = field->type, *base = type;
    while (base->kind == PF_KIND_ARRAY)
        base = base->element;
    const char *c_name = base->kind == PF_KIND_ENUM     ? "int32_t"
                         : base->kind == PF_KIND_LIST   ? "pf_list"
                         : base->kind == PF_KIND_MAP    ? "pf_map"
                         : base->kind == PF_KIND_PREFAB ? "pf_string"
                                                        : NULL;
    bool says_too_little = c_name;
    if (!c_name && base->built_in)
        c_name = built_in_names[base->id];
    fprintf(out->stream, "    %s%s %s%s", c_name ? "" : "struct ",
            c_name ? c_name : names->by_id[base->id]->name,
            base->kind == PF_KIND_POINTER ? "*" : "", name);
    for (const pf_type_info *at = type; at != base; at = at->element)
        fprintf(out->stream, "[%zu]", at->count);
    fputc(';', out->stream);
    if (says_too_little) {
        fputs(" /* ", out->stream);
        put_escaped(out->stream, base->name, "*\\?");
        fputs(" */", out->stream);
    }
    fputc('\n', out->stream);
}

/* C has no empty struct, so a type or a field of no size is registered without one. */
static void declare_struct(header_text *out, const header_names *names, const header_type *type) {
    const pf_type_info *info = type->info;
    if (info->size == 0) {
        fprintf(out->stream, "typedef struct %s %s; /* holds nothing */\n\n", type->name,
                type->name);
        return;
    }
    fprintf(out->stream, "typedef struct %s {\n", type->name);
    for (size_t i = 0; i < info->field_count; i++)
        if (info->fields[i].type->size > 0)
            put_field(out, names, &info->fields[i], type->member_names[i]);
    fprintf(out->stream, "} %s;\n\n", type->name);
}

static void declare_enum(FILE *stream, const header_type *type) {
    fprintf(stream, "typedef int32_t %s;\nenum {\n", type->name);
    for (size_t i = 0; i < type->info->value_count; i++) {
        put_comment(stream, "    ", type->info->values[i].description);
        fprintf(stream, "    %s = %" PRId32 ",\n", type->member_names[i],
                type->info->values[i].value);
    }
    fputs("};\n\n", stream);
}

static void declare_ids(FILE *stream, const header_names *names) {
    fprintf(stream, "/* The id of each type in one store. */\ntypedef struct %s {\n",
            names->ids_name);
    for (size_t i = 0; i < names->count; i++)
        fprintf(stream, "    pf_type %s;\n", names->types[i].id_name);
    fprintf(stream, "%s} %s;\n\n", names->count ? "" : "    pf_type none;\n", names->ids_name);
}

/* `number` is 0 for a type, and counts its members from 1. */
static void define_former_names(header_text *out, const char *const *names, size_t number) {
    if (!*names)
        return;
    fprintf(out->stream, "        static const char *const pf_former_%zu[] = {", number);
    for (; *names; names++) {
        put_string(out, *names);
        fputs(", ", out->stream);
    }
    fputs("NULL};\n", out->stream);
}

static void put_former_names(FILE *stream, const char *const *names, size_t number) {
    if (*names)
        fprintf(stream, "pf_former_%zu", number);
    else
        fputs("NULL", stream);
}

static void open_descriptor(header_text *out, const char *descriptor, const char *name) {
    fprintf(out->stream, "        static const %s pf_desc = {\n            ", descriptor);
    put_string(out, name);
}

static void describe_enum(header_text *out, const pf_type_info *info) {
    for (size_t i = 0; i < info->value_count; i++)
        define_former_names(out, info->values[i].renamed_from, i + 1);
    fputs("        static const pf_enum_value_desc pf_values[] = {\n", out->stream);
    for (size_t i = 0; i < info->value_count; i++) {
        fputs("            {", out->stream);
        put_string(out, info->values[i].name);
        fprintf(out->stream, ", %" PRId32 ", ", info->values[i].value);
        put_former_names(out->stream, info->values[i].renamed_from, i + 1);
        put_description(out, info->values[i].description);
        fputs("},\n", out->stream);
    }
    fputs("        };\n", out->stream);
    open_descriptor(out, "pf_enum_desc", info->name);
    fprintf(out->stream, ", pf_values, %zu, ", info->value_count);
}

static bool is_text(const pf_type_info *type) {
    return type->kind == PF_KIND_STRING || type->kind == PF_KIND_PREFAB;
}

static const void *default_of(const pf_type_info *owner, const pf_field_info *field) {
    return (const char *)owner->defaults + field->offset;
}

static void describe_field(header_text *out, const header_type *type, size_t index) {
    const pf_field_info *field = &type->info->fields[index];
    const char *member = type->member_names[index];
    fputs("            {", out->stream);
    put_string(out, field->name);
    fputs(", ", out->stream);
    put_string(out, field->type->name);
    if (field->type->size > 0)
        fprintf(out->stream, ", offsetof(%s, %s),\n             sizeof(((%s *)0)->%s), ",
                type->name, member, type->name, member);
    else
        fputs(", 0, 0, ", out->stream);
    fprintf(out->stream, "%s, ", flag_names[field->flags]);
    put_former_names(out->stream, field->renamed_from, index + 1);
    fputs(", ", out->stream);
    const pf_string *text = is_text(field->type) ? default_of(type->info, field) : NULL;
    if (text && pf_string_length(*text) > 0)
        put_string(out, pf_string_text(*text));
    else
        fputs("NULL", out->stream);
    put_description(out, field->description);
    const pf_range *range = &field->range;
    fprintf(out->stream, ", {%s, %s, ", range->has_minimum ? "true" : "false",
            range->has_maximum ? "true" : "false");
    put_float(out, range->has_minimum ? range->minimum : 0, false);
    fputs(", ", out->stream);
    put_float(out, range->has_maximum ? range->maximum : 0, false);
    fputs("}},\n", out->stream);
}

static bool has_plain_defaults(const pf_type_info *info) {
    for (const pf_field_info *at = info->fields; at < info->fields + info->field_count; at++) {
        pf_kind kind = at->type->kind;
        bool plain = !is_text(at->type) && kind != PF_KIND_LIST && kind != PF_KIND_MAP &&
                     kind != PF_KIND_ANY;
        if (plain && memcmp(default_of(info, at), at->type->defaults, at->type->size) != 0)
            return true;
    }
    return false;
}

static void define_defaults(header_text *out, const header_type *type) {
    const pf_type_info *info = type->info;
    fprintf(out->stream, "        static const %s pf_defaults = {\n", type->name);
    for (size_t i = 0; i < info->field_count; i++) {
        if (info->fields[i].type->size == 0)
            continue;
        fprintf(out->stream, "            /* %s */ ", type->member_names[i]);
        put_value(out, info->fields[i].type, default_of(info, &info->fields[i]));
        fputs(",\n", out->stream);
    }
    fputs("        };\n", out->stream);
}

/* An alignment of zero is the one that C gives such fields. */
static void describe_struct(header_text *out, const header_type *type) {
    const pf_type_info *info = type->info;
    for (size_t i = 0; i < info->field_count; i++)
        define_former_names(out, info->fields[i].renamed_from, i + 1);
    if (info->field_count > 0) {
        fputs("        static const pf_field_desc pf_fields[] = {\n", out->stream);
        for (size_t i = 0; i < info->field_count; i++)
            describe_field(out, type, i);
        fputs("        };\n", out->stream);
    }
    bool defaults = has_plain_defaults(info);
    if (defaults)
        define_defaults(out, type);
    open_descriptor(out, "pf_struct_desc", info->name);
    if (info->size > 0)
        fprintf(out->stream, ", sizeof(%s)", type->name);
    else
        fputs(", 0", out->stream);
    fprintf(out->stream, ", 0, %s, %zu, %s, ", info->field_count ? "pf_fields" : "NULL",
            info->field_count, defaults ? "&pf_defaults" : "NULL");
}

static void register_type(header_text *out, const header_type *type) {
    bool is_enum = type->info->kind == PF_KIND_ENUM;
    fputs("    {\n", out->stream);
    define_former_names(out, type->info->renamed_from, 0);
    if (is_enum)
        describe_enum(out, type->info);
    else
        describe_struct(out, type);
    put_former_names(out->stream, type->info->renamed_from, 0);
    put_description(out, type->info->description);
    fprintf(out->stream,
            "};\n"
            "        pf_ids->%s = pf_store_register_%s(pf_target, &pf_desc);\n"
            "        if (!pf_ids->%s)\n"
            "            return pf_last_error()->status;\n"
            "    }\n",
            type->id_name, is_enum ? "enum" : "struct", type->id_name);
}

/* Its own names start with pf_, so that they hide no type. */
static void define_function(header_text *out, const header_names *names) {
    fprintf(
        out->stream,
        "/* Registers every type and fills in the ids. Call it before loading. After a\n"
        " * failure, the types that came earlier stay registered, and the other ids are 0. */\n"
        "static inline pf_status %s(pf_store *pf_target, %s *pf_ids) {\n"
        "    static %s pf_none;\n"
        "    if (pf_ids)\n"
        "        *pf_ids = pf_none;\n"
        "    if (!pf_target || !pf_ids)\n"
        "        return pf_fail(PF_ERROR_ARGUMENT, \"the store or the struct of ids is "
        "null\");\n",
        names->function_name, names->ids_name, names->ids_name);
    for (size_t i = 0; i < names->count; i++)
        register_type(out, &names->types[i]);
    fputs("    return PF_OK;\n}\n\n", out->stream);
}

static void put_header(header_text *out, const header_names *names, header_text needs,
                       const char *function) {
    fprintf(out->stream,
            "/* Written by `prefab header`. Edit the types files instead, and run it again. */\n"
            "#ifndef %s\n#define %s\n\n#include <prefab/prefab.h>\n\n%s",
            names->guard, names->guard, needs.needs_math ? special_floats : "");
    for (size_t i = 0; i < names->count; i++) {
        put_comment(out->stream, "", names->types[i].info->description);
        if (names->types[i].info->kind == PF_KIND_ENUM)
            declare_enum(out->stream, &names->types[i]);
        else
            declare_struct(out, names, &names->types[i]);
    }
    declare_ids(out->stream, names);
    if (needs.has_long_strings)
        fputs("#ifdef __GNUC__\n#pragma GCC diagnostic push\n"
              "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n#endif\n\n",
              out->stream);
    fputs(function, out->stream);
    if (needs.has_long_strings)
        fputs("#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n\n", out->stream);
    fputs("#endif\n", out->stream);
}

/* What goes before the function depends on what is in it, so that is written first. */
static pf_status write_header(FILE *stream, const header_names *names) {
    pfi_memory_stream memory;
    bool made = pfi_memory_stream_open(&memory);
    header_text function = {.stream = memory.stream};
    if (made)
        define_function(&function, names);
    made = made && pfi_memory_stream_flush(&memory);
    if (made)
        put_header(&(header_text){.stream = stream}, names, function, memory.text);
    pfi_memory_stream_close(&memory);
    return made ? PF_OK : PFI_FAIL(PF_ERROR_MEMORY, "out of memory");
}

pf_status codegen_write_header(const pf_store *store, const char *prefix, FILE *stream) {
    pf_reflection *reflection = pf_reflection_open(store);
    if (!reflection)
        return pfi_failure();
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    header_names names;
    pf_status status = header_choose_names(&arena, reflection, prefix, &names);
    if (status == PF_OK)
        status = write_header(stream, &names);
    pfi_arena_free(&arena);
    pf_reflection_close(reflection);
    return status;
}
