/* Getting and setting a live object's fields by path. */
#include "types/fixture.h"

static const char types[] =
    "Bag: {fields: {health: {type: i32, default: 300}, name: string, data: any,\n"
    "               words: 'map<string, string>'}}";

START_TEST(a_path_gives_the_fields_own_address_and_type) {
    fixture f;
    fixture_open(&f, types);
    pf_transform *transform = pf_add(f.world, f.object, PF_TRANSFORM);
    pf_type type = 0;
    ck_assert_ptr_eq(pf_field(f.world, f.object, "Transform", &type), transform);
    ck_assert_uint_eq(type, PF_TRANSFORM);
    ck_assert_ptr_eq(pf_field(f.world, f.object, "Transform.rotation.w", &type),
                     &transform->rotation.w);
    ck_assert_uint_eq(type, PF_F32);
    ASSERT_OK(set(&f, "Transform.scale", pf_data(PF_VEC3, &(pf_vec3){2, 3, 4})));
    ck_assert(transform->scale.z == 4);
    ASSERT_OK(set(&f, "Transform", pf_default()));
    ck_assert(transform->scale.z == 1);
    fixture_close(&f);
}
END_TEST

static const char types_with_defaults[] = "Item: {fields: {count: {type: i32, default: 5}}}\n"
                                          "Bag: {fields: {best: {type: Item, default: {count: "
                                          "9}}, all: {type: list<Item>, default: [{}]},"
                                          "  tag: {type: string, default: new}}}";

