/* Parallel queries: the same world from any number of workers, and what a worker may not do. */
#include "support/scene.h"
#include "support/trees.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A scheduler whose threads take ranges of random lengths, in a shuffled order. */
typedef struct crew {
    uint32_t size;
    uint64_t random;
    pf_task *task;
    void *context;
    struct range {
        int first, end;
    } ranges[64];
    uint32_t range_count;
    atomic_uint next_worker;
    pthread_t threads[8];
} crew;

/* Every worker gets a share, however the system runs them. */
static void *labour(void *user) {
    crew *self = user;
    uint32_t worker = atomic_fetch_add_explicit(&self->next_worker, 1, memory_order_relaxed);
    for (uint32_t i = worker; i < self->range_count; i += self->size)
        self->task(self->ranges[i].first, self->ranges[i].end, worker, self->context);
    return NULL;
}

static void *enqueue(pf_task *task, int count, int least, void *context, void *user) {
    crew *self = user;
    ck_assert(count > 0 && count <= 64);
    self->task = task;
    self->context = context;
    self->range_count = 0;
    self->next_worker = 0;
    for (int first = 0, end; first < count; first = end) {
        end = first + least + (int)random_below(&self->random, 2);
        uint32_t place = random_below(&self->random, self->range_count + 1);
        self->ranges[self->range_count++] = self->ranges[place];
        self->ranges[place] = (struct range){first, end < count ? end : count};
    }
    for (uint32_t i = 0; i < self->size; i++)
        ck_assert_int_eq(pthread_create(&self->threads[i], NULL, labour, self), 0);
    return self;
}

static void finish(void *enqueued, void *user) {
    crew *self = enqueued;
    ck_assert_ptr_eq(enqueued, user);
    for (uint32_t i = 0; i < self->size; i++)
        pthread_join(self->threads[i], NULL);
}

/* With no workers, there is no scheduler. */
static pf_status run_on(uint32_t workers, pf_type type, void (*run)(const pf_job *job),
                        void *user) {
    static uint64_t seed;
    crew self = {.size = workers, .random = ++seed};
    return pf_query_parallel(scene.world, &(pf_query_desc){.types = {type}},
                             &(pf_job_desc){run, user, {workers ? enqueue : NULL, finish, &self}});
}

static pf_status join_group(pf_world *world, pf_object object, void *name) {
    return pf_group_add(world, name, object);
}

static void launch(const pf_job *job, pf_object object, int32_t weight) {
    pf_commands *commands = job->commands;
    pf_transform place = {.position = {(float)weight, 0, 0}};
    pf_object ship = pf_defer_instantiate(commands, "ship", &(pf_spawn_desc){.parent = object});
    pf_object barrel = pf_defer_find(commands, ship, "$barrel");
    pf_object bullet = pf_defer_instantiate(
        commands, "bullet", &(pf_spawn_desc){.parent = barrel, .transforms = &place});
    pf_defer_set(commands, bullet, scene.links, &(Links){.target = ship});
    pf_defer_field_set(commands, bullet, "Links.kept", pf_ref(object));
    pf_defer_field_set(commands, barrel, "Cargo.weight", pf_int(weight));
    pf_defer_field_set(commands, barrel, "Sprite.texture", pf_text("new.png"));
}

/* Many of the commands are for one shared object, or for others' rows, so their order shows. */
static void play(const pf_job *job) {
    pf_object shared = *(const pf_object *)job->user;
    pf_commands *commands = job->commands;
    while (pf_query_next(job->query))
        for (size_t row = 0; row < job->query->count; row++) {
            pf_object object = pf_query_object(job->query, row);
            pf_object next = pf_next_sibling(job->world, object);
            Cargo *cargo = PF_ROW(job->query, Cargo, 0, row);
            uint64_t random = (uint64_t)cargo->weight * 7919 + (uint32_t)object.id;
            cargo->weight = (int32_t)random_below(&random, 100000);
            const pf_sprite *sprite = pf_get(job->world, object, PF_SPRITE);
            uint32_t choice = random_below(&random, 40);
            if (choice < 2)
                launch(job, object, cargo->weight);
            else if (choice == 2)
                pf_defer_destroy(commands, next.id ? next : object);
            else if (choice == 3)
                pf_defer_attach(commands, object, shared, PF_ATTACH_KEEP_GLOBAL);
            else if (choice == 4)
                pf_defer_detach(commands, object, PF_ATTACH_KEEP_LOCAL);
            else if (choice == 5 && next.id)
                pf_defer_set_active(commands, next, cargo->weight % 2);
            else if (choice == 6)
                pf_defer_add(commands, object, scene.bulk);
            else if (choice == 7)
                pf_defer_remove(commands, object, PF_SPRITE);
            else if (choice == 8)
                pf_defer_call(commands, object, join_group, "crew", sizeof "crew");
            else if (sprite && next.id)
                pf_defer_set(commands, next, PF_SPRITE, sprite);
            else
                pf_defer_field_set(commands, shared, "Motion.drag", pf_int(cargo->weight));
        }
}

