/* Each kind of value that a client can set, and how a wrong one is refused. */
#include "support/calls.h"

#include <stdio.h>

static test_service *it;

static void open_service(void) {
    it = service_open();
    folder_write(
        &it->folder, "crate.types.yaml",
        "Crate:\n  fields:\n    slots: 'array<i32, 3>'\n    counts: 'map<string, i32>'\n");
    folder_write(&it->folder, "crate.prefab.yaml",
                 "components: {Crate: {slots: [1, 2, 3]}, Collider: {}, Pilot: {items: [a]}}\n");
    ASSERT_OK(pf_store_load(it->store, it->folder.path));
    service_expect(it, "instantiate", "'crate'", "[$0]");
}

static void close_service(void) {
    service_close(it);
}

static pf_status set(const char *assignment) {
    char params[256];
    snprintf(params, sizeof params, "$0,%s", assignment);
    return service_call(it, "set", params);
}

static const struct {
    const char *assignment, *shown;
} accepted[] = {
    {"'Collider.shape','box'", "'shape':'box'"},
    {"'Collider.shape',2", "'shape':'polygon'"},
    {"'Collider',{'size':{'y':4.5}}", "'size':[0,4.5]"},
    {"'Crate.slots',[7,8,9]", "'slots':[7,8,9]"},
    {"'Crate.slots',{'1':5}", "'slots':[1,5,3]"},
    {"'Crate.counts',[['ore',2]]", "'counts':{'ore':2}"},
    {"'Collider.radius','-inf'", "'radius':'-inf'"},
    {"'Collider.radius','nan'", "'radius':'nan'"},
    {"'Crate.counts.resize',4", "'counts':{'resize':4}"},
    {"'Pilot',{'items.append':['b'],'items.resize':1}", "'items':['a']"},
    {"'Pilot.items.splice',[0,0,'b','c']", "'items':['b','c','a']"},
    {"'Pilot',{'items.append':['b','c','d'],'items.splice':[1,2,'e']}", "'items':['a','e','d']"},
    {"'Pilot',{'items':[],'items.splice':[0,0,'b']}", "'items':['b']"},
    {"'Pilot',{'note':[1,2,3],'note.splice':[1,1]}", "'note':[1,3]"},
    {"'Pilot',{'note':[],'note.splice':[0,0,[1]]}", "'note':[[1]]"},
    {"'Pilot',{'note':{},'note.splice':[1,1]}", "'note':{'splice':[1,1]}"},
    {"'Pilot.items',null", "'items':[]"},
    {"'Pilot.items.append',[]", "'items':['a']"},
};

START_TEST(a_value_is_set_in_each_of_its_forms) {
    ASSERT_OK(set(accepted[_i].assignment));
    ASSERT_OK(service_call(it, "get", "$0"));
    ASSERT_HAS(it->result, accepted[_i].shown);
}
END_TEST

static const struct {
    const char *assignment;
    pf_status status;
    const char *words;
} refused[] = {
    {"'Collider.shape',9", PF_ERROR_TYPE, "no value 9"},
    {"'Collider',5", PF_ERROR_TYPE, "expected a map of fields"},
    {"'Collider',{'':1}", PF_ERROR_ARGUMENT, "a key is empty"},
    {"'Collider',{'radius':2,'size':[1]}", PF_ERROR_TYPE, "takes 2 values"},
    {"'Crate.counts',3", PF_ERROR_TYPE, "expected a map"},
    {"'Crate.counts',[['ore']]", PF_ERROR_TYPE, "expected a pair"},
    {"'Crate.counts',[['ore',1],['ore',2]]", PF_ERROR_ARGUMENT, "duplicate key"},
    {"'Crate.counts.remove',['ore']", PF_ERROR_NOT_FOUND, "not in the map"},
    {"'Crate.counts',{'ore':'much'}", PF_ERROR_TYPE, "entry 'ore'"},
    {"'Pilot.items.resize',-1", PF_ERROR_ARGUMENT, "whole number"},
    {"'Pilot.items.5','b'", PF_ERROR_NOT_FOUND, "5"},
    {"'Pilot.items.splice',[0]", PF_ERROR_ARGUMENT, "a position and a count"},
    {"'Pilot.items.splice',[2,0]", PF_ERROR_NOT_FOUND, "past the list's end"},
    {"'Pilot.items.splice',[0,2]", PF_ERROR_NOT_FOUND, "past the list's end"},
    {"'Pilot.items.splice',[0,1,[]]", PF_ERROR_TYPE, "string"},
    {"'Pilot',{'items.resize':100000,'items.splice':[0,99999]}", PF_ERROR_LIMIT, "limit"},
    {"'Pilot.gun',true", PF_ERROR_TYPE, "expected a handle"},
    {"'Pilot.eye','Gun'", PF_ERROR_TYPE, "TARGET:Type"},
    {"'Pilot.eye','.:Colider'", PF_ERROR_NOT_FOUND, "Collider"},
    {"'Pilot.items','b'", PF_ERROR_TYPE, "expected an array"},
};

START_TEST(a_wrong_value_names_its_fault_and_changes_nothing) {
    char before[sizeof it->result];
    ASSERT_OK(service_call(it, "get", "$0"));
    memcpy(before, it->result, sizeof before);
    ASSERT_FAILS(set(refused[_i].assignment), refused[_i].status, refused[_i].words);
    service_expect(it, "get", "$0", before);
}
END_TEST

static void load_types(const char *text) {
    folder_write(&it->folder, "bag.types.yaml", text);
    ASSERT_OK(pf_store_load(it->store, it->folder.path));
}

#define BAG "Bag: {fields: {all: list<Item>, named: 'map<string, Item>'}}\n"

START_TEST(containers_are_given_with_the_newest_names) {
    load_types(BAG "Item: {fields: {a: i32}}");
    service_expect(it, "add_component", "$0,'Bag',{'all':[{'a':1}],'named':{'k':{'a':2}}}",
                   "null");
    load_types(BAG "Item: {fields: {z: {type: i32, renamed_from: a}}}");
    service_expect(it, "get", "$0,'Bag'", "{'all':[{'z':1}],'named':{'k':{'z':2}}}");
}
END_TEST

static const char *const costly_items[] = {
    "Item: {fields: {c: {type: Collider, default: {points.resize: 131072}}}}",
    "Item: {fields: {e: 'array<Empty, 60000>'}}\nEmpty:",
};

START_TEST(what_a_default_holds_counts_against_a_request) {
    char types[200];
    snprintf(types, sizeof types, BAG "%s", costly_items[_i]);
    load_types(types);
    service_expect(it, "add_component", "$0,'Bag',{'all.resize':2}", "null");
    ASSERT_FAILS(set("'Bag.all.resize',5000"), PF_ERROR_LIMIT, "256 MiB");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_service, close_service);
    tcase_add_test(tests, containers_are_given_with_the_newest_names);
    tcase_add_loop_test(tests, what_a_default_holds_counts_against_a_request, 0,
                        PFI_COUNT_OF(costly_items));
    tcase_add_loop_test(tests, a_value_is_set_in_each_of_its_forms, 0, PFI_COUNT_OF(accepted));
    tcase_add_loop_test(tests, a_wrong_value_names_its_fault_and_changes_nothing, 0,
                        PFI_COUNT_OF(refused));
}
