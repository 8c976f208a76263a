/* Finding what a pointer stands for: an asset by the GUID in its .meta file, and an object or a
 * component by its fileID, through any levels of nested prefabs.
 *
 * A file copies nothing from its sources until it is asked: it then keeps its own view of that one
 * object or component. */
#include "import/unity/unity.h"

#define META ".meta"
#define GUID_KEY "guid:"

typedef struct asset {
    const char *path; /* to open */
    pfi_text relative;
    bool in_import, scanned;
    uint64_t root_object, root_transform; /* of a model, once its .meta file is scanned */
} asset;

/* Where a fileID comes from: the file itself, or a fileID in an instance's source. */
typedef struct unity_origin {
    uint64_t id, source_id;
    unity_instance *instance;
} origin;

typedef struct claim {
    size_t last_number; /* given to a component of this family */
    bool taken, removed;
} claim;

/* Owns the project's assets in the index, by GUID. */
static const char assets;

static pfi_text parent_of(pfi_text path) {
    while (path.length > 0 && path.data[--path.length] != '/') {
    }
    return path;
}

const char *unity_project_of(import *run, const char *path) {
    const char *absolute = pfi_absolute_path(&run->arena, path);
    pfi_text found = {0};
    for (pfi_text folder = pfi_text_of(absolute ? absolute : path); folder.length > 0;
         folder = parent_of(folder)) {
        pfi_text name = pfi_path_last_part(folder), parent = parent_of(folder);
        if (pfi_text_is(name, ".."))
            break;
        if (!IMPORT_IS_AMONG(name, "Assets", "Packages") &&
            !import_folder_holds(run, folder, "package.json" META))
            continue;
        if (!found.data || import_folder_holds(run, parent, "ProjectSettings"))
            found = parent;
    }
    return found.length ? import_copy(run, found).data : NULL;
}

static pfi_text guid_in(pfi_text meta) {
    while (meta.length > 0 && !import_skip(&meta, GUID_KEY))
        import_take(&meta, '\n');
    size_t start = 0;
    while (start < meta.length && strchr(" \"'", meta.data[start]))
        start++;
    size_t end = start;
    while (end < meta.length && !strchr(" \"'\r\n", meta.data[end]))
        end++;
    return (pfi_text){meta.data + start, end - start};
}

/* `prefix` is the folder's own path in the run, with a slash; or empty. */
static void add_assets(import *run, const char *folder, const char *prefix, bool in_import) {
    import_paths metas = import_list_files(run, folder, META);
    for (size_t i = 0; i < metas.count; i++) {
        const char *meta = metas.items[i];
        pfi_arena arena = {.allocator = &import_heap};
        pfi_text content,
            guid = import_read(run, meta, &arena, &content) ? guid_in(content) : (pfi_text){0};
        const asset *known = guid.length ? import_find(run, &assets, guid) : NULL;
        if (known && in_import)
            import_warn(run, (pfi_place){meta, 0, 0}, "'%.*s' has the same GUID, and keeps it",
                        PFI_SHOW(known->relative));
        if (guid.length && !known) {
            pfi_text path = import_print(run, "%.*s", (int)(strlen(meta) - strlen(META)), meta);
            pfi_text rest = import_copy(run, path);
            import_skip(&rest, folder);
            asset *added = import_intern(run, &assets, import_copy(run, guid), sizeof *added);
            added->relative =
                import_print(run, "%s%s", prefix, rest.data + strspn(rest.data, "/"));
            added->path = path.data;
            added->in_import = in_import;
            if (import_ends_with(path, ".cs"))
                unity_read_script(run, path.data);
        }
        pfi_arena_free(&arena);
    }
}

static const char *path_in_project(import *run, const char *around, const char *folder) {
    const char *top = pfi_real_path(&run->arena, around);
    pfi_text rest = pfi_text_of(pfi_real_path(&run->arena, folder));
    return top && import_skip(&rest, top) && import_skip(&rest, "/")
               ? import_copy(run, import_print(run, "%s/", rest.data)).data
               : "";
}

void unity_find_assets(import *run) {
    if (!import_mark(run, run, pfi_text_of(META)))
        return;
    const char *around = unity_project_of(run, run->root);
    /* A part of a project still takes the names of its scripts and assets from the whole. */
    bool part = around && import_folder_holds(run, pfi_text_of(around), "ProjectSettings");
    add_assets(run, run->root, part ? path_in_project(run, around, run->root) : "", true);
    if (part)
        add_assets(run, around, "", false);
}

