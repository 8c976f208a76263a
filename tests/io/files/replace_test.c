/* Writing over files that a person may have written. */
#include "io/io.h"
#include "support/scene.h"

#include <stdio.h>

static test_folder folder;

static const char *at(const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder.path, name);
    return path;
}

static void open_folder(void) {
    folder = folder_create();
}

static void close_folder(void) {
    folder_destroy(&folder);
}

static pf_status write_text(void *text, pf_sink sink) {
    return text && sink.write(sink.user, text, strlen(text)) ? PF_OK : PF_ERROR_CANCELLED;
}

static void assert_holds(const char *name, const char *text) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_text content;
    ASSERT_OK(pfi_read_file(&arena, at(name), 1000, &content));
    ck_assert(pfi_text_is(content, text));
    pfi_arena_free(&arena);
}

START_TEST(a_prefab_or_types_file_is_replaced_only_on_request_and_is_kept) {
    const char *name = _i ? "a.types.yml" : "a.prefab.yaml";
    char first[64], second[64];
    snprintf(first, sizeof first, "%s.~1~", name);
    snprintf(second, sizeof second, "%s.~2~", name);
    const pf_file_desc replacing = {.replace = true};
    folder_write(&folder, name, "# mine");
    ASSERT_FAILS(pf_write_file(at(name), write_text, "# one", NULL), PF_ERROR_EXISTS, "`replace`");
    ck_assert_int_eq(pf_write_file(at(name), write_text, NULL, &replacing), PF_ERROR_CANCELLED);
    ck_assert(!pfi_is_file(at(first)));
    assert_holds(name, "# mine");
    ASSERT_OK(pf_write_file(at(name), write_text, "# one", &replacing));
    ASSERT_OK(pf_write_file(at(name), write_text, "{}", &replacing));
    assert_holds(first, "# mine");
    assert_holds(second, "# one");
    assert_holds(name, "{}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}
END_TEST

START_TEST(a_pack_or_a_save_replaces_its_kind_but_no_text) {
    folder_write(&folder, "notes.txt", "to do");
    ASSERT_FAILS(pf_world_save_file(scene.world, at("notes.txt"), NULL), PF_ERROR_EXISTS,
                 "person");
    ASSERT_FAILS(pf_store_write_pack_file(scene.store, at("notes.txt"), NULL), PF_ERROR_EXISTS,
                 "person");
    assert_holds("notes.txt", "to do");
    folder_write_bytes(&folder, "game.save", "\0\0\0", 3);
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(pf_world_save_file(scene.world, at("game.save"), NULL));
        ASSERT_OK(pf_store_write_pack_file(scene.store, at("game.pfpack"), NULL));
        ASSERT_OK(pf_write_file(at("log.txt"), write_text, "a program's own", NULL));
    }
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, open_folder, close_folder);
    tcase_add_loop_test(tests, a_prefab_or_types_file_is_replaced_only_on_request_and_is_kept, 0,
                        2);
    tcase_add_test(tests, a_pack_or_a_save_replaces_its_kind_but_no_text);
}
