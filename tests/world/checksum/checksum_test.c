/* What a world's checksum covers and what it does not; and that a comparison agrees with it. */
#include "script.h"
#include "support/scene.h"
#include "world/world.h"

#include <stdio.h>

/* Two worlds that begin alike. A test changes the scene's. */
static pf_world *twin;
static pf_object sampler, ship, row, bullets[3];
static pf_mismatch mismatch;

static void populate(pf_world *world) {
    pf_world *own = scene.world;
    scene.world = world;
    sampler = scene_spawn("sampler");
    ship = scene_spawn("ship");
    row = scene_spawn("row");
    for (size_t i = 0; i < 3; i++)
        bullets[i] = scene_spawn("bullet");
    scene.world = own;
}

static void open_twins(void) {
    scene_open();
    twin = pf_world_create(scene.store, NULL);
    populate(twin);
    populate(scene.world);
}

static void close_twins(void) {
    pf_world_destroy(twin);
    scene_close();
}

static pf_object twin_of(pf_object object) {
    return (pf_object){pfi_unmarked(scene.world, object) + ((uint64_t)twin->mark << 32)};
}

static bool differ(void) {
    ASSERT_OK(pf_world_compare(scene.world, twin, PF_PAIR_BY_HANDLE, &mismatch));
    bool found = mismatch.found;
    ASSERT_OK(pf_world_compare(twin, scene.world, PF_PAIR_BY_HANDLE, &mismatch));
    ck_assert(mismatch.found == found);
    ck_assert_msg(found == (pf_world_checksum(twin) != pf_world_checksum(scene.world)),
                  "the checksums disagree with '%s: %s'", mismatch.path, mismatch.field);
    return found;
}

/* As "path|field|the twin's value|the scene's". */
static void expect(const char *wanted) {
    char text[sizeof mismatch];
    ck_assert(differ());
    snprintf(text, sizeof text, "%s|%s|%s|%s", mismatch.path, mismatch.field, mismatch.values[0],
             mismatch.values[1]);
    ck_assert_str_eq(text, wanted);
}

START_TEST(a_scripted_world_has_the_recorded_checksum_with_any_ids_and_padding) {
    ck_assert_uint_eq(script_run(false), SCRIPT_CHECKSUM);
    ck_assert_uint_eq(script_run(true), SCRIPT_CHECKSUM);
}
END_TEST

static const struct {
    const char *path, *text, *found;
} edits[] = {
    {"Sampler.flag", "false", "Sampler.flag|true|false"},
    {"Sampler.tiny", "0", "Sampler.tiny|-128|0"},
    {"Sampler.small", "0", "Sampler.small|-32768|0"},
    {"Sampler.medium", "0", "Sampler.medium|-2147483648|0"},
    {"Sampler.large", "0", "Sampler.large|-9223372036854775808|0"},
    {"Sampler.byte", "254", "Sampler.byte|255|254"},
    {"Sampler.word", "255", "Sampler.word|65535|255"},
    {"Sampler.mask", "4294967294", "Sampler.mask|4294967295|4294967294"},
    {"Sampler.serial", "4294967295", "Sampler.serial|18446744073709551615|4294967295"},
    {"Sampler.single", "-0.1", "Sampler.single|0.1|-0.1"},
    {"Sampler.precise", ".nan", "Sampler.precise|0.1|nan"},
    {"Sampler.plane", "[2, 1]", "Sampler.plane.x|1|2"},
    {"Sampler.turn.w", "-0.0", "Sampler.turn.w|0|-0"},
    {"Sampler.mood", "calm", "Sampler.mood|angry|calm"},
    {"Sampler.title", "Cafe", "Sampler.title|\"Caf\xC3\xA9\"|\"Cafe\""},
    {"Sampler.target", "null", "Sampler.target|sampler/Child (index 128, generation 0)|null"},
    {"Sampler.next", "ship", "Sampler.next|\"sampler\"|\"ship\""},
    {"Sampler.slot.label", "''", "Sampler.slot.label|\"first\"|\"\""},
    {"Sampler.pair.1.label", "a", "Sampler.pair.1.label|\"b\"|\"a\""},
    {"Sampler.numbers", "[1, 3, 2]", "Sampler.numbers.1|2|3"},
    {"Sampler.empty", "[0]", "Sampler.empty.0|absent|0"},
    {"Sampler.words", "[xy]", "Sampler.words.0|\"x\"|\"xy\""},
    {"Sampler.grid", "[[], [1], [2, 3]]", "Sampler.grid.0.0|1|absent"},
    {"Sampler.slots.0.counts.1", "6", "Sampler.slots.0.counts.1|5|6"},
    {"Sampler.prices.ale", "3", "Sampler.prices.ale|1|3"},
    {"Sampler.prices", "{ale: 1, tea: 2}", "Sampler.prices|\"tea\": 2|\"ale\": 1"},
    {"Sampler.prices.gin", "0", "Sampler.prices|absent|\"gin\": 0"},
    {"Sampler.extra.list.0", "false", "Sampler.extra.list.0|null|false"},
    {"Sampler.extra.list.3", "2", "Sampler.extra.list.3|2.5|2"},
    {"Sampler.extra.list.4", "next", "Sampler.extra.list.4|\"text\"|\"next\""},
    {"Sampler.extra.map.deep", "{}", "Sampler.extra.map.deep|[1]|{}"},
    {"Collider.points.0.y", "3", "Collider.points.0.y|2|3"},
    {"Transform.scale.z", "7", "Transform.scale.z|6|7"},
};

