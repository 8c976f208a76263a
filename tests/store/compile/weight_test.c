/* The limit on the bytes and the work of compiling, for one prefab and for many. */
#include "io/io.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define MEBIBYTE ((size_t)1 << 20)

static test_allocator counts;
static pf_allocator counting;
static size_t asked; /* bytes, since the last load */
static pf_store *store;
static test_folder folder;

static void *allocate(void *user, size_t size) {
    asked += size;
    return counting.allocate(user, size);
}

static void open_store(size_t limit) {
    counting = test_allocator_use(&counts);
    store =
        pf_store_create(&(pf_store_desc){.allocator = {allocate, counting.release, counting.user},
                                         .limits = {.prefab_bytes = limit}});
}

static void open_folder(void) {
    folder = folder_create();
    folder_write(&folder, "a.types.yaml",
                 "Big: {fields: {cells: 'array<u8, 100000>'}}\n"
                 "Bag: {fields: {items: list<u8>, text: string}}");
}

static void close_all(void) {
    pf_store_destroy(store);
    folder_destroy(&folder);
    ck_assert_uint_eq(counts.blocks, 0);
}

static void write_prefab(int number, const char *text) {
    char file[32];
    snprintf(file, sizeof file, "p%d.prefab.yaml", number);
    folder_write(&folder, file, text);
}

/* The prefab nests the one before it so many times. */
static void write_level(int number, int copies) {
    char text[4096] = "children:\n";
    for (size_t used = strlen(text); copies > 0; copies--)
        used += (size_t)snprintf(text + used, sizeof text - used, "- prefab: p%d\n", number - 1);
    write_prefab(number, text);
}

static void load(void) {
    ASSERT_OK(pf_store_load(store, folder.path));
    asked = 0;
}

static pf_status compile(int number) {
    char name[16];
    snprintf(name, sizeof name, "p%d", number);
    return pf_prefab_compile(pf_store_find_prefab(store, name));
}

/* What goes around 100,000 letters, or else stands alone. */
static const char *const leaves[][2] = {
    {"components: {Big: {}}", NULL},     {"components: {Bag: {items.resize: 100000}}", NULL},
    {"components: {Bag: {text: ", "}}"}, {"children: [{name: ", "}]"},
    {"children: [{id: ", "}]"},          {"children: [{renamed_from: ", "}]"},
};

START_TEST(nesting_that_comes_to_gigabytes_is_refused_before_anything_is_copied) {
    static char text[101000];
    size_t used = (size_t)snprintf(text, sizeof text, "%s", leaves[_i][0]);
    if (leaves[_i][1]) {
        memset(text + used, 'x', 100000);
        snprintf(text + used + 100000, 100, "%s", leaves[_i][1]);
    }
    write_prefab(0, text);
    for (int level = 1; level <= 5; level++)
        write_level(level, 10);
    open_store(0);
    load();
    ASSERT_FAILS(compile(5), PF_ERROR_LIMIT, "'p5' is too large");
    ck_assert_uint_lt(asked, 2 * MEBIBYTE);
    ASSERT_OK(compile(1));
}
END_TEST

START_TEST(a_chain_of_bases_counts_each_link_whatever_is_compiled_already) {
    write_prefab(0, leaves[0][0]);
    for (int link = 1; link < 30; link++) {
        char text[32];
        snprintf(text, sizeof text, "prefab: p%d", link - 1);
        write_prefab(link, text);
    }
    open_store(2 * MEBIBYTE);
    load();
    for (int link = 0; _i && link < 10; link++)
        ASSERT_OK(compile(link));
    ASSERT_FAILS(compile(29), PF_ERROR_LIMIT, "2097152 bytes");
    ASSERT_FAILS(compile(10), PF_ERROR_LIMIT, "2097152 bytes");
    ASSERT_OK(compile(9));
}
END_TEST

START_TEST(what_is_within_the_limit_takes_about_that_much_memory) {
    static const char *const small[] = {"components: {Transform: {}}", "{}",
                                        "children: [{id: a, renamed_from: [b, c]}]",
                                        "components: {Bag: {items.resize: 1000}}"};
    write_prefab(0, small[_i]);
    write_level(1, 40);
    for (int copies = 1;; copies += 1 + copies / 4) {
        write_level(2, copies);
        open_store(2 * MEBIBYTE);
        load();
        if (compile(2) != PF_OK)
            break;
        ck_assert_uint_lt(asked, 5 * MEBIBYTE);
        pf_store_destroy(store);
    }
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "prefab_bytes");
}
END_TEST

START_TEST(many_prefabs_that_are_each_within_the_limit_do_not_add_up) {
    for (int i = 0; i < 100; i++)
        write_prefab(i, "components: {Bag: {items.resize: 250000}}");
    open_store(MEBIBYTE);
    ASSERT_FAILS(pfi_load(store, folder.path, &(pfi_load_options){.compile = true}, NULL),
                 PF_ERROR_LIMIT, "for all together");
    ck_assert_uint_lt(asked, 8 * MEBIBYTE);
    load();
    pf_world *world = pf_world_create(store, NULL);
    ck_assert(pf_instantiate(world, "p0", NULL).id);
    for (int i = 0; i < 100; i++)
        ASSERT_OK(compile(i));
    ck_assert_uint_lt(counts.bytes, 4 * MEBIBYTE);
    ASSERT_OK(pf_world_merge(world));
    ck_assert(pf_instantiate(world, "p0", NULL).id && pf_instantiate(world, "p1", NULL).id);
    pf_world_destroy(world);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_folder, close_all);
    tcase_add_loop_test(tests,
                        nesting_that_comes_to_gigabytes_is_refused_before_anything_is_copied, 0,
                        (int)PFI_COUNT_OF(leaves));
    tcase_add_loop_test(tests, a_chain_of_bases_counts_each_link_whatever_is_compiled_already, 0,
                        2);
    tcase_add_loop_test(tests, what_is_within_the_limit_takes_about_that_much_memory, 0, 4);
    tcase_add_test(tests, many_prefabs_that_are_each_within_the_limit_do_not_add_up);
}
