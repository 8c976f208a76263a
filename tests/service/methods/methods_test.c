/* The methods on objects and worlds, called with no transport. */
#include "support/calls.h"

#include <stdio.h>

static test_service *it;

#define CALL(method, params) service_call(it, method, params)
#define EXPECT(method, params, result) service_expect(it, method, params, result)
#define DONE(method, params) EXPECT(method, params, "null")

static void open_service(void) {
    it = service_open();
}

static void close_service(void) {
    service_close(it);
}

static void assert_tree_has(const char *handle, const char *part) {
    ASSERT_OK(CALL("get", handle));
    ASSERT_HAS(it->result, part);
}

START_TEST(bad_calls_name_their_fault) {
    ASSERT_FAILS(CALL("instantiat", ""), PF_ERROR_METHOD, "'instantiate'");
    ASSERT_FAILS(CALL("instantiate", ""), PF_ERROR_ARGUMENT, "too few");
    ASSERT_FAILS(CALL("ping", "1"), PF_ERROR_ARGUMENT, "too many");
    ASSERT_FAILS(CALL("instantiate", "'bulet'"), PF_ERROR_NOT_FOUND, "'bullet'");
    ASSERT_FAILS(CALL("instantiate", "'bullet',{'cont':1}"), PF_ERROR_ARGUMENT, "'count'");
    ASSERT_FAILS(CALL("instantiate", "'bullet',{'count':1.5}"), PF_ERROR_ARGUMENT, "whole");
    ASSERT_FAILS(CALL("instantiate", "'bullet',{'strategy':'x'}"), PF_ERROR_ARGUMENT, "strategy");
    ASSERT_FAILS(CALL("get", "'ship'"), PF_ERROR_ARGUMENT, "not a handle");
    DONE("ping", "{}");
    EXPECT("instantiate", "'bullet',null", "[$0]");
    EXPECT("instantiate", "'bullet',{'count':2.0,'parent':null,'strategy':'serialized'}",
           "[$1,$2]");
}
END_TEST

START_TEST(the_store_is_described) {
    EXPECT(
        "list", "",
        "[{'name':'ace','objects':2},{'name':'bullet','objects':1},{'name':'ship','objects':2}]");
    ASSERT_OK(CALL("types", ""));
    ASSERT_HAS(it->result, "'enum':['circle','box','polygon']");
    ASSERT_HAS(it->result,
               "{'name':'heat','type':'f32','default':0.1,'keep':false,'transient':true}");
    ASSERT_OK(CALL("get_prefab", "'ace'"));
    ASSERT_HAS(it->result, "{'name':'ace','active':true,'components':{'Pilot':{'gun':{'ref':1},");
    EXPECT("get_prefab", "'bullet',{'yaml':true}",
           "'# Small.\ncomponents: {Motion: {drag: 0.4}}\n'");
    ASSERT_OK(CALL("stats", ""));
    ASSERT_HAS(it->result, "'prefabs':3,'worlds':1,'objects':0");
}
END_TEST

START_TEST(values_come_in_as_they_go_out) {
    static const char pilot[] =
        "{'gun':{'ref':1,'handle':$2},'eye':{'type':'Motion','handle':$1},"
        "'items':['a'],'ranks':[[2,'b']],'note':{'k':[{'handle':$1},1.5,null]},'heat':'-inf'}";
    char text[512];
    EXPECT("instantiate", "'ship'", "[$0]");
    EXPECT("instantiate", "'bullet'", "[$1]");
    EXPECT("find", "$0,'Gun'", "$2");
    snprintf(text, sizeof text, "$0,'Pilot',%s", pilot);
    DONE("set", text);
    snprintf(text, sizeof text,
             "{'handle':$0,'name':'ship','active':true,'components':{'Pilot':%s},'children':"
             "[{'handle':$2,'name':'Gun','active':true,'components':{},'children':[]}]}",
             pilot);
    EXPECT("get", "$0", text);
    DONE("set", "$2,{'..:Pilot.gun':'.','..:Pilot.items.append':['c'],'..:Pilot.ranks.3':'d',"
                "'..:Pilot.ranks.remove':[2],'..:Pilot.eye':'Gun:Sprite','..:Pilot.note':null}");
    assert_tree_has("$0",
                    "{'gun':{'ref':0,'handle':$0},'eye':{'ref':1,'type':'Sprite','handle':$2},"
                    "'items':['a','c'],'ranks':[[3,'d']],'note':null,");
    DONE("set", "$0,'Pilot.gun',$1");
    DONE("destroy", "$1");
    assert_tree_has("$0", "'gun':null");
}
END_TEST

