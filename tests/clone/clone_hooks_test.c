/* Clone hooks: what they see, what they decide, and what happens when they fail. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void hook(pf_type type, pf_hooks hooks) {
    ASSERT_OK(pf_world_set_hooks(scene.world, type, &hooks));
}

static pf_status halve_weight(const pf_hook_event *event, const void *original,
                              const pf_clone_map *map) {
    (void)map;
    Cargo *copy = event->component;
    ck_assert_ptr_ne(copy, original);
    ck_assert_ptr_eq(copy, cargo_of(event->object));
    ck_assert_int_eq(copy->weight, ((const Cargo *)original)->weight);
    copy->weight /= 2;
    return PF_OK;
}

START_TEST(the_hook_decides_what_the_copy_holds) {
    hook(scene.cargo, (pf_hooks){.clone = halve_weight});
    pf_object ships[70];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 70, ships, SPAWN()));
    ck_assert(cargo_of(ships[0])->weight == 10 && cargo_of(ships[69])->weight == 10);
    ck_assert_int_eq(cargo_of(must(pf_clone(scene.world, ships[0], SPAWN())))->weight, 5);
    ck_assert_int_eq(
        cargo_of(must(pf_clone(scene.world, ships[0], SPAWN(.shallow = true))))->weight, 5);
    pf_object box = scene_create(NULL, ships[0]), copies[2];
    ((Cargo *)scene_add(box, scene.cargo))->weight = 8;
    ASSERT_OK(pf_clone_together(scene.world, (pf_object[]){box, ships[1]}, 2, copies, SPAWN()));
    ck_assert(cargo_of(copies[0])->weight == 4 && cargo_of(copies[1])->weight == 5);
    ck_assert(cargo_of(box)->weight == 8 && cargo_of(ships[0])->weight == 10);
}
END_TEST

static pf_status retexture(const pf_hook_event *event, const void *original,
                           const pf_clone_map *map) {
    (void)map;
    char text[64];
    snprintf(text, sizeof text, "copy of %s",
             pf_string_text(((const pf_sprite *)original)->texture));
    return pf_string_set(event->world, &((pf_sprite *)event->component)->texture, text);
}

START_TEST(built_in_components_take_hooks_too) {
    hook(PF_SPRITE, (pf_hooks){.clone = retexture});
    pf_object ship = must(pf_instantiate(scene.world, "ship", SPAWN()));
    pf_object copy = must(pf_clone(scene.world, scene_find(ship, "Right"), SPAWN()));
    ck_assert_str_eq(pf_string_text(*(pf_string *)scene_field(copy, "Sprite.texture")),
                     "copy of copy of wing.png");
}
END_TEST

static pf_status remap_by_hand(const pf_hook_event *event, const void *original,
                               const pf_clone_map *map) {
    const Links *source = original;
    Links *copy = event->component;
    ASSERT_SAME(pf_clone_map_ref(map, source->target), copy->target);
    for (size_t i = 0; i < pf_list_count(&source->many); i++)
        ASSERT_SAME(pf_clone_map_ref(map, ref_at(&source->many, i)), ref_at(&copy->many, i));
    ASSERT_NONE(pf_clone_map_ref(map, NO_OBJECT));
    copy->kept = pf_clone_map_ref(map, source->target);
    return PF_OK;
}

START_TEST(the_map_leads_from_the_original_into_the_copy) {
    pf_world *world = scene.world;
    hook(scene.links, (pf_hooks){.clone = remap_by_hand});
    pf_object ships[3], copies[2];
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 3, ships, SPAWN()));
    ASSERT_SAME(links_of(ships[2])->kept, scene_find(ships[2], "Left/Barrel"));
    ASSERT_OK(pf_clone_many(world, ships[0], 2, copies, SPAWN()));
    ASSERT_SAME(links_of(copies[1])->kept, scene_find(copies[1], "Left/Barrel"));
    ASSERT_SAME(links_of(must(pf_clone(world, scene_find(ships[0], "Left"), SPAWN())))->kept,
                scene_find(ships[0], "Right"));
    ASSERT_SAME(links_of(must(pf_clone(world, ships[0], SPAWN(.shallow = true))))->kept,
                scene_find(ships[0], "Left/Barrel"));
    ASSERT_NONE(links_of(must(pf_instantiate(world, "ship", SPAWN(.shallow = true))))->kept);
    links_of(ships[0])->target = ships[1];
    ASSERT_OK(pf_clone_together(world, ships, 2, copies, SPAWN()));
    ASSERT_SAME(links_of(copies[0])->kept, copies[1]);
}
END_TEST

/* A component that owns native memory, so that a missed or repeated hook is a leak or a crash. */
typedef struct Buffer {
    int32_t size;
    char *bytes;
} Buffer;

