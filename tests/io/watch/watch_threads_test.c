/* Watching folders and packs through all that editors and version control do to them. */
#include "io/io.h"
#include "io/watch/loading.h"
#include "support/special_files.h"

#include <errno.h>
#include <sys/stat.h>

#define SHOWS(name, layer) POLL_UNTIL(layer_of(name) == (layer))

static void move(const char *from, const char *to) {
    ck_assert_int_eq(pfi_rename_file(at(from), at(to)), 0);
}

static void save_by_rename(const char *file, int layer) {
    write_layer("game/.draft.tmp", layer);
    move("game/.draft.tmp", file);
}

static void link_to(const char *target, const char *name) {
    make_symbolic_link(target, at(".link"));
    move(".link", name);
}

/* The system's watch is still there after each change, as a second change shows. */
static void assert_watched(const char *file, const char *name) {
    static int layer = 1000;
    for (int i = 0; i < 2; i++) {
        write_layer(file, ++layer);
        SHOWS(name, layer);
    }
}

static void watch_one_prefab(void) {
    write_many(1, 1);
    watch(at("game"));
}

START_TEST(edits_saves_by_rename_and_deletes_reload_until_cancelled) {
    write_many(3, 1);
    pf_load_request request = watch(at("game/"));
    for (int layer = 2; layer < 5; layer++) {
        save_by_rename("game/p1.prefab.yaml", layer);
        POLL_UNTIL(HEARD(DONE) == (size_t)layer - 1);
        ck_assert(rig.heard.last.reload && rig.heard.last.changed_count == 1);
        ck_assert_int_eq(layer_of("p1"), layer);
    }
    assert_watched("game/p1.prefab.yaml", "p1");
    assert_watched("game/new.Prefab.YML", "new");
    folder_delete(&rig.folder, "game/p2.prefab.yaml");
    SHOWS("p2", -1);
    ASSERT_OK(pf_loader_cancel(rig.loader, request));
    POLL_UNTIL(HEARD(CANCELLED) == 1);
    write_many(1, 9);
    write_layer("other/mark.prefab.yaml", 1);
    watch(at("other"));
    assert_watched("other/mark.prefab.yaml", "mark");
    ck_assert_int_eq(layer_of("p0"), 1);
}
END_TEST

START_TEST(one_changed_file_is_all_that_is_read) {
    write_many(300, 1);
    watch(at("game"));
    size_t whole = rig.worker_calls;
    save_by_rename("game/p7.prefab.yaml", 2);
    POLL_UNTIL(HEARD(DONE) == 1);
    ck_assert_uint_lt(rig.worker_calls - whole, whole / 10);
}
END_TEST

START_TEST(subfolders_come_move_and_go) {
    watch_one_prefab();
    write_layer("game/a/b/c/deep.prefab.yaml", 2);
    SHOWS("a/b/c/deep", 2);
    assert_watched("game/a/b/c/deep.prefab.yaml", "a/b/c/deep");
    move("game/a", "game/z");
    SHOWS("a/b/c/deep", -1);
    assert_watched("game/z/b/c/deep.prefab.yaml", "z/b/c/deep");
    move("game/z/b", "outside");
    SHOWS("z/b/c/deep", -1);
    move("outside", "game/back");
    assert_watched("game/back/c/deep.prefab.yaml", "back/c/deep");
    folder_delete(&rig.folder, "game/back");
    assert_watched("game/back/c/deep.prefab.yaml", "back/c/deep");
    folder_delete(&rig.folder, "game/back");
    SHOWS("back/c/deep", -1);
}
END_TEST

