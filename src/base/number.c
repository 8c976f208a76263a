/* Numbers to and from text. The C library does the rounding, but its decimal point depends on the
 * locale: so it is given only digits and an exponent, and only those are taken from it. */
#include "base/base.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No boundary between two doubles has more than 768 significant digits. */
#define KEPT_DIGITS 800
#define HUGE_EXPONENT INT64_C(1000000000000000)
/* Numbers from 1e-6 to below 1e21 print without an exponent, as in JavaScript. */
#define LOWEST_PLAIN_EXPONENT (-6)
#define HIGHEST_PLAIN_EXPONENT 20

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static void skip(pfi_text *text, size_t count) {
    text->data += count;
    text->length -= count;
}

static bool take(pfi_text *text, char byte) {
    if (text->length == 0 || text->data[0] != byte)
        return false;
    skip(text, 1);
    return true;
}

/* True for a minus. */
static bool take_sign(pfi_text *text) {
    return !take(text, '+') && take(text, '-');
}

static unsigned digit_value(char byte) {
    if (is_digit(byte))
        return (unsigned)(byte - '0');
    int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

bool pfi_parse_integer(pfi_text text, pfi_integer *result) {
    bool negative = take_sign(&text);
    unsigned base = 10;
    if (text.length > 2 && text.data[0] == '0' && (text.data[1] == 'x' || text.data[1] == 'o')) {
        base = text.data[1] == 'x' ? 16 : 8;
        skip(&text, 2);
    }
    uint64_t magnitude = 0;
    for (size_t at = 0; at < text.length; at++) {
        unsigned digit = digit_value(text.data[at]);
        if (digit >= base || magnitude > (UINT64_MAX - digit) / base)
            return false;
        magnitude = magnitude * base + digit;
    }
    if (text.length == 0 || (negative && magnitude > (uint64_t)INT64_MAX + 1))
        return false;
    *result = (pfi_integer){magnitude, negative && magnitude != 0};
    return true;
}

static bool parse_special(pfi_text text, double *result) {
    bool negative = take_sign(&text), dotted = take(&text, '.');
    if (pfi_text_is_word(text, "inf") || (!dotted && pfi_text_is_word(text, "infinity")))
        *result = negative ? -INFINITY : INFINITY;
    else if (pfi_text_is_word(text, "nan"))
        *result = NAN;
    else
        return false;
    return true;
}

static bool parse_exponent(pfi_text text, int64_t *exponent) {
    *exponent = 0;
    if (text.length == 0)
        return true;
    if (!take(&text, 'e') && !take(&text, 'E'))
        return false;
    bool negative = take_sign(&text);
    for (size_t at = 0; at < text.length; at++) {
        if (!is_digit(text.data[at]))
            return false;
        if (*exponent < HUGE_EXPONENT)
            *exponent = *exponent * 10 + (text.data[at] - '0');
    }
    if (negative)
        *exponent = -*exponent;
    return text.length > 0;
}

/* A number in a form that every locale reads alike, such as "-15e-1". */
typedef struct pointless {
    char text[KEPT_DIGITS + 32];
} pointless;

static bool remove_point(pfi_text text, pointless *result) {
    char *digits = result->text + 1;
    result->text[0] = take_sign(&text) ? '-' : '+';
    size_t count = 0;
    int64_t shift = 0, exponent;
    bool after_point = false, any_digit = false, inexact = false;
    for (; text.length > 0; skip(&text, 1)) {
        char byte = text.data[0];
        if (byte == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (!is_digit(byte))
            break;
        any_digit = true;
        shift -= after_point;
        if (count == KEPT_DIGITS) {
            shift++;
            inexact |= byte != '0';
        } else if (count > 0 || byte != '0') {
            digits[count++] = byte;
        }
    }
    if (!any_digit || !parse_exponent(text, &exponent))
        return false;
    /* One more digit stands for all that were dropped: it breaks a tie as they would. */
    digits[count++] = inexact ? '1' : '0';
    snprintf(digits + count, sizeof result->text - 1 - count, "e%" PRId64, exponent + shift - 1);
    return true;
}

static double read_pointless(const char *text, bool single) {
    return single ? (double)strtof(text, NULL) : strtod(text, NULL);
}

static bool parse_real(pfi_text text, bool single, double *result) {
    pointless plain;
    if (!remove_point(text, &plain))
        return parse_special(text, result);
    double number = read_pointless(plain.text, single);
    if (isinf(number))
        return false;
    *result = number;
    return true;
}

bool pfi_parse_double(pfi_text text, double *result) {
    return parse_real(text, false, result);
}

bool pfi_parse_float(pfi_text text, float *result) {
    double number;
    if (!parse_real(text, true, &number))
        return false;
    *result = (float)number;
    return true;
}

/* digits * 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static decimal round_to_digits(double magnitude, int count) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    const char *mark = strrchr(text, 'e');
    decimal result = {0, (int)strtol(mark + 1, NULL, 10) - (count - 1)};
    result.digits = digit_value(text[0]);
    for (const char *at = mark - (count - 1); at < mark; at++)
        result.digits = result.digits * 10 + digit_value(*at);
    return result;
}

static double read_decimal(decimal number, bool single) {
    char text[PFI_NUMBER_SIZE];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    return read_pointless(text, single);
}

static decimal shortest_decimal(double magnitude, bool single) {
    if (magnitude < (single ? 0x1p24 : 0x1p53) && magnitude == (double)(uint64_t)magnitude)
        return (decimal){(uint64_t)magnitude, 0};
    /* Up to this many digits survive in a normal number, so a shorter form shows as zeros. */
    int count = single ? FLT_DIG : DBL_DIG;
    if (magnitude < (single ? FLT_MIN : DBL_MIN))
        count = 1;
    int enough = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (; count < enough; count++) {
        decimal candidate = round_to_digits(magnitude, count);
        double back = read_decimal(candidate, single);
        if (back == magnitude)
            return candidate;
        /* At a power of two the gap above is wider, so the farther decimal may still read back. */
        candidate.digits++;
        if (back < magnitude && read_decimal(candidate, single) == magnitude)
            return candidate;
    }
    return round_to_digits(magnitude, enough);
}

/* The digits, and then zeros until there are `count`. */
static int write_whole(char *text, const char *sign, const char *digits, size_t count) {
    size_t length = strlen(sign) + count;
    size_t written = (size_t)snprintf(text, PFI_NUMBER_SIZE, "%s%s", sign, digits);
    memset(text + written, '0', length - written);
    text[length] = '\0';
    return (int)length;
}

static size_t format_real(double number, bool single, char text[PFI_NUMBER_SIZE]) {
    const char *sign = signbit(number) ? "-" : "";
    if (isnan(number))
        return (size_t)snprintf(text, PFI_NUMBER_SIZE, "nan");
    if (isinf(number))
        return (size_t)snprintf(text, PFI_NUMBER_SIZE, "%sinf", sign);

    decimal shortest = shortest_decimal(*sign ? -number : number, single);
    for (; shortest.digits != 0 && shortest.digits % 10 == 0; shortest.digits /= 10)
        shortest.exponent++;
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, shortest.digits);
    int whole = count + shortest.exponent, length;
    if (whole - 1 < LOWEST_PLAIN_EXPONENT || whole - 1 > HIGHEST_PLAIN_EXPONENT)
        length = snprintf(text, PFI_NUMBER_SIZE, "%s%c%s%se%+d", sign, digits[0],
                          count > 1 ? "." : "", digits + 1, whole - 1);
    else if (whole <= 0)
        length = snprintf(text, PFI_NUMBER_SIZE, "%s0.%.*s%s", sign, -whole, "000000", digits);
    else if (whole >= count)
        length = write_whole(text, sign, digits, (size_t)whole);
    else
        length = snprintf(text, PFI_NUMBER_SIZE, "%s%.*s.%s", sign, whole, digits, digits + whole);
    return (size_t)length;
}

size_t pfi_format_double(double number, char text[PFI_NUMBER_SIZE]) {
    return format_real(number, false, text);
}

size_t pfi_format_float(float number, char text[PFI_NUMBER_SIZE]) {
    return format_real(number, true, text);
}

bool pfi_parse_flag(pfi_text text, bool *result) {
    *result = pfi_text_is_word(text, "true") || pfi_text_is_word(text, "yes") ||
              pfi_text_is_word(text, "on");
    return *result || pfi_text_is_word(text, "false") || pfi_text_is_word(text, "no") ||
           pfi_text_is_word(text, "off");
}
