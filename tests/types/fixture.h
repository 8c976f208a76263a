/* A world with one object, whose component `Bag` has the fields that a test declares. */
#ifndef TESTS_TYPES_FIXTURE_H
#define TESTS_TYPES_FIXTURE_H

#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>

typedef struct fixture {
    test_allocator memory;
    test_folder folder;
    pf_store *store;
    pf_world *world;
    pf_object object;
    pf_type bag;
    size_t warnings;
    char warning[512];
} fixture;

static inline void fixture_hear(void *user, pf_severity severity, const pf_error *problem) {
    fixture *f = user;
    f->warnings += severity == PF_SEVERITY_WARNING;
    snprintf(f->warning, sizeof f->warning, "%s", problem->message);
}

/* Replaces the text of the store's types file. */
static inline void fixture_load(fixture *f, const char *types) {
    folder_write(&f->folder, "test.types.yaml", types);
    ASSERT_OK(pf_store_load(f->store, f->folder.path));
}

static inline void fixture_open(fixture *f, const char *types) {
    *f = (fixture){.folder = folder_create()};
    f->store = pf_store_create(
        &(pf_store_desc){.allocator = test_allocator_use(&f->memory), .log = {fixture_hear, f}});
    fixture_load(f, types);
    f->world = pf_world_create(f->store, NULL);
    f->object = pf_create(f->world, "holder", (pf_object){0});
    f->bag = pf_store_find_type(f->store, "Bag");
    ck_assert_ptr_nonnull(pf_add(f->world, f->object, f->bag));
}

/* Fails the test if anything leaked. */
static inline void fixture_close(fixture *f) {
    pf_world_destroy(f->world);
    pf_store_destroy(f->store);
    folder_destroy(&f->folder);
    ck_assert_uint_eq(f->memory.blocks, 0);
}

static inline void *field_of(fixture *f, pf_object object, const char *path) {
    void *value = pf_field(f->world, object, path, NULL);
    ck_assert_msg(value, "%s", pf_last_error()->message);
    return value;
}

static inline void *field(fixture *f, const char *path) {
    return field_of(f, f->object, path);
}

static inline pf_status set(fixture *f, const char *path, pf_value value) {
    return pf_field_set(f->world, f->object, path, value);
}

static inline int64_t integer_at(fixture *f, const char *path) {
    int64_t integer = 0;
    ASSERT_OK(pf_field_get(f->world, f->object, path, PF_I64, &integer));
    return integer;
}

static inline const char *text_at(fixture *f, const char *path) {
    return pf_string_text(*(pf_string *)field(f, path));
}

/* The status of a call that returns a pointer. */
static inline pf_status status_of(const void *result) {
    return result ? PF_OK : pf_last_error()->status;
}

/* Fails each allocation of `call` in turn, and runs `unchanged` after each, until it succeeds. */
#define ASSERT_SURVIVES_FAILURES(f, call, unchanged)                                              \
    for (size_t nth = 1;; nth++) {                                                                \
        (f)->memory.fail_at = (f)->memory.calls + nth;                                            \
        pf_status outcome = (call);                                                               \
        (f)->memory.fail_at = 0;                                                                  \
        if (outcome == PF_OK) {                                                                   \
            ck_assert_uint_gt(nth, 1);                                                            \
            break;                                                                                \
        }                                                                                         \
        ck_assert_int_eq(outcome, PF_ERROR_MEMORY);                                               \
        unchanged;                                                                                \
    }

#endif
