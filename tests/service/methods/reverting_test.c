/* One object's differences, reverting them, and setting values after a delay. */
#include "support/calls.h"

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)
#define ALONE ",{'alone':true}"

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    while ((text = strstr(text + 1, part)))
        count++;
    return count;
}

/* $0 is a fleet, $1 the ace that is nested in it, and $2 that one's gun. */
static test_service *open_with_fleet(void) {
    test_service *it = service_open();
    service_expect(it, "put_prefab", "'fleet','children: [{name: Lead, prefab: ace}]'", "null");
    service_expect(it, "instantiate", "'fleet'", "[$0]");
    service_expect(it, "find", "$0,'Lead'", "$1");
    service_expect(it, "find", "$1,'Gun'", "$2");
    return it;
}

START_TEST(an_object_alone_tells_which_prefabs_can_take_each_difference) {
    test_service *it = open_with_fleet();
    service_expect(it, "set", "$1,'Pilot.items',['a']", "null");
    service_expect(it, "rename", "$1,'Boss'", "null");
    service_expect(it, "differences", "$0" ALONE, "[]");
    service_expect(it, "differences", "$2" ALONE, "[]");
    service_expect(it, "differences", "$1" ALONE,
                   "[{'kind':'name','name':'Lead','handle':$1,'position':1,'root':$0,"
                   "'prefabs':[{'name':'fleet','role':'outer'}]},"
                   "{'kind':'field','name':'Lead','handle':$1,'position':1,'component':'Pilot',"
                   "'field':'Pilot.items','root':$0,'prefabs':[{'name':'fleet','role':'outer'},"
                   "{'name':'ace','role':'nested'},{'name':'ship','role':'base'}]}]");
    REFUSED("differences", "$1,{'alone':1}", PF_ERROR_ARGUMENT, "alone");
    service_close(it);
}
END_TEST

START_TEST(an_object_alone_tells_of_its_place_and_its_children) {
    test_service *it = open_with_fleet();
    service_expect(it, "create", "'Free'", "$3");
    service_expect(it, "differences", "$3" ALONE, "[]");
    service_expect(it, "attach", "$3,$0", "null");
    const char *added = "[{'kind':'object_added','name':'Free','handle':$3,'root':$0,"
                        "'prefabs':[{'name':'fleet','role':'own'}]}]";
    service_expect(it, "differences", "$3" ALONE, added);
    service_expect(it, "differences", "$0" ALONE, added);
    service_expect(it, "attach", "$2,null", "null");
    ASSERT_OK(service_call(it, "differences", "$2" ALONE));
    ASSERT_HAS(it->result, "[{'kind':'object_moved','name':'Gun'");
    service_expect(it, "destroy", "$2", "null");
    ASSERT_OK(service_call(it, "differences", "$1" ALONE));
    ASSERT_HAS(it->result, "{'kind':'object_removed','name':'Gun','position':2,'root':$0");
    ASSERT_OK(service_call(it, "instantiate", "'bullet',{'count':200,'parent':$0}"));
    ASSERT_OK(service_call(it, "differences", "$0" ALONE));
    ck_assert_uint_eq(count_of(it->result, "object_added"), 16);
    service_close(it);
}
END_TEST

/* $0 is the root, and $1 to $4 are its children. A stranger is $5. */
START_TEST(the_objects_alone_have_the_differences_of_their_instance) {
    static const char *const kinds[] = {"object_removed", "object_moved", "child_order"};
    test_service *it = service_open();
    char params[64];
    service_expect(it, "put_prefab",
                   "'row','children: [{name: A1},{name: A2},{name: A3},{name: A4}]'", "null");
    service_expect(it, "instantiate", "'row'", "[$0]");
    ASSERT_OK(service_call(it, "get", "$0"));
    service_expect(it, "create", "'Stranger',{'parent':$0}", "$5");
    uint32_t seed = 1;
    for (int round = 0; round < 100; round++) {
        seed = seed * 1664525U + 1013904223U;
        unsigned one = 1 + (seed >> 8) % 5, other = 1 + (seed >> 20) % 5;
        snprintf(params, sizeof params, round % 5 ? "$%u,$0" : "$%u,$%u", one, other);
        (void)service_call(it, "attach", params); /* it may be a cycle, or gone */
        if (round == 60)
            service_expect(it, "destroy", "$2", "null");
        size_t alone[PFI_COUNT_OF(kinds)] = {0};
        for (int object = 0; object < 5; object++) {
            snprintf(params, sizeof params, "$%d" ALONE, object);
            bool alive = service_call(it, "differences", params) == PF_OK;
            for (size_t i = 0; alive && i < PFI_COUNT_OF(kinds); i++)
                alone[i] += count_of(it->result, kinds[i]);
        }
        ASSERT_OK(service_call(it, "differences", "$0"));
        for (size_t i = 0; i < PFI_COUNT_OF(kinds); i++)
            ck_assert_uint_eq(alone[i], count_of(it->result, kinds[i]));
    }
    service_close(it);
}
END_TEST

