/* Layers, names, aliases, and which compiled versions a change keeps. */
#include "support/stored.h"
#include "types/bare_store.h"

#include <stdio.h>

#define NAMED(name) ("{nodes: [{name: " name "}]}")
#define HEALTH(points) "[{name: Health, fields: [{name: points, type: i32, default: " points "}]}]"
#define HEALTHY "{nodes: [{components: {Health: {}}}]}"

static pf_blueprint *open_named(const char *name) {
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(store, name));
    ck_assert_msg(blueprint, "%s: %s", name, pf_last_error()->message);
    return blueprint;
}

static void assert_root_name(const char *prefab, const char *name) {
    pf_blueprint *blueprint = open_named(prefab);
    ck_assert_str_eq(pf_blueprint_name(blueprint, pf_blueprint_object(blueprint, 0)), name);
    pf_blueprint_close(blueprint);
}

static int32_t points_in(const pf_blueprint *blueprint) {
    const int32_t *points =
        pf_blueprint_field(blueprint, pf_blueprint_object(blueprint, 0), "Health.points", NULL);
    ck_assert_ptr_nonnull(points);
    return *points;
}

static int32_t points_of(const char *prefab) {
    pf_blueprint *blueprint = open_named(prefab);
    int32_t points = points_in(blueprint);
    pf_blueprint_close(blueprint);
    return points;
}

static bool still_current(const pf_blueprint *blueprint, const char *name) {
    pf_blueprint *current = open_named(name);
    bool same = current == blueprint;
    pf_blueprint_close(current);
    return same;
}

START_TEST(bad_arguments_are_named) {
    ck_assert_ptr_null(pf_store_find_prefab(NULL, "a"));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store is null");
    ck_assert_ptr_null(pf_store_find_prefab(store, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "name is null");
    ck_assert_uint_eq(pf_store_prefabs(store, NULL, 1), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "prefabs is null");
    ASSERT_FAILS(pf_prefab_compile(NULL), PF_ERROR_ARGUMENT, "prefab is null");
    ck_assert_ptr_null(pf_prefab_name(NULL));
    pf_store_desc half = {.allocator = {.allocate = test_allocator_use(&counts).allocate}};
    ck_assert_ptr_null(pf_store_create(&half));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "both");
    pf_store_destroy(NULL);
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "", "{}"), PF_ERROR_FORMAT, "name is empty");
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "a=\xff", "{}"), PF_ERROR_FORMAT, "UTF-8");
}
END_TEST

START_TEST(prefabs_are_listed_by_name_without_aliases) {
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "b/c=old", "{}", "b", "{}", "\xc3\xa9", "{}"));
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, "a", "{}", "b", "{}"));
    const char *names[] = {"a", "b", "b/c", "\xc3\xa9"};
    pf_prefab *prefabs[4] = {0};
    ck_assert_uint_eq(pf_store_prefabs(store, prefabs, 2), 4);
    ck_assert_ptr_null(prefabs[2]);
    ck_assert_uint_eq(pf_store_prefabs(store, prefabs, 4), 4);
    for (size_t i = 0; i < 4; i++)
        ck_assert_str_eq(pf_prefab_name(prefabs[i]), names[i]);
}
END_TEST

START_TEST(an_unknown_name_gives_the_nearest_of_many) {
    pfi_change *change = pfi_change_begin(store, "base");
    pfi_source *source = stored_source(store, "file", "{}");
    for (int i = 0; i < 1000; i++) {
        char name[32];
        snprintf(name, sizeof name, "rocks/%d", i);
        ASSERT_OK(pfi_layer_add_prefab(change->layer, pfi_text_of(name), source, NULL, 0));
    }
    ASSERT_OK(pfi_layer_add_prefab(change->layer, pfi_text_of("ships/fighter"), source, NULL, 0));
    pfi_source_release(source);
    ASSERT_OK(pfi_change_commit(change, NULL));
    ck_assert_ptr_null(pf_store_find_prefab(store, "ships/figter"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "'ships/figter'; did you mean 'ships/fighter'?");
}
END_TEST

START_TEST(a_later_layer_wins_and_a_replaced_one_keeps_its_place) {
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "a", NAMED("base"), "b", NAMED("base")));
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, "a", NAMED("mod")));
    assert_root_name("a", "mod");
    assert_root_name("b", "base");
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "a", NAMED("newer"), "b", NAMED("newer")));
    assert_root_name("a", "mod");
    assert_root_name("b", "newer");
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, NULL));
    assert_root_name("a", "newer");
}
END_TEST

