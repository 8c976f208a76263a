/* Finding the prefab and types files below a folder. */
#include "io/load/folder.h"

#include "base/base.h"
#include "io/files/files.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <uv.h>

typedef struct subfolder {
    const char *path, *real_path;
} subfolder;

typedef PFI_ARRAY(subfolder) subfolder_queue;

typedef struct walker {
    pfi_folder *folder;
    const pf_allocator *allocator;
    pfi_faults *faults;
    size_t prefix_length; /* of the caller's path and its slash */
    /* Links wait for the real folders, so that a folder with two names is read under its own. */
    subfolder_queue real, linked;
    pfi_table visited; /* of real paths */
} walker;

/* Hidden, or an editor's backup or lock. Most of those have a suffix that is passed over anyway.
 */
bool pfi_folder_ignores(pfi_text name) {
    return name.length == 0 || name.data[0] == '.' || name.data[name.length - 1] == '~' ||
           (name.length > 1 && memcmp(name.data, "~$", 2) == 0);
}

/* In any case; `suffix` is in lower case. */
static bool cut_suffix(pfi_text *name, const char *suffix) {
    size_t length = strlen(suffix);
    if (name->length <= length)
        return false;
    const char *end = name->data + name->length - length;
    for (size_t at = 0; at < length; at++)
        if (end[at] != suffix[at] && (suffix[at] == '.' || (end[at] | 0x20) != suffix[at]))
            return false;
    name->length -= length;
    return true;
}

pfi_file_role pfi_folder_role(pfi_text *name) {
    if (!cut_suffix(name, ".yaml") && !cut_suffix(name, ".yml"))
        return PFI_ROLE_NONE;
    if (cut_suffix(name, ".types"))
        return PFI_ROLE_TYPES;
    return cut_suffix(name, ".prefab") ? PFI_ROLE_PREFAB : PFI_ROLE_NONE;
}

/* A listed name is followed by its suffix. */
bool pfi_folder_same_file(const pfi_listed_file *file, const char *path) {
    size_t length = strlen(path), relative = strlen(file->name.data);
    return length > relative && strcmp(path + length - relative - 1, file->name.data - 1) == 0;
}

static pf_status add_file(walker *walk, const char *path) {
    pfi_listed_file file = {.path = path + walk->folder->base.length,
                            .name = pfi_text_of(path + walk->prefix_length)};
    pfi_file_role role = pfi_folder_role(&file.name);
    if (role == PFI_ROLE_NONE)
        return PF_OK;
    if (role == PFI_ROLE_TYPES)
        return PFI_PUSH(walk->allocator, &walk->folder->types, file);
    if (pfi_text_valid(file.name))
        return PFI_PUSH(walk->allocator, &walk->folder->prefabs, file);
    PFI_REPORT(walk->faults, PF_ERROR_FORMAT, ((pfi_place){file.path, 0, 0}),
               "the file's name is not valid UTF-8, so it cannot name a prefab");
    return PF_OK;
}

/* Follows links. Gives libuv's code. */
static int ask_if_folder(const char *path, bool *is_folder) {
    uv_fs_t request;
    int code = uv_fs_stat(NULL, &request, path, NULL);
    *is_folder = code == 0 && S_ISDIR(request.statbuf.st_mode);
    uv_fs_req_cleanup(&request);
    return code;
}

static void warn_of_link(const walker *walk, const char *path, const char *why) {
    pfi_warn(walk->faults->log, PF_ERROR_CYCLE,
             (pfi_place){path + walk->folder->base.length, 0, 0},
             "the link is not followed, as it leads to a folder that %s", why);
}

static pf_status add_entry(walker *walk, subfolder parent, const uv_dirent_t *entry) {
    pfi_arena *arena = &walk->folder->arena;
    subfolder child = {.path = pfi_join_path(arena, parent.path, entry->name)};
    if (!child.path)
        return PF_ERROR_MEMORY;
    bool is_folder = entry->type == UV_DIRENT_DIR;
    /* A broken link counts as a file, so it is an error only if its name says to read it. */
    if (entry->type == UV_DIRENT_LINK || entry->type == UV_DIRENT_UNKNOWN)
        ask_if_folder(child.path, &is_folder);
    if (!is_folder)
        return add_file(walk, child.path);

    const char *unlinked = pfi_join_path(arena, parent.real_path, entry->name);
    if (!unlinked)
        return PF_ERROR_MEMORY;
    child.real_path = entry->type == UV_DIRENT_DIR ? unlinked : pfi_real_path(arena, child.path);
    if (!child.real_path)
        return pfi_failure();
    if (strcmp(child.real_path, unlinked) == 0)
        return PFI_PUSH(walk->allocator, &walk->real, child);
    if (!pfi_path_lies_in(parent.real_path, child.real_path) &&
        !pfi_path_lies_in(walk->folder->real_path, child.real_path))
        return PFI_PUSH(walk->allocator, &walk->linked, child);
    warn_of_link(walk, child.path, "contains it");
    return PF_OK;
}

