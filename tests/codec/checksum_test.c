/* The checksum is the standard CRC-32. */
#include "codec/codec.h"
#include "support/suite.h"

static uint32_t bit_by_bit(const uint8_t *bytes, size_t size) {
    uint32_t sum = UINT32_MAX;
    for (size_t bit = 0; bit < size * 8; bit++)
        sum = sum >> 1 ^ ((sum ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1 ? 0xEDB88320U : 0);
    return ~sum;
}

START_TEST(it_is_crc_32_at_every_length_and_alignment) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    ck_assert_uint_eq(pfi_checksum(&tables, NULL, 0), 0);
    ck_assert_uint_eq(pfi_checksum(&tables, "123456789", 9), 0xCBF43926U);
    uint8_t bytes[300];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_below(&seed, 256);
    for (size_t start = 0; start < 8; start++)
        for (size_t size = 0; start + size <= sizeof bytes; size++)
            ck_assert_uint_eq(pfi_checksum(&tables, bytes + start, size),
                              bit_by_bit(bytes + start, size));
}
END_TEST

START_TEST(it_is_crc_32_where_it_is_summed_in_parts) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    static uint8_t bytes[100000];
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_below(&seed, 256);
    for (size_t size = 16383; size <= sizeof bytes; size += 3331)
        ck_assert_uint_eq(pfi_checksum(&tables, bytes, size), bit_by_bit(bytes, size));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_is_crc_32_where_it_is_summed_in_parts);
    tcase_add_test(tests, it_is_crc_32_at_every_length_and_alignment);
}
