/* Saving and restoring while the prefabs stay as they are. */
#include "support/edits.h"
#include "support/saves.h"
#include "support/trees.h"

#include <pthread.h>

#define CHAIN_LENGTH 100000

static void assert_same_differences(pf_object copy, pf_object original) {
    text_buffer left = save_tree(scene.world, copy), right = save_tree(scene.world, original);
    ck_assert_uint_eq(left.length, right.length);
    ck_assert_mem_eq(left.text, right.text, left.length);
    free(left.text);
    free(right.text);
}

START_TEST(randomly_edited_trees_survive_three_rounds) {
    uint64_t random = 77 + (uint64_t)_i;
    pf_world *world = scene.world;
    for (int trial = 0; trial < 25; trial++) {
        pf_object original = scene_spawn("ship");
        for (uint32_t edits = random_below(&random, 60); edits; edits--)
            random_edit(&random, original);
        /* The instances in a clone have bindings. */
        pf_object copy = trial % 2 ? must(pf_clone(world, original, NULL)) : original;
        pf_object first = round_trip(world, copy);
        ASSERT_SAME_TREE(world, first, copy);
        pf_object third = round_trip(world, round_trip(world, first));
        ASSERT_SAME_TREE(world, third, copy);
        assert_same_differences(third, first);
        for (pf_object a = third, b = copy; b.id;
             a = pf_next_in_tree(world, third, a), b = pf_next_in_tree(world, copy, b)) {
            ck_assert_ptr_eq(pf_prefab_of(world, a), pf_prefab_of(world, b));
            ck_assert(pf_active_in_hierarchy(world, a) == pf_active_in_hierarchy(world, b));
        }
    }
}
END_TEST

START_TEST(an_unedited_instance_takes_three_bytes) {
    for (int i = 0; i < 100; i++)
        scene_spawn("ship");
    text_buffer fewer = save_of(scene.world, NULL);
    for (int i = 0; i < 100; i++)
        scene_spawn("ship");
    text_buffer more = save_of(scene.world, NULL);
    ck_assert_uint_le(more.length - fewer.length, 100 * 3 + 4);
    pf_restored *restored = pf_world_restore(scene_new_world(NULL), more.text, more.length, NULL);
    ck_assert_uint_eq(restored->root_count, 200);
    ASSERT_SAME_TREE(scene.world, restored->roots[199], scene_spawn("ship"));
    pf_restored_free(restored);
    free(fewer.text);
    free(more.text);
}
END_TEST

START_TEST(an_empty_world_is_a_save_too) {
    text_buffer save = save_of(scene.world, NULL);
    pf_restored *restored = pf_world_restore(scene.world, save.text, save.length, NULL);
    ck_assert_uint_eq(restored->root_count + restored->skipped_count, 0);
    pf_restored_free(restored);
    free(save.text);
}
END_TEST

START_TEST(every_kind_of_field_survives_but_transient_ones) {
    pf_object source = scene_spawn("sampler"), plain = scene_create("Plain", source);
    ASSERT_OK(pf_set(scene.world, plain, scene.sampler, scene_get(source, scene.sampler)));
    ASSERT_OK(pf_field_set(scene.world, plain, "Sampler.heat", pf_int(99)));
    pf_object copy = round_trip(scene.world, source);
    ck_assert_int_eq(*(int32_t *)scene_field(scene_find(copy, "Plain"), "Sampler.heat"), 7);
    ASSERT_OK(pf_field_set(scene.world, plain, "Sampler.heat", pf_int(7)));
    ASSERT_SAME_TREE(scene.world, copy, source);
    ck_assert_uint_eq(scene.warnings, 0);
}
END_TEST

