/* Making each prefab's model once, after those of its sources: its objects, their components, and
 * their parents and order. */
#include "import/unity/unity.h"

#include <inttypes.h>

#define MAX_DOCUMENTS 10000000
/* The fileID of the class in a script's own file; a library has others. */
#define SCRIPT_CLASS 11500000

static bool is_class(const unity_document *document, const char *name) {
    return pfi_text_is(document->class_name, name);
}

static bool is_transform(const unity_document *document) {
    return is_class(document, "Transform") || is_class(document, "RectTransform");
}

/* Before 2018.3 every file has a Prefab document with no source, which only describes the file. */
static void find_instances(import *run, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next) {
        if (!is_class(document, "PrefabInstance") && !is_class(document, "Prefab"))
            continue;
        document->used = true;
        pfi_text guid = unity_pointer_under(document, "m_SourcePrefab", "m_ParentPrefab").guid;
        if (document->stripped || (guid.length == 0 && is_class(document, "Prefab")))
            continue;
        document->instance = import_allocate(run, 1, sizeof *document->instance);
        *document->instance =
            (unity_instance){.document = document,
                             .owner = prefab,
                             .guid = guid,
                             .changes = unity_get(document->body, "m_Modification")};
        IMPORT_PUSH(run, &prefab->instances, document->instance);
    }
}

static unity_object *new_object(import *run, unity_document *document) {
    /* A variant shares its ids with its bases, but a fileID is unique only in its file. */
    size_t namesakes = 0;
    for (const unity_instance *base = document->prefab->base; base && base->source;
         base = base->source->base)
        namesakes += unity_document_of(run, base->source, document->id) != NULL;
    unity_object *object = import_allocate(run, 1, sizeof *object);
    int64_t id = (int64_t)document->id;
    object->id = namesakes ? import_print(run, "%" PRId64 "_%zu", id, namesakes + 1)
                           : import_print(run, "%" PRId64, id);
    object->path = import_print(run, "$%s", object->id.data);
    object->document = document;
    object->index = -1;
    document->used = true;
    return object;
}

static unity_item *add_item(import *run, unity_document *document, unity_item item) {
    return document->item = memcpy(import_allocate(run, 1, sizeof item), &item, sizeof item);
}

static void add_modification(import *run, unity_instance *instance, const pfi_yaml *node) {
    unity_modification change = {node, unity_get(node, "value"), unity_id_at(node, "target"),
                                 unity_text_at(node, "propertyPath")};
    IMPORT_PUSH(run, &instance->modifications, change);
    if (change.path.length > UNITY_MAX_PATH)
        return;
    void *target = import_intern(run, &instance->changes, IMPORT_NUMBER_KEY(change.target), 1);
    if (change.value)
        ((unity_property *)import_intern(run, target, change.path, sizeof(unity_property)))
            ->value = change.value;
    for (pfi_text start = change.path; start.length > 0;)
        if (start.data[--start.length] == '.')
            ((unity_property *)import_intern(run, target, start, sizeof(unity_property)))
                ->has_parts = true;
}

static void add_instance(import *run, unity_instance *instance) {
    unity_object *root = instance->root = new_object(run, instance->document);
    root->instance = instance;
    const pfi_yaml *list = unity_get(instance->changes, "m_Modifications");
    for (size_t i = 0; i < unity_length(list); i++)
        add_modification(run, instance, list->items[i]);
    root->inner = instance->source ? instance->source->root : NULL;
}

static unity_object *placeholder_in(import *run, unity_instance *instance) {
    return instance->source
               ? unity_inherit(run, instance, placeholder_in(run, instance->source->incomplete))
               : instance->root;
}

/* Unity writes one only for what exists, so if it is not found it lies in something absent. */
static void add_stripped(import *run, unity_document *document) {
    unity_instance *instance = unity_instance_of_stripped(run, document);
    document->used = true;
    if (!instance)
        return;
    unity_item *item = unity_resolve_in(run, instance, unity_source_id_of(document));
    if (item)
        document->item = item;
    else if (instance->source->placeholders == 1)
        add_item(run, document,
                 (unity_item){.role = UNITY_ABSENT,
                              .object = placeholder_in(run, instance),
                              .type = pfi_text_of("MissingPrefab")});
    else /* what hangs from it is then kept on the instance's root */
        add_item(run, document, (unity_item){.role = UNITY_ABSENT, .object = instance->root});
}

