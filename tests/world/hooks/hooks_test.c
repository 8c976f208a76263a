/* The create, destroy, changed and active-changed hooks: when they run, and what they may do. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>
#include <string.h>

/* What the hooks heard, such as "+ship +Left ". */
static char heard[1024];

static void hear(const pf_hook_event *event, char sign) {
    ck_assert_ptr_eq(event->world, scene.world);
    ck_assert_ptr_eq(event->user, heard);
    ck_assert_ptr_eq(event->component, scene_get(event->object, event->type));
    size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%c%s ", sign,
             pf_name(event->world, event->object));
}

static void created(const pf_hook_event *event) {
    hear(event, '+');
}

static void destroyed(const pf_hook_event *event) {
    hear(event, '-');
}

static void changed(const pf_hook_event *event) {
    hear(event, '~');
}

static void switched(const pf_hook_event *event, bool active) {
    ck_assert(pf_active_in_hierarchy(event->world, event->object) == active);
    hear(event, active ? '^' : 'v');
}

static pf_world *listen_with(pf_hooks hooks) {
    pf_world *world = scene_new_world(&(pf_world_desc){.user = heard});
    heard[0] = '\0';
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &hooks));
    return world;
}

static pf_world *listen_to_all(void) {
    return listen_with((pf_hooks){
        .create = created, .destroy = destroyed, .changed = changed, .active_changed = switched});
}

#define ASSERT_HEARD(expected)                                                                    \
    do {                                                                                          \
        ck_assert_str_eq(heard, expected);                                                        \
        heard[0] = '\0';                                                                          \
    } while (0)

START_TEST(create_hooks_run_parents_first) {
    pf_world *world = listen_with((pf_hooks){.create = created});
    pf_object ship = must(pf_instantiate(world, "ship", SPAWN()));
    ASSERT_HEARD("+ship +Left +Barrel +Right ");
    must(pf_clone(world, ship, SPAWN()));
    ASSERT_HEARD("+ship +Left +Barrel +Right ");
    must(pf_clone(world, ship, SPAWN(.shallow = true)));
    ASSERT_HEARD("+ship ");
    ASSERT_OK(pf_attach(world, scene_find(ship, "Left"), scene_find(ship, "Right"),
                        PF_ATTACH_KEEP_LOCAL));
    must(pf_clone(world, ship, SPAWN()));
    ASSERT_HEARD("+ship +Right +Left +Barrel ");
}
END_TEST

START_TEST(destroy_hooks_run_children_first) {
    pf_world *world = listen_with((pf_hooks){.destroy = destroyed});
    pf_object extra = scene_create("Extra", NO_OBJECT), ship = scene_spawn("ship");
    bool edited = _i & 1;
    if (edited) {
        scene_add(extra, scene.cargo);
        ASSERT_OK(pf_attach(world, extra, scene_find(ship, "Right"), PF_ATTACH_KEEP_LOCAL));
        ASSERT_OK(pf_attach(world, scene_find(ship, "Left"), extra, PF_ATTACH_KEEP_LOCAL));
    }
    if (_i & 2)
        scene_new_world(NULL);
    else
        ASSERT_OK(pf_destroy(world, ship));
    ASSERT_HEARD(edited ? "-Barrel -Left -Extra -Right -ship " : "-Right -Barrel -Left -ship ");
}
END_TEST

START_TEST(adding_and_removing_run_each_hook_once) {
    pf_world *world = listen_to_all();
    pf_object object = scene_create("box", NO_OBJECT);
    scene_add(object, scene.cargo);
    scene_add(object, scene.cargo);
    scene_add(object, PF_MOTION);
    ASSERT_HEARD("+box ");
    ASSERT_OK(pf_remove(world, object, scene.cargo));
    ASSERT_HEARD("-box ");
    ASSERT_OK(pf_destroy(world, object));
    pf_object right = scene_find(scene_spawn("ship"), "Right");
    heard[0] = '\0';
    ASSERT_OK(pf_remove(world, right, scene.cargo));
    ASSERT_OK(pf_destroy(world, right));
    ASSERT_HEARD("-Right ");
}
END_TEST

static int32_t weight_at_creation;

static void weigh(const pf_hook_event *event) {
    weight_at_creation = ((Cargo *)event->component)->weight;
}

START_TEST(a_component_added_by_set_is_created_with_its_value) {
    pf_world *world = listen_with((pf_hooks){.create = weigh});
    ASSERT_OK(pf_set(world, scene_create("box", NO_OBJECT), scene.cargo, &(Cargo){12}));
    ck_assert_int_eq(weight_at_creation, 12);
}
END_TEST

