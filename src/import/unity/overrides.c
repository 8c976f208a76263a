/* An instance's modifications and removals, as overrides. */
#include "import/unity/unity.h"

#include "base/base.h"

#include <inttypes.h>

#define MANAGED "managedReferences"
#define STALE "stale overrides: their targets are gone"
/* A damaged size must not make a store allocate gigabytes. */
#define MAX_LIST_LENGTH 1000000
#define MAX_CREATED_LENGTH 1000

typedef struct changer {
    unity_reader reader;
    import_prefab *output;
    unity_instance *instance;
    import_value *kept; /* the modifications that stay data */
    size_t stale;
    const pfi_yaml *first_stale;
} changer;

/* A property path on its way to becoming a field path. */
typedef struct route {
    const unity_item *target;
    pfi_text whole, rest;
    import_step steps[UNITY_MAX_DEPTH];
    size_t length;
    unity_field *field;
    const pfi_yaml *original; /* what the component's own document has there, if anything */
    const pfi_yaml *sibling;  /* for a list's element, the first that the document has */
    bool resizes;
    bool beyond;  /* the length that a modification gives its list */
    bool creates; /* a managed reference, whose type is the value */
} route;

import_entry *unity_entry_of(import *job, import_prefab *output, unity_object *object) {
    if (!object->entry)
        object->entry =
            import_override(job, output, object->instance->root->entry, object->inner->path);
    return object->entry;
}

static import_entry *entry_of(const changer *state, const unity_item *item) {
    return unity_entry_of(state->reader.project->job, state->output, item->object);
}

static pfi_text take_segment(pfi_text *path) {
    const char *dot = memchr(path->data, '.', path->length);
    pfi_text segment = {path->data, dot ? (size_t)(dot - path->data) : path->length};
    size_t used = segment.length + (dot != NULL);
    *path = (pfi_text){path->data + used, path->length - used};
    return segment;
}

/* What is between the brackets of "name[...]"; or absent. */
static pfi_text subscript(pfi_text segment, const char *name) {
    size_t length = strlen(name);
    if (segment.length < length + 3 || memcmp(segment.data, name, length) != 0 ||
        segment.data[length] != '[' || segment.data[segment.length - 1] != ']')
        return (pfi_text){0};
    return (pfi_text){segment.data + length + 1, segment.length - length - 2};
}

/* Through the table, since a search of a large mapping for each modification is quadratic. */
static const pfi_yaml *member(unity_project *project, const pfi_yaml *mapping, pfi_text name) {
    if (!mapping || mapping->kind != PFI_YAML_MAPPING)
        return NULL;
    unity_key indexed = {mapping, 1, {0}};
    if (!unity_find(&project->members, indexed)) {
        unity_store(project, &project->members, indexed, project);
        for (size_t pair = 0; pair < mapping->count; pair++)
            unity_store(project, &project->members,
                        (unity_key){mapping, 0, pfi_yaml_key(mapping, pair)->text},
                        pfi_yaml_value(mapping, pair));
    }
    return unity_find(&project->members, (unity_key){mapping, 0, name});
}

/* The data of a managed reference in the component's own document, if it is there. */
static const pfi_yaml *managed_data(unity_project *project, const unity_item *target,
                                    pfi_text id) {
    const pfi_yaml *all = member(project, target->document ? target->document->body : NULL,
                                 pfi_text_of("references"));
    const pfi_yaml *list = member(project, all, pfi_text_of("RefIds"));
    if (!list) {
        pfi_text key = import_format_text(project->job, "%08" PRIX64,
                                          (uint64_t)unity_integer(&(pfi_yaml){.text = id}, -1));
        return unity_get(member(project, all, key), "data");
    }
    unity_key indexed = {list, 1, {0}};
    if (!unity_find(&project->members, indexed)) {
        unity_store(project, &project->members, indexed, project);
        for (size_t i = 0; i < unity_length(list); i++)
            unity_store(project, &project->members,
                        (unity_key){list, 0, unity_text(unity_get(list->items[i], "rid"))},
                        list->items[i]);
    }
    return unity_get(unity_find(&project->members, (unity_key){list, 0, id}), "data");
}

