/* Parameters: declaring and binding them, and setting them from files and from a spawn. */
#include "support/folder.h"
#include "support/project.h"

#include <stdio.h>
#include <stdlib.h>

#define WITH(...)                                                                                 \
    .arguments = (const pf_argument[]){__VA_ARGS__},                                              \
    .argument_count = sizeof((const pf_argument[]){__VA_ARGS__}) / sizeof(pf_argument)

#define GUN                                                                                       \
    "parameters:\n"                                                                               \
    "  power: {type: i32, default: 2, bind: [Kit.health, 'Tip:Kit.size.width']}\n"                \
    "components: {Kit: }\n"                                                                       \
    "children: [{name: Tip, components: {Kit: }}]\n"
#define SHIP_WITH(level)                                                                          \
    "parameters:\n"                                                                               \
    "  level: {type: i32, default: " level ", description: How strong.,\n"                        \
    "          bind: [Kit.health, '$gun:power']}\n"                                               \
    "  tint: {type: vec4, bind: Sprite.color}\n"                                                  \
    "  skin: {type: string, bind: Sprite.texture}\n"                                              \
    "  boss: {type: ref, bind: Kit.to}\n"                                                         \
    "  cargo: {type: list<string>, bind: Kit.items}\n"                                            \
    "components: {Kit: , Sprite: }\n"                                                             \
    "children: [{name: Gun, id: gun, prefab: gun}]\n"

static void write_ship(void) {
    EDIT("gun", GUN, "ship", SHIP_WITH("7"));
}

static void assert_level(pf_object ship, int level) {
    ck_assert_int_eq(INT_AT(ship, ".", "Kit.health"), level);
    ck_assert_int_eq(INT_AT(ship, "Gun", "Kit.health"), level);
    ck_assert_int_eq(INT_AT(ship, "Gun/Tip", "Kit.size.width"), level);
}

static const char *text_at(pf_object root, const char *path, const char *field) {
    return pf_string_text(*(pf_string *)project_field(root, path, field));
}

START_TEST(a_default_reaches_fields_through_nested_prefabs) {
    write_ship();
    assert_level(project_spawn("ship", _i), 7);
    ck_assert_int_eq(INT_AT(project_spawn("gun", _i), ".", "Kit.health"), 2);
    ASSERT_PROBLEMS(0, 0);
}

START_TEST(a_blueprint_lists_its_parameters_with_every_field) {
    write_ship();
    pf_blueprint *ship = project_open("ship");
    size_t count = 0;
    const pf_parameter *level = pf_blueprint_parameters(ship, &count);
    ck_assert_uint_eq(count, 5);
    ck_assert_str_eq(level->name, "level");
    ck_assert_str_eq(level->description, "How strong.");
    ck_assert_uint_eq(level->type, PF_I32);
    ck_assert_uint_eq(level->binding_count, 3);
    ck_assert_str_eq(level->bindings[2].field, "Kit.size.width");
    ASSERT_SAME(level->bindings[2].object, pf_blueprint_find(ship, "Gun/Tip"));
    pf_blueprint_close(ship);
}

START_TEST(variants_and_nesting_prefabs_pass_arguments_that_are_read_by_their_type) {
    write_ship();
    EDIT("ace", "prefab: ship\narguments: {level: '010', skin: 1.10, tint: [0.1, 0, 1e1, 1]}\n",
         "fleet",
         "children:\n"
         "  - {name: A, prefab: ace, arguments: {boss: ../B, cargo: [No, 2]}}\n"
         "  - {name: B, prefab: ace, arguments: {level: 0x10}}\n",
         "war", "prefab: fleet\noverrides: {A/Gun: {arguments: {power: -3}}}\n");
    pf_object war = project_spawn("war", 0);
    ck_assert_int_eq(INT_AT(war, "A", "Kit.health"), 10);
    ck_assert_int_eq(INT_AT(war, "A/Gun/Tip", "Kit.size.width"), -3);
    assert_level(project_find(war, "B"), 16);
    ck_assert_str_eq(text_at(war, "B", "Sprite.texture"), "1.10");
    ck_assert_str_eq(text_at(war, "A", "Kit.items.0"), "No");
    ck_assert_float_eq(*(float *)project_field(war, "B", "Sprite.color.x"), 0.1F);
    ASSERT_REFERS(war, "A", "Kit.to", "B");
    ASSERT_PROBLEMS(0, 0);
}

