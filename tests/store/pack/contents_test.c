/* Snapshots of a store, and prefabs that are put into one. */
#include "store/store.h"
#include "support/packs.h"
#include "support/stored.h"

#define LAYER(number) "nodes: [{components: {Sprite: {layer: " #number "}}}]"

static fixture f;

static void open_store(void) {
    fixture_open(&f);
}

static void close_store(void) {
    fixture_close(&f);
}

static pf_status put(const char *name, const char *text) {
    pfi_source *source = stored_source(f.store, "put", text);
    pf_status status =
        source ? pfi_store_put(f.store, pfi_text_of(name), source, NULL) : PF_ERROR_MEMORY;
    pfi_source_release(source);
    return status;
}

/* As "name=alias name". */
static void assert_holds(bool patch, const char *expected) {
    pfi_contents contents;
    ASSERT_OK((patch ? pfi_contents_take_patch : pfi_contents_take)(f.store, &contents));
    text_buffer names = {0};
    buffer_add(&names, "");
    for (size_t i = 0; i < contents.count; i++) {
        buffer_add(&names, i ? " " : "");
        buffer_add(&names, contents.prefabs[i].name.data);
        for (size_t alias = 0; alias < contents.prefabs[i].alias_count; alias++) {
            buffer_add(&names, "=");
            buffer_add(&names, contents.prefabs[i].aliases[alias].data);
        }
    }
    ck_assert_str_eq(names.text, expected);
    free(names.text);
    pfi_contents_free(&contents);
}

START_TEST(a_snapshot_is_sorted_and_has_the_aliases_that_work) {
    assert_holds(false, "");
    ASSERT_OK(COMMIT_LAYER(f.store, "low", NULL, "c=x=y=b", "{}", "a=w", "{}"));
    ASSERT_OK(COMMIT_LAYER(f.store, "high", NULL, "b=y", "{}", "a=v", "{}"));
    assert_holds(false, "a=v=w b=y c=x");
    assert_holds(true, "a=v b=y");
    ASSERT_OK(put("d", "{aliases: [u]}"));
    assert_holds(true, "a=v b=y d=u");
}
END_TEST

START_TEST(a_snapshot_and_a_source_outlast_their_layer) {
    ASSERT_OK(COMMIT_LAYER(f.store, "layer", "[{name: Old}]", "a", "{}"));
    pf_prefab *prefab = pf_store_find_prefab(f.store, "a");
    pfi_source *source = pfi_prefab_source(prefab);
    pfi_contents contents;
    ASSERT_OK(pfi_contents_take(f.store, &contents));
    ASSERT_OK(COMMIT_LAYER(f.store, "layer", NULL, "b", "{}"));
    ck_assert_str_eq(contents.prefabs[0].name.data, "a");
    ck_assert_ptr_eq(contents.prefabs[0].source, source);
    ck_assert_ptr_nonnull(pfi_schema_find(contents.schema, pfi_text_of("Old")));
    pfi_contents_free(&contents);
    ck_assert_str_eq(source->file, "a");
    pfi_source_release(source);
    ck_assert_ptr_null(pfi_prefab_source(prefab));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "no longer loaded");
}
END_TEST

START_TEST(what_is_put_stays_until_a_load_brings_a_new_version) {
    ASSERT_OK(COMMIT_LAYER(f.store, "low", "[{name: Kept}]", "a", "{" LAYER(1) "}"));
    ASSERT_OK(put("a", "{aliases: [first], " LAYER(2) "}"));
    ASSERT_OK(put("b", "{aliases: [second], " LAYER(3) "}"));
    ASSERT_OK(COMMIT_LAYER(f.store, "low", "[{name: Kept}]", "a", "{" LAYER(1) "}"));
    ASSERT_OK(COMMIT_LAYER(f.store, "", NULL, NULL));
    ck_assert_int_eq((int)spawned_number(&f, "first", "Sprite.layer"), 2);
    ASSERT_OK(put("a", "{" LAYER(5) "}"));
    ck_assert_int_eq((int)spawned_number(&f, "a", "Sprite.layer"), 5);
    ASSERT_FAILS(put("c", "{aliases: [second]}"), PF_ERROR_EXISTS, "'second'");
    ASSERT_FAILS(put("c", "{aliases: [1]}"), PF_ERROR_FORMAT, "an alias");
    assert_holds(false, "a b=second");
    ck_assert(pf_store_find_type(f.store, "Kept"));
    ASSERT_OK(COMMIT_LAYER(f.store, "low", NULL, "a", "{" LAYER(4) "}"));
    ck_assert_int_eq((int)spawned_number(&f, "a", "Sprite.layer"), 4);
    load_and_free(f.store, PACK_FILES("b.prefab.yaml", ""));
    assert_holds(false, "a b");
}
END_TEST

START_TEST(only_a_name_that_a_file_could_have_is_put) {
    const char *const bad[] = {"",   "/a",   "a/",   "a//b", ".",     "a/../b", "a/.b",
                               "~$", "a~/b", "a\\b", "a\tb", "a\x7F", "\xC3"};
    for (size_t i = 0; i < PFI_COUNT_OF(bad); i++)
        ASSERT_FAILS(put(bad[i], "{}"), PF_ERROR_ARGUMENT, "cannot name a prefab");
    ASSERT_OK(put("x y/корабль.v2~", "{}"));
    assert_holds(false, "x y/корабль.v2~");
}
END_TEST

START_TEST(a_put_survives_the_failure_of_any_allocation) {
    ASSERT_OK(put("c", "{aliases: [x]}"));
    ASSERT_OK(COMMIT_LAYER(f.store, "layer", NULL, "b", "{}"));
    size_t attempt = 0;
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        assert_holds(false, "b c=x");
        f.memory.fail_at = f.memory.calls + ++attempt;
        status = put("a", "{aliases: [y]}");
        ck_assert_int_eq(status, f.memory.calls >= f.memory.fail_at ? PF_ERROR_MEMORY : PF_OK);
        f.memory.fail_at = 0;
    }
    assert_holds(false, "a=y b c=x");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_snapshot_is_sorted_and_has_the_aliases_that_work);
    tcase_add_test(tests, a_snapshot_and_a_source_outlast_their_layer);
    tcase_add_test(tests, what_is_put_stays_until_a_load_brings_a_new_version);
    tcase_add_test(tests, only_a_name_that_a_file_could_have_is_put);
    tcase_add_test(tests, a_put_survives_the_failure_of_any_allocation);
}
