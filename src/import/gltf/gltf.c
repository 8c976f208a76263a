/* Imports glTF 2.0: checks the node hierarchy, and makes a prefab of each scene. */
#include "import/gltf/gltf.h"

#include <inttypes.h>

/* A node is repeated in each of its scenes, and an asset at each of its nodes. These bound the
 * memory for that: a sum, and more for each byte of JSON. */
#define BASE_ALLOWANCE ((uint64_t)128 << 20)
#define BYTE_ALLOWANCE 500U
#define ROOT_ID "_root"
#define STEM_LENGTH 48

static size_t count_of(const gltf_document *document, gltf_array array) {
    return json_array_size(document->arrays[array].json);
}

static bool check_version(gltf_document *document) {
    gltf_value asset = gltf_member(&document->top, "asset");
    gltf_value version = gltf_member(&asset, "version");
    gltf_value least = gltf_member(&asset, "minVersion");
    const char *text = json_string_value(version.json);
    const char *needed = json_string_value(least.json);
    /* Version 1 could leave its number out, but kept nodes by name. */
    if (!text && json_is_object(gltf_member(&document->top, "nodes").json))
        text = "1.0";
    if (!text)
        gltf_fail(document, &version, "expected \"2.0\"; is this a glTF file?");
    else if (strcmp(text, "2") != 0 && strncmp(text, "2.", 2) != 0)
        gltf_fail(document, &version, "this is glTF version %.20s; export it as glTF 2.0", text);
    else if (needed && strcmp(needed, "2.0") != 0)
        gltf_fail(document, &least, "this needs glTF version %.20s; export it as glTF 2.0",
                  needed);
    return !document->failed;
}

static bool find_arrays(gltf_document *document) {
    static const char *const keys[GLTF_ARRAY_COUNT] = {
        [GLTF_SCENES] = "scenes",      [GLTF_NODES] = "nodes",       [GLTF_MESHES] = "meshes",
        [GLTF_CAMERAS] = "cameras",    [GLTF_LIGHT_LIST] = "lights", [GLTF_SKINS] = "skins",
        [GLTF_MATERIALS] = "materials"};
    document->extensions = gltf_typed(document, &document->top, "extensions", JSON_OBJECT);
    document->lights = gltf_typed(document, &document->extensions, GLTF_LIGHTS, JSON_OBJECT);
    for (size_t array = 0; array < GLTF_ARRAY_COUNT; array++) {
        const gltf_value *owner = array == GLTF_LIGHT_LIST ? &document->lights : &document->top;
        document->arrays[array] = gltf_typed(document, owner, keys[array], JSON_ARRAY);
        size_t count = json_array_size(document->arrays[array].json);
        document->used[array] = import_allocate(document->run, count, sizeof(bool));
        for (size_t i = 0; i < count; i++) {
            gltf_value item = gltf_element(&document->arrays[array], i);
            if (!json_is_object(item.json))
                gltf_fail(document, &item, "expected an object");
        }
    }
    return !document->failed;
}

static bool find_parents(gltf_document *document) {
    size_t count = count_of(document, GLTF_NODES);
    gltf_node *nodes = document->nodes = import_allocate(document->run, count, sizeof *nodes);
    for (size_t i = 0; i < count; i++)
        nodes[i].parent = GLTF_NONE;
    for (size_t i = 0; i < count; i++) {
        gltf_value node = gltf_element(&document->arrays[GLTF_NODES], i);
        gltf_value children = gltf_typed(document, &node, "children", JSON_ARRAY);
        for (size_t k = 0; k < json_array_size(children.json); k++) {
            gltf_value place = gltf_element(&children, k);
            size_t child = gltf_index(document, place, GLTF_NODES);
            if (child == GLTF_NONE)
                return false;
            if (nodes[child].parent != GLTF_NONE)
                gltf_fail(document, &place,
                          "node %zu is already a child of node %zu, and can have only one parent",
                          child, nodes[child].parent);
            nodes[child].parent = i;
        }
    }
    return !document->failed;
}

/* Each search climbs only through nodes that no earlier one passed. */
static bool check_cycles(gltf_document *document) {
    gltf_node *nodes = document->nodes;
    for (size_t i = 0; i < count_of(document, GLTF_NODES); i++) {
        size_t at = i;
        for (; at != GLTF_NONE && nodes[at].mark == 0; at = nodes[at].parent)
            nodes[at].mark = i + 1;
        if (at != GLTF_NONE && nodes[at].mark == i + 1) {
            gltf_value node = gltf_element(&document->arrays[GLTF_NODES], at);
            gltf_fail(document, &node, "the node is its own ancestor: a cycle through node %zu",
                      nodes[at].parent);
        }
    }
    return !document->failed;
}

/* One node in one prefab. */
typedef struct placement {
    size_t node;
    pfi_text name;
    import_entry *entry;
} placement;

typedef struct scene_builder {
    gltf_document *document;
    import_prefab *prefab;
    import_entry *root;
    PFI_ARRAY(placement) placed;
} scene_builder;

