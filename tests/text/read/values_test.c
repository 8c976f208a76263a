/* How the text of a value is read by each kind of field. */
#include "text/fixture.h"

#include "support/locale.h"

typedef struct example {
    const char *type, *yaml, *expected;
} example;

static pf_status load_example(fixture *f, example given) {
    char types[512], prefab[1024];
    snprintf(types, sizeof types,
             "T:\n  fields:\n    v: %s\n"
             "Mood: {enum: [calm, {name: angry, renamed_from: cross}]}\n"
             "Pair: {fields: {a: {type: i32, default: 7, renamed_from: old}, b: vec2}}\n",
             given.type);
    snprintf(prefab, sizeof prefab,
             "children: [{name: Kid, components: {Sprite: }}, {name: 'a:b'}]\n"
             "components:\n  T:\n    v%s\n",
             given.yaml);
    fixture_open(f);
    return LOAD_FILES(f->store, "a.types.yaml", types, "p.prefab.yaml", prefab);
}

static const example readings[] = {
    {"bool", ": True", "true"},
    {"bool", ": yes", "true"},
    {"bool", ": 'ON'", "true"},
    {"bool", ": No", "false"},
    {"i32", ": 010", "10"},
    {"i32", ": \"-42\"", "-42"},
    {"i32", ": 1e3", "1000"},
    {"i32", ": 2.0", "2"},
    {"i32", ": -1.250E+2", "-125"},
    {"i32", ": 1200e-2", "12"},
    {"i32", ": 0e999999999999999999999", "0"},
    {"u8", ": -0.0", "0"},
    {"u8", ": 0xFF", "255"},
    {"i8", ": -128", "-128"},
    {"i64", ": -9223372036854775808", "-9223372036854775808"},
    {"i64", ": 9007199254740993.0", "9007199254740993"},
    {"u64", ": 18446744073709551615", "18446744073709551615"},
    {"f32", ": 0.1", "0.1"},
    {"f32", ": '1e3'", "1000"},
    {"f32", ": 0x10", "16"},
    {"f32", ": 1e-45", "1e-45"},
    {"f32", ": -0.0", "-0.0"},
    {"f32", ": -.inf", "\"-inf\""},
    {"f32", ": .NaN", "\"nan\""},
    {"f64", ": 0.30000000000000004", "0.30000000000000004"},
    {"string", ": No", "\"No\""},
    {"string", ": 1.10", "\"1.10\""},
    {"string", ": null", "\"null\""},
    {"string", ":", "\"\""},
    {"string", ": \"\\\"\\\\\\n\\x01é\"", "\"\\\"\\\\\\n\\u0001é\""},
    {"prefab", ": p", "\"p\""},
    {"prefab", ": ~", "\"\""},
    {"Mood", ": angry", "\"angry\""},
    {"Mood", ": cross", "\"angry\""},
    {"Mood", ": 1", "\"angry\""},
    {"vec3", ": [1, '2', 3e0]", "[1,2,3]"},
    {"quat", ": {z: 0.5}", "[0,0,0.5,1]"},
    {"list<quat>", ": [{x: 2}]", "[[2,0,0,1]]"},
    {"array<i8, 2>", ": [1, 2]", "[1,2]"},
    {"ref", ": Kid", "{\"ref\":1}"},
    {"ref", ": a\\:b", "{\"ref\":2}"},
    {"ref", ":", "null"},
    {"ref", ": null", "null"},
    {"component_ref", ": Kid:Sprite", "{\"ref\":1,\"type\":\"Sprite\"}"},
    {"component_ref", ": .:T", "{\"ref\":0,\"type\":\"T\"}"},
    {"component_ref", ": ~", "null"},
    {"Pair", ":", "{\"a\":7,\"b\":[0,0]}"},
    {"Pair", ": {old: 1, b: {y: 2}}", "{\"a\":1,\"b\":[0,2]}"},
    {"list<Pair>", ": [{b.x: 1}, ~]", "[{\"a\":7,\"b\":[1,0]},{\"a\":7,\"b\":[0,0]}]"},
    {"list<i32>", ":", "[]"},
    {"map<string, i32>", ":", "{}"},
    {"map<string, i32>", ": {z: 1, ref: 2, 010: 3}", "{\"z\":1,\"ref\":2,\"010\":3}"},
    {"map<i32, bool>", ": {010: on}", "[[10,true]]"},
    {"map<i32, bool>", ": [[2, off], [1, on]]", "[[2,false],[1,true]]"},
    {"map<Mood, ref>", ": {calm: .}", "[[\"calm\",{\"ref\":0}]]"},
    {"map<ref, i32>", ": {Kid: 4}", "[[{\"ref\":1},4]]"},
    {"any", ":", "null"},
    {"any", ": [1, 1.0, 1e3, '1', 010, 0x1F, 0o7]", "[1,1.0,1000.0,\"1\",10,31,7]"},
    {"any", ": [True, yes, ~, Null, '', inf, .inf]",
     "[true,\"yes\",null,null,\"\",\"inf\",\"inf\"]"},
    {"any", ": [!!str 1, !!float 1, 1_0, -0x1, 1e]", "[\"1\",1.0,\"1_0\",\"-0x1\",\"1e\"]"},
    {"any", ": 18446744073709551615", "18446744073709551615"},
    {"any", ": {a: {$ref: Kid}, b: {$ref: }}", "{\"a\":{\"ref\":1},\"b\":null}"},
    {"any", ": {$ref: Kid/../Kid/../Kid/../Kid/../Kid/../Kid}", "{\"ref\":1}"},
    {"any", ": {ref: 1}", "[[\"ref\",1]]"},
    {"any", ": {a: 1, 2: b}", "[[\"a\",1],[2,\"b\"]]"},
    {"any", ": {1: a, '1': b, !!str $ref: c}", "[[1,\"a\"],[\"1\",\"b\"],[\"$ref\",\"c\"]]"},
    {"any", ": {\"$ref\": Kid}", "{\"ref\":1}"},
    {"any", ": {{$ref: Kid}: {}}", "[[{\"ref\":1},{}]]"},
    {"vec2", ".y: '3'", "[0,3]"},
    {"list<string>", ".append: [010]\n    v.1: No\n    v.resize: 2.0\n    v: [a]",
     "[\"a\",\"No\",\"010\"]"},
    {"map<Mood, u8>", ".remove: [calm]\n    v: {calm: 1}\n    v.angry: 1e1", "[[\"angry\",10]]"},
    {"map<string, vec2>", ".append: {y: 1}", "{\"append\":[0,1]}"},
    {"map<string, i32>", ".a\\.b: 1", "{\"a.b\":1}"},
    {"any", ": {a: [1]}\n    v.a.append: [2.0]", "{\"a\":[1,2.0]}"},
};

