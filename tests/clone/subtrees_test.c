/* Cloning whole, edited and partial instances: the structure of the copy, and what it inherits. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

static void attach(pf_object object, pf_object parent) {
    ASSERT_OK(pf_attach(scene.world, object, parent, PF_ATTACH_KEEP_LOCAL));
}

START_TEST(an_edited_child_is_cloned_with_all_its_edits) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object scope = scene_create("Scope", scene_find(left, "Barrel"));
    ((Links *)scene_add(scope, scene.links))->target = left;
    ((Bulk *)scene_add(left, scene.bulk))->cells[99] = 8;
    scene_add(left, scene.tag);
    links_of(left)->target = scope;
    cargo_of(left)->weight = 11;
    ASSERT_OK(pf_remove(world, scene_find(left, "Barrel"), scene.links));
    ASSERT_OK(pf_rename(world, left, "Port"));
    ASSERT_OK(pf_set_active(world, scope, false));

    pf_object copy = must(pf_clone(world, left, SPAWN()));
    ASSERT_OUTLINE(world, copy, "Port(Barrel(Scope))");
    ASSERT_SAME_TREE(world, copy, left);
    ASSERT_SAME(links_of(copy)->target, scene_find(copy, "Barrel/Scope"));
    ASSERT_NONE(pf_parent(world, copy));
    ASSERT_OUTLINE(world, ship, "ship(Port(Barrel(Scope)) Right)");
    ck_assert_uint_eq(pf_world_count(world), 8);
}
END_TEST

/* Each of these alone must keep a clone from taking the instance for an unedited one. */
static void make_one_edit(int edit, pf_object root, pf_object child) {
    pf_world *world = scene.world;
    pf_object first = pf_first_child(world, root);
    switch (edit) {
    case 0:
        ASSERT_OK(pf_rename(world, child, "renamed"));
        break;
    case 1:
        ASSERT_OK(pf_rename(world, root, "renamed"));
        break;
    case 2:
        ASSERT_OK(pf_set_active(world, child, false));
        break;
    case 3:
        ASSERT_OK(pf_set_active(world, root, false));
        break;
    case 4:
        scene_add(child, PF_MOTION);
        break;
    case 5:
        scene_add(root, scene.bulk);
        break;
    case 6:
        ASSERT_OK(pf_remove(world, child, scene.cargo));
        break;
    case 7:
        ASSERT_OK(pf_destroy(world, child));
        break;
    case 8:
        ASSERT_OK(pf_detach(world, child, PF_ATTACH_KEEP_LOCAL));
        break;
    case 9:
        ASSERT_OK(pf_attach_before(world, child, first, PF_ATTACH_KEEP_LOCAL));
        break;
    case 10:
        attach(child, first);
        break;
    case 11:
        scene_create("added", child);
        break;
    default:
        must(pf_instantiate(world, "bullet", &(pf_spawn_desc){.parent = child}));
    }
}

START_TEST(any_single_edit_shows_in_a_clone) {
    for (int edit = 0; edit < 13; edit++) {
        for (int tall = 0; tall < 2; tall++) {
            pf_object root = scene_spawn(tall ? "row" : "ship");
            make_one_edit(edit, root, scene_find(root, tall ? "150" : "Right"));
            pf_object copy = must(pf_clone(scene.world, root, SPAWN()));
            ASSERT_SAME_TREE(scene.world, copy, root);
            ck_assert_ptr_eq(pf_prefab_of(scene.world, copy), scene_prefab(tall ? "row" : "ship"));
        }
    }
}
END_TEST

START_TEST(a_shallow_clone_has_the_components_and_nothing_else) {
    pf_world *world = scene.world;
    pf_object parent = scene_create("parent", NO_OBJECT), source = scene_create("crate", parent);
    ((pf_transform *)scene_add(source, PF_TRANSFORM))->position = (pf_vec3){1, 2, 3};
    ((Cargo *)scene_add(source, scene.cargo))->weight = 20;
    pf_object child = scene_create("lid", source);
    ((pf_transform *)scene_add(child, PF_TRANSFORM))->position.y = 1;
    ASSERT_OK(pf_group_add(world, "freight", source));
    ASSERT_OK(pf_schedule(world, source, 1, "Cargo.weight", pf_int(0)));

    pf_object shallow = must(pf_clone(world, source, SPAWN(.shallow = true)));
    pf_object deep = must(pf_clone(world, source, SPAWN()));
    pf_vec3 position = transform_of(shallow)->position;
    ck_assert(position.x == 1 && position.y == 2 && position.z == 3);
    ck_assert_uint_eq(pf_child_count(world, shallow), 0);
    ck_assert_uint_eq(pf_group_members(world, "freight", NULL, 0), 1);
    ck_assert_uint_eq(pf_scheduled_count(world, shallow) + pf_scheduled_count(world, deep), 0);
    ASSERT_NONE(pf_parent(world, shallow));
    ASSERT_NONE(pf_parent(world, deep));
    ASSERT_OK(pf_world_step(world, 2));
    ck_assert_int_eq(cargo_of(source)->weight, 0);
    ck_assert_int_eq(cargo_of(shallow)->weight, 20);

    attach(must(pf_clone(world, child, SPAWN())), shallow);
    ASSERT_SAME_TREE(world, shallow, deep);
}
END_TEST

