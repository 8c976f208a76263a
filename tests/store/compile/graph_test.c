/* Prefabs that are made from others: cycles, limits, faults, checks, and staying up to date. */
#include "support/project.h"
#include "support/stored.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static pf_status prepare(const char *name) {
    return pf_prefab_compile(project_prefab(name));
}

/* How many fail. */
static size_t check_all(void) {
    pf_prefab *prefabs[400];
    size_t count = pf_store_prefabs(project.store, prefabs, PFI_COUNT_OF(prefabs)), failures = 0;
    ck_assert_uint_le(count, PFI_COUNT_OF(prefabs));
    project_clear_log();
    for (size_t i = 0; i < count; i++)
        failures += pf_prefab_check(prefabs[i]) != PF_OK;
    return failures;
}

/* Prefab "nN" has `width` children that nest the next, and the last has the text `end`. */
static void commit_levels(size_t levels, size_t width, const char *end) {
    static char names[400][24], texts[400][320];
    const char *prefabs[801] = {0};
    for (size_t level = 0; level <= levels; level++) {
        snprintf(names[level], sizeof names[level], "n%zu", level);
        int used = snprintf(texts[level], sizeof texts[level], "{nodes: [{}");
        for (size_t i = 0; i < width; i++)
            used += snprintf(texts[level] + used, 32, ", {id: c%zu, prefab: n%zu}", i, level + 1);
        snprintf(texts[level] + used, 3, "]}");
        prefabs[2 * level] = names[level];
        prefabs[2 * level + 1] = level < levels ? texts[level] : end;
    }
    ASSERT_OK(commit_layer(project.store, "levels", NULL, prefabs));
}

START_TEST(a_base_that_comes_to_contain_its_variant_is_an_error_that_prints_the_cycle) {
    EDIT("base", "{}", "variant", "prefab: base", "user", "children: [{prefab: variant}]");
    ASSERT_OK(prepare("user"));
    EDIT("base", "children:\n  - prefab: variant\n  - prefab: variant");
    ASSERT_NONE(pf_instantiate(project.world, "user", SPAWN(.shallow = false)));
    ASSERT_LAST_ERROR(PF_ERROR_CYCLE, "variant -> base -> variant");
    ASSERT_PROBLEMS(1, 0);
    ASSERT_LOGGED("variant:1:9: error:");

    ck_assert_uint_eq(check_all(), 3);
    ASSERT_PROBLEMS(1, 0);
    ASSERT_LOGGED(
        "base:2:13: error: a prefab contains itself, in the cycle base -> variant -> base");
    EDIT("base", "children: [{name: A}]");
    ASSERT_OUTLINE(project.world, project_spawn("user", _i), "user(variant(A))");
}
END_TEST

START_TEST(a_cycle_is_found_through_an_alias_a_swap_or_many_prefabs) {
    EDIT("self", "{aliases: [old], prefab: old}", "base", "children: [{name: A}]", "swap",
         "{prefab: base, overrides: {A: {prefab: swap}}}");
    ASSERT_FAILS(prepare("self"), PF_ERROR_CYCLE, "self -> self");
    ASSERT_FAILS(prepare("swap"), PF_ERROR_CYCLE, "swap -> swap");
    commit_levels(99, 1, "{nodes: [{prefab: n0}]}");
    ASSERT_FAILS(prepare("n0"), PF_ERROR_CYCLE, "n98 -> n99 -> n0");
}
END_TEST

START_TEST(prefab_fields_may_name_each_other) {
    EDIT("egg", "components: {Kit: {shot: hen}}", "hen",
         "{children: [{prefab: egg}], components: {Kit: {shot: egg}}}");
    pf_object hen = project_spawn("hen", _i);
    ck_assert_str_eq(pf_string_text(*(pf_string *)project_field(hen, "egg", "Kit.shot")), "hen");
    ck_assert_uint_eq(check_all(), 0);
    ASSERT_PROBLEMS(0, 0);
}
END_TEST

START_TEST(ten_levels_of_ten_are_refused_before_anything_is_copied) {
    commit_levels(10, 10, "{}");
    size_t calls = project.counts.calls, bytes = project.counts.bytes;
    ASSERT_FAILS(prepare("n0"), PF_ERROR_LIMIT, "the limit for one prefab is 1000000");
    ASSERT_FAILS(prepare("n4"), PF_ERROR_LIMIT, "prefab 'n4' has too many objects");
    ck_assert_uint_lt(project.counts.calls - calls, 200);
    ck_assert_uint_eq(project.counts.bytes, bytes);
    ASSERT_PROBLEMS(2, 0);

    project_clear_log();
    ck_assert_int_eq(pf_prefab_check(project_prefab("n3")), PF_ERROR_LIMIT);
    ck_assert_int_eq(pf_prefab_check(project_prefab("n4")), PF_ERROR_LIMIT);
    ASSERT_PROBLEMS(1, 0);
    commit_levels(60, 10, "{}");
    ASSERT_FAILS(prepare("n0"), PF_ERROR_LIMIT, "too many objects");
}
END_TEST

