/* Checking a store: every problem, once, in order, and none that only follows from another. */
#include "text/fixture.h"

#include <unistd.h>

#define TYPES "t.types.yaml", "Link: {fields: {to: ref, shot: prefab}}\n"
#define BAD_VALUE "components: {Motion: {drag: x}}\n"
#define BAD_PATH "components: {Link: {to: Nowhere}}\n"

static test_folder folder;
static test_allocator memory;
static text_buffer places;
static pf_check_counts counts;

static void enter_folder(void) {
    folder = folder_create();
    ck_assert_int_eq(chdir(folder.path), 0);
}

static void leave_folder(void) {
    ck_assert_int_eq(chdir("/"), 0);
    folder_destroy(&folder);
    free(places.text);
    places = (text_buffer){0};
    ck_assert_uint_eq(memory.blocks, 0);
}

static void note_place(void *user, pf_severity severity, const pf_error *problem) {
    char place[256];
    snprintf(place, sizeof place, "%.*s:%d:%d%s ", (int)strcspn(problem->file, "."), problem->file,
             problem->line, problem->column, severity == PF_SEVERITY_WARNING ? "?" : "");
    buffer_add(user, place);
}

static pf_check_desc describe(void) {
    places.length = 0;
    buffer_add(&places, "");
    return (pf_check_desc){
        .store = {.allocator = test_allocator_use(&memory), .log = {note_place, &places}}};
}

static pf_status check_layers(size_t count) {
    pf_check_desc desc = describe();
    return pf_check((const char *const[]){"s", "mod"}, count, &desc, &counts);
}

static void write_files(const char *layer, const char *const *files) {
    for (; *files; files += 2) {
        char name[64];
        snprintf(name, sizeof name, "%s/%s", layer, files[0]);
        folder_write(&folder, name, files[1]);
    }
}

#define WRITE_FILES(layer, ...) write_files(layer, (const char *const[]){__VA_ARGS__, NULL})

/* A question mark is a warning. */
static const struct {
    const char *files[15];
    const char *places;
} stores[] = {
    /* Faults of reading and of compiling are merged by place. */
    {{TYPES, "a.prefab.yaml", BAD_PATH, "b.prefab.yaml", BAD_VALUE, "c.prefab.yaml",
      "components: {Link: {shot: none, to: X}}\nchildren: [{prefab: none}]\n"},
     "s/a:1:25 s/b:1:29 s/c:1:27? s/c:1:37 s/c:2:21 "},
    /* What uses a faulty file, by name or alias, is not blamed for it. */
    {{TYPES, "bad.prefab.yaml", (BAD_VALUE "aliases: [old]\n"), "field.prefab.yaml",
      "components: {Link: {shot: bad}}\n", "nest.prefab.yaml",
      "components: {Link: {to: A/B}}\nchildren: [{name: A, prefab: old, overrides: {B: }}]\n",
      "variant.prefab.yaml", "prefab: bad\n"},
     "s/bad:1:29 "},
    {{"bad.prefab.yaml", "name: [\n", "variant.prefab.yaml", "prefab: bad\n"}, "s/bad:2:1 "},
    {{TYPES, "bad.prefab.yaml", BAD_PATH, "one.prefab.yaml", "prefab: bad\n", "two.prefab.yaml",
      "children: [{prefab: one}, {prefab: bad}]\n"},
     "s/bad:1:25 "},
    /* A cycle is one problem. */
    {{"a.prefab.yaml", "prefab: b\n", "b.prefab.yaml", "children: [{prefab: a}]\n",
      "c.prefab.yaml", "prefab: b\n"},
     "s/a:1:9 "},
    /* So is a mistake that an anchor repeats. */
    {{TYPES, "a.prefab.yaml",
      "children:\n- {name: A, components: &c {Link: {shot: none}}}\n- {name: B, components: "
      "*c}\n"},
     "s/a:2:42? "},
    /* An override with no target, and siblings that only their contents tell apart. */
    {{"a.prefab.yaml", "children:\n- name: X\n- name: X\n", "b.prefab.yaml",
      "prefab: a\noverrides: {Gone: {active: false}}\n"},
     "s/a:2:9? s/b:2:13? "},
    /* Structure is still checked while the types are faulty. */
    {{"t.types.yaml", "Link: {fields: {to: rev}}\n", "a.prefab.yaml",
      "components: {Link: {to: .}}\nchildren: [{prefab: none}]\n", "b.prefab.yaml",
      "prefab: c\nremove_components: [Link]\nchildren: [{prefab: none}]\n", "c.prefab.yaml",
      "components: {Link: }\n"},
     "s/a:2:21 s/b:3:21 s/t:1:21 "},
    /* And everything is, if only a default is. */
    {{"t.types.yaml", "Link: {fields: {to: ref, n: {type: i8, default: x}}}\n", "a.prefab.yaml",
      BAD_PATH},
     "s/a:1:25 s/t:1:49 "},
    /* A file that wants another's name is checked all the same. */
    {{TYPES, "a.prefab.yaml", "", "b.prefab.yaml", (BAD_PATH "aliases: [a]\n"), "c.prefab.yaml",
      "prefab: b\n"},
     "s/b:1:25 s/b:2:11 "},
};

START_TEST(each_problem_is_told_once_in_order) {
    write_files("s", stores[_i].files);
    pf_status status = check_layers(1);
    ck_assert_str_eq(places.text, stores[_i].places);
    size_t problems = 0, warnings = 0;
    for (const char *at = places.text; *at; at++) {
        problems += *at == ' ';
        warnings += *at == '?';
    }
    ck_assert_uint_eq(counts.warnings, warnings);
    ck_assert_uint_eq(counts.errors, problems - warnings);
    ck_assert_int_eq(status == PF_OK, counts.errors == 0);
}
END_TEST

