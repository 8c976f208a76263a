/* The edits that refactorings make to files, and saving them. */
#include "refactor/workspace.h"

static pf_status edited(refactor_file *file) {
    file->stale = true;
    return file->edit->document.status;
}

pf_status refactor_set_text(refactor_file *file, pfi_yaml *scalar, pfi_text text) {
    pfi_edit_set_text(file->edit, scalar, text);
    return edited(file);
}

/* After the keys that say what the object is. A declaration's go at its end. */
static size_t place_for_key(const pfi_yaml *mapping) {
    size_t at = 0;
    if (pfi_yaml_find(mapping, "type") || pfi_yaml_find(mapping, "fields") ||
        pfi_yaml_find(mapping, "enum"))
        return SIZE_MAX;
    while (at < mapping->count && (pfi_text_is(pfi_yaml_key(mapping, at)->text, "name") ||
                                   pfi_text_is(pfi_yaml_key(mapping, at)->text, "id") ||
                                   pfi_text_is(pfi_yaml_key(mapping, at)->text, "prefab")))
        at++;
    return at;
}

static void add_pair(pfi_edit *edit, pfi_yaml *mapping, const char *key, pfi_yaml *value) {
    pfi_edit_insert(edit, mapping, place_for_key(mapping), pfi_edit_text(edit, pfi_text_of(key)),
                    value);
}

pf_status refactor_put_text(refactor_file *file, pfi_yaml *entry, const char *key, pfi_text text) {
    pfi_yaml *value = pfi_yaml_find(entry, key);
    if (value)
        pfi_edit_set_text(file->edit, value, text);
    else
        add_pair(file->edit, entry, key, pfi_edit_text(file->edit, text));
    return edited(file);
}

static void add_name(pfi_edit *edit, pfi_yaml *mapping, const char *key, pfi_text name,
                     pfi_text current) {
    pfi_yaml *names = pfi_yaml_find(mapping, key);
    if (!names) {
        names = pfi_edit_text(edit, name);
        if (strcmp(key, "aliases") == 0)
            pfi_edit_make_list(edit, names);
        add_pair(edit, mapping, key, names);
    } else if (pfi_text_equal(names->text, current)) {
        pfi_edit_set_text(edit, names, name);
    } else if (!pfi_text_equal(names->text, name) &&
               pfi_edit_element_index(names, name) == SIZE_MAX) {
        if (names->text.length > 0)
            pfi_edit_make_list(edit, names);
        pfi_edit_insert(edit, names, SIZE_MAX, NULL, pfi_edit_text(edit, name));
    }
}

pf_status refactor_record_names(refactor_file *file, pfi_yaml *mapping, const char *key,
                                const pfi_text *former, size_t count, pfi_text current) {
    pfi_edit *edit = file->edit;
    file->declares = true;
    if (mapping->kind == PFI_YAML_SCALAR && !pfi_yaml_null(mapping)) {
        pfi_yaml *details = pfi_edit_collection(edit, PFI_YAML_MAPPING, false);
        pfi_edit_set(edit, details, pfi_text_of("type"), pfi_edit_text(edit, mapping->text));
        pfi_edit_replace(edit, mapping, details);
    }
    for (size_t i = 0; i < count; i++)
        if (!pfi_text_equal(former[i], current))
            add_name(edit, mapping, key, former[i], current);
    pfi_yaml *names = pfi_yaml_find(mapping, key);
    pfi_edit_remove(edit, names, pfi_edit_element_index(names, current));
    return edited(file);
}

static pf_status check_clashes(refactor_workspace *workspace, const refactor_file *moved) {
    pfi_file_list *list = &workspace->folders[moved->layer].prefabs;
    pfi_faults faults = {0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].path == moved->original_path)
            list->items[i] = moved->listed;
    PFI_TRY(pfi_folder_report_clashes(&workspace->arena, list, &faults));
    return pfi_faults_finish(&faults);
}

