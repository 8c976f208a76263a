/* Creating, naming and destroying objects, and giving them components. */
#include "support/scene.h"
#include "support/trees.h"

START_TEST(a_new_object_is_active_and_bare) {
    pf_world *world = scene.world;
    pf_object object = scene_create(NULL, NO_OBJECT);
    ck_assert(pf_alive(world, object) && pf_active(world, object));
    ck_assert_str_eq(pf_name(world, object), "");
    ck_assert_uint_eq(pf_components_of(world, object, NULL, 0), 0);
    ASSERT_NONE(pf_parent(world, object));
    ck_assert_ptr_null(pf_prefab_of(world, object));
    ck_assert_uint_eq(pf_world_count(world), 1);
    ck_assert_ptr_eq(pf_world_store(world), scene.store);
}
END_TEST

START_TEST(a_name_is_copied) {
    char name[] = "first";
    pf_object object = scene_create(name, NO_OBJECT);
    name[0] = 'w';
    ck_assert_str_eq(pf_name(scene.world, object), "first");
    ASSERT_OK(pf_rename(scene.world, object, name));
    name[0] = 'x';
    ck_assert_str_eq(pf_name(scene.world, object), "wirst");
    ASSERT_OK(pf_rename(scene.world, object, pf_name(scene.world, object) + 1));
    ck_assert_str_eq(pf_name(scene.world, object), "irst");
}
END_TEST

START_TEST(renaming_changes_one_instance) {
    pf_object ship = scene_spawn("ship"), other = scene_spawn("ship");
    ASSERT_OK(pf_rename(scene.world, scene_find(ship, "Left"), "Port"));
    ASSERT_OK(pf_rename(scene.world, scene_find(ship, "Right"), ""));
    ASSERT_OUTLINE(scene.world, ship, "ship(Port(Barrel) _)");
    ASSERT_OUTLINE(scene.world, other, "ship(Left(Barrel) Right)");
    ASSERT_OUTLINE(scene.world, scene_spawn("ship"), "ship(Left(Barrel) Right)");
}
END_TEST

START_TEST(destroying_takes_the_descendants_and_nothing_else) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object barrel = scene_find(left, "Barrel"), scope = scene_create("Scope", barrel);
    pf_object guest = scene_spawn("ship");
    ASSERT_OK(pf_attach(world, guest, scope, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(world, left));
    ck_assert(!pf_alive(world, left) && !pf_alive(world, barrel));
    ck_assert(!pf_alive(world, scope) && !pf_alive(world, guest));
    ASSERT_OUTLINE(world, ship, "ship(Right)");
    ck_assert_uint_eq(pf_world_count(world), 2);
}
END_TEST

START_TEST(a_detached_child_outlives_its_instance) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    Cargo *cargo = cargo_of(left);
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(scene.world, ship));
    for (int i = 0; i < 200; i++)
        cargo_of(scene_find(scene_spawn("ship"), "Left"))->weight = -1;
    ck_assert(!pf_alive(scene.world, ship));
    ASSERT_OUTLINE(scene.world, left, "Left(Barrel)");
    ck_assert_ptr_eq(cargo_of(left), cargo);
    ck_assert_int_eq(cargo->weight, 1);
    const pf_sprite *sprite = scene_get(scene_find(left, "Barrel"), PF_SPRITE);
    ck_assert_str_eq(pf_string_text(sprite->texture), "barrel.png");
}
END_TEST

START_TEST(added_components_have_their_defaults) {
    pf_object object = scene_create(NULL, NO_OBJECT);
    const pf_transform *transform = scene_add(object, PF_TRANSFORM);
    ck_assert(transform->position.x == 0 && transform->rotation.z == 0);
    ck_assert(transform->rotation.w == 1 && transform->scale.x == 1 && transform->scale.z == 1);
    const pf_sprite *sprite = scene_add(object, PF_SPRITE);
    ck_assert(sprite->color.x == 1 && sprite->color.w == 1 && sprite->layer == 0);
    ck_assert_str_eq(pf_string_text(sprite->texture), "");
    pf_collider *collider = scene_add(object, PF_COLLIDER);
    ck_assert_int_eq(collider->shape, PF_SHAPE_CIRCLE);
    ck_assert_ptr_nonnull(pf_list_append(scene.world, &collider->points, pf_default()));
    ck_assert_int_eq(((Bulk *)scene_add(object, scene.bulk))->cells[99], 0);
    scene_add(object, scene.sampler);
    ck_assert_int_eq(*(int32_t *)scene_field(object, "Sampler.heat"), 7);
}
END_TEST