static void report_failure(const walker *walk) {
    pfi_error_drop_base(walk->folder->base);
    pfi_faults_report(walk->faults);
}

static void visit(walker *walk, subfolder at) {
    uint64_t hash = pfi_hash_bytes(at.real_path, strlen(at.real_path));
    if (pfi_table_find(&walk->visited, hash, pfi_same_path, at.real_path)) {
        warn_of_link(walk, at.path, "is loaded under another name");
        return;
    }
    const char *relative = walk->visited.count > 0 ? at.path + walk->prefix_length : "";
    if (pfi_table_insert(walk->allocator, &walk->visited, hash, (void *)at.real_path) != PF_OK ||
        PFI_PUSH(walk->allocator, &walk->folder->visited, relative) != PF_OK) {
        pfi_faults_report(walk->faults);
        return;
    }
    uv_fs_t request;
    uv_dirent_t entry;
    int code = uv_fs_scandir(NULL, &request, at.path, 0, NULL);
    if (code < 0) {
        pfi_fail_file(code, "list", at.path);
        report_failure(walk);
    }
    /* Always to the end: libuv 1.44 can leak an entry of a listing that is left early. */
    while (code >= 0 && uv_fs_scandir_next(&request, &entry) == 0)
        if (!walk->faults->out_of_memory && !pfi_folder_ignores(pfi_text_of(entry.name)) &&
            add_entry(walk, at, &entry) != PF_OK)
            report_failure(walk);
    uv_fs_req_cleanup(&request);
}

static int compare_files(const void *first, const void *second) {
    const pfi_listed_file *a = first, *b = second;
    size_t shared = a->name.length < b->name.length ? a->name.length : b->name.length;
    int order = memcmp(a->name.data, b->name.data, shared);
    if (order != 0)
        return order;
    if (a->name.length != b->name.length)
        return a->name.length < b->name.length ? -1 : 1;
    return strcmp(a->path, b->path);
}

void pfi_folder_sort(pfi_file_list *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_files);
}

/* The small letter for a capital of the Latin, Greek or Cyrillic alphabets, in any locale. */
static unsigned small_letter(unsigned code) {
    static const struct {
        unsigned first, last, stride, distance;
    } capitals[] = {{'A', 'Z', 1, 32},     {0xC0, 0xD6, 1, 32},   {0xD8, 0xDE, 1, 32},
                    {0x100, 0x12E, 2, 1},  {0x132, 0x136, 2, 1},  {0x139, 0x147, 2, 1},
                    {0x14A, 0x176, 2, 1},  {0x179, 0x17D, 2, 1},  {0x391, 0x3AB, 1, 32},
                    {0x400, 0x40F, 1, 80}, {0x410, 0x42F, 1, 32}, {0x490, 0x4BE, 2, 1}};
    for (size_t i = 0; i < PFI_COUNT_OF(capitals) && code >= capitals[i].first; i++)
        if (code <= capitals[i].last && (code - capitals[i].first) % capitals[i].stride == 0)
            return code + capitals[i].distance;
    return code;
}

/* `name` is valid UTF-8, and each of those letters is as long as its capital. */
void pfi_folder_fold_case(char *name) {
    for (uint8_t *at = (uint8_t *)name; *at; at++) {
        if (*at < 0x80) {
            *at = (uint8_t)small_letter(*at);
        } else if ((*at & 0xE0) == 0xC0) {
            unsigned code = small_letter((at[0] & 0x1FU) << 6 | (at[1] & 0x3FU));
            at[0] = (uint8_t)(0xC0 | code >> 6);
            at[1] = (uint8_t)(0x80 | (code & 0x3F));
        }
    }
}

