/* What a player has done outlasts a patch, by way of a save and of a merge alike. */
#include "support/project.h"
#include "support/saves.h"

#include <stdio.h>

#define HEALTH(n) "components: {Kit: {health: " #n "}}"
#define AT(x) "Transform: {position: [" #x ", 0, 0]}"

enum {
    BY_SAVE,
    BY_MERGE
};

static pf_object play(const char *text) {
    EDIT("level", text);
    return project_spawn("level", 0);
}

/* Gives the subtree as it is after the level's file has changed. */
static pf_object patch(int way, pf_object top, const char *text) {
    if (way == BY_MERGE) {
        EDIT("level", text);
        ASSERT_OK(pf_world_merge(project.world));
        return top;
    }
    text_buffer save = save_tree(project.world, top);
    ASSERT_OK(pf_destroy(project.world, top));
    EDIT("level", text);
    return restore_tree(project.world, save, NULL);
}

static void set_health(pf_object object, int health) {
    ASSERT_OK(pf_field_set(project.world, object, "Kit.health", pf_int(health)));
}

static void destroy(pf_object root, const char *path) {
    ASSERT_OK(pf_destroy(project.world, project_find(root, path)));
}

static pf_object child(pf_object parent, size_t position) {
    pf_object found = pf_first_child(project.world, parent);
    while (position--)
        found = pf_next_sibling(project.world, found);
    return must(found);
}

static void assert_healths(pf_object parent, const char *expected) {
    char text[100] = "";
    for (size_t i = 0; i < pf_child_count(project.world, parent); i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%d", i ? " " : "",
                 INT_AT(child(parent, i), ".", "Kit.health"));
    ck_assert_str_eq(text, expected);
}

#define PATCHED_KIT "components: {Kit: {health: 9, size: {width: 9, height: 9}}}"

START_TEST(a_value_that_was_set_stays_and_its_neighbours_follow) {
    pf_world *world = project.world;
    pf_object level = play(HEALTH(0));
    pf_type kit = pf_store_find_type(project.store, "Kit");
    switch (_i / 2) {
    case 0:
        set_health(level, 0);
        break;
    case 1:
        ASSERT_OK(pf_field_set_yaml(world, level, "Kit.health", "0"));
        break;
    case 2:
        ASSERT_OK(pf_schedule(world, level, 1, "Kit.health", pf_int(0)));
        ASSERT_OK(pf_world_step(world, 2));
        break;
    case 3: {
        pf_object other = project_spawn("level", 0);
        INT_AT(level, ".", "Kit.health") = 50;
        ASSERT_OK(pf_set(world, level, kit, pf_get(world, other, kit)));
        break;
    }
    case 4:
        INT_AT(level, ".", "Kit.health") = 50;
        free(save_of(world, NULL).text);
        INT_AT(level, ".", "Kit.health") = 0;
        break;
    case 5:
        INT_AT(level, ".", "Kit.health") = 50;
        level = patch(_i % 2, level, HEALTH(50));
        INT_AT(level, ".", "Kit.health") = 0;
        level = patch(_i % 2, level, HEALTH(0));
        break;
    default:
        set_health(level, 0);
        level = must(pf_clone(world, level, NULL));
    }
    level = patch(_i % 2, level, PATCHED_KIT);
    ck_assert_int_eq(INT_AT(level, ".", "Kit.health"), 0);
    ck_assert_int_eq(INT_AT(level, ".", "Kit.size.width"), 9);
}
END_TEST

START_TEST(a_value_follows_again_after_a_revert_a_failed_set_or_a_respawn) {
    pf_world *world = project.world;
    pf_object level = play(HEALTH(0));
    if (_i / 2 == 3)
        ck_assert_int_ne(pf_field_set(world, level, "Kit.health", pf_text("many")), PF_OK);
    else
        set_health(level, 5);
    pf_differences *differences = pf_differences_of(world, level);
    if (_i / 2 < 2)
        ASSERT_OK(pf_revert(world, level, _i / 2 ? differences->items : NULL));
    pf_differences_free(differences);
    if (_i / 2 == 2) {
        ASSERT_OK(pf_destroy(world, level));
        level = project_spawn("level", 0);
    }
    ck_assert_int_eq(INT_AT(patch(_i % 2, level, PATCHED_KIT), ".", "Kit.health"), 9);
}
END_TEST

