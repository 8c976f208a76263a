/* Numbers to and from text, the same in every locale. None of these sets the last error. */
#ifndef PFI_NUMBER_H
#define PFI_NUMBER_H

#include "base/text.h"

#include <stdint.h>

#define PFI_NUMBER_SIZE 40

/* Any integer from INT64_MIN to UINT64_MAX. */
typedef struct pfi_integer {
    uint64_t magnitude;
    bool negative;
} pfi_integer;

/* A sign, then decimal digits ("010" is ten), 0x or 0o. False for anything else or out of range.
 */
bool pfi_parse_integer(pfi_text text, pfi_integer *result);
/* A decimal number with an optional point and exponent, correctly rounded to the result's width,
 * or inf, .inf, infinity, nan or .nan in any case. False for anything else, and for overflow. */
bool pfi_parse_double(pfi_text text, double *result);
bool pfi_parse_float(pfi_text text, float *result);

/* The shortest text that reads back the same: "1", "0.4", "-0", "1e+21", "inf", "-inf", "nan".
 * Both write a NUL and return the length. */
size_t pfi_format_double(double number, char text[PFI_NUMBER_SIZE]);
size_t pfi_format_float(float number, char text[PFI_NUMBER_SIZE]);

#endif
