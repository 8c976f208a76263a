/* Maps, through the public calls. */
#include "types/fixture.h"

#include <string.h>

static const char types[] = "Mood: {enum: [calm, angry]}\n"
                            "Cell: {fields: {row: u8, name: string,\n"
                            "                seen: {type: i32, transient: true}}}\n"
                            "Bag:\n"
                            "  fields:\n"
                            "    numbers: map<i32, i32>\n"
                            "    names: map<string, i32>\n"
                            "    words: map<string, string>\n"
                            "    objects: map<ref, i32>\n"
                            "    parts: map<component_ref, i32>\n"
                            "    moods: map<Mood, i32>\n"
                            "    cells: map<Cell, i32>\n"
                            "    routes: map<list<i32>, i32>\n"
                            "    loose: map<any, i32>\n";

/* -1 for an absent key. */
static int32_t lookup(const pf_map *map, pf_value key) {
    const int32_t *value = pf_map_get(map, key);
    return value ? *value : -1;
}

/* Check writes down every assertion that passes, which is too slow for the long loops here. */
static void put(fixture *f, pf_map *map, pf_value key, int32_t value) {
    if (!pf_map_put(f->world, map, key, pf_int(value)))
        ck_abort_msg("%s", pf_last_error()->message);
}

static void drop(fixture *f, pf_map *map, pf_value key) {
    if (pf_map_remove(f->world, map, key) != PF_OK)
        ck_abort_msg("%s", pf_last_error()->message);
}

static pf_value name_of(int32_t number, char text[16]) {
    snprintf(text, 16, "key%d", (int)number);
    return pf_text(text);
}

typedef struct model {
    int32_t keys[200], values[200];
    size_t count;
} model;

static bool agrees(const pf_map *map, const model *expected) {
    char text[16];
    size_t at = 0;
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry); at++) {
        if (at == expected->count || *(int32_t *)entry.value != expected->values[at])
            return false;
        if (pf_map_get(map, name_of(expected->keys[at], text)) != entry.value ||
            strcmp(pf_string_text(*(const pf_string *)entry.key), text) != 0)
            return false;
    }
    return at == expected->count && pf_map_count(map) == at;
}

START_TEST(random_edits_keep_insertion_order) {
    static const uint32_t key_counts[] = {6, 14, 40, 200};
    fixture f;
    fixture_open(&f, types);
    uint64_t seed = 2;
    for (size_t size = 0; size < 4; size++) {
        pf_map *map = field(&f, "Bag.names");
        model expected = {0};
        pf_map_clear(f.world, map);
        for (int32_t round = 0; round < 2000; round++) {
            char text[16];
            int32_t key = (int32_t)random_below(&seed, key_counts[size]);
            size_t at = 0;
            while (at < expected.count && expected.keys[at] != key)
                at++;
            if (random_below(&seed, 10) < (round / 500 % 2 ? 2 : 7)) {
                put(&f, map, name_of(key, text), round);
                expected.keys[at] = key;
                expected.values[at] = round;
                expected.count += at == expected.count;
            } else if (at < expected.count) {
                drop(&f, map, name_of(key, text));
                size_t rest = (--expected.count - at) * sizeof(int32_t);
                memmove(expected.keys + at, expected.keys + at + 1, rest);
                memmove(expected.values + at, expected.values + at + 1, rest);
            } else {
                ASSERT_FAILS(pf_map_remove(f.world, map, name_of(key, text)), PF_ERROR_NOT_FOUND,
                             text);
            }
            if (round % 97 == 0)
                ASSERT_OK(set(&f, "Bag.names",
                              pf_data(pf_store_find_type(f.store, "map<string, i32>"), map)));
            ck_assert(agrees(map, &expected));
        }
    }
    fixture_close(&f);
}
END_TEST

