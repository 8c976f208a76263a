/* The fixture of tests that start from an empty store, and must leak nothing. */
#ifndef TESTS_BARE_STORE_H
#define TESTS_BARE_STORE_H

#include "support/allocator.h"
#include "support/suite.h"

static test_allocator counts;
static pf_store *store;

static void set_up(void) {
    counts = (test_allocator){0};
    store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&counts)});
    ck_assert_ptr_nonnull(store);
}

static void tear_down(void) {
    pf_store_destroy(store);
    ck_assert_uint_eq(counts.blocks, 0);
}

#endif