START_TEST(a_written_value_wins_over_its_files_arguments_and_a_spawn_over_both) {
    write_ship();
    EDIT("ace", "prefab: ship\narguments: {level: 8}\ncomponents: {Kit: {health: 1}}\n");
    pf_object ace = project_spawn("ace", 0);
    ck_assert_int_eq(INT_AT(ace, ".", "Kit.health"), 1);
    ck_assert_int_eq(INT_AT(ace, "Gun", "Kit.health"), 8);
    assert_level(pf_instantiate(project.world, "ace",
                                &(pf_spawn_desc){WITH({.name = "level", .value = pf_int(4)})}),
                 4);
}

START_TEST(a_swapped_in_prefab_and_an_added_binding_take_the_inherited_value) {
    write_ship();
    EDIT("laser", "parameters: {power: {type: f32, bind: Motion.drag}}\ncomponents: {Motion: }\n",
         "ace",
         "prefab: ship\n"
         "parameters: {level: {bind: 'Fin:Kit.health'}}\n"
         "overrides: {$gun: {prefab: laser}}\n"
         "children: [{name: Fin, components: {Kit: }}]\n");
    pf_object ace = project_spawn("ace", 0);
    ck_assert_float_eq(*(float *)project_field(ace, "Gun", "Motion.drag"), 7);
    ck_assert_int_eq(INT_AT(ace, "Fin", "Kit.health"), 7);
    int32_t level = 3;
    ace = pf_instantiate(
        project.world, "ace",
        &(pf_spawn_desc){WITH({.name = "level", .value = pf_data(PF_I32, &level)})});
    ck_assert_float_eq(*(float *)project_field(ace, "Gun", "Motion.drag"), 3);
    ASSERT_PROBLEMS(0, 0);
}

START_TEST(so_do_they_for_references_and_for_structs_that_were_given_in_parts) {
    EDIT("gun",
         "parameters: {aim: {type: ref, bind: Kit.to}, size: {type: Size, bind: Kit.size}}\n"
         "components: {Kit: }",
         "laser", "prefab: gun", "ship",
         "parameters:\n"
         "  aim: {type: ref, default: $mast, bind: '$gun:aim'}\n"
         "  size: {type: Size, default: {width: 1, height: 2}, bind: '$gun:size'}\n"
         "children: [{name: Gun, id: gun, prefab: gun}, {name: Mast, id: mast}]",
         "ace",
         "prefab: ship\n"
         "parameters: {aim: {bind: 'Fin:Kit.to'},\n"
         "             size: {default: {width: 5}, bind: 'Fin:Kit.size'}}\n"
         "children: [{name: Fin, components: {Kit: }}]",
         "fleet",
         "children: [{name: A, prefab: ace}, {name: B, prefab: ace, arguments: {aim: /A}}]", "war",
         "children: [{name: F, prefab: fleet,\n"
         "            overrides: {A/Gun: {prefab: laser}, B/Gun: {prefab: laser}}}]");
    pf_object war = project_spawn("war", 0);
    ASSERT_REFERS(war, "F/A/Fin", "Kit.to", "F/A/Mast");
    ASSERT_REFERS(war, "F/A/Gun", "Kit.to", "F/A/Mast");
    ASSERT_REFERS(war, "F/B/Gun", "Kit.to", "F/A");
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(INT_AT(war, i ? "F/A/Fin" : "F/B/Gun", "Kit.size.width"), 5);
        ck_assert_int_eq(INT_AT(war, i ? "F/A/Fin" : "F/B/Gun", "Kit.size.height"), 2);
    }
    ASSERT_PROBLEMS(0, 0);
}

