/* What a copy makes of each kind of field, and of the flags. */
#include "support/scene.h"
#include "support/trees.h"

#include <math.h>
#include <stdlib.h>

#define FIELD(Type, object, path) (*(Type *)scene_field(object, path))

static const char *text_at(pf_object object, const char *path) {
    return pf_string_text(FIELD(pf_string, object, path));
}

static void assert_numbers(pf_object object) {
    ck_assert(FIELD(bool, object, "Sampler.flag"));
    ck_assert(FIELD(int8_t, object, "Sampler.tiny") == INT8_MIN);
    ck_assert(FIELD(int16_t, object, "Sampler.small") == INT16_MIN);
    ck_assert(FIELD(int32_t, object, "Sampler.medium") == INT32_MIN);
    ck_assert(FIELD(int64_t, object, "Sampler.large") == INT64_MIN);
    ck_assert(FIELD(uint8_t, object, "Sampler.byte") == UINT8_MAX);
    ck_assert(FIELD(uint16_t, object, "Sampler.word") == UINT16_MAX);
    ck_assert(FIELD(uint32_t, object, "Sampler.mask") == UINT32_MAX);
    ck_assert(FIELD(uint64_t, object, "Sampler.serial") == UINT64_MAX);
    ck_assert(FIELD(float, object, "Sampler.single") == 0.1F);
    ck_assert(FIELD(double, object, "Sampler.precise") == 0.1);
    ck_assert(FIELD(pf_vec2, object, "Sampler.plane").y == 2);
    ck_assert(FIELD(pf_vec3, object, "Sampler.space").z == 3);
    ck_assert(FIELD(pf_vec4, object, "Sampler.tint").w == 4);
    ck_assert(FIELD(pf_quat, object, "Sampler.turn").x == 1);
    ck_assert(FIELD(int32_t, object, "Sampler.mood") == 1);
    ck_assert(FIELD(int32_t, object, "Sampler.grid.2.1") == 3);
    ck_assert(FIELD(int32_t, object, "Sampler.prices.ale") == 1);
    ck_assert(FIELD(int32_t, object, "Sampler.slots.0.counts.1") == 5);
}

static void assert_sampler(pf_object object) {
    pf_object child = scene_find(object, "Child");
    assert_numbers(object);
    ck_assert_str_eq(text_at(object, "Sampler.title"), "Caf\xC3\xA9");
    ck_assert_str_eq(text_at(object, "Sampler.next"), "sampler");
    ck_assert_str_eq(text_at(object, "Sampler.pair.1.label"), "b");
    ck_assert_str_eq(text_at(object, "Sampler.words.1"), "y");
    ASSERT_SAME(FIELD(pf_object, object, "Sampler.target"), child);
    ASSERT_SAME(FIELD(pf_component_ref, object, "Sampler.part").object, child);
    ASSERT_SAME(FIELD(pf_object, object, "Sampler.slot.owner"), object);
    ASSERT_SAME(FIELD(pf_object, object, "Sampler.pair.0.owner"), child);
    ASSERT_NONE(FIELD(pf_object, object, "Sampler.pair.1.owner"));
    ASSERT_SAME(FIELD(pf_object, object, "Sampler.slots.0.owner"), child);
    const pf_list *parts = pf_map_get(scene_field(object, "Sampler.parts"), pf_ref(child));
    const pf_component_ref *part = pf_list_at(parts, 0);
    ck_assert(part && part->object.id == object.id && part->type == PF_SPRITE);
    const pf_any *list =
        pf_map_get(pf_any_map(scene_field(object, "Sampler.extra")), pf_text("list"));
    ASSERT_SAME(pf_any_get(pf_list_at(pf_any_list(list), 5)).as.object, child);
}

