/* Compares all that a world shows with the model. */
#include "support/model_state.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pf_object handle_of(const model_object *object) {
    return object ? object->handle : (pf_object){0};
}

static bool holds(const model_value *value, size_t offset, pf_object expected) {
    return offset == MODEL_ABSENT || ((pf_object *)model_field(value, offset))->id == expected.id;
}

static void compare_list(model_world *model, const pf_list *list, const model_value *value) {
    MODEL_REQUIRE(model, pf_list_count(list) == value->list_count);
    for (size_t i = 0; i < value->list_count; i++)
        MODEL_REQUIRE(model, ((pf_object *)pf_list_at(list, i))->id == value->list[i].id);
}

static void compare_map(model_world *model, const pf_map *map, const model_value *value) {
    MODEL_REQUIRE(model, pf_map_count(map) == value->key_count);
    pf_map_entry entry = {0};
    for (size_t i = 0; i < value->key_count; i++) {
        MODEL_REQUIRE(model, pf_map_next(map, &entry));
        MODEL_REQUIRE(model, ((const pf_object *)entry.key)->id == value->keys[i].id);
        MODEL_REQUIRE(model, *(int32_t *)entry.value == value->scores[i]);
        MODEL_REQUIRE(model, pf_map_get(map, pf_ref(value->keys[i])) == entry.value);
    }
}

static void compare_value(model_world *model, const model_type *type, const model_value *value) {
    if (type->number != MODEL_ABSENT)
        MODEL_REQUIRE(model, *(float *)model_field(value, type->number) == value->number);
    if (type->text != MODEL_ABSENT) {
        const char *text = pf_string_text(*(pf_string *)model_field(value, type->text));
        MODEL_REQUIRE(model, strcmp(text, value->text) == 0);
    }
    MODEL_REQUIRE(model, holds(value, type->target, value->target));
    MODEL_REQUIRE(model, holds(value, type->kept, value->kept));
    MODEL_REQUIRE(model, holds(value, type->passing, value->passing));
    if (type->list != MODEL_ABSENT)
        compare_list(model, model_field(value, type->list), value);
    if (type->map != MODEL_ABSENT)
        compare_map(model, model_field(value, type->map), value);
}

static void compare_components(model_world *model, const model_object *object) {
    pf_type listed[MODEL_TYPES + 1];
    size_t all = pf_components_of(model->world, object->handle, listed, MODEL_TYPES + 1);
    size_t count = 0, seen = 0;
    for (size_t i = 0; i < all; i++)
        if (listed[i] != PF_COLLIDER)
            listed[count++] = listed[i];
    for (size_t type = 0; type < MODEL_TYPES; type++) {
        const model_value *value = &object->values[type];
        void *address = pf_get(model->world, object->handle, model->types[type].id);
        MODEL_REQUIRE(model, address == (value->present ? value->address : NULL));
        if (!value->present)
            continue;
        MODEL_REQUIRE(model, seen < count && listed[seen] == model->types[type].id);
        seen++;
        compare_value(model, &model->types[type], value);
    }
    MODEL_REQUIRE(model, seen == count);
    const model_value *lamp = &object->values[MODEL_LAMP];
    if (lamp->present && model->options.hooks)
        MODEL_REQUIRE(model, ((model_lamp *)lamp->address)->lit == model_active(object));
}

static void compare_links(model_world *model, const model_object *object) {
    pf_world *world = model->world;
    MODEL_REQUIRE(model, pf_parent(world, object->handle).id == handle_of(object->parent).id);
    MODEL_REQUIRE(model, pf_child_count(world, object->handle) == object->children.count);
    pf_object child = pf_first_child(world, object->handle);
    for (size_t i = 0; i < object->children.count; i++) {
        MODEL_REQUIRE(model, child.id == object->children.items[i]->handle.id);
        child = pf_next_sibling(world, child);
    }
    MODEL_REQUIRE(model, child.id == 0);
    if (!object->parent)
        MODEL_REQUIRE(model, pf_next_sibling(world, object->handle).id == 0);
}

static void compare_id(model_world *model, const model_object *object) {
    for (const model_object *above = object; above; above = above->parent) {
        if (above->handle.id == object->home.id) {
            char path[32];
            snprintf(path, sizeof path, "$n%zu", object->id);
            MODEL_REQUIRE(model,
                          pf_find(model->world, object->home, path).id == object->handle.id);
        }
    }
}

static void compare_object(model_world *model, const model_object *object) {
    pf_world *world = model->world;
    MODEL_REQUIRE(model, pf_alive(world, object->handle));
    MODEL_REQUIRE(model, strcmp(pf_name(world, object->handle), object->name) == 0);
    MODEL_REQUIRE(model, pf_active(world, object->handle) == object->active);
    MODEL_REQUIRE(model, pf_active_in_hierarchy(world, object->handle) == model_active(object));
    MODEL_REQUIRE(model, pf_prefab_of(world, object->handle) == object->prefab);
    compare_links(model, object);
    compare_id(model, object);
    compare_components(model, object);
}

