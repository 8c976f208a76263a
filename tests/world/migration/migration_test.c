/* Reloading types under live objects. */
#include "support/project.h"
#include "support/saves.h"

#include <prefab/changes.h>
#include <prefab/checksum.h>
#include <prefab/snapshot.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define UNIT(fields) "Unit: {fields: {" fields "}}\n"
#define BEFORE UNIT("hp: i32, name: string, bag: list<string>, gold: i32")
#define AFTER                                                                                     \
    UNIT("mana: {type: f64, default: 3}, gold: i64, bag: list<string>, name: string, "            \
         "life: {type: f32, renamed_from: hp}")
#define HERO                                                                                      \
    "components: {Transform: , Sprite: {texture: a.png}, Unit: {hp: 5, name: Al, bag: [axe]}}\n"  \
    "children: [{name: Pet, components: {Transform: {position: [1, 2, 3]}, Unit: {hp: 2}}}]\n"

static void load(const char *types, const char *hero) {
    folder_write(&project.folder, "unit.types.yaml", types);
    if (hero)
        folder_write(&project.folder, "hero.prefab.yaml", hero);
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
}

static void reload(const char *types, const char *hero) {
    load(types, hero);
    ASSERT_OK(pf_world_merge(project.world));
}

static pf_object spawn(void) {
    return project_spawn("hero", PF_CLONE_COMPILED);
}

static pf_type unit(void) {
    return pf_store_find_type(project.store, "Unit");
}

static double number_in(pf_world *world, pf_object object, const char *path) {
    double value = -1;
    ASSERT_OK(pf_field_get(world, object, path, PF_F64, &value));
    return value;
}

#define ASSERT_NUMBER(object, path, expected)                                                     \
    ck_assert_double_eq(number_in(project.world, object, path), expected)
#define ASSERT_STRING(object, path, expected)                                                     \
    ck_assert_str_eq(pf_string_text(*(pf_string *)project_field(object, ".", path)), expected)
#define SET(object, path, value) ASSERT_OK(pf_field_set(project.world, object, path, value))

static pf_object made_by_hand(void) {
    pf_object object = must(pf_create(project.world, "made", (pf_object){0}));
    ck_assert_ptr_nonnull(pf_add(project.world, object, unit()));
    return object;
}

START_TEST(fields_are_added_reordered_renamed_and_widened) {
    load(BEFORE, HERO);
    pf_object hero = spawn(), plain = spawn(), made = made_by_hand();
    SET(hero, "Unit.hp", pf_int(77));
    SET(hero, "Unit.bag.0", pf_text("bow"));
    SET(made, "Unit.gold", pf_int(9));
    reload(AFTER, NULL);
    ASSERT_NUMBER(hero, "Unit.life", 77);
    ASSERT_NUMBER(hero, "Unit.mana", 3);
    ASSERT_STRING(hero, "Unit.bag.0", "bow");
    ASSERT_STRING(hero, "Unit.name", "Al");
    ASSERT_NUMBER(made, "Unit.gold", 9);
    ASSERT_SAME_TREE(project.world, plain, spawn());
    for (pf_strategy strategy = 0; strategy <= PF_CLONE_SERIALIZED; strategy++)
        ASSERT_SAME_TREE(
            project.world, hero,
            must(pf_clone(project.world, hero, &(pf_spawn_desc){.strategy = strategy})));
    ASSERT_PROBLEMS(0, 0);
    ASSERT_OK(pf_revert(project.world, hero, NULL));
    ASSERT_SAME_TREE(project.world, hero, plain);
}
END_TEST

#define NINE "[1, 2, 3, 4, 5, 6, 7, 8, 9"

