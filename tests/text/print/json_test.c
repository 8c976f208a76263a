/* Writing live hierarchies as JSON. How each kind of value prints is in values_test.c. */
#include "text/fixture.h"

#include <pthread.h>

static void open_with_pair(fixture *f) {
    fixture_open(f);
    const char *prefab = "components: {Z: {to: Kid}, Motion: , A: }\n"
                         "children: [{active: no, children: [{}]}, {name: Kid}]";
    ASSERT_OK(LOAD_FILES(f->store, "a.types.yaml",
                         "Z: {fields: {to: ref, p: pointer, all: list<pointer>}}\nA:\n",
                         "p.prefab.yaml", prefab));
}

#define TREE(position)                                                                            \
    "{\"name\":\"p\",\"active\":true,\"components\":{\"A\":{},\"Motion\":{\"velocity\":[0,0,0],"  \
    "\"acceleration\":[0,0,0],\"drag\":0},\"Z\":{\"to\":{\"ref\":" #position "}}},\"children\":[" \
    "{\"name\":\"\",\"active\":false,\"components\":{},\"children\":["                            \
    "{\"name\":\"\",\"active\":true,\"components\":{},\"children\":[]}]},"                        \
    "{\"name\":\"Kid\",\"active\":true,\"components\":{},\"children\":[]}]}"

START_TEST(trees_take_a_line_each_and_positions_run_through_them) {
    fixture f;
    open_with_pair(&f);
    pf_object roots[] = {fixture_spawn(&f, "p"), fixture_spawn(&f, "p")};
    ck_assert_str_eq(json_of_many(&f, roots, 2), "[\n" TREE(3) ",\n" TREE(7) "\n]\n");
    ck_assert_str_eq(json_of_many(&f, NULL, 0), "[]\n");
    fixture_close(&f);
}
END_TEST

START_TEST(a_child_prints_without_its_siblings) {
    fixture f;
    open_with_pair(&f);
    const char *json = json_of(&f, pf_first_child(f.world, fixture_spawn(&f, "p")));
    ck_assert_str_eq(json,
                     "[\n{\"name\":\"\",\"active\":false,\"components\":{},\"children\":["
                     "{\"name\":\"\",\"active\":true,\"components\":{},\"children\":[]}]}\n]\n");
    fixture_close(&f);
}
END_TEST

START_TEST(an_outside_target_has_no_position_and_a_dead_one_is_null) {
    fixture f;
    open_with_pair(&f);
    pf_object root = fixture_spawn(&f, "p"), kid = pf_find(f.world, root, "Kid");
    ASSERT_OK(pf_detach(f.world, kid, PF_ATTACH_KEEP_LOCAL));
    ASSERT_CONTAINS(json_of(&f, root), "\"to\":{\"ref\":null}");
    ASSERT_OK(pf_destroy(f.world, kid));
    ASSERT_CONTAINS(json_of(&f, root), "\"to\":null");
    fixture_close(&f);
}
END_TEST

START_TEST(an_enum_with_no_name_is_its_number) {
    fixture f;
    fixture_open(&f);
    pf_object object = pf_create(f.world, NULL, (pf_object){0});
    pf_collider *collider = pf_add(f.world, object, PF_COLLIDER);
    collider->shape = -9;
    ASSERT_CONTAINS(json_of(&f, object), "\"shape\":-9,");
    fixture_close(&f);
}
END_TEST

static bool refuse(void *user, const void *bytes, size_t size) {
    (void)bytes;
    (void)size;
    ++*(int *)user;
    return false;
}

START_TEST(a_failure_comes_before_any_output_unless_it_is_the_sinks) {
    fixture f;
    open_with_pair(&f);
    pf_object roots[500];
    ASSERT_OK(pf_instantiate_many(f.world, pf_store_find_prefab(f.store, "p"), 500, roots, NULL));
    int calls = 0;
    pf_sink sink = {refuse, &calls};
    ASSERT_FAILS(pf_write_json(NULL, roots, 1, sink), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_write_json(f.world, NULL, 1, sink), PF_ERROR_ARGUMENT, "roots");
    ASSERT_FAILS(pf_write_json(f.world, roots, 1, (pf_sink){0}), PF_ERROR_ARGUMENT, "sink");
    ASSERT_OK(pf_destroy(f.world, roots[499]));
    ck_assert_int_eq(pf_write_json(f.world, roots, 500, sink), PF_ERROR_STALE);
    pf_status status = PF_ERROR_MEMORY;
    for (size_t n = 1; status == PF_ERROR_MEMORY; n++) {
        ck_assert_int_eq(calls, 0);
        f.memory.fail_at = f.memory.calls + n;
        status = pf_write_json(f.world, roots, 499, sink);
    }
    ck_assert_int_eq(status, PF_ERROR_IO);
    ck_assert_int_eq(calls, 1);
    fixture_close(&f);
}
END_TEST

typedef struct job {
    fixture *f;
    pf_object root;
    pf_status status;
} job;

static void *write_job(void *argument) {
    job *work = argument;
    work->status =
        pf_write_json(work->f->world, &work->root, 1, (pf_sink){buffer_write, &work->f->json});
    return NULL;
}

START_TEST(a_deep_chain_prints_on_a_small_stack) {
    static const char level[] =
        "{\"name\":\"\",\"active\":true,\"components\":{},\"children\":[]}";
    const size_t depth = 50000;
    fixture f;
    fixture_open(&f);
    job work = {&f, pf_create(f.world, NULL, (pf_object){0}), PF_ERROR_IO};
    pf_object last = work.root;
    for (size_t i = 1; i < depth; i++)
        last = pf_create(f.world, NULL, last);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, (size_t)256 << 10), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, write_job, &work), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    ck_assert_int_eq(work.status, PF_OK);
    ck_assert_uint_eq(strlen(f.json.text), depth * strlen(level) + strlen("[\n\n]\n"));
    fixture_close(&f);
}
END_TEST

#define BAG "Bag: {fields: {all: list<Item>, named: 'map<string, Item>'}}\n"

START_TEST(containers_print_with_the_newest_names) {
    fixture f;
    fixture_open(&f);
    const char *before = BAG "Item: {fields: {a: i32}}";
    const char *after = BAG "Item: {fields: {z: {type: i32, renamed_from: a}}}";
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml", before, "p.prefab.yaml",
                         "components: {Bag: {all: [{a: 1}], named: {k: {a: 2}}}}"));
    pf_object root = fixture_spawn(&f, "p");
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml", after));
    ASSERT_OK(pf_world_merge(f.world));
    ASSERT_CONTAINS(json_of(&f, root), "{\"all\":[{\"z\":1}],\"named\":{\"k\":{\"z\":2}}}");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, trees_take_a_line_each_and_positions_run_through_them);
    tcase_add_test(tests, a_child_prints_without_its_siblings);
    tcase_add_test(tests, an_outside_target_has_no_position_and_a_dead_one_is_null);
    tcase_add_test(tests, an_enum_with_no_name_is_its_number);
    tcase_add_test(tests, containers_print_with_the_newest_names);
    tcase_add_test(tests, a_failure_comes_before_any_output_unless_it_is_the_sinks);
    tcase_add_test(tests, a_deep_chain_prints_on_a_small_stack);
}
