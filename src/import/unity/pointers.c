/* Finding what a fileID stands for, through any levels of nested prefabs.
 *
 * A file copies nothing from its sources until it is asked: it then keeps its own view of that one
 * object or component. */
#include "import/unity/unity.h"

/* Where a fileID comes from: the file itself, or a fileID in an instance's source. */
typedef struct origin {
    uint64_t id, source_id;
    unity_instance *instance;
} origin;

typedef struct claim {
    size_t last_number; /* given to a component of this family */
    bool taken, removed;
} claim;

unity_document *unity_document_of(const unity_project *project, const unity_prefab *prefab,
                                  uint64_t id) {
    return unity_find(&project->documents, (unity_key){prefab, id, {0}});
}

unity_object *unity_inherit(unity_project *project, unity_instance *instance,
                            unity_object *inner) {
    if (inner == instance->source->root)
        return instance->root;
    unity_key key = {instance, (uintptr_t)inner, {0}};
    unity_object *object = unity_find(&project->objects, key);
    if (object)
        return object;
    object = import_allocate(project->job, 1, sizeof *object);
    *object = (unity_object){.path = inner->path, .instance = instance, .inner = inner};
    if (instance != instance->owner->base)
        object->path =
            import_format_text(project->job, "%s/%s", instance->root->path.data, inner->path.data);
    unity_store(project, &project->objects, key, object);
    unity_push(project, &instance->owner->inherited, object);
    return object;
}

static void add_origin(unity_project *project, unity_prefab *prefab, origin found) {
    if (found.instance)
        found.id = (found.instance->document->id ^ found.source_id) & INT64_MAX;
    unity_key key = {prefab, found.id, {0}};
    if (unity_find(&project->origins, key))
        return;
    origin *kept = import_allocate(project->job, 1, sizeof *kept);
    *kept = found;
    unity_store(project, &project->origins, key, kept);
    unity_push(project, &prefab->ids, kept);
}

/* A file writes out the derived fileIDs that it uses itself, so only a source needs this. */
static void index_ids(unity_project *project, unity_prefab *prefab) {
    if (prefab->indexed)
        return;
    prefab->indexed = true;
    for (const unity_document *document = prefab->documents; document; document = document->next)
        add_origin(project, prefab, (origin){.id = document->id});
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        if (!instance->source) {
            add_origin(project, prefab, (origin){0, instance->root_object, instance});
            add_origin(project, prefab, (origin){0, instance->root_transform, instance});
            continue;
        }
        index_ids(project, instance->source);
        for (size_t at = 0; at < instance->source->ids.count; at++) {
            const origin *inner = instance->source->ids.items[at];
            add_origin(project, prefab, (origin){0, inner->id, instance});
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

unity_item *unity_resolve_in(unity_project *project, unity_instance *instance, uint64_t id) {
    unity_key key = {instance, id, {0}};
    unity_item *item = unity_find(&project->items, key);
    if (item)
        return item;
    const unity_item *inner =
        instance->source ? unity_resolve(project, instance->source, id) : NULL;
    if (instance->source && !inner)
        return NULL;
    item = import_allocate(project->job, 1, sizeof *item);
    *item = inner ? *inner : absent_item(instance, id);
    if (inner)
        item->object = unity_inherit(project, instance, inner->object);
    item->instance = instance;
    item->source_id = id;
    item->inner = inner;
    unity_store(project, &project->items, key, item);
    return item;
}

unity_item *unity_resolve(unity_project *project, unity_prefab *prefab, uint64_t id) {
    unity_key key = {prefab, id, {0}};
    if (id == 0 || unity_document_of(project, prefab, id))
        return unity_find(&project->items, key);
    index_ids(project, prefab);
    const origin *found = unity_find(&project->origins, key);
    return found ? unity_resolve_in(project, found->instance, found->source_id) : NULL;
}

static claim *find_claim(const unity_project *project, const unity_object *object, pfi_text type) {
    return unity_find(&project->components, (unity_key){object, 0, type});
}

static claim *own_claim(unity_project *project, const unity_object *object, pfi_text type) {
    claim *found = find_claim(project, object, type);
    if (!found) {
        found = import_allocate(project->job, 1, sizeof *found);
        unity_store(project, &project->components, (unity_key){object, 0, type}, found);
    }
    return found;
}

/* What this file and all its sources say of the name. */
static claim whole_claim(const unity_project *project, const unity_object *object, pfi_text type) {
    claim whole = {0};
    for (; object; object = object->inner) {
        const claim *found = find_claim(project, object, type);
        if (!found)
            continue;
        whole.taken |= found->taken;
        whole.removed |= found->removed;
        if (found->last_number > whole.last_number)
            whole.last_number = found->last_number;
    }
    return whole;
}

pfi_text unity_claim_type(unity_project *project, unity_object *object, pfi_text family) {
    size_t number = whole_claim(project, object, family).last_number;
    pfi_text type = family;
    do {
        if (++number > 1)
            type = import_format_text(project->job, "%.*s_%zu", PFI_SHOW(family), number);
    } while (whole_claim(project, object, type).taken);
    own_claim(project, object, family)->last_number = number;
    own_claim(project, object, type)->taken = true;
    return type;
}

void unity_mark_removed(unity_project *project, const unity_item *item) {
    if (item->role == UNITY_OBJECT)
        item->object->removed = true;
    else
        own_claim(project, item->object, item->type)->removed = true;
}

bool unity_is_removed(const unity_project *project, const unity_item *item) {
    for (const unity_object *object = item->object; object; object = object->inner)
        if (object->removed)
            return true;
    return whole_claim(project, item->object, item->type).removed;
}
