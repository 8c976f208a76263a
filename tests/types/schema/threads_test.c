/* One thread looks types up while another registers more. */
#include "support/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define TYPE_COUNT 1000

static atomic_int registered;

/* Gives null unless it misses a type that was registered. */
static void *look_up(void *store) {
    for (int count = 0; count < TYPE_COUNT; count = atomic_load(&registered)) {
        char name[16];
        snprintf(name, sizeof name, "T%d", count - 1);
        if (count > 0 && !pf_store_find_type(store, name))
            return store;
        snprintf(name, sizeof name, "T%d", count);
        (void)pf_store_find_type(store, name);
    }
    return NULL;
}

START_TEST(a_registered_type_is_found_on_any_thread) {
    pf_store *store = pf_store_create(NULL);
    pthread_t reader;
    ck_assert_int_eq(pthread_create(&reader, NULL, look_up, store), 0);
    for (int i = 0; i < TYPE_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "T%d", i);
        ck_assert(pf_store_register_struct(store, &(pf_struct_desc){.name = name}));
        atomic_store(&registered, i + 1);
    }
    void *missed;
    ck_assert_int_eq(pthread_join(reader, &missed), 0);
    ck_assert_ptr_null(missed);
    pf_store_destroy(store);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_registered_type_is_found_on_any_thread);
}
