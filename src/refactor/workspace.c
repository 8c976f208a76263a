/* Keeping a store in step with files that are in memory. */
#include "refactor/workspace.h"

/* Warnings are for `check` to tell. */
static void hear(void *user, pf_severity severity, const pf_error *problem) {
    const refactor_workspace *workspace = user;
    if (severity == PF_SEVERITY_ERROR && !workspace->edited && workspace->log.write)
        workspace->log.write(workspace->log.user, severity, problem);
}

refactor_workspace *refactor_open(const char *const *layers, size_t count, pf_log log) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    refactor_workspace *workspace = pfi_allocate(&allocator, sizeof *workspace);
    if (!workspace)
        return NULL;
    *workspace = (refactor_workspace){.allocator = allocator,
                                      .arena.allocator = &workspace->allocator,
                                      .layers = layers,
                                      .layer_count = count,
                                      .log = log};
    workspace->folders = pfi_arena_allocate(&workspace->arena, count, sizeof(pfi_folder));
    if (workspace->folders)
        workspace->store = pf_store_create(&(pf_store_desc){.log = {hear, workspace}});
    if (workspace->store)
        return workspace;
    refactor_close(workspace);
    return NULL;
}

void refactor_close(refactor_workspace *workspace) {
    if (!workspace)
        return;
    pf_allocator allocator = workspace->allocator;
    for (size_t i = 0; i < workspace->files.count; i++) {
        pfi_prefab_document_free(&workspace->files.items[i]->document);
        if (workspace->files.items[i]->edit)
            pfi_edit_close(workspace->files.items[i]->edit);
    }
    for (size_t i = 0; workspace->folders && i < workspace->layer_count; i++)
        if (workspace->folders[i].arena.allocator)
            pfi_folder_free(&workspace->folders[i]);
    pfi_schema_release(workspace->schema);
    pf_store_destroy(workspace->store);
    PFI_ARRAY_FREE(&allocator, &workspace->files);
    pfi_table_free(&allocator, &workspace->files_by_source);
    pfi_arena_free(&workspace->arena);
    pfi_release(&allocator, workspace);
}