START_TEST(a_change_to_any_kind_of_field_shows) {
    char wanted[256];
    ck_assert(!differ());
    ASSERT_OK(pf_field_set_yaml(scene.world, sampler, edits[_i].path, edits[_i].text));
    snprintf(wanted, sizeof wanted, "sampler|%s", edits[_i].found);
    expect(wanted);
    ck_assert_uint_eq(mismatch.objects[0].id, twin_of(sampler).id);
    ck_assert_uint_eq(mismatch.objects[1].id, sampler.id);
}
END_TEST

static void change_structure(int which, const char **path, const char **field) {
    pf_world *world = scene.world;
    pf_object left = scene_find(ship, "Left"), hundredth = scene_find(row, "100");
    pf_status status = PF_OK;
    *path = which % 2 ? "row/100" : "ship/Left";
    pf_object object = which % 2 ? hundredth : left;
    static const char *const fields[] = {"(object)",       "(name)",     "(active)", "(parent)",
                                         "(next sibling)", "Cargo",      "Tag",      "Bulk",
                                         "(groups)",       "(scheduled)"};
    *field = fields[which / 2];
    switch (which / 2) {
    case 0:
        status = pf_destroy(world, object);
        break;
    case 1:
        status = pf_rename(world, object, "Other");
        break;
    case 2:
        status = pf_set_active(world, object, false);
        break;
    case 3:
        status = pf_attach(world, object, bullets[0], PF_ATTACH_KEEP_LOCAL);
        break;
    case 4:
        status = pf_attach(world, object, pf_parent(world, object), PF_ATTACH_KEEP_LOCAL);
        *path = which % 2 ? "row/99" : *path;
        break;
    case 5:
        status = pf_remove(world, object, scene.cargo);
        break;
    case 6:
    case 7:
        scene_add(object, which / 2 == 6 ? scene.tag : scene.bulk);
        break;
    case 8:
        status = pf_group_add(world, "red", object);
        break;
    default:
        status = pf_schedule(world, object, 1, "Cargo.weight", pf_int(1));
    }
    ASSERT_OK(status);
}

START_TEST(a_change_of_structure_shows_in_a_wide_and_in_a_tall_layout) {
    const char *path, *field;
    change_structure(_i, &path, &field);
    ck_assert(differ());
    ck_assert_str_eq(mismatch.path, path);
    ck_assert_str_eq(mismatch.field, field);
}
END_TEST

START_TEST(values_that_trade_places_show) {
    cargo_of(scene_find(row, "1"))->weight = 2;
    cargo_of(scene_find(row, "2"))->weight = 1;
    expect("row/1|Cargo.weight|1|2");
}
END_TEST

