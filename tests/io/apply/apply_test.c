/* Applying a difference edits just that in the right file, and the difference is gone. */
#include "support/packs.h"
#include "support/shortage.h"

#include <prefab/apply.h>

#include <stdio.h>

static test_folder folder;

static const char *const originals[][2] = {
    {"turret", "# A turret.\n"
               "parameters:\n"
               "  load: {type: i32, default: 4, bind: 'Barrel:Cargo.weight'}\n"
               "components:\n"
               "  Transform:\n"
               "    position: [1.0,  2, 3]   # tuned\n"
               "  Links: {target: Barrel}\n"
               "children:\n"
               "  # It turns.\n"
               "  - name: Barrel\n"
               "    components: {Cargo: }\n"
               "  - {name: Sight, id: sight}\n"},
    {"tank", "components:\n"
             "  Cargo: {weight: 9}  # tons\n"
             "  Links: {target: Hatch, many: [Left]}\n"
             "children:\n"
             "  - name: Left\n"
             "    prefab: turret\n"
             "    components:\n"
             "      Transform: {position.y: 7}\n"
             "  - name: Right\n"
             "    id: right\n"
             "    prefab: turret\n"
             "    arguments: {load: 5}\n"
             "  # On top.\n"
             "  - name: Hatch # round\n"},
    {"heavy", "prefab: tank\n"
              "components:\n"
              "  Cargo: {weight: 20}\n"
              "  Links: {many.append: [Hatch]}\n"
              "children:\n"
              "  - {name: Plate, before: Hatch}\n"},
};

static void write_prefab(const char *name, const char *text) {
    char file[64];
    snprintf(file, sizeof file, "%s.prefab.yaml", name);
    folder_write(&folder, file, text);
}

static char *read_prefab(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s.prefab.yaml", folder.path, name);
    return file_bytes(path).text;
}

static void load_originals(void) {
    for (size_t i = 0; i < 3; i++)
        write_prefab(originals[i][0], originals[i][1]);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}

static void open_store(void) {
    folder = folder_create();
    load_originals();
}

static void close_store(void) {
    folder_destroy(&folder);
}

/* The file is the original with one piece of text replaced. */
static void expect_file(const char *name, const char *old, const char *now) {
    size_t i = 0;
    while (strcmp(originals[i][0], name) != 0)
        i++;
    const char *text = originals[i][1], *at = strstr(text, old);
    char expected[2048];
    ck_assert_ptr_nonnull(at);
    snprintf(expected, sizeof expected, "%.*s%s%s", (int)(at - text), text, now, at + strlen(old));
    char *found = read_prefab(name);
    ck_assert_str_eq(found, expected);
    free(found);
}

static void expect_originals(void) {
    for (size_t i = 0; i < 3; i++)
        expect_file(originals[i][0], "", "");
}

static size_t difference_count(pf_object root) {
    pf_differences *all = pf_differences_of(scene.world, root);
    ck_assert_ptr_nonnull(all);
    size_t count = all->count;
    pf_differences_free(all);
    return count;
}

static pf_status apply_one(pf_object root, size_t index, const char *prefab) {
    pf_differences *all = pf_differences_of(scene.world, root);
    ck_assert_uint_lt(index, all->count);
    pf_status status = pf_apply(scene.world, root, &all->items[index],
                                &(pf_apply_desc){prefab ? scene_prefab(prefab) : NULL});
    pf_differences_free(all);
    return status;
}

/* The instance, a new one, and one from the files agree. */
static void expect_agreement(pf_object root) {
    ck_assert_uint_eq(difference_count(root), 0);
    const char *name = pf_prefab_name(pf_prefab_of(scene.world, root));
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_OK(pf_world_merge(scene.world));
    pf_object fresh = scene_spawn(name);
    ASSERT_SAME_TREE(scene.world, root, fresh);
    ASSERT_OK(pf_destroy(scene.world, fresh));
}

static void apply_all(pf_object root, const char *prefab) {
    ASSERT_OK(
        pf_apply(scene.world, root, NULL, &(pf_apply_desc){prefab ? scene_prefab(prefab) : NULL}));
    expect_agreement(root);
}

static void set(pf_object root, const char *object, const char *field, const char *yaml) {
    ASSERT_OK(pf_field_set_yaml(scene.world, scene_find(root, object), field, yaml));
}

