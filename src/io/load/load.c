/* Loading a folder of text files, or a pack file, into a store, all or nothing. */
#include "io/load/load.h"

typedef struct loader {
    pf_store *store;
    const pfi_load_options *asked;
    pfi_task task;
    bool cancelled;
    bool partial; /* it reads only the changed files, and amends the loaded layer */
    pfi_change *change;
    pfi_text base; /* the start of the path, which errors and the names of files leave out */
    pfi_folder folder;
    pfi_listed_file offered;
    pfi_text_options options;
    pfi_schema *fallback; /* for checking prefabs while the types are faulty */
    pfi_faults faults;
} loader;

/* Reports the last error as a fault, unless `status` is PF_OK. */
static bool succeeds(loader *load, pf_status status) {
    if (status != PF_OK)
        pfi_faults_report(&load->faults);
    return status == PF_OK;
}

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
    if (!load->change->previous ||
        !(is_prefab ? had_prefab : had_types)(load->change->previous, listed))
        return PF_OK;
    return PFI_FAIL_AT(PF_ERROR_FORMAT, (pfi_place){.file = listed->path},
                       "the file has become empty, and may be half-written; write `{}` for %s",
                       is_prefab ? "an empty prefab" : "no types");
}

static bool read_text(loader *load, pfi_arena *arena, const pfi_listed_file *listed,
                      pfi_file_role role, pfi_text_file *file) {
    file->name = listed->path;
    pf_status status = PF_OK;
    if (load->asked->offer && strcmp(listed->path, load->offered.path) == 0)
        file->content = load->asked->offer->content;
    else
        status = pfi_read_file(arena, listed->path - load->base.length,
                               load->store->limits.file_size, &file->content);
    if (status != PF_OK)
        pfi_error_drop_base(load->base);
    else if (file->content.length == 0)
        status = refuse_if_emptied(load, listed, role);
    bool read = succeeds(load, status);
    pfi_task_advance(&load->task);
    return read;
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
static bool read_types(loader *load) {
    const pfi_file_list *list = &load->folder.types;
    pfi_arena *arena = &load->folder.arena;
    pfi_text_file *files = pfi_arena_allocate(arena, list->count, sizeof *files);
    pfi_source **sources = files ? pfi_arena_allocate(arena, list->count, sizeof *sources) : NULL;
    if (!sources)
        return succeeds(load, PF_ERROR_MEMORY);
    size_t count = 0;
    for (size_t i = 0; i < list->count && goes_on(load); i++)
        count += read_text(load, arena, &list->items[i], PFI_ROLE_TYPES, &files[count]);
    if (load->cancelled)
        return false;
    declare_types(load, files, count, sources);
    /* Again, for the defaults. If only one of those is at fault, the first schema serves to check
     * prefabs. */
    if (load->options.schema && count > 0 && !load->change->holds_back_types)
        declare_types(load, files, count, sources);
    return load->options.schema != NULL;
}

static void load_types(loader *load) {
    const pfi_recovery *recovery = load->asked->recovery;
    if (load->partial) {
        load->options.schema = pfi_change_amend(load->change);
    } else if ((recovery && recovery->types_lost) || !read_types(load)) {
        load->options.schema = load->fallback = pfi_registry_current(&load->store->registry);
        load->options.built_ins_only = true;
    }
}

/* The file's faults have been reported, so it is read in silence, for as far as it is YAML. */
static pf_status read_aliases(pfi_arena *arena, pfi_text_file file, pfi_text **aliases,
                              size_t *count) {
    pfi_faults unheard = {0};
    const pfi_yaml *root = file.content.length > 0 ? pfi_yaml_parse(arena, file, &unheard) : NULL;
    const pfi_yaml *node = root ? pfi_yaml_find(root, "aliases") : NULL;
    if (!node || unheard.out_of_memory)
        return unheard.out_of_memory ? PF_ERROR_MEMORY : PF_OK;
    bool many = node->kind == PFI_YAML_SEQUENCE;
    size_t written = many ? node->count : 1;
    *aliases = pfi_arena_allocate(arena, written, sizeof **aliases);
    if (!*aliases)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < written; i++) {
        pfi_text alias = (many ? node->items[i] : node)->text;
        if (alias.length > 0)
            (*aliases)[(*count)++] = alias;
    }
    return PF_OK;
}

/* A document that left out the components of lost types need not be whole. */
static pf_status check_whole(const pfi_source *source) {
    pfi_reader reader = {0};
    msgpack_object root;
    pf_status status = pfi_read(&reader, source->bytes, source->size, &root);
    pfi_reader_free(&reader);
    return status;
}