/* Each phase would take billions of steps if it were quadratic. */
START_TEST(a_hundred_thousand_keys_come_and_go_in_any_order) {
    enum {
        COUNT = 100000
    };
    fixture f;
    fixture_open(&f, types);
    pf_map *map = field(&f, "Bag.numbers");
    for (int32_t i = 0; i < COUNT; i++)
        put(&f, map, pf_int(i * 4096), i);
    for (int32_t i = 0; i < COUNT; i++) {
        put(&f, map, pf_int(-1), i);
        drop(&f, map, pf_int(-1));
    }
    size_t wrong = 0;
    for (int32_t i = 0; i < COUNT; i++)
        wrong += lookup(map, pf_int(i * 4096)) != i;
    for (int32_t i = 0; i < COUNT; i++) {
        pf_map_entry oldest = {0};
        wrong += !pf_map_next(map, &oldest) || *(int32_t *)oldest.value != i;
        drop(&f, map, pf_data(PF_I32, oldest.key));
        put(&f, map, pf_int(i * 4096 + 1), i);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(pf_map_count(map), COUNT);
    for (int64_t i = 0; i < COUNT; i++)
        drop(&f, map, pf_int(i * 7919 % COUNT * 4096 + 1));
    ck_assert(!pf_map_next(map, &(pf_map_entry){0}));
    fixture_close(&f);
}
END_TEST

START_TEST(churn_does_not_grow_a_map) {
    fixture f;
    fixture_open(&f, types);
    pf_map *map = field(&f, "Bag.numbers");
    size_t calls = 0;
    for (int32_t i = 0; i < 10000; i++) {
        put(&f, map, pf_int(i), i);
        if (i >= 20)
            drop(&f, map, pf_int(i - 20));
        if (i == 200)
            calls = f.memory.calls;
    }
    ck_assert_uint_eq(f.memory.calls, calls);
    fixture_close(&f);
}
END_TEST

START_TEST(keys_may_be_of_any_type) {
    typedef struct cell {
        uint8_t row;
        pf_string name;
        int32_t seen;
    } cell;
    fixture f;
    fixture_open(&f, types);
    pf_type cell_type = pf_store_find_type(f.store, "Cell");
    pf_type route_type = pf_store_find_type(f.store, "list<i32>");
    pf_map *cells = field(&f, "Bag.cells");
    pf_map *routes = field(&f, "Bag.routes");
    pf_map *parts = field(&f, "Bag.parts");
    pf_list route = {0};
    ASSERT_OK(pf_list_init(f.world, &route, PF_I32));
    for (int pass = 0; pass < 2; pass++) {
        for (uint8_t i = 0; i < 20; i++) {
            /* Padding and transient fields are no part of a key. */
            cell key;
            pf_component_ref part;
            memset(&key, pass, sizeof key);
            memset(&part, pass, sizeof part);
            key.row = i;
            key.name = (pf_string){0};
            part.object = f.object;
            part.type = i;
            ASSERT_OK(pf_list_resize(f.world, &route, i));
            put(&f, cells, pf_data(cell_type, &key), pass);
            put(&f, routes, pf_data(route_type, &route), pass);
            put(&f, parts, pf_data(PF_COMPONENT_REF, &part), pass);
        }
        ck_assert_uint_eq(pf_map_count(cells), 20);
        ck_assert_uint_eq(pf_map_count(routes), 20);
        ck_assert_uint_eq(pf_map_count(parts), 20);
    }
    pf_list_clear(f.world, &route);
    put(&f, field(&f, "Bag.moods"), pf_text("angry"), 4);
    ck_assert_int_eq(lookup(field(&f, "Bag.moods"), pf_int(1)), 4);
    fixture_close(&f);
}
END_TEST

START_TEST(any_keys_keep_kinds_apart_and_are_found_without_allocating) {
    fixture f;
    fixture_open(&f, types);
    pf_map *map = field(&f, "Bag.loose");
    const pf_value keys[] = {pf_int(1),   pf_float(1),        pf_bool(true),  pf_text("1"),
                             pf_text(""), pf_int(0),          pf_bool(false), pf_ref(f.object),
                             pf_int(-1),  pf_uint(UINT64_MAX)};
    for (int32_t count = 1; count <= 10; count++) {
        put(&f, map, keys[count - 1], count - 1);
        size_t calls = f.memory.calls;
        for (int32_t i = 0; i < 10; i++)
            ck_assert_int_eq(lookup(map, keys[i]), i < count ? i : -1);
        ck_assert_uint_eq(f.memory.calls, calls);
    }
    ck_assert_int_eq(lookup(map, pf_data(PF_U8, &(uint8_t){1})), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(null_and_mismatched_keys_are_refused) {
    fixture f;
    fixture_open(&f, types);
    pf_map *objects = field(&f, "Bag.objects");
    pf_value one = pf_int(1);
    pf_value null = pf_ref((pf_object){0});
    ASSERT_FAILS(status_of(pf_map_put(f.world, objects, null, one)), PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(status_of(pf_map_put(f.world, objects, one, one)), PF_ERROR_TYPE, "expected ref");
    ASSERT_FAILS(status_of(pf_map_put(f.world, field(&f, "Bag.loose"), null, one)),
                 PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(status_of(pf_map_put(f.world, objects, pf_ref(f.object), null)), PF_ERROR_TYPE,
                 "expected i32");
    ASSERT_FAILS(status_of(pf_map_put(f.world, field(&f, "Bag.loose"), pf_default(), one)),
                 PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(status_of(pf_map_put(f.world, field(&f, "Bag.names"), pf_text("\xFF"), one)),
                 PF_ERROR_ARGUMENT, "UTF-8");
    ASSERT_FAILS(status_of(pf_map_put(f.world, field(&f, "Bag.parts"),
                                      pf_data(PF_COMPONENT_REF, &(pf_component_ref){0}), one)),
                 PF_ERROR_ARGUMENT, "null");
    ck_assert_uint_eq(pf_map_count(objects), 0);
    ASSERT_FAILS(status_of(pf_map_get(objects, pf_text("a"))), PF_ERROR_TYPE, "got text");
    ck_assert_ptr_null(pf_map_get(objects, pf_ref(f.object)));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "got text");
    ASSERT_FAILS(status_of(pf_map_get(NULL, one)), PF_ERROR_ARGUMENT, "map is null");

    pf_map own = {0};
    ck_assert_ptr_null(pf_map_get(&own, one));
    ASSERT_FAILS(status_of(pf_map_put(f.world, &own, one, one)), PF_ERROR_TYPE, "pf_map_init");
    ASSERT_FAILS(pf_map_init(f.world, &own, PF_I32), PF_ERROR_TYPE, "not a map type");
    ASSERT_OK(pf_map_init(f.world, &own, pf_store_find_type(f.store, "map<i32, i32>")));
    put(&f, &own, one, 2);
    ck_assert_int_eq(lookup(&own, one), 2);
    pf_map_clear(f.world, &own);
    fixture_close(&f);
}
END_TEST

START_TEST(arguments_may_lie_in_the_map_and_allocations_may_fail) {
    fixture f;
    fixture_open(&f, types);
    pf_map *words = field(&f, "Bag.words");
    char text[16];
    const void *last = pf_map_put(f.world, words, pf_text("first"), name_of(0, text));
    for (int32_t i = 1; i < 40; i++) {
        const void *added = NULL;
        ASSERT_SURVIVES_FAILURES(
            &f,
            status_of(added =
                          pf_map_put(f.world, words, pf_data(PF_STRING, last), name_of(i, text))),
            ck_assert_uint_eq(pf_map_count(words), (size_t)i));
        last = added;
    }
    ck_assert_str_eq(text_at(&f, "Bag.words.key7"), "key8");
    for (int32_t i = 40; i < 80; i++)
        last = pf_map_put(f.world, words, name_of(i, text), pf_data(PF_STRING, last));
    ck_assert_str_eq(text_at(&f, "Bag.words.key79"), "key39");
    fixture_close(&f);
}
END_TEST

START_TEST(a_map_of_references_is_searchable_and_editable_in_every_copy) {
    fixture f;
    fixture_open(&f, types);
    const int count = _i < 4 ? 3 : 12;
    const pf_spawn_desc desc = {.strategy = (pf_strategy)(_i % 4)};
    char prefab[1024] = "children:\n";
    for (int i = 0; i < count; i++)
        snprintf(prefab + strlen(prefab), 32, "  - name: c%d\n", i);
    snprintf(prefab + strlen(prefab), 64, "components:\n  Bag:\n    objects:\n");
    for (int i = 0; i < count; i++)
        snprintf(prefab + strlen(prefab), 40, "      c%d: %d\n", i, i);
    folder_write(&f.folder, "hub.prefab.yaml", prefab);
    ASSERT_OK(pf_store_load(f.store, f.folder.path));

    pf_object copies[3];
    ASSERT_OK(
        pf_instantiate_many(f.world, pf_store_find_prefab(f.store, "hub"), 2, copies, &desc));
    copies[2] = pf_clone(f.world, copies[0], &desc);
    for (size_t copy = 0; copy < 3; copy++) {
        pf_map *map = field_of(&f, copies[copy], "Bag.objects");
        for (int i = 0; i < 30; i++)
            put(&f, map, pf_ref(pf_create(f.world, NULL, (pf_object){0})), 99);
        pf_object child = pf_first_child(f.world, copies[copy]);
        for (int i = 0; i < count; i++, child = pf_next_sibling(f.world, child))
            ck_assert_int_eq(lookup(map, pf_ref(child)), i);
    }
    pf_object fresh = pf_instantiate(f.world, "hub", &desc);
    pf_map *map = field_of(&f, fresh, "Bag.objects");
    drop(&f, map, pf_ref(pf_find(f.world, fresh, "c1")));
    ck_assert_int_eq(lookup(map, pf_ref(pf_find(f.world, fresh, "c2"))), 2);
    ck_assert_uint_eq(pf_map_count(map), (size_t)count - 1);
    fixture_close(&f);
}
END_TEST

START_TEST(a_clone_finds_an_enum_key_that_a_load_added) {
    fixture f;
    fixture_open(&f, "Bag: {fields: {moods: 'map<Mood, i32>'}}\nMood: {enum: [calm]}");
    const pf_spawn_desc desc = {.strategy = (pf_strategy)_i};
    pf_object source = pf_clone(f.world, f.object, &desc);
    fixture_load(&f, "Bag: {fields: {moods: 'map<Mood, i32>'}}\nMood: {enum: [calm, angry]}");
    put(&f, field_of(&f, source, "Bag.moods"), pf_text("angry"), 1);
    pf_object copy = pf_clone(f.world, source, &desc);
    ck_assert_msg(copy.id, "%s", pf_last_error()->message);
    ck_assert_int_eq(lookup(field_of(&f, copy, "Bag.moods"), pf_text("angry")), 1);
    fixture_close(&f);
}
END_TEST

static const char *const container_keys[][2] = {{"array<i32, 2>", "[%d, 1]"},
                                                {"map<string, i32>", "{a: %d}"},
                                                {"any", "[%d]"},
                                                {"any", "{a: %d}"}};

START_TEST(an_indexed_map_finds_keys_that_are_containers) {
    char text[600], key[32];
    snprintf(text, sizeof text, "Bag: {fields: {all: 'map<%s, i32>', one: '%s'}}",
             container_keys[_i][0], container_keys[_i][0]);
    fixture f;
    fixture_open(&f, text);
    pf_type type = 0;
    const void *one = pf_field(f.world, f.object, "Bag.one", &type);
    pf_map *all = field(&f, "Bag.all");
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 20; i++) {
            snprintf(key, sizeof key, container_keys[_i][1], i);
            ASSERT_OK(pf_field_set_yaml(f.world, f.object, "Bag.one", key));
            ck_assert_int_eq(lookup(all, pf_data(type, one)), round ? i : -1);
            put(&f, all, pf_data(type, one), i);
        }
    ck_assert_uint_eq(pf_map_count(all), 20);
    fixture_close(&f);
}
END_TEST

/* Every key is visited once and in order, unless it is removed first. */
START_TEST(a_walk_may_remove_and_add_entries) {
    fixture f;
    fixture_open(&f, types);
    pf_map *map = field(&f, "Bag.numbers");
    uint64_t seed = 1;
    for (int32_t round = 0; round < 600; round++) {
        int32_t count = round % 40, last = -1, added = 100;
        uint64_t owed = ((uint64_t)1 << count) - 1;
        pf_map_clear(f.world, map);
        for (int32_t key = 0; key < count; key++)
            put(&f, map, pf_int(key), key);
        for (pf_map_entry entry = {0}; pf_map_next(map, &entry);) {
            int32_t key = *(const int32_t *)entry.key;
            if (key <= last || *(int32_t *)entry.value != key)
                ck_abort_msg("key %d came after %d in round %d", key, last, round);
            last = key;
            for (uint32_t i = 0, more = _i == 1 ? random_below(&seed, 4) : 0; i <= more; i++) {
                int32_t victim = i ? (int32_t)random_below(&seed, (uint32_t)count) : key;
                if (i || _i == 0 || random_below(&seed, 2))
                    (void)pf_map_remove(f.world, map, pf_int(victim));
                owed &= victim < count ? ~((uint64_t)1 << victim) : UINT64_MAX;
            }
            if (_i == 2) {
                put(&f, map, pf_int(added), added);
                added++;
            }
        }
        ck_assert_uint_eq(owed, 0);
        ck_assert(_i || pf_map_count(map) == 0);
    }
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_clone_finds_an_enum_key_that_a_load_added, 0, 4);
    tcase_add_test(tests, random_edits_keep_insertion_order);
    tcase_add_test(tests, a_hundred_thousand_keys_come_and_go_in_any_order);
    tcase_add_test(tests, churn_does_not_grow_a_map);
    tcase_add_test(tests, keys_may_be_of_any_type);
    tcase_add_test(tests, any_keys_keep_kinds_apart_and_are_found_without_allocating);
    tcase_add_test(tests, null_and_mismatched_keys_are_refused);
    tcase_add_test(tests, arguments_may_lie_in_the_map_and_allocations_may_fail);
    tcase_add_loop_test(tests, a_map_of_references_is_searchable_and_editable_in_every_copy, 0, 8);
    tcase_add_loop_test(tests, an_indexed_map_finds_keys_that_are_containers, 0, 4);
    tcase_add_loop_test(tests, a_walk_may_remove_and_add_entries, 0, 3);
}