static pf_object fill_world(void) {
    pf_object shared = scene_spawn("bullet");
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 150, NULL, NULL));
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("row"), 2, NULL, NULL));
    return shared;
}

static char *world_after_frames(uint32_t workers, uint64_t *members) {
    scene_new_world(NULL);
    pf_object shared = fill_world(), group[512];
    for (int frame = 0; frame < 3; frame++)
        ASSERT_OK(run_on(workers, scene.cargo, play, &shared));
    size_t count = pf_group_members(scene.world, "crew", group, 512);
    ck_assert(count > 10 && count < 512 && pf_child_count(scene.world, shared) > 10);
    *members = 0;
    for (size_t i = 0; i < count; i++)
        *members = *members * 31 + unmarked_id(scene.world, group[i]);
    return world_snapshot(scene.world);
}

START_TEST(any_number_of_workers_gives_the_same_world) {
    uint64_t expected_members, members;
    char *expected = world_after_frames(0, &expected_members);
    for (const char *workers = "127"; *workers; workers++) {
        ASSERT_TEXT(world_after_frames((uint32_t)(*workers - '0'), &members), expected);
        ck_assert_uint_eq(members, expected_members);
    }
    free(expected);
}
END_TEST

static void enlist(const pf_job *job) {
    while (pf_query_next(job->query))
        for (size_t row = 0; row < job->query->count; row++)
            pf_defer_call(job->commands, pf_query_object(job->query, row), join_group, "all", 4);
}

START_TEST(commands_apply_in_the_order_of_a_plain_query) {
    static pf_object members[1000];
    fill_world();
    pf_type type = _i ? PF_SPRITE : scene.cargo;
    ASSERT_OK(run_on(7, type, enlist, NULL));
    size_t count = pf_group_members(scene.world, "all", members, 1000), at = 0;
    ck_assert_uint_eq(count, scene_count(type));
    pf_query query;
    ASSERT_OK(pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {type}}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++, at++)
            ASSERT_SAME(pf_query_object(&query, row), members[at]);
}
END_TEST

/* The rest of the jobs are for the one object with a Tag. */
static pf_object tagged_bullet(void) {
    pf_object bullet = scene_spawn("bullet");
    scene_add(bullet, scene.tag);
    return bullet;
}

static pf_object the_row(const pf_job *job) {
    return pf_query_next(job->query) ? pf_query_object(job->query, 0) : NO_OBJECT;
}

static void refer_to_pending(const pf_job *job) {
    pf_object object = the_row(job);
    if (!object.id)
        return;
    launch(job, object, 5);
    Links *links = job->user;
    pf_object pending = pf_defer_instantiate(job->commands, "bullet", NULL);
    links->target = links->part.object = *(pf_object *)pf_list_at(&links->many, 0) = pending;
    pf_defer_set(job->commands, object, scene.links, links);
    *(pf_object *)pf_list_at(&links->many, 0) = NO_OBJECT;
}

static void destroy_given(const pf_job *job) {
    pf_defer_instantiate(job->commands, "bullet", NULL);
    pf_defer_destroy(job->commands, *(pf_object *)job->user);
}

