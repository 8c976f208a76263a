/* Restoring a save after its prefabs and types have changed. */
#include "support/project.h"
#include "support/saves.h"

#define CART_BODY                                                                                 \
    "components: {Kit: {health: 1}}\n"                                                            \
    "children: [{name: A, id: a, components: {Kit: , Tag: }}, {name: B, id: b}, {name: C}]"

static pf_object spawn_cart(void) {
    EDIT("cart", CART_BODY);
    return project_spawn("cart", 0);
}

static pf_object add_child(pf_object parent, const char *name) {
    return must(pf_create(project.world, name, parent));
}

static void attach(pf_object root, const char *path, const char *parent) {
    ASSERT_OK(pf_attach(project.world, project_find(root, path), project_find(root, parent),
                        PF_ATTACH_KEEP_LOCAL));
}

static pf_object restore_after(pf_object root, const char *text) {
    text_buffer save = save_tree(project.world, root);
    EDIT("cart", text);
    return restore_tree(project.world, save, NULL);
}

START_TEST(an_edited_instance_stays_linked_through_three_rounds_and_a_rename) {
    pf_world *world = project.world;
    pf_object cart = spawn_cart(), copy = cart;
    ASSERT_OK(pf_rename(world, cart, "Mine"));
    INT_AT(cart, "A", "Kit.health") = 5;
    ASSERT_OK(pf_destroy(world, project_find(cart, "B")));
    add_child(cart, "Added");
    for (int round = 0; round < 3; round++) {
        copy = round_trip(world, copy);
        ASSERT_SAME_TREE(world, copy, cart);
        ck_assert_ptr_eq(pf_prefab_of(world, copy), project_prefab("cart"));
    }
    text_buffer save = save_tree(world, copy);
    EDIT("cart", "", "wagon", "aliases: [cart]\n" CART_BODY);
    copy = restore_tree(world, save, NULL);
    ASSERT_SAME_TREE(world, copy, cart);
    ck_assert_ptr_eq(pf_prefab_of(world, copy), project_prefab("wagon"));
    ck_assert_ptr_eq(pf_prefab_of(world, round_trip(world, cart)), project_prefab("wagon"));
    ASSERT_PROBLEMS(0, 0);

    EDIT("wagon", "children: [{name: Z, id: a, components: {Kit: }}, {name: B}, {name: C}]");
    ASSERT_OK(pf_world_merge(world));
    ASSERT_OUTLINE(world, copy, "Mine(Z C Added)");
    ck_assert_int_eq(INT_AT(copy, "$a", "Kit.health"), 5);
}
END_TEST

