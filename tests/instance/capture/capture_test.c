/* Storing live subtrees as prefabs and variants. */
#include "support/edits.h"
#include "support/shortage.h"
#include "support/trees.h"

#include <stdlib.h>
#include <string.h>

static const pf_capture_desc as_variant = {.variant = true};

static bool append(void *user, const void *bytes, size_t size) {
    char **text = user;
    size_t length = strlen(*text);
    char *longer = realloc(*text, length + size + 1);
    ck_assert_ptr_nonnull(longer);
    memcpy(longer + length, bytes, size);
    longer[length + size] = '\0';
    *text = longer;
    return true;
}

/* Captures it as "captured", and gives its YAML for the caller to free. */
static char *capture(pf_object root, const pf_capture_desc *desc) {
    pf_prefab *prefab = pf_capture(scene.world, root, "captured", desc);
    ck_assert_msg(prefab, "%s", pf_last_error()->message);
    char *text = calloc(1, 1);
    ASSERT_OK(pf_prefab_write_yaml(prefab, (pf_sink){append, &text}));
    return text;
}

START_TEST(a_subtree_is_written_with_its_defaults_left_out) {
    pf_object root = scene_create("Lamp", NO_OBJECT), bulb = scene_create("Bulb", root);
    scene_add(root, PF_TRANSFORM);
    ((pf_sprite *)scene_add(bulb, PF_SPRITE))->layer = 3;
    ((Links *)scene_add(bulb, scene.links))->target = root;
    ASSERT_TEXT(capture(root, NULL),
                "name: Lamp\ncomponents:\n  Transform:\nchildren:\n  - name: Bulb\n    "
                "components:\n      Sprite: {layer: 3}\n      Links: {target: \"..\"}\n");
}
END_TEST

START_TEST(a_variant_holds_only_the_differences) {
    pf_object ship = scene_spawn("ship");
    cargo_of(scene_find(ship, "Left"))->weight = 9;
    ASSERT_OK(pf_rename(scene.world, ship, "captured"));
    ASSERT_TEXT(capture(ship, &as_variant),
                "prefab: ship\noverrides:\n  $left:\n    components:\n      Cargo: {weight: 9}\n");
}
END_TEST

START_TEST(a_reference_uses_the_id_that_its_target_inherits) {
    pf_object ship = scene_spawn("ship"), holder = scene_create("Holder", ship);
    ((Links *)scene_add(holder, scene.links))->target = scene_find(ship, "Left/Barrel");
    char *text = capture(ship, &as_variant);
    ck_assert_msg(strstr(text, "target: $barrel"), "%s", text);
    free(text);
}
END_TEST

START_TEST(every_field_kind_survives) {
    pf_object sampler = scene_spawn("sampler");
    free(capture(sampler, NULL));
    ASSERT_SAME_TREE(scene.world, scene_spawn("captured"), sampler);
}
END_TEST

START_TEST(a_reference_to_the_outside_becomes_null_with_one_warning) {
    pf_object root = scene_create("Scout", NO_OBJECT);
    ((Links *)scene_add(root, scene.links))->target = scene_create("Base", NO_OBJECT);
    size_t warnings = scene.warnings;
    free(capture(root, NULL));
    ck_assert_uint_eq(scene.warnings, warnings + 1);
    ASSERT_NONE(links_of(scene_spawn("captured"))->target);
}
END_TEST

START_TEST(targets_that_names_cannot_tell_apart_get_ids) {
    pf_object root = scene_create("Pair", NO_OBJECT);
    scene_create("Twin", root);
    Links *links = scene_add(root, scene.links);
    links->target = scene_create("Twin", root);
    links->part = (pf_component_ref){scene_create(NULL, links->target), PF_TRANSFORM};
    free(capture(root, NULL));
    ASSERT_SAME_TREE(scene.world, scene_spawn("captured"), root);
}
END_TEST

START_TEST(a_long_chain_with_far_references_is_captured) {
    pf_object root = scene_create("Link", NO_OBJECT), last = root;
    for (int i = 0; i < 20000; i++) {
        last = scene_create("Link", last);
        ((Links *)scene_add(last, scene.links))->target = root;
    }
    ((Links *)scene_add(root, scene.links))->target = last;
    ck_assert_ptr_nonnull(pf_capture(scene.world, root, "chain", NULL));
    ASSERT_SAME_TREE(scene.world, scene_spawn("chain"), root);
}
END_TEST