/* An instance, an object, a field and its value; the owner; and the text that changes there. */
static const char *const fields[][7] = {
    {"tank", ".", "Cargo.weight", "11", "tank", "weight: 9", "weight: 11"},
    {"turret", ".", "Transform.position.z", "0.5", "turret", "2, 3]", "2, 0.5]"},
    {"turret", ".", "Transform.scale.x", "2", "turret", "# tuned\n",
     "# tuned\n    scale: [2, 1, 1]\n"},
    {"tank", "Left", "Transform.position.y", "8", "tank", "y: 7", "y: 8"},
    {"tank", "Left", "Transform.position.x", "0", "tank", "y: 7", "y: 7, position.x: 0"},
    {"turret", "Barrel", "Cargo.weight", "6", "turret", "default: 4", "default: 6"},
    {"tank", "Right/Barrel", "Cargo.weight", "6", "tank", "load: 5", "load: 6"},
    {"tank", "Left/Barrel", "Cargo.weight", "6", "tank", "y: 7}\n",
     "y: 7}\n    overrides:\n      Barrel:\n        components:\n          Cargo: {weight: 6}\n"},
    {"heavy", ".", "Links.many.append", "[Right]", "heavy", "[Hatch]", "[Hatch, $right]"},
    {"heavy", ".", "Links.target", "Right/Sight", "tank", "target: Hatch",
     "target: $right/$sight"},
    {"heavy", "Right", "Transform.position.z", "4", "turret", "2, 3]", "2, 4]"},
};

START_TEST(a_field_changes_where_it_is_written) {
    const char *const *row = fields[_i];
    pf_object root = scene_spawn(row[0]);
    set(root, row[1], row[2], row[3]);
    ASSERT_OK(apply_one(root, 0, row[4]));
    for (size_t i = 0; i < 3; i++)
        if (strcmp(originals[i][0], row[4]) == 0)
            expect_file(row[4], row[5], row[6]);
        else
            expect_file(originals[i][0], "", "");
    expect_agreement(root);
}
END_TEST

START_TEST(an_override_that_would_hide_the_value_goes) {
    pf_object root = scene_spawn("heavy"), other = scene_spawn("tank");
    set(root, ".", "Cargo.weight", "30");
    apply_all(root, "tank");
    expect_file("tank", "weight: 9", "weight: 30");
    expect_file("heavy", "  Cargo: {weight: 20}\n", "");
    ck_assert_int_eq(cargo_of(other)->weight, 30);

    write_prefab("tank", originals[1][1]);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_OK(pf_world_merge(scene.world));
    ck_assert_int_eq(cargo_of(root)->weight, 9);
}
END_TEST

START_TEST(a_nested_root_goes_to_its_own_prefab_and_other_copies_follow) {
    pf_object root = scene_spawn("tank"), left = scene_find(root, "Left");
    set(left, ".", "Transform.position.y", "8");
    scene_create("Light", left);
    ASSERT_OK(pf_apply(scene.world, left, NULL, NULL));
    expect_file("tank", "    components:\n      Transform: {position.y: 7}\n", "");
    ASSERT_OUTLINE(scene.world, root,
                   "tank(Left(Barrel Sight Light) Right(Barrel Sight Light) Hatch)");
    expect_agreement(root);
}
END_TEST

START_TEST(components_names_and_flags_are_written) {
    pf_object root = scene_spawn("tank"), hatch = scene_find(root, "Hatch");
    ASSERT_OK(pf_rename(scene.world, hatch, "Lid"));
    ASSERT_OK(pf_set_active(scene.world, hatch, false));
    ((Cargo *)scene_add(hatch, scene.cargo))->weight = 2;
    ASSERT_OK(pf_remove(scene.world, scene_find(root, "Right"), PF_TRANSFORM));
    apply_all(root, NULL);
    expect_file("tank", "  # On top.\n  - name: Hatch # round\n",
                "    remove_components: [Transform]\n  # On top.\n  - name: Lid # round\n    "
                "renamed_from: [Hatch]\n"
                "    active: false\n    components:\n      Cargo: {weight: 2}\n");
}
END_TEST

