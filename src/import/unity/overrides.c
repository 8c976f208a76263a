/* An instance's modifications and removals, as overrides. */
#include "import/unity/routes.h"

static const char *const omissions[] = {
    [TARGET_GONE] = "overrides, stale in Unity too: the source no longer has their target",
    [TARGET_REMOVED] = "overrides, stale in Unity too: another override removes their target",
    [PAST_END] = "overrides, stale in Unity too: they lie past the end of their array",
    [MANAGED_GONE] = "overrides, stale in Unity too: their managed reference is gone",
    [UNFIT] = "overrides, kept as data: they fit no field",
    [LENGTH_UNKNOWN] = "overrides, kept as data: no file gives the length of their array",
    [IN_PLACEHOLDER] = "overrides, kept as data: their target is in an absent model or prefab",
    [MAYBE_IN_PLACEHOLDER] =
        "overrides, kept as data: their target is gone, or in an absent model or prefab"};

/* The modifications of one array of no declared type, which are applied together. */
typedef struct array_change {
    route way;
    unity_array array;
    PFI_ARRAY(const unity_modification *) changes;
} array_change;

import_entry *unity_entry_of(import *run, import_prefab *output, unity_object *object) {
    if (!object->entry)
        object->entry =
            import_override(run, output, object->instance->root->entry, object->inner->path);
    return object->entry;
}

static import_entry *entry_of(const changer *state, const unity_item *item) {
    return unity_entry_of(state->run, state->output, item->object);
}

/* A store resizes lists before it adds a map's keys. So a managed reference that this instance
 * creates is written as one value, with its modifications in it. */
