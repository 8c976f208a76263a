/* An instance's modifications and removals, as overrides. */
#include "import/unity/unity.h"

#include <inttypes.h>

#define MANAGED "managedReferences"
#define STALE "stale overrides: their targets are gone"
/* A damaged size must not make a store allocate gigabytes. */
#define MAX_LIST_LENGTH 1000000
#define MAX_CREATED_LENGTH 1000

typedef struct changer {
    import *run;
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

import_entry *unity_entry_of(import *run, import_prefab *output, unity_object *object) {
    if (!object->entry)
        object->entry =
            import_override(run, output, object->instance->root->entry, object->inner->path);
    return object->entry;
}

static import_entry *entry_of(const changer *state, const unity_item *item) {
    return unity_entry_of(state->run, state->output, item->object);
}

/* What is between the brackets of "name[...]"; or absent. */
static pfi_text subscript(pfi_text segment, const char *name) {
    size_t length = strlen(name);
    if (segment.length < length + 3 || memcmp(segment.data, name, length) != 0 ||
        segment.data[length] != '[' || segment.data[segment.length - 1] != ']')
        return (pfi_text){0};
    return (pfi_text){segment.data + length + 1, segment.length - length - 2};
}

/* Through the index, since a search of a large mapping for each modification is quadratic. */
static const pfi_yaml *member(import *run, const pfi_yaml *mapping, pfi_text name) {
    if (!mapping || mapping->kind != PFI_YAML_MAPPING)
        return NULL;
    size_t pairs = import_mark(run, &mapping->count, (pfi_text){0}) ? mapping->count : 0;
    for (size_t pair = 0; pair < pairs; pair++)
        *import_slot(run, mapping, pfi_yaml_key(mapping, pair)->text) =
            pfi_yaml_value(mapping, pair);
    return import_find(run, mapping, name);
}

/* The data of a managed reference in the component's own document, if it is there. */
static const pfi_yaml *managed_data(import *run, const unity_item *target, pfi_text id) {
    const pfi_yaml *all =
        member(run, target->document ? target->document->body : NULL, pfi_text_of("references"));
    const pfi_yaml *list = member(run, all, pfi_text_of("RefIds"));
    if (!list) {
        pfi_text key =
            import_print(run, "%08" PRIX64, (uint64_t)unity_integer(&(pfi_yaml){.text = id}, -1));
        return unity_get(member(run, all, key), "data");
    }
    size_t length = import_mark(run, &list->count, (pfi_text){0}) ? unity_length(list) : 0;
    for (size_t i = 0; i < length; i++)
        *import_slot(run, list, unity_text_at(list->items[i], "rid")) = list->items[i];
    return unity_get(import_find(run, list, id), "data");
}

/* Starts again at a managed reference: at its data, if the path goes on. */
static void enter_managed(import *run, route *way, pfi_text id) {
    way->steps[0] = (import_step){.name = pfi_text_of(MANAGED)};
    way->steps[1] = (import_step){.name = id};
    way->steps[2] = (import_step){.name = pfi_text_of("data")};
    way->creates = way->rest.length == 0;
    way->length = way->creates ? 2 : 3;
    way->field =
        unity_field_of(run, unity_field_of(run, NULL, way->target->family), pfi_text_of(MANAGED));
    const pfi_yaml *data = managed_data(run, way->target, id);
    way->original = data && data->kind == PFI_YAML_MAPPING ? data : NULL;
}

/* What the outermost modification of this path sets, if any. */
static const pfi_yaml *modified(import *run, const unity_item *item, pfi_text path) {
    const pfi_yaml *value = NULL;
    for (; item && item->instance && !value; item = item->inner)
        value = unity_property_of(run, item, path).value;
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

static pfi_text id_text(import *run, int64_t id) {
    return import_print(run, "%" PRId64, id);
}

/* Unity 2019 to 2021 lead a path through the field that holds a managed reference. */
static pfi_text managed_id_here(import *run, const route *way) {
    bool just_entered = way->length == 3 && pfi_text_is(way->steps[0].name, MANAGED);
    if (way->length == 0 || just_entered)
        return (pfi_text){0};
    pfi_text prefix = {way->whole.data, way->whole.length - way->rest.length - 1};
    const pfi_yaml *id = modified(run, way->target, prefix);
    if (may_name_class(id))
        return id_text(run, invented_id(prefix));
    pfi_integer number;
    if (!id || !pfi_parse_integer(id->text, &number))
        id = way->original ? unity_managed_id(way->target->document, way->original) : NULL;
    return id ? id->text : (pfi_text){0};
}

/* What follows "Array.". An array of plain numbers is one string of hexadecimal digits, which does
 * not say how wide an element is. */
static bool enter_array(import *run, route *way) {
    const pfi_yaml *list = way->original;
    if (list && list->kind != PFI_YAML_SEQUENCE)
        return false;
    pfi_text segment = import_take(&way->rest, '.'), digits = subscript(segment, "data");
    way->resizes = pfi_text_is(segment, "size");
    if (way->resizes)
        return way->rest.length == 0;
    pfi_integer index;
    if (!digits.data || !pfi_parse_integer(digits, &index) || index.negative ||
        index.magnitude >= MAX_LIST_LENGTH)
        return false;
    pfi_text size =
        import_print(run, "%.*ssize", (int)(segment.data - way->whole.data), way->whole.data);
    way->beyond |=
        (int64_t)index.magnitude >= unity_integer(modified(run, way->target, size), INT64_MAX);
    way->steps[way->length++] = (import_step){.index = (size_t)index.magnitude};
    way->field = unity_field_of(run, way->field, (pfi_text){0});
    way->sibling = way->rest.length == 0 && unity_length(list) > 0 ? list->items[0] : NULL;
    way->original = index.magnitude < unity_length(list) ? list->items[index.magnitude] : NULL;
    return true;
}

static bool follow(import *run, route *way) {
    if (way->whole.length > UNITY_MAX_PATH)
        return false;
    while (way->rest.length > 0) {
        pfi_text id = managed_id_here(run, way);
        if (id.data)
            enter_managed(run, way, id);
        pfi_text segment = import_take(&way->rest, '.');
        id = subscript(segment, MANAGED);
        if (way->length == UNITY_MAX_DEPTH || segment.length == 0)
            return false;
        if (id.data) {
            enter_managed(run, way, id);
        } else if (way->length > 0 && way->rest.length > 0 && pfi_text_is(segment, "Array")) {
            if (!enter_array(run, way))
                return false;
        } else if ((way->original && way->original->kind != PFI_YAML_MAPPING) ||
                   memchr(segment.data, '[', segment.length)) {
            return false;
        } else {
            way->steps[way->length++] = (import_step){.name = segment};
            way->field = unity_field_of(run, way->field, segment);
            way->original = member(run, way->original, segment);
        }
    }
    return way->length > 0;
}

/* Where a container holds what the step names, which is added if need be; null if it cannot be. */
static import_value **part_of(import *run, import_value *container, import_step step) {
    import_kind kind = step.name.data ? IMPORT_RECORD : IMPORT_LIST;
    if (container->kind == IMPORT_NULL)
        container->kind = kind;
    if (container->kind != kind)
        return NULL;
    if (kind == IMPORT_LIST)
        return step.index < container->count ? &container->items[step.index] : NULL;
    import_value **part = import_member(run, container, import_text(run, step.name));
    if (!*part)
        *part = import_null(run);
    return part;
}

/* A store resizes lists before it adds a map's keys. So a managed reference that this instance
 * creates is written as one value, with its modifications in it. */
static bool fill_created(import *run, const route *way, import_value *value) {
    if (way->length <= 3 || !pfi_text_is(way->steps[0].name, MANAGED))
        return false;
    import_value *data = import_find(run, way->target, way->steps[1].name),
                 **part = data ? &data : NULL;
    for (size_t i = 3; part && i < way->length; i++)
        part = part_of(run, *part, way->steps[i]);
    /* Unity may write one size twice: by the reference's id, and through the field that holds it.
     */
    if (part && way->resizes && (*part)->kind == IMPORT_LIST &&
        (*part)->count == (size_t)value->integer)
        return true;
    if (!part || (*part)->kind != IMPORT_NULL ||
        (way->resizes && value->integer > MAX_CREATED_LENGTH))
        return false;
    /* The value itself goes in, since what its field holds later may still change it. */
    *part = way->resizes ? import_new(run, IMPORT_LIST) : value;
    while (way->resizes && (*part)->count < (size_t)value->integer)
        IMPORT_PUSH(run, *part, import_null(run));
    return true;
}

static void set(const changer *state, route *way, pfi_text type, import_value *value) {
    import *run = state->run;
    if (fill_created(run, way, value))
        return;
    import_set_path(run, import_component_of(run, entry_of(state, way->target), type),
                    (import_setting){way->steps, way->length, value, way->resizes, 0});
}

static bool move_transform(const changer *state, route *way, pfi_text field,
                           const pfi_yaml *node) {
    import_value *number = unity_number(state->run, node);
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
static bool sets_class(import *run, const route *way, const pfi_yaml *value) {
    const unity_item *target = way->target;
    if (way->creates || way->resizes || !value ||
        !(may_name_class(value) || pfi_yaml_empty(value)))
        return false;
    if (unity_managed_id(target->document, way->original ? way->original : way->sibling))
        return true;
    return may_name_class(value) && unity_property_of(run, target, way->whole).has_parts;
}

static void note_stale(changer *state, const pfi_yaml *node) {
    if (state->stale++ == 0)
        state->first_stale = node;
}

/* False if no override can say it. */
static bool apply(changer *state, const unity_item *target, const unity_modification *change) {
    import *run = state->run;
    const pfi_yaml *value = change->value, *modification = change->node;
    pfi_text path = change->path;
    route way = {.target = target,
                 .whole = path,
                 .rest = path,
                 .field = unity_field_of(run, NULL, target->family),
                 .original = target->document ? target->document->body : NULL};
    if (target->role == UNITY_ABSENT || !follow(run, &way))
        return false;
    if (way.beyond) {
        note_stale(state, modification);
        import_left_out(run, STALE, 1);
        return true;
    }
    pfi_text property = way.steps[0].name, type = target->type;
    if (unity_passes_over(run, target, property))
        return true;
    if (target->role == UNITY_TRANSFORM) {
        if (unity_transform_field(property).data)
            return move_transform(state, &way, unity_transform_field(property), value);
        if (pfi_text_is(type, "Transform"))
            return false;
    }
    if (sets_class(run, &way, value)) {
        int64_t id = invented_id(path);
        set(state, &way, type, import_int(run, id));
        enter_managed(run, &way, id_text(run, id));
    } else if (unity_managed_id(target->document, way.original) && !unity_number(run, value)) {
        return false;
    }
    if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_Name")) {
        entry_of(state, target)->name = import_copy(run, unity_text(value));
    } else if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_IsActive")) {
        entry_of(state, target)->activity =
            unity_integer(value, 1) ? IMPORT_ACTIVE : IMPORT_INACTIVE;
    } else if (way.creates) {
        import_value *data = import_new(run, IMPORT_RECORD);
        *import_slot(run, target, way.steps[1].name) = data;
        set(state, &way, type, unity_managed_object(run, unity_text(value), data));
    } else if (way.resizes) {
        int64_t length = unity_integer(value, -1);
        if (length < 0 || length > MAX_LIST_LENGTH)
            return false;
        set(state, &way, type, import_int(run, length));
    } else {
        set(state, &way, type,
            unity_modified_value(run, state->instance->document, way.field, modification));
    }
    return true;
}

static void keep(changer *state, const unity_modification *change) {
    import *run = state->run;
    const pfi_yaml *reference = unity_get(change->node, "objectReference");
    unity_pointer pointer = unity_pointer_of(reference);
    unity_field *fields = unity_field_of(run, NULL, pfi_text_of("PrefabModifications"));
    import_value *record = import_new(run, IMPORT_RECORD);
    import_put_field(run, record, pfi_text_of("target"), import_int(run, (int64_t)change->target));
    import_put_text(run, record, "propertyPath", change->path);
    import_put_text(run, record, "value", unity_text(change->value));
    if (pointer.id != 0) {
        pfi_text name = pfi_text_of(pointer.guid.length ? "asset" : "objectReference");
        import_put_field(run, record, name,
                         unity_value(run, state->instance->document,
                                     unity_field_of(run, fields, name), reference));
    }
    IMPORT_PUSH(run, state->kept, record);
}

static void modify(changer *state, const unity_modification *change) {
    import *run = state->run;
    const unity_prefab *source = state->instance->source;
    const unity_item *target = unity_resolve_in(run, state->instance, change->target);
    bool removed = target && unity_is_removed(run, target);
    bool applied = target && !removed && apply(state, target, change);
    if (!target || removed)
        note_stale(state, change->node);
    else if (!applied && target->role != UNITY_ABSENT && source)
        import_warn(run, unity_place(state->instance->document, change->node),
                    "the override of '%.*s' fits no field, and is kept in PrefabModifications",
                    PFI_SHOW(change->path));
    /* A target that is not found may lie inside a placeholder. */
    if (!source || (!applied && !removed && (target || source->placeholders)))
        keep(state, change);
    else if (!applied)
        import_left_out(run, STALE, 1);
}

static void remove_listed(changer *state, const char *key, unity_role role) {
    import *run = state->run;
    const unity_prefab *source = state->instance->source;
    const pfi_yaml *list = unity_get(state->instance->changes, key);
    for (size_t i = 0; i < unity_length(list); i++) {
        uint64_t id = unity_pointer_of(list->items[i]).id;
        const unity_item *item = source ? unity_resolve_in(run, state->instance, id) : NULL;
        if (item && item->role == role && unity_is_removed(run, item) &&
            !unity_is_removed(run, item->inner)) {
            if (role == UNITY_OBJECT)
                entry_of(state, item)->remove = true;
            else if (!item->object->removed)
                import_remove_component(run, entry_of(state, item), item->type);
            continue;
        }
        if (source)
            note_stale(state, list->items[i]);
        if (!source || source->placeholders)
            keep(state, &(unity_modification){.target = id, .path = pfi_text_of(key)});
        else
            import_left_out(run, STALE, 1);
    }
}

/* Each level has a field of its own, so that it does not replace its sources' lists. */
static pfi_text kept_field(import *run, const unity_instance *instance) {
    size_t level = 1;
    for (const unity_object *inner = instance->root->inner; inner; inner = inner->inner)
        level += inner->instance != NULL;
    return level == 1 ? pfi_text_of("modifications")
                      : import_print(run, "modifications_%zu", level);
}

void unity_write_changes(import *run, import_prefab *output, unity_instance *instance) {
    changer state = {
        .run = run, .output = output, .instance = instance, .kept = import_new(run, IMPORT_LIST)};
    for (size_t i = 0; i < instance->modifications.count; i++)
        modify(&state, &instance->modifications.items[i]);
    remove_listed(&state, "m_RemovedGameObjects", UNITY_OBJECT);
    remove_listed(&state, "m_RemovedComponents", UNITY_COMPONENT);
    if (state.stale > 0 && instance->source)
        import_warn(
            run, unity_place(instance->document, state.first_stale),
            "this override has no target in '%s' (%zu such in this instance): it is stale%s",
            instance->source->file->relative, state.stale,
            instance->source->placeholders ? ", or lies in an absent prefab or model" : "");
    if (state.kept->count > 0)
        import_set(
            run,
            import_component_of(run, instance->root->entry, pfi_text_of("PrefabModifications")),
            kept_field(run, instance), state.kept);
}
