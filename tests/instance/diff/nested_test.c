/* A nested instance is an instance, wherever it goes and whatever becomes of its owner. */
#include "support/project.h"
#include "support/saves.h"

#include <stdio.h>

#define GEM(health) "components: {Kit: {health: " #health "}}"
#define SWORD(health, width, height, more)                                                        \
    "components: {Kit: {health: " #health ", size: {width: " #width ", height: " #height "},"     \
    " to: $tip}}\nchildren: [{name: Blade, id: tip}, {name: Gem, prefab: gem}" more "]"
/* The override of health equals the sword's own. */
#define GOBLIN                                                                                    \
    "components: {Kit: {to: Sword}}\nchildren: [{name: Hat}, {name: Sword, prefab: sword,"        \
    " components: {Kit: {health: 1, size.width: 20}}}]"
#define LEVEL(more)                                                                               \
    "components: {Kit: {to: Grik/Hat}}\nchildren: [{name: Rock}" more ", {name: Grik, prefab:"    \
    " goblin, components: {Kit: {health: 7, all: [../Rock]}}}, {name: Boss, prefab: chief}]"
#define CHIEF "prefab: goblin\noverrides: {Sword: {prefab: axe}}"

static pf_object play(void) {
    EDIT("gem", GEM(1), "sword", SWORD(1, 2, 3, ""), "axe", "prefab: sword", "goblin", GOBLIN,
         "chief", CHIEF, "level", LEVEL(""));
    ASSERT_PROBLEMS(0, 0);
    return project_spawn("level", 0);
}

static const char *prefab_at(pf_object from, const char *path) {
    const pf_prefab *prefab = pf_prefab_of(project.world, project_find(from, path));
    return prefab ? pf_prefab_name(prefab) : "";
}

#define ASSERT_PREFAB(from, path, name) ck_assert_str_eq(prefab_at(from, path), name)

static void merge(void) {
    ASSERT_OK(pf_world_merge(project.world));
}

static pf_object take(pf_object from, const char *path) {
    pf_object item = project_find(from, path);
    ASSERT_OK(pf_detach(project.world, item, PF_ATTACH_KEEP_LOCAL));
    return item;
}

static size_t count_of(const char *name, bool variants) {
    return pf_world_instances(project.world, project_prefab(name), NULL, 0,
                              &(pf_instances_desc){variants});
}

static size_t differences_in(pf_object root) {
    pf_differences *differences = pf_differences_of(project.world, root);
    ck_assert_ptr_nonnull(differences);
    size_t count = differences->count;
    pf_differences_free(differences);
    return count;
}

enum {
    IN_SLOT,
    MERGED,
    CLONED,
    RESTORED,
    FORMS
};

/* A level in each of the ways in which a world can hold one. */
static pf_object play_as(int form) {
    pf_object level = play(), copy = level;
    if (form == MERGED) {
        EDIT("level", LEVEL(", {name: Tree}"));
        merge();
    } else if (form == CLONED) {
        ASSERT_OK(pf_rename(project.world, level, "Edited"));
        copy = must(pf_clone(project.world, level, NULL));
    } else if (form == RESTORED) {
        copy = restore_tree(project.world, save_tree(project.world, level), NULL);
    }
    if (copy.id != level.id)
        ASSERT_OK(pf_destroy(project.world, level));
    return copy;
}

