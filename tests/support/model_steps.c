/* The random operations. Each calls the library and, if that succeeds, changes the model. */
#include "support/model_state.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COPIES 140

bool model_succeeded(model_world *model, bool success) {
    if (!success) {
        MODEL_REQUIRE(model,
                      model->counts.fail_at && model->counts.calls >= model->counts.fail_at);
        MODEL_REQUIRE(model, pf_last_error()->status == PF_ERROR_MEMORY);
    }
    return success;
}

static bool done(model_world *model, pf_status status) {
    return model_succeeded(model, status == PF_OK);
}

/* An even choice would seldom reach a root, or an instance that nothing has edited yet. */
static model_object *pick(model_world *model) {
    size_t count = model->now.live.count;
    size_t range = count > 20 && model_one_in(model, 3) ? 20 : count;
    model_object *object = model->now.live.items[count - 1 - model_below(model, range)];
    while (object->parent && model_one_in(model, 2))
        object = object->parent;
    return object;
}

static model_object *pick_near(model_world *model, model_object *object) {
    if (model_one_in(model, 3))
        return pick(model);
    while (object->parent && !model_one_in(model, 3))
        object = object->parent;
    while (object->children.count && !model_one_in(model, 3))
        object = object->children.items[model_below(model, object->children.count)];
    return object;
}

static size_t size_of(const model_object *object) {
    size_t size = 1;
    for (size_t i = 0; i < object->children.count; i++)
        size += size_of(object->children.items[i]);
    return size;
}

static void invent_text(model_world *model, char text[MODEL_TEXT]) {
    static const char *const starts[] = {"", "x", "part", "a much longer run of text "};
    size_t choice = model_below(model, 4);
    snprintf(text, MODEL_TEXT, "%s%.0zu", starts[choice], choice ? model_below(model, 30) : 0);
}

typedef struct spawn_plan {
    pf_spawn_desc desc;
    model_object *parent;
    pf_transform transforms[MAX_COPIES];
    pf_object handles[MAX_COPIES];
    model_list copies;
} spawn_plan;

static void plan_spawn(model_world *model, spawn_plan *plan, model_object *near, size_t count) {
    plan->copies = (model_list){0};
    plan->desc = (pf_spawn_desc){.strategy = model->options.strategy};
    if (model->options.mix_strategies)
        plan->desc.strategy = (pf_strategy)(model->now.spawns++ % 4);
    plan->parent = near && model_one_in(model, 3) ? pick_near(model, near) : NULL;
    if (plan->parent)
        plan->desc.parent = plan->parent->handle;
    if (!model_one_in(model, 4))
        return;
    plan->desc.transforms = plan->transforms;
    for (size_t i = 0; i < count; i++) {
        plan->transforms[i] = pf_transform_identity();
        plan->transforms[i].position.x = (float)model_below(model, 100);
    }
}

static void finish_spawn(model_world *model, spawn_plan *plan) {
    for (size_t i = 0; i < plan->copies.count; i++) {
        model_object *copy = plan->copies.items[i];
        model_move(copy, plan->parent, NULL);
        if (plan->desc.transforms) {
            model_add(model, copy, MODEL_TRANSFORM);
            copy->values[MODEL_TRANSFORM].number = plan->transforms[i].position.x;
        }
    }
    free(plan->copies.items);
}

static void copy_each(model_world *model, spawn_plan *plan, model_object *source, size_t count) {
    for (size_t i = 0; i < count; i++)
        model_copy(model, &(model_list){&source, 1, 1}, &plan->handles[i], plan->desc.shallow,
                   &plan->copies);
    finish_spawn(model, plan);
}

static size_t batch_size(model_world *model, const model_object *source) {
    size_t most = model->options.population / 2 / size_of(source);
    if (most < 2 || !model_one_in(model, 4))
        return 1;
    return 1 + model_below(model, most < MAX_COPIES ? most : MAX_COPIES);
}

static void instantiate(model_world *model, model_object *object) {
    model_object *source = model->prefabs[model_below(model, model_one_in(model, 3) ? 8 : 4)];
    size_t count = batch_size(model, source);
    spawn_plan plan;
    plan_spawn(model, &plan, object, count);
    bool success;
    if (count == 1) {
        plan.handles[0] = pf_instantiate(model->world, pf_prefab_name(source->prefab), &plan.desc);
        success = plan.handles[0].id != 0;
    } else {
        success = pf_instantiate_many(model->world, source->prefab, count, plan.handles,
                                      &plan.desc) == PF_OK;
    }
    if (model_succeeded(model, success))
        copy_each(model, &plan, source, count);
}

