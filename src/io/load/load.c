/* Loading a folder of text files, or a pack file, into a store, all or nothing. */
#include "io/load/load.h"

#include "io/files/files.h"
#include "io/load/folder.h"
#include "io/load/recovery.h"
#include "store/store.h"
#include "text/text.h"

typedef struct loader {
    pf_store *store;
    pfi_task task;
    bool cancelled;
    pfi_change *change;
    pfi_layer *previous; /* null on a first load */
    pfi_text base;       /* the start of the path, which errors and the names of files leave out */
    pfi_folder folder;
    pfi_text_options options;
    pfi_faults faults;
    pfi_salvage *salvage; /* null unless the store is only being checked */
    const pfi_offer *offer;
    pfi_listed_file offered;
} loader;

static bool goes_on(loader *load) {
    load->cancelled = load->cancelled || pfi_task_poll(&load->task) != PF_OK;
    return !load->cancelled && !load->faults.out_of_memory;
}

static bool had_prefab(const pfi_layer *previous, const pfi_listed_file *listed) {
    const pfi_claim *claim = pfi_layer_find_prefab(previous, listed->name);
    return claim && !claim->from_empty_file;
}

/* No declarations at all are one byte. */
static bool had_types(const pfi_layer *previous, const pfi_listed_file *listed) {
    for (size_t i = 0; i < previous->types.count; i++)
        if (previous->types.items[i]->size > 1 &&
            pfi_folder_same_file(listed, previous->types.items[i]->file))
            return true;
    return false;
}

/* Many editors empty a file before they write it, and an empty file is valid. */
static pf_status refuse_if_emptied(const loader *load, const pfi_listed_file *listed,
                                   pfi_file_role role) {
    bool is_prefab = role == PFI_ROLE_PREFAB;
    if (!load->previous || !(is_prefab ? had_prefab : had_types)(load->previous, listed))
        return PF_OK;
    return PFI_FAIL_AT(PF_ERROR_FORMAT, (pfi_place){.file = listed->path},
                       "the file has become empty, and may be half-written; write `{}` for %s",
                       is_prefab ? "an empty prefab" : "no types");
}

static bool read_text(loader *load, pfi_arena *arena, const pfi_listed_file *listed,
                      pfi_file_role role, pfi_text_file *file) {
    file->name = listed->path;
    pf_status status = PF_OK;
    if (load->offer && strcmp(listed->path, load->offered.path) == 0)
        file->content = load->offer->content;
    else
        status = pfi_read_file(arena, listed->path - load->base.length,
                               load->store->limits.file_size, &file->content);
    if (status != PF_OK)
        pfi_error_drop_base(load->base);
    else if (file->content.length == 0)
        status = refuse_if_emptied(load, listed, role);
    if (status != PF_OK)
        pfi_faults_report(&load->faults);
    pfi_task_advance(&load->task);
    return status == PF_OK;
}

/* Gives the change the files' declarations and takes the schema that results, unless a file is
 * lost or faulty: the others would then be blamed for using its types. */
static void declare_types(loader *load, const pfi_text_file *files, size_t count,
                          pfi_source **sources) {
    size_t good = 0;
    for (size_t i = 0; i < count && !load->faults.out_of_memory; i++) {
        sources[good] = pfi_types_from_text(&load->options, files[i], &load->faults);
        good += sources[good] != NULL;
    }
    if (good == load->folder.types.count && !load->faults.out_of_memory) {
        load->options.schema = pfi_change_set_types(load->change, sources, good);
        if (!load->options.schema)
            pfi_faults_count(&load->faults);
    }
    for (size_t i = 0; i < good; i++)
        pfi_source_release(sources[i]);
}

/* False if there is no schema. */
static bool load_types(loader *load) {
    const pfi_file_list *list = &load->folder.types;
    pfi_arena *arena = &load->folder.arena;
    pfi_text_file *files = pfi_arena_allocate(arena, list->count, sizeof *files);
    pfi_source **sources = files ? pfi_arena_allocate(arena, list->count, sizeof *sources) : NULL;
    if (!sources) {
        pfi_faults_report(&load->faults);
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < list->count && goes_on(load); i++)
        count += read_text(load, arena, &list->items[i], PFI_ROLE_TYPES, &files[count]);
    if (load->cancelled)
        return false;
    declare_types(load, files, count, sources);
    /* Again, for the defaults. If only one of those is at fault, the first schema serves to check
     * prefabs. */
    if (load->options.schema && count > 0)
        declare_types(load, files, count, sources);
    return load->options.schema != NULL;
}