START_TEST(what_cannot_be_stored_is_refused) {
    pf_object ship = scene_spawn("ship"), hangar = scene_create("Hangar", NO_OBJECT);
    ck_assert_ptr_null(pf_capture(scene.world, ship, "ship",
                                  &(pf_capture_desc){.variant = true, .replace = true}));
    ASSERT_LAST_ERROR(PF_ERROR_CYCLE, "made from itself");
    ck_assert_ptr_null(pf_capture(scene.world, hangar, "hangar", &as_variant));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "root of an instance");
    ck_assert_ptr_null(pf_capture(scene.world, ship, "../ship", NULL));
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_ARGUMENT);

    ck_assert_ptr_nonnull(pf_capture(scene.world, ship, "scout", &as_variant));
    ASSERT_OK(pf_attach(scene.world, scene_spawn("scout"), hangar, PF_ATTACH_KEEP_LOCAL));
    ck_assert_ptr_null(
        pf_capture(scene.world, hangar, "ship", &(pf_capture_desc){.replace = true}));
    ASSERT_LAST_ERROR(PF_ERROR_CYCLE, "made from itself");

    ASSERT_OK(LOAD_FILES(scene.store, "twins.prefab.yaml", "children: [{name: A}, {name: A}]"));
    pf_object twins = scene_spawn("twins");
    scene_add(pf_first_child(scene.world, twins), scene.tag);
    ck_assert_ptr_null(pf_capture(scene.world, twins, "other", &as_variant));
    ASSERT_LAST_ERROR(PF_ERROR_AMBIGUOUS, "give it an id");
    ck_assert_ptr_null(pf_store_find_prefab(scene.store, "other"));
}
END_TEST

/* An entry whose key is destroyed stays in a live map, but no prefab can hold it. */
static void clear_scores(pf_object root) {
    for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at))
        if (pf_get(scene.world, at, scene.links))
            pf_map_clear(scene.world, &links_of(at)->scores);
}

START_TEST(any_edited_instance_comes_back_from_the_store_and_from_its_file) {
    uint64_t random = 4;
    test_folder folder = folder_create();
    for (int round = 0; round < 300; round++) {
        pf_object root = scene_spawn(round % 30 ? "ship" : "row");
        for (uint32_t count = 1 + random_below(&random, 16); count; count--)
            random_edit(&random, root);
        clear_scores(root);
        char *text = capture(root, round % 4 ? &as_variant : NULL);
        folder_write(&folder, "written.prefab.yaml", text);
        ck_assert_msg(pf_store_load(scene.store, folder.path) == PF_OK, "%s\n%s",
                      pf_last_error()->message, text);
        free(text);
        ASSERT_SAME_TREE(scene.world, scene_spawn("captured"), root);
        ASSERT_SAME_TREE(scene.world, scene_spawn("written"), root);
    }
    folder_destroy(&folder);
}
END_TEST

static pf_status capture_anew(pf_object root) {
    ck_assert_ptr_null(pf_store_find_prefab(scene.store, "captured"));
    return pf_capture(scene.world, root, "captured", &as_variant) ? PF_OK
                                                                  : pf_last_error()->status;
}

START_TEST(a_capture_that_runs_out_of_memory_stores_nothing) {
    uint64_t random = 5;
    pf_object root = scene_spawn("ship");
    for (int i = 0; i < 20; i++)
        random_edit(&random, root);
    clear_scores(root);
    ck_assert_uint_gt(try_without_memory(capture_anew, root), 10);
    ASSERT_SAME_TREE(scene.world, scene_spawn("captured"), root);
}
END_TEST

START_TEST(a_prefab_that_is_captured_over_keeps_its_aliases) {
    ASSERT_OK(LOAD_FILES(scene.store, "captured.prefab.yaml", "aliases: [former]"));
    free(capture(scene_create("New", NO_OBJECT), &(pf_capture_desc){.replace = true}));
    ck_assert_str_eq(pf_name(scene.world, scene_spawn("former")), "New");
}
END_TEST

START_TEST(an_object_without_an_id_is_named_if_its_name_is_its_own) {
    ASSERT_OK(LOAD_FILES(scene.store, "dock.prefab.yaml",
                         "children: [{name: Lamp}, {name: Bay, prefab: ship}, {name: Bay}]"));
    pf_object dock = scene_spawn("dock"), lamp = scene_find(dock, "Lamp");
    scene_add(lamp, scene.tag);
    char *text = capture(dock, &as_variant);
    ck_assert_msg(strstr(text, "overrides:\n  Lamp:"), "%s", text);
    free(text);

    pf_object bay = pf_next_sibling(scene.world, lamp), holder = scene_create("Holder", dock);
    ((Links *)scene_add(holder, scene.links))->target = scene_find(bay, "Right");
    ck_assert_ptr_null(pf_capture(scene.world, dock, "other", &as_variant));
    ASSERT_LAST_ERROR(PF_ERROR_AMBIGUOUS, "'Bay'");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_subtree_is_written_with_its_defaults_left_out);
    tcase_add_test(tests, a_variant_holds_only_the_differences);
    tcase_add_test(tests, a_reference_uses_the_id_that_its_target_inherits);
    tcase_add_test(tests, every_field_kind_survives);
    tcase_add_test(tests, a_reference_to_the_outside_becomes_null_with_one_warning);
    tcase_add_test(tests, targets_that_names_cannot_tell_apart_get_ids);
    tcase_add_test(tests, a_long_chain_with_far_references_is_captured);
    tcase_add_test(tests, what_cannot_be_stored_is_refused);
    tcase_add_test(tests, any_edited_instance_comes_back_from_the_store_and_from_its_file);
    tcase_add_test(tests, a_capture_that_runs_out_of_memory_stores_nothing);
    tcase_add_test(tests, a_prefab_that_is_captured_over_keeps_its_aliases);
    tcase_add_test(tests, an_object_without_an_id_is_named_if_its_name_is_its_own);
}
