/* The structure of prefab and types files, and the stored form that they become. */
#include "text/fixture.h"

#include "codec/codec.h"
#include "store/store.h"
#include "text/text.h"

static const char variant[] = "aliases: [old, older]\n"
                              "prefab: base\n"
                              "remove_components: Sprite\n"
                              "overrides:\n"
                              "  Barrel:\n"
                              "    components: {Sprite: {layer: 2, color: {w: 1}}}\n"
                              "    children: [{name: Scope, before: Sight}]\n"
                              "  $shield: {remove: yes}\n"
                              "children:\n"
                              "  - {id: left, prefab: turret, renamed_from: Port, active: off}\n";

static pfi_prefab_document convert(fixture *f, const char *text, size_t length) {
    pfi_schema *schema = pfi_registry_current(&f->store->registry);
    pfi_text_options options = {&f->store->registry.allocator, schema, 1000, false, NULL};
    pfi_faults faults = {0};
    pfi_prefab_document document =
        pfi_prefab_from_text(&options, (pfi_text_file){"v", {text, length}}, &faults);
    pfi_schema_release(schema);
    ck_assert((document.source != NULL) == (pfi_faults_finish(&faults) == PF_OK));
    return document;
}

START_TEST(nesting_becomes_a_flat_table) {
    fixture f;
    fixture_open(&f);
    pfi_prefab_document document = convert(&f, variant, strlen(variant));
    ck_assert_ptr_nonnull(document.source);
    pfi_reader reader = {0};
    msgpack_object packed;
    char shown[1024];
    ASSERT_OK(pfi_read(&reader, document.source->bytes, document.source->size, &packed));
    msgpack_object_print_buffer(shown, sizeof shown, packed);
    ck_assert_str_eq(shown,
                     "{\"aliases\"=>[\"old\", \"older\"], \"nodes\"=>["
                     "{\"prefab\"=>\"base\", \"remove_components\"=>[\"Sprite\"]}, "
                     "{\"parent\"=>0, \"target\"=>\"Barrel\", "
                     "\"components\"=>{\"Sprite\"=>{\"layer\"=>2, \"color.w\"=>1.000000}}}, "
                     "{\"parent\"=>1, \"name\"=>\"Scope\", \"before\"=>\"Sight\"}, "
                     "{\"parent\"=>0, \"target\"=>\"$shield\", \"remove\"=>true}, "
                     "{\"parent\"=>0, \"id\"=>\"left\", \"prefab\"=>\"turret\", "
                     "\"renamed_from\"=>[\"Port\"], \"active\"=>false}]}");
    ck_assert_uint_eq(document.alias_count, 2);
    ck_assert(pfi_text_is(document.aliases[0], "old") &&
              pfi_text_is(document.aliases[1], "older"));

    pfi_prefab_document again = convert(&f, variant, strlen(variant));
    ck_assert_uint_eq(again.source->size, document.source->size);
    ck_assert_mem_eq(again.source->bytes, document.source->bytes, document.source->size);
    pfi_prefab_document_free(&again);
    pfi_reader_free(&reader);
    pfi_prefab_document_free(&document);
    fixture_close(&f);
}
END_TEST

START_TEST(text_cut_at_any_byte_gives_sound_bytes_or_a_placed_error) {
    fixture f;
    fixture_open(&f);
    for (size_t length = 0; length < sizeof variant; length++) {
        pfi_prefab_document document = convert(&f, variant, length);
        pfi_reader reader = {0};
        msgpack_object packed;
        if (document.source)
            ASSERT_OK(pfi_read(&reader, document.source->bytes, document.source->size, &packed));
        else
            ck_assert_int_gt(pf_last_error()->line, 0);
        pfi_reader_free(&reader);
        pfi_prefab_document_free(&document);
    }
    fixture_close(&f);
}
END_TEST

/* A map of over 15 entries has a longer header, which moves the marks inside it. */
START_TEST(an_error_at_compile_time_has_its_line_and_column) {
    text_buffer yaml = {0};
    buffer_add(&yaml, "components:\n  T:\n    v:\n");
    for (int i = 0; i < 20; i++) {
        char line[64];
        snprintf(line, sizeof line, "      k%02d: %s\n", i, i == 7 ? "Nobody" : ".");
        buffer_add(&yaml, line);
    }
    fixture f;
    fixture_open(&f);
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml", "T: {fields: {v: 'map<string, ref>'}}",
                         "p.prefab.yaml", yaml.text));
    ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(f.store, "p")), PF_ERROR_NOT_FOUND,
                 "Nobody");
    ck_assert_int_eq(pf_last_error()->line, 11);
    ck_assert_int_eq(pf_last_error()->column, 12);
    free(yaml.text);
    fixture_close(&f);
}
END_TEST

