/* YAML as people save it: encodings, anchors, merge keys, limits, and where a fault is. */
#include "text/fixture.h"

typedef struct example {
    const char *bytes;
    size_t size;
    const char *expected;
} example;

#define EXAMPLE(bytes, expected)                                                                  \
    { bytes, sizeof(bytes) - 1, expected }

static pf_status load_bytes(fixture *f, const char *bytes, size_t size) {
    fixture_open(f);
    test_folder folder = folder_create();
    folder_write_bytes(&folder, "p.prefab.yaml", bytes, size);
    pf_status status = pf_store_load(f->store, folder.path);
    folder_destroy(&folder);
    return status;
}

static const example readings[] = {
    EXAMPLE("", "{\"name\":\"p\",\"active\":true,\"components\":{},\"children\":[]}"),
    EXAMPLE("# nothing yet\n", "\"name\":\"p\""),
    EXAMPLE("\xEF\xBB\xBFname: é\r\nactive: no\r\n", "\"é\",\"active\":false"),
    EXAMPLE("name: a\ractive: no\r", "\"a\",\"active\":false"),
    EXAMPLE("\xFF\xFEn\0a\0m\0e\0:\0 \0\xE9\0", "\"é\""),
    EXAMPLE("\xFE\xFF\0n\0a\0m\0e\0:\0 \xD8\x3D\xDE\x80", "\"🚀\""),
    EXAMPLE("n\0a\0m\0e\0:\0 \0\xE9\0", "\"é\""),
    EXAMPLE("\0n\0a\0m\0e\0:\0 \0\xE9", "\"é\""),
    EXAMPLE("%YAML 1.2\n---\nname: a\n...\n", "\"a\""),
    EXAMPLE("# top\n--- # start\nname: a#b # note\n  \nactive: no", "\"a#b\",\"active\":false"),
    EXAMPLE("name: |\r\n  a\r\n  b\r\n", "\"a\\nb\\n\""),
    EXAMPLE("\xEF\xBB\xBF---\r\nname: 船 سفينة\r\nactive: no\r\n",
            "\"船 سفينة\",\"active\":false"),
    EXAMPLE("name: a\n---\n", "\"a\""),
    EXAMPLE("{\"name\": \"a\", \"active\":false}", "\"a\",\"active\":false"),
    EXAMPLE("\t{\n\t\"name\"\n\t:\"\\ud83d\\uDE80\\/\\u00e9\"}\n\t", "\"🚀/é\""),
    EXAMPLE("\xEF\xBB\xBF{\"name\":\"a \xC2\x85 \xE2\x80\xA8 \x7F\"}",
            "\"a \\u0085 \\u2028 \\u007f\""),
    EXAMPLE("\xFF\xFE{\0\"\0n\0a\0m\0e\0\"\0:\0\"\0\x7F\0\x3D\xD8\x80\xDE\"\0}\0", "\"\\u007f🚀\""),
    EXAMPLE("\xEF\xBB\xBF# é \"\r\nname: \"\\ud83d\\ude80 \\\\ud83d\\\\ude80\"",
            "\"🚀 \\\\ud83d\\\\ude80\""),
    EXAMPLE("name: '\"\\ud83d\\ude80\"'", "\"\\\"\\\\ud83d\\\\ude80\\\"\""),
    EXAMPLE("children: [&a {name: x}, &a {name: y}, *a]", "[]},{\"name\":\"y\",\"active\":true,"
                                                          "\"components\":{},\"children\":[]}]}"),
    EXAMPLE("children: [&a {name: x, active: no}, {name: y, <<: *a}]", "\"y\",\"active\":false"),
    EXAMPLE("children: [&a {name: x}, &b {name: y, active: no}, {<<: [*a, *b]}]",
            "\"x\",\"active\":false"),
};

START_TEST(each_form_of_yaml_loads) {
    fixture f;
    ASSERT_OK(load_bytes(&f, readings[_i].bytes, readings[_i].size));
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "p")), readings[_i].expected);
    fixture_close(&f);
}
END_TEST

