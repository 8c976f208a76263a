/* Making each prefab's model once, after those of its sources: its objects and components. */
#include "import/unity/unity.h"

#include <inttypes.h>

#define MAX_OBJECTS 1000000
#define MAX_DOCUMENTS 10000000
/* The fileID of the class in a script's own file; a library has others. */
#define SCRIPT_CLASS 11500000
/* Since 2019.1 the root of every model has these. */
#define MODEL_ROOT_OBJECT 919132149155446097U
#define MODEL_ROOT_TRANSFORM ((uint64_t)-8679921383154817045)

/* Unity 2018.3 renamed several properties. */
static unity_pointer pointer_under(const unity_document *document, const char *key,
                                   const char *former) {
    const pfi_yaml *node = unity_get(document->body, key);
    return unity_pointer_of(node ? node : unity_get(document->body, former));
}

static bool is_class(const unity_document *document, const char *name) {
    return pfi_text_is(document->class_name, name);
}

static bool is_transform(const unity_document *document) {
    return is_class(document, "Transform") || is_class(document, "RectTransform");
}

/* Before 2018.3 every file has a Prefab document with no source, which only describes the file. */
static void find_instances(unity_project *project, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next) {
        if (!is_class(document, "PrefabInstance") && !is_class(document, "Prefab"))
            continue;
        document->used = true;
        pfi_text guid = pointer_under(document, "m_SourcePrefab", "m_ParentPrefab").guid;
        if (document->stripped || (guid.length == 0 && is_class(document, "Prefab")))
            continue;
        document->instance = import_allocate(project->job, 1, sizeof *document->instance);
        *document->instance =
            (unity_instance){.document = document,
                             .owner = prefab,
                             .guid = guid,
                             .changes = unity_get(document->body, "m_Modification")};
        unity_push(project, &prefab->instances, document->instance);
    }
}

static unity_object *new_object(unity_project *project, unity_prefab *prefab,
                                unity_document *document) {
    /* A variant shares its ids with its bases, but a fileID is unique only in its file. */
    size_t namesakes = 0;
    for (const unity_instance *base = prefab->base; base && base->source;
         base = base->source->base)
        namesakes += unity_document_of(project, base->source, document->id) != NULL;
    unity_object *object = import_allocate(project->job, 1, sizeof *object);
    int64_t id = (int64_t)document->id;
    object->id = namesakes ? import_format_text(project->job, "%" PRId64 "_%zu", id, namesakes + 1)
                           : import_format_text(project->job, "%" PRId64, id);
    object->path = import_format_text(project->job, "$%s", object->id.data);
    object->document = document;
    object->index = -1;
    document->used = true;
    return object;
}

static unity_item *add_item(unity_project *project, unity_prefab *prefab, uint64_t id,
                            unity_item item) {
    unity_item *kept = import_allocate(project->job, 1, sizeof *kept);
    *kept = item;
    unity_store(project, &project->items, (unity_key){prefab, id, {0}}, kept);
    return kept;
}

/* Unity always records the name and the place of an instance's root, which tells it from the rest.
 */
static uint64_t guess_root(const unity_instance *instance, uint64_t usual,
                           const char *const *properties) {
    const pfi_yaml *list = unity_get(instance->changes, "m_Modifications");
    for (size_t i = 0; i < unity_length(list); i++)
        if (unity_pointer_of(unity_get(list->items[i], "target")).id == usual)
            return usual;
    for (; *properties; properties++)
        for (size_t i = 0; i < unity_length(list); i++)
            if (pfi_text_is(unity_text(unity_get(list->items[i], "propertyPath")), *properties))
                return unity_pointer_of(unity_get(list->items[i], "target")).id;
    return usual;
}

static void index_modification(unity_project *project, const unity_instance *instance,
                               const pfi_yaml *modification) {
    unity_key key = {instance, unity_pointer_of(unity_get(modification, "target")).id,
                     unity_text(unity_get(modification, "propertyPath"))};
    if (key.name.length > UNITY_MAX_PATH)
        return;
    if (unity_get(modification, "value"))
        unity_store(project, &project->modifications, key, pfi_yaml_find(modification, "value"));
    while (key.name.length > 0)
        if (key.name.data[--key.name.length] == '.')
            unity_store(project, &project->passages, key, project);
}

static void add_instance(unity_project *project, unity_instance *instance) {
    unity_object *root = instance->root = new_object(project, instance->owner, instance->document);
    root->instance = instance;
    const pfi_yaml *list = unity_get(instance->changes, "m_Modifications");
    for (size_t i = 0; i < unity_length(list); i++)
        index_modification(project, instance, list->items[i]);
    if (instance->source) {
        root->inner = instance->source->root;
        return;
    }
    instance->root_object =
        guess_root(instance, MODEL_ROOT_OBJECT, (const char *const[]){"m_Name", NULL});
    instance->root_transform =
        guess_root(instance, MODEL_ROOT_TRANSFORM,
                   (const char *const[]){"m_RootOrder", "m_LocalEulerAnglesHint.x",
                                         "m_LocalPosition.x", NULL});
}

