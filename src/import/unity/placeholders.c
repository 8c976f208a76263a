/* Telling the root of an instance from its other objects, when its model or prefab is absent. */
#include "import/unity/unity.h"

/* Since 2019.1 the root of every model has these. */
#define MODEL_ROOT_OBJECT 919132149155446097U
#define MODEL_ROOT_TRANSFORM ((uint64_t)-8679921383154817045)
/* Before that a fileID was its class's number times this, plus a number for its object. */
#define CLASS_STEP UINT64_C(100000)

static bool has_all(import *run, unity_instance *instance, uint64_t id, const char *const *paths) {
    unity_item item = {.instance = instance, .source_id = id};
    while (*paths && unity_property_of(run, &item, pfi_text_of(*paths)).value)
        paths++;
    return !*paths;
}

/* The one target for which all these are modified; or 0. */
static uint64_t only_target_with(import *run, unity_instance *instance, const char *const *paths) {
    uint64_t found = 0;
    for (size_t i = 0; i < instance->modifications.count; i++) {
        uint64_t id = instance->modifications.items[i].target;
        if (id == found || !has_all(run, instance, id, paths))
            continue;
        if (found)
            return 0;
        found = id;
    }
    return found;
}

static bool is_target(const unity_instance *instance, uint64_t id) {
    for (size_t i = 0; i < instance->modifications.count; i++)
        if (instance->modifications.items[i].target == id)
            return true;
    return false;
}

/* Unity records the whole place of a root, changed or not, and of other objects only changes. */
static uint64_t find_transform(import *run, unity_instance *instance) {
    static const char *const place[] = {
        "m_RootOrder",       "m_LocalPosition.x", "m_LocalPosition.y",
        "m_LocalPosition.z", "m_LocalRotation.x", "m_LocalRotation.y",
        "m_LocalRotation.z", "m_LocalRotation.w", NULL};
    if (is_target(instance, MODEL_ROOT_TRANSFORM))
        return MODEL_ROOT_TRANSFORM;
    uint64_t id = only_target_with(run, instance, place);
    id = id ? id : only_target_with(run, instance, place + 1);
    return id ? id : only_target_with(run, instance, (const char *const[]){place[0], NULL});
}

/* It records the root's name too. */
static uint64_t find_object(import *run, unity_instance *instance) {
    uint64_t transform = instance->root_transform;
    if (transform == MODEL_ROOT_TRANSFORM || is_target(instance, MODEL_ROOT_OBJECT))
        return MODEL_ROOT_OBJECT;
    if (transform / CLASS_STEP == 4 && is_target(instance, transform - 3 * CLASS_STEP))
        return transform - 3 * CLASS_STEP;
    return only_target_with(run, instance, (const char *const[]){"m_Name", NULL});
}

/* A stripped transform among an object's children is the root of its instance. */
static void find_listed_roots(import *run, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next) {
        const pfi_yaml *children =
            IMPORT_IS_AMONG(document->class_name, "Transform", "RectTransform")
                ? unity_get(document->body, "m_Children")
                : NULL;
        for (size_t i = 0; i < unity_length(children); i++) {
            const unity_document *child =
                unity_document_of(run, prefab, unity_pointer_of(children->items[i]).id);
            unity_instance *instance =
                child && child->stripped ? unity_instance_of_stripped(run, child) : NULL;
            if (instance)
                instance->root_transform = unity_source_id_of(child);
        }
    }
}

void unity_find_roots(import *run, unity_prefab *prefab) {
    find_listed_roots(run, prefab);
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        if (instance->source)
            continue;
        unity_read_model_root(run, instance);
        if (!instance->root_transform)
            instance->root_transform = find_transform(run, instance);
        if (!instance->root_object)
            instance->root_object = find_object(run, instance);
        if (!instance->root_transform && instance->modifications.count > 0) {
            import_warn(run, unity_place(instance->document, NULL),
                        "nothing tells which object is this instance's root, so it is not placed");
            import_left_out(run, "places of placeholders: their roots cannot be known", 1);
        }
        /* No other asset has these, so they do no harm. */
        if (!instance->root_transform)
            instance->root_transform = MODEL_ROOT_TRANSFORM;
        if (!instance->root_object)
            instance->root_object = MODEL_ROOT_OBJECT;
    }
}
