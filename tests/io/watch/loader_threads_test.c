/* Loading off the game's thread: events, order, cancelling, and running out of memory. */
#include "io/io.h"
#include "io/watch/loading.h"
#include "support/special_files.h"

#include <signal.h>

START_TEST(a_load_tells_of_its_progress_and_its_prefabs) {
    write_many(200, 3);
    hold_worker_in(1);
    pf_load_request request = start_load(at("game"), false);
    WAIT_UNTIL(rig.held);
    const pf_load_event *events;
    ck_assert_uint_eq(pf_loader_poll(rig.loader, &events), 0);
    let_worker_go();
    float progress = 0;
    for (bool done = false; !done;) {
        size_t count;
        WAIT_UNTIL((count = pf_loader_poll(rig.loader, &events)) > 0);
        ck_assert_uint_le(count, 2);
        for (size_t i = 0; i < count; i++) {
            ck_assert_uint_eq(events[i].request, request);
            ck_assert_str_eq(events[i].path, at("game"));
            ck_assert(!events[i].reload && events[i].progress >= progress);
            done = events[i].kind == PF_LOAD_DONE;
            ck_assert(done ? progress > 0 : events[i].kind == PF_LOAD_PROGRESS);
            ck_assert_uint_eq(events[i].changed_count, done ? 200 : 0);
            progress = events[i].progress;
        }
    }
    ck_assert(progress == 1);
    ck_assert_int_eq(layer_of("p199"), 3);
    ASSERT_FAILS(pf_loader_cancel(rig.loader, request), PF_ERROR_STALE, "has ended");
}
END_TEST

START_TEST(a_failed_load_names_its_file_and_changes_nothing) {
    write_many(3, 1);
    folder_write(&rig.folder, "game/bad.prefab.yaml", "name: x\ncolour: red\n");
    start_load(at("game"), false);
    POLL_UNTIL(HEARD(FAILED) == 1);
    ck_assert_str_eq(rig.heard.file, at("game/bad.prefab.yaml"));
    ck_assert_int_eq(rig.heard.last.error.line, 2);
    ck_assert_int_eq(layer_of("p0"), -1);
}
END_TEST

START_TEST(loads_end_in_order_and_more_can_start_while_events_are_read) {
    write_many(2, 1);
    pf_load_request next = start_load(at("game"), false), last = next;
    while (next <= 100) {
        const pf_load_event *events;
        size_t count;
        WAIT_UNTIL((count = pf_loader_poll(rig.loader, &events)) > 0);
        for (size_t i = 0; i < count; i++) {
            for (int more = 0; more < 9 && last < 100; more++)
                last = start_load(at(last % 3 ? "game" : "absent"), false);
            if (events[i].kind == PF_LOAD_PROGRESS)
                continue;
            ck_assert_uint_eq(events[i].request, next++);
            bool absent = strstr(events[i].path, "/absent");
            ck_assert_int_eq(events[i].kind, absent ? PF_LOAD_FAILED : PF_LOAD_DONE);
        }
    }
}
END_TEST

START_TEST(cancelling_stops_a_running_load_and_a_queued_one_without_waiting) {
    write_many(200, 1);
    hold_worker_in(300);
    pf_load_request running = start_load(at("game"), _i), queued = start_load(at("game"), _i);
    WAIT_UNTIL(rig.held);
    ASSERT_OK(pf_loader_cancel(rig.loader, queued));
    ASSERT_OK(pf_loader_cancel(rig.loader, running));
    hear();
    let_worker_go();
    POLL_UNTIL(HEARD(CANCELLED) == 2);
    ck_assert_uint_eq(HEARD(DONE) + HEARD(FAILED), 0);
    ck_assert_uint_eq(pf_store_prefabs(rig.store, NULL, 0), 0);
}
END_TEST

START_TEST(a_complete_load_is_not_undone_by_cancelling) {
    write_many(1, 1);
    pf_load_request request = start_load(at("game"), false);
    WAIT_UNTIL(layer_of("p0") == 1);
    ASSERT_OK(pf_loader_cancel(rig.loader, request));
    POLL_UNTIL(HEARD(DONE) == 1);
    ck_assert_uint_eq(HEARD(CANCELLED), 0);
}
END_TEST

START_TEST(destroying_frees_what_is_running_queued_and_unread) {
    write_many(50, 1);
    for (int i = 0; i < 20; i++)
        start_load(at("game"), i % 2 == 0);
    WAIT_UNTIL(layer_of("p0") == 1);
    rig_stop();
    rig_start();
}
END_TEST

START_TEST(an_idle_poll_allocates_nothing) {
    write_many(1, 1);
    watch(at("game"));
    size_t calls = rig.game_calls;
    for (int i = 0; i < 1000; i++)
        hear();
    ck_assert_uint_eq(rig.game_calls, calls);
    ck_assert_uint_eq(HEARD(DONE) + HEARD(PROGRESS), 0);
}
END_TEST