START_TEST(a_moved_object_takes_its_comments_and_references_follow) {
    pf_object root = scene_spawn("turret"), barrel = scene_find(root, "Barrel");
    write_prefab("turret", strstr(originals[0][1], "components:"));
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_OK(pf_attach(scene.world, barrel, scene_create("Mount", root), PF_ATTACH_KEEP_LOCAL));
    apply_all(root, NULL);
    char *text = read_prefab("turret");
    ck_assert_str_eq(strstr(text, "  Links"),
                     "  Links: {target: Mount/Barrel}\nchildren:\n  - {name: Sight, id: sight}\n  "
                     "- name: Mount\n    children:\n"
                     "      # It turns.\n      - name: Barrel\n        components: {Cargo: }\n");
    free(text);
    ASSERT_SAME(scene_find(root, "Mount/Barrel"), barrel);
}
END_TEST

START_TEST(an_attached_instance_becomes_a_nested_one) {
    pf_object root = scene_spawn("tank"), third = scene_spawn("turret");
    ASSERT_OK(pf_attach(scene.world, third, root, PF_ATTACH_KEEP_LOCAL));
    links_of(third)->target = scene_find(root, "Right");
    apply_all(root, NULL);
    expect_file("tank", "# round\n",
                "# round\n  - name: turret\n    prefab: turret\n    components:\n      Links: "
                "{target: $right}\n");
    ASSERT_SAME(scene_find(root, "turret"), third);
    pf_object other = scene_spawn("turret");
    scene_create("Light", other);
    apply_all(other, NULL);
    ASSERT_OUTLINE(scene.world, third, "turret(Barrel Sight Light)");
    expect_agreement(root);
}
END_TEST

START_TEST(one_of_several_namesakes_is_removed) {
    write_prefab("cart",
                 "children:\n  - name: Wheel # 1\n  - name: Wheel # 2\n  - name: Wheel # 3\n");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    pf_object root = scene_spawn("cart"), first = pf_first_child(scene.world, root);
    pf_object second = pf_next_sibling(scene.world, first);
    ASSERT_OK(pf_destroy(scene.world, first));
    apply_all(root, NULL);
    ASSERT_TEXT(read_prefab("cart"), "children:\n  - name: Wheel # 2\n  - name: Wheel # 3\n");
    ASSERT_SAME(pf_first_child(scene.world, root), second);
}
END_TEST

START_TEST(a_file_that_says_something_else_by_now_is_left_alone) {
    pf_object root = scene_spawn("heavy");
    set(root, ".", "Cargo.weight", "30");
    write_prefab("heavy", "prefab: tank\n");
    ASSERT_FAILS(apply_one(root, 0, "tank"), PF_ERROR_BUSY, "changed since it was loaded");
    ASSERT_TEXT(read_prefab("heavy"), "prefab: tank\n");
    expect_file("tank", "", "");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_FAILS(apply_one(root, 0, NULL), PF_ERROR_BUSY, "merge");
    ASSERT_OK(pf_world_merge(scene.world));
    write_prefab("heavy", "prefab: tank # new\n");
    apply_all(root, NULL);
    ASSERT_TEXT(read_prefab("heavy"), "prefab: tank # new\ncomponents:\n  Cargo: {weight: 30}\n");
}
END_TEST

START_TEST(what_cannot_be_written_is_refused) {
    pf_object root = scene_spawn("heavy");
    links_of(root)->target = scene_spawn("bullet");
    ASSERT_FAILS(apply_one(root, 0, NULL), PF_ERROR_NOT_FOUND, "refers to an object");
    ASSERT_FAILS(apply_one(root, 0, "turret"), PF_ERROR_ARGUMENT, "no say");
    ASSERT_OK(pf_apply(scene.world, root, NULL, NULL));
    ASSERT_OK(pf_revert(scene.world, root, NULL));

    scene_create("A", scene_find(root, "Left"));
    scene_create("B", scene_find(root, "Right"));
    ASSERT_FAILS(pf_apply(scene.world, root, NULL, &(pf_apply_desc){scene_prefab("turret")}),
                 PF_ERROR_AMBIGUOUS, "several instances");
    expect_originals();
}
END_TEST

