/* The methods for snapshots and checksums, called with no transport. */
#include "support/calls.h"

#include <inttypes.h>
#include <stdio.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)

typedef struct checksum {
    char text[32];
} checksum;

static checksum checksum_of(test_service *it) {
    checksum sum;
    ASSERT_OK(service_call(it, "checksum", ""));
    snprintf(sum.text, sizeof sum.text, "'%016" PRIx64 "'",
             pf_world_checksum(it->service->worlds.items->world));
    ck_assert_str_eq(it->result, sum.text);
    return sum;
}

START_TEST(a_restore_brings_back_the_handles_and_the_checksum) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship'", "[$0]");
    checksum before = checksum_of(it);
    service_expect(it, "snapshot", "", "$1");
    for (int i = 0; i < 2; i++) {
        service_expect(it, "destroy", "$0", "null");
        service_expect(it, "instantiate", "'bullet'", "[$2]");
        checksum changed = checksum_of(it);
        ck_assert_str_ne(changed.text, before.text);
        service_expect(it, "restore", "$1", "null");
        service_expect(it, "checksum", "'main'", before.text);
        service_expect(it, "roots", "", "[$0]");
        REFUSED("get", "$2", PF_ERROR_STALE, "destroyed");
    }
    service_expect(it, "put_prefab",
                   "'ship','children: [{name: Left}, {name: Fin}]',{'replace':true}", "null");
    ASSERT_OK(service_call(it, "find", "$0,'Fin'"));
    service_expect(it, "restore", "$1", "null");
    service_expect(it, "checksum", "", before.text);
    service_close(it);
}
END_TEST

START_TEST(an_id_goes_stale_with_its_snapshot_its_world_or_its_server) {
    test_service *it = service_open();
    service_expect(it, "create_world", "'side'", "null");
    service_expect(it, "snapshot", "'side'", "$0");
    service_expect(it, "snapshot", "'side'", "$1");
    service_expect(it, "snapshot", "", "$2");
    service_expect(it, "drop_snapshot", "$0", "null");
    service_expect(it, "snapshot", "'side'", "$3");
    service_expect(it, "snapshots", "'side'", "[$1,$3]");
    REFUSED("restore", "$0", PF_ERROR_STALE, "dropped");
    REFUSED("drop_snapshot", "$0", PF_ERROR_STALE, "dropped");
    service_expect(it, "drop_world", "'side'", "null");
    service_expect(it, "create_world", "'side'", "null");
    service_expect(it, "snapshots", "'side'", "[]");
    REFUSED("restore", "$1", PF_ERROR_STALE, "a world that was dropped");
    service_expect(it, "create", "", "$4");
    REFUSED("restore", "$4", PF_ERROR_ARGUMENT, "not a snapshot");
    REFUSED("checksum", "'mine'", PF_ERROR_NOT_FOUND, "main");
    service_restart(it, (pf_server_desc){0});
    REFUSED("restore", "$2", PF_ERROR_STALE, "another server");
    service_close(it);
}
END_TEST

START_TEST(snapshots_count_towards_the_limit_on_memory) {
    test_service *it = service_open();
    service_restart(it, (pf_server_desc){.limits.memory = 1 << 20});
    service_expect(it, "snapshot", "", "$0");
    ASSERT_OK(service_call(it, "instantiate", "'bullet',{'count':400}"));
    service_expect(it, "drop_snapshot", "$0", "null");
    ASSERT_OK(service_call(it, "snapshot", ""));
    char first[16];
    snprintf(first, sizeof first, "%.15s", it->result);
    size_t taken = 1;
    while (taken < 100 && service_call(it, "snapshot", "") == PF_OK)
        taken++;
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "memory");
    ck_assert_uint_eq(it->service->worlds.items->snapshots.count, taken);
    service_expect(it, "drop_snapshot", first, "null");
    ASSERT_OK(service_call(it, "snapshot", ""));
    service_close(it);
}
END_TEST