START_TEST(the_changed_hook_hears_what_the_library_writes) {
    pf_world *world = listen_with((pf_hooks){.changed = changed});
    pf_object ship = scene_spawn("ship");
    cargo_of(ship)->weight = 1;
    ASSERT_OK(pf_field_set(world, ship, "Transform.position.x", pf_int(1)));
    ck_assert_int_eq(pf_field_set(world, ship, "Cargo.weight", pf_text("heavy")), PF_ERROR_TYPE);
    ASSERT_OK(pf_schedule(world, scene_find(ship, "Right"), 1, "Cargo.weight", pf_int(4)));
    ASSERT_HEARD("");
    ASSERT_OK(pf_set(world, ship, scene.cargo, &(Cargo){2}));
    ASSERT_OK(pf_field_set(world, scene_find(ship, "Left"), "Cargo.weight", pf_int(3)));
    ASSERT_OK(pf_world_step(world, 1));
    ASSERT_HEARD("~ship ~Left ~Right ");
}
END_TEST

static pf_status load_cargo(void *user, pf_world *world, pf_object root, size_t index) {
    (void)index;
    (void)user;
    return pf_field_set(world, root, "Cargo.weight", pf_int(9));
}

START_TEST(spawn_time_values_are_not_changes) {
    pf_world *world = listen_to_all();
    must(pf_instantiate(world, "ship", SPAWN(.prepare = load_cargo)));
    ASSERT_HEARD("+ship +Left +Barrel +Right ");
}
END_TEST

START_TEST(the_active_hook_hears_only_real_changes) {
    pf_world *world = listen_with((pf_hooks){.active_changed = switched});
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_set_active(world, ship, true));
    ASSERT_HEARD("");
    ASSERT_OK(pf_set_active(world, left, false));
    ASSERT_HEARD("vLeft vBarrel ");
    ASSERT_OK(pf_set_active(world, ship, false));
    ASSERT_HEARD("vship vRight ");
    ASSERT_OK(pf_set_active(world, left, true));
    must(pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = ship}));
    ASSERT_HEARD("");
    ASSERT_OK(pf_detach(world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_HEARD("^Left ^Barrel ");
    ASSERT_OK(pf_attach(world, left, ship, PF_ATTACH_KEEP_LOCAL));
    ASSERT_HEARD("vLeft vBarrel ");
}
END_TEST

START_TEST(hooks_belong_to_one_world_and_can_be_removed) {
    pf_world *world = listen_with((pf_hooks){0});
    pf_object early = scene_find(scene_spawn("ship"), "Right");
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &(pf_hooks){.destroy = destroyed}));
    ASSERT_OK(pf_destroy(world, early));
    ASSERT_HEARD("-Right ");
    pf_world *other = pf_world_create(scene.store, NULL);
    must(pf_instantiate(other, "ship", NULL));
    pf_world_destroy(other);
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, NULL));
    ASSERT_OK(pf_destroy(world, scene_spawn("ship")));
    ASSERT_HEARD("");
}
END_TEST

static void hear_transform(pf_hooks hooks) {
    ASSERT_OK(pf_world_set_hooks(listen_with((pf_hooks){0}), PF_TRANSFORM, &hooks));
}

START_TEST(a_transform_that_the_library_adds_is_created_once) {
    hear_transform((pf_hooks){.create = created, .destroy = destroyed});
    pf_transform transform = pf_transform_identity();
    pf_object row = must(pf_instantiate(scene.world, "row", SPAWN(.transforms = &transform)));
    ASSERT_HEARD("+row ");
    transform_of(row)->position.x = 1;
    ASSERT_OK(pf_detach(scene.world, scene_find(row, "7"), PF_ATTACH_KEEP_GLOBAL));
    ASSERT_HEARD("+7 ");
    ASSERT_OK(pf_destroy(scene.world, row));
    ASSERT_HEARD("-row ");
}
END_TEST