static bool is_letter_or_digit(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Without a backslash or UTF-16, YAML can spell only a space or a quote in another way. No letter
 * or digit ends a name, and the content has a NUL after it. */
bool refactor_may_have(const refactor_file *file, pfi_text name) {
    pfi_text content = file->original;
    size_t length = 0;
    while (length < name.length && !strchr(" \t\r\n'", name.data[length]))
        length++;
    if (length == 0 || memchr(content.data, '\\', content.length) ||
        memchr(content.data, '\0', content.length))
        return true;
    const char *end = content.data + content.length;
    for (const char *at = content.data; (at = memchr(at, name.data[0], (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= length && memcmp(at, name.data, length) == 0 &&
            !is_letter_or_digit(at[length]))
            return true;
    return false;
}

void refactor_seek(refactor_workspace *workspace, pfi_text name) {
    for (size_t i = 0; i < workspace->files.count; i++) {
        refactor_file *file = workspace->files.items[i];
        file->may_mention = file->may_mention || refactor_may_have(file, name);
    }
}

pfi_yaml *refactor_root(refactor_workspace *workspace, refactor_file *file) {
    if (file->edit)
        return file->edit->root;
    pfi_edit *edit = pfi_arena_allocate(&workspace->arena, 1, sizeof *edit);
    if (!edit)
        return NULL;
    if (pfi_edit_open(edit, &workspace->allocator,
                      (pfi_text_file){.name = file->listed.path, .content = file->original}) !=
        PF_OK) {
        pfi_edit_close(edit);
        return NULL;
    }
    file->edit = edit;
    return edit->root;
}

static uint64_t hash_of(const pfi_source *source) {
    return pfi_hash_word((uintptr_t)source);
}

refactor_file *refactor_file_of(const refactor_workspace *workspace, const pf_prefab *prefab) {
    return pfi_table_at(&workspace->files_by_source, hash_of(prefab->state->source));
}

/* One layer, on its way into the store. */
typedef struct staging {
    refactor_workspace *workspace;
    size_t first, count, types_count; /* of the files, where those of types come first */
    pfi_change *change;
    pfi_text_options options;
    pfi_faults faults;
} staging;

static refactor_file *file_at(const staging *stage, size_t index) {
    return stage->workspace->files.items[stage->first + index];
}

static pf_status stage_types(staging *stage) {
    pfi_source **sources = (pfi_source **)pfi_arena_allocate(&stage->workspace->arena,
                                                             stage->types_count, sizeof(void *));
    if (!sources)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < stage->types_count; i++) {
        const refactor_file *file = file_at(stage, i);
        sources[i] = pfi_types_from_text(
            &stage->options, (pfi_text_file){file->listed.path, file->content}, &stage->faults);
    }
    if (stage->faults.count == 0)
        stage->options.schema = pfi_change_set_types(stage->change, sources, stage->types_count);
    for (size_t i = 0; i < stage->types_count; i++)
        pfi_source_release(sources[i]);
    PFI_TRY(pfi_faults_finish(&stage->faults));
    return stage->options.schema ? PF_OK : pfi_failure();
}

static pf_status stage_prefab(staging *stage, refactor_file *file) {
    refactor_workspace *workspace = stage->workspace;
    pfi_prefab_document *document = &file->document;
    if (file->stale) {
        pfi_table_remove(&workspace->files_by_source, hash_of(document->source), file);
        pfi_prefab_document_free(document);
        /* A file that does not parse is left to the reader, which reports all its faults. */
        pfi_text_options options = stage->options;
        options.parsed = file->may_mention || file->edit ? refactor_root(workspace, file) : NULL;
        *document = pfi_prefab_from_text(
            &options, (pfi_text_file){file->listed.path, file->original}, &stage->faults);
        file->stale = false;
        if (!document->source)
            return PF_OK;
        PFI_TRY(pfi_table_insert(&workspace->allocator, &workspace->files_by_source,
                                 hash_of(document->source), file));
    }
    pf_status status =
        pfi_layer_add_prefab(stage->change->layer, file->listed.name, document->source,
                             document->aliases, document->alias_count);
    if (status != PF_OK)
        pfi_error_place((pfi_place){.file = file->listed.path});
    return pfi_faults_note(&stage->faults, status);
}

static pf_status stage_files(staging *stage) {
    for (size_t i = 0; i < stage->types_count; i++) {
        refactor_file *file = file_at(stage, i);
        if (file->edit && file->stale)
            PFI_TRY(pfi_edit_finish(file->edit, &file->content));
        file->stale = false;
    }
    /* The second time is for the defaults. */
    PFI_TRY(stage_types(stage));
    PFI_TRY(stage_types(stage));
    for (size_t i = stage->types_count; i < stage->count; i++)
        PFI_TRY(stage_prefab(stage, file_at(stage, i)));
    return pfi_faults_finish(&stage->faults);
}

/* Only files that were edited are read again. The others' former names still mean the same. */
static pf_status load_layer(refactor_workspace *workspace, size_t layer) {
    pf_store *store = workspace->store;
    const pfi_folder *folder = &workspace->folders[layer];
    staging stage = {.workspace = workspace,
                     .count = folder->types.count + folder->prefabs.count,
                     .types_count = folder->types.count,
                     .change = pfi_change_begin(store, folder->real_path),
                     .options = {.allocator = &store->registry.allocator,
                                 .max_objects = store->limits.prefab_objects},
                     .faults = {.log = &store->registry.log}};
    if (!stage.change)
        return pfi_failure();
    for (size_t i = 0; i < layer; i++)
        stage.first += workspace->folders[i].types.count + workspace->folders[i].prefabs.count;
    pf_status status = stage_files(&stage);
    if (status == PF_OK)
        return pfi_change_commit(stage.change, NULL);
    pfi_change_abandon(stage.change);
    return status;
}

static pf_status read_files(refactor_workspace *workspace, size_t layer,
                            const pfi_file_list *list) {
    refactor_file *files = pfi_arena_allocate(&workspace->arena, list->count, sizeof *files);
    if (!files)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < list->count; i++) {
        const char *path = list->items[i].path;
        pfi_text name = pfi_text_of(path), content;
        PFI_TRY(
            pfi_read_file(&workspace->arena, path, workspace->store->limits.file_size, &content));
        files[i] = (refactor_file){.listed = list->items[i],
                                   .role = pfi_folder_role(&name),
                                   .layer = layer,
                                   .number = workspace->files.count,
                                   .original_path = path,
                                   .original = content,
                                   .content = content,
                                   .stale = true};
        PFI_TRY(PFI_PUSH(&workspace->allocator, &workspace->files, &files[i]));
    }
    return PF_OK;
}

static pf_status read_folder(refactor_workspace *workspace, size_t layer) {
    pfi_folder *folder = &workspace->folders[layer];
    pfi_faults faults = {.log = &workspace->store->registry.log};
    PFI_TRY(pfi_folder_open(folder, &workspace->allocator, workspace->layers[layer]));
    for (size_t i = 0; i < layer; i++)
        if (workspace->folders[i].real_path &&
            strcmp(workspace->folders[i].real_path, folder->real_path) == 0)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the folder '%s' is given twice",
                            workspace->layers[layer]);
    PFI_TRY(pfi_folder_list(folder, workspace->layers[layer], &(pfi_task){0}, &faults));
    PFI_TRY(pfi_faults_finish(&faults));
    PFI_TRY(read_files(workspace, layer, &folder->types));
    return read_files(workspace, layer, &folder->prefabs);
}

static void take_schema(refactor_workspace *workspace) {
    pfi_schema_release(workspace->schema);
    workspace->schema = pfi_registry_current(&workspace->store->registry);
}

pf_status refactor_load(refactor_workspace *workspace, const pfi_text *sought) {
    for (size_t layer = 0; layer < workspace->layer_count; layer++) {
        if (pfi_is_file(workspace->layers[layer])) {
            PFI_TRY(pf_store_load(workspace->store, workspace->layers[layer]));
            continue;
        }
        PFI_TRY(read_folder(workspace, layer));
        if (sought)
            refactor_seek(workspace, *sought);
        PFI_TRY(load_layer(workspace, layer));
    }
    take_schema(workspace);
    return PF_OK;
}

/* Layers above a changed one leave and come again, as they would in a new store. Otherwise their
 * declarations would count for the files below. */
pf_status refactor_reload(refactor_workspace *workspace) {
    size_t lowest = workspace->layer_count;
    for (size_t i = workspace->files.count; i-- > 0;)
        if (workspace->files.items[i]->stale)
            lowest = workspace->files.items[i]->layer;
    workspace->edited = true;
    for (size_t layer = workspace->layer_count; layer > lowest + 1; layer--)
        PFI_TRY(pf_store_unload(workspace->store, workspace->layers[layer - 1]));
    for (size_t layer = lowest; layer < workspace->layer_count; layer++)
        PFI_TRY(workspace->folders[layer].real_path
                    ? load_layer(workspace, layer)
                    : pf_store_load(workspace->store, workspace->layers[layer]));
    take_schema(workspace);
    return PF_OK;
}
