/* Arrays of integers, which Unity writes as the hexadecimal digits of their little-endian bytes.
 */
#include "import/unity/unity.h"

static const char hexadecimal[] = "0123456789abcdef";

bool unity_is_packed(pfi_text text, size_t width) {
    return text.length % (2 * width) == 0 && strspn(text.data, hexadecimal) == text.length;
}

bool unity_holds_array(const unity_field *field, const pfi_yaml *node) {
    return node && node->kind == PFI_YAML_SCALAR && field->declared.is_list &&
           field->declared.width && unity_is_packed(node->text, field->declared.width);
}

import_value *unity_unpack(import *run, unity_declared type, pfi_text digits) {
    import_value *list = import_new(run, IMPORT_LIST);
    size_t each = 2 * (size_t)type.width;
    for (size_t start = 0; each > 0 && start < digits.length; start += each) {
        uint64_t bits = 0, sign = (uint64_t)1 << (4 * each - 1);
        for (size_t i = 0; i < each; i++)
            bits |= (uint64_t)(strchr(hexadecimal, digits.data[start + i]) - hexadecimal)
                    << (4 * (i ^ 1));
        bool negative = type.is_signed && (bits & sign);
        IMPORT_PUSH(
            run, list,
            import_integer(run, (pfi_integer){.magnitude = negative ? 2 * sign - bits : bits,
                                              .negative = negative}));
    }
    return list;
}

static bool values_fit(const unity_array *array, size_t width) {
    for (size_t i = 0; width < 8 && i < array->elements.count; i++) {
        pfi_integer value = array->elements.items[i].value;
        if (value.magnitude > ((uint64_t)1 << (8 * width - value.negative)) - !value.negative)
            return false;
    }
    return unity_is_packed(array->digits, width);
}

static bool indexes_fit(const unity_array *array, size_t width) {
    for (size_t i = 0; array->length < 0 && i < array->elements.count; i++)
        if (array->elements.items[i].index >= array->digits.length / (2 * width))
            return false;
    return true;
}

size_t unity_repack(import *run, unity_array *array, bool *certain) {
    /* The likeliest first: an int or an enum, and then a bool or a byte. */
    static const size_t widths[] = {4, 1, 8, 2};
    size_t width = 0, possible = 0;
    for (size_t i = 0; i < PFI_COUNT_OF(widths); i++) {
        if (!values_fit(array, widths[i]))
            continue;
        possible++;
        if ((!width || widths[i] == array->width) && indexes_fit(array, widths[i]))
            width = widths[i];
    }
    if (!width)
        return 0;
    *certain = possible == 1;
    size_t length = array->length < 0 ? array->digits.length : (size_t)array->length * 2 * width;
    char *digits = import_allocate(run, length + 1, 1);
    for (size_t i = 0; i < length; i++)
        digits[i] = (char)(i < array->digits.length ? array->digits.data[i] : '0');
    for (size_t i = 0; i < array->elements.count; i++) {
        const unity_element *element = &array->elements.items[i];
        uint64_t bits =
            element->value.negative ? 0 - element->value.magnitude : element->value.magnitude;
        for (size_t n = 0; n < 2 * width && element->index * 2 * width < length; n++)
            digits[element->index * 2 * width + n] = hexadecimal[(bits >> (4 * (n ^ 1))) & 15];
    }
    array->digits = (pfi_text){digits, length};
    return array->width = width;
}