START_TEST(a_pending_handle_becomes_its_object) {
    pf_object object = tagged_bullet();
    Links links = {0};
    ASSERT_OK(pf_list_init(scene.world, &links.many, PF_REF));
    ASSERT_OK(pf_list_resize(scene.world, &links.many, 1));
    ASSERT_OK(run_on(2, scene.tag, refer_to_pending, &links));
    pf_list_clear(scene.world, &links.many);

    pf_object made = links_of(object)->target;
    ck_assert_ptr_eq(pf_prefab_of(scene.world, made), scene_prefab("bullet"));
    ASSERT_SAME(links_of(object)->part.object, made);
    ASSERT_SAME(ref_at(&links_of(object)->many, 0), made);
    pf_object ship = must(pf_first_child(scene.world, object)),
              barrel = scene_find(ship, "$barrel");
    pf_object bullet = must(pf_first_child(scene.world, barrel));
    ck_assert(cargo_of(barrel)->weight == 5 && transform_of(bullet)->position.x == 5);
    ck_assert_str_eq(pf_string_text(*(pf_string *)scene_field(barrel, "Sprite.texture")),
                     "new.png");
    ASSERT_SAME(links_of(bullet)->target, ship);
    ASSERT_SAME(links_of(bullet)->kept, object);

    /* One that was kept names nothing later. */
    ck_assert(!pf_alive(scene.world, links.target));
    for (int i = 0; i < 5; i++) {
        size_t before = pf_world_count(scene.world);
        ASSERT_OK(run_on(0, scene.tag, destroy_given, &links.target));
        ck_assert_uint_gt(pf_world_count(scene.world), before);
    }
}
END_TEST

static void edit_the_dead(const pf_job *job) {
    pf_object object = the_row(job);
    if (!object.id)
        return;
    pf_defer_destroy(job->commands, object);
    pf_defer_destroy(job->commands, object);
    pf_defer_add(job->commands, object, scene.cargo);
    launch(job, object, 1);
    pf_defer_attach(job->commands, *(pf_object *)job->user, object, PF_ATTACH_KEEP_LOCAL);
    pf_defer_remove(job->commands, *(pf_object *)job->user, scene.bulk);
}

START_TEST(commands_for_a_destroyed_object_are_harmless) {
    pf_object other = scene_spawn("bullet");
    tagged_bullet();
    ASSERT_OK(run_on(2, scene.tag, edit_the_dead, &other));
    ck_assert(pf_world_count(scene.world) == 1 && pf_alive(scene.world, other));
    ck_assert_uint_eq(scene.warnings, 0);
}
END_TEST

static pf_status fail_silently(pf_world *world, pf_object object, void *data) {
    (void)world, (void)object, (void)data;
    return PF_ERROR_DENIED;
}

static pf_status end_world(pf_world *world, pf_object object, void *data) {
    (void)object, (void)data;
    pf_world_destroy(world);
    return pf_last_error()->status;
}

static const struct {
    pf_status status;
    const char *words;
} faults[] = {{PF_ERROR_NOT_FOUND, "nothing"}, {PF_ERROR_ARGUMENT, "name"},
              {PF_ERROR_STALE, "null"},        {PF_ERROR_NOT_FOUND, "9999"},
              {PF_ERROR_ARGUMENT, "value"},    {PF_ERROR_TYPE, "Motion.drag"},
              {PF_ERROR_CYCLE, "deferred"},    {PF_ERROR_DENIED, "deferred"},
              {PF_ERROR_BUSY, "destroyed"},    {PF_ERROR_ARGUMENT, "function"}};

static void make_fault(const pf_job *job) {
    pf_commands *commands = job->commands;
    pf_object object = the_row(job);
    if (!object.id)
        return;
    int fault = *(int *)job->user;
    if (fault < 2)
        pf_defer_add(commands, pf_defer_instantiate(commands, fault ? NULL : "nothing", NULL),
                     scene.bulk);
    else if (fault == 2)
        pf_defer_attach(commands, object, NO_OBJECT, PF_ATTACH_KEEP_LOCAL);
    else if (fault == 3)
        pf_defer_add(commands, object, 9999);
    else if (fault == 4)
        pf_defer_set(commands, object, scene.cargo, NULL);
    else if (fault == 5)
        pf_defer_field_set(commands, object, "Motion.drag", pf_text("much"));
    else if (fault == 6)
        pf_defer_attach(commands, object, object, PF_ATTACH_KEEP_LOCAL);
    else
        pf_defer_call(commands, object,
                      fault == 7   ? fail_silently
                      : fault == 8 ? end_world
                                   : NULL,
                      NULL, 0);
    pf_defer_set(commands, object, scene.cargo, &(Cargo){7});
}