START_TEST(what_outlives_its_outer_instance_differs_from_its_own_prefab) {
    test_service *it = open_with_fleet();
    service_expect(it, "attach", "$1,null", "null");
    service_expect(it, "destroy", "$0", "null");
    service_expect(it, "set_active", "$2,false", "null");
    service_expect(it, "differences", "$2" ALONE,
                   "[{'kind':'active','name':'Gun','handle':$2,'position':1,'root':$1,"
                   "'prefabs':[{'name':'ace','role':'own'},{'name':'ship','role':'base'}]}]");
    service_expect(it, "revert", "$1,{'difference':{'kind':'active','handle':$2}}", "null");
    service_expect(it, "differences", "$2" ALONE, "[]");
    service_close(it);
}
END_TEST

START_TEST(a_revert_takes_one_difference_or_all) {
    test_service *it = open_with_fleet();
    service_expect(it, "set", "$1,{'Pilot.items':['a'],'Pilot.note':1}", "null");
    service_expect(it, "destroy", "$2", "null");
    const char *note = "$0,{'difference':{'kind':'field','handle':$1,'field':'Pilot.note'}}";
    service_expect(it, "revert", note, "null");
    service_expect(it, "get", "$1,'Pilot.note'", "null");
    service_expect(it, "get", "$1,'Pilot.items'", "['a']");
    REFUSED("revert", note, PF_ERROR_NOT_FOUND, "that difference");
    REFUSED("revert", "$0,{'difference':3}", PF_ERROR_ARGUMENT, "a map");
    service_expect(it, "revert", "$1,{'difference':{'kind':'object_removed','position':2}}", "$3");
    service_expect(it, "get", "$1,'Pilot.gun'", "{'handle':$3}");
    REFUSED("revert", "$3", PF_ERROR_ARGUMENT, "not the root");
    service_expect(it, "revert", "$0", "null");
    service_expect(it, "differences", "$0", "[]");
    service_close(it);
}
END_TEST

START_TEST(a_revert_keeps_to_the_limit_on_objects) {
    test_service *it = service_open();
    service_restart(it, (pf_server_desc){.limits.objects = 2});
    service_expect(it, "instantiate", "'ship'", "[$0]");
    service_expect(it, "find", "$0,'Gun'", "$1");
    service_expect(it, "destroy", "$1", "null");
    service_expect(it, "create", "", "$2");
    REFUSED("revert", "$0", PF_ERROR_LIMIT, "limit");
    service_close(it);
}
END_TEST

START_TEST(a_scheduled_value_is_set_by_the_step_in_which_it_is_due) {
    test_service *it = open_with_fleet();
    service_expect(it, "schedule", "$0,1,'Lead:Pilot.items',['a','b']", "null");
    service_expect(it, "schedule", "$1,1,'Pilot.ranks.7','new'", "null");
    service_expect(it, "schedule", "$1,1,'Pilot.gun',null", "null");
    service_expect(it, "schedule", "$1,1,'Pilot.note',{'a':1}", "null");
    service_expect(it, "schedule", "$1,9,'Pilot.heat',5", "null");
    service_expect(it, "step", "0.5", "null");
    service_expect(it, "scheduled", "$1", "5");
    service_expect(it, "get", "$1,'Pilot.items'", "[]");
    service_expect(it, "step", "0.5", "null");
    service_expect(it, "unschedule", "$1", "null");
    service_expect(it, "step", "10", "null");
    service_expect(it, "get", "$1,'Pilot'",
                   "{'gun':null,'eye':null,'items':['a','b'],'ranks':[[7,'new']],"
                   "'note':{'a':1},'heat':0.1}");
    REFUSED("schedule", "$1,-1,'Pilot.heat',5", PF_ERROR_ARGUMENT, "delay");
    REFUSED("schedule", "$1,1.0e300,'Pilot.heat',5", PF_ERROR_ARGUMENT, "delay");
    REFUSED("schedule", "$1,1,'Pilot.heat','x'", PF_ERROR_TYPE, "Pilot.heat");
    REFUSED("schedule", "$1,1,'Pilot.hear',5", PF_ERROR_NOT_FOUND, "hear");
    REFUSED("schedule", "$1,1,'Pilot.items.5','x'", PF_ERROR_NOT_FOUND, "5");
    REFUSED("schedule", "$1,1,'Pilot.heat'", PF_ERROR_ARGUMENT, "too few");
    service_expect(it, "scheduled", "$1", "0");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_object_alone_tells_which_prefabs_can_take_each_difference);
    tcase_add_test(tests, an_object_alone_tells_of_its_place_and_its_children);
    tcase_add_test(tests, the_objects_alone_have_the_differences_of_their_instance);
    tcase_add_test(tests, what_outlives_its_outer_instance_differs_from_its_own_prefab);
    tcase_add_test(tests, a_revert_takes_one_difference_or_all);
    tcase_add_test(tests, a_revert_keeps_to_the_limit_on_objects);
    tcase_add_test(tests, a_scheduled_value_is_set_by_the_step_in_which_it_is_due);
}
