/* Prefabs and types written as YAML: how it looks, what is quoted, and what is refused. */
#include "text/fixture.h"

#include "codec/codec.h"
#include "support/locale.h"
#include "support/stored.h"
#include "text/text.h"

#define TYPES                                                                                     \
    "Mood:\n"                                                                                     \
    "  enum: [calm, {name: angry, value: 5, renamed_from: cross}]\n"                              \
    "\n"                                                                                          \
    "T:\n"                                                                                        \
    "  fields:\n"                                                                                 \
    "    any: any\n"                                                                              \
    "    flame: component_ref\n"                                                                  \
    "    grid: map<vec2, Mood>\n"                                                                 \
    "    items: {type: list<string>, default: [flare], renamed_from: [cargo, load]}\n"            \
    "    single: {type: f32, default: 0.25}\n"                                                    \
    "    text: string\n"                                                                          \
    "    wide: f64\n"                                                                             \
    "\n"                                                                                          \
    "Tag:\n"                                                                                      \
    "  fields: {}\n"

static pf_prefab *load_prefab(fixture *f, const char *yaml) {
    fixture_open(f);
    ASSERT_OK(LOAD_FILES(f->store, "a.types.yaml", TYPES, "p.prefab.yaml", yaml));
    return pf_store_find_prefab(f->store, "p");
}

static pf_sink fresh_sink(fixture *f) {
    f->json.length = 0;
    buffer_add(&f->json, "");
    return (pf_sink){buffer_write, &f->json};
}

static const char *yaml_of(fixture *f, pf_prefab *prefab) {
    ASSERT_OK(pf_prefab_write_yaml(prefab, fresh_sink(f)));
    return f->json.text;
}

static const char *const tidy_files[] = {
    "{}\n",

    "name: Fighter\n"
    "aliases: [fighter]\n"
    "components:\n"
    "  Transform:\n"
    "  Motion: {velocity: [0, -1.5, 20], drag: 0.4}\n"
    "children:\n"
    "  - name: Left\n"
    "    id: left\n"
    "    renamed_from: Port\n"
    "    prefab: weapons/turret\n"
    "    overrides:\n"
    "      Barrel:\n"
    "        components:\n"
    "          Sprite: {layer: 2, color.w: 0.5}\n"
    "        remove_components: [Collider]\n"
    "        children:\n"
    "          - name: Scope\n"
    "            before: Sight\n"
    "      $shield: {remove: true}\n"
    "    children:\n"
    "      - {}\n"
    "  - active: false\n",

    "components:\n"
    "  T:\n"
    "    flame: Engine/Flame:Sprite\n"
    "    grid: [[[1, 2], angry], [[0, 0], !!int 7]]\n"
    "    any: {1: 1.0, \"1\": {$ref: ../Left}, !!str $ref: null, ? [a]: {}}\n"
    "    items.append:\n"
    "      - a name that is long enough to take up half of a line\n"
    "      - and another, which no longer fits beside it\n"
    "    text: >-\n"
    "      A long sentence is folded at its spaces, so that each line of it stays within the "
    "limit of\n"
    "      the file.\n",

    "name: |\n"
    "  Text of several lines is written line by line, once it is too long for one.\n"
    "\n"
    "    Its own indentation is kept.\n",
};

START_TEST(a_tidy_file_is_written_as_it_was_in_any_locale) {
    use_locale(_i % 2);
    fixture f;
    ck_assert_str_eq(yaml_of(&f, load_prefab(&f, tidy_files[_i / 2])), tidy_files[_i / 2]);
    ASSERT_OK(pf_store_write_types_yaml(f.store, fresh_sink(&f)));
    ck_assert_str_eq(f.json.text, TYPES);
    fixture_close(&f);
}
END_TEST

/* A field with its value as it may be typed, and as it is written. */
static const char *const spellings[][2] = {
    {"single: -0", "single: -0.0"},
    {"single: 1.4e-45", "single: 1.0e-45"},
    {"single: 1.17549421e-38", "single: 1.1754942e-38"},
    {"single: 0.100000001", "single: 0.1"},
    {"single: 0.114932634", "single: 0.114932634"},
    {"single: 3.4028235e38", "single: 3.4028235e+38"},
    {"single: 1e20", "single: 100000000000000000000.0"},
    {"single: -inf", "single: -.inf"},
    {"single: NaN", "single: .nan"},
    {"wide: 4.9e-324", "wide: 5.0e-324"},
    {"wide: 0.30000000000000004", "wide: 0.30000000000000004"},
    {"wide: 3.0", "wide: 3"},
    {"any: [3., 3, -9223372036854775808, 0xFFFFFFFFFFFFFFFF]",
     "any: [3.0, 3, -9223372036854775808, 18446744073709551615]"},
    {"text: No", "text: \"No\""},
    {"text: y", "text: \"y\""},
    {"text: 1.10", "text: \"1.10\""},
    {"text: 1_000", "text: \"1_000\""},
    {"text: 2001-12-14", "text: \"2001-12-14\""},
    {"text: 12:30", "text: \"12:30\""},
    {"text: .", "text: \".\""},
    {"text: =", "text: \"=\""},
    {"text: ", "text: \"\""},
    {"text: 'a, b'", "text: \"a, b\""},
    {"text: \"корабль 🚀\"", "text: корабль 🚀"},
    {"text: \"\\\"hi\\\"\"", "text: '\"hi\"'"},
    {"text: \"a\\nb\\e\\N\\u202E\"", "text: \"a\\nb\\u001B\\u0085\\u202E\""},
    {"flame: [Flame, Sprite]", "flame: \"Flame:Sprite\""},
};

