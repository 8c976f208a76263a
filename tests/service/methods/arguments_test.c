/* Setting a prefab's parameters through the service. */
#include "support/calls.h"

static test_service *service;

static void open_service(void) {
    service = service_open();
    folder_write(&service->folder, "flag.prefab.yaml",
                 "parameters:\n"
                 "  layer: {type: i32, bind: Sprite.layer}\n"
                 "  skin: {type: string, bind: Sprite.texture}\n"
                 "components: {Sprite: }\n");
    ASSERT_OK(pf_store_load(service->store, service->folder.path));
}

static void close_service(void) {
    service_close(service);
}

START_TEST(one_value_goes_to_all_copies_and_an_array_to_each) {
    service_expect(service, "instantiate",
                   "'flag', {'count': 2, 'arguments': {'skin': 'red'}, 'each': {'layer': [4, 5]}}",
                   "[$0,$1]");
    service_expect(service, "get", "$1, 'Sprite.layer'", "5");
    service_expect(service, "get", "$1, 'Sprite.texture'", "'red'");
}

START_TEST(a_bad_argument_is_named) {
    ASSERT_FAILS(service_call(service, "instantiate", "'flag', {'arguments': {'layer': 'top'}}"),
                 PF_ERROR_TYPE, "arguments.layer");
    ASSERT_FAILS(service_call(service, "instantiate", "'flag', {'arguments': {'lair': 1}}"),
                 PF_ERROR_NOT_FOUND, "did you mean 'layer'");
    ASSERT_FAILS(service_call(service, "instantiate", "'flag', {'each': {'layer': [1, 2]}}"),
                 PF_ERROR_ARGUMENT, "one for each copy");
}

START_TEST(shared_data_is_listed_apart_and_can_be_read) {
    folder_write(&service->folder, "a.data.yaml", "type: Sprite\nvalue: {layer: 41}\n");
    ASSERT_OK(pf_store_load(service->store, service->folder.path));
    service_expect(service, "list", "{'data': true, 'limit': 1}",
                   "[{'name':'a','data':true,'type':'Sprite','objects':1}]");
    service_expect(service, "list", "{'limit': 1, 'compile': false}", "[{'name':'ace'}]");
    ASSERT_OK(service_call(service, "get_prefab", "'a'"));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_service, close_service);
    tcase_add_test(tests, one_value_goes_to_all_copies_and_an_array_to_each);
    tcase_add_test(tests, shared_data_is_listed_apart_and_can_be_read);
    tcase_add_test(tests, a_bad_argument_is_named);
}
