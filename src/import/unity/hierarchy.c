/* Giving a prefab's objects their parents and their order, and noting what its instances remove.
 */
#include "import/unity/unity.h"

#include <stdlib.h>

/* The object that a document adds to the file, if any. */
static unity_object *object_of(unity_project *project, unity_prefab *prefab,
                               const unity_document *document) {
    if (document->instance)
        return document->instance->root;
    const unity_item *item = unity_resolve(project, prefab, document->id);
    return item && item->role == UNITY_OBJECT && !document->stripped ? item->object : NULL;
}

static uint64_t parent_id_of(const unity_object *object) {
    if (object->instance)
        return unity_pointer_of(unity_get(object->instance->changes, "m_TransformParent")).id;
    return object->transform ? unity_pointer_of(unity_get(object->transform->body, "m_Father")).id
                             : 0;
}

/* The object of a transform, if this file places it. */
static unity_object *placed_object(unity_project *project, unity_prefab *prefab,
                                   const pfi_yaml *pointer) {
    const unity_item *item = unity_resolve(project, prefab, unity_pointer_of(pointer).id);
    return item && item->object->document ? item->object : NULL;
}

/* Files from before 2022 order added objects by this alone. Where there is a list, it is stale. */
static int64_t root_order_of(unity_project *project, const unity_object *object) {
    if (object->transform)
        return unity_integer(unity_get(object->transform->body, "m_RootOrder"), INT64_MAX);
    const pfi_yaml *list =
        object->instance ? unity_get(object->instance->changes, "m_Modifications") : NULL;
    for (size_t i = 0; i < unity_length(list); i++) {
        if (!pfi_text_is(unity_text(unity_get(list->items[i], "propertyPath")), "m_RootOrder"))
            continue;
        const unity_item *target = unity_resolve_in(
            project, object->instance, unity_pointer_of(unity_get(list->items[i], "target")).id);
        if (target && target->object == object && target->role == UNITY_TRANSFORM)
            return unity_integer(unity_get(list->items[i], "value"), INT64_MAX);
    }
    return INT64_MAX;
}

static void adopt(unity_project *project, unity_prefab *prefab, unity_object *object) {
    const unity_item *parent = unity_resolve(project, prefab, parent_id_of(object));
    if (!parent || parent->type.length == 0)
        import_warn(project->job, unity_place(prefab, object->document, NULL),
                    "the parent of this object is not found, so it goes below the %s root",
                    parent ? "instance's" : "prefab's");
    object->parent = parent ? parent->object : prefab->root;
    object->order = root_order_of(project, object);
    unity_push(project, &object->parent->added, object);
}

static void take_listed_order(unity_project *project, unity_prefab *prefab,
                              const unity_object *object) {
    const pfi_yaml *list = object->instance
                               ? unity_get(object->instance->changes, "m_AddedGameObjects")
                           : object->transform ? unity_get(object->transform->body, "m_Children")
                                               : NULL;
    for (size_t i = 0; i < unity_length(list); i++) {
        const pfi_yaml *element = list->items[i];
        unity_object *child = placed_object(
            project, prefab, object->instance ? unity_get(element, "addedObject") : element);
        if (!child)
            import_warn(project->job,
                        unity_place(prefab,
                                    object->instance ? object->document : object->transform,
                                    element),
                        "this child is not in the file");
        if (!child || (!object->instance && child->parent != object))
            continue;
        child->order = INT64_MIN + (int64_t)i;
        child->index = unity_integer(unity_get(element, "insertIndex"), -1);
    }
}

static int compare_siblings(const void *first, const void *second) {
    const unity_object *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->index != b->index) /* -1 comes last */
        return (uint64_t)a->index < (uint64_t)b->index ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->document->line - b->document->line;
}

/* Merges the added children with the inherited ones, and notes which of those each goes before. */
static const unity_list *children_of(unity_project *project, unity_object *object) {
    if (object->listed)
        return &object->children;
    object->listed = true;
    const unity_list *inherited = object->inner ? children_of(project, object->inner) : NULL;
    size_t next = 0;
    for (size_t i = 0; inherited && i < inherited->count; i++) {
        unity_object *sibling = unity_inherit(project, object->instance, inherited->items[i]);
        if (sibling->removed)
            continue;
        for (; next < object->added.count; next++) {
            unity_object *child = object->added.items[next];
            if ((uint64_t)child->index > object->children.count)
                break;
            child->before = sibling;
            unity_push(project, &object->children, child);
        }
        unity_push(project, &object->children, sibling);
    }
    for (; next < object->added.count; next++)
        unity_push(project, &object->children, object->added.items[next]);
    return &object->children;
}

static void order_children(unity_project *project, unity_object *object) {
    if (object->added.count == 0)
        return;
    qsort((void *)object->added.items, object->added.count, sizeof(void *), compare_siblings);
    if (((const unity_object *)object->added.items[0])->index >= 0)
        children_of(project, object);
}

static void mark_removals(unity_project *project, unity_instance *instance, const char *key,
                          unity_role role) {
    const pfi_yaml *list = unity_get(instance->changes, key);
    for (size_t i = 0; instance->source && i < unity_length(list); i++) {
        const unity_item *item =
            unity_resolve_in(project, instance, unity_pointer_of(list->items[i]).id);
        if (item && item->role == role && (role != UNITY_OBJECT || item->object != instance->root))
            unity_mark_removed(project, item);
    }
}

static unity_object *find_root(const unity_prefab *prefab, const unity_list *objects) {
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
static bool check_ancestors(unity_project *project, unity_prefab *prefab,
                            const unity_list *objects) {
    for (size_t walk = 1; walk <= objects->count; walk++) {
        unity_object *object = objects->items[walk - 1];
        while (object && object->walk == 0) {
            object->walk = walk;
            object = object->document ? object->parent : object->instance->root;
        }
        if (object && object->walk == walk)
            return unity_fail(
                project, prefab,
                unity_place(prefab,
                            object->instance ? object->instance->document : object->document,
                            NULL),
                "this object is its own ancestor");
    }
    return true;
}

bool unity_arrange(unity_project *project, unity_prefab *prefab) {
    unity_list objects = {0};
    for (const unity_document *document = prefab->documents; document; document = document->next) {
        unity_object *object = object_of(project, prefab, document);
        if (object)
            unity_push(project, &objects, object);
    }
    prefab->root = find_root(prefab, &objects);
    if (!prefab->root)
        return unity_fail(project, prefab, unity_place(prefab, prefab->documents, NULL),
                          "the prefab has no root object");
    for (size_t i = 0; i < objects.count; i++)
        if (objects.items[i] != prefab->root)
            adopt(project, prefab, objects.items[i]);
    if (!check_ancestors(project, prefab, &objects))
        return false;
    for (size_t i = 0; i < objects.count; i++) {
        const unity_object *object = objects.items[i];
        take_listed_order(project, prefab, object);
        if (object->instance) {
            mark_removals(project, object->instance, "m_RemovedGameObjects", UNITY_OBJECT);
            mark_removals(project, object->instance, "m_RemovedComponents", UNITY_COMPONENT);
        }
    }
    for (size_t i = 0; i < objects.count; i++)
        order_children(project, objects.items[i]);
    for (size_t i = 0; i < prefab->inherited.count; i++) {
        unity_object *object = prefab->inherited.items[i];
        order_children(project, object);
        if (object->added.count > 0 || object->components.count > 0)
            unity_push(project, &object->instance->extended, object);
    }
    return true;
}
