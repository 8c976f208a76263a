/* Setting a live object's field from YAML. */
#include "text/fixture.h"

static int changes;

static void count_change(const pf_hook_event *event) {
    (void)event;
    changes++;
}

static pf_object open_with_object(fixture *f) {
    fixture_open(f);
    ASSERT_OK(LOAD_FILES(f->store, "a.types.yaml",
                         "T:\n  fields:\n    n: i32\n    at: vec3\n    name: string\n"
                         "    items: list<string>\n    resist: map<string, f32>\n    to: ref\n"
                         "    part: component_ref\n    data: any\n    p: pointer\n"
                         "    heat: {type: f32, transient: true}\n",
                         "p.prefab.yaml",
                         "components:\n"
                         "  T: {n: 1, at: [1, 2, 3], name: x, items: [a, b], resist: {ice: 1},\n"
                         "      data: {list: [1]}}\n"
                         "children: [{name: Kid, id: kid, components: {Sprite: }}]"));
    pf_object object = fixture_spawn(f, "p");
    ASSERT_OK(pf_world_set_hooks(f->world, pf_store_find_type(f->store, "T"),
                                 &(pf_hooks){.changed = count_change}));
    changes = 0;
    return object;
}

typedef struct example {
    const char *path, *yaml, *expected;
} example;

static const example settings[] = {
    {"T.n", "1e2", "\"n\":100,\"at\":[1,2,3]"},
    {"T.at", "{y: 5}", "\"at\":[1,5,3]"},
    {"T.at.z", "'-1.5'", "\"at\":[1,2,-1.5]"},
    {"T.name", "010", "\"name\":\"010\""},
    {"T.name", "", "\"name\":\"\",\"items\""},
    {"T.items", "[c]", "\"items\":[\"c\"]"},
    {"T.items.1", "c", "\"items\":[\"a\",\"c\"]"},
    {"T.items.append", "[c, d]", "\"items\":[\"a\",\"b\",\"c\",\"d\"]"},
    {"T.items.resize", "1", "\"items\":[\"a\"]"},
    {"T.resist.fire", "2", "\"resist\":{\"ice\":1,\"fire\":2}"},
    {"T.resist.remove", "[ice]", "\"resist\":{}"},
    {"T.to", "$kid", "\"to\":{\"ref\":1}"},
    {"T.part", "Kid:Sprite", "\"part\":{\"ref\":1,\"type\":\"Sprite\"}"},
    {"T.data.list.append", "[{$ref: .}]", "\"data\":{\"list\":[1,{\"ref\":0}]}"},
    {"T.heat", "3", "\"heat\":3"},
    {"T", "{n: 2, items.append: [c]}",
     "\"n\":2,\"at\":[1,2,3],\"name\":\"x\",\"items\":[\"a\",\"b\",\"c\"]"},
};

/* Each allocation fails in turn, until the call needs no more than it got. */
START_TEST(a_field_is_set_wholly_or_not_at_all) {
    fixture f;
    pf_object object = open_with_object(&f);
    text_buffer before = {0};
    buffer_add(&before, json_of(&f, object));
    for (size_t n = 1;; n++) {
        f.memory.fail_at = f.memory.calls + n;
        pf_status status =
            pf_field_set_yaml(f.world, object, settings[_i].path, settings[_i].yaml);
        f.memory.fail_at = 0;
        if (status == PF_OK)
            break;
        ck_assert_msg(status == PF_ERROR_MEMORY, "%s", pf_last_error()->message);
        ck_assert_str_eq(json_of(&f, object), before.text);
    }
    ASSERT_CONTAINS(json_of(&f, object), settings[_i].expected);
    ck_assert_int_eq(changes, 1);
    free(before.text);
    fixture_close(&f);
}
END_TEST

static const example refusals[] = {
    {"T.n", "2.5", "T.n: '2.5' is not a whole number"},
    {"T.n", "[1", "invalid YAML"},
    {"T.nn", "1", "did you mean 'n'?"},
    {"Sprite.layer", "1", "Sprite"},
    {"T.items.2", "c", "T.items.2"},
    {"T.data.gone.append", "[1]", "no key 'gone'"},
    {"T.resist.remove", "[ice, fire]", "no key 'fire'"},
    {"T.p", "0", "pointer"},
    {"T", "{n: 2, items: [z], to: Kit}", "did you mean 'Kid'?"},
    {"T", "{n: 2, items.9: z}", "items.9"},
    {NULL, "1", "path is null"},
    {"T.n", NULL, "yaml is null"},
};

START_TEST(a_refusal_says_why_and_changes_nothing) {
    fixture f;
    pf_object object = open_with_object(&f);
    text_buffer before = {0};
    buffer_add(&before, json_of(&f, object));
    pf_status status = pf_field_set_yaml(f.world, object, refusals[_i].path, refusals[_i].yaml);
    ck_assert_int_ne(status, PF_OK);
    ASSERT_LAST_ERROR(status, refusals[_i].expected);
    ck_assert_str_eq(json_of(&f, object), before.text);
    ck_assert_int_eq(changes, 0);
    free(before.text);
    fixture_close(&f);
}
END_TEST

START_TEST(a_stale_object_or_null_world_is_refused) {
    fixture f;
    pf_object object = open_with_object(&f);
    ck_assert_int_eq(pf_field_set_yaml(NULL, object, "T.n", "1"), PF_ERROR_ARGUMENT);
    ASSERT_OK(pf_destroy(f.world, object));
    ck_assert_int_eq(pf_field_set_yaml(f.world, object, "T.n", "1"), PF_ERROR_STALE);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_field_is_set_wholly_or_not_at_all, 0,
                        sizeof settings / sizeof *settings);
    tcase_add_loop_test(tests, a_refusal_says_why_and_changes_nothing, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_stale_object_or_null_world_is_refused);
}