START_TEST(generations_count_in_objects_and_in_stale_references) {
    pf_object first = bullets[1];
    ASSERT_OK(pf_destroy(scene.world, first));
    pf_object second = scene_spawn("bullet");
    ck_assert_uint_eq(pfi_index(second), pfi_index(first));
    expect("bullet[1]|(object)|present|absent");
    ASSERT_OK(pf_destroy(scene.world, second));
    ASSERT_OK(pf_destroy(twin, twin_of(first)));
    links_of(ship)->kept = first;
    ck_assert(differ());
    ((Links *)pf_get(twin, twin_of(ship), scene.links))->kept = twin_of(first);
    ck_assert(!differ());
    links_of(ship)->kept = second;
    ck_assert(differ());
    ck_assert_ptr_nonnull(strstr(mismatch.values[1], "stale (index "));
    ASSERT_OK(pf_world_compare(twin, scene.world, PF_PAIR_BY_PLACE, &mismatch));
    ck_assert(!mismatch.found);
    links_of(ship)->kept = first;
    links_of(ship)->part.type = scene.cargo;
    ck_assert(differ());
    ck_assert_str_eq(mismatch.field, "Links.part");
}
END_TEST

START_TEST(the_order_of_a_group_and_of_an_objects_groups_counts) {
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(pf_group_add(twin, "red", twin_of(bullets[i])));
        ASSERT_OK(pf_group_add(scene.world, "red", bullets[!i]));
    }
    ck_assert(differ());
    ck_assert_str_eq(mismatch.values[0], "\"red\" first");
    ASSERT_OK(pf_group_remove(scene.world, "red", bullets[1]));
    ASSERT_OK(pf_group_add(scene.world, "red", bullets[1]));
    ck_assert(!differ());
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(pf_group_add(twin, i ? "a" : "b", twin_of(ship)));
        ASSERT_OK(pf_group_add(scene.world, i ? "b" : "a", ship));
    }
    expect("ship|(groups)|\"b\" first|\"a\" first");
}
END_TEST

START_TEST(an_instruction_counts_by_its_time_left_and_while_its_object_lives) {
    for (size_t i = 0; i < 4; i++) {
        ASSERT_OK(pf_destroy(scene.world, i < 3 ? bullets[i] : sampler));
        ASSERT_OK(pf_destroy(twin, twin_of(i < 3 ? bullets[i] : sampler)));
    }
    ASSERT_OK(pf_world_step(scene.world, 12.3F));
    ASSERT_OK(pf_schedule(scene.world, ship, 0.7F, "Cargo.weight", pf_int(5)));
    ASSERT_OK(pf_schedule(twin, twin_of(ship), 0.7F, "Cargo.weight", pf_int(5)));
    ck_assert(!differ());
    ASSERT_OK(pf_world_step(scene.world, 0.5F));
    expect("ship|(scheduled)|Cargo.weight = 5 in 0.7 s|Cargo.weight = 5 in 0.19999999 s");
    ASSERT_OK(pf_unschedule(scene.world, ship));
    ASSERT_OK(pf_schedule(scene.world, ship, 0.7F, "Cargo.weight", pf_int(6)));
    ck_assert(differ());
    ASSERT_OK(pf_unschedule(twin, twin_of(ship)));
    ASSERT_OK(pf_destroy(twin, twin_of(ship)));
    ASSERT_OK(pf_destroy(scene.world, ship));
    ck_assert(!differ());
}
END_TEST

START_TEST(how_the_world_holds_a_thing_does_not_count) {
    pf_world *world = scene.world;
    pf_object objects[] = {scene_find(ship, "Right"), scene_find(row, "199")};
    for (size_t i = 0; i < 2; i++) {
        pf_object object = objects[i], parent = pf_parent(world, object);
        Cargo cargo = *cargo_of(object);
        ASSERT_OK(pf_remove(world, object, scene.cargo));
        ASSERT_OK(pf_set(world, object, scene.cargo, &cargo));
        scene_add(object, scene.bulk);
        ASSERT_OK(pf_remove(world, object, scene.bulk));
        ck_assert(!differ());
        ASSERT_OK(pf_detach(world, object, PF_ATTACH_KEEP_LOCAL));
        ASSERT_OK(pf_attach(world, object, parent, PF_ATTACH_KEEP_LOCAL));
        ASSERT_OK(pf_rename(world, object, "Other"));
        ASSERT_OK(pf_rename(world, object, i ? "199" : "Right"));
        ASSERT_OK(pf_destroy(world, scene_create("Passing", object)));
        ck_assert(!differ());
    }
    ASSERT_OK(pf_field_set(world, sampler, "Sprite.texture", pf_text("a.png")));
    pf_list *numbers = scene_field(sampler, "Sampler.numbers");
    ASSERT_OK(pf_list_resize(world, numbers, 100));
    ASSERT_OK(pf_list_resize(world, numbers, 3));
    ASSERT_OK(pf_world_reserve(world, scene_prefab("ship"), 500));
    ASSERT_OK(pf_world_propagate(world));
    ck_assert(!differ());
    ASSERT_OK(pf_world_trim(world));
    ck_assert(!differ());
}
END_TEST

