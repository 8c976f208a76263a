/* The methods that read and set global positions. */
#include "support/calls.h"

#include <prefab/prefab.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)

#define ARM                                                                                       \
    "'arm',{'components':{'Transform':{'position':[1,2,3],'rotation':[0,0,1,1],"                  \
    "'scale':[2,0.5,-1]}},'children':[{'name':'Bare','children':[{'name':'Hand',"                 \
    "'prefab':'hand'}]},{'name':'Off','active':false,'components':{'Transform':{}}}]}"

static test_service *open_with_arm(void) {
    test_service *it = service_open();
    ASSERT_OK(
        service_call(it, "put_prefab", "'hand','components: {Transform: {position: [1, 0, 0]}}'"));
    ASSERT_OK(service_call(it, "put_prefab", ARM));
    return it;
}

/* The bytes from `first` on of base64 text, as a big-endian number. */
static uint64_t number_at(const char *letters, size_t first, size_t bytes) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t number = 0;
    for (size_t bit = 8 * first; bit < 8 * (first + bytes); bit++)
        number = number << 1 |
                 ((uint64_t)(strchr(alphabet, letters[bit / 6]) - alphabet) >> (5 - bit % 6) & 1);
    return number;
}

static void check_point(pf_world *world, const char *letters, const msgpack_object *prefabs) {
    pf_object object = {number_at(letters, 12, 8)};
    float matrix[16];
    ASSERT_OK(pf_global_matrix(world, object, matrix));
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t bits = (uint32_t)number_at(letters, 4 * axis, 4);
        float found;
        memcpy(&found, &bits, sizeof found);
        ck_assert_float_eq_tol(found, matrix[12 + axis], 1e-3F);
    }
    ck_assert(pfi_packed_is(&prefabs->via.array.ptr[number_at(letters, 20, 1)],
                            pf_prefab_name(pf_prefab_of(world, object))));
}

/* Checks each point, and gives their count. */
static size_t check_all(test_service *it, const char *options, size_t *calls) {
    char params[128], cursor[64] = "null";
    size_t count = 0;
    for (*calls = 0; *cursor; ++*calls) {
        snprintf(params, sizeof params, "{%s'cursor':%s}", options, cursor);
        ASSERT_OK(service_call(it, "positions", params));
        msgpack_unpacked reply;
        msgpack_unpacked_init(&reply);
        ck_assert(msgpack_unpack_next(&reply, it->packed.bytes.items, it->packed.bytes.count,
                                      NULL) == MSGPACK_UNPACK_SUCCESS);
        pfi_text points = pfi_packed_text(pfi_packed_find(&reply.data, "points"));
        for (size_t at = 0; at < points.length; at += 28, count++)
            check_point(it->service->worlds.items->world, points.data + at,
                        pfi_packed_find(&reply.data, "prefabs"));
        const msgpack_object *next = pfi_packed_setting(&reply.data, "cursor");
        *cursor = '\0';
        if (next)
            snprintf(cursor, sizeof cursor, "'%.*s'", (int)next->via.str.size, next->via.str.ptr);
        msgpack_unpacked_destroy(&reply);
    }
    return count;
}

START_TEST(each_active_object_with_a_transform_comes_once_at_its_global_position) {
    test_service *it = open_with_arm();
    pf_world *world = it->service->worlds.items->world;
    pf_object last = {0};
    for (int i = 0; i < 1500; i++) {
        pf_object arm = pf_instantiate(world, "arm", NULL);
        ((pf_transform *)pf_get(world, arm, PF_TRANSFORM))->position.x = (float)i / 16;
        if (i % 3)
            ASSERT_OK(pf_attach(world, last, arm, PF_ATTACH_KEEP_LOCAL));
        last = arm;
    }
    size_t calls = 0;
    ck_assert_uint_eq(check_all(it, "", &calls), 3000);
    ck_assert_uint_gt(calls, 1);
    ck_assert_uint_eq(check_all(it, "'roots':true,", &calls), 500);
    /* A query would have changed the handles of later spawns. */
    ck_assert(!pfi_world_is_queried(world));
    REFUSED("positions", "{'cursor':'c'}", PF_ERROR_ARGUMENT, "not a cursor");
    REFUSED("positions", "{'world':'other'}", PF_ERROR_NOT_FOUND, "other");
    service_close(it);
}
END_TEST

START_TEST(a_global_position_is_set_below_any_parent_that_has_a_scale) {
    test_service *it = open_with_arm();
    service_expect(it, "instantiate", "'arm'", "[$0]");
    service_expect(it, "find", "$0,'Bare/Hand'", "$1");
    service_expect(it, "set_global_position", "$1,[3,null,7]", "[1,0,0]");
    ASSERT_OK(service_call(it, "global_transform", "$1"));
    ASSERT_HAS(it->result, "[3,4,7]");
    REFUSED("set_global_position", "$1,[1,2]", PF_ERROR_ARGUMENT, "three numbers");
    REFUSED("set_global_position", "$1,[1,2,'far']", PF_ERROR_ARGUMENT, "position");
    service_expect(it, "find", "$0,'Bare'", "$2");
    REFUSED("set_global_position", "$2,[0,0,0]", PF_ERROR_NOT_FOUND, "Transform");
    service_expect(it, "set", "$0,'Transform.scale.y',0", "null");
    REFUSED("set_global_position", "$1,[0,0,0]", PF_ERROR_ARGUMENT, "scale is zero");
    service_expect(it, "get", "$1,'Transform.position.z'", "-4");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_active_object_with_a_transform_comes_once_at_its_global_position);
    tcase_add_test(tests, a_global_position_is_set_below_any_parent_that_has_a_scale);
}