static void clone_one(model_world *model, model_object *source) {
    size_t count = batch_size(model, source);
    spawn_plan plan;
    plan_spawn(model, &plan, source, count);
    plan.desc.shallow = model_one_in(model, 5);
    bool success;
    if (count == 1) {
        plan.handles[0] = pf_clone(model->world, source->handle, &plan.desc);
        success = plan.handles[0].id != 0;
    } else {
        success =
            pf_clone_many(model->world, source->handle, count, plan.handles, &plan.desc) == PF_OK;
    }
    if (model_succeeded(model, success))
        copy_each(model, &plan, source, count);
}

static void clone_together(model_world *model, model_object *object) {
    model_object *sources[4];
    pf_object handles[4];
    size_t count = 1 + model_below(model, 4);
    bool overlap = false;
    for (size_t i = 0; i < count; i++) {
        sources[i] = i == 0 ? object : pick_near(model, object);
        handles[i] = sources[i]->handle;
        for (size_t j = 0; j < i; j++)
            overlap = overlap || model_inside(sources[i], sources[j]) ||
                      model_inside(sources[j], sources[i]);
    }
    spawn_plan plan;
    plan_spawn(model, &plan, object, count);
    pf_status status = pf_clone_together(model->world, handles, count, plan.handles, &plan.desc);
    if (overlap && status != PF_ERROR_MEMORY) {
        MODEL_REQUIRE(model, status == PF_ERROR_ARGUMENT);
    } else if (done(model, status)) {
        model_copy(model, &(model_list){sources, count, count}, plan.handles, false, &plan.copies);
        finish_spawn(model, &plan);
    }
}

static void create(model_world *model, model_object *parent) {
    char name[MODEL_TEXT];
    invent_text(model, name);
    if (model_one_in(model, 3))
        parent = NULL;
    pf_object handle = pf_create(model->world, name, parent ? parent->handle : (pf_object){0});
    if (!model_succeeded(model, handle.id != 0))
        return;
    model_object *object = model_new(model, handle);
    memcpy(object->name, name, sizeof name);
    model_move(object, parent, NULL);
}

static void add(model_world *model, model_object *object) {
    size_t type = model_below(model, MODEL_TYPES);
    void *address = pf_add(model->world, object->handle, model->types[type].id);
    if (!model_succeeded(model, address != NULL))
        return;
    model_add(model, object, type);
    MODEL_REQUIRE(model, address == object->values[type].address);
}

/* One that the object has, or MODEL_TYPES. */
static size_t pick_component(model_world *model, const model_object *object) {
    size_t first = model_below(model, MODEL_TYPES);
    for (size_t i = 0; i < MODEL_TYPES; i++)
        if (object->values[(first + i) % MODEL_TYPES].present)
            return (first + i) % MODEL_TYPES;
    return MODEL_TYPES;
}

static void remove_component(model_world *model, model_object *object) {
    size_t type = pick_component(model, object);
    if (type < MODEL_TYPES &&
        done(model, pf_remove(model->world, object->handle, model->types[type].id)))
        object->values[type] = (model_value){0};
}

static void assign(model_world *model, model_object *object) {
    const model_object *source = pick_near(model, object);
    size_t type = pick_component(model, source);
    if (type == MODEL_TYPES)
        return;
    model_value value = source->values[type];
    if (!done(model, pf_set(model->world, object->handle, model->types[type].id, value.address)))
        return;
    model_add(model, object, type);
    value.address = object->values[type].address;
    object->values[type] = value;
    /* Whether an assignment carries a transient field is left open. */
    if (model->types[type].passing != MODEL_ABSENT)
        *(pf_object *)model_field(&value, model->types[type].passing) = value.passing;
}

static void write_reference(model_world *model, model_object *object, model_value *value,
                            size_t offset, pf_object *mirror) {
    if (offset == MODEL_ABSENT || model_one_in(model, 2))
        return;
    *mirror = model_one_in(model, 8) ? (pf_object){0} : pick_near(model, object)->handle;
    *(pf_object *)model_field(value, offset) = *mirror;
}

