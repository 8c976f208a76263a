/* Merging stored data into a value, with keys that are field paths. */
#include "support/codec.h"
#include "support/suite.h"

#include <stdio.h>

typedef struct Stats {
    int32_t append, speed;
} Stats;

typedef struct Pilot {
    pf_vec2 at;
    pf_list items, crew, friends;
    pf_map resist;
    pf_any data;
    Stats stats, pair[2], cache;
    int32_t dotted, slashed;
} Pilot;

static void set_up(void) {
    static const char *const old_name[] = {"gear", NULL};
    codec_open();
    ck_assert(PF_REGISTER_AS(codec.store, "Stats", Stats, &(Stats){.speed = 9},
                             PF_FIELD(Stats, append, "i32"), PF_FIELD(Stats, speed, "i32")));
    pf_field_desc items = PF_FIELD(Pilot, items, "list<string>");
    pf_field_desc dotted = PF_FIELD(Pilot, dotted, "i32"),
                  slashed = PF_FIELD(Pilot, slashed, "i32");
    items.renamed_from = old_name;
    dotted.name = "at.y";
    slashed.name = "a\\.b";
    pf_field_desc fields[] = {PF_FIELD(Pilot, at, "vec2"),
                              items,
                              PF_FIELD(Pilot, crew, "list<Stats>"),
                              PF_FIELD_WITH(Pilot, friends, "list<ref>", PF_FIELD_KEEP),
                              PF_FIELD(Pilot, resist, "map<string, i32>"),
                              PF_FIELD(Pilot, data, "any"),
                              PF_FIELD(Pilot, stats, "Stats"),
                              PF_FIELD(Pilot, pair, "array<Stats, 2>"),
                              PF_FIELD_WITH(Pilot, cache, "Stats", PF_FIELD_TRANSIENT),
                              dotted,
                              slashed};
    pf_struct_desc desc = {
        "Pilot", sizeof(Pilot), _Alignof(Pilot), fields, PFI_COUNT_OF(fields), NULL, NULL, NULL};
    ck_assert_msg(pf_store_register_struct(codec.store, &desc), "%s", pf_last_error()->message);
    codec_use("Pilot");
    ASSERT_OK(codec_decode("{at: [1, 2], items: [a, b], crew: [{append: 1, speed: 2}], "
                           "resist: {fire: 1, ice: 2}, data: {list: [1], n: 2}, "
                           "stats: {append: 3, speed: 4}, pair: [{speed: 5}, {speed: 6}]}"));
}

static void assert_holds(const char *part) {
    ck_assert_msg(strstr(codec_show(), part), "%s is not in %s", part, codec_show());
}

static void assert_merges(const char *change, const char *part) {
    ASSERT_OK(codec_decode(change));
    ck_assert_str_eq(codec.warnings, "");
    assert_holds(part);
}

static void assert_ignored(const char *change, const char *warning) {
    char before[CODEC_TEXT_SIZE];
    snprintf(before, sizeof before, "%s", codec_show());
    pf_fail(PF_ERROR_BUSY, "an earlier error");
    ASSERT_OK(codec_decode(change));
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "an earlier error");
    ck_assert_msg(strstr(codec.warnings, warning), "%s gave \"%s\"", change, codec.warnings);
    ck_assert_msg(strchr(codec.warnings, '\n')[1] == '\0', "more than one: %s", codec.warnings);
    ck_assert_str_eq(codec_show(), before);
}

START_TEST(structs_merge_and_all_else_is_replaced) {
    assert_merges("{stats: {speed: 7}}", "stats: {append: 3, speed: 7}");
    assert_merges("{stats: nil}", "stats: {append: 3, speed: 7}");
    assert_merges("{crew: [{append: 8}]}", "crew: [{append: 8, speed: 9}]");
    assert_merges("{pair: [{append: 1}, {}]}",
                  "pair: [{append: 1, speed: 9}, {append: 0, speed: 9}]");
    assert_merges("{resist: {acid: 3}}", "resist: {acid: 3}");
    assert_merges("{data: {m: 1}}", "data: {m: 1}");
    assert_merges("{items: nil}", "{at: [1f, 2f], items: []");
}
END_TEST