START_TEST(a_name_and_an_active_flag_that_were_set_back_stay) {
    pf_world *world = project.world;
    pf_object level = play("children: [{name: A, id: a}, {name: B, id: b}]");
    pf_object a = child(level, 0);
    ASSERT_OK(pf_rename(world, a, "A"));
    ASSERT_OK(pf_set_active(world, a, false));
    ASSERT_OK(pf_set_active(world, a, true));
    level = patch(_i, level,
                  "children: [{name: X, id: a, active: false}, {name: Y, id: b, active: false}]");
    ASSERT_OUTLINE(world, level, "level(A Y)");
    ck_assert(pf_active(world, child(level, 0)) && !pf_active(world, child(level, 1)));
}
END_TEST

START_TEST(state_stays_though_no_write_was_seen) {
    folder_write(&project.folder, "purse.types.yaml",
                 "Purse: {fields: {gold: {type: i32, state: true}, room: i32,\n"
                 "                 bag: {type: Size, state: true}}}");
    pf_object level = play("children: [{name: A, components: {Purse: }}]");
    level =
        patch(_i, level,
              "children: [{name: A, components: {Purse: {gold: 9, room: 9, bag: {width: 9}}}}]");
    ck_assert_int_eq(INT_AT(level, "A", "Purse.gold"), 0);
    ck_assert_int_eq(INT_AT(level, "A", "Purse.bag.width"), 0);
    ck_assert_int_eq(INT_AT(level, "A", "Purse.room"), 9);
}
END_TEST

