/* What an event tells: its listener's own pointer, and its cause. */
#include "support/saves.h"
#include "support/scene.h"

#include <stdio.h>
#include <string.h>

/* Such as "+spawn -edit ". */
static char heard[1024];

static void hear(const pf_hook_event *event, char sign) {
    static const char *const names[] = {
        [PF_CAUSE_EDIT] = "edit",       [PF_CAUSE_SPAWN] = "spawn",
        [PF_CAUSE_CLONE] = "clone",     [PF_CAUSE_CANCEL] = "cancel",
        [PF_CAUSE_RESTORE] = "restore", [PF_CAUSE_REVERT] = "revert",
        [PF_CAUSE_RELOAD] = "reload",   [PF_CAUSE_UNLOAD] = "unload",
        [PF_CAUSE_WORLD_END] = "end"};
    size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%c%s ", sign, names[event->cause]);
}

#define ASSERT_HEARD(expected)                                                                    \
    do {                                                                                          \
        ck_assert_str_eq(heard, expected);                                                        \
        heard[0] = '\0';                                                                          \
    } while (0)

static pf_status cloned(const pf_hook_event *event, const void *original,
                        const pf_clone_map *map) {
    (void)original;
    (void)map;
    hear(event, '=');
    return PF_OK;
}

static void created(const pf_hook_event *event) {
    hear(event, '+');
}

static void destroyed(const pf_hook_event *event) {
    hear(event, '-');
}

static void changed(const pf_hook_event *event) {
    hear(event, '~');
}

static void switched(const pf_hook_event *event, bool active) {
    hear(event, active ? '^' : 'v');
}

static const pf_hooks all = {cloned, created, destroyed, changed, switched, NULL};
static test_folder folder;

static void load_crate(const char *text) {
    folder_write(&folder, "crate.prefab.yaml", text);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}

static void set_up(void) {
    heard[0] = '\0';
    folder = folder_create();
    load_crate("components: {Cargo: {weight: 1}}");
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, &all));
}

static void tear_down(void) {
    folder_destroy(&folder);
}

static pf_status refuse(void *user, pf_world *world, pf_object root, size_t index) {
    (void)user;
    (void)world;
    (void)root;
    (void)index;
    return PF_ERROR_CALLBACK;
}

START_TEST(copies_tell_spawns_from_clones_and_from_failures) {
    pf_object crate = must(pf_instantiate(scene.world, "crate", SPAWN()));
    ASSERT_HEARD("=spawn +spawn ");
    must(pf_clone(scene.world, crate, SPAWN()));
    ASSERT_HEARD("=clone +clone ");
    ASSERT_NONE(pf_clone(scene.world, crate, SPAWN(.prepare = refuse)));
    ASSERT_HEARD("=clone -cancel ");
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, NULL));
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, &(pf_hooks){.create = created}));
    must(pf_instantiate(scene.world, "crate", SPAWN()));
    scene_add(scene_create("box", NO_OBJECT), scene.cargo);
    ASSERT_HEARD("+spawn +edit ");
}
END_TEST

START_TEST(the_games_own_calls_are_edits) {
    pf_world *world = scene.world;
    pf_object box = scene_create("box", NO_OBJECT);
    scene_add(box, scene.cargo);
    ASSERT_OK(pf_set(world, box, scene.cargo, &(Cargo){2}));
    ASSERT_OK(pf_set_active(world, box, false));
    ASSERT_OK(pf_remove(world, box, scene.cargo));
    ASSERT_OK(pf_set(world, box, scene.cargo, &(Cargo){2}));
    ASSERT_OK(pf_destroy(world, box));
    ASSERT_HEARD("+edit ~edit vedit -edit +edit -edit ");
}
END_TEST

START_TEST(restoring_unloading_and_the_worlds_end_say_so) {
    pf_object crate = scene_spawn("crate");
    if (_i)
        scene_add(crate, scene.tag);
    heard[0] = '\0';
    round_trip(scene.world, crate);
    ASSERT_OK(pf_unload(scene.world, crate));
    ck_assert(!pf_alive(scene.world, crate));
    ASSERT_FAILS(pf_unload(scene.world, crate), PF_ERROR_STALE, "stale");
    ASSERT_FAILS(pf_unload(NULL, crate), PF_ERROR_ARGUMENT, "world");
    scene_new_world(NULL);
    ASSERT_HEARD("+restore -unload -end ");
}
END_TEST

