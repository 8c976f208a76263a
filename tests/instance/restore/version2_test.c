/* A save of format version 2 must be restored for ever. Never write the fixture again.
 *
 * Its level had three chests with the healths 1, 2 and 3, of which the second was destroyed, and a
 * sword that was taken. It was saved without a mod, and carries that one's pet, Aura and dead
 * boss. */
#include "support/project.h"
#include "support/saves.h"

START_TEST(traits_own_values_taken_objects_and_carried_items_are_read) {
    folder_write(&project.folder, "mod.types.yaml", "Aura: {fields: {level: i32}}");
    EDIT("pet", "components: {Kit: }", "level",
         "components: {Kit: {health: 100}}\n"
         "children: [{name: Chest, components: {Kit: {health: 2}}},\n"
         "  {name: Chest, components: {Kit: {health: 3}}}, {name: Boss}]");
    pf_object game =
        restore_tree(project.world, file_bytes("tests/fixtures/version2.pfsave"), NULL);
    ASSERT_OUTLINE(project.world, game, "Game(level(Chest) Sword pet)");
    ck_assert_int_eq(INT_AT(game, "level/Chest", "Kit.health"), 3);
    ck_assert_int_eq(INT_AT(game, "level", "Kit.health"), 0);
    ck_assert_int_eq(INT_AT(game, "level", "Aura.level"), 4);
    ck_assert_int_eq(INT_AT(game, "Sword", "Kit.health"), 7);
    ck_assert_int_eq(INT_AT(game, "pet", "Kit.health"), 9);
    ASSERT_REFERS(game, "level", "Kit.to", "pet");
    ck_assert(pf_group_has(project.world, "pets", project_find(game, "pet")));
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_test(tests, traits_own_values_taken_objects_and_carried_items_are_read);
}