START_TEST(a_key_gets_one_value) {
    EXPECT("instantiate", "'ship',{'values':{'Pilot.eye':'.:Pilot','Pilot.ranks.2':'b'}}", "[$0]");
    EXPECT("get", "$0,'Pilot.gun'", "{'handle':$1}");
    EXPECT("get", "$1,'..:Pilot.ranks.2'", "'b'");
    EXPECT("get", "$0,'Pilot'",
           "{'gun':{'handle':$1},'eye':{'type':'Pilot','handle':$0},'items':[],"
           "'ranks':[[2,'b']],'note':null,'heat':0.1}");
    ASSERT_FAILS(CALL("get", "$0,'Pilot.items.0'"), PF_ERROR_NOT_FOUND, "Pilot.items.0");
    ASSERT_FAILS(CALL("get", "$0,'Gun:Pilot'"), PF_ERROR_NOT_FOUND, "has no Pilot");
    ASSERT_FAILS(CALL("get", "$0,1"), PF_ERROR_ARGUMENT, "a key");
}
END_TEST

START_TEST(an_object_tells_its_place_and_its_prefab) {
    EXPECT("roots", "", "[]");
    EXPECT("create", "{'components':{'Transform':{'position':[1,0,0],'scale':[2,2,2]}}}", "$0");
    EXPECT("instantiate", "'bullet',{'parent':$0}", "[$1]");
    DONE("add_component", "$1,'Transform',{'position':[0,3,0]}");
    EXPECT("global_transform", "$1", "{'position':[1,6,0],'rotation':[0,0,0,1],'scale':[2,2,2]}");
    EXPECT("prefab_of", "$1", "'bullet'");
    EXPECT("prefab_of", "$0", "null");
    EXPECT("instances", "'bullet',{'variants':true}", "[$1]");
    EXPECT("is_variant_of", "'bullet','bullet'", "false");
    EXPECT("roots", "", "[$0]");
    DONE("create_world", "'b'");
    EXPECT("roots", "{'world':'b'}", "[]");
}
END_TEST

START_TEST(a_clone_takes_values_that_leave_its_source_alone) {
    EXPECT("instantiate", "'bullet'", "[$0]");
    ASSERT_FAILS(CALL("clone", "$0,{'values':{'Motion.darg':1}}"), PF_ERROR_NOT_FOUND, "'drag'");
    EXPECT("clone", "$0,{'values':{'Motion.drag':1}}", "[$1]");
    EXPECT("get", "$1,'Motion.drag'", "1");
    EXPECT("get", "$0,'Motion.drag'", "0.4");
    EXPECT("roots", "", "[$0,$1]");
}
END_TEST

START_TEST(a_bad_value_sets_and_spawns_nothing) {
    EXPECT("instantiate",
           "'bullet',{'values':{'Motion.velocity':[1,2,3],'.:Motion.velocity.y':5}}", "[$0]");
    ASSERT_FAILS(CALL("set", "$0,{'Motion.drag':9,'Motion.velocity':[1]}"), PF_ERROR_TYPE,
                 "3 values");
    ASSERT_FAILS(CALL("set", "$0,'Motion.darg',1"), PF_ERROR_NOT_FOUND, "'drag'");
    assert_tree_has("$0", "{'velocity':[1,5,3],'acceleration':[0,0,0],'drag':0.4}");
    ASSERT_FAILS(CALL("instantiate", "'ship',{'count':3,'values':{'Pilot.gun':'Gnu'}}"),
                 PF_ERROR_NOT_FOUND, "Gnu");
    ASSERT_FAILS(CALL("instantiate", "'ship',{'values':{'Pilot.items.resize':4000000000}}"),
                 PF_ERROR_LIMIT, "MiB");
    EXPECT("worlds", "", "[{'name':'main','objects':1}]");
}
END_TEST

