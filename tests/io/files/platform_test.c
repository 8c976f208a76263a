/* What differs between systems: how paths are spelled, line ends, and files that are open. */
#include "io/files/writing.h"
#include "io/watch/loading.h"
#include "support/command.h"

#define FOLDER "Spiel größe/игра 日本\xF0\x9F\x8E\xAE"
/* All that a text mode would change or stop at. */
#define RAW "\x85 a\nb\r\nc\x1A d\r"

static void assert_bytes(const char *path, const char *expected) {
    char bytes[256] = "";
    bytes[pfi_read_start(path, bytes, sizeof bytes - 1)] = '\0';
    ck_assert_str_eq(bytes, expected);
}

static void assert_entries(const char *path, size_t expected) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_folder_entry *entries;
    size_t count;
    ASSERT_OK(pfi_list_folder(&arena, path, &entries, &count));
    ck_assert_uint_eq(count, expected);
    for (size_t i = 1; i < count; i++)
        ck_assert_int_lt(strcmp(entries[i - 1].name, entries[i].name), 0);
    pfi_arena_free(&arena);
}

static pf_status write_text(const char *path, const char *text) {
    return pf_write_file(path, pfi_text_content, &(pfi_text){text, strlen(text)},
                         &(pf_file_desc){.make_folders = true});
}

START_TEST(paths_need_not_be_ascii) {
    write_layer(FOLDER "/корабли/Jäger.prefab.yaml", 1);
    watch(at(FOLDER));
    ck_assert_int_eq(layer_of("корабли/Jäger"), 1);
    write_layer(FOLDER "/корабли/Jäger.prefab.yaml", 22);
    POLL_UNTIL(layer_of("корабли/Jäger") == 22);
    ASSERT_OK(pf_store_write_pack_file(rig.store, at("出力/é.pfpack"), NULL));
    pf_store *other = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(other, at("出力/é.pfpack")));
    ck_assert_ptr_nonnull(pf_store_find_prefab(other, "корабли/Jäger"));
    ASSERT_FAILS(pf_store_load(other, at("無")), PF_ERROR_IO, "無");
    pf_store_destroy(other);
}
END_TEST

START_TEST(a_listing_is_in_the_order_of_the_bytes) {
    static const char *const names[] = {"a", "B", "_", "é", "Z"};
    for (size_t i = 0; i < PFI_COUNT_OF(names); i++)
        folder_write(&rig.folder, names[i], "");
    assert_entries(rig.folder.path, PFI_COUNT_OF(names));
}
END_TEST

START_TEST(line_ends_are_never_translated) {
    ASSERT_OK(write_text(at("raw"), RAW));
    assert_bytes(at("raw"), RAW);
    uv_stat_t status;
    ck_assert_int_eq(pfi_ask_about(at("raw"), true, &status), 0);
    ck_assert_uint_eq(status.st_size, strlen(RAW));

    pfi_memory_stream memory;
    ck_assert(pfi_memory_stream_open(&memory));
    for (int i = 0; i < 2; i++)
        ck_assert(fputs(RAW, memory.stream) >= 0 && pfi_memory_stream_flush(&memory));
    ck_assert_str_eq(memory.text, RAW RAW);
    pfi_memory_stream_close(&memory);

    folder_write(&rig.folder, "game/a.prefab.yaml",
                 "components:\r\n  Sprite:\r\n    layer: 7\r\n");
    ASSERT_OK(pf_store_load(rig.store, at("game")));
    ck_assert_int_eq(layer_of("a"), 7);
}
END_TEST

/* As another of our threads or processes would have it open. */
static uv_file open_as_we_do(const char *path) {
    uv_fs_t request;
    uv_file file = ended(&request, uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY, 0, NULL));
    ck_assert_int_ge(file, 0);
    return file;
}

static void assert_rest_and_close(uv_file file, const char *expected) {
    char bytes[64] = "";
    uv_fs_t request;
    uv_buf_t buffer = uv_buf_init(bytes, sizeof bytes - 1);
    ck_assert_int_ge(ended(&request, uv_fs_read(NULL, &request, file, &buffer, 1, -1, NULL)), 0);
    ck_assert_str_eq(bytes, expected);
    ck_assert_int_eq(ended(&request, uv_fs_close(NULL, &request, file, NULL)), 0);
}

START_TEST(an_open_file_is_replaced_and_its_reader_keeps_the_old) {
    ASSERT_OK(write_text(at("é"), "old"));
    uv_file reader = open_as_we_do(at("é"));
    ASSERT_OK(write_text(at("é"), "new"));
    assert_bytes(at("é"), "new");
    assert_rest_and_close(reader, "old");
    assert_entries(rig.folder.path, 1);
}
END_TEST

