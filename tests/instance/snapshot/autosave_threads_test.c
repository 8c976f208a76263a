/* Saving a snapshot on another thread, while the game goes on. */
#include "support/folder.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/saves.h"

typedef struct autosave {
    pf_snapshot *snapshot;
    pf_world *clone;
    text_buffer save;
    pf_status status;
} autosave;

static void *save_snapshot(void *argument) {
    autosave *job = argument;
    job->status = pf_snapshot_restore_into(job->snapshot, job->clone);
    if (job->status == PF_OK)
        job->status = pf_world_save(job->clone, (pf_sink){buffer_write, &job->save}, NULL);
    return NULL;
}

/* Its objects share the strings that the snapshot has. */
static void play(pf_world *world, pf_object *oldest) {
    if (oldest->id)
        pf_destroy(world, *oldest);
    *oldest = pf_instantiate(world, "crate", NULL);
    pf_field_set(world, *oldest, "Sprite.texture", pf_text("open.png"));
    pf_collider *collider = pf_get(world, *oldest, PF_COLLIDER);
    pf_list_append(world, &collider->points, pf_default());
    pf_rename(world, *oldest, "Crate");
    pf_group_add(world, "crates", *oldest);
    pf_schedule(world, *oldest, 1, "Sprite.texture", pf_text("shut.png"));
    pf_world_step(world, 0.05F);
}

START_TEST(the_save_is_that_of_the_moment_of_the_snapshot) {
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(LOAD_FILES(store, "crate.prefab.yaml",
                         "components: {Sprite: {texture: a.png}, Collider: {points: [[1, 2]]}}"));
    pf_world *world = pf_world_create(store, NULL);
    autosave job = {.snapshot = pf_snapshot_create(world), .clone = pf_world_clone(world, NULL)};
    pf_object crates[50] = {{0}};
    for (int round = 0; round < 5; round++) {
        text_buffer expected = save_of(world, NULL);
        ASSERT_OK(pf_snapshot_take(job.snapshot));
        job.save = (text_buffer){0};
        pthread_t thread;
        ck_assert_int_eq(pthread_create(&thread, NULL, save_snapshot, &job), 0);
        for (size_t i = 0; i < 200; i++)
            play(world, &crates[i % 50]);
        ck_assert_int_eq(pthread_join(thread, NULL), 0);
        ck_assert(job.status == PF_OK && job.save.length == expected.length &&
                  !memcmp(job.save.text, expected.text, expected.length));
        free(job.save.text);
        free(expected.text);
    }
    ck_assert_uint_eq(pf_group_members(job.clone, "crates", NULL, 0), 50);
    pf_world_destroy(world);
    pf_world_destroy(job.clone);
    pf_snapshot_destroy(job.snapshot);
    pf_store_destroy(store);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_save_is_that_of_the_moment_of_the_snapshot);
}