START_TEST(extreme_numbers_keep_their_bits) {
    static const uint32_t singles[] = {0x80000000, 1,          0x7F800000,
                                       0xFF800000, 0x7FA00001, 0x3F800001};
    static const uint64_t doubles[] = {0x8000000000000000, 1,
                                       0x7FF0000000000000, 0xFFF0000000000000,
                                       0x7FF8000000000001, 0x3FF0000000000001};
    pf_object source = scene_spawn("sampler");
    ASSERT_OK(pf_field_set(scene.world, source, "Sampler.large", pf_int(INT64_MAX)));
    ASSERT_OK(pf_field_set(scene.world, source, "Sampler.serial", pf_uint(UINT64_MAX - 1)));
    memcpy(scene_field(source, "Sampler.single"), &singles[_i], sizeof *singles);
    memcpy(scene_field(source, "Sampler.precise"), &doubles[_i], sizeof *doubles);
    pf_object copy = round_trip(scene.world, source);
    ck_assert_mem_eq(scene_field(copy, "Sampler.single"), &singles[_i], sizeof *singles);
    ck_assert_mem_eq(scene_field(copy, "Sampler.precise"), &doubles[_i], sizeof *doubles);
    ck_assert_int_eq(*(int64_t *)scene_field(copy, "Sampler.large"), INT64_MAX);
    ck_assert_uint_eq(*(uint64_t *)scene_field(copy, "Sampler.serial"), UINT64_MAX - 1);
}
END_TEST

START_TEST(children_with_alternating_components_keep_their_order) {
    pf_object root = scene_create("Root", NO_OBJECT);
    for (char name[] = "a"; *name < 'g'; ++*name)
        scene_add(scene_create(name, root), *name % 2 ? scene.cargo : PF_SPRITE);
    ASSERT_OUTLINE(scene.world, round_trip(scene.world, root), "Root(a b c d e f)");
}
END_TEST

static void *save_and_restore_chain(void *root) {
    pf_object copy = round_trip(scene.world, *(pf_object *)root);
    size_t depth = 0;
    for (pf_object at = copy; at.id; at = pf_first_child(scene.world, at))
        depth++;
    ck_assert_uint_eq(depth, CHAIN_LENGTH);
    ASSERT_OK(pf_destroy(scene.world, copy));
    return NULL;
}

START_TEST(a_deep_chain_is_saved_and_restored_on_a_small_stack) {
    pf_object root = scene_create("Top", NO_OBJECT), last = root;
    for (int i = 1; i < CHAIN_LENGTH; i++)
        last = i % 2 ? pf_create(scene.world, NULL, last)
                     : pf_instantiate(scene.world, "bullet", &(pf_spawn_desc){.parent = last});
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, (size_t)256 << 10), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, save_and_restore_chain, &root), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    ck_assert_uint_eq(pf_world_count(scene.world), CHAIN_LENGTH);
}
END_TEST

START_TEST(a_member_keeps_its_id_also_above_its_own_root) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_attach(scene.world, left, scene_create("Dock", NO_OBJECT), PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, ship, scene_find(left, "Barrel"), PF_ATTACH_KEEP_LOCAL));
    pf_object dock = round_trip(scene.world, pf_parent(scene.world, left));
    ASSERT_OUTLINE(scene.world, dock, "Dock(Left(Barrel(ship(Right))))");
    ASSERT_SAME(scene_find(scene_find(dock, "Left/Barrel/ship"), "$left"),
                scene_find(dock, "Left"));
}
END_TEST

START_TEST(a_part_of_an_instance_is_saved_in_full) {
    pf_object left = round_trip(scene.world, scene_find(scene_spawn("ship"), "Left"));
    ck_assert_ptr_null(pf_prefab_of(scene.world, left));
    ck_assert_int_eq(cargo_of(scene_find(left, "Barrel"))->weight, 2);
    ASSERT_SAME(ref_at(&links_of(left)->many, 0), scene_find(left, "Barrel"));
    ASSERT_NONE(links_of(left)->target);
    ck_assert_uint_eq(scene.warnings, 2);
}
END_TEST

static const char *name_as_key(void *user, pf_world *world, pf_object outside) {
    (void)user;
    ASSERT_NONE(pf_create(world, "Intruder", NO_OBJECT));
    return pf_name(world, outside);
}