START_TEST(the_object_limit_is_exact_whatever_is_compiled_already) {
    pf_store *store = pf_store_create(&(pf_store_desc){.limits = {.prefab_objects = 7}});
    ASSERT_OK(COMMIT_LAYER(store, "all", NULL, "three", "{nodes: [{}, {}, {}]}", "seven",
                           "{nodes: [{}, {prefab: three}, {prefab: three}]}", "same",
                           "{nodes: [{prefab: seven}]}", "eight",
                           "{nodes: [{prefab: seven},\n{name: Extra}]}"));
    for (int round = 0; round < 2; round++) {
        ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(store, "eight")), PF_ERROR_LIMIT,
                     "is 7");
        ck_assert_int_eq(pf_last_error()->line, 2);
        ASSERT_OK(pf_prefab_compile(pf_store_find_prefab(store, "same")));
    }
    ASSERT_OK(COMMIT_LAYER(store, "mod", NULL, "three", "{nodes: [{}, {}, {}, {}]}"));
    ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(store, "same")), PF_ERROR_LIMIT, "is 7");
    pf_store_destroy(store);
}
END_TEST

START_TEST(nesting_is_limited_to_64_levels) {
    commit_levels(65, 1, "{}");
    for (int round = 0; round < 2; round++) {
        ASSERT_FAILS(prepare("n0"), PF_ERROR_LIMIT, "deeper than the limit of 64");
        ASSERT_OK(prepare("n1"));
    }
    commit_levels(70, 1, "{}");
    ck_assert_uint_eq(check_all(), 6);
    ASSERT_PROBLEMS(1, 0);
    ASSERT_LOGGED("prefab 'n5'");
    commit_levels(399, 1, "{}");
    ASSERT_FAILS(prepare("n0"), PF_ERROR_LIMIT, "deeper than the limit of 64");
}
END_TEST

static const char faulty[] =
    "children:\n"
    "  - {id: a, prefab: nothing, overrides: {X: {children: [{id: b}]}}}\n"
    "  - {id: a, name: Own}\n"
    "  - {name: Pair, prefab: twins, overrides: {Twin: {active: false}}}\n"
    "components:\n"
    "  Kit:\n"
    "    to: Owl\n"
    "    all: [$a/Inside, $b, $c]\n"
    "    scores: {Own/No: 1, Own/None: 2}\n";

START_TEST(every_fault_is_logged_once_and_the_first_is_the_last_error) {
    EDIT("twins", "children: [{name: Twin, id: a}, {name: Twin, id: b}]", "faulty", faulty, "one",
         "prefab: faulty", "two",
         "{children: [{prefab: faulty}, {prefab: one, overrides: {Any: {}}}],\n"
         " components: {Kit: {to: ..}}}");
    ASSERT_FAILS(prepare("two"), PF_ERROR_NOT_FOUND, "unknown prefab 'nothing'");
    ck_assert_int_eq(pf_last_error()->line, 2);
    for (int round = 0; round < 2; round++) {
        ASSERT_PROBLEMS(8, 0);
        ASSERT_LOGGED("faulty:2:21: error: unknown prefab 'nothing'");
        ASSERT_LOGGED("faulty:3:10: error: duplicate id 'a'");
        ASSERT_LOGGED("faulty:4:45: error: the path 'Twin' is ambiguous");
        ASSERT_LOGGED("faulty:7:9: error: Kit.to: the path 'Owl' finds no child named 'Owl'; did");
        ASSERT_LOGGED("faulty:8:26: error: Kit.all: the path '$c'");
        ASSERT_LOGGED("faulty:9:25: error: Kit.scores:");
        ASSERT_LOGGED("two:2:25: error: Kit.to: the path '..' goes above the root");
        ck_assert_uint_eq(check_all(), 3);
    }
}
END_TEST