START_TEST(a_later_layers_types_reach_earlier_prefabs_and_leave_with_it) {
    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a", HEALTHY));
    ck_assert_int_eq(points_of("a"), 1);
    ASSERT_OK(COMMIT_LAYER(store, "mod", HEALTH("2"), NULL));
    ck_assert_int_eq(points_of("a"), 2);
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, NULL));
    ck_assert_int_eq(points_of("a"), 1);
}
END_TEST

START_TEST(an_alias_finds_the_winning_prefab_and_yields_to_any_name) {
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "new=old=old=new", "{}", "taken", "{}"));
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, "new", NAMED("mod"), "other=taken", "{}"));
    ck_assert_ptr_eq(pf_store_find_prefab(store, "old"), pf_store_find_prefab(store, "new"));
    assert_root_name("old", "mod");
    assert_root_name("taken", "taken");
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, NULL));
    assert_root_name("taken", "other");
    ck_assert_ptr_null(pf_store_find_prefab(store, "old"));
}
END_TEST

START_TEST(a_layer_gives_out_each_name_once) {
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "a", "{}", "a", "{}"), PF_ERROR_EXISTS,
                 "the name 'a' is already the name");
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "a", "{}", "b=a", "{}"), PF_ERROR_EXISTS,
                 "the alias 'a' is already the name");
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "b=a", "{}", "a", "{}"), PF_ERROR_EXISTS,
                 "the name 'a' is already an alias of the prefab in b=a");
    ASSERT_FAILS(COMMIT_LAYER(store, "base", NULL, "a=x", "{}", "b=x", "{}"), PF_ERROR_EXISTS,
                 "the alias 'x' is already an alias");
    ck_assert_str_eq(pf_last_error()->file, "b=x");
    ck_assert_uint_eq(pf_store_prefabs(store, NULL, 0), 0);
}
END_TEST

START_TEST(a_refused_prefab_leaves_the_change_as_it_was) {
    pfi_change *change = pfi_change_begin(store, "base");
    pfi_source *source = stored_source(store, "file", "{}");
    const pfi_text aliases[] = {pfi_text_of("x"), pfi_text_of("a")};
    ASSERT_OK(pfi_layer_add_prefab(change->layer, pfi_text_of("a"), source, NULL, 0));
    ASSERT_FAILS(pfi_layer_add_prefab(change->layer, pfi_text_of("b"), source, aliases, 2),
                 PF_ERROR_EXISTS, "'a'");
    ASSERT_OK(pfi_layer_add_prefab(change->layer, pfi_text_of("x"), source, NULL, 0));
    pfi_source_release(source);
    ASSERT_OK(pfi_change_commit(change, NULL));
    ck_assert_uint_eq(pf_store_prefabs(store, NULL, 0), 2);
    ck_assert_ptr_null(pf_store_find_prefab(store, "b"));
}
END_TEST

START_TEST(a_prefab_pointer_outlives_its_unloading) {
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "a", NAMED("first")));
    pf_prefab *prefab = pf_store_find_prefab(store, "a");
    pf_blueprint *first = pf_blueprint_open(prefab);
    ASSERT_OK(COMMIT_LAYER(store, "base", NULL, "b", "{}"));
    ck_assert_ptr_null(pf_store_find_prefab(store, "a"));
    ck_assert_str_eq(pf_prefab_name(prefab), "a");
    ASSERT_FAILS(pf_prefab_compile(prefab), PF_ERROR_NOT_FOUND, "'a' is no longer loaded");
    ck_assert_str_eq(pf_blueprint_name(first, pf_blueprint_object(first, 0)), "first");
    pf_blueprint_close(first);

    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, "a", NAMED("second")));
    ck_assert_ptr_eq(pf_store_find_prefab(store, "a"), prefab);
    assert_root_name("a", "second");
}
END_TEST

START_TEST(only_what_changed_is_compiled_again) {
    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a", HEALTHY, "b", NAMED("one")));
    pf_blueprint *a = open_named("a");
    pf_blueprint *b = open_named("b");
    ck_assert(still_current(a, "a") && still_current(b, "b"));
    uint64_t epoch = atomic_load(&store->registry.epoch);

    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a", ("\n" HEALTHY), "b", NAMED("two")));
    ck_assert_uint_gt(atomic_load(&store->registry.epoch), epoch);
    ck_assert(still_current(a, "a"));
    assert_root_name("b", "two");

    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("2"), "a", HEALTHY));
    ck_assert_int_eq(points_of("a"), 2);
    ck_assert_int_eq(points_in(a), 1);
    pf_blueprint_close(a);
    pf_blueprint_close(b);
}
END_TEST

