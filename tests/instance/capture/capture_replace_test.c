/* Capturing under a name that is taken, and that whatever is captured can be spawned. */
#include "store/store.h"
#include "support/edits.h"
#include "support/shortage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const pf_capture_desc replacing = {.replace = true};
static test_folder folder;

static void open_folder(void) {
    folder = folder_create();
}

static void close_folder(void) {
    folder_destroy(&folder);
}

static void edit(const char *name, const char *text) {
    char file[64];
    snprintf(file, sizeof file, "%s.prefab.yaml", name);
    folder_write(&folder, file, text);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}

static pf_prefab *replace(pf_object root, const char *name) {
    pf_prefab *prefab = pf_capture(scene.world, root, name, &replacing);
    ck_assert_msg(prefab, "%s", pf_last_error()->message);
    return prefab;
}

static void assert_merged(pf_object root, const char *outline) {
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_OUTLINE(scene.world, root, outline);
}

static bool is_captured(const char *name) {
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab(name));
    bool captured = pfi_prefab_is_captured(blueprint);
    pf_blueprint_close(blueprint);
    return captured;
}

START_TEST(a_name_or_alias_that_a_file_provides_is_refused) {
    edit("level", "aliases: [stage]");
    pf_object root = scene_spawn("level");
    scene_create("Gun", root);
    ck_assert_ptr_null(pf_capture(scene.world, root, _i ? "stage" : "level", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_EXISTS, "level.prefab.yaml");
    ASSERT_OUTLINE(scene.world, scene_spawn("stage"), "level");
    ck_assert_ptr_eq(replace(root, _i ? "stage" : "level"), scene_prefab("level"));
    ASSERT_OUTLINE(scene.world, scene_spawn("stage"), "level(Gun)");
}
END_TEST

START_TEST(an_added_child_is_there_once_after_any_number_of_merges) {
    edit("level", "children: [{name: Floor}]");
    pf_object root = scene_spawn("level"), other = scene_spawn("level");
    pf_object gun = scene_create("Gun", root);
    for (int i = 0; i < 3; i++) {
        replace(root, "level");
        assert_merged(root, "level(Floor Gun)");
        ASSERT_OUTLINE(scene.world, other, "level(Floor Gun)");
    }
    ASSERT_SAME(scene_find(root, "Gun"), gun);
    pf_differences *differences = pf_differences_of(scene.world, root);
    ck_assert_uint_eq(differences->count, 0);
    pf_differences_free(differences);
}
END_TEST

START_TEST(an_earlier_capture_is_replaced_without_asking) {
    ck_assert(pf_capture(scene.world, scene_create("Hut", NO_OBJECT), "hut", NULL));
    pf_object hut = scene_spawn("hut");
    scene_create("Door", hut);
    ck_assert(pf_capture(scene.world, hut, "hut", NULL));
    assert_merged(hut, "Hut(Door)");
}
END_TEST

START_TEST(an_attached_instance_follows_its_prefab_once) {
    edit("level", "{}");
    edit("gun", "{}");
    pf_object root = scene_spawn("level");
    ASSERT_OK(pf_attach(scene.world, scene_spawn("gun"), root, PF_ATTACH_KEEP_LOCAL));
    replace(root, "level");
    assert_merged(root, "level(gun)");
    edit("gun", "children: [{name: Sight}]");
    assert_merged(root, "level(gun(Sight))");
    ASSERT_OUTLINE(scene.world, scene_spawn("level"), "level(gun(Sight))");
}
END_TEST

START_TEST(an_edit_of_the_file_shows_and_one_of_another_file_does_not_undo_the_capture) {
    edit("level", "components: {Cargo: {weight: 1}}");
    edit("world", "children: [{prefab: level}]");
    pf_object root = scene_spawn("level");
    cargo_of(root)->weight = 2;
    replace(root, "level");
    edit("other", "{}");
    ck_assert_int_eq(cargo_of(scene_spawn("level"))->weight, 2);
    ck_assert(is_captured("level") && is_captured("world") && !is_captured("other"));
    edit("level", "components: {Cargo: {weight: 99}}");
    ck_assert_int_eq(cargo_of(scene_find(scene_spawn("world"), "level"))->weight, 99);
    ck_assert(!is_captured("level") && !is_captured("world"));
}
END_TEST

START_TEST(the_base_nested_prefabs_ids_and_former_names_survive) {
    edit("gun", "children: [{name: Muzzle, id: muzzle}]");
    edit("hull", "children: [{name: Keel, id: keel}]");
    edit("boat", "{prefab: hull, aliases: [raft], children: [{name: Bow, id: bow, prefab: gun}, "
                 "{name: Mast, renamed_from: Pole}]}");
    edit("fleet", "children: [{name: A, prefab: raft, overrides: {Pole: {name: P}, Mast: {active: "
                  "false}, $keel: {name: K}, $bow/$muzzle: {name: M}}}]");
    pf_object boat = scene_spawn("boat");
    scene_create("Flag", boat);
    ASSERT_OK(pf_rename(scene.world, scene_find(boat, "Mast"), "Spar"));
    replace(boat, "boat");
    replace(boat, "boat");
    ASSERT_OUTLINE(scene.world, scene_spawn("fleet"), "fleet(A(K Bow(M) P Flag))");
    ck_assert_uint_eq(scene.warnings, 0);
    edit("gun", "children: [{name: Muzzle, id: muzzle}, {name: Sight}]");
    edit("hull", "children: [{name: Keel, id: keel}, {name: Rib}]");
    assert_merged(boat, "boat(Keel Rib Bow(Muzzle Sight) Spar Flag)");
}
END_TEST

START_TEST(a_change_that_no_path_can_name_is_written_in_full) {
    edit("twins", "children: [{name: A}, {name: A}]");
    edit("house", "children: [{prefab: twins}]");
    pf_object house = scene_spawn("house");
    scene_add(pf_first_child(scene.world, scene_find(house, "twins")), scene.tag);
    replace(house, "house");
    ASSERT_SAME_TREE(scene.world, scene_spawn("house"), house);
}
END_TEST

START_TEST(a_part_of_another_prefab_replaces_its_own_unless_objects_would_double) {
    edit("gun", "components: {Cargo: {weight: 1}}");
    edit("tank", "children: [{prefab: gun}]");
    edit("scoped", "{prefab: gun, children: [{name: Scope}]}");
    pf_object gun = scene_find(scene_spawn("tank"), "gun");
    cargo_of(gun)->weight = 5;
    replace(gun, "gun");
    ck_assert_int_eq(cargo_of(scene_spawn("scoped"))->weight, 5);
    scene_create("Sight", gun);
    ck_assert_ptr_null(pf_capture(scene.world, gun, "gun", &replacing));
    ASSERT_LAST_ERROR(PF_ERROR_CYCLE, "'Sight' twice");
    ck_assert_ptr_null(pf_capture(scene.world, scene_spawn("scoped"), "gun", &replacing));
    ASSERT_LAST_ERROR(PF_ERROR_CYCLE, "'Scope' twice");
}
END_TEST

START_TEST(a_capture_that_would_break_another_prefab_is_refused) {
    edit("gun", "children: [{name: Barrel}]");
    edit("tank", "children: [{prefab: gun, overrides: {Barrel: {active: false}}}]");
    pf_object gun = scene_spawn("gun");
    scene_create("Barrel", gun);
    ck_assert_ptr_null(pf_capture(scene.world, gun, "gun", &replacing));
    ASSERT_LAST_ERROR(PF_ERROR_AMBIGUOUS, "Barrel");
    ASSERT_OUTLINE(scene.world, scene_spawn("tank"), "tank(gun(Barrel))");
}
END_TEST

START_TEST(a_capture_past_the_limit_of_nesting_is_refused) {
    pf_object root = scene_spawn("bullet");
    int depth = 0;
    for (char name[16];; depth++) {
        snprintf(name, sizeof name, "v%d", depth);
        if (!pf_capture(scene.world, root, name, &(pf_capture_desc){.variant = true}))
            break;
        root = scene_spawn(name);
    }
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "deeper than the limit");
    ck_assert_int_eq(depth, 64);
    ck_assert_ptr_null(pf_store_find_prefab(scene.store, "v64"));
}
END_TEST