/* For a file that a load would not add. `source` is null if it had faults. */
static pf_status recover_prefab(loader *load, pfi_arena *arena, pfi_text name, pfi_text_file file,
                                pfi_source *source) {
    pfi_text *aliases = NULL;
    size_t count = 0;
    PFI_TRY(read_aliases(arena, file, &aliases, &count));
    pf_status status = source ? check_whole(source) : PF_ERROR_FORMAT;
    if (status == PF_ERROR_MEMORY)
        return status;
    source = status == PF_OK ? pfi_source_retain(source)
                             : pfi_source_create(arena->allocator, file.name, "", 0, NULL, 0);
    if (!source)
        return PF_ERROR_MEMORY;
    status = pfi_layer_add_prefab(load->change->layer, name, source, aliases, count);
    if (status != PF_OK && status != PF_ERROR_MEMORY)
        status = pfi_layer_add_prefab(load->change->layer, name, source, NULL, 0);
    pfi_source_release(source);
    return status;
}

/* True if the file has faults that may lie in the program, so that its previous version stays. */
static bool hold_back(loader *load, pfi_text name, pfi_text_file file) {
    if (load->asked->offer || load->asked->recovery || load->options.built_ins_only ||
        !pfi_change_may_hold_back(load->change, file.content))
        return false;
    pfi_faults unheard = {0};
    pfi_prefab_document document = pfi_prefab_from_text(&load->options, file, &unheard);
    pfi_prefab_document_free(&document);
    pf_status status = pfi_faults_finish(&unheard);
    if (status != PF_OK)
        (void)succeeds(load, unheard.out_of_memory
                                 ? PF_ERROR_MEMORY
                                 : pfi_change_hold_back_prefab(load->change, name));
    return status != PF_OK;
}

static void load_prefab(loader *load, const pfi_listed_file *listed) {
    pfi_arena arena = {.allocator = load->options.allocator};
    pfi_text_file file = {0};
    pfi_prefab_document document = {0};
    if (read_text(load, &arena, listed, PFI_ROLE_PREFAB, &file) &&
        !hold_back(load, listed->name, file))
        document = pfi_prefab_from_text(&load->options, file, &load->faults);
    bool good = document.source && !listed->clashes && !load->options.built_ins_only;
    if (good && pfi_layer_add_prefab(load->change->layer, listed->name, document.source,
                                     document.aliases, document.alias_count) != PF_OK) {
        good = false;
        pfi_error_place((pfi_place){listed->path, 0, 0});
        pfi_faults_report(&load->faults);
    }
    if (good && file.content.length == 0)
        pfi_layer_find_prefab(load->change->layer, listed->name)->from_empty_file = true;
    if (!good && load->asked->recovery &&
        recover_prefab(load, &arena, listed->name, file, document.source) == PF_ERROR_MEMORY)
        pfi_faults_report(&load->faults);
    pfi_prefab_document_free(&document);
    pfi_arena_free(&arena);
}

static void load_prefabs(loader *load) {
    const pfi_file_list *files = &load->folder.prefabs;
    for (size_t i = 0; load->partial && i < files->count; i++)
        pfi_claim_dismiss(pfi_layer_find_prefab(load->change->previous, files->items[i].name));
    for (size_t i = 0; i < files->count && goes_on(load); i++) {
        if (files->items[i].gone)
            pfi_task_advance(&load->task);
        else
            load_prefab(load, &files->items[i]);
    }
}

static pf_status list_offered(loader *load) {
    pfi_file_list *files = &load->folder.prefabs;
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].path, load->offered.path) == 0)
            return PF_OK;
    PFI_TRY(PFI_PUSH(load->options.allocator, files, load->offered));
    pfi_folder_sort(files);
    return PF_OK;
}

/* Text is read by the types of its fields, so with other types any file may mean something new. */
static bool can_keep_files(const loader *load) {
    pfi_schema *current = pfi_registry_current(&load->store->registry);
    bool same = load->change->previous && load->change->previous->schema == current;
    pfi_schema_release(current);
    return same;
}

