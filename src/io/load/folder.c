/* Choosing the files of a folder that a load reads: all, or only those that have changed. */
#include "io/load/load.h"

#include <stdlib.h>

/* A listed name is followed by its suffix. */
bool pfi_folder_same_file(const pfi_listed_file *file, const char *path) {
    size_t length = strlen(path), relative = strlen(file->name.data);
    return length > relative && strcmp(path + length - relative - 1, file->name.data - 1) == 0;
}

static int compare_files(const void *first, const void *second) {
    const pfi_listed_file *a = first, *b = second;
    int order = pfi_name_order(a->name, b->name);
    return order != 0 ? order : strcmp(a->path, b->path);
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

/* Null after a failure. */
static char *folded(pfi_arena *arena, pfi_text name) {
    char *text = pfi_arena_duplicate(arena, name.data, name.length);
    if (text)
        pfi_folder_fold_case(text);
    return text;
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

pf_status pfi_folder_report_clashes(pfi_arena *arena, pfi_file_list *prefabs, pfi_faults *faults) {
    pfi_table names;
    PFI_TRY(pfi_table_in_arena(arena, prefabs->count, &names));
    for (size_t i = 0; i < prefabs->count; i++) {
        pfi_listed_file file = prefabs->items[i];
        folded_name *name = pfi_arena_allocate(arena, 1, sizeof *name);
        char *text = name ? folded(arena, file.name) : NULL;
        if (!text)
            return PF_ERROR_MEMORY;
        *name = (folded_name){text, file};
        uint64_t hash = pfi_hash_bytes(text, file.name.length);
        const folded_name *earlier = pfi_table_find(&names, hash, folded_matches, text);
        prefabs->items[i].clashes = earlier != NULL;
        if (earlier)
            report_clash(faults, file, earlier->file);
        else
            pfi_table_put(&names, hash, name);
    }
    return PF_OK;
}

pf_status pfi_folder_open(pfi_folder *folder, const pf_allocator *allocator, const char *path) {
    *folder = (pfi_folder){.arena = {.allocator = allocator}};
    folder->real_path = pfi_real_path(&folder->arena, path);
    if (!folder->real_path)
        return pfi_failure();
    if (pfi_is_file(path))
        return PFI_FAIL_AT(PF_ERROR_IO, ((pfi_place){path, 0, 0}),
                           "'%s' is a file, not a folder; load the folder that holds it", path);
    return PF_OK;
}

typedef struct listing {
    pfi_folder *folder;
    pfi_task *task;
    pfi_faults *faults;
} listing;

static pf_status add_file(const listing *list, pfi_listed_file file) {
    pfi_folder *folder = list->folder;
    pfi_file_role role = pfi_folder_role(&file.name);
    if (role == PFI_ROLE_TYPES)
        return PFI_PUSH(folder->arena.allocator, &folder->types, file);
    if (role == PFI_ROLE_PREFAB && pfi_text_valid(file.name))
        return PFI_PUSH(folder->arena.allocator, &folder->prefabs, file);
    if (role == PFI_ROLE_PREFAB)
        PFI_REPORT(list->faults, PF_ERROR_FORMAT, ((pfi_place){file.path, 0, 0}),
                   "the file's name is not valid UTF-8, so it cannot name a prefab");
    return PF_OK;
}

static pf_status see(void *user, pfi_sight sight, const char *path, const char *below) {
    const listing *list = user;
    pfi_folder *folder = list->folder;
    path += folder->base.length;
    if (sight == PFI_SIGHT_FILE)
        return add_file(list, (pfi_listed_file){.path = path, .name = pfi_text_of(below)});
    if (sight == PFI_SIGHT_FOLDER || sight == PFI_SIGHT_LINKED_FOLDER) {
        PFI_TRY(pfi_task_poll(list->task));
        return PFI_PUSH(folder->arena.allocator, &folder->visited, *below ? below : "");
    }
    if (sight == PFI_SIGHT_FAILURE) {
        pfi_error_drop_base(folder->base);
        pfi_faults_report(list->faults);
    } else if (sight != PFI_SIGHT_LINK) {
        pfi_warn(list->faults->log, PF_ERROR_CYCLE, (pfi_place){path, 0, 0},
                 "the link is not followed, as it leads to a folder that %s",
                 sight == PFI_SIGHT_LINK_UPWARDS ? "contains it" : "is loaded under another name");
    }
    return PF_OK;
}

pf_status pfi_folder_list(pfi_folder *folder, const char *path, pfi_task *task,
                          pfi_faults *faults) {
    pfi_folder_scan scan = {folder->arena.allocator, see, &(listing){folder, task, faults},
                            &folder->arena};
    pf_status status = pfi_walk_folder(&scan, path, NULL);
    pfi_folder_sort(&folder->types);
    pfi_folder_sort(&folder->prefabs);
    if (status == PF_OK)
        status = pfi_folder_report_clashes(&folder->arena, &folder->prefabs, faults);
    if (status == PF_OK || status == PF_ERROR_CANCELLED)
        return status;
    pfi_error_drop_base(folder->base);
    pfi_faults_report(faults);
    return PF_OK;
}

void pfi_folder_free(pfi_folder *folder) {
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->types);
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->prefabs);
    PFI_ARRAY_FREE(folder->arena.allocator, &folder->visited);
    pfi_arena_free(&folder->arena);
}

