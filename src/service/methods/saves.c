/* The methods that list, write and load saves in the store's folder. */
#include "service/calls/calls.h"

#include "io/io.h"
#include "world/world.h"

#include <prefab/save.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uv.h>

#define SAVE_FOLDER ".saves"
#define SAVE_SUFFIX ".pfsave"
#define SAVE_PATH SAVE_FOLDER "/%s" SAVE_SUFFIX

typedef struct listed_save {
    const char *name;
    uint64_t bytes;
    int64_t modified;
} listed_save;

/* Adds the file at `*end`, if load_world could be asked for it. */
static pf_status list_save(pfi_arena *arena, const char *folder, const char *file,
                           listed_save **end) {
    const char *suffix = strrchr(file, '.');
    if (!suffix || strcmp(suffix, SAVE_SUFFIX) != 0)
        return PF_OK;
    const char *name = pfi_arena_duplicate(arena, file, (size_t)(suffix - file));
    const char *path = pfi_join_path(arena, folder, file);
    if (!name || !path)
        return PF_ERROR_MEMORY;
    struct stat found;
    if (pfi_is_plain_name(name) && lstat(path, &found) == 0 && S_ISREG(found.st_mode))
        *(*end)++ = (listed_save){name, (uint64_t)found.st_size, found.st_mtime};
    return PF_OK;
}

static int compare_saves(const void *first, const void *second) {
    return strcmp(((const listed_save *)first)->name, ((const listed_save *)second)->name);
}

static void write_saves(pfi_writer *out, listed_save *saves, size_t count) {
    qsort(saves, count, sizeof *saves, compare_saves);
    msgpack_pack_array(&out->packer, count);
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_map(&out->packer, 3);
        pfi_write_word(out, "name");
        pfi_write_word(out, saves[i].name);
        pfi_write_word(out, "bytes");
        msgpack_pack_uint64(&out->packer, saves[i].bytes);
        pfi_write_word(out, "modified");
        msgpack_pack_int64(&out->packer, saves[i].modified);
    }
}

pf_status pfi_method_saves(pfi_call *call) {
    const char *folder = NULL;
    PFI_TRY(pfi_folder_permit(call->service, false));
    PFI_TRY(pfi_folder_reach(call, SAVE_FOLDER, &folder));
    uv_fs_t request;
    int code = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    listed_save *saves =
        pfi_arena_allocate(&call->arena, code > 0 ? (size_t)code : 0, sizeof *saves);
    listed_save *end = saves;
    pf_status status = saves ? PF_OK : PF_ERROR_MEMORY;
    /* Always to the end: libuv 1.44 can leak an entry of a listing that is left early. */
    for (uv_dirent_t entry; code >= 0 && uv_fs_scandir_next(&request, &entry) == 0;)
        if (status == PF_OK)
            status = list_save(&call->arena, folder, entry.name, &end);
    uv_fs_req_cleanup(&request);
    if (code < 0 && code != UV_ENOENT)
        return pfi_fail_file(code, "list", folder);
    if (status == PF_OK)
        write_saves(call->result, saves, (size_t)(end - saves));
    return status;
}

static pf_status take_save(pfi_call *call, const pfi_served_world *home, const char **name,
                           const char **path) {
    *name = home->name;
    if (call->arguments[1])
        PFI_TRY(pfi_take_plain_name(call, call->arguments[1], "the save's name", name));
    char below[sizeof SAVE_PATH + PFI_MAX_PLAIN_NAME];
    snprintf(below, sizeof below, SAVE_PATH, *name);
    return pfi_folder_reach(call, below, path);
}

static pf_status write_save(const char *path, void *world) {
    return pf_world_save_file(world, path, NULL);
}

/* A save is no person's text, and a game may write one every minute, so only the last one that was
 * replaced is kept. */
static pf_status save_world(pfi_call *call) {
    pfi_service *service = call->service;
    pfi_served_world *home = service->worlds.items;
    const char *name = NULL, *path = NULL;
    bool replace = false;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &home));
    PFI_TRY(take_save(call, home, &name, &path));
    PFI_TRY(pfi_option_flag(call, "replace", &replace));
    bool exists = pfi_path_kind_of(path) != PFI_PATH_ABSENT;
    if (exists && !replace)
        return PFI_FAIL(PF_ERROR_EXISTS,
                        "the save '%s' exists: give another name, or the option 'replace'", name);
    size_t length = strlen(path);
    char *previous = pfi_arena_allocate(&call->arena, length + sizeof "~", 1);
    if (!previous)
        return PF_ERROR_MEMORY;
    snprintf(previous, length + sizeof "~", "%s~", path);
    size_t dropped = exists ? pfi_folder_cost(previous) : 0;
    pfi_replacement file = {.arena = &call->arena, .path = path, .keep = exists};
    PFI_TRY(pfi_replace_file(&file, write_save, home->world));
    service->disk_used += pfi_folder_cost(path);
    if (file.backup && rename(file.backup, previous) == 0)
        service->disk_used -= dropped < service->disk_used ? dropped : service->disk_used;
    return PF_OK;
}

pf_status pfi_method_save_world(pfi_call *call) {
    return pfi_folder_write(call, save_world);
}

static pf_status write_restored(pfi_call *call, const pfi_served_world *home,
                                const pf_restored *restored) {
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 3);
    pfi_write_word(out, "roots");
    pfi_write_handles(out, home, restored->roots, restored->root_count);
    pfi_write_word(out, "skipped");
    msgpack_pack_array(&out->packer, restored->skipped_count);
    for (size_t i = 0; i < restored->skipped_count; i++) {
        msgpack_pack_map(&out->packer, 2);
        pfi_write_word(out, "prefab");
        pfi_write_word(out, restored->skipped[i].prefab);
        pfi_write_word(out, "name");
        pfi_write_word(out, restored->skipped[i].name);
    }
    pfi_write_word(out, "warnings");
    msgpack_pack_uint64(&out->packer, restored->warning_count);
    return pfi_reply_check(call, 0, 0);
}

pf_status pfi_method_load_world(pfi_call *call) {
    pfi_target parent = {0};
    pf_restore_desc desc = {0};
    const char *name = NULL, *path = NULL;
    PFI_TRY(pfi_folder_permit(call->service, false));
    PFI_TRY(pfi_take_world(call, call->arguments[0], &parent.home));
    PFI_TRY(pfi_take_place(call, &parent));
    PFI_TRY(pfi_option_flag(call, "skip_missing", &desc.skip_missing));
    const pfi_served_world *home = parent.home;
    PFI_TRY(take_save(call, home, &name, &path));
    if (pfi_path_kind_of(path) == PFI_PATH_ABSENT)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown save '%s'", name);
    desc.parent = parent.object;
    size_t own_limit = pfi_world_restrain(call->service, home->world);
    pf_restored *restored = pf_world_restore_file(home->world, path, &desc);
    home->world->max_objects = own_limit;
    if (!restored)
        return pfi_failure();
    pf_status status = write_restored(call, home, restored);
    for (size_t i = 0; status != PF_OK && i < restored->root_count; i++)
        if (pf_alive(home->world, restored->roots[i]))
            (void)pf_destroy(home->world, restored->roots[i]);
    pf_restored_free(restored);
    return status;
}