START_TEST(what_a_variant_removes_is_no_longer_set) {
    write_ship();
    EDIT("hulk", "prefab: ship\nremove_components: [Sprite]\narguments: {skin: a}\n"
                 "overrides: {$gun: {remove: true}}\n");
    pf_object hulk = must(pf_instantiate(project.world, "hulk",
                                         SPAWN(WITH({.name = "level", .value = pf_int(4)},
                                                    {.name = "skin", .value = pf_text("b")}))));
    ck_assert_int_eq(INT_AT(hulk, ".", "Kit.health"), 4);
    ck_assert_ptr_null(pf_get(project.world, hulk, PF_SPRITE));
    ASSERT_PROBLEMS(0, 0);
}

static const struct {
    const char *text, *words;
    bool error;
} slips[] = {
    {"parameters: {a: {type: i33}}", "did you mean 'i32'", true},
    {"parameters: {a: {bind: Kit.health}}", "needs a 'type'", true},
    {"parameters: {a: {type: any}}", "no parameter can hold any", true},
    {"parameters: {a: {type: u8, default: 300}}", "parameter 'a'", true},
    {"parameters: {a: {type: i32, bind: Kit.health}}", "has no Kit", true},
    {"parameters: {a: {type: i32, bind: 'X:Kit.health'}}", "cannot bind 'X:Kit.health'", true},
    {"parameters: {a: {type: i32, bind: Kit.helth}}\ncomponents: {Kit: }", "'health'", true},
    {"parameters: {a: {type: bool, bind: Kit.health}}\ncomponents: {Kit: }", "it is i32", true},
    {"parameters: {a: {type: i32, bind: Kit.resist.x}}\ncomponents: {Kit: }", "whole", true},
    {"parameters: {a: {type: i32, bind: Kit}}", "Component.field", true},
    {"prefab: ship\nparameters: {level: {type: f32}}", "declares it as i32", true},
    {"prefab: ship\narguments: {level: high}", "slip:2:13: error: parameter 'level'", true},
    {"prefab: ship\narguments: {level: 1.5}", "parameter 'level'", true},
    {"prefab: ship\narguments: {tint: [1, 2]}", "takes 4 values", true},
    {"parameters: {a: {type: f32, default: 2, bind: Dial.level}}\ncomponents: {Dial: }",
     "max is 1", true},
    {"parameters: {a: {type: Dial, default: {level: 2}}}", "Dial.level: 2 is out", true},
    {"prefab: ship\narguments: {levle: 1}", "did you mean 'level'", false},
    {"prefab: ship\nparameters: {a: {type: i32, bind: '$gun:pow'}}", "'power'", false},
    {"prefab: ship\nparameters: {a: {type: i32, bind: 'Gun/X:Kit.health'}}", "cannot bind", false},
};

START_TEST(a_slip_is_told_once_and_is_an_error_unless_another_file_may_explain_it) {
    folder_write(&project.folder, "dial.types.yaml",
                 "Dial: {fields: {level: {type: f32, max: 1}}}");
    write_ship();
    EDIT("slip", slips[_i].text);
    ck_assert_int_eq(pf_prefab_compile(project_prefab("slip")) != PF_OK, slips[_i].error);
    ASSERT_LOGGED(slips[_i].words);
    ASSERT_PROBLEMS((size_t)slips[_i].error, (size_t)!slips[_i].error);
}

enum {
    BATCH = 150
};

typedef struct recruit {
    pf_vec4 tint;
    int32_t level;
} recruit;

static recruit recruits[BATCH];
static pf_object roots[BATCH];

static pf_status spawn_recruits(pf_strategy strategy) {
    for (int i = 0; i < BATCH; i++)
        recruits[i] = (recruit){{(float)i, 1, 1, 1}, i % 9};
    return pf_spawn(
        project.world, "ship", BATCH, roots,
        &(pf_spawn_desc){
            .strategy = strategy,
            WITH({"level", pf_data(PF_I32, &recruits->level), .stride = sizeof(recruit)},
                 {"tint", pf_data(PF_VEC4, &recruits->tint), .stride = sizeof(recruit)})});
}