START_TEST(a_command_that_fails_is_reported_and_the_others_apply) {
    pf_object object = tagged_bullet();
    ASSERT_FAILS(run_on(2, scene.tag, make_fault, &_i), faults[_i].status, faults[_i].words);
    ck_assert_int_eq(cargo_of(object)->weight, 7);
}
END_TEST

static void *forget_the_work(pf_task *task, int count, int least, void *context, void *user) {
    (void)task, (void)count, (void)least, (void)context, (void)user;
    return NULL;
}

START_TEST(bad_arguments_are_refused) {
    tagged_bullet();
    pf_job_desc desc = {.run = enlist};
    ASSERT_FAILS(pf_query_parallel(NULL, NULL, &desc), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_query_parallel(scene.world, NULL, NULL), PF_ERROR_ARGUMENT, "function");
    ASSERT_FAILS(run_on(0, 9999, enlist, NULL), PF_ERROR_NOT_FOUND, "9999");
    ASSERT_OK(run_on(0, scene.bulk, enlist, NULL));
    desc.scheduler.enqueue = forget_the_work;
    ASSERT_FAILS(pf_query_parallel(scene.world, NULL, &desc), PF_ERROR_ARGUMENT, "finish");
    desc.scheduler.finish = finish;
    ASSERT_FAILS(pf_query_parallel(scene.world, NULL, &desc), PF_ERROR_CALLBACK, "did not run");
    ASSERT_FAILS(pf_defer_destroy(NULL, NO_OBJECT), PF_ERROR_ARGUMENT, "commands");
    ASSERT_NONE(pf_defer_instantiate(NULL, "bullet", NULL));
}
END_TEST

typedef struct trespass {
    pf_object sampler;
    pf_prefab *prefab;
    pf_tracker *tracker;
    pf_snapshot *snapshot;
    atomic_int wrong_line, jobs;
} trespass;

