/* Named groups of objects. */
#include "support/scene.h"

#include <stdio.h>

static void join(const char *group, pf_object object) {
    ASSERT_OK(pf_group_add(scene.world, group, object));
}

START_TEST(members_are_listed_once_in_the_order_of_joining) {
    pf_object first = scene_spawn("bullet"), second = scene_spawn("bullet");
    pf_object third = scene_find(scene_spawn("ship"), "Left"), members[4] = {0};
    join("foes", third);
    join("foes", first);
    join("foes", second);
    join("foes", third);
    ck_assert_uint_eq(pf_group_members(scene.world, "foes", members, 1), 3);
    ASSERT_NONE(members[1]);
    ASSERT_OK(pf_group_remove(scene.world, "foes", first));
    ck_assert(!pf_group_has(scene.world, "foes", first));
    join("foes", first);
    ck_assert_uint_eq(pf_group_members(scene.world, "foes", members, 4), 3);
    ck_assert_mem_eq(members, ((pf_object[4]){third, second, first}), sizeof members);
}
END_TEST

START_TEST(an_object_lists_its_groups_in_the_order_of_joining) {
    pf_object object = scene_spawn("bullet");
    join("alpha", scene_spawn("bullet"));
    char name[] = "zulu";
    join(name, object);
    name[0] = 'h';
    join("mike", object);
    join("alpha", object);
    ASSERT_OK(pf_group_remove(scene.world, "mike", object));
    const char *groups[2] = {NULL};
    ck_assert_uint_eq(pf_groups_of(scene.world, object, groups, 1), 2);
    ck_assert_ptr_null(groups[1]);
    ck_assert_uint_eq(pf_groups_of(scene.world, object, groups, 2), 2);
    ck_assert_str_eq(groups[0], "zulu");
    ck_assert_str_eq(groups[1], "alpha");
}
END_TEST

START_TEST(destroyed_objects_leave_and_their_successors_do_not_join) {
    pf_object ship = scene_spawn("ship"), stays = scene_spawn("bullet"), member = NO_OBJECT;
    join("foes", ship);
    join("foes", stays);
    join("foes", scene_find(ship, "Left/Barrel"));
    join("guns", scene_find(ship, "Left/Barrel"));
    ASSERT_OK(pf_destroy(scene.world, ship));
    pf_object next = scene_spawn("ship");
    ck_assert_uint_eq(pf_group_members(scene.world, "foes", &member, 1), 1);
    ASSERT_SAME(member, stays);
    ck_assert_uint_eq(pf_group_members(scene.world, "guns", NULL, 0), 0);
    ck_assert(!pf_group_has(scene.world, "foes", next) &&
              !pf_group_has(scene.world, "foes", ship));
}
END_TEST

START_TEST(empty_groups_take_no_memory) {
    pf_object object = scene_spawn("bullet");
    size_t settled = 0;
    for (int i = 0; i < 2000; i++) {
        char name[32];
        snprintf(name, sizeof name, "wave %04d", i);
        join(name, object);
        ASSERT_OK(pf_group_remove(scene.world, name, object));
        if (i == 100)
            settled = scene.counts.bytes;
    }
    ck_assert_uint_le(scene.counts.bytes, settled);
}
END_TEST

START_TEST(a_large_group_keeps_its_order_as_members_go) {
    static pf_object bullets[3000], members[3000];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 3000, bullets, NULL));
    for (size_t i = 0; i < 3000; i++)
        join("all", bullets[i]);
    for (size_t i = 0; i < 3000; i += 3) {
        ASSERT_OK(pf_destroy(scene.world, bullets[i]));
        ASSERT_OK(pf_group_remove(scene.world, "all", bullets[i + 1]));
    }
    ck_assert_uint_eq(pf_group_members(scene.world, "all", members, 3000), 1000);
    for (size_t i = 0; i < 1000; i++)
        ASSERT_SAME(members[i], bullets[3 * i + 2]);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, members_are_listed_once_in_the_order_of_joining);
    tcase_add_test(tests, an_object_lists_its_groups_in_the_order_of_joining);
    tcase_add_test(tests, destroyed_objects_leave_and_their_successors_do_not_join);
    tcase_add_test(tests, empty_groups_take_no_memory);
    tcase_add_test(tests, a_large_group_keeps_its_order_as_members_go);
}
