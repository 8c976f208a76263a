/* Blitted clones of an instance whose containers keep changing are those of the reference. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>

static const char types[] = "Berth: {fields: {who: ref, tags: list<string>}}\n"
                            "Hold:\n"
                            "  fields:\n"
                            "    title: string\n"
                            "    owner: ref\n"
                            "    numbers: list<i32>\n"
                            "    berths: list<Berth>\n"
                            "    squads: map<string, list<ref>>\n"
                            "    ranks: map<ref, i32>\n"
                            "    kept: {type: list<ref>, keep: true}\n"
                            "    extra: any\n";

static const char hold[] = "components:\n"
                           "  Hold: {title: a, owner: ., numbers: [1, 2, 3],\n"
                           "         berths: [{who: Mate, tags: [x]}], squads: {s0: [., Mate]},\n"
                           "         extra: {list: [text, {$ref: Mate}]}}\n"
                           "children: [{name: Mate}]\n";

static pf_object spawn_hold(void) {
    ASSERT_OK(LOAD_FILES(scene.store, "hold.types.yaml", types, "hold.prefab.yaml", hold));
    return scene_spawn("hold");
}

static void edit_squads(uint64_t *random, pf_map *squads, pf_value key, pf_value target) {
    pf_list *squad = pf_map_get(squads, key);
    if (!squad)
        ck_assert_ptr_nonnull(pf_map_put(scene.world, squads, key, pf_default()));
    else if (random_below(random, 2))
        ck_assert_ptr_nonnull(pf_list_append(scene.world, squad, target));
    else
        ASSERT_OK(pf_map_remove(scene.world, squads, key));
}

static void edit(uint64_t *random, pf_object source, pf_object outsider) {
    pf_world *world = scene.world;
    pf_object targets[] = {source, scene_find(source, "Mate"), outsider};
    pf_value target = pf_ref(targets[random_below(random, 3)]);
    char text[16];
    snprintf(text, sizeof text, "s%u", random_below(random, 24));
    switch (random_below(random, 12)) {
    case 0:
        ASSERT_OK(
            pf_list_resize(world, scene_field(source, "Hold.numbers"), random_below(random, 9)));
        break;
    case 1:
        ASSERT_OK(pf_list_resize(world, scene_field(source, "Hold.berths"),
                                 1 + random_below(random, 3)));
        break;
    case 2:
        ck_assert_ptr_nonnull(
            pf_list_append(world, scene_field(source, "Hold.berths.0.tags"), pf_text(text)));
        break;
    case 3:
        *(pf_object *)scene_field(source, "Hold.berths.0.who") = target.as.object;
        break;
    case 4:
        ASSERT_OK(pf_string_set(world, scene_field(source, "Hold.title"), text));
        break;
    case 5:
        ck_assert_ptr_nonnull(
            pf_list_append(world, pf_any_list(scene_field(source, "Hold.extra.list")), target));
        break;
    case 6:
        pf_map_clear(world, scene_field(source, "Hold.ranks"));
        ck_assert_ptr_nonnull(pf_map_put(world, scene_field(source, "Hold.ranks"),
                                         random_below(random, 2) ? target : pf_ref(outsider),
                                         pf_int(1)));
        break;
    default:
        edit_squads(random, scene_field(source, "Hold.squads"), pf_text(text), target);
    }
}

START_TEST(clones_follow_every_edit_of_their_source) {
    pf_world *world = scene.world;
    uint64_t random = 3 + (uint64_t)_i;
    pf_object source = spawn_hold(), outsider = scene_spawn("hold"), copies[3];
    for (int step = 0; step < 150; step++) {
        edit(&random, source, outsider);
        /* A snapshot gives containers back in memory that they do not own. */
        if (step % 16 == 15) {
            pf_snapshot *snapshot = pf_snapshot_create(world);
            ASSERT_OK(pf_snapshot_take(snapshot));
            ASSERT_OK(pf_snapshot_restore(snapshot));
            pf_snapshot_destroy(snapshot);
        }
        ASSERT_OK(pf_clone_many(world, source, 2, copies, NULL));
        copies[2] = must(pf_clone(world, source, NULL));
        pf_object reference =
            must(pf_clone(world, source, &(pf_spawn_desc){.strategy = PF_CLONE_SERIALIZED}));
        /* A copy owns all that it has, and can be edited in its turn. */
        bool replaces = random_below(&random, 4) == 0;
        ASSERT_OK(pf_destroy(world, replaces ? source : copies[0]));
        source = replaces ? copies[0] : source;
        for (size_t i = 1; i < 3; i++) {
            ASSERT_SAME_TREE(world, copies[i], reference);
            edit(&random, copies[i], outsider);
            ASSERT_OK(pf_destroy(world, copies[i]));
        }
        ASSERT_SAME_TREE(world, source, reference);
        ASSERT_OK(pf_destroy(world, reference));
    }
}
END_TEST

START_TEST(a_kept_reference_stays_and_one_written_into_a_grown_list_moves) {
    pf_object source = spawn_hold();
    pf_list *squad = scene_field(source, "Hold.squads.s0");
    ck_assert_ptr_nonnull(
        pf_list_append(scene.world, scene_field(source, "Hold.kept"), pf_ref(source)));
    pf_object *last = pf_list_append(scene.world, squad, pf_default());
    ASSERT_NONE(
        ref_at(scene_field(must(pf_clone(scene.world, source, NULL)), "Hold.squads.s0"), 2));
    *last = source;
    pf_object copy = must(pf_clone(scene.world, source, NULL));
    ASSERT_SAME(ref_at(scene_field(copy, "Hold.squads.s0"), 2), copy);
    ASSERT_SAME(ref_at(scene_field(copy, "Hold.kept"), 0), source);
}
END_TEST

START_TEST(a_batch_that_runs_out_of_memory_makes_nothing) {
    pf_object source = spawn_hold(), copies[40] = {{0}};
    ASSERT_OK(pf_list_resize(scene.world, scene_field(source, "Hold.numbers"), 20));
    ck_assert_ptr_nonnull(pf_list_append(scene.world, scene_field(source, "Hold.berths.0.tags"),
                                         pf_text("counted")));
    size_t failures = 0;
    for (;; failures++) {
        scene.counts.fail_at = scene.counts.calls + failures + 1;
        pf_status status = pf_clone_many(scene.world, source, 40, copies, NULL);
        scene.counts.fail_at = 0;
        if (status == PF_OK)
            break;
        ck_assert_int_eq(status, PF_ERROR_MEMORY);
        ck_assert_uint_eq(pf_world_count(scene.world), 2);
        ASSERT_NONE(copies[0]);
    }
    ck_assert_uint_ge(failures, 80);
    ASSERT_SAME_TREE(scene.world, copies[39], source);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, clones_follow_every_edit_of_their_source, 0, 3);
    tcase_add_test(tests, a_kept_reference_stays_and_one_written_into_a_grown_list_moves);
    tcase_add_test(tests, a_batch_that_runs_out_of_memory_makes_nothing);
}