/* The old type, a value, the new type, what it becomes, and the warning. */
static const char *const conversions[][5] = {
    {"i32", "300", "u8", "255", "nearest"},
    {"i32", "-4", "u64", "0", "nearest"},
    {"f32", "2.75", "i16", "3", "nearest"},
    {"f64", "-1e300", "i64", "-9223372036854775808", "nearest"},
    {"i64", "16777217", "f32", "16777216", "nearest"},
    {"u8", "200", "f64", "200", NULL},
    {"bool", "true", "i32", "1", NULL},
    {"i32", "1", "bool", "true", NULL},
    {"vec2", "[1, 2]", "vec3", "[1, 2, 0]", NULL},
    {"vec3", "[1, 2, 3]", "vec2", "[1, 2]", "last elements"},
    {"list<i32>", "[1, 2]", "array<f32, 3>", "[1, 2, 0]", NULL},
    {"array<string, 2>", "[a, b]", "list<string>", "[a, b]", NULL},
    {"map<i32, i8>", "{4: 1, 2: 3}", "map<u8, f32>", "{4: 1, 2: 3}", NULL},
    {"map<Mood, i8>", "{sad: 1, calm: 3}", "map<Mood, i8>", "{calm: 3}", "lost an entry"},
    {"string", "hi", "any", "hi", NULL},
    {"any", "7", "i32", "7", NULL},
    {"any", "[7]", "i32", "0", "reset"},
    {"string", "hi", "i32", "0", "reset"},
    {"string", "calm", "Mood", "calm", NULL},
    {"Mood", "sad", "string", "sad", NULL},
    {"Mood", "angry", "Mood", "cross", NULL},
    {"Mood", "calm", "Mood", "calm", NULL},
    {"Mood", "sad", "Mood", "glad", "reset"},
    {"map<Mood, i8>", "{calm: 1, angry: 2}", "map<Mood, i8>", "{calm: 1, cross: 2}", NULL},
    {"Part", "{a: 1, s: x}", "Part", "{a: 1, s: x, b: 8}", NULL},
    {"list<Part>", "[{a: 1}, {s: y}]", "list<Part>", "[{a: 1}, {s: y}]", NULL},
    {"map<string, list<Part>>", "{k: [{a: 4}]}", "map<string, list<Part>>", "{k: [{a: 4}]}", NULL},
    {"array<i64, 9>", NINE "]", "array<i64, 10>", NINE ", 0]", NULL},
    {"array<i64, 9>", NINE "]", "array<i8, 9>", NINE "]", NULL},
};

START_TEST(a_value_is_converted_or_its_loss_is_told) {
    const char *const *row = conversions[_i];
    char types[400];
    snprintf(
        types, sizeof types,
        "Mood: {enum: [calm, angry, sad]}\nPart: {fields: {a: i32, s: string}}\n" UNIT("x: '%s'"),
        row[0]);
    load(types, NULL);
    pf_object made = made_by_hand();
    ASSERT_OK(pf_field_set_yaml(project.world, made, "Unit.x", row[1]));
    snprintf(types, sizeof types,
             "Mood: {enum: [glad, {name: cross, renamed_from: angry}, calm]}\n"
             "Part: {fields: {b: {type: u8, default: 8}, s: string, a: f64}}\n" UNIT("x: '%s'"),
             row[2]);
    reload(types, NULL);
    ASSERT_PROBLEMS(0, (size_t)(row[4] != NULL));
    ASSERT_LOGGED(row[4] ? row[4] : "");
    pf_object expected = made_by_hand();
    ASSERT_OK(pf_field_set_yaml(project.world, expected, "Unit.x", row[3]));
    ASSERT_SAME_TREE(project.world, made, expected);
}
END_TEST

START_TEST(a_new_field_does_not_take_the_value_of_one_that_had_its_name) {
    load(UNIT("life: {type: i32, renamed_from: hp}"), NULL);
    pf_object made = made_by_hand();
    SET(made, "Unit.life", pf_int(4));
    reload(UNIT("hp: i32, life: i32"), NULL);
    ASSERT_NUMBER(made, "Unit.life", 4);
    ASSERT_NUMBER(made, "Unit.hp", 0);
}
END_TEST

