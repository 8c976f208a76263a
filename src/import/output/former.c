/* What earlier imports left in the output folder: its axes, and prefabs whose sources are gone. */
#include "import/output/internal.h"

#include <stdlib.h>

#define AXES_LINE "# Transforms are in glTF's axes.\n"
#define NAMESAKE_LINE "# Folder of that name: "

/* Ways to know a prefab again under another name, the surest first. */
enum {
    BY_OBJECTS_AND_NAME,
    BY_OBJECTS,
    BY_ROOT_ID,
    BY_NAME,
    CLUE_COUNT
};

/* The prefabs that have one clue. */
typedef struct suspects {
    size_t gone, come;
    import_prefab *prefab;
} suspects;

void import_write_notes(import *run, import_notes notes) {
    pfi_text lines = import_print(run, "%s", notes.gltf_axes ? AXES_LINE : "");
    if (notes.namesake)
        lines = import_print(run, "%s" NAMESAKE_LINE "%zu\n", lines.data, notes.namesake + 1);
    pfi_write_raw(&run->writer, lines.data, lines.length);
}

static import_notes read_notes(pfi_text body, size_t most) {
    import_notes notes = {.gltf_axes = import_skip(&body, AXES_LINE)};
    pfi_integer number;
    if (import_skip(&body, NAMESAKE_LINE) &&
        pfi_parse_integer(import_take(&body, '\n'), &number) && number.magnitude - 1 < most)
        notes.namesake = (size_t)number.magnitude - 1;
    return notes;
}

import_former *import_former_named(const import_output *out, pfi_text name) {
    return import_find(out->run, &out->formers, name);
}

/* Null if it is no YAML, which the check after the import tells. It lasts until the next read. */
static const pfi_yaml *parse(import_output *out, const char *path) {
    pfi_text_file file = {.name = path};
    pfi_arena_free(&out->last_read);
    return pfi_read_file(&out->last_read, path, INT32_MAX, &file.content) == PF_OK
               ? pfi_yaml_parse(&out->last_read, file, &(pfi_faults){0})
               : NULL;
}

static void read_aliases(import_output *out, import_former *former) {
    const pfi_yaml *root = parse(out, former->path);
    const pfi_yaml *list = root ? pfi_yaml_find(root, "aliases") : NULL;
    for (size_t i = 0; list && i < list->count; i++)
        IMPORT_PUSH(out->run, &former->aliases, import_copy(out->run, list->items[i]->text));
}

void import_read_formers(import_output *out) {
    import *run = out->run;
    for (size_t i = 0; i < out->present.prefabs.count; i++) {
        const pfi_listed_file *file = &out->present.prefabs.items[i];
        import_former *former = import_intern(run, &out->formers, file->name, sizeof *former);
        IMPORT_PUSH(run, &out->formers, former);
        /* An empty origin is no file's. */
        import_provenance found = {.state = IMPORT_FOREIGN, .origin = pfi_text_of("")};
        if (strcmp(strrchr(file->path, '.'), ".yaml") == 0)
            found = import_read_provenance(out, file->path);
        *former = (import_former){.name = import_copy(run, file->name),
                                  .path = file->path,
                                  .intact = found.state == IMPORT_INTACT,
                                  .notes = read_notes(found.body, UINT16_MAX)};
        if (found.origin.data)
            former->origin = import_copy(run, found.origin);
        if (former->intact && strstr(found.body.data, "aliases:"))
            read_aliases(out, former);
        import_reserve_name(run, former->name, former->origin);
    }
}

static uint64_t digest_object(pfi_text id, pfi_text name) {
    return import_digest(import_digest(IMPORT_DIGEST_START, id, 0xFF), name, 0xFF);
}

static pfi_text text_at(const pfi_yaml *mapping, const char *key) {
    const pfi_yaml *node = pfi_yaml_find(mapping, key);
    return node ? node->text : pfi_text_of("");
}

