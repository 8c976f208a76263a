/* Reading stored type declarations into a schema. */
#include "store/store.h"
#include "support/allocator.h"
#include "support/declare.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static test_allocator counts;
static pf_store *store;
static size_t error_count;
static char first_error[PFI_MESSAGE_SIZE];
static unsigned error_lines; /* a bit for each */

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    if (severity != PF_SEVERITY_ERROR)
        return;
    if (error_count++ == 0)
        snprintf(first_error, sizeof first_error, "%s", problem->message);
    error_lines |= 1U << (problem->line & 31);
}

static void set_up(void) {
    counts = (test_allocator){0};
    error_count = error_lines = 0;
    store = pf_store_create(
        &(pf_store_desc){.allocator = test_allocator_use(&counts), .log = {hear, NULL}});
    ck_assert_ptr_nonnull(store);
}

static void tear_down(void) {
    pf_store_destroy(store);
    ck_assert_uint_eq(counts.blocks, 0);
}

typedef struct inner {
    int16_t ammo;
    uint8_t heat;
} inner;

typedef struct outer {
    bool flag;
    double mass;
    inner guns[3];
    int32_t mood;
    pf_string label;
    uint8_t level;
    pf_map stock;
    pf_component_ref link;
    pf_any extra;
    inner spare;
    void *native;
    pf_vec3 aim;
} outer;

static const char *const everything =
    "[{name Outer fields [{name flag type bool default true} {name mass type f64 default 2.5} "
    "{name guns type array<Inner,3>} {name mood type Mood} {name label type string default hello} "
    "{name level type u8} {name stock type map<string,list<i32>> default {a [1 2]}} "
    "{name link type component_ref keep true default null} {name extra type any default [1 x]} "
    "{name spare type Inner default {ammo 9 heat 9}} {name native type pointer} "
    "{name aim type vec3 default [1 2 3]}]} "
    "{name Inner fields [{name ammo type i16 default 5} "
    "{name heat type u8 transient true default 6}]} "
    "{name Mood enum [{name calm value -4} {name angry renamed_from [cross]}]}]";

START_TEST(a_declared_struct_is_laid_out_as_c_would) {
    ASSERT_OK(DECLARE(store, everything));
    const size_t offsets[] = {
        offsetof(outer, flag),  offsetof(outer, mass),   offsetof(outer, guns),
        offsetof(outer, mood),  offsetof(outer, label),  offsetof(outer, level),
        offsetof(outer, stock), offsetof(outer, link),   offsetof(outer, extra),
        offsetof(outer, spare), offsetof(outer, native), offsetof(outer, aim)};
    const pfi_type *type = declared_type(store, "Outer");
    ck_assert_uint_eq(type->field_count, PFI_COUNT_OF(offsets));
    for (uint32_t i = 0; i < type->field_count; i++) {
        ck_assert_uint_eq(type->fields[i].offset, offsets[i]);
        ck_assert_ptr_eq(pfi_type_field(type, type->fields[i].name.text), &type->fields[i]);
    }
    ck_assert_uint_eq(type->size, sizeof(outer));
    ck_assert_uint_eq(type->alignment, _Alignof(outer));
    ck_assert_uint_eq(type->holds, PFI_HOLDS_REFS | PFI_HOLDS_MEMORY | PFI_HOLDS_TRANSIENTS);
    ck_assert_uint_eq(declared_field(store, "Outer", "link")->flags, PF_FIELD_KEEP);
    ck_assert_int_eq(
        pfi_type_enum_named(declared_type(store, "Mood"), pfi_text_of("cross"))->value, 1);
}
END_TEST

