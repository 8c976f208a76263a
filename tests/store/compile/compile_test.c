/* Compiling stored prefabs: structure, values, references, and what is refused. */
#include "support/allocator.h"
#include "support/stored.h"
#include "support/suite.h"

#include <stdio.h>

static const char types[] = "[{name: Link, renamed_from: [Tie], fields: ["
                            "  {name: to, type: ref}, {name: all, type: 'list<ref>'},"
                            "  {name: part, type: component_ref}, {name: shot, type: prefab},"
                            "  {name: roles, type: 'map<ref, list<string>>'},"
                            "  {name: kept, type: ref, keep: true},"
                            "  {name: health, type: i32, default: 100}]},"
                            " {name: Tag, fields: []}]";

/* Its table is not in pre-order. */
static const char ship[] =
    "{aliases: [boat], nodes: ["
    "  {id: top, components: {Link: {all: [., Left, Left/Barrel, $right, 'a\\/b', nil],"
    "                                part: [Left, Tag], kept: Left, shot: ships/ship,"
    "                                roles: {Left: [gun, lamp], $right: []}},"
    "                         Motion: {drag: 2}, Transform: nil}},"
    "  {parent: 0, name: Left, renamed_from: [Port], components: {Tag: {}}},"
    "  {id: right, active: false, components: {Tie: {to: ../Left, health: 5}}},"
    "  {parent: 1, name: Barrel, components: {Link: {all: [/, .., /Left, $top, ../../$right]}}},"
    "  {parent: 0, name: a/b}, {name: Twin}, {name: Twin, id: nil}]}";

static test_allocator counts;
static pf_store *store;
static size_t warning_count;
static char warning[512];

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    warning_count += severity == PF_SEVERITY_WARNING;
    snprintf(warning, sizeof warning, "%s:%d:%d: %s", problem->file, problem->line,
             problem->column, problem->message);
}

static void create_store(void) {
    counts = (test_allocator){0};
    warning_count = 0;
    store = pf_store_create(
        &(pf_store_desc){test_allocator_use(&counts), {hear, NULL}, {.prefab_objects = 7}});
    ASSERT_OK(COMMIT_LAYER(store, "base", types, "ships/ship", ship));
}

static void destroy_store(void) {
    pf_store_destroy(store);
    ck_assert_uint_eq(counts.blocks, 0);
}

static pf_blueprint *open_text(const char *text) {
    ASSERT_OK(COMMIT_LAYER(store, "test", NULL, "subject", text));
    return pf_blueprint_open(pf_store_find_prefab(store, "subject"));
}

static pf_blueprint *open_ship(void) {
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(store, "ships/ship"));
    ck_assert_msg(blueprint, "%s", pf_last_error()->message);
    return blueprint;
}

static const void *field(const pf_blueprint *blueprint, size_t position, const char *path) {
    const void *value =
        pf_blueprint_field(blueprint, pf_blueprint_object(blueprint, position), path, NULL);
    ck_assert_msg(value, "%s: %s", path, pf_last_error()->message);
    return value;
}

static void assert_target(const pf_blueprint *blueprint, const void *reference, size_t position) {
    ck_assert_uint_eq(((const pf_object *)reference)->id,
                      pf_blueprint_object(blueprint, position).id);
}

START_TEST(objects_come_in_pre_order_with_their_written_siblings_order) {
    const char *names[] = {"ship", "Left", "Barrel", "", "a/b", "Twin", "Twin"};
    pf_blueprint *blueprint = open_ship();
    ck_assert_uint_eq(pf_blueprint_count(blueprint), 7);
    for (size_t i = 0; i < 7; i++) {
        pf_object object = pf_blueprint_object(blueprint, i);
        ck_assert_str_eq(pf_blueprint_name(blueprint, object), names[i]);
        ck_assert(pf_blueprint_active(blueprint, object) == (i != 3));
        pf_object parent = pf_blueprint_parent(blueprint, object);
        if (i > 0)
            assert_target(blueprint, &parent, i == 2 ? 1 : 0);
    }
    pf_object right = pf_blueprint_find(blueprint, "$right");
    assert_target(blueprint, &right, 3);
    ck_assert_uint_eq(warning_count, 0);
    pf_blueprint_close(blueprint);
}
END_TEST