START_TEST(the_first_error_in_that_order_is_the_last_error) {
    write_files("s", stores[0].files);
    ASSERT_FAILS(check_layers(1), PF_ERROR_NOT_FOUND, "Nowhere");
    ck_assert_str_eq(pf_last_error()->file, "s/a.prefab.yaml");
    ck_assert_uint_eq(counts.prefabs, 3);
}
END_TEST

START_TEST(a_layer_is_checked_over_a_faulty_one) {
    WRITE_FILES("s", TYPES, "a.prefab.yaml", BAD_VALUE);
    WRITE_FILES("mod", "b.prefab.yaml", "prefab: a\n", "c.prefab.yaml", BAD_PATH);
    ck_assert_int_ne(check_layers(2), PF_OK);
    ck_assert_str_eq(places.text, "mod/c:1:25 s/a:1:29 ");
    WRITE_FILES("s", "t.types.yaml", "Link: {fields: {to: rev}}\n");
    WRITE_FILES("mod", "m.types.yaml", "Chain: {fields: {link: Link}}\n");
    ck_assert_int_ne(check_layers(2), PF_OK);
    ck_assert_str_eq(places.text, "s/a:1:29 s/t:1:21 ");
}
END_TEST

START_TEST(a_layer_that_cannot_be_opened_ends_the_check) {
    WRITE_FILES("mod", "b.prefab.yaml", "prefab: a\n");
    ASSERT_FAILS(check_layers(2), PF_ERROR_IO, "cannot open 's'");
    ck_assert_uint_eq(counts.errors, 1);
}
END_TEST

static pf_status register_link(void *refuse, pf_store *store) {
    typedef struct Link {
        pf_object to;
    } Link;
    if (refuse)
        return PF_ERROR_CALLBACK;
    return PF_REGISTER(store, Link, PF_FIELD(Link, to, "ref")) ? PF_OK : pf_last_error()->status;
}

START_TEST(a_program_can_bring_its_own_types) {
    WRITE_FILES("s", "a.prefab.yaml", "components: {Link: {to: .}}\n");
    const char *path = "s";
    pf_check_desc desc = {.register_types = register_link};
    ASSERT_FAILS(pf_check(&path, 1, NULL, NULL), PF_ERROR_NOT_FOUND, "'Link'");
    ASSERT_OK(pf_check(&path, 1, &desc, NULL));
    desc.user = &desc;
    ASSERT_FAILS(pf_check(&path, 1, &desc, NULL), PF_ERROR_CALLBACK, "could not register");
    ASSERT_FAILS(pf_check(NULL, 1, NULL, NULL), PF_ERROR_ARGUMENT, "paths is null");
    path = NULL;
    ASSERT_FAILS(pf_check(&path, 1, NULL, NULL), PF_ERROR_ARGUMENT, "path is null");
}
END_TEST

START_TEST(a_declared_field_that_the_programs_struct_lacks_is_a_warning) {
    WRITE_FILES("s", "a.types.yaml", "Link: {fields: {to: ref, weight: i32}}\n");
    const char *path = "s";
    ASSERT_OK(pf_check(&path, 1, NULL, &counts));
    ck_assert_uint_eq(counts.warnings, 0);
    ASSERT_OK(pf_check(&path, 1, &(pf_check_desc){.register_types = register_link}, &counts));
    ck_assert_uint_eq(counts.warnings, 1);
}
END_TEST

START_TEST(a_failed_allocation_is_never_a_shorter_report) {
    write_files("s", stores[_i].files);
    for (size_t call = 1;; call++) {
        memory = (test_allocator){.fail_at = call};
        pf_status status = check_layers(1);
        if (memory.blocks > 0 ||
            (status != PF_ERROR_MEMORY && strcmp(places.text, stores[_i].places) != 0))
            ck_abort_msg("call %zu: %zu blocks, %s", call, memory.blocks, places.text);
        if (memory.calls < call)
            break;
    }
}
END_TEST

static void count_hints(void *user, pf_severity severity, const pf_error *problem) {
    (void)severity;
    *(size_t *)user += strstr(problem->message, "did you mean") != NULL;
}

START_TEST(suggestions_end_before_every_name_is_compared_with_every_other) {
    enum {
        VARIANTS = 1000
    };
    for (int i = 0; i < VARIANTS; i++) {
        char name[64];
        snprintf(name, sizeof name, "s/%d.prefab.yaml", i);
        folder_write(&folder, name, "prefab: x\n");
    }
    size_t hints = 0;
    pf_check_desc desc = {.store.log = {count_hints, &hints}};
    ck_assert_int_eq(pf_check((const char *const[]){"s"}, 1, &desc, &counts), PF_ERROR_NOT_FOUND);
    ck_assert_uint_eq(counts.errors, VARIANTS);
    ck_assert_uint_gt(hints, 100);
    ck_assert_uint_lt(hints, VARIANTS);
}
END_TEST

void add_tests(TCase *tests) {
    const int count = sizeof stores / sizeof *stores;
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, each_problem_is_told_once_in_order, 0, count);
    tcase_add_test(tests, the_first_error_in_that_order_is_the_last_error);
    tcase_add_test(tests, a_layer_is_checked_over_a_faulty_one);
    tcase_add_test(tests, a_layer_that_cannot_be_opened_ends_the_check);
    tcase_add_test(tests, suggestions_end_before_every_name_is_compared_with_every_other);
    tcase_add_test(tests, a_program_can_bring_its_own_types);
    tcase_add_test(tests, a_declared_field_that_the_programs_struct_lacks_is_a_warning);
    tcase_add_loop_test(tests, a_failed_allocation_is_never_a_shorter_report, 0, count);
}