START_TEST(objects_are_cloned_attached_stepped_and_destroyed) {
    DONE("put_prefab", "'mover',{'components':{'Transform':null,'Motion':{'velocity':[1,0,0]}}}");
    EXPECT("instantiate", "'mover'", "[$0]");
    EXPECT("clone", "$0,{'count':2,'parent':$0}", "[$1,$2]");
    DONE("step", "0.5,{'count':4}");
    DONE("attach", "$2,$0,{'before':$1}");
    assert_tree_has("$0", "'children':[{'handle':$2");
    ASSERT_FAILS(CALL("attach", "$0,$1"), PF_ERROR_CYCLE, "subtree");
    DONE("attach", "$1,null,{'keep_global':true}");
    assert_tree_has("$1", "'position':[4,0,0]");
    DONE("destroy", "[$0,$2,$0]");
    ASSERT_FAILS(CALL("destroy", "[$1,$2]"), PF_ERROR_STALE, "element 1");
    EXPECT("query", "", "{'handles':[$1],'cursor':null}");
    ASSERT_FAILS(CALL("step", "1,{'count':10001}"), PF_ERROR_LIMIT, "10000 steps");
}
END_TEST

START_TEST(objects_are_made_named_and_activated_by_hand) {
    EXPECT("create", "", "$0");
    EXPECT("get", "$0", "{'handle':$0,'name':'','active':true,'components':{},'children':[]}");
    EXPECT("create", "'Bag',{'parent':$0,'components':{'Motion':null,'Pilot':{'gun':'..'}}}",
           "$1");
    EXPECT("find", "$0,'Bag'", "$1");
    assert_tree_has("$1", "'Pilot':{'gun':{'handle':$0}");
    DONE("rename", "$1,'Sack'");
    EXPECT("find", "$0,'Sack'", "$1");
    DONE("set_active", "$0,false");
    EXPECT("query", "['Motion']", "{'handles':[],'cursor':null}");
    ASSERT_FAILS(CALL("set_active", "$0,1"), PF_ERROR_ARGUMENT, "true or false");
    DONE("set_active", "$0,true");
    EXPECT("query", "['Motion']", "{'handles':[$1],'cursor':null}");
    ASSERT_FAILS(CALL("create", "{'components':{'Motion':{'drag':'x'}}}"), PF_ERROR_TYPE,
                 "Motion: drag");
    DONE("create_world", "'b'");
    EXPECT("create", "{'world':'b'}", "$2");
    ASSERT_FAILS(CALL("create", "{'world':'b','parent':$0}"), PF_ERROR_ARGUMENT, "another world");
    EXPECT("worlds", "", "[{'name':'main','objects':2},{'name':'b','objects':1}]");
}
END_TEST

