/* Walking a folder tree as a load sees it: to read it, to watch it, or to tell if it changed. */
#include "io/files/files.h"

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
    /* Shared data is stored as a prefab. */
    return cut_suffix(name, ".prefab") || cut_suffix(name, ".data") ? PFI_ROLE_PREFAB
                                                                    : PFI_ROLE_NONE;
}

bool pfi_names_content(const char *name) {
    pfi_text text = pfi_text_of(name);
    return pfi_folder_role(&text) != PFI_ROLE_NONE;
}

typedef struct subfolder {
    const char *path, *real_path;
    bool linked;
} subfolder;

typedef PFI_ARRAY(subfolder) subfolder_queue;

typedef struct walker {
    const pfi_folder_scan *scan;
    pfi_arena *arena;
    subfolder root;
    size_t prefix_length; /* of the root's path and its slash */
    /* Links wait for the real folders, so that a folder with two names is met under its own. */
    subfolder_queue real, links;
    pfi_table visited; /* of real paths */
    uint64_t *fingerprint;
} walker;

static pf_status pass_on(const walker *walk, pfi_sight sight, const char *path) {
    if (sight == PFI_SIGHT_FAILURE && pfi_failure() == PF_ERROR_MEMORY)
        return PF_ERROR_MEMORY;
    const char *below = path + (path == walk->root.path ? strlen(path) : walk->prefix_length);
    return walk->scan->see ? walk->scan->see(walk->scan->user, sight, path, below) : PF_OK;
}

/* Whether a real path is that real folder, or below it. */
static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder) - !pfi_needs_separator(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

static pf_status meet(walker *walk, subfolder parent, const pfi_folder_entry *entry) {
    if (entry->is_link)
        PFI_TRY(pass_on(walk, PFI_SIGHT_LINK, entry->path));
    if (!entry->is_folder) {
        if (walk->fingerprint && pfi_names_content(entry->name))
            *walk->fingerprint += pfi_path_fingerprint(entry->path, true);
        return pass_on(walk, PFI_SIGHT_FILE, entry->path);
    }
    const char *real = entry->is_link ? pfi_real_path(walk->arena, entry->path)
                                      : pfi_join_path(walk->arena, parent.real_path, entry->name);
    if (!real)
        return pass_on(walk, PFI_SIGHT_FAILURE, entry->path);
    if (entry->is_link && (lies_in(parent.real_path, real) || lies_in(walk->root.real_path, real)))
        return pass_on(walk, PFI_SIGHT_LINK_UPWARDS, entry->path);
    subfolder_queue *queue = entry->is_link ? &walk->links : &walk->real;
    return PFI_PUSH(walk->scan->allocator, queue,
                    (subfolder){entry->path, real, parent.linked || entry->is_link});
}

static bool same_path(const void *item, const void *path) {
    return strcmp(item, path) == 0;
}

static pf_status visit(walker *walk, subfolder at) {
    uint64_t hash = pfi_hash_bytes(at.real_path, strlen(at.real_path));
    if (pfi_table_find(&walk->visited, hash, same_path, at.real_path))
        return pass_on(walk, PFI_SIGHT_SECOND_NAME, at.path);
    PFI_TRY(pfi_table_insert(walk->scan->allocator, &walk->visited, hash, (void *)at.real_path));
    PFI_TRY(pass_on(walk, at.linked ? PFI_SIGHT_LINKED_FOLDER : PFI_SIGHT_FOLDER, at.path));
    pfi_folder_entry *entries;
    size_t count;
    if (pfi_list_folder(walk->arena, at.path, &entries, &count) != PF_OK)
        return pass_on(walk, PFI_SIGHT_FAILURE, at.path);
    for (size_t i = 0; i < count; i++)
        if (!pfi_folder_ignores(pfi_text_of(entries[i].name)))
            PFI_TRY(meet(walk, at, &entries[i]));
    return PF_OK;
}

static pf_status visit_all(walker *walk) {
    walk->root.real_path = pfi_real_path(walk->arena, walk->root.path);
    if (!walk->root.real_path)
        return pass_on(walk, PFI_SIGHT_FAILURE, walk->root.path);
    PFI_TRY(visit(walk, walk->root));
    for (size_t real = 0, link = 0; real < walk->real.count || link < walk->links.count;)
        PFI_TRY(visit(walk, real < walk->real.count ? walk->real.items[real++]
                                                    : walk->links.items[link++]));
    return PF_OK;
}

pf_status pfi_walk_folder(const pfi_folder_scan *scan, const char *root, uint64_t *fingerprint) {
    if (fingerprint) {
        *fingerprint = pfi_path_fingerprint(root, true);
        if (pfi_entry_kind_of(root, true) != PFI_PATH_FOLDER)
            return PF_OK;
    }
    pfi_arena arena = {.allocator = scan->allocator};
    walker walk = {.scan = scan,
                   .arena = scan->paths ? scan->paths : &arena,
                   .root = {.path = root},
                   .prefix_length = strlen(root) + pfi_needs_separator(root),
                   .fingerprint = fingerprint};
    pf_status status = visit_all(&walk);
    pfi_table_free(scan->allocator, &walk.visited);
    PFI_ARRAY_FREE(scan->allocator, &walk.real);
    PFI_ARRAY_FREE(scan->allocator, &walk.links);
    pfi_arena_free(&arena);
    return status;
}
