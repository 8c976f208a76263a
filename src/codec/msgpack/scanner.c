/* The MessagePack formats whose first byte does not hold their number. */
#include "codec/header.h"

const pfi_header_format pfi_header_formats[32] = {
    {PFI_FAMILY_OTHER, 0, 0},  /* nil */
    {PFI_FAMILY_UNUSED, 0, 0}, /* never used */
    {PFI_FAMILY_OTHER, 0, 0},  /* false */
    {PFI_FAMILY_OTHER, 0, 0},  /* true */
    {PFI_FAMILY_BINARY, 1, 0}, /* bin 8 */
    {PFI_FAMILY_BINARY, 2, 0}, /* bin 16 */
    {PFI_FAMILY_BINARY, 4, 0}, /* bin 32 */
    {PFI_FAMILY_OTHER, 1, 1},  /* ext 8, whose type follows its length */
    {PFI_FAMILY_OTHER, 2, 1},  /* ext 16 */
    {PFI_FAMILY_OTHER, 4, 1},  /* ext 32 */
    {PFI_FAMILY_OTHER, 0, 4},  /* float 32 */
    {PFI_FAMILY_OTHER, 0, 8},  /* float 64 */
    {PFI_FAMILY_UINT, 1, 0},   /* uint 8 */
    {PFI_FAMILY_UINT, 2, 0},   /* uint 16 */
    {PFI_FAMILY_UINT, 4, 0},   /* uint 32 */
    {PFI_FAMILY_UINT, 8, 0},   /* uint 64 */
    {PFI_FAMILY_INT, 1, 0},    /* int 8 */
    {PFI_FAMILY_INT, 2, 0},    /* int 16 */
    {PFI_FAMILY_INT, 4, 0},    /* int 32 */
    {PFI_FAMILY_INT, 8, 0},    /* int 64 */
    {PFI_FAMILY_OTHER, 0, 2},  /* fixext 1 */
    {PFI_FAMILY_OTHER, 0, 3},  /* fixext 2 */
    {PFI_FAMILY_OTHER, 0, 5},  /* fixext 4 */
    {PFI_FAMILY_OTHER, 0, 9},  /* fixext 8 */
    {PFI_FAMILY_OTHER, 0, 17}, /* fixext 16 */
    {PFI_FAMILY_TEXT, 1, 0},   /* str 8 */
    {PFI_FAMILY_TEXT, 2, 0},   /* str 16 */
    {PFI_FAMILY_TEXT, 4, 0},   /* str 32 */
    {PFI_FAMILY_ARRAY, 2, 0},  /* array 16 */
    {PFI_FAMILY_ARRAY, 4, 0},  /* array 32 */
    {PFI_FAMILY_MAP, 2, 0},    /* map 16 */
    {PFI_FAMILY_MAP, 4, 0},    /* map 32 */
};
