/* Which references a copy remaps, and which it keeps. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>

static void append(pf_list *list, pf_object target) {
    ck_assert_ptr_nonnull(pf_list_append(scene.world, list, pf_ref(target)));
}

static void score(Links *links, pf_object key, int32_t value) {
    ck_assert_ptr_nonnull(pf_map_put(scene.world, &links->scores, pf_ref(key), pf_int(value)));
}

/* The list has these targets, and the map has them as keys, in order, scored 0, 1, 2... */
static void assert_targets(const Links *links, const pf_object *targets, size_t count) {
    ck_assert_uint_eq(pf_list_count(&links->many), count);
    ck_assert_uint_eq(pf_map_count(&links->scores), count);
    pf_map_entry entry = {0};
    for (size_t i = 0; i < count; i++) {
        ASSERT_SAME(ref_at(&links->many, i), targets[i]);
        ck_assert(pf_map_next(&links->scores, &entry));
        ASSERT_SAME(*(const pf_object *)entry.key, targets[i]);
        ck_assert_ptr_eq(pf_map_get(&links->scores, pf_ref(targets[i])), entry.value);
        ck_assert_int_eq(*(int32_t *)entry.value, (int32_t)i);
    }
}

static const char family[] =
    "children:\n"
    "  - name: Holder\n"
    "    components:\n"
    "      Links: {target: ../Later, part: '..:Cargo', many: [., .., ../Later, $unnamed],\n"
    "              scores: {.: 0, ..: 1, ../Later: 2, $unnamed: 3}}\n"
    "    children: [{id: unnamed}]\n"
    "  - name: Later\n"
    "components: {Cargo: {}}\n";

static void assert_family(pf_object root, pf_object outside) {
    pf_object holder = scene_find(root, "Holder"), later = scene_find(root, "Later");
    pf_object targets[] = {holder, root, later, pf_first_child(scene.world, holder), outside};
    const Links *links = links_of(holder);
    assert_targets(links, targets, outside.id ? 5 : 4);
    ASSERT_SAME(links->target, later);
    ASSERT_SAME(links->part.object, root);
    ck_assert_uint_eq(links->part.type, scene.cargo);
}

/* Whole chunks are filled in another way where their slots have one generation. */
START_TEST(a_batch_is_right_in_new_chunks_and_in_unevenly_used_ones) {
    ASSERT_OK(LOAD_FILES(scene.store, "family.prefab.yaml", family));
    pf_object roots[192];
    for (int round = 0; round < 3; round++) {
        ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("family"), 192, roots, NULL));
        for (size_t i = 0; i < 192; i++) {
            assert_family(roots[i], NO_OBJECT);
            /* Its list is its own, so this shows in no later one. */
            *(pf_object *)pf_list_at(&links_of(scene_find(roots[i], "Holder"))->many, 0) =
                NO_OBJECT;
        }
        ASSERT_OK(pf_destroy_many(scene.world, roots, 192));
        if (round == 1)
            ASSERT_OK(pf_destroy(scene.world, scene_spawn("family")));
    }
}
END_TEST

START_TEST(inner_references_land_in_each_copy_and_outer_ones_stay) {
    pf_world *world = scene.world;
    ASSERT_OK(LOAD_FILES(scene.store, "family.prefab.yaml", family));
    pf_object roots[130], copies[70];
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("family"), 130, roots, SPAWN()));
    for (size_t i = 0; i < 130; i++)
        assert_family(roots[i], NO_OBJECT);

    /* The same node of the next instance is the outside object most easily taken for inside. */
    pf_object outside = scene_find(roots[1], "Later");
    append(&links_of(scene_find(roots[0], "Holder"))->many, outside);
    score(links_of(scene_find(roots[0], "Holder")), outside, 4);
    for (int edited = 0; edited < 2; edited++) {
        ASSERT_OK(pf_clone_many(world, roots[0], 70, copies, SPAWN()));
        for (size_t i = 0; i < 70; i++)
            assert_family(copies[i], outside);
        assert_family(must(pf_clone(world, copies[69], SPAWN())), outside);
        scene_create("Added", roots[0]);
    }
    assert_family(roots[0], outside);
}
END_TEST

