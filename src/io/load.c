/* Loading a folder of text files, or a pack file, into a store, all or nothing. */
#include "io/files.h"
#include "io/folder.h"
#include "io/salvage.h"
#include "store/change.h"
#include "store/pack.h"
#include "store/store.h"
#include "text/documents.h"

typedef struct loader {
    pf_store *store;
    pfi_change *change;
    pfi_folder folder;
    pfi_text_options options;
    pfi_faults faults;
    pfi_salvage *salvage; /* null unless the store is only being checked */
} loader;

static bool read_text(loader *load, pfi_arena *arena, const char *path, pfi_text_file *file) {
    file->name = path;
    if (pfi_read_file(arena, path, load->store->limits.file_size, &file->content) == PF_OK)
        return true;
    pfi_faults_report(&load->faults);
    return false;
}

/* Gives the change the files' declarations, and takes the schema that results, or null. Files
 * with faults are dropped from the list, so that the rest are still checked, and each only once.
 */
static void declare_types(loader *load, pfi_text_file *files, size_t *count,
                          pfi_source **sources) {
    size_t good = 0;
    for (size_t i = 0; i < *count && !load->faults.out_of_memory; i++) {
        sources[good] = pfi_types_from_text(&load->options, files[i], &load->faults);
        if (sources[good])
            files[good++] = files[i];
    }
    /* Where only a default was at fault, the schema without defaults serves to check prefabs. */
    if (!load->faults.out_of_memory && (good == *count || !load->options.schema)) {
        load->options.schema = pfi_change_set_types(load->change, sources, good);
        if (!load->options.schema)
            pfi_faults_count(&load->faults);
    }
    *count = good;
    for (size_t i = 0; i < good; i++)
        pfi_source_release(sources[i]);
}

/* False if some type may be missing from the schema, or if there is none. */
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
    for (size_t i = 0; i < list->count && !load->faults.out_of_memory; i++)
        count += read_text(load, arena, list->items[i].path, &files[count]);
    declare_types(load, files, &count, sources);
    bool complete = count == list->count;
    if (load->options.schema && count > 0)
        declare_types(load, files, &count, sources);
    return complete && load->options.schema;
}

static void load_prefab(loader *load, const pfi_listed_file *listed) {
    pfi_arena arena = {.allocator = load->options.allocator};
    pfi_text_file file = {0};
    pfi_prefab_document document = {0};
    if (read_text(load, &arena, listed->path, &file))
        document = pfi_prefab_from_text(&load->options, file, &load->faults);
    bool good = document.source && !listed->clashes && !load->options.built_ins_only;
    if (good && pfi_change_add_prefab(load->change, listed->name, document.source,
                                      document.aliases, document.alias_count) != PF_OK) {
        good = false;
        pfi_error_place((pfi_place){listed->path, 0, 0});
        pfi_faults_report(&load->faults);
    }
    if (!good && load->salvage)
        pfi_salvage_prefab(load->change, &load->options, listed, file.content, document.source,
                           &load->faults);
    pfi_prefab_document_free(&document);
    pfi_arena_free(&arena);
}

static void load_layer(loader *load) {
    load->change = pfi_change_begin(load->store, load->folder.real_path);
    if (!load->change) {
        pfi_faults_report(&load->faults);
        return;
    }
    pfi_schema *fallback = NULL;
    if ((load->salvage && load->salvage->types_lost) || !load_types(load)) {
        load->options.schema = fallback = pfi_registry_current(&load->store->registry);
        load->options.built_ins_only = true;
    }
    for (size_t i = 0; i < load->folder.prefabs.count && !load->faults.out_of_memory; i++)
        load_prefab(load, &load->folder.prefabs.items[i]);
    pfi_schema_release(fallback);

    if (load->faults.count > 0 && load->salvage)
        pfi_salvage_commit(load->salvage, load->change, &load->options, &load->faults);
    else if (load->faults.count > 0)
        pfi_change_abandon(load->change);
    else if (pfi_change_commit(load->change) != PF_OK)
        pfi_faults_report(&load->faults);
}

static pf_status load_pack_file(pf_store *store, const char *path) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_arena arena = {.allocator = allocator};
    const char *layer = pfi_real_path(&arena, path);
    pfi_source *pack = layer ? pfi_read_source(allocator, path, store->limits.file_size) : NULL;
    if (!pack)
        pfi_log_last_error(&store->registry.log, PF_SEVERITY_ERROR);
    pf_status status = pack ? pfi_pack_load(store, pack, layer) : pf_last_error()->status;
    pfi_source_release(pack);
    pfi_arena_free(&arena);
    return status;
}

static bool is_text_file(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && (strcmp(suffix, ".yaml") == 0 || strcmp(suffix, ".yml") == 0);
}

pf_status pfi_store_load(pf_store *store, const char *path, pfi_salvage *salvage) {
    if (!store)
        return PFI_FAIL_NULL("store");
    if (!path)
        return PFI_FAIL_NULL("path");
    if (path[0] == '\0')
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the path is empty");
    /* A text file is refused below, with the advice to load its folder. */
    if (pfi_is_file(path) && !is_text_file(path))
        return load_pack_file(store, path);
    const pf_allocator *allocator = &store->registry.allocator;
    loader load = {
        .store = store,
        .salvage = salvage,
        .options = {.allocator = allocator, .max_objects = store->limits.prefab_objects},
        .faults = {.log = &store->registry.log}};
    if (pfi_folder_list(&load.folder, allocator, path, &load.faults))
        load_layer(&load);
    pfi_folder_free(&load.folder);
    return pfi_faults_finish(&load.faults);
}

pf_status pf_store_load(pf_store *store, const char *path) {
    return pfi_store_load(store, path, NULL);
}