static pfi_text family_of(import *run, const unity_document *document) {
    unity_pointer script = unity_pointer_of(unity_get(document->body, "m_Script"));
    if (!is_class(document, "MonoBehaviour") || script.guid.length == 0)
        return document->class_name;
    pfi_text name = unity_asset_stem(run, script.guid);
    bool prefixed = unity_asset_name(run, script.guid).data == script.guid.data ||
                    IMPORT_IS_AMONG(name, "Transform", "RectTransform", "GameObject",
                                    "MissingPrefab", "PrefabModifications");
    name = import_print(run, "%s%.*s", prefixed ? "Script_" : "", PFI_SHOW(name));
    return script.id == SCRIPT_CLASS
               ? name
               : import_print(run, "%s_%" PRIu32, name.data, (uint32_t)script.id);
}

static void add_component_to(import *run, unity_document *document, unity_object *object,
                             unity_role role) {
    unity_item item = {.role = role, .object = object, .document = document};
    item.family = family_of(run, document);
    item.type = unity_claim_type(run, object, item.family);
    document->used = true;
    IMPORT_PUSH(run, &object->components, add_item(run, document, item));
}

static void add_component(import *run, unity_document *document, const unity_item *owner) {
    if (!document || document->used)
        return;
    if (!owner)
        owner = unity_resolve(run, document->prefab, unity_id_at(document->body, "m_GameObject"));
    if (!owner || is_class(document, "GameObject"))
        return;
    unity_object *object = owner->object;
    if (is_transform(document)) {
        if (object->transform || object->instance)
            return;
        object->transform = document;
    }
    add_component_to(run, document, object,
                     is_transform(document) ? UNITY_TRANSFORM : UNITY_COMPONENT);
    if (owner->role == UNITY_ABSENT && owner->type.length == 0)
        import_warn(run, unity_place(document, NULL),
                    "the object of this %.*s is not found, so it goes on the instance's root",
                    PFI_SHOW(document->item->family));
}

/* An element of m_Component is {component: pointer}, or before 5.5 {CLASS: pointer}. */
static void add_listed_components(import *run, unity_prefab *prefab,
                                  const unity_document *document) {
    bool own = is_class(document, "GameObject") && !document->stripped;
    const pfi_yaml *list = own ? unity_get(document->body, "m_Component")
                           : document->instance
                               ? unity_get(document->instance->changes, "m_AddedComponents")
                               : NULL;
    for (size_t i = 0; i < unity_length(list); i++) {
        const pfi_yaml *element = list->items[i], *pointer = unity_get(element, "addedObject");
        if (own && element->kind == PFI_YAML_MAPPING && element->count == 1)
            pointer = pfi_yaml_value(element, 0);
        unity_document *component = unity_document_of(run, prefab, unity_pointer_of(pointer).id);
        if (!component)
            import_warn(run, unity_place(document, element), "this component is not in the file");
        add_component(run, component, own ? document->item : NULL);
    }
}

static void add_components(import *run, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next)
        add_listed_components(run, prefab, document);
    for (unity_document *document = prefab->documents; document; document = document->next) {
        add_component(run, document, NULL);
        /* A scene's settings are the components of its root. */
        if (prefab->kind == UNITY_SCENE && import_ends_with(document->class_name, "Settings"))
            add_component(run, document, &(unity_item){.object = prefab->root});
        if (document->used)
            continue;
        import_warn(run, unity_place(document, NULL),
                    "this %.*s belongs to no object, and is left out",
                    PFI_SHOW(document->class_name));
        import_left_out(run, "embedded assets and components: they belong to no object", 1);
    }
}

/* It comes before the file's other objects, whose ids and paths depend on it. */
static void find_base(unity_prefab *prefab) {
    if (prefab->kind != UNITY_PREFAB)
        return;
    for (const unity_document *document = prefab->documents; document; document = document->next) {
        const pfi_yaml *father = unity_get(document->body, "m_Father");
        if (father && unity_pointer_of(father).id == 0 && is_transform(document))
            return;
    }
    for (size_t i = 0; i < prefab->instances.count && !prefab->base; i++) {
        unity_instance *instance = prefab->instances.items[i];
        if (unity_id_at(instance->changes, "m_TransformParent") == 0)
            prefab->base = instance;
    }
}