START_TEST(a_value_is_read_by_its_fields_kind) {
    fixture f;
    ASSERT_OK(load_example(&f, readings[_i]));
    char expected[256];
    snprintf(expected, sizeof expected, "\"T\":{\"v\":%s}}", readings[_i].expected);
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "p")), expected);
    ck_assert_str_eq(f.log.text, "");
    fixture_close(&f);
}
END_TEST

static const example refusals[] = {
    {"bool", ": maybe", "4:8: T.v: expected true or false, but found 'maybe'"},
    {"i32", ": 2.5", "4:8: T.v: '2.5' is not a whole number, which i32 needs"},
    {"i64", ": 1.0000000000000000000001", "is not a whole number"},
    {"i32", ": 1,000", "'1,000' is not a number, because of its comma"},
    {"i32", ":", "expected a whole number, but found no value"},
    {"i32", ": .inf", "expected a whole number"},
    {"i8", ": 128", "128 is out of range for i8, which holds -128 to 127"},
    {"u16", ": -1", "-1 is out of range for u16, which holds 0 to 65535"},
    {"i64", ": -9223372036854775809", "out of range for i64"},
    {"u64", ": 18446744073709551616", "out of range for u64"},
    {"u64", ": 1e20", "out of range for u64"},
    {"u64", ": 0x10000000000000000", "out of range for u64"},
    {"f32", ": 1,5", "4:8: T.v: '1,5' is not a number, because of its comma"},
    {"f32", ": 1e39", "1e39 is out of range for f32"},
    {"f64", ": 1e999", "out of range for f64"},
    {"f32", ": [1]", "expected a number, but found a list"},
    {"Pair", ": {a: 1,5}", "'1,5' is not a number: a comma ends a value here"},
    {"map<string, f32>", ": {a: -1,5}", "'-1,5' is not a number"},
    {"vec2", ": [1,5, 2]", "vec2 takes 2 values, but here are 3; a comma ends a value"},
    {"vec3", ": 1, 2, 3", "expected a list of 3 values in [ ] for vec3"},
    {"vec2", ": {z: 1}", "4:9: T.v: unknown key 'z' in vec2"},
    {"array<i8, 2>", ": [1]", "takes 2 values, but here are 1"},
    {"string", ": {a: b}", "expected text, but found a mapping"},
    {"Mood", ": angyr", "did you mean 'angry'?"},
    {"Mood", ": 2", "'2'"},
    {"ref", ": [Kid]", "expected a path or null"},
    {"component_ref", ": Kid", "expected path:Type"},
    {"component_ref", ": Kid:Sprit", "did you mean 'Sprite'?"},
    {"Pair", ": {aa: 1}", "did you mean 'a'?"},
    {"Pair", ": {a: 1, old: 2}", "duplicate key 'old'; it means the same as 'a' on line 4"},
    {"list<i32>", ": 1", "expected a list"},
    {"map<string, i32>", ": {1: 1, '1': 2}", "duplicate key '1'"},
    {"map<i32, i32>", ": {1: 1, 01: 2}", "duplicate key '01'"},
    {"map<vec2, i32>", ": [[[1, 2], 1], [[1.0, 2], 2]]", "duplicate key; the first is on line 4"},
    {"map<i32, i32>", ": [[1, 2, 3]]", "expected a pair"},
    {"map<ref, i32>", ": {~: 1}", "key cannot be null"},
    {"any", ": {{$ref: ~}: 1}", "key cannot be null"},
    {"any", ": 18446744073709551616", "out of range for i64 and u64"},
    {"any", ": !!int abc", "not what its tag says"},
    {"any", ": !!bool maybe", "not what its tag says"},
    {"any", ": {$ref: Kid, a: 1}", "no other key"},
    {"vec2", ".z: 1", "4:5: "},
    {"vec2", ".: 1", "empty segment"},
    {"list<i32>", ".append: [x]", "4:16: T.v.append: expected a whole number"},
    {"list<i32>", ".resize: -1", "out of range for u32"},
    {"map<i32, i32>", ".remove: [x]", "expected a whole number"},
};