START_TEST(references_are_remapped_where_there_is_no_container) {
    ASSERT_OK(LOAD_FILES(scene.store, "aim.types.yaml", "Aim: {fields: {at: ref, also: ref}}",
                         "duel.prefab.yaml",
                         "children: [{name: A, components: {Aim: {at: ../B}}}, {name: B}]"));
    pf_object duels[2], copies[70];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("duel"), 2, duels, SPAWN()));
    pf_object outside = scene_find(duels[1], "B");
    *(pf_object *)scene_field(scene_find(duels[0], "A"), "Aim.also") = outside;
    ASSERT_OK(pf_clone_many(scene.world, duels[0], 69, copies, SPAWN()));
    copies[69] = must(pf_clone(scene.world, duels[0], _i == PF_CLONE_COMPILED ? NULL : SPAWN()));
    for (size_t i = 0; i < 70; i++) {
        pf_object first = scene_find(copies[i], "A");
        ASSERT_SAME(*(pf_object *)scene_field(first, "Aim.at"), scene_find(copies[i], "B"));
        ASSERT_SAME(*(pf_object *)scene_field(first, "Aim.also"), outside);
    }
}
END_TEST

START_TEST(a_part_keeps_its_references_to_the_rest) {
    pf_object ship = scene_spawn("ship");
    pf_object left = must(pf_clone(scene.world, scene_find(ship, "Left"), SPAWN()));
    ASSERT_SAME(links_of(left)->target, scene_find(ship, "Right"));
    ASSERT_SAME(ref_at(&links_of(left)->many, 0), scene_find(left, "Barrel"));
    ASSERT_SAME(links_of(scene_find(left, "Barrel"))->target, ship);
    ck_assert_uint_eq(pf_world_count(scene.world), 6);
}
END_TEST

START_TEST(references_to_members_that_left_or_died_are_kept) {
    pf_object ship = scene_spawn("ship");
    pf_object barrel = scene_find(ship, "Left/Barrel"), right = scene_find(ship, "Right");
    ASSERT_OK(pf_destroy(scene.world, barrel));
    pf_object copy = must(pf_clone(scene.world, ship, SPAWN()));
    ASSERT_SAME(links_of(copy)->target, barrel);
    ASSERT_OK(pf_detach(scene.world, right, PF_ATTACH_KEEP_LOCAL));
    copy = must(pf_clone(scene.world, ship, SPAWN()));
    ASSERT_SAME(links_of(copy)->part.object, right);
    ck_assert_int_eq(*(int32_t *)pf_map_get(&links_of(copy)->scores, pf_ref(right)), 2);
}
END_TEST

START_TEST(a_reference_to_the_last_occupant_of_a_slot_stays_dead) {
    pf_object old = scene_spawn("ship"), old_left = scene_find(old, "Left");
    ASSERT_OK(pf_destroy(scene.world, old));
    pf_object ship = scene_spawn("ship");
    links_of(ship)->target = old_left;
    ASSERT_SAME(links_of(must(pf_clone(scene.world, ship, SPAWN())))->target, old_left);
}
END_TEST

START_TEST(keep_turns_remapping_off_but_still_copies_containers) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    links_of(ship)->kept = left;
    append(&links_of(ship)->kept_many, ship);
    Links *links = links_of(must(pf_clone(scene.world, ship, SPAWN())));
    ASSERT_SAME(links->kept, left);
    ASSERT_SAME(ref_at(&links->kept_many, 0), ship);
    ASSERT_OK(pf_list_set(scene.world, &links->kept_many, 0, pf_ref(left)));
    ASSERT_SAME(ref_at(&links_of(ship)->kept_many, 0), ship);
}
END_TEST

