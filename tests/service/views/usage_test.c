/* The method that counts objects and bytes. */
#include "support/calls.h"

#include <prefab/prefab.h>

START_TEST(it_counts_what_is_alive_with_edits_and_clones) {
    test_service *it = service_open();
    service_expect(it, "usage", "", "{'prefabs':[],'types':[],'cursor':null}");
    service_expect(it, "instantiate", "'ship',{'count':3}", "[$0,$1,$2]");
    service_expect(it, "destroy", "$2", "null");
    service_expect(it, "remove_component", "$1,'Pilot'", "null");
    service_expect(it, "add_component", "$0,'Transform'", "null");
    ASSERT_OK(service_call(it, "clone", "$0"));
    ASSERT_OK(service_call(it, "create", "'Loose'"));
    ASSERT_OK(service_call(it, "usage", ""));
    ASSERT_HAS(it->result, "{'name':'ship','objects':6,");
    ASSERT_HAS(it->result, "{'name':'','objects':1,");
    ASSERT_HAS(it->result, "{'name':'Transform','objects':2,'bytes':80}");
    ASSERT_HAS(it->result, "{'name':'Pilot','objects':2,");
    ck_assert(!pfi_world_is_queried(it->service->worlds.items->world));
    service_close(it);
}
END_TEST

START_TEST(a_large_world_comes_in_parts_that_add_up) {
    test_service *it = service_open();
    pf_world *world = it->service->worlds.items->world;
    ASSERT_OK(
        pf_instantiate_many(world, pf_store_find_prefab(it->store, "bullet"), 400000, NULL, NULL));
    size_t objects = 0, bytes = 0, calls = 0;
    for (char params[32] = ""; !calls || !strstr(it->result, "'cursor':null"); calls++) {
        ASSERT_OK(service_call(it, "usage", params));
        objects += strtoul(strstr(it->result, "'objects':") + strlen("'objects':"), NULL, 10);
        bytes += strtoul(strstr(it->result, "'bytes':") + strlen("'bytes':"), NULL, 10);
        snprintf(params, sizeof params, "{'cursor':$%zu}", calls);
    }
    ck_assert_uint_gt(calls, 1);
    ck_assert_uint_eq(objects, 400000);
    ck_assert_uint_ge(bytes, pf_world_measure(world).used_bytes);
    ck_assert_uint_le(bytes, pf_world_measure(world).slot_bytes);
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_counts_what_is_alive_with_edits_and_clones);
    tcase_add_test(tests, a_large_world_comes_in_parts_that_add_up);
}
