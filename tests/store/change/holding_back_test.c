/* Reloading edits that the running program's own structs and enums cannot follow. */
#include "support/project.h"

#include <prefab/loader.h>

#include <stdio.h>
#include <string.h>
#include <uv.h>

typedef struct Ship {
    int32_t hull, side, mood;
} Ship;

#define TYPES(hull, sides, moods)                                                                 \
    "Ship: {fields: {" hull ", side: Side, mood: Mood}}\n"                                        \
    "Side: {enum: [" sides "]}\nMood: {enum: [" moods "]}\n"
#define HULL "hull: {type: i32, default: 4}"
#define AS_BUILT TYPES(HULL, "red, blue", "calm, angry")
#define SHIP(values) "aliases: [boat]\ncomponents: {Ship: {" values "}}"

static pf_object rock;
static Ship *ship;

static void write_rock(int layer) {
    char text[100];
    snprintf(text, sizeof text, "components: {Sprite: {layer: %d}}", layer);
    folder_write(&project.folder, "rock.prefab.yaml", text);
}

static void write_ship(const char *types, const char *text) {
    folder_write(&project.folder, "ship.types.yaml", types);
    folder_write(&project.folder, "ship.prefab.yaml", text);
}

/* `Side` is registered, and `Mood` is only declared. */
static void start(void) {
    write_ship(AS_BUILT, SHIP("hull: 7, side: blue, mood: angry"));
    write_rock(1);
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    pf_enum_value_desc sides[] = {{.name = "red"}, {.name = "blue", .value = 1}};
    ck_assert(pf_store_register_enum(
        project.store, &(pf_enum_desc){.name = "Side", .values = sides, .value_count = 2}));
    pf_type type = PF_REGISTER(project.store, Ship, PF_FIELD(Ship, hull, "i32"),
                               PF_FIELD(Ship, side, "Side"), PF_FIELD(Ship, mood, "Mood"));
    rock = project_spawn("rock", PF_CLONE_COMPILED);
    ship = pf_get(project.world, project_spawn("ship", PF_CLONE_COMPILED), type);
    ck_assert_ptr_nonnull(ship);
}

/* The types, the ship's file, what the warning says, and the hull's first digit afterwards. */
static const char *const edits[][4] = {
    {TYPES("shield: {type: f32, default: 2}, " HULL, "red, blue", "calm, angry"),
     SHIP("hull: 8, shield: 3, side: blue, mood: angry"), "has no field 'shield'", "8"},
    {TYPES("hull: {type: string, default: thin}", "red, blue", "calm, angry"),
     SHIP("hull: thick, side: blue, mood: angry"), "registered it as 'i32'", "7"},
    {TYPES(HULL, "green, red, blue", "calm, angry"), SHIP("hull: 8, side: green"),
     "'Side' has no value 'green'", "7"},
    {TYPES(HULL, "red, blue", "angry, calm"), SHIP("hull: 8, side: blue, mood: angry"),
     "the program's struct 'Ship' cannot change", "8"},
};

static void assert_applied(const char *const *edit, int layer) {
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(INT_AT(rock, ".", "Sprite.layer"), layer);
    ck_assert_int_eq(ship->hull, edit[3][0] - '0');
    ck_assert_int_eq(ship->side + ship->mood, 2);
    ck_assert_ptr_eq(project_prefab("boat"), project_prefab("ship"));
}

START_TEST(a_reload_says_what_waits_and_applies_the_rest) {
    write_ship(edits[_i][0], edits[_i][1]);
    for (int layer = 2; layer < 4; layer++) {
        write_rock(layer);
        ASSERT_OK(pf_store_load(project.store, project.folder.path));
        assert_applied(edits[_i], layer);
    }
    ASSERT_LOGGED(edits[_i][2]);
    ASSERT_LOGGED("until the program is rebuilt");
    project_clear_log();
    write_ship(AS_BUILT, SHIP("hull: 9"));
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(ship->hull, 9);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(any_other_fault_still_refuses_the_reload) {
    write_ship(AS_BUILT, SHIP("side: green"));
    ASSERT_FAILS(pf_store_load(project.store, project.folder.path), PF_ERROR_NOT_FOUND, "green");
    write_ship(edits[0][0], SHIP("shild: 3"));
    ASSERT_FAILS(pf_store_load(project.store, project.folder.path), PF_ERROR_NOT_FOUND, "shild");
}
END_TEST

/* Polls until the rock has the layer, and tells whether a warning had the words. */
static bool await_layer(pf_loader *loader, int layer, const char *words) {
    bool warned = false;
    for (bool applied = false; !applied; uv_sleep(1)) {
        const pf_load_event *events;
        size_t count = pf_loader_poll(loader, &events);
        for (size_t i = 0; i < count; i++) {
            warned |= events[i].kind == PF_LOAD_WARNING && strstr(events[i].error.message, words);
            if (events[i].kind == PF_LOAD_DONE && pf_world_merge(project.world) == PF_OK)
                applied = INT_AT(rock, ".", "Sprite.layer") == layer;
        }
    }
    return warned;
}

START_TEST(a_watch_warns_and_goes_on_applying_edits) {
    write_ship(edits[_i][0], edits[_i][1]);
    write_rock(2);
    pf_loader *loader = pf_loader_create(project.store);
    pf_loader_load(loader, project.folder.path,
                   &(pf_load_desc){.watch = true, .settle_milliseconds = 5});
    ck_assert(await_layer(loader, 2, edits[_i][2]));
    folder_write(&project.folder, "ship.prefab.yaml", edits[_i][1]);
    write_rock(3);
    (void)await_layer(loader, 3, "");
    pf_loader_destroy(loader);
    assert_applied(edits[_i], 3);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_loop_test(tests, a_reload_says_what_waits_and_applies_the_rest, 0, 4);
    tcase_add_test(tests, any_other_fault_still_refuses_the_reload);
    tcase_add_loop_test(tests, a_watch_warns_and_goes_on_applying_edits, 0, 4);
}
