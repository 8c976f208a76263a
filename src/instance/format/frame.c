/* The frame of a save. */
#include "instance/format/format.h"

const pfi_container_format pfi_save_format = {"save", "prefab save", 2, 3 + PFI_SAVE_SECTIONS};

const char *const pfi_save_section_keys[PFI_SAVE_SECTIONS] = {"prefabs", "objects", "groups",
                                                              "instructions", "carried"};

const pfi_detail_format pfi_detail_formats[PFI_DETAILS] = {
    [PFI_DETAIL_GONE] = {"gone", MSGPACK_OBJECT_ARRAY},
    [PFI_DETAIL_REST] = {"rest", MSGPACK_OBJECT_MAP},
    [PFI_DETAIL_NAME] = {"name", MSGPACK_OBJECT_STR},
    [PFI_DETAIL_ACTIVE] = {"active", MSGPACK_OBJECT_BOOLEAN},
    [PFI_DETAIL_REMOVE] = {"remove", MSGPACK_OBJECT_ARRAY},
    [PFI_DETAIL_ADD] = {"add", MSGPACK_OBJECT_MAP},
    [PFI_DETAIL_CHANGE] = {"change", MSGPACK_OBJECT_MAP},
    [PFI_DETAIL_REPLACE] = {"replace", MSGPACK_OBJECT_MAP},
    [PFI_DETAIL_INSERT] = {"insert", MSGPACK_OBJECT_MAP},
    [PFI_DETAIL_DESTROY] = {"destroy", MSGPACK_OBJECT_NIL},
    [PFI_DETAIL_JOIN] = {"join", MSGPACK_OBJECT_STR},
    [PFI_DETAIL_SCHEDULE] = {"schedule", MSGPACK_OBJECT_ARRAY},
};