START_TEST(a_checkout_of_hundreds_of_files_is_few_reloads) {
    write_many(400, 1);
    pf_loader_load(rig.loader, at("game"),
                   &(pf_load_desc){.watch = true, .settle_milliseconds = 300});
    POLL_UNTIL(HEARD(DONE) == 1);
    for (int i = 0; i < 400; i++) {
        char file[64];
        snprintf(file, sizeof file, "game/p%d.prefab.yaml", i);
        folder_delete(&rig.folder, file);
        write_layer(file, 2);
        hear();
    }
    POLL_UNTIL(layer_of("p399") == 2 && rig.heard.reloads > 0);
    ck_assert_int_eq(layer_of("p0"), 2);
    ck_assert_uint_le(rig.heard.reloads, 5);
}
END_TEST

START_TEST(the_folder_itself_is_replaced_or_missing) {
    write_layer("top/game/a.prefab.yaml", 1);
    watch(at("top/game"));
    write_layer("next/a.prefab.yaml", 2);
    move("top/game", "old");
    move("next", "top/game");
    SHOWS("a", 2);
    assert_watched("top/game/a.prefab.yaml", "a");
    int layer = layer_of("a");
    move("top", "gone");
    POLL_UNTIL(HEARD(FAILED) > 0);
    ck_assert_int_eq(layer_of("a"), layer);
    assert_watched("top/game/a.prefab.yaml", "a");
}
END_TEST

static void write_pack(const char *file, int layer) {
    write_layer("sources/a.prefab.yaml", layer);
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(store, at("sources")));
    ASSERT_OK(pf_store_write_pack_file(store, at(file), NULL));
    pf_store_destroy(store);
}

START_TEST(a_pack_is_replaced_by_rename_or_damaged_in_place) {
    write_pack("game.pfpack", 1);
    watch(at("game.pfpack"));
    for (int layer = 2; layer < 5; layer++) {
        write_pack("game.pfpack", layer);
        SHOWS("a", layer);
    }
    folder_write(&rig.folder, "game.pfpack", "\x85 damaged");
    POLL_UNTIL(HEARD(FAILED) > 0);
    ck_assert_int_eq(layer_of("a"), 4);
    write_pack("game.pfpack", 5);
    SHOWS("a", 5);
}
END_TEST

START_TEST(links_are_followed_to_wherever_they_lead_now) {
    write_many(1, 1);
    write_layer("shared/target", 1);
    write_layer("one/a.prefab.yaml", 1);
    write_layer("two/a.prefab.yaml", 2);
    link_to("../shared/target", "game/file.prefab.yaml");
    link_to("one", "hop");
    link_to("../hop", "game/linked");
    link_to("..", "game/up");
    link_to("../later", "game/dangling");
    watch(at("game"));
    assert_watched("shared/target", "file");
    save_by_rename("shared/target", 2);
    SHOWS("file", 2);
    assert_watched("one/a.prefab.yaml", "linked/a");
    link_to("two", "hop");
    SHOWS("linked/a", 2);
    assert_watched("later/a.prefab.yaml", "dangling/a");
    folder_delete(&rig.folder, "game/linked");
    SHOWS("linked/a", -1);
}
END_TEST

START_TEST(a_watched_link_that_leads_elsewhere_replaces_what_it_loaded) {
    write_layer("one/old.prefab.yaml", 1);
    write_layer("two/new.prefab.yaml", 2);
    link_to("one", "current");
    watch(at("current"));
    link_to("two", "current");
    POLL_UNTIL(HEARD(DONE) > 0);
    ck_assert_int_eq(layer_of("new"), 2);
    ck_assert_int_eq(layer_of("old"), -1);
    assert_watched("two/new.prefab.yaml", "new");
}
END_TEST

/* While a file is broken, any reload would tell of a failure. */
START_TEST(temporary_files_cause_no_reload) {
    static const char *const names[] = {
        "game/.p0.prefab.yaml.swp", "game/p0.prefab.yaml~",  "game/4913",
        "game/#p0.prefab.yaml#",    "game/.#p0.prefab.yaml", "game/p0.prefab.yaml.tmp",
        "game/.git/a.prefab.yaml",  "game/notes.yaml"};
    folder_write(&rig.folder, "game/p0.prefab.yaml", "[");
    write_layer("other/mark.prefab.yaml", 1);
    start_load(at("game"), true);
    watch(at("other"));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        write_layer(names[i], 1);
        folder_delete(&rig.folder, names[i]);
    }
    assert_watched("other/mark.prefab.yaml", "mark");
    hear();
    ck_assert_uint_eq(HEARD(FAILED), 0);
}
END_TEST