START_TEST(a_bad_value_is_one_error_that_says_why) {
    fixture f;
    ck_assert_int_ne(load_example(&f, refusals[_i]), PF_OK);
    ASSERT_CONTAINS(f.log.text, "p.prefab.yaml:4:");
    ASSERT_CONTAINS(f.log.text, refusals[_i].expected);
    ck_assert_msg(f.errors == 1, "%s", f.log.text);
    fixture_close(&f);
}
END_TEST

START_TEST(any_nests_to_its_limit_and_no_further) {
    size_t depth = 64 + (size_t)_i;
    char yaml[256] = ": ";
    memset(yaml + 2, '[', depth);
    memset(yaml + 2 + depth, ']', depth);
    fixture f;
    pf_status status = load_example(&f, (example){"any", yaml, NULL});
    ck_assert_int_eq(status, depth == 64 ? PF_OK : PF_ERROR_LIMIT);
    if (status == PF_OK)
        ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "p")), yaml + 2);
    fixture_close(&f);
}
END_TEST

START_TEST(a_transient_or_pointer_value_is_one_warning) {
    fixture f;
    fixture_open(&f);
    const char *types = "T: {fields: {t: {type: vec2, transient: yes, default: [1, 2]},\n"
                        "             p: pointer, n: i32}}";
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml", types, "p.prefab.yaml",
                         "components:\n  T:\n    t.x: 5\n    p: 1\n    n: 3\n"));
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "p")), "\"T\":{\"t\":[1,2],\"n\":3}");
    ASSERT_CONTAINS(f.log.text, ":3:5: T.t.x: the field is transient");
    ASSERT_CONTAINS(f.log.text, ":4:5: T.p: a pointer");
    ck_assert_uint_eq(f.warnings, 2);
    fixture_close(&f);
}
END_TEST

START_TEST(a_host_with_a_decimal_comma_reads_and_prints_the_same) {
    use_locale(1);
    fixture f;
    ASSERT_OK(load_example(&f, (example){"list<f64>", ": [1.5, '2.5e-7', 1e3]", NULL}));
    pf_object root = fixture_spawn(&f, "p");
    ASSERT_OK(pf_field_set_yaml(f.world, root, "T.v.append", "[0.25]"));
    ASSERT_CONTAINS(json_of(&f, root), "[1.5,2.5e-7,1000,0.25]");
    ASSERT_FAILS(pf_field_set_yaml(f.world, root, "T.v.0", "1,5"), PF_ERROR_TYPE, "comma");
    fixture_close(&f);
}
END_TEST

START_TEST(a_fields_name_may_have_a_dot) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml", "T: {fields: {a.b: vec2, c.d: vec2}}",
                         "p.prefab.yaml", "components: {T: {a.b: {y: 1}, c\\.d.x: 2}}"));
    pf_object root = fixture_spawn(&f, "p");
    ASSERT_OK(pf_field_set_yaml(f.world, root, "T.a\\.b", "{x: 3}"));
    ASSERT_FAILS(pf_field_set_yaml(f.world, root, "T.a.b", "[1, 1]"), PF_ERROR_NOT_FOUND, "'a'");
    ASSERT_CONTAINS(json_of(&f, root), "{\"a.b\":[3,1],\"c.d\":[2,0]}");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_host_with_a_decimal_comma_reads_and_prints_the_same);
    tcase_add_test(tests, a_fields_name_may_have_a_dot);
    tcase_add_loop_test(tests, a_value_is_read_by_its_fields_kind, 0,
                        sizeof readings / sizeof *readings);
    tcase_add_loop_test(tests, a_bad_value_is_one_error_that_says_why, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_loop_test(tests, any_nests_to_its_limit_and_no_further, 0, 2);
    tcase_add_test(tests, a_transient_or_pointer_value_is_one_warning);
}