START_TEST(keep_reaches_into_structs_maps_and_any) {
    ASSERT_OK(LOAD_FILES(scene.store, "vault.types.yaml",
                         "Vault:\n"
                         "  fields:\n"
                         "    slot: {type: Slot, keep: true}\n"
                         "    keys: {type: 'map<ref, ref>', keep: true}\n"
                         "    extra: {type: any, keep: true}\n"
                         "    inner: list<Links>\n"));
    pf_world *world = scene.world;
    pf_object source = scene_create(NULL, NO_OBJECT);
    scene_add(source, pf_store_find_type(scene.store, "Vault"));
    *(pf_object *)scene_field(source, "Vault.slot.owner") = source;
    ck_assert(
        pf_map_put(world, scene_field(source, "Vault.keys"), pf_ref(source), pf_ref(source)));
    ASSERT_OK(pf_any_set(world, scene_field(source, "Vault.extra"), pf_ref(source)));
    Links *inner = pf_list_append(world, scene_field(source, "Vault.inner"), pf_default());
    inner->kept = inner->target = source;

    pf_object copy = must(pf_clone(world, source, SPAWN()));
    ASSERT_SAME(*(pf_object *)scene_field(copy, "Vault.slot.owner"), source);
    ASSERT_SAME(*(pf_object *)pf_map_get(scene_field(copy, "Vault.keys"), pf_ref(source)), source);
    ASSERT_SAME(pf_any_get(scene_field(copy, "Vault.extra")).as.object, source);
    inner = scene_field(copy, "Vault.inner.0");
    ASSERT_SAME(inner->kept, source);
    ASSERT_SAME(inner->target, copy);
}
END_TEST

START_TEST(a_map_with_many_reference_keys_is_indexed_again) {
    pf_object row = scene_spawn("row"), targets[ROW_LENGTH], copies[3];
    Links *links = scene_add(row, scene.links);
    pf_object child = pf_first_child(scene.world, row);
    for (int32_t i = 0; i < ROW_LENGTH; i++, child = pf_next_sibling(scene.world, child)) {
        targets[i] = i % 10 ? child : scene_spawn("bullet");
        append(&links->many, targets[i]);
        score(links, targets[i], i);
    }
    ASSERT_OK(pf_clone_many(scene.world, row, 3, copies, SPAWN()));
    for (size_t copy = 0; copy < 3; copy++) {
        ck_assert_ptr_null(pf_map_get(&links_of(copies[copy])->scores, pf_ref(targets[1])));
        child = pf_first_child(scene.world, copies[copy]);
        for (size_t i = 0; i < ROW_LENGTH; i++, child = pf_next_sibling(scene.world, child))
            targets[i] = i % 10 ? child : targets[i];
        assert_targets(links_of(copies[copy]), targets, ROW_LENGTH);
    }
}
END_TEST

static void load_council(size_t members) {
    char text[8192];
    size_t used = 0;
    const char *starts[] = {"components: {Links: {many: [", "], scores: {", "}}}\nchildren: ["};
    for (size_t part = 0; part < 3; part++) {
        used += (size_t)snprintf(text + used, sizeof text - used, "%s", starts[part]);
        for (size_t i = 0; i < members; i++)
            used += (size_t)(part == 0 ? snprintf(text + used, sizeof text - used, "m%zu, ", i)
                             : part == 1
                                 ? snprintf(text + used, sizeof text - used, "m%zu: %zu, ", i, i)
                                 : snprintf(text + used, sizeof text - used, "{name: m%zu}, ", i));
    }
    snprintf(text + used, sizeof text - used, "]\n");
    ASSERT_OK(LOAD_FILES(scene.store, "council.prefab.yaml", text));
}

START_TEST(a_stored_map_with_many_reference_keys_works_in_every_instance) {
    const size_t sizes[] = {8, 9, 63, 64, 100};
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
        load_council(sizes[size]);
        pf_object roots[6], members[100];
        ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("council"), 5, roots, SPAWN()));
        roots[5] = must(pf_clone(scene.world, roots[4], SPAWN()));
        for (size_t root = 0; root < 6; root++) {
            members[0] = pf_first_child(scene.world, roots[root]);
            for (size_t i = 1; i < sizes[size]; i++)
                members[i] = pf_next_sibling(scene.world, members[i - 1]);
            assert_targets(links_of(roots[root]), members, sizes[size]);
        }
    }
}
END_TEST