START_TEST(a_renaming_counts_though_the_world_never_saw_it) {
    load("Mood: {enum: [calm, angry]}\n" UNIT("hp: i32, mood: Mood"), NULL);
    pf_object made = made_by_hand();
    SET(made, "Unit.hp", pf_int(4));
    SET(made, "Unit.mood", pf_text("angry"));
    load("Mood: {enum: [calm, {name: cross, renamed_from: angry}]}\n" UNIT(
             "life: {type: i32, renamed_from: hp}, mood: Mood"),
         NULL);
    reload("Mood: {enum: [calm, cross]}\n" UNIT("life: i32, mood: Mood"), NULL);
    ASSERT_NUMBER(made, "Unit.life", 4);
    ck_assert_int_eq(INT_AT(made, ".", "Unit.mood"), 1);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

static size_t list_units(pf_object *objects) {
    size_t count = 0;
    pf_query query;
    ASSERT_OK(pf_query_begin(&query, project.world, &(pf_query_desc){.types = {unit()}}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            objects[count] = pf_query_object(&query, row);
            ck_assert_ptr_eq(PF_ROW(&query, void, 0, row),
                             pf_get(project.world, objects[count++], unit()));
        }
    return count;
}

/* With no further children, and with enough for a tall layout. */
START_TEST(handles_order_groups_and_other_components_stay_in_place) {
    char hero[8000];
    int length = snprintf(hero, sizeof hero, "components: {Sprite: , Unit: {hp: 1}}\nchildren:\n");
    for (int i = 0; i < 3 + 80 * _i; i++)
        length += snprintf(hero + length, sizeof hero - (size_t)length,
                           "- {name: C%d, components: {Sprite: {layer: %d}%s}}\n", i, i,
                           i % 2 ? "" : ", Unit: {name: n}");
    load(BEFORE, hero);
    pf_object first = spawn(), second = spawn(), before[200], after[200];
    pf_object child = project_find(second, "C1");
    ASSERT_OK(pf_destroy(project.world, project_find(first, "C0")));
    ASSERT_OK(pf_remove(project.world, project_find(first, "C2"), unit()));
    ck_assert_ptr_nonnull(pf_add(project.world, child, unit()));
    ASSERT_OK(pf_group_add(project.world, "team", child));
    pf_sprite *sprite = pf_get(project.world, child, PF_SPRITE);
    size_t count = list_units(before);
    for (int round = 0; round < 3; round++) {
        reload(round % 2 ? BEFORE : AFTER, NULL);
        ck_assert_uint_eq(list_units(after), count);
        ck_assert_mem_eq(before, after, count * sizeof *before);
        ck_assert_ptr_eq(pf_get(project.world, child, PF_SPRITE), sprite);
        ck_assert_int_eq(sprite->layer, 1);
        ck_assert_uint_eq(project_find(second, "C1").id, child.id);
        ck_assert(pf_group_has(project.world, "team", child));
        ck_assert_ptr_eq(pf_prefab_of(project.world, second), project_prefab("hero"));
        ASSERT_OK(pf_world_trim(project.world));
    }
}
END_TEST

START_TEST(the_games_own_values_stay_and_the_rest_follow_the_prefab) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    SET(hero, "Unit.gold", pf_int(0));
    reload(AFTER, "components: {Unit: {gold: 100, life: 6, mana: 8}}");
    ASSERT_NUMBER(hero, "Unit.gold", 0);
    ASSERT_NUMBER(hero, "Unit.life", 6);
    ASSERT_NUMBER(hero, "Unit.mana", 8);
}
END_TEST

START_TEST(a_new_state_field_starts_with_its_prefabs_value) {
    load(UNIT("hp: {type: i32, state: true}"), "components: {Unit: {hp: 1}}");
    pf_object hero = spawn();
    const char *types = UNIT("mana: {type: i32, state: true}, hp: {type: i32, state: true}");
    load(types, "components: {Unit: {hp: 2, mana: 7}}");
    pf_object late = spawn();
    ASSERT_OK(pf_world_merge(project.world));
    ASSERT_NUMBER(hero, "Unit.hp", 1);
    ASSERT_NUMBER(hero, "Unit.mana", 7);
    ASSERT_NUMBER(late, "Unit.mana", 7);
    reload(types, "components: {Unit: {mana: 9}}");
    ASSERT_NUMBER(hero, "Unit.mana", 7);
}
END_TEST

START_TEST(instructions_keep_their_turns) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    ASSERT_OK(pf_schedule(project.world, hero, 1, "Unit.hp", pf_int(8)));
    ASSERT_OK(pf_schedule(project.world, hero, 1, "Unit.name", pf_text("Bo")));
    ASSERT_OK(pf_schedule(project.world, hero, 1, "Unit.hp", pf_int(9)));
    ASSERT_OK(pf_schedule(project.world, hero, 2, "Unit.hp", pf_int(10)));
    reload(UNIT("pad: i8, life: {type: f64, renamed_from: hp}"), "components: {Unit: }");
    ASSERT_LOGGED("instruction to set Unit.name");
    ASSERT_LOGGED("Unit.bag is no longer declared, and is dropped (2 live values)");
    ck_assert_uint_eq(pf_scheduled_count(project.world, hero), 3);
    ASSERT_OK(pf_world_step(project.world, 1));
    ASSERT_NUMBER(hero, "Unit.life", 9);
    ASSERT_OK(pf_world_step(project.world, 1));
    ASSERT_NUMBER(hero, "Unit.life", 10);
}
END_TEST

