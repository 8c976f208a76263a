/* Walking all that a load of a path depends on, to watch it or to tell whether it has changed. */
#include "io/files/walk.h"

#include "base/base.h"
#include "io/files/files.h"
#include "io/load/folder.h"

#include <sys/stat.h>
#include <uv.h>

typedef struct stop {
    const char *path, *real_path;
    bool linked;
} stop;

typedef struct tour {
    const pfi_folder_scan *survey;
    pfi_arena arena;
    size_t prefix_length;
    PFI_ARRAY(stop) stops;
    pfi_table visited; /* of real paths */
    uint64_t stamp;
} tour;

static bool ask_about(const char *path, bool follow_links, uv_stat_t *status) {
    uv_fs_t request;
    int code = (follow_links ? uv_fs_stat : uv_fs_lstat)(NULL, &request, path, NULL);
    *status = code == 0 ? request.statbuf : (uv_stat_t){0};
    uv_fs_req_cleanup(&request);
    return code == 0;
}

pfi_entry_kind pfi_entry_kind_of(const char *path, bool follow_links) {
    uv_stat_t status;
    if (!ask_about(path, follow_links, &status))
        return PFI_ENTRY_MISSING;
    if (S_ISLNK(status.st_mode))
        return PFI_ENTRY_LINK;
    return S_ISDIR(status.st_mode) ? PFI_ENTRY_FOLDER : PFI_ENTRY_FILE;
}

uint64_t pfi_entry_stamp(const char *path, bool files) {
    uv_stat_t status;
    if (!ask_about(path, true, &status) || (!files && !S_ISDIR(status.st_mode)))
        return 0;
    uint64_t facts[] = {pfi_hash_bytes(path, strlen(path)),
                        status.st_dev,
                        status.st_ino,
                        status.st_mode,
                        status.st_size,
                        (uint64_t)status.st_ctim.tv_sec,
                        (uint64_t)status.st_ctim.tv_nsec};
    /* A folder's size and time also change with files that no load reads. */
    return pfi_hash_bytes(facts, S_ISDIR(status.st_mode) ? 4 * sizeof *facts : sizeof facts);
}

bool pfi_names_content(const char *name) {
    pfi_text text = pfi_text_of(name);
    return pfi_folder_role(&text) != PFI_ROLE_NONE;
}

static pf_status tell(const tour *walk, pfi_sight sight, const char *path) {
    size_t length = strlen(path);
    const char *below = path + (length < walk->prefix_length ? length : walk->prefix_length);
    return walk->survey->see ? walk->survey->see(walk->survey->user, sight, path, below) : PF_OK;
}

/* `parent` is null for the root. */
static pf_status add_folder(tour *walk, const stop *parent, const char *path, bool linked) {
    const pf_allocator *allocator = walk->survey->allocator;
    char *real = pfi_real_path(&walk->arena, path);
    if (!real)
        return pfi_failure() == PF_ERROR_MEMORY ? PF_ERROR_MEMORY : PF_OK;
    uint64_t hash = pfi_hash_bytes(real, strlen(real));
    if (pfi_table_find(&walk->visited, hash, pfi_same_path, real))
        return PF_OK;
    if (parent && (pfi_path_lies_in(parent->real_path, real) ||
                   pfi_path_lies_in(walk->stops.items[0].real_path, real)))
        return PF_OK;
    PFI_TRY(pfi_table_insert(allocator, &walk->visited, hash, real));
    return PFI_PUSH(allocator, &walk->stops, (stop){path, real, linked});
}

static pf_status add_child(tour *walk, stop parent, const char *name) {
    const char *path = pfi_join_path(&walk->arena, parent.path, name);
    if (!path)
        return PF_ERROR_MEMORY;
    bool content = pfi_names_content(name);
    pfi_entry_kind kind = pfi_entry_kind_of(path, false);
    bool link = kind == PFI_ENTRY_LINK;
    if (link) {
        PFI_TRY(tell(walk, content ? PFI_SIGHT_FILE_ANCHOR : PFI_SIGHT_ANCHOR, path));
        kind = pfi_entry_kind_of(path, true);
    }
    if (kind == PFI_ENTRY_FOLDER)
        return add_folder(walk, &parent, path, parent.linked || link);
    if (content)
        walk->stamp += pfi_entry_stamp(path, true);
    return PF_OK;
}

static pf_status list_folder(tour *walk, stop at) {
    PFI_TRY(tell(walk, at.linked ? PFI_SIGHT_LINKED_FOLDER : PFI_SIGHT_FOLDER, at.path));
    uv_fs_t request;
    uv_dirent_t entry;
    pf_status status = PF_OK;
    int count = uv_fs_scandir(NULL, &request, at.path, 0, NULL);
    /* libuv 1.44 can leak an entry of a listing that is left early. */
    while (count >= 0 && uv_fs_scandir_next(&request, &entry) == 0)
        if (status == PF_OK && !pfi_folder_ignores(pfi_text_of(entry.name)))
            status = add_child(walk, at, entry.name);
    uv_fs_req_cleanup(&request);
    return status;
}

pf_status pfi_folder_scan_walk(const pfi_folder_scan *survey, const char *root, uint64_t *stamp) {
    tour walk = {.survey = survey,
                 .arena = {.allocator = survey->allocator},
                 .prefix_length = strlen(root) + (strcmp(root, "/") != 0)};
    pf_status status = tell(&walk, PFI_SIGHT_FILE_ANCHOR, root);
    walk.stamp = pfi_entry_stamp(root, true);
    if (status == PF_OK && pfi_entry_kind_of(root, true) == PFI_ENTRY_FOLDER)
        status = add_folder(&walk, NULL, root, false);
    for (size_t i = 0; status == PF_OK && i < walk.stops.count; i++)
        status = list_folder(&walk, walk.stops.items[i]);
    *stamp = walk.stamp;
    pfi_table_free(survey->allocator, &walk.visited);
    PFI_ARRAY_FREE(survey->allocator, &walk.stops);
    pfi_arena_free(&walk.arena);
    return status;
}