static bool discard(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

#define EXPECT(condition) ((condition) ? (void)0 : (void)(self->wrong_line = __LINE__))
#define REFUSED(call)                                                                             \
    (pf_fail(PF_OK, ""), (void)(call),                                                            \
     EXPECT(pf_last_error()->status == PF_ERROR_BUSY &&                                           \
            strstr(pf_last_error()->message, "parallel query")))

static void try_reading(const pf_job *job, trespass *self) {
    pf_world *world = job->world;
    pf_object object = self->sampler;
    float matrix[16];
    double number;
    EXPECT(pf_get(world, object, PF_SPRITE) && !pf_get(world, object, scene.bulk));
    EXPECT(pf_find(world, object, "Child").id == pf_next_in_tree(world, object, object).id);
    EXPECT(pf_global_matrix(world, object, matrix) == PF_OK && matrix[12] == 1);
    EXPECT(pf_field_get(world, object, "Sampler.prices.tea", PF_F64, &number) == PF_OK);
    EXPECT(pf_group_has(world, "old", object) && !pf_scheduled_count(world, object));
    pf_query query;
    pf_query_begin(&query, world, &(pf_query_desc){.types = {scene.sampler, PF_GLOBAL_MATRIX}});
    EXPECT(pf_query_next(&query) && pf_query_object(&query, 0).id == object.id);
    pf_query_begin(&query, world, &(pf_query_desc){.types = {PF_MOTION}});
    EXPECT(pf_query_next(&query));
}

static void try_structure(const pf_job *job, trespass *self) {
    pf_world *world = job->world;
    pf_object object = self->sampler;
    REFUSED(pf_instantiate(world, "ship", NULL));
    REFUSED(pf_instantiate_many(world, self->prefab, 1, &(pf_object){0}, NULL));
    REFUSED(pf_clone(world, object, NULL));
    REFUSED(pf_create(world, "new", NO_OBJECT));
    REFUSED(pf_destroy(world, object));
    REFUSED(pf_destroy_many(world, &object, 1));
    REFUSED(pf_unload(world, object));
    REFUSED(pf_spawn_begin(world, self->prefab, 1, NULL));
    REFUSED(pf_spawn_advance(world, (pf_spawning){0}, 0, NULL, &(bool){0}));
    REFUSED(pf_spawn_cancel(world, (pf_spawning){0}));
    REFUSED(pf_add(world, object, scene.bulk));
    REFUSED(pf_remove(world, object, PF_SPRITE));
    REFUSED(pf_rename(world, object, "new"));
    REFUSED(pf_set_active(world, object, false));
    REFUSED(pf_detach(world, object, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_revert(world, object, NULL));
    REFUSED(pf_world_step(world, 1));
    REFUSED(pf_world_propagate(world));
    REFUSED(pf_world_merge(world));
    REFUSED(pf_world_trim(world));
    REFUSED(pf_world_reserve(world, self->prefab, 1));
    REFUSED(pf_world_set_hooks(world, PF_SPRITE, NULL));
    REFUSED(pf_world_restore(world, "", 0, NULL));
    REFUSED(pf_query_parallel(world, NULL, &(pf_job_desc){.run = enlist}));
    REFUSED(pf_world_destroy(world));
}

static void try_values(const pf_job *job, trespass *self) {
    pf_world *world = job->world;
    pf_object object = self->sampler;
    REFUSED(pf_set(world, object, PF_MOTION, &(pf_motion){0}));
    REFUSED(pf_field_set(world, object, "Sampler.title", pf_text("new")));
    REFUSED(pf_field_set_yaml(world, object, "Sampler.title", "new"));
    REFUSED(pf_string_set(world, pf_field(world, object, "Sampler.title", NULL), "new"));
    REFUSED(pf_list_append(world, pf_field(world, object, "Sampler.numbers", NULL), pf_int(1)));
    REFUSED(pf_map_clear(world, pf_field(world, object, "Sampler.prices", NULL)));
    REFUSED(pf_any_set(world, pf_field(world, object, "Sampler.extra", NULL), pf_int(1)));
    REFUSED(pf_group_add(world, "new", object));
    REFUSED(pf_group_remove(world, "old", object));
    REFUSED(pf_schedule(world, object, 1, "Motion.drag", pf_int(1)));
    REFUSED(pf_unschedule(world, object));
    REFUSED(pf_world_save(world, (pf_sink){discard, NULL}, NULL));
    REFUSED(pf_write_json(world, &object, 1, (pf_sink){discard, NULL}));
    REFUSED(pf_write_outline(world, &object, 1, (pf_sink){discard, NULL}));
    REFUSED(pf_differences_of(world, object));
    REFUSED(pf_capture(world, object, "new", NULL));
    REFUSED(pf_tracker_create(world, NULL));
    REFUSED(pf_tracker_poll(self->tracker, &(pf_changes){0}));
    REFUSED(pf_tracker_destroy(self->tracker));
    REFUSED(pf_snapshot_create(world));
    REFUSED(pf_snapshot_take(self->snapshot));
    REFUSED(pf_snapshot_restore(self->snapshot));
    REFUSED(pf_snapshot_destroy(self->snapshot));
    REFUSED(pf_world_clone(world, NULL));
}

static void try_everything(const pf_job *job) {
    try_reading(job, job->user);
    try_structure(job, job->user);
    try_values(job, job->user);
    atomic_fetch_add_explicit(&((trespass *)job->user)->jobs, 1, memory_order_relaxed);
}

START_TEST(a_worker_may_read_the_world_and_not_change_it) {
    fill_world();
    trespass self = {.sampler = scene_spawn("sampler"),
                     .prefab = scene_prefab("ship"),
                     .tracker = pf_tracker_create(scene.world, NULL),
                     .snapshot = pf_snapshot_create(scene.world)};
    ASSERT_OK(pf_group_add(scene.world, "old", self.sampler));
    ASSERT_OK(pf_world_propagate(scene.world));
    ASSERT_OK(run_on(0, scene.tag, enlist, NULL));
    char *before = world_snapshot(scene.world);
    size_t calls = scene.counts.calls;
    ASSERT_OK(run_on(7, scene.cargo, try_everything, &self));
    ck_assert_int_eq(self.wrong_line, 0);
    ck_assert_int_gt(self.jobs, 1);
    ck_assert_uint_eq(scene.counts.calls, calls);
    ASSERT_TEXT(world_snapshot(scene.world), before);
    free(before);
    pf_tracker_destroy(self.tracker);
    pf_snapshot_destroy(self.snapshot);
}
END_TEST

static void replace_bullets(const pf_job *job) {
    while (pf_query_next(job->query))
        for (size_t row = 0; row < job->query->count; row++) {
            pf_object bullet = pf_defer_instantiate(job->commands, "bullet", NULL);
            pf_defer_set(job->commands, bullet, PF_MOTION, &(pf_motion){.drag = 1});
            pf_defer_destroy(job->commands, pf_query_object(job->query, row));
        }
}

START_TEST(a_warm_frame_allocates_nothing) {
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 2000, NULL, NULL));
    for (int frame = 0; frame < 30; frame++) {
        scene.counts.fail_all = frame >= 20;
        ASSERT_OK(run_on(3, PF_MOTION, replace_bullets, NULL));
    }
    scene.counts.fail_all = false;
    ck_assert_uint_eq(pf_world_count(scene.world), 2000);
}
END_TEST

