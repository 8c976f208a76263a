/* An instance's modifications and removals, as overrides. */
#include "import/unity/unity.h"

#include <inttypes.h>

#define MANAGED "managedReferences"
/* A damaged size must not make a store allocate gigabytes. */
#define MAX_LIST_LENGTH 1000000
#define MAX_CREATED_LENGTH 1000

/* What becomes of a modification. From UNFIT on, it is kept as data. */
typedef enum outcome {
    APPLIED,
    TARGET_GONE,
    TARGET_REMOVED,
    PAST_END,
    MANAGED_GONE,
    UNFIT,
    LENGTH_UNKNOWN,
    IN_PLACEHOLDER,
    MAYBE_IN_PLACEHOLDER
} outcome;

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

/* What one instance has set at a field path of one target, or below it. */
typedef struct edit {
    bool by_present_name, resized;
    size_t length;
    unity_array *array;
} edit;

typedef struct changer {
    import *run;
    import_prefab *output;
    unity_instance *instance;
    import_value *kept; /* the modifications that stay data */
    size_t stale;
    const pfi_yaml *first_stale;
    PFI_ARRAY(struct array_change *) arrays;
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
    size_t new_from;          /* as in an import_setting */
    outcome fate;
    bool resizes, renamed;
    bool grown;   /* it leads through an element that a modification has added */
    bool creates; /* a managed reference, whose type is the value */
    bool packed;  /* it ends at an array of no declared type, and means this element or the size */
    size_t element;
} route;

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

/* The first steps of the route as a key, which lasts until the run's writer is next used. */
static pfi_text key_of(import *run, const route *way, size_t length) {
    pfi_writer_clear(&run->writer);
    for (size_t i = 0; i < length; i++)
        if (way->steps[i].name.data)
            pfi_write_text(&run->writer, way->steps[i].name);
        else
            msgpack_pack_uint64(&run->writer.packer, way->steps[i].index);
    return (pfi_text){run->writer.bytes.items, run->writer.bytes.count};
}

static const edit *edit_by(import *run, const unity_item *item, const route *way) {
    return import_find(run, &item->inner, key_of(run, way, way->length));
}

/* Notes that the target has all that the route leads through. */
static edit *add_edit(import *run, const route *way) {
    edit *last = NULL;
    for (size_t length = 1; length <= way->length; length++)
        last = import_intern(run, &way->target->inner, key_of(run, way, length), sizeof *last);
    return last;
}

static void take_step(import *run, route *way, import_step step, const pfi_yaml *original) {
    way->steps[way->length++] = step;
    way->original = original;
    bool there = original != NULL;
    for (const unity_item *item = way->target->inner; item && !there; item = item->inner)
        there = edit_by(run, item, way) != NULL;
    if (!there && !way->new_from)
        way->new_from = way->length;
}

