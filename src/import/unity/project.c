/* A Unity project: where it starts, its tables, and its assets by the GUIDs in .meta files. */
#include "import/unity/unity.h"

#include "base/base.h"
#include "io/io.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define META ".meta"
#define GUID_KEY "guid:"

typedef struct pairing {
    unity_key key;
    void *value;
} pairing;

static uint64_t hash_of(unity_key key) {
    uint64_t hash = key.name.length ? pfi_hash_bytes(key.name.data, key.name.length) : 0;
    return pfi_hash_word(pfi_hash_word(hash + (uintptr_t)key.owner) + key.number);
}

static bool pairing_matches(const void *item, const void *wanted) {
    const unity_key *own = &((const pairing *)item)->key, *key = wanted;
    return own->owner == key->owner && own->number == key->number &&
           pfi_text_equal(own->name, key->name);
}

void *unity_find(const pfi_table *table, unity_key key) {
    const pairing *found = pfi_table_find(table, hash_of(key), pairing_matches, &key);
    return found ? found->value : NULL;
}

void unity_store(unity_project *project, pfi_table *table, unity_key key, void *value) {
    pairing *found = pfi_table_find(table, hash_of(key), pairing_matches, &key);
    if (!found) {
        found = import_allocate(project->job, 1, sizeof *found);
        (void)pfi_table_insert(import_allocator(), table, hash_of(key), found);
    }
    *found = (pairing){key, value};
}

void unity_push(unity_project *project, unity_list *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = (void **)import_allocate(project->job, list->capacity, sizeof *items);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

static bool holds(import *job, pfi_text folder, const char *name) {
    struct stat status;
    return stat(import_format_text(job, "%.*s/%s", (int)folder.length, folder.data, name).data,
                &status) == 0;
}

static pfi_text parent_of(pfi_text path) {
    while (path.length > 0 && path.data[--path.length] != '/') {
    }
    return path;
}

/* The folder around Assets or Packages; or around a package, which may use those beside it. */
const char *unity_project_of(import *job, const char *path) {
    char current[4096];
    pfi_text whole = path[0] != '/' && getcwd(current, sizeof current)
                         ? import_format_text(job, "%s/%s", current, path)
                         : pfi_text_of(path);
    pfi_text found = {0};
    for (pfi_text folder = whole; folder.length > 0; folder = parent_of(folder)) {
        pfi_text name = pfi_path_last_part(folder), parent = parent_of(folder);
        if (pfi_text_is(name, ".."))
            break;
        if (!pfi_text_is(name, "Assets") && !pfi_text_is(name, "Packages") &&
            !holds(job, folder, "package.json" META))
            continue;
        if (!found.data || holds(job, parent, "ProjectSettings"))
            found = parent;
    }
    return found.length ? import_copy(job, found).data : NULL;
}

static pfi_text guid_in(pfi_text meta) {
    size_t key = strlen(GUID_KEY);
    for (size_t at = 0; at + key <= meta.length; at++) {
        if ((at > 0 && meta.data[at - 1] != '\n') || memcmp(meta.data + at, GUID_KEY, key) != 0)
            continue;
        size_t start = at + key;
        while (start < meta.length && strchr(" \"'", meta.data[start]))
            start++;
        size_t end = start;
        while (end < meta.length && !strchr(" \"'\r\n", meta.data[end]))
            end++;
        return (pfi_text){meta.data + start, end - start};
    }
    return (pfi_text){0};
}

typedef struct scan {
    unity_project *project;
    const char *folder;
    pfi_text prefix; /* the folder's own path in the project, with a slash; or empty */
    bool inside;     /* the import */
} scan;

static void add_asset(const scan *state, const char *meta, pfi_text guid) {
    unity_project *project = state->project;
    import *job = project->job;
    const unity_asset *known = unity_asset_of(project, guid);
    if (known && state->inside)
        import_warn(job, (pfi_place){meta, 0, 0}, "'%.*s' has the same GUID, and keeps it",
                    PFI_SHOW(known->relative));
    if (known)
        return;
    const char *path = import_copy(job, (pfi_text){meta, strlen(meta) - strlen(META)}).data;
    const char *relative = path;
    if (strncmp(path, state->folder, strlen(state->folder)) == 0)
        relative += strlen(state->folder);
    unity_asset *asset = import_allocate(job, 1, sizeof *asset);
    asset->relative =
        import_format_text(job, "%s%s", state->prefix.data, relative + strspn(relative, "/"));
    if (state->inside)
        asset->path =
            import_format_text(job, "%.*s", (int)(strlen(meta) - strlen(META)), meta).data;
    unity_store(project, &project->assets, (unity_key){.name = import_copy(job, guid)}, asset);
}

static void read_meta(void *context, const char *path) {
    const scan *state = context;
    pfi_arena arena = {.allocator = import_allocator()};
    pfi_text content;
    if (import_read(state->project->job, path, &arena, &content)) {
        pfi_text guid = guid_in(content);
        if (guid.length > 0)
            add_asset(state, path, guid);
    }
    pfi_arena_free(&arena);
}

static pfi_text path_in_project(unity_project *project, const char *around, const char *folder) {
    const char *top = pfi_real_path(&project->arena, around);
    pfi_text rest = pfi_text_of(pfi_real_path(&project->arena, folder));
    return top && import_skip(&rest, top) && import_skip(&rest, "/")
               ? import_copy(project->job, import_format_text(project->job, "%s/", rest.data))
               : pfi_text_of("");
}

unity_project *unity_open(import *job) {
    unity_project *project = import_allocate(job, 1, sizeof *project);
    *project = (unity_project){.job = job, .arena = {.allocator = import_allocator()}};
    const char *root = import_root(job), *around = unity_project_of(job, root);
    /* A part of a project still takes the names of its scripts and assets from the whole. */
    bool part = around && holds(job, pfi_text_of(around), "ProjectSettings");
    pfi_text none = pfi_text_of(""), prefix = part ? path_in_project(project, around, root) : none;
    import_each_file(job, root, META, read_meta, &(scan){project, root, prefix, true});
    if (part)
        import_each_file(job, around, META, read_meta, &(scan){project, around, none, false});
    return project;
}

void unity_close(unity_project *project) {
    pfi_table *tables[] = {&project->assets,     &project->prefabs,       &project->documents,
                           &project->items,      &project->origins,       &project->objects,
                           &project->components, &project->modifications, &project->fields,
                           &project->members,    &project->passages};
    for (size_t i = 0; i < PFI_COUNT_OF(tables); i++)
        pfi_table_free(import_allocator(), tables[i]);
    pfi_arena_free(&project->arena);
}

const unity_asset *unity_asset_of(const unity_project *project, pfi_text guid) {
    return unity_find(&project->assets, (unity_key){.name = guid});
}

const import_file *unity_file_of(unity_project *project, pfi_text guid) {
    const unity_asset *asset = unity_asset_of(project, guid);
    const char *extension = asset && asset->path ? strrchr(asset->path, '.') : NULL;
    return extension && strcasecmp(extension, ".prefab") == 0
               ? import_require(project->job, asset->path)
               : NULL;
}

pfi_text unity_asset_name(const unity_project *project, pfi_text guid) {
    const unity_asset *asset = unity_asset_of(project, guid);
    return asset ? asset->relative : guid;
}

pfi_text unity_asset_stem(const unity_project *project, pfi_text guid) {
    pfi_text name = pfi_path_last_part(unity_asset_name(project, guid));
    for (size_t end = name.length; end-- > 1;)
        if (name.data[end] == '.')
            return (pfi_text){name.data, end};
    return name;
}