START_TEST(an_old_save_picks_up_fixes_and_keeps_its_differences) {
    pf_object cart = spawn_cart();
    INT_AT(cart, ".", "Kit.size.width") = 4;
    *(pf_object *)project_field(cart, "A", "Kit.to") = project_find(cart, "C");
    cart = restore_after(cart, "components: {Kit: {health: 2, size: {width: 8, height: 9}}}\n"
                               "children: [{name: New}, {name: D, renamed_from: [C]}, {name: B,\n"
                               "  children: [{name: Z, id: a, components: {Kit: {health: 3}}}]}]");
    ASSERT_OUTLINE(project.world, cart, "cart(New D B(Z))");
    ck_assert_int_eq(INT_AT(cart, ".", "Kit.health"), 2);
    ck_assert_int_eq(INT_AT(cart, ".", "Kit.size.width"), 4);
    ck_assert_int_eq(INT_AT(cart, ".", "Kit.size.height"), 9);
    ck_assert_int_eq(INT_AT(cart, "B/Z", "Kit.health"), 3);
    ASSERT_REFERS(cart, "B/Z", "Kit.to", "D");
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(gained_children_take_the_places_that_a_merge_gives_them) {
    static const char *const expected[] = {"cart(N C O Added A B P)", "cart(N B P C O Added A)"};
    pf_object cart = spawn_cart();
    pf_object added = add_child(cart, "Added");
    if (_i)
        attach(cart, "A", ".");
    else
        ASSERT_OK(
            pf_attach_before(project.world, added, project_find(cart, "B"), PF_ATTACH_KEEP_LOCAL));
    pf_object copy = restore_after(cart, "children: [{name: N}, {name: C}, {name: O}, {name: A},\n"
                                         "  {name: B}, {name: P}]");
    ASSERT_OUTLINE(project.world, copy, expected[_i]);
    ASSERT_OK(pf_world_merge(project.world));
    ASSERT_SAME_TREE(project.world, copy, cart);
}
END_TEST

static pf_object any_object(uint64_t *random, pf_object root) {
    pf_object at = root;
    for (uint32_t steps = random_below(random, 9); steps; steps--) {
        pf_object next = pf_next_in_tree(project.world, root, at);
        at = next.id ? next : root;
    }
    return at;
}

START_TEST(restoring_after_a_fix_gives_what_merging_it_does) {
    pf_world *world = project.world;
    uint64_t random = 31;
    pf_object carts[200];
    text_buffer saves[200];
    EDIT("cart", "children: [{name: A, children: [{name: D}, {name: E}]}, {name: B}, {name: C}]");
    for (size_t i = 0; i < 200; i++) {
        pf_object cart = carts[i] = project_spawn("cart", 0);
        for (char name[] = "a"; *name < 'a' + (int)(i % 6); ++*name) {
            pf_object object = any_object(&random, cart), other = any_object(&random, cart);
            uint32_t choice = random_below(&random, 5);
            if (choice == 0 || object.id == cart.id)
                add_child(object, name);
            else if (choice == 1)
                ASSERT_OK(pf_destroy(world, object));
            else
                (void)(choice == 2 || other.id == cart.id ? pf_attach : pf_attach_before)(
                    world, object, other, PF_ATTACH_KEEP_LOCAL);
        }
        saves[i] = save_tree(world, cart);
    }
    EDIT("cart", "children: [{name: C, children: [{name: M}]}, {name: N}, {name: B},\n"
                 "  {name: A, children: [{name: O}, {name: E}, {name: P}, {name: D}]}]");
    ASSERT_OK(pf_world_merge(world));
    for (size_t i = 0; i < 200; i++)
        ASSERT_SAME_TREE(world, restore_tree(world, saves[i], NULL), carts[i]);
}
END_TEST

START_TEST(what_has_lost_its_target_is_a_warning) {
    pf_object cart = spawn_cart(), a = project_find(cart, "A"), c = project_find(cart, "C");
    INT_AT(cart, ".", "Kit.health") = 7;
    pf_object added = add_child(a, "Added");
    ck_assert_ptr_nonnull(pf_add(project.world, added, pf_store_find_type(project.store, "Kit")));
    *(pf_object *)project_field(added, ".", "Kit.to") = c;
    ASSERT_OK(pf_destroy(project.world, project_find(cart, "B")));
    ASSERT_OK(pf_group_add(project.world, "crew", c));
    ASSERT_OK(pf_schedule(project.world, a, 1, "Kit.health", pf_int(0)));
    cart = restore_after(cart, "children: [{name: Other}]");
    ASSERT_OUTLINE(project.world, cart, "cart(Other Added)");
    ASSERT_REFERS(cart, "Added", "Kit.to", NULL);
    ASSERT_LOGGED("'cart' no longer has Kit, so its saved change is ignored");
    ASSERT_LOGGED("no longer has 'A', so what was saved of it is ignored");
    ASSERT_LOGGED("no longer has 'B', so its removal is ignored");
    ASSERT_LOGGED("'Added' referred to 'C', which is gone");
    ASSERT_LOGGED("'C' is gone, so it does not join group 'crew'");
    ASSERT_LOGGED("instruction to set Kit.health of 'A': the object is gone");
    ASSERT_PROBLEMS(0, 6);
}
END_TEST

START_TEST(moves_that_make_a_cycle_together_lose_nothing) {
    pf_object cart = spawn_cart();
    attach(cart, "A", "B");
    text_buffer save = save_tree(project.world, cart);
    EDIT("cart", "children: [{name: A, id: a, children: [{name: B, id: b}]}, {name: C}]");
    pf_restored *restored = pf_world_restore(project.world, save.text, save.length, NULL);
    ck_assert_uint_eq(restored->root_count, 2);
    ASSERT_OUTLINE(project.world, restored->roots[0], "cart(C)");
    ASSERT_OUTLINE(project.world, restored->roots[1], "A(B)");
    ASSERT_LOGGED("'A' is restored as a root");
    pf_restored_free(restored);
    free(save.text);
}
END_TEST

START_TEST(a_missing_prefab_is_an_error_unless_it_is_skipped) {
    pf_object cart = spawn_cart();
    EDIT("lamp", "children: [{name: Bulb}]");
    pf_object lamp = must(pf_instantiate(project.world, "lamp", &(pf_spawn_desc){.parent = cart}));
    ASSERT_OK(pf_rename(project.world, lamp, "Light"));
    attach(cart, "B", "Light");
    attach(cart, "Light/Bulb", "A");
    add_child(project_find(cart, "A/Bulb"), "Moth");
    text_buffer save = save_tree(project.world, cart);
    EDIT("lamp", "");
    size_t count = pf_world_count(project.world);
    ck_assert_ptr_null(pf_world_restore(project.world, save.text, save.length, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "'Light', an instance of prefab 'lamp'");
    ck_assert_uint_eq(pf_world_count(project.world), count);

    pf_restored *restored = pf_world_restore(project.world, save.text, save.length,
                                             &(pf_restore_desc){.skip_missing = true});
    free(save.text);
    ck_assert_uint_eq(restored->skipped_count, 1);
    ck_assert_str_eq(restored->skipped[0].prefab, "lamp");
    ck_assert_str_eq(restored->skipped[0].name, "Light");
    ASSERT_OUTLINE(project.world, restored->roots[0], "cart(A(Moth) C)");
    ck_assert_uint_eq(pf_world_count(project.world), count + 4);
    pf_restored_free(restored);
}
END_TEST

START_TEST(an_instance_of_an_unloaded_prefab_is_saved_in_full) {
    pf_object cart = spawn_cart();
    EDIT("cart", "");
    pf_object copy = round_trip(project.world, cart);
    ASSERT_SAME_TREE(project.world, copy, cart);
    ck_assert_ptr_null(pf_prefab_of(project.world, copy));
}
END_TEST

START_TEST(two_versions_of_one_prefab_share_a_save) {
    pf_object old = spawn_cart();
    INT_AT(old, "A", "Kit.health") = 5;
    EDIT("cart", "children: [{name: First}, {name: A, components: {Kit: }}]");
    pf_object new = must(pf_instantiate(project.world, "cart", &(pf_spawn_desc){.parent = old}));
    INT_AT(new, "A", "Kit.health") = 6;
    pf_object copy = round_trip(project.world, old);
    ASSERT_OUTLINE(project.world, copy, "cart(First A cart(First A))");
    ck_assert_int_eq(INT_AT(copy, "A", "Kit.health"), 5);
    ck_assert_int_eq(INT_AT(copy, "cart/A", "Kit.health"), 6);
}
END_TEST

START_TEST(values_follow_renamed_types_and_outlive_changed_defaults) {
    project_edit(NULL);
    pf_object plain = add_child(NO_OBJECT, "Plain");
    ck_assert_ptr_nonnull(pf_add(project.world, plain, pf_store_find_type(project.store, "Kit")));
    ck_assert_ptr_nonnull(pf_add(project.world, plain, pf_store_find_type(project.store, "Tag")));
    ASSERT_OK(pf_schedule(project.world, plain, 1, "Kit.health", pf_int(3)));
    ASSERT_OK(pf_schedule(project.world, plain, 1, "Kit.size.width", pf_int(3)));
    text_buffer save = save_tree(project.world, plain);
    pf_world_destroy(project.world);
    folder_write(&project.folder, "game.types.yaml",
                 "Gear:\n  renamed_from: [Kit]\n  fields:\n    fresh: {type: i32, default: 8}\n"
                 "    life: {type: i32, default: 1, renamed_from: [health]}\n");
    project_edit(NULL);
    project.world = pf_world_create(project.store, NULL);
    plain = restore_tree(project.world, save, NULL);
    ck_assert_int_eq(INT_AT(plain, ".", "Gear.life"), 100);
    ck_assert_int_eq(INT_AT(plain, ".", "Gear.fresh"), 8);
    ASSERT_LOGGED("there is no component type 'Tag'");
    ASSERT_LOGGED("Kit.size.width of 'Plain': the field is gone");
    ASSERT_OK(pf_world_step(project.world, 1));
    ck_assert_int_eq(INT_AT(plain, ".", "Gear.life"), 3);
}
END_TEST

START_TEST(a_version_1_save_still_has_its_values) {
    pf_world *world = project.world;
    EDIT("cart", CART_BODY);
    pf_object player = add_child(NO_OBJECT, "Player");
    pf_object level = restore_tree(world, file_bytes("tests/fixtures/version1.pfsave"),
                                   &(pf_restore_desc){.parent = player});
    ASSERT_OUTLINE(world, level, "Level(cart(A B C) Mine(Crate(C) A))");
    ck_assert_ptr_eq(pf_prefab_of(world, project_find(level, "Mine")), project_prefab("cart"));
    ck_assert_int_eq(INT_AT(level, "Mine", "Kit.health"), 1);
    ck_assert_int_eq(INT_AT(level, "Mine/A", "Kit.size.height"), -7);
    ck_assert(!pf_active(world, project_find(level, "Mine/Crate")));
    ck_assert(!pf_active_in_hierarchy(world, project_find(level, "Mine/Crate/C")));
    ck_assert_ptr_null(
        pf_get(world, project_find(level, "Mine/A"), pf_store_find_type(project.store, "Tag")));
    ASSERT_REFERS(level, "Mine/Crate", "Kit.to", "cart/B");
    ck_assert_int_eq(INT_AT(level, "Mine/Crate", "Kit.resist.ice"), 40);
    ASSERT_LOGGED("'Mine' referred to 'Player', which is the key of no object");
    ASSERT_PROBLEMS(0, 1);
    pf_object crew[2];
    ck_assert_uint_eq(pf_group_members(world, "crew", crew, 2), 2);
    ASSERT_SAME(crew[0], project_find(level, "Mine"));
    ASSERT_SAME(crew[1], project_find(level, "cart/A"));
    ASSERT_OK(pf_world_step(world, 1.25F));
    ck_assert_int_eq(INT_AT(level, "cart/A", "Kit.health"), 100);
    ASSERT_OK(pf_world_step(world, 0.25F));
    ck_assert_int_eq(INT_AT(level, "cart/A", "Kit.health"), 12);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, an_edited_instance_stays_linked_through_three_rounds_and_a_rename);
    tcase_add_test(tests, an_old_save_picks_up_fixes_and_keeps_its_differences);
    tcase_add_loop_test(tests, gained_children_take_the_places_that_a_merge_gives_them, 0, 2);
    tcase_add_test(tests, restoring_after_a_fix_gives_what_merging_it_does);
    tcase_add_test(tests, what_has_lost_its_target_is_a_warning);
    tcase_add_test(tests, moves_that_make_a_cycle_together_lose_nothing);
    tcase_add_test(tests, a_missing_prefab_is_an_error_unless_it_is_skipped);
    tcase_add_test(tests, an_instance_of_an_unloaded_prefab_is_saved_in_full);
    tcase_add_test(tests, two_versions_of_one_prefab_share_a_save);
    tcase_add_test(tests, values_follow_renamed_types_and_outlive_changed_defaults);
    tcase_add_test(tests, a_version_1_save_still_has_its_values);
}
