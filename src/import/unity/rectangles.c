/* The positions of RectTransforms, which Unity does not save but derives from their anchors. */
#include "import/unity/unity.h"

enum {
    ANCHOR_MIN,
    ANCHOR_MAX,
    ANCHORED_POSITION,
    SIZE_DELTA,
    PIVOT,
    PROPERTIES
};

static const char *const names[PROPERTIES] = {"m_AnchorMin", "m_AnchorMax", "m_AnchoredPosition",
                                              "m_SizeDelta", "m_Pivot"};
static const char *const axes[] = {"x", "y", "z"};

typedef struct unity_rectangle {
    double given[PROPERTIES][2];
    double size[2];
    float position[2];
} rectangle;

static const rectangle fresh = {.given = {{0.5, 0.5}, {0.5, 0.5}, {0, 0}, {100, 100}, {0.5, 0.5}}};

static rectangle *copy_of(import *run, const rectangle *original) {
    return memcpy(import_allocate(run, 1, sizeof *original), original, sizeof *original);
}

static void read_number(const pfi_yaml *node, double *number) {
    double read;
    if (pfi_parse_double(unity_text(node), &read))
        *number = read;
}

/* Null for an object with a plain Transform. */
static rectangle *rectangle_of(import *run, unity_object *object) {
    if (object->rectangle)
        return object->rectangle;
    if (object->inner && object->inner->rectangle)
        return object->rectangle = copy_of(run, object->inner->rectangle);
    const pfi_yaml *body = object->transform ? object->transform->body : NULL;
    if (!unity_get(body, names[ANCHORED_POSITION]))
        return NULL;
    object->rectangle = copy_of(run, &fresh);
    for (size_t i = 0; i < PROPERTIES; i++)
        for (size_t axis = 0; axis < 2; axis++)
            read_number(unity_get(unity_get(body, names[i]), axes[axis]),
                        &object->rectangle->given[i][axis]);
    return object->rectangle;
}

static void modify(import *run, unity_instance *instance, const unity_modification *change) {
    pfi_text axis = change->path, name = import_take(&axis, '.');
    size_t property = 0;
    while (property < PROPERTIES && !pfi_text_is(name, names[property]))
        property++;
    const unity_item *target = property < PROPERTIES && IMPORT_IS_AMONG(axis, "x", "y")
                                   ? unity_resolve_in(run, instance, change->target)
                                   : NULL;
    if (!target || target->role != UNITY_TRANSFORM)
        return;
    /* Unity records all of these for an instance's root, so a placeholder has them too. */
    if (!rectangle_of(run, target->object) && !instance->source)
        target->object->rectangle = copy_of(run, &fresh);
    if (target->object->rectangle)
        read_number(change->value,
                    &target->object->rectangle->given[property][axis.data[0] - 'x']);
    instance->owner->has_rectangles = true;
}

/* The anchors are fractions of the parent's rectangle, whose pivot is the origin. The pivot of the
 * child lies between them, as it lies in the child, and is then moved by the anchored position. */
static void place(rectangle *child, const rectangle *parent) {
    for (size_t axis = 0; axis < 2; axis++) {
        double room = parent ? parent->size[axis] : 0;
        double origin = parent ? parent->given[PIVOT][axis] : 0;
        double low = child->given[ANCHOR_MIN][axis], span = child->given[ANCHOR_MAX][axis] - low;
        child->size[axis] = room * span + child->given[SIZE_DELTA][axis];
        child->position[axis] = (float)(room * (low + span * child->given[PIVOT][axis] - origin) +
                                        child->given[ANCHORED_POSITION][axis]);
    }
}

static void write_position(import *run, import_prefab *output, unity_object *object) {
    const float *position = object->rectangle->position;
    if (object->transform) {
        double whole[3] = {position[0], position[1], 0};
        read_number(unity_get(unity_get(object->transform->body, "m_LocalPosition"), "z"),
                    &whole[2]);
        import_set_transform(run, object->entry, "position", whole);
        return;
    }
    for (size_t axis = 0; axis < 2; axis++) {
        if (object->inner && object->inner->rectangle->position[axis] == position[axis])
            continue;
        import_step path[] = {{.name = pfi_text_of("position")},
                              {.name = pfi_text_of(axes[axis])}};
        import_set_path(run, import_transform_of(run, unity_entry_of(run, output, object)),
                        (import_setting){.path = path,
                                         .length = 2,
                                         .value = import_float(run, position[axis])});
    }
}

static void measure(import *run, unity_prefab *prefab) {
    for (const unity_document *document = prefab->documents; document; document = document->next)
        prefab->has_rectangles |= pfi_text_is(document->class_name, "RectTransform");
    for (size_t i = 0; i < prefab->instances.count; i++) {
        unity_instance *instance = prefab->instances.items[i];
        prefab->has_rectangles |= instance->source && instance->source->has_rectangles;
        for (size_t n = 0; n < instance->modifications.count; n++)
            modify(run, instance, &instance->modifications.items[n]);
    }
}

/* A new size moves all that is anchored below, so every inherited object is looked at. */
void unity_place_rectangles(import *run, import_prefab *output, unity_prefab *prefab) {
    unity_objects queue = {0};
    measure(run, prefab);
    if (prefab->has_rectangles)
        IMPORT_PUSH(run, &queue, prefab->root);
    for (size_t at = 0; at < queue.count; at++) {
        unity_object *object = queue.items[at];
        const unity_object *parent = unity_parent_of(run, object);
        if (rectangle_of(run, object)) {
            place(object->rectangle, parent ? parent->rectangle : NULL);
            write_position(run, output, object);
        }
        const unity_objects *children = unity_children_of(run, object);
        for (size_t i = 0; i < children->count; i++)
            IMPORT_PUSH(run, &queue, children->items[i]);
    }
}
