/* Reading a YAML scalar as the kind that receives it. */
#include "text/read/reader.h"

#include <inttypes.h>

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n';
}

static pfi_text trimmed(pfi_text text) {
    while (text.length > 0 && is_blank(text.data[0]))
        text = (pfi_text){text.data + 1, text.length - 1};
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static void report_no_number(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted) {
    pfi_text text = node->text;
    const char *comma = memchr(text.data, ',', text.length);
    if (comma && comma > text.data && comma[-1] >= '0' && comma[-1] <= '9')
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE,
                       "'%.*s' is not a number, because of its comma; write decimals with a "
                       "point, and thousands with no separator",
                       PFI_SHOW(text));
    else
        pfi_yaml_expected(out, node, wanted);
}

void pfi_yaml_read_bool(pfi_yaml_reader *out, pfi_yaml *node) {
    bool truth;
    if (pfi_parse_flag(trimmed(node->text), &truth))
        pfi_write_flag(&out->writer, truth);
    else
        pfi_yaml_expected(out, node, "true or false");
}

void pfi_yaml_read_integer(pfi_yaml_reader *out, pfi_yaml *node, bool is_signed, uint32_t size) {
    uint64_t highest = pfi_low_bits(size * 8 - is_signed), lowest = is_signed ? highest + 1 : 0;
    char letter = is_signed ? 'i' : 'u';
    pfi_integer integer;
    pfi_integer_reading reading = pfi_yaml_parse_integer(trimmed(node->text), &integer);
    if (reading == PFI_INTEGER_NO_NUMBER)
        report_no_number(out, node, "a whole number");
    else if (reading == PFI_INTEGER_FRACTIONAL)
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE,
                       "'%.*s' is not a whole number, which %c%" PRIu32 " needs",
                       PFI_SHOW(node->text), letter, size * 8);
    else if (reading == PFI_INTEGER_HUGE ||
             integer.magnitude > (integer.negative ? lowest : highest))
        PFI_YAML_FAULT(
            out, node, PF_ERROR_TYPE,
            "%.*s is out of range for %c%" PRIu32 ", which holds %s%" PRIu64 " to %" PRIu64,
            PFI_SHOW(node->text), letter, size * 8, is_signed ? "-" : "", lowest, highest);
    else
        pfi_write_integer(&out->writer, integer);
}

void pfi_yaml_read_float(pfi_yaml_reader *out, pfi_yaml *node, uint32_t size) {
    msgpack_packer *packer = &out->writer.packer;
    pfi_text text = trimmed(node->text);
    bool narrow = size == sizeof(float);
    float single;
    double wide;
    pfi_integer integer;
    if (narrow && pfi_parse_float(text, &single))
        pfi_write_single(&out->writer, &single);
    else if (!narrow && pfi_parse_double(text, &wide))
        msgpack_pack_double(packer, wide);
    else if (pfi_yaml_is_decimal(text))
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "%.*s is out of range for %s", PFI_SHOW(text),
                       narrow ? "f32" : "f64");
    else if (!pfi_parse_integer(text, &integer))
        report_no_number(out, node, "a number");
    else if (narrow)
        msgpack_pack_float(packer, (integer.negative ? -1.0F : 1.0F) * (float)integer.magnitude);
    else
        msgpack_pack_double(packer, (integer.negative ? -1.0 : 1.0) * (double)integer.magnitude);
}

/* Of text that was read as that type without a fault. */
static double number_of(pfi_text text, const pfi_type *type) {
    float single;
    double wide;
    pfi_integer integer = {0};
    if (type->id == PF_F32 && pfi_parse_float(text, &single))
        return single;
    if (pfi_parse_double(text, &wide))
        return wide;
    (void)pfi_parse_integer(text, &integer);
    wide = type->id == PF_F32 ? (double)(float)integer.magnitude : (double)integer.magnitude;
    return integer.negative ? -wide : wide;
}

void pfi_yaml_read_number(pfi_yaml_reader *out, pfi_yaml *node, const pfi_type *type) {
    size_t before = out->writer.bytes.count;
    if (type->kind == PF_KIND_FLOAT)
        pfi_yaml_read_float(out, node, type->size);
    else
        pfi_yaml_read_integer(out, node, type->kind == PF_KIND_INT, type->size);
    if (out->range && pfi_range_given(out->range) && out->writer.bytes.count > before &&
        pfi_range_check_number(out->range, type, number_of(trimmed(node->text), type)) != PF_OK)
        pfi_yaml_blame(out, node);
}

static const pfi_enum_value *enum_numbered(const pfi_type *type, pfi_text text) {
    pfi_integer integer;
    if (!pfi_parse_integer(text, &integer) ||
        integer.magnitude > (uint64_t)INT32_MAX + integer.negative)
        return NULL;
    int64_t magnitude = (int64_t)integer.magnitude;
    return pfi_type_enum_numbered(type, (int32_t)(integer.negative ? -magnitude : magnitude));
}

void pfi_yaml_read_enum(pfi_yaml_reader *out, pfi_yaml *node, const pfi_type *type) {
    if (node->text.length == 0) {
        pfi_yaml_expected(out, node, "the name of an enum value");
        return;
    }
    /* A program can set a number that has no name. The tag tells it from a slip of the hand. */
    if (node->tagged_integer) {
        pfi_yaml_read_integer(out, node, true, sizeof(int32_t));
        return;
    }
    const pfi_enum_value *value = pfi_type_enum_named(type, node->text);
    if (!value)
        value = enum_numbered(type, node->text);
    if (value) {
        pfi_yaml_pack_text(out, value->name.text, node);
    } else {
        pfi_fail_unknown_enum_value(type, node->text);
        pfi_yaml_blame(out, node);
    }
}

void pfi_yaml_read_untyped(pfi_yaml_reader *out, pfi_yaml *node) {
    pfi_text text = node->text;
    pfi_yaml_type type = pfi_yaml_resolve(node);
    pfi_integer integer;
    if (type == PFI_YAML_TEXT && node->tagged_not_text)
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "'%.*s' is not what its tag says",
                       PFI_SHOW(text));
    else if (type == PFI_YAML_TEXT)
        pfi_yaml_pack_text(out, text, node);
    else if (type == PFI_YAML_NULL)
        msgpack_pack_nil(&out->writer.packer);
    else if (type == PFI_YAML_BOOL)
        pfi_yaml_read_bool(out, node);
    else if (type == PFI_YAML_FLOAT)
        pfi_yaml_read_float(out, node, sizeof(double));
    else if (pfi_parse_integer(text, &integer))
        pfi_write_integer(&out->writer, integer);
    else
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE,
                       "%.*s is out of range for i64 and u64; add '.0' for a float, or "
                       "quotes for text",
                       PFI_SHOW(text));
}

bool pfi_report_split_number(pfi_yaml_reader *out, const pfi_yaml *mapping, size_t pair) {
    if (pair == 0 || !pfi_yaml_empty(pfi_yaml_value(mapping, pair)))
        return false;
    pfi_yaml *before = pfi_yaml_value(mapping, pair - 1), *key = pfi_yaml_key(mapping, pair);
    if (!pfi_split_at_decimal_comma(before, key))
        return false;
    PFI_YAML_FAULT(out, before, PF_ERROR_TYPE,
                   "'%.*s,%.*s' is not a number: " PFI_DECIMAL_COMMA_ADVICE,
                   PFI_SHOW(before->text), PFI_SHOW(key->text));
    return true;
}
