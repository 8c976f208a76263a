/* Shared data: its files and variants, the fields that name it, and reading it in a world. */
#include "support/folder.h"
#include "support/project.h"

#include <pthread.h>
#include <stdio.h>

typedef struct Item {
    int32_t damage;
    pf_string title, upgrade;
    pf_object owner;
} Item;

static pf_type item;

static void write_file(const char *name, const char *text) {
    folder_write(&project.folder, name, text);
}

static void set_up(void) {
    item = PF_REGISTER(project.store, Item, PF_FIELD(Item, damage, "i32"),
                       PF_FIELD(Item, title, "string"), PF_FIELD(Item, upgrade, "shared<Item>"),
                       PF_FIELD(Item, owner, "ref"));
    write_file("bag.types.yaml", "Bag: {fields: {held: shared<Item>, all: list<shared<Item>>}}\n");
    write_file("weapon.data.yaml", "type: Item\nvalue: {damage: 1, title: Weapon}\n");
    write_file("sword.data.yaml", "type: Item\nbase: weapon\naliases: [blade]\n"
                                  "value:\n  damage: 5\n  upgrade: weapon\n");
    write_file("size.data.yaml", "type: Size\n");
    EDIT("hero", "components: {Bag: {held: sword}}");
}

static const Item *held_by(pf_world *world, pf_object hero) {
    const pf_string *name = pf_field(world, hero, "Bag.held", NULL);
    const Item *held = pf_shared(world, pf_string_text(*name), item);
    ck_assert_msg(held, "%s", pf_last_error()->message);
    return held;
}

START_TEST(a_variant_is_stored_once_for_all_that_name_it) {
    set_up();
    const Item *sword = held_by(project.world, project_spawn("hero", _i));
    ck_assert_int_eq(sword->damage, 5);
    ck_assert_str_eq(pf_string_text(sword->title), "Weapon");
    ck_assert_ptr_eq(held_by(project.world, project_spawn("hero", _i)), sword);
    ck_assert_ptr_eq(pf_shared(project.world, "blade", item), sword);
    ck_assert(pf_prefab_is_shared_data(project_prefab("sword")));
    ck_assert(!pf_prefab_is_shared_data(project_prefab("hero")));
    ASSERT_PROBLEMS(0, 0);
}

START_TEST(a_reload_shows_at_the_merge_and_leaves_other_data_where_it_is) {
    set_up();
    pf_object hero = project_spawn("hero", 0);
    const Item *before = held_by(project.world, hero);
    pf_type size = pf_store_find_type(project.store, "Size");
    const void *other = pf_shared(project.world, "size", size);
    write_file("weapon.data.yaml", "type: Item\nvalue: {title: Arm}\n");
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ASSERT_OK(pf_world_trim(project.world));
    ck_assert_ptr_eq(held_by(project.world, hero), before);
    ck_assert_str_eq(pf_string_text(before->title), "Weapon");
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_str_eq(pf_string_text(held_by(project.world, hero)->title), "Arm");
    ck_assert_ptr_eq(pf_shared(project.world, "size", size), other);
}

static const Item *seen_in_hook;

static void look_at_sword(const pf_hook_event *event) {
    seen_in_hook = pf_shared(event->world, "sword", item);
}

START_TEST(the_hooks_of_a_merge_get_the_new_version) {
    set_up();
    pf_object hero = project_spawn("hero", 0);
    held_by(project.world, hero);
    ASSERT_OK(pf_world_set_hooks(project.world, PF_SPRITE, &(pf_hooks){.create = look_at_sword}));
    write_file("sword.data.yaml", "type: Item\nvalue: {damage: 6}\n");
    EDIT("hero", "components: {Bag: {held: sword}, Sprite: }");
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_ptr_eq(seen_in_hook, held_by(project.world, hero));
    ck_assert_int_eq(seen_in_hook->damage, 6);
}

START_TEST(a_prefab_whose_name_goes_to_data_counts_as_unloaded) {
    set_up();
    char before[600], after[600];
    snprintf(before, sizeof before, "%s/before.save", project.folder.path);
    snprintf(after, sizeof after, "%s/after.save", project.folder.path);
    pf_object hero = project_spawn("hero", 0);
    ASSERT_OK(pf_world_save_file(project.world, before, NULL));
    write_file("hero.data.yaml", "type: Item\n");
    EDIT("hero", "");
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(held_by(project.world, hero)->damage, 5);
    ck_assert_ptr_null(pf_world_restore_file(project.world, before, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "hero");
    ASSERT_OK(pf_world_save_file(project.world, after, NULL));
    pf_restored *restored = pf_world_restore_file(project.world, after, NULL);
    ck_assert_ptr_nonnull(restored);
    ck_assert_int_eq(held_by(project.world, restored->roots[0])->damage, 5);
    pf_restored_free(restored);
}

START_TEST(it_is_packed_and_saved_by_name) {
    set_up();
    char pack[600], save[600];
    snprintf(pack, sizeof pack, "%s/game.pfpack", project.folder.path);
    snprintf(save, sizeof save, "%s/game.save", project.folder.path);
    ASSERT_OK(
        pf_field_set(project.world, project_spawn("hero", 0), "Bag.held", pf_text("weapon")));
    ASSERT_OK(pf_world_save_file(project.world, save, NULL));
    write_file("weapon.data.yaml", "type: Item\nvalue: {damage: 9}\n");
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ASSERT_OK(pf_store_write_pack_file(project.store, pack, NULL));
    ASSERT_OK(pf_store_unload(project.store, project.folder.path));
    ASSERT_OK(pf_store_load(project.store, pack));
    pf_world *later = pf_world_create(project.store, NULL);
    pf_restored_free(pf_world_restore_file(later, save, NULL));
    pf_object hero = {0};
    ck_assert_uint_eq(pf_world_roots(later, &hero, 1), 1);
    ck_assert_int_eq(held_by(later, hero)->damage, 9);
    pf_world_destroy(later);
}

START_TEST(asking_for_the_wrong_thing_is_an_error) {
    set_up();
    ck_assert_ptr_null(pf_shared(project.world, "size", item));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "another type, Size");
    ck_assert_ptr_null(pf_shared(project.world, "hero", item));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "is a prefab");
    ck_assert_ptr_null(pf_shared(project.world, "swrod", item));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "did you mean 'sword'");
    ASSERT_NONE(pf_instantiate(project.world, "sword", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "cannot be spawned");
}

