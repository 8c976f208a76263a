/* The methods that make, drop, step, save and load worlds. */
#include "service/methods/table.h"

#include "io/io.h"

#include <prefab/save.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

/* Other clients wait for a call, so its work is bounded. */
#define MAX_STEPS 10000
#define MAX_OBJECT_STEPS 10000000

#define SAVE_FOLDER ".saves"
#define SAVE_SUFFIX ".pfsave"
#define SAVE_PATH SAVE_FOLDER "/%s" SAVE_SUFFIX

static pf_status method_worlds(pfi_call *call) {
    pfi_writer *out = call->result;
    msgpack_pack_array(&out->packer, call->service->worlds.count);
    for (size_t i = 0; i < call->service->worlds.count; i++) {
        const pfi_served_world *served = &call->service->worlds.items[i];
        msgpack_pack_map(&out->packer, 2);
        pfi_write_text_entry(out, "name", served->name);
        pfi_write_number_entry(out, "objects", pf_world_count(served->world));
    }
    return PF_OK;
}

static pf_status method_create_world(pfi_call *call) {
    pfi_service *service = call->service;
    const char *name = NULL;
    PFI_TRY(pfi_take_plain_name(call, call->arguments[0], "the world's name", &name));
    if (pfi_worlds_find(service, name))
        return PFI_FAIL(PF_ERROR_EXISTS, "the world '%s' exists already", name);
    if (service->worlds.count >= service->limits.worlds)
        return PFI_FAIL(PF_ERROR_LIMIT, "the server has reached its limit of %zu worlds",
                        service->limits.worlds);
    return pfi_worlds_add(service, name, NULL);
}

static pf_status method_drop_world(pfi_call *call) {
    pfi_served_world *first = call->service->worlds.items, *dropped = first;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &dropped));
    if (dropped == first)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the world 'main' cannot be dropped");
    pfi_served_world_free(call->service, dropped);
    size_t later = --call->service->worlds.count - (size_t)(dropped - first);
    memmove(dropped, dropped + 1, later * sizeof *dropped);
    return PF_OK;
}

static pf_status method_step(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    double seconds = 0;
    size_t count = 1;
    PFI_TRY(pfi_take_number(call->arguments[0], "the seconds", &seconds));
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    PFI_TRY(pfi_option_count(call, "count", &count));
    if (!(seconds >= 0 && seconds <= FLT_MAX))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a step's seconds must be finite and not negative");
    size_t objects = pf_world_count(served->world);
    size_t limit = objects > MAX_OBJECT_STEPS / MAX_STEPS ? MAX_OBJECT_STEPS / objects : MAX_STEPS;
    if (count > 1 && count > limit)
        return PFI_FAIL(PF_ERROR_LIMIT,
                        "the limit is %zu steps in one call, for a world of %zu objects",
                        limit ? limit : 1, objects);
    for (size_t i = 0; i < count; i++)
        PFI_TRY(pf_world_step(served->world, (float)seconds));
    return PF_OK;
}

typedef struct listed_save {
    const char *name;
    uint64_t bytes;
    int64_t modified;
} listed_save;

/* Adds the file at `*end`, if load_world could be asked for it. */
static pf_status list_save(pfi_arena *arena, const pfi_folder_entry *file, listed_save **end) {
    const char *suffix = strrchr(file->name, '.');
    if (!suffix || strcmp(suffix, SAVE_SUFFIX) != 0)
        return PF_OK;
    const char *name = pfi_arena_duplicate(arena, file->name, (size_t)(suffix - file->name));
    if (!name)
        return PF_ERROR_MEMORY;
    uv_stat_t found;
    if (pfi_is_plain_name(name) && pfi_ask_about(file->path, false, &found) == 0 &&
        PFI_HAS_TYPE(found, S_IFREG))
        *(*end)++ = (listed_save){name, found.st_size, found.st_mtim.tv_sec};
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
        pfi_write_text_entry(out, "name", saves[i].name);
        pfi_write_number_entry(out, "bytes", saves[i].bytes);
        pfi_write_word(out, "modified");
        msgpack_pack_int64(&out->packer, saves[i].modified);
    }
}

static pf_status method_saves(pfi_call *call) {
    const char *folder = NULL;
    pfi_folder_entry *files = NULL;
    size_t count = 0;
    PFI_TRY(pfi_folder_permit(call->service, false));
    PFI_TRY(pfi_folder_reach(call, SAVE_FOLDER, &folder));
    if (pfi_path_kind_of(folder) != PFI_PATH_ABSENT)
        PFI_TRY(pfi_list_folder(&call->arena, folder, &files, &count));
    listed_save *saves = pfi_arena_allocate(&call->arena, count, sizeof *saves), *end = saves;
    if (!saves)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        PFI_TRY(list_save(&call->arena, &files[i], &end));
    write_saves(call->result, saves, (size_t)(end - saves));
    return PF_OK;
}

static pf_status reach_save(pfi_call *call, const char *name, const char **path) {
    char below[sizeof SAVE_PATH + PFI_MAX_PLAIN_NAME];
    snprintf(below, sizeof below, SAVE_PATH, name);
    return pfi_folder_reach(call, below, path);
}

static pf_status take_save(pfi_call *call, const pfi_served_world *served, const char **name,
                           const char **path) {
    *name = served->name;
    if (call->arguments[1])
        PFI_TRY(pfi_take_plain_name(call, call->arguments[1], "the save's name", name));
    return reach_save(call, *name, path);
}

