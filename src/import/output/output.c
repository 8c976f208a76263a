/* Writing an import's types and prefabs into a folder, beside what is there. */
#include "import/output/internal.h"

void import_scan_output(import *run) {
    import_output *out = run->output = import_allocate(run, 1, sizeof *out);
    const char *folder = run->desc->output;
    out->run = run;
    out->last_read.allocator = &import_heap;
    pfi_checksum_tables_fill(&out->checksums);
    if (pfi_path_kind_of(folder) != PFI_PATH_FOLDER ||
        pfi_folder_open(&out->present, &run->allocator, folder) != PF_OK)
        return;
    /* The check after the import tells of whatever cannot be listed. */
    pfi_faults faults = {0};
    pf_status listed = pfi_folder_list(&out->present, folder, &(pfi_task){0}, &faults);
    out->partly_listed = pfi_faults_finish(&faults) != PF_OK || listed != PF_OK;
    import_read_formers(out);
    pfi_arena_free(&out->last_read);
}

static const char *output_path(import *run, pfi_text name, const char *kind) {
    return pfi_join_path(&run->arena, run->desc->output,
                         import_print(run, "%s.%s.yaml", name.data, kind).data);
}

static pfi_source *take_packed(import *run, const pf_allocator *allocator, const char *path) {
    return pfi_source_create(allocator, path, run->writer.bytes.items, run->writer.bytes.count,
                             NULL, 0);
}

/* The caller releases it. Null sets the last error. */
static pfi_schema *schema_of(import_output *out, const import_sources *sources) {
    pfi_layer_types layer = {sources->items, sources->count};
    if (pfi_registry_enter(&out->registry) != PF_OK)
        return NULL;
    pfi_schema *schema = pfi_declarations_stage(&out->registry, &layer, 1);
    if (schema)
        pfi_schema_retain(schema);
    pfi_registry_leave(&out->registry);
    return schema;
}

/* All the folder's types. Defaults take a second reading. */
static pfi_schema *read_types(import_output *out, import_sources *sources) {
    import *run = out->run;
    pfi_schema *schema = NULL;
    for (int reading = 0; reading < 2; reading++) {
        pfi_faults faults = {0};
        pfi_text_options options = {.allocator = &run->allocator, .schema = schema};
        sources->count = 0;
        for (size_t i = 0; i < out->present.types.count; i++) {
            pfi_text_file file = {.name = out->present.types.items[i].path};
            if (pfi_read_file(&run->arena, file.name, INT32_MAX, &file.content) != PF_OK)
                pfi_faults_count(&faults);
            else
                IMPORT_PUSH(run, sources, pfi_types_from_text(&options, file, &faults));
        }
        pfi_schema_release(schema);
        schema = pfi_faults_finish(&faults) == PF_OK ? schema_of(out, sources) : NULL;
        if (!schema)
            return NULL;
    }
    return schema;
}

static bool refuse(import *run, const char *path, import_provenance former) {
    return import_error(run, (pfi_place){.file = path},
                        "%s, so it is not replaced; move or delete it to import it again",
                        former.state == IMPORT_EDITED ? "it has been edited since it was imported"
                                                      : "import did not write this file");
}

/* Where the name is in use, the types go to a numbered file, so that the prefabs still load. */
static void choose_types_file(import_output *out) {
    import *run = out->run;
    pfi_text stem = run->source_name, origin = import_origin(run, run->source_name);
    stem.length =
        run->whole_folder ? stem.length - 1 : (size_t)(strrchr(stem.data, '.') - stem.data);
    pfi_text safe = import_safe_name(run, stem), name = safe;
    for (size_t number = 2;; number++) {
        out->types_path = output_path(run, name, "types");
        import_provenance former = import_read_provenance(out, out->types_path);
        bool own = pfi_text_equal(former.origin, origin);
        out->had_types = own && former.state == IMPORT_INTACT;
        if (former.state == IMPORT_ABSENT || out->had_types)
            return;
        if (own || former.state == IMPORT_FOREIGN)
            refuse(run, out->types_path, former);
        name = import_print(run, "%s_%zu", safe.data, number);
    }
}

/* Whether the folder has prefabs that this import leaves alone, and that may need its old types.
 */
static bool has_other_prefabs(const import_output *out) {
    bool found = false;
    for (size_t i = 0; !found && i < out->formers.count; i++)
        found = import_leaves(out, out->formers.items[i]);
    return found;
}

static pf_sink start_text(import *run) {
    pfi_writer_clear(&run->writer);
    return pfi_writer_sink(&run->writer);
}

static pfi_text text_so_far(const import *run) {
    return (pfi_text){run->writer.bytes.count ? run->writer.bytes.items : "",
                      run->writer.bytes.count};
}

static bool is_unchanged(const import *run, import_provenance former) {
    return former.state == IMPORT_INTACT && pfi_text_equal(former.body, text_so_far(run));
}

/* Stages the text in the run's writer, to replace the file that `former` was read from. */
static bool put_file(import_output *out, const char *path, import_provenance former,
                     pfi_text origin) {
    import *run = out->run;
    bool exists;
    char *copy = pfi_arena_duplicate(&run->arena, path, strlen(path));
    if (destination_check_file(run->desc->output, copy, &exists) != PF_OK)
        return import_last_error(run, NULL);
    if (exists && former.state != IMPORT_INTACT)
        return refuse(run, path, former);
    if (is_unchanged(run, former) && pfi_text_equal(former.origin, origin)) {
        run->summary.unchanged++;
        return true;
    }
    return import_stage(out, path, origin, text_so_far(run));
}