static pf_object child_with_key(void *parent, pf_world *world, const char *key) {
    return pf_find(world, *(pf_object *)parent, key);
}

START_TEST(outside_references_go_through_keys_or_become_null) {
    pf_object level = scene_create("Level", NO_OBJECT), ship = scene_spawn("ship");
    pf_object player = links_of(ship)->kept = scene_create("Player", level);
    pf_object barrel = scene_find(ship, "Left/Barrel");
    ASSERT_OK(pf_attach(scene.world, barrel, level, PF_ATTACH_KEEP_LOCAL));
    pf_save_desc keyed = {.partial = true, .roots = &ship, .root_count = 1, .key_of = name_as_key};
    pf_object copy = restore_tree(scene.world, save_of(scene.world, &keyed),
                                  &(pf_restore_desc){.object_of = child_with_key, .user = &level});
    ASSERT_OUTLINE(scene.world, copy, "ship(Left Right)");
    ASSERT_SAME(links_of(copy)->kept, player);
    ASSERT_SAME(links_of(copy)->target, barrel);
    ck_assert_uint_eq(scene.warnings, 0);

    ASSERT_NONE(links_of(restore_tree(scene.world, save_of(scene.world, &keyed), NULL))->kept);
    ck_assert_uint_eq(scene.warnings, 3);
    ASSERT_NONE(links_of(round_trip(scene.world, ship))->target);
    ck_assert_uint_eq(scene.warnings, 6);
}
END_TEST

START_TEST(roots_go_under_a_parent_in_order_and_may_refer_to_each_other) {
    pf_object level = scene_create("Level", NO_OBJECT);
    pf_object roots[] = {scene_spawn("ship"), scene_spawn("bullet"), scene_create("Last", level)};
    links_of(roots[0])->kept = roots[2];
    text_buffer save =
        save_of(scene.world, &(pf_save_desc){.partial = true, .roots = roots, .root_count = 3});
    ASSERT_OK(pf_set_active(scene.world, level, false));
    pf_restored *restored =
        pf_world_restore(scene.world, save.text, save.length, &(pf_restore_desc){.parent = level});
    ASSERT_OUTLINE(scene.world, level, "Level(Last ship(Left(Barrel) Right) bullet Last)");
    ASSERT_SAME(links_of(restored->roots[0])->kept, restored->roots[2]);
    ck_assert_uint_eq(scene_count(0), 5);
    ASSERT_OK(pf_set_active(scene.world, level, true));
    ck_assert_uint_eq(scene_count(0), 13);
    pf_restored_free(restored);
    free(save.text);
}
END_TEST

static char *describe_groups(pf_object root) {
    text_buffer text = {0};
    for (char group[] = "a"; *group < 'f'; ++*group) {
        pf_object members[ROW_LENGTH + 1];
        size_t count = pf_group_members(scene.world, group, members, ROW_LENGTH + 1);
        for (size_t i = 0; i < count; i++)
            buffer_add(&text, pf_name(scene.world, members[i]));
        buffer_add(&text, ";");
    }
    for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at)) {
        const char *groups[5];
        size_t count = pf_groups_of(scene.world, at, groups, 5);
        for (size_t i = 0; i < count; i++)
            buffer_add(&text, groups[i]);
        buffer_add(&text, ";");
    }
    return text.text;
}

START_TEST(groups_keep_both_their_orders) {
    uint64_t random = 5;
    pf_object row = scene_spawn("row");
    for (int i = 0; i < 500; i++) {
        char group[] = {(char)('a' + random_below(&random, 5)), 0};
        ASSERT_OK(pf_group_add(scene.world, group, random_object(&random, row)));
    }
    char *expected = describe_groups(row);
    ASSERT_OK(pf_group_add(scene.world, "a", scene_spawn("bullet")));
    text_buffer save = save_tree(scene.world, row);
    ASSERT_TEXT(describe_groups(restore_tree(scene_new_world(NULL), save, NULL)), expected);
    free(expected);
}
END_TEST