START_TEST(each_nested_root_has_its_prefab) {
    pf_object level = play_as(_i);
    static const char *const expected[][2] = {{".", "level"},
                                              {"Rock", ""},
                                              {"Grik", "goblin"},
                                              {"Grik/Hat", ""},
                                              {"Grik/Sword", "sword"},
                                              {"Grik/Sword/Gem", "gem"},
                                              {"Boss", "chief"},
                                              {"Boss/Sword", "axe"},
                                              {"Boss/Sword/Gem", "gem"},
                                              {"Boss/Sword/Blade", ""}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        ASSERT_PREFAB(level, expected[i][0], expected[i][1]);
    ck_assert_uint_eq(project_find(level, "Grik/Sword").id,
                      project_find(project_find(level, "Grik/Hat"), "/Grik/Sword").id);
    ck_assert_uint_eq(count_of("goblin", false), 1);
    ck_assert_uint_eq(count_of("goblin", true), 2);
    ck_assert_uint_eq(count_of("gem", false), 2);
    ck_assert_uint_eq(count_of("level", true), 1);
}
END_TEST

static pf_object reload_world(const char *drop) {
    text_buffer save = save_of(project.world, NULL);
    pf_object roots[4], item = {0};
    size_t count = pf_world_roots(project.world, roots, 4);
    ASSERT_OK(pf_destroy_many(project.world, roots, count));
    if (drop)
        EDIT("goblin", drop, "chief", "prefab: goblin");
    pf_restored *restored = pf_world_restore(project.world, save.text, save.length, NULL);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    for (size_t i = 0; i < restored->root_count; i++)
        if (strcmp(pf_name(project.world, restored->roots[i]), "Sword") == 0)
            item = restored->roots[i];
    pf_restored_free(restored);
    free(save.text);
    return must(item);
}

#define UNARMED "components: {Kit: {}}\nchildren: [{name: Hat}]"

enum {
    KEPT,
    OWNER_DESTROYED,
    COPIED,
    SAVED_ALONE,
    SAVED_WITH_OWNER,
    SAVED_AFTER_OWNER,
    SNAPSHOT,
    CAPTURED,
    DROPPED,
    DROPPED_SINCE_SAVE,
    OWNER_UNLOADED,
    FATES
};

static pf_object befall(int fate, pf_object level, pf_object sword) {
    pf_world *world = project.world;
    if (fate == OWNER_DESTROYED || fate == SAVED_AFTER_OWNER || fate == SNAPSHOT ||
        fate == OWNER_UNLOADED)
        ASSERT_OK(pf_destroy(world, level));
    switch (fate) {
    case COPIED:
        return must(pf_clone(world, sword, NULL));
    case SAVED_ALONE:
        return restore_tree(world, save_tree(world, sword), NULL);
    case SAVED_WITH_OWNER:
    case SAVED_AFTER_OWNER:
        return reload_world(NULL);
    case DROPPED_SINCE_SAVE:
        return reload_world(UNARMED);
    case SNAPSHOT: {
        pf_snapshot *snapshot = pf_snapshot_create(world);
        ASSERT_OK(pf_snapshot_take(snapshot));
        ASSERT_OK(pf_destroy(world, sword));
        ASSERT_OK(pf_snapshot_restore(snapshot));
        pf_snapshot_destroy(snapshot);
        break;
    }
    case DROPPED:
        EDIT("goblin", UNARMED, "chief", "prefab: goblin");
        break;
    case OWNER_UNLOADED:
        EDIT("level", "");
        break;
    default:
        break;
    }
    return sword;
}

START_TEST(a_taken_item_follows_its_prefab_and_keeps_what_was_changed) {
    int fate = _i / FORMS;
    pf_object level = play_as(_i % FORMS), sword = take(level, "Grik/Sword");
    INT_AT(sword, "Gem", "Kit.size.width") = 33;
    sword = befall(fate, level, sword);
    if (fate == CAPTURED) {
        pf_object bag = must(pf_create(project.world, "Bag", (pf_object){0}));
        ASSERT_OK(pf_attach(project.world, sword, bag, PF_ATTACH_KEEP_LOCAL));
        ck_assert_ptr_nonnull(pf_capture(project.world, bag, "bag", NULL));
        sword = project_find(project_spawn("bag", 0), "Sword");
    }
    ASSERT_PREFAB(sword, ".", "sword");
    ASSERT_PREFAB(sword, "Gem", "gem");
    EDIT("gem", GEM(9), "sword", SWORD(5, 6, 7, ", {name: Grip}"));
    merge();
    for (int round = 0; round < 2; round++) {
        ASSERT_PREFAB(sword, ".", "sword");
        ASSERT_PREFAB(sword, "Gem", "gem");
        /* A capture stores only values that differ. */
        ck_assert_int_eq(INT_AT(sword, ".", "Kit.health"), fate == CAPTURED ? 5 : 1);
        ck_assert_int_eq(INT_AT(sword, ".", "Kit.size.width"), 20);
        ck_assert_int_eq(INT_AT(sword, ".", "Kit.size.height"), 7);
        ck_assert_int_eq(INT_AT(sword, "Gem", "Kit.health"), 9);
        ck_assert_int_eq(INT_AT(sword, "Gem", "Kit.size.width"), 33);
        ASSERT_REFERS(sword, ".", "Kit.to", "$tip");
        ck_assert_uint_eq(pf_child_count(project.world, sword), 3);
        sword = restore_tree(project.world, save_tree(project.world, sword), NULL);
    }
}
END_TEST

START_TEST(a_save_of_a_part_leaves_it_following_its_owner) {
    pf_object level = play_as(_i);
    free(save_tree(project.world, project_find(level, "Grik/Sword")).text);
    EDIT("goblin", "children: [{name: Hat}, {name: Sword, prefab: sword,"
                   " components: {Kit: {health: 4, size.width: 40}}}]");
    merge();
    ck_assert_int_eq(INT_AT(level, "Grik/Sword", "Kit.health"), 4);
    ck_assert_int_eq(INT_AT(level, "Grik/Sword", "Kit.size.width"), 40);
}
END_TEST

START_TEST(an_item_that_was_lost_is_not_made_twice_when_its_node_returns) {
    take(play(), "Grik/Sword");
    reload_world(UNARMED);
    ck_assert_uint_eq(count_of("sword", false), 1);
    ASSERT_PREFAB(reload_world(GOBLIN), ".", "sword");
    ck_assert_uint_eq(count_of("sword", false), 2); /* the other is the chief's */
}
END_TEST

/* The gem that the level gains is taken for the one that it loses. */
START_TEST(a_lost_item_keeps_its_link_when_a_part_of_it_has_a_namesake) {
    EDIT("gem", GEM(1), "sword", SWORD(1, 2, 3, ""), "chest",
         "children: [{name: Sword, prefab: sword}, {name: Lid}]");
    pf_object sword = take(project_spawn("chest", 0), "Sword");
    ASSERT_OK(pf_rename(project.world, sword, "Mine"));
    text_buffer save = save_of(project.world, NULL);
    EDIT("chest", "children: [{name: Lid, children: [{name: Gem, prefab: gem}]}]", "sword",
         SWORD(1, 2, 3, ", {name: Hilt}"));
    merge();
    ck_assert_uint_eq(pf_child_count(project.world, sword), 3);
    size_t merged = pf_world_count(project.world);

    pf_restored *restored = pf_world_restore(project.world, save.text, save.length, NULL);
    ck_assert_ptr_nonnull(restored);
    ck_assert_uint_eq(restored->root_count, 2);
    sword = restored->roots[strcmp(pf_name(project.world, restored->roots[0]), "Mine") != 0];
    ck_assert_uint_eq(pf_child_count(project.world, sword), 3);
    ASSERT_PREFAB(sword, ".", "sword");
    ASSERT_PREFAB(sword, "Gem", "gem");
    ck_assert_uint_eq(pf_world_count(project.world), 2 * merged);
    pf_restored_free(restored);
    free(save.text);
}
END_TEST

START_TEST(what_is_nested_in_a_captured_prefab_outlasts_it_in_a_save) {
    pf_object level = play();
    ck_assert_ptr_nonnull(pf_capture(project.world, level, "design", NULL));
    text_buffer save = save_tree(project.world, project_spawn("design", 0));
    ASSERT_OK(pf_rename(project.world, project_find(level, "Rock"), "Stone"));
    ck_assert_ptr_nonnull(pf_capture(project.world, level, "design", NULL));
    EDIT("gem", GEM(9));
    pf_object copy = restore_tree(project.world, save, NULL);
    ASSERT_PREFAB(copy, ".", "");
    ASSERT_PREFAB(copy, "Grik", "goblin");
    ASSERT_PREFAB(copy, "Boss/Sword", "axe");
    ASSERT_REFERS(copy, ".", "Kit.to", "Grik/Hat");
    ck_assert_int_eq(INT_AT(copy, "Grik", "Kit.health"), 7);
    ck_assert_int_eq(INT_AT(copy, "Grik/Sword/Gem", "Kit.health"), 9);
}
END_TEST

START_TEST(a_nested_root_differs_from_and_reverts_to_how_it_was_placed) {
    pf_world *world = project.world;
    pf_object level = play_as(_i), grik = take(level, "Grik");
    size_t others = differences_in(level);
    ck_assert_uint_eq(differences_in(grik), 0);
    INT_AT(level, "Boss", "Kit.health") = 2;
    INT_AT(grik, ".", "Kit.health") = 1;
    ASSERT_OK(pf_destroy(world, project_find(grik, "Hat")));
    must(pf_create(world, "Arrow", grik));
    pf_object sword = take(grik, "Sword");
    pf_differences *differences = pf_differences_of(world, grik);
    ck_assert_uint_eq(differences->count, 4);
    ck_assert_str_eq(differences->items->field, "Kit.health");
    ck_assert_int_eq(pf_revert(world, project_find(level, "Boss"), differences->items),
                     PF_ERROR_NOT_FOUND);
    ASSERT_OK(pf_revert(world, grik, differences->items));
    pf_differences_free(differences);
    ck_assert_int_eq(INT_AT(grik, ".", "Kit.health"), 7);
    ck_assert_uint_eq(differences_in(grik), 3);

    ASSERT_OK(pf_revert(world, grik, NULL));
    ck_assert_uint_eq(differences_in(grik), 0);
    ck_assert_uint_eq(project_find(grik, "Sword").id, sword.id);
    ck_assert_uint_eq(pf_parent(world, grik).id, 0);
    ck_assert_uint_eq(((pf_object *)project_field(level, ".", "Kit.to"))->id,
                      project_find(grik, "Hat").id);
    ck_assert_uint_eq(differences_in(level), others + 1);

    ASSERT_OK(pf_destroy(world, level));
    ck_assert_uint_eq(project_find(sword, "/").id, grik.id);
    ASSERT_OK(pf_revert(world, grik, NULL));
    ck_assert_int_eq(INT_AT(grik, ".", "Kit.health"), 100);
    ASSERT_PREFAB(grik, "Sword/Gem", "gem");
}
END_TEST

/* The owner lives, is destroyed, has lost the item, or is of a prefab that was unloaded. */
START_TEST(a_taken_item_keeps_its_link_when_its_type_changes) {
    pf_world *world = project.world;
    folder_write(&project.folder, "edge.types.yaml", "Edge: {fields: {sharp: i32, worn: i32}}");
    EDIT("knife", "components: {Edge: {sharp: 1, worn: 1}}", "cook",
         "children: [{name: Knife, prefab: knife, components: {Edge: {worn: 1}}}]");
    pf_object cook = project_spawn("cook", 0), knife = take(cook, "Knife");
    if (_i == 1)
        ASSERT_OK(pf_destroy(world, cook));
    folder_write(&project.folder, "edge.types.yaml",
                 "Edge: {fields: {length: f64, sharp: i32, worn: i32}}");
    EDIT("knife", "components: {Edge: {sharp: 2, worn: 2}}");
    if (_i > 1)
        EDIT("cook", _i == 2 ? "children: [{name: Spoon}]" : "");
    merge();
    ASSERT_PREFAB(knife, ".", "knife");
    if (_i == 3) {
        ASSERT_OK(pf_destroy(world, cook));
        EDIT("spoon", "name: Spoon");
        merge();
    }
    ck_assert_int_eq(INT_AT(knife, ".", "Edge.sharp"), 2);
    ck_assert_int_eq(INT_AT(knife, ".", "Edge.worn"), 1);
}
END_TEST

START_TEST(a_variant_is_known_through_all_its_bases) {
    play();
    EDIT("king", "prefab: chief", "broken", "prefab: nothing");
    pf_prefab *goblin = project_prefab("goblin"), *king = project_prefab("king");
    ck_assert(pf_prefab_is_variant_of(king, goblin));
    ck_assert(pf_prefab_is_variant_of(king, project_prefab("chief")));
    ck_assert(!pf_prefab_is_variant_of(goblin, king));
    ck_assert(!pf_prefab_is_variant_of(goblin, goblin));
    ck_assert(!pf_prefab_is_variant_of(project_prefab("level"), goblin));
    ck_assert(!pf_prefab_is_variant_of(project_prefab("broken"), goblin));
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_NOT_FOUND);
    ck_assert(!pf_prefab_is_variant_of(NULL, goblin) && !pf_prefab_is_variant_of(goblin, NULL));
    ck_assert_uint_eq(pf_world_instances(NULL, goblin, NULL, 0, NULL), 0);
    ck_assert_uint_eq(pf_world_instances(project.world, NULL, NULL, 0, NULL), 0);
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_ARGUMENT);

    pf_object found[2] = {{0}};
    ck_assert_uint_eq(pf_world_instances(project.world, project_prefab("gem"), found, 1, NULL), 2);
    ck_assert(found[0].id && !found[1].id);
    pf_spawning hidden = pf_spawn_begin(project.world, goblin, 3, NULL);
    bool done;
    ASSERT_OK(pf_spawn_advance(project.world, hidden, 0, NULL, &done));
    ck_assert_uint_eq(count_of("gem", false), done ? 5 : 2);
}
END_TEST