static void erase_element(void *elements, size_t size, size_t count, size_t index) {
    char *element = (char *)elements + index * size;
    memmove(element, element + size, (count - index - 1) * size);
}

static void edit_list(model_world *model, model_value *value, pf_list *list, pf_object target) {
    size_t count = value->list_count;
    if (count == MODEL_ELEMENTS || (count && model_one_in(model, 4))) {
        size_t index = model_below(model, count);
        if (done(model, pf_list_remove(model->world, list, index)))
            erase_element(value->list, sizeof *value->list, value->list_count--, index);
    } else if (model_succeeded(model, pf_list_append(model->world, list, pf_ref(target)))) {
        value->list[value->list_count++] = target;
    }
}

static void edit_map(model_world *model, model_value *value, pf_map *map, pf_object key) {
    size_t count = value->key_count, index = 0;
    if (count == MODEL_ELEMENTS || (count && model_one_in(model, 5))) {
        index = model_below(model, count);
        if (done(model, pf_map_remove(model->world, map, pf_ref(value->keys[index])))) {
            erase_element(value->keys, sizeof *value->keys, count, index);
            erase_element(value->scores, sizeof *value->scores, value->key_count--, index);
        }
        return;
    }
    int32_t score = (int32_t)model_below(model, 100);
    if (!model_succeeded(model, pf_map_put(model->world, map, pf_ref(key), pf_int(score))))
        return;
    while (index < count && value->keys[index].id != key.id)
        index++;
    value->keys[index] = key;
    value->scores[index] = score;
    value->key_count += index == count;
}

static void write_fields(model_world *model, model_object *object) {
    size_t index = pick_component(model, object);
    if (index == MODEL_TYPES || index == MODEL_MARK)
        return;
    const model_type *type = &model->types[index];
    model_value *value = &object->values[index];
    value->number = (float)model_below(model, 100);
    *(float *)model_field(value, type->number) = value->number;
    if (type->text != MODEL_ABSENT && model_one_in(model, 2)) {
        char text[MODEL_TEXT];
        invent_text(model, text);
        if (done(model, pf_string_set(model->world, model_field(value, type->text), text)))
            memcpy(value->text, text, sizeof text);
    }
    write_reference(model, object, value, type->target, &value->target);
    write_reference(model, object, value, type->kept, &value->kept);
    write_reference(model, object, value, type->passing, &value->passing);
    for (size_t i = model_below(model, 8); type->list != MODEL_ABSENT && i > 0; i--)
        edit_list(model, value, model_field(value, type->list), pick_near(model, object)->handle);
    for (size_t i = model_below(model, 16); type->map != MODEL_ABSENT && i > 0; i--)
        edit_map(model, value, model_field(value, type->map), pick_near(model, object)->handle);
}

/* Unlike a write through a pointer, it leaves a mark. */
static void set_by_path(model_world *model, model_object *object) {
    static const char *const paths[MODEL_TYPES] = {
        "Transform.position.x", "Motion.velocity.x", "Sprite.color.x", "Slab.number",
        "Lamp.number",          "Tether.number",     "Web.number"};
    size_t type = pick_component(model, object);
    float number = (float)model_below(model, 100);
    if (type < MODEL_MARK &&
        done(model, pf_field_set(model->world, object->handle, paths[type], pf_float(number))))
        object->values[type].number = number;
}

static void schedule(model_world *model, model_object *object) {
    char text[MODEL_TEXT];
    invent_text(model, text);
    pf_value values[] = {pf_int((int64_t)model_below(model, 9)), pf_text(text),
                         pf_ref(pick_near(model, object)->handle)};
    float seconds = (float)model_below(model, 4);
    pf_world *world = model->world;
    if (model_one_in(model, 8))
        done(model, pf_unschedule(world, object->handle));
    if (object->values[MODEL_SPRITE].present)
        done(model, pf_schedule(world, object->handle, seconds, "Sprite.layer", values[0]));
    if (object->values[MODEL_SLAB].present)
        done(model, pf_schedule(world, object->handle, seconds, "Slab.note", values[1]));
    if (object->values[MODEL_WEB].present)
        done(model, pf_schedule(world, object->handle, seconds, "Web.extra",
                                values[model_below(model, 3)]));
}

