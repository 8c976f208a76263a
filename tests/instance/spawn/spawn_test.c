/* Instantiating prefabs: one or a batch, with a parent, transforms and spawn-time values. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>
#include <string.h>

START_TEST(an_instance_has_what_its_file_says) {
    pf_object ship = must(pf_instantiate(scene.world, "ship", SPAWN()));
    ASSERT_OUTLINE(scene.world, ship, "ship(Left(Barrel) Right)");
    ck_assert_uint_eq(pf_world_count(scene.world), 4);
    ck_assert(transform_of(ship)->position.z == 3 && transform_of(ship)->scale.y == 1);
    ck_assert_int_eq(cargo_of(ship)->weight, 20);
    const pf_sprite *sprite = scene_get(links_of(ship)->target, PF_SPRITE);
    ck_assert_str_eq(pf_string_text(sprite->texture), "barrel.png");
    ck_assert(sprite->layer == 2 && sprite->color.w == 1);
    const pf_collider *collider = scene_get(scene_find(ship, "Right"), PF_COLLIDER);
    ck_assert(collider->shape == PF_SHAPE_POLYGON && pf_list_count(&collider->points) == 3);
}
END_TEST

START_TEST(an_empty_prefab_and_an_alias_spawn) {
    ASSERT_OK(LOAD_FILES(scene.store, "props/marker.prefab.yaml", "aliases: [flag]"));
    pf_object marker = must(pf_instantiate(scene.world, "flag", SPAWN()));
    ASSERT_OUTLINE(scene.world, must(pf_clone(scene.world, marker, SPAWN())), "marker");
    ck_assert_ptr_eq(pf_prefab_of(scene.world, marker), scene_prefab("props/marker"));
}
END_TEST

START_TEST(a_name_is_read_anew_on_every_call) {
    char name[] = "ship";
    scene_spawn(name);
    name[0] = 'r';
    name[1] = 'o';
    name[2] = 'w';
    name[3] = '\0';
    ck_assert_str_eq(pf_name(scene.world, scene_spawn(name)), "row");
}
END_TEST

START_TEST(batches_of_any_size_fill_holes_and_new_chunks) {
    const size_t counts[] = {0, 1, 2, 63, 64, 65, 129};
    char *expected = tree_json(scene.world, scene_spawn("ship"));
    size_t total = 1;
    for (size_t batch = 0; batch < sizeof counts / sizeof *counts; batch++) {
        pf_object ships[130] = {0};
        ASSERT_OK(
            pf_instantiate_many(scene.world, scene_prefab("ship"), counts[batch], ships, SPAWN()));
        ASSERT_NONE(ships[counts[batch]]);
        for (size_t i = 0; i < counts[batch]; i++) {
            ASSERT_TEXT(tree_json(scene.world, ships[i]), expected);
            cargo_of(ships[i])->weight = 0;
            if (i % 3 == 1)
                ASSERT_OK(pf_destroy(scene.world, ships[i]));
            else
                total++;
        }
        ck_assert_uint_eq(pf_world_count(scene.world), 4 * total);
    }
    free(expected);
}
END_TEST

START_TEST(copies_become_the_last_children_of_the_parent_in_order) {
    pf_object ship = scene_spawn("ship"), bullets[100];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 100, bullets,
                                  SPAWN(.parent = ship)));
    pf_object child = scene_find(ship, "Right");
    for (size_t i = 0; i < 100; i++) {
        child = pf_next_sibling(scene.world, child);
        ASSERT_SAME(child, bullets[i]);
        ASSERT_SAME(pf_parent(scene.world, child), ship);
    }
    ASSERT_OK(pf_destroy(scene.world, ship));
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
}
END_TEST

static void assert_placed(const pf_object *roots, const pf_transform *transforms, size_t count) {
    for (size_t i = 0; i < count; i++)
        ck_assert_mem_eq(transform_of(roots[i]), &transforms[i], sizeof *transforms);
}

START_TEST(each_copy_takes_its_own_transform) {
    pf_world *world = scene.world;
    pf_transform transforms[70];
    pf_object roots[70], copies[70];
    for (size_t i = 0; i < 70; i++)
        transforms[i] = (pf_transform){{(float)i, 0, 0}, {0, 1, 0, 0}, {2, 2, 2}};
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 70, roots,
                                  SPAWN(.transforms = transforms)));
    assert_placed(roots, transforms, 70);
    ck_assert(transform_of(scene_find(roots[69], "Left"))->position.x == -1);
    ASSERT_OK(pf_clone_many(world, roots[5], 70, copies, SPAWN(.transforms = transforms)));
    assert_placed(copies, transforms, 70);
    ASSERT_OK(pf_clone_together(world, roots + 10, 3, copies, SPAWN(.transforms = transforms)));
    assert_placed(copies, transforms, 3);
    assert_placed(roots, transforms, 70);
}
END_TEST

START_TEST(a_root_without_a_transform_is_given_one) {
    pf_transform transforms[2] = {pf_transform_identity(), pf_transform_identity()};
    transforms[1].position.y = 4;
    pf_object roots[2];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("row"), 2, roots,
                                  SPAWN(.transforms = transforms)));
    assert_placed(roots, transforms, 2);
    ck_assert_ptr_eq(pf_prefab_of(scene.world, roots[1]), scene_prefab("row"));
    ASSERT_OK(pf_clone_many(scene.world, scene_find(roots[0], "9"), 2, roots,
                            SPAWN(.transforms = transforms)));
    assert_placed(roots, transforms, 2);
    ck_assert_uint_eq(scene_count(PF_TRANSFORM), 4);
    ck_assert_ptr_null(pf_get(scene.world, scene_spawn("row"), PF_TRANSFORM));
}
END_TEST

START_TEST(a_shallow_instance_is_the_root_alone) {
    pf_object ship = must(pf_instantiate(scene.world, "ship", SPAWN(.shallow = true)));
    ASSERT_OUTLINE(scene.world, ship, "ship");
    ck_assert_uint_eq(pf_world_count(scene.world), 1);
    ck_assert_int_eq(cargo_of(ship)->weight, 20);
    /* The children that it refers to exist in no world. */
    const Links *links = links_of(ship);
    ASSERT_NONE(links->target);
    ASSERT_NONE(links->part.object);
    ck_assert_uint_eq(pf_list_count(&links->many), 3);
    ASSERT_NONE(ref_at(&links->many, 1));
    ck_assert_uint_eq(pf_map_count(&links->scores), 0);
    ck_assert_uint_gt(scene.warnings, 0);
    pf_spawn_desc reference = {.strategy = PF_CLONE_SERIALIZED, .shallow = true};
    ASSERT_SAME_TREE(scene.world, ship, must(pf_instantiate(scene.world, "ship", &reference)));
}
END_TEST