const import_file *unity_file_of(import *run, unity_pointer pointer) {
    const asset *found = import_find(run, &assets, pointer.guid);
    if (!found || !found->in_import)
        return NULL;
    bool is_data = pointer.id == UNITY_MAIN_ASSET && import_ends_with(found->relative, ".asset") &&
                   !unity_why_unread(run, found->path);
    return is_data || import_ends_with(found->relative, ".prefab")
               ? import_require(run, found->path)
               : NULL;
}

const char *unity_script_path(import *run, pfi_text guid) {
    const asset *found = import_find(run, &assets, guid);
    return found && import_ends_with(found->relative, ".cs") ? found->path : NULL;
}

/* The table has "400002: //RootNode", or since 2019 "4: 400002" and then "second: //RootNode". */
static void scan_model(asset *model, pfi_text meta) {
    pfi_integer number = {0}, class_id = {0};
    while (meta.length > 0) {
        pfi_text line = import_take(&meta, '\n');
        line = import_take(&line, '\r');
        while (import_skip(&line, " ")) {
        }
        pfi_text key = import_take(&line, ':');
        import_skip(&line, " ");
        if (!pfi_text_is(line, "//RootNode")) {
            if (!pfi_parse_integer(key, &class_id) || !pfi_parse_integer(line, &number))
                class_id.magnitude = 0;
            continue;
        }
        if (!pfi_text_is(key, "second"))
            class_id.magnitude = pfi_parse_integer(key, &number) ? number.magnitude / 100000 : 0;
        uint64_t id = number.negative ? 0 - number.magnitude : number.magnitude;
        if (class_id.magnitude == 1)
            model->root_object = id;
        else if (class_id.magnitude == 4)
            model->root_transform = id;
    }
}

void unity_read_model_root(import *run, unity_instance *instance) {
    asset *model = import_find(run, &assets, instance->guid);
    if (!model)
        return;
    pfi_arena arena = {.allocator = &import_heap};
    pfi_text meta;
    if (!model->scanned &&
        import_read(run, import_print(run, "%s" META, model->path).data, &arena, &meta))
        scan_model(model, meta);
    pfi_arena_free(&arena);
    model->scanned = true;
    instance->root_object = model->root_object;
    if (!instance->root_transform)
        instance->root_transform = model->root_transform;
}

pfi_text unity_asset_name(import *run, pfi_text guid) {
    const asset *found = import_find(run, &assets, guid);
    return found ? found->relative : guid;
}

pfi_text unity_asset_stem(import *run, pfi_text guid) {
    pfi_text name = pfi_path_last_part(unity_asset_name(run, guid));
    for (size_t end = name.length; end-- > 1;)
        if (name.data[end] == '.')
            return (pfi_text){name.data, end};
    return name;
}

unity_object *unity_inherit(import *run, unity_instance *instance, unity_object *inner) {
    if (inner == instance->source->root)
        return instance->root;
    unity_object *object =
        import_intern(run, &instance->root, IMPORT_NUMBER_KEY((uintptr_t)inner), sizeof *object);
    if (object->inner)
        return object;
    *object = (unity_object){.path = inner->path, .instance = instance, .inner = inner};
    if (instance != instance->owner->base)
        object->path = import_print(run, "%s/%s", instance->root->path.data, inner->path.data);
    IMPORT_PUSH(run, &instance->owner->inherited, object);
    return object;
}

static void add_origin(import *run, unity_prefab *prefab, origin found) {
    if (found.instance)
        found.id = (found.instance->document->id ^ found.source_id) & INT64_MAX;
    void **slot = import_slot(run, &prefab->origins, IMPORT_NUMBER_KEY(found.id));
    if (*slot)
        return;
    *slot = memcpy(import_allocate(run, 1, sizeof found), &found, sizeof found);
    IMPORT_PUSH(run, &prefab->origins, *slot);
}

/* A file writes out the derived fileIDs that it uses itself, so only a source needs this. */
static void index_ids(import *run, unity_prefab *prefab) {
    if (prefab->origins.count > 0)
        return;
    for (const unity_document *document = prefab->documents; document; document = document->next)
        add_origin(run, prefab, (origin){.id = document->id});
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        if (!instance->source) {
            add_origin(run, prefab, (origin){0, instance->root_object, instance});
            add_origin(run, prefab, (origin){0, instance->root_transform, instance});
            continue;
        }
        index_ids(run, instance->source);
        for (size_t at = 0; at < instance->source->origins.count; at++) {
            const origin *inner = instance->source->origins.items[at];
            add_origin(run, prefab, (origin){0, inner->id, instance});
        }
    }
}

