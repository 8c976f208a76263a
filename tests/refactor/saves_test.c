/* Saves and live instances come through each refactoring of their store. */
#include "support/command.h"
#include "support/project.h"

#include <stdio.h>

/* Each step's arguments; and then the path of the muzzle, and its field. */
static const struct {
    const char *steps[4][4];
    const char *muzzle, *field;
} histories[] = {
    {{{"rename", "prefab", "ship", "fleet/scout"}}, "gun/Muzzle", "Kit.health"},
    {{{"rename", "prefab", "gun", "cannon"}}, "gun/Muzzle", "Kit.health"},
    {{{"rename", "object", "gun:Muzzle", "Tip"}}, "gun/Tip", "Kit.health"},
    {{{"rename", "object", "ship:gun", "Left"}}, "Left/Muzzle", "Kit.health"},
    {{{"rename", "type", "Kit", "Gear"}}, "gun/Muzzle", "Gear.health"},
    {{{"rename", "field", "Kit.health", "life"}}, "gun/Muzzle", "Kit.life"},
    {{{"ids"}}, "$gun/$muzzle", "Kit.health"},
    {{{"ids"},
      {"rename", "object", "gun:Muzzle", "Tip"},
      {"rename", "object", "gun:Tip", "End"},
      {"rename", "type", "Kit", "Gear"}},
     "gun/End",
     "Gear.health"},
    {{{"rename", "field", "Kit.health", "life"},
      {"rename", "field", "Kit.life", "health"},
      {"rename", "type", "Kit", "Gear"},
      {"rename", "type", "Gear", "Kit"}},
     "gun/Muzzle",
     "Kit.health"},
    {{{"rename", "prefab", "ship", "scout"},
      {"rename", "prefab", "scout", "ship"},
      {"rename", "object", "gun:Muzzle", "Tip"},
      {"rename", "object", "gun:Tip", "Muzzle"}},
     "gun/Muzzle",
     "Kit.health"},
};

static void run_step(const char *const *words) {
    command_result result =
        RUN_COMMAND_WITH((command_setup){.folder = project.folder.path}, "--store", ".", words[0],
                         words[1], words[2], words[3]);
    ck_assert_msg(result.status == 0, "%s", result.errors);
    command_free(&result);
}

/* The three crates have one name, and two have the same contents. */
static void set_crates(pf_object ship) {
    pf_object crate = pf_first_child(project.world, project_find(ship, "Hold"));
    for (int i = 0; i < 3; i++, crate = pf_next_sibling(project.world, crate))
        ASSERT_OK(pf_field_set(project.world, crate, "Kit.health", pf_int(10 + i)));
}

static void assert_as_played(pf_world *world, pf_object ship, const char *muzzle,
                             const char *field) {
    int32_t health = 0;
    ASSERT_OK(pf_field_get(world, pf_find(world, ship, muzzle), field, PF_I32, &health));
    ck_assert_int_eq(health, 7);
    pf_object crate = pf_first_child(world, pf_find(world, ship, "Hold"));
    for (int i = 0; i < 3; i++, crate = pf_next_sibling(world, crate)) {
        ASSERT_OK(pf_field_get(world, crate, field, PF_I32, &health));
        ck_assert_int_eq(health, 10 + i);
    }
    ck_assert_uint_eq(crate.id, 0);
}

static void assert_restores(const char *save, const char *muzzle, const char *field) {
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(store, project.folder.path));
    pf_world *world = pf_world_create(store, NULL);
    pf_restored *restored = pf_world_restore_file(world, save, NULL);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    ck_assert_uint_eq(restored->warning_count, 0);
    assert_as_played(world, restored->roots[0], muzzle, field);
    pf_restored_free(restored);
    pf_world_destroy(world);
    pf_store_destroy(store);
}

START_TEST(every_earlier_save_and_the_live_instance_keep_their_values) {
    EDIT("gun", "children: [{name: Sight}, {name: Muzzle, components: {Kit: {shot: ship}}}]",
         "ship",
         "children:\n- prefab: gun\n- name: Hold\n  children:\n"
         "  - {name: Crate, components: {Kit: {health: 1}}}\n"
         "  - {name: Crate, components: {Kit: {health: 2}}}\n"
         "  - {name: Crate, components: {Kit: {health: 2}}}\n");
    pf_object ship = project_spawn("ship", 0), muzzle = project_find(ship, "gun/Muzzle");
    ASSERT_OK(pf_field_set(project.world, muzzle, "Kit.health", pf_int(7)));
    set_crates(ship);
    char saves[4][1024];
    size_t count = 0;
    for (; count < 4 && histories[_i].steps[count][0]; count++) {
        snprintf(saves[count], sizeof saves[count], "%s/%zu.pfsave", project.folder.path, count);
        ASSERT_OK(pf_world_save_file(project.world, saves[count], NULL));
        run_step(histories[_i].steps[count]);
        ASSERT_OK(pf_store_load(project.store, project.folder.path));
        ASSERT_OK(pf_world_merge(project.world));
    }
    ck_assert_uint_eq(project_find(ship, histories[_i].muzzle).id, muzzle.id);
    assert_as_played(project.world, ship, histories[_i].muzzle, histories[_i].field);
    for (size_t i = 0; i < count; i++)
        assert_restores(saves[i], histories[_i].muzzle, histories[_i].field);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_loop_test(tests, every_earlier_save_and_the_live_instance_keep_their_values, 0,
                        sizeof histories / sizeof *histories);
}