START_TEST(a_transform_that_a_move_adds_hears_nothing_before_it_is_created) {
    hear_transform((pf_hooks){.create = created, .active_changed = switched});
    pf_object shelf = scene_create("shelf", NO_OBJECT), box = scene_create("box", NO_OBJECT);
    scene_add(shelf, PF_TRANSFORM);
    transform_of(shelf)->position.x = 1;
    ASSERT_OK(pf_set_active(scene.world, shelf, false));
    ASSERT_HEARD("+shelf vshelf ");
    ASSERT_OK(pf_attach(scene.world, box, shelf, PF_ATTACH_KEEP_GLOBAL));
    ASSERT_HEARD("+box ");
    ASSERT_OK(pf_detach(scene.world, box, PF_ATTACH_KEEP_GLOBAL));
    ASSERT_HEARD("^box ");
}
END_TEST

START_TEST(keeping_the_global_transform_is_a_change) {
    hear_transform((pf_hooks){.changed = changed});
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_HEARD("");
    ASSERT_OK(pf_attach(scene.world, left, ship, PF_ATTACH_KEEP_GLOBAL));
    ASSERT_HEARD("~Left ");
}
END_TEST

static int32_t doomed_weight;

static void create_and_doom(const pf_hook_event *event) {
    created(event);
    if (((Cargo *)event->component)->weight == 1)
        ASSERT_OK(pf_destroy(event->world, doomed_weight == 3
                                               ? scene_find(event->object, "../Right")
                                               : scene_find(event->object, "/")));
}

START_TEST(what_a_create_hook_destroys_is_not_created_afterwards) {
    pf_world *world = listen_with((pf_hooks){.create = create_and_doom, .destroy = destroyed});
    doomed_weight = 3;
    pf_object ship = must(pf_instantiate(world, "ship", SPAWN()));
    ASSERT_HEARD("+ship +Left +Barrel ");
    ASSERT_OUTLINE(world, ship, "ship(Left(Barrel))");

    doomed_weight = 20;
    pf_object ships[2];
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 2, ships, SPAWN()));
    ASSERT_HEARD("+ship +Left -Left -ship +ship +Left -Left -ship ");
    ck_assert(!pf_alive(world, ships[0]) && !pf_alive(world, ships[1]));
    ck_assert_uint_eq(pf_world_count(world), 3);
}
END_TEST

static void create_and_refit(const pf_hook_event *event) {
    created(event);
    if (((Cargo *)event->component)->weight != 20)
        return;
    pf_object right = scene_find(event->object, "Right");
    ASSERT_OK(pf_remove(event->world, right, scene.cargo));
    scene_add(right, scene.cargo);
    scene_add(scene_create("Extra", event->object), scene.cargo);
    ASSERT_OK(
        pf_detach(event->world, scene_find(event->object, "Left/Barrel"), PF_ATTACH_KEEP_LOCAL));
}

START_TEST(a_create_hook_may_rebuild_its_instance) {
    pf_world *world = listen_with((pf_hooks){.create = create_and_refit, .destroy = destroyed});
    pf_object ship = must(pf_instantiate(world, "ship", SPAWN()));
    ASSERT_HEARD("+ship +Extra +Left +Barrel +Right ");
    ASSERT_OUTLINE(world, ship, "ship(Left Right Extra)");
}
END_TEST

static void destroy_own_object(const pf_hook_event *event) {
    ASSERT_OK(pf_destroy(event->world, event->object));
}

START_TEST(adding_gives_no_pointer_to_what_its_hook_destroyed) {
    pf_world *world = listen_with((pf_hooks){.create = destroy_own_object, .destroy = destroyed});
    ck_assert_ptr_null(pf_add(world, scene_create("box", NO_OBJECT), scene.cargo));
    ASSERT_HEARD("-box ");
    ck_assert_uint_eq(pf_world_count(world), 0);
}
END_TEST

static pf_object bystander;
static int refusals;

#define ASSERT_BUSY(failed)                                                                       \
    do {                                                                                          \
        pf_fail(PF_ERROR_IO, "no call has failed");                                               \
        ck_assert(failed);                                                                        \
        ASSERT_LAST_ERROR(PF_ERROR_BUSY, "hook");                                                 \
    } while (0)

