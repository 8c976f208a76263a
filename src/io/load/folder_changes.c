/* Working out, from the names of changed files, what of a loaded folder to read again. */
#include "io/files/files.h"
#include "io/load/folder.h"

typedef struct sifter {
    pfi_folder *folder;
    pfi_layer *loaded;
    bool needs_listing;
} sifter;

static bool any_matches(const void *item, const void *key) {
    (void)item;
    (void)key;
    return true;
}

/* A layer's spellings are hashes: of each folder on the way to one of its files, and of each of
 * its prefabs' names with the case folded. A wrong match only costs a listing, which makes a new
 * layer, so none is ever taken out. */
static bool is_spelled(const pfi_layer *loaded, uint64_t hash) {
    return pfi_table_find(&loaded->spellings, hash, any_matches, NULL) != NULL;
}

static pf_status note_spelling(pfi_layer *loaded, uint64_t hash) {
    return is_spelled(loaded, hash)
               ? PF_OK
               : pfi_table_insert(loaded->arena.allocator, &loaded->spellings, hash, loaded);
}

static pf_status note_folders(pfi_layer *loaded, const char *file) {
    for (const char *slash; (slash = strchr(file, '/')) != NULL; file = slash + 1)
        PFI_TRY(note_spelling(loaded, pfi_hash_bytes(file, (size_t)(slash - file))));
    return PF_OK;
}

static pf_status hash_folded(pfi_arena *arena, pfi_text name, uint64_t *hash) {
    char *folded = pfi_arena_duplicate(arena, name.data, name.length);
    if (!folded)
        return PF_ERROR_MEMORY;
    pfi_folder_fold_case(folded);
    *hash = ~pfi_hash_bytes(folded, name.length);
    return PF_OK;
}

static pf_status note_file(pfi_arena *arena, pfi_layer *loaded, const char *path, pfi_text name) {
    uint64_t hash = 0;
    PFI_TRY(hash_folded(arena, name, &hash));
    PFI_TRY(note_spelling(loaded, hash));
    return note_folders(loaded, path);
}

/* Only a file that comes or goes needs them. */
static pf_status learn_spellings(pfi_arena *arena, pfi_layer *loaded) {
    if (loaded->spellings.count > 0)
        return PF_OK;
    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < loaded->types.count; i++)
        status = note_folders(loaded, loaded->types.items[i]->file);
    for (size_t i = 0; status == PF_OK && i < loaded->prefabs.count; i++) {
        const pfi_claim *own = loaded->prefabs.items[i];
        status = note_file(arena, loaded, own->source->file, own->name);
    }
    if (status != PF_OK)
        pfi_table_free(arena->allocator, &loaded->spellings);
    return status;
}

pf_status pfi_folder_note_spellings(pfi_folder *folder, pfi_layer *loaded) {
    for (size_t i = 0; loaded->spellings.count > 0 && i < folder->prefabs.count; i++) {
        const pfi_listed_file *file = &folder->prefabs.items[i];
        PFI_TRY(note_file(&folder->arena, loaded, file->path, file->name));
    }
    return PF_OK;
}

static pf_status ask_if_was_folder(sifter *sift, const char *last_segment) {
    PFI_TRY(learn_spellings(&sift->folder->arena, sift->loaded));
    sift->needs_listing =
        is_spelled(sift->loaded, pfi_hash_bytes(last_segment, strlen(last_segment)));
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
static pf_status look_for_clashes(sifter *sift) {
    pfi_folder *folder = sift->folder;
    for (size_t i = 0; i < folder->prefabs.count && !sift->needs_listing; i++) {
        const pfi_listed_file *file = &folder->prefabs.items[i];
        uint64_t hash = 0;
        if (pfi_layer_find_prefab(sift->loaded, file->name))
            continue;
        PFI_TRY(learn_spellings(&folder->arena, sift->loaded));
        PFI_TRY(hash_folded(&folder->arena, file->name, &hash));
        sift->needs_listing = is_spelled(sift->loaded, hash);
        PFI_TRY(note_spelling(sift->loaded, hash));
    }
    return PF_OK;
}

pf_status pfi_folder_sift(pfi_folder *folder, const char *path, pfi_layer *loaded,
                          const char *const *changed, size_t count, bool *enough) {
    sifter sift = {.folder = folder, .loaded = loaded};
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK && !sift.needs_listing; i++)
        status = sift_name(&sift, path, changed[i]);
    pfi_folder_sort(&folder->prefabs);
    drop_repeats(&folder->prefabs);
    if (status == PF_OK)
        status = look_for_clashes(&sift);
    *enough = status == PF_OK && !sift.needs_listing;
    if (!*enough)
        folder->prefabs.count = 0;
    return status;
}
