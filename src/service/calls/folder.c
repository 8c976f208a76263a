/* The store's folder, which a server shares with designers and with other servers. */
#include "service/calls/calls.h"

#include "io/io.h"
#include "service/platform/platform.h"
#include "store/store.h"

#include <uv.h>

#define LOCK_MILLISECONDS 500
/* What the smallest file takes of a disk. */
#define FILE_COST 4096

pf_status pfi_folder_permit(const pfi_service *service, bool writing) {
    if (writing && service->read_only)
        return PFI_FAIL(PF_ERROR_DENIED, "the server is read-only");
    if (!service->folder)
        return PFI_FAIL(PF_ERROR_DENIED, "the server has no folder to keep files in");
    return PF_OK;
}

pf_status pfi_folder_reach(pfi_call *call, const char *below, const char **path) {
    PFI_TRY(pfi_check_storable_below(below));
    char *joined = pfi_join_path(&call->arena, call->service->folder, below);
    if (!joined)
        return PF_ERROR_MEMORY;
    char *start = joined + strlen(joined) - strlen(below);
    for (char *end = start;; end++) {
        end += strcspn(end, "/");
        char kept = *end;
        *end = '\0';
        if (pfi_entry_kind_of(joined, false) == PFI_PATH_LINK)
            return PFI_FAIL(PF_ERROR_DENIED, "'%s' is a link, which could lead outside the folder",
                            start);
        *end = kept;
        if (!kept)
            break;
    }
    *path = joined;
    return PF_OK;
}

pf_status pfi_folder_write(pfi_call *call, pfi_method_function *write) {
    const pfi_service *service = call->service;
    PFI_TRY(pfi_folder_permit(service, true));
    if (service->disk_used >= service->limits.disk)
        return PFI_FAIL(PF_ERROR_LIMIT, "clients have reached the limit of %zu bytes of disk",
                        service->limits.disk);
    int lock = pfi_folder_lock(service->folder, LOCK_MILLISECONDS);
    if (lock == UV_EBUSY)
        return PFI_FAIL(PF_ERROR_BUSY, "another server is writing to the folder: try again");
    if (lock < 0)
        return pfi_fail_file(lock, "lock", service->folder);
    pf_status status = write(call);
    pfi_folder_unlock(lock);
    return status;
}

size_t pfi_folder_cost(const char *path) {
    uv_stat_t found;
    return pfi_ask_about(path, false, &found) == 0 ? (size_t)found.st_size + FILE_COST : 0;
}

static pf_status check_loaded(pfi_call *call) {
    const char *real = pfi_real_path(&call->arena, call->service->folder);
    pfi_change *change = real ? pfi_change_begin(call->service->store, real) : NULL;
    if (!change)
        return pfi_failure();
    bool loaded = pfi_change_previous(change) != NULL;
    pfi_change_abandon(change);
    return loaded ? PF_OK : PFI_FAIL(PF_ERROR_NOT_FOUND, "the folder '%s' is not loaded", real);
}

pf_status pfi_folder_catch_up(pfi_call *call) {
    pfi_service *service = call->service;
    uint64_t fingerprint;
    PFI_TRY(pfi_walk_folder(&(pfi_folder_scan){.allocator = service->allocator}, service->folder,
                            &fingerprint));
    if (fingerprint == service->folder_fingerprint)
        return PF_OK;
    PFI_TRY(check_loaded(call));
    /* What others have written is not this request's to pay for. */
    pfi_meter *meter = &service->meter;
    pfi_meter_stop(meter);
    pfi_load_result result;
    pf_status status = pfi_load(service->store, service->folder,
                                &(pfi_load_options){.base_length = service->base_length}, &result);
    pfi_meter_start(meter, meter->most_held, meter->work_left);
    if (status == PF_OK)
        service->folder_fingerprint = fingerprint;
    else
        pfi_error_context("nothing is written while the folder does not load");
    if (result.changed)
        pfi_announce(service, result.prefabs.items, result.prefabs.count);
    pfi_load_result_free(&result);
    return status;
}

/* What the files that a write-back may change were before it. */
typedef struct touched_files {
    pfi_call *call;
    const char *real_folder;
    PFI_ARRAY(const char *) paths;
    uint64_t fingerprint;
    size_t cost;
} touched_files;

static pf_status permit_file(void *user, const char *folder, const char *file) {
    touched_files *touched = user;
    const char *path = NULL;
    if (strcmp(folder, touched->real_folder) != 0)
        return PFI_FAIL(PF_ERROR_DENIED, "'%s' is not in the server's folder", file);
    PFI_TRY(pfi_folder_reach(touched->call, file, &path));
    touched->fingerprint += pfi_path_fingerprint(path, true);
    touched->cost += pfi_folder_cost(path);
    return PFI_PUSH(touched->call->service->allocator, &touched->paths, path);
}

pf_status pfi_folder_apply(pfi_call *call, pfi_target root, const pf_difference *difference,
                           pfi_apply_options options) {
    pfi_service *service = call->service;
    touched_files touched = {.call = call,
                             .real_folder = pfi_real_path(&call->arena, service->folder)};
    if (!touched.real_folder)
        return pfi_failure();
    options.permit = permit_file;
    options.user = &touched;
    pfi_load_result result;
    pf_status status = pfi_apply(root.served->world, root.object, difference, &options, &result);
    if (status == PF_OK && result.changed) {
        size_t cost = 0, freed = options.keep ? 0 : touched.cost;
        service->folder_fingerprint -= touched.fingerprint;
        for (size_t i = 0; i < touched.paths.count; i++) {
            service->folder_fingerprint += pfi_path_fingerprint(touched.paths.items[i], true);
            cost += pfi_folder_cost(touched.paths.items[i]);
        }
        service->disk_used += cost > freed ? cost - freed : 0;
        pfi_announce(service, result.prefabs.items, result.prefabs.count);
    }
    pfi_load_result_free(&result);
    PFI_ARRAY_FREE(service->allocator, &touched.paths);
    return status;
}