START_TEST(defaults_are_read_over_those_of_the_fields_types) {
    ASSERT_OK(DECLARE(store, everything));
    const outer *value = declared_default(store, "Outer", NULL);
    ck_assert(value->flag);
    ck_assert_double_eq(value->mass, 2.5);
    ck_assert_int_eq(value->guns[2].ammo, 5);
    ck_assert_int_eq(value->mood, -4);
    ck_assert_str_eq(pf_string_text(value->label), "hello");
    ck_assert_uint_eq(pf_list_count(pf_map_get(&value->stock, pf_text("a"))), 2);
    ck_assert_int_eq(pf_any_kind_of(&value->extra), PF_ANY_LIST);
    ck_assert_int_eq(value->spare.ammo, 9);
    ck_assert_int_eq(value->spare.heat, 6);
    ck_assert_float_eq(value->aim.z, 3);
}
END_TEST

START_TEST(names_are_free_text) {
    ASSERT_OK(DECLARE(store,
                      "[{name 'Güte 2.0'} {name '3'} {name User fields ["
                      "{name 'a.b c' type 'array< Güte 2.0 , 3>'} {name '<,>' type '3'}]}]"));
    ck_assert_str_eq(declared_field(store, "User", "a.b c")->type->name.text.data,
                     "array<Güte 2.0, 3>");
    ck_assert_uint_eq(declared_field(store, "User", "<,>")->type->size, 0);
}
END_TEST

START_TEST(a_later_layer_wins) {
    ASSERT_OK(DECLARE(store,
                      "[{name A fields [{name x type Gone}]} "
                      "{name B fields [{name a type A}]}]",
                      "[{name A fields [{name y type f64}]}]"));
    ck_assert_uint_eq(declared_type(store, "B")->size, sizeof(double));
}
END_TEST

START_TEST(a_rename_holds_across_layers_in_either_order) {
    const char *old = "[{name Old fields [{name x type u8}]}]";
    const char *renamed = "[{name New renamed_from [Old] fields [{name x type f64}]}]";
    ASSERT_OK(_i ? DECLARE(store, old, renamed) : DECLARE(store, renamed, old));
    ck_assert_ptr_eq(declared_type(store, "Old"), declared_type(store, "New"));
    ck_assert_str_eq(declared_type(store, "Old")->name.text.data, "New");
    ck_assert_uint_eq(declared_type(store, "New")->size, _i ? 8 : 1);
}
END_TEST

/* Each fault is at the start of the second line. */
static const struct {
    const char *file;
    pf_status status;
    const char *words;
} faults[] = {
    {"[{name A} {name\nA}]", PF_ERROR_EXISTS, "the other is at layer0:1:8"},
    {"[{name A} {name\nB renamed_from [A]}]", PF_ERROR_EXISTS, "'A' is defined twice"},
    {"[{name\nA renamed_from [B B]}]", PF_ERROR_EXISTS, "'B' twice"},
    {"[{name\nvec3}]", PF_ERROR_EXISTS, "built-in"},
    {"[{name\nA renamed_from [Sprite]}]", PF_ERROR_EXISTS, "built-in"},
    {"[{name\n'A,B'}]", PF_ERROR_FORMAT, "cannot name a type"},
    {"[{\nname ''}]", PF_ERROR_FORMAT, "empty"},
    {"[{name\nA enum []}]", PF_ERROR_FORMAT, "no values"},
    {"[{name\nA enum [] fields []}]", PF_ERROR_FORMAT, "not both"},
    {"[{name A\nfields 3}]", PF_ERROR_FORMAT, "'fields'"},
    {"[{name\nA fields [3]}]", PF_ERROR_FORMAT, "not a map"},
    {"[{name\nA fields [{type i32}]}]", PF_ERROR_FORMAT, "no name"},
    {"[{name\nA renamed_from [3]}]", PF_ERROR_FORMAT, "former name"},
    {"[{name A fields [{name\nx}]}]", PF_ERROR_FORMAT, "no type"},
    {"[{name A fields [{name x type i32\nkeep 1}]}]", PF_ERROR_FORMAT, "'keep'"},
    {"[{name A fields [{name x type i32} {name\nx type i32}]}]", PF_ERROR_EXISTS, "layer0:1:24"},
    {"[{name A fields [{name x type i32 renamed_from [z]} {name\ny type i32 renamed_from [z]}]}]",
     PF_ERROR_EXISTS, "'z' is defined twice"},
    {"[{name A enum [{name x} {name\nx}]}]", PF_ERROR_EXISTS, "'x' is defined twice"},
    {"[{name A enum [{name x value 1} {name\ny}]}]", PF_ERROR_EXISTS, "the number 1"},
    {"[{name A enum [{name\nx value 2147483648}]}]", PF_ERROR_FORMAT, "32 bits"},
    {"[{name A fields [{name x type\nlist<Mod>}]} {name Mood}]", PF_ERROR_NOT_FOUND,
     "did you mean 'Mood'"},
    {"[{name A fields [{name x type\nmap<string}]}]", PF_ERROR_FORMAT, "add quotes"},
    {"[{name A fields [{name x type\nA}]}]", PF_ERROR_CYCLE, ": A.x -> A;"},
    {"[{name Z fields [{name a type A}]} {name A fields [{name n type i32} {name b type B}]} "
     "{name B fields [{name all type\nmap<i32,A>}]}]",
     PF_ERROR_CYCLE, ": A.b -> B.all -> A; use a 'ref' to another object, or 'any'"},
    {"[{name\nA fields [{name x type array<u8,16777216>} {name y type u8}]}]", PF_ERROR_LIMIT,
     "larger than"},
    {"[{name A fields [{name x type i32 default\nmany}]}]", PF_ERROR_TYPE, "field 'x' of 'A'"},
    {"[{name A fields [{name x type ref default\nLeft}]}]", PF_ERROR_TYPE, "only be null"},
    {"[{name A fields [{name x type list<ref> keep true default [null\n.]}]}]", PF_ERROR_TYPE,
     "only be null"},
};