static const example refusals[] = {
    EXAMPLE("name: a\nactive: no\n'name': b\n",
            ":3:1: duplicate key 'name'; the first is on line 1"),
    EXAMPLE("components:\n\tSprite:\n", ":2:1: this line is indented with a tab"),
    EXAMPLE("children:\n  - name: a\n  \tid: b\n", ":3:3: this line is indented with a tab"),
    EXAMPLE("name: a\n---\nname: b\n", ":3:1: a second YAML document"),
    EXAMPLE("# é\r\nid: a\r\nname: é caf\xE9 au lait\r\n", ":3:12: the text is not valid UTF-8"),
    EXAMPLE("\xEF\xBB\xBFname: \xFF", ":1:7: the text is not valid UTF-8"),
    EXAMPLE("\xFF\xFE#\0\n\0a\0\x00\xDC", ":2:2: the text is not valid UTF-16"),
    EXAMPLE("\xFF\xFE\0\0a\0\0\0", ":1:1: the file is UTF-32"),
    EXAMPLE("id: a\nname: b\x01", ":2:8: the control character U+0001"),
    EXAMPLE("name: \"a\\0b\"", ":1:7: text cannot hold a NUL"),
    EXAMPLE("name: 'open\n\nid: a", "quoted scalar that starts on line 1"),
    EXAMPLE("name:\xC2\xA0x\nid: a\n", ":1:6: this is a no-break space"),
    EXAMPLE("```yaml\nname: a\n```\n", ":1:1: this is a Markdown code fence"),
    EXAMPLE("id: a\n<<<<<<< HEAD\nname: a\n=======\n", ":2:1: the file has an unresolved merge"),
    EXAMPLE("{\"name\": \"\\ud83d\\ude80\xE2\x80\xA8\", \"name\": 1}", ":1:27: duplicate key"),
    EXAMPLE("{name: \"\\ud83d\\ude80\", name: 1}", ":1:24: duplicate key"),
    EXAMPLE("{\"name\": \"\x7F\",\n \"id\" 1}", ":2:7: the text stops being valid JSON"),
    EXAMPLE("{\"name\": \"\\ud83d\"}", "invalid Unicode character escape"),
    EXAMPLE("{\"name\": \"\\u0000\"}", ":1:10: text cannot hold a NUL"),
    EXAMPLE("name: *a", ":1:7: the alias '*a' has no anchor"),
    EXAMPLE("children: &a [{children: *a}]", ":1:26: the alias '*a' is inside its own anchor"),
    EXAMPLE("<<: 1", ":1:1: the merge key '<<' takes a mapping"),
    EXAMPLE("name: !boom", ":1:7: the tag '!boom'"),
    EXAMPLE("children: [&a {nam: x}, *a, *a]", ":1:16: unknown key 'nam'"),
};

START_TEST(bad_yaml_is_one_error_at_its_true_place) {
    fixture f;
    ck_assert_int_eq(load_bytes(&f, refusals[_i].bytes, refusals[_i].size), PF_ERROR_FORMAT);
    ASSERT_CONTAINS(f.log.text, refusals[_i].expected);
    ck_assert_msg(f.errors == 1, "%s", f.log.text);
    fixture_close(&f);
}
END_TEST

START_TEST(nesting_loads_up_to_its_limit) {
    size_t levels = 2048 + (size_t)_i;
    text_buffer yaml = {0};
    for (size_t i = 0; i < levels; i++)
        buffer_add(&yaml, "{children: [");
    for (size_t i = 0; i < levels; i++)
        buffer_add(&yaml, "]}");
    fixture f;
    pf_status status = load_bytes(&f, yaml.text, yaml.length);
    if (levels == 2048) {
        ASSERT_OK(status);
        fixture_spawn(&f, "p");
        ck_assert_uint_eq(pf_world_count(f.world), levels);
    } else {
        ASSERT_FAILS(status, PF_ERROR_LIMIT, "deeper than the limit of 4096");
    }
    free(yaml.text);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_form_of_yaml_loads, 0, sizeof readings / sizeof *readings);
    tcase_add_loop_test(tests, bad_yaml_is_one_error_at_its_true_place, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_loop_test(tests, nesting_loads_up_to_its_limit, 0, 2);
}
