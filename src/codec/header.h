/* Reading the first bytes of a MessagePack object, which msgpack-c can only do for a whole one. */
#ifndef PFI_HEADER_H
#define PFI_HEADER_H

#include "base/base.h"

typedef enum pfi_family {
    PFI_FAMILY_UINT,   /* its number is its value */
    PFI_FAMILY_INT,    /* the same, in two's complement of the width that it was written in */
    PFI_FAMILY_OTHER,  /* nil, a boolean, a float or an extension: that many bytes follow */
    PFI_FAMILY_BINARY, /* likewise */
    PFI_FAMILY_TEXT,   /* likewise */
    PFI_FAMILY_ARRAY,  /* that many elements follow */
    PFI_FAMILY_MAP,    /* that many entries follow */
    PFI_FAMILY_UNUSED  /* no object starts with 0xC1 */
} pfi_family;

typedef struct pfi_header {
    pfi_family family;
    unsigned size; /* of the header itself; 0 if the bytes end inside it */
    uint64_t number;
} pfi_header;

/* The formats from 0xC0 to 0xDF: each has a number of `width` bytes, to which `fixed` is added. */
typedef struct pfi_header_format {
    uint8_t family, width, fixed;
} pfi_header_format;

extern const pfi_header_format pfi_header_formats[32];

/* There is at least one byte, and that alone tells the family. */
PFI_INLINE pfi_header pfi_header_read(const void *start, size_t size) {
    const uint8_t *bytes = start;
    uint8_t first = bytes[0];
    /* The commonest object of all; a constant here spares a loop the wait for the table. */
    if (first == 0xCA)
        return (pfi_header){PFI_FAMILY_OTHER, 1, sizeof(float)};
    if (first < 0x80)
        return (pfi_header){PFI_FAMILY_UINT, 1, first};
    if (first < 0xA0)
        return (pfi_header){first < 0x90 ? PFI_FAMILY_MAP : PFI_FAMILY_ARRAY, 1, first & 0x0FU};
    if (first < 0xC0)
        return (pfi_header){PFI_FAMILY_TEXT, 1, first & 0x1FU};
    if (first >= 0xE0)
        return (pfi_header){PFI_FAMILY_INT, 1, first};
    pfi_header_format format = pfi_header_formats[first - 0xC0];
    if (PFI_UNLIKELY(format.width >= size))
        return (pfi_header){(pfi_family)format.family, 0, 0};
    uint64_t number = 0;
    for (size_t i = 1; i <= format.width; i++)
        number = number << 8 | bytes[i];
    return (pfi_header){(pfi_family)format.family, 1U + format.width, number + format.fixed};
}

/* How many bytes follow the header of an object that is no container. */
PFI_INLINE uint64_t pfi_header_body(pfi_header header) {
    return header.family >= PFI_FAMILY_OTHER && header.family <= PFI_FAMILY_TEXT ? header.number
                                                                                 : 0;
}

/* How many objects follow the header of a container; a map's entry is two. */
PFI_INLINE uint64_t pfi_header_members(pfi_header header) {
    if (header.family == PFI_FAMILY_MAP)
        return 2 * header.number;
    return header.family == PFI_FAMILY_ARRAY ? header.number : 0;
}

#endif