/* Where the last one that was replaced or deleted is kept; or null and an error. */
static const char *previous_of(pfi_call *call, const char *path) {
    size_t size = strlen(path) + sizeof "~";
    char *previous = pfi_arena_allocate(&call->arena, size, 1);
    if (previous)
        snprintf(previous, size, "%s~", path);
    return previous;
}

/* Gives libuv's code. */
static int make_previous(pfi_service *service, const char *path, const char *previous) {
    size_t dropped = pfi_folder_cost(previous);
    int code = pfi_rename_file(path, previous);
    if (code == 0)
        service->disk_used -= dropped < service->disk_used ? dropped : service->disk_used;
    return code;
}

static pf_status write_save(const char *path, void *world) {
    return pf_world_save_file(world, path, NULL);
}

/* A save is no person's text, and a game may write one every minute, so only the last one that was
 * replaced is kept. */
static pf_status method_save_world(pfi_call *call) {
    pfi_service *service = call->service;
    pfi_served_world *served = service->worlds.items;
    const char *name = NULL, *path = NULL;
    bool replace = false;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &served));
    PFI_TRY(take_save(call, served, &name, &path));
    PFI_TRY(pfi_option_flag(call, "replace", &replace));
    bool exists = pfi_path_kind_of(path) != PFI_PATH_ABSENT;
    if (exists && !replace)
        return PFI_FAIL(PF_ERROR_EXISTS,
                        "the save '%s' exists: give another name, or the option 'replace'", name);
    const char *previous = previous_of(call, path);
    if (!previous)
        return PF_ERROR_MEMORY;
    pfi_replacement file = {.arena = &call->arena, .path = path, .keep = exists};
    PFI_TRY(pfi_replace_file(&file, write_save, served->world));
    service->disk_used += pfi_folder_cost(path);
    if (file.backup)
        (void)make_previous(service, file.backup, previous);
    return PF_OK;
}

static pf_status method_delete_save(pfi_call *call) {
    const char *name = NULL, *path = NULL;
    PFI_TRY(pfi_take_plain_name(call, call->arguments[0], "the save's name", &name));
    PFI_TRY(reach_save(call, name, &path));
    if (!pfi_is_file(path))
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown save '%s'", name);
    const char *previous = previous_of(call, path);
    if (!previous)
        return PF_ERROR_MEMORY;
    int code = make_previous(call->service, path, previous);
    return code < 0 ? pfi_fail_file(code, "delete", path) : PF_OK;
}

static pf_status write_restored(pfi_call *call, const pfi_served_world *served,
                                const pf_restored *restored) {
    pfi_writer *out = call->result;
    msgpack_pack_map(&out->packer, 3);
    pfi_write_word(out, "roots");
    pfi_write_handles(out, served, restored->roots, restored->root_count);
    pfi_write_word(out, "skipped");
    msgpack_pack_array(&out->packer, restored->skipped_count);
    for (size_t i = 0; i < restored->skipped_count; i++) {
        msgpack_pack_map(&out->packer, 2);
        pfi_write_text_entry(out, "prefab", restored->skipped[i].prefab);
        pfi_write_text_entry(out, "name", restored->skipped[i].name);
    }
    pfi_write_number_entry(out, "warnings", restored->warning_count);
    return pfi_reply_check(call, 0, 0);
}

static pf_status method_load_world(pfi_call *call) {
    pfi_target parent = {0};
    pf_restore_desc desc = {0};
    const char *name = NULL, *path = NULL;
    PFI_TRY(pfi_folder_permit(call->service, false));
    PFI_TRY(pfi_take_world(call, call->arguments[0], &parent.served));
    PFI_TRY(pfi_take_place(call, &parent));
    PFI_TRY(pfi_option_flag(call, "skip_missing", &desc.skip_missing));
    const pfi_served_world *served = parent.served;
    PFI_TRY(take_save(call, served, &name, &path));
    if (pfi_path_kind_of(path) == PFI_PATH_ABSENT)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown save '%s'", name);
    desc.parent = parent.object;
    size_t own_limit = pfi_world_restrain(call->service, served->world);
    pf_restored *restored = pf_world_restore_file(served->world, path, &desc);
    served->world->max_objects = own_limit;
    if (!restored)
        return pfi_failure();
    pf_status status = write_restored(call, served, restored);
    for (size_t i = 0; status != PF_OK && i < restored->root_count; i++)
        if (pf_alive(served->world, restored->roots[i]))
            pfi_destroy(served->world, pfi_index(restored->roots[i]), PF_CAUSE_CANCEL);
    pf_restored_free(restored);
    return status;
}

const pfi_method pfi_world_methods[] = {
    {PFI_METHOD(step, "seconds, options", 1, 1), .flags = PFI_METHOD_ADDS,
     .options = {"world", "count"}},
    {PFI_METHOD(worlds, "", 0, 0)},
    {PFI_METHOD(create_world, "name", 1, 1), .flags = PFI_METHOD_ADDS},
    {PFI_METHOD(drop_world, "name", 1, 1)},
    {PFI_METHOD(saves, "", 0, 0)},
    {PFI_METHOD(save_world, "world, save, options", 0, 2), .flags = PFI_METHOD_WRITES,
     .options = {"replace"}},
    {PFI_METHOD(load_world, "world, save, options", 0, 2), .flags = PFI_METHOD_ADDS,
     .options = {"parent", "skip_missing"}},
    {PFI_METHOD(delete_save, "name", 1, 1), .flags = PFI_METHOD_WRITES},
    {.run = NULL},
};