START_TEST(written_values_lie_over_the_defaults) {
    pf_blueprint *blueprint = open_ship();
    ck_assert_float_eq(*(const float *)field(blueprint, 0, "Motion.drag"), 2);
    ck_assert_float_eq(*(const float *)field(blueprint, 0, "Transform.scale.y"), 1);
    ck_assert_int_eq(*(const int32_t *)field(blueprint, 0, "Link.health"), 100);
    ck_assert_int_eq(*(const int32_t *)field(blueprint, 3, "Link.health"), 5);
    pf_type tag = pf_store_find_type(store, "Tag");
    ck_assert_ptr_nonnull(pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, 1), tag));
    ck_assert_ptr_null(pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, 2), tag));
    pf_blueprint_close(blueprint);
}
END_TEST

START_TEST(every_form_of_path_finds_its_object) {
    const size_t from_root[] = {0, 1, 2, 3, 4};
    const size_t from_barrel[] = {0, 1, 1, 0, 3};
    pf_blueprint *blueprint = open_ship();
    for (size_t i = 0; i < 5; i++) {
        assert_target(blueprint, pf_list_at(field(blueprint, 0, "Link.all"), i), from_root[i]);
        assert_target(blueprint, pf_list_at(field(blueprint, 2, "Link.all"), i), from_barrel[i]);
    }
    assert_target(blueprint, field(blueprint, 3, "Link.to"), 1);
    ck_assert_uint_eq(((const pf_object *)field(blueprint, 0, "Link.all.5"))->id, 0);
    ck_assert_uint_eq(((const pf_object *)field(blueprint, 0, "Link.kept"))->id, 0);
    const pf_component_ref *part = field(blueprint, 0, "Link.part");
    assert_target(blueprint, &part->object, 1);
    ck_assert_uint_eq(part->type, pf_store_find_type(store, "Tag"));
    const pf_list *roles =
        pf_map_get(field(blueprint, 0, "Link.roles"), pf_ref(pf_blueprint_object(blueprint, 1)));
    ck_assert_str_eq(pf_string_text(*(const pf_string *)pf_list_at(roles, 1)), "lamp");
    pf_blueprint_close(blueprint);
}
END_TEST

START_TEST(an_empty_document_is_a_bare_root) {
    const char *texts[] = {"{}", "{nodes: []}", "{nodes: [{}]}", "{nodes: [{name: ''}]}"};
    for (size_t i = 0; i < 4; i++) {
        pf_blueprint *blueprint = open_text(texts[i]);
        ck_assert_uint_eq(pf_blueprint_count(blueprint), 1);
        ck_assert_str_eq(pf_blueprint_name(blueprint, pf_blueprint_object(blueprint, 0)),
                         i < 3 ? "subject" : "");
        pf_blueprint_close(blueprint);
    }
}
END_TEST

START_TEST(a_prefab_field_that_names_nothing_is_one_warning) {
    pf_blueprint *blueprint = open_text("{nodes: [{components: {Link: {shot:\n  ships/shop}}},"
                                        " {components: {Link: {shot: ''}}},"
                                        " {components: {Link: {shot: subject}}}]}");
    ck_assert_str_eq(pf_string_text(*(const pf_string *)field(blueprint, 0, "Link.shot")),
                     "ships/shop");
    ASSERT_OK(pf_prefab_compile(pf_store_find_prefab(store, "subject")));
    ck_assert_uint_eq(warning_count, 1);
    ck_assert_str_eq(warning,
                     "subject:2:3: unknown prefab 'ships/shop'; did you mean 'ships/ship'?");
    pf_blueprint_close(blueprint);
}
END_TEST

