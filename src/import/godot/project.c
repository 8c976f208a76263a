/* Finding a Godot project's files: by uid, by path in any case, and its settings. */
#include "import/godot/godot.h"

const char *godot_project_of(import *run, const char *path) {
    pfi_text folder = import_print(run, "%s/.", import_folder_of(run, path));
    /* The top folder is its own parent. */
    for (pfi_text below = {0};; folder = import_print(run, "%s/..", folder.data)) {
        pfi_text identity = import_identity(run, folder.data);
        if (!identity.data || pfi_text_equal(identity, below))
            return NULL;
        if (import_folder_holds(run, folder, "project.godot"))
            return folder.data;
        below = identity;
    }
}

pfi_text godot_read_quietly(import *run, const char *path) {
    pfi_text content;
    if (!pfi_is_file(path) || pfi_read_file(&run->arena, path, INT32_MAX, &content) != PF_OK)
        return (pfi_text){0};
    import_skip(&content, "\xEF\xBB\xBF");
    return content.data ? content : pfi_text_of("");
}

static void read_settings(import *run, godot_project *project) {
    static const char *const keys[] = {
        "window/size/width=", "window/size/height=", "window/size/viewport_width=",
        "window/size/viewport_height="};
    pfi_text rest =
        godot_read_quietly(run, import_print(run, "%s/project.godot", project->folder).data);
    while (rest.length > 0) {
        pfi_text line = import_take(&rest, '\n');
        for (size_t i = 0; i < PFI_COUNT_OF(keys); i++) {
            import_value *value =
                import_skip(&line, keys[i]) ? godot_parse_value(run, &line) : NULL;
            if (value && value->kind == IMPORT_INT)
                project->window[i / 2][i % 2] = value->number;
        }
    }
}

godot_project *godot_project_for(import *run, const char *path) {
    static const char projects = 0;
    const char *folder = godot_project_of(run, path);
    folder = folder ? folder : run->root;
    godot_project *project =
        import_intern(run, &projects, import_identity(run, folder), sizeof *project);
    if (!project->folder) {
        *project = (godot_project){.folder = folder, .window = {{1024, 600}, {1152, 648}}};
        read_settings(run, project);
    }
    return project;
}

/* Reads only the heading, and leaves a faulty file to be reported when it is imported. */
static pfi_text uid_in(import *run, const char *path, bool in_heading) {
    char start[512] = "";
    start[pfi_read_start(path, start, sizeof start - 1)] = '\0';
    if (in_heading)
        start[strcspn(start, "]")] = '\0';
    const char *uid = strstr(start, "uid://");
    return uid ? import_copy(run, (pfi_text){uid, strcspn(uid, "\"\r\n")}) : (pfi_text){0};
}

static void note(import *run, const void *owner, pfi_text key, const char *path) {
    void **known = import_slot(run, owner, key);
    if (!*known)
        *known = (void *)path;
}

/* A scene or a resource holds its uid; any other file's is in one beside it. */
static void note_uid(import *run, godot_project *project, const char *path) {
    pfi_text name = pfi_text_of(path);
    bool beside = import_ends_with(name, ".uid") || import_ends_with(name, ".import");
    if (!beside && !import_ends_with(name, ".tscn") && !import_ends_with(name, ".tres"))
        return;
    pfi_text uid = uid_in(run, path, !beside);
    if (beside)
        path = import_print(run, "%.*s", (int)(strrchr(path, '.') - path), path).data;
    if (uid.data && pfi_is_file(path)) {
        note(run, &project->by_uid, uid, path);
        note(run, &project->uids, import_identity(run, path), uid.data);
    }
}

static const char *inside(const godot_project *project, const char *path) {
    path += strlen(project->folder);
    return path + strspn(path, "/");
}

const import_paths *godot_project_files(import *run, godot_project *project) {
    if (project->listed)
        return &project->files;
    project->listed = true;
    project->files = import_list_files(run, project->folder, "");
    for (size_t i = 0; i < project->files.count; i++)
        note_uid(run, project, project->files.items[i]);
    return &project->files;
}

/* Follows a path from a folder, taking each name in any case. */
static const char *find_in_any_case(import *run, godot_project *project, const char *folder,
                                    pfi_text path) {
    while (folder && path.length > 0) {
        pfi_text name = import_take(&path, '/');
        const char *exact = import_print(run, "%s/%.*s", folder, (int)name.length, name.data).data;
        if (import_identity(run, exact).data) {
            folder = exact;
            continue;
        }
        bool *listed = import_intern(run, &project->folders, pfi_text_of(folder), sizeof *listed);
        pfi_folder_entry *entries = NULL;
        size_t count = 0;
        if (!*listed && pfi_list_folder(&run->arena, folder, &entries, &count) != PF_OK)
            count = 0;
        *listed = true;
        for (size_t i = 0; i < count; i++)
            note(run, listed, import_fold_case(run, pfi_text_of(entries[i].name)),
                 entries[i].path);
        folder = import_find(run, listed, import_fold_case(run, name));
    }
    return folder && pfi_is_file(folder) ? folder : NULL;
}

const char *godot_find_file(import *run, godot_project *project, const char *from, pfi_text *path,
                            pfi_text uid) {
    pfi_text rest = *path;
    const char *found = NULL;
    if (import_skip(&rest, "uid://")) {
        uid = *path;
    } else {
        bool absolute = import_skip(&rest, "res://");
        found = find_in_any_case(run, project,
                                 absolute ? project->folder : import_folder_of(run, from), rest);
        if (found && absolute)
            *path = import_print(run, "res://%s", inside(project, found));
    }
    if (!uid.data)
        return found;
    godot_project_files(run, project);
    /* A file that was copied outside the editor shares its uid, and then the path decides. */
    const char *own = found ? import_find(run, &project->uids, import_identity(run, found)) : NULL;
    const char *moved = import_find(run, &project->by_uid, uid);
    if (!moved || (own && pfi_text_is(uid, own)))
        return found;
    *path = import_print(run, "res://%s", inside(project, moved));
    return moved;
}