/* Starts again at a managed reference: at its data, if the path goes on. */
static void enter_managed(unity_project *project, route *way, pfi_text id) {
    way->steps[0] = (import_step){.name = pfi_text_of(MANAGED)};
    way->steps[1] = (import_step){.name = id};
    way->steps[2] = (import_step){.name = pfi_text_of("data")};
    way->creates = way->rest.length == 0;
    way->length = way->creates ? 2 : 3;
    way->field = unity_field_of(project, unity_field_of(project, NULL, way->target->family),
                                pfi_text_of(MANAGED));
    const pfi_yaml *data = managed_data(project, way->target, id);
    way->original = data && data->kind == PFI_YAML_MAPPING ? data : NULL;
}

/* What the outermost modification of this path sets, if any. */
static const pfi_yaml *modified(const unity_project *project, const unity_item *item,
                                pfi_text path) {
    const pfi_yaml *value = NULL;
    for (; item && item->instance && !value; item = item->inner)
        value = unity_find(&project->modifications,
                           (unity_key){item->instance, item->source_id, path});
    return value;
}

/* "Assembly Namespace.Class". */
static bool may_name_class(const pfi_yaml *value) {
    return value && strchr(value->text.data, ' ');
}

/* Before 2021 a modification makes a managed reference by setting a field to a class, and gives
 * it no id. This one is the same for all that lead through the field, and above Unity's own. */
static int64_t invented_id(pfi_text path) {
    uint32_t digest = import_short_digest(import_digest(IMPORT_DIGEST_START, path, 0));
    return (digest >> 2) | (1U << 30);
}

static pfi_text id_text(import *job, int64_t id) {
    return import_format_text(job, "%" PRId64, id);
}

/* Unity 2019 to 2021 lead a path through the field that holds a managed reference. */
static pfi_text managed_id_here(const unity_project *project, const route *way) {
    bool just_entered = way->length == 3 && pfi_text_is(way->steps[0].name, MANAGED);
    if (way->length == 0 || just_entered)
        return (pfi_text){0};
    pfi_text prefix = {way->whole.data, way->whole.length - way->rest.length - 1};
    const pfi_yaml *id = modified(project, way->target, prefix);
    if (may_name_class(id))
        return id_text(project->job, invented_id(prefix));
    pfi_integer number;
    if (!id || !pfi_parse_integer(id->text, &number))
        id = way->original ? unity_managed_id(way->target->document, way->original) : NULL;
    return id ? id->text : (pfi_text){0};
}

/* What follows "Array.". An array of plain numbers is one string of hexadecimal digits, which does
 * not say how wide an element is. */
static bool enter_array(unity_project *project, route *way) {
    const pfi_yaml *list = way->original;
    if (list && list->kind != PFI_YAML_SEQUENCE)
        return false;
    pfi_text segment = take_segment(&way->rest), digits = subscript(segment, "data");
    way->resizes = pfi_text_is(segment, "size");
    if (way->resizes)
        return way->rest.length == 0;
    pfi_integer index;
    if (!digits.data || !pfi_parse_integer(digits, &index) || index.negative ||
        index.magnitude >= MAX_LIST_LENGTH)
        return false;
    pfi_text size = import_format_text(project->job, "%.*ssize",
                                       (int)(segment.data - way->whole.data), way->whole.data);
    way->beyond |=
        (int64_t)index.magnitude >= unity_integer(modified(project, way->target, size), INT64_MAX);
    way->steps[way->length++] = (import_step){.index = (size_t)index.magnitude};
    way->field = unity_field_of(project, way->field, (pfi_text){0});
    way->sibling = way->rest.length == 0 && unity_length(list) > 0 ? list->items[0] : NULL;
    way->original = index.magnitude < unity_length(list) ? list->items[index.magnitude] : NULL;
    return true;
}