START_TEST(kept_and_transient_fields_take_nothing_from_a_prefab) {
    ASSERT_OK(LOAD_FILES(scene.store, "guard.types.yaml",
                         "Guard:\n"
                         "  fields:\n"
                         "    ward: {type: ref, keep: true}\n"
                         "    posts: {type: 'map<ref, i32>', keep: true}\n"
                         "    alarm: {type: i32, default: 3, transient: true}\n",
                         "guard.prefab.yaml",
                         "components: {Guard: {ward: ., posts: {.: 1}, alarm: 9}}"));
    pf_object guard = must(pf_instantiate(scene.world, "guard", SPAWN()));
    ASSERT_NONE(*(pf_object *)scene_field(guard, "Guard.ward"));
    ck_assert_uint_eq(pf_map_count(scene_field(guard, "Guard.posts")), 0);
    ck_assert_int_eq(*(int32_t *)scene_field(guard, "Guard.alarm"), 3);
    ck_assert_uint_gt(scene.warnings, 0);
}
END_TEST

#define FLEET 150

static struct {
    pf_object parent;
    int prepared[FLEET], created[FLEET], bullets;
    pf_strategy strategy;
} fleet;

static size_t number_of(pf_object object) {
    return (size_t)transform_of(scene_find(object, "/"))->position.x;
}

static pf_status mark_cloned(const pf_hook_event *event, const void *original,
                             const pf_clone_map *map) {
    (void)original;
    (void)map;
    ((Cargo *)event->component)->weight += 1000;
    return PF_OK;
}

static pf_status set_spawn_values(void *user, pf_world *world, pf_object root, size_t index) {
    ck_assert(world == scene.world && user == &fleet);
    ck_assert_uint_eq(number_of(root), index);
    ck_assert_int_eq(fleet.created[index], 0);
    Cargo *cargo = cargo_of(scene_find(root, "Right"));
    ck_assert_int_eq(cargo->weight, 1003);
    cargo->weight = (int32_t)index;
    fleet.prepared[index]++;
    return PF_OK;
}

static void arm_left_wing(const pf_hook_event *event) {
    if (cargo_of(event->object)->weight != 1001)
        return;
    size_t index = number_of(event->object);
    pf_object sibling = ((Links *)event->component)->target,
              root = pf_parent(event->world, sibling);
    ASSERT_OUTLINE(event->world, root, "ship(Left(Barrel) Right)");
    ASSERT_SAME(pf_parent(event->world, event->object), root);
    ASSERT_SAME(pf_parent(event->world, root), fleet.parent);
    ck_assert_int_eq(cargo_of(sibling)->weight, (int32_t)index);
    must(pf_instantiate(event->world, "bullet",
                        &(pf_spawn_desc){.strategy = fleet.strategy, .parent = sibling}));
    fleet.created[index]++;
}

static void count_bullet(const pf_hook_event *event) {
    (void)event;
    fleet.bullets++;
}