START_TEST(a_count_of_zero_clones_nothing) {
    ASSERT_OK(pf_clone_many(scene.world, scene_spawn("ship"), 0, NULL, SPAWN()));
    ASSERT_OK(pf_clone_together(scene.world, NULL, 0, NULL, SPAWN()));
    ck_assert_uint_eq(pf_world_count(scene.world), 4);
}
END_TEST

START_TEST(a_copy_may_go_inside_its_source) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_clone_many(scene.world, left, 2, NULL, SPAWN(.parent = left)));
    ASSERT_OUTLINE(scene.world, left, "Left(Barrel Left(Barrel) Left(Barrel))");
    ship = scene_spawn("ship");
    ASSERT_OK(
        pf_clone_many(scene.world, ship, 2, NULL, SPAWN(.parent = scene_find(ship, "Right"))));
    ASSERT_OUTLINE(scene.world, ship,
                   "ship(Left(Barrel) Right(ship(Left(Barrel) Right) ship(Left(Barrel) Right)))");
}
END_TEST

START_TEST(a_whole_instance_keeps_its_prefab_and_a_part_has_none) {
    pf_world *world = scene.world;
    pf_object ship = must(pf_instantiate(world, "ship", SPAWN())), left = scene_find(ship, "Left");
    ck_assert_ptr_eq(pf_prefab_of(world, ship), scene_prefab("ship"));
    ck_assert_ptr_null(pf_prefab_of(world, left));
    pf_object whole = must(pf_clone(world, ship, SPAWN()));
    ck_assert_ptr_eq(pf_prefab_of(world, whole), scene_prefab("ship"));
    ASSERT_SAME(scene_find(whole, "$barrel"), scene_find(whole, "Left/Barrel"));
    pf_object part = must(pf_clone(world, left, SPAWN()));
    ck_assert_ptr_null(pf_prefab_of(world, part));
    ASSERT_NONE(pf_find(world, part, "$barrel"));
    ck_assert_ptr_null(pf_prefab_of(world, must(pf_clone(world, ship, SPAWN(.shallow = true)))));
}
END_TEST

START_TEST(prefabs_of_one_structure_are_told_apart) {
    const char *text = "children: [{name: Lid, id: lid}]\nname: Box";
    ASSERT_OK(LOAD_FILES(scene.store, "first.prefab.yaml", text, "second.prefab.yaml", text));
    for (int round = 0; round < 4; round++) {
        const char *name = round % 2 ? "first" : "second";
        pf_object box = must(pf_instantiate(scene.world, name, SPAWN()));
        pf_object copy = must(pf_clone(scene.world, box, SPAWN()));
        ck_assert_ptr_eq(pf_prefab_of(scene.world, copy), scene_prefab(name));
        ASSERT_OK(pf_destroy(scene.world, box));
    }
    pf_object lookalike = scene_create("Box", NO_OBJECT);
    scene_create("Lid", lookalike);
    ck_assert_ptr_null(pf_prefab_of(scene.world, must(pf_clone(scene.world, lookalike, SPAWN()))));
}
END_TEST

START_TEST(ids_follow_an_edited_instance_into_its_clones) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "$barrel");
    ASSERT_OK(pf_rename(world, barrel, "Tube"));
    attach(barrel, scene_create("Mount", scene_find(ship, "Right")));
    ASSERT_OK(pf_destroy(world, scene_find(ship, "Left")));
    for (int generation = 0; generation < 3; generation++) {
        pf_object copy = must(pf_clone(world, ship, SPAWN()));
        ASSERT_OK(pf_destroy(world, ship));
        ASSERT_OK(pf_world_trim(world));
        ship = copy;
        ASSERT_SAME(scene_find(ship, "$barrel"), scene_find(ship, "Right/Mount/Tube"));
        ASSERT_SAME(scene_find(scene_find(ship, "$barrel"), "$right"), scene_find(ship, "Right"));
        ASSERT_NONE(pf_find(world, ship, "$left"));
        ck_assert_ptr_eq(pf_prefab_of(world, ship), scene_prefab("ship"));
        if (generation == 1)
            scene_create("Extra", ship);
    }
}
END_TEST