/* Starts again at a managed reference: at its data, if the path goes on. */
static void enter_managed(const changer *state, route *way, pfi_text id) {
    import *run = state->run;
    const unity_document *document = way->target->document;
    const pfi_yaml *data = managed_data(run, way->target, id);
    way->length = way->new_from = 0;
    way->creates = way->rest.length == 0;
    way->grown = !data;
    take_step(run, way, (import_step){.name = pfi_text_of(MANAGED)},
              member(run, document ? document->body : NULL, pfi_text_of("references")));
    take_step(run, way, (import_step){.name = id}, data);
    if (!way->creates && way->new_from && !edit_by(run, way->target, way))
        way->fate = MANAGED_GONE;
    if (!way->creates)
        take_step(run, way, (import_step){.name = pfi_text_of("data")}, data);
    way->field = unity_field_of(run, unity_fields_of(run, state->instance->owner, way->target),
                                pfi_text_of(MANAGED));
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

/* The length that the target's own document gives the list; -1 if that cannot be known. */
static int64_t original_length(const route *way) {
    const pfi_yaml *list = way->original;
    if (unity_holds_array(way->field, list))
        return (int64_t)(list->text.length / 2 / way->field->declared.width);
    return list ? (int64_t)unity_length(list) : way->grown ? 0 : -1;
}

static void enter_element(import *run, route *way, size_t index) {
    const pfi_yaml *list = way->original;
    int64_t length = way->packed ? -1 : original_length(way);
    bool kept = length > (int64_t)index, resized = false;
    const unity_item *item = way->target;
    do {
        const edit *found = edit_by(run, item, way);
        if (found && found->resized) {
            length = resized ? length : (int64_t)found->length;
            resized = true;
            kept &= found->length > index;
        }
        item = item->inner;
    } while (item);
    if (!way->fate && length <= (int64_t)index && (length >= 0 || !way->packed))
        way->fate = length < 0 ? LENGTH_UNKNOWN : PAST_END;
    way->element = index;
    if (way->packed)
        return;
    way->field = unity_field_of(run, way->field, (pfi_text){0});
    way->sibling = way->rest.length == 0 && unity_length(list) > 0 ? list->items[0] : NULL;
    way->grown |= !kept;
    take_step(run, way, (import_step){.index = index},
              kept && index < unity_length(list) ? list->items[index] : NULL);
}

/* What follows "Array.". */
static bool enter_array(import *run, route *way) {
    const pfi_yaml *list = way->original;
    if (list && list->kind != PFI_YAML_SEQUENCE && !unity_holds_array(way->field, list)) {
        if (list->kind != PFI_YAML_SCALAR || !unity_is_packed(list->text, 1))
            return false;
        way->packed = list->text.length > 0;
        if (!way->packed) {
            /* With no digits it is imported as text, so the list is new. */
            way->length--;
            take_step(run, way, way->steps[way->length], NULL);
            way->grown = true;
        }
    }
    pfi_text segment = import_take(&way->rest, '.'), digits = subscript(segment, "data");
    way->resizes = pfi_text_is(segment, "size");
    if (way->resizes)
        return way->rest.length == 0;
    pfi_integer index;
    if (!digits.data || !pfi_parse_integer(digits, &index) || index.negative ||
        index.magnitude >= MAX_LIST_LENGTH || (way->packed && way->rest.length > 0))
        return false;
    enter_element(run, way, (size_t)index.magnitude);
    return true;
}

static bool enter_field(import *run, route *way, pfi_text name) {
    const pfi_yaml *owner = way->original;
    if ((owner && (owner->kind != PFI_YAML_MAPPING || unity_is_pointer(owner))) ||
        memchr(name.data, '[', name.length))
        return false;
    unity_field *fields = way->field;
    way->field = unity_field_of(run, fields, name);
    way->renamed |= !pfi_text_equal(name, way->field->name);
    const pfi_yaml *original = member(run, owner, way->field->name);
    for (size_t i = 0; !original && owner && fields->declared.record && i < owner->count; i++)
        if (unity_field_of(run, fields, pfi_yaml_key(owner, i)->text) == way->field)
            original = pfi_yaml_value(owner, i);
    /* A vector cannot gain a part. */
    if (!original && way->length > 0 && owner && owner->count <= 4 &&
        member(run, owner, pfi_text_of("x")) && member(run, owner, pfi_text_of("y")))
        return false;
    take_step(run, way, (import_step){.name = way->field->name}, original);
    return true;
}

static bool follow(const changer *state, route *way) {
    import *run = state->run;
    if (way->whole.length > UNITY_MAX_PATH)
        return false;
    while (way->rest.length > 0) {
        pfi_text id = managed_id_here(run, way);
        if (id.data)
            enter_managed(state, way, id);
        pfi_text segment = import_take(&way->rest, '.');
        id = subscript(segment, MANAGED);
        bool is_array = way->length > 0 && way->rest.length > 0 && pfi_text_is(segment, "Array");
        if (way->length == UNITY_MAX_DEPTH || segment.length == 0)
            return false;
        if (id.data)
            enter_managed(state, way, id);
        else if (is_array ? !enter_array(run, way) : !enter_field(run, way, segment))
            return false;
    }
    return way->length > 0;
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
    edit *made = add_edit(run, way);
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
    edit *made = add_edit(run, way);
    array_change *all = import_intern(run, made, (pfi_text){0}, sizeof *all);
    if (all->changes.count == 0) {
        all->way = *way;
        all->way.resizes = all->way.renamed = false;
        all->array = (unity_array){.digits = unity_text(way->original), .length = -1};
        for (const unity_item *item = way->target->inner; item && !all->array.width;
             item = item->inner) {
            const edit *found = edit_by(run, item, way);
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
    add_edit(run, &all->way)->array = &all->array;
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
        !(may_name_class(value) || pfi_yaml_empty(value)))
        return false;
    if (unity_managed_id(target->document, way->original ? way->original : way->sibling))
        return true;
    return may_name_class(value) && unity_property_of(run, target, way->whole).has_parts;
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
        int64_t id = invented_id(path);
        set(state, way, type, import_int(run, id));
        enter_managed(state, way, id_text(run, id));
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
    bool followed = follow(state, &way);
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
    if (subscript(import_take(&rest, '.'), MANAGED).data && rest.length == 0)
        return 0;
    bool makes = import_ends_with(change->path, ".Array.size") || may_name_class(change->value);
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
