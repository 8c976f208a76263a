/* Reading YAML values by their types. */
#include "text/read/reader.h"

#include <stdio.h>

static const char *const members[] = {"x", "y", "z", "w"};

bool pfi_type_lacks_text(const pfi_type *type) {
    switch (type->kind) {
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        return true;
    case PF_KIND_ARRAY:
    case PF_KIND_LIST:
        return pfi_type_lacks_text(type->element);
    case PF_KIND_MAP:
        return pfi_type_lacks_text(type->key) || pfi_type_lacks_text(type->element);
    default:
        return false;
    }
}

static bool is_null_reference(const pfi_yaml *node) {
    return pfi_yaml_null(node) || (node->kind == PFI_YAML_SCALAR && node->text.length == 0);
}

static void write_ref(pfi_yaml_reader *out, pfi_yaml *node) {
    if (is_null_reference(node))
        msgpack_pack_nil(&out->writer.packer);
    else
        pfi_yaml_pack_name(out, node, "a path or null");
}

static void write_component_ref(pfi_yaml_reader *out, pfi_yaml *node) {
    pfi_text name = node->text, path;
    if (is_null_reference(node)) {
        msgpack_pack_nil(&out->writer.packer);
        return;
    }
    /* As a pair, it is how a writer that did not know the field's type has left it. */
    if (node->kind == PFI_YAML_SEQUENCE && node->count == 2) {
        path = node->items[0]->text;
        name = node->items[1]->text;
    } else if (!pfi_path_split(&name, ':', &path)) {
        name.length = 0;
    }
    if (path.length == 0 || name.length == 0) {
        pfi_yaml_expected(out, node, "path:Type, such as Left:Sprite or .:Sprite");
        return;
    }
    const pfi_type *type = pfi_schema_component_named(out->schema, name);
    if (!type) {
        pfi_yaml_blame(out, node);
        return;
    }
    msgpack_pack_array(&out->writer.packer, 2);
    pfi_yaml_pack_text(out, path, node);
    pfi_yaml_pack_text(out, type->name.text, node);
}

static void write_elements(pfi_yaml_reader *out, const pfi_type *element, const pfi_yaml *node) {
    msgpack_pack_array(&out->writer.packer, node->count);
    for (size_t i = 0; i < node->count; i++)
        pfi_yaml_read_value(out, element, node->items[i]);
}

static void write_list(pfi_yaml_reader *out, const pfi_type *element, pfi_yaml *node) {
    if (pfi_yaml_require(out, node, PFI_YAML_SEQUENCE, "a list, such as [a, b]"))
        write_elements(out, element, node);
}

/* A vector or an array, with all its elements. */
static void write_fixed(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node) {
    if (node->kind != PFI_YAML_SEQUENCE) {
        char wanted[PFI_MESSAGE_SIZE / 4];
        snprintf(wanted, sizeof wanted, "a list of %u values in [ ] for %.160s",
                 (unsigned)type->count, type->name.text.data);
        pfi_yaml_expected(out, node, wanted);
        return;
    }
    if (node->count != type->count) {
        bool split = false;
        for (size_t i = 1; i < node->count && node->count > type->count; i++)
            split |= pfi_split_at_decimal_comma(node->items[i - 1], node->items[i]);
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "%s takes %u values, but here are %u%s",
                       type->name.text.data, (unsigned)type->count, (unsigned)node->count,
                       split ? "; " PFI_DECIMAL_COMMA_ADVICE : "");
    }
    write_elements(out, type->element, node);
}

/* Which member of a vector the pair sets; the type's count after a fault. */
static size_t member_of(pfi_yaml_reader *out, const pfi_type *type, const pfi_yaml *node,
                        size_t pair) {
    if (pfi_report_split_number(out, node, pair))
        return type->count;
    return pfi_yaml_keyword(out, pfi_yaml_key(node, pair), members, type->count,
                            type->name.text.data);
}

/* With no value to merge into, the members that a mapping leaves out are the type's defaults. */
static void write_vector(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node) {
    if (node->kind != PFI_YAML_MAPPING) {
        write_fixed(out, type, node);
        return;
    }
    pfi_yaml *given[PFI_COUNT_OF(members) + 1] = {0};
    for (size_t pair = 0; pair < node->count; pair++)
        given[member_of(out, type, node, pair)] = pfi_yaml_value(node, pair);
    msgpack_pack_array(&out->writer.packer, type->count);
    for (size_t i = 0; i < type->count && i < PFI_COUNT_OF(members); i++) {
        if (given[i]) {
            pfi_yaml_read_value(out, type->element, given[i]);
            continue;
        }
        float member = type->id == PF_QUAT && i == 3 ? 1.0F : 0.0F;
        msgpack_pack_float(&out->writer.packer, member);
        if (out->range && pfi_range_check_number(out->range, type->element, member) != PF_OK) {
            pfi_error_context("'%s' is left out", members[i]);
            pfi_yaml_blame(out, node);
        }
    }
}

