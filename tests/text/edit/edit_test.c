/* An edit changes what it is asked to, and leaves the rest of the text as it was. */
#include "support/suite.h"

#include "text/edit/edit.h"

#include <stdio.h>

static pf_allocator heap;
static pfi_edit edit;

static pfi_yaml *open_bytes(pfi_text text) {
    heap = pfi_allocator_or_default((pf_allocator){0});
    ASSERT_OK(pfi_edit_open(&edit, &heap, (pfi_text_file){"test.yaml", text}));
    return edit.root;
}

static pfi_yaml *open_text(const char *text) {
    return open_bytes(pfi_text_of(text));
}

static void expect_bytes(pfi_text expected) {
    pfi_text text;
    ASSERT_OK(pfi_edit_finish(&edit, &text));
    ck_assert_msg(pfi_text_equal(text, expected), "got\n%.*s\nfor\n%s", (int)text.length,
                  text.data, expected.data);
    pfi_edit_close(&edit);
}

static void expect(const char *expected) {
    expect_bytes(pfi_text_of(expected));
}

static pfi_yaml *parsed(const char *text) {
    return pfi_edit_copy(&edit,
                         pfi_yaml_parse(&edit.document.arena,
                                        (pfi_text_file){"", pfi_text_of(text)}, &(pfi_faults){0}));
}

/* A file, all that it should come to say, and the text that results. */
static const char *const replacements[][3] = {
    {"a:   1  # one\nb: 2\n", "{a: 5, b: 2}", "a:   5  # one\nb: 2\n"},
    {"a: 'x'\nb: \"y\"\nc: z", "{a: it's, b: w, c: '1'}", "a: 'it''s'\nb: \"w\"\nc: \"1\""},
    {"a: [1.0,  0x2, 3.50]\n", "a: [1, 2, 4]", "a: [1.0,  0x2, 4]\n"},
    {"# top\na: 1 # one\n\n# two\nb: 2\nc: 3\n", "{a: 1, c: 3}",
     "# top\na: 1 # one\n\n# two\nc: 3\n"},
    {"- a: 1\n  b: 2\n", "[{b: 2}]", "- b: 2\n"},
    {"a:\r\n    b: 1 # c\r\n# end\r\n", "a: {b: 1, c: [2]}",
     "a:\r\n    b: 1 # c\r\n    c: [2]\r\n# end\r\n"},
    {"a: # why\n  - 1\nb:\n", "{a: [], b: {c: 1}}", "a: [] # why\nb: {c: 1}\n"},
    {"{ a: 1, b, c: 3 }", "{b: 2, c: 3, d: 'x,y'}", "{ b: 2, c: 3, d: \"x,y\" }"},
    {"[\n  1, # one\n  2 # two\n]\n", "[1, 2, 3]", "[\n  1, # one\n  2, # two\n  3\n]\n"},
    {"{\n  \"a\": 1\n}\n", "{a: x, 2: [y, .inf]}",
     "{\n  \"a\": \"x\",\n  \"2\": [\"y\", Infinity]\n}\n"},
    {"\xEF\xBB\xBF\xC3\xA9: \xC3\xA8\nb: 1\n", "{\xC3\xA9: \xC3\xA8, b: 2}",
     "\xEF\xBB\xBF\xC3\xA9: \xC3\xA8\nb: 2\n"},
    {"a: \"\\ud83d\\ude00\" # c\n", "a: x", "a: \"x\" # c\n"},
    {"# nothing yet", "a: 1", "# nothing yet\na: 1\n"},
    {"a: |\n  text\n\nb: 1\n", "{a: \"text\\n\", c: 2, b: 1}", "a: |\n  text\nc: 2\n\nb: 1\n"},
    {"a: &x 1\nb: *x\n", "{a: 2, b: 1}", "a: &x 2\nb: 1\n"},
    {"a: &x 1\nb: *x\n", "{a: 2, b: 2}", "a: &x 2\nb: *x\n"},
    {"a: &x [1]\nb: *x\nc: *x\n", "{a: [1], b: [2], c: [1]}", "a: &x [1]\nb: [2]\nc: *x\n"},
    {"a: &x [1]\nb: *x\n", "{b: [1]}", "b: [1]\n"},
    {"a: &x {p: 1, q: 2}\nb:\n  <<: *x\n", "{a: {p: 3, q: 2}, b: {p: 1, q: 2}}",
     "a: &x {p: 3, q: 2}\nb:\n  <<: *x\n  p: 1\n"},
    {"a: &x {p: 1, q: 2}\nb:\n  <<: *x\n", "{a: {p: 1, q: 2}, b: {q: 2}}",
     "a: &x {p: 1, q: 2}\nb:\n  q: 2\n"},
};