START_TEST(a_call_without_memory_changes_nothing) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship'", "[$0]");
    checksum before = checksum_of(it);
    const char *const calls[][2] = {{"snapshot", ""}, {"restore", "$1"}};
    for (size_t call = 0; call < 2; call++) {
        checksum now = checksum_of(it);
        size_t allocation = 1;
        for (;; allocation++) {
            it->memory.fail_at = it->memory.calls + allocation;
            pf_status status = service_call(it, calls[call][0], calls[call][1]);
            it->memory.fail_at = 0;
            if (status == PF_OK)
                break;
            ck_assert_int_eq(status, PF_ERROR_MEMORY);
            service_expect(it, "checksum", "", now.text);
            service_expect(it, "snapshots", "", call ? "[$1]" : "[]");
        }
        ck_assert_uint_gt(allocation, 1);
        service_expect(it, "checksum", "", before.text);
        service_expect(it, "destroy", "$0", "null");
        ASSERT_OK(pf_world_trim(it->service->worlds.items->world));
    }
    service_close(it);
}
END_TEST

START_TEST(the_game_may_destroy_its_world_before_the_servers_snapshots) {
    test_service *it = service_open();
    pf_world *world = pf_world_create(it->store, NULL);
    service_restart(it, (pf_server_desc){.world = world});
    service_expect(it, "instantiate", "'ship'", "[$0]");
    service_expect(it, "snapshot", "", "$1");
    pf_world_destroy(world);
    REFUSED("restore", "$1", PF_ERROR_STALE, "destroyed");
    service_close(it);
}
END_TEST

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(a_comparison_has_every_difference_and_no_other) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship',{'count':2}", "[$0,$1]");
    service_expect(it, "instantiate", "'bullet',{'count':2}", "[$2,$3]");
    service_expect(it, "set", "$0,'Pilot.items',['a long enough piece of text','b']", "null");
    service_expect(it, "snapshot", "", "$4");
    service_expect(it, "snapshots", "{'details':true}",
                   "[{'number':1,'step':0,'objects':6,'id':$4}]");
    service_expect(it, "compare", "$4", "{'differences':[],'cursor':null}");
    service_expect(it, "set", "$2,'Motion.drag',2", "null");
    service_expect(it, "compare", "$4",
                   "{'differences':[{'kind':'changed','handle':$2,'name':'bullet',"
                   "'field':'Motion.drag','before':'0.4','after':'2'}],'cursor':null}");
    service_expect(it, "set", "$0,'Pilot.items.1','c'", "null");
    service_expect(it, "rename", "$1,'Other'", "null");
    service_expect(it, "set_active", "$1,false", "null");
    service_expect(it, "add_component", "$1,'Motion'", "null");
    service_expect(it, "destroy", "$3", "null");
    service_expect(it, "instantiate", "'bullet',{'parent':$0}", "[$5]");
    checksum before = checksum_of(it);
    ASSERT_OK(service_call(it, "compare", "$4"));
    ASSERT_HAS(it->result, "'Pilot.items.1'");
    ASSERT_HAS(it->result, "'name':'Other','field':'(name)'");
    ASSERT_HAS(it->result, "'(active)','before':'true','after':'false'");
    ASSERT_HAS(it->result, "'Motion','before':'absent'");
    ASSERT_HAS(it->result, "{'kind':'removed','handle':$3,'name':'bullet'}");
    ck_assert_uint_eq(count_in(it->result, "'kind'"), 7);
    service_expect(it, "compare", "$4,{'kind':'added'}",
                   "{'differences':[{'kind':'added','handle':$5,'name':'bullet'}],'cursor':null}");
    service_expect(it, "checksum", "", before.text);
    REFUSED("compare", "$4,{'kind':'lost'}", PF_ERROR_ARGUMENT, "kind must be");
    service_close(it);
}
END_TEST