static int created, changed, destroyed;

static void count_created(const pf_hook_event *event) {
    created += event->component != NULL;
}

static void count_changed(const pf_hook_event *event) {
    changed += event->component != NULL;
}

static void count_destroyed(const pf_hook_event *event) {
    destroyed += event->component != NULL;
}

static void listen_to(pf_type type) {
    created = changed = destroyed = 0;
    ASSERT_OK(pf_world_set_hooks(project.world, type,
                                 &(pf_hooks){.create = count_created,
                                             .changed = count_changed,
                                             .destroy = count_destroyed}));
}

START_TEST(hooks_hear_once_of_a_component_that_moves_or_goes) {
    load(BEFORE, "components: {Unit: {hp: 1}}");
    listen_to(unit());
    pf_object hero = spawn(), made = made_by_hand();
    reload(AFTER, "components: {Unit: {life: 2}}");
    ck_assert_int_eq(created * 100 + changed * 10 + destroyed, 220);
    reload("{}", "{}");
    ck_assert_int_eq(created * 100 + changed * 10 + destroyed, 222);
    ASSERT_LOGGED("Unit is no longer declared, and is dropped (2 live values)");
    ck_assert_uint_eq(pf_components_of(project.world, made, NULL, 0), 0);
    reload(BEFORE, "components: {Unit: {hp: 3}}");
    ASSERT_NUMBER(hero, "Unit.hp", 3);
}
END_TEST

START_TEST(trackers_and_matrices_go_on) {
    load(BEFORE, HERO);
    pf_object hero = spawn(), pet = project_find(hero, "Pet");
    pf_tracker *units = pf_tracker_create(project.world, &(pf_query_desc){.types = {unit()}});
    pf_tracker *places =
        pf_tracker_create(project.world, &(pf_query_desc){.types = {PF_GLOBAL_MATRIX}});
    pf_changes changes;
    ASSERT_OK(pf_tracker_poll(units, &changes));
    ASSERT_OK(pf_tracker_poll(places, &changes));
    reload(AFTER, NULL);
    ASSERT_OK(pf_tracker_poll(units, &changes));
    ck_assert_uint_eq(changes.changed_count, 2);
    ck_assert_uint_eq(changes.added_count + changes.removed_count, 0);
    ASSERT_OK(pf_tracker_poll(places, &changes));
    ck_assert_uint_eq(changes.changed_count + changes.added_count + changes.removed_count, 0);
    SET(pet, "Transform.position.x", pf_int(5));
    ASSERT_OK(pf_tracker_poll(places, &changes));
    ck_assert_uint_eq(changes.changed_count, 1);
    pf_tracker_destroy(units);
    pf_tracker_destroy(places);
}
END_TEST

