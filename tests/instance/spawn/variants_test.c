/* Variants and nested prefabs as they spawn, and as their bases change. */
#include "support/project.h"

#include <stdio.h>

static const char turret[] =
    "id: mount\n"
    "components: {Kit: {to: Barrel, all: [$ammo, $shield, /, $ammo/Trail]}}\n"
    "children:\n"
    "  - name: Barrel\n"
    "    components:\n"
    "      Sprite: {texture: barrel.png, layer: 1}\n"
    "      Collider: {radius: 2}\n"
    "      Kit: {to: /, extra: {$ref: $ammo}, part: '$ammo:Kit', scores: {$ammo: 1}}\n"
    "    children: [{name: Tip}]\n"
    "  - {name: Ammo, id: ammo, prefab: bullet, components: {Tag: }}\n"
    "  - {name: Shield, id: shield, children: [{name: Glow}]}\n";

static void add_turret(void) {
    EDIT("turret", turret, "bullet", "{components: {Kit: {health: 1}}, children: [{name: Trail}]}",
         "plasma",
         "{components: {Kit: {health: 2}},"
         " children: [{name: Core, id: core, components: {Kit: {to: /}}}]}");
}

static bool has(pf_object root, const char *path, const char *type) {
    return pf_get(project.world, project_find(root, path),
                  pf_store_find_type(project.store, type));
}

static const char *items_of(pf_object root) {
    static char text[64];
    const pf_list *items = project_field(root, ".", "Kit.items");
    size_t used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < pf_list_count(items); i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s,",
                                 pf_string_text(*(const pf_string *)pf_list_at(items, i)));
    return text;
}

START_TEST(every_kind_of_override_changes_its_own_instance_alone) {
    add_turret();
    EDIT("ship",
         "components: {Kit: {to: Left/Gun, all: [$left/$ammo, $scope, $left/$ammo/$core]}}\n"
         "children:\n"
         "  - name: Left\n"
         "    id: left\n"
         "    prefab: turret\n"
         "    components: {Kit: {health: 7, all.resize: 3}}\n"
         "    overrides:\n"
         "      Barrel:\n"
         "        name: Gun\n"
         "        active: false\n"
         "        components: {Sprite: {layer: 2, color.w: 0.5}, Kit: {all: [/, $scope]}}\n"
         "        remove_components: [Collider]\n"
         "        children: [{name: Scope, id: scope, before: Tip}]\n"
         "      $ammo: {prefab: plasma}\n"
         "      $shield: {remove: true}\n"
         "  - prefab: turret\n");
    pf_object ship = project_spawn("ship", _i);
    ASSERT_PROBLEMS(0, 0);
    ASSERT_OUTLINE(project.world, ship,
                   "ship(Left(Gun(Scope Tip) Ammo(Core))"
                   " turret(Barrel(Tip) Ammo(Trail) Shield(Glow)))");
    const pf_sprite *sprite = project_field(ship, "Left/Gun", "Sprite");
    ck_assert_str_eq(pf_string_text(sprite->texture), "barrel.png");
    ck_assert(sprite->layer == 2 && sprite->color.x == 1 && sprite->color.w == 0.5F);
    ck_assert(!has(ship, "Left/Gun", "Collider") && has(ship, "turret/Barrel", "Collider"));
    ck_assert(!pf_active(project.world, project_find(ship, "Left/Gun")));
    ck_assert_int_eq(INT_AT(ship, "Left", "Kit.health"), 7);

    ASSERT_REFERS(ship, ".", "Kit.to", "Left/Gun");
    ASSERT_REFERS(ship, ".", "Kit.all.0", "Left/Ammo");
    ASSERT_REFERS(ship, ".", "Kit.all.1", "Left/Gun/Scope");
    ASSERT_REFERS(ship, ".", "Kit.all.2", "Left/Ammo/Core");
    ASSERT_REFERS(ship, "Left", "Kit.to", "Left/Gun");
    ASSERT_REFERS(ship, "Left", "Kit.all.1", NULL);
    ASSERT_REFERS(ship, "Left/Gun", "Kit.to", "Left");
    ASSERT_REFERS(ship, "Left/Gun", "Kit.all.0", ".");
    ASSERT_REFERS(ship, "turret", "Kit.all.1", "turret/Shield");
    ASSERT_REFERS(ship, "turret/Barrel", "Kit.to", "turret");
    ASSERT_SAME(project_find(project_find(ship, "turret/Barrel"), "$ammo"),
                project_find(ship, "turret/Ammo"));
    ASSERT_SAME_TREE(project.world, ship, project_spawn("ship", PF_CLONE_SERIALIZED));
}
END_TEST