START_TEST(a_revert_says_so) {
    pf_world *world = scene.world;
    pf_object crate = scene_spawn("crate");
    cargo_of(crate)->weight = 5;
    scene_add(scene_create("extra", crate), scene.cargo);
    ASSERT_OK(pf_set_active(world, crate, false));
    heard[0] = '\0';
    ASSERT_OK(pf_revert(world, crate, NULL));
    ASSERT_HEARD("^revert ^revert -revert ~revert ");
    ASSERT_OK(pf_remove(world, crate, scene.cargo));
    ASSERT_OK(pf_revert(world, crate, NULL));
    ASSERT_OK(pf_destroy(world, crate));
    ASSERT_HEARD("-edit +revert -edit ");
}
END_TEST

START_TEST(a_merge_is_a_reload) {
    pf_object crate = scene_spawn("crate");
    heard[0] = '\0';
    load_crate("components: {Cargo: {weight: 2}}\nchildren: [{name: Lid, components: {Cargo: }}]");
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_HEARD("~reload +reload ");
    load_crate("components: {Tag: }");
    ASSERT_OK(pf_world_merge(scene.world));
    scene_add(crate, scene.cargo);
    ASSERT_HEARD("-reload -reload +edit ");
}
END_TEST

static void make_a_crate(const pf_hook_event *event) {
    pf_object crate = scene_spawn("crate");
    ASSERT_OK(pf_set(event->world, crate, scene.cargo, &(Cargo){2}));
    ASSERT_OK(pf_destroy(event->world, crate));
}

START_TEST(what_a_hook_does_has_its_own_cause) {
    pf_object bullet = scene_spawn("bullet");
    ASSERT_OK(pf_world_set_hooks(scene.world, PF_MOTION,
                                 &(pf_hooks){.create = make_a_crate, .destroy = make_a_crate}));
    ASSERT_OK(pf_world_set_hooks(scene.world, PF_MOTION,
                                 &(pf_hooks){.create = created, .destroy = destroyed}));
    pf_object restored = round_trip(scene.world, bullet);
    ASSERT_HEARD("=spawn +spawn ~edit -edit +restore ");
    ASSERT_OK(pf_unload(scene.world, restored));
    ASSERT_HEARD("-unload =spawn +spawn ~edit -edit ");
    ASSERT_OK(pf_destroy(scene.world, bullet));
}
END_TEST

static void count(const pf_hook_event *event) {
    ++*(int *)event->user;
}

START_TEST(the_same_functions_with_two_pointers_are_two_listeners) {
    int counts[3] = {0};
    pf_world *world = scene_new_world(&(pf_world_desc){.user = &counts[0]});
    pf_hooks sets[] = {{.create = count},
                       {.create = count, .user = &counts[1]},
                       {.create = count, .user = &counts[2]}};
    for (int i = 0; i < 6; i++)
        ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &sets[i % 3]));
    scene_spawn("crate");
    ck_assert(counts[0] == 1 && counts[1] == 1 && counts[2] == 1);
    ASSERT_OK(pf_world_remove_hooks(world, scene.cargo, &sets[1]));
    scene_spawn("crate");
    ck_assert(counts[0] == 2 && counts[1] == 1 && counts[2] == 2);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    ADD_STRATEGY_TEST(tests, copies_tell_spawns_from_clones_and_from_failures);
    tcase_add_test(tests, the_games_own_calls_are_edits);
    tcase_add_loop_test(tests, restoring_unloading_and_the_worlds_end_say_so, 0, 2);
    tcase_add_test(tests, a_revert_says_so);
    tcase_add_test(tests, a_merge_is_a_reload);
    tcase_add_test(tests, what_a_hook_does_has_its_own_cause);
    tcase_add_test(tests, the_same_functions_with_two_pointers_are_two_listeners);
}
