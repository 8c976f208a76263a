/* Packing into the writer's buffer. */
#include "codec/codec.h"
#include "support/allocator.h"
#include "support/suite.h"

START_TEST(all_ways_of_writing_share_one_buffer) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_writer writer;
    pfi_writer_init(&writer, &allocator);
    pfi_write_raw(&writer, NULL, 0);
    msgpack_pack_array(&writer.packer, 4);
    pfi_write_text(&writer, (pfi_text){"hi!", 2});
    pfi_write_text(&writer, (pfi_text){0});
    pfi_write_raw(&writer, "\xC3", 1);
    msgpack_pack_int(PFI_PACKER(&writer), 200);
    ASSERT_OK(writer.status);
    ck_assert_uint_eq(writer.bytes.count, 8);
    ck_assert_mem_eq(writer.bytes.items, "\x94\xA2hi\xA0\xC3\xCC\xC8", 8);
    pfi_writer_free(&writer);
}
END_TEST

START_TEST(after_a_failure_writes_are_dropped_until_it_is_cleared) {
    static const char large[5000];
    test_allocator counts = {.fail_at = 2};
    pf_allocator allocator = test_allocator_use(&counts);
    pfi_writer writer;
    pfi_writer_init(&writer, &allocator);
    msgpack_pack_nil(&writer.packer);
    pfi_write_raw(&writer, large, sizeof large);
    msgpack_pack_nil(&writer.packer);
    ASSERT_FAILS(writer.status, PF_ERROR_MEMORY, "out of memory");
    ck_assert_uint_eq(writer.bytes.count, 1);

    pfi_writer_clear(&writer);
    pfi_write_raw(&writer, large, sizeof large);
    ASSERT_OK(writer.status);
    ck_assert_uint_eq(writer.bytes.count, sizeof large);
    pfi_writer_free(&writer);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(a_growing_map_gets_the_header_of_its_size) {
    static const uint32_t counts[] = {15, 16, 65536};
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_writer grown, known;
    pfi_writer_init(&grown, &allocator);
    pfi_writer_init(&known, &allocator);
    pfi_growing_map map = pfi_write_map_begin(&grown);
    msgpack_pack_map(&known.packer, counts[_i]);
    for (uint32_t i = 0; i < 2 * counts[_i]; i++) {
        msgpack_pack_uint32(&grown.packer, i);
        msgpack_pack_uint32(&known.packer, i);
    }
    map.count = counts[_i];
    pfi_write_map_end(&grown, map);
    ck_assert_uint_eq(grown.bytes.count, known.bytes.count);
    ck_assert_int_eq(memcmp(grown.bytes.items, known.bytes.items, known.bytes.count), 0);
    pfi_writer_free(&grown);
    pfi_writer_free(&known);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, all_ways_of_writing_share_one_buffer);
    tcase_add_test(tests, after_a_failure_writes_are_dropped_until_it_is_cleared);
    tcase_add_loop_test(tests, a_growing_map_gets_the_header_of_its_size, 0, 3);
}