static bool follow(unity_project *project, route *way) {
    if (way->whole.length > UNITY_MAX_PATH)
        return false;
    while (way->rest.length > 0) {
        pfi_text id = managed_id_here(project, way);
        if (id.data)
            enter_managed(project, way, id);
        pfi_text segment = take_segment(&way->rest);
        id = subscript(segment, MANAGED);
        if (way->length == UNITY_MAX_DEPTH || segment.length == 0)
            return false;
        if (id.data) {
            enter_managed(project, way, id);
        } else if (way->length > 0 && way->rest.length > 0 && pfi_text_is(segment, "Array")) {
            if (!enter_array(project, way))
                return false;
        } else if ((way->original && way->original->kind != PFI_YAML_MAPPING) ||
                   memchr(segment.data, '[', segment.length)) {
            return false;
        } else {
            way->steps[way->length++] = (import_step){.name = segment};
            way->field = unity_field_of(project, way->field, segment);
            way->original = member(project, way->original, segment);
        }
    }
    return way->length > 0;
}

/* Where a container holds what the step names, which is added if need be; null if it cannot be. */
static import_value *part_of(unity_project *project, import_value *container, import_step step) {
    import *job = project->job;
    import_kind kind = step.name.data ? IMPORT_RECORD : IMPORT_LIST;
    if (container->kind == IMPORT_NULL)
        container->kind = kind;
    if (container->kind != kind)
        return NULL;
    if (kind == IMPORT_LIST)
        return step.index < container->count ? container->items[step.index] : NULL;
    unity_key key = {container, 0, step.name};
    import_value *part = unity_find(&project->members, key);
    if (!part) {
        part = import_new(job, IMPORT_NULL);
        import_put_field(job, container, step.name, part);
        unity_store(project, &project->members, key, part);
    }
    return part;
}

static unity_key creation_key(const route *way) {
    return (unity_key){way->target, 0, way->steps[1].name};
}

/* A store resizes lists before it adds a map's keys. So a managed reference that this instance
 * creates is written as one value, with its modifications in it. */
static bool fill_created(unity_project *project, const route *way, import_value *value) {
    if (way->length <= 3 || !pfi_text_is(way->steps[0].name, MANAGED))
        return false;
    import_value *container = unity_find(&project->members, creation_key(way));
    import_value *part = container;
    for (size_t i = 3; part && i < way->length; i++)
        part = part_of(project, container = part, way->steps[i]);
    /* Unity may write one size twice: by the reference's id, and through the field that holds it.
     */
    if (part && way->resizes && part->kind == IMPORT_LIST && part->count == (size_t)value->integer)
        return true;
    if (!part || part->kind != IMPORT_NULL ||
        (way->resizes && value->integer > MAX_CREATED_LENGTH))
        return false;
    import_step last = way->steps[way->length - 1];
    if (way->resizes) {
        part->kind = IMPORT_LIST;
        while (part->count < (size_t)value->integer)
            import_append(project->job, part, import_new(project->job, IMPORT_NULL));
    } else if (last.name.data) {
        /* The value itself goes in, since what its field holds later may still change it. */
        size_t at = container->count;
        while (container->items[--at] != part) {
        }
        container->items[at] = value;
        unity_store(project, &project->members, (unity_key){container, 0, last.name}, value);
    } else {
        container->items[last.index] = value;
    }
    return true;
}

static void set(const changer *state, const route *way, pfi_text type, import_value *value) {
    import *job = state->reader.project->job;
    if (fill_created(state->reader.project, way, value))
        return;
    import_set_path(job, import_component_of(job, entry_of(state, way->target), type),
                    (import_setting){way->steps, way->length, value, way->resizes});
}