/* A sum over the objects that the file adds, so their order does not count. */
static uint64_t digest_file(const pfi_yaml *entry, bool is_object) {
    uint64_t sum = is_object ? digest_object(text_at(entry, "id"), text_at(entry, "name")) : 0;
    const pfi_yaml *children = pfi_yaml_find(entry, "children");
    const pfi_yaml *overrides = pfi_yaml_find(entry, "overrides");
    for (size_t i = 0; children && i < children->count; i++)
        sum += digest_file(children->items[i], true);
    for (size_t i = 0; overrides && overrides->kind == PFI_YAML_MAPPING && i < overrides->count;
         i++)
        sum += digest_file(pfi_yaml_value(overrides, i), false);
    return sum;
}

static uint64_t digest_prefab(const import_prefab *prefab) {
    uint64_t sum = 0;
    for (size_t i = 0; i < prefab->entries.count; i++) {
        const import_entry *entry = prefab->entries.items[i];
        sum += entry->target.data ? 0 : digest_object(entry->id, entry->name);
    }
    return sum;
}

/* Its data is null if the prefab lacks that clue. Only a long number is a random id, and a lone
 * root with no name looks like any other. */
static pfi_text clue_of(import *run, int clue, pfi_text name, pfi_text origin,
                        import_looks looks) {
    bool random = looks.root_id.length > 8 && pfi_parse_integer(looks.root_id, &(pfi_integer){0});
    bool bare = looks.objects == digest_object(looks.root_id, pfi_text_of(""));
    if ((clue == BY_ROOT_ID && !random) || (clue == BY_OBJECTS && bare))
        return (pfi_text){0};
    const char *word = clue == BY_ROOT_ID   ? looks.root_id.data
                       : clue == BY_OBJECTS ? ""
                                            : pfi_path_last_part(name).data;
    const char *extension = strrchr(origin.data, '.');
    return import_print(run, "%d %ju %s %s", clue,
                        (uintmax_t)(clue <= BY_OBJECTS ? looks.objects : 0),
                        extension ? extension : "", word);
}

static void match_by(import_output *out, int clue) {
    import *run = out->run;
    for (size_t i = 0; i < run->prefabs.count; i++) {
        import_prefab *prefab = run->prefabs.items[i];
        if (!prefab->sound || import_former_named(out, prefab->name) ||
            import_find(run, &out->moves, prefab->name))
            continue;
        import_looks looks = {digest_prefab(prefab), prefab->entries.items[0]->id};
        pfi_text key = clue_of(run, clue, prefab->name, prefab->file->origin, looks);
        suspects *found = import_intern(run, &out->clues, key, sizeof *found);
        found->come++;
        found->prefab = key.data ? prefab : NULL;
    }
    for (int counted = 0; counted < 2; counted++) {
        for (size_t i = 0; i < out->formers.count; i++) {
            import_former *former = out->formers.items[i];
            if (!former->gone || former->successor)
                continue;
            pfi_text key = clue_of(run, clue, former->name, former->origin, former->looks);
            suspects *found = import_intern(run, &out->clues, key, sizeof *found);
            found->gone += !counted;
            if (counted && found->prefab && found->gone == 1 && found->come == 1) {
                former->successor = found->prefab;
                former->shared = clue != BY_NAME;
                *import_slot(run, &out->moves, found->prefab->name) = former;
            }
        }
    }
}

/* Whether import gives that name to a prefab of the file at this path. Both are as in an origin.
 */
static bool is_named_after(pfi_text name, pfi_text path) {
    const char *extension = strrchr(path.data, '.');
    size_t stem = extension ? (size_t)(extension - path.data) : path.length;
    if (name.length < stem)
        return false;
    for (size_t i = 0; i < stem; i++)
        if (name.data[i] != path.data[i] && name.data[i] != '_')
            return false;
    pfi_text rest = {name.data + stem, name.length - stem};
    import_skip(&rest, path.data + stem);
    size_t digits = rest.data[0] == '_' ? strspn(rest.data + 1, "0123456789") : 0;
    char next = rest.data[digits ? digits + 1 : 0];
    return next == '\0' || next == '/';
}