START_TEST(create_hooks_see_whole_prepared_instances_and_may_spawn) {
    pf_world *world = scene.world;
    memset(&fleet, 0, sizeof fleet);
    fleet.strategy = (pf_strategy)_i;
    fleet.parent = scene_create(NULL, NO_OBJECT);
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &(pf_hooks){.clone = mark_cloned}));
    ASSERT_OK(pf_world_set_hooks(world, scene.links, &(pf_hooks){.create = arm_left_wing}));
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION, &(pf_hooks){.create = count_bullet}));
    pf_transform transforms[FLEET];
    pf_object ships[FLEET];
    for (size_t i = 0; i < FLEET; i++)
        transforms[i] = (pf_transform){.position.x = (float)i};
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), FLEET, ships,
                                  SPAWN(.parent = fleet.parent, .transforms = transforms,
                                        .prepare = set_spawn_values, .user = &fleet)));
    ck_assert_int_eq(fleet.bullets, FLEET);
    for (size_t i = 0; i < FLEET; i++) {
        ck_assert(fleet.prepared[i] == 1 && fleet.created[i] == 1);
        ASSERT_OUTLINE(world, ships[i], "ship(Left(Barrel) Right(bullet))");
    }
}
END_TEST

static void split(const pf_hook_event *event) {
    int *budget = event->user;
    ((pf_motion *)event->component)->drag++;
    if (*budget == 0)
        return;
    --*budget;
    ASSERT_OK(pf_instantiate_many(event->world, scene_prefab("bullet"), 3, NULL, NULL));
}

START_TEST(a_create_hook_may_spawn_batches_of_its_own_prefab) {
    int budget = 40;
    pf_world *world = scene_new_world(&(pf_world_desc){.user = &budget});
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION, &(pf_hooks){.create = split}));
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("bullet"), 70, NULL, SPAWN()));
    pf_object bullets[190];
    ck_assert_uint_eq(pf_world_roots(world, bullets, 190), 190);
    for (size_t i = 0; i < 190; i++)
        ck_assert(((pf_motion *)scene_get(bullets[i], PF_MOTION))->drag == 1);
}
END_TEST

static pf_status enlist_then_fail(void *seen, pf_world *world, pf_object root, size_t index) {
    ((pf_object *)seen)[index] = root;
    ASSERT_OK(pf_group_add(world, "foes", root));
    ASSERT_OK(pf_schedule(world, root, 1, "Cargo.weight", pf_int(1)));
    return index == 99 ? pf_fail(PF_ERROR_CALLBACK, "no room") : PF_OK;
}

START_TEST(a_failing_callback_makes_no_instance) {
    pf_object parent = scene_spawn("ship"), seen[100];
    char *before = world_snapshot(scene.world);
    ASSERT_FAILS(
        pf_instantiate_many(scene.world, scene_prefab("ship"), 100, NULL,
                            SPAWN(.parent = parent, .prepare = enlist_then_fail, .user = seen)),
        PF_ERROR_CALLBACK, "no room");
    ASSERT_TEXT(world_snapshot(scene.world), before);
    ck_assert_uint_eq(pf_group_members(scene.world, "foes", NULL, 0), 0);
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 100, NULL, SPAWN()));
    for (size_t i = 0; i < 100; i++)
        ck_assert(!pf_alive(scene.world, seen[i]));
    free(before);
}
END_TEST

START_TEST(strategies_have_names) {
    ck_assert_str_eq(pf_strategy_name(PF_CLONE_COMPILED), "compiled");
    ck_assert_str_eq(pf_strategy_name(PF_CLONE_HANDWRITTEN), "handwritten");
    ck_assert_str_eq(pf_strategy_name(PF_CLONE_REFLECTED), "reflected");
    ck_assert_str_eq(pf_strategy_name(PF_CLONE_SERIALIZED), "serialized");
    ck_assert_ptr_null(pf_strategy_name((pf_strategy)STRATEGY_COUNT));
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, an_instance_has_what_its_file_says);
    ADD_STRATEGY_TEST(tests, an_empty_prefab_and_an_alias_spawn);
    tcase_add_test(tests, a_name_is_read_anew_on_every_call);
    ADD_STRATEGY_TEST(tests, batches_of_any_size_fill_holes_and_new_chunks);
    ADD_STRATEGY_TEST(tests, copies_become_the_last_children_of_the_parent_in_order);
    ADD_STRATEGY_TEST(tests, each_copy_takes_its_own_transform);
    ADD_STRATEGY_TEST(tests, a_root_without_a_transform_is_given_one);
    ADD_STRATEGY_TEST(tests, a_shallow_instance_is_the_root_alone);
    ADD_STRATEGY_TEST(tests, kept_and_transient_fields_take_nothing_from_a_prefab);
    ADD_STRATEGY_TEST(tests, create_hooks_see_whole_prepared_instances_and_may_spawn);
    ADD_STRATEGY_TEST(tests, a_create_hook_may_spawn_batches_of_its_own_prefab);
    ADD_STRATEGY_TEST(tests, a_failing_callback_makes_no_instance);
    tcase_add_test(tests, strategies_have_names);
}