START_TEST(only_what_differs_is_rewritten) {
    pfi_yaml *root = open_text(replacements[_i][0]);
    pfi_edit_replace(&edit, root, parsed(replacements[_i][1]));
    expect(replacements[_i][2]);
}
END_TEST

START_TEST(a_key_is_renamed_in_place) {
    pfi_yaml *root = open_text("a: 1\n'b':  2 # two\n");
    ck_assert(pfi_text_is(pfi_edit_span(&edit, pfi_yaml_key(root, 1)), "'b'"));
    ck_assert_int_eq(pfi_yaml_value(root, 1)->column, 7);
    pfi_edit_set_text(&edit, pfi_yaml_key(root, 1), pfi_text_of("c"));
    pfi_edit_make_list(&edit, pfi_yaml_value(root, 0));
    expect("a: [1]\n'c':  2 # two\n");
}
END_TEST

START_TEST(an_item_moves_with_its_comments) {
    pfi_yaml *list = open_text("- name: a\n# about b\n- name: b # bee\n  size: 1\n");
    pfi_yaml *moved = list->items[1], *inner = pfi_edit_collection(&edit, PFI_YAML_SEQUENCE, true);
    pfi_edit_remove(&edit, list, 1);
    pfi_edit_insert(&edit, pfi_edit_set(&edit, list->items[0], pfi_text_of("children"), inner), 0,
                    NULL, moved);
    expect("- name: a\n  children:\n    # about b\n    - name: b # bee\n      size: 1\n");
}
END_TEST

START_TEST(utf16_stays_utf16) {
    static const char little[] = "\xFF\xFE"
                                 "a\0:\0 \0"
                                 "1\0",
                      little_after[] = "\xFF\xFE"
                                       "a\0:\0 \0\x3D\xD8\x00\xDE";
    static const char big[] = "\0a\0:\0 \0"
                              "1",
                      big_after[] = "\0a\0:\0 \xD8\x3D\xDE\x00";
    pfi_yaml *root =
        open_bytes(_i ? (pfi_text){big, sizeof big - 1} : (pfi_text){little, sizeof little - 1});
    pfi_edit_set_text(&edit, pfi_yaml_value(root, 0), pfi_text_of("\xF0\x9F\x98\x80"));
    expect_bytes(_i ? (pfi_text){big_after, sizeof big_after - 1}
                    : (pfi_text){little_after, sizeof little_after - 1});
}
END_TEST

START_TEST(a_duplicate_key_is_refused) {
    pfi_yaml *root = open_text("a: 1\nb: 2\n");
    pfi_edit_set_text(&edit, pfi_yaml_key(root, 1), pfi_text_of("a"));
    ASSERT_FAILS(pfi_edit_finish(&edit, &(pfi_text){0}), PF_ERROR_FORMAT, "cannot be written");
    pfi_edit_close(&edit);
}
END_TEST

static const char *const documents[] = {
    "# head\n---\nname: Turret   # trailing\ncomponents:\n    # above\n    Transform: {position: "
    "[0, 1.0, 2], scale: [ 1,1,1 ]}\n\n    Tag:\n"
    "    Text:\n        body: |\n          two\n          lines\n\n        more: >-\n          "
    "folded\n          text\n"
    "children:\n- name: 'A'\n  list:\n    - 1\n    -\n    - - x\n      - y   # why\n\n# "
    "between\n-   name: \"B\"\n    plain: two\n      lines\n# foot\n",
    "base: &base\r\n  a: &one 1\r\n  b: &list [x, *one]\r\nother: &other {c: 3}\r\nuses:\r\n  - "
    "*base\r\n  - <<: *base # merged\r\n    a: 2\r\n"
    "  - {z: 0, <<: [*base, *other]}\r\n  - &item\r\n    k: *list\r\n  - *item\r\ntagged: !!str "
    "5\r\n? long\r\n: value\r\n? alone\r\nlast: |+\r\n  kept\r\n\r\n",
    "{\n  \"name\": \"x\",\n  \"list\": [1, 2.5, {\"a\":null}, []],\n  \"map\": {\n    "
    "\"\\u00e9\": true,\n    \"e\": {}\n  }\n}",
    "flow: [ # open\n  a, # first\n  # above\n  {b, c: , d: [e: f]},\n  'g' , h,\n]\nempty: "
    "{}\nnone: &none\nagain: *none\ntext: |\n  no end",
};