static pf_status check_offer(loader *load, const char *path) {
    const pfi_offer *offer = load->asked->offer;
    pfi_listed_file *file = &load->offered;
    if (!load->change->previous)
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

static pf_status select_files(loader *load, const char *path) {
    const pfi_load_options *asked = load->asked;
    pfi_folder *folder = &load->folder;
    if (asked->offer) {
        PFI_TRY(check_offer(load, path));
        load->partial = can_keep_files(load);
    } else if (asked->changed_count > 0 && can_keep_files(load)) {
        PFI_TRY(pfi_folder_list_changed(folder, path, load->change->previous, asked->changed,
                                        asked->changed_count, &load->partial));
    }
    if (!load->partial)
        load->cancelled = pfi_folder_list(folder, path, &load->task, &load->faults) != PF_OK;
    if (asked->offer)
        PFI_TRY(list_offered(load));
    load->task.total = folder->types.count + folder->prefabs.count;
    return load->partial ? pfi_folder_note_spellings(folder, load->change->previous) : PF_OK;
}

static pf_status begin_change(loader *load, const char *path) {
    if (pfi_folder_open(&load->folder, load->options.allocator, path) == PF_OK)
        load->change = pfi_change_begin(load->store, load->folder.real_path);
    load->folder.base = load->base;
    if (load->change)
        return PF_OK;
    pfi_error_drop_base(load->base);
    return pfi_failure();
}

static void commit_despite_faults(loader *load, pfi_recovery *recovery) {
    recovery->types_lost = load->options.built_ins_only;
    if (!recovery->types_lost || pfi_change_set_types(load->change, NULL, 0)) {
        recovery->layers += succeeds(load, pfi_change_commit(load->change, NULL));
        return;
    }
    pfi_faults_report(&load->faults);
    pfi_change_abandon(load->change);
}

static void end_change(loader *load) {
    pfi_recovery *recovery = load->asked->recovery;
    if (load->cancelled || load->faults.out_of_memory || (load->faults.count > 0 && !recovery))
        pfi_change_abandon(load->change);
    else if (load->faults.count > 0)
        commit_despite_faults(load, recovery);
    else if (pfi_change_commit(load->change, recovery ? NULL : &load->task) != PF_OK)
        (load->task.quiet ? pfi_faults_count : pfi_faults_report)(&load->faults);
}

/* From files to published sources. Each step goes on after a fault, to find more. */
static pf_status load_folder(loader *load, const char *path) {
    if (!succeeds(load, begin_change(load, path)))
        return pfi_faults_finish(&load->faults);
    if (succeeds(load, select_files(load, path)) && goes_on(load)) {
        load_types(load);
        load_prefabs(load);
    }
    end_change(load);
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

pf_status pfi_load(pf_store *store, const char *path, const pfi_load_options *options,
                   pfi_load_result *result) {
    if (result)
        *result = (pfi_load_result){0};
    PFI_TRY(store ? pfi_check_path_given(path) : PFI_FAIL_NULL("store"));
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_load_options asked = options ? *options : (pfi_load_options){0};
    loader load = {
        .store = store,
        .asked = &asked,
        .task = {.progress = asked.progress,
                 .cancelled = asked.cancelled,
                 .user = asked.user,
                 .approve = asked.offer ? asked.offer->accept : NULL,
                 .approver = asked.offer ? asked.offer->user : NULL,
                 .compile = asked.compile,
                 .warning = asked.warning,
                 .reload_only = asked.reload_only,
                 .path = path + asked.base_length},
        .base = {path, asked.base_length},
        .folder = {.arena = {.allocator = allocator}},
        .options = {.allocator = allocator, .max_objects = store->limits.prefab_objects},
        .faults = {.log = &store->registry.log}};
    /* A text file is refused as a folder, with the advice to load its own. */
    bool is_pack = pfi_is_file(path) && !is_text_file(path);
    pf_status status = (is_pack ? load_pack_file : load_folder)(&load, path);
    pfi_schema_release(load.fallback);
    pfi_folder_free(&load.folder);
    /* The result takes over the list, since nothing may fail after the commit. */
    if (result && status == PF_OK)
        *result = (pfi_load_result){
            {load.task.prefabs.items, load.task.prefabs.count, 0}, load.task.changed, allocator};
    else
        PFI_ARRAY_FREE(allocator, &load.task.prefabs);
    return status;
}

void pfi_load_result_free(pfi_load_result *result) {
    PFI_ARRAY_FREE(result->allocator, &result->prefabs);
}

pf_status pf_store_load(pf_store *store, const char *path) {
    return pfi_load(store, path, NULL, NULL);
}

/* What has been deleted has no real path, and is known by how it was spelled. */
pf_status pf_store_unload(pf_store *store, const char *path) {
    PFI_TRY(store ? pfi_check_path_given(path) : PFI_FAIL_NULL("store"));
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
