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
    ck_assert_uint_eq(restored->warning_count, project.warnings);
    ASSERT_LOGGED("'Light' is left out");
    ck_assert_str_eq(restored->skipped[0].prefab, "lamp");
    ck_assert_str_eq(restored->skipped[0].name, "Light");
    ASSERT_OUTLINE(project.world, restored->roots[0], "cart(A(Bulb(Moth)) C)");
    ck_assert_uint_eq(pf_world_count(project.world), count + 5);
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

/* Saves an object whose Box has the one field `it`, and restores it once that has another type. */
static pf_restored *restore_retyped(const char *old_type, const char *value,
                                    const char *new_type) {
    static const char format[] = "Box: {fields: {it: '%s', after: i32}}\n"
                                 "Old: {enum: [sword, wand, bow]}\n"
                                 "New: {enum: [bow, sword]}\n"
                                 "OldItem: {fields: {kind: Old, count: i32}}\n"
                                 "NewItem: {fields: {kind: New, count: i32}}\n";
    char text[400];
    snprintf(text, sizeof text, format, old_type);
    folder_write(&project.folder, "box.types.yaml", text);
    snprintf(text, sizeof text, "components: {Box: {it: %s, after: 7}}\nchildren: [{name: A}]",
             value);
    EDIT("box", text);
    pf_object box = project_spawn("box", 0);
    EDIT("box", "");
    text_buffer save = save_tree(project.world, box);
    pf_world_destroy(project.world);
    snprintf(text, sizeof text, format, new_type);
    folder_write(&project.folder, "box.types.yaml", text);
    project_edit(NULL);
    project.world = pf_world_create(project.store, NULL);
    (void)pf_fail(PF_ERROR_IO, "an earlier error");
    pf_restored *restored = pf_world_restore(project.world, save.text, save.length, NULL);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    ASSERT_LAST_ERROR(PF_ERROR_IO, "an earlier error");
    free(save.text);
    return restored;
}

static const struct {
    const char *old_type, *value, *new_type, *expected, *warning;
} retypings[] = {
    {"i32", "3", "f32", "3", NULL},
    {"list<i32>", "[1, 2]", "array<u8, 3>", "[1,2,0]", NULL},
    {"ref", "A", "any", "{\"ref\":1}", NULL},
    {"any", "{$ref: A}", "ref", "{\"ref\":1}", NULL},
    {"i32", "300", "u8", "0",
     "the saved object 'box': Box.it: a value is left out: 300 does not fit"},
    {"string", "text", "list<i32>", "[]", "expected list<i32>, but found a string"},
    {"i32", "1", "ref", "null", "expected ref, but found an integer"},
    {"string", "key", "ref", "null", "expected ref, but found a string"},
    {"ref", "A", "i32", "0", "expected i32, but found an extension"},
    {"list<i32>", "[1, 2]", "component_ref", "null", "Box.it"},
    {"list<Old>", "[sword, wand, bow]", "list<New>", "[\"sword\",\"bow\"]", "no value 'wand'"},
    {"list<OldItem>", "[{kind: wand, count: 2}]", "list<NewItem>",
     "[{\"kind\":\"bow\",\"count\":2}]", "NewItem.kind"},
    {"map<Old, i32>", "{wand: 1, bow: 2}", "map<New, i32>", "[[\"bow\",2]]", "no value 'wand'"},
    {"map<string, i32>", "{a: 300, b: 2}", "map<string, u8>", "{\"b\":2}", "300 does not fit"},
    {"map<f64, i32>", "{1: 1, 1.0000000001: 2}", "map<f32, i32>", "[[1,1]]", "duplicate key"},
    {"map<string, i32>", "{count: 2, '': 3}", "NewItem", "{\"kind\":\"bow\",\"count\":2}",
     "NewItem"},
    {"list<any>", "[{count: 5, 1: 2}, {}]", "list<NewItem>",
     "[{\"kind\":\"bow\",\"count\":5},{\"kind\":\"bow\",\"count\":0}]", "the name of a field"},
    {"vec3", "[1, 2, 3]", "vec2", "[1,2]", "holds only 2 elements"},
};

