/* Keeping every bit of an f32 through msgpack-c, which unpacks all floats as doubles.
 *
 * The processor's conversion changes a signalling NaN, and in a host that flushes subnormals to
 * zero, those too. So these two kinds travel as doubles, and are converted by their bits. */
#ifndef PFI_SINGLE_H
#define PFI_SINGLE_H

#include "base/base.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define PFI_SINGLE_SIGN 0x80000000U
#define PFI_SINGLE_EXPONENT 0x7F800000U
#define PFI_SINGLE_FRACTION 0x007FFFFFU
#define PFI_SINGLE_QUIET 0x00400000U
#define PFI_FRACTION_GROWTH (DBL_MANT_DIG - FLT_MANT_DIG)

/* A NaN or a subnormal. */
PFI_INLINE bool pfi_single_fragile(uint32_t bits) {
    uint32_t magnitude = bits & ~PFI_SINGLE_SIGN;
    return magnitude > PFI_SINGLE_EXPONENT || magnitude - 1 < PFI_SINGLE_FRACTION;
}

/* Of a fragile f32. */
static inline double pfi_single_widen(uint32_t bits) {
    uint32_t fraction = bits & PFI_SINGLE_FRACTION;
    if (!(bits & PFI_SINGLE_EXPONENT))
        return fraction * (bits & PFI_SINGLE_SIGN ? -0x1p-149 : 0x1p-149);
    uint64_t wide = (uint64_t)(bits & PFI_SINGLE_SIGN) << 32 | UINT64_C(0x7FF) << 52 |
                    (uint64_t)fraction << PFI_FRACTION_GROWTH;
    double number;
    memcpy(&number, &wide, sizeof number);
    return number;
}

/* False unless `number` is a NaN, or exactly a subnormal f32 or zero. */
static inline bool pfi_single_narrow(double number, uint32_t *bits) {
    uint64_t wide;
    memcpy(&wide, &number, sizeof wide);
    uint32_t sign = (uint32_t)(wide >> 32) & PFI_SINGLE_SIGN;
    if (isnan(number)) {
        uint32_t fraction = (uint32_t)(wide >> PFI_FRACTION_GROWTH) & PFI_SINGLE_FRACTION;
        *bits = sign | PFI_SINGLE_EXPONENT | (fraction ? fraction : PFI_SINGLE_QUIET);
        return true;
    }
    double steps = (sign ? -number : number) * 0x1p149;
    if (steps > PFI_SINGLE_FRACTION || steps != (uint32_t)steps)
        return false;
    *bits = sign | (uint32_t)steps;
    return true;
}

#endif
