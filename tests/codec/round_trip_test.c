/* Values of every kind, packed and read back. */
#include "support/codec.h"
#include "support/suite.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef struct Numbers {
    int64_t i64;
    uint64_t u64;
    double f64;
    int32_t i32, mood;
    uint32_t u32;
    float f32;
    pf_vec3 vector;
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8, rest[6];
    void *pointer;
} Numbers;

typedef struct Links {
    pf_object plain;
    pf_list kept;
    pf_component_ref part;
    void *texture;
    pf_string spawns;
    int32_t cache;
} Links;

typedef struct Outer {
    Links links;
} Outer;

typedef struct Rich {
    pf_string text;
    pf_map squads;
    pf_any data;
    pf_list tags;
    pf_collider shapes[2];
    bool on;
} Rich;

#define RICH                                                                                      \
    "{text: h\xC3\xA9, squads: {7: [[8, Sprite], nil], 3: []}, "                                  \
    "data: {z: [1, -1, 1d, 18446744073709551615, '', nil, true], @5: @6, [1]: {}}, tags: [{}, "   \
    "{}], "                                                                                       \
    "shapes: [{shape: box, radius: 1f, size: [2f, 3f], points: [[4f, 5f]]}, "                     \
    "{shape: circle, radius: 0f, size: [0f, 0f], points: []}], on: true}"

static void set_up(void) {
    codec_open();
    pf_store *store = codec.store;
    static const pf_enum_value_desc moods[] = {{"calm", 0, NULL, NULL}, {"angry", -5, NULL, NULL}};
    ck_assert(pf_store_register_enum(store, &(pf_enum_desc){"Mood", moods, 2, NULL, NULL}));
    ck_assert(pf_store_register_struct(store, &(pf_struct_desc){.name = "Tag", .alignment = 1}));
    pf_type numbers = PF_REGISTER(
        store, Numbers, PF_FIELD(Numbers, i64, "i64"), PF_FIELD(Numbers, u64, "u64"),
        PF_FIELD(Numbers, f64, "f64"), PF_FIELD(Numbers, i32, "i32"),
        PF_FIELD(Numbers, mood, "Mood"), PF_FIELD(Numbers, u32, "u32"),
        PF_FIELD(Numbers, f32, "f32"), PF_FIELD(Numbers, vector, "vec3"),
        PF_FIELD(Numbers, i16, "i16"), PF_FIELD(Numbers, u16, "u16"), PF_FIELD(Numbers, i8, "i8"),
        PF_FIELD(Numbers, u8, "u8"), PF_FIELD(Numbers, rest, "array<u8, 6>"),
        PF_FIELD(Numbers, pointer, "pointer"));
    ck_assert(numbers);
    ck_assert(
        PF_REGISTER_AS(store, "Links", Links, &(Links){.cache = 1}, PF_FIELD(Links, plain, "ref"),
                       PF_FIELD_WITH(Links, kept, "list<any>", PF_FIELD_KEEP),
                       PF_FIELD(Links, part, "component_ref"), PF_FIELD(Links, texture, "pointer"),
                       PF_FIELD(Links, spawns, "prefab"),
                       PF_FIELD_WITH(Links, cache, "i32", PF_FIELD_TRANSIENT)));
    ck_assert(PF_REGISTER_AS(store, "Outer", Outer, &(Outer){.links.cache = 2},
                             PF_FIELD(Outer, links, "Links")));
    ck_assert(PF_REGISTER(store, Rich, PF_FIELD(Rich, text, "string"),
                          PF_FIELD(Rich, squads, "map<ref, list<component_ref>>"),
                          PF_FIELD(Rich, data, "any"), PF_FIELD(Rich, tags, "list<Tag>"),
                          PF_FIELD(Rich, shapes, "array<Collider, 2>"),
                          PF_FIELD(Rich, on, "bool")));
}

static void round_trip(const char *type) {
    ASSERT_OK(codec_encode());
    codec_use(type);
    ASSERT_OK(codec_decode_bytes(codec.output.bytes.items, codec.output.bytes.count));
    ck_assert_str_eq(codec.warnings, "");
}

static void assert_numbers_survive(const void *bytes) {
    codec.in_process = true;
    codec_use("Numbers");
    memcpy(codec.value, bytes, sizeof(Numbers));
    round_trip("Numbers");
    ck_assert_int_eq(memcmp(codec.value, bytes, sizeof(Numbers)), 0);
}

START_TEST(random_bits_come_back_the_same) {
    uint64_t seed = 11;
    for (int round = 0; round < 1000; round++) {
        uint8_t bytes[sizeof(Numbers)];
        /* Mostly bytes that make limits, NaNs and subnormals. */
        for (size_t i = 0; i < sizeof bytes; i++) {
            const uint8_t choices[] = {
                0, 0, 0x7F, 0x80, 0xFF, 0xF0, (uint8_t)random_below(&seed, 256)};
            bytes[i] = choices[random_below(&seed, sizeof choices)];
        }
        assert_numbers_survive(bytes);
    }
}
END_TEST

