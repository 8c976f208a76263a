/* The outline: its form, its paths, its escapes and its failures. */
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static const char types[] = "Link: {fields: {to: ref}}\n"
                            "Mood: {enum: [calm, angry]}\n"
                            "Tag: {fields: {}}\n"
                            "All:\n"
                            "  fields:\n"
                            "    flag: bool\n"
                            "    low: i64\n"
                            "    high: u64\n"
                            "    single: f32\n"
                            "    double: f64\n"
                            "    mood: Mood\n"
                            "    text: string\n"
                            "    part: component_ref\n"
                            "    handle: pointer\n"
                            "    pair: array<u8, 2>\n"
                            "    roles: map<ref, list<string>>\n"
                            "    extra: any\n";

static test_allocator counts;
static pf_store *store;
static pf_world *world;
static char *written;
static size_t written_size, written_room;

static void create_world(void) {
    counts = (test_allocator){0};
    store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&counts)});
    world = pf_world_create(store, NULL);
    written_room = (size_t)16 << 20;
    written = malloc(written_room);
    ck_assert(world && written);
}

static void destroy_world(void) {
    free(written);
    pf_world_destroy(world);
    pf_store_destroy(store);
    ck_assert_uint_eq(counts.blocks, 0);
}

static bool collect(void *user, const void *bytes, size_t size) {
    (void)user;
    if (size >= written_room - written_size)
        return false;
    memcpy(written + written_size, bytes, size);
    written_size += size;
    written[written_size] = '\0';
    return true;
}

static pf_status write_trees(const pf_object *roots, size_t count) {
    written_size = 0;
    written[0] = '\0';
    return pf_write_outline(world, roots, count, (pf_sink){collect, NULL});
}

static pf_object spawn_text(const char *yaml) {
    ASSERT_OK(LOAD_FILES(store, "a.types.yaml", types, "ship.prefab.yaml", yaml));
    pf_object root = pf_instantiate(world, "ship", NULL);
    ck_assert_msg(root.id, "%s", pf_last_error()->message);
    return root;
}

START_TEST(every_kind_of_value_is_readable) {
    pf_object root = spawn_text("components:\n"
                                "  All:\n"
                                "    flag: true\n"
                                "    low: -9223372036854775808\n"
                                "    high: 18446744073709551615\n"
                                "    single: 0.1\n"
                                "    double: 0.123456789012\n"
                                "    mood: angry\n"
                                "    text: 'say \"hi\"'\n"
                                "    part: Gun:Tag\n"
                                "    pair: [1, 2]\n"
                                "    roles: {Gun: [a, b], .: []}\n"
                                "    extra: {k: [1, 2.5, null, false, {$ref: Gun}]}\n"
                                "children: [{name: Gun, active: false, components: {Tag: }}]\n");
    ASSERT_OK(write_trees(&root, 1));
    ck_assert_str_eq(written,
                     "ship\n"
                     "  All: {flag: true, low: -9223372036854775808, high: 18446744073709551615, "
                     "single: 0.1, double: 0.123456789012, mood: angry, text: \"say \\\"hi\\\"\", "
                     "part: Gun:Tag, handle: null, pair: [1, 2], "
                     "roles: {Gun: [\"a\", \"b\"], .: []}, "
                     "extra: {\"k\": [1, 2.5, null, false, Gun]}}\n"
                     "  - Gun (inactive)\n"
                     "    Tag: {}\n");
}
END_TEST

START_TEST(references_are_short_paths_that_tell_namesakes_apart) {
    pf_object root = spawn_text("components: {Link: {to: $deep}}\n"
                                "children:\n"
                                "  - name: a/b\n"
                                "    components: {Link: {to: $twin}}\n"
                                "    children:\n"
                                "      - {id: deep, components: {Link: {to: /}}}\n"
                                "  - {name: Twin, components: {Link: {to: ..}}}\n"
                                "  - {name: Twin, id: twin, components: {Link: }}\n");
    ASSERT_OK(write_trees(&root, 1));
    ck_assert_str_eq(written, "ship\n"
                              "  Link: {to: a\\/b/[0]}\n"
                              "  - a/b\n"
                              "    Link: {to: ../Twin[2]}\n"
                              "    - [0]\n"
                              "      Link: {to: /}\n"
                              "  - Twin[1]\n"
                              "    Link: {to: ..}\n"
                              "  - Twin[2]\n"
                              "    Link: {to: null}\n");
}
END_TEST

START_TEST(a_target_outside_the_tree_is_named_until_it_dies) {
    pf_object roots[] = {spawn_text("components: {Link: }"),
                         pf_create(world, "Base", (pf_object){0})};
    ASSERT_OK(pf_field_set(world, roots[0], "Link.to", pf_ref(roots[1])));
    ASSERT_OK(write_trees(roots, 2));
    ck_assert_str_eq(written, "ship\n  Link: {to: <outside \"Base\">}\n\nBase\n");
    ASSERT_OK(pf_destroy(world, roots[1]));
    ASSERT_OK(write_trees(roots, 1));
    ck_assert_str_eq(written, "ship\n  Link: {to: null}\n");
    ASSERT_FAILS(write_trees(roots, 2), PF_ERROR_STALE, "");
    ck_assert_str_eq(written, "");
}
END_TEST

