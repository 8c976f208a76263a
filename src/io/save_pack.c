/* Writing a store to a pack file. */
#include "store/store.h"

#include <prefab/file.h>
#include <prefab/pack.h>

typedef struct pack_request {
    pf_store *store;
    const pf_pack_desc *desc;
} pack_request;

static pf_status write_pack(void *user, pf_sink sink) {
    const pack_request *request = user;
    return pf_store_write_pack(request->store, sink, request->desc);
}

pf_status pf_store_write_pack_file(pf_store *store, const char *path, const pf_pack_desc *desc) {
    if (!store)
        return PFI_FAIL_NULL("store");
    return pf_write_file(path, write_pack, &(pack_request){store, desc},
                         &(pf_file_desc){.allocator = store->registry.allocator});
}