START_TEST(limits_and_odd_floats_come_back_the_same) {
#ifdef __SSE__
    /* As games do: flush subnormal results to zero, and take subnormal operands as zero. */
    unsigned control = _mm_getcsr();
    _mm_setcsr(_i ? control | 0x8040 : control);
#endif
    static const uint32_t singles[] = {0x80000000, 0x00000001, 0x807FFFFF, 0x00800000, 0x7F7FFFFF,
                                       0xFF800000, 0x7F800001, 0xFFBFFFFF, 0x7FC12345};
    static const uint64_t doubles[] = {0x8000000000000000, 1, 0x7FF0000000000001,
                                       0xFFF8000000012345, 0x3FF0000000000000};
    for (size_t i = 0; i < PFI_COUNT_OF(singles); i++) {
        Numbers numbers = {.i64 = i % 2 ? INT64_MIN : INT64_MAX,
                           .u64 = UINT64_MAX,
                           .i32 = INT32_MIN,
                           .mood = INT32_MAX};
        memcpy(&numbers.f32, &singles[i], sizeof(float));
        memcpy(&numbers.vector.y, &singles[i], sizeof(float));
        memcpy(&numbers.f64, &doubles[i % PFI_COUNT_OF(doubles)], sizeof(double));
        assert_numbers_survive(&numbers);
    }
#ifdef __SSE__
    _mm_setcsr(control);
#endif
}
END_TEST

START_TEST(a_struct_is_a_plain_map_by_field_name) {
    codec_use("Motion");
    *(pf_motion *)codec.value = (pf_motion){.velocity.x = 1, .drag = -2};
    ASSERT_OK(codec_encode());
    static const char expected[] = "\x83\xA8velocity\x93\xCA\x3F\x80\0\0\xCA\0\0\0\0\xCA\0\0\0\0"
                                   "\xAC"
                                   "acceleration\x93\xCA\0\0\0\0\xCA\0\0\0\0\xCA\0\0\0\0"
                                   "\xA4"
                                   "drag\xCA\xC0\0\0\0";
    ck_assert_uint_eq(codec.output.bytes.count, sizeof expected - 1);
    ck_assert_mem_eq(codec.output.bytes.items, expected, sizeof expected - 1);
}
END_TEST

START_TEST(containers_keep_their_order_and_kinds) {
    codec_use("Rich");
    ASSERT_OK(codec_decode(RICH));
    round_trip("Rich");
    ck_assert_str_eq(codec_show(), RICH);
    const Rich *rich = codec.value;
    const pf_list *squad = pf_map_get(&rich->squads, pf_ref((pf_object){7}));
    const pf_component_ref *first = pf_list_at(squad, 0);
    ck_assert(first->object.id == 8 && first->type == PF_SPRITE);
    ck_assert_str_eq(pf_string_text(rich->text), "h\xC3\xA9");
}
END_TEST

START_TEST(callbacks_hear_of_kept_references_and_prefabs) {
    codec_use("Outer");
    ASSERT_OK(
        codec_decode("{links: {plain: 1, kept: [{@2: [@3]}], part: [4, Motion], spawns: a/b}}"));
    ck_assert_str_eq(codec.prefabs, "a/b\n");
    ck_assert_str_eq(
        codec_show(),
        "{links: {plain: 1, kept: [{@2002: [@2003]}], part: [4, Motion], spawns: a/b}}");
    ASSERT_FAILS(codec_decode("{links: {plain: true}}"), PF_ERROR_CALLBACK,
                 "Links.plain: no reference");
}
END_TEST

START_TEST(pointers_and_a_null_references_type_stay_in_the_process) {
    codec_use("Links");
    Links *links = codec.value;
    links->texture = &codec;
    links->part.type = PF_SPRITE;
    ck_assert_str_eq(codec_show(), "{plain: nil, kept: [], part: nil, spawns: ''}");
    codec.in_process = true;
    const pf_type types[] = {PF_SPRITE, PF_I32, 99999, 0};
    for (size_t i = 0; i < PFI_COUNT_OF(types); i++) {
        links->part.type = types[i];
        round_trip("Links");
        links = codec.value;
        ck_assert_ptr_eq(links->texture, &codec);
        ck_assert_uint_eq(links->part.type, types[i]);
    }
    codec.in_process = false;
    ASSERT_OK(codec_decode("{texture: 12345}"));
    ck_assert_ptr_eq(links->texture, &codec);
    ck_assert_str_eq(codec.warnings, "a pointer cannot be stored, so its value is ignored\n");
}
END_TEST

START_TEST(a_copys_transient_field_has_its_own_structs_default) {
    codec.in_process = true;
    codec_use("Outer");
    ((Outer *)codec.value)->links.cache = 3;
    round_trip("Outer");
    ck_assert_int_eq(((Outer *)codec.value)->links.cache, 1);
}
END_TEST