static void rename_object(model_world *model, model_object *object) {
    char name[MODEL_TEXT];
    invent_text(model, name);
    if (done(model, pf_rename(model->world, object->handle, name)))
        memcpy(object->name, name, sizeof name);
}

static void activate(model_world *model, model_object *object) {
    bool active = !model_one_in(model, 3);
    while (active && object->active && object->parent)
        object = object->parent;
    if (done(model, pf_set_active(model->world, object->handle, active)))
        object->active = active;
}

/* Transforms here only move along x, by whole numbers, so small sums are exact. */
static float world_x(const model_object *object, bool *exact) {
    float sum = 0;
    for (; object; object = object->parent) {
        sum += object->values[MODEL_TRANSFORM].number;
        *exact = *exact && fabsf(sum) < 1e6F;
    }
    return sum;
}

static void move(model_world *model, model_object *object, model_object *parent,
                 const model_object *before) {
    model_value *transform = &object->values[MODEL_TRANSFORM];
    bool stay = transform->present && model_one_in(model, 3);
    float local = world_x(object, &stay);
    local -= world_x(parent, &stay);
    pf_attach_mode mode = stay ? PF_ATTACH_KEEP_GLOBAL : PF_ATTACH_KEEP_LOCAL;
    pf_status status = before
                           ? pf_attach_before(model->world, object->handle, before->handle, mode)
                       : parent ? pf_attach(model->world, object->handle, parent->handle, mode)
                                : pf_detach(model->world, object->handle, mode);
    if (model_inside(parent, object)) {
        MODEL_REQUIRE(model, status == PF_ERROR_CYCLE);
    } else if (done(model, status)) {
        model_move(object, parent, before);
        if (stay)
            transform->number = local;
    }
}

static void attach(model_world *model, model_object *object) {
    move(model, object, pick_near(model, object), NULL);
}

static void attach_before(model_world *model, model_object *object) {
    model_object *sibling = pick_near(model, object);
    if (sibling->parent && sibling != object)
        move(model, object, sibling->parent, sibling);
}

/* Moves a descendant out, and hangs its former ancestor below it. */
static void invert(model_world *model, model_object *object) {
    model_object *ancestor = object->parent;
    while (ancestor && ancestor->parent && model_one_in(model, 2))
        ancestor = ancestor->parent;
    if (!ancestor)
        return;
    move(model, object, pick(model), NULL);
    move(model, ancestor, object, NULL);
}

static void detach(model_world *model, model_object *object) {
    move(model, object, NULL, NULL);
}

static void join_or_leave(model_world *model, model_object *object) {
    size_t index = model_below(model, MODEL_GROUPS);
    model_list *group = &model->now.groups[index];
    const char *name = model_group_names[index];
    if (group->count && model_one_in(model, 4)) {
        object = group->items[model_below(model, group->count)];
        if (done(model, pf_group_remove(model->world, name, object->handle)))
            model_erase(group, object);
    } else if (done(model, pf_group_add(model->world, name, object->handle)) &&
               model_index(group, object) == group->count) {
        model_append(group, object);
    }
}

static void destroy(model_world *model, model_object *object) {
    model->counts.fail_all = model->options.failures && model_one_in(model, 2);
    MODEL_REQUIRE(model, pf_destroy(model->world, object->handle) == PF_OK);
    model->counts.fail_all = false;
    model_destroy(model, object);
}

/* Destroys or moves a long run of adjacent siblings, from either end. */
static void clear_siblings(model_world *model, model_object *parent) {
    for (size_t i = 0; i < 8; i++) {
        model_object *other = pick(model);
        if (other->children.count > parent->children.count)
            parent = other;
    }
    model_list run = {0};
    size_t length = 50 + model_below(model, 80);
    for (size_t i = model_below(model, parent->children.count / 4 + 1);
         i < parent->children.count && run.count < length; i++)
        model_append(&run, parent->children.items[i]);
    bool backwards = model_one_in(model, 2);
    size_t fate = model_below(model, 3);
    model_object *shelter = model_one_in(model, 3) ? NULL : pick_near(model, parent);
    for (size_t i = 0; i < run.count; i++) {
        model_object *child = run.items[backwards ? run.count - 1 - i : i];
        if (fate == 0 || (fate == 1 && model_one_in(model, 2)))
            destroy(model, child);
        else if (!shelter || !shelter->dead)
            move(model, child, shelter, NULL);
    }
    free(run.items);
}

