/* Destroying a subtree and reviving it, in a world that goes on. */
#include "support/calls.h"

#include <stdio.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)
#define DO(method, params) ASSERT_OK(service_call(it, method, params))
#define BURY(handle) service_expect(it, "destroy", handle ",{'revivable':true}", "null")

/* A ship $0, and its Gun $1. */
static test_service *open_with_ship(void) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship'", "[$0]");
    service_expect(it, "find", "$0,'Gun'", "$1");
    return it;
}

START_TEST(an_instance_comes_back_with_its_values_and_its_prefab) {
    test_service *it = open_with_ship();
    DO("set", "$0,'Pilot.items',['map']");
    DO("join_group", "$1,'guns'");
    BURY("$0");
    service_expect(it, "roots", "", "[]");
    service_expect(it, "revive", "$0", "[[$0,$2],[$1,$3]]");
    service_expect(it, "get", "$2,'Pilot.items'", "['map']");
    service_expect(it, "get", "$2,'Pilot.gun'", "{'handle':$3}");
    service_expect(it, "prefab_of", "$2", "'ship'");
    service_expect(it, "group_members", "'guns'", "[$3]");
    REFUSED("revive", "$0", PF_ERROR_NOT_FOUND, "revived already");
    service_close(it);
}
END_TEST

START_TEST(a_member_is_its_instances_again_even_if_that_was_destroyed_after_it) {
    test_service *it = open_with_ship();
    BURY("$1");
    service_expect(it, "revive", "$1", "[[$1,$2]]");
    service_expect(it, "differences", "$0", "[]");
    BURY("$2");
    BURY("$0");
    REFUSED("revive", "$2", PF_ERROR_STALE, "parent");
    service_expect(it, "revive", "$0", "[[$0,$3]]");
    service_expect(it, "revive", "$2", "[[$2,$4]]");
    service_expect(it, "get", "$3,'Pilot.gun'", "{'handle':$4}");
    service_expect(it, "differences", "$3", "[]");
    service_close(it);
}
END_TEST

START_TEST(a_member_that_was_taken_out_belongs_to_its_revived_instance) {
    test_service *it = open_with_ship();
    DO("attach", "$1");
    BURY("$0");
    service_expect(it, "revive", "$0", "[[$0,$2]]");
    DO("attach", "$1,$2");
    service_expect(it, "differences", "$2", "[]");
    service_close(it);
}
END_TEST

START_TEST(a_nested_instance_is_nested_again) {
    test_service *it = service_open();
    DO("put_prefab", "'fleet','children: [{name: A, prefab: ace, components: {Pilot: {items: "
                     "[x]}}}, {name: B}]'");
    service_expect(it, "instantiate", "'fleet'", "[$0]");
    service_expect(it, "find", "$0,'A'", "$1");
    BURY("$1");
    service_expect(it, "revive", "$1", "[[$1,$2],[$3,$4]]");
    service_expect(it, "differences", "$0", "[]");
    service_expect(it, "instances", "'ace'", "[$2]");
    service_close(it);
}
END_TEST

#define FLEET(drag)                                                                               \
    "'fleet','children: [{name: A, prefab: bullet, components: {Motion: {drag: " drag "}}}, "     \
    "{name: B, components: {Motion: {drag: " drag "}}}, "                                         \
    "{name: C, components: {Motion: {drag: " drag "}}}]',{'replace':true}"

START_TEST(revived_members_follow_their_prefab_but_for_their_own_values) {
    test_service *it = service_open();
    DO("put_prefab", FLEET("1"));
    service_expect(it, "instantiate", "'fleet'", "[$0]");
    service_expect(it, "find", "$0,'A'", "$1");
    service_expect(it, "find", "$0,'B'", "$2");
    service_expect(it, "find", "$0,'C'", "$3");
    DO("set", "$3,'Motion.drag',5");
    DO("set", "$3,'Motion.drag',1");
    BURY("$1");
    BURY("$2");
    BURY("$3");
    DO("revive", "$3");
    DO("revive", "$2");
    DO("revive", "$1");
    DO("put_prefab", FLEET("2"));
    service_expect(it, "get", "$0,'B:Motion.drag'", "2");
    service_expect(it, "get", "$0,'A:Motion.drag'", "2");
    service_expect(it, "get", "$0,'C:Motion.drag'", "1");
    service_close(it);
}
END_TEST