/* The start of a name, with '_' for each run of what an id cannot hold. */
static pfi_text stem_of(import *run, pfi_text name) {
    char stem[STEM_LENGTH];
    size_t length = 0;
    for (size_t i = 0; i < name.length && length < STEM_LENGTH; i++) {
        char c = name.data[i];
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
            c == '-' || c == '_')
            stem[length++] = c;
        else if (length > 0 && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    return import_copy(run, length > 0 ? (pfi_text){stem, length} : pfi_text_of("node"));
}

/* A prefab's entries own the counts of all its names, and an entry's name those of its children's.
 */
static size_t *name_count(import *run, const void *owner, pfi_text name) {
    return import_intern(run, owner, name, sizeof(size_t));
}

static pfi_text digest_id(import *run, const scene_builder *scene, const placement *one) {
    uint64_t digest = import_digest(IMPORT_DIGEST_START, one->name, 0xFF);
    if (one->name.length == 0 || *name_count(run, &scene->prefab->entries, one->name) > 1) {
        const import_entry *parent = one->entry->parent;
        if (parent != scene->root)
            digest = import_digest(digest, parent->id, 0xFF);
        size_t earlier = (*name_count(run, &parent->name, one->name))++;
        digest = import_digest(digest, import_print(run, "%zu", earlier), 0xFF);
    }
    for (pfi_text stem = stem_of(run, one->name);; digest = import_digest(digest, stem, 0xFF)) {
        pfi_text id = import_print(run, "%s-%08" PRIx32, stem.data, import_short_digest(digest));
        if (import_mark(run, &scene->root->id, id))
            return id;
    }
}

/* Ids are made from names, since an export may number the nodes anew. */
static void assign_ids(import *run, const scene_builder *scene) {
    const placement *placed = scene->placed.items;
    import_mark(run, &scene->root->id, scene->root->id);
    /* Names that are ids as they stand go first, so that no made-up id takes one. */
    for (size_t i = 0; i < scene->placed.count; i++) {
        pfi_text name = placed[i].name, stem = stem_of(run, name);
        if (pfi_text_equal(stem, name) && *name_count(run, &scene->prefab->entries, name) == 1 &&
            import_mark(run, &scene->root->id, stem))
            placed[i].entry->id = stem;
    }
    for (size_t i = 0; i < scene->placed.count; i++)
        if (!placed[i].entry->id.data)
            placed[i].entry->id = digest_id(run, scene, &placed[i]);
}

static scene_builder start_scene(gltf_document *document, pfi_text suffix) {
    import *run = document->run;
    scene_builder scene = {.document = document,
                           .prefab = import_add_prefab(run, document->file, suffix)};
    scene.root = import_add_entry(run, scene.prefab, NULL);
    scene.root->id = pfi_text_of(ROOT_ID);
    import_transform_of(run, scene.root);
    return scene;
}

static void place_node(scene_builder *scene, size_t index, import_entry *parent) {
    gltf_document *document = scene->document;
    import *run = document->run;
    gltf_value node = gltf_element(&document->arrays[GLTF_NODES], index);
    placement one = {index, gltf_text(document, &node, "name"),
                     import_add_entry(run, scene->prefab, parent)};
    if (one.name.length > 0)
        one.entry->name = import_copy(run, one.name);
    ++*name_count(run, &scene->prefab->entries, one.name);
    document->nodes[index].prefab = scene->prefab;
    document->nodes[index].entry = one.entry;
    IMPORT_PUSH(run, &scene->placed, one);
}

static void place_list(scene_builder *scene, const gltf_value *owner, const char *key,
                       import_entry *parent) {
    gltf_document *document = scene->document;
    gltf_value list = gltf_typed(document, owner, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(list.json) && !document->failed; i++) {
        gltf_value place = gltf_element(&list, i);
        size_t index = gltf_index(document, place, GLTF_NODES);
        if (index == GLTF_NONE)
            return;
        if (document->nodes[index].prefab == scene->prefab)
            gltf_fail(document, &place, "node %zu is already one of the scene's root nodes",
                      index);
        else
            place_node(scene, index, parent);
    }
}

/* Adds all that is below the nodes placed so far. Components come last, as they use the ids. */
static void finish_scene(scene_builder *scene) {
    gltf_document *document = scene->document;
    for (size_t i = 0; i < scene->placed.count; i++) {
        gltf_value node = gltf_element(&document->arrays[GLTF_NODES], scene->placed.items[i].node);
        place_list(scene, &node, "children", scene->placed.items[i].entry);
    }
    assign_ids(document->run, scene);
    for (size_t i = 0; i < scene->placed.count && !document->failed; i++) {
        gltf_add_node_components(document, scene->placed.items[i].node);
        if (document->run->allocated > document->most_allocated)
            gltf_fail(document, &document->arrays[GLTF_NODES],
                      "they repeat too much of the file, through shared assets or many scenes");
    }
}

static void convert_scene(gltf_document *document, size_t index, bool is_default) {
    import *run = document->run;
    gltf_value source = gltf_element(&document->arrays[GLTF_SCENES], index);
    pfi_text name = gltf_text(document, &source, "name");
    pfi_text suffix = {0};
    if (!is_default)
        suffix = name.length > 0 ? name : import_print(run, "scene-%zu", index);
    scene_builder scene = start_scene(document, suffix);
    if (name.length > 0)
        import_set_text(run, scene.root, "Scene", "name", name);
    gltf_add_extras(document, scene.root, &source);
    place_list(&scene, &source, "nodes", scene.root);
    finish_scene(&scene);
}

/* They are the file's own prefab if it has no scene. */
static void convert_loose_nodes(gltf_document *document) {
    scene_builder scene = {0};
    if (count_of(document, GLTF_SCENES) == 0)
        scene = start_scene(document, (pfi_text){0});
    for (size_t i = 0; i < count_of(document, GLTF_NODES); i++) {
        if (document->nodes[i].parent != GLTF_NONE || document->nodes[i].prefab)
            continue;
        if (!scene.prefab)
            scene = start_scene(document, pfi_text_of("loose-nodes"));
        place_node(&scene, i, scene.root);
    }
    if (scene.prefab)
        finish_scene(&scene);
}

static void leave_out_extension(const gltf_document *document, const char *name) {
    if (!name || strcmp(name, GLTF_LIGHTS) == 0 ||
        !import_mark(document->run, document->file, pfi_text_of(name)))
        return;
    pfi_text what = import_print(
        document->run, "uses of the glTF extension %.*s, one a file: there is no component for it",
        PFI_SHOW(pfi_text_of(name)));
    import_left_out(document->run, what.data, 1);
}

static void note_extensions(const gltf_document *document, const json_t *holder) {
    json_t *extensions = json_object_get(holder, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at))
        leave_out_extension(document, json_object_iter_key(at));
}

