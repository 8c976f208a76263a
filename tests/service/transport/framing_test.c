/* Where messages end, however they are split. */
#include "service/transport/hub.h"
#include "support/suite.h"

#define PACKED(literal)                                                                           \
    { literal, sizeof(literal) - 1 }

static const pfi_text values[] = {
    PACKED("\x7f"),
    PACKED("\xe0"),
    PACKED("\xc0"),
    PACKED("\xc3"),
    PACKED("\x81\x01\x92\x02\x80"),
    PACKED("\xa2xy"),
    PACKED("\xc4\x01x"),
    PACKED("\xc5\0\x01x"),
    PACKED("\xc6\0\0\0\x01x"),
    PACKED("\xc7\x01tx"),
    PACKED("\xc8\0\x01tx"),
    PACKED("\xc9\0\0\0\x01tx"),
    PACKED("\xcawxyz"),
    PACKED("\xcbstuvwxyz"),
    PACKED("\xccx"),
    PACKED("\xcdxy"),
    PACKED("\xcewxyz"),
    PACKED("\xcfstuvwxyz"),
    PACKED("\xd0x"),
    PACKED("\xd1xy"),
    PACKED("\xd2wxyz"),
    PACKED("\xd3stuvwxyz"),
    PACKED("\xd4tx"),
    PACKED("\xd5txy"),
    PACKED("\xd6twxyz"),
    PACKED("\xd7tstuvwxyz"),
    PACKED("\xd8tstuvwxyzstuvwxyz"),
    PACKED("\xd9\x01x"),
    PACKED("\xda\0\x01x"),
    PACKED("\xdb\0\0\0\x01x"),
    PACKED("\xdc\0\x01x"),
    PACKED("\xdd\0\0\0\x01x"),
    PACKED("\xde\0\x01xy"),
    PACKED("\xdf\0\0\0\x01xy"),
};

START_TEST(every_format_ends_at_its_last_byte) {
    char message[64] = "\xdc\0\x04\xcc\0\xcd\x01\x02\xc4\x01m\x91";
    size_t size = 12 + values[_i].length;
    memcpy(message + 12, values[_i].data, values[_i].length);
    pfi_frame frame = {0}, whole = {0}, large = {0};
    for (size_t cut = 0; cut < size; cut++)
        ck_assert_int_eq(pfi_frame_scan(&frame, message, cut, size), PFI_FRAME_PARTIAL);
    ck_assert_int_eq(pfi_frame_scan(&frame, message, size, size), PFI_FRAME_WHOLE);
    ck_assert(frame.id_at == 5 && frame.id_size == 3 && frame.method_at == 10 &&
              frame.params_at == 11);
    ck_assert_int_eq(pfi_frame_scan(&whole, message, sizeof message, size), PFI_FRAME_WHOLE);
    ck_assert_uint_eq(whole.scanned.size, size);
    ck_assert_int_eq(pfi_frame_scan(&large, message, size, size - 1), PFI_FRAME_TOO_LARGE);
}
END_TEST

static const pfi_text foreign[] = {
    PACKED("G"),          PACKED("\x16"),           PACKED("\x80"),
    PACKED("\x92"),       PACKED("\x95"),           PACKED("\xdb"),
    PACKED("\x94\x01"),   PACKED("\x94\x02"),       PACKED("\x93\0"),
    PACKED("\x94\0\xa1"), PACKED("\x94\0\x01\x01"), PACKED("\x93\x02\xa0\x91\xc1"),
};

START_TEST(foreign_bytes_are_known_at_the_first_wrong_one) {
    pfi_frame frame = {0};
    pfi_text bytes = foreign[_i];
    ck_assert_int_eq(pfi_frame_scan(&frame, bytes.data, bytes.length - 1, 99), PFI_FRAME_PARTIAL);
    ck_assert_int_eq(pfi_frame_scan(&frame, bytes.data, bytes.length, 99), PFI_FRAME_FOREIGN);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_format_ends_at_its_last_byte, 0, PFI_COUNT_OF(values));
    tcase_add_loop_test(tests, foreign_bytes_are_known_at_the_first_wrong_one, 0,
                        PFI_COUNT_OF(foreign));
}