START_TEST(references_from_outside_follow_also_as_keys) {
    test_service *it = open_with_ship();
    folder_write(&it->folder, "more.types.yaml", "Radar: {fields: {seen: 'map<ref, i32>'}}\n");
    ASSERT_OK(pf_store_load(it->store, it->folder.path));
    service_expect(it, "create", "'Eye',{'components':{'Pilot':{'gun':$1},'Radar':null}}", "$2");
    DO("set", "$2,{'Radar.seen':[[$0,7]],'Pilot.note':[{'$ref':$1}]}");
    DO("set", "$0,'Pilot.gun',$2");
    BURY("$0");
    BURY("$2");
    service_expect(it, "revive", "$2", "[[$2,$3]]");
    service_expect(it, "revive", "$0", "[[$0,$4],[$1,$5]]");
    service_expect(it, "get", "$4,'Pilot.gun'", "{'handle':$3}");
    service_expect(it, "get", "$3,'Pilot.gun'", "{'handle':$5}");
    DO("set", "$3,'Radar.seen',[[$4,7]]");
    BURY("$4");
    service_expect(it, "revive", "$4", "[[$4,$6],[$5,$7]]");
    service_expect(it, "get", "$3,'Radar.seen'", "[[{'handle':$6},7]]");
    DO("set", "$3,'Radar.seen.remove',[$6]");
    service_expect(it, "get", "$3,'Radar.seen'", "[]");
    service_close(it);
}
END_TEST

START_TEST(it_takes_its_place_also_when_its_next_sibling_has_gone) {
    test_service *it = open_with_ship();
    service_expect(it, "create", "'A',{'parent':$0}", "$2");
    service_expect(it, "create", "'B',{'parent':$0}", "$3");
    service_expect(it, "create", "'C',{'parent':$0}", "$4");
    BURY("$2");
    DO("destroy", "$3");
    service_expect(it, "revive", "$2", "[[$2,$5]]");
    DO("rows", "[$5]");
    ASSERT_HAS(it->result, "'parent':$0,'next':$4");
    service_close(it);
}
END_TEST

START_TEST(what_cannot_be_revived_is_refused) {
    test_service *it = open_with_ship();
    REFUSED("destroy", "[$0,$1],{'revivable':true}", PF_ERROR_ARGUMENT, "one object");
    REFUSED("revive", "$0", PF_ERROR_NOT_FOUND, "nothing is kept");
    REFUSED("revive", "3", PF_ERROR_ARGUMENT, "string");
    service_expect(it, "snapshot", "", "$2");
    BURY("$1");
    DO("restore", "$2");
    REFUSED("revive", "$1", PF_ERROR_EXISTS, "snapshot");
    DO("destroy", "$1");
    DO("destroy", "[$1,$0],{'skip_dead':true}");
    service_expect(it, "roots", "", "[]");
    service_close(it);
}
END_TEST

START_TEST(only_the_latest_remains_are_kept) {
    test_service *it = service_open();
    for (int i = 0; i <= 256; i++) {
        char params[64];
        DO("create", "");
        snprintf(params, sizeof params, "$%d,{'revivable':true}", i);
        DO("destroy", params);
    }
    REFUSED("revive", "$0", PF_ERROR_NOT_FOUND, "made room");
    DO("revive", "$1");
    service_close(it);
}
END_TEST

START_TEST(a_call_without_memory_loses_nothing) {
    test_service *it = open_with_ship();
    const char *const calls[][2] = {{"destroy", "$1,{'revivable':true}"}, {"revive", "$1"}};
    for (size_t call = 0; call < 2; call++)
        for (size_t allocation = 1;; allocation++) {
            it->memory.fail_at = it->memory.calls + allocation;
            pf_status status = service_call(it, calls[call][0], calls[call][1]);
            it->memory.fail_at = 0;
            if (status == PF_OK)
                break;
            ck_assert_int_eq(status, PF_ERROR_MEMORY);
            ck_assert_uint_eq(pf_world_count(it->service->worlds.items->world), 2 - call);
        }
    service_expect(it, "differences", "$0", "[]");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_instance_comes_back_with_its_values_and_its_prefab);
    tcase_add_test(tests, a_member_is_its_instances_again_even_if_that_was_destroyed_after_it);
    tcase_add_test(tests, a_member_that_was_taken_out_belongs_to_its_revived_instance);
    tcase_add_test(tests, a_nested_instance_is_nested_again);
    tcase_add_test(tests, revived_members_follow_their_prefab_but_for_their_own_values);
    tcase_add_test(tests, references_from_outside_follow_also_as_keys);
    tcase_add_test(tests, it_takes_its_place_also_when_its_next_sibling_has_gone);
    tcase_add_test(tests, what_cannot_be_revived_is_refused);
    tcase_add_test(tests, only_the_latest_remains_are_kept);
    tcase_add_test(tests, a_call_without_memory_loses_nothing);
}