static bool fill_created(import *run, const route *way, import_value *value) {
    if (way->length <= 3 || !pfi_text_is(way->steps[0].name, MANAGED))
        return false;
    import_value *data = import_find(run, way->target, way->steps[1].name),
                 **part = data ? &data : NULL;
    for (size_t i = 3; part && i < way->length; i++)
        part = import_part(run, *part, way->steps[i]);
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

/* False if the field's present name has been used for it, and this is a former one. */
static bool note_edit(import *run, const route *way, const import_value *value) {
    edit *made = unity_add_edit(run, way);
    if (way->renamed && made->by_present_name)
        return false;
    made->by_present_name = !way->renamed;
    made->resized |= way->resizes;
    made->length = way->resizes ? (size_t)value->integer : made->length;
    return true;
}

static void set(const changer *state, route *way, pfi_text type, import_value *value) {
    import *run = state->run;
    if (!note_edit(run, way, value) || fill_created(run, way, value))
        return;
    import_set_path(run, import_component_of(run, entry_of(state, way->target), type),
                    (import_setting){way->steps, way->length, value, way->resizes, way->new_from});
}

static bool add_to_array(changer *state, const route *way, const unity_modification *change) {
    import *run = state->run;
    pfi_integer number;
    if (!pfi_parse_integer(unity_text(change->value), &number) ||
        (way->resizes && (number.negative || number.magnitude > MAX_LIST_LENGTH)))
        return false;
    edit *made = unity_add_edit(run, way);
    array_change *all = import_intern(run, made, (pfi_text){0}, sizeof *all);
    if (all->changes.count == 0) {
        all->way = *way;
        all->way.resizes = all->way.renamed = false;
        all->array = (unity_array){.digits = unity_text(way->original), .length = -1};
        for (const unity_item *item = way->target->inner; item && !all->array.width;
             item = item->inner) {
            const edit *found = unity_edit_by(run, item, way);
            if (found && found->array)
                all->array = (unity_array){
                    .digits = found->array->digits, .width = found->array->width, .length = -1};
        }
        IMPORT_PUSH(run, &state->arrays, all);
    }
    IMPORT_PUSH(run, &all->changes, change);
    if (way->resizes) {
        made->resized = true;
        made->length = (size_t)number.magnitude;
        all->array.length = (int64_t)number.magnitude;
    } else {
        IMPORT_PUSH(run, &all->array.elements, (unity_element){way->element, number});
    }
    return true;
}

static bool write_array(const changer *state, array_change *all) {
    import *run = state->run;
    bool certain = false;
    size_t width = unity_repack(run, &all->array, &certain);
    if (!width)
        return false;
    if (!certain) {
        import_warn(run, unity_place(state->instance->document, all->changes.items[0]->node),
                    "no script declares the array of '%.*s', so an element is taken as %zu bytes",
                    PFI_SHOW(all->way.whole), width);
        import_left_out(run, "types of arrays with overrides: no script declares them", 1);
    }
    unity_add_edit(run, &all->way)->array = &all->array;
    set(state, &all->way, all->way.target->type, import_text(run, all->array.digits));
    return true;
}

static bool move_transform(const changer *state, route *way, pfi_text field,
                           const pfi_yaml *node) {
    import_value *number = unity_number(state->run, node);
    const char *axes = pfi_text_is(field, "rotation") ? "xyzw" : "xyz";
    pfi_text axis = way->steps[1].name;
    if (!number || way->length != 2 || axis.length != 1 || !strchr(axes, axis.data[0]))
        return false;
    way->steps[0].name = field;
    way->new_from = 0;
    /* The anchors give these two. */
    const unity_object *inner = way->target->object->inner;
    if (inner && inner->rectangle && pfi_text_is(field, "position") && axis.data[0] != 'z')
        return true;
    set(state, way, pfi_text_of("Transform"), number);
    return true;
}

/* Whether it sets a field to a new managed reference, or to none, by its class. Text cannot have
 * parts, so it is a class if another modification leads through it. */
static bool sets_class(import *run, const route *way, const pfi_yaml *value) {
    const unity_item *target = way->target;
    if (way->creates || way->resizes || !value ||
        !(unity_may_name_class(value) || pfi_yaml_empty(value)))
        return false;
    if (unity_managed_id(target->document, way->original ? way->original : way->sibling))
        return true;
    return unity_may_name_class(value) && unity_property_of(run, target, way->whole).has_parts;
}

/* Whether the route ends at a list or a record, which no one modification sets. */
static bool ends_at_container(const route *way) {
    return way->original && way->original->kind != PFI_YAML_SCALAR &&
           !unity_is_pointer(way->original) &&
           !unity_managed_id(way->target->document, way->original);
}

/* False if no override can say it. */
static bool write_change(changer *state, route *way, const unity_modification *change) {
    import *run = state->run;
    const unity_item *target = way->target;
    const pfi_yaml *value = change->value;
    pfi_text path = change->path, property = way->steps[0].name, type = target->type;
    if (target->role == UNITY_TRANSFORM) {
        if (unity_transform_field(property).data)
            return move_transform(state, way, unity_transform_field(property), value);
        if (pfi_text_is(type, "Transform"))
            return false;
    }
    if (way->packed)
        return add_to_array(state, way, change);
    if (sets_class(run, way, value)) {
        int64_t id = unity_invented_id(path);
        set(state, way, type, import_int(run, id));
        unity_enter_managed(state, way, unity_id_text(run, id));
    } else if (unity_managed_id(target->document, way->original) && !unity_number(run, value)) {
        return false;
    }
    if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_Name")) {
        entry_of(state, target)->name = import_copy(run, unity_text(value));
    } else if (target->role == UNITY_OBJECT && pfi_text_is(path, "m_IsActive")) {
        entry_of(state, target)->activity =
            unity_integer(value, 1) ? IMPORT_ACTIVE : IMPORT_INACTIVE;
    } else if (way->creates) {
        import_value *data = import_new(run, IMPORT_RECORD);
        *import_slot(run, target, way->steps[1].name) = data;
        set(state, way, type, unity_managed_object(run, unity_text(value), data));
    } else if (way->resizes) {
        int64_t length = unity_integer(value, -1);
        if (length < 0 || length > MAX_LIST_LENGTH)
            return false;
        set(state, way, type, import_int(run, length));
    } else if (ends_at_container(way)) {
        return false;
    } else {
        set(state, way, type,
            unity_modified_value(run, state->instance->document, way->field, change->node,
                                 way->original ? way->original : way->sibling));
    }
    return true;
}

static outcome find_fate(const changer *state, const unity_item *target) {
    if (!target)
        return state->instance->source->placeholders ? MAYBE_IN_PLACEHOLDER : TARGET_GONE;
    if (target->role == UNITY_ABSENT)
        return IN_PLACEHOLDER;
    return unity_is_removed(state->run, target) ? TARGET_REMOVED : APPLIED;
}