static bool move_transform(const changer *state, route *way, pfi_text field,
                           const pfi_yaml *node) {
    import_value *number = unity_number(state->reader.project->job, node);
    const char *axes = pfi_text_is(field, "rotation") ? "xyzw" : "xyz";
    pfi_text axis = way->steps[1].name;
    if (!number || way->length != 2 || axis.length != 1 || !strchr(axes, axis.data[0]))
        return false;
    way->steps[0].name = field;
    set(state, way, pfi_text_of("Transform"), number);
    return true;
}

/* Whether it sets a field to a new managed reference, or to none, by its class. Text cannot have
 * parts, so it is a class if another modification leads through it. */
static bool sets_class(unity_project *project, const route *way, const pfi_yaml *value) {
    const unity_item *target = way->target;
    if (way->creates || way->resizes || !value ||
        !(may_name_class(value) || pfi_yaml_empty(value)))
        return false;
    if (unity_managed_id(target->document, way->original ? way->original : way->sibling))
        return true;
    unity_key key = {target->instance, target->source_id, way->whole};
    return may_name_class(value) && unity_find(&project->passages, key);
}

static void note_stale(changer *state, const pfi_yaml *node) {
    if (state->stale++ == 0)
        state->first_stale = node;
}

/* False if no override can say it. */
static bool apply(changer *state, const unity_item *target, const pfi_yaml *modification) {
    unity_project *project = state->reader.project;
    import *job = project->job;
    const pfi_yaml *value = unity_get(modification, "value");
    pfi_text path = unity_text(unity_get(modification, "propertyPath"));
    route way = {.target = target,
                 .whole = path,
                 .rest = path,
                 .field = unity_field_of(project, NULL, target->family),
                 .original = target->document ? target->document->body : NULL};
    if (target->role == UNITY_ABSENT || !follow(project, &way))
        return false;
    if (way.beyond) {
        note_stale(state, modification);
        import_left_out(job, STALE, 1);
        return true;
    }
    pfi_text property = way.steps[0].name, type = target->type;
    if (unity_passes_over(job, target, property))
        return true;
    if (target->role == UNITY_TRANSFORM) {
        if (unity_transform_field(property).data)
            return move_transform(state, &way, unity_transform_field(property), value);
        if (pfi_text_is(type, "Transform"))
            return false;
    }
    if (sets_class(project, &way, value)) {
        int64_t id = invented_id(path);
        set(state, &way, type, import_int(job, id));
        enter_managed(project, &way, id_text(job, id));
    } else if (unity_managed_id(target->document, way.original) && !unity_number(job, value)) {
        return false;
    }
    if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_Name")) {
        entry_of(state, target)->name = import_copy(job, unity_text(value));
    } else if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_IsActive")) {
        entry_of(state, target)->activity =
            unity_integer(value, 1) ? IMPORT_ACTIVE : IMPORT_INACTIVE;
    } else if (way.creates) {
        import_value *data = import_new(job, IMPORT_RECORD);
        unity_store(project, &project->members, creation_key(&way), data);
        set(state, &way, type, unity_managed_object(job, unity_text(value), data));
    } else if (way.resizes) {
        int64_t length = unity_integer(value, -1);
        if (length < 0 || length > MAX_LIST_LENGTH)
            return false;
        set(state, &way, type, import_int(job, length));
    } else {
        set(state, &way, type, unity_modified_value(&state->reader, way.field, modification));
    }
    return true;
}

static void keep(changer *state, uint64_t target, pfi_text path, const pfi_yaml *modification) {
    unity_project *project = state->reader.project;
    import *job = project->job;
    const pfi_yaml *reference = unity_get(modification, "objectReference");
    unity_pointer pointer = unity_pointer_of(reference);
    unity_field *fields = unity_field_of(project, NULL, pfi_text_of("PrefabModifications"));
    import_value *record = import_new(job, IMPORT_RECORD);
    import_put_field(job, record, pfi_text_of("target"), import_int(job, (int64_t)target));
    import_put_field(job, record, pfi_text_of("propertyPath"),
                     import_text(job, IMPORT_TEXT, path));
    import_put_field(job, record, pfi_text_of("value"),
                     import_text(job, IMPORT_TEXT, unity_text(unity_get(modification, "value"))));
    if (pointer.id != 0) {
        pfi_text name = pfi_text_of(pointer.guid.length ? "asset" : "objectReference");
        import_put_field(
            job, record, name,
            unity_value(&state->reader, unity_field_of(project, fields, name), reference));
    }
    import_append(job, state->kept, record);
}

