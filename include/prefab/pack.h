/* A pack is a whole store in one MessagePack document, for shipping. */
#ifndef PF_PACK_H
#define PF_PACK_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* Copies the bytes, verifies every checksum, and puts the pack over all that was loaded before,
 * all or nothing. Loading the same bytes again moves them to the top. */
PF_API pf_status pf_store_load_pack(pf_store *store, const void *bytes, size_t size);

typedef struct pf_pack_desc {
    /* Leaves out every loaded folder and pack but the highest, for loading over those. */
    bool patch;
} pf_pack_desc;

/* Writes the store's prefabs and types, registered ones too. It compiles nothing: call
 * pf_prefab_compile first to find prefabs that could not be spawned. */
PF_API pf_status pf_store_write_pack(pf_store *store, pf_sink sink, const pf_pack_desc *desc);
/* The same, to a file, as pf_write_file does it with make_folders. Calling this links libuv. */
PF_API pf_status pf_store_write_pack_file(pf_store *store, const char *path,
                                          const pf_pack_desc *desc);

PF_END_DECLARATIONS

#endif