START_TEST(an_object_that_is_added_before_its_namesake_keeps_its_place) {
    edit("shelf", "children: [{name: Box, children: [{name: Cup, children: [{name: Tea}]}]}]");
    pf_object shelf = scene_spawn("shelf"), box = scene_find(shelf, "Box");
    pf_object cup = scene_find(box, "Cup");
    scene_create("Cup", box);
    ASSERT_OK(pf_attach(scene.world, cup, shelf, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, cup, box, PF_ATTACH_KEEP_LOCAL));
    ck_assert(pf_capture(scene.world, shelf, "other", &(pf_capture_desc){.variant = true}));
    ASSERT_OUTLINE(scene.world, scene_spawn("other"), "shelf(Box(Cup Cup(Tea)))");
}
END_TEST

static pf_status replace_ship(pf_object root) {
    ck_assert(!is_captured("ship"));
    return pf_capture(scene.world, root, "ship", &replacing) ? PF_OK : pf_last_error()->status;
}

START_TEST(a_replacement_that_runs_out_of_memory_changes_nothing) {
    pf_object ship = scene_spawn("ship");
    scene_create("Gun", ship);
    ck_assert_uint_gt(try_without_memory(replace_ship, ship), 10);
    assert_merged(ship, "ship(Left(Barrel) Right Gun)");
}
END_TEST