/* Each call either works or, for lack of memory, leaves the item linked and the world as it was.
 */
START_TEST(a_failed_allocation_loses_no_link) {
    pf_world *world = project.world;
    pf_object level = play_as(_i % 2), sword = take(level, "Grik/Sword");
    text_buffer save = save_of(world, NULL);
    int call = _i / 2;
    if (call == 0 || call == 1)
        ASSERT_OK(pf_destroy(world, level));
    EDIT("gem", GEM(9), "goblin", UNARMED, "chief", "prefab: goblin");
    size_t count = pf_world_count(world), failures = 0;
    for (bool worked = false; !worked; failures += !worked) {
        text_buffer again = {0};
        pf_restored *restored = NULL;
        project.counts.fail_at = project.counts.calls + failures + 1;
        worked = call == 0   ? pf_revert(world, sword, NULL) == PF_OK
                 : call < 3  ? pf_world_merge(world) == PF_OK
                 : call == 3 ? pf_clone(world, sword, NULL).id != 0
                 : call == 4
                     ? pf_world_save(world, (pf_sink){buffer_write, &again}, NULL) == PF_OK
                     : (restored = pf_world_restore(world, save.text, save.length, NULL)) != NULL;
        project.counts.fail_at = 0;
        pf_restored_free(restored);
        free(again.text);
        ASSERT_PREFAB(sword, "Gem", "gem");
        ck_assert(worked || pf_last_error()->status == PF_ERROR_MEMORY);
        ck_assert(worked || pf_world_count(world) == count);
        ck_assert(worked || INT_AT(sword, "Gem", "Kit.health") == 1);
    }
    ck_assert_uint_gt(failures, 0);
    free(save.text);
}
END_TEST