START_TEST(what_was_taken_stays_whole_when_the_prefab_loses_it) {
    pf_world *world = project.world;
    pf_object game = must(pf_create(world, "Game", NO_OBJECT));
    pf_object level = play("children: [{name: Sword, active: false,\n"
                           "  components: {Tag: , Kit: {health: 7, to: Gem, items: [a]}},\n"
                           "  children: [{name: Gem, " HEALTH(3) "}, {name: Hilt, id: hilt}]},\n"
                                                                 "  {name: Shield}]");
    pf_object sword = project_find(level, "Sword");
    ASSERT_OK(pf_attach(world, level, game, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(world, sword, game, PF_ATTACH_KEEP_LOCAL));
    INT_AT(sword, ".", "Kit.size.width") = 4;
    ASSERT_OK(pf_remove(world, sword, pf_store_find_type(project.store, "Tag")));
    ASSERT_OK(pf_group_add(world, "gear", sword));
    char *expected = tree_json(world, sword);
    game = patch(_i, game, "children: [{name: Hilt, id: hilt}]");
    ASSERT_OUTLINE(world, game, "Game(level Sword(Gem Hilt))");
    ASSERT_TEXT(tree_json(world, project_find(game, "Sword")), expected);
    ck_assert(pf_group_has(world, "gear", project_find(game, "Sword")));
    ASSERT_PROBLEMS(0, 0);
    free(expected);
}
END_TEST

START_TEST(a_destroyed_object_stays_so_wherever_the_patch_puts_it) {
    static const char *const versions[][3] = {
        {"children: [{name: Boss, " HEALTH(1) "}, {name: Rat}]",
         "children: [{name: Foes, children: [{name: Boss, " HEALTH(2) "}, {name: Rat}]}]",
         "level(Foes(Rat))"},
        {"children: [{name: Boss, children: [{name: Axe}]}, {name: Hall}]",
         "children: [{name: Hall, children: [{name: Boss, children: [{name: Axe}]}]}]",
         "level(Hall)"},
        {"children: [{name: Boss, id: old}]",
         "children: [{name: Boss, id: new, renamed_from: [old]}]", "level"},
        /* These are other objects. */
        {"children: [{name: Boss, id: a}]", "children: [{name: Boss, id: b}]", "level(Boss)"},
        {"children: [{name: Boss, children: [{name: Axe}]}]",
         "children: [{name: King, children: [{name: Axe}]}]", "level(King(Axe))"},
    };
    pf_object level = play(versions[_i / 2][0]);
    destroy(level, "Boss");
    ASSERT_OUTLINE(project.world, patch(_i % 2, level, versions[_i / 2][1]), versions[_i / 2][2]);
}
END_TEST

START_TEST(a_living_object_that_the_patch_puts_below_a_destroyed_one_stays) {
    pf_object level = play("children: [{name: Cart}, {name: Yard, children: [{name: Box, id: box, "
                           "components: {Kit: }}]}]");
    destroy(level, "Cart");
    set_health(project_find(level, "$box"), 4);
    level = patch(_i, level,
                  "children: [{name: Yard}, {name: Cart, children: [{name: New},\n"
                  "  {name: Box, id: box, components: {Kit: }}]}]");
    ASSERT_OUTLINE(project.world, level, "level(Yard(Box))");
    ck_assert_int_eq(INT_AT(level, "Yard/Box", "Kit.health"), 4);
}
END_TEST

#define CHEST(n) "{name: Chest, " HEALTH(n) "}"
#define PLACED(x, n) "{name: Chest, components: {" AT(x) ", Kit: {health: " #n "}}}"
#define NUMBERED(id, n) "{name: Chest, id: " #id ", " HEALTH(n) "}"
#define THREE(a, b, c) "children: [" a ", " b ", " c "]"

/* The second of three is destroyed. */
START_TEST(namesakes_are_told_apart_by_id_and_by_contents) {
    static const char *const versions[][3] = {
        {THREE(NUMBERED(a, 1), NUMBERED(b, 2), NUMBERED(c, 3)),
         THREE(NUMBERED(a, 1), NUMBERED(d, 2), NUMBERED(c, 3)), "1 2 3"},
        {THREE(CHEST(1), CHEST(2), CHEST(3)), "children: [" CHEST(2) ", " CHEST(3) "]", "3"},
        {THREE(CHEST(1), CHEST(2), CHEST(3)), THREE(CHEST(3), CHEST(1), CHEST(2)), "3 1"},
        {THREE(CHEST(1), CHEST(2), CHEST(3)), THREE(CHEST(1), CHEST(3), CHEST(4)), "1 3 4"},
        {THREE(CHEST(1), CHEST(2), CHEST(3)), THREE(CHEST(1), CHEST(20), CHEST(3)), "1 3"},
        {THREE(CHEST(1), CHEST(1), CHEST(1)), THREE(CHEST(5), CHEST(1), CHEST(1)), "5 1"},
        {THREE(PLACED(1, 1), PLACED(2, 2), PLACED(3, 3)),
         THREE(PLACED(2, 3), PLACED(3, 4), PLACED(4, 2)), "4 2"},
        {THREE(PLACED(1, 1), PLACED(2, 2), PLACED(3, 3)),
         THREE(PLACED(7, 2), PLACED(8, 3), PLACED(9, 1)), "3 1"},
    };
    pf_object level = play(versions[_i / 2][0]);
    ASSERT_OK(pf_destroy(project.world, child(level, 1)));
    assert_healths(patch(_i % 2, level, versions[_i / 2][1]), versions[_i / 2][2]);
}
END_TEST

/* Each goblin's health is its place. The patch changes them all, drops some, adds some, shuffles
 * them and puts them into a folder. */
START_TEST(nested_namesakes_keep_their_own_state_through_any_patch) {
    uint64_t random = 7;
    for (int round = 0; round < 20; round++) {
        char text[2][4000];
        int places[24] = {0};
        for (int version = 0; version < 2; version++) {
            bool folder = version && round % 2;
            int used = sprintf(text[version],
                               folder ? "children: [{name: F, children: [" : "children: [");
            for (int i = 0; i < 24; i++) {
                int other = (int)random_below(&random, (uint32_t)i + 1);
                places[i] = places[other];
                places[other] = i + 1;
            }
            for (int i = 0; i < 18; i++)
                used +=
                    sprintf(text[version] + used,
                            "{prefab: goblin, components: {Transform: {position: [%d, 0, 0]}}},",
                            places[i]);
            sprintf(text[version] + used, "%s", folder ? "]}]" : "]");
        }
        EDIT("goblin",
             "components: {Kit: {size: {width: 1}}}\nchildren: [{name: Club, " HEALTH(0) "}]");
        pf_object level = play(text[0]);
        for (size_t i = 0; i < 18; i++)
            set_health(project_find(child(level, i), "Club"),
                       (int)*(float *)project_field(child(level, i), ".", "Transform.position.x"));
        folder_write(
            &project.folder, "goblin.prefab.yaml",
            "components: {Kit: {size: {width: 2}}}\nchildren: [{name: Club, " HEALTH(0) "}]");
        level = patch(_i, level, text[1]);
        pf_object parent = round % 2 ? project_find(level, "F") : level;
        size_t kept = 0;
        for (size_t i = 0; i < 18; i++) {
            int place =
                (int)*(float *)project_field(child(parent, i), ".", "Transform.position.x");
            char position[30];
            sprintf(position, "[%d, 0, 0]", place);
            kept += strstr(text[0], position) != NULL;
            if (strstr(text[0], position))
                ck_assert_int_eq(INT_AT(child(parent, i), "Club", "Kit.health"), place);
        }
        ck_assert_uint_ge(kept, 12);
        ASSERT_OK(pf_destroy(project.world, level));
    }
}
END_TEST

START_TEST(a_new_nested_instance_does_not_take_the_place_of_one_with_its_prefabs_name) {
    EDIT("goblin", "components: {Kit: }");
    pf_object level = play("children: [{prefab: goblin, components: {" AT(1) "}}]");
    destroy(level, "goblin");
    level = patch(_i, level,
                  "children: [{prefab: goblin, name: Chief, components: {" AT(
                      2) "}},\n"
                         "  {prefab: goblin, components: {" AT(1) "}}]");
    ASSERT_OUTLINE(project.world, level, "level(Chief)");
}
END_TEST

START_TEST(an_instance_of_a_captured_prefab_needs_no_prefab) {
    pf_world *world = project.world;
    pf_object level =
        play(HEALTH(1) "\nchildren: [{name: A, active: false, components: {Kit: {to: ..}}},"
                       " {name: B}]");
    set_health(level, 7);
    pf_prefab *design = pf_capture(world, level, "design", NULL);
    pf_object built = project_spawn("design", 0);
    destroy(built, "B");
    INT_AT(built, "A", "Kit.health") = 3;
    ck_assert_ptr_eq(pf_prefab_of(world, round_trip(world, built)), design);
    text_buffer save = save_tree(world, built);
    ASSERT_OK(pf_prefab_unload(design));
    if (_i)
        EDIT("design", HEALTH(2));
    pf_object restored = restore_tree(world, save, NULL);
    ASSERT_SAME_TREE(world, restored, built);
    ck_assert_ptr_null(pf_prefab_of(world, restored));
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_loop_test(tests, a_value_that_was_set_stays_and_its_neighbours_follow, 0, 14);
    tcase_add_loop_test(tests, a_value_follows_again_after_a_revert_a_failed_set_or_a_respawn, 0,
                        8);
    tcase_add_loop_test(tests, a_name_and_an_active_flag_that_were_set_back_stay, 0, 2);
    tcase_add_loop_test(tests, state_stays_though_no_write_was_seen, 0, 2);
    tcase_add_loop_test(tests, what_was_taken_stays_whole_when_the_prefab_loses_it, 0, 2);
    tcase_add_loop_test(tests, a_destroyed_object_stays_so_wherever_the_patch_puts_it, 0, 10);
    tcase_add_loop_test(tests, a_living_object_that_the_patch_puts_below_a_destroyed_one_stays, 0,
                        2);
    tcase_add_loop_test(tests, namesakes_are_told_apart_by_id_and_by_contents, 0, 16);
    tcase_add_loop_test(tests, nested_namesakes_keep_their_own_state_through_any_patch, 0, 2);
    tcase_add_loop_test(
        tests, a_new_nested_instance_does_not_take_the_place_of_one_with_its_prefabs_name, 0, 2);
    tcase_add_loop_test(tests, an_instance_of_a_captured_prefab_needs_no_prefab, 0, 2);
}