START_TEST(control_characters_are_escaped_and_letters_are_not) {
    pf_object root = pf_create(world, NULL, (pf_object){0});
    ck_assert(pf_create(world, "a\n\033[2J\x7f\xc2\x9b\\\xc2\xa9\xc3\xa9", root).id);
    ASSERT_OK(write_trees(&root, 1));
    ck_assert_str_eq(written, "(unnamed)\n  - a\\x0a\\x1b[2J\\x7f\\x9b\\\\\xc2\xa9\xc3\xa9\n");
}
END_TEST

START_TEST(a_deep_chain_has_lines_of_bounded_length) {
    const size_t depth = 20000;
    pf_object root = spawn_text("components: {Link: }");
    pf_object last = root;
    for (size_t i = 0; i < depth; i++)
        last = pf_create(world, "n", last);
    ASSERT_OK(pf_field_set(world, root, "Link.to", pf_ref(last)));
    ASSERT_OK(write_trees(&root, 1));
    ck_assert_uint_lt(written_size, depth * 100);
    ck_assert_ptr_nonnull(strstr(written, "Link: {to: .../n/n/"));
    ck_assert_ptr_nonnull(strstr(written, "- n (depth 20000)\n"));
}
END_TEST

START_TEST(bad_arguments_and_a_refusing_sink_are_errors) {
    pf_object root = pf_create(world, "a", (pf_object){0});
    pf_sink sink = {collect, NULL};
    ASSERT_FAILS(pf_write_outline(NULL, &root, 1, sink), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_write_outline(world, NULL, 1, sink), PF_ERROR_ARGUMENT, "roots");
    ASSERT_FAILS(pf_write_outline(world, &root, 1, (pf_sink){0}), PF_ERROR_ARGUMENT, "sink");
    written_room = 1;
    ASSERT_FAILS(write_trees(&root, 1), PF_ERROR_IO, "sink");
}
END_TEST

START_TEST(writing_survives_each_failed_allocation) {
    pf_object root = spawn_text("{components: {Link: {to: A}}, children: [{name: A}]}");
    size_t blocks = counts.blocks;
    for (size_t failing = 1;; failing++) {
        counts.fail_at = counts.calls + failing;
        pf_status status = write_trees(&root, 1);
        bool reached = counts.calls >= counts.fail_at;
        ck_assert_int_eq(status, reached ? PF_ERROR_MEMORY : PF_OK);
        ck_assert_uint_eq(counts.blocks, blocks);
        if (!reached)
            break;
    }
    ck_assert_str_eq(written, "ship\n  Link: {to: A}\n  - A\n");
}
END_TEST

START_TEST(a_prefabs_outline_survives_each_failed_allocation) {
    ASSERT_OK(LOAD_FILES(store, "a.types.yaml", types, "ship.prefab.yaml", "components: {Link: }",
                         "ace.prefab.yaml", "{prefab: ship, components: {Link: {to: .}}}"));
    pf_prefab *ace = pf_store_find_prefab(store, "ace");
    pf_sink sink = {collect, NULL};
    ASSERT_FAILS(pf_prefab_write_outline(NULL, sink), PF_ERROR_ARGUMENT, "prefab");
    ASSERT_FAILS(pf_prefab_write_outline(ace, (pf_sink){0}), PF_ERROR_ARGUMENT, "sink");
    pf_status status = PF_ERROR_MEMORY;
    for (size_t failing = 1; status == PF_ERROR_MEMORY; failing++) {
        counts.fail_at = counts.calls + failing;
        written_size = 0;
        status = pf_prefab_write_outline(ace, sink);
    }
    ASSERT_OK(status);
    const char *start = "ace (variant of ship)\n  Link: {to: .}\n    # to from ";
    ck_assert_msg(strstr(written, start) == written, "%s", written);
    ck_assert_ptr_nonnull(strstr(written + strlen(start), "/ace.prefab.yaml"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_world, destroy_world);
    tcase_add_test(tests, every_kind_of_value_is_readable);
    tcase_add_test(tests, references_are_short_paths_that_tell_namesakes_apart);
    tcase_add_test(tests, a_target_outside_the_tree_is_named_until_it_dies);
    tcase_add_test(tests, control_characters_are_escaped_and_letters_are_not);
    tcase_add_test(tests, a_deep_chain_has_lines_of_bounded_length);
    tcase_add_test(tests, bad_arguments_and_a_refusing_sink_are_errors);
    tcase_add_test(tests, writing_survives_each_failed_allocation);
    tcase_add_test(tests, a_prefabs_outline_survives_each_failed_allocation);
}
