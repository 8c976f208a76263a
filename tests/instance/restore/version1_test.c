/* A save of format version 1 must be restored for ever. Never write the fixture again: it is the
 * save of what make_level makes, with every construct of the format. */
#include "support/saves.h"
#include "support/trees.h"

static fixture f;

static void open_store(void) {
    fixture_open(&f);
    load_and_free(f.store, file_bytes(VERSION_1_PACK));
    load_and_free(f.store, file_bytes(VERSION_1_PATCH));
}

static void close_store(void) {
    ck_assert_str_eq(f.log.text, "");
    fixture_close(&f);
}

static pf_object find(pf_object from, const char *path) {
    pf_object found = pf_find(f.world, from, path);
    ck_assert_msg(found.id, "%s", pf_last_error()->message);
    return found;
}

static pf_object spawn(const char *name, pf_object parent) {
    pf_object root = fixture_spawn(&f, name);
    ASSERT_OK(pf_attach(f.world, root, parent, PF_ATTACH_KEEP_LOCAL));
    return root;
}

/* Gives the object a copy of that component of `from`. */
static void copy(pf_object to, pf_object from, const char *component) {
    pf_type type = pf_store_find_type(f.store, component);
    ASSERT_OK(pf_set(f.world, to, type, pf_get(f.world, from, type)));
}

static pf_object make_level(pf_object player) {
    pf_world *world = f.world;
    pf_object level = pf_create(world, "Level", (pf_object){0});
    pf_object ship = spawn("fighter", level), turret = spawn("turret", level);
    pf_object crate = pf_create(world, "Crate", ship);
    copy(crate, ship, "Pilot");
    copy(crate, spawn("numbers", level), "Numbers");
    copy(crate, spawn("shapes", level), "Shapes");
    copy(crate, find(turret, "Barrel"), "Collider");
    *(int32_t *)pf_field(world, crate, "Pilot.mood", NULL) = 99;
    ASSERT_OK(pf_field_set(world, crate, "Pilot.owner", pf_ref(player)));
    ASSERT_OK(pf_set_active(world, crate, false));

    ASSERT_OK(pf_rename(world, ship, "Mine"));
    ASSERT_OK(pf_field_set(world, ship, "Pilot.range.low", pf_float(-2)));
    ASSERT_OK(pf_field_set(world, ship, "Pilot.notes", pf_ref(crate)));
    ASSERT_OK(pf_set_active(world, find(ship, "Right"), true));
    ASSERT_OK(pf_remove(world, find(ship, "Left"), PF_TRANSFORM));
    ASSERT_OK(pf_destroy(world, find(ship, "Left/Barrel/Scope")));
    ASSERT_OK(pf_attach(world, find(ship, "Left/Ammo"), crate, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(world, find(ship, "Left"), ship, PF_ATTACH_KEEP_LOCAL));

    ASSERT_OK(pf_group_add(world, "crew", ship));
    ASSERT_OK(pf_group_add(world, "gear", ship));
    ASSERT_OK(pf_group_add(world, "gear", find(turret, "Shield")));
    ASSERT_OK(pf_group_add(world, "crew", find(turret, "Shield")));
    ASSERT_OK(pf_schedule(world, find(turret, "Barrel"), 1.5F, "Sprite.layer", pf_int(12)));
    ASSERT_OK(pf_schedule(world, ship, 1, "Pilot.gun", pf_ref(turret)));
    ASSERT_OK(pf_schedule(world, ship, 1, "Pilot.resist.acid", pf_float(3)));
    return level;
}

static pf_object object_of(void *player, pf_world *world, const char *key) {
    ck_assert_str_eq(key, pf_name(world, *(pf_object *)player));
    return *(pf_object *)player;
}

START_TEST(everything_is_as_it_was_saved) {
    pf_world *world = f.world;
    pf_object player = pf_create(world, "Player", (pf_object){0}), members[2];
    pf_object level = restore_tree(world, file_bytes("tests/fixtures/version1.pfsave"),
                                   &(pf_restore_desc){.object_of = object_of, .user = &player});
    ASSERT_OUTLINE(world, level,
                   "Level(Mine(Right Crate(Ammo) Left(Barrel)) turret(Barrel Ammo Shield) numbers "
                   "shapes(a/b _))");
    ck_assert_ptr_eq(pf_prefab_of(world, find(level, "Mine")),
                     pf_store_find_prefab(f.store, "fighter"));
    ck_assert_uint_eq(
        ((pf_object *)pf_field(world, find(level, "Mine/Crate"), "Pilot.owner", NULL))->id,
        player.id);
    for (int i = 0; i < 2; i++) {
        ck_assert_uint_eq(pf_group_members(world, i ? "gear" : "crew", members, 2), 2);
        ck_assert_uint_eq(members[0].id, find(level, "Mine").id);
        ck_assert_uint_eq(members[1].id, find(level, "turret/Shield").id);
    }
    pf_object expected = make_level(player);
    for (int step = 0; step < 8; step++) {
        ASSERT_SAME_TREE(world, level, expected);
        ASSERT_OK(pf_world_step(world, 0.25F));
    }
    ASSERT_CONTAINS(json_of(&f, level), "\"layer\":12");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, everything_is_as_it_was_saved);
}