/* Where a fault has a place, it is at the start of the second line. */
static const struct {
    const char *text;
    pf_status status;
    int line;
    const char *words;
} faults[] = {
    {"[]", PF_ERROR_FORMAT, 0, "prefab 'subject': a prefab must be a map, not an array"},
    {"{1: 2}", PF_ERROR_FORMAT, 0, "a key must be a string"},
    {"{\nnode: []}", PF_ERROR_FORMAT, 2, "unknown key 'node'; did you mean 'nodes'?"},
    {"{\nnodes: {}}", PF_ERROR_FORMAT, 2, "'nodes' must be an array of maps, not a map"},
    {"{\nnodes: [a]}", PF_ERROR_FORMAT, 2, "but has a string"},
    {"{\naliases: [1]}", PF_ERROR_FORMAT, 2, "'aliases' must be an array of names"},
    {"{nodes: [{\nnmae: a}]}", PF_ERROR_FORMAT, 2, "did you mean 'name'?"},
    {"{nodes: [{name: a,\nname: b}]}", PF_ERROR_FORMAT, 2, "'name' is given twice"},
    {"{nodes: [{\nname: 1}]}", PF_ERROR_FORMAT, 2, "'name' must be a string"},
    {"{nodes: [{\nactive: 1}]}", PF_ERROR_FORMAT, 2, "'active' must be true or false"},
    {"{nodes: [{\nparent: 0}]}", PF_ERROR_FORMAT, 2, "does not come before it"},
    {"{nodes: [{}, {\nparent: 1}]}", PF_ERROR_FORMAT, 2, "entry 1 is 1"},
    {"{nodes: [{}, {\nparent: 4294967296}]}", PF_ERROR_FORMAT, 2, "entry 1 is 4294967296"},
    {"{nodes: [{}, {\nparent: -1}]}", PF_ERROR_FORMAT, 2, "'parent' must be an index"},
    {"{nodes: [{id:\na/b}]}", PF_ERROR_FORMAT, 2, "'a/b' is not an id"},
    {"{nodes: [{\nid: ''}]}", PF_ERROR_FORMAT, 2, "'' is not an id"},
    {"{nodes: [{id: a}, {id:\na}]}", PF_ERROR_EXISTS, 2, "duplicate id 'a'"},
    {"{nodes: [{\ncomponents: []}]}", PF_ERROR_FORMAT, 2, "'components' must be a map"},
    {"{nodes: [{\ncomponents: {1: {}}}]}", PF_ERROR_FORMAT, 2, "by type name"},
    {"{nodes: [{components: {\nMoton: {}}}]}", PF_ERROR_NOT_FOUND, 2, "did you mean 'Motion'?"},
    {"{nodes: [{components: {Link: {to:\nLeft}}}, {name: Loft}]}", PF_ERROR_NOT_FOUND, 2,
     "did you mean 'Loft'?"},
    {"{nodes: [{components: {Link: {kept:\nLeft}}}]}", PF_ERROR_NOT_FOUND, 2, "'Left'"},
    {"{nodes: [{components: {Link: {to:\n..}}}]}", PF_ERROR_NOT_FOUND, 2, "above the root"},
    {"{nodes: [{components: {Link: {all: [.,\n$a]}}}]}", PF_ERROR_NOT_FOUND, 2, "id 'a'"},
    {"{nodes: [{components: {Link: {to:\nA/$b}}}, {name: A}, {parent: 1, id: b}]}",
     PF_ERROR_NOT_FOUND, 2, "id 'b'"},
    {"{nodes: [{components: {Link: {to:\nA}}}, {name: A}, {name: B}, {name: A}, {name: A}]}",
     PF_ERROR_AMBIGUOUS, 2, "3 children are named 'A'"},
    {"{nodes: [{components: {Link: {\nto: 1}}}]}", PF_ERROR_TYPE, 2, "must be a path"},
    {"{nodes: [{prefab:\nships/shop}]}", PF_ERROR_NOT_FOUND, 2, "did you mean 'ships/ship'?"},
    {"{nodes: [{}, {target:\nLeft}]}", PF_ERROR_FORMAT, 2, "needs a parent that has a 'prefab'"},
    {"{nodes: [{prefab: boat, target:\nLeft}]}", PF_ERROR_FORMAT, 2, "'target' needs a parent"},
    {"{nodes: [{prefab: boat}, {target: Left, id:\na}]}", PF_ERROR_FORMAT, 2, "'id' cannot go"},
    {"{nodes: [{}, {\nremove: true}]}", PF_ERROR_FORMAT, 2, "'remove' goes only in an override"},
    {"{nodes: [{before:\nLeft}]}", PF_ERROR_FORMAT, 2, "'before' cannot go on the root"},
    {"{nodes: [{remove_components: [\nTag]}]}", PF_ERROR_FORMAT, 2, "'remove_components'"},
    {"{nodes: [{}, {}, {}, {}, {}, {}, {}, {name:\nLast}]}", PF_ERROR_LIMIT, 2,
     "the limit for one prefab is 7"},
};

