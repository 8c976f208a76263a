/* Reading a YAML scalar as the kind that receives it. */
#include "text/scalars.h"

#include "base/base.h"
#include "codec/codec.h"

#include <inttypes.h>

/* Far beyond any number's range, and beyond the digits that a file can hold. */
#define HUGE_EXPONENT INT64_C(1000000000000)

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static pfi_text skipped(pfi_text text, size_t count) {
    return (pfi_text){text.data + count, text.length - count};
}

static bool take(pfi_text *text, char byte) {
    if (text->length == 0 || text->data[0] != byte)
        return false;
    *text = skipped(*text, 1);
    return true;
}

/* True for a minus. */
static bool take_sign(pfi_text *text) {
    return !take(text, '+') && take(text, '-');
}

static pfi_text take_digits(pfi_text *text) {
    pfi_text digits = {text->data, 0};
    while (digits.length < text->length && is_digit(text->data[digits.length]))
        digits.length++;
    *text = skipped(*text, digits.length);
    return digits;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n';
}

static pfi_text trimmed(pfi_text text) {
    while (text.length > 0 && is_blank(text.data[0]))
        text = skipped(text, 1);
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static bool is_one_of(pfi_text text, const char *first, const char *second, const char *third) {
    return pfi_text_is(text, first) || pfi_text_is(text, second) || pfi_text_is(text, third);
}

/* A decimal number in its parts. A double would not do: it cannot hold every 64-bit integer. */
typedef struct decimal {
    bool negative, bare; /* bare: with neither point nor exponent */
    pfi_text whole, fraction;
    int64_t exponent;
} decimal;

static bool parse_decimal(pfi_text text, decimal *number) {
    *number = (decimal){.negative = take_sign(&text)};
    number->whole = take_digits(&text);
    number->bare = text.length == 0;
    if (take(&text, '.'))
        number->fraction = take_digits(&text);
    if (take(&text, 'e') || take(&text, 'E')) {
        bool negative = take_sign(&text);
        pfi_text digits = take_digits(&text);
        if (digits.length == 0)
            return false;
        for (size_t at = 0; at < digits.length && number->exponent < HUGE_EXPONENT; at++)
            number->exponent = number->exponent * 10 + (digits.data[at] - '0');
        if (negative)
            number->exponent = -number->exponent;
    }
    return text.length == 0 && number->whole.length + number->fraction.length > 0;
}

/* "0x1F" or "0o17", of any size. */
static bool is_hex_or_octal(pfi_text text) {
    if (text.length < 3 || text.data[0] != '0' || (text.data[1] != 'x' && text.data[1] != 'o'))
        return false;
    const char *digits = text.data[1] == 'x' ? "0123456789abcdefABCDEF" : "01234567";
    for (size_t at = 2; at < text.length; at++)
        if (!strchr(digits, text.data[at]))
            return false;
    return true;
}

typedef enum integer_reading {
    INTEGER_WHOLE,
    INTEGER_FRACTIONAL,
    INTEGER_HUGE,
    INTEGER_NO_NUMBER
} integer_reading;

static bool push_digit(uint64_t *magnitude, unsigned digit) {
    if (*magnitude > (UINT64_MAX - digit) / 10)
        return false;
    *magnitude = *magnitude * 10 + digit;
    return true;
}

static integer_reading read_integer(pfi_text text, pfi_integer *result) {
    decimal number;
    if (pfi_parse_integer(text, result))
        return INTEGER_WHOLE;
    if (!parse_decimal(text, &number)) {
        take_sign(&text);
        return is_hex_or_octal(text) ? INTEGER_HUGE : INTEGER_NO_NUMBER;
    }
    size_t whole = number.whole.length, count = whole + number.fraction.length;
    int64_t point = (int64_t)whole + number.exponent;
    uint64_t magnitude = 0;
    for (size_t at = 0; at < count; at++) {
        const char *digit =
            at < whole ? &number.whole.data[at] : &number.fraction.data[at - whole];
        if ((int64_t)at >= point && *digit != '0')
            return INTEGER_FRACTIONAL;
        if ((int64_t)at < point && !push_digit(&magnitude, (unsigned)(*digit - '0')))
            return INTEGER_HUGE;
    }
    for (int64_t at = (int64_t)count; at < point && magnitude != 0; at++)
        if (!push_digit(&magnitude, 0))
            return INTEGER_HUGE;
    *result = (pfi_integer){magnitude, number.negative && magnitude != 0};
    return INTEGER_WHOLE;
}

static void report_no_number(pfi_transcript *out, pfi_yaml *node, const char *wanted) {
    pfi_text text = node->text;
    const char *comma = memchr(text.data, ',', text.length);
    if (comma && comma > text.data && is_digit(comma[-1]))
        pfi_transcript_fault(out, node, PF_ERROR_TYPE,
                             "'%.*s' is not a number, because of its comma; write decimals with a "
                             "point, and thousands with no separator",
                             PFI_SHOW(text));
    else
        pfi_transcript_expected(out, node, wanted);
}

static void write_integer(pfi_transcript *out, pfi_integer integer) {
    if (integer.negative)
        msgpack_pack_int64(&out->writer.packer, -(int64_t)(integer.magnitude - 1) - 1);
    else
        msgpack_pack_uint64(&out->writer.packer, integer.magnitude);
}

static void write_bool(pfi_transcript *out, bool truth) {
    if (truth)
        msgpack_pack_true(&out->writer.packer);
    else
        msgpack_pack_false(&out->writer.packer);
}

void pfi_transcribe_bool(pfi_transcript *out, pfi_yaml *node) {
    pfi_text text = trimmed(node->text);
    bool truth = pfi_text_is_word(text, "true") || pfi_text_is_word(text, "yes") ||
                 pfi_text_is_word(text, "on");
    if (truth || pfi_text_is_word(text, "false") || pfi_text_is_word(text, "no") ||
        pfi_text_is_word(text, "off"))
        write_bool(out, truth);
    else
        pfi_transcript_expected(out, node, "true or false");
}

void pfi_transcribe_integer(pfi_transcript *out, pfi_yaml *node, bool is_signed, uint32_t size) {
    uint64_t highest = pfi_low_bits(size * 8 - is_signed), lowest = is_signed ? highest + 1 : 0;
    char letter = is_signed ? 'i' : 'u';
    pfi_integer integer;
    integer_reading reading = read_integer(trimmed(node->text), &integer);
    if (reading == INTEGER_NO_NUMBER)
        report_no_number(out, node, "a whole number");
    else if (reading == INTEGER_FRACTIONAL)
        pfi_transcript_fault(out, node, PF_ERROR_TYPE,
                             "'%.*s' is not a whole number, which %c%" PRIu32 " needs",
                             PFI_SHOW(node->text), letter, size * 8);
    else if (reading == INTEGER_HUGE || integer.magnitude > (integer.negative ? lowest : highest))
        pfi_transcript_fault(
            out, node, PF_ERROR_TYPE,
            "%.*s is out of range for %c%" PRIu32 ", which holds %s%" PRIu64 " to %" PRIu64,
            PFI_SHOW(node->text), letter, size * 8, is_signed ? "-" : "", lowest, highest);
    else
        write_integer(out, integer);
}

static void write_single(msgpack_packer *packer, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (pfi_single_fragile(bits))
        msgpack_pack_double(packer, pfi_single_widen(bits));
    else
        msgpack_pack_float(packer, number);
}

void pfi_transcribe_float(pfi_transcript *out, pfi_yaml *node, uint32_t size) {
    msgpack_packer *packer = &out->writer.packer;
    pfi_text text = trimmed(node->text);
    bool narrow = size == sizeof(float);
    float single;
    double wide;
    pfi_integer integer;
    decimal number;
    if (narrow && pfi_parse_float(text, &single))
        write_single(packer, single);
    else if (!narrow && pfi_parse_double(text, &wide))
        msgpack_pack_double(packer, wide);
    else if (parse_decimal(text, &number))
        pfi_transcript_fault(out, node, PF_ERROR_TYPE, "%.*s is out of range for %s",
                             PFI_SHOW(text), narrow ? "f32" : "f64");
    else if (!pfi_parse_integer(text, &integer))
        report_no_number(out, node, "a number");
    else if (narrow)
        msgpack_pack_float(packer, (integer.negative ? -1.0F : 1.0F) * (float)integer.magnitude);
    else
        msgpack_pack_double(packer, (integer.negative ? -1.0 : 1.0) * (double)integer.magnitude);
}

static const pfi_enum_value *enum_numbered(const pfi_type *type, pfi_text text) {
    pfi_integer integer;
    if (!pfi_parse_integer(text, &integer) ||
        integer.magnitude > (uint64_t)INT32_MAX + integer.negative)
        return NULL;
    int64_t magnitude = (int64_t)integer.magnitude;
    return pfi_type_enum_numbered(type, (int32_t)(integer.negative ? -magnitude : magnitude));
}

void pfi_transcribe_enum(pfi_transcript *out, pfi_yaml *node, const pfi_type *type) {
    if (node->text.length == 0) {
        pfi_transcript_expected(out, node, "the name of an enum value");
        return;
    }
    /* A program can set a number that has no name. The tag tells it from a slip of the hand. */
    if (node->tagged_integer) {
        pfi_transcribe_integer(out, node, true, sizeof(int32_t));
        return;
    }
    const pfi_enum_value *value = pfi_type_enum_named(type, node->text);
    if (!value)
        value = enum_numbered(type, node->text);
    if (value) {
        pfi_transcript_text(out, value->name.text, node);
    } else {
        pfi_fail_unknown_enum_value(type, node->text);
        pfi_transcript_blame(out, node);
    }
}

static bool is_infinity_or_nan(pfi_text text) {
    if (is_one_of(text, ".nan", ".NaN", ".NAN"))
        return true;
    take_sign(&text);
    return is_one_of(text, ".inf", ".Inf", ".INF");
}

static bool is_core_bool(pfi_text text) {
    return is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE");
}

bool pfi_untyped_is_text(const pfi_yaml *node) {
    pfi_text text = node->text;
    decimal number;
    return !node->plain ||
           !(node->tagged_float || pfi_yaml_null(node) || is_core_bool(text) ||
             parse_decimal(text, &number) || is_hex_or_octal(text) || is_infinity_or_nan(text));
}

void pfi_transcribe_untyped(pfi_transcript *out, pfi_yaml *node) {
    pfi_text text = node->text;
    decimal number;
    pfi_integer integer;
    if (pfi_untyped_is_text(node) && node->tagged_not_text)
        pfi_transcript_fault(out, node, PF_ERROR_TYPE, "'%.*s' is not what its tag says",
                             PFI_SHOW(text));
    else if (pfi_untyped_is_text(node))
        pfi_transcript_text(out, text, node);
    else if (pfi_yaml_null(node))
        msgpack_pack_nil(&out->writer.packer);
    else if (is_core_bool(text))
        write_bool(out, pfi_text_is_word(text, "true"));
    else if (node->tagged_float || (parse_decimal(text, &number) && !number.bare) ||
             is_infinity_or_nan(text))
        pfi_transcribe_float(out, node, sizeof(double));
    else if (pfi_parse_integer(text, &integer))
        write_integer(out, integer);
    else
        pfi_transcript_fault(out, node, PF_ERROR_TYPE,
                             "%.*s is out of range for i64 and u64; add '.0' for a float, or "
                             "quotes for text",
                             PFI_SHOW(text));
}

bool pfi_split_at_decimal_comma(const pfi_yaml *before, const pfi_yaml *after) {
    pfi_text whole = before->text, fraction = after->text;
    take_sign(&whole);
    return before->plain && after->plain && before->line == after->line &&
           after->column - before->column == (int64_t)before->text.length + 1 &&
           take_digits(&whole).length > 0 && whole.length == 0 &&
           take_digits(&fraction).length > 0;
}

bool pfi_report_split_number(pfi_transcript *out, const pfi_yaml *mapping, size_t pair) {
    if (pair == 0 || !pfi_yaml_empty(pfi_yaml_value(mapping, pair)))
        return false;
    pfi_yaml *before = pfi_yaml_value(mapping, pair - 1), *key = pfi_yaml_key(mapping, pair);
    if (!pfi_split_at_decimal_comma(before, key))
        return false;
    pfi_transcript_fault(out, before, PF_ERROR_TYPE,
                         "'%.*s,%.*s' is not a number: " PFI_DECIMAL_COMMA_ADVICE,
                         PFI_SHOW(before->text), PFI_SHOW(key->text));
    return true;
}