static struct { int cloned, created, destroyed, fail_at; } calls;

static pf_status copy_buffer(const pf_hook_event *event, const void *original,
                             const pf_clone_map *map) {
    (void)map;
    const Buffer *source = original;
    Buffer *copy = event->component;
    ck_assert_ptr_null(copy->bytes);
    if (calls.cloned + 1 == calls.fail_at)
        return pf_fail(PF_ERROR_IO, "the device is full");
    calls.cloned++;
    copy->bytes = strdup(source->bytes ? source->bytes : "new");
    return PF_OK;
}

static void count_creation(const pf_hook_event *event) {
    (void)event;
    calls.created++;
}

static void free_buffer(const pf_hook_event *event) {
    Buffer *buffer = event->component;
    ck_assert_ptr_nonnull(buffer->bytes);
    free(buffer->bytes);
    calls.destroyed++;
}

static void count_destruction(const pf_hook_event *event) {
    (void)event;
    calls.destroyed++;
}

static pf_type use_buffers(void) {
    pf_type type =
        PF_REGISTER(scene.store, Buffer, PF_FIELD(Buffer, size, "i32"), PF_OPAQUE(Buffer, bytes));
    ASSERT_OK(
        LOAD_FILES(scene.store, "rack.prefab.yaml",
                   "components: {Buffer: {}, Cargo: {}}\n"
                   "children: [{name: Shelf, components: {Buffer: {}, Sprite: {texture: a}}}]"));
    hook(type, (pf_hooks){.clone = copy_buffer, .create = count_creation, .destroy = free_buffer});
    memset(&calls, 0, sizeof calls);
    return type;
}

START_TEST(a_hook_can_copy_opaque_bytes) {
    pf_type type = use_buffers();
    pf_object rack = must(pf_instantiate(scene.world, "rack", SPAWN()));
    ((Buffer *)scene_get(rack, type))->bytes[0] = 'f';
    pf_object copy = must(pf_clone(scene.world, rack, SPAWN()));
    ASSERT_OK(pf_destroy(scene.world, rack));
    ck_assert_str_eq(((Buffer *)scene_get(copy, type))->bytes, "few");
    scene_new_world(NULL);
    ck_assert(calls.cloned == 4 && calls.created == 4 && calls.destroyed == 4);
}
END_TEST

static pf_status spawn_three(int way, const pf_object *racks, const pf_spawn_desc *desc) {
    pf_object copies[3];
    if (way == 0)
        return pf_instantiate_many(scene.world, scene_prefab("rack"), 3, copies, desc);
    return way == 1 ? pf_clone_many(scene.world, racks[0], 3, copies, desc)
                    : pf_clone_together(scene.world, racks, 3, copies, desc);
}

