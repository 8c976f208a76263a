/* When any one allocation fails, the call gives an error, changes nothing and leaks nothing. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

typedef struct stage {
    pf_spawn_desc desc;
    pf_object ship, left, right, sampler, closet;
    int unpaired_hooks;
} stage;

static void note_creation(const pf_hook_event *event) {
    ((stage *)event->user)->unpaired_hooks++;
}

static void note_destruction(const pf_hook_event *event) {
    ((stage *)event->user)->unpaired_hooks--;
}

static void set_stage(stage *set, pf_strategy strategy, bool hooks) {
    *set = (stage){.desc.strategy = strategy};
    pf_world *world = scene_new_world(&(pf_world_desc){.user = set});
    if (hooks)
        ASSERT_OK(
            pf_world_set_hooks(world, scene.cargo,
                               &(pf_hooks){.create = note_creation, .destroy = note_destruction}));
    set->ship = scene_spawn("ship");
    set->left = scene_find(set->ship, "Left");
    set->right = scene_find(set->ship, "Right");
    set->sampler = scene_spawn("sampler");
    ASSERT_OK(pf_field_set(world, set->sampler, "Sampler.words.0", pf_text("made at run time")));
    set->closet = scene_create("closet", NO_OBJECT);
    ((pf_transform *)scene_add(set->closet, PF_TRANSFORM))->position.x = 5;
    must(pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = set->closet}));
    ASSERT_OK(pf_set_active(world, set->closet, false));
}

static bool spawn(int way, stage *set) {
    static const pf_transform transforms[3] = {{.position.x = 1}};
    pf_world *world = scene.world;
    pf_spawn_desc *desc = &set->desc;
    pf_object copies[3];
    switch (way) {
    case 0:
        desc->parent = set->right;
        return pf_instantiate(world, "sampler", desc).id;
    case 1:
        desc->parent = set->closet;
        return !pf_instantiate_many(world, scene_prefab("ship"), 70, NULL, desc);
    case 2:
        desc->transforms = transforms;
        return !pf_instantiate_many(world, scene_prefab("row"), 2, NULL, desc);
    case 3:
        desc->shallow = true;
        return pf_instantiate(world, "sampler", desc).id;
    case 4:
        return !pf_clone_many(world, set->sampler, 2, NULL, desc);
    case 5:
        desc->parent = set->left;
        return !pf_clone_many(world, set->closet, 2, copies, desc);
    case 6:
        desc->shallow = true;
        desc->transforms = transforms;
        return pf_clone(world, set->right, desc).id;
    default:
        desc->transforms = transforms;
        return !pf_clone_together(world, (pf_object[]){set->right, set->sampler, set->closet}, 3,
                                  copies, desc);
    }
}

static bool edit(int way, stage *set) {
    pf_world *world = scene.world;
    switch (way) {
    case 0:
        return pf_create(world, "child", set->left).id;
    case 1:
        return !pf_rename(world, set->left, "a new name");
    case 2:
        return pf_add(world, set->left, scene.bulk);
    case 3:
        return pf_add(world, set->sampler, scene.cargo);
    case 4:
        return !pf_set(world, set->left, scene.sampler, scene_get(set->sampler, scene.sampler));
    case 5:
        return !pf_set(world, set->left, scene.links, links_of(set->ship));
    case 6:
        return !pf_remove(world, set->left, scene.cargo);
    case 7:
        return !pf_set_active(world, set->left, false);
    case 8:
        return !pf_attach(world, set->right, set->closet, PF_ATTACH_KEEP_GLOBAL);
    case 9:
        return !pf_attach_before(world, set->sampler, set->right, PF_ATTACH_KEEP_GLOBAL);
    case 10:
        return !pf_detach(world, set->right, PF_ATTACH_KEEP_GLOBAL);
    case 11:
        return !pf_group_add(world, "foes", set->left);
    default:
        return !pf_world_trim(world);
    }
}

/* Fails each of the call's allocations in turn, each time in a new world, and tries it again.
 * Returns how many times the call failed. */
static size_t fail_each_allocation(bool (*call)(int, stage *), int way, pf_strategy strategy) {
    stage set;
    set_stage(&set, strategy, false);
    ck_assert(call(way, &set));
    size_t failures = 0, expected_count = pf_world_count(scene.world);
    char *expected = tree_json(scene.world, set.ship);
    for (size_t nth = 1, reached = 1; reached; nth++) {
        set_stage(&set, strategy, nth % 2);
        char *before = world_snapshot(scene.world);
        scene.counts.fail_at = scene.counts.calls + nth;
        bool succeeded = call(way, &set);
        reached = scene.counts.calls >= scene.counts.fail_at;
        scene.counts.fail_at = 0;
        if (!succeeded) {
            failures++;
            ck_assert_msg(reached, "call %d: %s", way, pf_last_error()->message);
            ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
            ASSERT_TEXT(world_snapshot(scene.world), before);
            ck_assert(call(way, &set));
        }
        free(before);
        ck_assert_uint_eq(pf_world_count(scene.world), expected_count);
        ASSERT_TEXT(tree_json(scene.world, set.ship), expected);
        scene_new_world(NULL);
        ck_assert_int_eq(set.unpaired_hooks, 0);
    }
    free(expected);
    return failures;
}

START_TEST(a_spawn_that_runs_out_of_memory_changes_nothing) {
    for (int way = 0; way < 8; way++)
        ck_assert_uint_gt(fail_each_allocation(spawn, way, (pf_strategy)_i), 0);
}
END_TEST

START_TEST(an_edit_that_runs_out_of_memory_changes_nothing) {
    size_t failures = 0;
    for (int way = 0; way < 13; way++)
        failures += fail_each_allocation(edit, way, PF_CLONE_COMPILED);
    ck_assert_uint_gt(failures, 13);
}
END_TEST

START_TEST(a_first_spawn_that_runs_out_of_memory_can_be_tried_again) {
    char *expected = tree_json(scene.world, scene_spawn("ship"));
    size_t nth = 0;
    for (bool reached = true; reached;) {
        scene_close();
        scene_open();
        scene.counts.fail_at = scene.counts.calls + ++nth;
        pf_world *world = pf_world_create(scene.store, NULL);
        pf_object ship = world ? pf_instantiate(world, "ship", SPAWN()) : NO_OBJECT;
        reached = scene.counts.calls >= scene.counts.fail_at;
        scene.counts.fail_at = 0;
        if (!ship.id)
            ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
        if (world)
            ASSERT_TEXT(tree_json(world, must(pf_instantiate(world, "ship", SPAWN()))), expected);
        pf_world_destroy(world);
    }
    ck_assert_uint_gt(nth, 5);
    free(expected);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, a_spawn_that_runs_out_of_memory_changes_nothing);
    tcase_add_test(tests, an_edit_that_runs_out_of_memory_changes_nothing);
    ADD_STRATEGY_TEST(tests, a_first_spawn_that_runs_out_of_memory_can_be_tried_again);
}