static void trim(model_world *model, model_object *object) {
    (void)object;
    done(model, pf_world_trim(model->world));
}

static void merge(model_world *model, model_object *object) {
    (void)object;
    done(model, pf_world_merge(model->world));
}

static void reserve(model_world *model, model_object *object) {
    (void)object;
    pf_prefab *prefab = model->prefabs[model_below(model, 4)]->prefab;
    done(model, pf_world_reserve(model->world, prefab, model_below(model, 100)));
}

static void propagate(model_world *model, model_object *object) {
    (void)object;
    pf_query query;
    pf_query_desc desc = {.types = PF_TYPES(PF_GLOBAL_MATRIX), .include_inactive = true};
    if (!done(model, pf_world_propagate(model->world)) ||
        !done(model, pf_query_begin(&query, model->world, &desc)))
        return;
    size_t rows = 0;
    for (; pf_query_next(&query); rows += query.count) {
        for (size_t row = 0; row < query.count; row++) {
            float expected[16], x = PF_ROW(&query, pf_matrix, 0, row)->m[12];
            pf_status status =
                pf_global_matrix(model->world, pf_query_object(&query, row), expected);
            MODEL_REQUIRE(model, status == PF_OK && fabsf(x - expected[12]) < 0.5F);
        }
    }
    MODEL_REQUIRE(model, rows == model->now.live.count);
}

static void advance(model_world *model, model_object *object) {
    if (!done(model, pf_world_step(model->world, 1)))
        return;
    for (size_t i = 0; i < model->now.live.count; i++) {
        object = model->now.live.items[i];
        /* A step inside a query passes over the objects that the query would. */
        if (object->values[MODEL_TRANSFORM].present && model_active(object))
            object->values[MODEL_TRANSFORM].number += object->values[MODEL_MOTION].number;
    }
}

static void query(model_world *model, model_object *object) {
    (void)object;
    model_run_query(model);
}

typedef struct operation {
    const char *name;
    void (*run)(model_world *model, model_object *object);
    size_t weight;
} operation;

#define OPERATION(run, weight)                                                                    \
    { #run, run, weight }

static const operation operations[] = {
    OPERATION(instantiate, 9),      OPERATION(destroy, 9),  OPERATION(clone_one, 9),
    OPERATION(clone_together, 4),   OPERATION(create, 5),   OPERATION(add, 9),
    OPERATION(remove_component, 6), OPERATION(assign, 4),   OPERATION(write_fields, 12),
    OPERATION(rename_object, 3),    OPERATION(activate, 6), OPERATION(attach, 6),
    OPERATION(attach_before, 5),    OPERATION(detach, 3),   OPERATION(join_or_leave, 4),
    OPERATION(clear_siblings, 1),   OPERATION(trim, 1),     OPERATION(advance, 1),
    OPERATION(invert, 2),           OPERATION(query, 3),    OPERATION(set_by_path, 3),
    OPERATION(schedule, 4),         OPERATION(merge, 1),    OPERATION(reserve, 1),
    OPERATION(propagate, 2)};

static const operation *pick_operation(model_world *model) {
    size_t total = 0;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        total += operations[i].weight;
    const operation *chosen = operations;
    for (size_t roll = model_below(model, total); roll >= chosen->weight; chosen++)
        roll -= chosen->weight;
    return chosen;
}

void model_step(model_world *model, model_object *object) {
    const operation *chosen = model->now.live.count ? pick_operation(model) : &operations[0];
    if (!object && model->now.live.count)
        object = pick(model);
    if (object && model->now.live.count > model->options.population) {
        chosen = &operations[1];
        while (object->parent && !model_one_in(model, 4))
            object = object->parent;
    }
    model->operation = chosen->name;
    if (model->options.failures && model_one_in(model, 3))
        model->counts.fail_at =
            model->counts.calls + 1 + model_below(model, model_one_in(model, 3) ? 60 : 4);
    chosen->run(model, object);
    model->counts.fail_at = 0;
    MODEL_REQUIRE(model, pf_world_count(model->world) == model->now.live.count);
    model_review_queries(model);
}