START_TEST(a_world_that_has_not_merged_keeps_its_types_and_spawns) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    uint64_t checksum = pf_world_checksum(project.world);
    load(AFTER "Aura: {fields: {power: i32}}",
         "components: {Unit: {life: 6, mana: 8, bag: [a, b]}, Aura: {power: 2}}");
    ck_assert_uint_eq(pf_world_checksum(project.world), checksum);
    ck_assert_int_eq(*(int32_t *)pf_get(project.world, hero, unit()), 5);
    pf_object late[PF_CLONE_SERIALIZED + 1];
    for (int strategy = 0; strategy <= PF_CLONE_SERIALIZED; strategy++) {
        late[strategy] = project_spawn("hero", strategy);
        ck_assert_int_eq(*(int32_t *)pf_get(project.world, late[strategy], unit()), 6);
    }
    SET(made_by_hand(), "Unit.hp", pf_int(1));
    ASSERT_OK(pf_world_merge(project.world));
    ASSERT_NUMBER(late[0], "Aura.power", 2);
    for (int strategy = 0; strategy <= PF_CLONE_SERIALIZED; strategy++)
        ASSERT_SAME_TREE(project.world, late[strategy], spawn());
}
END_TEST

START_TEST(an_instance_of_an_unloaded_prefab_is_migrated_too) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    folder_delete(&project.folder, "hero.prefab.yaml");
    reload(AFTER, NULL);
    ASSERT_NUMBER(hero, "Unit.life", 5);
    SET(hero, "Unit.life", pf_int(1));
    reload(BEFORE, NULL);
    ASSERT_OK(pf_revert(project.world, hero, NULL));
    ASSERT_NUMBER(hero, "Unit.hp", 5);
}
END_TEST

START_TEST(a_merge_without_memory_leaves_the_old_types) {
    load(BEFORE "Old: {fields: {s: string}}", HERO);
    pf_object hero = spawn(), made = made_by_hand();
    SET(hero, "Unit.gold", pf_int(0));
    SET(made, "Unit.name", pf_text("mine"));
    ck_assert_ptr_nonnull(pf_add(project.world, made, pf_store_find_type(project.store, "Old")));
    ASSERT_OK(pf_schedule(project.world, hero, 1, "Unit.name", pf_text("Bo")));
    load(AFTER "Aura: {fields: {s: string}}",
         "components: {Unit: {gold: 4, bag: [a, b]}, Aura: {s: x}}\n"
         "children: [{name: New, components: {Unit: {name: y}}}]");
    char *before = world_snapshot(project.world);
    uint64_t checksum = pf_world_checksum(project.world);
    size_t failures = 0;
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        ASSERT_TEXT(world_snapshot(project.world), before);
        ck_assert_uint_eq(pf_world_checksum(project.world), checksum);
        ASSERT_PROBLEMS(0, 0);
        project.counts.fail_at = project.counts.calls + ++failures;
        status = pf_world_merge(project.world);
        project.counts.fail_at = 0;
        ck_assert(status == PF_OK || status == PF_ERROR_MEMORY);
    }
    free(before);
    ck_assert_uint_gt(failures, 50);
    ASSERT_NUMBER(hero, "Unit.gold", 0);
    ASSERT_STRING(made, "Unit.name", "mine");
    ASSERT_STRING(project_find(hero, "New"), "Unit.name", "y");
}
END_TEST