static unity_instance *instance_of_stripped(const unity_project *project,
                                            const unity_prefab *prefab,
                                            const unity_document *document) {
    const unity_document *owner = unity_document_of(
        project, prefab, pointer_under(document, "m_PrefabInstance", "m_PrefabInternal").id);
    return owner ? owner->instance : NULL;
}

static uint64_t source_id_of(const unity_document *stripped) {
    return pointer_under(stripped, "m_CorrespondingSourceObject", "m_PrefabParentObject").id;
}

/* A stripped transform among an object's children is the root of its instance: no guess is needed.
 */
static void find_listed_roots(unity_project *project, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next) {
        const pfi_yaml *children = unity_get(document->body, "m_Children");
        for (size_t i = 0; i < unity_length(children); i++) {
            const unity_document *child =
                unity_document_of(project, prefab, unity_pointer_of(children->items[i]).id);
            unity_instance *instance =
                child && child->stripped ? instance_of_stripped(project, prefab, child) : NULL;
            if (instance && is_transform(document))
                instance->root_transform = source_id_of(child);
        }
    }
}

static unity_object *placeholder_in(unity_project *project, unity_instance *instance) {
    return instance->source ? unity_inherit(project, instance,
                                            placeholder_in(project, instance->source->incomplete))
                            : instance->root;
}

/* Unity writes one only for what exists, so if it is not found it lies in something absent. */
static void add_stripped(unity_project *project, unity_prefab *prefab, unity_document *document) {
    unity_instance *instance = instance_of_stripped(project, prefab, document);
    document->used = true;
    if (!instance)
        return;
    unity_item *item = unity_resolve_in(project, instance, source_id_of(document));
    if (item)
        unity_store(project, &project->items, (unity_key){prefab, document->id, {0}}, item);
    else if (instance->source->placeholders == 1)
        add_item(project, prefab, document->id,
                 (unity_item){.role = UNITY_ABSENT,
                              .object = placeholder_in(project, instance),
                              .type = pfi_text_of("MissingPrefab")});
    else /* what hangs from it is then kept on the instance's root */
        add_item(project, prefab, document->id,
                 (unity_item){.role = UNITY_ABSENT, .object = instance->root});
}

static pfi_text family_of(unity_project *project, const unity_document *document) {
    unity_pointer script = unity_pointer_of(unity_get(document->body, "m_Script"));
    if (!is_class(document, "MonoBehaviour") || script.guid.length == 0)
        return document->class_name;
    pfi_text name = unity_asset_stem(project, script.guid);
    static const char *const reserved[] = {"Transform", "RectTransform", "GameObject",
                                           "MissingPrefab", "PrefabModifications"};
    bool prefixed = !unity_asset_of(project, script.guid);
    for (size_t i = 0; i < PFI_COUNT_OF(reserved); i++)
        prefixed |= pfi_text_is(name, reserved[i]);
    name = import_format_text(project->job, "%s%.*s", prefixed ? "Script_" : "", PFI_SHOW(name));
    return script.id == SCRIPT_CLASS
               ? name
               : import_format_text(project->job, "%s_%" PRIu32, name.data, (uint32_t)script.id);
}

static void add_component(unity_project *project, unity_prefab *prefab, unity_document *document,
                          const unity_item *owner) {
    if (!document || document->used)
        return;
    if (!owner)
        owner = unity_resolve(project, prefab,
                              unity_pointer_of(unity_get(document->body, "m_GameObject")).id);
    if (!owner || is_class(document, "GameObject"))
        return;
    unity_object *object = owner->object;
    unity_item item = {.role = UNITY_COMPONENT, .object = object, .document = document};
    item.family = family_of(project, document);
    if (is_transform(document)) {
        if (object->transform || object->instance)
            return;
        item.role = UNITY_TRANSFORM;
        object->transform = document;
    }
    if (owner->role == UNITY_ABSENT && owner->type.length == 0)
        import_warn(project->job, unity_place(prefab, document, NULL),
                    "the object of this %.*s is not found, so it goes on the instance's root",
                    PFI_SHOW(item.family));
    item.type = unity_claim_type(project, object, item.family);
    document->used = true;
    unity_push(project, &object->components, add_item(project, prefab, document->id, item));
}

/* An element of m_Component is {component: pointer}, or before 5.5 {CLASS: pointer}. */
static void add_listed_components(unity_project *project, unity_prefab *prefab,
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
        unity_document *component =
            unity_document_of(project, prefab, unity_pointer_of(pointer).id);
        if (!component)
            import_warn(project->job, unity_place(prefab, document, element),
                        "this component is not in the file");
        add_component(project, prefab, component,
                      own ? unity_resolve(project, prefab, document->id) : NULL);
    }
}

