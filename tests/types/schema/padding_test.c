/* Members that a program leaves out of a struct's description, where padding could be. */
#include "support/command.h"
#include "types/bare_store.h"

#include <string.h>

#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define SEES_PADDING true
#else
#define SEES_PADDING false
#endif

typedef struct Lamp {
    uint8_t kind;
    bool lit;
    int32_t power;
    uint8_t age;
    uint16_t flicker;
} Lamp;

#define FIELD(member, type) PF_FIELD(Lamp, member, type)
#define DESCRIBED FIELD(kind, "u8"), FIELD(power, "i32"), FIELD(age, "u8")

START_TEST(a_member_in_padding_is_an_error_where_the_compiler_can_tell) {
    pf_type type = _i ? PF_REGISTER(store, Lamp, DESCRIBED, FIELD(lit, "bool"))
                      : PF_REGISTER(store, Lamp, DESCRIBED, FIELD(flicker, "u16"));
    ck_assert_int_eq(type == 0, SEES_PADDING);
    if (!type)
        ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, _i ? "'Lamp' describes the 2 bytes at offset 10"
                                                : "'Lamp' describes the byte at offset 1");
}
END_TEST

START_TEST(true_padding_is_accepted_after_long_arrays_and_in_large_structs) {
    typedef struct Row {
        Lamp lamps[40];
        uint8_t first;
        double second;
        uint8_t last;
    } Row;
    typedef const struct Vast {
        uint8_t first;
        int32_t cells[1 << 21];
    } Vast;
    ck_assert(PF_REGISTER(store, Lamp, DESCRIBED, FIELD(lit, "bool"), FIELD(flicker, "u16")));
    ck_assert(PF_REGISTER(store, Row, PF_FIELD(Row, lamps, "array<Lamp, 40>"),
                          PF_FIELD(Row, first, "u8"), PF_FIELD(Row, second, "f64"),
                          PF_FIELD(Row, last, "u8")));
    ck_assert(PF_REGISTER(store, Vast, PF_FIELD(Vast, first, "u8"), PF_OPAQUE(Vast, cells)));
}
END_TEST

static void assert_whole(const Lamp *lamp) {
    ck_assert(lamp->lit && lamp->flicker == 700 && lamp->power == 3);
}

START_TEST(a_member_that_goes_unseen_starts_as_zero_and_is_copied_by_every_strategy) {
    typedef struct Room {
        pf_list spares;
        Lamp main, walls[2];
    } Room;
    pf_field_desc fields[] = {DESCRIBED};
    const Lamp whole = {.lit = true, .power = 3, .flicker = 700};
    pf_type lamp =
        pf_store_register_struct(store, &(pf_struct_desc){"Lamp", sizeof(Lamp), _Alignof(Lamp),
                                                          fields, 3, &whole, NULL, NULL});
    pf_type room =
        PF_REGISTER(store, Room, PF_FIELD(Room, spares, "list<Lamp>"),
                    PF_FIELD(Room, main, "Lamp"), PF_FIELD(Room, walls, "array<Lamp, 2>"));
    pf_world *world = pf_world_create(store, NULL);
    pf_object original = pf_create(world, NULL, (pf_object){0});
    Room *made = pf_add(world, original, room);
    ck_assert(made->main.power == 3 && !made->main.lit && made->main.flicker == 0);
    made->main = made->walls[1] = whole;
    ck_assert(pf_list_append(world, &made->spares, pf_data(lamp, &whole)));
    ASSERT_OK(pf_set(world, original, lamp, &whole));

    pf_object copy = pf_clone(world, original, &(pf_spawn_desc){.strategy = (pf_strategy)_i});
    const Room *copied = pf_get(world, copy, room);
    assert_whole(pf_get(world, copy, lamp));
    assert_whole(&copied->main);
    assert_whole(&copied->walls[1]);
    assert_whole(pf_list_at(&copied->spares, 0));
    ck_assert(!copied->walls[0].lit);
    pf_world_destroy(world);
}
END_TEST

static const char cpp_program[] =
    "extern \"C\" {\n#include <prefab/prefab.h>\n}\n#include <string>\n"
    "struct Plain { bool on = true; int32_t power = 2; };\n"
    "struct Named { Named() {} ~Named() {} bool on; std::string text; };\n"
    "template <typename T> pf_type in_template(pf_store *store) {\n"
    "    return PF_REGISTER(store, T, PF_FIELD(T, on, \"bool\"), PF_FIELD(T, power, \"i32\"));\n"
    "}\n"
    "bool both(pf_store *store) {\n"
    "    return in_template<Plain>(store) &&\n"
    "           PF_REGISTER(store, Named, PF_FIELD(Named, on, \"bool\"), PF_OPAQUE(Named, "
    "text));\n"
    "}\n";

START_TEST(any_class_can_be_registered_in_cpp) {
    command_result result = RUN_COMMAND_WITH(
        (command_setup){.program = "/bin/sh"}, "-ec",
        "printf %s \"$0\" | ${CXX:-c++} -std=c++11 -O2 -Wall -Wextra -Wshadow -pedantic -Werror "
        "-Iinclude -x c++ -S -o - -",
        cpp_program);
    ck_assert_msg(result.status == 0, "%.1500s", result.errors);
    command_free(&result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_member_in_padding_is_an_error_where_the_compiler_can_tell, 0, 2);
    tcase_add_test(tests, true_padding_is_accepted_after_long_arrays_and_in_large_structs);
    tcase_add_loop_test(
        tests, a_member_that_goes_unseen_starts_as_zero_and_is_copied_by_every_strategy, 0, 4);
    tcase_add_test(tests, any_class_can_be_registered_in_cpp);
}