START_TEST(a_value_that_no_longer_fits_is_left_out_and_the_rest_is_kept) {
    pf_restored *restored =
        restore_retyped(retypings[_i].old_type, retypings[_i].value, retypings[_i].new_type);
    char expected[200], *json = tree_json(project.world, restored->roots[0]);
    snprintf(expected, sizeof expected, "\"it\":%s,\"after\":7", retypings[_i].expected);
    ASSERT_CONTAINS(json, expected);
    free(json);
    ASSERT_PROBLEMS(0, retypings[_i].warning != NULL);
    if (retypings[_i].warning)
        ASSERT_LOGGED(retypings[_i].warning);
    ck_assert_uint_eq(restored->warning_count, project.warnings);
    pf_restored_free(restored);
}
END_TEST

START_TEST(an_instance_has_its_prefabs_value_where_the_saved_one_no_longer_fits) {
    pf_object cart = spawn_cart();
    INT_AT(cart, ".", "Kit.health") = 300;
    ASSERT_OK(pf_schedule(project.world, cart, 1, "Kit.health", pf_int(400)));
    ASSERT_OK(pf_schedule(project.world, cart, 2, "Kit.health", pf_int(4)));
    text_buffer save = save_tree(project.world, cart);
    pf_world_destroy(project.world);
    folder_write(&project.folder, "game.types.yaml", "Tag:\nKit: {fields: {health: u8}}");
    project_edit(NULL);
    project.world = pf_world_create(project.store, NULL);
    cart = restore_tree(project.world, save, NULL);
    ck_assert_uint_eq(*(uint8_t *)project_field(cart, ".", "Kit.health"), 1);
    ck_assert_uint_eq(pf_scheduled_count(project.world, cart), 1);
    ASSERT_LOGGED("left out an instruction to set Kit.health of 'cart': 400 does not fit");
    ASSERT_PROBLEMS(0, 2);
}
END_TEST

START_TEST(an_arrays_element_that_no_longer_fits_has_its_prefabs_value) {
    folder_write(&project.folder, "box.types.yaml", "Box: {fields: {it: 'array<i32, 1>'}}");
    EDIT("box", "components: {Box: }");
    pf_object box = project_spawn("box", 0);
    INT_AT(box, ".", "Box.it.0") = 3;
    text_buffer save = save_tree(project.world, box);
    pf_world_destroy(project.world);
    folder_write(&project.folder, "box.types.yaml",
                 "Box: {fields: {it: 'array<Item, 1>'}}\nItem: {fields: {count: i32}}");
    EDIT("box", "components: {Box: {it: [{count: 11}]}}");
    project.world = pf_world_create(project.store, NULL);
    ck_assert_int_eq(INT_AT(restore_tree(project.world, save, NULL), ".", "Box.it.0.count"), 11);
    ASSERT_PROBLEMS(0, 1);
}
END_TEST

