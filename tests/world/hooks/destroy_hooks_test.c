/* Destroy hooks: their order, and what they may do to the world. */
#include "support/ledger.h"
#include "support/saves.h"
#include "support/scene.h"
#include "support/trees.h"

#include <string.h>

static void on_destroy(pf_type type, void (*hook)(const pf_hook_event *)) {
    ASSERT_OK(pf_world_set_hooks(scene.world, type, &(pf_hooks){.destroy = hook}));
}

static pf_hook_event stack[1024];
static size_t stacked;

static void push(const pf_hook_event *event) {
    stack[stacked++] = *event;
}

static void pop(const pf_hook_event *event) {
    const pf_hook_event *top = &stack[--stacked];
    ck_assert(top->object.id == event->object.id && top->type == event->type &&
              top->user == event->user);
}

static pf_object edited_ship(void) {
    pf_object ship = scene_spawn("ship"), right = scene_find(ship, "Right");
    pf_object barrel = scene_find(ship, "Left/Barrel");
    ASSERT_OK(pf_attach_before(scene.world, barrel, right, PF_ATTACH_KEEP_LOCAL));
    must(pf_instantiate(scene.world, "ship", &(pf_spawn_desc){.parent = barrel}));
    must(pf_instantiate(scene.world, "bullet", &(pf_spawn_desc){.parent = barrel}));
    scene_add(right, PF_MOTION);
    return ship;
}

START_TEST(they_run_in_the_reverse_order_of_create_hooks) {
    static int listeners[2];
    pf_world *world = scene.world;
    pf_object source = edited_ship();
    text_buffer save = save_tree(world, source);
    pf_type types[] = {scene.cargo, PF_TRANSFORM, scene.links, PF_SPRITE, PF_MOTION};
    for (size_t i = 0; i < 10; i++)
        ASSERT_OK(pf_world_set_hooks(
            world, types[i / 2],
            &(pf_hooks){.create = push, .destroy = pop, .user = &listeners[i % 2]}));
    stacked = 0;
    pf_object made[] = {restore_tree(world, save, NULL), scene_spawn("ship"), scene_spawn("row"),
                        must(pf_clone(world, source, NULL))};
    ck_assert_uint_gt(stacked, 2 * (size_t)ROW_LENGTH);
    for (size_t i = 4; i--;)
        ASSERT_OK(pf_destroy(world, made[i]));
    ck_assert_uint_eq(stacked, 0);
    for (size_t i = 0; i < 5; i++)
        ASSERT_OK(pf_world_set_hooks(world, types[i], NULL));
}
END_TEST

START_TEST(the_worlds_end_takes_a_batch_from_its_back) {
    ASSERT_OK(
        pf_world_set_hooks(scene.world, scene.cargo, &(pf_hooks){.create = push, .destroy = pop}));
    stacked = 0;
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 100, NULL, NULL));
    ck_assert_uint_eq(stacked, 400);
    scene_new_world(NULL);
    ck_assert_uint_eq(stacked, 0);
}
END_TEST

static pf_object ground, other;
static size_t runs;

static void drop_loot(const pf_hook_event *event) {
    pf_transform place;
    ASSERT_OK(pf_global_transform(event->world, event->object, &place));
    pf_object loot =
        must(pf_instantiate(event->world, "bullet", &(pf_spawn_desc){.transforms = &place}));
    ASSERT_OK(pf_field_set(event->world, loot, "Motion.drag", pf_int(2)));
    ASSERT_OK(pf_rename(event->world, loot, pf_name(event->world, event->object)));
    scene_add(loot, scene.bulk);
    ASSERT_OK(pf_attach(event->world, loot, ground, PF_ATTACH_KEEP_GLOBAL));
}

START_TEST(the_dying_drop_loot) {
    ground = scene_create("ground", NO_OBJECT);
    on_destroy(scene.cargo, drop_loot);
    pf_object ship = must(pf_instantiate(scene.world, "ship", &(pf_spawn_desc){.parent = ground}));
    if (_i)
        ASSERT_OK(pf_remove(scene.world, scene_find(ship, "Right"), scene.cargo));
    ASSERT_OK(pf_destroy(scene.world, ship));
    ASSERT_OUTLINE(scene.world, ground, "ground(Right Barrel Left ship)");
    ck_assert_float_eq(transform_of(scene_find(ground, "ship"))->position.z, 3);
    ck_assert_uint_eq(scene_count(scene.bulk), 4);
    ck_assert_uint_eq(pf_world_count(scene.world), 5);
}
END_TEST

