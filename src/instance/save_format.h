/* The frame of a save; docs/formats.md has the rest. */
#ifndef PFI_SAVE_FORMAT_H
#define PFI_SAVE_FORMAT_H

#include "codec/container.h"

/* Each is a binary that holds one array, so nothing is unpacked before the checksum is checked. */
enum {
    PFI_SAVE_PREFABS,
    PFI_SAVE_OBJECTS,
    PFI_SAVE_GROUPS,
    PFI_SAVE_INSTRUCTIONS,
    PFI_SAVE_SECTIONS
};

extern const pfi_container_format pfi_save_format;
extern const char *const pfi_save_section_keys[PFI_SAVE_SECTIONS];

#endif