START_TEST(instructions_keep_their_time_and_order) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_schedule(scene.world, left, 3, "Links.target", pf_ref(ship)));
    ASSERT_OK(pf_schedule(scene.world, left, 2, "Cargo.weight", pf_int(5)));
    ASSERT_OK(pf_schedule(scene.world, scene_spawn("ship"), 2, "Cargo.weight", pf_int(9)));
    ASSERT_OK(pf_world_step(scene.world, 1.5F));
    ASSERT_OK(pf_schedule(scene.world, left, 0.5F, "Cargo.weight", pf_int(6)));
    text_buffer save = save_tree(scene.world, ship);
    ASSERT_OK(pf_world_step(scene_new_world(NULL), 100));
    ship = restore_tree(scene.world, save, NULL);
    left = scene_find(ship, "Left");
    ASSERT_OK(pf_world_step(scene.world, 0.25F));
    ck_assert_uint_eq(pf_scheduled_count(scene.world, left), 3);
    ASSERT_OK(pf_world_step(scene.world, 0.25F));
    ck_assert_int_eq(cargo_of(left)->weight, 6);
    ASSERT_SAME(links_of(left)->target, scene_find(ship, "Right"));
    ASSERT_OK(pf_world_step(scene.world, 1));
    ASSERT_SAME(links_of(left)->target, ship);
}
END_TEST

static text_buffer events;

static void note_create(const pf_hook_event *event) {
    buffer_add(&events, "+");
    buffer_add(&events, pf_name(event->world, event->object));
    if (((Cargo *)event->component)->weight == -1)
        ASSERT_OK(pf_destroy(event->world, pf_first_child(event->world, event->object)));
}

static pf_status fail_to_clone(const pf_hook_event *event, const void *original,
                               const pf_clone_map *map) {
    (void)event, (void)original, (void)map;
    return PF_ERROR_CALLBACK;
}

static void note_destroy(const pf_hook_event *event) {
    buffer_add(&events, "-");
    buffer_add(&events, pf_name(event->world, event->object));
}

START_TEST(create_hooks_run_parents_first_and_pair_with_destroy_hooks) {
    pf_object ship = scene_spawn("ship"), crate = scene_create("Crate", scene_find(ship, "Right"));
    scene_add(crate, scene.cargo);
    ASSERT_OK(pf_attach(scene.world, scene_find(ship, "Left"), crate, PF_ATTACH_KEEP_LOCAL));
    must(pf_instantiate(scene.world, "ship", &(pf_spawn_desc){.parent = ship}));
    cargo_of(crate)->weight = -_i;
    text_buffer save = save_tree(scene.world, ship);
    ASSERT_OK(pf_world_set_hooks(
        scene_new_world(NULL), scene.cargo,
        &(pf_hooks){.clone = fail_to_clone, .create = note_create, .destroy = note_destroy}));
    events = (text_buffer){0};
    restore_tree(scene.world, save, NULL);
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, NULL));
    ASSERT_TEXT(events.text, _i ? "+ship+Right+Crate+ship+Left+Barrel+Right"
                                : "+ship+Right+Crate+Left+Barrel+ship+Left+Barrel+Right");
}
END_TEST

START_TEST(clone_hooks_do_not_run) {
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, &(pf_hooks){.clone = fail_to_clone}));
    ASSERT_SAME_TREE(scene.world, round_trip(scene.world, ship), ship);
}
END_TEST

START_TEST(a_full_world_can_be_restored_and_no_more) {
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_destroy(scene.world, scene_find(ship, "Left")));
    text_buffer save = save_tree(scene.world, ship);
    scene_new_world(&(pf_world_desc){.max_objects = 1});
    ck_assert_ptr_null(pf_world_restore(scene.world, save.text, save.length, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "limit of 1 objects");
    restore_tree(scene_new_world(&(pf_world_desc){.max_objects = 2}), save, NULL);
}
END_TEST