typedef struct selection {
    pfi_folder *folder;
    pfi_layer *loaded;
    bool needs_listing;
} selection;

/* A layer's spellings are hashes: of each folder on the way to one of its files, and of each of
 * its prefabs' names with the case folded. A wrong match only costs a listing, which makes a new
 * layer, so none is ever taken out. */
static bool is_spelled(const pfi_layer *loaded, uint64_t hash) {
    return pfi_table_at(&loaded->spellings, hash) != NULL;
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
    const char *text = folded(arena, name);
    *hash = text ? ~pfi_hash_bytes(text, name.length) : 0;
    return text ? PF_OK : PF_ERROR_MEMORY;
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

static pf_status ask_if_was_folder(selection *self, const char *last_segment) {
    PFI_TRY(learn_spellings(&self->folder->arena, self->loaded));
    self->needs_listing =
        is_spelled(self->loaded, pfi_hash_bytes(last_segment, strlen(last_segment)));
    return PF_OK;
}

/* Null if a listing would pass over the path, or if it is not in the form that a listing gives. */
static const char *last_segment_of(selection *self, const char *relative) {
    for (const char *at = relative;; at++) {
        pfi_text segment = {at, strcspn(at, "/")};
        self->needs_listing =
            segment.length == 0 || pfi_text_is(segment, ".") || pfi_text_is(segment, "..");
        if (self->needs_listing || pfi_folder_ignores(segment))
            return NULL;
        at += segment.length;
        if (*at == '\0')
            return segment.data;
    }
}

static pf_status select_name(selection *self, const char *root, const char *relative) {
    const char *last_segment = last_segment_of(self, relative);
    if (!last_segment)
        return PF_OK;
    pfi_listed_file file = {.path = pfi_join_path(&self->folder->arena, root, relative)};
    if (!file.path)
        return PF_ERROR_MEMORY;
    file.name = pfi_text_of(file.path + strlen(file.path) - strlen(relative));
    pfi_file_role role = pfi_folder_role(&file.name);
    pfi_path_kind kind = pfi_path_kind_of(file.path);
    file.path += self->folder->base.length;
    self->needs_listing = role == PFI_ROLE_TYPES || kind == PFI_PATH_FOLDER ||
                          (role == PFI_ROLE_PREFAB && !pfi_text_valid(file.name));
    if (self->needs_listing)
        return PF_OK;

    const pfi_claim *old =
        role == PFI_ROLE_PREFAB ? pfi_layer_find_prefab(self->loaded, file.name) : NULL;
    bool known = old && pfi_folder_same_file(&file, old->source->file);
    if (!known && (role == PFI_ROLE_NONE || kind == PFI_PATH_ABSENT))
        return ask_if_was_folder(self, last_segment);
    /* With two files for one name, only a listing can tell which are left. */
    self->needs_listing = old && !known;
    file.gone = kind == PFI_PATH_ABSENT;
    return PFI_PUSH(self->folder->arena.allocator, &self->folder->prefabs, file);
}

static void drop_repeats(pfi_file_list *files) {
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        if (count == 0 || strcmp(files->items[count - 1].path, files->items[i].path) != 0)
            files->items[count++] = files->items[i];
    files->count = count;
}

/* It only asks: a listing then tells whether the clash is real, and reports it. */
static pf_status look_for_clashes(selection *self) {
    pfi_folder *folder = self->folder;
    for (size_t i = 0; i < folder->prefabs.count && !self->needs_listing; i++) {
        const pfi_listed_file *file = &folder->prefabs.items[i];
        uint64_t hash = 0;
        if (pfi_layer_find_prefab(self->loaded, file->name))
            continue;
        PFI_TRY(learn_spellings(&folder->arena, self->loaded));
        PFI_TRY(hash_folded(&folder->arena, file->name, &hash));
        self->needs_listing = is_spelled(self->loaded, hash);
        PFI_TRY(note_spelling(self->loaded, hash));
    }
    return PF_OK;
}

pf_status pfi_folder_list_changed(pfi_folder *folder, const char *path, pfi_layer *loaded,
                                  const char *const *changed, size_t count, bool *enough) {
    selection self = {.folder = folder, .loaded = loaded};
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK && !self.needs_listing; i++)
        status = select_name(&self, path, changed[i]);
    pfi_folder_sort(&folder->prefabs);
    drop_repeats(&folder->prefabs);
    if (status == PF_OK)
        status = look_for_clashes(&self);
    *enough = status == PF_OK && !self.needs_listing;
    if (!*enough)
        folder->prefabs.count = 0;
    return status;
}
