/* Packs in memory, for tests that have a fixture. */
#ifndef TESTS_PACKS_H
#define TESTS_PACKS_H

#include "text/fixture.h"

#define VERSION_1_PACK "tests/fixtures/version1.pfpack"
#define VERSION_1_PATCH "tests/fixtures/version1_patch.pfpack"
#define VERSION_1_SOURCES "tests/fixtures/version1"

/* What a damaged pack or save is refused with. Damage that raises its version cannot be known. */
static inline pf_status damage_status(const char *bytes, size_t size) {
    static const char key[] = "\xA7version";
    for (size_t at = 0; at + strlen(key) < size; at++)
        if (memcmp(bytes + at, key, strlen(key)) == 0)
            return (int8_t)bytes[at + strlen(key)] > 2 ? PF_ERROR_VERSION : PF_ERROR_FORMAT;
    return PF_ERROR_FORMAT;
}

/* The caller frees the text of each buffer that these give. */
static inline text_buffer pack_of(pf_store *store, const pf_pack_desc *desc) {
    text_buffer pack = {0};
    ASSERT_OK(pf_store_write_pack(store, (pf_sink){buffer_write, &pack}, desc));
    return pack;
}

/* Of pairs of a file's name and its text, by a store that has registered nothing. */
static inline text_buffer pack_files(const char *const *files) {
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(load_files(store, files));
    text_buffer pack = pack_of(store, NULL);
    pf_store_destroy(store);
    return pack;
}
#define PACK_FILES(...) pack_files((const char *const[]){__VA_ARGS__, NULL})

static inline text_buffer file_bytes(const char *path) {
    text_buffer bytes = {0};
    buffer_add(&bytes, "");
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    char piece[4096];
    while (!feof(file) && !ferror(file))
        buffer_write(&bytes, piece, fread(piece, 1, sizeof piece, file));
    ck_assert_int_eq(fclose(file), 0);
    return bytes;
}

/* Frees the pack. */
static inline void load_and_free(pf_store *store, text_buffer pack) {
    ASSERT_OK(pf_store_load_pack(store, pack.text, pack.length));
    free(pack.text);
}

/* Frees `actual`. */
static inline void assert_same_bytes(text_buffer actual, text_buffer expected) {
    ck_assert_uint_eq(actual.length, expected.length);
    ck_assert(memcmp(actual.text, expected.text, actual.length) == 0);
    free(actual.text);
}

/* A number in a new instance's root. */
static inline double spawned_number(fixture *f, const char *name, const char *field) {
    double number = 0;
    pf_object root = fixture_spawn(f, name);
    ASSERT_OK(pf_field_get(f->world, root, field, PF_F64, &number));
    ASSERT_OK(pf_destroy(f->world, root));
    return number;
}

#endif
