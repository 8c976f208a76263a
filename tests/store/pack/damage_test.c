/* A pack that is damaged, or that meets a lack of memory, is refused and changes nothing. */
#include "codec/codec.h"
#include "store/store.h"
#include "support/packs.h"

static fixture f;
static text_buffer pack, before;

static void open_store(void) {
    fixture_open(&f);
    ASSERT_OK(LOAD_FILES(f.store, "numbers.prefab.yaml", "components: {Sprite: {layer: 9}}\n"));
    before = pack_of(f.store, NULL);
    pack = file_bytes(VERSION_1_PACK);
}

static void close_store(void) {
    free(pack.text);
    free(before.text);
    fixture_close(&f);
}

static void assert_unchanged(void) {
    assert_same_bytes(pack_of(f.store, NULL), before);
    ck_assert_int_eq((int)spawned_number(&f, "numbers", "Sprite.layer"), 9);
}

/* The prefab whose bytes include this one, as msgpack-c finds it; or "". */
static void owner_of_byte(size_t at, char owner[64]) {
    pfi_reader reader = {0};
    msgpack_object root;
    if (pfi_read(&reader, pack.text, pack.length, &root) != PF_OK)
        ck_abort();
    const msgpack_object_array *index = &pfi_packed_find(&root, "index")->via.array;
    const msgpack_object *bodies = pfi_packed_find(&root, "prefabs")->via.array.ptr;
    owner[0] = '\0';
    for (uint32_t i = 0; i < index->size; i++) {
        size_t header = bodies[i].via.bin.size < 256 ? 2 : 3;
        if (pack.text + at >= bodies[i].via.bin.ptr - header)
            snprintf(owner, 64, "'%.*s' is damaged",
                     PFI_SHOW(pfi_packed_text(&index->ptr[i].via.array.ptr[0])));
    }
    pfi_reader_free(&reader);
}

static void assert_refused(size_t size, size_t at, const char *words) {
    size_t errors = f.errors, blocks = f.memory.blocks;
    if (pf_store_load_pack(f.store, pack.text, size) != damage_status(pack.text, size) ||
        !strstr(pf_last_error()->message, words) || f.errors == errors ||
        f.memory.blocks != blocks)
        ck_abort_msg("at byte %zu, wanted %s: %s", at, words, pf_last_error()->message);
}

START_TEST(a_cut_at_any_byte_is_refused) {
    for (size_t size = 0; size < pack.length; size++) {
        char owner[64];
        owner_of_byte(size, owner);
        assert_refused(size, size, owner[0] ? owner : size ? "ends too soon" : "empty");
    }
    assert_refused(pack.length + 1, pack.length, "more follows its end");
    assert_unchanged();
}
END_TEST

/* Each bit by itself, and then all of them. */
START_TEST(a_change_to_any_byte_is_refused) {
    uint8_t mask = (uint8_t)(_i < 8 ? 1 << _i : 0xFF), *bytes = (uint8_t *)pack.text;
    for (size_t at = 0; at < pack.length; at++) {
        char owner[64];
        owner_of_byte(at, owner);
        bytes[at] ^= mask;
        assert_refused(pack.length, at, owner[0] ? owner : "pack");
        bytes[at] ^= mask;
    }
    assert_unchanged();
    ASSERT_OK(pf_store_load_pack(f.store, pack.text, pack.length));
}
END_TEST

static char *find(const char *text) {
    for (size_t at = 0; at + strlen(text) <= pack.length; at++)
        if (memcmp(pack.text + at, text, strlen(text)) == 0)
            return pack.text + at;
    abort();
}

START_TEST(every_damaged_prefab_is_logged) {
    *find("barrel.png") = 'B';
    *find("chaff") = 'C';
    ASSERT_FAILS(pf_store_load_pack(f.store, pack.text, pack.length), PF_ERROR_FORMAT,
                 "'parts/turret' is damaged");
    ck_assert_uint_eq(f.errors, 2);
    ASSERT_CONTAINS(f.log.text, "'ships/ace' is damaged");
}
END_TEST

START_TEST(a_newer_version_is_named) {
    find("version")[strlen("version")] = 3;
    /* It may have other keys. */
    pack.text[0]++;
    ASSERT_FAILS(pf_store_load_pack(f.store, pack.text, pack.length), PF_ERROR_VERSION,
                 "format version 3, and this library reads up to version 2");
}
END_TEST

static void write_binary(pfi_writer *writer, const char *bytes) {
    msgpack_pack_bin(&writer->packer, strlen(bytes));
    pfi_write_raw(writer, bytes, strlen(bytes));
}