static outcome apply(changer *state, const unity_modification *change) {
    import *run = state->run;
    const unity_item *target = unity_resolve_in(run, state->instance, change->target);
    outcome fate = find_fate(state, target);
    if (fate || !target)
        return fate;
    route way = {.target = target,
                 .whole = change->path,
                 .rest = change->path,
                 .field = unity_fields_of(run, state->instance->owner, target),
                 .original = target->document ? target->document->body : NULL};
    bool followed = unity_follow(state, &way);
    if (way.fate)
        return way.fate;
    if (followed &&
        (unity_passes_over(run, target, way.steps[0].name) || write_change(state, &way, change)))
        return APPLIED;
    return target->document ? UNFIT : IN_PLACEHOLDER;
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

static void account(changer *state, const unity_modification *change, outcome fate) {
    import *run = state->run;
    if (fate)
        import_left_out(run, omissions[fate], 1);
    if (fate >= UNFIT || !state->instance->source)
        keep(state, change);
    if (fate == UNFIT || fate == LENGTH_UNKNOWN)
        import_warn(run, unity_place(state->instance->document, change->node),
                    "the override of '%.*s' fits no field, and is kept in PrefabModifications",
                    PFI_SHOW(change->path));
    else if (fate && fate != IN_PLACEHOLDER && state->stale++ == 0)
        state->first_stale = change->node;
}

/* What makes a managed reference or sizes a list goes before what lies in it, outermost first. */
static size_t turn_of(const unity_modification *change) {
    pfi_text rest = change->path;
    if (unity_subscript(import_take(&rest, '.'), MANAGED).data && rest.length == 0)
        return 0;
    bool makes =
        import_ends_with(change->path, ".Array.size") || unity_may_name_class(change->value);
    return makes ? change->path.length : SIZE_MAX;
}

static int compare_turns(const void *first, const void *second) {
    const unity_modification *a = *(const unity_modification *const *)first;
    const unity_modification *b = *(const unity_modification *const *)second;
    size_t turns[] = {turn_of(a), turn_of(b)};
    return turns[0] != turns[1] ? (turns[0] < turns[1] ? -1 : 1) : (a > b) - (a < b);
}

static void modify_all(changer *state) {
    import *run = state->run;
    const unity_modification *all = state->instance->modifications.items;
    size_t count = state->instance->modifications.count;
    outcome *fates = import_allocate(run, count, sizeof *fates);
    PFI_ARRAY(const unity_modification *) order = {0};
    for (size_t i = 0; i < count; i++)
        IMPORT_PUSH(run, &order, &all[i]);
    IMPORT_SORT(&order, compare_turns);
    for (size_t i = 0; i < count; i++)
        fates[order.items[i] - all] = apply(state, order.items[i]);
    for (size_t i = 0; i < state->arrays.count; i++) {
        array_change *array = state->arrays.items[i];
        size_t unfit = write_array(state, array) ? 0 : array->changes.count;
        for (size_t n = 0; n < unfit; n++)
            fates[array->changes.items[n] - all] = UNFIT;
    }
    for (size_t i = 0; i < count; i++)
        account(state, &all[i], fates[i]);
}

static void remove_listed(changer *state, const char *key, unity_role role) {
    import *run = state->run;
    const pfi_yaml *list = unity_get(state->instance->changes, key);
    for (size_t i = 0; i < unity_length(list); i++) {
        unity_modification change = {.node = list->items[i],
                                     .target = unity_pointer_of(list->items[i]).id,
                                     .path = pfi_text_of(key)};
        const unity_item *item = unity_resolve_in(run, state->instance, change.target);
        outcome fate = find_fate(state, item);
        if (!item || fate != TARGET_REMOVED || item->role != role ||
            unity_is_removed(run, item->inner))
            account(state, &change, fate ? fate : item->document ? UNFIT : IN_PLACEHOLDER);
        else if (role == UNITY_OBJECT)
            entry_of(state, item)->remove = true;
        else if (!unity_is_gone(run, item->object))
            import_remove_component(run, entry_of(state, item), item->type);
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
    modify_all(&state);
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
