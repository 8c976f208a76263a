/* Unpacking sound, damaged and deeply nested MessagePack. */
#include "codec/codec.h"
#include "support/suite.h"

#include <stdlib.h>

static pf_allocator allocator;
static pfi_writer writer;
static pfi_reader reader;

static void set_up(void) {
    allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_writer_init(&writer, &allocator);
}

static void tear_down(void) {
    pfi_writer_free(&writer);
    pfi_reader_free(&reader);
}

/* From a block of just that size, so that a sanitizer sees a read past its end. */
static pf_status try_read(const void *bytes, size_t size) {
    void *copy = pfi_allocate(&allocator, size);
    msgpack_object result;
    pf_status status = pfi_read(&reader, memcpy(copy, bytes, size), size, &result);
    pfi_reader_clear(&reader);
    pfi_release(&allocator, copy);
    return status;
}

#define TRY_READ(literal) try_read(literal, sizeof(literal) - 1)

/* An array with an object of every format. */
static const char every_format[] =
    "\xDC\x00\x24"
    "\x05\xFF\xC0\xC2\xC3"
    "\x81\xA1k\x90"
    "\x91\x80"
    "\xA3\xE2\x82\xAC"
    "\xC4\x01x\xC5\x00\x01x\xC6\x00\x00\x00\x01x"
    "\xC7\x01\x07x\xC8\x00\x01\x07x\xC9\x00\x00\x00\x01\x07x"
    "\xCAwxyz\xCBstuvwxyz"
    "\xCCz\xCDyz\xCEwxyz\xCFstuvwxyz"
    "\xD0z\xD1yz\xD2wxyz\xD3stuvwxyz"
    "\xD4\x07z\xD5\x07yz\xD6\x07wxyz\xD7\x07stuvwxyz\xD8\x07klmnopqrstuvwxyz"
    "\xD9\x01x\xDA\x00\x01x\xDB\x00\x00\x00\x01x"
    "\xDC\x00\x01\x01\xDD\x00\x00\x00\x01\x01"
    "\xDE\x00\x01\x01\x02\xDF\x00\x00\x00\x01\x01\x02";

START_TEST(input_cut_at_any_byte_is_an_error) {
    ASSERT_OK(TRY_READ(every_format));
    for (size_t size = 0; size < sizeof every_format - 1; size++)
        ASSERT_FAILS(try_read(every_format, size), PF_ERROR_FORMAT, "ends too soon");
}
END_TEST

/* Packed again, since a NaN equals nothing. */
static void assert_same_as_msgpack_c(const char *bytes, size_t size, msgpack_object ours) {
    msgpack_unpacked theirs;
    msgpack_unpacked_init(&theirs);
    ck_assert_int_eq(msgpack_unpack_next(&theirs, bytes, size, NULL), MSGPACK_UNPACK_SUCCESS);
    pfi_writer_clear(&writer);
    msgpack_pack_object(&writer.packer, ours);
    size_t half = writer.bytes.count;
    msgpack_pack_object(&writer.packer, theirs.data);
    ck_assert_uint_eq(writer.bytes.count, 2 * half);
    ck_assert_mem_eq(writer.bytes.items, writer.bytes.items + half, half);
    msgpack_unpacked_destroy(&theirs);
}

START_TEST(what_the_scan_lets_through_is_unpacked_as_msgpack_c_does_it) {
    size_t accepted = 0, refused = 0;
    for (size_t at = 0; at < sizeof every_format - 1; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char changed[sizeof every_format - 1];
            memcpy(changed, every_format, sizeof changed);
            changed[at] = (char)byte;
            msgpack_object result;
            pf_status status = pfi_read(&reader, changed, sizeof changed, &result);
            if (status == PF_OK)
                assert_same_as_msgpack_c(changed, sizeof changed, result);
            pfi_reader_clear(&reader);
            accepted += status == PF_OK;
            refused += status == PF_ERROR_FORMAT;
        }
    }
    ck_assert_uint_eq(accepted + refused, (sizeof every_format - 1) * 256);
    ck_assert(accepted > 1000 && refused > 1000);
}
END_TEST

START_TEST(a_huge_declared_size_allocates_nothing) {
    static const char formats[] = "\xC6\xC9\xDB\xDD\xDF";
    for (const char *format = formats; *format; format++) {
        char bytes[] = "?\xFF\xFF\xFF\xFF\x01\x01";
        bytes[0] = *format;
        ASSERT_FAILS(TRY_READ(bytes), PF_ERROR_FORMAT, "ends too soon");
    }
    /* Each of these alone would fit in what is left. */
    for (int i = 0; i < 200; i++)
        msgpack_pack_array(&writer.packer, 1000);
    for (int i = 0; i < 1000; i++)
        msgpack_pack_nil(&writer.packer);
    ASSERT_FAILS(try_read(writer.bytes.items, writer.bytes.count), PF_ERROR_FORMAT,
                 "ends too soon");
    ck_assert(!reader.has_zone);
}
END_TEST