START_TEST(a_failure_destroys_just_what_was_cloned) {
    use_buffers();
    pf_object racks[3], parent = scene_spawn("ship");
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("rack"), 3, racks, NULL));
    /* It has no clone hook and is never created, so it must not be destroyed. */
    hook(scene.cargo, (pf_hooks){.create = count_creation, .destroy = count_destruction});
    char *before = world_snapshot(scene.world);
    for (int way = 0; way < 3; way++) {
        for (int failing = 1; failing <= 6; failing++) {
            memset(&calls, 0, sizeof calls);
            calls.fail_at = failing;
            ASSERT_FAILS(spawn_three(way, racks, SPAWN(.parent = parent)), PF_ERROR_IO,
                         "the device is full");
            ck_assert_int_eq(calls.destroyed, failing - 1);
            ck_assert_int_eq(calls.created, 0);
            ASSERT_TEXT(world_snapshot(scene.world), before);
        }
    }
    free(before);
}
END_TEST

START_TEST(running_out_of_memory_destroys_just_what_was_cloned) {
    static const pf_transform transforms[3];
    pf_type type = use_buffers();
    size_t undone = 0;
    for (int way = 0; way < 3; way++) {
        for (size_t nth = 1, reached = 1; reached; nth++) {
            scene_new_world(NULL);
            hook(type, (pf_hooks){.clone = copy_buffer, .destroy = free_buffer});
            pf_object racks[3] = {scene_spawn("rack"), scene_spawn("rack"), scene_spawn("rack")};
            memset(&calls, 0, sizeof calls);
            scene.counts.fail_at = scene.counts.calls + nth;
            pf_status status = spawn_three(way, racks, SPAWN(.transforms = transforms));
            reached = scene.counts.calls >= scene.counts.fail_at;
            scene.counts.fail_at = 0;
            ck_assert_int_eq(status, reached ? PF_ERROR_MEMORY : PF_OK);
            ck_assert_int_eq(calls.destroyed, reached ? calls.cloned : 0);
            ck_assert_uint_eq(pf_world_count(scene.world), reached ? 6 : 12);
            undone += (size_t)calls.destroyed;
        }
    }
    ck_assert_uint_gt(undone, 0);
}
END_TEST

static pf_status refuse_the_last(void *user, pf_world *world, pf_object root, size_t index) {
    (void)user;
    ASSERT_OK(pf_field_set(world, scene_find(root, "Shelf"), "Sprite.texture", pf_text("fresh")));
    return index == 2 ? pf_fail(PF_ERROR_CALLBACK, "no room") : PF_OK;
}

START_TEST(a_failing_spawn_callback_undoes_the_clone_hooks) {
    use_buffers();
    ASSERT_FAILS(spawn_three(0, NULL, SPAWN(.prepare = refuse_the_last)), PF_ERROR_CALLBACK,
                 "no room");
    ck_assert(calls.cloned == 6 && calls.created == 0 && calls.destroyed == 6);
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
}
END_TEST

static pf_status fail_silently(const pf_hook_event *event, const void *original,
                               const pf_clone_map *map) {
    (void)event;
    (void)original;
    (void)map;
    return PF_ERROR_CALLBACK;
}

START_TEST(a_hook_that_fails_without_a_message_is_named) {
    hook(scene.cargo, (pf_hooks){.clone = fail_silently});
    pf_fail(PF_ERROR_IO, "an earlier error");
    ASSERT_NONE(pf_instantiate(scene.world, "ship", SPAWN()));
    ASSERT_LAST_ERROR(PF_ERROR_CALLBACK, "Cargo");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, the_hook_decides_what_the_copy_holds);
    ADD_STRATEGY_TEST(tests, built_in_components_take_hooks_too);
    ADD_STRATEGY_TEST(tests, the_map_leads_from_the_original_into_the_copy);
    ADD_STRATEGY_TEST(tests, a_hook_can_copy_opaque_bytes);
    ADD_STRATEGY_TEST(tests, a_failure_destroys_just_what_was_cloned);
    ADD_STRATEGY_TEST(tests, running_out_of_memory_destroys_just_what_was_cloned);
    ADD_STRATEGY_TEST(tests, a_failing_spawn_callback_undoes_the_clone_hooks);
    ADD_STRATEGY_TEST(tests, a_hook_that_fails_without_a_message_is_named);
}
