/* The text of a generated header: declarations, a struct of ids, and the registration. */
#include "codegen/generator.h"

#include <inttypes.h>
#include <stdlib.h>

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
    [PF_PREFAB] = "pf_string",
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
static void put_field(header_text *out, const header_names *names, const pf_type_info *type,
                      const char *name) {
    const pf_type_info *base = type;
    while (base->kind == PF_KIND_ARRAY)
        base = base->element;
    const char *c_name = base->kind == PF_KIND_ENUM   ? "int32_t"
                         : base->kind == PF_KIND_LIST ? "pf_list"
                         : base->kind == PF_KIND_MAP  ? "pf_map"
                                                      : NULL;
    bool says_too_little = c_name || base->kind == PF_KIND_PREFAB;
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
        header_put_remark(out, base->name);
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
            put_field(out, names, info->fields[i].type, type->member_names[i]);
    fprintf(out->stream, "} %s;\n\n", type->name);
}

static void declare_enum(FILE *stream, const header_type *type) {
    fprintf(stream, "typedef int32_t %s;\nenum {\n", type->name);
    for (size_t i = 0; i < type->info->value_count; i++)
        fprintf(stream, "    %s = %" PRId32 ",\n", type->member_names[i],
                type->info->values[i].value);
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
        header_put_string(out, *names);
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
    header_put_string(out, name);
}

static void describe_enum(header_text *out, const pf_type_info *info) {
    for (size_t i = 0; i < info->value_count; i++)
        define_former_names(out, info->values[i].renamed_from, i + 1);
    fputs("        static const pf_enum_value_desc pf_values[] = {\n", out->stream);
    for (size_t i = 0; i < info->value_count; i++) {
        fputs("            {", out->stream);
        header_put_string(out, info->values[i].name);
        fprintf(out->stream, ", %" PRId32 ", ", info->values[i].value);
        put_former_names(out->stream, info->values[i].renamed_from, i + 1);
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
    header_put_string(out, field->name);
    fputs(", ", out->stream);
    header_put_string(out, field->type->name);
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
        header_put_string(out, pf_string_text(*text));
    else
        fputs("NULL", out->stream);
    fputs("},\n", out->stream);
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
        header_put_value(out, info->fields[i].type, default_of(info, &info->fields[i]));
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
    fprintf(out->stream,
            "/* Registers every type and fills in the ids. Call it before loading. After a\n"
            " * failure, the types that came earlier stay registered. */\n"
            "static inline pf_status %s(pf_store *pf_target, %s *pf_ids) {\n"
            "    if (!pf_target || !pf_ids)\n"
            "        return pf_fail(PF_ERROR_ARGUMENT, \"the store or the struct of ids is "
            "null\");\n",
            names->function_name, names->ids_name);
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
    char *text = NULL;
    size_t size = 0;
    header_text function = {.stream = open_memstream(&text, &size)};
    if (function.stream)
        define_function(&function, names);
    bool made = function.stream && !ferror(function.stream);
    made = function.stream && fclose(function.stream) == 0 && made;
    if (made)
        put_header(&(header_text){.stream = stream}, names, function, text);
    free(text);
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
