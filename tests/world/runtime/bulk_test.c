/* One field of a query's objects, read and written as a packed array. */
#include "support/scene.h"

#define MOST 1000

static const pf_query_desc placed = {.types = PF_TYPES(PF_TRANSFORM)};
static pf_object objects[MOST];

/* Wide and tall layouts, holes, inactive objects and added components. */
static size_t populate(void) {
    uint64_t seed = 7;
    ASSERT_OK(pf_spawn(scene.world, "bullet", 300, objects, NULL));
    for (size_t i = 0; i < 80; i++)
        (void)pf_destroy(scene.world, objects[random_below(&seed, 299)]);
    ASSERT_OK(pf_set_active(scene.world, objects[299], false));
    scene_spawn("ship");
    pf_object row = scene_spawn("row");
    for (pf_object at = pf_first_child(scene.world, row); at.id;
         at = pf_next_sibling(scene.world, at))
        if (random_below(&seed, 3))
            scene_add(at, PF_TRANSFORM);
    size_t count;
    ASSERT_OK(pf_bulk_objects(scene.world, &placed, objects, MOST, &count));
    ck_assert_uint_eq(count, scene_count(PF_TRANSFORM));
    return count;
}

static const struct {
    const char *path;
    pf_type type;
    size_t floats;
} fields[] = {{"Transform.position.y", PF_F32, 1},
              {"Transform.scale", PF_VEC3, 3},
              {"Transform.rotation", PF_QUAT, 4}};

START_TEST(each_row_is_its_objects_field) {
    static float given[MOST * 4], back[MOST * 4], beside[MOST];
    size_t count = populate(), size = fields[_i].floats * sizeof(float), found;
    for (size_t i = 0; i < count * fields[_i].floats; i++)
        given[i] = (float)i;
    for (size_t i = 0; i < count; i++)
        beside[i] = transform_of(objects[i])->position.z;
    ASSERT_OK(pf_bulk_write(scene.world, &placed, fields[_i].path, fields[_i].type, given, count));
    for (size_t i = 0; i < count; i++) {
        ck_assert_mem_eq(scene_field(objects[i], fields[_i].path), given + i * fields[_i].floats,
                         size);
        ck_assert(transform_of(objects[i])->position.z == beside[i]);
    }
    ASSERT_OK(
        pf_bulk_read(scene.world, &placed, fields[_i].path, fields[_i].type, back, MOST, &found));
    ck_assert_uint_eq(found, count);
    ck_assert_mem_eq(back, given, count * size);
}
END_TEST

START_TEST(a_read_stays_within_its_capacity) {
    size_t count = populate(), found;
    float scales[4] = {0};
    ASSERT_OK(pf_bulk_read(scene.world, &placed, "Transform.scale.x", PF_F32, scales, 3, &found));
    ck_assert(found == count && scales[2] == 1 && scales[3] == 0);
    ASSERT_OK(pf_bulk_read(scene.world, &placed, "Transform.scale.x", PF_F32, NULL, 0, &found));
    ck_assert_uint_eq(found, count);
}
END_TEST

START_TEST(trackers_and_matrices_notice_a_write) {
    pf_object parent = scene_spawn("bullet"), child = scene_create("child", parent);
    scene_spawn("bullet");
    pf_query_desc global = {.types = PF_TYPES(PF_GLOBAL_MATRIX)};
    pf_tracker *tracker = pf_tracker_create(scene.world, &global);
    pf_changes changes;
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    ASSERT_OK(
        pf_bulk_write(scene.world, &placed, "Transform.position.x", PF_F32, (float[]){5, 0}, 2));
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    ck_assert_uint_eq(changes.changed_count, 2);
    ASSERT_SAME(changes.changed[0], parent);
    ASSERT_SAME(changes.changed[1], child);
    pf_tracker_destroy(tracker);
}
END_TEST

static void add_up_both(const pf_hook_event *event) {
    *(float *)event->user +=
        transform_of(objects[0])->position.x + transform_of(objects[1])->position.x;
}

START_TEST(changed_hooks_run_when_all_is_written) {
    float sum = 0;
    ASSERT_OK(pf_spawn(scene.world, "bullet", 2, objects, NULL));
    ASSERT_OK(pf_world_set_hooks(scene.world, PF_TRANSFORM,
                                 &(pf_hooks){.changed = add_up_both, .user = &sum}));
    ASSERT_OK(
        pf_bulk_write(scene.world, &placed, "Transform.position.x", PF_F32, (float[]){1, 2}, 2));
    ck_assert(sum == 6);
}
END_TEST

START_TEST(a_refused_write_changes_nothing) {
    pf_world *world = scene.world;
    pf_query_desc both = {.types = PF_TYPES(PF_TRANSFORM, PF_COLLIDER)};
    scene_add(scene_spawn("bullet"), PF_COLLIDER);
    scene_add(scene_spawn("bullet"), PF_COLLIDER);
    uint64_t before = pf_world_checksum(world);
    int32_t values[2] = {PF_SHAPE_BOX, 9};
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.radius", PF_F32, values, 1),
                 PF_ERROR_ARGUMENT, "2 objects match");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.shape", PF_COLLIDER_SHAPE, values, 2),
                 PF_ERROR_TYPE, "9 is not a value");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.radius", PF_I32, values, 2), PF_ERROR_TYPE,
                 "the field is f32");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.points.0.x", PF_F32, values, 2),
                 PF_ERROR_TYPE, "list<vec2>");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.radius.x", PF_F32, values, 2),
                 PF_ERROR_TYPE, "no parts");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Transform", PF_TRANSFORM, values, 2), PF_ERROR_TYPE,
                 "not Transform");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.radios", PF_F32, values, 2),
                 PF_ERROR_NOT_FOUND, "radius");
    ASSERT_FAILS(pf_bulk_write(world, NULL, "Motion.drag", PF_F32, values, 2), PF_ERROR_ARGUMENT,
                 "not among");
    ASSERT_FAILS(pf_bulk_write(world, &both, NULL, PF_F32, values, 2), PF_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(pf_bulk_write(world, &both, "Collider.radius", PF_F32, NULL, 2),
                 PF_ERROR_ARGUMENT, "values");
    ASSERT_FAILS(pf_bulk_write(NULL, &both, "Collider.radius", PF_F32, values, 2),
                 PF_ERROR_ARGUMENT, "world");
    ck_assert_uint_eq(pf_world_checksum(world), before);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, each_row_is_its_objects_field, 0, sizeof fields / sizeof *fields);
    tcase_add_test(tests, a_read_stays_within_its_capacity);
    tcase_add_test(tests, trackers_and_matrices_notice_a_write);
    tcase_add_test(tests, changed_hooks_run_when_all_is_written);
    tcase_add_test(tests, a_refused_write_changes_nothing);
}