START_TEST(a_transaction_replaces_an_open_file_or_puts_it_back) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    ASSERT_OK(write_text(at("file"), "old"));
    uv_file reader = open_as_we_do(at("file"));
    pfi_file_change change = {at("file"), pfi_text_of("old"), pfi_text_of("new"), NULL, false};
    pfi_transaction transaction = {.arena = &arena};
    ASSERT_OK(pfi_transaction_apply(&transaction, &change, 1));
    ck_assert(pfi_transaction_end(&transaction, _i));
    assert_rest_and_close(reader, "old");
    assert_bytes(at("file"), _i ? "new" : "old");
    assert_entries(rig.folder.path, 1);
    pfi_arena_free(&arena);
}
END_TEST

/* While a file is broken, any reload would tell of a failure. */
START_TEST(reading_a_watched_file_causes_no_reload) {
    folder_write(&rig.folder, "game/deep/a.prefab.yaml", "[");
    write_layer("other/mark.prefab.yaml", 1);
    start_load(at("game"), true);
    watch(at("other"));
    for (int layer = 2; layer < 6; layer++) {
        assert_bytes(at("game/deep/a.prefab.yaml"), "[");
        write_layer("other/mark.prefab.yaml", layer);
        POLL_UNTIL(layer_of("mark") == layer);
    }
    hear();
    ck_assert_uint_eq(HEARD(FAILED), 0);
}
END_TEST