static void copy_sampler(const pf_job *job) {
    static const char large[10000];
    pf_object object = the_row(job);
    if (!object.id)
        return;
    pf_defer_call(job->commands, object, fail_silently, large, sizeof large);
    pf_defer_set(job->commands, object, scene.sampler, job->user);
}

START_TEST(a_lack_of_memory_is_reported_and_leaks_nothing) {
    void *sampler = scene_get(scene_spawn("sampler"), scene.sampler);
    pf_object object = tagged_bullet();
    size_t failures = 0;
    for (bool done = false; !done; failures++) {
        ASSERT_OK(pf_world_trim(scene.world));
        size_t fail_at = scene.counts.fail_at = scene.counts.calls + failures + 1;
        pf_status status = run_on(2, scene.tag, copy_sampler, sampler);
        done = scene.counts.calls < fail_at;
        scene.counts.fail_at = 0;
        ck_assert(status == PF_ERROR_DENIED || (!done && status == PF_ERROR_MEMORY));
        if (!done && pf_get(scene.world, object, scene.sampler))
            ASSERT_OK(pf_remove(scene.world, object, scene.sampler));
    }
    ck_assert_uint_gt(failures, 5);
    ck_assert_int_eq(*(int32_t *)scene_field(object, "Sampler.slots.0.counts.1"), 5);
}
END_TEST

static pf_status query_again(pf_world *world, pf_object object, void *data) {
    (void)world, (void)object, (void)data;
    return run_on(2, scene.cargo, enlist, NULL);
}

static void nest(const pf_job *job) {
    pf_object object = the_row(job);
    if (!object.id)
        return;
    pf_object ship = pf_defer_instantiate(job->commands, "ship", NULL);
    pf_defer_call(job->commands, object, query_again, NULL, 0);
    pf_defer_attach(job->commands, ship, object, PF_ATTACH_KEEP_LOCAL);
}

START_TEST(a_command_may_run_another_parallel_query) {
    pf_object object = tagged_bullet();
    ASSERT_OK(run_on(2, scene.tag, nest, NULL));
    ck_assert_uint_eq(pf_group_members(scene.world, "all", NULL, 0), 4);
    ck_assert_uint_eq(pf_child_count(scene.world, object), 1);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, any_number_of_workers_gives_the_same_world);
    tcase_add_loop_test(tests, commands_apply_in_the_order_of_a_plain_query, 0, 2);
    tcase_add_test(tests, a_pending_handle_becomes_its_object);
    tcase_add_test(tests, commands_for_a_destroyed_object_are_harmless);
    tcase_add_loop_test(tests, a_command_that_fails_is_reported_and_the_others_apply, 0,
                        sizeof faults / sizeof *faults);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, a_worker_may_read_the_world_and_not_change_it);
    tcase_add_test(tests, a_warm_frame_allocates_nothing);
    tcase_add_test(tests, a_lack_of_memory_is_reported_and_leaks_nothing);
    tcase_add_test(tests, a_command_may_run_another_parallel_query);
}