static void add_components(unity_project *project, unity_prefab *prefab) {
    for (unity_document *document = prefab->documents; document; document = document->next)
        add_listed_components(project, prefab, document);
    for (unity_document *document = prefab->documents; document; document = document->next) {
        add_component(project, prefab, document, NULL);
        if (document->used)
            continue;
        import_warn(project->job, unity_place(prefab, document, NULL),
                    "this %.*s belongs to no object, and is left out",
                    PFI_SHOW(document->class_name));
        import_left_out(project->job, "embedded assets and components: they belong to no object",
                        1);
    }
}

/* It comes before the file's other objects, whose ids and paths depend on it. */
static void find_base(unity_prefab *prefab) {
    for (const unity_document *document = prefab->documents; document; document = document->next) {
        const pfi_yaml *father = unity_get(document->body, "m_Father");
        if (father && unity_pointer_of(father).id == 0 && is_transform(document))
            return;
    }
    for (size_t i = 0; i < prefab->instances.count && !prefab->base; i++) {
        unity_instance *instance = prefab->instances.items[i];
        if (unity_pointer_of(unity_get(instance->changes, "m_TransformParent")).id == 0)
            prefab->base = instance;
    }
}

static bool within_limits(unity_project *project, unity_prefab *prefab) {
    for (const unity_document *document = prefab->documents; document; document = document->next)
        prefab->all_objects += is_class(document, "GameObject") && !document->stripped;
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        const unity_prefab *source = instance->source;
        pfi_place place = unity_place(prefab, instance->document, NULL);
        prefab->placeholders += source ? source->placeholders : 1;
        if (!source || source->placeholders > 0)
            prefab->incomplete = instance;
        if (!source)
            continue;
        prefab->all_objects += source->all_objects;
        prefab->all_documents += source->all_documents;
        if (source->levels >= prefab->levels)
            prefab->levels = source->levels + 1;
        if (prefab->levels > UNITY_MAX_LEVELS)
            return unity_fail(project, prefab, place,
                              "prefabs nest deeper than the limit of %d levels", UNITY_MAX_LEVELS);
        if (prefab->all_objects > MAX_OBJECTS || prefab->all_documents > MAX_DOCUMENTS)
            return unity_fail(project, prefab, place,
                              "nesting passes the limit of %d objects or %d documents",
                              MAX_OBJECTS, MAX_DOCUMENTS);
    }
    return true;
}

static void build(unity_project *project, unity_prefab *prefab) {
    if (!within_limits(project, prefab))
        return;
    find_base(prefab);
    for (unity_document *document = prefab->documents; document; document = document->next) {
        if (document->instance) {
            add_instance(project, document->instance);
        } else if (is_class(document, "GameObject") && !document->stripped) {
            unity_object *object = new_object(project, prefab, document);
            unity_item item = {.role = UNITY_OBJECT, .object = object, .document = document};
            item.type = item.family = document->class_name;
            unity_push(project, &object->components,
                       add_item(project, prefab, document->id, item));
        }
    }
    find_listed_roots(project, prefab);
    for (unity_document *document = prefab->documents; document; document = document->next)
        if (document->stripped)
            add_stripped(project, prefab, document);
    add_components(project, prefab);
    if (unity_arrange(project, prefab))
        prefab->state = UNITY_READY;
}

static unity_prefab *prefab_of(unity_project *project, const import_file *file) {
    unity_key key = {.owner = file};
    unity_prefab *prefab = unity_find(&project->prefabs, key);
    if (!prefab) {
        prefab = import_allocate(project->job, 1, sizeof *prefab);
        prefab->file = file;
        unity_store(project, &project->prefabs, key, prefab);
    }
    return prefab;
}

/* Gives the next source that has to be loaded first, if any. */
static unity_prefab *link_sources(unity_project *project, unity_prefab *prefab) {
    for (; prefab->sources_loaded < prefab->instances.count; prefab->sources_loaded++) {
        unity_instance *instance = prefab->instances.items[prefab->sources_loaded];
        const import_file *file = unity_file_of(project, instance->guid);
        unity_prefab *source = file ? prefab_of(project, file) : NULL;
        if (source && source->state == UNITY_UNREAD)
            return source;
        if (source && source->state == UNITY_WAITING) {
            unity_fail(project, prefab, unity_place(prefab, instance->document, NULL),
                       "the prefab contains itself, through this instance of '%s'",
                       file->relative);
            break;
        }
        if (source && source->state == UNITY_READY)
            instance->source = source;
    }
    return NULL;
}

unity_prefab *unity_load(unity_project *project, const import_file *file) {
    unity_prefab *wanted = prefab_of(project, file);
    unity_list stack = {0};
    unity_push(project, &stack, wanted);
    while (stack.count > 0) {
        unity_prefab *prefab = stack.items[stack.count - 1];
        if (prefab->state == UNITY_UNREAD && unity_read(project, prefab))
            find_instances(project, prefab);
        unity_prefab *source =
            prefab->state == UNITY_WAITING ? link_sources(project, prefab) : NULL;
        if (source) {
            unity_push(project, &stack, source);
            continue;
        }
        if (prefab->state == UNITY_WAITING)
            build(project, prefab);
        stack.count--;
    }
    return wanted;
}