START_TEST(components_come_and_go_all_or_nothing) {
    EXPECT("instantiate", "'bullet'", "[$0]");
    ASSERT_FAILS(CALL("add_component", "$0,{'Sprite':null,'Motion':{'drag':1},'Pilt':null}"),
                 PF_ERROR_NOT_FOUND, "'Pilot'");
    ASSERT_FAILS(CALL("add_component", "$0,{'Sprite':null,'Sprite':null}"), PF_ERROR_ARGUMENT,
                 "twice");
    ASSERT_FAILS(CALL("add_component", "$0,'Sprite',3"), PF_ERROR_TYPE, "Sprite");
    ASSERT_FAILS(CALL("remove_component", "$0,['Motion','Sprite']"), PF_ERROR_NOT_FOUND,
                 "has no Sprite");
    ASSERT_FAILS(CALL("remove_component", "$0,['Motion','Motion']"), PF_ERROR_ARGUMENT, "twice");
    assert_tree_has("$0", "{'Motion':{'velocity':[0,0,0],'acceleration':[0,0,0],'drag':0.4}}");
    DONE("add_component", "$0,'Motion'");
    DONE("add_component", "$0,{'Sprite':{'layer':2},'Motion':{'velocity.x':1}}");
    DONE("add_component", "$0,'Sprite',{'texture':'a'}");
    assert_tree_has("$0", "{'Motion':{'velocity':[1,0,0],'acceleration':[0,0,0],'drag':0.4},"
                          "'Sprite':{'texture':'a','color':[1,1,1,1],'layer':2}}");
    DONE("remove_component", "$0,['Motion','Sprite']");
    assert_tree_has("$0", "'components':{}");
    DONE("add_component", "$0,'Motion',null");
    assert_tree_has("$0", "'drag':0}");
    DONE("remove_component", "$0,'Motion'");
    assert_tree_has("$0", "'components':{}");
}
END_TEST

static char heard[64];

static void hear(const char *what, const pf_hook_event *event) {
    size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%s %g;", what,
             (double)((const pf_motion *)event->component)->drag);
}

static void hear_create(const pf_hook_event *event) {
    hear("create", event);
}

static void hear_changed(const pf_hook_event *event) {
    hear("changed", event);
}

static void hear_destroy(const pf_hook_event *event) {
    hear("destroy", event);
}

START_TEST(a_games_hooks_hear_only_of_finished_components) {
    pf_world *game = pf_world_create(it->store, NULL);
    pf_hooks hooks = {.create = hear_create, .changed = hear_changed, .destroy = hear_destroy};
    ASSERT_OK(pf_world_set_hooks(game, PF_MOTION, &hooks));
    service_restart(it, (pf_server_desc){.world = game});
    heard[0] = '\0';
    ASSERT_FAILS(CALL("create", "{'components':{'Motion':null,'Sprite':1}}"), PF_ERROR_TYPE, "");
    EXPECT("create", "{'components':{'Motion':{'drag':1}}}", "$0");
    DONE("add_component", "$0,'Motion'");
    DONE("add_component", "$0,'Motion',{'drag':2}");
    DONE("remove_component", "$0,'Motion'");
    ck_assert_str_eq(heard, "create 1;changed 2;destroy 2;");
    service_restart(it, (pf_server_desc){0});
    pf_world_destroy(game);
}
END_TEST

START_TEST(groups_keep_their_order_and_are_saved) {
    EXPECT("instantiate", "'bullet',{'count':2}", "[$0,$1]");
    EXPECT("group_members", "'a'", "[]");
    EXPECT("groups_of", "$0", "[]");
    DONE("join_group", "$1,'b'");
    DONE("join_group", "$1,'a'");
    DONE("join_group", "$0,'a'");
    DONE("join_group", "$1,'a'");
    EXPECT("group_members", "'a'", "[$1,$0]");
    EXPECT("groups_of", "$1", "['b','a']");
    DONE("leave_group", "$1,'a'");
    ASSERT_FAILS(CALL("leave_group", "$1,'a'"), PF_ERROR_NOT_FOUND, "group 'a'");
    ASSERT_FAILS(CALL("group_members", "''"), PF_ERROR_ARGUMENT, "empty");
    DONE("save_world", "");
    DONE("create_world", "'w'");
    EXPECT("load_world", "'w','main'", "{'roots':[$2,$3],'skipped':[],'warnings':0}");
    EXPECT("group_members", "'a',{'world':'w'}", "[$2]");
}
END_TEST