START_TEST(a_registration_outdates_what_is_compiled) {
    typedef struct Health {
        int64_t shield;
        int32_t points;
    } Health;
    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a",
                           "{nodes: [{components: {Health: {points: 7}}}]}"));
    ASSERT_OK(pf_prefab_compile(pf_store_find_prefab(store, "a")));
    pf_type type = PF_REGISTER(store, Health, PF_FIELD(Health, shield, "i64"),
                               PF_FIELD(Health, points, "i32"));
    ck_assert_msg(type, "%s", pf_last_error()->message);
    pf_blueprint *blueprint = open_named("a");
    const Health *health = pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, 0), type);
    ck_assert(health && health->shield == 0 && health->points == 7);
    ck_assert(still_current(blueprint, "a"));
    pf_blueprint_close(blueprint);
}
END_TEST

START_TEST(a_world_does_not_stand_in_the_way_of_other_types) {
    ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a", HEALTHY));
    pf_world *world = pf_world_create(store, NULL);
    ck_assert(pf_instantiate(world, "a", NULL).id);
    ASSERT_OK(COMMIT_LAYER(store, "base", "[{name: Health, fields: [{name: x, type: f64}]}]", "b",
                           "{}"));
    ck_assert(pf_instantiate(world, "b", NULL).id);
    ASSERT_OK(pf_world_merge(world));
    pf_world_destroy(world);
}
END_TEST

START_TEST(repeated_reloads_keep_memory_flat) {
    size_t settled = 0;
    for (int round = 0; round <= 200; round++) {
        ASSERT_OK(
            COMMIT_LAYER(store, "base", round % 2 ? HEALTH("1") : HEALTH("2"), "a", HEALTHY));
        ck_assert_int_eq(points_of("a"), round % 2 ? 1 : 2);
        if (round == 10)
            settled = counts.bytes;
    }
    ck_assert_uint_eq(counts.bytes, settled);
}
END_TEST

START_TEST(creating_a_store_survives_each_failed_allocation) {
    pf_store *other = NULL;
    test_allocator own = {0};
    for (size_t failing = 1; !other; failing++) {
        own = (test_allocator){.fail_at = failing};
        other = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&own)});
        ck_assert(other || (pf_last_error()->status == PF_ERROR_MEMORY && own.blocks == 0));
    }
    ck_assert_uint_lt(own.calls, own.fail_at);
    pf_store_destroy(other);
}
END_TEST

START_TEST(a_change_survives_each_failed_allocation) {
    for (size_t failing = 1;; failing++) {
        ASSERT_OK(COMMIT_LAYER(store, "base", HEALTH("1"), "a", HEALTHY, "gone", "{}"));
        pf_blueprint *before = open_named("a");
        uint64_t epoch = atomic_load(&store->registry.epoch);
        counts.fail_at = counts.calls + failing;
        pf_status status = COMMIT_LAYER(store, _i ? "base" : "mod", HEALTH("2"), "a=old", HEALTHY,
                                        "b", "{}", "c", "{}");
        bool reached = counts.calls >= counts.fail_at;
        counts.fail_at = 0;
        ck_assert_int_eq(status, reached ? PF_ERROR_MEMORY : PF_OK);
        if (reached) {
            ck_assert_int_eq(pf_last_error()->status, PF_ERROR_MEMORY);
            ck_assert_uint_eq(atomic_load(&store->registry.epoch), epoch);
            ck_assert_uint_eq(pf_store_prefabs(store, NULL, 0), 2);
            ck_assert(still_current(before, "a") && !pf_store_find_prefab(store, "old"));
        }
        pf_blueprint_close(before);
        if (!reached)
            break;
        tear_down();
        set_up();
    }
    ck_assert_int_eq(points_of("old"), 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, bad_arguments_are_named);
    tcase_add_test(tests, prefabs_are_listed_by_name_without_aliases);
    tcase_add_test(tests, an_unknown_name_gives_the_nearest_of_many);
    tcase_add_test(tests, a_later_layer_wins_and_a_replaced_one_keeps_its_place);
    tcase_add_test(tests, a_later_layers_types_reach_earlier_prefabs_and_leave_with_it);
    tcase_add_test(tests, an_alias_finds_the_winning_prefab_and_yields_to_any_name);
    tcase_add_test(tests, a_layer_gives_out_each_name_once);
    tcase_add_test(tests, a_refused_prefab_leaves_the_change_as_it_was);
    tcase_add_test(tests, a_prefab_pointer_outlives_its_unloading);
    tcase_add_test(tests, only_what_changed_is_compiled_again);
    tcase_add_test(tests, a_registration_outdates_what_is_compiled);
    tcase_add_test(tests, a_world_does_not_stand_in_the_way_of_other_types);
    tcase_add_test(tests, repeated_reloads_keep_memory_flat);
    tcase_add_test(tests, creating_a_store_survives_each_failed_allocation);
    tcase_add_loop_test(tests, a_change_survives_each_failed_allocation, 0, 2);
}
