/* prefab diff, on saves that the library has written. */
#include "support/command.h"
#include "support/project.h"

#include <stdio.h>

static void save_as(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", project.folder.path, name);
    ASSERT_OK(pf_world_save_file(project.world, path, NULL));
}

static void expect(const char *first, const char *second, int status, const char *output,
                   const char *problem) {
    command_result result = RUN_COMMAND_WITH((command_setup){.folder = project.folder.path},
                                             "diff", "--store", ".", first, second);
    ck_assert_msg(result.status == status, "%d: %s", result.status, result.errors);
    ck_assert_str_eq(result.output, output);
    ck_assert_msg(problem ? strstr(result.errors, problem) != NULL : !*result.errors, "%s",
                  result.errors);
    command_free(&result);
}

START_TEST(saves_are_compared_by_place_with_the_status_of_diff) {
    EDIT("ship", "children: [{name: Gun, components: {Kit: {}}}]", "rock", "{}");
    pf_object rock = project_spawn("rock", 0);
    project_spawn("ship", 0);
    pf_object ship = project_spawn("ship", 0);
    save_as("a");
    ASSERT_OK(pf_destroy(project.world, rock));
    save_as("fewer");
    must(pf_create(project.world, "rock", NO_OBJECT));
    save_as("same");
    INT_AT(ship, "Gun", "Kit.health") = 7;
    save_as("hurt");
    expect("a", "same", 0, "", NULL);
    expect("a", "hurt", 1, "ship[1]/Gun: Kit.health\n< 100\n> 7\n", NULL);
    expect("fewer", "a", 1, "rock: (object)\n< absent\n> present\n", NULL);
    expect("a", "missing", 2, "", "missing");
    expect("rock.prefab.yaml", "a", 2, "", "rock.prefab.yaml");
    expect("a", NULL, 2, "", "diff needs A B");
    command_result full = RUN_COMMAND_WITH(
        ((command_setup){.folder = project.folder.path, .output_path = "/dev/full"}), "diff",
        "--store", ".", "a", "hurt");
    ck_assert_int_eq(full.status, 2);
    command_free(&full);
}
END_TEST

START_TEST(what_the_store_cannot_load_is_never_called_the_same) {
    EDIT("rock", "{}");
    pf_type type = PF_REGISTER(project.store, Cargo, PF_FIELD(Cargo, weight, "i32"));
    Cargo *cargo = pf_add(project.world, project_spawn("rock", 0), type);
    save_as("a");
    cargo->weight = 3;
    save_as("b");
    expect("a", "b", 2, "", "may differ in the rest");
    expect("a", "a", 0, "", "Cargo");
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, saves_are_compared_by_place_with_the_status_of_diff);
    tcase_add_test(tests, what_the_store_cannot_load_is_never_called_the_same);
}