START_TEST(a_handle_is_only_of_its_own_world) {
    DONE("create_world", "'b'");
    EXPECT("instantiate", "'ship'", "[$0]");
    EXPECT("instantiate", "'bullet',{'world':'b'}", "[$1]");
    EXPECT("instantiate", "'bullet',{'parent':$1}", "[$2]");
    EXPECT("worlds", "", "[{'name':'main','objects':2},{'name':'b','objects':2}]");
    ASSERT_FAILS(CALL("attach", "$0,$1"), PF_ERROR_ARGUMENT, "another world");
    ASSERT_FAILS(CALL("set", "$0,'Pilot.gun',$1"), PF_ERROR_ARGUMENT, "another world");
    ASSERT_FAILS(CALL("drop_world", "'main'"), PF_ERROR_ARGUMENT, "cannot be dropped");
    ASSERT_FAILS(CALL("create_world", "'b'"), PF_ERROR_EXISTS, "'b'");
    DONE("drop_world", "'b'");
    DONE("create_world", "'b'");
    EXPECT("instantiate", "'bullet',{'world':'b'}", "[$3]");
    ASSERT_FAILS(CALL("get", "$1"), PF_ERROR_STALE, "dropped");
    service_restart(it, (pf_server_desc){0});
    EXPECT("instantiate", "'ship'", "[$4]");
    ASSERT_FAILS(CALL("get", "$0"), PF_ERROR_STALE, "another server");
}
END_TEST

START_TEST(pages_give_each_survivor_once) {
    char text[128];
    unsigned seen[200] = {0};
    ASSERT_OK(CALL("instantiate", "'bullet',{'count':200}"));
    snprintf(text, sizeof text, "['Motion'],{'limit':7}");
    for (size_t page = 0;; page++) {
        ASSERT_OK(CALL("query", text));
        const char *cursor = strstr(it->result, "'cursor':");
        for (size_t i = 0; i < PFI_COUNT_OF(seen); i++) {
            int length = snprintf(text, sizeof text, "$%zu", i);
            for (const char *at = it->result; (at = strstr(at, text)) != NULL; at++)
                seen[i] += at[length] == ',' || at[length] == ']';
        }
        if (strstr(cursor, "null"))
            break;
        char doomed[32];
        snprintf(text, sizeof text, "['Motion'],{'limit':7,%.40s", cursor);
        snprintf(doomed, sizeof doomed, "$%zu", page * 5);
        DONE("destroy", doomed);
        ASSERT_OK(CALL("instantiate", "'bullet'"));
    }
    for (size_t i = 0; i < PFI_COUNT_OF(seen); i++)
        ck_assert_msg(seen[i] == 1 || (i % 5 == 0 && seen[i] == 0), "%zu: %u times", i, seen[i]);
}
END_TEST

START_TEST(limits_refuse_and_change_nothing) {
    pf_world *game = pf_world_create(it->store, NULL);
    service_restart(
        it,
        (pf_server_desc){.world = game, .limits = {.objects = 6, .worlds = 2, .reply_size = 150}});
    ASSERT_FAILS(CALL("instantiate", "'bullet',{'count':5}"), PF_ERROR_LIMIT, "150 bytes");
    EXPECT("instantiate", "'ship',{'count':3}", "[$0,$1,$2]");
    ASSERT_FAILS(CALL("instantiate", "'bullet'"), PF_ERROR_LIMIT, "6 objects");
    ASSERT_FAILS(CALL("clone", "$0"), PF_ERROR_LIMIT, "6 objects");
    ASSERT_FAILS(CALL("create", ""), PF_ERROR_LIMIT, "6 objects");
    ASSERT_FAILS(CALL("get", "$0"), PF_ERROR_LIMIT, "150 bytes");
    DONE("save_world", "");
    ASSERT_FAILS(CALL("load_world", ""), PF_ERROR_LIMIT, "6 objects");
    ck_assert(pf_instantiate(game, "bullet", NULL).id);
    ASSERT_FAILS(CALL("instantiate", "'bullet'"), PF_ERROR_LIMIT, "objects");
    ck_assert_uint_eq(pf_world_count(game), 7);
    DONE("create_world", "'b'");
    ASSERT_FAILS(CALL("create_world", "'c'"), PF_ERROR_LIMIT, "2 worlds");
    service_restart(it, (pf_server_desc){0});
    pf_world_destroy(game);
}
END_TEST

