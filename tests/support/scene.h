/* The store, world, types and prefabs that the tests of worlds and spawning share.
 *
 * "bullet" is one object with a Transform and a Motion. "ship" is ship(Left(Barrel) Right), with
 * Cargo weights of 20, 1, 2 and 3, the ids left, barrel and right, and references among them.
 * "row" has ROW_LENGTH children, named and weighing 0, 1, 2... "sampler" has every field kind. */
#ifndef TESTS_SCENE_H
#define TESTS_SCENE_H

#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#define STRATEGY_COUNT 4
#define ROW_LENGTH 200
#define NO_OBJECT ((pf_object){0})

/* Runs a test under each strategy; inside it, SPAWN(...) is a descriptor with that strategy. */
#define ADD_STRATEGY_TEST(tests, test) tcase_add_loop_test(tests, test, 0, STRATEGY_COUNT)
#define SPAWN(...) (&(pf_spawn_desc){.strategy = (pf_strategy)_i, __VA_ARGS__})

#define ASSERT_SAME(left, right) ck_assert_uint_eq((left).id, (right).id)
#define ASSERT_NONE(object) ck_assert_uint_eq((object).id, 0)

typedef struct Cargo {
    int32_t weight;
} Cargo;

typedef struct Links {
    pf_object target;
    pf_component_ref part;
    pf_list many;      /* list<ref> */
    pf_map scores;     /* map<ref, i32> */
    pf_object kept;    /* keep */
    pf_list kept_many; /* list<ref>, keep */
} Links;

typedef struct Bulk {
    int32_t cells[100];
} Bulk;

typedef struct test_scene {
    test_allocator counts;
    size_t warnings;
    pf_store *store;
    pf_world *world;
    pf_type cargo, links, bulk, tag, sampler;
} test_scene;

extern test_scene scene;

/* Opens the scene before each test; and after it, closes the scene and checks for leaks. */
void scene_use(TCase *tests);
void scene_open(void);
void scene_close(void);
/* Replaces the world with an empty one. */
pf_world *scene_new_world(const pf_world_desc *desc);

/* These fail the test rather than return null. */
pf_object must(pf_object object);
pf_prefab *scene_prefab(const char *name);
pf_object scene_spawn(const char *name);
pf_object scene_create(const char *name, pf_object parent);
pf_object scene_find(pf_object from, const char *path);
void *scene_get(pf_object object, pf_type type);
void *scene_add(pf_object object, pf_type type);
void *scene_field(pf_object object, const char *path);
Cargo *cargo_of(pf_object object);
Links *links_of(pf_object object);
pf_transform *transform_of(pf_object object);
pf_object ref_at(const pf_list *list, size_t index);

/* How many active objects have the type; with 0, how many there are. */
size_t scene_count(pf_type type);

#endif