START_TEST(a_destroyed_key_is_no_sign_of_a_changed_game) {
    EDIT("box", "components: {Kit: {scores: [[A, 1], [B, 2]]}}\nchildren: [{name: A}, {name: B}]");
    pf_object box = project_spawn("box", 0);
    pf_map *scores = project_field(box, ".", "Kit.scores");
    ck_assert_ptr_nonnull(
        pf_map_put(project.world, scores, pf_ref(project_find(box, "B")), pf_int(3)));
    ASSERT_OK(pf_destroy(project.world, project_find(box, "A")));
    box = round_trip(project.world, box);
    ck_assert_uint_eq(pf_map_count(project_field(box, ".", "Kit.scores")), 1);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(keys_that_lose_their_targets_do_not_make_a_save_unreadable) {
    folder_write(&project.folder, "box.types.yaml",
                 "Box: {fields: {it: 'map<array<ref, 1>, i32>'}}");
    EDIT("box", "components: {Box: {it: [[[A], 1], [[B], 2]]}}\nchildren: [{name: A}, {name: B}]");
    pf_object box = project_spawn("box", 0);
    ASSERT_OK(pf_destroy(project.world, project_find(box, "A")));
    ASSERT_OK(pf_destroy(project.world, project_find(box, "B")));
    EDIT("box", "");
    box = round_trip(project.world, box);
    ck_assert_uint_eq(pf_map_count(project_field(box, ".", "Box.it")), 1);
    ASSERT_LOGGED("duplicate key");
}
END_TEST

START_TEST(a_save_after_a_reload_uses_the_names_of_the_new_types) {
    folder_write(&project.folder, "box.types.yaml", "Box: {fields: {old: i32}}\nLid:");
    EDIT("box", "components: {Box: , Lid: }");
    pf_object box = project_spawn("box", 0), plain = add_child(box, "Plain");
    ck_assert_ptr_nonnull(pf_add(project.world, plain, pf_store_find_type(project.store, "Box")));
    ASSERT_OK(pf_remove(project.world, box, pf_store_find_type(project.store, "Lid")));
    INT_AT(box, ".", "Box.old") = 5;
    INT_AT(box, "Plain", "Box.old") = 6;
    folder_write(&project.folder, "box.types.yaml",
                 "Box: {fields: {new: {type: i32, renamed_from: old}}}\nCap: {renamed_from: Lid}");
    EDIT("box", "components: {Box: , Cap: }");
    text_buffer save = save_tree(project.world, box);
    folder_write(&project.folder, "box.types.yaml", "Box: {fields: {new: i32}}\nCap:");
    project_edit(NULL);
    box = restore_tree(project.world, save, NULL);
    ASSERT_PROBLEMS(0, 0);
    ck_assert_int_eq(INT_AT(box, ".", "Box.new"), 5);
    ck_assert_int_eq(INT_AT(box, "Plain", "Box.new"), 6);
}
END_TEST

START_TEST(two_saved_components_may_have_become_one) {
    folder_write(&project.folder, "box.types.yaml",
                 "A: {fields: {a: i32}}\nB: {fields: {b: i32}}");
    EDIT("box", "components: {A: }\nchildren: [{name: Lid, components: {A: }}]");
    pf_object box = project_spawn("box", 0), lid = project_find(box, "Lid");
    ASSERT_OK(pf_remove(project.world, lid, pf_store_find_type(project.store, "A")));
    *(int32_t *)pf_add(project.world, lid, pf_store_find_type(project.store, "B")) = 3;
    *(int32_t *)pf_add(project.world, box, pf_store_find_type(project.store, "B")) = 2;
    INT_AT(box, ".", "A.a") = 1;
    text_buffer save = save_tree(project.world, box);
    pf_world_destroy(project.world);
    folder_write(&project.folder, "box.types.yaml",
                 "C: {renamed_from: [A, B], fields: {a: i32, b: i32}}");
    project_edit(NULL);
    project.world = pf_world_create(project.store, NULL);
    box = restore_tree(project.world, save, NULL);
    ck_assert_int_eq(INT_AT(box, ".", "C.a"), 1);
    ck_assert_int_eq(INT_AT(box, ".", "C.b"), 2);
    ck_assert_int_eq(INT_AT(box, "Lid", "C.b"), 3);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(an_instruction_to_set_a_pointer_is_not_saved) {
    folder_write(&project.folder, "box.types.yaml", "Box: {fields: {it: pointer}}");
    EDIT("box", "components: {Box: }");
    pf_object box = project_spawn("box", 0);
    void *pointer = &project;
    ASSERT_OK(pf_schedule(project.world, box, 1, "Box.it", pf_data(PF_POINTER, (void *)&pointer)));
    ck_assert_uint_eq(pf_scheduled_count(project.world, round_trip(project.world, box)), 0);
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
    tcase_add_loop_test(tests, a_value_that_no_longer_fits_is_left_out_and_the_rest_is_kept, 0,
                        sizeof retypings / sizeof *retypings);
    tcase_add_test(tests, an_instance_has_its_prefabs_value_where_the_saved_one_no_longer_fits);
    tcase_add_test(tests, an_arrays_element_that_no_longer_fits_has_its_prefabs_value);
    tcase_add_test(tests, a_destroyed_key_is_no_sign_of_a_changed_game);
    tcase_add_test(tests, keys_that_lose_their_targets_do_not_make_a_save_unreadable);
    tcase_add_test(tests, a_save_after_a_reload_uses_the_names_of_the_new_types);
    tcase_add_test(tests, two_saved_components_may_have_become_one);
    tcase_add_test(tests, an_instruction_to_set_a_pointer_is_not_saved);
}