static const struct {
    const char *text;
    pf_status status;
    const char *words;
} conflicts[] = {
    {"{prefab: base, children: [{id: a}]}", PF_ERROR_EXISTS, "the base prefab has it too"},
    {"{prefab: base, overrides: {.: {remove: true}}}", PF_ERROR_FORMAT, "cannot have 'remove'"},
    {"{prefab: base, overrides: {A/..: {prefab: base}}}", PF_ERROR_FORMAT, "cannot have 'prefab'"},
    {"{prefab: base, overrides: {A: {prefab: base}, $a: {prefab: base}}}", PF_ERROR_EXISTS,
     "swaps the same object"},
    {"{prefab: base, overrides: {A//B: {}}}", PF_ERROR_FORMAT, "empty segment"},
    {"{prefab: base, overrides: {Old: {}}}", PF_ERROR_AMBIGUOUS, "2 children"},
    {"{prefab: base, children: [{before: Old}]}", PF_ERROR_AMBIGUOUS, "2 children"},
};

START_TEST(an_override_that_cannot_have_one_meaning_is_an_error) {
    EDIT("base", "children: [{name: A, id: a, renamed_from: Old}, {name: B, renamed_from: Old}]",
         "variant", conflicts[_i].text);
    ASSERT_FAILS(prepare("variant"), conflicts[_i].status, conflicts[_i].words);
    ck_assert_int_eq(pf_last_error()->line, 1);
    ASSERT_PROBLEMS(1, 0);
}
END_TEST

START_TEST(warnings_come_once_for_a_compile_and_again_for_each_check) {
    EDIT("base", "{}", "inner", "{prefab: base, overrides: {Gone: {}}}", "outer",
         "children: [{prefab: inner, id: a}, {prefab: inner, id: b}]");
    pf_fail(PF_ERROR_IO, "earlier");
    ASSERT_OK(prepare("outer"));
    ASSERT_OK(prepare("inner"));
    ASSERT_LAST_ERROR(PF_ERROR_IO, "earlier");
    ASSERT_PROBLEMS(0, 1);
    ck_assert_uint_eq(check_all(), 0);
    ASSERT_PROBLEMS(0, 1);
    ASSERT_LOGGED("inner:1:28: warning: the override of 'Gone'");
    ASSERT_FAILS(pf_prefab_check(NULL), PF_ERROR_ARGUMENT, "null");
}
END_TEST

START_TEST(a_check_warns_where_only_order_tells_siblings_apart) {
    EDIT("part", "id: top", "base",
         "children:\n"
         "  - {name: Twin}\n"
         "  - {name: Twin}\n"
         "  - {name: Pair, id: pair, children: [{name: Twin}, {}]}\n"
         "  - {name: Pair, children: [{}, {active: false}, {}, {id: known}]}\n"
         "  - {prefab: part}\n"
         "  - {prefab: part}\n"
         "  - {name: Single}\n",
         "quiet", "prefab: base", "adding", "{prefab: base, children: [{name: Single}]}");
    ASSERT_OK(prepare("adding"));
    ASSERT_PROBLEMS(0, 0);
    ck_assert_uint_eq(check_all(), 0);
    ASSERT_PROBLEMS(0, 4);
    ASSERT_LOGGED("base:2:12: warning: 2 siblings are named 'Twin' and have no id");
    ASSERT_LOGGED("warning: 3 siblings have no name and no id");
    ASSERT_LOGGED("2 siblings are named 'part'");
    ASSERT_LOGGED("adding:1:34: warning: 2 siblings are named 'Single'");
}
END_TEST

static size_t count_of(const char *name) {
    pf_blueprint *blueprint = project_open(name);
    size_t count = pf_blueprint_count(blueprint);
    pf_blueprint_close(blueprint);
    return count;
}

START_TEST(a_change_reaches_what_is_made_from_it_and_nothing_else) {
    EDIT("base", "aliases: [old]", "variant", "prefab: old", "nest",
         "children: [{prefab: variant}, {prefab: plain}]", "plain", "{}", "apart",
         "prefab: plain");
    pf_blueprint *apart = project_open("apart"), *nest = project_open("nest");
    EDIT("new", "children: [{}, {}]", "nest",
         "# moved down\nchildren: [{prefab: variant}, {prefab: plain}]");
    pf_blueprint *same = project_open("nest");
    ck_assert_ptr_eq(same, nest);
    pf_blueprint_close(same);

    EDIT("base", "{aliases: [old], children: [{}]}");
    ck_assert_uint_eq(count_of("variant"), 2);
    ck_assert_uint_eq(count_of("nest"), 4);
    EDIT("base", "{}", "new", "{aliases: [old], children: [{}, {}]}");
    ck_assert_uint_eq(count_of("nest"), 5);
    EDIT("new", "");
    ASSERT_FAILS(prepare("nest"), PF_ERROR_NOT_FOUND, "unknown prefab 'old'");

    same = project_open("apart");
    ck_assert_ptr_eq(same, apart);
    ck_assert_uint_eq(pf_blueprint_count(nest), 3);
    pf_blueprint_close(same);
    pf_blueprint_close(apart);
    pf_blueprint_close(nest);
}
END_TEST