void pfi_yaml_read_assignment(pfi_yaml_reader *out, pfi_text path, pfi_yaml *key,
                              const pfi_type *type, pfi_yaml *value) {
    if (type->kind != PF_KIND_VECTOR || value->kind != PFI_YAML_MAPPING) {
        pfi_yaml_pack_key(out, path, key);
        pfi_yaml_read_value(out, type, value);
        return;
    }
    /* "position: {x: 1}" is stored as "position.x: 1", which leaves the other members alone. */
    char *longer = pfi_yaml_reader_allocate(out, path.length + 2);
    if (!longer)
        return;
    memcpy(longer, path.data, path.length);
    longer[path.length] = '.';
    for (size_t pair = 0; pair < value->count; pair++) {
        if (member_of(out, type, value, pair) == type->count)
            continue;
        pfi_yaml *member = pfi_yaml_key(value, pair);
        longer[path.length + 1] = member->text.data[0];
        pfi_yaml_pack_key(out, (pfi_text){longer, path.length + 2}, member);
        pfi_yaml_read_value(out, type->element, pfi_yaml_value(value, pair));
    }
}

static void write_any(pfi_yaml_reader *out, pfi_yaml *node, unsigned depth);

/* `depth` counts the containers of an `any` that this one lies in. */
static void write_nested(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node,
                         unsigned depth) {
    if (type->kind == PF_KIND_ANY)
        write_any(out, node, depth);
    else
        pfi_yaml_read_value(out, type, node);
}

/* The path of an `any` that is a reference, or null. "!!str $ref" is a key like any other. */
static pfi_yaml *any_ref_path(const pfi_yaml *node) {
    for (size_t pair = 0; node->kind == PFI_YAML_MAPPING && pair < node->count; pair++) {
        const pfi_yaml *key = pfi_yaml_key(node, pair);
        if (pfi_text_is(key->text, "$ref") && !key->tagged_text)
            return pfi_yaml_value(node, pair);
    }
    return NULL;
}

static bool is_null_key(const pfi_type *type, const pfi_yaml *key) {
    if (type->kind == PF_KIND_REF || type->kind == PF_KIND_COMPONENT_REF)
        return is_null_reference(key);
    const pfi_yaml *path = any_ref_path(key);
    return type->kind == PF_KIND_ANY && (path ? is_null_reference(path) : pfi_yaml_null(key));
}

static void write_entry(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *const *pair,
                        unsigned depth) {
    size_t offset = out->writer.bytes.count, faults = out->faults->count;
    const pf_range *range = out->range;
    out->range = NULL; /* it bounds a map's values only */
    if (is_null_key(type->key, pair[0]))
        PFI_YAML_FAULT(out, pair[0], PF_ERROR_TYPE, "a map's key cannot be null");
    else
        write_nested(out, type->key, pair[0], depth);
    out->range = range;
    if (out->faults->count == faults)
        pfi_yaml_end_key(out, offset, pair[0]);
    write_nested(out, type->element, pair[1], depth);
}