START_TEST(reloads_that_nobody_polls_for_become_one_event) {
    write_many(4, 0);
    watch(at("game"));
    for (int round = 1; round <= 12; round++) {
        char file[64], name[16];
        snprintf(name, sizeof name, "p%d", round % 3);
        snprintf(file, sizeof file, "game/%s.prefab.yaml", name);
        write_layer("draft", round);
        ck_assert_int_eq(pfi_rename_file(at("draft"), at(file)), 0);
        WAIT_UNTIL(layer_of(name) == round);
    }
    /* Once a later load has run, the last reload has been told. */
    write_layer("other/mark.prefab.yaml", 1);
    start_load(at("other"), false);
    WAIT_UNTIL(layer_of("mark") == 1);
    const pf_load_event *events;
    size_t count = pf_loader_poll(rig.loader, &events);
    ck_assert(count > 0 && events[0].reload && events[0].kind == PF_LOAD_DONE);
    ck_assert(count == 1 || !events[1].reload);
    ck_assert_uint_eq(events[0].changed_count, 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(pf_prefab_name(events[0].changed[i])[1], '0' + (int)i);
}
END_TEST

/* With `_i`, all allocations fail from one on, and not just that one. */
START_TEST(a_lack_of_memory_still_ends_with_an_event) {
    write_layer("game/deep/a.prefab.yaml", 1);
    bool reached = true;
    for (size_t call = 1; reached; call++) {
        rig.fail_from = call;
        rig.fail_to = _i ? SIZE_MAX : call;
        start_load(at("game"), true);
        rig.game_fails = true;
        POLL_UNTIL(HEARD(DONE) + HEARD(FAILED) > 0);
        rig.game_fails = false;
        reached = rig.worker_calls >= call;
        if (HEARD(DONE) > 0)
            ck_assert_int_eq(layer_of("deep/a"), 1);
        else
            ck_assert_int_eq(rig.heard.last.error.status, PF_ERROR_MEMORY);
        ck_assert(call > 1 || reached);
        rig_stop();
        rig_start();
    }
}
END_TEST

START_TEST(a_reload_that_lacked_memory_is_tried_again) {
    write_many(1, 1);
    watch(at("game"));
    rig.fail_from = 1;
    rig.fail_to = SIZE_MAX;
    write_many(1, 2);
    POLL_UNTIL(HEARD(FAILED) > 0);
    rig.fail_to = 0;
    POLL_UNTIL(layer_of("p0") == 2);
}
END_TEST

START_TEST(bad_calls_are_errors) {
    const pf_load_event *events;
    ck_assert_ptr_null(pf_loader_create(NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store is null");
    ck_assert_uint_eq(pf_loader_load(NULL, "a", NULL), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "loader is null");
    ck_assert_uint_eq(pf_loader_load(rig.loader, NULL, NULL), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "path is null");
    ck_assert_uint_eq(pf_loader_load(rig.loader, "", NULL), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "path is empty");
    ck_assert_uint_eq(pf_loader_poll(NULL, &events), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "loader is null");
    ck_assert_uint_eq(pf_loader_poll(rig.loader, NULL), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "events is null");
    ASSERT_FAILS(pf_loader_cancel(NULL, 1), PF_ERROR_ARGUMENT, "loader is null");
    ASSERT_FAILS(pf_loader_cancel(rig.loader, 1), PF_ERROR_ARGUMENT, "no request 1");
    pf_loader_destroy(NULL);
    rig.game_fails = true;
    ck_assert_ptr_null(pf_loader_create(rig.store));
    ck_assert_uint_eq(pf_loader_load(rig.loader, at("game"), NULL), 0);
    rig.game_fails = false;
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_MEMORY);
}
END_TEST

#ifndef _WIN32
/* A thread that took the signal would end the process. */
START_TEST(the_hosts_signals_are_left_to_the_host) {
    write_many(1, 1);
    watch(at("game"));
    sigset_t mine, before;
    sigemptyset(&mine);
    sigaddset(&mine, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &mine, &before);
    ck_assert(!sigismember(&before, SIGUSR1));
    ck_assert_int_eq(kill(getpid(), SIGUSR1), 0);
    write_many(1, 2);
    POLL_UNTIL(layer_of("p0") == 2);
    int taken = 0;
    ck_assert_int_eq(sigwait(&mine, &taken), 0);
    ck_assert_int_eq(taken, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
END_TEST
#endif

START_TEST(each_request_finishes_once_and_ends_once) {
    write_many(3, 1);
    hold_worker_in(1);
    start_load(at("game"), false);
    start_load(at("missing"), false);
    ASSERT_OK(pf_loader_cancel(rig.loader, start_load(at("game"), true)));
    let_worker_go();
    POLL_UNTIL(HEARD(DONE) + HEARD(FAILED) + HEARD(CANCELLED) == 3);
    ck_assert_uint_eq(rig.heard.finished, 3);
    ck_assert_uint_eq(rig.heard.ended, 3);

    rig.heard = (heard){0};
    pf_load_request request = start_load(at("game"), true);
    POLL_UNTIL(HEARD(DONE) == 1);
    ck_assert(rig.heard.last.finished);
    if (_i) {
        write_many(1, 2);
        POLL_UNTIL(HEARD(DONE) == 2);
    }
    ck_assert_uint_eq(rig.heard.ended, 0);
    ASSERT_OK(pf_loader_cancel(rig.loader, request));
    POLL_UNTIL(HEARD(CANCELLED) == 1);
    ck_assert_uint_eq(rig.heard.finished, 1);
    ck_assert_uint_eq(rig.heard.ended, 1);
}
END_TEST

/* The working folder is another by the time that the loader's thread looks. */
static void start_relative(const char *path, bool watching) {
    char before[PATH_SIZE];
    ck_assert_ptr_nonnull(getcwd(before, sizeof before));
    ck_assert_int_eq(chdir(rig.folder.path), 0);
    hold_worker_in(1);
    start_load(path, watching);
    ck_assert_int_eq(chdir(before), 0);
    let_worker_go();
}

START_TEST(errors_spell_a_relative_path_as_it_was_given) {
    static const struct {
        const char *path, *file;
    } cases[] = {{"syntax/", "syntax/a.prefab.yaml"},
                 {"./syntax", "./syntax/a.prefab.yaml"},
                 {"clash", "clash/a.prefab.yml"},
                 {"link", "link/a.prefab.yaml"},
                 {"missing", "missing"},
                 {"bad.pfpack", "bad.pfpack"}};
    folder_write(&rig.folder, "syntax/a.prefab.yaml", "[");
    folder_write(&rig.folder, "clash/a.prefab.yaml", "{}");
    folder_write(&rig.folder, "clash/a.prefab.yml", "{}");
    folder_write(&rig.folder, "link/b.prefab.yaml", "{}");
    if (has_special_files)
        make_symbolic_link("nowhere", at("link/a.prefab.yaml"));
    folder_write(&rig.folder, "bad.pfpack", "no pack");
    start_relative(cases[_i].path, false);
    POLL_UNTIL(rig.heard.finished == 1);
    ck_assert_str_eq(rig.heard.file, cases[_i].file);
    ck_assert_ptr_null(strstr(rig.heard.message, rig.folder.path));
}
END_TEST

START_TEST(a_first_load_keeps_a_prefab_that_does_not_compile) {
    folder_write(&rig.folder, "game/a.prefab.yaml", "prefab: nothing");
    start_relative("game", false);
    POLL_UNTIL(HEARD(DONE) == 1);
    ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(rig.store, "a")), PF_ERROR_NOT_FOUND,
                 "nothing");
    ck_assert_str_eq(pf_last_error()->file, "game/a.prefab.yaml");
}
END_TEST

START_TEST(a_reload_spells_a_relative_path_as_it_was_given) {
    write_many(2, 1);
    start_relative("game", true);
    POLL_UNTIL(HEARD(DONE) == 1);
    folder_write(&rig.folder, "game/p1.prefab.yaml", "[");
    POLL_UNTIL(HEARD(FAILED) > 0);
    ck_assert_str_eq(rig.heard.file, "game/p1.prefab.yaml");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_test(tests, a_load_tells_of_its_progress_and_its_prefabs);
    tcase_add_test(tests, a_failed_load_names_its_file_and_changes_nothing);
    tcase_add_test(tests, loads_end_in_order_and_more_can_start_while_events_are_read);
    tcase_add_loop_test(tests, cancelling_stops_a_running_load_and_a_queued_one_without_waiting, 0,
                        2);
    tcase_add_test(tests, a_complete_load_is_not_undone_by_cancelling);
    tcase_add_test(tests, destroying_frees_what_is_running_queued_and_unread);
    tcase_add_test(tests, an_idle_poll_allocates_nothing);
    tcase_add_test(tests, reloads_that_nobody_polls_for_become_one_event);
    tcase_add_loop_test(tests, a_lack_of_memory_still_ends_with_an_event, 0, 2);
    tcase_add_test(tests, a_reload_that_lacked_memory_is_tried_again);
    tcase_add_loop_test(tests, each_request_finishes_once_and_ends_once, 0, 2);
    tcase_add_loop_test(tests, errors_spell_a_relative_path_as_it_was_given, 0, 6);
    tcase_add_test(tests, a_first_load_keeps_a_prefab_that_does_not_compile);
    tcase_add_test(tests, a_reload_spells_a_relative_path_as_it_was_given);
    tcase_add_test(tests, bad_calls_are_errors);
#ifndef _WIN32
    tcase_add_test(tests, the_hosts_signals_are_left_to_the_host);
#endif
}