#define MOST_OBJECTS 4096

static size_t list_objects(pf_object *objects) {
    pf_query query;
    size_t count = 0;
    ASSERT_OK(pf_query_begin(&query, project.world,
                             &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count && count < MOST_OBJECTS; row++)
            objects[count++] = pf_query_object(&query, row);
    return count;
}

/* The model is that an object's name tells its prefab, whatever was done to it. A revert on
 * its own gives a root its prefab's name. */
static void assert_links(int gem_health) {
    static const char *const names[][2] = {{"Grik", "goblin"}, {"Boss", "chief"}, {"Gem", "gem"},
                                           {"level", "level"}, {"Hat", ""},       {"Blade", ""}};
    static pf_object objects[MOST_OBJECTS], listed[MOST_OBJECTS];
    size_t count = list_objects(objects), swords = 0,
           found = pf_world_instances(project.world, project_prefab("sword"), listed, MOST_OBJECTS,
                                      &(pf_instances_desc){.variants = true});
    for (size_t i = 0; i < count; i++) {
        const char *name = pf_name(project.world, objects[i]);
        for (size_t k = 0; k < sizeof names / sizeof *names; k++)
            if (strcmp(name, names[k][0]) == 0)
                ASSERT_PREFAB(objects[i], ".", names[k][1]);
        if (strcmp(name, "Gem") == 0 || strcmp(name, "gem") == 0)
            ck_assert_int_eq(INT_AT(objects[i], ".", "Kit.health"), gem_health);
        if (strcmp(name, "Sword") == 0 || strcmp(name, "sword") == 0 || strcmp(name, "axe") == 0)
            ck_assert(swords < found && listed[swords++].id == objects[i].id);
    }
    ck_assert_uint_eq(found, swords);
}

static void edit_at_random(uint64_t *seed, int gem_health) {
    char gem[64], level[1024];
    snprintf(gem, sizeof gem, "components: {Kit: {health: %d}}", gem_health);
    size_t size = (size_t)snprintf(level, sizeof level, "children: [{name: Rock}%s%s",
                                   random_below(seed, 3) ? ", {name: Grik, prefab: goblin}" : "",
                                   random_below(seed, 3) ? ", {name: Boss, prefab: chief}" : "");
    /* Enough for a tall layout. */
    for (size_t i = 0, more = random_below(seed, 4) ? 0 : 60; i < more; i++)
        size += (size_t)snprintf(level + size, sizeof level - size, ", {name: R%zu}", i);
    snprintf(level + size, sizeof level - size, "]");
    EDIT("gem", gem, "level", level, "sword",
         random_below(seed, 2)   ? SWORD(1, 2, 3, "")
         : random_below(seed, 2) ? SWORD(1, 2, 3, ", {name: Grip}")
                                 : "children: [{name: Blade}]");
}

START_TEST(random_play_keeps_every_link) {
    static pf_object objects[MOST_OBJECTS];
    pf_world *world = project.world;
    uint64_t seed = (uint64_t)_i + 1;
    int health = 1;
    play();
    for (int step = 0; step < 100; step++) {
        size_t count = list_objects(objects);
        if (count < 12) {
            project_spawn("level", 0);
            continue;
        }
        pf_object one, other = objects[random_below(&seed, (uint32_t)count)];
        do
            one = objects[random_below(&seed, (uint32_t)count)];
        while (*pf_name(world, one) == 'R' && random_below(&seed, 50));
        switch (count > 250 ? 3 : random_below(&seed, 11)) {
        case 0:
        case 1:
            take(one, ".");
            break;
        case 2:
            (void)pf_attach(world, one, other, PF_ATTACH_KEEP_LOCAL);
            break;
        case 3:
            ASSERT_OK(pf_destroy(world, one));
            break;
        case 4:
            must(pf_clone(world, one, NULL));
            break;
        case 5:
            restore_tree(world, save_tree(world, one), NULL);
            break;
        case 6:
            if (pf_prefab_of(world, one) && pf_revert(world, one, NULL) == PF_OK)
                ck_assert_uint_eq(differences_in(one), 0);
            break;
        case 7: {
            text_buffer save = save_of(world, NULL);
            ASSERT_OK(pf_destroy_many(world, objects, count));
            edit_at_random(&seed, ++health);
            pf_restored *restored = pf_world_restore(world, save.text, save.length, NULL);
            ck_assert_msg(restored, "%s", pf_last_error()->message);
            pf_restored_free(restored);
            free(save.text);
            break;
        }
        case 8: {
            pf_snapshot *snapshot = pf_snapshot_create(world);
            ASSERT_OK(pf_snapshot_take(snapshot));
            ASSERT_OK(pf_destroy(world, one));
            pf_world_trim(world);
            ASSERT_OK(pf_snapshot_restore(snapshot));
            pf_snapshot_destroy(snapshot);
            break;
        }
        default:
            edit_at_random(&seed, ++health);
            merge();
        }
        assert_links(health);
    }
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_loop_test(tests, each_nested_root_has_its_prefab, 0, FORMS);
    tcase_add_loop_test(tests, a_taken_item_follows_its_prefab_and_keeps_what_was_changed, 0,
                        FATES * FORMS);
    tcase_add_loop_test(tests, a_save_of_a_part_leaves_it_following_its_owner, 0, FORMS);
    tcase_add_test(tests, an_item_that_was_lost_is_not_made_twice_when_its_node_returns);
    tcase_add_test(tests, a_lost_item_keeps_its_link_when_a_part_of_it_has_a_namesake);
    tcase_add_test(tests, what_is_nested_in_a_captured_prefab_outlasts_it_in_a_save);
    tcase_add_loop_test(tests, a_nested_root_differs_from_and_reverts_to_how_it_was_placed, 0,
                        FORMS);
    tcase_add_loop_test(tests, a_taken_item_keeps_its_link_when_its_type_changes, 0, 4);
    tcase_add_test(tests, a_variant_is_known_through_all_its_bases);
    tcase_add_loop_test(tests, a_failed_allocation_loses_no_link, 0, 12);
    tcase_add_loop_test(tests, random_play_keeps_every_link, 0, 20);
}
