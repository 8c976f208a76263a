/* Random play in which arguments, nested instances, saves and snapshots meet changes of types.
 *
 * The game sets a Unit's `hp` and `tag` together, so that each vouches for the other in any copy.
 * A gem that it has not set has the latest default of its parameter. */
#include "support/project.h"
#include "support/saves.h"

#include <stdio.h>

#define MOST_OBJECTS 2048
#define FIRST_OWN 1000

static uint64_t seed;
static int standard, own;
static pf_object objects[MOST_OBJECTS];

static const char *either(const char *one, const char *other) {
    return random_below(&seed, 2) ? one : other;
}

static void edit(bool types_too) {
    char text[1200];
    snprintf(text, sizeof text,
             "Unit: {fields: {%s hp: %s, tag: string, %s bag: list<string>, to: ref}}\n"
             "Gear: {fields: {%s worn: shared<Gear>, weight: i32}}\n",
             either("", "first: u8,"), either("i32", either("i64", "f64")),
             either("", either("big: 'array<f64, 40>',", "note: {type: string, default: some},")),
             either("", "marks: list<i32>,"));
    if (types_too)
        folder_write(&project.folder, "unit.types.yaml", text);
    snprintf(text, sizeof text, "type: Gear\nvalue: {weight: %d}", ++standard);
    folder_write(&project.folder, "coat.data.yaml", text);
    snprintf(text, sizeof text,
             "parameters: {hp: {type: i32, default: %d, bind: Unit.hp},\n"
             "             tag: {type: string, default: as in the file, bind: Unit.tag}}\n"
             "components: {Unit: {bag: [a long name, another]}%s}",
             standard, either("", ", Gear: {worn: coat}"));
    char level[1024];
    size_t size = (size_t)snprintf(level, sizeof level, "children: [{name: Rock}%s%s",
                                   either(", {name: Grik, prefab: goblin}", ""),
                                   ", {name: Boss, prefab: goblin, arguments: {to: ../Rock}}");
    /* Enough for a tall layout. */
    for (size_t i = 0, more = random_below(&seed, 5) ? 0 : 60; i < more; i++)
        size += (size_t)snprintf(level + size, sizeof level - size, ", {name: R%zu}", i);
    snprintf(level + size, sizeof level - size, "]");
    EDIT(
        "gem", text, "level", level, "sword",
        either("components: {Gear: }\nchildren: [{name: gem, prefab: gem}]",
               either("children: [{name: Hilt}, {name: gem, prefab: gem}]", "active: true")),
        "goblin",
        "parameters: {hp: {type: i32, bind: [Unit.hp, '$eye:hp']}, to: {type: ref, bind: Unit.to},"
        "\n             tag: {type: string, bind: [Unit.tag, '$eye:tag']}}\n"
        "components: {Unit: }\n"
        "children: [{name: gem, id: eye, prefab: gem}, {name: Sword, prefab: sword}]");
}

