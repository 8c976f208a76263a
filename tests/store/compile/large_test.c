/* Prefabs of 100,000 objects, deep or wide, compiled on a small stack. */
#include "codec/codec.h"
#include "support/stored.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdio.h>

#define OBJECTS 100000U
#define STACK_SIZE ((size_t)256 * 1024)

static void write_word(pfi_writer *writer, const char *word) {
    pfi_write_text(writer, pfi_text_of(word));
}

/* Object N is named and identified as "nN", and refers to `path`. */
static void write_entry(pfi_writer *writer, uint32_t number, uint32_t parent, const char *path) {
    char name[16];
    snprintf(name, sizeof name, "n%u", number);
    msgpack_pack_map(&writer->packer, 4);
    write_word(writer, "parent");
    if (number > 0)
        msgpack_pack_uint32(&writer->packer, parent);
    else
        msgpack_pack_nil(&writer->packer);
    write_word(writer, "name");
    write_word(writer, name);
    write_word(writer, "id");
    write_word(writer, name);
    write_word(writer, "components");
    msgpack_pack_map(&writer->packer, 1);
    write_word(writer, "Link");
    msgpack_pack_map(&writer->packer, 1);
    write_word(writer, "to");
    write_word(writer, path);
}

static uint32_t target_of(uint32_t number) {
    return 1 + (number * 7919U) % (OBJECTS - 1);
}

static pf_prefab *commit_tree(pf_store *store, bool deep) {
    pfi_writer writer;
    pfi_writer_init(&writer, &store->registry.allocator);
    msgpack_pack_map(&writer.packer, 1);
    write_word(&writer, "nodes");
    msgpack_pack_array(&writer.packer, OBJECTS);
    for (uint32_t number = 0; number < OBJECTS; number++) {
        char path[16];
        snprintf(path, sizeof path, "%sn%u", deep ? "$" : "/", target_of(number));
        write_entry(&writer, number, deep ? number - 1 : 0, path);
    }
    ASSERT_OK(writer.status);
    pf_prefab *prefab = commit_bytes(store, "tree", writer.bytes.items, writer.bytes.count);
    pfi_writer_free(&writer);
    return prefab;
}

static void *open_prefab(void *prefab) {
    return pf_blueprint_open(prefab);
}

static pf_blueprint *open_on_small_stack(pf_prefab *prefab) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *blueprint = NULL;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_SIZE), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, open_prefab, prefab), 0);
    ck_assert_int_eq(pthread_join(thread, &blueprint), 0);
    pthread_attr_destroy(&attributes);
    return blueprint;
}

static void check_tree(bool deep) {
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(
        COMMIT_LAYER(store, "types", "[{name: Link, fields: [{name: to, type: ref}]}]", NULL));
    pf_type link = pf_store_find_type(store, "Link");
    pf_blueprint *blueprint = open_on_small_stack(commit_tree(store, deep));
    ck_assert_uint_eq(pf_blueprint_count(blueprint), OBJECTS);
    size_t wrong = 0;
    for (uint32_t number = 1; number < OBJECTS; number++) {
        pf_object object = pf_blueprint_object(blueprint, number);
        const pf_object *to = pf_blueprint_get(blueprint, object, link);
        wrong += !to || to->id != pf_blueprint_object(blueprint, target_of(number)).id;
        wrong += pf_blueprint_parent(blueprint, object).id !=
                 pf_blueprint_object(blueprint, deep ? number - 1 : 0).id;
    }
    ck_assert_uint_eq(wrong, 0);
    pf_blueprint_close(blueprint);
    pf_store_destroy(store);
}

START_TEST(a_deep_chain_compiles_with_references_by_id) {
    check_tree(true);
}
END_TEST

START_TEST(many_siblings_compile_with_references_by_name) {
    check_tree(false);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_deep_chain_compiles_with_references_by_id);
    tcase_add_test(tests, many_siblings_compile_with_references_by_name);
}
