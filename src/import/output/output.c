/* Writing an import's types and prefabs into a folder, beside what is there. */
#include "import/core/job.h"

#include "codec/codec.h"
#include "import/output/output.h"
#include "io/io.h"
#include "store/store.h"
#include "text/text.h"

typedef PFI_ARRAY(pfi_source *) source_list;

typedef struct output {
    import *job;
    pfi_registry registry;
    source_list sources; /* all that must be released */
    const char *types_path;
    bool had_types;
} output;

static pfi_source *keep(output *out, pfi_source *source) {
    if (source)
        IMPORT_PUSH(out->job, &out->sources, source);
    return source;
}

static pfi_source *take_packed(import *job, const char *path) {
    return pfi_source_create(import_allocator(), path, job->writer.bytes.items,
                             job->writer.bytes.count, NULL, 0);
}

/* The caller releases it. Null sets the last error. */
static pfi_schema *schema_of(output *out, const source_list *sources) {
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
static pfi_schema *read_types(output *out, source_list *sources) {
    import *job = out->job;
    pfi_schema *schema = NULL;
    for (int reading = 0; reading < 2; reading++) {
        pfi_faults faults = {0};
        pfi_text_options options = {.allocator = import_allocator(), .schema = schema};
        sources->count = 0;
        for (size_t i = 0; i < job->present.types.count; i++) {
            pfi_text_file file = {.name = job->present.types.items[i].path};
            if (pfi_read_file(&job->arena, file.name, INT32_MAX, &file.content) != PF_OK)
                pfi_faults_count(&faults);
            else
                IMPORT_PUSH(job, sources, keep(out, pfi_types_from_text(&options, file, &faults)));
        }
        pfi_schema_release(schema);
        schema = pfi_faults_finish(&faults) == PF_OK ? schema_of(out, sources) : NULL;
        if (!schema)
            return NULL;
    }
    return schema;
}

static bool refuse(import *job, const char *path, import_stamp stamp) {
    return import_error(job, (pfi_place){.file = path},
                        "%s, so it is not replaced; move or delete it to import it again",
                        stamp.state == IMPORT_EDITED ? "it has been edited since it was imported"
                                                     : "import did not write this file");
}

/* Where the name is in use, the types go to a numbered file, so that the prefabs still load. */
static void choose_types_file(output *out) {
    import *job = out->job;
    pfi_text stem = job->source_name, origin = import_origin(job, job->source_name);
    stem.length =
        job->whole_folder ? stem.length - 1 : (size_t)(strrchr(stem.data, '.') - stem.data);
    pfi_text safe = import_safe_name(job, stem), name = safe;
    for (size_t number = 2;; number++) {
        out->types_path = import_output_path(job, name, "types");
        import_stamp stamp = import_read_stamp(job, &job->arena, out->types_path);
        bool own = pfi_text_equal(stamp.origin, origin);
        out->had_types = own && stamp.state == IMPORT_INTACT;
        if (stamp.state == IMPORT_ABSENT || out->had_types)
            return;
        if (own || stamp.state == IMPORT_FOREIGN)
            refuse(job, out->types_path, stamp);
        name = import_format_text(job, "%s_%zu", safe.data, number);
    }
}

/* Whether the folder has prefabs that this import leaves alone, and that may need its old types.
 */
static bool has_other_prefabs(import *job) {
    bool found = false;
    for (size_t i = 0; !found && i < job->present.prefabs.count; i++) {
        const pfi_listed_file *file = &job->present.prefabs.items[i];
        const import_prefab *prefab = import_find(job, &job->sets.prefabs, file->name);
        pfi_arena arena = {.allocator = import_allocator()};
        found = !prefab || !prefab->sound ||
                import_read_stamp(job, &arena, file->path).state != IMPORT_INTACT;
        pfi_arena_free(&arena);
    }
    return found;
}

static bool collect(void *user, const void *bytes, size_t size) {
    pfi_write_raw(user, bytes, size);
    return true;
}

static pf_sink start_text(import *job) {
    pfi_writer_clear(&job->writer);
    return (pf_sink){collect, &job->writer};
}

static pfi_text text_so_far(const import *job) {
    return (pfi_text){job->writer.bytes.count ? job->writer.bytes.items : "",
                      job->writer.bytes.count};
}

static bool is_unchanged(const import *job, import_stamp stamp) {
    return stamp.state == IMPORT_INTACT && pfi_text_equal(stamp.body, text_so_far(job));
}

/* Stages the text in the job's writer, to replace the file that `stamp` was read from. */
static bool put_file(import *job, const char *path, import_stamp stamp, pfi_text origin) {
    bool exists;
    char *copy = pfi_arena_duplicate(&job->arena, path, strlen(path));
    if (destination_check_file(job->desc->output, copy, &exists) != PF_OK)
        return import_last_error(job, NULL);
    if (exists && stamp.state != IMPORT_INTACT)
        return refuse(job, path, stamp);
    if (is_unchanged(job, stamp) && pfi_text_equal(stamp.origin, origin)) {
        job->summary->unchanged++;
        return true;
    }
    pfi_text body = text_so_far(job), line = import_stamp_line(job, origin, body);
    char *whole = pfi_allocate(import_allocator(), line.length + body.length);
    memcpy(whole, line.data, line.length);
    memcpy(whole + line.length, body.data, body.length);
    bool staged = import_stage(job, path, (pfi_text){whole, line.length + body.length});
    pfi_release(import_allocator(), whole);
    return staged;
}

static bool write_types(output *out, const pfi_schema *schema, const pfi_source *source) {
    import *job = out->job;
    if (job->summary->types == 0 && !out->had_types)
        return true;
    if (pfi_types_to_text(schema, source, start_text(job)) != PF_OK)
        return import_last_error(job, out->types_path);
    return put_file(job, out->types_path, import_read_stamp(job, &job->arena, out->types_path),
                    import_origin(job, job->source_name));
}

static const import_type *displaced_type(import *job, const import_prefab *prefab) {
    for (size_t i = 0; i < prefab->nodes.count; i++) {
        const import_entry *entry = &prefab->nodes.items[i]->entry;
        for (size_t n = 0; n < entry->components.count; n++) {
            const import_type *type = import_type_named(job, entry->components.items[n]->type);
            if (type->displaced)
                return type;
        }
    }
    return NULL;
}

static bool put_prefab(import *job, const import_prefab *prefab, const char *path,
                       import_stamp stamp) {
    pfi_text origin = prefab->input->origin;
    /* The file of a project stays one. The project's overrides name its components' types. */
    if (!job->whole_folder && stamp.state == IMPORT_INTACT &&
        stamp.origin.length > origin.length) {
        const import_type *type = is_unchanged(job, stamp) ? NULL : displaced_type(job, prefab);
        if (type)
            return import_error(job, (pfi_place){.file = path},
                                "it is not replaced, as its values no longer fit the type '%s' "
                                "of the project that it came with; import the whole project again",
                                type->given.data);
        origin = stamp.origin;
    }
    return put_file(job, path, stamp, origin);
}

static void write_prefab(import *job, const import_prefab *prefab, const pfi_schema *schema) {
    const char *path = import_output_path(job, prefab->name, "prefab");
    job->current = prefab->input->file.path;
    import_pack_prefab(job, prefab, schema);
    pfi_source *source = take_packed(job, job->current);
    pfi_arena arena = {.allocator = import_allocator()};
    bool done = pfi_prefab_to_text(schema, source, start_text(job)) == PF_OK
                    ? put_prefab(job, prefab, path, import_read_stamp(job, &arena, path))
                    : import_last_error(job, job->current);
    pfi_arena_free(&arena);
    pfi_source_release(source);
    job->summary->prefabs += done;
    for (size_t i = 0; done && i < prefab->nodes.count; i++) {
        const import_entry *entry = &prefab->nodes.items[i]->entry;
        job->summary->objects += !entry->target.data;
        job->summary->components += entry->components.count;
    }
}

static void note_former_types(import *job, const pfi_source *source) {
    pfi_reader reader = {0};
    msgpack_object types;
    bool read = pfi_read(&reader, source->bytes, source->size, &types) == PF_OK;
    for (uint32_t i = 0; read && i < types.via.array.size; i++)
        *import_slot(job, &job->sets.former_types,
                     pfi_packed_text(pfi_packed_find(&types.via.array.ptr[i], "name"))) = job;
    pfi_reader_free(&reader);
}

static pfi_schema *settle_types(output *out) {
    import *job = out->job;
    source_list others = {0}, all = {0};
    choose_types_file(out);
    pfi_schema *schema = read_types(out, &all);
    if (!schema) {
        import_last_error(job, NULL);
        import_error(job, (pfi_place){0}, "nothing is written, as the types in '%s' do not load",
                     job->desc->output);
        return NULL;
    }
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i]->file, out->types_path) == 0)
            note_former_types(job, all.items[i]);
        else
            IMPORT_PUSH(job, &others, all.items[i]);
    import_declare(job, schema, out->had_types && (others.count || has_other_prefabs(job)));
    pfi_schema_release(schema);
    pfi_source *own = keep(out, take_packed(job, out->types_path));
    IMPORT_PUSH(job, &others, own);
    schema = schema_of(out, &others);
    if (schema ? write_types(out, schema, own) : import_last_error(job, out->types_path))
        return schema;
    pfi_schema_release(schema);
    return NULL;
}

void import_write(import *job) {
    output out = {.job = job};
    if (destination_make_folder(job->desc->output) != PF_OK ||
        pfi_registry_init(&out.registry, *import_allocator(), (pf_log){0}) != PF_OK) {
        import_last_error(job, NULL);
        return;
    }
    pfi_schema *schema = settle_types(&out);
    for (size_t i = 0; schema && !job->abandoned && i < job->prefabs.count; i++) {
        if (job->prefabs.items[i]->sound)
            write_prefab(job, job->prefabs.items[i], schema);
        job->desc->progress(job->desc->log.user,
                            0.5 + 0.4 * (double)(i + 1) / (double)job->prefabs.count);
    }
    import_commit(job);
    pfi_schema_release(schema);
    pfi_registry_free(&out.registry);
    for (size_t i = 0; i < out.sources.count; i++)
        pfi_source_release(out.sources.items[i]);
}
