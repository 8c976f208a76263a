/* Finding and reading the files of an import. */
#include "import/core/core.h"

#define LFS_START "version https://git-lfs"
#define LARGEST_FILE ((size_t)INT32_MAX)

typedef struct walk {
    import *run;
    const char *ending;
    bool reports;
    import_paths folders, links, files;
} walk;

static const char *join(import *run, const char *folder, const char *name) {
    return pfi_join_path(&run->arena, folder, name);
}

static const char *last_part(const char *path) {
    return path + pfi_folder_length(path);
}

const char *import_folder_of(import *run, const char *path) {
    size_t length = pfi_folder_length(path);
    length -= length > pfi_root_length(path);
    return length ? import_print(run, "%.*s", (int)length, path).data : ".";
}

/* The rest of `path`, or null if it is not below the folder. */
static const char *below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] != '/' && pfi_needs_separator(folder)))
        return NULL;
    return path + length + strspn(path + length, "/");
}

static bool is_folder(const char *path) {
    return pfi_path_kind_of(path) == PFI_PATH_FOLDER;
}

pfi_text import_identity(import *run, const char *path) {
    uv_stat_t status;
    return pfi_ask_about(path, true, &status) == 0
               ? import_print(run, "%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : (pfi_text){0};
}

bool import_folder_holds(import *run, pfi_text folder, const char *name) {
    return import_identity(
               run, import_print(run, "%.*s/%s", (int)folder.length, folder.data, name).data)
               .data != NULL;
}

bool import_has_extension(pfi_text path, const char *const *extensions) {
    while (*extensions && !import_ends_with(path, *extensions))
        extensions++;
    return *extensions != NULL;
}

const import_format *import_format_of(const import *run, const char *path) {
    const import_format *const *format = run->desc->formats;
    while (*format && !import_has_extension(pfi_text_of(path), (*format)->extensions))
        format++;
    return *format;
}

static bool holds(const walk *all, const char *folder, const char *name) {
    return import_folder_holds(all->run, pfi_text_of(folder), name);
}

/* Why a folder holds no assets, or null. Unity's own lie at the top of a project. Among its
 * assets, a folder has a .meta file. */
static const char *reason_to_pass(walk *all, const char *folder, const pfi_folder_entry *entry) {
    import *run = all->run;
    pfi_text name = pfi_text_of(entry->name);
    if (name.data[0] == '.')
        return "hidden folders, such as .git and .godot: they hold no assets";
    if (holds(all, entry->path, ".gdignore"))
        return "folders with a .gdignore: Godot passes over them";
    if (import_ends_with(name, "~") && (pfi_text_is(pfi_text_of(last_part(folder)), "Assets") ||
                                        holds(all, folder, "package.json") ||
                                        pfi_is_file(import_print(run, "%s.meta", folder).data)))
        return "folders whose names end with ~: Unity passes over them";
    bool cache = IMPORT_IS_AMONG(name, "Library", "Temp");
    if (!cache && !IMPORT_IS_AMONG(name, "ProjectSettings", "UserSettings", "Logs", "obj"))
        return NULL;
    bool at_top = is_folder(join(run, folder, "Assets")) ||
                  is_folder(join(run, folder, "ProjectSettings")) ||
                  (cache && folder == all->folders.items[0] &&
                   !pfi_is_file(import_print(run, "%s.meta", entry->path).data));
    return at_top ? "folders such as Library and Temp: they are Unity's caches and settings"
                  : NULL;
}

/* False if the walk has been there. */
static bool enter(walk *all, const char *folder) {
    pfi_text identity = import_identity(all->run, folder);
    return !identity.data || import_mark(all->run, all, identity);
}

static void list_folder(walk *all, const char *folder) {
    import *run = all->run;
    pfi_folder_entry *entries;
    size_t count;
    if (pfi_list_folder(&run->arena, folder, &entries, &count) != PF_OK && all->reports) {
        run->partly_listed = true;
        import_last_error(run, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = entries[i].name;
        if (!entries[i].is_folder) {
            /* macOS leaves such a file of attributes beside each real one. */
            if (strncmp(name, "._", 2) != 0 && import_ends_with(pfi_text_of(name), all->ending))
                IMPORT_PUSH(run, &all->files, entries[i].path);
            continue;
        }
        const char *reason = reason_to_pass(all, folder, &entries[i]);
        if (reason)
            import_left_out(run, reason, all->reports);
        else
            IMPORT_PUSH(run, entries[i].is_link ? &all->links : &all->folders, entries[i].path);
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static import_paths list_files(import *run, const char *folder, const char *ending, bool reports) {
    /* Its address owns the set of visited folders, so no later walk may have the same. */
    walk *all = import_allocate(run, 1, sizeof *all);
    *all = (walk){.run = run, .ending = ending, .reports = reports};
    IMPORT_PUSH(run, &all->folders, folder);
    enter(all, folder);
    enter(all, run->desc->output);
    list_folder(all, folder);
    /* Links come last, so that a folder goes by its own name. */
    for (size_t next = 1, link = 0; next < all->folders.count || link < all->links.count;) {
        const char *path =
            next < all->folders.count ? all->folders.items[next++] : all->links.items[link++];
        if (enter(all, path))
            list_folder(all, path);
    }
    IMPORT_SORT(&all->files, compare_paths);
    return all->files;
}

import_paths import_list_files(import *run, const char *folder, const char *ending) {
    return list_files(run, folder, ending, false);
}

bool import_read(import *run, const char *path, pfi_arena *arena, pfi_text *content) {
    pfi_place place = {.file = path};
    uv_stat_t status;
    if (pfi_ask_about(path, true, &status) == 0 && !PFI_HAS_TYPE(status, S_IFREG))
        return import_error(run, place, "it is not a regular file");
    if (pfi_read_file(arena, path, LARGEST_FILE, content) != PF_OK)
        return import_last_error(run, path);
    if (import_skip(content, "\xFF\xFE") || import_skip(content, "\xFE\xFF"))
        return import_error(run, place, "the file is in UTF-16; save it as UTF-8");
    if (import_skip(content, LFS_START))
        return import_error(run, place,
                            "this is a Git LFS pointer; fetch the file with 'git lfs pull'");
    import_skip(content, "\xEF\xBB\xBF");
    return true;
}

void import_count_failed(import *run, const import_file *file) {
    char start[64];
    pfi_text text = {start, pfi_read_start(file->path, start, sizeof start)};
    const char *why = "files with errors: a message tells of each";
    if (import_skip(&text, LFS_START))
        why = "Git LFS pointers: fetch their files with 'git lfs pull'";
    else if (!import_skip(&text, "glTF") && memchr(text.data, 0, text.length))
        why = "binary files: save them as text, in UTF-8";
    import_left_out(run, why, 1);
}

static import_file *add_file(import *run, const char *path, const char *location) {
    import_file *file = import_allocate(run, 1, sizeof *file);
    const char *relative = below(run->real_root, location);
    const char *named = below(run->naming_root, location);
    named = named ? named : last_part(location);
    file->path = path;
    file->relative = relative ? relative : named;
    file->format = import_format_of(run, path);
    file->location = location;
    file->origin = import_origin(
        run, import_print(run, "%s%s", run->whole_folder ? run->source_name.data : "", named));
    file->wanted_name = (pfi_text){named, (size_t)(strrchr(named, '.') - named)};
    if (file->format->is_data)
        file->wanted_name = pfi_text_of(named);
    if (!run->whole_folder)
        file->name = import_claim_name(run, file, file->wanted_name);
    const char *real = pfi_real_path(&run->arena, path);
    void **slot = import_slot(run, &run->files, pfi_text_of(real ? real : location));
    if (!*slot || (real && strcmp(real, location) == 0))
        *slot = file;
    IMPORT_PUSH(run, &run->files, file);
    return file;
}

/* Absolute, and still by its own name if it is a link. */
static const char *locate(import *run, const char *path) {
    const char *folder = pfi_real_path(&run->arena, import_folder_of(run, path));
    return folder ? join(run, folder, last_part(path)) : path;
}

const import_file *import_require(import *run, const char *path) {
    const char *real = pfi_is_file(path) ? pfi_real_path(&run->arena, path) : NULL;
    if (!real || !import_format_of(run, path))
        return NULL;
    import_file *file = import_find(run, &run->files, pfi_text_of(real));
    if (!file && !run->whole_folder)
        file = add_file(run, import_print(run, "%s", path).data, locate(run, path));
    return file;
}

static const char *known_extensions(import *run) {
    const char *all = "";
    for (const import_format *const *format = run->desc->formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            all = import_print(run, "%s%s%s", all, *all ? ", " : "", *extension).data;
    return all;
}

static void name_files_with(import *run, const char *extension, bool only_free) {
    for (size_t i = 0; i < run->files.count; i++) {
        import_file *file = run->files.items[i];
        if (!file->name.data && import_ends_with(pfi_text_of(file->path), extension) &&
            (!only_free || import_name_is_free(run, file, file->wanted_name)))
            file->name = import_claim_name(run, file, file->wanted_name);
    }
}

static void name_files(import *run, bool only_free) {
    for (const import_format *const *format = run->desc->formats; *format; format++)
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            name_files_with(run, *extension, only_free);
}

static void leave_out_file(import *run, pfi_text path) {
    static const char *const models[] = {".fbx", ".blend", ".obj", ".dae", ".3ds",
                                         ".max", ".ma",    ".mb",  NULL};
    static const char *const companions[] = {".meta", ".import", ".uid", NULL};
    if (import_has_extension(path, models))
        import_left_out(run, "models in other formats, such as FBX: export them as glTF", 1);
    else if (!import_has_extension(path, companions))
        import_left_out(run, "files such as scripts, images and sounds: they are no prefabs", 1);
}

static bool find_in_folder(import *run, const char *real) {
    run->whole_folder = true;
    run->root = run->desc->source;
    run->real_root = run->naming_root = real;
    run->source_name = import_print(run, "%s/", last_part(real));
    import_paths found = list_files(run, run->root, "", true);
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i];
        const import_format *format = import_format_of(run, path);
        const char *why = format && format->passes_over ? format->passes_over(run, path) : NULL;
        if (why)
            import_left_out(run, why, 1);
        else if (format)
            add_file(run, path, join(run, real, below(run->root, path)));
        else
            leave_out_file(run, pfi_text_of(path));
    }
    /* Names that need no change go first, so that no changed one takes them. */
    name_files(run, true);
    name_files(run, false);
    return run->files.count > 0 ||
           import_error(run, (pfi_place){0},
                        "'%s' has nothing to import: no file in it ends with one of %s", run->root,
                        known_extensions(run));
}

bool import_find_sources(import *run, const char *naming_root) {
    const char *source = run->desc->source, *real = pfi_real_path(&run->arena, source);
    if (!real)
        return import_last_error(run, NULL);
    if (is_folder(source))
        return find_in_folder(run, real);
    const import_format *format = import_format_of(run, source);
    if (!format)
        return import_error(run, (pfi_place){0},
                            "cannot import '%s': it is no folder, and does not end with one of %s",
                            source, known_extensions(run));
    const char *location = locate(run, source);
    run->root = import_folder_of(run, source);
    const char *project = format->project_of ? format->project_of(run, source) : NULL;
    if (project && *project)
        run->root = project;
    run->real_root = pfi_real_path(&run->arena, run->root);
    if (!run->real_root)
        return import_last_error(run, NULL);
    run->naming_root = naming_root ? naming_root : import_folder_of(run, location);
    run->source_name = pfi_text_of(last_part(source));
    add_file(run, source, location);
    return true;
}

const char *import_common_folder(import *run) {
    const char *common = import_folder_of(run, run->files.items[0]->location);
    for (size_t i = 1; i < run->files.count; i++)
        while (strlen(common) > pfi_root_length(common) && strcmp(common, ".") != 0 &&
               !run->files.items[i]->format->is_data &&
               !below(common, run->files.items[i]->location))
            common = import_folder_of(run, common);
    return common;
}