START_TEST(a_scalar_is_as_short_as_no_reader_can_mistake) {
    char typed[256], written[256];
    snprintf(typed, sizeof typed, "components:\n  T:\n    %s\n", spellings[_i][0]);
    snprintf(written, sizeof written, "components:\n  T: {%s}\n", spellings[_i][1]);
    for (int again = 0; again < 2; again++) {
        fixture f;
        ck_assert_str_eq(yaml_of(&f, load_prefab(&f, again ? written : typed)), written);
        fixture_close(&f);
    }
}
END_TEST

START_TEST(values_of_unknown_types_and_fields_are_written) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(COMMIT_LAYER(f.store, "old", NULL, "p",
                           "{nodes: [{components: {Gone: {a: [Kid, Sprite], b: {c: '1'}},"
                           " Sprite: {glow: 2, layer: high}}}]}"));
    pf_fail(PF_ERROR_BUSY, "earlier");
    ck_assert_str_eq(yaml_of(&f, pf_store_find_prefab(f.store, "p")),
                     "components:\n"
                     "  Gone: {a: [Kid, Sprite], b: {c: \"1\"}}\n"
                     "  Sprite: {glow: 2, layer: high}\n");
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "earlier");
    fixture_close(&f);
}
END_TEST

START_TEST(a_table_in_any_order_is_nested_again) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(COMMIT_LAYER(f.store, "made", NULL, "p",
                           "{nodes: [{prefab: q}, {name: a}, {target: t}, {name: b},"
                           " {parent: 1, name: c}]}"));
    ck_assert_str_eq(yaml_of(&f, pf_store_find_prefab(f.store, "p")),
                     "prefab: q\nchildren:\n  - name: a\n    children:\n      - name: c\n"
                     "  - name: b\noverrides:\n  t: {}\n");
    fixture_close(&f);
}
END_TEST

static pf_prefab *commit_chain(fixture *f, size_t levels) {
    pfi_writer out;
    pfi_writer_init(&out, &f->store->registry.allocator);
    pfi_write_raw(&out, "\x81\xA5nodes", 7);
    msgpack_pack_array(&out.packer, levels);
    msgpack_pack_map(&out.packer, 0);
    for (size_t i = 1; i < levels; i++) {
        pfi_write_raw(&out, "\x81\xA6parent", 8);
        msgpack_pack_uint64(&out.packer, i - 1);
    }
    pf_prefab *prefab = commit_bytes(f->store, "chain", out.bytes.items, out.bytes.count);
    pfi_writer_free(&out);
    return prefab;
}

START_TEST(the_deepest_hierarchy_that_loads_is_written_in_linear_space) {
    fixture f;
    fixture_open(&f);
    const char *yaml = yaml_of(&f, commit_chain(&f, 2048));
    ck_assert_uint_lt(f.json.length, (size_t)2048 * 300);
    ASSERT_OK(LOAD_FILES(f.store, "again.prefab.yaml", yaml));
    fixture_spawn(&f, "again");
    ck_assert_uint_eq(pf_world_count(f.world), 2048);
    fixture_close(&f);
}
END_TEST

START_TEST(a_deeper_hierarchy_is_refused) {
    fixture f;
    fixture_open(&f);
    ASSERT_FAILS(pf_prefab_write_yaml(commit_chain(&f, _i ? 100000 : 2049), fresh_sink(&f)),
                 PF_ERROR_LIMIT, "'chain': the hierarchy is too deep for YAML");
    ck_assert_uint_eq(f.json.length, 0);
    fixture_close(&f);
}
END_TEST

static const char *const damaged[][2] = {
    {"\x91\x01", "a stored prefab is a map"},
    {"\x81\xA5nodes\x91\x01", "entry 0 is an integer"},
    {"\x81\xA5nodes\x92\x80\x81\xA6parent\x01", "the parent of entry 1"},
    {"\x81\xA5nodes\x91\x81\xA6target\xA1x", "the root is an override"},
    {"\x81\xA1x\xC4\x01x", "binary data"},
    {"\x81\xA1x\xD4\x02x", "extension 2"},
    {"\x81\xA1x\xD4\x01\x07", "a reference is an integer"},
    {"\x81\xA1x", "damaged MessagePack"},
};