START_TEST(a_swapped_object_keeps_its_id_place_name_and_references) {
    add_turret();
    EDIT("hot",
         "prefab: turret\n"
         "overrides:\n"
         "  $ammo: {prefab: plasma, components: {Kit: {to: Core}}, children: [{name: Fin}]}\n"
         "  Barrel: {components: {Kit: {all: [$ammo]}}}\n");
    pf_object hot = project_spawn("hot", _i), ammo = project_find(hot, "$ammo");
    ASSERT_PROBLEMS(0, 0);
    ASSERT_OUTLINE(project.world, hot, "hot(Barrel(Tip) Ammo(Core Fin) Shield(Glow))");
    ck_assert_int_eq(INT_AT(hot, "Ammo", "Kit.health"), 2);
    ck_assert(!has(hot, "Ammo", "Tag"));
    ASSERT_REFERS(hot, ".", "Kit.all.0", "Ammo");
    ASSERT_REFERS(hot, ".", "Kit.all.3", NULL);
    ASSERT_REFERS(hot, "Ammo", "Kit.to", "$ammo/$core");
    ASSERT_REFERS(hot, "Ammo/Core", "Kit.to", "Ammo");
    ASSERT_REFERS(hot, "Barrel", "Kit.all.0", "Ammo");
    ASSERT_REFERS(hot, "Barrel", "Kit.part", "Ammo");
    ASSERT_SAME(pf_any_get(project_field(hot, "Barrel", "Kit.extra")).as.object, ammo);
    ck_assert_ptr_nonnull(pf_map_get(project_field(hot, "Barrel", "Kit.scores"), pf_ref(ammo)));
}
END_TEST

START_TEST(a_name_taken_from_a_nested_root_changes_with_a_swap) {
    add_turret();
    EDIT("gun", "children: [{prefab: bullet}]", "mid", "prefab: gun", "hot",
         "{prefab: mid, overrides: {bullet: {prefab: plasma}}, components: {Kit: {to: bullet}}}");
    pf_object hot = project_spawn("hot", 0);
    ASSERT_OUTLINE(project.world, hot, "hot(plasma(Core))");
    ASSERT_REFERS(hot, ".", "Kit.to", "plasma");
}
END_TEST