static void assert_recruits(void) {
    for (int i = 0; i < BATCH; i++) {
        assert_level(roots[i], i % 9);
        ck_assert_float_eq(*(float *)project_field(roots[i], ".", "Sprite.color.x"), (float)i);
    }
}

START_TEST(each_copy_keeps_its_own_values_through_a_reload_also_those_equal_to_the_default) {
    write_ship();
    ASSERT_OK(spawn_recruits((pf_strategy)_i));
    for (int i = 0; i < BATCH; i += 3)
        ASSERT_OK(pf_destroy(project.world, roots[i]));
    pf_object plain = project_spawn("ship", _i);
    ASSERT_OK(spawn_recruits((pf_strategy)_i));
    assert_recruits();
    pf_object clone = must(pf_clone(project.world, roots[7], NULL));
    EDIT("ship", SHIP_WITH("50"));
    ASSERT_OK(pf_world_merge(project.world));
    assert_recruits();
    assert_level(clone, 7);
    assert_level(plain, 50);
}

START_TEST(every_strategy_leaves_the_same_checksum) {
    write_ship();
    pf_world *first = project.world, *second = pf_world_create(project.store, NULL);
    ASSERT_OK(spawn_recruits(PF_CLONE_COMPILED));
    project.world = second;
    ASSERT_OK(spawn_recruits((pf_strategy)_i));
    ck_assert_uint_eq(pf_world_checksum(first), pf_world_checksum(second));
    pf_world_destroy(first);
}

START_TEST(a_batch_without_memory_makes_nothing) {
    write_ship();
    ASSERT_OK(pf_prefab_compile(project_prefab("ship")));
    pf_status status = PF_ERROR_MEMORY;
    for (size_t failures = 0; status != PF_OK; failures++) {
        ck_assert_int_eq(status, PF_ERROR_MEMORY);
        ck_assert_uint_eq(pf_world_roots(project.world, NULL, 0), 0);
        project.counts.fail_at = project.counts.calls + failures + 1;
        status = spawn_recruits((pf_strategy)_i);
    }
    project.counts.fail_at = 0;
    assert_recruits();
}

START_TEST(a_compile_without_memory_fails_cleanly) {
    write_ship();
    EDIT("ace", "prefab: ship\narguments: {level: 3, cargo: [a]}\n");
    pf_prefab *ace = project_prefab("ace");
    pf_status status = PF_ERROR_MEMORY;
    for (size_t failures = 0; status != PF_OK; failures++) {
        ck_assert_int_eq(status, PF_ERROR_MEMORY);
        project.counts.fail_at = project.counts.calls + failures + 1;
        status = pf_prefab_compile(ace);
    }
    project.counts.fail_at = 0;
    assert_level(project_spawn("ace", 0), 3);
}

static int heard_level;

static void hear_level(const pf_hook_event *event) {
    heard_level += ((pf_sprite *)event->component)->color.x == 3;
}

START_TEST(create_hooks_see_the_arguments) {
    write_ship();
    ASSERT_OK(pf_world_set_hooks(project.world, PF_SPRITE, &(pf_hooks){.create = hear_level}));
    heard_level = 0;
    ASSERT_OK(spawn_recruits((pf_strategy)_i));
    ck_assert_int_eq(heard_level, 1);
}

START_TEST(text_references_and_converted_numbers_are_taken_for_each_copy) {
    write_ship();
    pf_object boss = project_spawn("gun", 0);
    const pf_value skins[] = {pf_text("a"), pf_text("b")};
    const double levels[] = {5, 6};
    ASSERT_OK(pf_spawn(
        project.world, "ship", 2, roots,
        SPAWN(WITH({.name = "skin", .values = skins}, {.name = "boss", .value = pf_ref(boss)},
                   {"level", pf_data(PF_F64, levels), .stride = sizeof(double)}))));
    ck_assert_str_eq(text_at(roots[1], ".", "Sprite.texture"), "b");
    ASSERT_SAME(*(pf_object *)project_field(roots[1], ".", "Kit.to"), boss);
    assert_level(roots[1], 6);
}