START_TEST(a_move_that_would_break_an_outer_reference_is_refused) {
    pf_object root = scene_spawn("heavy");
    ASSERT_OK(pf_attach(scene.world, scene_find(root, "Hatch"), scene_find(root, "Right"),
                        PF_ATTACH_KEEP_LOCAL));
    ASSERT_FAILS(apply_one(root, 0, "tank"), PF_ERROR_NOT_FOUND, "would lose its target");
    expect_originals();
}
END_TEST

START_TEST(a_pack_and_a_capture_are_refused) {
    char path[1024];
    snprintf(path, sizeof path, "%s/all.pfpack", folder.path);
    ASSERT_OK(pf_store_write_pack_file(scene.store, path, NULL));
    ASSERT_OK(pf_store_load(scene.store, path));
    pf_object root = scene_spawn("tank");
    set(root, ".", "Cargo.weight", "30");
    ASSERT_FAILS(apply_one(root, 0, NULL), PF_ERROR_DENIED, "from the pack");
    ck_assert_ptr_nonnull(pf_capture(scene.world, root, "copy", NULL));
    pf_object copy = scene_spawn("copy");
    set(copy, ".", "Cargo.weight", "31");
    ASSERT_FAILS(apply_one(copy, 0, NULL), PF_ERROR_DENIED, "captured");
    expect_originals();
}
END_TEST

START_TEST(a_replacing_capture_keeps_parameters_and_arguments) {
    pf_object root = scene_spawn(_i ? "tank" : "turret");
    const char *name = _i ? "tank" : "turret";
    for (int round = 0; round < 2; round++) {
        text_buffer yaml = {0};
        pf_prefab *prefab =
            pf_capture(scene.world, root, name, &(pf_capture_desc){.replace = true});
        ASSERT_OK(pf_prefab_write_yaml(prefab, (pf_sink){buffer_write, &yaml}));
        ck_assert_ptr_nonnull(strstr(yaml.text, _i ? "arguments: {load: 5}" : "default: 4"));
        ck_assert(!strstr(yaml.text, _i ? "weight: 5" : "weight: 4"));
        free(yaml.text);
        ASSERT_SAME_TREE(scene.world, root, scene_spawn(name));
        /* To what it would be without them. */
        set(root, _i ? "Right/Barrel" : "Barrel", "Cargo.weight", _i ? "4" : "0");
    }
}
END_TEST

static pf_status apply_to_tank(pf_object root) {
    expect_originals();
    return pf_apply(scene.world, root, NULL, &(pf_apply_desc){scene_prefab("tank")});
}

START_TEST(a_lack_of_memory_changes_nothing) {
    pf_object root = scene_spawn("heavy");
    set(root, ".", "Cargo.weight", "30");
    ASSERT_OK(pf_attach(scene.world, scene_spawn("turret"),
                        scene_create("New", scene_find(root, "Left")), PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(scene.world, scene_find(root, "Right/Sight")));
    ck_assert_uint_gt(try_without_memory(apply_to_tank, root), 20);
    expect_agreement(root);
}
END_TEST

static pf_object random_object(uint64_t *seed, pf_object root) {
    pf_object chosen = root;
    uint32_t seen = 0;
    for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at))
        if (random_below(seed, ++seen) == 0)
            chosen = at;
    return chosen;
}

static void edit_at_random(uint64_t *seed, pf_object root, int step) {
    pf_world *world = scene.world;
    pf_object object = random_object(seed, root), other = random_object(seed, root);
    char name[16];
    snprintf(name, sizeof name, "N%d", step);
    bool is_root = object.id == root.id;
    switch (random_below(seed, 10)) {
    case 0:
        ((Cargo *)scene_add(object, scene.cargo))->weight = step + 100;
        break;
    case 1:
        ((Links *)scene_add(object, scene.links))->target = other;
        break;
    case 2:
        (void)pf_remove(world, object, PF_TRANSFORM);
        break;
    case 3:
        ASSERT_OK(pf_rename(world, object, name));
        break;
    case 4:
        ASSERT_OK(pf_set_active(world, object, false));
        break;
    case 5:
        scene_create(name, object);
        break;
    case 6:
        if (!is_root)
            ASSERT_OK(pf_destroy(world, object));
        break;
    case 7:
        if (!is_root && pf_rename(world, object, name) == PF_OK)
            (void)pf_attach(world, object, other, PF_ATTACH_KEEP_LOCAL);
        break;
    case 8:
        if (!is_root)
            (void)pf_attach_before(world, object, pf_first_child(world, pf_parent(world, object)),
                                   PF_ATTACH_KEEP_LOCAL);
        break;
    default:
        other = scene_spawn("turret");
        ASSERT_OK(pf_rename(world, other, name));
        ASSERT_OK(pf_attach(world, other, object, PF_ATTACH_KEEP_LOCAL));
    }
}