START_TEST(adding_twice_gives_the_same_component) {
    pf_object ship = scene_spawn("ship");
    ck_assert_ptr_eq(scene_add(ship, scene.cargo), cargo_of(ship));
    ck_assert_int_eq(cargo_of(ship)->weight, 20);
    Bulk *bulk = scene_add(ship, scene.bulk);
    bulk->cells[5] = 5;
    ck_assert_ptr_eq(scene_add(ship, scene.bulk), bulk);
    ck_assert_int_eq(bulk->cells[5], 5);
}
END_TEST

START_TEST(a_removed_component_comes_back_with_its_defaults) {
    pf_object ship = scene_spawn("ship"), other = scene_spawn("ship");
    ASSERT_OK(pf_remove(scene.world, ship, scene.links));
    ASSERT_OK(pf_remove(scene.world, ship, scene.cargo));
    ck_assert_ptr_null(pf_get(scene.world, ship, scene.links));
    ck_assert_uint_eq(pf_list_count(&links_of(other)->many), 3);
    const Links *links = scene_add(ship, scene.links);
    ASSERT_NONE(links->target);
    ck_assert_uint_eq(pf_list_count(&links->many), 0);
    ck_assert_int_eq(((Cargo *)scene_add(ship, scene.cargo))->weight, 0);
}
END_TEST

START_TEST(a_type_without_fields_is_a_component) {
    pf_object ship = scene_spawn("ship");
    ck_assert_ptr_null(pf_get(scene.world, ship, scene.tag));
    ck_assert_ptr_eq(scene_add(ship, scene.tag), pf_get(scene.world, ship, scene.tag));
    ASSERT_OK(pf_remove(scene.world, ship, scene.tag));
    ck_assert_ptr_null(pf_get(scene.world, ship, scene.tag));
}
END_TEST

START_TEST(components_are_listed_in_rising_order) {
    pf_object ship = scene_spawn("ship");
    scene_add(ship, scene.tag);
    scene_add(ship, PF_MOTION);
    ASSERT_OK(pf_remove(scene.world, ship, scene.cargo));
    pf_type types[5] = {0};
    ck_assert_uint_eq(pf_components_of(scene.world, ship, types, 2), 4);
    ck_assert_mem_eq(types, ((pf_type[5]){PF_TRANSFORM, PF_MOTION}), sizeof types);
    ck_assert_uint_eq(pf_components_of(scene.world, ship, types, 5), 4);
    ck_assert_mem_eq(types, ((pf_type[5]){PF_TRANSFORM, PF_MOTION, scene.links, scene.tag}),
                     sizeof types);
}
END_TEST

START_TEST(setting_a_component_copies_it_deeply) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), right = scene_find(ship, "Right");
    pf_object object = scene_create(NULL, NO_OBJECT);
    pf_collider view = *(pf_collider *)scene_get(right, PF_COLLIDER);
    ASSERT_OK(pf_set(world, object, PF_COLLIDER, &view));
    ASSERT_OK(pf_set(world, object, PF_SPRITE, scene_get(right, PF_SPRITE)));
    ASSERT_OK(pf_destroy(world, ship));
    ASSERT_OK(pf_world_trim(world));

    pf_collider *collider = scene_get(object, PF_COLLIDER);
    ASSERT_OK(pf_set(world, object, PF_COLLIDER, collider));
    ck_assert_uint_eq(pf_list_count(&collider->points), 3);
    ck_assert(((pf_vec2 *)pf_list_items(&collider->points, PF_VEC2))[2].y == 1);
    ck_assert_str_eq(pf_string_text(*(pf_string *)scene_field(object, "Sprite.texture")),
                     "wing.png");
}
END_TEST