START_TEST(a_bad_argument_makes_nothing) {
    write_ship();
    pf_world *world = project.world;
    const pf_value levels[] = {pf_int(1), pf_text("high")};
    ASSERT_FAILS(pf_spawn(world, "ship", 2, NULL, SPAWN(WITH({"level", .values = levels}))),
                 PF_ERROR_TYPE, "the argument 'level'");
    ASSERT_FAILS(pf_spawn(world, "ship", 2, NULL, SPAWN(WITH({"levl", .value = pf_int(1)}))),
                 PF_ERROR_NOT_FOUND, "did you mean 'level'");
    ASSERT_FAILS(pf_spawn(world, "ship", 2, NULL, SPAWN(WITH({.name = "level"}))),
                 PF_ERROR_ARGUMENT, "no value");
    ASSERT_FAILS(pf_spawn(world, "ship", 2, NULL, SPAWN(WITH({"level", pf_int(1), .stride = 4}))),
                 PF_ERROR_ARGUMENT, "stride");
    ck_assert_uint_eq(pf_world_roots(world, NULL, 0), 0);
    ASSERT_FAILS(pf_clone_many(world, project_spawn("ship", 0), 1, NULL,
                               SPAWN(WITH({"level", .value = pf_int(1)}))),
                 PF_ERROR_ARGUMENT, "no arguments");
}

START_TEST(a_number_that_an_enum_lacks_is_refused) {
    folder_write(&project.folder, "side.types.yaml",
                 "Team: {enum: [red, blue]}\nSide: {fields: {team: Team}}");
    EDIT("flag", "parameters: {team: {type: Team, bind: Side.team}}\ncomponents: {Side: }");
    int32_t teams[] = {1, 2};
    pf_value first = pf_data(pf_store_find_type(project.store, "Team"), teams);
    const pf_spawn_desc *desc = SPAWN(WITH({.name = "team", .value = first, .stride = 4}));
    ASSERT_FAILS(pf_spawn(project.world, "flag", 2, NULL, desc), PF_ERROR_TYPE,
                 "2 is not a value");
    ck_assert_int_eq(INT_AT(must(pf_instantiate(project.world, "flag", desc)), ".", "Side.team"),
                     1);
}

START_TEST(a_types_file_that_does_not_load_brings_no_errors_in_bindings) {
    write_ship();
    EDIT("ace", "prefab: ship\narguments: {level: 3}");
    folder_write(&project.folder, "game.types.yaml", "Kit: [");
    pf_check_counts counts;
    ck_assert_int_ne(pf_check(&(const char *){project.folder.path}, 1, NULL, &counts), PF_OK);
    ck_assert_uint_eq(counts.errors + counts.warnings, 1);
}

START_TEST(a_shallow_spawn_sets_the_root_alone) {
    write_ship();
    pf_object ship = must(pf_instantiate(
        project.world, "ship", SPAWN(.shallow = true, WITH({"level", .value = pf_int(1)}))));
    ck_assert_int_eq(INT_AT(ship, ".", "Kit.health"), 1);
}

START_TEST(a_spread_spawn_copies_its_arguments) {
    write_ship();
    int32_t levels[] = {1, 2};
    char skin[] = "red";
    pf_spawning spawning =
        pf_spawn_begin(project.world, project_prefab("ship"), 2,
                       SPAWN(WITH({"level", pf_data(PF_I32, levels), .stride = sizeof *levels},
                                  {"skin", .value = pf_text(skin)})));
    levels[1] = 99;
    skin[0] = 'x';
    for (bool done = false; !done;)
        ASSERT_OK(pf_spawn_advance(project.world, spawning, 0, roots, &done));
    assert_level(roots[1], 2);
    ck_assert_str_eq(text_at(roots[1], ".", "Sprite.texture"), "red");
}

static void spawn_pair(const pf_job *job) {
    char skin[] = "red";
    pf_object boss = pf_defer_instantiate(job->commands, "gun", NULL);
    pf_defer_instantiate(
        job->commands, "ship",
        &(pf_spawn_desc){WITH({"skin", .value = pf_text(skin)}, {"boss", .value = pf_ref(boss)})});
    skin[0] = 'x';
}