START_TEST(old_versions_are_freed) {
    EDIT("variant", "{prefab: base, overrides: {A: {name: B}}}", "nest",
         "children: [{prefab: variant}]");
    size_t settled = 0;
    for (int round = 0; round < 20; round++) {
        EDIT("base", round % 2 ? "children: [{name: A}]" : "children: [{name: A, id: a}]");
        ASSERT_OK(prepare("nest"));
        if (round == 3)
            settled = project.counts.bytes;
    }
    ck_assert_uint_eq(project.counts.bytes, settled);
}
END_TEST

START_TEST(compiling_and_checking_survive_each_failed_allocation) {
    EDIT("base",
         "{components: {Kit: {items: [a], scores: {A: 1, B: 2}}},"
         " children: [{name: A, id: a, renamed_from: Z}, {name: B}, {prefab: leaf}]}",
         "leaf", "components: {Sprite: {texture: leaf}}", "variant",
         "{prefab: base, components: {Kit: {items.append: [v], to: Gone}},"
         " children: [{id: c, before: A}], overrides: {Z: {name: C, components: {Tag: }},"
         " B: {remove: true}, leaf: {prefab: base}, Gone: {children: [{}]}}}",
         "nest", "children: [{prefab: variant}]");
    for (size_t failing = 1;; failing++) {
        char leaf[64];
        snprintf(leaf, sizeof leaf, "{nodes: [{name: leaf, components: {Sprite: {layer: %zu}}}]}",
                 failing);
        ASSERT_OK(COMMIT_LAYER(project.store, "mod", NULL, "leaf", leaf));
        project.counts.fail_at = project.counts.calls + failing;
        pf_status status = _i ? pf_prefab_check(project_prefab("variant")) : prepare("nest");
        bool reached = project.counts.calls >= project.counts.fail_at;
        project.counts.fail_at = 0;
        ck_assert_int_eq(status, reached ? PF_ERROR_MEMORY : PF_OK);
        ck_assert_uint_eq(count_of("nest"), 8);
        if (!reached)
            break;
    }
}
END_TEST

START_TEST(altered_bytes_of_a_variant_compile_or_name_their_file) {
    EDIT("b", "{components: {Kit: {scores: {A: 1}}},"
              " children: [{name: A, id: a, children: [{name: B}]}, {name: B}, {name: C}]}");
    pfi_source *whole = stored_source(
        project.store, "whole",
        "{nodes: [{prefab: b, remove_components: [Tag], components: {Kit: {all: [A, $n, C]}}},"
        " {target: A, prefab: b, before: C}, {parent: 1, target: B, remove: true},"
        " {parent: 1, id: n, prefab: b, before: B}, {parent: 3, target: A/B, name: C},"
        " {parent: 0, target: B, prefab: b, remove: true}, {parent: 4, name: B}]}");
    char bytes[512];
    ck_assert_uint_le(whole->size, sizeof bytes);
    ASSERT_OK(pf_prefab_check(commit_bytes(project.store, "altered", whole->bytes, whole->size)));
    static const char values[] = {0, 1, 2, 3, 4, 5, 'A', 'B', '.', '/', '$', (char)0xc0};
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        memcpy(bytes, whole->bytes, whole->size);
        bytes[random_below(&seed, (uint32_t)whole->size)] =
            values[random_below(&seed, sizeof values)];
        if (pf_prefab_check(commit_bytes(project.store, "altered", bytes, whole->size)) != PF_OK)
            ck_assert_str_eq(pf_last_error()->file, "altered");
    }
    pfi_source_release(whole);
}
END_TEST

#define VERSIONS 300

typedef struct race {
    pf_store *store;
    atomic_int committed, seen, mixed;
} race;

static pf_status commit_version(pf_store *store, int version) {
    char part[96];
    snprintf(part, sizeof part, "{nodes: [{components: {Sprite: {layer: %d}}}]}", version);
    return COMMIT_LAYER(store, "all", NULL, "left", part, "right", part, "variant",
                        "{nodes: [{prefab: right}]}", "both",
                        "{nodes: [{prefab: left}, {prefab: variant}]}");
}

