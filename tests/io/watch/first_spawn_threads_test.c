/* What another thread has loaded or compiled spawns with no compiling and no waiting. */
#include "io/watch/loading.h"

static const char *const names[] = {"shell", "ship", "ace"};

static void write_game(int layer) {
    write_layer("game/shell.prefab.yaml", layer);
    folder_write(&rig.folder, "game/ship.prefab.yaml", "children: [{prefab: shell}]\n");
    folder_write(&rig.folder, "game/ace.prefab.yaml", "prefab: ship\n");
}

/* The folder, or a pack that is made of it now. */
static const char *game_as(bool pack) {
    if (!pack)
        return at("game");
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(store, at("game")));
    ASSERT_OK(pf_store_write_pack_file(store, at("game.pfpack"), NULL));
    pf_store_destroy(store);
    return at("game.pfpack");
}

static void load(const char *path, bool lazy) {
    rig.heard = (heard){0};
    ck_assert(pf_loader_load(rig.loader, path, &(pf_load_desc){.lazy = lazy}));
    POLL_UNTIL(HEARD(DONE) == 1);
}

/* Compiling allocates, and so does finding out that there is no need to. */
static bool opens_with_work(const char *name) {
    size_t calls = rig.game_calls;
    ASSERT_OK(pf_prefab_compile(pf_store_find_prefab(rig.store, name)));
    return rig.game_calls > calls;
}

static void assert_ready(void) {
    pf_world *world = pf_world_create(rig.store, NULL);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ck_assert_msg(!opens_with_work(names[i]), "%s was not compiled", names[i]);
        ck_assert(pf_instantiate(world, names[i], NULL).id);
    }
    pf_world_destroy(world);
}

START_TEST(a_load_leaves_nothing_to_compile) {
    write_game(1);
    load(game_as(_i), false);
    assert_ready();
}
END_TEST

START_TEST(a_later_load_compiles_what_it_outdates) {
    write_game(1);
    load(game_as(_i), false);
    write_layer("patch/shell.prefab.yaml", 2);
    load(at("patch"), false);
    assert_ready();
    ck_assert_int_eq(layer_of("shell"), 2);
    folder_write(&rig.folder, "more/more.types.yaml", "Health: {fields: {points: i32}}\n");
    load(at("more"), false);
    assert_ready();
}
END_TEST

START_TEST(a_watch_compiles_what_it_reloads) {
    write_game(1);
    watch(game_as(_i));
    write_layer("game/shell.prefab.yaml", 2);
    (void)game_as(_i);
    POLL_UNTIL(HEARD(DONE) > 0);
    assert_ready();
    ck_assert_int_eq(layer_of("shell"), 2);
}
END_TEST

static void *compile_ace(void *done) {
    pf_status status = pf_prefab_compile(pf_store_find_prefab(rig.store, "ace"));
    atomic_store((atomic_bool *)done, true);
    return status == PF_OK ? done : NULL;
}

static bool has_finished(const atomic_bool *compiled) {
    hear();
    return compiled ? atomic_load(compiled) : HEARD(DONE) > 0;
}

/* The other thread is held at an allocation, and goes on by one each time. A spawn that waited for
 * it would never end. */
static void spawn_at_each_step(const atomic_bool *compiled) {
    size_t steps = 0;
    for (;; steps++) {
        WAIT_UNTIL(rig.worker_calls == rig.hold_at || has_finished(compiled));
        if (rig.worker_calls != rig.hold_at)
            break;
        pf_world *world = pf_world_create(rig.store, NULL);
        ck_assert(!opens_with_work("shell") && pf_instantiate(world, "shell", NULL).id);
        pf_world_destroy(world);
        rig.hold_at++;
    }
    let_worker_go();
    ck_assert_uint_gt(steps, 20);
}

START_TEST(a_spawn_does_not_wait_for_a_reload) {
    write_game(1);
    load(game_as(_i), false);
    write_game(2);
    const char *path = game_as(_i);
    rig.heard = (heard){0};
    hold_worker_in(1);
    start_load(path, false);
    spawn_at_each_step(NULL);
    ck_assert_int_eq(layer_of("shell"), 2);
}
END_TEST

START_TEST(any_thread_compiles_a_lazy_load_and_no_spawn_waits_for_it) {
    write_game(1);
    load(game_as(_i), true);
    ck_assert(opens_with_work("shell"));
    atomic_bool done = false;
    pthread_t thread;
    hold_worker_in(1);
    ck_assert_int_eq(pthread_create(&thread, NULL, compile_ace, &done), 0);
    spawn_at_each_step(&done);
    void *result = NULL;
    pthread_join(thread, &result);
    ck_assert_ptr_nonnull(result);
    assert_ready();
}
END_TEST

/* Each runs for a folder and for a pack. */
void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_loop_test(tests, a_load_leaves_nothing_to_compile, 0, 2);
    tcase_add_loop_test(tests, a_later_load_compiles_what_it_outdates, 0, 2);
    tcase_add_loop_test(tests, a_watch_compiles_what_it_reloads, 0, 2);
    tcase_add_loop_test(tests, a_spawn_does_not_wait_for_a_reload, 0, 2);
    tcase_add_loop_test(tests, any_thread_compiles_a_lazy_load_and_no_spawn_waits_for_it, 0, 2);
}