START_TEST(a_path_sets_one_part) {
    assert_merges("{at.x: 5}", "at: [5f, 2f]");
    assert_merges("{items.1: c}", "items: [a, c]");
    assert_merges("{resist.ice: 7, resist.a\\.b: 8}", "resist: {fire: 1, ice: 7, a.b: 8}");
    assert_merges("{crew.0: {speed: 3}}", "crew: [{append: 1, speed: 3}]");
    assert_merges("{pair.1.speed: 0}", "pair: [{append: 0, speed: 5}, {append: 0, speed: 0}]");
    assert_merges("{data.list.0: x, data.more: {}}", "data: {list: [x], n: 2, more: {}}");
    assert_merges("{gear.0: z}", "items: [z, c]");
}
END_TEST

START_TEST(actions_change_a_container) {
    assert_merges("{items.append: [c, d]}", "items: [a, b, c, d]");
    assert_merges("{items.resize: 1}", "items: [a]");
    assert_merges("{crew.resize: 2}", "crew: [{append: 1, speed: 2}, {append: 0, speed: 9}]");
    assert_merges("{resist.remove: [fire]}", "resist: {ice: 2}");
    assert_merges("{data.list.append: [[]], data.remove: [n]}", "data: {list: [1, []]}");
    assert_merges("{data.list.resize: 3}", "data: {list: [1, [], nil]}");
}
END_TEST

START_TEST(phases_apply_in_order_however_keys_are_written) {
    static const char *const keys[] = {"items: [p, q, r, s]", "items.resize: 2", "items.1: x",
                                       "items.append: [y]"};
    for (int order = 0; order < 256; order++) {
        int a = order & 3, b = order >> 2 & 3, c = order >> 4 & 3, d = order >> 6;
        if ((1 << a | 1 << b | 1 << c | 1 << d) != 15)
            continue;
        char change[100];
        snprintf(change, sizeof change, "{%s, %s, %s, %s}", keys[a], keys[b], keys[c], keys[d]);
        assert_merges(change, "items: [p, x, y]");
    }
    assert_merges("{items.4: z, items.resize: 5}", "items: [p, x, y, '', z]");
    assert_merges("{resist.fire: 5, resist.remove: [fire]}", "resist: {ice: 2, fire: 5}");
    ASSERT_OK(codec_decode("{items.append: [v], items.5: w}"));
    assert_holds("'', z, v]");
}
END_TEST

START_TEST(an_actions_name_is_a_field_or_key_elsewhere) {
    assert_merges("{stats.append: 1}", "stats: {append: 1, speed: 4}");
    assert_merges("{resist.resize: 3, resist.append: 4}", "ice: 2, resize: 3, append: 4}");
}
END_TEST

START_TEST(an_exact_field_name_wins_over_a_path) {
    assert_merges("{at.y: 7, a\\.b: 8}", "at.y: 7, a\\.b: 8}");
    assert_merges("{at\\.y: 9, at.x: 0}", "at.y: 9,");
    assert_holds("at: [0f, 2f]");
}
END_TEST

START_TEST(keep_holds_along_a_path) {
    assert_merges("{friends.append: [1, 2]}", "friends: [2001, 2002]");
    assert_merges("{friends.0: 3}", "friends: [2003, 2002]");
}
END_TEST