static void load_prefab(loader *load, const pfi_listed_file *listed) {
    pfi_arena arena = {.allocator = load->options.allocator};
    pfi_text_file file = {0};
    pfi_prefab_document document = {0};
    if (read_text(load, &arena, listed, PFI_ROLE_PREFAB, &file))
        document = pfi_prefab_from_text(&load->options, file, &load->faults);
    bool good = document.source && !listed->clashes && !load->options.built_ins_only;
    if (good && pfi_change_add_prefab(load->change, listed->name, document.source,
                                      document.aliases, document.alias_count) != PF_OK) {
        good = false;
        pfi_error_place((pfi_place){listed->path, 0, 0});
        pfi_faults_report(&load->faults);
    }
    if (good && file.content.length == 0)
        pfi_layer_find_prefab(pfi_change_layer(load->change), listed->name)->from_empty_file =
            true;
    if (!good && load->salvage)
        pfi_salvage_prefab(load->change, &load->options, listed, file.content, document.source,
                           &load->faults);
    pfi_prefab_document_free(&document);
    pfi_arena_free(&arena);
}

static void list_offered(loader *load) {
    pfi_file_list *files = &load->folder.prefabs;
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].path, load->offered.path) == 0)
            return;
    if (PFI_PUSH(load->options.allocator, files, load->offered) != PF_OK)
        pfi_faults_report(&load->faults);
    pfi_folder_sort(files);
}

static void read_all(loader *load, const char *path) {
    load->cancelled = pfi_folder_list(&load->folder, path, &load->task, &load->faults) != PF_OK;
    if (load->offer)
        list_offered(load);
    if (!goes_on(load))
        return;
    load->task.total = load->folder.types.count + load->folder.prefabs.count;
    pfi_schema *fallback = NULL;
    if ((load->salvage && load->salvage->types_lost) || !load_types(load)) {
        load->options.schema = fallback = pfi_registry_current(&load->store->registry);
        load->options.built_ins_only = true;
    }
    for (size_t i = 0; i < load->folder.prefabs.count && goes_on(load); i++)
        load_prefab(load, &load->folder.prefabs.items[i]);
    pfi_schema_release(fallback);
}

static void read_changed(loader *load) {
    const pfi_file_list *files = &load->folder.prefabs;
    load->options.schema = pfi_change_amend(load->change);
    if (pfi_folder_note_spellings(&load->folder, load->previous) != PF_OK) {
        pfi_faults_report(&load->faults);
        return;
    }
    load->task.total = files->count;
    for (size_t i = 0; i < files->count; i++)
        pfi_change_remove_prefab(load->change, files->items[i].name);
    for (size_t i = 0; i < files->count && goes_on(load); i++) {
        if (files->items[i].gone)
            pfi_task_advance(&load->task);
        else
            load_prefab(load, &files->items[i]);
    }
}

/* Text is read by the types of its fields, so with other types any file may mean something new. */
static bool can_keep_files(const loader *load) {
    pfi_schema *current = pfi_registry_current(&load->store->registry);
    bool same = load->previous && load->previous->schema == current;
    pfi_schema_release(current);
    return same;
}

static pf_status check_offer(loader *load, const char *path) {
    const pfi_offer *offer = load->offer;
    pfi_listed_file *file = &load->offered;
    if (!load->previous)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the folder '%s' is not loaded", path);
    if (offer->content.length > load->store->limits.file_size)
        return PFI_FAIL(PF_ERROR_LIMIT, "the file would be larger than the limit of %zu bytes",
                        load->store->limits.file_size);
    file->path = pfi_join_path(&load->folder.arena, path, offer->file);
    if (!file->path)
        return PF_ERROR_MEMORY;
    file->name = pfi_text_of(file->path + strlen(file->path) - strlen(offer->file));
    (void)pfi_folder_role(&file->name);
    if (pfi_change_hider(load->change, file->name))
        return PFI_FAIL(PF_ERROR_EXISTS,
                        "the prefab '%.*s' comes from a layer above the folder, which would hide "
                        "this one",
                        PFI_SHOW(file->name));
    return PF_OK;
}

static void read_offered(loader *load, const char *path) {
    load->task.approve = load->offer->accept;
    load->task.approver = load->offer->user;
    if (check_offer(load, path) != PF_OK) {
        pfi_faults_report(&load->faults);
    } else if (can_keep_files(load)) {
        list_offered(load);
        read_changed(load);
    } else {
        read_all(load, path);
    }
}

static void end_layer(loader *load) {
    if (load->cancelled || (load->faults.count > 0 && !load->salvage)) {
        pfi_change_abandon(load->change);
    } else if (load->faults.count > 0) {
        pfi_salvage_commit(load->salvage, load->change, &load->options, &load->faults);
    } else if (pfi_change_finish(load->change, load->salvage ? NULL : &load->task) != PF_OK) {
        (load->task.quiet ? pfi_faults_count : pfi_faults_report)(&load->faults);
    }
}