#define ASSERT_DYING(failed)                                                                      \
    do {                                                                                          \
        pf_fail(PF_ERROR_IO, "no call has failed");                                               \
        ck_assert(failed);                                                                        \
        ASSERT_LAST_ERROR(PF_ERROR_BUSY, "being destroyed");                                      \
    } while (0)

static void try_the_dying(const pf_hook_event *event) {
    pf_world *world = event->world;
    pf_object root = scene_find(event->object, "/"), left = scene_find(root, "Left");
    text_buffer save = save_tree(world, ground);
    ASSERT_DYING(pf_attach(world, ground, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_DYING(pf_attach_before(world, ground, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_DYING(pf_attach(world, left, ground, PF_ATTACH_KEEP_LOCAL));
    ASSERT_DYING(pf_detach(world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_DYING(!pf_create(world, NULL, root).id);
    ASSERT_DYING(!pf_instantiate(world, "bullet", &(pf_spawn_desc){.parent = root}).id);
    ASSERT_DYING(!pf_clone(world, ground, &(pf_spawn_desc){.parent = root}).id);
    ASSERT_DYING(
        !pf_world_restore(world, save.text, save.length, &(pf_restore_desc){.parent = root}));
    ASSERT_DYING(!pf_add(world, root, scene.tag));
    ASSERT_DYING(pf_set(world, root, PF_MOTION, &(pf_motion){.drag = 1}));
    ASSERT_DYING(pf_remove(world, root, PF_TRANSFORM));
    ASSERT_DYING(pf_set_active(world, root, false));
    ASSERT_FAILS(pf_revert(world, other, NULL), PF_ERROR_BUSY, "hook");
    ASSERT_FAILS(pf_world_merge(world), PF_ERROR_BUSY, "hook");
    ASSERT_FAILS(pf_world_trim(world), PF_ERROR_BUSY, "hook");
    ASSERT_FAILS(pf_world_set_hooks(world, scene.tag, NULL), PF_ERROR_BUSY, "hook");
    ASSERT_OK(pf_destroy(world, root));
    ASSERT_OK(pf_destroy(world, left));
    free(save.text);
    runs++;
}

START_TEST(the_structure_of_the_dying_is_fixed) {
    ground = scene_create("ground", NO_OBJECT);
    other = scene_spawn("bullet");
    /* So that the same calls have nothing left to allocate, and may take a quicker way. */
    pf_object ship = scene_spawn("ship"), tagged = scene_spawn("ship");
    scene_add(tagged, scene.tag);
    ASSERT_OK(pf_attach(scene.world, ground, scene_find(tagged, "Left"), PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, ground, other, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(scene.world, tagged));
    on_destroy(scene.cargo, try_the_dying);
    runs = 0;
    ASSERT_OK(pf_destroy(scene.world, ship));
    ck_assert_uint_eq(runs, 4);
    ck_assert_uint_eq(pf_world_count(scene.world), 2);
}
END_TEST

static void leave_a_corpse(const pf_hook_event *event) {
    if (!runs++)
        other = pf_clone(event->world, event->object, NULL);
}

START_TEST(the_dying_can_be_cloned_but_not_by_a_clone_hook) {
    static ledger book;
    ledger_listen(scene.world, PF_MOTION, &book, _i);
    on_destroy(PF_TRANSFORM, leave_a_corpse);
    runs = 0;
    ASSERT_OK(pf_destroy(scene.world, scene_spawn("bullet")));
    ck_assert_uint_eq(book.held, !_i);
    ck_assert(pf_alive(scene.world, other) == !_i);
    if (_i)
        ASSERT_LAST_ERROR(PF_ERROR_BUSY, "clone hook of Motion");
}
END_TEST

static void take_the_ship_along(const pf_hook_event *event) {
    ASSERT_OK(pf_unload(event->world, other));
    ck_assert(pf_alive(event->world, other) && pf_alive(event->world, event->object));
}

START_TEST(an_ancestor_goes_once_the_hooks_below_it_are_done) {
    static ledger book;
    ledger_listen(scene.world, scene.cargo, &book, false);
    other = scene_spawn("ship");
    on_destroy(PF_SPRITE, take_the_ship_along);
    pf_object barrel = scene_find(other, "Left/Barrel");
    ASSERT_OK(_i ? pf_remove(scene.world, barrel, PF_SPRITE) : pf_destroy(scene.world, barrel));
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
    ck_assert(book.held == 0 && book.cause == PF_CAUSE_UNLOAD);
}
END_TEST

static void char_the_object(const pf_hook_event *event) {
    runs++;
    ASSERT_OK(pf_remove(event->world, event->object, event->type));
    pf_type types[] = {PF_MOTION, PF_SPRITE, PF_COLLIDER, scene.cargo, scene.links, scene.tag};
    for (size_t i = 0; i < 6; i++)
        scene_add(event->object, types[i]);
}

START_TEST(the_hook_of_a_removal_may_edit_its_object) {
    pf_object box = scene_create("box", NO_OBJECT);
    scene_add(box, scene.bulk);
    on_destroy(scene.bulk, char_the_object);
    runs = 0;
    ASSERT_OK(pf_remove(scene.world, box, scene.bulk));
    ck_assert_uint_eq(runs, 1);
    ck_assert_uint_eq(pf_components_of(scene.world, box, NULL, 0), 6);
    ck_assert_ptr_null(pf_get(scene.world, box, scene.bulk));
}
END_TEST

#define BARRELS 3000
static pf_object barrels[BARRELS];

static void explode(const pf_hook_event *event) {
    int32_t at = ((Cargo *)event->component)->weight;
    runs++;
    for (int32_t near = at - 2; near <= at + 2; near++)
        if (near >= 0 && near < BARRELS && pf_alive(event->world, barrels[near]) &&
            pf_destroy(event->world, barrels[near]) != PF_OK)
            ck_abort_msg("%s", pf_last_error()->message);
    if (runs == 1)
        ck_assert(!pf_alive(event->world, barrels[at - 2]));
    scene_spawn("bullet");
}

START_TEST(a_chain_of_explosions_of_any_length_runs_to_its_end) {
    for (int32_t i = 0; i < BARRELS; i++) {
        barrels[i] = scene_create(NULL, NO_OBJECT);
        ((Cargo *)scene_add(barrels[i], scene.cargo))->weight = i;
    }
    on_destroy(scene.cargo, explode);
    runs = 0;
    ASSERT_OK(pf_destroy(scene.world, barrels[BARRELS / 2]));
    ck_assert_uint_eq(runs, BARRELS);
    ck_assert_uint_eq(scene_count(scene.cargo), 0);
    ck_assert_uint_eq(scene_count(PF_MOTION), BARRELS);
    ck_assert_uint_eq(scene.warnings, 0);
}
END_TEST

static size_t refusals;

static void rise_again(const pf_hook_event *event) {
    for (int i = 0; i < 2; i++) {
        pf_object next = pf_instantiate(event->world, "bullet", NULL);
        refusals += !next.id;
        if (next.id && runs)
            pf_destroy(event->world, next);
    }
}

START_TEST(hooks_that_always_spawn_come_to_an_end) {
    static ledger book;
    on_destroy(PF_MOTION, rise_again);
    if (!_i)
        ledger_listen(scene.world, PF_MOTION, &book, false);
    runs = (size_t)_i;
    refusals = 0;
    ASSERT_OK(pf_destroy(scene.world, scene_spawn("bullet")));
    ck_assert_uint_eq(pf_world_count(scene.world), _i ? 0 : 2);
    ck_assert_uint_eq(scene.warnings, (size_t)_i);
    ck_assert((refusals > 0) == _i);
    scene_spawn("bullet");
    refusals = 0;
    scene_new_world(NULL);
    ck_assert_uint_eq(refusals, _i ? 2 : 6);
    ck_assert_uint_eq(book.held, 0);
}
END_TEST

/* Hooks and a game that do anything to anything, and take what errors they get. */

#define TARGETS 64U

static struct {
    uint64_t random;
    size_t fuel;
    pf_object targets[TARGETS];
    pf_spawning spawnings[2];
} chaos;

static uint32_t roll(uint32_t limit) {
    return random_below(&chaos.random, limit);
}

static void meddle(pf_object near) {
    pf_world *world = scene.world;
    pf_object *kept = &chaos.targets[roll(TARGETS)], any = chaos.targets[roll(TARGETS)];
    pf_object target = roll(2) ? near : chaos.targets[roll(TARGETS)];
    pf_type type = roll(2) ? scene.cargo : PF_SPRITE;
    pf_spawn_desc desc = {.parent = roll(2) ? target : NO_OBJECT};
    switch (roll(12)) {
    case 0:
        *kept = pf_instantiate(world, "ship", &desc);
        break;
    case 1:
        *kept = pf_world_count(world) < 200 ? pf_clone(world, any, &desc) : *kept;
        break;
    case 2:
        pf_add(world, target, type);
        break;
    case 3:
        pf_remove(world, target, type);
        break;
    case 4:
        pf_attach(world, any, target, PF_ATTACH_KEEP_LOCAL);
        break;
    case 5:
        pf_attach_before(world, target, any, PF_ATTACH_KEEP_LOCAL);
        break;
    case 6:
        pf_detach(world, target, PF_ATTACH_KEEP_LOCAL);
        break;
    case 7:
        pf_revert(world, target, NULL);
        break;
    case 8:
        pf_destroy(world, roll(2) ? target : pf_parent(world, target));
        break;
    case 9:
        pf_set_active(world, target, roll(2));
        break;
    default:
        *kept = roll(2) ? near : pf_first_child(world, target);
    }
}

static void meddle_in_hook(const pf_hook_event *event) {
    if (chaos.fuel && roll(2)) {
        chaos.fuel--;
        meddle(event->object);
    }
}

static void spread_a_little(void) {
    pf_spawning *spawning = &chaos.spawnings[roll(2)];
    pf_spawn_desc desc = {.parent = roll(2) ? chaos.targets[roll(TARGETS)] : NO_OBJECT};
    bool done;
    if (roll(24) == 0)
        pf_spawn_cancel(scene.world, *spawning);
    if (pf_spawn_advance(scene.world, *spawning, 0, NULL, &done) != PF_OK)
        *spawning = pf_spawn_begin(scene.world, scene_prefab("ship"), 2, &desc);
}

static void reload_and_merge(void) {
    static const char *const ships[] = {
        "components: {Cargo: }\nchildren: [{name: Left, components: {Sprite: }}, {name: Right}]",
        "components: {Cargo: , Sprite: {texture: a}}\n"
        "children: [{name: Right, components: {Cargo: }, children: [{name: Left}]}]",
        "children: [{name: Top, components: {Cargo: , Sprite: }}, {name: Left, components: "
        "{Cargo: }}]"};
    ASSERT_OK(LOAD_FILES(scene.store, "ship.prefab.yaml", ships[roll(3)]));
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_OK(pf_world_trim(scene.world));
    free(save_of(scene.world, NULL).text);
}

START_TEST(hooks_come_in_pairs_whatever_they_do) {
    static ledger books[2];
    memset(&chaos, 0, sizeof chaos);
    chaos.random = (uint64_t)_i + 1;
    pf_type types[] = {scene.cargo, PF_SPRITE};
    for (size_t i = 0; i < 2; i++) {
        ledger_listen(scene.world, types[i], &books[0], _i & 1);
        ASSERT_OK(
            pf_world_set_hooks(scene.world, types[i],
                               &(pf_hooks){.create = meddle_in_hook, .destroy = meddle_in_hook}));
        ledger_listen(scene.world, types[i], &books[1], _i & 2);
    }
    for (int step = 0; step < 3000; step++) {
        chaos.fuel = 8;
        meddle(chaos.targets[roll(TARGETS)]);
        spread_a_little();
        if (step > 1500 && step % 50 == 0)
            reload_and_merge();
        pf_object root;
        while (pf_world_count(scene.world) > 150 && pf_world_roots(scene.world, &root, 1))
            pf_destroy(scene.world, root);
    }
    chaos.fuel = 0;
    pf_spawn_cancel(scene.world, chaos.spawnings[0]);
    pf_spawn_cancel(scene.world, chaos.spawnings[1]);
    size_t components = 0;
    for (size_t i = 0; i < 2; i++) {
        pf_query query;
        pf_query_begin(&query, scene.world,
                       &(pf_query_desc){.types = {types[i]}, .include_inactive = true});
        while (pf_query_next(&query))
            components += query.count;
    }
    ck_assert(books[0].held == components && books[1].held == components);
    ck_assert_uint_gt(books[1].calls, 3000);
    scene_new_world(NULL);
    ck_assert(books[0].held == 0 && books[1].held == 0);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, they_run_in_the_reverse_order_of_create_hooks);
    tcase_add_test(tests, the_worlds_end_takes_a_batch_from_its_back);
    tcase_add_loop_test(tests, the_dying_drop_loot, 0, 2);
    tcase_add_test(tests, the_structure_of_the_dying_is_fixed);
    tcase_add_loop_test(tests, the_dying_can_be_cloned_but_not_by_a_clone_hook, 0, 2);
    tcase_add_loop_test(tests, an_ancestor_goes_once_the_hooks_below_it_are_done, 0, 2);
    tcase_add_test(tests, the_hook_of_a_removal_may_edit_its_object);
    tcase_add_test(tests, a_chain_of_explosions_of_any_length_runs_to_its_end);
    tcase_add_loop_test(tests, hooks_that_always_spawn_come_to_an_end, 0, 2);
    tcase_add_loop_test(tests, hooks_come_in_pairs_whatever_they_do, 0, 16);
}