static void modify(changer *state, const pfi_yaml *modification) {
    unity_project *project = state->reader.project;
    const unity_prefab *source = state->instance->source;
    uint64_t id = unity_pointer_of(unity_get(modification, "target")).id;
    pfi_text path = unity_text(unity_get(modification, "propertyPath"));
    const unity_item *target = unity_resolve_in(project, state->instance, id);
    bool removed = target && unity_is_removed(project, target);
    bool applied = target && !removed && apply(state, target, modification);
    if (!target || removed)
        note_stale(state, modification);
    else if (!applied && target->role != UNITY_ABSENT && source)
        import_warn(project->job,
                    unity_place(state->reader.prefab, state->reader.document, modification),
                    "the override of '%.*s' fits no field, and is kept in PrefabModifications",
                    PFI_SHOW(path));
    /* A target that is not found may lie inside a placeholder. */
    if (!source || (!applied && !removed && (target || source->placeholders)))
        keep(state, id, path, modification);
    else if (!applied)
        import_left_out(project->job, STALE, 1);
}

static void remove_listed(changer *state, const char *key, unity_role role) {
    unity_project *project = state->reader.project;
    const unity_prefab *source = state->instance->source;
    const pfi_yaml *list = unity_get(state->instance->changes, key);
    for (size_t i = 0; i < unity_length(list); i++) {
        uint64_t id = unity_pointer_of(list->items[i]).id;
        const unity_item *item = source ? unity_resolve_in(project, state->instance, id) : NULL;
        if (item && item->role == role && unity_is_removed(project, item) &&
            !unity_is_removed(project, item->inner)) {
            if (role == UNITY_OBJECT)
                entry_of(state, item)->remove = true;
            else if (!item->object->removed)
                import_remove_component(project->job, entry_of(state, item), item->type);
            continue;
        }
        if (source)
            note_stale(state, list->items[i]);
        if (!source || source->placeholders)
            keep(state, id, pfi_text_of(key), NULL);
        else
            import_left_out(project->job, STALE, 1);
    }
}

/* Each level has a field of its own, so that it does not replace its sources' lists. */
static pfi_text kept_field(import *job, const unity_instance *instance) {
    size_t level = 1;
    for (const unity_object *inner = instance->root->inner; inner; inner = inner->inner)
        level += inner->instance != NULL;
    return level == 1 ? pfi_text_of("modifications")
                      : import_format_text(job, "modifications_%zu", level);
}

void unity_write_changes(unity_project *project, import_prefab *output, unity_instance *instance) {
    import *job = project->job;
    changer state = {.reader = {project, instance->owner, instance->document},
                     .output = output,
                     .instance = instance,
                     .kept = import_new(job, IMPORT_LIST)};
    const pfi_yaml *list = unity_get(instance->changes, "m_Modifications");
    for (size_t i = 0; i < unity_length(list); i++)
        modify(&state, list->items[i]);
    remove_listed(&state, "m_RemovedGameObjects", UNITY_OBJECT);
    remove_listed(&state, "m_RemovedComponents", UNITY_COMPONENT);
    if (state.stale > 0 && instance->source)
        import_warn(
            job, unity_place(instance->owner, instance->document, state.first_stale),
            "this override has no target in '%s' (%zu such in this instance): it is stale%s",
            instance->source->file->relative, state.stale,
            instance->source->placeholders ? ", or lies in an absent prefab or model" : "");
    if (state.kept->count > 0)
        import_set(
            job,
            import_component_of(job, instance->root->entry, pfi_text_of("PrefabModifications")),
            kept_field(job, instance), state.kept);
}
