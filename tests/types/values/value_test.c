/* Whole values by descriptor: copying, comparing, visiting, and copies into spare bytes. */
#include "types/fixture.h"

#include "types/types.h"
#include "world/world.h"

#include <stdlib.h>

static const char types[] = "Shot: {fields: {target: ref, name: string,\n"
                            "                heat: {type: i32, default: 5, transient: true}}}\n"
                            "Bag:\n"
                            "  fields:\n"
                            "    speed: f32\n"
                            "    part: component_ref\n"
                            "    owners: {type: list<ref>, keep: true}\n"
                            "    shots: list<Shot>\n"
                            "    pair: array<string, 2>\n"
                            "    threats: map<ref, list<string>>\n"
                            "    scores: map<Shot, i32>\n"
                            "    data: any\n"
                            "    state: {type: string, default: idle, transient: true}\n";

enum {
    THREATS = 12
};

typedef struct sample {
    fixture f;
    pfi_heap *heap;
    const pfi_type *type;
    void *bag;
    _Alignas(16) uint8_t copy[512];
} sample;

static pf_value ref(uint64_t id) {
    return pf_ref((pf_object){id});
}

static void sample_open(sample *s) {
    fixture *f = &s->f;
    fixture_open(f, types);
    s->heap = pfi_world_heap(f->world);
    s->type = pfi_schema_type(s->heap->schema, f->bag);
    s->bag = field(f, "Bag");
    ck_assert_uint_le(s->type->size, sizeof s->copy);
    ASSERT_OK(set(f, "Bag.part", pf_data(PF_COMPONENT_REF, &(pf_component_ref){{1}, PF_SPRITE})));
    ASSERT_OK(status_of(pf_list_append(f->world, field(f, "Bag.owners"), ref(2))));
    ASSERT_OK(pf_list_resize(f->world, field(f, "Bag.shots"), 3));
    ASSERT_OK(set(f, "Bag.shots.1.target", ref(3)));
    ASSERT_OK(set(f, "Bag.shots.1.name", pf_text("second")));
    ASSERT_OK(set(f, "Bag.shots.1.heat", pf_int(90)));
    ASSERT_OK(set(f, "Bag.pair.1", pf_text("right")));
    ASSERT_OK(set(f, "Bag.state", pf_text("busy")));
    for (uint64_t id = 1; id <= THREATS; id++) {
        pf_list *list = pf_map_put(f->world, field(f, "Bag.threats"), ref(id), pf_default());
        ASSERT_OK(status_of(pf_list_append(f->world, list, pf_text("near"))));
    }
    ASSERT_OK(status_of(pf_any_set_map(f->world, field(f, "Bag.data"))));
    ASSERT_OK(set(f, "Bag.data.who", ref(4)));
}

static void sample_close(sample *s) {
    pfi_value_release(s->heap, s->type, s->copy);
    fixture_close(&s->f);
}

static void *copied(sample *s, const char *name) {
    return s->copy + pfi_type_field(s->type, pfi_text_of(name))->offset;
}

static pf_object add_hundred(void *context, pf_object reference, bool keep) {
    (void)context;
    return (pf_object){reference.id + (keep ? 0 : 100)};
}

static pf_object null_below_five(void *context, pf_object reference, bool keep) {
    (void)context;
    (void)keep;
    return (pf_object){reference.id < 5 ? 0 : reference.id};
}