START_TEST(an_older_snapshot_is_restored_in_the_new_types) {
    load(BEFORE, HERO);
    listen_to(PF_SPRITE);
    pf_object hero = spawn();
    SET(hero, "Unit.hp", pf_int(40));
    ASSERT_OK(pf_schedule(project.world, hero, 1, "Unit.gold", pf_int(3)));
    pf_snapshot *snapshot = pf_snapshot_create(project.world);
    ASSERT_OK(pf_snapshot_take(snapshot));
    load(AFTER, "components: {Sprite: {texture: a.png}, Unit: {mana: 8}}");
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert_int_eq(*(int32_t *)pf_get(project.world, hero, unit()), 40);
    ASSERT_OK(pf_world_merge(project.world));
    void *sprite = pf_get(project.world, hero, PF_SPRITE);
    for (int round = 0; round < 2; round++) {
        SET(hero, "Unit.life", pf_int(1));
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ASSERT_NUMBER(hero, "Unit.life", 40);
        ASSERT_NUMBER(project_find(hero, "Pet"), "Unit.life", 2);
        ck_assert_ptr_eq(pf_get(project.world, hero, PF_SPRITE), sprite);
        ck_assert_int_eq(created * 10 + destroyed, 10);
        ASSERT_OK(pf_world_merge(project.world));
        ASSERT_NUMBER(hero, "Unit.mana", 8);
        ASSERT_OK(pf_world_step(project.world, 1));
        ASSERT_NUMBER(hero, "Unit.gold", 3);
    }
    ASSERT_OK(pf_snapshot_take(snapshot));
    uint64_t checksum = pf_world_checksum(project.world);
    ASSERT_OK(pf_destroy(project.world, hero));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert_uint_eq(pf_world_checksum(project.world), checksum);
    pf_snapshot_destroy(snapshot);
}
END_TEST

START_TEST(a_nested_instance_that_outlived_its_owner_follows_its_prefab) {
    folder_write(&project.folder, "camp.prefab.yaml", "children: [{name: Guard, prefab: hero}]");
    load(BEFORE, HERO);
    pf_object camp = project_spawn("camp", PF_CLONE_COMPILED), guard = project_find(camp, "Guard");
    pf_object staying = project_find(project_spawn("camp", PF_CLONE_COMPILED), "Guard");
    ASSERT_OK(pf_detach(project.world, guard, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(project.world, camp));
    pf_snapshot *snapshot = pf_snapshot_create(project.world);
    ASSERT_OK(pf_snapshot_take(snapshot));
    load(AFTER, "components: {Unit: {mana: 8}}");
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(pf_world_merge(project.world));
        ASSERT_NUMBER(guard, "Unit.mana", 8);
        ASSERT_NUMBER(staying, "Unit.mana", 8);
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ck_assert_ptr_eq(pf_prefab_of(project.world, guard), project_prefab("hero"));
        ck_assert_ptr_eq(pf_prefab_of(project.world, staying), project_prefab("hero"));
    }
    pf_snapshot_destroy(snapshot);
}
END_TEST

START_TEST(a_world_saves_and_restores_before_and_after_it_merges) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    SET(hero, "Unit.hp", pf_int(40));
    load(AFTER, NULL);
    text_buffer early = save_tree(project.world, hero);
    pf_object copy = round_trip(project.world, hero);
    ASSERT_OK(pf_world_merge(project.world));
    ASSERT_NUMBER(hero, "Unit.life", 40);
    ASSERT_SAME_TREE(project.world, hero, copy);
    ASSERT_SAME_TREE(project.world, hero, restore_tree(project.world, early, NULL));
    ASSERT_SAME_TREE(project.world, hero, round_trip(project.world, hero));
}
END_TEST

START_TEST(a_clone_keeps_the_old_types_until_it_merges_or_is_restored_into) {
    load(BEFORE, HERO);
    pf_object hero = spawn();
    pf_world *early = pf_world_clone(project.world, NULL);
    load(AFTER, NULL);
    pf_world *late = pf_world_clone(project.world, NULL);
    ck_assert_uint_eq(pf_world_checksum(late), pf_world_checksum(early));
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(*(int32_t *)pf_get(late, hero, unit()), 5);
    ASSERT_OK(pf_world_merge(late));
    ck_assert_uint_eq(pf_world_checksum(late), pf_world_checksum(project.world));

    SET(hero, "Unit.mana", pf_int(12));
    pf_snapshot *snapshot = pf_snapshot_create(project.world);
    ASSERT_OK(pf_snapshot_take(snapshot));
    size_t failures = 0;
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        ck_assert_double_eq(number_in(early, hero, "Unit.hp"), 5);
        project.counts.fail_at = project.counts.calls + ++failures;
        status = pf_snapshot_restore_into(snapshot, early);
        project.counts.fail_at = 0;
        ck_assert(status == PF_OK || status == PF_ERROR_MEMORY);
    }
    ck_assert_double_eq(number_in(early, hero, "Unit.mana"), 12);
    ck_assert_uint_eq(pf_world_checksum(early), pf_world_checksum(project.world));
    pf_snapshot_destroy(snapshot);
    pf_world_destroy(early);
    pf_world_destroy(late);
}
END_TEST

