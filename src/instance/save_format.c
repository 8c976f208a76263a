/* The frame of a save. */
#include "instance/save_format.h"

const pfi_container_format pfi_save_format = {"save", "prefab save", 1, 3 + PFI_SAVE_SECTIONS};

const char *const pfi_save_section_keys[PFI_SAVE_SECTIONS] = {"prefabs", "objects", "groups",
                                                              "instructions"};