/* A listed name lies in its path, after the folder and before the suffix. */
pf_status refactor_move(refactor_workspace *workspace, refactor_file *file, pfi_text name) {
    pfi_listed_file old = file->listed;
    if (pfi_entry_kind_of(old.path, false) == PFI_PATH_LINK)
        return PFI_FAIL_AT(PF_ERROR_DENIED, (pfi_place){.file = old.path},
                           "the file is a link, which a move would turn into a copy");
    const char *suffix = old.name.data + old.name.length;
    size_t folder = strlen(old.path) - strlen(old.name.data);
    size_t size = folder + name.length + strlen(suffix) + 1;
    char *path = pfi_arena_allocate(&workspace->arena, size, 1);
    if (!path)
        return PF_ERROR_MEMORY;
    snprintf(path, size, "%.*s%.*s%s", (int)folder, old.path, (int)name.length, name.data, suffix);
    file->listed = (pfi_listed_file){.path = path, .name = {path + folder, name.length}};
    file->stale = true;
    return check_clashes(workspace, file);
}

static size_t depth_of(const char *path) {
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

/* The comment that gives an editor its schema has a path from the file, out of the store. */
static pf_status follow_schema(refactor_workspace *workspace, refactor_file *file) {
    static const char comment[] = "# yaml-language-server: $schema=", up[] = "../";
    pfi_text text = file->content;
    char *copy = pfi_arena_duplicate(&workspace->arena, text.data, text.length);
    if (!copy)
        return PF_ERROR_MEMORY;
    const char *found = strstr(copy, comment);
    if (!found)
        return PF_OK;
    const char *path = found + strlen(comment), *rest = path;
    size_t was = depth_of(file->original_path), is = depth_of(file->listed.path);
    for (; was > is && strncmp(rest, up, strlen(up)) == 0; was--)
        rest += strlen(up);
    if (was > is || (rest == path && strncmp(path, up, strlen(up)) != 0))
        return PF_OK;
    size_t room = text.length + (is - was) * strlen(up) + 1;
    char *moved = pfi_arena_allocate(&workspace->arena, room, 1);
    if (!moved)
        return PF_ERROR_MEMORY;
    size_t length = (size_t)snprintf(moved, room, "%.*s", (int)(path - copy), copy);
    for (; was <= is; was++)
        length += (size_t)snprintf(moved + length, room - length, "%s", was < is ? up : rest);
    file->content = (pfi_text){moved, length};
    return PF_OK;
}

pf_status refactor_finish_edits(refactor_workspace *workspace) {
    for (size_t i = 0; i < workspace->files.count; i++) {
        refactor_file *file = workspace->files.items[i];
        if (file->edit && file->role != PFI_ROLE_TYPES)
            PFI_TRY(pfi_edit_finish(file->edit, &file->content));
        if (refactor_file_moved(file))
            PFI_TRY(follow_schema(workspace, file));
    }
    return PF_OK;
}

size_t refactor_changed_files(const refactor_workspace *workspace) {
    size_t count = 0;
    for (size_t i = 0; i < workspace->files.count; i++)
        count += refactor_file_changed(workspace->files.items[i]);
    return count;
}

/* Files that declare a name go first. The old one goes on working, so a crash part of the way
 * leaves a store that loads. */
pf_status refactor_save(refactor_workspace *workspace) {
    pfi_file_change *changes =
        pfi_arena_allocate(&workspace->arena, workspace->files.count, sizeof *changes);
    size_t count = 0;
    if (!changes)
        return PF_ERROR_MEMORY;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < workspace->files.count; i++) {
            const refactor_file *file = workspace->files.items[i];
            if (file->declares == (round == 0) && refactor_file_changed(file))
                changes[count++] = (pfi_file_change){
                    .path = file->original_path,
                    .old = file->original,
                    .content = file->content,
                    .moved_to = refactor_file_moved(file) ? file->listed.path : NULL};
        }
    }
    pfi_transaction transaction = {.arena = &workspace->arena};
    PFI_TRY(pfi_transaction_apply(&transaction, changes, count));
    (void)pfi_transaction_end(&transaction, true);
    return PF_OK;
}