START_TEST(a_change_at_any_point_of_the_first_load_is_not_lost) {
    write_many(2, 1);
    watch(at("game"));
    size_t calls = rig.worker_calls;
    for (size_t call = 1; call <= calls; call += 1 + call / 6) {
        rig_stop();
        rig_start();
        write_many(2, 1);
        hold_worker_in(call);
        start_load(at("game"), true);
        WAIT_UNTIL(rig.held);
        write_many(2, 2);
        let_worker_go();
        POLL_UNTIL(layer_of("p0") == 2 && layer_of("p1") == 2);
    }
}
END_TEST

/* Linux queues 16384 events by default. The flood is in one watch, and the change in another. */
START_TEST(a_change_that_the_system_dropped_is_found) {
    write_layer("noisy/a.tmp", 1);
    watch(at("noisy"));
    watch_one_prefab();
    hold_worker_in(1);
    start_load(at("noisy"), false);
    WAIT_UNTIL(rig.held);
    for (int i = 0; i < 5000; i++) {
        move("noisy/a.tmp", "noisy/b.tmp");
        move("noisy/b.tmp", "noisy/a.tmp");
    }
    write_many(1, 2);
    let_worker_go();
    SHOWS("p0", 2);
}
END_TEST

START_TEST(endless_changes_reload_all_the_same) {
    write_many(1, 1);
    pf_loader_load(rig.loader, at("game"),
                   &(pf_load_desc){.watch = true, .settle_milliseconds = 200});
    POLL_UNTIL(HEARD(DONE) == 1);
    POLL_UNTIL((save_by_rename("game/p0.prefab.yaml", 2), layer_of("p0") == 2));
}
END_TEST

START_TEST(what_changed_with_a_bad_edit_arrives_with_its_fix) {
    write_many(2, 1);
    watch(at("game"));
    folder_write(&rig.folder, "draft", "components: {Sprit: {}}\n");
    move("draft", "game/p0.prefab.yaml");
    POLL_UNTIL(HEARD(FAILED) > 0);
    ck_assert_ptr_nonnull(strstr(rig.heard.message, "Sprit"));
    rig.heard = (heard){0};
    save_by_rename("game/p1.prefab.yaml", 2);
    POLL_UNTIL(HEARD(FAILED) > 0);
    ck_assert_int_eq(layer_of("p0"), 1);
    ck_assert_int_eq(layer_of("p1"), 1);
    save_by_rename("game/p0.prefab.yaml", 3);
    SHOWS("p0", 3);
    ck_assert_int_eq(layer_of("p1"), 2);
}
END_TEST

START_TEST(undoing_a_bad_edit_is_told_though_nothing_changes) {
    watch_one_prefab();
    folder_write(&rig.folder, "draft", "[");
    move("draft", "game/p0.prefab.yaml");
    POLL_UNTIL(HEARD(FAILED) > 0);
    save_by_rename("game/p0.prefab.yaml", 1);
    POLL_UNTIL(HEARD(DONE) == 1);
    ck_assert_uint_eq(rig.heard.last.changed_count, 0);
}
END_TEST

/* With `_i`, the folder is there but has a fault. */
START_TEST(a_watch_outlives_a_first_load_that_fails) {
    if (_i) {
        write_many(2, 1);
        folder_write(&rig.folder, "game/p0.prefab.yaml", "[");
    }
    start_load(at("game"), true);
    POLL_UNTIL(HEARD(FAILED) == 1);
    ck_assert(!rig.heard.last.reload);
    write_many(1, 2);
    SHOWS("p0", 2);
    ck_assert_int_eq(layer_of("p1"), _i ? 1 : -1);
}
END_TEST