static bool write_types(import_output *out, const pfi_schema *schema, const pfi_source *source) {
    import *run = out->run;
    if (run->summary.types == 0 && !out->had_types)
        return true;
    if (pfi_types_to_text(schema, source, start_text(run)) != PF_OK)
        return import_last_error(run, out->types_path);
    return put_file(out, out->types_path, import_read_provenance(out, out->types_path),
                    import_origin(run, run->source_name));
}

static const import_type *displaced_type(const import_prefab *prefab) {
    for (size_t i = 0; i < prefab->entries.count; i++) {
        const import_entry *entry = prefab->entries.items[i];
        for (size_t n = 0; n < entry->components.count; n++) {
            const import_type *type = entry->components.items[n]->type;
            if (type->displaced)
                return type;
        }
    }
    return NULL;
}

static bool put_prefab(import_output *out, const import_prefab *prefab, const char *path,
                       import_provenance former) {
    import *run = out->run;
    pfi_text origin = prefab->file->origin;
    const import_former *known = import_former_named(out, prefab->name);
    if (known && known->of_namesake && former.state == IMPORT_INTACT && !is_unchanged(run, former))
        return import_error(
            run, (pfi_place){.file = path},
            "it seems to come from another folder of the same name, so it is not "
            "replaced; rename one of the folders, or delete it to import it again");
    /* The file of a project stays one. The project's overrides name its components' types. */
    if (!run->whole_folder && former.state == IMPORT_INTACT &&
        former.origin.length > origin.length) {
        const import_type *type = is_unchanged(run, former) ? NULL : displaced_type(prefab);
        if (type)
            return import_error(run, (pfi_place){.file = path},
                                "it is not replaced, as its values no longer fit the type '%s' "
                                "of the project that it came with; import the whole project again",
                                type->given.data);
        origin = former.origin;
    }
    return put_file(out, path, former, origin);
}

static void write_prefab(import_output *out, const import_prefab *prefab,
                         const pfi_schema *schema) {
    import *run = out->run;
    const char *path = output_path(run, prefab->name, "prefab");
    run->current = prefab->file->path;
    import_pack_prefab(run, prefab, schema);
    pfi_source *source = take_packed(run, &import_heap, run->current);
    const import_former *former = import_former_named(out, prefab->name);
    import_notes notes = out->notes;
    if (former && (former->of_namesake || !run->whole_folder))
        notes.namesake = former->notes.namesake;
    pf_sink sink = start_text(run);
    import_write_notes(run, notes);
    bool done = pfi_prefab_to_text(schema, source, sink) == PF_OK
                    ? put_prefab(out, prefab, path, import_read_provenance(out, path))
                    : import_last_error(run, run->current);
    pfi_source_release(source);
    import_former *moved = import_moved_to(out, prefab);
    if (moved)
        moved->gone = done;
    run->summary.prefabs += done;
    for (size_t i = 0; done && i < prefab->entries.count; i++) {
        const import_entry *entry = prefab->entries.items[i];
        run->summary.objects += !entry->target.data;
        run->summary.components += entry->components.count;
    }
}

static void note_former_types(import_output *out, const pfi_source *source) {
    pfi_reader reader = {0};
    msgpack_object types;
    out->former_source = source;
    bool read = pfi_read(&reader, source->bytes, source->size, &types) == PF_OK;
    for (uint32_t i = 0; read && i < types.via.array.size; i++)
        import_mark(out->run, &out->former_types,
                    pfi_packed_text(pfi_packed_find(&types.via.array.ptr[i], "name")));
    pfi_reader_free(&reader);
}

static pfi_schema *settle_types(import_output *out) {
    import *run = out->run;
    import_sources others = {0}, all = {0};
    choose_types_file(out);
    pfi_schema *schema = read_types(out, &all);
    if (!schema) {
        import_last_error(run, NULL);
        import_error(run, (pfi_place){0}, "nothing is written, as the types in '%s' do not load",
                     run->desc->output);
        return NULL;
    }
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i]->file, out->types_path) == 0)
            note_former_types(out, all.items[i]);
        else
            IMPORT_PUSH(run, &others, all.items[i]);
    import_declare(run, schema, out->had_types && (others.count || has_other_prefabs(out)));
    pfi_schema_release(schema);
    pfi_source *own = take_packed(run, &run->allocator, out->types_path);
    IMPORT_PUSH(run, &others, own);
    schema = schema_of(out, &others);
    if (schema ? write_types(out, schema, own) : import_last_error(run, out->types_path))
        return schema;
    pfi_schema_release(schema);
    return NULL;
}

bool import_write(import *run) {
    import_output *out = run->output;
    if (destination_make_folder(run->desc->output) != PF_OK ||
        pfi_registry_init(&out->registry, import_heap, (pf_log){0}) != PF_OK)
        return import_last_error(run, NULL);
    pfi_schema *schema = import_settle_formers(out) ? settle_types(out) : NULL;
    for (size_t i = 0; schema && !out->abandoned && i < run->prefabs.count; i++) {
        if (run->prefabs.items[i]->sound)
            write_prefab(out, run->prefabs.items[i], schema);
        run->desc->progress(run->desc->log.user,
                            0.5 + 0.4 * (double)(i + 1) / (double)run->prefabs.count);
    }
    if (schema)
        import_commit(out);
    pfi_schema_release(schema);
    pfi_registry_free(&out->registry);
    pfi_arena_free(&out->last_read);
    return !out->abandoned && run->summary.written + run->summary.unchanged > 0;
}