static pfi_yaml *random_value(uint64_t *seed) {
    static const char *const values[] = {"7",
                                         "x",
                                         "'a: b'",
                                         "'a,b'",
                                         "''",
                                         "\"two\\nlines\"",
                                         "true",
                                         "[]",
                                         "{}",
                                         "[1, [2]]",
                                         "{k: v, e: }",
                                         "'#'",
                                         ("[{name: a rather long name that takes room, other: and "
                                          "more words to pass the width}, 2]")};
    return parsed(values[random_below(seed, PFI_COUNT_OF(values))]);
}

static pfi_yaml *random_node(uint64_t *seed, pfi_yaml *node) {
    while (node->count > 0 && random_below(seed, 4) > 0) {
        size_t index = random_below(seed, node->count);
        node = node->kind == PFI_YAML_MAPPING ? pfi_yaml_value(node, index) : node->items[index];
    }
    return node;
}

static void edit_at_random(uint64_t *seed, int step) {
    char name[16];
    snprintf(name, sizeof name, "key%d", step);
    pfi_yaml *node = random_node(seed, edit.root);
    bool mapping = node->kind == PFI_YAML_MAPPING;
    uint32_t index = random_below(seed, node->count + 1), choice = random_below(seed, 5);
    if (node->kind == PFI_YAML_SCALAR || (choice == 0 && node != edit.root)) {
        pfi_edit_replace(&edit, node, random_value(seed));
    } else if (choice <= 1 || index == node->count) {
        pfi_edit_insert(&edit, node, index,
                        mapping ? pfi_edit_text(&edit, pfi_text_of(name)) : NULL,
                        random_value(seed));
    } else if (choice == 2 && mapping) {
        pfi_edit_set_text(&edit, pfi_yaml_key(node, index), pfi_text_of(name));
    } else {
        pfi_yaml *key = mapping ? pfi_yaml_key(node, index) : NULL;
        pfi_yaml *value = mapping ? pfi_yaml_value(node, index) : node->items[index];
        pfi_edit_remove(&edit, node, index);
        pfi_yaml *to = choice == 3 ? node : random_node(seed, edit.root);
        if (to->kind == node->kind && (!key || pfi_edit_index(to, key->text) == SIZE_MAX))
            pfi_edit_insert(&edit, to, random_below(seed, to->count + 1), key, value);
    }
}

START_TEST(an_edit_that_is_undone_leaves_every_byte) {
    pfi_yaml *root = open_text(documents[_i]);
    pfi_edit_set(&edit, root, pfi_text_of("passing"), pfi_edit_word(&edit, "1"));
    pfi_edit_remove(&edit, root, root->count - 1);
    expect(documents[_i]);
}
END_TEST

START_TEST(random_edits_read_back_as_the_tree) {
    for (uint64_t round = 1; round <= 1000; round++) {
        uint64_t seed = round;
        open_text(documents[_i]);
        for (int step = 0; step <= (int)(round % 6); step++)
            edit_at_random(&seed, step);
        pfi_text text;
        ck_assert_msg(pfi_edit_finish(&edit, &text) == PF_OK, "round %d", (int)round);
        pfi_faults faults = {0};
        const pfi_yaml *read =
            pfi_yaml_parse(&edit.document.arena, (pfi_text_file){"", text}, &faults);
        ck_assert(faults.count == 0 && pfi_yaml_same(edit.root, read));
        ck_assert(pfi_yaml_is_json(text) == edit.json);
        if (_i == 0)
            ck_assert(strstr(text.data, "# head\n") && strstr(text.data, "# foot\n"));
        for (size_t at = 1; _i == 1 && at < text.length; at++)
            if (text.data[at] == '\n' && text.data[at - 1] != '\r')
                ck_abort_msg("round %d has a bare line feed", (int)round);
        pfi_edit_close(&edit);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_what_differs_is_rewritten, 0, PFI_COUNT_OF(replacements));
    tcase_add_test(tests, a_key_is_renamed_in_place);
    tcase_add_test(tests, an_item_moves_with_its_comments);
    tcase_add_loop_test(tests, utf16_stays_utf16, 0, 2);
    tcase_add_test(tests, a_duplicate_key_is_refused);
    tcase_add_loop_test(tests, an_edit_that_is_undone_leaves_every_byte, 0,
                        PFI_COUNT_OF(documents));
    tcase_add_loop_test(tests, random_edits_read_back_as_the_tree, 0, PFI_COUNT_OF(documents));
}