START_TEST(a_fault_is_reported_once_with_its_place) {
    size_t bytes = counts.bytes;
    ASSERT_FAILS(DECLARE(store, faults[_i].file), faults[_i].status, faults[_i].words);
    ck_assert_str_eq(pf_last_error()->file, "layer0");
    ck_assert_int_eq(pf_last_error()->line, 2);
    ck_assert_int_eq(pf_last_error()->column, 1);
    ck_assert_uint_eq(error_count, 1);
    ck_assert_uint_eq(counts.bytes, bytes);
}
END_TEST

START_TEST(every_fault_is_logged_and_the_first_is_the_last_error) {
    ASSERT_FAILS(DECLARE(store, "[{name A fields [{name x type list<}]}\n"
                                "{name B fields [{name a type A} {name x type Nope}\n"
                                "{name y type Nix}]}\n"
                                "{name C fields [{name b type list<B>}]}\n"
                                "{name D fields [{name x type u8 default 256}]}]"),
                 PF_ERROR_FORMAT, "'list<'");
    ck_assert_str_eq(pf_last_error()->message, first_error);
    ck_assert_uint_eq(error_count, 4);
    ck_assert_uint_eq(error_lines, 1 << 1 | 1 << 2 | 1 << 3 | 1 << 5);
}
END_TEST

START_TEST(an_unknown_key_is_refused) {
    ASSERT_FAILS(DECLARE(store, "[{name T union []}]"), PF_ERROR_FORMAT, "key 'union'");
    ASSERT_FAILS(DECLARE(store, "[{name T fields [{name x type i32 unit m}]}]"), PF_ERROR_FORMAT,
                 "key 'unit'");
    ASSERT_FAILS(DECLARE(store, "[{name T enum [{name x bit 1}]}]"), PF_ERROR_FORMAT, "key 'bit'");
    ASSERT_FAILS(DECLARE(store, "[{name T 1 2}]"), PF_ERROR_FORMAT, "a key is an integer");
}
END_TEST

