/* Writing packs and saves to a path, and restoring a save from one. */
#include "io/files/files.h"

#include <prefab/pack.h>
#include <prefab/save.h>

/* A store with a pf_pack_desc, or a world with a pf_save_desc. */
typedef struct request {
    void *subject;
    const void *desc;
} request;

static pf_status write_pack(void *user, pf_sink sink) {
    const request *asked = user;
    return pf_store_write_pack(asked->subject, sink, asked->desc);
}

typedef struct bounded_sink {
    pf_sink file;
    size_t size, limit;
} bounded_sink;

static bool write_within_limit(void *user, const void *bytes, size_t size) {
    bounded_sink *self = user;
    self->size += size;
    return self->size <= self->limit && self->file.write(self->file.user, bytes, size);
}

/* A save too large to be restored must not replace one that can be. */
static pf_status write_save(void *user, pf_sink file) {
    const request *asked = user;
    bounded_sink sink = {file, 0, pf_world_store(asked->subject)->limits.file_size};
    pf_status status =
        pf_world_save(asked->subject, (pf_sink){write_within_limit, &sink}, asked->desc);
    if (sink.size > sink.limit)
        return PFI_FAIL(PF_ERROR_LIMIT, "the save would be larger than the limit of %zu bytes",
                        sink.limit);
    return status;
}

static pf_status write_file(const char *path, pf_file_content content, request asked,
                            const pf_allocator *allocator) {
    return pf_write_file(path, content, &asked,
                         &(pf_file_desc){.allocator = *allocator, .make_folders = true});
}

pf_status pf_store_write_pack_file(pf_store *store, const char *path, const pf_pack_desc *desc) {
    if (!store)
        return PFI_FAIL_NULL("store");
    return write_file(path, write_pack, (request){store, desc}, &store->registry.allocator);
}

pf_status pf_world_save_file(pf_world *world, const char *path, const pf_save_desc *desc) {
    PFI_TRY(pfi_world_check_exclusive(world));
    return write_file(path, write_save, (request){world, desc}, world->allocator);
}

pf_restored *pf_world_restore_file(pf_world *world, const char *path,
                                   const pf_restore_desc *desc) {
    if (pfi_world_check_exclusive(world) != PF_OK || !pfi_given(path, "path"))
        return NULL;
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
