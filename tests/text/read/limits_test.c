/* The limits on a file's size and on what aliases and resizes add, and what a refusal costs. */
#include "text/fixture.h"

#include <unistd.h>

static pf_allocator counting;
static size_t most_bytes;

static void *allocate_and_watch(void *user, size_t size) {
    void *block = counting.allocate(user, size);
    size_t held = ((const test_allocator *)user)->bytes;
    most_bytes = held > most_bytes ? held : most_bytes;
    return block;
}

static void open_watched(fixture *f) {
    *f = (fixture){0};
    counting = test_allocator_use(&f->memory);
    most_bytes = 0;
    f->store = pf_store_create(
        &(pf_store_desc){.allocator = {allocate_and_watch, counting.release, counting.user}});
}

START_TEST(a_file_over_the_default_size_is_refused_unread) {
    fixture f;
    open_watched(&f);
    test_folder folder = folder_create();
    const char *name = _i ? "a.types.yaml" : "a.prefab.yaml";
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder.path, name);
    folder_write(&folder, name, "");
    ck_assert_int_eq(truncate(path, (256 << 20) + 1), 0);
    ASSERT_FAILS(pf_store_load(f.store, folder.path), PF_ERROR_LIMIT,
                 "268435457 bytes, is over the limit of 268435456");
    ck_assert_str_eq(pf_last_error()->file, path);
    ck_assert_uint_lt(most_bytes, 1 << 20);
    folder_destroy(&folder);
    fixture_close(&f);
}
END_TEST

static const char *const huge_resizes[] = {"components:\n  Collider: {points.resize: 1000000000}",
                                           "components:\n  Void: {all.resize: 100000}"};

START_TEST(a_huge_resize_is_refused_before_it_takes_memory) {
    fixture f;
    open_watched(&f);
    ASSERT_OK(LOAD_FILES(f.store, "a.prefab.yaml", huge_resizes[_i], "a.types.yaml",
                         "Empty:\nVoid: {fields: {all: 'list<array<Empty, 60000>>'}}"));
    ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(f.store, "a")), PF_ERROR_LIMIT,
                 SIZE_MAX > UINT32_MAX ? "(prefab_bytes)" : "too many elements");
    ck_assert_int_eq(pf_last_error()->line, 2);
    ck_assert_uint_lt(most_bytes, 1 << 20);
    fixture_close(&f);
}
END_TEST

/* The first level, and what goes around the ten aliases of each of the others. */
static const char *const laughs[][3] = {
    {"lol", "[", "]"},
    {"[]", "[", "]"},
    {"{name: lol}", "{children: [", "]}"},
    {"{a: 1, b: 2, c: 3}", "{<<: [", "]}"},
};

START_TEST(a_billion_laughs_are_refused_before_they_take_memory) {
    text_buffer yaml = {0};
    char word[64];
    buffer_add(&yaml, "children:\n- &a0 ");
    buffer_add(&yaml, laughs[_i][0]);
    for (int level = 1; level < 10; level++) {
        snprintf(word, sizeof word, "\n- &a%d %s", level, laughs[_i][1]);
        buffer_add(&yaml, word);
        snprintf(word, sizeof word, "*a%d, ", level - 1);
        for (int i = 0; i < 10; i++)
            buffer_add(&yaml, word);
        buffer_add(&yaml, laughs[_i][2]);
    }
    fixture f;
    open_watched(&f);
    ASSERT_FAILS(LOAD_FILES(f.store, "p.prefab.yaml", yaml.text), PF_ERROR_LIMIT,
                 "aliases expand to more than the limit of 4000000 values");
    ck_assert_int_gt(pf_last_error()->line, 6);
    ck_assert_uint_lt(most_bytes, 1 << 20);
    free(yaml.text);
    fixture_close(&f);
}
END_TEST

/* Each alias adds much: a long text, or the many pairs of a mapping that is merged. */
START_TEST(one_level_of_large_aliases_is_refused_in_bounded_memory) {
    text_buffer yaml = {0};
    buffer_add(&yaml, _i ? "- &a {" : "- &a ");
    for (int i = 0; i < 1000; i++) {
        char pair[64];
        snprintf(pair, sizeof pair, _i ? "key%d: 1, " : "%031d ", i);
        buffer_add(&yaml, pair);
    }
    buffer_add(&yaml, _i ? "}\n- {<<: [" : "\n- [");
    for (int i = 0; i < 1990; i++)
        buffer_add(&yaml, "*a, ");
    buffer_add(&yaml, _i ? "]}\n" : "]\n");
    for (int i = 0; i < 20; i++)
        buffer_add(&yaml, "- *a\n");
    fixture f;
    open_watched(&f);
    ASSERT_FAILS(LOAD_FILES(f.store, "p.prefab.yaml", yaml.text), PF_ERROR_LIMIT,
                 "aliases expand");
    ck_assert_uint_lt(most_bytes, 50 << 20);
    free(yaml.text);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_file_over_the_default_size_is_refused_unread, 0, 2);
    tcase_add_loop_test(tests, a_huge_resize_is_refused_before_it_takes_memory, 0, 2);
    tcase_add_loop_test(tests, a_billion_laughs_are_refused_before_they_take_memory, 0,
                        sizeof laughs / sizeof *laughs);
    tcase_add_loop_test(tests, one_level_of_large_aliases_is_refused_in_bounded_memory, 0, 2);
}