START_TEST(a_comparison_sees_each_edit_that_leaves_the_components_alone) {
    static const char *const edits[][3] = {
        {"set_active", "$0,false", "(active)"},
        {"rename", "$0,'New'", "(name)"},
        {"attach", "$0,$1", "(parent)"},
        {"join_group", "$0,'all'", "(groups)"},
        {"remove_component", "$0,'Motion'", "'after':'absent'"}};
    test_service *it = service_open();
    service_expect(it, "instantiate", "'bullet',{'count':2}", "[$0,$1]");
    service_expect(it, "snapshot", "", "$2");
    service_expect(it, edits[_i][0], edits[_i][1], "null");
    ASSERT_OK(service_call(it, "compare", "$2"));
    ASSERT_HAS(it->result, edits[_i][2]);
    ck_assert_uint_eq(count_in(it->result, "'kind'"), 1);
    service_close(it);
}
END_TEST

START_TEST(a_comparison_sees_what_lies_outside_a_components_bytes) {
    static const char *const cases[][3] = {
        {"string", "'the first of two long texts'", "'the other of two long texts'"},
        {"any", "[1]", "[2]"},
        {"list<i32>", "[1]", "[2]"}};
    test_service *it = service_open();
    char text[128];
    snprintf(text, sizeof text, "Note: {fields: {it: %s}}\n", cases[_i][0]);
    folder_write(&it->folder, "note.types.yaml", text);
    folder_write(&it->folder, "note.prefab.yaml", "components: {Note: {}}\n");
    ASSERT_OK(pf_store_load(it->store, it->folder.path));
    service_expect(it, "instantiate", "'note'", "[$0]");
    for (int round = 1; round <= 2; round++) {
        snprintf(text, sizeof text, "$0,'Note.it',%s", cases[_i][round]);
        service_expect(it, "set", text, "null");
        ASSERT_OK(service_call(it, "snapshot", ""));
    }
    ASSERT_OK(service_call(it, "compare", "$1"));
    ck_assert_uint_eq(count_in(it->result, "'Note.it"), 1);
    service_expect(it, "compare", "$2", "{'differences':[],'cursor':null}");
    service_close(it);
}
END_TEST

START_TEST(a_comparison_cuts_an_object_short_and_reads_older_types) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship'", "[$0]");
    service_expect(it, "snapshot", "", "$1");
    service_expect(it, "set", "$0,'Pilot.items.resize',1000", "null");
    ASSERT_OK(service_call(it, "compare", "$1"));
    ck_assert_uint_eq(count_in(it->result, "'field'"), 32);
    ASSERT_HAS(it->result, "{'kind':'changed','handle':$0,'name':'ship'}]");
    folder_write(&it->folder, "game.types.yaml", "Pilot: {fields: {rank: i32, gun: ref}}\n");
    ASSERT_OK(pf_store_load(it->store, it->folder.path));
    ASSERT_OK(pf_world_merge(it->service->worlds.items->world));
    ASSERT_OK(service_call(it, "compare", "$1"));
    ASSERT_HAS(it->result, "'Pilot.rank','before':'absent','after':'0'");
    ck_assert(!strstr(it->result, "Pilot.gun"));
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_comparison_has_every_difference_and_no_other);
    tcase_add_loop_test(tests, a_comparison_sees_each_edit_that_leaves_the_components_alone, 0, 5);
    tcase_add_loop_test(tests, a_comparison_sees_what_lies_outside_a_components_bytes, 0, 3);
    tcase_add_test(tests, a_comparison_cuts_an_object_short_and_reads_older_types);
    tcase_add_test(tests, a_restore_brings_back_the_handles_and_the_checksum);
    tcase_add_test(tests, an_id_goes_stale_with_its_snapshot_its_world_or_its_server);
    tcase_add_test(tests, snapshots_count_towards_the_limit_on_memory);
    tcase_add_test(tests, a_call_without_memory_changes_nothing);
    tcase_add_test(tests, the_game_may_destroy_its_world_before_the_servers_snapshots);
}