static void try_changing_structure(const pf_hook_event *event) {
    pf_world *world = event->world;
    pf_object child = pf_first_child(world, bystander);
    ASSERT_BUSY(!pf_create(world, NULL, NO_OBJECT).id);
    ASSERT_BUSY(!pf_instantiate(world, "bullet", NULL).id);
    ASSERT_BUSY(pf_instantiate_many(world, scene_prefab("bullet"), 2, NULL, NULL));
    ASSERT_BUSY(!pf_clone(world, bystander, NULL).id);
    ASSERT_BUSY(pf_clone_together(world, &bystander, 1, &(pf_object){0}, NULL));
    ASSERT_BUSY(pf_destroy(world, child));
    ASSERT_BUSY(pf_attach(world, child, event->object, PF_ATTACH_KEEP_LOCAL));
    ASSERT_BUSY(pf_attach_before(world, event->object, child, PF_ATTACH_KEEP_LOCAL));
    ASSERT_BUSY(pf_detach(world, child, PF_ATTACH_KEEP_LOCAL));
    ASSERT_BUSY(pf_rename(world, child, "other"));
    ASSERT_BUSY(pf_set_active(world, child, false));
    ASSERT_BUSY(!pf_add(world, child, PF_MOTION));
    ASSERT_BUSY(pf_set(world, child, PF_MOTION, &(pf_motion){.drag = 1}));
    ASSERT_BUSY(pf_remove(world, bystander, PF_SPRITE));
    ASSERT_BUSY(pf_world_trim(world));
    ASSERT_BUSY(pf_world_set_hooks(world, PF_MOTION, NULL));
    ASSERT_OK(pf_field_set(world, bystander, "Sprite.texture", pf_text("values may change")));
    refusals++;
}

static void try_when_switched(const pf_hook_event *event, bool active) {
    (void)active;
    try_changing_structure(event);
}

static pf_status try_when_cloned(const pf_hook_event *event, const void *original,
                                 const pf_clone_map *map) {
    (void)original;
    (void)map;
    try_changing_structure(event);
    return PF_OK;
}

static pf_status try_when_prepared(void *user, pf_world *world, pf_object root, size_t index) {
    (void)index;
    try_changing_structure(&(pf_hook_event){.world = world, .user = user, .object = root});
    return PF_OK;
}

START_TEST(other_hooks_cannot_change_structure) {
    pf_world *world = listen_with((pf_hooks){.clone = try_when_cloned,
                                             .changed = try_changing_structure,
                                             .active_changed = try_when_switched});
    refusals = 0;
    bystander = scene_create("bystander", NO_OBJECT);
    scene_add(bystander, PF_SPRITE);
    scene_create("child", bystander);
    pf_object box = scene_create("box", NO_OBJECT);
    scene_add(box, scene.cargo);
    pf_object copy = must(pf_clone(world, box, SPAWN(.prepare = try_when_prepared)));
    ASSERT_OK(pf_set(world, box, scene.cargo, &(Cargo){1}));
    ASSERT_OK(pf_set_active(world, box, false));
    ASSERT_OK(pf_destroy(world, copy));
    ck_assert_int_eq(refusals, 4);
    ASSERT_OUTLINE(world, bystander, "bystander(child)");
    ck_assert_uint_eq(pf_world_count(world), 3);
}
END_TEST

static void try_reconfiguring(const pf_hook_event *event) {
    ASSERT_BUSY(pf_world_trim(event->world));
    ASSERT_BUSY(pf_world_set_hooks(event->world, event->type, NULL));
    ASSERT_BUSY((pf_world_destroy(event->world), true));
    created(event);
}

START_TEST(a_create_hook_cannot_trim_end_or_rehook_the_world) {
    listen_with((pf_hooks){.create = try_reconfiguring});
    scene_spawn("ship");
    ASSERT_HEARD("+ship +Left +Barrel +Right ");
}
END_TEST

static pf_object meddled_with;

static void meddle(const pf_hook_event *event) {
    destroyed(event);
    ASSERT_OK(pf_set(event->world, event->object, event->type, event->component));
    if (pf_alive(event->world, meddled_with))
        ASSERT_OK(pf_set(event->world, meddled_with, event->type, event->component));
}

START_TEST(no_change_is_heard_once_the_destroy_hook_has_begun) {
    pf_world *world = listen_with((pf_hooks){.destroy = meddle, .changed = changed});
    pf_object ship = scene_spawn("ship");
    meddled_with = scene_find(ship, "Left");
    ASSERT_OK(pf_destroy(world, ship));
    ASSERT_HEARD("-Right ~Left -Barrel ~Left -Left -ship ");

    /* The same slot, whose new objects hear of changes again. */
    ship = scene_spawn("ship");
    meddled_with = scene_find(ship, "Left");
    ASSERT_OK(pf_remove(world, ship, scene.cargo));
    ASSERT_HEARD("-ship ~Left ");
    meddled_with = NO_OBJECT;
}
END_TEST

static void count_latecomers(const pf_hook_event *event) {
    ck_assert_uint_eq(scene_count(pf_store_find_type(scene.store, "Latecomer")), 0);
    hear(event, '?');
}