/* Those that the file declares, and those that it uses without saying so. */
static void count_extensions(const gltf_document *document) {
    const json_t *declared = json_object_get(document->top.json, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(declared); i++)
        leave_out_extension(document, json_string_value(json_array_get(declared, i)));
    note_extensions(document, document->top.json);
    for (size_t array = 0; array < GLTF_ARRAY_COUNT; array++)
        for (size_t i = 0; i < json_array_size(document->arrays[array].json); i++)
            note_extensions(document, json_array_get(document->arrays[array].json, i));
}

static void count_left_out(const gltf_document *document) {
    static const struct {
        const char *key, *what_and_why;
    } lists[] = {
        {"animations", "glTF animations: there is no component for them"},
        {"materials", "glTF materials: a Mesh only names them"},
        {"textures", "glTF textures: there is no component for them"},
        {"images", "glTF images: there is no component for them"},
        {"buffers", "glTF buffers: vertices, bind poses and keyframes stay in their files"},
    };
    const json_t *top = document->top.json;
    for (size_t i = 0; i < PFI_COUNT_OF(lists); i++)
        import_left_out(document->run, lists[i].what_and_why,
                        json_array_size(json_object_get(top, lists[i].key)));
    size_t unused = 0;
    for (size_t array = GLTF_MESHES; array <= GLTF_SKINS; array++)
        for (size_t i = 0; i < json_array_size(document->arrays[array].json); i++)
            unused += !document->used[array][i];
    import_left_out(document->run, "glTF meshes, cameras, lights and skins: no node uses them",
                    unused);
    const json_t *asset = json_object_get(top, "asset");
    import_left_out(document->run,
                    "glTF files' own extras and copyright notes: no object holds them",
                    (size_t)(json_object_get(top, "extras") != NULL) +
                        (size_t)(json_object_get(asset, "extras") != NULL) +
                        (size_t)(json_object_get(asset, "copyright") != NULL));
    count_extensions(document);
}

static void convert_scenes(gltf_document *document) {
    size_t count = count_of(document, GLTF_SCENES);
    size_t first = 0;
    if (count > 0 && gltf_member(&document->top, "scene").json)
        first = gltf_index(document, gltf_member(&document->top, "scene"), GLTF_SCENES);
    if (first < count)
        convert_scene(document, first, true);
    for (size_t i = 0; i < count && !document->failed; i++)
        if (i != first)
            convert_scene(document, i, false);
    if (!document->failed)
        convert_loose_nodes(document);
}

static bool convert(import *run, const import_file *file) {
    size_t size;
    gltf_document document = {.run = run, .file = file, .top.json = gltf_read(run, file, &size)};
    document.most_allocated = run->allocated + BASE_ALLOWANCE + (BYTE_ALLOWANCE * (uint64_t)size);
    if (!document.top.json)
        return false;
    if (check_version(&document) && find_arrays(&document) && find_parents(&document) &&
        check_cycles(&document))
        convert_scenes(&document);
    if (!document.failed)
        count_left_out(&document);
    json_decref(document.top.json);
    return !document.failed;
}

static const char *const extensions[] = {".gltf", ".glb", NULL};

const import_format import_gltf = {.extensions = extensions, .convert = convert};
