/* Reading one object exactly, and long values by the page. */
#include "support/calls.h"

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)

static test_service *open_with_ship(void) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship'", "[$0]");
    service_expect(it, "find", "$0,'Gun'", "$1");
    return it;
}

START_TEST(details_name_the_targets_and_leave_out_the_children) {
    test_service *it = open_with_ship();
    service_expect(it, "set", "$0,'Pilot.eye','.:Pilot'", "null");
    service_expect(it, "rename", "$0,'S'", "null");
    service_expect(
        it, "details", "$0",
        "{'name':'S','active':true,'components':{'Pilot':{"
        "'gun':{'handle':$1,'name':'Gun'},'eye':{'handle':$0,'name':'S','type':'Pilot'},"
        "'items':[],'ranks':[],'note':null,'heat':0.1}}}");
    service_expect(it, "destroy", "$1", "null");
    service_expect(it, "get_exact", "$0,'Pilot.gun'", "null");
    REFUSED("details", "$1", PF_ERROR_STALE, "destroyed");
    REFUSED("get_exact", "$0,'Pilot.gum'", PF_ERROR_NOT_FOUND, "gum");
    service_close(it);
}
END_TEST

START_TEST(an_exact_value_goes_in_as_it_comes_out) {
    static const char *const values[] = {
        "{'$float':'inf'}",
        "'inf'",
        "[[1,2]]",
        "{'$map':[[1,2]]}",
        "{'$map':[['ref',{'$float':0.5}],['$float',[{'$map':[]}]]]}",
        "{'$ref':{'handle':$1,'name':'Gun'}}"};
    test_service *it = open_with_ship();
    char params[256];
    for (size_t i = 0; i < PFI_COUNT_OF(values); i++) {
        snprintf(params, sizeof params, "$0,'Pilot.note',%s", values[i]);
        service_expect(it, "set", params, "null");
        service_expect(it, "get_exact", "$0,'Pilot.note'", values[i]);
    }
    service_expect(it, "set", "$0,'Pilot.note',{'$float':8}", "null");
    ASSERT_OK(service_call(it, "get_exact", "$0,'Pilot.note'"));
    ASSERT_HAS(it->result, "{'$float':8");
    REFUSED("set", "$0,'Pilot.note',{'$float':'x'}", PF_ERROR_TYPE, "f64");
    REFUSED("set", "$0,'Pilot.note',{'$map':3}", PF_ERROR_TYPE, "map");
    service_close(it);
}
END_TEST

START_TEST(a_long_value_comes_by_the_page) {
    test_service *it = open_with_ship();
    service_expect(it, "set", "$0,{'Pilot.items.resize':100002,'Pilot.items.100001':'z'}", "null");
    ASSERT_OK(service_call(it, "details", "$0"));
    ASSERT_HAS(it->result, "'items':{'$count':100002,'$first':0,'$items':['','',");
    ck_assert_uint_lt(strlen(it->result), 300);
    ASSERT_OK(service_call(it, "details", "$0,{'pages':{'Pilot.items':999999}}"));
    ASSERT_HAS(it->result, "'$first':100000,'$items':['','z']}");
    REFUSED("details", "$0,{'pages':[]}", PF_ERROR_ARGUMENT, "a map");
    REFUSED("details", "$0,{'pages':{'Pilot.items':-1}}", PF_ERROR_ARGUMENT, "position");
    service_restart(it, (pf_server_desc){.limits.reply_size = 4096});
    ASSERT_OK(service_call(it, "instantiate", "'ship',{'values':{'Pilot.items.resize':9000}}"));
    REFUSED("get_exact", "$2,'Pilot'", PF_ERROR_LIMIT, "reply");
    service_close(it);
}
END_TEST

START_TEST(many_short_values_and_long_text_come_on_request) {
    test_service *it = open_with_ship();
    char params[2100];
    service_expect(it, "set", "$0,{'Pilot.note':[],'Pilot.note.resize':16}", "null");
    for (int i = 0; i < 16; i++) {
        snprintf(params, sizeof params, "$0,'Pilot.note.%d',[%d,1,2,3,4,5,6,7,8,9,10,11]", i, i);
        service_expect(it, "set", params, "null");
    }
    snprintf(params, sizeof params, "$0,'Pilot.items',['%02000d']", 7);
    service_expect(it, "set", params, "null");
    ASSERT_OK(service_call(it, "details", "$0"));
    ASSERT_HAS(it->result, "'items':[{'$bytes':2000}]");
    ASSERT_HAS(it->result, "{'$count':12,'$first':0,'$items':[]}]");
    ASSERT_OK(service_call(it, "details", "$0,{'pages':{'Pilot.note.15':0,'Pilot.items.0':0}}"));
    ASSERT_HAS(it->result, "0007']");
    ASSERT_HAS(it->result, "'$items':[]},[15,1,2,");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, details_name_the_targets_and_leave_out_the_children);
    tcase_add_test(tests, an_exact_value_goes_in_as_it_comes_out);
    tcase_add_test(tests, a_long_value_comes_by_the_page);
    tcase_add_test(tests, many_short_values_and_long_text_come_on_request);
}