static bool within_limits(import *run, unity_prefab *prefab) {
    for (const unity_document *document = prefab->documents; document; document = document->next)
        prefab->all_objects += is_class(document, "GameObject") && !document->stripped;
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        const unity_prefab *source = instance->source;
        pfi_place place = unity_place(instance->document, NULL);
        prefab->placeholders += source ? source->placeholders : 1;
        if (!source || source->placeholders > 0)
            prefab->incomplete = instance;
        if (!source)
            continue;
        prefab->all_objects += source->all_objects;
        prefab->all_documents += source->all_documents;
        if (source->levels >= prefab->levels)
            prefab->levels = source->levels + 1;
        if (prefab->levels > IMPORT_MAX_LEVELS)
            return unity_fail(run, prefab, place,
                              "prefabs nest deeper than the limit of %d levels",
                              IMPORT_MAX_LEVELS);
        if (prefab->all_objects > IMPORT_MAX_OBJECTS || prefab->all_documents > MAX_DOCUMENTS)
            return unity_fail(run, prefab, place,
                              "nesting passes the limit of %d objects or %d documents",
                              IMPORT_MAX_OBJECTS, MAX_DOCUMENTS);
    }
    return true;
}

static uint64_t parent_id_of(const unity_object *object) {
    if (object->instance)
        return unity_id_at(object->instance->changes, "m_TransformParent");
    return object->transform ? unity_id_at(object->transform->body, "m_Father") : 0;
}

/* Files from before 2022 order added objects by this alone. Where there is a list, it is stale. */
static int64_t root_order_of(import *run, const unity_object *object) {
    if (object->transform)
        return unity_integer(unity_get(object->transform->body, "m_RootOrder"), INT64_MAX);
    for (size_t i = 0; object->instance && i < object->instance->modifications.count; i++) {
        const unity_modification *change = &object->instance->modifications.items[i];
        const unity_item *target = pfi_text_is(change->path, "m_RootOrder")
                                       ? unity_resolve_in(run, object->instance, change->target)
                                       : NULL;
        if (target && target->object == object && target->role == UNITY_TRANSFORM)
            return unity_integer(change->value, INT64_MAX);
    }
    return INT64_MAX;
}

static void adopt(import *run, unity_prefab *prefab, unity_object *object) {
    const unity_item *parent = unity_resolve(run, prefab, parent_id_of(object));
    bool at_top = prefab->kind != UNITY_PREFAB && parent_id_of(object) == 0;
    if (!at_top && (!parent || parent->type.length == 0))
        import_warn(run, unity_place(object->document, NULL),
                    "the parent of this object is not found, so it goes below the %s root",
                    parent ? "instance's" : "prefab's");
    object->parent = parent ? parent->object : prefab->root;
    object->order = root_order_of(run, object);
    IMPORT_PUSH(run, &object->parent->added, object);
}

static void take_listed_order(import *run, unity_prefab *prefab, const unity_object *object) {
    const pfi_yaml *list = object->instance
                               ? unity_get(object->instance->changes, "m_AddedGameObjects")
                           : object->transform ? unity_get(object->transform->body, "m_Children")
                                               : NULL;
    for (size_t i = 0; i < unity_length(list); i++) {
        const pfi_yaml *element = list->items[i];
        const pfi_yaml *pointer = object->instance ? unity_get(element, "addedObject") : element;
        const unity_item *item = unity_resolve(run, prefab, unity_pointer_of(pointer).id);
        /* Only an object that this file places has a document. */
        unity_object *child = item && item->object->document ? item->object : NULL;
        if (!child)
            import_warn(
                run, unity_place(object->instance ? object->document : object->transform, element),
                "this child is not in the file");
        if (!child || (!object->instance && child->parent != object))
            continue;
        child->order = INT64_MIN + (int64_t)i;
        child->index = unity_integer(unity_get(element, "insertIndex"), -1);
    }
}

/* Since 2022 a scene lists its roots: each by its transform, or by its instance. */
static void take_scene_order(import *run, unity_prefab *prefab) {
    const pfi_yaml *list = unity_get(prefab->root->document->body, "m_Roots");
    for (size_t i = 0; i < unity_length(list); i++) {
        const unity_document *listed =
            unity_document_of(run, prefab, unity_pointer_of(list->items[i]).id);
        unity_object *child = !listed            ? NULL
                              : listed->instance ? listed->instance->root
                              : listed->item     ? listed->item->object
                                                 : NULL;
        if (child && child->parent == prefab->root)
            child->order = INT64_MIN + (int64_t)i;
    }
}