/* An object that has been renamed is never taken from its layout. */
START_TEST(after_random_edits_the_layouts_give_what_each_object_does) {
    pf_world *world = scene.world;
    uint64_t seed = (uint64_t)_i + 1;
    pf_object objects[300];
    size_t count = 0;
    for (int tree = 0; tree < 20; tree++) {
        pf_object root = tree ? scene_spawn("ship") : row;
        for (pf_object each = root; each.id; each = pf_next_in_tree(world, root, each))
            objects[count++] = each;
    }
    for (int edit = 0; edit < 3 * _i; edit++) {
        pf_object object = objects[1 + random_below(&seed, (uint32_t)count - 1)];
        pf_object other = objects[random_below(&seed, (uint32_t)count)];
        uint32_t choice = random_below(&seed, 5);
        (void)(choice == 0   ? pf_destroy(world, object)
               : choice == 1 ? pf_attach(world, object, other, PF_ATTACH_KEEP_LOCAL)
               : choice == 2 ? pf_attach_before(world, object, other, PF_ATTACH_KEEP_LOCAL)
               : choice == 3 ? pf_detach(world, object, PF_ATTACH_KEEP_LOCAL)
                             : pf_set_active(world, object, false));
    }
    uint64_t checksum = pf_world_checksum(world);
    for (size_t i = 0; i < count; i++) {
        char name[16];
        if (!pf_alive(world, objects[i]))
            continue;
        snprintf(name, sizeof name, "%s", pf_name(world, objects[i]));
        ASSERT_OK(pf_rename(world, objects[i], "Other"));
        ck_assert_uint_ne(pf_world_checksum(world), checksum);
        ASSERT_OK(pf_rename(world, objects[i], name));
    }
    ck_assert_uint_eq(pf_world_checksum(world), checksum);
}
END_TEST

/* With one handle and one value, in a slot in one world and in an added column in the other. */
START_TEST(a_spawned_object_equals_one_made_by_hand) {
    pf_world_destroy(twin);
    twin = pf_world_create(scene.store, NULL);
    scene_new_world(NULL);
    pf_object spawned = scene_spawn("bullet"), made = pf_create(twin, "bullet", NO_OBJECT);
    ASSERT_OK(pf_set(twin, made, PF_MOTION, scene_get(spawned, PF_MOTION)));
    expect(
        "bullet|Transform|absent|{position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1]}");
    ck_assert_ptr_nonnull(pf_add(twin, made, PF_TRANSFORM));
    ck_assert(!differ());
}
END_TEST

typedef struct Padded {
    uint8_t level;
    float heat;
    int16_t rank;
    double mass;
    void *body;
    char secret[8];
    int32_t cache;
} Padded;