START_TEST(a_deep_tree_needs_no_stack) {
    enum {
        DEPTH = 50000
    };
    pf_world *game = pf_world_create(it->store, NULL);
    pf_object object = pf_instantiate(game, "bullet", NULL);
    for (size_t i = 0; i < DEPTH; i++)
        object = pf_create(game, NULL, object);
    service_restart(it, (pf_server_desc){.world = game});
    EXPECT("query", "['Motion']", "{'handles':[$0],'cursor':null}");
    ASSERT_OK(CALL("get", "$0"));
    ck_assert_uint_gt(it->packed.bytes.count, DEPTH * 70);
    service_restart(it, (pf_server_desc){0});
    pf_world_destroy(game);
}
END_TEST

static const char *const calls[][2] = {
    {"instantiate", "'ship',{'count':2,'parent':$0,'values':{'Pilot.items':['a']}}"},
    {"set", "$0,{'Pilot.items':['a','b'],'Pilot.note':{'k':['v']},'Pilot.gun':'.'}"},
    {"clone", "$0,{'parent':$0}"},
    {"load_world", "{'parent':$0}"},
    {"get", "$0"},
    {"get", "$0,'Pilot'"},
    {"roots", ""},
    {"saves", ""},
    {"get_prefab", "'ace'"},
    {"types", ""},
    {"list", ""},
    {"query", ""},
    {"create", "'a',{'parent':$0,'components':{'Pilot':{'items':['a']}}}"},
    {"add_component", "$0,{'Sprite':{'texture':'a'},'Pilot':{'items':['a']}}"},
    {"remove_component", "$0,'Pilot'"},
    {"rename", "$0,'a'"},
    {"join_group", "$0,'a'"},
    {"groups_of", "$0"},
    {"group_members", "'a'"},
    {"create_world", "'b'"}};

START_TEST(a_lack_of_memory_changes_nothing) {
    static char before[sizeof it->result];
    EXPECT("instantiate", "'ship'", "[$0]");
    DONE("save_world", "");
    ASSERT_OK(CALL("get", "$0"));
    memcpy(before, it->result, sizeof before);
    for (size_t attempt = 1;; attempt++) {
        it->memory.fail_at = it->memory.calls + attempt;
        pf_status status = CALL(calls[_i][0], calls[_i][1]);
        it->memory.fail_at = 0;
        if (status == PF_OK && attempt > 1)
            break;
        ck_assert_int_eq(status, PF_ERROR_MEMORY);
        EXPECT("get", "$0", before);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_service, close_service);
    tcase_add_test(tests, bad_calls_name_their_fault);
    tcase_add_test(tests, the_store_is_described);
    tcase_add_test(tests, values_come_in_as_they_go_out);
    tcase_add_test(tests, a_key_gets_one_value);
    tcase_add_test(tests, an_object_tells_its_place_and_its_prefab);
    tcase_add_test(tests, a_clone_takes_values_that_leave_its_source_alone);
    tcase_add_test(tests, a_bad_value_sets_and_spawns_nothing);
    tcase_add_test(tests, objects_are_cloned_attached_stepped_and_destroyed);
    tcase_add_test(tests, objects_are_made_named_and_activated_by_hand);
    tcase_add_test(tests, components_come_and_go_all_or_nothing);
    tcase_add_test(tests, a_games_hooks_hear_only_of_finished_components);
    tcase_add_test(tests, groups_keep_their_order_and_are_saved);
    tcase_add_test(tests, a_handle_is_only_of_its_own_world);
    tcase_add_test(tests, pages_give_each_survivor_once);
    tcase_add_test(tests, limits_refuse_and_change_nothing);
    tcase_add_test(tests, a_deep_tree_needs_no_stack);
    tcase_add_loop_test(tests, a_lack_of_memory_changes_nothing, 0, PFI_COUNT_OF(calls));
}
