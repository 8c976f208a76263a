/* Values of type `any`, through the public calls. */
#include "types/fixture.h"

static const char types[] = "Bag: {fields: {data: any, other: any}}";

/* Nests lists and maps in turn, and gives the innermost `any`. */
static pf_any *nest(fixture *f, pf_any *any, int depth) {
    for (int i = 0; i < depth; i++) {
        any = i % 2 ? pf_map_put(f->world, pf_any_set_map(f->world, any), pf_int(0), pf_default())
                    : pf_list_append(f->world, pf_any_set_list(f->world, any), pf_default());
        ck_assert_ptr_nonnull(any);
    }
    return any;
}

START_TEST(a_scalar_keeps_its_kind) {
    fixture f;
    fixture_open(&f, types);
    pf_any *any = field(&f, "Bag.data");
    ck_assert_int_eq(pf_any_kind_of(any), PF_ANY_NULL);
    ASSERT_OK(pf_any_set(f.world, any, pf_bool(true)));
    ck_assert(pf_any_kind_of(any) == PF_ANY_BOOL && pf_any_get(any).as.boolean);
    ASSERT_OK(pf_any_set(f.world, any, pf_uint(INT64_MAX)));
    ck_assert(pf_any_kind_of(any) == PF_ANY_INT && pf_any_get(any).as.integer == INT64_MAX);
    ASSERT_OK(pf_any_set(f.world, any, pf_uint(UINT64_MAX)));
    ck_assert(pf_any_kind_of(any) == PF_ANY_UINT && pf_any_get(any).as.natural == UINT64_MAX);
    ASSERT_OK(pf_any_set(f.world, any, pf_data(PF_F32, &(float){2})));
    ck_assert(pf_any_kind_of(any) == PF_ANY_FLOAT && pf_any_get(any).as.number == 2);
    ASSERT_OK(pf_any_set(f.world, any, pf_text("")));
    ck_assert_int_eq(pf_any_kind_of(any), PF_ANY_STRING);
    ASSERT_OK(pf_any_set(f.world, any, pf_text("word")));
    ASSERT_FAILS(pf_any_set(f.world, any, pf_data(PF_VEC2, &(pf_vec2){0})), PF_ERROR_TYPE, "vec2");
    ck_assert_str_eq(pf_any_get(any).as.text, "word");
    ck_assert(!pf_any_list(any) && !pf_any_map(any));
    ASSERT_OK(pf_any_set(f.world, any, pf_ref(f.object)));
    ck_assert(pf_any_kind_of(any) == PF_ANY_REF && pf_any_get(any).as.object.id == f.object.id);
    ASSERT_OK(pf_any_set(f.world, any, pf_ref((pf_object){0})));
    ck_assert_int_eq(pf_any_get(any).kind, PF_VALUE_DEFAULT);
    ASSERT_FAILS(pf_any_set(f.world, NULL, pf_int(0)), PF_ERROR_ARGUMENT, "any is null");
    fixture_close(&f);
}
END_TEST

START_TEST(it_may_take_its_own_part_or_go_inside_itself) {
    fixture f;
    fixture_open(&f, types);
    pf_any *any = field(&f, "Bag.data");
    ASSERT_OK(pf_any_set(f.world, nest(&f, any, 2), pf_text("core")));
    ASSERT_OK(status_of(pf_list_append(f.world, pf_any_list(any), pf_any_get(any))));
    ASSERT_OK(pf_any_set(f.world, any, pf_any_get(field(&f, "Bag.data.1.0"))));
    ck_assert_uint_eq(pf_map_count(pf_any_map(any)), 1);
    ASSERT_OK(pf_any_set(f.world, any, pf_any_get(field(&f, "Bag.data.0"))));
    ck_assert_str_eq(pf_any_get(any).as.text, "core");
    fixture_close(&f);
}
END_TEST

START_TEST(no_way_of_building_passes_the_depth_limit) {
    fixture f;
    fixture_open(&f, types);
    pf_any *deep = field(&f, "Bag.data");
    pf_any *innermost = nest(&f, deep, 64);
    ASSERT_OK(pf_any_set(f.world, innermost, pf_text("fits")));
    ASSERT_OK(pf_any_set(f.world, innermost, pf_default()));
    ASSERT_FAILS(status_of(pf_any_set_list(f.world, innermost)), PF_ERROR_LIMIT, "64 deep");
    ASSERT_FAILS(status_of(pf_any_set_map(f.world, innermost)), PF_ERROR_LIMIT, "64 deep");

    pf_any *other = field(&f, "Bag.other");
    pf_list *list = pf_any_set_list(f.world, other);
    ASSERT_FAILS(status_of(pf_list_append(f.world, list, pf_any_get(deep))), PF_ERROR_LIMIT, "64");
    ASSERT_OK(pf_list_resize(f.world, list, 1));
    ASSERT_FAILS(pf_list_set(f.world, list, 0, pf_any_get(deep)), PF_ERROR_LIMIT, "64");
    ASSERT_FAILS(pf_schedule(f.world, f.object, 1, "Bag.other.0", pf_any_get(deep)),
                 PF_ERROR_LIMIT, "64");
    pf_map *map = pf_any_set_map(f.world, other);
    ASSERT_FAILS(set(&f, "Bag.other.key", pf_any_get(deep)), PF_ERROR_LIMIT, "64");
    ASSERT_FAILS(status_of(pf_map_put(f.world, map, pf_any_get(deep), pf_int(0))), PF_ERROR_LIMIT,
                 "64");
    ck_assert_uint_eq(pf_map_count(map), 0);

    /* A part that moves outward gains the room. */
    ASSERT_OK(pf_any_set(f.world, other, pf_any_get(field(&f, "Bag.data.0"))));
    ASSERT_OK(pf_list_set(f.world, pf_any_list(deep), 0, pf_any_get(other)));
    fixture_close(&f);
}
END_TEST

START_TEST(a_clone_knows_how_deep_it_is) {
    fixture f;
    fixture_open(&f, types);
    nest(&f, field(&f, "Bag.data"), 64);
    pf_object copy = pf_clone(f.world, f.object, &(pf_spawn_desc){.strategy = (pf_strategy)_i});
    ck_assert_msg(copy.id, "%s", pf_last_error()->message);
    pf_any *any = field_of(&f, copy, "Bag.data");
    for (int i = 0; i < 64; i++)
        any = i % 2 ? pf_map_get(pf_any_map(any), pf_int(0)) : pf_list_at(pf_any_list(any), 0);
    ASSERT_FAILS(status_of(pf_any_set_list(f.world, any)), PF_ERROR_LIMIT, "64 deep");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_scalar_keeps_its_kind);
    tcase_add_test(tests, it_may_take_its_own_part_or_go_inside_itself);
    tcase_add_test(tests, no_way_of_building_passes_the_depth_limit);
    tcase_add_loop_test(tests, a_clone_knows_how_deep_it_is, 0, 4);
}
