/* An allocator that counts, and fails when told to. */
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <prefab/base.h>

/* All zero never fails. For one thread. */
typedef struct test_allocator {
    size_t calls, blocks, bytes; /* attempts so far; and what is held now */
    size_t fail_at;              /* the call with this number, counted from 1, fails */
    bool fail_all;
} test_allocator;

pf_allocator test_allocator_use(test_allocator *counts);

#endif