START_TEST(a_null_key_is_dropped_and_a_repeated_one_is_refused) {
    codec_use("Rich");
    ASSERT_OK(codec_decode("{squads: {1: [], 404: [nil], 2: []}}"));
    ck_assert_uint_eq(pf_map_count(&((Rich *)codec.value)->squads), 2);
    ck_assert_ptr_nonnull(strstr(codec.warnings, "dropped, because its key is null"));
    ASSERT_FAILS(codec_decode("{data: {a: 1, a: 2}}"), PF_ERROR_FORMAT,
                 "entry 'a': duplicate key");
    codec.in_process = true;
    ASSERT_OK(codec_decode("{data: {a: 1, b: 2, a: 3}}"));
    ck_assert_ptr_nonnull(strstr(codec_show(), "data: {a: 3, b: 2}"));
}
END_TEST

START_TEST(an_any_nests_to_its_limit_and_no_further) {
    char text[2 * PFI_MAX_ANY_DEPTH + 3] = "";
    memset(text, '[', PFI_MAX_ANY_DEPTH + 1);
    memset(text + PFI_MAX_ANY_DEPTH + 1, ']', PFI_MAX_ANY_DEPTH + 1);
    codec_use("any");
    ASSERT_FAILS(codec_decode(text), PF_ERROR_LIMIT, "at most 64 deep");
    text[sizeof text - 2] = '\0';
    ASSERT_OK(codec_decode(text + 1));
    round_trip("any");
    ck_assert_str_eq(codec_show(), text + 1);
}
END_TEST

START_TEST(a_damaged_extension_is_an_error) {
    codec_use("any");
    ASSERT_FAILS(codec_decode_bytes("\xD4\x09\x01", 3), PF_ERROR_TYPE, "unknown type 9");
    ASSERT_FAILS(codec_decode_bytes("\xD4\x01\xDD", 3), PF_ERROR_FORMAT, "ends too soon");
    ASSERT_FAILS(codec_decode_bytes("\xC4\x00", 2), PF_ERROR_TYPE, "binary data");
}
END_TEST

START_TEST(any_allocation_may_fail) {
    pf_status status = PF_ERROR_MEMORY;
    size_t failures = 0;
    for (; status != PF_OK; failures++) {
        codec_use("Rich");
        pfi_writer_free(&codec.output);
        codec.counts.fail_at = codec.counts.calls + failures + 1;
        status = codec_decode(RICH);
        if (status == PF_OK)
            status = codec_encode();
        if (status != PF_OK)
            ASSERT_FAILS(status, PF_ERROR_MEMORY, "out of memory");
        codec.counts.fail_at = 0;
    }
    ck_assert_uint_gt(failures, 8);
    ck_assert_str_eq(codec_show(), RICH);
}
END_TEST

START_TEST(a_changed_byte_leaves_a_valid_value) {
    static const uint8_t bytes[] = {0x00, '.', 0x80, 0x90, 0xA0, 0xC0, 0xC3, 0xFF};
    codec_use("Rich");
    ASSERT_OK(codec_decode(RICH));
    ASSERT_OK(codec_encode());
    char changed[512];
    size_t size = codec.output.bytes.count, mistyped = 0;
    ck_assert_uint_le(size, sizeof changed);
    memcpy(changed, codec.output.bytes.items, size);
    for (size_t at = 0; at < size; at++) {
        char sound = changed[at];
        for (size_t i = 0; i < sizeof bytes; i++) {
            changed[at] = (char)bytes[i];
            mistyped += codec_decode_bytes(changed, size) == PF_ERROR_TYPE;
            ASSERT_OK(codec_encode());
        }
        changed[at] = sound;
    }
    ck_assert_uint_gt(mistyped, 20);
    ASSERT_OK(codec_decode_bytes(changed, size));
    ck_assert_str_eq(codec_show(), RICH);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, codec_close);
    tcase_add_test(tests, random_bits_come_back_the_same);
    tcase_add_loop_test(tests, limits_and_odd_floats_come_back_the_same, 0, 2);
    tcase_add_test(tests, a_struct_is_a_plain_map_by_field_name);
    tcase_add_test(tests, containers_keep_their_order_and_kinds);
    tcase_add_test(tests, callbacks_hear_of_kept_references_and_prefabs);
    tcase_add_test(tests, pointers_and_a_null_references_type_stay_in_the_process);
    tcase_add_test(tests, a_copys_transient_field_has_its_own_structs_default);
    tcase_add_test(tests, a_null_key_is_dropped_and_a_repeated_one_is_refused);
    tcase_add_test(tests, an_any_nests_to_its_limit_and_no_further);
    tcase_add_test(tests, a_damaged_extension_is_an_error);
    tcase_add_test(tests, any_allocation_may_fail);
    tcase_add_test(tests, a_changed_byte_leaves_a_valid_value);
}