static bool refuse(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return false;
}

START_TEST(bad_calls_are_errors) {
    pf_world *world = scene.world;
    pf_sink sink = {refuse, NULL};
    pf_object ship = scene_spawn("ship"), dead = scene_spawn("ship");
    pf_object roots[] = {scene_find(ship, "Left"), ship, ship, dead};
    ASSERT_OK(pf_destroy(world, dead));
    ASSERT_FAILS(pf_world_save(NULL, sink, NULL), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_world_save(world, (pf_sink){0}, NULL), PF_ERROR_ARGUMENT, "sink");
    ASSERT_FAILS(pf_world_save(world, sink, NULL), PF_ERROR_IO, "refused");
    ASSERT_FAILS(pf_world_save(world, sink, &(pf_save_desc){.root_count = 1}), PF_ERROR_ARGUMENT,
                 "roots");
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(
            pf_world_save(world, sink,
                          &(pf_save_desc){.partial = true, .roots = &roots[i], .root_count = 2}),
            PF_ERROR_ARGUMENT, "twice, or lies inside another");
    ASSERT_FAILS(pf_world_save(world, sink,
                               &(pf_save_desc){.partial = true, .roots = &dead, .root_count = 1}),
                 PF_ERROR_STALE, "");
    ck_assert_ptr_null(pf_world_restore(NULL, "", 0, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "world");
    ck_assert_ptr_null(pf_world_restore(world, NULL, 1, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "bytes");
    ck_assert_ptr_null(pf_world_restore(world, "", 0, &(pf_restore_desc){.parent = dead}));
    ASSERT_LAST_ERROR(PF_ERROR_STALE, "the parent");
    pf_restored_free(NULL);
}
END_TEST

START_TEST(an_empty_selection_is_not_the_whole_world) {
    pf_object ship = scene_spawn("ship");
    text_buffer save = save_of(scene.world, &(pf_save_desc){.partial = true});
    pf_restored *restored = pf_world_restore(scene.world, save.text, save.length, NULL);
    ck_assert_uint_eq(restored->root_count, 0);
    pf_restored_free(restored);
    ASSERT_FAILS(pf_world_save(scene.world, (pf_sink){buffer_write, &save},
                               &(pf_save_desc){.roots = &ship, .root_count = 1}),
                 PF_ERROR_ARGUMENT, "set `partial`");
    free(save.text);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, an_empty_selection_is_not_the_whole_world);
    tcase_add_loop_test(tests, randomly_edited_trees_survive_three_rounds, 0, 3);
    tcase_add_test(tests, an_unedited_instance_takes_three_bytes);
    tcase_add_test(tests, an_empty_world_is_a_save_too);
    tcase_add_test(tests, every_kind_of_field_survives_but_transient_ones);
    tcase_add_loop_test(tests, extreme_numbers_keep_their_bits, 0, 6);
    tcase_add_test(tests, children_with_alternating_components_keep_their_order);
    tcase_add_test(tests, a_deep_chain_is_saved_and_restored_on_a_small_stack);
    tcase_add_test(tests, a_member_keeps_its_id_also_above_its_own_root);
    tcase_add_test(tests, a_part_of_an_instance_is_saved_in_full);
    tcase_add_test(tests, outside_references_go_through_keys_or_become_null);
    tcase_add_test(tests, roots_go_under_a_parent_in_order_and_may_refer_to_each_other);
    tcase_add_test(tests, groups_keep_both_their_orders);
    tcase_add_test(tests, instructions_keep_their_time_and_order);
    tcase_add_loop_test(tests, create_hooks_run_parents_first_and_pair_with_destroy_hooks, 0, 2);
    tcase_add_test(tests, clone_hooks_do_not_run);
    tcase_add_test(tests, a_full_world_can_be_restored_and_no_more);
    tcase_add_test(tests, bad_calls_are_errors);
}