START_TEST(damaged_bytes_are_refused_before_any_output) {
    fixture f;
    fixture_open(&f);
    pfi_source *source = pfi_source_create(&f.store->registry.allocator, "old.pfpack",
                                           damaged[_i][0], strlen(damaged[_i][0]), NULL, 0);
    ASSERT_FAILS(pfi_prefab_to_text(NULL, source, fresh_sink(&f)), PF_ERROR_FORMAT,
                 damaged[_i][1]);
    ck_assert_str_eq(pf_last_error()->file, "old.pfpack");
    ck_assert_int_eq(pfi_types_to_text(NULL, source, fresh_sink(&f)), PF_ERROR_FORMAT);
    ck_assert_uint_eq(f.json.length, 0);
    pfi_source_release(source);
    fixture_close(&f);
}
END_TEST

static bool refuse(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return false;
}

START_TEST(bad_arguments_and_a_refusing_sink_are_errors) {
    fixture f;
    pf_prefab *prefab = load_prefab(&f, "");
    ASSERT_FAILS(pf_prefab_write_yaml(NULL, fresh_sink(&f)), PF_ERROR_ARGUMENT, "prefab");
    ASSERT_FAILS(pf_prefab_write_yaml(prefab, (pf_sink){0}), PF_ERROR_ARGUMENT, "sink");
    ASSERT_FAILS(pf_prefab_write_yaml(prefab, (pf_sink){refuse, NULL}), PF_ERROR_IO, "sink");
    ASSERT_FAILS(pf_store_write_types_yaml(NULL, fresh_sink(&f)), PF_ERROR_ARGUMENT, "store");
    ASSERT_FAILS(pf_store_write_types_yaml(f.store, (pf_sink){0}), PF_ERROR_ARGUMENT, "sink");
    fixture_close(&f);
}
END_TEST

START_TEST(an_unloaded_prefab_and_a_store_without_types_write_nothing) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(COMMIT_LAYER(f.store, "layer", NULL, "p", "{}"));
    pf_prefab *prefab = pf_store_find_prefab(f.store, "p");
    ASSERT_OK(COMMIT_LAYER(f.store, "layer", NULL, "q", "{}"));
    pf_sink sink = fresh_sink(&f);
    ASSERT_FAILS(pf_prefab_write_yaml(prefab, sink), PF_ERROR_NOT_FOUND, "'p'");
    ASSERT_OK(pf_store_write_types_yaml(f.store, sink));
    ck_assert_uint_eq(f.json.length, 0);
    fixture_close(&f);
}
END_TEST

START_TEST(any_allocation_may_fail) {
    text_buffer yaml = {0};
    buffer_add(&yaml, tidy_files[2]);
    buffer_add(&yaml, "children:\n");
    for (int i = 0; i < 100; i++)
        buffer_add(&yaml, "  - components:\n      T: {flame: \"a:T\", any: {$ref: a}}\n");
    fixture f;
    pf_prefab *prefab = load_prefab(&f, yaml.text);
    for (size_t n = 1;; n++) {
        f.memory.fail_at = f.memory.calls + n;
        pf_status status = _i ? pf_store_write_types_yaml(f.store, fresh_sink(&f))
                              : pf_prefab_write_yaml(prefab, fresh_sink(&f));
        f.memory.fail_at = 0;
        if (status == PF_OK)
            break;
        ASSERT_FAILS(status, PF_ERROR_MEMORY, "memory");
        ck_assert_uint_eq(f.json.length, 0);
    }
    ck_assert_str_eq(f.json.text, _i ? TYPES : yaml.text);
    free(yaml.text);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_tidy_file_is_written_as_it_was_in_any_locale, 0,
                        2 * PFI_COUNT_OF(tidy_files));
    tcase_add_loop_test(tests, a_scalar_is_as_short_as_no_reader_can_mistake, 0,
                        PFI_COUNT_OF(spellings));
    tcase_add_test(tests, values_of_unknown_types_and_fields_are_written);
    tcase_add_test(tests, a_table_in_any_order_is_nested_again);
    tcase_add_test(tests, the_deepest_hierarchy_that_loads_is_written_in_linear_space);
    tcase_add_loop_test(tests, a_deeper_hierarchy_is_refused, 0, 2);
    tcase_add_loop_test(tests, damaged_bytes_are_refused_before_any_output, 0,
                        PFI_COUNT_OF(damaged));
    tcase_add_test(tests, bad_arguments_and_a_refusing_sink_are_errors);
    tcase_add_test(tests, an_unloaded_prefab_and_a_store_without_types_write_nothing);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
}