START_TEST(cloning_together_remaps_between_the_sources) {
    pf_object hunter = scene_spawn("ship"), prey = scene_spawn("ship"), copies[3];
    pf_object bystander = scene_spawn("ship"), wing = scene_find(bystander, "Right");
    links_of(hunter)->target = scene_find(prey, "Left/Barrel");
    links_of(hunter)->kept = prey;
    links_of(prey)->target = wing;
    score(links_of(prey), hunter, 7);
    append(&links_of(prey)->many, bystander);
    ASSERT_OK(
        pf_clone_together(scene.world, (pf_object[]){hunter, wing, prey}, 3, copies, SPAWN()));
    ASSERT_SAME(links_of(copies[0])->target, scene_find(copies[2], "Left/Barrel"));
    ASSERT_SAME(links_of(copies[0])->part.object, scene_find(copies[0], "Right"));
    ASSERT_SAME(links_of(copies[0])->kept, prey);
    ASSERT_SAME(links_of(copies[2])->target, copies[1]);
    ck_assert_int_eq(*(int32_t *)pf_map_get(&links_of(copies[2])->scores, pf_ref(copies[0])), 7);
    ASSERT_SAME(ref_at(&links_of(copies[2])->many, 3), bystander);
    ASSERT_SAME(links_of(must(pf_clone(scene.world, hunter, SPAWN())))->target,
                scene_find(prey, "Left/Barrel"));
}
END_TEST

START_TEST(many_sources_cloned_together_keep_their_ring) {
    pf_object ships[150], copies[150], parent = scene_create(NULL, NO_OBJECT);
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 150, ships, NULL));
    for (size_t i = 0; i < 150; i++)
        links_of(ships[i])->target = ships[(i + 1) % 150];
    ASSERT_OK(pf_clone_together(scene.world, ships, 150, copies, SPAWN(.parent = parent)));
    pf_object child = pf_first_child(scene.world, parent);
    for (size_t i = 0; i < 150; i++, child = pf_next_sibling(scene.world, child)) {
        ASSERT_SAME(child, copies[i]);
        ASSERT_SAME(links_of(child)->target, copies[(i + 1) % 150]);
    }
}
END_TEST

START_TEST(a_shallow_clone_keeps_every_reference) {
    pf_object ship = scene_spawn("ship");
    pf_object copy = must(pf_clone(scene.world, ship, SPAWN(.shallow = true)));
    ASSERT_OUTLINE(scene.world, copy, "ship");
    ASSERT_SAME(links_of(copy)->target, scene_find(ship, "Left/Barrel"));
    ASSERT_SAME(ref_at(&links_of(copy)->many, 0), ship);
    ck_assert_ptr_nonnull(pf_map_get(&links_of(copy)->scores, pf_ref(scene_find(ship, "Left"))));

    pf_object loner = scene_create(NULL, NO_OBJECT);
    ((Links *)scene_add(loner, scene.links))->target = loner;
    loner = must(pf_clone(scene.world, loner, SPAWN()));
    ASSERT_SAME(links_of(must(pf_clone(scene.world, loner, SPAWN(.shallow = true))))->target,
                loner);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_batch_is_right_in_new_chunks_and_in_unevenly_used_ones);
    ADD_STRATEGY_TEST(tests, inner_references_land_in_each_copy_and_outer_ones_stay);
    ADD_STRATEGY_TEST(tests, references_are_remapped_where_there_is_no_container);
    ADD_STRATEGY_TEST(tests, a_part_keeps_its_references_to_the_rest);
    ADD_STRATEGY_TEST(tests, references_to_members_that_left_or_died_are_kept);
    ADD_STRATEGY_TEST(tests, a_reference_to_the_last_occupant_of_a_slot_stays_dead);
    ADD_STRATEGY_TEST(tests, keep_turns_remapping_off_but_still_copies_containers);
    ADD_STRATEGY_TEST(tests, keep_reaches_into_structs_maps_and_any);
    ADD_STRATEGY_TEST(tests, a_map_with_many_reference_keys_is_indexed_again);
    ADD_STRATEGY_TEST(tests, a_stored_map_with_many_reference_keys_works_in_every_instance);
    ADD_STRATEGY_TEST(tests, cloning_together_remaps_between_the_sources);
    ADD_STRATEGY_TEST(tests, many_sources_cloned_together_keep_their_ring);
    ADD_STRATEGY_TEST(tests, a_shallow_clone_keeps_every_reference);
}