static void write_map(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node, unsigned depth) {
    bool pairs = node->kind == PFI_YAML_SEQUENCE;
    if (!pairs &&
        !pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping, or a list of [key, value]"))
        return;
    pfi_open_map map = pfi_yaml_open_map(out);
    for (size_t i = 0; i < node->count; i++) {
        if (!pairs) {
            if (!pfi_report_split_number(out, node, i))
                write_entry(out, type, &node->items[2 * i], depth);
        } else if (node->items[i]->kind == PFI_YAML_SEQUENCE && node->items[i]->count == 2) {
            write_entry(out, type, node->items[i]->items, depth);
        } else {
            pfi_yaml_expected(out, node->items[i], "a pair, as [key, value]");
        }
    }
    pfi_yaml_close_map(out, map);
}

static size_t string_header_size(size_t length) {
    return length < 32 ? 1 : length <= UINT8_MAX ? 2 : length <= UINT16_MAX ? 3 : 5;
}

static void write_any_ref(pfi_yaml_reader *out, pfi_yaml *node, pfi_yaml *path) {
    if (node->count > 1)
        PFI_YAML_FAULT(out, node, PF_ERROR_FORMAT, "'$ref' can have no other key beside it");
    size_t length = is_null_reference(path) ? 0 : path->text.length;
    msgpack_pack_ext(&out->writer.packer, string_header_size(length) + length, PFI_EXTENSION_REF);
    write_ref(out, path);
}

static void write_any(pfi_yaml_reader *out, pfi_yaml *node, unsigned depth) {
    pfi_yaml *path = any_ref_path(node);
    if (node->kind == PFI_YAML_SCALAR) {
        pfi_yaml_read_untyped(out, node);
    } else if (path) {
        write_any_ref(out, node, path);
    } else if (depth == PFI_MAX_ANY_DEPTH) {
        PFI_YAML_FAULT(out, node, PF_ERROR_LIMIT, "an 'any' nests deeper than the limit of %d",
                       PFI_MAX_ANY_DEPTH);
    } else if (node->kind == PFI_YAML_MAPPING) {
        write_map(out, out->schema->types[PF_ANY]->element, node, depth + 1);
    } else {
        msgpack_pack_array(&out->writer.packer, node->count);
        for (size_t i = 0; i < node->count; i++)
            write_any(out, node->items[i], depth + 1);
    }
}

void pfi_yaml_read_edit(pfi_yaml_reader *out, const pfi_struct_key *key, pfi_yaml *node) {
    const pfi_type *type = key->type;
    bool any = type->kind == PF_KIND_ANY;
    out->range = key->edit == PFI_KEY_REMOVE ? NULL : key->range;
    if (key->edit == PFI_KEY_ASSIGN)
        pfi_yaml_read_value(out, type, node);
    else if (key->edit == PFI_KEY_RESIZE)
        pfi_yaml_read_integer(out, node, false, sizeof(uint32_t));
    else if (key->edit == PFI_KEY_APPEND)
        write_list(out, any ? type : type->element, node);
    else
        write_list(out, any ? type : type->key, node);
}

pfi_text pfi_field_segment(pfi_yaml_reader *out, pfi_text name, pfi_text suffix) {
    char *escaped = pfi_yaml_reader_allocate(out, 2 * name.length + suffix.length);
    if (!escaped)
        return name;
    size_t length = pfi_path_escape(name, escaped);
    memcpy(escaped + length, suffix.data, suffix.length);
    return (pfi_text){escaped, length + suffix.length};
}

static void write_field(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *name,
                        pfi_yaml *value) {
    pfi_struct_key key;
    out->owner = pfi_text_of("");
    if (!pfi_yaml_require(out, name, PFI_YAML_SCALAR, "a field's name"))
        return;
    if (pfi_struct_key_parse(type, name->text, &key) != PF_OK) {
        pfi_yaml_blame(out, name);
        return;
    }
    out->owner = type->name.text;
    out->field = name->text;
    out->range = key.range;
    /* Under its current name, a field that is also given by a former one shows as a duplicate. */
    const pfi_field *field = pfi_type_field(type, name->text);
    pfi_text stored = field ? field->name.text : name->text;
    if (pfi_type_lacks_text(key.type)) {
        pfi_yaml_warn(out, name, "a pointer cannot be set from text; the value is ignored");
    } else if (key.unbuilt) {
        pfi_yaml_warn(out, name,
                      "the program's struct lacks the field, so the value is ignored until the "
                      "program is rebuilt");
    } else if (key.transient) {
        pfi_yaml_warn(out, name, "the field is transient, so the value is ignored");
    } else if (key.edit == PFI_KEY_ASSIGN && !key.in_map) {
        if (field && key.type->kind == PF_KIND_VECTOR && value->kind == PFI_YAML_MAPPING)
            stored = pfi_field_segment(out, stored, pfi_text_of(""));
        pfi_yaml_read_assignment(out, stored, name, key.type, value);
    } else {
        pfi_yaml_pack_key(out, stored, name);
        pfi_yaml_read_edit(out, &key, value);
    }
}

static void write_struct(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node) {
    if (!pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping of fields"))
        return;
    pfi_text owner = out->owner, field = out->field;
    const pf_range *range = out->range;
    pfi_open_map map = pfi_yaml_open_map(out);
    for (size_t pair = 0; pair < node->count; pair++)
        if (!pfi_report_split_number(out, node, pair))
            write_field(out, type, pfi_yaml_key(node, pair), pfi_yaml_value(node, pair));
    out->owner = owner;
    out->field = field;
    out->range = range;
    pfi_yaml_close_map(out, map);
}

void pfi_yaml_read_value(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node) {
    switch (type->kind) {
    case PF_KIND_BOOL:
        pfi_yaml_read_bool(out, node);
        break;
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
        pfi_yaml_read_number(out, node, type);
        break;
    case PF_KIND_VECTOR:
        write_vector(out, type, node);
        break;
    case PF_KIND_ENUM:
        pfi_yaml_read_enum(out, node, type);
        break;
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "a pointer cannot be set from text");
        break;
    case PF_KIND_STRING:
        if (pfi_yaml_require(out, node, PFI_YAML_SCALAR, "text"))
            pfi_yaml_pack_text(out, node->text, node);
        break;
    case PF_KIND_PREFAB:
        if (pfi_yaml_require(out, node, PFI_YAML_SCALAR, "a prefab's name"))
            pfi_yaml_pack_text(out, pfi_yaml_null(node) ? pfi_text_of("") : node->text, node);
        break;
    case PF_KIND_REF:
        write_ref(out, node);
        break;
    case PF_KIND_COMPONENT_REF:
        write_component_ref(out, node);
        break;
    case PF_KIND_STRUCT:
        write_struct(out, type, node);
        break;
    case PF_KIND_ARRAY:
        write_fixed(out, type, node);
        break;
    case PF_KIND_LIST:
        write_list(out, type->element, node);
        break;
    case PF_KIND_MAP:
        write_map(out, type, node, 0);
        break;
    case PF_KIND_ANY:
        write_any(out, node, 0);
        break;
    }
}
