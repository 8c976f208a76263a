/* What a scalar's text means: null, a boolean, a number or itself. */
#include "text/syntax/syntax.h"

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

static bool push_digit(uint64_t *magnitude, unsigned digit) {
    if (*magnitude > (UINT64_MAX - digit) / 10)
        return false;
    *magnitude = *magnitude * 10 + digit;
    return true;
}

pfi_integer_reading pfi_yaml_parse_integer(pfi_text text, pfi_integer *result) {
    decimal number;
    if (pfi_parse_integer(text, result))
        return PFI_INTEGER_WHOLE;
    if (!parse_decimal(text, &number)) {
        take_sign(&text);
        return is_hex_or_octal(text) ? PFI_INTEGER_HUGE : PFI_INTEGER_NO_NUMBER;
    }
    size_t whole = number.whole.length, count = whole + number.fraction.length;
    int64_t point = (int64_t)whole + number.exponent;
    uint64_t magnitude = 0;
    for (size_t at = 0; at < count; at++) {
        const char *digit =
            at < whole ? &number.whole.data[at] : &number.fraction.data[at - whole];
        if ((int64_t)at >= point && *digit != '0')
            return PFI_INTEGER_FRACTIONAL;
        if ((int64_t)at < point && !push_digit(&magnitude, (unsigned)(*digit - '0')))
            return PFI_INTEGER_HUGE;
    }
    for (int64_t at = (int64_t)count; at < point && magnitude != 0; at++)
        if (!push_digit(&magnitude, 0))
            return PFI_INTEGER_HUGE;
    *result = (pfi_integer){magnitude, number.negative && magnitude != 0};
    return PFI_INTEGER_WHOLE;
}

bool pfi_yaml_is_decimal(pfi_text text) {
    return parse_decimal(text, &(decimal){0});
}

bool pfi_yaml_null(const pfi_yaml *node) {
    pfi_text text = node->text;
    return node->plain &&
           (text.length == 0 || pfi_text_is(text, "~") || is_one_of(text, "null", "Null", "NULL"));
}

static bool is_infinity_or_nan(pfi_text text) {
    if (is_one_of(text, ".nan", ".NaN", ".NAN"))
        return true;
    take_sign(&text);
    return is_one_of(text, ".inf", ".Inf", ".INF");
}

pfi_yaml_type pfi_yaml_resolve(const pfi_yaml *scalar) {
    pfi_text text = scalar->text;
    decimal number;
    if (!scalar->plain)
        return PFI_YAML_TEXT;
    if (pfi_yaml_null(scalar))
        return PFI_YAML_NULL;
    if (is_one_of(text, "true", "True", "TRUE") || is_one_of(text, "false", "False", "FALSE"))
        return PFI_YAML_BOOL;
    if (scalar->tagged_float || is_infinity_or_nan(text))
        return PFI_YAML_FLOAT;
    if (parse_decimal(text, &number))
        return number.bare ? PFI_YAML_INTEGER : PFI_YAML_FLOAT;
    return is_hex_or_octal(text) ? PFI_YAML_INTEGER : PFI_YAML_TEXT;
}

bool pfi_split_at_decimal_comma(const pfi_yaml *before, const pfi_yaml *after) {
    pfi_text whole = before->text, fraction = after->text;
    take_sign(&whole);
    return before->plain && after->plain && before->line == after->line &&
           after->column - before->column == (int64_t)before->text.length + 1 &&
           take_digits(&whole).length > 0 && whole.length == 0 &&
           take_digits(&fraction).length > 0;
}
