/* The methods that tell what has changed since a client last asked. */
#include "support/calls.h"

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)

START_TEST(each_change_is_told_once_within_the_limit) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'bullet',{'count':2}", "[$0,$1]");
    service_expect(it, "changes", "['Motion']",
                   "{'removed':[],'added':[$0,$1],'changed':[],'more':false,'cursor':$2}");
    service_expect(it, "instantiate", "'bullet'", "[$3]");
    service_expect(it, "destroy", "$0", "null");
    service_expect(it, "set", "$1,'Motion.drag',2", "null");
    service_expect(it, "changes", "$2,{'limit':2}",
                   "{'removed':[$0],'added':[$3],'changed':[],'more':true,'cursor':$4}");
    REFUSED("changes", "$2", PF_ERROR_STALE, "used or dropped");
    size_t limit = it->service->limits.reply_size;
    it->service->limits.reply_size = 80;
    REFUSED("changes", "$4", PF_ERROR_LIMIT, "reply");
    it->service->limits.reply_size = limit;
    service_expect(it, "changes", "$4",
                   "{'removed':[],'added':[],'changed':[$1],'more':false,'cursor':$5}");
    service_expect(it, "changes", "$5",
                   "{'removed':[],'added':[],'changed':[],'more':false,'cursor':$6}");
    service_expect(it, "drop_changes", "$6", "null");
    REFUSED("changes", "$6", PF_ERROR_STALE, "used or dropped");
    REFUSED("changes", "['Moton']", PF_ERROR_NOT_FOUND, "Motion");
    REFUSED("changes", "$1", PF_ERROR_ARGUMENT, "not a cursor");
    REFUSED("changes", "3", PF_ERROR_ARGUMENT, "array of names");
    REFUSED("changes", "[],{'limit':0}", PF_ERROR_ARGUMENT, "at least 1");
    ck_assert(!pfi_world_is_queried(it->service->worlds.items->world));
    service_close(it);
}
END_TEST

START_TEST(clients_that_went_away_give_way_to_one_that_asks) {
    test_service *it = service_open();
    size_t held = 0;
    char cursor[16];
    ASSERT_OK(service_call(it, "changes", "[]"));
    for (int round = 0; round < 3 * PFI_MAX_TRACKERS; round++) {
        snprintf(cursor, sizeof cursor, "$%d", 2 * round);
        ASSERT_OK(service_call(it, "changes", "[]"));
        ASSERT_OK(service_call(it, "changes", cursor));
        held = round == PFI_MAX_TRACKERS ? it->memory.blocks : held;
    }
    ck_assert_uint_eq(it->memory.blocks, held);
    REFUSED("changes", "$1", PF_ERROR_STALE, "newer ones");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_change_is_told_once_within_the_limit);
    tcase_add_test(tests, clients_that_went_away_give_way_to_one_that_asks);
}