static unity_item absent_item(const unity_instance *instance, uint64_t id) {
    unity_item item = {.role = UNITY_ABSENT, .object = instance->root};
    if (id == instance->root_object)
        item.role = UNITY_OBJECT;
    else if (id == instance->root_transform)
        item.role = UNITY_TRANSFORM;
    item.type = item.family = pfi_text_of(item.role == UNITY_OBJECT      ? "GameObject"
                                          : item.role == UNITY_TRANSFORM ? "Transform"
                                                                         : "MissingPrefab");
    return item;
}

unity_item *unity_resolve_in(import *run, unity_instance *instance, uint64_t id) {
    void **slot = import_slot(run, instance, IMPORT_NUMBER_KEY(id));
    if (*slot)
        return *slot;
    const unity_item *inner = instance->source ? unity_resolve(run, instance->source, id) : NULL;
    if (instance->source && !inner)
        return NULL;
    unity_item *item = *slot = import_allocate(run, 1, sizeof *item);
    *item = inner ? *inner : absent_item(instance, id);
    if (inner)
        item->object = unity_inherit(run, instance, inner->object);
    item->instance = instance;
    item->source_id = id;
    item->inner = inner;
    return item;
}

unity_item *unity_resolve(import *run, unity_prefab *prefab, uint64_t id) {
    const unity_document *document = unity_document_of(run, prefab, id);
    if (document || id == 0)
        return document ? document->item : NULL;
    index_ids(run, prefab);
    const origin *found = import_find(run, &prefab->origins, IMPORT_NUMBER_KEY(id));
    return found ? unity_resolve_in(run, found->instance, found->source_id) : NULL;
}

unity_property unity_property_of(import *run, const unity_item *item, pfi_text path) {
    void *target = import_find(run, &item->instance->changes, IMPORT_NUMBER_KEY(item->source_id));
    const unity_property *found = target ? import_find(run, target, path) : NULL;
    return found ? *found : (unity_property){0};
}

static claim *own_claim(import *run, const unity_object *object, pfi_text type) {
    return import_intern(run, object, type, sizeof(claim));
}

/* What this file and all its sources say of the name. */
static claim whole_claim(import *run, const unity_object *object, pfi_text type) {
    claim whole = {0};
    for (; object; object = object->inner) {
        const claim *found = import_find(run, object, type);
        if (!found)
            continue;
        whole.taken |= found->taken;
        whole.removed |= found->removed;
        if (found->last_number > whole.last_number)
            whole.last_number = found->last_number;
    }
    return whole;
}

pfi_text unity_claim_type(import *run, unity_object *object, pfi_text family) {
    size_t number = whole_claim(run, object, family).last_number;
    pfi_text type = family;
    do {
        if (++number > 1)
            type = import_print(run, "%.*s_%zu", PFI_SHOW(family), number);
    } while (whole_claim(run, object, type).taken);
    own_claim(run, object, family)->last_number = number;
    own_claim(run, object, type)->taken = true;
    return type;
}

void unity_mark_removed(import *run, const unity_item *item) {
    if (item->role == UNITY_OBJECT)
        item->object->removed = true;
    else
        own_claim(run, item->object, item->type)->removed = true;
}

unity_object *unity_parent_of(import *run, unity_object *object) {
    if (!object->document && !object->parent)
        object->parent = unity_inherit(run, object->instance, unity_parent_of(run, object->inner));
    return object->parent;
}

static bool is_marked(const unity_object *object) {
    while (object && !object->removed)
        object = object->inner;
    return object != NULL;
}

bool unity_is_gone(import *run, unity_object *object) {
    unity_object *top = object;
    while (top && !top->traced && !is_marked(top))
        top = unity_parent_of(run, top);
    bool gone = top && (!top->traced || top->gone);
    for (; object != top; object = object->parent) {
        object->traced = true;
        object->gone = gone;
    }
    return gone;
}

bool unity_is_removed(import *run, const unity_item *item) {
    return unity_is_gone(run, item->object) || whole_claim(run, item->object, item->type).removed;
}
