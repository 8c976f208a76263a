/* The frame of a save; docs/formats.md has the rest. */
#ifndef PFI_SAVE_FORMAT_H
#define PFI_SAVE_FORMAT_H

#include "codec/codec.h"

/* Each is a binary that holds one array, so nothing is unpacked before the checksum is checked. */
enum {
    PFI_SAVE_PREFABS,
    PFI_SAVE_OBJECTS,
    PFI_SAVE_GROUPS,
    PFI_SAVE_INSTRUCTIONS,
    PFI_SAVE_CARRIED, /* not in version 1 */
    PFI_SAVE_SECTIONS
};

/* What a save says of an object: in its details, or from `PFI_DETAIL_NAME` on as a carried item.
 */
typedef enum pfi_detail {
    PFI_DETAIL_GONE,
    PFI_DETAIL_REST,
    PFI_DETAIL_NAME,
    PFI_DETAIL_ACTIVE,
    PFI_DETAIL_REMOVE,
    PFI_DETAIL_ADD,
    PFI_DETAIL_CHANGE,
    PFI_OBJECT_DETAILS,
    /* These are only carried. */
    PFI_DETAIL_REPLACE = PFI_OBJECT_DETAILS,
    PFI_DETAIL_INSERT,
    PFI_DETAIL_DESTROY,
    PFI_DETAIL_JOIN,
    PFI_DETAIL_SCHEDULE,
    PFI_DETAILS
} pfi_detail;

typedef struct pfi_detail_format {
    const char *key;
    msgpack_object_type type;
} pfi_detail_format;

extern const pfi_detail_format pfi_detail_formats[PFI_DETAILS];
extern const pfi_container_format pfi_save_format;
extern const char *const pfi_save_section_keys[PFI_SAVE_SECTIONS];

#endif