START_TEST(a_component_never_moves) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    Cargo *cargo = cargo_of(left);
    pf_motion *motion = scene_add(left, PF_MOTION);
    Bulk *bulk = scene_add(left, scene.bulk);
    motion->drag = 3;
    bulk->cells[99] = 4;

    pf_object others[300];
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 300, others, NULL));
    for (size_t i = 0; i < 300; i++) {
        scene_add(scene_find(others[i], "Left"), i % 2 ? PF_MOTION : scene.bulk);
        if (i % 3)
            ASSERT_OK(pf_destroy(world, others[i]));
    }
    scene_add(left, PF_SPRITE);
    ASSERT_OK(pf_remove(world, left, scene.links));
    ASSERT_OK(pf_attach(world, left, others[0], PF_ATTACH_KEEP_GLOBAL));
    ASSERT_OK(pf_destroy(world, ship));
    ASSERT_OK(pf_world_trim(world));

    ck_assert(cargo_of(left) == cargo && cargo->weight == 1);
    ck_assert(scene_get(left, PF_MOTION) == motion && motion->drag == 3);
    ck_assert(scene_get(left, scene.bulk) == bulk && bulk->cells[99] == 4);
}
END_TEST

START_TEST(components_are_aligned_for_their_types) {
    typedef struct Wide {
        long double value;
    } Wide;
    typedef struct Narrow {
        uint8_t value;
    } Narrow;
    pf_store *store = pf_store_create(NULL);
    pf_type narrow = PF_REGISTER(store, Narrow, PF_FIELD(Narrow, value, "u8"));
    pf_type wide = PF_REGISTER(store, Wide, PF_OPAQUE(Wide, value));
    pf_world *world = pf_world_create(store, NULL);
    for (int i = 0; i < 70; i++) {
        pf_object object = must(pf_create(world, NULL, NO_OBJECT));
        ck_assert_ptr_nonnull(pf_add(world, object, narrow));
        void *added = pf_add(world, object, wide);
        void *cloned = pf_get(world, pf_clone(world, object, NULL), wide);
        ck_assert(added && (uintptr_t)added % _Alignof(Wide) == 0);
        ck_assert(cloned && (uintptr_t)cloned % _Alignof(Wide) == 0);
    }
    pf_world_destroy(world);
    pf_store_destroy(store);
}
END_TEST

START_TEST(a_plain_no_leaves_the_last_error_alone) {
    pf_world *world = scene.world;
    pf_object object = scene_create(NULL, NO_OBJECT), gone = scene_create(NULL, NO_OBJECT);
    ASSERT_OK(pf_destroy(world, gone));
    pf_fail(PF_ERROR_IO, "earlier");
    ck_assert_ptr_null(pf_get(world, object, PF_MOTION));
    ASSERT_NONE(pf_parent(world, object));
    ASSERT_NONE(pf_first_child(world, object));
    ASSERT_NONE(pf_next_sibling(world, object));
    ASSERT_NONE(pf_next_in_tree(world, object, object));
    ck_assert_ptr_null(pf_prefab_of(world, object));
    ck_assert(!pf_alive(world, gone) && !pf_group_has(world, "none", object));
    ASSERT_LAST_ERROR(PF_ERROR_IO, "earlier");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_new_object_is_active_and_bare);
    tcase_add_test(tests, a_name_is_copied);
    tcase_add_test(tests, renaming_changes_one_instance);
    tcase_add_test(tests, destroying_takes_the_descendants_and_nothing_else);
    tcase_add_test(tests, a_detached_child_outlives_its_instance);
    tcase_add_test(tests, added_components_have_their_defaults);
    tcase_add_test(tests, adding_twice_gives_the_same_component);
    tcase_add_test(tests, a_removed_component_comes_back_with_its_defaults);
    tcase_add_test(tests, a_type_without_fields_is_a_component);
    tcase_add_test(tests, components_are_listed_in_rising_order);
    tcase_add_test(tests, setting_a_component_copies_it_deeply);
    tcase_add_test(tests, a_component_never_moves);
    tcase_add_test(tests, components_are_aligned_for_their_types);
    tcase_add_test(tests, a_plain_no_leaves_the_last_error_alone);
}