static pf_status load_folder(loader *load, const char *path, const pfi_load_options *options) {
    if (pfi_folder_open(&load->folder, load->options.allocator, path) == PF_OK)
        load->change = pfi_change_begin(load->store, load->folder.real_path);
    load->folder.base = load->base;
    if (!load->change) {
        pfi_error_drop_base(load->base);
        pfi_faults_report(&load->faults);
        return pfi_faults_finish(&load->faults);
    }
    load->previous = pfi_change_previous(load->change);
    bool enough = false;
    if (load->offer)
        read_offered(load, path);
    else if (options->changed_count > 0 && can_keep_files(load) &&
             pfi_folder_sift(&load->folder, path, load->previous, options->changed,
                             options->changed_count, &enough) != PF_OK)
        pfi_faults_report(&load->faults);
    else if (enough)
        read_changed(load);
    else
        read_all(load, path);
    end_layer(load);
    return load->cancelled ? PF_ERROR_CANCELLED : pfi_faults_finish(&load->faults);
}

static pf_status load_pack_file(loader *load, const char *path) {
    pf_store *store = load->store;
    PFI_TRY(pfi_task_poll(&load->task));
    const char *layer = pfi_real_path(&load->folder.arena, path);
    pfi_source *pack =
        layer ? pfi_read_source(load->options.allocator, path, store->limits.file_size) : NULL;
    if (!pack) {
        pfi_error_drop_base(load->base);
        pfi_log_last_error(&store->registry.log, PF_SEVERITY_ERROR);
        return pfi_failure();
    }
    pack->file += load->base.length;
    load->task.total = 1;
    pfi_task_advance(&load->task);
    pf_status status = pfi_pack_load(store, pack, layer, &load->task);
    pfi_source_release(pack);
    return status;
}

static bool is_text_file(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && (strcmp(suffix, ".yaml") == 0 || strcmp(suffix, ".yml") == 0);
}

static pf_status check_arguments(const pf_store *store, const char *path) {
    if (!store)
        return PFI_FAIL_NULL("store");
    if (!path)
        return PFI_FAIL_NULL("path");
    return path[0] != '\0' ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "the path is empty");
}

/* It takes over memory, since nothing may fail after the commit. */
static void fill_result(pfi_load_result *result, const loader *load, pf_status status) {
    result->changed = load->task.changed;
    result->prefabs.items = load->task.prefabs.items;
    result->prefabs.count = status == PF_OK ? load->task.prefabs.count : 0;
    result->allocator = load->options.allocator;
}

static pf_status load_path(pf_store *store, const char *path, const pfi_load_options *options,
                           pfi_salvage *salvage, pfi_load_result *result) {
    pfi_load_result unwanted;
    result = result ? result : &unwanted;
    *result = (pfi_load_result){0};
    PFI_TRY(check_arguments(store, path));
    const pf_allocator *allocator = &store->registry.allocator;
    loader load = {
        .store = store,
        .task = {.progress = options->progress,
                 .cancelled = options->cancelled,
                 .user = options->user,
                 .compile = options->compile,
                 .reload_only = options->reload_only,
                 .path = path + options->base_length},
        .base = {path, options->base_length},
        .folder = {.arena = {.allocator = allocator}},
        .salvage = salvage,
        .offer = options->offer,
        .options = {.allocator = allocator, .max_objects = store->limits.prefab_objects},
        .faults = {.log = &store->registry.log}};
    /* A text file is refused as a folder, with the advice to load its own. */
    pf_status status = pfi_is_file(path) && !is_text_file(path)
                           ? load_pack_file(&load, path)
                           : load_folder(&load, path, options);
    fill_result(result, &load, status);
    pfi_folder_free(&load.folder);
    if (result == &unwanted)
        pfi_load_result_free(result);
    return status;
}

pf_status pfi_load(pf_store *store, const char *path, const pfi_load_options *options,
                   pfi_load_result *result) {
    return load_path(store, path, options ? options : &(pfi_load_options){0}, NULL, result);
}

void pfi_load_result_free(pfi_load_result *result) {
    PFI_ARRAY_FREE(result->allocator, &result->prefabs);
}

pf_status pfi_store_load(pf_store *store, const char *path, pfi_salvage *salvage) {
    return load_path(store, path, &(pfi_load_options){0}, salvage, NULL);
}

pf_status pf_store_load(pf_store *store, const char *path) {
    return pfi_load(store, path, NULL, NULL);
}

/* What has been deleted has no real path, and is known by how it was spelled. */
pf_status pf_store_unload(pf_store *store, const char *path) {
    PFI_TRY(check_arguments(store, path));
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_arena arena = {.allocator = &store->registry.allocator};
    const char *real_path = pfi_real_path(&arena, path);
    if (!real_path && pfi_failure() == PF_ERROR_MEMORY)
        return PF_ERROR_MEMORY;
    pfi_error_restore(&before);
    pf_status status = pfi_store_unload(store, real_path ? real_path : path, path);
    pfi_arena_free(&arena);
    return status;
}