START_TEST(a_copy_maps_references_and_resets_transients) {
    sample s;
    sample_open(&s);
    pfi_copy copy = {.heap = s.heap, .map = add_hundred, .reset_transients = true};
    ASSERT_OK(pfi_value_copy(&copy, s.type, s.copy, s.bag, false));
    ck_assert_ptr_nonnull(pf_map_get(copied(&s, "threats"), ref(100 + THREATS)));
    ck_assert_ptr_null(pf_map_get(copied(&s, "threats"), ref(THREATS)));
    ASSERT_OK(set(&s.f, "Bag", pf_data(s.f.bag, s.copy)));
    ck_assert_uint_eq(((pf_object *)field(&s.f, "Bag.part"))->id, 101);
    ck_assert_uint_eq(((pf_object *)field(&s.f, "Bag.owners.0"))->id, 2);
    ck_assert_uint_eq(((pf_object *)field(&s.f, "Bag.shots.0.target"))->id, 0);
    ck_assert_uint_eq(((pf_object *)field(&s.f, "Bag.shots.1.target"))->id, 103);
    ck_assert_uint_eq(pf_any_get(field(&s.f, "Bag.data.who")).as.object.id, 104);
    ck_assert_int_eq(integer_at(&s.f, "Bag.shots.1.heat"), 5);
    ck_assert_str_eq(text_at(&s.f, "Bag.state"), "idle");
    sample_close(&s);
}
END_TEST

START_TEST(keys_that_become_null_are_dropped_and_those_that_meet_are_merged) {
    sample s;
    sample_open(&s);
    pf_type shot = pf_store_find_type(s.f.store, "Shot");
    for (int i = 1; i <= 2; i++) {
        ASSERT_OK(set(&s.f, "Bag.shots.0.target", ref((uint64_t)i)));
        ASSERT_OK(status_of(pf_map_put(s.f.world, field(&s.f, "Bag.scores"),
                                       pf_data(shot, field(&s.f, "Bag.shots.0")), pf_int(i))));
    }
    pfi_copy copy = {.heap = s.heap, .map = null_below_five, .log = pfi_world_log(s.f.world)};
    ASSERT_OK(pfi_value_copy(&copy, s.type, s.copy, s.bag, false));
    ck_assert_uint_eq(pf_map_count(copied(&s, "threats")), THREATS - 4);
    ck_assert_uint_eq(s.f.warnings, 4);
    ck_assert_ptr_nonnull(strstr(s.f.warning, "key became null"));
    pf_map_entry entry = {0};
    ck_assert_uint_eq(pf_map_count(copied(&s, "scores")), 1);
    ck_assert(pf_map_next(copied(&s, "scores"), &entry) && *(int32_t *)entry.value == 2);
    ck_assert_int_eq(pf_any_kind_of(pf_map_get(pf_any_map(copied(&s, "data")), pf_text("who"))),
                     PF_ANY_NULL);
    sample_close(&s);
}
END_TEST

START_TEST(equality_sees_every_change_but_a_transient_one) {
    const struct {
        const char *path;
        pf_value value;
        bool equal;
    } changes[] = {{"Bag.state", pf_text("other"), true},
                   {"Bag.shots.1.heat", pf_int(1), true},
                   {"Bag.speed", pf_float(-0.0), false},
                   {"Bag.part", pf_data(PF_COMPONENT_REF, &(pf_component_ref){{1}, 1}), false},
                   {"Bag.owners.0", ref(9), false},
                   {"Bag.shots.2.name", pf_text("third"), false},
                   {"Bag.pair.1", pf_text("wrong"), false},
                   {"Bag.threats", pf_default(), false},
                   {"Bag.data.who", pf_int(4), false},
                   {"Bag.data.more", pf_default(), false}};
    sample s;
    sample_open(&s);
    ASSERT_OK(pfi_value_copy(&(pfi_copy){.heap = s.heap}, s.type, s.copy, s.bag, false));
    for (size_t i = 0; i < PFI_COUNT_OF(changes); i++) {
        ck_assert(pfi_value_equal(s.type, s.copy, s.bag));
        ASSERT_OK(set(&s.f, changes[i].path, changes[i].value));
        ck_assert_msg(pfi_value_equal(s.type, s.copy, s.bag) == changes[i].equal, "%s",
                      changes[i].path);
        ASSERT_OK(set(&s.f, "Bag", pf_data(s.f.bag, s.copy)));
    }
    sample_close(&s);
}
END_TEST