static int compare_siblings(const void *first, const void *second) {
    const unity_object *a = *(unity_object *const *)first, *b = *(unity_object *const *)second;
    if (a->index != b->index) /* -1 comes last */
        return (uint64_t)a->index < (uint64_t)b->index ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->document->line - b->document->line;
}

/* Merges the added children with the inherited ones, and notes which of those each goes before. */
const unity_objects *unity_children_of(import *run, unity_object *object) {
    if (object->listed)
        return &object->children;
    object->listed = true;
    const unity_objects *inherited = object->inner ? unity_children_of(run, object->inner) : NULL;
    size_t next = 0;
    for (size_t i = 0; inherited && i < inherited->count; i++) {
        unity_object *sibling = unity_inherit(run, object->instance, inherited->items[i]);
        if (sibling->removed)
            continue;
        for (; next < object->added.count; next++) {
            unity_object *child = object->added.items[next];
            if ((uint64_t)child->index > object->children.count)
                break;
            child->before = sibling;
            IMPORT_PUSH(run, &object->children, child);
        }
        IMPORT_PUSH(run, &object->children, sibling);
    }
    for (; next < object->added.count; next++)
        IMPORT_PUSH(run, &object->children, object->added.items[next]);
    return &object->children;
}

static void order_children(import *run, unity_object *object) {
    IMPORT_SORT(&object->added, compare_siblings);
    if (object->added.count > 0 && object->added.items[0]->index >= 0)
        unity_children_of(run, object);
}

static void mark_removals(import *run, unity_instance *instance, const char *key,
                          unity_role role) {
    const pfi_yaml *list = unity_get(instance->changes, key);
    for (size_t i = 0; instance->source && i < unity_length(list); i++) {
        const unity_item *item =
            unity_resolve_in(run, instance, unity_pointer_of(list->items[i]).id);
        if (item && item->role == role && (role != UNITY_OBJECT || item->object != instance->root))
            unity_mark_removed(run, item);
    }
}

static unity_object *find_root(const unity_prefab *prefab, const unity_objects *objects) {
    if (prefab->base)
        return prefab->base->root;
    unity_object *found = NULL;
    for (size_t i = 0; i < objects->count; i++) {
        unity_object *object = objects->items[i];
        if (parent_id_of(object) == 0 && (!found || (object->transform && !found->transform)))
            found = object;
    }
    return found;
}

/* Walks up from each object, as far as one that an earlier walk has passed. */
static bool check_ancestors(import *run, unity_prefab *prefab, const unity_objects *objects) {
    for (size_t walk = 1; walk <= objects->count; walk++) {
        unity_object *object = objects->items[walk - 1];
        while (object && object->walk == 0) {
            object->walk = walk;
            object = object->document ? object->parent : object->instance->root;
        }
        if (object && object->walk == walk)
            return unity_fail(
                run, prefab,
                unity_place(object->instance ? object->instance->document : object->document,
                            NULL),
                "this object is its own ancestor");
    }
    return true;
}

