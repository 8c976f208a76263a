/* What a restore leaves out returns with the mod that knows it, however often the game has saved.
 */
#include "codec/codec.h"
#include "support/project.h"
#include "support/saves.h"

#include <stdio.h>

#define GEAR(values, fields)                                                                      \
    "Kind: {enum: [sword, potion" values "]}\n"                                                   \
    "Gear: {fields: {held: Kind, bag: list<Kind>, stock: 'map<Kind, i32>', size: Box" fields      \
    "}}\n"

static const pf_restore_desc skipping = {.skip_missing = true};

/* A new world, as after a restart. */
static void launch(bool with_mod) {
    pf_world_destroy(project.world);
    folder_write(
        &project.folder, "mod.types.yaml",
        with_mod
            ? GEAR(", laser", ", charge: i32, friend: ref") "Box: {fields: {w: i32, d: i32}}\n"
                                                            "Aura: {fields: {to: ref, level: i32}}"
            : GEAR("", "") "Box: {fields: {w: i32}}");
    EDIT("pet", "children: [{name: Collar, components: {Kit: }, children: [{name: Bell}]}]",
         "level",
         with_mod ? "components: {Gear: , Kit: , Tag: , Aura: }\n"
                    "children: [{name: A, components: {Kit: }}, {name: Dragon, children: [{name: "
                    "Egg}]},\n"
                    "  {name: Shrine, components: {Kit: , Tag: }}]"
                  : "components: {Gear: , Kit: }\nchildren: [{name: A, components: {Kit: }}]");
    if (!with_mod)
        EDIT("pet", "");
    project.world = pf_world_create(project.store, NULL);
}

static pf_object restore(text_buffer save, const pf_restore_desc *desc) {
    pf_restored *restored = pf_world_restore(project.world, save.text, save.length, desc);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    pf_object first = restored->root_count ? restored->roots[0] : NO_OBJECT;
    pf_restored_free(restored);
    free(save.text);
    return first;
}

/* Saves, launches and restores. Gives the first root. */
static pf_object restart(bool with_mod) {
    text_buffer save = save_of(project.world, NULL);
    launch(with_mod);
    return restore(save, &skipping);
}

static void set(pf_object root, const char *path, const char *field, const char *yaml) {
    ASSERT_OK(pf_field_set_yaml(project.world, project_find(root, path), field, yaml));
}

static void point(pf_object root, const char *path, const char *field, const char *target) {
    *(pf_object *)project_field(root, path, field) = project_find(root, target);
}

static pf_object spawn_pet(pf_object parent) {
    return must(pf_instantiate(project.world, "pet", &(pf_spawn_desc){.parent = parent}));
}

static pf_type type(const char *name) {
    return pf_store_find_type(project.store, name);
}

/* It has every kind of thing that can be left out. */
static pf_object play_with_mod(void) {
    launch(true);
    pf_world *world = project.world;
    pf_object level = project_spawn("level", 0), pet = spawn_pet(project_find(level, "A"));
    pf_object toy = must(pf_create(world, "Toy", pet));
    ck_assert(pf_add(world, toy, type("Aura")) &&
              pf_add(world, project_find(level, "A"), type("Aura")));
    set(level, ".", "Gear",
        "{held: laser, bag: [laser, sword], stock: {laser: 2, potion: 1}, size: {w: 1, d: 2}, "
        "charge: 3}");
    set(level, ".", "Aura.level", "4");
    set(level, "A/pet/Collar", "Kit.health", "5");
    set(level, "Shrine", "Kit.health", "6");
    set(level, ".", "Kit.scores", "{A/pet: 1, A: 2}");
    point(level, ".", "Gear.friend", "A/pet/Collar/Bell");
    point(level, ".", "Kit.to", "A/pet/Toy");
    point(level, "A", "Aura.to", "Shrine");
    point(level, "A/pet/Toy", "Aura.to", "A");
    ASSERT_OK(pf_remove(world, level, type("Tag")));
    ASSERT_OK(pf_remove(world, project_find(level, "Shrine"), type("Tag")));
    ASSERT_OK(pf_rename(world, project_find(level, "Shrine"), "Ruin"));
    ASSERT_OK(pf_destroy(world, project_find(level, "Dragon")));
    ASSERT_OK(pf_group_add(world, "pets", project_find(pet, "Collar/Bell")));
    ASSERT_OK(pf_group_add(world, "ruins", project_find(level, "Ruin")));
    ASSERT_OK(pf_schedule(world, project_find(pet, "Collar"), 1, "Kit.health", pf_int(8)));
    ASSERT_OK(pf_schedule(world, level, 1, "Gear.charge", pf_int(9)));
    return level;
}