/* Not so a file that a person has copied or moved, one of a store inside this one, or one that was
 * imported alone: their names do not follow from their origins. */
static bool is_from_folder(import *run, const import_former *former, pfi_text folder) {
    pfi_text rest = former->origin;
    return rest.length && import_skip(&rest, folder.data) &&
           is_named_after(import_origin(run, former->name), rest);
}

static char *source_path_of(import *run, const import_former *former, pfi_text folder) {
    char *path = import_allocate(run, former->origin.length + 1, 1), *end = path;
    for (const char *next = former->origin.data + folder.length; *next; next++) {
        *end++ = *next;
        if (next[0] == '%' && next[1] && next[2]) {
            end[-1] = (char)strtol((char[]){next[1], next[2], '\0'}, NULL, 16);
            next += 2;
        }
    }
    return (char *)import_print(run, "%s/%s", run->real_root, path).data;
}

/* Whether its source was not read, yet may be there: it was passed over, or lies behind a broken
 * link or in a folder that cannot be entered. */
static bool is_unread(import *run, const import_former *former, pfi_text folder) {
    char *path = source_path_of(run, former, folder);
    uv_stat_t status;
    int code = pfi_ask_about(path, false, &status);
    if (code == 0)
        return true;
    while (code == UV_ENOENT && strrchr(path, '/')) {
        *strrchr(path, '/') = '\0';
        code = pfi_ask_about(path, false, &status);
        if (code == 0)
            return pfi_ask_about(path, true, &status) < 0;
    }
    return code != UV_ENOENT && code != UV_ENOTDIR;
}

/* A file that did not convert keeps its prefabs, wherever it has moved. */
static bool find_gone(import_output *out, pfi_text folder) {
    import *run = out->run;
    const void *faulty = &out->abandoned;
    for (size_t i = 0; i < run->files.count; i++)
        if (run->files.items[i]->failed)
            import_mark(run, faulty, pfi_path_last_part(run->files.items[i]->origin));
    for (size_t i = 0; i < run->prefabs.count; i++)
        if (!run->prefabs.items[i]->sound)
            import_mark(run, faulty, pfi_path_last_part(run->prefabs.items[i]->file->origin));
    const void *listed = import_allocate(run, 1, 1);
    for (size_t i = 0; i < run->files.count; i++)
        import_mark(run, listed, run->files.items[i]->origin);
    bool any = false;
    for (size_t i = 0; i < out->formers.count; i++) {
        import_former *former = out->formers.items[i];
        if (!is_from_folder(out->run, former, folder))
            continue;
        former->shared =
            import_find(run, &run->prefabs, former->name) ||
            import_find(run, faulty, pfi_path_last_part(former->origin)) ||
            (!import_find(run, listed, former->origin) && is_unread(run, former, folder));
        bool exists;
        char *path = pfi_arena_duplicate(&run->arena, former->path, strlen(former->path));
        if (former->shared || !former->intact || run->partly_listed ||
            destination_check_file(run->desc->output, path, &exists) != PF_OK)
            continue;
        const pfi_yaml *root = parse(out, former->path);
        if (root)
            former->looks =
                (import_looks){digest_file(root, true), import_copy(run, text_at(root, "id"))};
        any = former->gone = true;
    }
    return any;
}

