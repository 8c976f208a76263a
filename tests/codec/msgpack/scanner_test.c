/* The first bytes of a MessagePack object are read as msgpack-c reads them, in any pieces. */
#include "codec/codec.h"
#include "support/suite.h"

#include <msgpack.h>

START_TEST(every_format_takes_the_bytes_that_msgpack_c_takes) {
    msgpack_zone zone;
    ck_assert(msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE));
    for (int first = 0; first < 256; first++) {
        /* The last byte of the number is 3, and each member is a 0. */
        char bytes[64] = {(char)first};
        unsigned size = pfi_header_read(bytes, sizeof bytes).size;
        if (size > 1) {
            bytes[size - 1] = 3;
            ck_assert_uint_eq(pfi_header_read(bytes, size - 1).size, 0);
        }
        pfi_header header = pfi_header_read(bytes, size);
        size_t taken = 0;
        msgpack_object object;
        bool known = msgpack_unpack(bytes, sizeof bytes, &taken, &zone, &object) > 0;
        ck_assert(known == (header.family != PFI_FAMILY_UNUSED));
        if (known)
            ck_assert_uint_eq(header.size + pfi_header_body(header) + pfi_header_members(header),
                              taken);
    }
    msgpack_zone_destroy(&zone);
}
END_TEST

START_TEST(skipping_goes_on_where_the_bytes_ended) {
    static const char bytes[] = "\x82\xa1k\x92\xcd\x01\x02\xc0\x07\xa2xy\x2a";
    size_t size = sizeof bytes - 2; /* of the map, without the number after it */
    for (size_t cut = 0; cut < size; cut++) {
        pfi_text rest = {bytes, cut};
        uint64_t left = 1;
        msgpack_object item;
        ck_assert(!pfi_packed_skip(&rest, &left));
        rest.length += size + 1 - cut;
        ck_assert(pfi_packed_skip(&rest, &left) && pfi_packed_next(&rest, &item));
        ck_assert(item.via.u64 == 42 && rest.length == 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, skipping_goes_on_where_the_bytes_ended);
    tcase_add_test(tests, every_format_takes_the_bytes_that_msgpack_c_takes);
}