START_TEST(instances_nested_at_run_time_keep_their_own_prefabs_and_ids) {
    pf_world *world = scene.world;
    pf_object hangar = scene_create("hangar", NO_OBJECT), outer = scene_spawn("ship");
    attach(outer, hangar);
    attach(scene_spawn("ship"), scene_find(outer, "Right"));
    attach(scene_spawn("bullet"), hangar);
    for (int generation = 0; generation < 2; generation++) {
        hangar = must(pf_clone(world, hangar, SPAWN()));
        outer = scene_find(hangar, "ship");
        pf_object inner = scene_find(outer, "Right/ship");
        ck_assert_ptr_null(pf_prefab_of(world, hangar));
        ck_assert_ptr_eq(pf_prefab_of(world, outer), scene_prefab("ship"));
        ck_assert_ptr_eq(pf_prefab_of(world, inner), scene_prefab("ship"));
        ck_assert_ptr_eq(pf_prefab_of(world, scene_find(hangar, "bullet")),
                         scene_prefab("bullet"));
        ASSERT_SAME(scene_find(outer, "$barrel"), scene_find(outer, "Left/Barrel"));
        ASSERT_SAME(scene_find(inner, "$barrel"), scene_find(inner, "Left/Barrel"));
        ASSERT_SAME(scene_find(scene_find(inner, "Left"), "/"), inner);
    }
    pf_object alone = must(pf_clone(world, scene_find(outer, "Right/ship"), SPAWN()));
    ck_assert_ptr_eq(pf_prefab_of(world, alone), scene_prefab("ship"));
    ASSERT_SAME(scene_find(alone, "$left"), scene_find(alone, "Left"));
}
END_TEST

START_TEST(hierarchies_of_any_size_are_cloned) {
    pf_object root = scene_create("root", NO_OBJECT), last = root;
    for (int32_t size = 2; size <= 130; size++) {
        last = scene_create(NULL, size % 3 ? last : root);
        ((Cargo *)scene_add(last, scene.cargo))->weight = size;
        ((Links *)scene_add(root, scene.links))->target = last;
        if (size % 64 > 2 && size % 64 < 63)
            continue;
        pf_object copies[2];
        ASSERT_OK(pf_clone_many(scene.world, root, 2, copies, SPAWN()));
        ASSERT_SAME_TREE(scene.world, must(pf_clone(scene.world, copies[1], SPAWN())), root);
    }
}
END_TEST

/* Each round leaves an unused layout behind, which the world frees now and then. */
static char *snapshot_after_churn(pf_strategy strategy) {
    pf_world *world = scene_new_world(NULL);
    pf_spawn_desc desc = {.strategy = strategy};
    pf_object crate = scene_create(NULL, NO_OBJECT), bullet = scene_spawn("bullet");
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        ASSERT_OK(pf_rename(world, crate, name));
        ASSERT_OK(pf_destroy(world, must(pf_clone(world, crate, &desc))));
        ASSERT_OK(pf_clone_many(world, bullet, 64, NULL, &desc));
    }
    return world_snapshot(world);
}

START_TEST(handles_and_query_order_do_not_depend_on_the_strategy) {
    char *expected = snapshot_after_churn(PF_CLONE_SERIALIZED);
    ASSERT_TEXT(snapshot_after_churn((pf_strategy)_i), expected);
    free(expected);
}
END_TEST

/* Its layout's lists are null pointers, to which clang's UBSan lets nothing be added. */
START_TEST(a_prefab_with_no_components_is_spawned_cloned_and_freed) {
    ASSERT_OK(LOAD_FILES(scene.store, "void.prefab.yaml", "children: [{name: Inner}]"));
    pf_object first = must(pf_instantiate(scene.world, "void", SPAWN()));
    ASSERT_OUTLINE(scene.world, must(pf_clone(scene.world, first, SPAWN())), "void(Inner)");
    ASSERT_OK(pf_prefab_unload(scene_prefab("void")));
    scene_new_world(NULL);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, an_edited_child_is_cloned_with_all_its_edits);
    ADD_STRATEGY_TEST(tests, any_single_edit_shows_in_a_clone);
    ADD_STRATEGY_TEST(tests, a_shallow_clone_has_the_components_and_nothing_else);
    ADD_STRATEGY_TEST(tests, a_count_of_zero_clones_nothing);
    ADD_STRATEGY_TEST(tests, a_copy_may_go_inside_its_source);
    ADD_STRATEGY_TEST(tests, a_whole_instance_keeps_its_prefab_and_a_part_has_none);
    ADD_STRATEGY_TEST(tests, prefabs_of_one_structure_are_told_apart);
    ADD_STRATEGY_TEST(tests, ids_follow_an_edited_instance_into_its_clones);
    ADD_STRATEGY_TEST(tests, instances_nested_at_run_time_keep_their_own_prefabs_and_ids);
    ADD_STRATEGY_TEST(tests, hierarchies_of_any_size_are_cloned);
    ADD_STRATEGY_TEST(tests, handles_and_query_order_do_not_depend_on_the_strategy);
    ADD_STRATEGY_TEST(tests, a_prefab_with_no_components_is_spawned_cloned_and_freed);
}