START_TEST(a_relative_path_keeps_its_meaning) {
    char before[PATH_SIZE];
    ck_assert_ptr_nonnull(getcwd(before, sizeof before));
    write_many(1, 1);
    ck_assert_int_eq(chdir(rig.folder.path), 0);
    hold_worker_in(1);
    start_load("game", true);
    ck_assert_int_eq(chdir(before), 0);
    let_worker_go();
    SHOWS("p0", 1);
    assert_watched("game/p0.prefab.yaml", "p0");
}
END_TEST

#ifdef __linux__
#include <sys/inotify.h>
#include <sys/syscall.h>

long syscall(long number, ...);

static atomic_bool out_of_watches;

/* libuv calls this in place of the C library's. */
__attribute__((visibility("default"))) int inotify_add_watch(int fd, const char *name,
                                                             uint32_t mask) {
    if (!out_of_watches)
        return (int)syscall(SYS_inotify_add_watch, fd, name, mask);
    errno = ENOSPC;
    return -1;
}

START_TEST(running_out_of_watches_is_told_and_changes_are_still_found) {
    watch_one_prefab();
    out_of_watches = true;
    write_layer("game/sub/a.prefab.yaml", 1);
    POLL_UNTIL(HEARD(WARNING) == 1 && layer_of("sub/a") == 1);
    ck_assert_ptr_nonnull(strstr(rig.heard.message, "no more watches"));
    write_layer("game/sub/a.prefab.yaml", 22);
    SHOWS("sub/a", 22);
    ck_assert_uint_eq(HEARD(WARNING), 1);
    out_of_watches = false;
}
END_TEST
#endif

START_TEST(a_watch_does_not_bring_back_what_was_unloaded) {
    write_layer("game/a.prefab.yaml", 1);
    watch(at("game"));
    ASSERT_OK(pf_store_unload(rig.store, at("game")));
    write_layer("game/a.prefab.yaml", 2);
    POLL_UNTIL(HEARD(CANCELLED) + HEARD(DONE) > 0);
    ck_assert_int_eq(layer_of("a"), -1);
    ck_assert_uint_eq(rig.heard.ended, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_test(tests, edits_saves_by_rename_and_deletes_reload_until_cancelled);
    tcase_add_test(tests, one_changed_file_is_all_that_is_read);
    tcase_add_test(tests, subfolders_come_move_and_go);
    tcase_add_test(tests, a_checkout_of_hundreds_of_files_is_few_reloads);
    tcase_add_test(tests, the_folder_itself_is_replaced_or_missing);
    tcase_add_test(tests, a_pack_is_replaced_by_rename_or_damaged_in_place);
    tcase_add_test(tests, links_are_followed_to_wherever_they_lead_now);
    tcase_add_test(tests, a_watched_link_that_leads_elsewhere_replaces_what_it_loaded);
    tcase_add_test(tests, temporary_files_cause_no_reload);
    tcase_add_test(tests, a_change_at_any_point_of_the_first_load_is_not_lost);
    tcase_add_test(tests, a_change_that_the_system_dropped_is_found);
    tcase_add_test(tests, endless_changes_reload_all_the_same);
    tcase_add_test(tests, what_changed_with_a_bad_edit_arrives_with_its_fix);
    tcase_add_test(tests, undoing_a_bad_edit_is_told_though_nothing_changes);
    tcase_add_loop_test(tests, a_watch_outlives_a_first_load_that_fails, 0, 2);
    tcase_add_test(tests, a_relative_path_keeps_its_meaning);
#ifdef __linux__
    tcase_add_test(tests, running_out_of_watches_is_told_and_changes_are_still_found);
#endif
    tcase_add_test(tests, a_watch_does_not_bring_back_what_was_unloaded);
}