START_TEST(a_deferred_spawn_copies_its_arguments_and_takes_pending_handles) {
    write_ship();
    project_spawn("ship", 0);
    ASSERT_OK(pf_query_parallel(project.world, &(pf_query_desc){.types = PF_TYPES(PF_SPRITE)},
                                &(pf_job_desc){.run = spawn_pair}));
    ck_assert_uint_eq(pf_world_roots(project.world, roots, BATCH), 3);
    size_t red = 0;
    for (size_t i = 0; i < 3; i++)
        if (pf_get(project.world, roots[i], PF_SPRITE) &&
            strcmp(text_at(roots[i], ".", "Sprite.texture"), "red") == 0)
            red += pf_alive(project.world, *(pf_object *)project_field(roots[i], ".", "Kit.to"));
    ck_assert_uint_eq(red, 1);
}

static bool keep_text(void *user, const void *bytes, size_t size) {
    snprintf(user, 2000, "%.*s", (int)size, (const char *)bytes);
    return true;
}

START_TEST(parameters_and_arguments_are_written_as_they_were_read) {
    const char *text = "parameters:\n"
                       "  speed: {type: f32, default: 1.5, bind: [Motion.drag]}\n"
                       "prefab: ship\n"
                       "arguments: {level: 3, skin: No, tint: [1, 0, 0, 1]}\n"
                       "components:\n"
                       "  Motion:\n";
    char written[2000];
    write_ship();
    EDIT("ace", text);
    ASSERT_OK(pf_prefab_write_yaml(project_prefab("ace"), (pf_sink){keep_text, written}));
    ck_assert_str_eq(written, text);
}

void add_tests(TCase *tests) {
    project_use(tests);
    ADD_STRATEGY_TEST(tests, a_default_reaches_fields_through_nested_prefabs);
    tcase_add_test(tests, a_blueprint_lists_its_parameters_with_every_field);
    tcase_add_test(tests, variants_and_nesting_prefabs_pass_arguments_that_are_read_by_their_type);
    tcase_add_test(tests, a_written_value_wins_over_its_files_arguments_and_a_spawn_over_both);
    tcase_add_test(tests, a_swapped_in_prefab_and_an_added_binding_take_the_inherited_value);
    tcase_add_test(tests, so_do_they_for_references_and_for_structs_that_were_given_in_parts);
    ADD_STRATEGY_TEST(tests, what_a_variant_removes_is_no_longer_set);
    tcase_add_loop_test(tests,
                        a_slip_is_told_once_and_is_an_error_unless_another_file_may_explain_it, 0,
                        (int)(sizeof slips / sizeof *slips));
    ADD_STRATEGY_TEST(
        tests, each_copy_keeps_its_own_values_through_a_reload_also_those_equal_to_the_default);
    ADD_STRATEGY_TEST(tests, every_strategy_leaves_the_same_checksum);
    ADD_STRATEGY_TEST(tests, a_batch_without_memory_makes_nothing);
    tcase_add_test(tests, a_compile_without_memory_fails_cleanly);
    ADD_STRATEGY_TEST(tests, create_hooks_see_the_arguments);
    ADD_STRATEGY_TEST(tests, text_references_and_converted_numbers_are_taken_for_each_copy);
    ADD_STRATEGY_TEST(tests, a_bad_argument_makes_nothing);
    ADD_STRATEGY_TEST(tests, a_number_that_an_enum_lacks_is_refused);
    tcase_add_test(tests, a_types_file_that_does_not_load_brings_no_errors_in_bindings);
    ADD_STRATEGY_TEST(tests, a_shallow_spawn_sets_the_root_alone);
    ADD_STRATEGY_TEST(tests, a_spread_spawn_copies_its_arguments);
    tcase_add_test(tests, a_deferred_spawn_copies_its_arguments_and_takes_pending_handles);
    tcase_add_test(tests, parameters_and_arguments_are_written_as_they_were_read);
}
