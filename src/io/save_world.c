/* Saving a world to a file, and restoring one from a file. */
#include "io/files.h"
#include "store/store.h"
#include "world/world.h"

#include <prefab/file.h>
#include <prefab/save.h>

typedef struct save_request {
    pf_world *world;
    const pf_save_desc *desc;
} save_request;

static pf_status write_save(void *user, pf_sink sink) {
    const save_request *request = user;
    return pf_world_save(request->world, sink, request->desc);
}

pf_status pf_world_save_file(pf_world *world, const char *path, const pf_save_desc *desc) {
    PFI_TRY(pfi_world_check_given(world));
    return pf_write_file(path, write_save, &(save_request){world, desc},
                         &(pf_file_desc){.allocator = *world->allocator});
}

pf_restored *pf_world_restore_file(pf_world *world, const char *path,
                                   const pf_restore_desc *desc) {
    if (pfi_world_check_given(world) != PF_OK)
        return NULL;
    if (!path) {
        (void)PFI_FAIL_NULL("path");
        return NULL;
    }
    pfi_arena arena = {.allocator = world->allocator};
    pfi_text content;
    pf_restored *restored = NULL;
    if (pfi_read_file(&arena, path, pf_world_store(world)->limits.file_size, &content) == PF_OK)
        restored = pf_world_restore(world, content.data, content.length, desc);
    if (!restored)
        pfi_error_place((pfi_place){.file = path});
    pfi_arena_free(&arena);
    return restored;
}