START_TEST(a_copy_to_another_heap_survives_every_failed_allocation) {
    sample s;
    sample_open(&s);
    pfi_heap other = {.allocator = s.heap->allocator, .schema = s.heap->schema};
    pfi_copy copy = {.heap = &other, .reset_transients = true};
    ASSERT_SURVIVES_FAILURES(&s.f, pfi_value_copy(&copy, s.type, s.copy, s.bag, false),
                             ck_assert_uint_eq(other.strings.count, 0));
    ck_assert(pfi_value_equal(s.type, s.copy, s.bag));
    pfi_value_release(&other, s.type, s.copy);
    ck_assert_uint_eq(other.strings.count, 0);
    pfi_heap_free(&other);
    sample_close(&s);
}
END_TEST

typedef struct move {
    const uint8_t *from;
    uint8_t *to;
} move;

/* The old block is walked, and each change is made to the same place in the new one. */
static pf_status move_part(void *context, pf_kind kind, void *part) {
    const move *blocks = context;
    void *moved = blocks->to + ((uint8_t *)part - blocks->from);
    if (kind == PF_KIND_REF && ((pf_object *)moved)->id)
        ((pf_object *)moved)->id += 100;
    if (kind != PF_KIND_LIST && kind != PF_KIND_MAP)
        return PF_OK;
    void **block = moved;
    if (*block)
        *block = blocks->to + ((uint8_t *)*block - blocks->from);
    if (kind == PF_KIND_MAP && pfi_map_indexes_refs(moved))
        pfi_map_reindex(moved);
    return PF_OK;
}

START_TEST(a_copy_in_spare_bytes_allocates_nothing_and_can_be_moved) {
    sample s;
    sample_open(&s);
    size_t spare = pfi_value_spare_size(s.type, s.bag);
    size_t size = s.type->size + spare;
    uint8_t *first = calloc(1, size);
    uint8_t *second = malloc(size);
    size_t calls = s.f.memory.calls;
    pfi_copy copy = {.heap = s.heap, .spare = first + s.type->size, .spare_size = spare};
    ASSERT_OK(pfi_value_copy(&copy, s.type, first, s.bag, false));
    ck_assert_uint_eq(s.f.memory.calls, calls);
    ck_assert_uint_eq(copy.spare_size, 0);

    memcpy(second, first, size);
    ASSERT_OK(pfi_value_visit(s.type, first, move_part, &(move){first, second}));
    free(first);
    const pf_map *threats = (void *)(second + ((uint8_t *)copied(&s, "threats") - s.copy));
    for (uint64_t id = 1; id <= THREATS; id++) {
        const pf_string *text = pf_list_at(pf_map_get(threats, ref(100 + id)), 0);
        ck_assert_str_eq(pf_string_text(*text), "near");
    }
    pfi_value_release(s.heap, s.type, second);
    free(second);
    fixture_close(&s.f);
}
END_TEST

START_TEST(containers_that_were_all_zero_learn_their_types_in_a_copy) {
    sample s;
    sample_open(&s);
    _Alignas(16) const uint8_t zero[sizeof s.copy] = {0};
    ASSERT_OK(pfi_value_copy(&(pfi_copy){.heap = s.heap}, s.type, s.copy, zero, false));
    ASSERT_OK(status_of(pf_list_append(s.f.world, copied(&s, "owners"), ref(1))));
    ASSERT_OK(status_of(pf_map_put(s.f.world, copied(&s, "threats"), ref(1), pf_default())));
    sample_close(&s);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_copy_maps_references_and_resets_transients);
    tcase_add_test(tests, keys_that_become_null_are_dropped_and_those_that_meet_are_merged);
    tcase_add_test(tests, equality_sees_every_change_but_a_transient_one);
    tcase_add_test(tests, a_copy_to_another_heap_survives_every_failed_allocation);
    tcase_add_test(tests, a_copy_in_spare_bytes_allocates_nothing_and_can_be_moved);
    tcase_add_test(tests, containers_that_were_all_zero_learn_their_types_in_a_copy);
}
