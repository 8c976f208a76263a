/* unpack: what it writes, and what it leaves alone. */
#include "io/io.h"
#include "store/store.h"
#include "support/command.h"
#include "support/stored.h"
#include "text/fixture.h"

#define PATH_SIZE 1024
#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)

static test_folder folder;

static void create_folder(void) {
    folder = folder_create();
    folder_write(&folder, "prefabs/a.prefab.yaml", "{name: A}");
    folder_write(&folder, "prefabs/my ships/корабль.prefab.yml", "{prefab: a}");
}

static void destroy_folder(void) {
    folder_destroy(&folder);
}

static const char *path_of(const char *name) {
    static char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder.path, name);
    return path;
}

static text_buffer read_file(const char *name) {
    text_buffer content = {0};
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_text bytes;
    ASSERT_OK(pfi_read_file(&arena, path_of(name), SIZE_MAX, &bytes));
    buffer_write(&content, bytes.data, bytes.length);
    pfi_arena_free(&arena);
    return content;
}

static void assert_file(const char *name, const char *expected) {
    text_buffer content = read_file(name);
    ck_assert_str_eq(content.text, expected);
    free(content.text);
}

static void assert_no_file(const char *name) {
    ck_assert_msg(pfi_path_kind_of(path_of(name)) == PFI_PATH_ABSENT, "'%s' exists", name);
}

/* With no `words`, it prints no problem. */
static void assert_ends(command_result result, int status, const char *words) {
    if (words)
        ASSERT_CONTAINS(result.errors, words);
    else
        ck_assert_str_eq(result.errors, "");
    ck_assert_int_eq(result.status, status);
    command_free(&result);
}

/* By hand, as the library would not write every such pack. */
static void save_pack(const char *name, const char *document) {
    fixture f;
    fixture_open(&f);
    pfi_source *source = stored_source(f.store, name, document);
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    pfi_writer out;
    pfi_writer_init(&out, source->allocator);
    pfi_container_write_start(&out, &PFI_PACK_FORMAT);
    pfi_write_raw(&out, "\xA5types\xC4\x01\x90\xA5index\x91\x94", 17);
    pfi_write_text(&out, pfi_text_of(name));
    msgpack_pack_uint64(&out.packer, source->size);
    msgpack_pack_uint32(&out.packer, pfi_checksum(&tables, source->bytes, source->size));
    msgpack_pack_array(&out.packer, 0);
    pfi_container_write_checksum(&out, &tables);
    pfi_write_raw(&out, "\xA7prefabs\x91", 9);
    msgpack_pack_bin(&out.packer, source->size);
    pfi_write_raw(&out, source->bytes, source->size);
    folder_write_bytes(&folder, "made.pfpack", out.bytes.items, out.bytes.count);
    pfi_writer_free(&out);
    pfi_source_release(source);
    fixture_close(&f);
}

START_TEST(pack_unpack_and_pack_give_the_same_bytes) {
    assert_ends(RUN_COMMAND("pack", "-o", path_of("first.pfpack")), 0, NULL);
    assert_ends(RUN("unpack", "--store", "first.pfpack", "-o", "new/out"), 0, NULL);
    assert_ends(RUN("pack", "--store", "new/out", "-o", "second.pfpack"), 0, NULL);
    text_buffer first = read_file("first.pfpack"), second = read_file("second.pfpack");
    ck_assert_uint_eq(first.length, second.length);
    ck_assert_mem_eq(first.text, second.text, first.length);
    free(first.text);
    free(second.text);
}
END_TEST

START_TEST(a_different_file_is_replaced_only_by_force) {
    folder_write(&folder, "out/my ships/корабль.prefab.yaml", "prefab: a\n# mine\n");
    assert_ends(RUN("unpack", "-o", "out"), 1, "корабль.prefab.yaml' exists and is different");
    assert_file("out/my ships/корабль.prefab.yaml", "prefab: a\n# mine\n");
    assert_no_file("out/a.prefab.yaml");

    assert_ends(RUN("unpack", "-o", "out", "--force"), 0, NULL);
    assert_file("out/my ships/корабль.prefab.yaml", "prefab: a\n");
    assert_file("out/my ships/корабль.prefab.yaml.~1~", "prefab: a\n# mine\n");
    assert_file("out/a.prefab.yaml", "name: A\n");
    assert_no_file("out/store.types.yaml");
    assert_ends(RUN("unpack", "-o", "out/"), 0, NULL);
}
END_TEST

static const char *const bad_names[] = {"../up", "x/../../up", "/up",     "x//y",
                                        "x/",    ".hidden",    "old~/up", "~$up"};

START_TEST(a_name_that_no_file_in_the_folder_can_have_is_refused) {
    char name[PATH_SIZE];
    snprintf(name, sizeof name, "%s%s", bad_names[_i][0] == '/' ? strchr(folder.path, '/') : "",
             bad_names[_i]);
    save_pack(name, "{}");
    assert_ends(RUN("unpack", "--store", "made.pfpack", "-o", "out", "--force"), 1,
                "cannot name a prefab");
    assert_no_file("up.prefab.yaml");
    assert_no_file("out");
}
END_TEST

START_TEST(a_link_in_the_folder_is_not_written_through) {
    folder_write(&folder, "outside/kept", "kept");
    folder_write(&folder, "out/notes", "");
    ck_assert_int_eq(
        _i ? uv_fs_symlink(NULL, &(uv_fs_t){0}, "../outside", path_of("out/my ships"), 0, NULL)
           : uv_fs_symlink(NULL, &(uv_fs_t){0}, "../outside/kept", path_of("out/a.prefab.yaml"), 0,
                           NULL),
        0);
    assert_ends(RUN("unpack", "-o", "out", "--force"), 1, "is a link");
    assert_file("outside/kept", "kept");
    assert_no_file("outside/корабль.prefab.yaml");
}
END_TEST

START_TEST(values_of_a_lost_type_are_written_with_a_warning) {
    save_pack("p", "{nodes: [{components: {Gone: {a: 1}}}]}");
    assert_ends(RUN("unpack", "--store", "made.pfpack", "-o", "out"), 0,
                "out/p.prefab.yaml:2:3: warning: the folder is written, but does not load");
    assert_file("out/p.prefab.yaml", "components:\n  Gone: {a: 1}\n");
}
END_TEST

START_TEST(the_output_must_be_a_folder) {
    folder_write(&folder, "file", "");
    folder_write(&folder, "out/my ships", "");
    assert_ends(RUN("unpack"), 2, "-o DIR");
    assert_ends(RUN("unpack", "-o", ""), 2, "-o DIR");
    assert_ends(RUN("unpack", "-o", "file"), 1, "'file' is in the way");
    assert_ends(RUN("unpack", "-o", "out", "--force"), 1, "'out/my ships' is in the way");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_test(tests, pack_unpack_and_pack_give_the_same_bytes);
    tcase_add_test(tests, a_different_file_is_replaced_only_by_force);
    tcase_add_loop_test(tests, a_name_that_no_file_in_the_folder_can_have_is_refused, 0,
                        PFI_COUNT_OF(bad_names));
    tcase_add_loop_test(tests, a_link_in_the_folder_is_not_written_through, 0, 2);
    tcase_add_test(tests, values_of_a_lost_type_are_written_with_a_warning);
    tcase_add_test(tests, the_output_must_be_a_folder);
}
