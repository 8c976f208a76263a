/* The naive world's structure: making, moving, copying and destroying its records. */
#include "support/model_state.h"

#include <stdlib.h>
#include <string.h>

const char *const model_group_names[MODEL_GROUPS] = {"red", "green", "a group with a long name"};

void *model_allocate(size_t count, size_t size) {
    void *block = calloc(count + 1, size);
    if (!block)
        abort();
    return block;
}

size_t model_index(const model_list *list, const model_object *object) {
    size_t index = 0;
    while (index < list->count && list->items[index] != object)
        index++;
    return index;
}

static void insert(model_list *list, size_t index, model_object *object) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = realloc(list->items, list->capacity * sizeof(model_object *));
    }
    if (!list->items)
        abort();
    memmove(list->items + index + 1, list->items + index,
            (list->count++ - index) * sizeof(model_object *));
    list->items[index] = object;
}

void model_append(model_list *list, model_object *object) {
    insert(list, list->count, object);
}

void model_erase(model_list *list, const model_object *object) {
    size_t index = model_index(list, object);
    if (index < list->count)
        memmove(list->items + index, list->items + index + 1,
                (--list->count - index) * sizeof(model_object *));
}

void model_collect(model_list *list, model_object *root) {
    model_append(list, root);
    for (size_t i = 0; i < root->children.count; i++)
        model_collect(list, root->children.items[i]);
}

model_object *model_new(model_world *model, pf_object handle) {
    MODEL_REQUIRE(model, pf_alive(model->world, handle));
    model_object *object = model_allocate(0, sizeof *object);
    object->handle = handle;
    object->active = true;
    object->birth = ++model->births;
    model_digest_handle(model, handle);
    model_append(&model->now.live, object);
    return object;
}

void model_free_objects(model_list *list) {
    while (list->count > 0) {
        model_object *object = list->items[--list->count];
        free(object->children.items);
        free(object);
    }
}

void model_free_course(model_course *course) {
    model_free_objects(&course->live);
    free(course->live.items);
    for (size_t i = 0; i < MODEL_GROUPS; i++)
        free(course->groups[i].items);
}

void model_move(model_object *object, model_object *parent, const model_object *before) {
    if (object->parent)
        model_erase(&object->parent->children, object);
    object->parent = parent;
    if (parent)
        insert(&parent->children, model_index(&parent->children, before), object);
}

void model_destroy(model_world *model, model_object *root) {
    size_t first = model->destroyed.count;
    model_move(root, NULL, NULL);
    model_collect(&model->destroyed, root);
    for (size_t i = first; i < model->destroyed.count; i++) {
        model_object *object = model->destroyed.items[i];
        MODEL_REQUIRE(model, !pf_alive(model->world, object->handle));
        object->dead = true;
        model->now.graves[model->now.grave_count++ % MODEL_GRAVES] = object->handle;
        for (size_t group = 0; group < MODEL_GROUPS; group++)
            model_erase(&model->now.groups[group], object);
    }
    size_t kept = 0;
    for (size_t i = 0; i < model->now.live.count; i++)
        if (!model->now.live.items[i]->dead)
            model->now.live.items[kept++] = model->now.live.items[i];
    model->now.live.count = kept;
}

bool model_inside(const model_object *object, const model_object *root) {
    while (object && object != root)
        object = object->parent;
    return object != NULL;
}

bool model_active(const model_object *object) {
    while (object && object->active)
        object = object->parent;
    return object == NULL;
}

void model_add(model_world *model, model_object *object, size_t type) {
    void *address = pf_get(model->world, object->handle, model->types[type].id);
    MODEL_REQUIRE(model, address != NULL);
    if (!object->values[type].present)
        object->values[type] = (model_value){
            .present = true, .address = address, .number = model->types[type].default_number};
}

typedef struct copy_pairs {
    model_list from, to;
} copy_pairs;

static model_object *copy_tree(model_world *model, copy_pairs *pairs, model_object *source,
                               pf_object handle, bool shallow) {
    model_object *copy = model_new(model, handle);
    model_append(&pairs->from, source);
    model_append(&pairs->to, copy);
    memcpy(copy->name, source->name, sizeof copy->name);
    copy->active = source->active;
    for (size_t type = 0; type < MODEL_TYPES; type++) {
        if (!source->values[type].present)
            continue;
        copy->values[type] = source->values[type];
        copy->values[type].passing = (pf_object){0};
        copy->values[type].address = pf_get(model->world, handle, model->types[type].id);
        MODEL_REQUIRE(model, copy->values[type].address != NULL);
    }
    if (shallow && source->children.count > 0)
        return copy;
    copy->prefab = source->prefab;
    pf_object child = pf_first_child(model->world, handle);
    for (size_t i = 0; i < source->children.count; i++) {
        model_move(copy_tree(model, pairs, source->children.items[i], child, false), copy, NULL);
        child = pf_next_sibling(model->world, child);
    }
    return copy;
}

static void remap(const copy_pairs *pairs, pf_object *reference) {
    for (size_t i = 0; reference->id && i < pairs->from.count; i++) {
        if (pairs->from.items[i]->handle.id == reference->id) {
            *reference = pairs->to.items[i]->handle;
            return;
        }
    }
}

static void remap_object(const copy_pairs *pairs, const model_object *source, model_object *copy) {
    for (size_t type = 0; type < MODEL_TYPES; type++) {
        model_value *value = &copy->values[type];
        remap(pairs, &value->target);
        for (size_t i = 0; i < value->list_count; i++)
            remap(pairs, &value->list[i]);
        for (size_t i = 0; i < value->key_count; i++)
            remap(pairs, &value->keys[i]);
    }
    /* An id goes with a copy when the root of its instance is copied above it. */
    for (const model_object *above = copy; above; above = above->parent, source = source->parent) {
        if (source->handle.id == copy->home.id) {
            copy->home = above->handle;
            return;
        }
    }
    copy->home = (pf_object){0};
}

void model_copy(model_world *model, const model_list *sources, const pf_object *handles,
                bool shallow, model_list *copies) {
    copy_pairs pairs = {0};
    for (size_t i = 0; i < sources->count; i++)
        model_append(copies, copy_tree(model, &pairs, sources->items[i], handles[i], shallow));
    for (size_t i = 0; !shallow && i < pairs.to.count; i++) {
        pairs.to.items[i]->home = pairs.from.items[i]->home;
        pairs.to.items[i]->id = pairs.from.items[i]->id;
        remap_object(&pairs, pairs.from.items[i], pairs.to.items[i]);
    }
    free(pairs.from.items);
    free(pairs.to.items);
}