static void count_when_switched(const pf_hook_event *event, bool active) {
    (void)active;
    count_latecomers(event);
}

START_TEST(a_hook_knows_the_types_that_were_loaded_before_its_cause) {
    pf_world *world = listen_with(
        (pf_hooks){.destroy = count_latecomers, .active_changed = count_when_switched});
    pf_object box = scene_create("box", NO_OBJECT);
    scene_add(box, scene.cargo);
    pf_object closet = scene_create("closet", NO_OBJECT);
    ASSERT_OK(pf_set_active(world, closet, false));
    ASSERT_OK(LOAD_FILES(scene.store, "late.types.yaml", "Latecomer: {fields: {}}"));
    ASSERT_OK(_i == 0   ? pf_destroy(world, box)
              : _i == 1 ? pf_set_active(world, box, false)
                        : pf_attach(world, box, closet, PF_ATTACH_KEEP_LOCAL));
    ASSERT_HEARD("?box ");
}
END_TEST

static void also_created(const pf_hook_event *event) {
    hear(event, '>');
}

static void also_destroyed(const pf_hook_event *event) {
    hear(event, '<');
}

static const pf_hooks second_set = {.create = also_created, .destroy = also_destroyed};

START_TEST(every_set_of_hooks_runs_until_it_is_removed) {
    pf_hooks first = {.create = created};
    pf_world *world = listen_with(first);
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &second_set));
    first.destroy = destroyed;
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &first));
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &second_set));
    pf_object box = scene_create("box", NO_OBJECT);
    scene_add(box, scene.cargo);
    ASSERT_OK(pf_destroy(world, must(pf_clone(world, box, SPAWN()))));
    ASSERT_HEARD("+box >box +box >box <box -box ");

    ASSERT_OK(pf_world_remove_hooks(world, scene.cargo, &first));
    ASSERT_FAILS(pf_world_remove_hooks(world, scene.cargo, &first), PF_ERROR_NOT_FOUND, "hooks");
    ASSERT_OK(pf_destroy(world, box));
    ASSERT_HEARD("<box ");
}
END_TEST

static int rebuilds;

static void create_and_undo(const pf_hook_event *event) {
    created(event);
    if (rebuilds < 0) {
        ASSERT_OK(pf_destroy(event->world, event->object));
    } else if (rebuilds) {
        rebuilds--;
        ASSERT_OK(pf_remove(event->world, event->object, event->type));
        scene_add(event->object, event->type);
    }
}

START_TEST(each_set_hears_of_an_end_only_after_its_beginning) {
    pf_world *world = listen_with((pf_hooks){.create = create_and_undo, .destroy = destroyed});
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &second_set));
    rebuilds = 0;
    pf_object box = scene_create("box", NO_OBJECT);
    if (_i & 1)
        scene_add(box, scene.cargo);
    heard[0] = '\0';
    rebuilds = _i & 2 ? 1 : -1;
    if (_i & 1)
        must(pf_clone(world, box, NULL));
    else
        ASSERT_OK(pf_set(world, box, scene.cargo, &(Cargo){1}));
    ASSERT_HEARD(_i & 2 ? "+box -box +box >box " : "+box -box ");
}
END_TEST

static pf_status clone_all(const pf_hook_event *event, const void *original,
                           const pf_clone_map *map) {
    (void)event;
    (void)original;
    (void)map;
    return PF_OK;
}

static pf_status clone_light(const pf_hook_event *event, const void *original,
                             const pf_clone_map *map) {
    (void)event;
    (void)map;
    return ((const Cargo *)original)->weight == 1 ? PF_ERROR_CALLBACK : PF_OK;
}

START_TEST(a_failed_spawn_undoes_the_clone_hooks_that_succeeded_in_each_set) {
    pf_world *world = listen_with((pf_hooks){.clone = clone_all, .destroy = destroyed});
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo,
                                 &(pf_hooks){.clone = clone_light, .destroy = also_destroyed}));
    ASSERT_NONE(pf_instantiate(world, "ship", SPAWN()));
    ASSERT_HEARD("-Left <ship -ship ");
}
END_TEST

static void clamp(const pf_hook_event *event) {
    changed(event);
    ASSERT_OK(pf_field_set(event->world, event->object, "Cargo.weight", pf_int(10)));
    ASSERT_OK(pf_set(event->world, event->object, event->type, &(Cargo){9}));
}

