/* A pack of format version 1 must load for ever. Never write the fixtures again, and never change
 * what is expected here. The folders beside the two packs have the files that they were made from;
 * the patch also had a registered struct and enum, and a captured prefab. */
#include "support/packs.h"
#include "support/trees.h"

#include <float.h>
#include <math.h>

static fixture f;

static void open_store(void) {
    fixture_open(&f);
    load_and_free(f.store, file_bytes(VERSION_1_PACK));
}

static void close_store(void) {
    ck_assert_str_eq(f.log.text, "");
    fixture_close(&f);
}

static const void *field(pf_object object, const char *path) {
    const void *value = pf_field(f.world, object, path, NULL);
    ck_assert_msg(value != NULL, "%s", pf_last_error()->message);
    return value;
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

#define ASSERT_FIELD(object, path, Type, ...)                                                     \
    ck_assert(same_bits(field(object, path), (const Type[]){__VA_ARGS__},                         \
                        sizeof((const Type[]){__VA_ARGS__})))
#define ASSERT_STRING(object, path, expected)                                                     \
    ck_assert_str_eq(pf_string_text(*(const pf_string *)field(object, path)), expected)

START_TEST(numbers_are_exact) {
    pf_object root = fixture_spawn(&f, "numbers");
    ASSERT_FIELD(root, "Numbers.flag", bool, true);
    ASSERT_FIELD(root, "Numbers.i8", int8_t, INT8_MIN);
    ASSERT_FIELD(root, "Numbers.i16", int16_t, INT16_MIN);
    ASSERT_FIELD(root, "Numbers.i32", int32_t, INT32_MIN);
    ASSERT_FIELD(root, "Numbers.i64", int64_t, INT64_MIN, INT64_MAX);
    ASSERT_FIELD(root, "Numbers.u8", uint8_t, UINT8_MAX);
    ASSERT_FIELD(root, "Numbers.u16", uint16_t, UINT16_MAX);
    ASSERT_FIELD(root, "Numbers.u32", uint32_t, UINT32_MAX);
    ASSERT_FIELD(root, "Numbers.u64", uint64_t, UINT64_MAX);
    ASSERT_FIELD(root, "Numbers.singles.0", float, -0.0F, FLT_TRUE_MIN, 0x1.fffffcp-127F, FLT_MAX,
                 0.104900114F, INFINITY, -INFINITY);
    ck_assert(isnan(*(const float *)field(root, "Numbers.singles.7")));
    ASSERT_FIELD(root, "Numbers.doubles.0", double, -0.0, DBL_TRUE_MIN, DBL_MAX,
                 0.30000000000000004, INFINITY, -INFINITY);
    ck_assert(isnan(*(const double *)field(root, "Numbers.doubles.6")));
    ASSERT_FIELD(root, "Numbers.two", float, 1, 2);
    ASSERT_FIELD(root, "Numbers.three", float, 0, 3, 0);
    ASSERT_FIELD(root, "Numbers.four", float, 4, 5, 6, 7);
    ASSERT_FIELD(root, "Numbers.turn", float, 0, 1, 0, 0);
}
END_TEST

START_TEST(names_and_aliases_are_found) {
    ck_assert_uint_eq(pf_store_prefabs(f.store, NULL, 0), 6);
    ck_assert_str_eq(pf_prefab_name(pf_store_find_prefab(f.store, "old/fighter")),
                     "ships/fighter");
    ck_assert_str_eq(pf_store_type_name(f.store, pf_store_find_type(f.store, "Temper")), "Mood");
    ASSERT_OUTLINE(f.world, fixture_spawn(&f, "parts/плазма"), "плазма");
    pf_object turret = fixture_spawn(&f, "turret");
    ASSERT_OUTLINE(f.world, turret, "turret(Barrel Ammo Shield)");
    ASSERT_FIELD(pf_find(f.world, turret, "Barrel"), "Collider.points.0", float, 0, 0, 1, 0, 0, 1);
    ck_assert(
        pf_get(f.world, pf_find(f.world, turret, "$ammo"), pf_store_find_type(f.store, "Tag")));
}
END_TEST

START_TEST(nesting_and_every_other_kind_are_exact) {
    pf_object root = fixture_spawn(&f, "fighter"), left = pf_find(f.world, root, "Left");
    ASSERT_OUTLINE(f.world, root, "Fighter(Left(Barrel(Scope) Ammo) Right)");
    ASSERT_CONTAINS(json_of(&f, root),
                    "\"Pilot\":{\"health\":80,\"title\":\"cadet\",\"mood\":\"angry\","
                    "\"range\":{\"low\":1,\"high\":20},\"gun\":{\"ref\":2},"
                    "\"look\":{\"ref\":2,\"type\":\"Sprite\"},\"drop\":\"parts/shell\","
                    "\"items\":[\"flare\",\"宇宙\"],\"resist\":{\"ice\":0.5,\"fire\":1},"
                    "\"threat\":[[{\"ref\":1},[1,2]]],\"cells\":[[[1,2],\"angry\"]],"
                    "\"notes\":{\"list\":[null,true,1,1.0,\"text\"],\"near\":{\"ref\":5}},"
                    "\"owner\":null,\"timer\":2.5}");
    ASSERT_CONTAINS(f.json.text, "\"name\":\"Right\",\"active\":false");
    ASSERT_FIELD(root, "Pilot.mood", int32_t, -7);
    ASSERT_FIELD(left, "Transform.position", float, -1, 0, 0);
    ASSERT_FIELD(pf_find(f.world, left, "Ammo"), "Motion.drag", float, 0.25F);
    pf_object barrel = pf_find(f.world, left, "Barrel");
    ASSERT_STRING(barrel, "Sprite.texture", "barrel.png");
    ASSERT_FIELD(barrel, "Sprite.color", float, 1, 1, 1, 0.5F);
    ASSERT_FIELD(barrel, "Sprite.layer", int32_t, 2);
    ck_assert_ptr_null(pf_get(f.world, barrel, PF_COLLIDER));
}
END_TEST

START_TEST(a_variant_is_exact) {
    pf_object root = fixture_spawn(&f, "ships/ace");
    ASSERT_OUTLINE(f.world, root, "ace(Nose Left(Barrel(Scope) Ammo) Wing)");
    ASSERT_FIELD(root, "Pilot.health", int32_t, 80);
    ASSERT_STRING(root, "Pilot.title", "ace");
    ASSERT_CONTAINS(json_of(&f, root),
                    "\"items\":[\"flare\",\"宇宙\",\"chaff\"],\"resist\":{\"ice\":0.5},");
    ASSERT_CONTAINS(f.json.text, "\"gun\":{\"ref\":3}");
    ASSERT_CONTAINS(f.json.text, "\"name\":\"Wing\",\"active\":true");
}
END_TEST

START_TEST(a_patch_has_every_other_construct) {
    load_and_free(f.store, file_bytes(VERSION_1_PATCH));
    ASSERT_OUTLINE(f.world, fixture_spawn(&f, "bare"), "bare");
    pf_object root = fixture_spawn(&f, "shapes");
    ASSERT_OUTLINE(f.world, root, "shapes(a/b _)");
    ASSERT_CONTAINS(
        json_of(&f, root),
        "{\"pair\":[{\"low\":1,\"high\":10},{\"low\":0,\"high\":2}],"
        "\"ranges\":[{\"low\":3,\"high\":4}],"
        "\"grid\":[[],[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,128]],"
        "\"by_number\":[[-1,true],[70000,false]],"
        "\"by_range\":[[{\"low\":5,\"high\":10},\"a string of more than thirty-one bytes\"]],"
        "\"parts\":[null,{\"ref\":0,\"type\":\"Shapes\"}],"
        "\"targets\":[null,{\"ref\":0},{\"ref\":0},{\"ref\":1},{\"ref\":0}],"
        "\"loose\":[[1,18446744073709551615],[\"\",-0.5],[\"none\",null],[\"empty\",{}]]}");
    ck_assert_ptr_nonnull(
        pf_add(f.world, pf_first_child(f.world, root), pf_store_find_type(f.store, "Shapes")));
    ASSERT_CONTAINS(json_of(&f, root), "\"loose\":{\"a\":[1]}");

    root = fixture_spawn(&f, "captured");
    ASSERT_OUTLINE(f.world, root, "Rig(Twin Twin)");
    ASSERT_CONTAINS(json_of(&f, root), "\"gun\":{\"ref\":2}");
    ASSERT_CONTAINS(f.json.text, "{\"thrust\":[1,2],\"label\":\"stock\",\"gear\":\"high\"}");
    ASSERT_CONTAINS(f.json.text, "\"gear\":42");

    root = fixture_spawn(&f, "veteran");
    ASSERT_OUTLINE(f.world, root, "veteran(Right Left(Barrel(Scope) Ammo))");
    ck_assert(!pf_active(f.world, root));
    ASSERT_FIELD(pf_find(f.world, root, "Left"), "Transform.position", float, 0, 0, 0);
    ASSERT_CONTAINS(json_of(&f, root), "\"title\":\"\",\"mood\":\"calm\"");
    ASSERT_CONTAINS(f.json.text, "\"gun\":null");
    ASSERT_CONTAINS(f.json.text,
                    "\"items\":[\"flare\",\"宇宙\",\"rope\"],\"resist\":{\"ice\":2,\"fire\":1}");
    ASSERT_CONTAINS(f.log.text, "the override of 'Gone' has no target");
    ck_assert_uint_eq(f.warnings, 1);
    f.log.text[0] = '\0';
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, numbers_are_exact);
    tcase_add_test(tests, names_and_aliases_are_found);
    tcase_add_test(tests, nesting_and_every_other_kind_are_exact);
    tcase_add_test(tests, a_variant_is_exact);
    tcase_add_test(tests, a_patch_has_every_other_construct);
}