static size_t list_objects(pf_world *world) {
    pf_query query;
    size_t count = 0;
    ASSERT_OK(pf_query_begin(&query, world,
                             &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count && count < MOST_OBJECTS; row++)
            objects[count++] = pf_query_object(&query, row);
    return count;
}

/* Gives the sum of `hp`. */
static double assert_sound(pf_world *world, bool merged) {
    double sum = 0;
    for (size_t i = 0, count = list_objects(world); i < count; i++) {
        bool is_gem = strcmp(pf_name(world, objects[i]), "gem") == 0;
        const pf_string *tag = pf_field(world, objects[i], "Unit.tag", NULL);
        ck_assert(!is_gem || (tag && pf_prefab_of(world, objects[i]) == project_prefab("gem")));
        if (!tag)
            continue;
        double hp = 0;
        long tagged = strtol(pf_string_text(*tag), NULL, 10);
        ASSERT_OK(pf_field_get(world, objects[i], "Unit.hp", PF_F64, &hp));
        if (tagged || hp >= FIRST_OWN || (is_gem && merged))
            ck_assert_int_eq((long)hp, tagged ? tagged : standard);
        sum += hp;
    }
    return sum;
}

static void spawn(pf_world *world, const char *name, pf_strategy strategy) {
    char tag[40];
    snprintf(tag, sizeof tag, "%d, as the game spawned it", ++own);
    pf_argument arguments[] = {{.name = "hp", .value = pf_int(own)},
                               {.name = "tag", .value = pf_text(tag)}};
    ASSERT_OK(pf_spawn(
        world, name, 2, NULL,
        &(pf_spawn_desc){.strategy = strategy, .arguments = arguments, .argument_count = 2}));
}

static void set(pf_world *world, pf_object object) {
    char tag[40];
    snprintf(tag, sizeof tag, "%d, as the game set it", ++own);
    if (pf_field_set(world, object, "Unit.hp", pf_int(own)) == PF_OK)
        ASSERT_OK(pf_field_set(world, object, "Unit.tag", pf_text(tag)));
}

/* What a restore carries along would show in later saves alone, and not in a merge. */
static pf_object copy_by_save(pf_world *world, pf_object object) {
    return restore_tree(world, save_tree(world, object),
                        &(pf_restore_desc){.discard_skipped = true});
}

static void capture(pf_world *world, pf_object object) {
    pf_object copy = copy_by_save(world, object); /* with no reference to the outside */
    ASSERT_OK(pf_rename(world, copy, "Copy"));
    pf_prefab *captured = pf_capture(world, copy, "captured", NULL);
    ck_assert_msg(captured, "%s", pf_last_error()->message);
    pf_object again = must(pf_instantiate(world, "captured", NULL));
    ASSERT_OK(pf_rename(world, again, "Copy"));
    ASSERT_SAME_TREE(world, again, copy);
    assert_sound(world, false);
    ASSERT_OK(pf_destroy_many(world, (pf_object[]){copy, again}, 2));
    ASSERT_OK(pf_prefab_unload(captured));
}

static void restore_elsewhere(pf_world *world) {
    text_buffer save = save_of(world, NULL);
    pf_world *other = pf_world_create(project.store, NULL);
    pf_restored *restored = pf_world_restore(other, save.text, save.length, NULL);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    pf_world *merged = pf_world_clone(world, NULL);
    ASSERT_OK(pf_world_merge(merged));
    ck_assert_uint_eq(pf_world_count(other), pf_world_count(merged));
    ck_assert_double_eq(assert_sound(other, true), assert_sound(merged, true));
    pf_world_destroy(merged);
    pf_restored_free(restored);
    pf_world_destroy(other);
    free(save.text);
}

static void merge(pf_world *world) {
    project.counts.fail_at = project.counts.calls + 1 + random_below(&seed, 200);
    pf_status status = pf_world_merge(world);
    project.counts.fail_at = 0;
    ck_assert(status == PF_OK || status == PF_ERROR_MEMORY);
    assert_sound(world, status == PF_OK);
    ASSERT_OK(pf_world_merge(world));
    assert_sound(world, true);
    ck_assert_ptr_nonnull(pf_shared(world, "coat", pf_store_find_type(project.store, "Gear")));
}

static void act(pf_world *world, pf_snapshot *snapshot, pf_object one, pf_object other) {
    pf_strategy strategy = (pf_strategy)random_below(&seed, STRATEGY_COUNT);
    switch (random_below(&seed, 17)) {
    case 0:
    case 1:
        ASSERT_OK(pf_detach(world, one, PF_ATTACH_KEEP_LOCAL));
        break;
    case 2:
        (void)pf_attach(world, one, other, PF_ATTACH_KEEP_LOCAL);
        break;
    case 3:
        ASSERT_OK(pf_destroy(world, one));
        break;
    case 4:
        must(pf_clone(world, one, &(pf_spawn_desc){.strategy = strategy}));
        break;
    case 5:
        copy_by_save(world, one);
        break;
    case 6:
        (void)pf_revert(world, one, NULL);
        break;
    case 7:
        spawn(world, either("gem", "goblin"), strategy);
        break;
    case 8:
        set(world, one);
        break;
    case 9:
        ASSERT_OK(pf_snapshot_take(snapshot));
        break;
    case 10:
        ASSERT_OK(pf_snapshot_restore(snapshot));
        break;
    case 11:
        restore_elsewhere(world);
        break;
    case 12: {
        pf_world *clone = pf_world_clone(world, NULL);
        merge(clone);
        ASSERT_OK(pf_snapshot_restore_into(snapshot, clone));
        merge(clone);
        pf_world_destroy(clone);
        break;
    }
    case 13:
        merge(world);
        if (pf_alive(world, one))
            capture(world, one);
        break;
    case 14:
        merge(world);
        ASSERT_OK(pf_world_trim(world));
        break;
    default:
        edit(random_below(&seed, 3));
    }
}

START_TEST(values_and_links_last_through_all_of_it) {
    pf_world *world = project.world;
    seed = (uint64_t)_i + 1;
    standard = 0;
    own = FIRST_OWN;
    edit(true);
    pf_snapshot *snapshot = pf_snapshot_create(world);
    ASSERT_OK(pf_snapshot_take(snapshot));
    for (int step = 0; step < 100; step++) {
        uint32_t count = (uint32_t)list_objects(world);
        if (count < 12) {
            project_spawn("level", step % STRATEGY_COUNT);
            continue;
        }
        pf_object one, other = objects[random_below(&seed, count)];
        do
            one = objects[random_below(&seed, count)];
        while (*pf_name(world, one) == 'R' && random_below(&seed, 50));
        if (count > 250)
            ASSERT_OK(pf_destroy(world, one));
        else
            act(world, snapshot, one, other);
        assert_sound(world, false);
    }
    pf_snapshot_destroy(snapshot);
}

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_loop_test(tests, values_and_links_last_through_all_of_it, 0, 30);
}