static pf_status clone_nothing(const pf_hook_event *event, const void *original,
                               const pf_clone_map *map) {
    return event && original && map ? PF_OK : PF_ERROR_CALLBACK;
}

/* After each number of steps; and from 8 on with a clone hook, for which the merge has to wait. */
START_TEST(a_spread_spawn_ends_in_the_new_types) {
    load(BEFORE, HERO);
    listen_to(unit());
    if (_i >= 8)
        ASSERT_OK(pf_world_set_hooks(project.world, unit(), &(pf_hooks){.clone = clone_nothing}));
    pf_object roots[70];
    pf_spawning spawning = pf_spawn_begin(project.world, project_prefab("hero"), 70, NULL);
    bool done = false;
    for (int step = 0; step < _i; step++)
        ASSERT_OK(pf_spawn_advance(project.world, spawning, 0, roots, &done));
    load(AFTER, NULL);
    ck_assert_int_eq(pf_world_merge(project.world), _i >= 8 ? PF_ERROR_BUSY : PF_OK);
    while (!done)
        ASSERT_OK(pf_spawn_advance(project.world, spawning, 1, roots, &done));
    if (_i >= 8)
        ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(created, 140);
    pf_object model = spawn();
    for (size_t i = 0; i < 70; i++)
        ASSERT_SAME_TREE(project.world, roots[i], model);
}
END_TEST

START_TEST(arguments_reach_their_fields_before_and_across_a_merge) {
    load(BEFORE, "parameters: {purse: {type: i32, bind: Unit.gold}}\ncomponents: {Unit: }");
    pf_spawn_desc desc = {.arguments = &(pf_argument){.name = "purse", .value = pf_int(9)},
                          .argument_count = 1};
    pf_object roots[200];
    bool done = false;
    pf_spawning spawning = pf_spawn_begin(project.world, project_prefab("hero"), 200, &desc);
    ASSERT_OK(pf_spawn_advance(project.world, spawning, 0, roots, &done));
    load(UNIT("mana: f64, gold: i32"),
         "parameters: {purse: {type: i32, bind: Unit.gold}, magic: {type: f64, bind: Unit.mana}}\n"
         "components: {Unit: }");
    pf_object late = must(pf_instantiate(project.world, "hero", &desc));
    ASSERT_NUMBER(late, "Unit.gold", 9);
    desc.arguments = &(pf_argument){.name = "magic", .value = pf_int(2)};
    ck_assert_uint_eq(pf_instantiate(project.world, "hero", &desc).id, 0);
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "pf_world_merge");
    ASSERT_OK(pf_world_merge(project.world));
    ASSERT_NUMBER(must(pf_instantiate(project.world, "hero", &desc)), "Unit.mana", 2);
    while (!done)
        ASSERT_OK(pf_spawn_advance(project.world, spawning, 1, roots, &done));
    ASSERT_NUMBER(late, "Unit.gold", 9);
    ASSERT_NUMBER(roots[0], "Unit.gold", 9);
    ASSERT_NUMBER(roots[199], "Unit.gold", 9);
}
END_TEST

typedef struct player {
    pf_world *world;
    atomic_bool stop;
    atomic_size_t rounds;
    size_t wrong;
} player;