static void compare_walk(model_world *model, model_object *root) {
    model_list order = {0};
    model_collect(&order, root);
    pf_object walked = root->handle;
    for (size_t i = 0; i < order.count; i++) {
        MODEL_REQUIRE(model, walked.id == order.items[i]->handle.id);
        walked = pf_next_in_tree(model->world, root->handle, walked);
    }
    MODEL_REQUIRE(model, walked.id == 0);
    free(order.items);
}

static int by_id(const void *left, const void *right) {
    uint64_t first = ((const pf_object *)left)->id, second = ((const pf_object *)right)->id;
    return (first > second) - (first < second);
}

static size_t list_roots(const model_world *model, pf_object *roots) {
    size_t count = 0;
    for (size_t i = 0; i < model->now.live.count; i++)
        if (!model->now.live.items[i]->parent)
            roots[count++] = model->now.live.items[i]->handle;
    return count;
}

static void compare_roots(model_world *model) {
    pf_object *expected = model_allocate(model->now.live.count, sizeof *expected);
    pf_object *actual = model_allocate(model->now.live.count, sizeof *actual);
    size_t count = list_roots(model, expected);
    MODEL_REQUIRE(model, pf_world_roots(model->world, actual, count) == count);
    qsort(expected, count, sizeof *expected, by_id);
    qsort(actual, count, sizeof *actual, by_id);
    MODEL_REQUIRE(model, memcmp(expected, actual, count * sizeof *actual) == 0);
    free(expected);
    free(actual);
}

static void compare_group(model_world *model, const char *name, const model_list *group) {
    pf_object *members = model_allocate(group->count, sizeof *members);
    MODEL_REQUIRE(model,
                  pf_group_members(model->world, name, members, group->count) == group->count);
    for (size_t i = 0; i < group->count; i++) {
        MODEL_REQUIRE(model, members[i].id == group->items[i]->handle.id);
        MODEL_REQUIRE(model, pf_group_has(model->world, name, members[i]));
    }
    free(members);
}

void model_compare(model_world *model) {
    size_t memberships = 0;
    for (size_t i = 0; i < model->now.live.count; i++) {
        model_object *object = model->now.live.items[i];
        compare_object(model, object);
        if (!object->parent)
            compare_walk(model, object);
        memberships += pf_groups_of(model->world, object->handle, NULL, 0);
    }
    model_compare_sockets(model, false);
    compare_roots(model);
    for (size_t group = 0; group < MODEL_GROUPS; group++) {
        compare_group(model, model_group_names[group], &model->now.groups[group]);
        memberships -= model->now.groups[group].count;
    }
    MODEL_REQUIRE(model, memberships == 0);
    for (size_t i = 0; i < MODEL_GRAVES; i++)
        MODEL_REQUIRE(model, !pf_alive(model->world, model->now.graves[i]));
    pf_world_memory memory = pf_world_measure(model->world);
    MODEL_REQUIRE(model, memory.pinned_bytes <= memory.used_bytes);
    MODEL_REQUIRE(model, memory.used_bytes <= memory.slot_bytes);
}

void model_digest(model_world *model, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        model->now.digest = (model->now.digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211U;
}

void model_digest_handle(model_world *model, pf_object handle) {
    uint64_t unmarked = handle.id ? unmarked_id(model->world, handle) : 0;
    model_digest(model, &unmarked, sizeof unmarked);
}

static bool digest_piece(void *user, const void *bytes, size_t size) {
    model_digest(user, bytes, size);
    return true;
}

void model_digest_json(model_world *model) {
    pf_object *roots = model_allocate(model->now.live.count, sizeof *roots);
    size_t count = list_roots(model, roots);
    pf_status status = pf_write_json(model->world, roots, count, (pf_sink){digest_piece, model});
    free(roots);
    MODEL_REQUIRE(model, status == PF_OK);
}

void model_digest_state(model_world *model, bool save) {
    uint64_t checksum = pf_world_checksum(model->world);
    model_digest(model, &checksum, sizeof checksum);
    for (size_t back = 1; back <= 4 && back <= model->now.grave_count; back++) {
        pf_object grave = model->now.graves[(model->now.grave_count - back) % MODEL_GRAVES];
        model_digest_handle(model, pf_next_sibling(model->world, grave));
    }
    if (save)
        MODEL_REQUIRE(model,
                      pf_world_save(model->world, (pf_sink){digest_piece, model}, NULL) == PF_OK);
}