START_TEST(everything_returns_with_the_mod) {
    pf_object level = play_with_mod();
    char *expected = tree_json(project.world, level);
    size_t first_size = 0;
    for (int round = 0; round < _i; round++) {
        level = restart(false);
        ASSERT_OUTLINE(project.world, level, "level(A)");
        text_buffer save = save_of(project.world, NULL);
        first_size = round ? first_size : save.length;
        ck_assert_uint_eq(save.length, first_size);
        free(save.text);
    }
    level = restart(true);
    ASSERT_PROBLEMS(0, 0);
    ASSERT_TEXT(tree_json(project.world, level), expected);
    ck_assert(pf_group_has(project.world, "pets", project_find(level, "A/pet/Collar/Bell")));
    ck_assert(pf_group_has(project.world, "ruins", project_find(level, "Ruin")));
    ck_assert_ptr_eq(pf_prefab_of(project.world, project_find(level, "A/pet")),
                     project_prefab("pet"));
    ASSERT_OK(pf_world_step(project.world, 2));
    ck_assert_int_eq(INT_AT(level, "A/pet/Collar", "Kit.health"), 8);
    ck_assert_int_eq(INT_AT(level, ".", "Gear.charge"), 9);
    free(expected);
}
END_TEST

START_TEST(what_the_player_did_meanwhile_wins_and_dropped_elements_join_it) {
    play_with_mod();
    pf_object level = restart(false);
    set(level, ".", "Gear", "{held: potion, bag: [potion], stock: {sword: 7}}");
    ASSERT_OK(pf_destroy(project.world, project_find(level, "A")));
    restart(false);
    level = restart(true);
    ASSERT_OUTLINE(project.world, level, "level(Ruin)");
    char *json = tree_json(project.world, level);
    ASSERT_CONTAINS(json, "\"held\":\"potion\",\"bag\":[\"potion\",\"laser\"],"
                          "\"stock\":[[\"sword\",7],[\"laser\",2]]");
    free(json);
    ASSERT_REFERS(level, ".", "Kit.to", NULL);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(objects_that_changed_hands_are_there_once) {
    launch(true);
    pf_object level = project_spawn("level", 0), pet = spawn_pet(level);
    set(level, "A", "Kit.health", "3");
    ASSERT_OK(pf_attach(project.world, project_find(pet, "Collar"), level, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(project.world, project_find(level, "A"), pet, PF_ATTACH_KEEP_LOCAL));
    level = restart(false);
    ASSERT_OUTLINE(project.world, level, "level(Collar(Bell))");
    level = restart(true);
    ASSERT_OUTLINE(project.world, level, "level(Dragon(Egg) Shrine Collar(Bell) pet(A))");
    ck_assert_int_eq(INT_AT(level, "pet/A", "Kit.health"), 3);
}
END_TEST

static size_t count_pets(void) {
    text_buffer save = save_of(project.world, NULL);
    pf_world *world = pf_world_create(project.store, NULL);
    pf_restored *restored = pf_world_restore(world, save.text, save.length, &skipping);
    size_t count = restored->skipped_count;
    pf_restored_free(restored);
    pf_world_destroy(world);
    free(save.text);
    return count;
}

START_TEST(a_skipped_root_goes_where_the_roots_beside_it_go) {
    launch(true);
    project_spawn("level", 0);
    spawn_pet(NO_OBJECT);
    pf_object level = restart(false);
    ck_assert_uint_eq(count_pets(), 1);
    for (int round = 0; round < 2; round++) {
        text_buffer whole = save_of(project.world, NULL);
        ASSERT_OK(pf_destroy(project.world, level));
        ck_assert_uint_eq(count_pets(), 1);
        level = restore(whole, &skipping);
        ck_assert_uint_eq(count_pets(), 1);
    }
    text_buffer part = save_tree(project.world, level);
    ASSERT_OK(pf_destroy(project.world, level));
    ck_assert_uint_eq(count_pets(), 0);
    restore(part, &skipping);
    ck_assert_uint_eq(count_pets(), 1);
}
END_TEST

START_TEST(streaming_one_of_several_roots_leaves_a_skipped_root_alone) {
    launch(true);
    project_spawn("level", 0);
    project_spawn("level", 0);
    spawn_pet(NO_OBJECT);
    pf_object level = restart(false);
    for (int round = 0; round < 3; round++) {
        text_buffer part = save_tree(project.world, level);
        ASSERT_OK(pf_destroy(project.world, level));
        level = restore(part, &skipping);
        ck_assert_uint_eq(count_pets(), 1);
    }
}
END_TEST

#define VANILLA "components: {Kit: }"
#define MODDED                                                                                    \
    "components: {Kit: , Tag: }\n"                                                                \
    "children: [{name: Boss}, {name: Chest, components: {Kit: }, children: [{name: Sword}]}]"

static pf_object save_and_restore(pf_object level, const char *text) {
    text_buffer save = save_tree(project.world, level);
    ASSERT_OK(pf_destroy(project.world, level));
    EDIT("level", text);
    return restore(save, NULL);
}

START_TEST(what_was_killed_taken_or_spent_stays_so_also_if_the_mod_returns_by_a_merge) {
    EDIT("level", MODDED);
    pf_object level = project_spawn("level", 0);
    ASSERT_OK(pf_destroy(project.world, project_find(level, "Boss")));
    ASSERT_OK(
        pf_attach(project.world, project_find(level, "Chest/Sword"), level, PF_ATTACH_KEEP_LOCAL));
    set(level, "Chest", "Kit.health", "500");
    level = save_and_restore(level, VANILLA);
    ASSERT_OUTLINE(project.world, level, "level(Sword)");
    if (_i) {
        EDIT("level", MODDED);
        ASSERT_OK(pf_world_merge(project.world));
    }
    level = save_and_restore(level, MODDED);
    ASSERT_OUTLINE(project.world, level, "level(Chest Sword)");
    ck_assert_int_eq(INT_AT(level, "Chest", "Kit.health"), 500);
}
END_TEST

START_TEST(a_component_that_the_game_added_outlasts_a_mod_that_has_it_too) {
    EDIT("level", VANILLA);
    pf_object level = project_spawn("level", 0);
    ck_assert_ptr_nonnull(pf_add(project.world, level, type("Tag")));
    for (int round = 0; round < 2; round++) {
        if (_i) {
            EDIT("level", round ? VANILLA : MODDED);
            ASSERT_OK(pf_world_merge(project.world));
        } else {
            level = save_and_restore(level, round ? VANILLA : MODDED);
        }
    }
    ck_assert_ptr_nonnull(pf_get(project.world, level, type("Tag")));
}
END_TEST

START_TEST(a_game_can_discard_what_is_skipped) {
    play_with_mod();
    text_buffer save = save_of(project.world, NULL);
    launch(false);
    restore(save, &(pf_restore_desc){.skip_missing = true, .discard_skipped = true});
    restart(false);
    ASSERT_PROBLEMS(0, 0);
    pf_object level = restart(true);
    ASSERT_OUTLINE(project.world, level, "level(A Dragon(Egg) Shrine)");
}
END_TEST

START_TEST(each_allocation_may_fail_and_nothing_is_lost) {
    pf_object level = play_with_mod();
    char *expected = tree_json(project.world, level);
    for (int round = 0; round < 2; round++) {
        text_buffer save = {0};
        pf_status status = PF_ERROR_MEMORY;
        for (size_t attempt = 1; status != PF_OK; attempt++) {
            ck_assert_int_eq(status, PF_ERROR_MEMORY);
            project.counts.fail_at = project.counts.calls + attempt;
            status = pf_world_save(project.world, (pf_sink){buffer_write, &save}, NULL);
        }
        project.counts.fail_at = 0;
        launch(false);
        pf_restored *restored = NULL;
        for (size_t attempt = 1; !restored; attempt++) {
            ck_assert_uint_eq(pf_world_count(project.world), 0);
            project.counts.fail_at = project.counts.calls + attempt;
            restored = pf_world_restore(project.world, save.text, save.length, &skipping);
            ck_assert(restored || pf_last_error()->status == PF_ERROR_MEMORY);
        }
        project.counts.fail_at = 0;
        pf_restored_free(restored);
        free(save.text);
    }
    level = restart(true);
    ASSERT_TEXT(tree_json(project.world, level), expected);
    free(expected);
}
END_TEST

/* Gives altered bytes their checksum again. That ends the save, as a number of 32 bits. */
static pf_restored *restore_resealed(text_buffer save) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    uint32_t sum = pfi_checksum(&tables, save.text,
                                save.length -
                                    strlen("\xA8"
                                           "checksum\xCE") -
                                    4);
    for (size_t i = 1; i <= 4; i++, sum >>= 8)
        save.text[save.length - i] = (char)sum;
    return pf_world_restore(project.world, save.text, save.length, &skipping);
}

/* Whatever a restore accepts, the world can save, and that save can be restored. */
START_TEST(altered_carried_bytes_never_spoil_a_later_save) {
    static const char values[] = {0, 1, 2, 3, (char)0x90, (char)0xC0};
    play_with_mod();
    restart(false);
    text_buffer save = save_of(project.world, NULL);
    size_t accepted = 0;
    for (size_t at = 0; at < save.length; at++) {
        char original = save.text[at];
        for (size_t i = 0; i < sizeof values; i++) {
            save.text[at] = values[i];
            project_clear_log();
            pf_world_destroy(project.world);
            project.world = pf_world_create(project.store, NULL);
            pf_restored *restored = restore_resealed(save);
            if (restored)
                restore(save_of(project.world, NULL), &skipping);
            accepted += restored != NULL;
            pf_restored_free(restored);
        }
        save.text[at] = original;
    }
    ck_assert_uint_gt(accepted, 100);
    free(save.text);
}
END_TEST

static void save_once(const pf_hook_event *event) {
    text_buffer *save = event->user;
    if (!save->text)
        *save = save_of(event->world, NULL);
}

START_TEST(a_destroy_hook_can_save_at_the_worlds_end) {
    play_with_mod();
    restart(false);
    text_buffer save = {0};
    ASSERT_OK(pf_world_set_hooks(project.world, type("Kit"),
                                 &(pf_hooks){.destroy = save_once, .user = &save}));
    launch(true);
    ck_assert(pf_get(project.world, project_find(restore(save, NULL), "A/pet/Toy"), type("Aura")));
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, a_destroy_hook_can_save_at_the_worlds_end);
    tcase_add_loop_test(tests, everything_returns_with_the_mod, 0, 4);
    tcase_add_test(tests, what_the_player_did_meanwhile_wins_and_dropped_elements_join_it);
    tcase_add_test(tests, objects_that_changed_hands_are_there_once);
    tcase_add_test(tests, a_skipped_root_goes_where_the_roots_beside_it_go);
    tcase_add_test(tests, streaming_one_of_several_roots_leaves_a_skipped_root_alone);
    tcase_add_loop_test(
        tests, what_was_killed_taken_or_spent_stays_so_also_if_the_mod_returns_by_a_merge, 0, 2);
    tcase_add_loop_test(tests, a_component_that_the_game_added_outlasts_a_mod_that_has_it_too, 0,
                        2);
    tcase_add_test(tests, a_game_can_discard_what_is_skipped);
    tcase_add_test(tests, each_allocation_may_fail_and_nothing_is_lost);
    tcase_add_test(tests, altered_carried_bytes_never_spoil_a_later_save);
}