START_TEST(padding_private_fields_and_the_bits_of_a_nan_do_not_count) {
    pf_type type = PF_REGISTER(scene.store, Padded, PF_FIELD(Padded, level, "u8"),
                               PF_FIELD(Padded, heat, "f32"), PF_FIELD(Padded, rank, "i16"),
                               PF_FIELD(Padded, mass, "f64"), PF_FIELD(Padded, body, "pointer"),
                               PF_OPAQUE(Padded, secret),
                               PF_FIELD_WITH(Padded, cache, "i32", PF_FIELD_TRANSIENT));
    Padded *both[] = {pf_add(twin, twin_of(ship), type), scene_add(ship, type)};
    for (size_t i = 0; i < 2; i++) {
        memset(both[i], i ? 0xFF : 0x5A, sizeof(Padded));
        both[i]->level = 1;
        both[i]->rank = 2;
    }
    expect("ship|Padded.heat|15365222000000000|nan");
    both[0]->heat = NAN;
    both[0]->mass = NAN;
    ASSERT_OK(pf_field_set(scene.world, sampler, "Sampler.heat", pf_int(9)));
    ck_assert(!differ());
    both[0]->heat = INFINITY;
    expect("ship|Padded.heat|inf|nan");
}
END_TEST

START_TEST(an_excluded_type_does_not_count_even_by_its_presence) {
    ASSERT_OK(pf_snapshot_exclude(scene.world, scene.cargo, true));
    expect("sampler/Child|Cargo|{weight: 1}|absent");
    ASSERT_OK(pf_snapshot_exclude(twin, scene.cargo, true));
    cargo_of(ship)->weight++;
    scene_add(bullets[0], scene.cargo);
    ck_assert(!differ());
}
END_TEST

START_TEST(a_type_too_large_for_a_plan_counts_in_full) {
    char text[8192] = "Wide:\n  fields:\n", path[32];
    for (int i = 0; i < 400; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "    f%d: i32\n", i);
    ASSERT_OK(LOAD_FILES(scene.store, "wide.types.yaml", text));
    pf_type type = pf_store_find_type(scene.store, "Wide");
    int32_t *fields = scene_add(ship, type);
    ck_assert_ptr_nonnull(pf_add(twin, twin_of(ship), type));
    for (int i = 0; i < 400; i += 57) {
        fields[i] = 1;
        ck_assert(differ());
        snprintf(path, sizeof path, "Wide.f%d", i);
        ck_assert_str_eq(mismatch.field, path);
        fields[i] = 0;
    }
    ck_assert(!differ());
}
END_TEST

START_TEST(a_checksum_neither_writes_nor_allocates) {
    static pf_world before;
    ASSERT_OK(pf_group_add(scene.world, "red", ship));
    ASSERT_OK(pf_schedule(scene.world, ship, 1, "Cargo.weight", pf_int(1)));
    uint64_t checksum = pf_world_checksum(scene.world);
    ASSERT_OK(LOAD_FILES(scene.store, "more.types.yaml", "More: {fields: {}}"));
    memcpy(&before, scene.world, sizeof before);
    size_t calls = scene.counts.calls;
    ck_assert_uint_eq(pf_world_checksum(scene.world), checksum);
    ck_assert_uint_eq(scene.counts.calls, calls);
    ck_assert_mem_eq(&before, scene.world, sizeof before);
    ck_assert_uint_eq(pf_world_checksum(NULL), 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "null");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_twins, close_twins);
    tcase_add_test(tests, a_scripted_world_has_the_recorded_checksum_with_any_ids_and_padding);
    tcase_add_loop_test(tests, a_change_to_any_kind_of_field_shows, 0, PFI_COUNT_OF(edits));
    tcase_add_loop_test(tests, a_change_of_structure_shows_in_a_wide_and_in_a_tall_layout, 0, 20);
    tcase_add_test(tests, values_that_trade_places_show);
    tcase_add_test(tests, generations_count_in_objects_and_in_stale_references);
    tcase_add_test(tests, the_order_of_a_group_and_of_an_objects_groups_counts);
    tcase_add_test(tests, an_instruction_counts_by_its_time_left_and_while_its_object_lives);
    tcase_add_test(tests, how_the_world_holds_a_thing_does_not_count);
    tcase_add_loop_test(tests, after_random_edits_the_layouts_give_what_each_object_does, 0, 20);
    tcase_add_test(tests, a_spawned_object_equals_one_made_by_hand);
    tcase_add_test(tests, padding_private_fields_and_the_bits_of_a_nan_do_not_count);
    tcase_add_test(tests, an_excluded_type_does_not_count_even_by_its_presence);
    tcase_add_test(tests, a_type_too_large_for_a_plan_counts_in_full);
    tcase_add_test(tests, a_checksum_neither_writes_nor_allocates);
}
