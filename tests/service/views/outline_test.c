/* The rows of a world's tree, and searching it by name and by prefab. */
#include "support/calls.h"

#include <prefab/hierarchy.h>
#include <prefab/spawn.h>

#include <stdio.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)
#define DO(method, params) ASSERT_OK(service_call(it, method, params))

START_TEST(rows_tell_the_prefab_the_activity_and_the_place) {
    test_service *it = service_open();
    service_expect(it, "outline", "", "{'count':0,'shift':0,'first':0,'rows':[]}");
    service_expect(it, "instantiate", "'ace'", "[$0]");
    DO("set_active", "$0,false");
    service_expect(it, "outline", "{'open':[$0],'first':9,'limit':1}",
                   "{'count':2,'shift':0,'first':1,'rows':[{'handle':$1,'name':'Gun',"
                   "'prefab':null,'active':true,'dormant':true,'has_children':false,'parent':$0,"
                   "'next':null,'depth':1,'position':0,'siblings':1}]}");
    service_expect(it, "ancestors", "$1", "[$0]");
    DO("destroy", "$1");
    DO("rows", "[$1,$0]");
    ASSERT_HAS(it->result, "[null,{'handle':$0,");
    ASSERT_HAS(it->result, "'prefab':'ace','active':false");
    service_close(it);
}
END_TEST

START_TEST(the_window_follows_the_first_anchor_that_is_there) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'bullet',{'count':5}", "[$0,$1,$2,$3,$4]");
    DO("destroy", "[$0,$2]");
    DO("outline", "{'first':3,'limit':1,'anchors':{$2:2,$3:3,$1:1}}");
    ASSERT_HAS(it->result, "{'count':3,'shift':-2,'first':1,'rows':[{'handle':$3,");
    REFUSED("outline", "{'limit':1001}", PF_ERROR_LIMIT, "1000");
    REFUSED("outline", "{'anchors':[$1]}", PF_ERROR_ARGUMENT, "a map");
    REFUSED("outline", "{'anchors':{$1:-1}}", PF_ERROR_ARGUMENT, "negative");
    REFUSED("outline", "{'open':['x']}", PF_ERROR_ARGUMENT, "not a handle");
    service_close(it);
}
END_TEST

enum {
    OBJECTS = 1500,
    OPEN = 40
};

typedef struct model {
    pf_world *world;
    pf_object open[OPEN], rows[3 * OBJECTS];
    size_t count;
} model;

static void add_rows(model *self, pf_object object) {
    bool open = false;
    self->rows[self->count++] = object;
    for (size_t i = 0; i < OPEN; i++)
        open |= self->open[i].id == object.id;
    for (pf_object child = pf_first_child(self->world, object); open && child.id;
         child = pf_next_sibling(self->world, child))
        add_rows(self, child);
}

static int print_handle(const test_service *it, char *text, pf_object object) {
    return snprintf(text, 40, "'h%s-%016llx'", it->service->worlds.items->identity,
                    (unsigned long long)object.id);
}

START_TEST(every_window_is_that_of_a_plain_walk) {
    static model self;
    static pf_object all[OBJECTS], roots[3 * OBJECTS];
    test_service *it = service_open();
    self = (model){.world = it->service->worlds.items->world};
    for (size_t i = 0; i < OBJECTS; i++) {
        size_t random = (size_t)(pfi_hash_word(i + (size_t)_i * OBJECTS) >> 40);
        all[i] = pf_instantiate(self.world, random % 3 ? "bullet" : "ship", NULL);
        if (random % 6 == 0)
            ASSERT_OK(pf_detach(self.world, all[i] = pf_first_child(self.world, all[i]), 0));
        if (i > OPEN && random % 5 < 3)
            ASSERT_OK(pf_attach(self.world, all[i], all[random % 7 ? 0 : random % OPEN], 0));
    }
    for (size_t i = OPEN; i < OBJECTS; i += 11)
        ASSERT_OK(pf_destroy(self.world, all[i]));
    char params[OPEN * 40 + 64] = "{'open':[", *end = params + strlen(params);
    for (size_t i = 0; i < OPEN; i++) {
        end += print_handle(it, end, self.open[i] = all[i < OPEN / 2 ? i : i * 30]);
        *end++ = i + 1 < OPEN ? ',' : ']';
    }
    for (size_t i = 0, count = pf_world_roots(self.world, roots, PFI_COUNT_OF(roots)); i < count;
         i++)
        add_rows(&self, roots[i]);
    for (size_t row = 0; row < self.count; row += 7) {
        char wanted[128], handle[40];
        snprintf(end, 48, ",'first':%zu,'limit':1}", row);
        DO("outline", params);
        snprintf(wanted, sizeof wanted, "{'count':%zu,'shift':0,'first':%zu,'rows':[{'handle':$0,",
                 self.count, row);
        print_handle(it, handle, self.rows[row]);
        ck_assert_int_eq(strncmp(it->tickets[0], handle + 1, strlen(handle) - 2), 0);
        ASSERT_HAS(it->result, wanted);
        it->ticket_count = 0;
    }
    service_close(it);
}
END_TEST

START_TEST(a_query_finds_by_name_and_by_prefab) {
    test_service *it = service_open();
    DO("put_prefab", "'fleet','children: [{name: Lead, prefab: ace}]'");
    service_expect(it, "instantiate", "'fleet'", "[$0]");
    service_expect(it, "find", "$0,'Lead'", "$1");
    service_expect(it, "query", "[],{'prefab':'ship'}", "{'handles':[$1],'cursor':null}");
    service_expect(it, "query", "['Pilot'],{'name':'EAd'}", "{'handles':[$1],'cursor':null}");
    service_expect(it, "query", "[],{'name':'Leader'}", "{'handles':[],'cursor':null}");
    service_expect(it, "query", "[],{'prefab':'bullet'}", "{'handles':[],'cursor':null}");
    REFUSED("query", "[],{'prefab':'shp'}", PF_ERROR_NOT_FOUND, "ship");
    REFUSED("query", "[],{'scan':0}", PF_ERROR_ARGUMENT, "scan");
    ck_assert(!pfi_world_is_queried(it->service->worlds.items->world));
    service_close(it);
}
END_TEST

START_TEST(a_bounded_query_goes_on_by_cursor) {
    test_service *it = service_open();
    ASSERT_OK(pf_spawn(it->service->worlds.items->world, "bullet", 1000, NULL, NULL));
    service_expect(it, "create", "'Needle'", "$0");
    size_t calls = 1, found = 0;
    DO("query", "[],{'name':'needle','scan':100}");
    for (;; calls++) {
        char params[64];
        found += strstr(it->result, "[$0]") != NULL;
        if (strstr(it->result, "null"))
            break;
        snprintf(params, sizeof params, "[],{'name':'needle','scan':100,'cursor':$%zu}", calls);
        DO("query", params);
    }
    ck_assert_uint_eq(found, 1);
    ck_assert_uint_ge(calls, 1000 / (100 + 64));
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, rows_tell_the_prefab_the_activity_and_the_place);
    tcase_add_test(tests, the_window_follows_the_first_anchor_that_is_there);
    tcase_add_loop_test(tests, every_window_is_that_of_a_plain_walk, 0, 3);
    tcase_add_test(tests, a_query_finds_by_name_and_by_prefab);
    tcase_add_test(tests, a_bounded_query_goes_on_by_cursor);
}