START_TEST(every_kind_of_field_is_copied) {
    pf_object reference = must(
        pf_instantiate(scene.world, "sampler", &(pf_spawn_desc){.strategy = PF_CLONE_SERIALIZED}));
    pf_object objects[72];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("sampler"), 70, objects, SPAWN()));
    ASSERT_OK(pf_clone_many(scene.world, objects[0], 2, objects + 70, SPAWN()));
    ASSERT_OK(pf_destroy(scene.world, objects[0]));
    for (size_t i = 1; i < 72; i++) {
        assert_sampler(objects[i]);
        ASSERT_SAME_TREE(scene.world, objects[i], reference);
    }
}
END_TEST

static void grow(pf_list *list) {
    for (int i = 0; i < 20; i++)
        ck_assert_ptr_nonnull(pf_list_append(scene.world, list, pf_default()));
}

static void change_in_place(pf_object object) {
    pf_world *world = scene.world;
    const char *numbers[] = {"Sampler.numbers.0",        "Sampler.grid.2.0",
                             "Sampler.slot.counts.0",    "Sampler.pair.0.counts.0",
                             "Sampler.slots.0.counts.0", "Sampler.prices.tea"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        FIELD(int32_t, object, numbers[i]) = 99;
    FIELD(pf_vec2, object, "Collider.points.0").x = 99;
    const char *texts[] = {"Sampler.title", "Sampler.words.0", "Sampler.slots.0.label",
                           "Sprite.texture"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ASSERT_OK(pf_string_set(world, scene_field(object, texts[i]), "changed"));
    pf_map *extra = pf_any_map(scene_field(object, "Sampler.extra"));
    pf_list *list = pf_any_list(pf_map_get(extra, pf_text("list")));
    ASSERT_OK(pf_list_set(world, list, 0, pf_text("changed")));
    ASSERT_OK(pf_map_remove(world, scene_field(object, "Sampler.prices"), pf_text("ale")));
    ASSERT_OK(pf_list_remove(world, scene_field(object, "Sampler.numbers"), 1));
}

static void grow_everything(pf_object object) {
    pf_world *world = scene.world;
    const char *lists[] = {
        "Collider.points",       "Sampler.numbers",        "Sampler.empty", "Sampler.words",
        "Sampler.grid.0",        "Sampler.grid.1",         "Sampler.grid",  "Sampler.slot.counts",
        "Sampler.pair.1.counts", "Sampler.slots.0.counts", "Sampler.slots", "Sampler.notes"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        grow(scene_field(object, lists[i]));
    pf_map *parts = scene_field(object, "Sampler.parts");
    pf_map *extra = pf_any_map(scene_field(object, "Sampler.extra"));
    grow(pf_map_get(parts, pf_ref(scene_find(object, "Child"))));
    grow(pf_any_list(pf_map_get(extra, pf_text("list"))));
    ck_assert_ptr_nonnull(pf_map_put(world, parts, pf_ref(object), pf_default()));
    for (char key[] = "a"; key[0] <= 'z'; key[0]++) {
        ck_assert(
            pf_map_put(world, scene_field(object, "Sampler.prices"), pf_text(key), pf_int(1)));
        ck_assert(pf_map_put(world, extra, pf_text(key), pf_text(key)));
    }
}

START_TEST(changing_every_collection_of_one_instance_changes_no_other) {
    pf_world *world = scene.world;
    pf_object objects[5];
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("sampler"), 3, objects, SPAWN()));
    char *fresh = tree_json(world, objects[0]);
    ASSERT_OK(pf_clone_many(world, objects[1], 2, objects + 3, SPAWN()));
    for (size_t changed = 1; changed < 5; changed += 2) {
        change_in_place(objects[changed]);
        grow_everything(objects[changed]);
        for (size_t i = 0; i < 5; i += 2)
            ASSERT_TEXT(tree_json(world, objects[i]), fresh);
    }
    ASSERT_TEXT(tree_json(world, must(pf_instantiate(world, "sampler", SPAWN()))), fresh);
    ASSERT_SAME_TREE(world, objects[1], objects[3]);
    free(fresh);
}
END_TEST

START_TEST(a_clone_of_changed_values_outlives_its_source) {
    pf_object source = scene_spawn("sampler");
    change_in_place(source);
    grow_everything(source);
    pf_list_clear(scene.world, scene_field(source, "Sampler.notes"));
    char *expected = tree_json(scene.world, source);
    pf_object copy = must(pf_clone(scene.world, source, SPAWN()));
    grow_everything(source);
    ASSERT_OK(pf_destroy(scene.world, source));
    ASSERT_OK(pf_world_trim(scene.world));
    ASSERT_TEXT(tree_json(scene.world, copy), expected);
    free(expected);
}
END_TEST

START_TEST(a_reused_slot_holds_a_fresh_instance) {
    pf_world *world = scene.world;
    pf_object old = must(pf_instantiate(world, "sampler", SPAWN()));
    pf_object old_child = scene_find(old, "Child"), closet = scene_create(NULL, NO_OBJECT);
    const void *slot = scene_get(old, scene.sampler);
    char *fresh = tree_json(world, old);
    change_in_place(old);
    grow_everything(old);
    FIELD(void *, old, "Sampler.shared") = &scene;
    ASSERT_OK(pf_rename(world, old, "worn"));
    ASSERT_OK(pf_remove(world, old, PF_MOTION));
    scene_add(old, scene.bulk);
    scene_add(old_child, scene.links);
    scene_create("Extra", old_child);
    ASSERT_OK(pf_set_active(world, old_child, false));
    ASSERT_OK(pf_group_add(world, "foes", old));
    ASSERT_OK(pf_schedule(world, old, 0, "Sampler.medium", pf_int(5)));
    ASSERT_OK(pf_attach(world, old, closet, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_detach(world, old_child, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_set_active(world, closet, false));
    ASSERT_OK(pf_destroy(world, old));
    ASSERT_OK(pf_destroy(world, old_child));

    pf_object next = must(pf_instantiate(world, "sampler", SPAWN()));
    ck_assert_ptr_eq(scene_get(next, scene.sampler), slot);
    ck_assert_uint_eq(pf_groups_of(world, next, NULL, 0) + pf_scheduled_count(world, next), 0);
    ASSERT_OK(pf_world_step(world, 0));
    ASSERT_TEXT(tree_json(world, next), fresh);
    ck_assert_ptr_null(FIELD(void *, next, "Sampler.shared"));
    ASSERT_NONE(pf_parent(world, next));
    ck_assert_uint_eq(scene_count(0), 2);
    ck_assert(!pf_alive(world, old) && !pf_alive(world, old_child));
    free(fresh);
}
END_TEST

START_TEST(a_pointer_is_shared_and_a_transient_field_is_reset) {
    pf_object source = scene_spawn("sampler");
    FIELD(void *, source, "Sampler.shared") = &scene;
    FIELD(int32_t, source, "Sampler.heat") = 100;
    ck_assert(pf_list_append(scene.world, scene_field(source, "Sampler.notes"), pf_text("note")));
    for (int shallow = 0; shallow < 2; shallow++) {
        pf_object copy = must(pf_clone(scene.world, source, SPAWN(.shallow = shallow)));
        ck_assert_ptr_eq(FIELD(void *, copy, "Sampler.shared"), &scene);
        ck_assert_int_eq(FIELD(int32_t, copy, "Sampler.heat"), 7);
        ck_assert_uint_eq(pf_list_count(scene_field(copy, "Sampler.notes")), 0);
        ck_assert(pf_list_append(scene.world, scene_field(copy, "Sampler.notes"), pf_text("own")));
    }
    ck_assert_int_eq(FIELD(int32_t, source, "Sampler.heat"), 100);
    ck_assert_str_eq(text_at(source, "Sampler.notes.0"), "note");
}
END_TEST

START_TEST(transient_fields_are_reset_inside_structs_and_containers) {
    ASSERT_OK(LOAD_FILES(scene.store, "oven.types.yaml",
                         "Coil:\n"
                         "  fields:\n"
                         "    turns: i32\n"
                         "    heat: {type: i32, default: 7, transient: true}\n"
                         "Oven:\n"
                         "  fields:\n"
                         "    main: Coil\n"
                         "    pair: array<Coil, 2>\n"
                         "    spares: list<Coil>\n"
                         "    label: {type: string, default: cold, transient: true}\n"
                         "    marks: {type: list<i32>, default: [4, 5], transient: true}\n"));
    pf_object source = scene_create(NULL, NO_OBJECT);
    scene_add(source, pf_store_find_type(scene.store, "Oven"));
    ck_assert(pf_list_append(scene.world, scene_field(source, "Oven.spares"), pf_default()));
    FIELD(int32_t, source, "Oven.spares.0.turns") = 3;
    char *expected = tree_json(scene.world, source);
    for (int generation = 0; generation < 3; generation++) {
        FIELD(int32_t, source, "Oven.main.heat") = 1;
        FIELD(int32_t, source, "Oven.pair.1.heat") = 2;
        FIELD(int32_t, source, "Oven.spares.0.heat") = 3;
        FIELD(int32_t, source, "Oven.marks.0") = 9;
        ASSERT_OK(pf_string_set(scene.world, scene_field(source, "Oven.label"), "hot"));
        source = must(pf_clone(scene.world, source, SPAWN()));
        ASSERT_TEXT(tree_json(scene.world, source), expected);
    }
    free(expected);
}
END_TEST

typedef struct Voice {
    int32_t volume;
    int32_t channel[3];
} Voice;

START_TEST(opaque_bytes_are_not_copied) {
    pf_type type =
        PF_REGISTER(scene.store, Voice, PF_FIELD(Voice, volume, "i32"), PF_OPAQUE(Voice, channel));
    pf_object source = scene_create(NULL, NO_OBJECT);
    scene_add(source, type);
    for (int generation = 0; generation < 2; generation++) {
        *(Voice *)scene_get(source, type) = (Voice){5, {1, 2, 3}};
        source = must(pf_clone(scene.world, source, SPAWN()));
        const Voice *copy = scene_get(source, type);
        ck_assert(copy->volume == 5 && !copy->channel[0] && !copy->channel[1] &&
                  !copy->channel[2]);
    }
}
END_TEST

START_TEST(unusual_values_are_copied_bit_for_bit) {
    pf_object source = scene_spawn("sampler");
    pf_vec4 floats = {-0.0F, 1e-45F, -INFINITY, NAN};
    FIELD(pf_vec4, source, "Sampler.tint") = floats;
    FIELD(pf_vec4, source, "Sprite.color") = floats;
    FIELD(double, source, "Sampler.precise") = -0.0;
    FIELD(int32_t, source, "Sampler.mood") = 77;
    FIELD(int32_t, source, "Collider.shape") = -1;
    FIELD(pf_component_ref, source, "Sampler.part") = (pf_component_ref){NO_OBJECT, PF_MOTION};
    pf_object copy = must(pf_clone(scene.world, source, SPAWN()));
    ck_assert_mem_eq(scene_field(copy, "Sampler.tint"), &floats, sizeof floats);
    ck_assert_mem_eq(scene_field(copy, "Sprite.color"), &floats, sizeof floats);
    ck_assert(signbit(FIELD(double, copy, "Sampler.precise")));
    ck_assert_int_eq(FIELD(int32_t, copy, "Sampler.mood"), 77);
    ck_assert_int_eq(FIELD(int32_t, copy, "Collider.shape"), -1);
    ck_assert_uint_eq(FIELD(pf_component_ref, copy, "Sampler.part").type, PF_MOTION);
}
END_TEST

START_TEST(the_deepest_value_that_can_be_built_can_be_cloned) {
    pf_object source = scene_spawn("sampler");
    pf_any *any = scene_field(source, "Sampler.extra");
    int depth = 0;
    for (; depth < 200; depth++) {
        pf_list *list = pf_any_set_list(scene.world, any);
        if (!list)
            break;
        any = pf_list_append(scene.world, list, pf_ref(source));
    }
    pf_object copy = must(pf_clone(scene.world, source, SPAWN()));
    for (any = scene_field(copy, "Sampler.extra"); depth > 0; depth--)
        any = pf_list_at(pf_any_list(any), 0);
    ASSERT_SAME(pf_any_get(any).as.object, copy);
}
END_TEST

typedef struct Dossier {
    int32_t rank;
    pf_string title;
    pf_object friend;
    pf_list numbers;
    pf_map contacts;
} Dossier;

START_TEST(a_program_struct_needs_no_clone_code) {
    pf_world *world = scene.world;
    pf_type type = PF_REGISTER(
        scene.store, Dossier, PF_FIELD(Dossier, rank, "i32"), PF_FIELD(Dossier, title, "string"),
        PF_FIELD(Dossier, friend, "ref"), PF_FIELD(Dossier, numbers, "list<i32>"),
        PF_FIELD(Dossier, contacts, "map<ref, list<component_ref>>"));
    pf_object parent = scene_spawn("ship"), key = scene_spawn("bullet");
    pf_object source = scene_create("agent", parent);
    Dossier *original = scene_add(source, type);
    original->rank = 42;
    original->friend = parent;
    ASSERT_OK(pf_string_set(world, &original->title, "captain"));
    ck_assert(pf_list_append(world, &original->numbers, pf_int(7)));
    pf_list *parts = pf_map_put(world, &original->contacts, pf_ref(key), pf_default());
    ck_assert(pf_list_append(world, parts,
                             pf_data(PF_COMPONENT_REF, &(pf_component_ref){parent, scene.cargo})));

    pf_object clone = must(pf_clone(world, source, SPAWN()));
    const Dossier *copy = scene_get(clone, type);
    ck_assert_uint_eq(pf_world_count(world), 7);
    ASSERT_NONE(pf_parent(world, clone));
    ck_assert_int_eq(copy->rank, 42);
    ck_assert_str_eq(pf_string_text(copy->title), "captain");
    ASSERT_SAME(copy->friend, parent);
    ck_assert_ptr_ne(pf_list_at(&copy->numbers, 0), pf_list_at(&original->numbers, 0));
    ck_assert_int_eq(*(int32_t *)pf_list_at(&copy->numbers, 0), 7);
    const pf_list *copied_parts = pf_map_get(&copy->contacts, pf_ref(key));
    ck_assert(copied_parts && copied_parts != parts && pf_list_count(copied_parts) == 1);
    const pf_component_ref *part = pf_list_at(copied_parts, 0);
    ck_assert_ptr_ne(part, pf_list_at(parts, 0));
    ck_assert(part->object.id == parent.id && part->type == scene.cargo);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, every_kind_of_field_is_copied);
    ADD_STRATEGY_TEST(tests, changing_every_collection_of_one_instance_changes_no_other);
    ADD_STRATEGY_TEST(tests, a_clone_of_changed_values_outlives_its_source);
    ADD_STRATEGY_TEST(tests, a_reused_slot_holds_a_fresh_instance);
    ADD_STRATEGY_TEST(tests, a_pointer_is_shared_and_a_transient_field_is_reset);
    ADD_STRATEGY_TEST(tests, transient_fields_are_reset_inside_structs_and_containers);
    ADD_STRATEGY_TEST(tests, opaque_bytes_are_not_copied);
    ADD_STRATEGY_TEST(tests, unusual_values_are_copied_bit_for_bit);
    ADD_STRATEGY_TEST(tests, the_deepest_value_that_can_be_built_can_be_cloned);
    ADD_STRATEGY_TEST(tests, a_program_struct_needs_no_clone_code);
}