START_TEST(a_default_is_the_fields_own) {
    fixture f;
    fixture_open(&f, types_with_defaults);
    pf_transform *transform = pf_add(f.world, f.object, PF_TRANSFORM);
    *transform = (pf_transform){0};
    ASSERT_OK(set(&f, "Transform.scale", pf_default()));
    ASSERT_OK(pf_schedule(f.world, f.object, 1, "Transform.rotation.w", pf_default()));
    ASSERT_OK(pf_world_step(f.world, 1));
    ck_assert(transform->scale.y == 1 && transform->rotation.w == 1);

    ASSERT_OK(set(&f, "Bag.best.count", pf_int(0)));
    ASSERT_OK(set(&f, "Bag.all.0.count", pf_int(0)));
    ASSERT_OK(set(&f, "Bag.tag", pf_text("old")));
    const char *paths[] = {"Bag.best.count", "Bag.all.0.count", "Bag.tag"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        ASSERT_OK(set(&f, paths[i], pf_default()));
    ck_assert_int_eq(integer_at(&f, "Bag.best.count"), 9);
    ck_assert_int_eq(integer_at(&f, "Bag.all.0.count"), 5);
    ck_assert_str_eq(text_at(&f, "Bag.tag"), "new");
    fixture_close(&f);
}
END_TEST

START_TEST(getting_converts_only_numbers) {
    fixture f;
    fixture_open(&f, types);
    double wide = 0;
    uint8_t narrow = 7;
    pf_string name = {0};
    ASSERT_OK(pf_field_get(f.world, f.object, "Bag.health", PF_F64, &wide));
    ck_assert(wide == 300);
    ASSERT_FAILS(pf_field_get(f.world, f.object, "Bag.health", PF_U8, &narrow), PF_ERROR_TYPE,
                 "Bag.health: 300 does not fit in u8");
    ck_assert_uint_eq(narrow, 7);
    ASSERT_FAILS(pf_field_get(f.world, f.object, "Bag.health", PF_STRING, &name), PF_ERROR_TYPE,
                 "is i32, not string");
    ASSERT_FAILS(pf_field_get(f.world, f.object, "Bag.data", PF_U8, &narrow), PF_ERROR_TYPE,
                 "is any, not u8");
    ASSERT_OK(set(&f, "Bag.data", pf_float(9)));
    ck_assert_int_eq(integer_at(&f, "Bag.data"), 9);
    ASSERT_OK(set(&f, "Bag.name", pf_text("Ada")));
    ASSERT_OK(pf_field_get(f.world, f.object, "Bag.name", PF_STRING, &name));
    ck_assert_str_eq(pf_string_text(name), "Ada");
    fixture_close(&f);
}
END_TEST

static void copy_health_to_layer(const pf_hook_event *event) {
    pf_sprite *sprite = pf_get(event->world, event->object, PF_SPRITE);
    sprite->layer += *(int32_t *)pf_field(event->world, event->object, "Bag.health", NULL);
}

START_TEST(the_changed_hook_runs_once_after_each_success) {
    fixture f;
    fixture_open(&f, types);
    const pf_sprite *sprite = pf_add(f.world, f.object, PF_SPRITE);
    ASSERT_OK(pf_world_set_hooks(f.world, f.bag, &(pf_hooks){.changed = copy_health_to_layer}));
    ASSERT_OK(set(&f, "Bag.health", pf_int(5)));
    ASSERT_FAILS(set(&f, "Bag.health", pf_text("full")), PF_ERROR_TYPE, "Bag.health");
    ASSERT_OK(set(&f, "Sprite.color.x", pf_int(0)));
    ck_assert_int_eq(sprite->layer, 5);
    fixture_close(&f);
}
END_TEST

START_TEST(bad_arguments_name_their_cause) {
    fixture f;
    fixture_open(&f, types);
    pf_value one = pf_int(1);
    ASSERT_FAILS(pf_field_set(NULL, f.object, "Bag.health", one), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(set(&f, NULL, one), PF_ERROR_ARGUMENT, "path is null");
    ASSERT_FAILS(set(&f, "Motion.drag", one), PF_ERROR_NOT_FOUND, "Motion");
    ASSERT_FAILS(pf_field_get(f.world, f.object, "Bag.health", PF_I32, NULL), PF_ERROR_ARGUMENT,
                 "result is null");
    ASSERT_FAILS(pf_field_get(f.world, f.object, "Bag.health", 0, &one), PF_ERROR_NOT_FOUND,
                 "type with id 0");
    ASSERT_OK(pf_destroy(f.world, f.object));
    ck_assert_int_eq(set(&f, "Bag.health", one), PF_ERROR_STALE);
    ck_assert_ptr_null(pf_field(f.world, f.object, "Bag.health", NULL));
    fixture_close(&f);
}
END_TEST

START_TEST(a_large_struct_is_assigned_whole_but_its_opaque_bytes_have_no_path) {
    typedef struct Native {
        pf_string label;
        char state[400];
    } Native;
    fixture f;
    fixture_open(&f, types);
    pf_type type =
        PF_REGISTER(f.store, Native, PF_FIELD(Native, label, "string"), PF_OPAQUE(Native, state));
    Native *native = pf_add(f.world, f.object, type);
    ASSERT_FAILS(set(&f, "Native.state", pf_default()), PF_ERROR_NOT_FOUND, "opaque");
    ASSERT_OK(set(&f, "Native.label", pf_text("kept")));
    Native view = *native;
    view.state[399] = 1;
    ASSERT_SURVIVES_FAILURES(&f, set(&f, "Native", pf_data(type, &view)),
                             ck_assert_int_eq(native->state[399], 0));
    ck_assert_int_eq(native->state[399], 1);
    ck_assert_str_eq(pf_string_text(native->label), "kept");
    fixture_close(&f);
}
END_TEST

START_TEST(a_new_key_is_added_wholly_or_not_at_all) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_SURVIVES_FAILURES(&f, set(&f, "Bag.words.hello", pf_text("world")),
                             ck_assert_uint_eq(pf_map_count(field(&f, "Bag.words")), 0));
    ck_assert_str_eq(text_at(&f, "Bag.words.hello"), "world");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_path_gives_the_fields_own_address_and_type);
    tcase_add_test(tests, a_default_is_the_fields_own);
    tcase_add_test(tests, getting_converts_only_numbers);
    tcase_add_test(tests, the_changed_hook_runs_once_after_each_success);
    tcase_add_test(tests, bad_arguments_name_their_cause);
    tcase_add_test(tests, a_large_struct_is_assigned_whole_but_its_opaque_bytes_have_no_path);
    tcase_add_test(tests, a_new_key_is_added_wholly_or_not_at_all);
}