START_TEST(a_name_is_declared_once_in_all_of_a_layers_sources) {
    const char bytes[] = "\x91\x81\xa4name\xa1T";
    pfi_registry *registry = &store->registry;
    pfi_source *sources[] = {pfi_source_create(&registry->allocator, "one", bytes, 9, NULL, 0),
                             pfi_source_create(&registry->allocator, "two", bytes, 9, NULL, 0),
                             pfi_source_create(&registry->allocator, "cut", bytes, 8, NULL, 0)};
    pfi_registry_enter(registry);
    ck_assert_ptr_null(pfi_declarations_stage(registry, &(pfi_layer_types){sources, 2}, 1));
    ASSERT_LAST_ERROR(PF_ERROR_EXISTS, "the other is in one");
    ck_assert_str_eq(pf_last_error()->file, "two");
    ck_assert_ptr_null(pfi_declarations_stage(registry, &(pfi_layer_types){sources + 2, 1}, 1));
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_FORMAT);
    ck_assert_str_eq(pf_last_error()->file, "cut");
    pfi_registry_leave(registry);
    for (size_t i = 0; i < PFI_COUNT_OF(sources); i++)
        pfi_source_release(sources[i]);
}
END_TEST

/* T0 contains T1 and so on, and the last contains `end`. */
static pf_status declare_chain(int count, const char *end) {
    size_t size = (size_t)count * 64;
    char *text = malloc(size);
    ck_assert_ptr_nonnull(text);
    size_t length = (size_t)snprintf(text, size, "[");
    for (int i = 0; i + 1 < count; i++)
        length += (size_t)snprintf(text + length, size - length,
                                   "{name T%d fields [{name x type T%d}]}", i, i + 1);
    snprintf(text + length, size - length, "{name T%d fields [{name x type %s}]}]", count - 1,
             end);
    pf_status status = DECLARE(store, text);
    free(text);
    return status;
}

START_TEST(a_long_chain_of_types_is_one_error) {
    ASSERT_OK(declare_chain(PFI_MAX_TYPE_DEPTH, "i32"));
    ASSERT_FAILS(declare_chain(PFI_MAX_TYPE_DEPTH + 1, "i32"), PF_ERROR_LIMIT, "'T0' nests");
    ASSERT_FAILS(declare_chain(5000, "i32"), PF_ERROR_LIMIT, "deep");
    ASSERT_FAILS(declare_chain(5000, "T0"), PF_ERROR_CYCLE, "... -> T0; use a 'ref'");
    ck_assert_uint_eq(error_count, 3);
}
END_TEST

START_TEST(a_load_without_memory_changes_nothing) {
    pf_status status = PF_ERROR_MEMORY;
    for (size_t call = 1; status != PF_OK; call++) {
        tear_down();
        set_up();
        ASSERT_OK(DECLARE(store, "[{name Old fields [{name x type list<u8> default [1]}]}]"));
        counts.fail_at = counts.calls + call;
        status = DECLARE(store, "[{name Mood renamed_from [Temper]}]", everything);
        ck_assert_int_eq(status, counts.calls < counts.fail_at ? PF_OK : PF_ERROR_MEMORY);
        ck_assert((declared_type(store, "Outer") != NULL) == (status == PF_OK));
        ck_assert((declared_type(store, "Old") == NULL) == (status == PF_OK));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_declared_struct_is_laid_out_as_c_would);
    tcase_add_test(tests, defaults_are_read_over_those_of_the_fields_types);
    tcase_add_test(tests, names_are_free_text);
    tcase_add_test(tests, a_later_layer_wins);
    tcase_add_loop_test(tests, a_rename_holds_across_layers_in_either_order, 0, 2);
    tcase_add_loop_test(tests, a_fault_is_reported_once_with_its_place, 0, PFI_COUNT_OF(faults));
    tcase_add_test(tests, every_fault_is_logged_and_the_first_is_the_last_error);
    tcase_add_test(tests, an_unknown_key_is_refused);
    tcase_add_test(tests, a_name_is_declared_once_in_all_of_a_layers_sources);
    tcase_add_test(tests, a_long_chain_of_types_is_one_error);
    tcase_add_test(tests, a_load_without_memory_changes_nothing);
}