static void play(void *argument) {
    player *self = argument;
    for (; !self->stop; self->rounds++) {
        pf_object hero = pf_instantiate(self->world, "hero", NULL);
        self->wrong += pf_field_set(self->world, hero, "Unit.gold", pf_int(7)) != PF_OK;
        self->wrong += self->rounds % 3 == 0 && pf_world_merge(self->world) != PF_OK;
        int32_t hp = 0, gold = 0;
        (void)pf_field_get(self->world, hero, "Unit.hp", PF_I32, &hp);
        (void)pf_field_get(self->world, hero, "Unit.gold", PF_I32, &gold);
        self->wrong += hp != 5 || gold != 7 || pf_destroy(self->world, hero) != PF_OK;
    }
}

START_TEST(a_world_on_another_thread_plays_through_the_reloads) {
    const char *types[] = {BEFORE, UNIT("gold: i64, name: string, hp: f32, bag: list<string>")};
    load(types[0], HERO);
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(store, project.folder.path));
    player self = {.world = pf_world_create(store, NULL)};
    uv_thread_t thread;
    ck_assert_int_eq(uv_thread_create(&thread, play, &self), 0);
    for (size_t round = 1; round < 40 || self.rounds < 100; round++) {
        folder_write(&project.folder, "unit.types.yaml", types[round % 2]);
        ASSERT_OK(pf_store_load(store, project.folder.path));
    }
    self.stop = true;
    uv_thread_join(&thread);
    ck_assert_uint_eq(self.wrong, 0);
    pf_world_destroy(self.world);
    pf_store_destroy(store);
}
END_TEST

START_TEST(no_struct_is_registered_over_the_old_layout_of_a_world) {
    typedef struct Unit {
        int32_t mana, hp;
    } Unit;
    load(UNIT("hp: i32"), "components: {Unit: {hp: 5}}");
    pf_object hero = spawn();
    load(UNIT("mana: i32, hp: i32"), NULL);
    for (int merged = 0; merged < 2; merged++) {
        pf_type type = PF_REGISTER(project.store, Unit, PF_FIELD(Unit, mana, "i32"),
                                   PF_FIELD(Unit, hp, "i32"));
        ck_assert_uint_eq(type, merged ? unit() : 0);
        ASSERT_OK(pf_world_merge(project.world));
    }
    ck_assert_int_eq(((Unit *)pf_get(project.world, hero, unit()))->hp, 5);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, fields_are_added_reordered_renamed_and_widened);
    tcase_add_loop_test(tests, a_value_is_converted_or_its_loss_is_told, 0,
                        sizeof conversions / sizeof *conversions);
    tcase_add_test(tests, a_new_field_does_not_take_the_value_of_one_that_had_its_name);
    tcase_add_test(tests, a_renaming_counts_though_the_world_never_saw_it);
    tcase_add_loop_test(tests, handles_order_groups_and_other_components_stay_in_place, 0, 2);
    tcase_add_test(tests, the_games_own_values_stay_and_the_rest_follow_the_prefab);
    tcase_add_test(tests, a_new_state_field_starts_with_its_prefabs_value);
    tcase_add_test(tests, instructions_keep_their_turns);
    tcase_add_test(tests, hooks_hear_once_of_a_component_that_moves_or_goes);
    tcase_add_test(tests, trackers_and_matrices_go_on);
    tcase_add_test(tests, a_world_that_has_not_merged_keeps_its_types_and_spawns);
    tcase_add_test(tests, an_instance_of_an_unloaded_prefab_is_migrated_too);
    tcase_add_test(tests, a_merge_without_memory_leaves_the_old_types);
    tcase_add_test(tests, an_older_snapshot_is_restored_in_the_new_types);
    tcase_add_test(tests, a_nested_instance_that_outlived_its_owner_follows_its_prefab);
    tcase_add_test(tests, a_world_saves_and_restores_before_and_after_it_merges);
    tcase_add_test(tests, a_clone_keeps_the_old_types_until_it_merges_or_is_restored_into);
    tcase_add_loop_test(tests, a_spread_spawn_ends_in_the_new_types, 0, 10);
    tcase_add_test(tests, arguments_reach_their_fields_before_and_across_a_merge);
    tcase_add_test(tests, a_world_on_another_thread_plays_through_the_reloads);
    tcase_add_test(tests, no_struct_is_registered_over_the_old_layout_of_a_world);
}