START_TEST(a_fault_is_an_error_with_its_place) {
    ck_assert_ptr_null(open_text(faults[_i].text));
    ASSERT_LAST_ERROR(faults[_i].status, faults[_i].words);
    ck_assert_str_eq(pf_last_error()->file, "subject");
    ck_assert_int_eq(pf_last_error()->line, faults[_i].line);
    ck_assert_int_eq(pf_last_error()->column, faults[_i].line ? 1 : 0);
}
END_TEST

START_TEST(cut_or_altered_bytes_compile_or_name_their_file) {
    pfi_source *whole = stored_source(store, "whole", ship);
    char bytes[1024];
    ck_assert_uint_le(whole->size, sizeof bytes);
    uint64_t seed = 1;
    for (size_t at = 0; at < whole->size; at++) {
        ck_assert_int_eq(pf_prefab_compile(commit_bytes(store, "cut", whole->bytes, at)),
                         PF_ERROR_FORMAT);
        memcpy(bytes, whole->bytes, whole->size);
        bytes[at] = (char)random_below(&seed, 256);
        if (pf_prefab_compile(commit_bytes(store, "altered", bytes, whole->size)) != PF_OK)
            ck_assert_str_eq(pf_last_error()->file, "altered");
    }
    pfi_source_release(whole);
}
END_TEST

START_TEST(compiling_survives_each_failed_allocation) {
    pf_prefab *prefab = pf_store_find_prefab(store, "ships/ship");
    size_t blocks = counts.blocks;
    for (size_t failing = 1;; failing++) {
        counts.fail_at = counts.calls + failing;
        pf_status status = pf_prefab_compile(prefab);
        bool reached = counts.calls >= counts.fail_at;
        ck_assert_int_eq(status, reached ? PF_ERROR_MEMORY : PF_OK);
        if (!reached)
            break;
        ck_assert_uint_eq(counts.blocks, blocks);
    }
    counts.fail_all = true;
    pf_blueprint *blueprint = open_ship();
    assert_target(blueprint, field(blueprint, 3, "Link.to"), 1);
    pf_blueprint_close(blueprint);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_store, destroy_store);
    tcase_add_test(tests, objects_come_in_pre_order_with_their_written_siblings_order);
    tcase_add_test(tests, written_values_lie_over_the_defaults);
    tcase_add_test(tests, every_form_of_path_finds_its_object);
    tcase_add_test(tests, an_empty_document_is_a_bare_root);
    tcase_add_test(tests, a_prefab_field_that_names_nothing_is_one_warning);
    tcase_add_loop_test(tests, a_fault_is_an_error_with_its_place, 0, (int)PFI_COUNT_OF(faults));
    tcase_add_test(tests, cut_or_altered_bytes_compile_or_name_their_file);
    tcase_add_test(tests, compiling_survives_each_failed_allocation);
}
