/* Working out, from the names of changed files, what of a loaded folder to read again. */
#include "io/files.h"
#include "io/folder.h"

typedef struct sifter {
    pfi_folder *folder;
    const pfi_layer *loaded;
    pfi_table folder_names; /* the hash of each segment of each loaded file's folder */
    bool adds, needs_listing;
} sifter;

static bool any_matches(const void *item, const void *key) {
    (void)item;
    (void)key;
    return true;
}

static pf_status note_folders(sifter *sift, const char *file) {
    for (const char *slash; (slash = strchr(file, '/')) != NULL; file = slash + 1) {
        uint64_t hash = pfi_hash_bytes(file, (size_t)(slash - file));
        if (!pfi_table_find(&sift->folder_names, hash, any_matches, NULL))
            PFI_TRY(
                pfi_table_insert(sift->folder->arena.allocator, &sift->folder_names, hash, sift));
    }
    return PF_OK;
}

/* A wrong yes only costs a listing. */
static pf_status ask_if_was_folder(sifter *sift, const char *last_segment) {
    const pfi_layer *loaded = sift->loaded;
    if (sift->folder_names.count == 0) {
        for (size_t i = 0; i < loaded->types.count; i++)
            PFI_TRY(note_folders(sift, loaded->types.items[i]->file));
        for (size_t i = 0; i < loaded->claims.count; i++)
            PFI_TRY(note_folders(sift, loaded->claims.items[i]->source->file));
    }
    uint64_t hash = pfi_hash_bytes(last_segment, strlen(last_segment));
    sift->needs_listing = pfi_table_find(&sift->folder_names, hash, any_matches, NULL) != NULL;
    return PF_OK;
}

/* Null if a listing would pass over the path, or if it is not in the form that a listing gives. */
static const char *last_segment_of(sifter *sift, const char *relative) {
    for (const char *at = relative;; at++) {
        pfi_text segment = {at, strcspn(at, "/")};
        sift->needs_listing =
            segment.length == 0 || pfi_text_is(segment, ".") || pfi_text_is(segment, "..");
        if (sift->needs_listing || pfi_folder_ignores(segment))
            return NULL;
        at += segment.length;
        if (*at == '\0')
            return segment.data;
    }
}

static pf_status sift_name(sifter *sift, const char *root, const char *relative) {
    const char *last_segment = last_segment_of(sift, relative);
    if (!last_segment)
        return PF_OK;
    pfi_listed_file file = {.path = pfi_join_path(&sift->folder->arena, root, relative)};
    if (!file.path)
        return PF_ERROR_MEMORY;
    file.name = pfi_text_of(file.path + strlen(file.path) - strlen(relative));
    pfi_file_role role = pfi_folder_role(&file.name);
    pfi_path_kind kind = pfi_path_kind_of(file.path);
    file.path += sift->folder->base.length;
    sift->needs_listing = role == PFI_ROLE_TYPES || kind == PFI_PATH_FOLDER ||
                          (role == PFI_ROLE_PREFAB && !pfi_text_valid(file.name));
    if (sift->needs_listing)
        return PF_OK;

    const pfi_claim *old =
        role == PFI_ROLE_PREFAB ? pfi_layer_find_prefab(sift->loaded, file.name) : NULL;
    bool known = old && pfi_folder_same_file(&file, old->source->file);
    if (!known && (role == PFI_ROLE_NONE || kind == PFI_PATH_ABSENT))
        return ask_if_was_folder(sift, last_segment);
    /* With two files for one name, only a listing can tell which are left. */
    sift->needs_listing = old && !known;
    sift->adds |= !known;
    file.gone = kind == PFI_PATH_ABSENT;
    return PFI_PUSH(sift->folder->arena.allocator, &sift->folder->prefabs, file);
}

static void drop_repeats(pfi_file_list *files) {
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        if (count == 0 || strcmp(files->items[count - 1].path, files->items[i].path) != 0)
            files->items[count++] = files->items[i];
    files->count = count;
}

/* It only asks: a listing then tells whether the clash is real, and reports it. */
static pf_status look_for_clashes(sifter *sift, pfi_file_list *all) {
    pfi_folder *folder = sift->folder;
    const pfi_layer *loaded = sift->loaded;
    for (size_t i = 0; i < loaded->claims.count; i++) {
        const pfi_claim *claim = loaded->claims.items[i];
        if (!claim->alias_of)
            PFI_TRY(PFI_PUSH(folder->arena.allocator, all,
                             (pfi_listed_file){.path = claim->source->file, .name = claim->name}));
    }
    for (size_t i = 0; i < folder->prefabs.count; i++)
        if (!pfi_layer_find_prefab(loaded, folder->prefabs.items[i].name))
            PFI_TRY(PFI_PUSH(folder->arena.allocator, all, folder->prefabs.items[i]));
    pfi_faults unheard = {0};
    PFI_TRY(pfi_folder_report_clashes(&folder->arena, all, &unheard));
    sift->needs_listing = unheard.count > 0;
    return PF_OK;
}

pf_status pfi_folder_sift(pfi_folder *folder, const char *path, const pfi_layer *loaded,
                          const char *const *changed, size_t count, bool *enough) {
    const pf_allocator *allocator = folder->arena.allocator;
    sifter sift = {.folder = folder, .loaded = loaded};
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK && !sift.needs_listing; i++)
        status = sift_name(&sift, path, changed[i]);
    pfi_folder_sort(&folder->prefabs);
    drop_repeats(&folder->prefabs);
    pfi_file_list all = {0};
    if (status == PF_OK && sift.adds && !sift.needs_listing)
        status = look_for_clashes(&sift, &all);
    PFI_ARRAY_FREE(allocator, &all);
    pfi_table_free(allocator, &sift.folder_names);
    *enough = status == PF_OK && !sift.needs_listing;
    if (!*enough)
        folder->prefabs.count = 0;
    return status;
}