START_TEST(a_changed_hook_may_set_its_own_component) {
    pf_world *world = listen_with((pf_hooks){.changed = weigh});
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &(pf_hooks){.changed = clamp}));
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_set(world, ship, scene.cargo, &(Cargo){500}));
    ASSERT_HEARD("~ship ");
    ck_assert_int_eq(cargo_of(ship)->weight, 9);
    ck_assert_int_eq(weight_at_creation, 9);
}
END_TEST

static int runaway_kind, runs, limits;
static pf_object pair[2];

static bool cause_another(const pf_hook_event *event) {
    pf_world *world = event->world;
    pf_object other = pair[event->object.id == pair[0].id];
    switch (runaway_kind) {
    case 0:
        return pf_instantiate(world, "bullet", NULL).id;
    case 1:
        return pf_clone(world, event->object, NULL).id;
    case 2:
        other = pf_create(world, NULL, NO_OBJECT);
        return other.id && pf_add(world, other, PF_MOTION);
    case 3:
        return pf_set(world, other, PF_MOTION, event->component) == PF_OK;
    default:
        return pf_field_set(world, other, "Motion.drag", pf_int(runs)) == PF_OK;
    }
}

/* Twice, so that a limit on depth alone would leave 2^256 calls. */
static void run_away(const pf_hook_event *event) {
    runs++;
    for (int i = 0; i < 2; i++)
        limits += !cause_another(event) && pf_last_error()->status == PF_ERROR_LIMIT;
}

START_TEST(hooks_that_cause_each_other_without_end_get_an_error) {
    pf_world *world = scene.world;
    runaway_kind = _i;
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("bullet"), 2, pair, NULL));
    pf_hooks hooks = _i < 3 ? (pf_hooks){.create = run_away} : (pf_hooks){.changed = run_away};
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION, &hooks));
    for (size_t round = 1; round <= 2; round++) {
        runs = limits = 0;
        if (_i < 3)
            scene_spawn("bullet");
        else
            ASSERT_OK(pf_set(world, pair[0], PF_MOTION, &(pf_motion){.drag = 1}));
        ck_assert_int_eq(runs, 256 + 255);
        ck_assert_int_eq(limits, 512);
        ck_assert_uint_eq(scene.warnings, round);
    }
    ASSERT_OK(pf_world_trim(world));
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, create_hooks_run_parents_first);
    tcase_add_loop_test(tests, destroy_hooks_run_children_first, 0, 4);
    tcase_add_test(tests, adding_and_removing_run_each_hook_once);
    tcase_add_test(tests, a_component_added_by_set_is_created_with_its_value);
    tcase_add_test(tests, the_changed_hook_hears_what_the_library_writes);
    ADD_STRATEGY_TEST(tests, spawn_time_values_are_not_changes);
    tcase_add_test(tests, no_change_is_heard_once_the_destroy_hook_has_begun);
    tcase_add_test(tests, the_active_hook_hears_only_real_changes);
    tcase_add_test(tests, hooks_belong_to_one_world_and_can_be_removed);
    ADD_STRATEGY_TEST(tests, a_transform_that_the_library_adds_is_created_once);
    tcase_add_test(tests, a_transform_that_a_move_adds_hears_nothing_before_it_is_created);
    tcase_add_test(tests, keeping_the_global_transform_is_a_change);
    ADD_STRATEGY_TEST(tests, what_a_create_hook_destroys_is_not_created_afterwards);
    ADD_STRATEGY_TEST(tests, a_create_hook_may_rebuild_its_instance);
    tcase_add_test(tests, adding_gives_no_pointer_to_what_its_hook_destroyed);
    ADD_STRATEGY_TEST(tests, other_hooks_cannot_change_structure);
    tcase_add_test(tests, a_create_hook_cannot_trim_end_or_rehook_the_world);
    tcase_add_loop_test(tests, a_hook_knows_the_types_that_were_loaded_before_its_cause, 0, 3);
    ADD_STRATEGY_TEST(tests, every_set_of_hooks_runs_until_it_is_removed);
    tcase_add_loop_test(tests, each_set_hears_of_an_end_only_after_its_beginning, 0, 4);
    ADD_STRATEGY_TEST(tests, a_failed_spawn_undoes_the_clone_hooks_that_succeeded_in_each_set);
    tcase_add_test(tests, a_changed_hook_may_set_its_own_component);
    tcase_add_loop_test(tests, hooks_that_cause_each_other_without_end_get_an_error, 0, 5);
}