START_TEST(damage_is_named_with_its_byte) {
    msgpack_object result;
    ASSERT_FAILS(TRY_READ("\x91\x01\x02"), PF_ERROR_FORMAT, "byte 2: more bytes follow");
    ASSERT_FAILS(TRY_READ("\x91\xC1"), PF_ERROR_FORMAT, "byte 1: no format starts with 0xC1");
    ASSERT_FAILS(pfi_read(&reader, NULL, 1, &result), PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(pfi_read(&reader, NULL, 0, &result), PF_ERROR_FORMAT, "ends too soon");
}
END_TEST

START_TEST(a_bad_byte_is_found_anywhere_in_a_string) {
    for (size_t length = 1; length < 32; length++) {
        for (size_t at = 1; at <= length; at++) {
            uint8_t bytes[32];
            memset(bytes, 'a', sizeof bytes);
            bytes[0] = (uint8_t)(0xA0 | length);
            ASSERT_OK(try_read(bytes, length + 1));
            bytes[at] = _i ? 0x80 : 0;
            ASSERT_FAILS(try_read(bytes, length + 1), PF_ERROR_FORMAT, "not UTF-8");
        }
    }
}
END_TEST

/* Arrays and maps in turn, with the next level as an element, a key or a value, among others. */
static void pack_nested(int levels) {
    msgpack_packer *packer = &writer.packer;
    if (levels == 1) {
        msgpack_pack_array(packer, 0);
        return;
    }
    if (levels % 3 == 0)
        msgpack_pack_array(packer, 4);
    else
        msgpack_pack_map(packer, 2);
    for (int member = 0; member < 3; member++) {
        if (member == levels % 3)
            pack_nested(levels - 1);
        else
            msgpack_pack_int(packer, levels);
    }
    msgpack_pack_map(packer, 0);
}

START_TEST(every_depth_up_to_the_limit_is_unpacked_whole) {
    for (int levels = 1; levels <= PFI_MAX_PACKED_DEPTH; levels++) {
        pfi_writer_clear(&writer);
        pack_nested(levels);
        msgpack_object result;
        ASSERT_OK(pfi_read(&reader, writer.bytes.items, writer.bytes.count, &result));
        size_t size = writer.bytes.count;
        msgpack_pack_object(&writer.packer, result);
        ck_assert_uint_eq(writer.bytes.count, 2 * size);
        ck_assert_int_eq(memcmp(writer.bytes.items, writer.bytes.items + size, size), 0);
    }
    pfi_writer_clear(&writer);
    pack_nested(PFI_MAX_PACKED_DEPTH + 1);
    ASSERT_FAILS(try_read(writer.bytes.items, writer.bytes.count), PF_ERROR_LIMIT,
                 "deeper than 256");
}
END_TEST

START_TEST(results_last_until_the_reader_is_cleared) {
    msgpack_object small, large;
    ASSERT_OK(pfi_read(&reader, "\x82\x01\x02\xA1k\x07", 6, &small));
    msgpack_pack_array(&writer.packer, 100000);
    for (int i = 0; i < 100000; i++)
        msgpack_pack_int(&writer.packer, i);
    for (int round = 0; round < 3; round++) {
        ASSERT_OK(pfi_read(&reader, writer.bytes.items, writer.bytes.count, &large));
        ck_assert_uint_eq(large.via.array.ptr[99999].via.u64, 99999);
        if (round == 0) {
            ck_assert_uint_eq(pfi_packed_find(&small, "k")->via.u64, 7);
            ck_assert_ptr_null(pfi_packed_find(&small, "key"));
            ck_assert_ptr_null(pfi_packed_find(&large, "k"));
        }
        pfi_reader_clear(&reader);
    }
}
END_TEST

START_TEST(an_empty_string_lies_in_the_input) {
    static const char bytes[] = "\x81\xA0\x92\xA0\xA0";
    msgpack_object result;
    ASSERT_OK(pfi_read(&reader, bytes + 4, 1, &result));
    ck_assert_uint_le((uintptr_t)result.via.str.ptr - (uintptr_t)bytes, 5);
    ASSERT_OK(pfi_read(&reader, bytes, 5, &result));
    const msgpack_object_kv *entry = result.via.map.ptr;
    ck_assert_uint_le((uintptr_t)entry->key.via.str.ptr - (uintptr_t)bytes, 5);
    ck_assert_uint_le((uintptr_t)entry->val.via.array.ptr[1].via.str.ptr - (uintptr_t)bytes, 5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_empty_string_lies_in_the_input);
    tcase_add_test(tests, input_cut_at_any_byte_is_an_error);
    tcase_add_test(tests, what_the_scan_lets_through_is_unpacked_as_msgpack_c_does_it);
    tcase_add_test(tests, a_huge_declared_size_allocates_nothing);
    tcase_add_test(tests, damage_is_named_with_its_byte);
    tcase_add_loop_test(tests, a_bad_byte_is_found_anywhere_in_a_string, 0, 2);
    tcase_add_test(tests, every_depth_up_to_the_limit_is_unpacked_whole);
    tcase_add_test(tests, results_last_until_the_reader_is_cleared);
}