static const struct {
    const char *file, *yaml, *expected;
} refusals[] = {
    {"p.prefab.yaml", "childern: []",
     ":1:1: unknown key 'childern' in an object; did you mean 'children'?"},
    {"p.prefab.yaml", "components:\n  Transfrom:\n", "did you mean 'Transform'?"},
    {"p.prefab.yaml", "Sprite: {layer: 1}", "a component goes under 'components'"},
    {"p.prefab.yaml", "components: [Sprite]", "expected a mapping of components"},
    {"p.prefab.yaml", "- name: a", "but found a list"},
    {"p.prefab.yaml", "children: {name: a}", "expected a list of children"},
    {"p.prefab.yaml", "children: [Left]", ":1:12: expected a mapping"},
    {"p.prefab.yaml", "children: [{aliases: [a]}]", "only on a file's root"},
    {"p.prefab.yaml", "id: a b", "the id 'a b' may have only letters"},
    {"p.prefab.yaml", "aliases: [[a]]", "expected a prefab's former name"},
    {"p.prefab.yaml", "overrides: {A: }", "'overrides' needs a 'prefab'"},
    {"p.prefab.yaml", "children: [{remove: true}]", "only in an override"},
    {"p.prefab.yaml", "children: [{before: A}]", "'before' goes only"},
    {"p.prefab.yaml", "{prefab: q, overrides: {A: {id: a}}}", "unknown key 'id' in an override"},
    {"p.prefab.yaml", "{prefab: q, remove_components: [Moton]}", "did you mean 'Motion'?"},
    {"a.types.yaml", "T: {feilds: {}}",
     ":1:5: unknown key 'feilds' in a type; did you mean 'fields'?"},
    {"a.types.yaml", "T: {fields: {}, enum: [a]}", "both 'fields' and 'enum'"},
    {"a.types.yaml", "T: {fields: {a: {default: 1}}}", "the field 'a' has no 'type'"},
    {"a.types.yaml", "T: {fields: {a: }}", "expected a type, but found no value"},
    {"a.types.yaml", "T:\n  fields:\n    a: strng\n", "a.types.yaml:3:8: "},
    {"a.types.yaml", "T: {fields: {a: map<string, i32>, b: i32}}", "add quotes"},
    {"a.types.yaml", "T: {fields: {a: {type: map<i8, map<u8, i8>>, keep: no}}}", "add quotes"},
    {"a.types.yaml", "T: {fields: {a: {type: f32, default: 1,5}}}", "'1,5' is not a number"},
    {"a.types.yaml", "T: {fields: {a: {type: u8, default: 256}}}",
     ":1:37: T.a: 256 is out of range"},
    {"a.types.yaml", "T: {enum: [{value: 1}]}", "has no 'name'"},
};

START_TEST(a_misplaced_or_unknown_key_is_one_error) {
    fixture f;
    fixture_open(&f);
    ck_assert_int_ne(LOAD_FILES(f.store, refusals[_i].file, refusals[_i].yaml), PF_OK);
    ASSERT_CONTAINS(f.log.text, refusals[_i].expected);
    ck_assert_msg(f.errors == 1, "%s", f.log.text);
    fixture_close(&f);
}
END_TEST

START_TEST(types_use_each_other_across_files_with_defaults) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml",
                         "T:\n"
                         "  renamed_from: Old\n"
                         "  fields:\n"
                         "    level: {type: Level, default: high}\n"
                         "    inner: {type: Inner, default: {scale: {y: 5}}}\n"
                         "    names: {type: list<string>, default: [No, 010]}\n"
                         "Tag:\n",
                         "b.types.yml",
                         "Level: {enum: {low: -1, mid: , high: {value: 10}}}\n"
                         "Inner: {fields: {scale: {type: vec2, default: [2, 3]}}}\n",
                         "c.types.yaml", "", "p.prefab.yaml", "components: {Old: , Tag: }"));
    pf_object root = fixture_spawn(&f, "p");
    ASSERT_CONTAINS(json_of(&f, root), "{\"T\":{\"level\":\"high\",\"inner\":{\"scale\":[2,5]},"
                                       "\"names\":[\"No\",\"010\"]},\"Tag\":{}}");
    ck_assert_int_eq(*(const int32_t *)pf_field(f.world, root, "T.level", NULL), 10);
    fixture_close(&f);
}
END_TEST

START_TEST(the_programs_struct_may_lack_a_field_that_no_prefab_sets) {
    typedef struct T {
        int32_t kept;
    } T;
    fixture f;
    fixture_open(&f);
    ck_assert_uint_ne(PF_REGISTER(f.store, T, PF_FIELD(T, kept, "i32")), 0);
    ASSERT_OK(LOAD_FILES(f.store, "a.types.yaml",
                         "T: {fields: {extra: {type: vec2, default: [1, 1]}, kept: i32}}",
                         "p.prefab.yaml", "components: {T: {kept: 3}}"));
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "p")), "\"T\":{\"kept\":3}");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, nesting_becomes_a_flat_table);
    tcase_add_test(tests, text_cut_at_any_byte_gives_sound_bytes_or_a_placed_error);
    tcase_add_test(tests, an_error_at_compile_time_has_its_line_and_column);
    tcase_add_loop_test(tests, a_misplaced_or_unknown_key_is_one_error, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, types_use_each_other_across_files_with_defaults);
    tcase_add_test(tests, the_programs_struct_may_lack_a_field_that_no_prefab_sets);
}
