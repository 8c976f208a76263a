/* Threads find and open prefabs while another commits changes. */
#include "support/stored.h"
#include "support/suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#define READERS 3
#define VERSIONS 200

typedef struct shared {
    pf_store *store;
    atomic_int committed, seen;
    atomic_size_t faults;
} shared;

/* The version is both a default in the types and a value in the prefab. */
static pf_status commit_version(pf_store *store, int version) {
    char types[256];
    char prefab[256];
    snprintf(types, sizeof types,
             "[{name: Version, fields: [{name: declared, type: i32, default: %d},"
             " {name: written, type: i32}, {name: next, type: prefab}]}]",
             version);
    snprintf(prefab, sizeof prefab,
             "{nodes: [{components: {Version: {written: %d, next: extra}}}]}", version);
    return COMMIT_LAYER(store, "base", types, "ship=boat", prefab, version % 2 ? "extra" : "other",
                        "{}");
}

/* The version that is open now, or -1 if it is not wholly one. */
static int read_version(pf_store *store) {
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(store, "boat"));
    if (!blueprint)
        return -1;
    pf_object root = pf_blueprint_object(blueprint, 0);
    const int32_t *declared = pf_blueprint_field(blueprint, root, "Version.declared", NULL);
    const int32_t *written = pf_blueprint_field(blueprint, root, "Version.written", NULL);
    int version = declared && written && *declared == *written ? *written : -1;
    pf_blueprint_close(blueprint);
    return version;
}

static void *read_versions(void *argument) {
    shared *state = argument;
    for (int committed = 0; committed < VERSIONS; sched_yield()) {
        committed = atomic_load(&state->committed);
        pf_prefab *extra = pf_store_find_prefab(state->store, "extra");
        pf_status status = extra ? pf_prefab_compile(extra) : PF_OK;
        if (read_version(state->store) < committed ||
            pf_store_prefabs(state->store, NULL, 0) != 2 ||
            (status != PF_OK && status != PF_ERROR_NOT_FOUND))
            atomic_fetch_add(&state->faults, 1);
        atomic_store(&state->seen, committed);
    }
    return NULL;
}

static void ignore(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    (void)severity;
    (void)problem;
}

START_TEST(each_blueprint_is_wholly_one_version_and_never_an_outdated_one) {
    /* With a log, compiling also looks up the names in `prefab` fields. */
    shared state = {.store = pf_store_create(&(pf_store_desc){.log = {ignore, NULL}})};
    ASSERT_OK(commit_version(state.store, 0));
    pthread_t readers[READERS];
    for (size_t i = 0; i < READERS; i++)
        ck_assert_int_eq(pthread_create(&readers[i], NULL, read_versions, &state), 0);
    for (int version = 1; version <= VERSIONS; version++) {
        ASSERT_OK(commit_version(state.store, version));
        atomic_store(&state.committed, version);
        /* Keeps the readers close behind, so that compiling overlaps committing. */
        while (atomic_load(&state.seen) < version - 2)
            sched_yield();
    }
    for (size_t i = 0; i < READERS; i++)
        ck_assert_int_eq(pthread_join(readers[i], NULL), 0);
    ck_assert_uint_eq(atomic_load(&state.faults), 0);
    ck_assert_int_eq(read_version(state.store), VERSIONS);
    pf_store_destroy(state.store);
}
END_TEST

/* Stands in for another thread's commit, in the middle of a compile. */
static void commit_once(void *user, pf_severity severity, const pf_error *problem) {
    shared *state = user;
    (void)severity;
    (void)problem;
    if (atomic_exchange(&state->committed, 1) == 0)
        ASSERT_OK(COMMIT_LAYER(state->store, "mod", NULL, "ship", "{nodes: [{}, {}]}"));
}

START_TEST(a_compile_that_a_commit_overtakes_is_not_kept) {
    shared state = {0};
    state.store = pf_store_create(&(pf_store_desc){.log = {commit_once, &state}});
    ASSERT_OK(commit_version(state.store, 2));
    ck_assert_int_eq(read_version(state.store), 2);
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(state.store, "ship"));
    ck_assert_uint_eq(pf_blueprint_count(blueprint), 2);
    pf_blueprint_close(blueprint);
    pf_store_destroy(state.store);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_blueprint_is_wholly_one_version_and_never_an_outdated_one);
    tcase_add_test(tests, a_compile_that_a_commit_overtakes_is_not_kept);
}