static const char *const prefab_names[] = {"ship", "dock", "port", "a", "b/c", "$ x: #", "null"};
static const char *const odd_names[] = {"",     ".",    "..",   "$left", "a/b", "a\\",  "null",
                                        "Left", "x: y", "\n\t", "~",     "é.=", "Twin", "Twin"};

#define ONE_OF(random, names) (names)[random_below(random, (uint32_t)PFI_COUNT_OF(names))]

/* An object that was added may have any name, and references may lead to it. */
static void edit_oddly(uint64_t *random, pf_object root) {
    pf_object object = random_object(random, root);
    uint32_t choice = random_below(random, 8);
    if (choice == 0) {
        scene_create(ONE_OF(random, odd_names), object);
    } else if (choice == 1) {
        ASSERT_OK(pf_rename(scene.world, object, ONE_OF(random, odd_names)));
    } else if (choice == 2) {
        pf_object other = pf_instantiate(scene.world, ONE_OF(random, prefab_names), NULL);
        if (other.id && pf_world_count(scene.world) < 300)
            ASSERT_OK(pf_attach(scene.world, other, object, PF_ATTACH_KEEP_LOCAL));
    } else if (choice == 3 && pf_get(scene.world, object, PF_TRANSFORM)) {
        transform_of(object)->position.x = random_below(random, 2) ? NAN : -INFINITY;
    } else {
        random_edit(random, root);
    }
}

/* An entry whose key is destroyed stays in a live map, but no prefab can hold it. */
static void clear_scores(pf_object root) {
    for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at))
        if (pf_get(scene.world, at, scene.links))
            pf_map_clear(scene.world, &links_of(at)->scores);
}

START_TEST(whatever_is_captured_spawns_as_it_was_and_nothing_doubles) {
    uint64_t random = 70 + (uint64_t)_i;
    edit("dock", "children: [{name: Bay, id: bay, prefab: ship, children: [{name: Rope}]}]");
    edit("port", "{prefab: dock, overrides: {$bay/Left: {prefab: bullet}}}");
    size_t captured = 0, refused = 0;
    for (int round = 0; round < 150; round++) {
        scene_new_world(NULL);
        const char *from = ONE_OF(&random, prefab_names);
        from = pf_store_find_prefab(scene.store, from) ? from : "port";
        const char *name = random_below(&random, 2) ? from : ONE_OF(&random, prefab_names);
        pf_object root = scene_spawn(from);
        for (uint32_t count = random_below(&random, 5); count; count--)
            edit_oddly(&random, root);
        clear_scores(root);
        pf_capture_desc desc = {random_below(&random, 4) == 0, random_below(&random, 8) > 0};
        if (pf_capture(scene.world, root, name, &desc)) {
            captured++;
            ASSERT_SAME_TREE(scene.world, scene_spawn(name), root);
            ASSERT_OK(pf_world_merge(scene.world));
            if (strcmp(name, from) == 0)
                ASSERT_SAME_TREE(scene.world, scene_spawn(name), root);
        } else {
            refused++;
        }
        for (size_t i = 0; i < PFI_COUNT_OF(prefab_names); i++)
            if (pf_store_find_prefab(scene.store, prefab_names[i]))
                scene_spawn(prefab_names[i]);
    }
    ck_assert_uint_gt(captured, 40);
    ck_assert_uint_gt(refused, 10);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, open_folder, close_folder);
    tcase_add_loop_test(tests, a_name_or_alias_that_a_file_provides_is_refused, 0, 2);
    tcase_add_test(tests, an_added_child_is_there_once_after_any_number_of_merges);
    tcase_add_test(tests, an_earlier_capture_is_replaced_without_asking);
    tcase_add_test(tests, an_attached_instance_follows_its_prefab_once);
    tcase_add_test(tests,
                   an_edit_of_the_file_shows_and_one_of_another_file_does_not_undo_the_capture);
    tcase_add_test(tests, the_base_nested_prefabs_ids_and_former_names_survive);
    tcase_add_test(tests, a_change_that_no_path_can_name_is_written_in_full);
    tcase_add_test(tests, a_part_of_another_prefab_replaces_its_own_unless_objects_would_double);
    tcase_add_test(tests, a_capture_that_would_break_another_prefab_is_refused);
    tcase_add_test(tests, a_capture_past_the_limit_of_nesting_is_refused);
    tcase_add_test(tests, an_object_that_is_added_before_its_namesake_keeps_its_place);
    tcase_add_test(tests, a_replacement_that_runs_out_of_memory_changes_nothing);
    tcase_add_loop_test(tests, whatever_is_captured_spawns_as_it_was_and_nothing_doubles, 0, 8);
}