/* In even rounds all at once. In odd ones singly, where some have to wait for others. */
START_TEST(random_changes_are_applied_and_the_instance_stays_as_it_is) {
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round + 40 * (uint64_t)_i;
        load_originals();
        pf_object root = scene_spawn(_i % 2 ? "heavy" : "tank");
        for (int step = 0; step < 5; step++)
            edit_at_random(&seed, root, step);
        char *before = tree_json(scene.world, root);
        for (int tries = 0; round % 2 && tries < 8 && difference_count(root) > 0; tries++) {
            pf_status status =
                apply_one(root, random_below(&seed, (uint32_t)difference_count(root)), NULL);
            ck_assert_msg(status == PF_OK || status == PF_ERROR_NOT_FOUND ||
                              status == PF_ERROR_CYCLE || status == PF_ERROR_AMBIGUOUS,
                          "round %d: %s", (int)round, pf_last_error()->message);
        }
        ck_assert_msg(pf_apply(scene.world, root, NULL, NULL) == PF_OK, "round %d: %s", (int)round,
                      pf_last_error()->message);
        ASSERT_TEXT(tree_json(scene.world, root), before);
        free(before);
        ck_assert_msg(difference_count(root) == 0, "round %d", (int)round);
        expect_agreement(root);
        ASSERT_OK(pf_destroy(scene.world, root));
    }
}
END_TEST

START_TEST(random_changes_go_to_the_base_or_are_refused) {
    size_t applied = 0;
    for (uint64_t round = 1; round <= 100; round++) {
        uint64_t seed = round;
        load_originals();
        pf_object root = scene_spawn("heavy");
        for (int step = 0; step < 3; step++)
            edit_at_random(&seed, root, step);
        char *before = tree_json(scene.world, root);
        size_t count = difference_count(root);
        if (pf_apply(scene.world, root, NULL, &(pf_apply_desc){scene_prefab("tank")}) != PF_OK)
            expect_originals();
        applied += difference_count(root) < count;
        ASSERT_TEXT(tree_json(scene.world, root), before);
        free(before);
        ck_assert_msg(pf_apply(scene.world, root, NULL, NULL) == PF_OK, "round %d: %s", (int)round,
                      pf_last_error()->message);
        expect_agreement(root);
        ASSERT_OK(pf_destroy(scene.world, root));
    }
    ck_assert_uint_gt(applied, 70);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_loop_test(tests, a_field_changes_where_it_is_written, 0,
                        sizeof fields / sizeof *fields);
    tcase_add_test(tests, an_override_that_would_hide_the_value_goes);
    tcase_add_test(tests, a_nested_root_goes_to_its_own_prefab_and_other_copies_follow);
    tcase_add_test(tests, components_names_and_flags_are_written);
    tcase_add_test(tests, a_moved_object_takes_its_comments_and_references_follow);
    tcase_add_test(tests, an_attached_instance_becomes_a_nested_one);
    tcase_add_test(tests, one_of_several_namesakes_is_removed);
    tcase_add_test(tests, a_file_that_says_something_else_by_now_is_left_alone);
    tcase_add_test(tests, what_cannot_be_written_is_refused);
    tcase_add_test(tests, a_move_that_would_break_an_outer_reference_is_refused);
    tcase_add_test(tests, a_pack_and_a_capture_are_refused);
    tcase_add_loop_test(tests, a_replacing_capture_keeps_parameters_and_arguments, 0, 2);
    tcase_add_test(tests, random_changes_go_to_the_base_or_are_refused);
    tcase_add_test(tests, a_lack_of_memory_changes_nothing);
    tcase_add_loop_test(tests, random_changes_are_applied_and_the_instance_stays_as_it_is, 0, 6);
}