START_TEST(an_override_follows_an_id_through_a_rename_and_a_move) {
    EDIT("base", "children: [{name: Arm, id: arm}, {name: Body}]", "variant",
         "{prefab: base, components: {Kit: {to: $arm}},"
         " overrides: {$arm: {components: {Kit: {health: 5}}, children: [{name: Hand}]}}}");
    ASSERT_OUTLINE(project.world, project_spawn("variant", _i), "variant(Arm(Hand) Body)");
    EDIT("base", "children: [{name: Body, children: [{name: Arm}, {name: Limb, id: arm}]}]");
    pf_object variant = project_spawn("variant", _i);
    ASSERT_OUTLINE(project.world, variant, "variant(Body(Arm Limb(Hand)))");
    ck_assert_int_eq(INT_AT(variant, "Body/Limb", "Kit.health"), 5);
    ck_assert(!has(variant, "Body/Arm", "Kit"));
    ASSERT_REFERS(variant, ".", "Kit.to", "Body/Limb");
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(keys_places_and_references_follow_former_names) {
    EDIT("base",
         "children: [{name: Limb, renamed_from: [Arm, Wing]},"
         " {name: Torso, renamed_from: Body}, {name: Wing}]",
         "middle", "{prefab: base, overrides: {Torso: {name: Trunk}}}", "top",
         "children:\n"
         "  - prefab: middle\n"
         "    children: [{name: Neck, before: Body}]\n"
         "    components: {Kit: {all: [Arm, Wing, Torso]}}\n"
         "    overrides: {Arm: {children: [{name: Hand}]}}\n");
    pf_object top = project_spawn("top", 0);
    ASSERT_PROBLEMS(0, 0);
    ASSERT_OUTLINE(project.world, top, "top(middle(Limb(Hand) Neck Trunk Wing))");
    ASSERT_REFERS(top, "middle", "Kit.all.0", "middle/Limb");
    ASSERT_REFERS(top, "middle", "Kit.all.1", "middle/Wing");
    ASSERT_REFERS(top, "middle", "Kit.all.2", "middle/Trunk");
}
END_TEST

START_TEST(a_renamed_prefab_is_found_by_its_alias_and_its_old_default_name) {
    EDIT("parts/gun", "children: [{name: Tip}]", "ship",
         "{children: [{prefab: parts/gun}], components: {Kit: {to: gun/Tip}}}");
    ASSERT_OUTLINE(project.world, project_spawn("ship", 0), "ship(gun(Tip))");
    EDIT("parts/gun", "", "cannon", "{aliases: [parts/gun], children: [{name: Tip}]}");
    pf_object ship = project_spawn("ship", 0);
    ASSERT_OUTLINE(project.world, ship, "ship(cannon(Tip))");
    ASSERT_REFERS(ship, ".", "Kit.to", "cannon/Tip");
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(keys_use_the_names_from_before_and_references_those_after) {
    EDIT("base", "children: [{name: A, id: a}, {name: B, id: b}]", "variant",
         "prefab: base\n"
         "children: [{name: C, before: B}]\n"
         "components: {Kit: {to: A}}\n"
         "overrides: {A: {name: B}, B: {name: A, components: {Tag: }}}\n");
    pf_object variant = project_spawn("variant", 0);
    ASSERT_OUTLINE(project.world, variant, "variant(B C A)");
    ASSERT_REFERS(variant, ".", "Kit.to", "$b");
    ck_assert(has(variant, "$b", "Tag"));

    EDIT("variant", "{prefab: base, children: [{name: A}], overrides: {A: {name: Old}}}");
    ASSERT_OUTLINE(project.world, project_spawn("variant", 0), "variant(Old B A)");
}
END_TEST

START_TEST(an_override_with_no_target_warns_and_applies_again_when_it_returns) {
    const char *whole = "children: [{name: Arm}, {name: Leg}]";
    EDIT(
        "base", whole, "variant",
        "prefab: base\n"
        "overrides:\n"
        "  Arm: {components: {Kit: {health: 5, to: ../Leg}}, children: [{name: Hand, id: hand}]}\n"
        "components: {Kit: {all: [$hand, Arm/Hand, Leg]}}\n");
    pf_object before = project_spawn("variant", _i);
    EDIT("base", "children: [{name: Leg}]");
    pf_object meanwhile = project_spawn("variant", _i);
    ASSERT_OUTLINE(project.world, meanwhile, "variant(Leg)");
    ASSERT_REFERS(meanwhile, ".", "Kit.all.0", NULL);
    ASSERT_REFERS(meanwhile, ".", "Kit.all.1", NULL);
    ASSERT_REFERS(meanwhile, ".", "Kit.all.2", "Leg");
    ASSERT_PROBLEMS(0, 3);
    ASSERT_LOGGED("variant:3:3: warning: the override of 'Arm' has no target in 'base'");
    ASSERT_LOGGED("variant:4:26: warning: Kit.all: the reference is null: the path '$hand'");

    EDIT("base", whole);
    pf_object after = project_spawn("variant", _i);
    ck_assert_int_eq(INT_AT(after, "Arm", "Kit.health"), 5);
    ASSERT_SAME_TREE(project.world, before, after);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(a_value_equal_to_the_base_stays_when_the_base_changes) {
    EDIT("base", "components: {Kit: {health: 5, size: {width: 1, height: 1}}}", "variant",
         "{prefab: base, components: {Kit: {health: 5, size: {width: 1}}}}");
    ck_assert_int_eq(INT_AT(project_spawn("variant", _i), ".", "Kit.size.height"), 1);
    EDIT("base", "components: {Kit: {health: 6, size: {width: 2, height: 2}}}");
    pf_object variant = project_spawn("variant", _i);
    ck_assert_int_eq(INT_AT(variant, ".", "Kit.health"), 5);
    ck_assert_int_eq(INT_AT(variant, ".", "Kit.size.width"), 1);
    ck_assert_int_eq(INT_AT(variant, ".", "Kit.size.height"), 2);
}
END_TEST

START_TEST(an_append_comes_after_what_the_base_gains) {
    EDIT("base", "components: {Kit: {items: [a, b]}}", "variant",
         "{prefab: base, components: {Kit: {items.append: [v]}}}", "top",
         "{prefab: variant, components: {Kit: {items.append: [w], items.0: z}}}");
    ck_assert_str_eq(items_of(project_spawn("variant", _i)), "a,b,v,");
    EDIT("base", "components: {Kit: {items: [a, b, c]}}");
    ck_assert_str_eq(items_of(project_spawn("top", _i)), "z,b,c,v,w,");
    ck_assert_str_eq(items_of(project_spawn("variant", _i)), "a,b,c,v,");
    ck_assert_str_eq(items_of(project_spawn("base", _i)), "a,b,c,");
}
END_TEST

START_TEST(an_empty_component_is_left_alone_and_a_removed_and_listed_one_is_reset) {
    EDIT("base", "components: {Kit: {health: 5, items: [a]}, Motion: {drag: 2}}", "variant",
         "{prefab: base, remove_components: [Kit, Tag, Sprite],\n"
         " components: {Motion: , Tag: , Kit: {items.append: [v]}}}");
    pf_object variant = project_spawn("variant", 0);
    ck_assert_float_eq(*(float *)project_field(variant, ".", "Motion.drag"), 2);
    ck_assert_int_eq(INT_AT(variant, ".", "Kit.health"), 100);
    ck_assert_str_eq(items_of(variant), "v,");
    ck_assert(has(variant, ".", "Tag"));
    ASSERT_PROBLEMS(0, 1);
    ASSERT_LOGGED("variant:1:46: warning: the object has no Sprite to remove");
}
END_TEST

START_TEST(references_to_a_removed_child_are_null_and_the_base_is_unaffected) {
    add_turret();
    EDIT("bare", "prefab: turret\noverrides:\n  $ammo: {remove: true}\n  Shield: {remove: false}");
    pf_object bare = project_spawn("bare", _i), base = project_spawn("turret", _i);
    ASSERT_OUTLINE(project.world, bare, "bare(Barrel(Tip) Shield(Glow))");
    ASSERT_REFERS(bare, ".", "Kit.all.0", NULL);
    ASSERT_REFERS(bare, ".", "Kit.all.1", "Shield");
    ASSERT_REFERS(bare, ".", "Kit.all.3", NULL);
    ASSERT_REFERS(bare, "Barrel", "Kit.part", NULL);
    ck_assert_uint_eq(pf_map_count(project_field(bare, "Barrel", "Kit.scores")), 0);
    ASSERT_NONE(pf_find(project.world, bare, "$ammo"));
    ASSERT_PROBLEMS(0, 1);
    ASSERT_LOGGED("bare:3:3: warning: dropped an entry");
    ASSERT_REFERS(base, ".", "Kit.all.3", "Ammo/Trail");
    ck_assert_uint_eq(pf_map_count(project_field(base, "Barrel", "Kit.scores")), 1);
}
END_TEST

START_TEST(a_variant_that_takes_a_removed_key_out_of_a_map_gets_no_warning) {
    add_turret();
    EDIT("bare", "{prefab: turret, overrides: {$ammo: {remove: true},"
                 " Barrel: {components: {Kit: {health: 1, scores.remove: [$ammo]}}}}}");
    pf_object bare = project_spawn("bare", 0);
    ck_assert_uint_eq(pf_map_count(project_field(bare, "Barrel", "Kit.scores")), 0);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(what_a_file_says_of_an_object_that_it_removes_is_a_warning) {
    add_turret();
    EDIT("bare",
         "prefab: turret\n"
         "components: {Kit: {to: Shield/Glow, all: [$shield]}}\n"
         "children: [{name: Plate, id: shield, before: Shield}, {name: Last}]\n"
         "overrides: {Shield: {remove: true}, Shield/Glow: {children: [{name: Spark}]}}\n");
    pf_object bare = project_spawn("bare", 0);
    ASSERT_OUTLINE(project.world, bare, "bare(Barrel(Tip) Ammo(Trail) Plate Last)");
    ASSERT_REFERS(bare, ".", "Kit.to", NULL);
    ASSERT_REFERS(bare, ".", "Kit.all.0", "Plate");
    ASSERT_PROBLEMS(0, 2);
    ASSERT_LOGGED("'Shield/Glow' leads to an object that is removed");
    ASSERT_LOGGED("the override of 'Shield/Glow' has no target");
}
END_TEST

static const struct {
    const char *changes, *outline;
    size_t warnings;
} orders[] = {
    {"Row: {children: [{name: X, before: B}, {name: Y, before: B}]}", "A X Y B C", 0},
    {"Row: {children: [{name: X, before: Row/A}, {name: Y, before: $c}]}", "X A B Y C", 0},
    {"Row: {children: [{name: X, before: ../B}, {name: Y, before: /base/Row/A}]}", "Y A X B C", 0},
    {"Row: {children: [{name: X, before: $y}, {name: Y, id: y, before: A}]}", "X Y A B C", 0},
    {"Row/C: {before: A}", "C A B", 0},
    {"Row/A: {before: $c}", "B A C", 0},
    {"Row/C: {before: B}, Row/B: {before: Row/A}", "C B A", 0},
    {"Row/A: {before: X}, Row: {children: [{name: X}]}", "B C A X", 0},
    {"Row: {children: [{name: X, before: Gone}, {name: Y, before: Row}]}", "A B C X Y", 2},
    {"Row/B: {before: Gone}, Row/A: {before: A}", "A B C", 2},
    {"Row/A: {before: C}, Row/C: {before: A}", "A B C", 2},
};

START_TEST(before_places_an_object_among_its_siblings) {
    char text[256], outline[64];
    snprintf(text, sizeof text, "children: [{prefab: base, overrides: {%s}}]", orders[_i].changes);
    snprintf(outline, sizeof outline, "top(base(Row(%s)))", orders[_i].outline);
    EDIT("base", "children: [{name: Row, children: [{name: A}, {name: B}, {name: C, id: c}]}]",
         "top", text);
    ASSERT_OUTLINE(project.world, project_spawn("top", 0), outline);
    ASSERT_PROBLEMS(0, orders[_i].warnings);
}
END_TEST

START_TEST(an_override_two_levels_down_changes_one_object_in_any_load_order) {
    static const char *const files[][2] = {
        {"leaf.prefab.yaml", "children: [{name: Dot, components: {Sprite: {layer: 1}}}]"},
        {"twig.prefab.yaml", "children: [{name: A, prefab: leaf}, {name: B, prefab: leaf}]"},
        {"tree.prefab.yaml",
         "children: [{name: A, prefab: twig},"
         " {name: B, prefab: twig, overrides: {A/Dot: {components: {Sprite: {layer: 9}}}}}]"}};
    static const char *const dots[] = {"A/A/Dot", "A/B/Dot", "B/A/Dot", "B/B/Dot"};
    for (size_t order = 0; order < 6; order++) {
        pf_store *store = pf_store_create(NULL);
        for (size_t i = 0; i < 3; i++) {
            const char *const *file = files[(order + i * (1 + order / 3)) % 3];
            ASSERT_OK(LOAD_FILES(store, file[0], file[1]));
        }
        pf_world *world = pf_world_create(store, NULL);
        pf_object tree = must(pf_instantiate(world, "tree", SPAWN(.shallow = false)));
        ck_assert_uint_eq(pf_world_count(world), 11);
        for (size_t i = 0; i < 4; i++) {
            const pf_sprite *sprite = pf_get(world, pf_find(world, tree, dots[i]), PF_SPRITE);
            ck_assert_int_eq(sprite->layer, i == 2 ? 9 : 1);
        }
        pf_world_destroy(world);
        pf_store_destroy(store);
    }
}
END_TEST

START_TEST(children_with_alternating_components_keep_their_written_order) {
    EDIT("base",
         "children: [{name: A, components: {Tag: }}, {name: B, components: {Sprite: }},"
         " {name: C, components: {Tag: }}, {name: D}, {name: E, components: {Sprite: }}]",
         "variant",
         "{prefab: base, children: [{name: F, components: {Tag: }}, {name: G, prefab: base},"
         " {name: H, components: {Sprite: }}], overrides: {C: {remove_components: [Tag]}}}");
    const char *outline = "variant(A B C D E F G(A B C D E) H)";
    pf_object variant = project_spawn("variant", _i);
    ASSERT_OUTLINE(project.world, variant, outline);
    ASSERT_OUTLINE(project.world, must(pf_clone(project.world, variant, SPAWN(.shallow = false))),
                   outline);
}
END_TEST

START_TEST(a_variant_has_its_own_name_and_the_ids_of_its_base) {
    EDIT("base", "{name: Base, id: top, active: false, children: [{name: A, id: a}]}", "kinds/one",
         "{prefab: base, id: top, children: [{name: B, id: b, components: {Kit: {to: $a}}}]}",
         "outer", "children: [{prefab: kinds/one, id: a, active: true}, {prefab: base}]");
    pf_object outer = project_spawn("outer", 0);
    ASSERT_OUTLINE(project.world, outer, "outer(one(A B) Base(A))");
    ASSERT_REFERS(outer, "$a/$b", "Kit.to", "$a/$a");
    ck_assert(pf_active(project.world, project_find(outer, "$a/$top")));
    ck_assert(!pf_active(project.world, project_find(outer, "Base")));
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    ADD_STRATEGY_TEST(tests, every_kind_of_override_changes_its_own_instance_alone);
    ADD_STRATEGY_TEST(tests, a_swapped_object_keeps_its_id_place_name_and_references);
    tcase_add_test(tests, a_name_taken_from_a_nested_root_changes_with_a_swap);
    ADD_STRATEGY_TEST(tests, an_override_follows_an_id_through_a_rename_and_a_move);
    tcase_add_test(tests, keys_places_and_references_follow_former_names);
    tcase_add_test(tests, a_renamed_prefab_is_found_by_its_alias_and_its_old_default_name);
    tcase_add_test(tests, keys_use_the_names_from_before_and_references_those_after);
    ADD_STRATEGY_TEST(tests, an_override_with_no_target_warns_and_applies_again_when_it_returns);
    ADD_STRATEGY_TEST(tests, a_value_equal_to_the_base_stays_when_the_base_changes);
    ADD_STRATEGY_TEST(tests, an_append_comes_after_what_the_base_gains);
    tcase_add_test(tests, an_empty_component_is_left_alone_and_a_removed_and_listed_one_is_reset);
    ADD_STRATEGY_TEST(tests, references_to_a_removed_child_are_null_and_the_base_is_unaffected);
    tcase_add_test(tests, a_variant_that_takes_a_removed_key_out_of_a_map_gets_no_warning);
    tcase_add_test(tests, what_a_file_says_of_an_object_that_it_removes_is_a_warning);
    tcase_add_loop_test(tests, before_places_an_object_among_its_siblings, 0,
                        (int)(sizeof orders / sizeof *orders));
    ADD_STRATEGY_TEST(tests, an_override_two_levels_down_changes_one_object_in_any_load_order);
    ADD_STRATEGY_TEST(tests, children_with_alternating_components_keep_their_written_order);
    tcase_add_test(tests, a_variant_has_its_own_name_and_the_ids_of_its_base);
}