#ifdef _WIN32
static char *with_backslashes(const char *path) {
    static char copy[PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    for (char *slash = copy; (slash = strchr(slash, '/')) != NULL;)
        *slash = '\\';
    return copy;
}

START_TEST(roots_are_told_from_names) {
    static const struct {
        const char *path;
        size_t root, folder;
    } cases[] = {{"a", 0, 0},
                 {"a\\b/c", 0, 4},
                 {"c:\\a", 3, 3},
                 {"C:a", 2, 2},
                 {"\\a", 1, 1},
                 {"\\\\host\\share", 12, 12},
                 {"//host/share/a", 13, 13},
                 {"\\\\?\\C:\\a", 7, 7},
                 {"\\\\?\\UNC\\host\\share\\a\\b", 19, 21}};
    for (size_t i = 0; i < PFI_COUNT_OF(cases); i++) {
        ck_assert_uint_eq(pfi_root_length(cases[i].path), cases[i].root);
        ck_assert_uint_eq(pfi_folder_length(cases[i].path), cases[i].folder);
    }
}
END_TEST

START_TEST(every_spelling_of_a_folder_is_loaded_watched_and_written_as_one) {
    char before[PATH_SIZE], spellings[6][PATH_SIZE], file[2 * PATH_SIZE];
    const char *whole = with_backslashes(at("game"));
    snprintf(spellings[0], PATH_SIZE, "%s\\", whole);
    snprintf(spellings[1], PATH_SIZE, "%s", whole + 2);
    snprintf(spellings[2], PATH_SIZE, "%.2sgame", whole);
    snprintf(spellings[3], PATH_SIZE, ".\\GAME\\..\\Game");
    snprintf(spellings[4], PATH_SIZE, "\\\\?\\%.900s", whole);
    snprintf(spellings[5], PATH_SIZE, "%c%s", whole[0] | 0x20, at("game") + 1);
    write_layer("game/ships/a.prefab.yaml", 1);
    ck_assert_int_eq(uv_cwd(before, &(size_t){sizeof before}), 0);
    ck_assert_int_eq(uv_chdir(rig.folder.path), 0);
    watch(spellings[_i]);
    ck_assert_int_eq(layer_of("ships/a"), 1);
    snprintf(file, sizeof file, "%.900s%snew\\deep\\b.prefab.yaml", spellings[_i], _i ? "\\" : "");
    ASSERT_OK(write_text(file, "components: {Sprite: {layer: 2}}"));
    POLL_UNTIL(layer_of("new/deep/b") == 2);
    ck_assert_int_eq(uv_chdir(before), 0);
    ASSERT_OK(pf_store_unload(rig.store, at("game")));
    ck_assert_int_eq(layer_of("ships/a"), -1);
}
END_TEST

START_TEST(an_import_takes_backslashes) {
    folder_write(&rig.folder, FOLDER "/project.godot", "");
    folder_write(&rig.folder, FOLDER "/sub/é.tscn",
                 "[gd_scene format=3]\r\n[node name=\"Root\" type=\"Node\"]\r\n");
    char source[PATH_SIZE];
    snprintf(source, sizeof source, "%s",
             with_backslashes(at(_i ? FOLDER "/sub/é.tscn" : FOLDER)));
    command_result result = RUN_COMMAND("import", source, "-o", with_backslashes(at("出/力/")));
    ck_assert_msg(result.status == 0, "%s", result.errors);
    command_free(&result);
    ASSERT_OK(pf_store_load(rig.store, at("出/力")));
    ck_assert_ptr_nonnull(pf_store_find_prefab(rig.store, _i ? "é" : "sub/é"));
}
END_TEST

START_TEST(a_name_that_windows_cannot_store_is_refused_and_leaves_nothing) {
    static const char *const names[][2] = {
        {"kept:stream", "none of"},    {"new/a?b", "none of"},      {"a\tb", "control character"},
        {"kept.", "ends with"},        {"new /a", "ends with"},     {"NUL", "device"},
        {"con.prefab.yaml", "device"}, {"new/Lpt1 .x/a", "device"}, {"CONOUT$", "device"},
        {"com².x", "device"}};
    ASSERT_OK(write_text(at("kept"), "old"));
    for (size_t i = 0; i < PFI_COUNT_OF(names); i++)
        ASSERT_FAILS(write_text(at(names[i][0]), "new"), PF_ERROR_ARGUMENT, names[i][1]);
    ASSERT_FAILS(pfi_check_storable_below("..\\a"), PF_ERROR_ARGUMENT, "none of");
    ASSERT_FAILS(pfi_check_storable_below("C:/a"), PF_ERROR_ARGUMENT, "none of");
    assert_entries(rig.folder.path, 1);
    assert_bytes(at("kept"), "old");
    ASSERT_OK(write_text(at("console/com10.nul"), "new"));
}
END_TEST

/* With `sharing` as fopen has it, the file cannot be replaced; with none, it cannot be read. */
static HANDLE hold(const char *path, DWORD sharing) {
    HANDLE file = CreateFileA(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    ck_assert(file != INVALID_HANDLE_VALUE);
    return file;
}

START_TEST(a_file_that_another_program_holds_stays_whole) {
    ASSERT_OK(write_text(at("file"), "old"));
    HANDLE held = hold(at("file"), FILE_SHARE_READ | FILE_SHARE_WRITE);
    ASSERT_FAILS(write_text(at("file"), "new"), PF_ERROR_IO, "another program has it open");
    CloseHandle(held);
    assert_bytes(at("file"), "old");
    assert_entries(rig.folder.path, 1);
}
END_TEST

/* A move would show in the time of the folder's last change. */
START_TEST(a_file_is_not_moved_aside_for_one_that_is_held) {
    ASSERT_OK(write_text(at("file"), "old"));
    ASSERT_OK(write_text(at("draft"), "new"));
    HANDLE held = hold(at("draft"), FILE_SHARE_READ);
    uv_fs_t request;
    ck_assert_int_eq(ended(&request, uv_fs_utime(NULL, &request, rig.folder.path, 1e9, 1e9, NULL)),
                     0);
    ck_assert_int_eq(pfi_try_rename(at("draft"), at("file")), UV_EBUSY);
    CloseHandle(held);
    uv_stat_t status;
    ck_assert_int_eq(pfi_ask_about(rig.folder.path, true, &status), 0);
    ck_assert_int_eq(status.st_mtim.tv_sec, 1000000000);
    assert_bytes(at("file"), "old");
}
END_TEST

static void let_go_soon(void *held) {
    uv_sleep(50);
    CloseHandle(held);
}

START_TEST(a_brief_hold_is_waited_for) {
    ASSERT_OK(write_text(at("file"), "old"));
    uv_thread_t holder;
    ck_assert_int_eq(uv_thread_create(&holder, let_go_soon, hold(at("file"), 0)), 0);
    if (_i)
        ASSERT_OK(write_text(at("file"), "new"));
    assert_bytes(at("file"), _i ? "new" : "old");
    ck_assert_int_eq(uv_thread_join(&holder), 0);
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_test(tests, paths_need_not_be_ascii);
    tcase_add_test(tests, a_listing_is_in_the_order_of_the_bytes);
    tcase_add_test(tests, line_ends_are_never_translated);
    tcase_add_test(tests, an_open_file_is_replaced_and_its_reader_keeps_the_old);
    tcase_add_loop_test(tests, a_transaction_replaces_an_open_file_or_puts_it_back, 0, 2);
    tcase_add_test(tests, reading_a_watched_file_causes_no_reload);
#ifdef _WIN32
    tcase_add_test(tests, roots_are_told_from_names);
    tcase_add_loop_test(tests, every_spelling_of_a_folder_is_loaded_watched_and_written_as_one, 0,
                        6);
    tcase_add_loop_test(tests, an_import_takes_backslashes, 0, 2);
    tcase_add_test(tests, a_name_that_windows_cannot_store_is_refused_and_leaves_nothing);
    tcase_add_test(tests, a_file_that_another_program_holds_stays_whole);
    tcase_add_test(tests, a_file_is_not_moved_aside_for_one_that_is_held);
    tcase_add_loop_test(tests, a_brief_hold_is_waited_for, 0, 2);
#endif
}