START_TEST(a_target_that_is_gone_is_one_warning) {
    assert_ignored("{items.2: c}", "Pilot.items.2 is ignored: no element at index 2");
    assert_ignored("{itms.append: [c]}", "did you mean 'items'?");
    assert_ignored("{stats.sped: 1}", "did you mean 'speed'?");
    assert_ignored("{crew.3.speed: 1}", "index 3");
    assert_ignored("{at.z: 1}", "'z'");
    assert_ignored("{resist.remove: [acid]}", "no key 'acid'");
    assert_ignored("{data.lost.x: 1}", "no key 'lost'");
    assert_ignored("{data.list.x: 1}", "Pilot.data.list.x is ignored");
    assert_ignored("{data.n.append: [1]}", "not a list");
    assert_ignored("{cache: {speed: 1}}", "Pilot.cache is transient");
    assert_ignored("{cache.speed: 1}", "Pilot.cache is transient");
    ck_assert_int_eq(((Pilot *)codec.value)->cache.speed, 9);
}
END_TEST

START_TEST(a_key_that_cannot_apply_is_an_error) {
    ASSERT_FAILS(codec_decode("{items.append: c}"), PF_ERROR_TYPE,
                 "Pilot.items.append: expected an array of elements, but found a string");
    ASSERT_FAILS(codec_decode("{items.resize: -1}"), PF_ERROR_TYPE, "-1");
    ASSERT_FAILS(codec_decode("{resist.remove: [1]}"), PF_ERROR_TYPE, "expected string");
    ASSERT_FAILS(codec_decode("{stats.speed.x: 1}"), PF_ERROR_TYPE, "Pilot.stats.speed.x");
    ASSERT_FAILS(codec_decode("{resist.: 1}"), PF_ERROR_FORMAT, "empty segment");
    ASSERT_FAILS(codec_decode("{1: 1}"), PF_ERROR_TYPE, "the name of a field of Pilot");
}
END_TEST

START_TEST(an_error_has_the_place_of_the_nearest_string) {
    ASSERT_FAILS(codec_decode("{at.x: 1, crew: [{}, {speed: true}]}"), PF_ERROR_TYPE,
                 "Pilot.crew: element 1: Stats.speed: expected i32, but found a boolean");
    ck_assert_str_eq(pf_last_error()->file, "input");
    ck_assert_mem_eq(codec.input.bytes.items + pf_last_error()->column - 1, "speed", 5);
    ASSERT_FAILS(codec_decode("{at.x: nil, items: [a]}"), PF_ERROR_TYPE, "found null");
    ck_assert_mem_eq(codec.input.bytes.items + pf_last_error()->column - 1, "at.x", 4);
}
END_TEST

START_TEST(any_allocation_may_fail) {
    pf_status status = PF_ERROR_MEMORY;
    size_t failures = 0;
    for (; status != PF_OK; failures++) {
        codec_use("Pilot");
        codec.counts.fail_at = codec.counts.calls + failures + 1;
        status = codec_decode("{items.resize: 4, items.append: [a], resist: {ice: 1}, "
                              "resist.fire: 2, resist.remove: [ice]}");
        if (status != PF_OK)
            ASSERT_FAILS(status, PF_ERROR_MEMORY, "out of memory");
        codec.counts.fail_at = 0;
    }
    ck_assert_uint_gt(failures, 5);
    assert_holds("items: ['', '', '', '', a], crew: [], friends: [], resist: {fire: 2}");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, codec_close);
    tcase_add_test(tests, structs_merge_and_all_else_is_replaced);
    tcase_add_test(tests, a_path_sets_one_part);
    tcase_add_test(tests, actions_change_a_container);
    tcase_add_test(tests, phases_apply_in_order_however_keys_are_written);
    tcase_add_test(tests, an_actions_name_is_a_field_or_key_elsewhere);
    tcase_add_test(tests, an_exact_field_name_wins_over_a_path);
    tcase_add_test(tests, keep_holds_along_a_path);
    tcase_add_test(tests, a_target_that_is_gone_is_one_warning);
    tcase_add_test(tests, a_key_that_cannot_apply_is_an_error);
    tcase_add_test(tests, an_error_has_the_place_of_the_nearest_string);
    tcase_add_test(tests, any_allocation_may_fail);
}