/* Finds the root among the objects that the file adds, and gives the others their places. */
static bool arrange(import *run, unity_prefab *prefab, unity_objects objects) {
    if (prefab->kind == UNITY_PREFAB)
        prefab->root = find_root(prefab, &objects);
    if (!prefab->root)
        return unity_fail(run, prefab, unity_place(prefab->documents, NULL),
                          prefab->kind == UNITY_PREFAB ? "the prefab has no root object"
                                                       : "the file is not a ScriptableObject");
    for (size_t i = 0; i < objects.count; i++)
        if (objects.items[i] != prefab->root)
            adopt(run, prefab, objects.items[i]);
    if (!check_ancestors(run, prefab, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const unity_object *object = objects.items[i];
        take_listed_order(run, prefab, object);
        if (object->instance) {
            mark_removals(run, object->instance, "m_RemovedGameObjects", UNITY_OBJECT);
            mark_removals(run, object->instance, "m_RemovedComponents", UNITY_COMPONENT);
        }
    }
    if (prefab->kind == UNITY_SCENE) {
        take_scene_order(run, prefab);
        order_children(run, prefab->root);
    }
    for (size_t i = 0; i < objects.count; i++)
        order_children(run, objects.items[i]);
    for (size_t i = 0; i < prefab->inherited.count; i++) {
        unity_object *object = prefab->inherited.items[i];
        order_children(run, object);
        if (object->added.count > 0 || object->components.count > 0)
            IMPORT_PUSH(run, &object->instance->extended, object);
    }
    return true;
}

/* It has no id, and its document is the list of roots or else an empty one. */
static void add_scene_root(import *run, unity_prefab *prefab) {
    unity_document *list = prefab->documents;
    while (list && !is_class(list, "SceneRoots"))
        list = list->next;
    if (!list)
        list = import_allocate(run, 1, sizeof *list);
    list->prefab = prefab;
    list->used = true;
    prefab->root = import_allocate(run, 1, sizeof *prefab->root);
    *prefab->root = (unity_object){.path = pfi_text_of("/"), .document = list};
}

/* The main one is the root, and those that are saved with it are its children. */
static unity_object *add_scriptable_object(import *run, unity_document *document) {
    unity_object *object = new_object(run, document);
    add_component_to(run, document, object, UNITY_COMPONENT);
    if (document->id == UNITY_MAIN_ASSET)
        document->prefab->root = object;
    return object;
}

static void build(import *run, unity_prefab *prefab) {
    if (!within_limits(run, prefab))
        return;
    find_base(prefab);
    if (prefab->kind == UNITY_SCENE)
        add_scene_root(run, prefab);
    unity_objects objects = {0};
    for (unity_document *document = prefab->documents; document; document = document->next) {
        if (document->instance) {
            add_instance(run, document->instance);
            IMPORT_PUSH(run, &objects, document->instance->root);
        } else if (is_class(document, "GameObject") && !document->stripped) {
            unity_object *object = new_object(run, document);
            IMPORT_PUSH(run, &objects, object);
            unity_item item = {.role = UNITY_OBJECT, .object = object, .document = document};
            item.type = item.family = document->class_name;
            IMPORT_PUSH(run, &object->components, add_item(run, document, item));
        } else if (prefab->kind == UNITY_SCRIPTABLE_OBJECT &&
                   is_class(document, "MonoBehaviour") && !document->stripped &&
                   unity_id_at(document->body, "m_GameObject") == 0) {
            IMPORT_PUSH(run, &objects, add_scriptable_object(run, document));
        }
    }
    unity_find_roots(run, prefab);
    for (unity_document *document = prefab->documents; document; document = document->next)
        if (document->stripped)
            add_stripped(run, document);
    add_components(run, prefab);
    if (arrange(run, prefab, objects))
        prefab->state = UNITY_READY;
}

static unity_prefab *prefab_of(import *run, const import_file *file) {
    unity_prefab *prefab = import_intern(run, file, (pfi_text){0}, sizeof *prefab);
    prefab->file = file;
    return prefab;
}

/* Gives the next source that has to be loaded first, if any. */
static unity_prefab *link_sources(import *run, unity_prefab *prefab) {
    for (; prefab->sources_loaded < prefab->instances.count; prefab->sources_loaded++) {
        unity_instance *instance = prefab->instances.items[prefab->sources_loaded];
        const import_file *file = unity_file_of(run, (unity_pointer){.guid = instance->guid});
        unity_prefab *source = file ? prefab_of(run, file) : NULL;
        if (source && source->state == UNITY_UNREAD)
            return source;
        if (source && source->state == UNITY_WAITING) {
            unity_fail(run, prefab, unity_place(instance->document, NULL),
                       "the prefab contains itself, through this instance of '%s'",
                       file->relative);
            break;
        }
        if (source && source->state == UNITY_READY)
            instance->source = source;
    }
    return NULL;
}

unity_prefab *unity_load(import *run, const import_file *file) {
    unity_prefab *wanted = prefab_of(run, file);
    PFI_ARRAY(unity_prefab *) stack = {0};
    IMPORT_PUSH(run, &stack, wanted);
    while (stack.count > 0) {
        unity_prefab *prefab = stack.items[stack.count - 1];
        if (prefab->state == UNITY_UNREAD && unity_read(run, prefab))
            find_instances(run, prefab);
        unity_prefab *source = prefab->state == UNITY_WAITING ? link_sources(run, prefab) : NULL;
        if (source) {
            IMPORT_PUSH(run, &stack, source);
            continue;
        }
        if (prefab->state == UNITY_WAITING)
            build(run, prefab);
        stack.count--;
    }
    return wanted;
}
