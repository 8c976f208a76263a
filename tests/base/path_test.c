/* The syntax of paths, and walking them through a small tree. */
#include "base/base.h"
#include "support/suite.h"

enum {
    ROOT = 1,
    LEFT,
    BARREL,
    TWIN,
    OTHER_TWIN,
    ODD,
    DOTS,
    UNNAMED,
    OBJECT_LIMIT
};

static const struct {
    uint64_t parent;
    const char *name;
} objects[OBJECT_LIMIT] = {
    [ROOT] = {0, "Ship"},    [LEFT] = {ROOT, "Left"},       [BARREL] = {LEFT, "Barrel"},
    [TWIN] = {ROOT, "Twin"}, [OTHER_TWIN] = {ROOT, "Twin"}, [ODD] = {ROOT, "$a/b:c=\\"},
    [DOTS] = {ROOT, ".."},   [UNNAMED] = {ROOT, ""},
};

static uint64_t child_after(uint64_t parent, uint64_t after) {
    for (uint64_t object = after + 1; object < OBJECT_LIMIT; object++)
        if (objects[object].parent == parent)
            return object;
    return 0;
}

static uint64_t parent_of(const void *context, uint64_t object) {
    (void)context;
    return objects[object].parent;
}

static uint64_t first_child(const void *context, uint64_t object) {
    (void)context;
    return child_after(object, object);
}

static uint64_t next_sibling(const void *context, uint64_t object) {
    return child_after(parent_of(context, object), object);
}

static pfi_text name_of(const void *context, uint64_t object) {
    (void)context;
    return pfi_text_of(objects[object].name);
}

static uint64_t root_of(const void *context, uint64_t object) {
    while (parent_of(context, object))
        object = parent_of(context, object);
    return object;
}

/* The file has the id "left", and the instance there has "gun". */
static uint64_t by_id(const void *context, uint64_t object, pfi_text id, bool leading) {
    (void)context;
    if (leading)
        return pfi_text_is(id, "left") ? LEFT : 0;
    return object == LEFT && pfi_text_is(id, "gun") ? BARREL : 0;
}

static const pfi_tree tree = {NULL,    parent_of, first_child, next_sibling,
                              name_of, root_of,   by_id,       NULL};

static uint64_t walk(uint64_t from, const char *path) {
    uint64_t found = 0;
    ASSERT_OK(pfi_path_walk(&tree, from, pfi_text_of(path), &found));
    return found;
}

static void assert_refused(const char *path, pf_status status, const char *words) {
    uint64_t found = 99;
    ASSERT_FAILS(pfi_path_walk(&tree, ROOT, pfi_text_of(path), &found), status, words);
    ck_assert_uint_eq(found, 99);
}

START_TEST(segments_are_names_dots_and_ids) {
    ck_assert_uint_eq(walk(LEFT, "."), LEFT);
    ck_assert_uint_eq(walk(ROOT, "Left/Barrel"), BARREL);
    ck_assert_uint_eq(walk(BARREL, "../.././Left"), LEFT);
    ck_assert_uint_eq(walk(BARREL, "/"), ROOT);
    ck_assert_uint_eq(walk(BARREL, "/Left"), LEFT);
    ck_assert_uint_eq(walk(TWIN, "$left/$gun"), BARREL);
    ck_assert_uint_eq(walk(ROOT, "\\$a\\/b\\:c\\=\\\\"), ODD);
    ck_assert_uint_eq(walk(ROOT, "\\.\\."), DOTS);
}
END_TEST

START_TEST(a_path_that_leads_nowhere_says_why) {
    assert_refused("Left/Barel", PF_ERROR_NOT_FOUND, "'Barel'; did you mean 'Barrel'?");
    assert_refused("Twin", PF_ERROR_AMBIGUOUS, "2 children are named 'Twin'");
    assert_refused("..", PF_ERROR_NOT_FOUND, "no parent");
    assert_refused("$gun", PF_ERROR_NOT_FOUND, "id 'gun'");
    assert_refused("Left/$left", PF_ERROR_NOT_FOUND, "id 'left'");
}
END_TEST

START_TEST(bad_syntax_is_reported_before_a_missing_child) {
    assert_refused("", PF_ERROR_FORMAT, "empty");
    assert_refused("//", PF_ERROR_FORMAT, "empty segment");
    assert_refused("Left/", PF_ERROR_FORMAT, "empty segment");
    assert_refused("Missing//Barrel", PF_ERROR_FORMAT, "empty segment");
    assert_refused("Left/$", PF_ERROR_FORMAT, "no id");
    assert_refused("Left\\", PF_ERROR_FORMAT, "backslash");
    assert_refused("Left\\Barrel", PF_ERROR_FORMAT, "backslash");
}
END_TEST

static size_t always_barrel(const void *context, uint64_t object, pfi_text escaped,
                            uint64_t *first) {
    (void)context, (void)object, (void)escaped;
    *first = BARREL;
    return 1;
}

START_TEST(an_index_of_names_replaces_the_scan) {
    pfi_tree indexed = tree;
    indexed.by_name = always_barrel;
    uint64_t found = 0;
    ASSERT_OK(pfi_path_walk(&indexed, ROOT, pfi_text_of("Left"), &found));
    ck_assert_uint_eq(found, BARREL);
}
END_TEST

START_TEST(any_name_survives_escaping_and_splitting) {
    uint64_t seed = 3;
    for (int round = 0; round < 1000; round++) {
        char name[8], path[20], back[20];
        pfi_text plain = {name, random_below(&seed, sizeof name)}, head;
        for (size_t i = 0; i < sizeof name; i++)
            name[i] = "/:.$=\\ab"[random_below(&seed, 8)];
        size_t length = pfi_path_escape(plain, path);
        memcpy(path + length, ".z", 2);
        pfi_text rest = {path, length + 2};
        ck_assert(pfi_path_split(&rest, '.', &head) && head.length == length);
        ck_assert(pfi_path_matches(head, plain));
        ck_assert(!pfi_path_matches(head, (pfi_text){name, plain.length + 1}));
        ck_assert(pfi_text_equal((pfi_text){back, pfi_path_unescape(head, back)}, plain));
        ck_assert(!pfi_path_split(&rest, '.', &head) && pfi_text_is(head, "z") &&
                  rest.length == 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, segments_are_names_dots_and_ids);
    tcase_add_test(tests, a_path_that_leads_nowhere_says_why);
    tcase_add_test(tests, bad_syntax_is_reported_before_a_missing_child);
    tcase_add_test(tests, an_index_of_names_replaces_the_scan);
    tcase_add_test(tests, any_name_survives_escaping_and_splitting);
}