typedef struct folded_name {
    char *text;
    pfi_listed_file file;
} folded_name;

static bool folded_matches(const void *item, const void *text) {
    return strcmp(((const folded_name *)item)->text, text) == 0;
}

static void report_clash(pfi_faults *faults, pfi_listed_file file, pfi_listed_file earlier) {
    pfi_place place = {file.path, 1, 1};
    if (pfi_text_equal(file.name, earlier.name))
        PFI_REPORT(faults, PF_ERROR_EXISTS, place,
                   "the prefab '%.*s' is also in '%s'; keep one of the two files",
                   PFI_SHOW(file.name), earlier.path);
    else
        PFI_REPORT(faults, PF_ERROR_EXISTS, place,
                   "the prefab names '%.*s' and '%.*s' differ only in case, which many file "
                   "systems cannot tell apart; rename one",
                   PFI_SHOW(earlier.name), PFI_SHOW(file.name));
}

static pf_status report_clashes(pfi_arena *arena, pfi_file_list *prefabs, pfi_faults *faults,
                                pfi_table *names) {
    for (size_t i = 0; i < prefabs->count; i++) {
        pfi_listed_file file = prefabs->items[i];
        folded_name *name = pfi_arena_allocate(arena, 1, sizeof *name);
        char *text = name ? pfi_arena_duplicate(arena, file.name.data, file.name.length) : NULL;
        if (!text)
            return PF_ERROR_MEMORY;
        pfi_folder_fold_case(text);
        *name = (folded_name){text, file};
        uint64_t hash = pfi_hash_bytes(text, file.name.length);
        const folded_name *earlier = pfi_table_find(names, hash, folded_matches, text);
        prefabs->items[i].clashes = earlier != NULL;
        if (earlier)
            report_clash(faults, file, earlier->file);
        else
            PFI_TRY(pfi_table_insert(arena->allocator, names, hash, name));
    }
    return PF_OK;
}

pf_status pfi_folder_report_clashes(pfi_arena *arena, pfi_file_list *prefabs, pfi_faults *faults) {
    pfi_table names = {0};
    pf_status status = report_clashes(arena, prefabs, faults, &names);
    pfi_table_free(arena->allocator, &names);
    return status;
}

pf_status pfi_folder_open(pfi_folder *folder, const pf_allocator *allocator, const char *path) {
    *folder = (pfi_folder){.arena = {.allocator = allocator}};
    bool is_folder;
    int code = ask_if_folder(path, &is_folder);
    if (code < 0)
        return pfi_fail_file(code, "open", path);
    if (!is_folder)
        return PFI_FAIL_AT(PF_ERROR_IO, ((pfi_place){path, 0, 0}),
                           "'%s' is a file, not a folder; load the folder that holds it", path);
    folder->real_path = pfi_real_path(&folder->arena, path);
    return folder->real_path ? PF_OK : pfi_failure();
}

pf_status pfi_folder_list(pfi_folder *folder, const char *path, pfi_task *task,
                          pfi_faults *faults) {
    const pf_allocator *allocator = folder->arena.allocator;
    size_t length = strlen(path);
    walker walk = {.folder = folder,
                   .allocator = allocator,
                   .faults = faults,
                   .prefix_length = length + (path[length - 1] != '/')};
    visit(&walk, (subfolder){path, folder->real_path});
    pf_status status = PF_OK;
    for (size_t real = 0, linked = 0; !faults->out_of_memory;) {
        status = pfi_task_poll(task);
        if (status != PF_OK)
            break;
        if (real < walk.real.count)
            visit(&walk, walk.real.items[real++]);
        else if (linked < walk.linked.count)
            visit(&walk, walk.linked.items[linked++]);
        else
            break;
    }
    pfi_folder_sort(&folder->types);
    pfi_folder_sort(&folder->prefabs);
    if (status == PF_OK && !faults->out_of_memory &&
        pfi_folder_report_clashes(&folder->arena, &folder->prefabs, faults) != PF_OK)
        pfi_faults_report(faults);
    pfi_table_free(allocator, &walk.visited);
    PFI_ARRAY_FREE(allocator, &walk.real);
    PFI_ARRAY_FREE(allocator, &walk.linked);
    return status;
}

void pfi_folder_free(pfi_folder *folder) {
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->types);
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->prefabs);
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->visited);
    pfi_arena_free(&folder->arena);
}