static int layer_at(const pf_blueprint *blueprint, size_t position) {
    const pf_sprite *sprite =
        pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, position), PF_SPRITE);
    return sprite ? sprite->layer : -1;
}

static void *read_versions(void *argument) {
    race *state = argument;
    for (int committed = 0; committed < VERSIONS; sched_yield()) {
        committed = atomic_load(&state->committed);
        pf_blueprint *both = pf_blueprint_open(pf_store_find_prefab(state->store, "both"));
        if (layer_at(both, 0) < committed || layer_at(both, 0) != layer_at(both, 1))
            atomic_fetch_add(&state->mixed, 1);
        pf_blueprint_close(both);
        atomic_store(&state->seen, committed);
    }
    return NULL;
}

START_TEST(a_blueprint_is_of_one_version_while_another_thread_commits) {
    race state = {.store = pf_store_create(NULL)};
    ASSERT_OK(commit_version(state.store, 0));
    pthread_t readers[2];
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&readers[i], NULL, read_versions, &state), 0);
    for (int version = 1; version <= VERSIONS; version++) {
        ASSERT_OK(commit_version(state.store, version));
        atomic_store(&state.committed, version);
        while (atomic_load(&state.seen) < version - 8)
            sched_yield();
    }
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_join(readers[i], NULL), 0);
    ck_assert_int_eq(atomic_load(&state.mixed), 0);
    pf_store_destroy(state.store);
}
END_TEST

/* Its allocator stands in for another thread, which commits when `countdown` runs out. */
typedef struct interrupted {
    pf_store *store;
    int countdown, version;
} interrupted;

static void *allocate_interrupted(void *user, size_t size) {
    interrupted *state = user;
    if (state->countdown > 0 && --state->countdown == 0)
        ASSERT_OK(commit_version(state->store, ++state->version));
    return malloc(size);
}

static void release_interrupted(void *user, void *block) {
    (void)user;
    free(block);
}

START_TEST(a_commit_at_any_point_of_a_compile_mixes_no_versions) {
    interrupted state = {0};
    state.store = pf_store_create(
        &(pf_store_desc){.allocator = {allocate_interrupted, release_interrupted, &state}});
    for (int point = 1; state.countdown == 0; point++) {
        ASSERT_OK(commit_version(state.store, ++state.version));
        pf_prefab *prefab = pf_store_find_prefab(state.store, "both");
        state.countdown = point;
        pf_blueprint *during = pf_blueprint_open(prefab);
        ck_assert_int_ge(layer_at(during, 0), state.version - 1);
        ck_assert_int_eq(layer_at(during, 0), layer_at(during, 1));
        pf_blueprint *after = pf_blueprint_open(prefab);
        ck_assert(layer_at(after, 0) == state.version && layer_at(after, 1) == state.version);
        pf_blueprint_close(during);
        pf_blueprint_close(after);
    }
    pf_store_destroy(state.store);
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    ADD_STRATEGY_TEST(tests,
                      a_base_that_comes_to_contain_its_variant_is_an_error_that_prints_the_cycle);
    tcase_add_test(tests, a_cycle_is_found_through_an_alias_a_swap_or_many_prefabs);
    ADD_STRATEGY_TEST(tests, prefab_fields_may_name_each_other);
    tcase_add_test(tests, ten_levels_of_ten_are_refused_before_anything_is_copied);
    tcase_add_test(tests, the_object_limit_is_exact_whatever_is_compiled_already);
    tcase_add_test(tests, nesting_is_limited_to_64_levels);
    tcase_add_test(tests, every_fault_is_logged_once_and_the_first_is_the_last_error);
    tcase_add_loop_test(tests, an_override_that_cannot_have_one_meaning_is_an_error, 0,
                        (int)PFI_COUNT_OF(conflicts));
    tcase_add_test(tests, warnings_come_once_for_a_compile_and_again_for_each_check);
    tcase_add_test(tests, a_check_warns_where_only_order_tells_siblings_apart);
    tcase_add_test(tests, a_change_reaches_what_is_made_from_it_and_nothing_else);
    tcase_add_test(tests, old_versions_are_freed);
    tcase_add_loop_test(tests, compiling_and_checking_survive_each_failed_allocation, 0, 2);
    tcase_add_test(tests, altered_bytes_of_a_variant_compile_or_name_their_file);
    tcase_add_test(tests, a_blueprint_is_of_one_version_while_another_thread_commits);
    tcase_add_test(tests, a_commit_at_any_point_of_a_compile_mixes_no_versions);
}
