/* Finding and reading the files of an import. */
#include "import/core/job.h"

#include "io/io.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define LARGEST_FILE ((size_t)INT32_MAX)

typedef struct walk {
    import *job;
    const char *ending;
    void (*visit)(void *context, const char *path);
    void *context;
    bool reports;
    PFI_ARRAY(const char *) folders, links, files;
} walk;

static const char *join(import *job, const char *folder, const char *name) {
    return pfi_join_path(&job->arena, folder, name);
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *folder_of(import *job, const char *path) {
    int length = (int)(last_part(path) - path);
    return length ? import_format_text(job, "%.*s", length > 1 ? length - 1 : 1, path).data : ".";
}

/* The rest of `path`, or null if it is not below the folder. */
static const char *below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] != '/' && folder[length - 1] != '/'))
        return NULL;
    return path + length + strspn(path + length, "/");
}

static bool ends_with(const char *path, const char *ending) {
    size_t length = strlen(path), wanted = strlen(ending);
    return length >= wanted && strcasecmp(path + length - wanted, ending) == 0;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const import_format *format_of(const import *job, const char *path) {
    for (const import_format *const *format = job->desc->formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            if (ends_with(path, *extension))
                return *format;
    return NULL;
}

/* Unity's caches lie at the top of a project. Among assets, a folder has a .meta file. */
static bool is_cache(walk *all, const char *folder, const char *name) {
    import *job = all->job;
    if (strcmp(name, "Library") != 0 && strcmp(name, "Temp") != 0)
        return false;
    if (is_folder(join(job, folder, "Assets")) || is_folder(join(job, folder, "ProjectSettings")))
        return true;
    return folder == all->folders.items[0] &&
           !pfi_is_file(import_format_text(job, "%s/%s.meta", folder, name).data);
}

/* False if the walk has been there. */
static bool enter(walk *all, const char *folder) {
    struct stat status;
    if (stat(folder, &status) != 0)
        return true;
    uint64_t identity[] = {(uint64_t)status.st_dev, (uint64_t)status.st_ino};
    void **slot = import_slot(all->job, all, (pfi_text){(char *)identity, sizeof identity});
    bool first = !*slot;
    *slot = all;
    return first;
}

static void sort_entry(walk *all, const char *folder, const char *name) {
    import *job = all->job;
    const char *path = join(job, folder, name);
    struct stat status;
    if (!is_folder(path)) {
        /* macOS leaves such a file of attributes beside each real one. */
        if (strncmp(name, "._", 2) != 0 && ends_with(name, all->ending))
            IMPORT_PUSH(job, &all->files, path);
    } else if (is_cache(all, folder, name)) {
        import_left_out(job, "folders named Library or Temp: they are Unity's caches",
                        all->reports);
    } else if (name[0] != '.' && lstat(path, &status) == 0) {
        if (S_ISLNK(status.st_mode))
            IMPORT_PUSH(job, &all->links, path);
        else
            IMPORT_PUSH(job, &all->folders, path);
    }
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void list_folder(walk *all, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0) {
        if (all->reports)
            import_error(all->job, (pfi_place){0}, "cannot list '%s': %s", folder,
                         strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        sort_entry(all, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void walk_folder(walk start, const char *folder) {
    /* Its address owns the set of visited folders, so no later walk may have the same. */
    walk *all = import_allocate(start.job, 1, sizeof *all);
    *all = start;
    IMPORT_PUSH(all->job, &all->folders, folder);
    enter(all, folder);
    enter(all, all->job->desc->output);
    list_folder(all, folder);
    /* Links come last, so that a folder goes by its own name. */
    for (size_t next = 1, link = 0; next < all->folders.count || link < all->links.count;) {
        const char *path =
            next < all->folders.count ? all->folders.items[next++] : all->links.items[link++];
        if (enter(all, path))
            list_folder(all, path);
    }
    if (all->files.count)
        qsort((void *)all->files.items, all->files.count, sizeof(char *), compare_paths);
    for (size_t i = 0; i < all->files.count; i++)
        all->visit(all->context, all->files.items[i]);
}

void import_each_file(import *job, const char *folder, const char *ending,
                      void (*visit)(void *context, const char *path), void *context) {
    walk_folder((walk){.job = job, .ending = ending, .visit = visit, .context = context}, folder);
}

const char *import_root(const import *job) {
    return job->root;
}

bool import_read(import *job, const char *path, pfi_arena *arena, pfi_text *content) {
    pfi_place place = {.file = path};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return import_error(job, place, "it is not a regular file");
    if (pfi_read_file(arena, path, LARGEST_FILE, content) != PF_OK)
        return import_last_error(job, path);
    if (import_skip(content, "\xFF\xFE") || import_skip(content, "\xFE\xFF"))
        return import_error(job, place, "the file is in UTF-16; save it as UTF-8");
    if (import_skip(content, "version https://git-lfs"))
        return import_error(job, place,
                            "this is a Git LFS pointer; fetch the file with 'git lfs pull'");
    import_skip(content, "\xEF\xBB\xBF");
    return true;
}

static import_input *add_input(import *job, const char *path, const char *location) {
    import_input *input = import_allocate(job, 1, sizeof *input);
    const char *relative = below(job->real_root, location);
    const char *named = below(job->naming_root, location);
    named = named ? named : last_part(location);
    input->file.path = path;
    input->file.relative = relative ? relative : named;
    input->format = format_of(job, path);
    input->location = location;
    input->origin = import_origin(
        job,
        import_format_text(job, "%s%s", job->whole_folder ? job->source_name.data : "", named));
    input->wanted_name = (pfi_text){named, (size_t)(strrchr(named, '.') - named)};
    if (!job->whole_folder)
        input->file.name = import_claim_name(job, input, input->wanted_name);
    const char *real = pfi_real_path(&job->arena, path);
    void **slot = import_slot(job, &job->sets.inputs, pfi_text_of(real ? real : location));
    if (!*slot || (real && strcmp(real, location) == 0))
        *slot = input;
    IMPORT_PUSH(job, &job->inputs, input);
    return input;
}

/* Absolute, and still by its own name if it is a link. */
static const char *locate(import *job, const char *path) {
    const char *folder = pfi_real_path(&job->arena, folder_of(job, path));
    return folder ? join(job, folder, last_part(path)) : path;
}

const import_file *import_require(import *job, const char *path) {
    const char *real = pfi_is_file(path) ? pfi_real_path(&job->arena, path) : NULL;
    if (!real || !format_of(job, path))
        return NULL;
    import_input *input = import_find(job, &job->sets.inputs, pfi_text_of(real));
    if (!input && !job->whole_folder)
        input = add_input(job, import_format_text(job, "%s", path).data, locate(job, path));
    return input ? &input->file : NULL;
}

static void add_found(void *context, const char *path) {
    import *job = context;
    if (format_of(job, path))
        add_input(job, path, join(job, job->real_root, below(job->root, path)));
}

static const char *known_extensions(import *job) {
    const char *all = "";
    for (const import_format *const *format = job->desc->formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            all = import_format_text(job, "%s%s%s", all, *all ? ", " : "", *extension).data;
    return all;
}

static void name_inputs_with(import *job, const char *extension, bool only_free) {
    for (size_t i = 0; i < job->inputs.count; i++) {
        import_input *input = job->inputs.items[i];
        if (!input->file.name.data && ends_with(input->file.path, extension) &&
            (!only_free || import_name_is_free(job, input, input->wanted_name)))
            input->file.name = import_claim_name(job, input, input->wanted_name);
    }
}

static void name_inputs(import *job, bool only_free) {
    for (const import_format *const *format = job->desc->formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            name_inputs_with(job, *extension, only_free);
}

static bool gather_folder(import *job, const char *real) {
    job->whole_folder = true;
    job->root = job->desc->source;
    job->real_root = job->naming_root = real;
    job->source_name = import_format_text(job, "%s/", last_part(real));
    walk_folder((walk){job, "", add_found, job, .reports = true}, job->root);
    /* Names that need no change go first, so that no changed one takes them. */
    name_inputs(job, true);
    name_inputs(job, false);
    return job->inputs.count > 0 ||
           import_error(job, (pfi_place){0},
                        "'%s' has nothing to import: no file in it ends with one of %s", job->root,
                        known_extensions(job));
}

bool import_gather(import *job, const char *naming_root) {
    const char *source = job->desc->source, *real = pfi_real_path(&job->arena, source);
    if (!real)
        return import_last_error(job, NULL);
    if (is_folder(source))
        return gather_folder(job, real);
    const import_format *format = format_of(job, source);
    if (!format)
        return import_error(job, (pfi_place){0},
                            "cannot import '%s': it is no folder, and does not end with one of %s",
                            source, known_extensions(job));
    const char *location = locate(job, source);
    job->root = folder_of(job, source);
    const char *project = format->project_of ? format->project_of(job, source) : NULL;
    if (project && *project)
        job->root = project;
    job->real_root = pfi_real_path(&job->arena, job->root);
    if (!job->real_root)
        return import_last_error(job, NULL);
    job->naming_root = naming_root ? naming_root : folder_of(job, location);
    job->source_name = pfi_text_of(last_part(source));
    add_input(job, source, location);
    return true;
}

const char *import_common_folder(import *job) {
    const char *common = folder_of(job, job->inputs.items[0]->location);
    for (size_t i = 1; i < job->inputs.count; i++)
        while (strlen(common) > 1 && !below(common, job->inputs.items[i]->location))
            common = folder_of(job, common);
    return common;
}