static const struct {
    const char *file, *text, *words;
} slips[] = {
    {"slip.data.yaml", "value: {damage: 1}", "needs a 'type'"},
    {"slip.data.yaml", "type: Item\nvalues: {}", "did you mean 'value'"},
    {"slip.data.yaml", "type: Item\nvalue: {damage: lots}", "slip:2:17: error: Item.damage"},
    {"slip.data.yaml", "type: Item\nvalue: {owner: .}", "refer to no object"},
    {"slip.data.yaml", "type: Item\nbase: size", "shared data of type Size, and not"},
    {"slip.data.yaml", "type: Item\nbase: hero", "is a prefab, and not"},
    {"slip.prefab.yaml", "children: [{prefab: sword}]", "and not a prefab"},
    {"slip.prefab.yaml", "components: {Bag: {all: [sword, size]}}", "slip:1:33: error"},
    {"slip.prefab.yaml", "components: {Bag: {held: hero}}", "is a prefab, and not"},
    {"slip.prefab.yaml", "components: {Kit: {shot: sword}}", "and not a prefab"},
};

START_TEST(a_check_finds_each_slip) {
    set_up();
    write_file(slips[_i].file, slips[_i].text);
    if (pf_store_load(project.store, project.folder.path) == PF_OK)
        ck_assert_int_ne(pf_prefab_check(project_prefab("slip")), PF_OK);
    ASSERT_LOGGED(slips[_i].words);
}

static bool keep_text(void *user, const void *bytes, size_t size) {
    snprintf(user, 500, "%.*s", (int)size, (const char *)bytes);
    return true;
}

START_TEST(it_is_written_as_a_data_file) {
    set_up();
    char text[500];
    ASSERT_OK(pf_prefab_write_yaml(project_prefab("sword"), (pf_sink){keep_text, text}));
    ck_assert_str_eq(text, "type: Item\nbase: weapon\naliases: [blade]\n"
                           "value:\n  damage: 5\n  upgrade: weapon\n");
}

static void *add_damage(void *sum) {
    for (int i = 0; i < 50; i++)
        *(int *)sum +=
            ((const Item *)pf_shared(project.world, i % 2 ? "sword" : "weapon", item))->damage;
    return NULL;
}

static void read_on_two_threads(const pf_job *job) {
    int *sums = job->user;
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, add_damage, &sums[1]), 0);
    add_damage(&sums[0]);
    pthread_join(other, NULL);
}

START_TEST(jobs_may_be_the_first_to_ask) {
    set_up();
    project_spawn("hero", 0);
    int sums[2] = {0};
    ASSERT_OK(pf_prefab_compile(project_prefab("sword")));
    pf_query_desc bags = {.types = PF_TYPES(pf_store_find_type(project.store, "Bag"))};
    ASSERT_OK(pf_query_parallel(project.world, &bags,
                                &(pf_job_desc){.run = read_on_two_threads, .user = sums}));
    ck_assert_int_eq(sums[0], 150);
    ck_assert_int_eq(sums[1], 150);
}

void add_tests(TCase *tests) {
    project_use(tests);
    ADD_STRATEGY_TEST(tests, a_variant_is_stored_once_for_all_that_name_it);
    tcase_add_test(tests, a_reload_shows_at_the_merge_and_leaves_other_data_where_it_is);
    tcase_add_test(tests, the_hooks_of_a_merge_get_the_new_version);
    tcase_add_test(tests, a_prefab_whose_name_goes_to_data_counts_as_unloaded);
    tcase_add_test(tests, it_is_packed_and_saved_by_name);
    tcase_add_test(tests, asking_for_the_wrong_thing_is_an_error);
    tcase_add_loop_test(tests, a_check_finds_each_slip, 0, (int)(sizeof slips / sizeof *slips));
    tcase_add_test(tests, it_is_written_as_a_data_file);
    tcase_add_test(tests, jobs_may_be_the_first_to_ask);
}