/* What a faulty writer might make: two prefabs with the same bytes, and the right checksums. */
static pf_status load_made_up(const char *types, const char *first, const char *second,
                              const char *body) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    pfi_writer writer;
    pfi_writer_init(&writer, &allocator);
    pfi_container_write_start(&writer, &PFI_PACK_FORMAT);
    pfi_write_text(&writer, pfi_text_of("types"));
    write_binary(&writer, types);
    pfi_write_text(&writer, pfi_text_of("index"));
    msgpack_pack_array(&writer.packer, 2);
    for (int i = 0; i < 2; i++) {
        msgpack_pack_array(&writer.packer, PFI_PACK_INDEX_FIELDS);
        pfi_write_text(&writer, pfi_text_of(i ? second : first));
        msgpack_pack_uint64(&writer.packer, strlen(body));
        msgpack_pack_uint32(&writer.packer, pfi_checksum(&tables, body, strlen(body)));
        msgpack_pack_array(&writer.packer, 0);
    }
    pfi_container_write_checksum(&writer, &tables);
    pfi_write_text(&writer, pfi_text_of("prefabs"));
    msgpack_pack_array(&writer.packer, 2);
    write_binary(&writer, body);
    write_binary(&writer, body);
    pf_status status = pf_store_load_pack(f.store, writer.bytes.items, writer.bytes.count);
    pfi_writer_free(&writer);
    return status;
}

START_TEST(right_checksums_do_not_excuse_wrong_content) {
    ASSERT_FAILS(load_made_up("\x90", "a", "../b", "\x80"), PF_ERROR_FORMAT, "'../b' cannot name");
    ASSERT_FAILS(load_made_up("\x90", "a", "b\xFF", "\x80"), PF_ERROR_FORMAT, "UTF-8");
    ASSERT_FAILS(load_made_up("\x90", "a", "a", "\x80"), PF_ERROR_EXISTS, "'a' is already");
    ASSERT_FAILS(load_made_up("\x91", "a", "b", "\x80"), PF_ERROR_FORMAT, "ends too soon");
    ck_assert_uint_eq(f.errors, 4);
    assert_unchanged();

    /* Prefabs stay serialized until they are used, and the index may be in any order. */
    ASSERT_OK(load_made_up("\x90", "b", "a", "\x81"));
    pf_prefab *first;
    ck_assert_uint_eq(pf_store_prefabs(f.store, &first, 1), 3);
    ASSERT_FAILS(pf_prefab_compile(first), PF_ERROR_FORMAT, "'a'");
}
END_TEST

START_TEST(a_load_survives_the_failure_of_any_allocation) {
    size_t attempt = 0;
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        f.memory.fail_at = f.memory.calls + ++attempt;
        status = _i ? pf_store_load(f.store, VERSION_1_PACK)
                    : pf_store_load_pack(f.store, pack.text, pack.length);
        ck_assert_int_eq(status, f.memory.calls >= f.memory.fail_at ? PF_ERROR_MEMORY : PF_OK);
        f.memory.fail_at = 0;
        if (status != PF_OK)
            assert_unchanged();
    }
    ck_assert_uint_gt(attempt, 10);
    ck_assert_int_eq((int)spawned_number(&f, "numbers", "Numbers.u8"), 255);
}
END_TEST

START_TEST(writing_survives_the_failure_of_any_allocation) {
    ASSERT_OK(pf_store_load_pack(f.store, pack.text, pack.length));
    const pf_pack_desc desc = {.patch = _i};
    text_buffer expected = pack_of(f.store, &desc), written = {0};
    size_t attempt = 0, blocks = f.memory.blocks;
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        written.length = 0;
        f.memory.fail_at = f.memory.calls + ++attempt;
        status = pf_store_write_pack(f.store, (pf_sink){buffer_write, &written}, &desc);
        ck_assert_int_eq(status, f.memory.calls >= f.memory.fail_at ? PF_ERROR_MEMORY : PF_OK);
        ck_assert_uint_eq(f.memory.blocks, blocks);
    }
    ck_assert_uint_gt(attempt, 5);
    assert_same_bytes(written, expected);
    free(expected.text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_cut_at_any_byte_is_refused);
    tcase_add_loop_test(tests, a_change_to_any_byte_is_refused, 0, 9);
    tcase_add_test(tests, every_damaged_prefab_is_logged);
    tcase_add_test(tests, a_newer_version_is_named);
    tcase_add_test(tests, right_checksums_do_not_excuse_wrong_content);
    tcase_add_loop_test(tests, a_load_survives_the_failure_of_any_allocation, 0, 2);
    tcase_add_loop_test(tests, writing_survives_the_failure_of_any_allocation, 0, 2);
}