/* Whether half of this import's prefabs are that source's, with the same names and objects. */
static bool is_remainder_of(import_output *out, pfi_text folder, size_t namesake) {
    import *run = out->run;
    size_t alike = 0;
    for (size_t i = 0; i < out->formers.count; i++) {
        const import_former *former = out->formers.items[i];
        const import_prefab *prefab = import_find(run, &run->prefabs, former->name);
        if (!prefab || former->notes.namesake != namesake || !is_from_folder(run, former, folder))
            continue;
        const pfi_yaml *root = parse(out, former->path);
        alike += root && digest_file(root, true) == digest_prefab(prefab);
    }
    return 2 * alike >= run->prefabs.count;
}

/* Two sources may have one name, as Assets, and a few files of one name too. This one is the
 * earlier one with which it shares the most prefabs, if those are most of that one's, or half of
 * them and all of its own, or if it is what remains of that one. */
static size_t choose_namesake(import_output *out, pfi_text folder) {
    size_t count = 0, best = SIZE_MAX;
    for (size_t i = 0; i < out->formers.count; i++)
        if (is_from_folder(out->run, out->formers.items[i], folder) &&
            out->formers.items[i]->notes.namesake >= count)
            count = out->formers.items[i]->notes.namesake + 1;
    size_t *all = import_allocate(out->run, count, sizeof *all);
    size_t *shared = import_allocate(out->run, count, sizeof *shared);
    for (size_t i = 0; i < out->formers.count; i++) {
        const import_former *former = out->formers.items[i];
        if (is_from_folder(out->run, former, folder)) {
            all[former->notes.namesake]++;
            shared[former->notes.namesake] += former->shared;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (shared[i] && (best == SIZE_MAX || shared[i] > shared[best]) &&
            (2 * shared[i] + (shared[i] >= out->run->prefabs.count) > all[i] ||
             is_remainder_of(out, folder, i)))
            best = i;
    return best == SIZE_MAX ? count : best;
}

/* Any value may name a prefab, so one that only happens to has the same effect. */
static void keep_named(import_output *out, const pfi_yaml *node, const char *user,
                       import_paths *users) {
    import_former *former = import_find(out->run, users, node->text);
    if (former && former->gone) {
        former->gone = false;
        IMPORT_PUSH(out->run, users, former->path);
        import_warn(out->run, (pfi_place){.file = former->path},
                    "its source is gone, but it stays, as '%s' uses it", user);
    }
    bool keyed = node->kind == PFI_YAML_MAPPING;
    for (size_t i = 0; i < (size_t)node->count << keyed; i++)
        if (!keyed || i % 2 == 0 || !IMPORT_IS_AMONG(node->items[i - 1]->text, "name", "id"))
            keep_named(out, node->items[i], user, users);
}

static void keep_all(import_output *out, const char *user) {
    for (size_t i = 0; i < out->formers.count; i++) {
        import_former *former = out->formers.items[i];
        if (!former->gone || former->successor)
            continue;
        former->gone = false;
        import_warn(out->run, (pfi_place){.file = former->path},
                    "its source is gone, but it stays, as '%s' cannot be read and may use it",
                    user);
    }
}

static void keep_used(import_output *out) {
    import *run = out->run;
    if (out->partly_listed)
        keep_all(out, run->desc->output);
    /* Its address owns the names of what is about to be removed. */
    import_paths *users = import_allocate(run, 1, sizeof *users);
    for (size_t i = 0; i < out->present.types.count; i++)
        if (import_read_provenance(out, out->present.types.items[i].path).state != IMPORT_INTACT)
            IMPORT_PUSH(run, users, out->present.types.items[i].path);
    bool any = false;
    for (size_t i = 0; i < out->formers.count; i++) {
        import_former *former = out->formers.items[i];
        if (import_leaves(out, former))
            IMPORT_PUSH(run, users, former->path);
        if (!former->gone || former->successor)
            continue;
        any = true;
        *import_slot(run, users, former->name) = former;
        for (size_t n = 0; n < former->aliases.count; n++)
            *import_slot(run, users, former->aliases.items[n]) = former;
    }
    for (size_t i = 0; any && i < users->count; i++) {
        const pfi_yaml *root = parse(out, users->items[i]);
        if (root)
            keep_named(out, root, users->items[i], users);
        else
            keep_all(out, users->items[i]);
    }
}

bool import_leaves(const import_output *out, const import_former *former) {
    const import_prefab *prefab = import_find(out->run, &out->run->prefabs, former->name);
    return !former->gone && !(prefab && prefab->sound && former->intact && !former->of_namesake);
}

static void follow_sources(import_output *out) {
    import *run = out->run;
    pfi_text folder = import_origin(run, run->source_name);
    for (int clue = find_gone(out, folder) ? 0 : CLUE_COUNT; clue < CLUE_COUNT; clue++)
        match_by(out, clue);
    out->notes.namesake = choose_namesake(out, folder);
    for (size_t i = 0; i < out->formers.count; i++) {
        import_former *former = out->formers.items[i];
        former->of_namesake =
            former->notes.namesake != out->notes.namesake && is_from_folder(run, former, folder);
        former->gone = former->gone && !former->of_namesake;
    }
    keep_used(out);
}

/* Where a source's own axes are not glTF's, the folder must not end up with both. */
static bool settle_axes(import_output *out) {
    import *run = out->run;
    bool had = false, left_handed = false;
    for (size_t i = 0; i < out->formers.count; i++)
        had = had || out->formers.items[i]->notes.gltf_axes;
    for (size_t i = 0; i < run->files.count; i++)
        left_handed = left_handed || run->files.items[i]->format->reverses_x;
    bool wanted = run->desc->axes ? run->desc->axes == IMPORT_AXES_GLTF : had;
    run->summary.gltf_axes = out->notes.gltf_axes = wanted;
    size_t own = 0;
    for (size_t i = 0; i < out->formers.count; i++) {
        const import_former *former = out->formers.items[i];
        if (!import_leaves(out, former))
            continue;
        const import_format *format =
            former->origin.length ? import_format_of(run, former->origin.data) : NULL;
        own += !format;
        if (format && former->notes.gltf_axes != wanted && (format->reverses_x || !wanted))
            return import_error(run, (pfi_place){.file = former->path},
                                "nothing is written, as this would stay in %s axes; import into "
                                "another folder, or delete what other imports wrote here first",
                                wanted ? "its source's" : "glTF's");
    }
    if (wanted != had && left_handed && own > 0 && own < out->formers.count)
        import_warn(run, (pfi_place){0},
                    "the axes of '%s' change, but not those of your own prefabs in it",
                    run->desc->output);
    if (wanted)
        import_convert_axes(run);
    return true;
}

bool import_settle_formers(import_output *out) {
    if (out->run->whole_folder)
        follow_sources(out);
    return settle_axes(out);
}

static void add_alias(import_output *out, msgpack_object *list, pfi_text name) {
    const import_former *former = import_former_named(out, name);
    if (!import_find(out->run, &out->run->prefabs, name) && (!former || former->gone))
        list->via.array.ptr[list->via.array.size++] =
            (msgpack_object){MSGPACK_OBJECT_STR, {.str = {(uint32_t)name.length, name.data}}};
}

import_former *import_moved_to(const import_output *out, const import_prefab *prefab) {
    import_former *former = import_find(out->run, &out->moves, prefab->name);
    return former && former->gone ? former : NULL;
}

msgpack_object import_aliases_of(import_output *out, const import_prefab *prefab) {
    msgpack_object list = {.type = MSGPACK_OBJECT_ARRAY};
    const import_former *moved = import_moved_to(out, prefab);
    const import_former *former = moved ? moved : import_former_named(out, prefab->name);
    if (!former)
        return list;
    list.via.array.ptr = import_allocate(out->run, former->aliases.count + 1, sizeof list);
    for (size_t i = 0; i < former->aliases.count; i++)
        add_alias(out, &list, former->aliases.items[i]);
    add_alias(out, &list, former->name);
    return list;
}
