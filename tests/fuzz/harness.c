/* Stores for the fuzz targets, and what must hold of anything that loads. */
#include "fuzz/harness.h"

#include "io/io.h"

#include <stdio.h>
#include <stdlib.h>

#define LARGEST_BLOCK (1 << 20)
#define MOST_PREFABS 16

void fuzz_fail(const char *what) {
    fprintf(stderr, "failed: %s; the last error is: %s\n", what, pf_last_error()->message);
    abort();
}

static void *allocate(void *user, size_t size) {
    (void)user;
    return size <= LARGEST_BLOCK ? malloc(size) : NULL;
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

const pf_allocator fuzz_allocator = {allocate, release, NULL};

static bool collect(void *user, const void *bytes, size_t size) {
    pfi_writer *writer = user;
    pfi_writer_append(writer, bytes, size);
    return writer->status == PF_OK;
}

pf_sink fuzz_sink(pfi_writer *writer) {
    pfi_writer_clear(writer);
    return (pf_sink){collect, writer};
}

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    (void)user, (void)severity;
    REQUIRE(strlen(problem->message) > 0 && problem->file);
}

pf_store *fuzz_store(void) {
    pf_store *store = pf_store_create(&(pf_store_desc){
        .allocator = fuzz_allocator, .log.write = hear, .limits.prefab_objects = FUZZ_OBJECTS});
    REQUIRE(store);
    return store;
}

pf_store *fuzz_fixture_store(void) {
    static pfi_source *pack;
    if (!pack)
        pack = pfi_read_source(&fuzz_allocator, "tests/fixtures/version1.pfpack", LARGEST_BLOCK);
    pf_store *store = fuzz_store();
    REQUIRE(pack && pf_store_load_pack(store, pack->bytes, pack->size) == PF_OK);
    return store;
}

static bool is_short_of_memory(void) {
    return pf_last_error()->status == PF_ERROR_MEMORY;
}

void fuzz_use_world(pf_world *world) {
    pf_object roots[MOST_PREFABS];
    size_t count = pf_world_roots(world, roots, MOST_PREFABS);
    count = count < MOST_PREFABS ? count : MOST_PREFABS;
    pfi_writer out;
    pfi_writer_init(&out, &fuzz_allocator);
    (void)pf_write_json(world, roots, count, fuzz_sink(&out));
    (void)pf_write_outline(world, roots, count, fuzz_sink(&out));
    if (pf_world_save(world, fuzz_sink(&out), NULL) == PF_OK) {
        pf_world *other = pf_world_create(pf_world_store(world), NULL);
        pf_restored *restored = pf_world_restore(other, out.bytes.items, out.bytes.count,
                                                 &(pf_restore_desc){.skip_missing = true});
        REQUIRE(restored ? pf_world_count(other) == pf_world_count(world) : is_short_of_memory());
        pf_restored_free(restored);
        pf_world_destroy(other);
    }
    pfi_writer_free(&out);
    (void)pf_clone_together(world, roots, count, NULL, NULL);
    (void)pf_world_step(world, 10);
    for (size_t i = 0; i < count; i++)
        (void)pf_revert(world, roots[i], NULL);
}

static void compare_strategies(pf_world *world, pf_prefab *prefab) {
    pfi_writer first, later;
    pfi_writer_init(&first, &fuzz_allocator);
    pfi_writer_init(&later, &fuzz_allocator);
    for (int strategy = PF_CLONE_COMPILED; strategy <= PF_CLONE_SERIALIZED; strategy++) {
        pf_object root;
        pf_spawn_desc desc = {.strategy = (pf_strategy)strategy};
        pfi_writer *json = strategy == PF_CLONE_COMPILED ? &first : &later;
        if (pf_instantiate_many(world, prefab, 1, &root, &desc) != PF_OK) {
            REQUIRE(is_short_of_memory());
            break;
        }
        if (pf_write_json(world, &root, 1, fuzz_sink(json)) != PF_OK)
            break;
        REQUIRE(json->bytes.count == first.bytes.count &&
                memcmp(json->bytes.items, first.bytes.items, first.bytes.count) == 0);
        if (json == &later)
            REQUIRE(pf_destroy(world, root) == PF_OK);
    }
    pfi_writer_free(&first);
    pfi_writer_free(&later);
}

/* The fixture's prefabs are in folders and the inputs' are not. Spawning them all each time would
 * take most of a run. */
static bool is_wanted(const pf_prefab *prefab, bool everything) {
    const char *name = pf_prefab_name(prefab);
    return everything || (!strchr(name, '/') && strcmp(name, "numbers") != 0);
}

void fuzz_use_store(pf_store *store) {
    pf_prefab *prefabs[MOST_PREFABS];
    size_t count = pf_store_prefabs(store, prefabs, MOST_PREFABS);
    bool everything = !pf_store_find_prefab(store, "a");
    pf_world *world = pf_world_create(store, NULL);
    REQUIRE(world);
    pfi_writer out;
    pfi_writer_init(&out, &fuzz_allocator);
    for (size_t i = 0; i < count && i < MOST_PREFABS; i++) {
        if (!is_wanted(prefabs[i], everything))
            continue;
        (void)pf_prefab_write_yaml(prefabs[i], fuzz_sink(&out));
        if (pf_prefab_check(prefabs[i]) != PF_OK || pf_prefab_compile(prefabs[i]) != PF_OK)
            continue;
        (void)pf_prefab_write_outline(prefabs[i], fuzz_sink(&out));
        if (!pf_prefab_is_shared_data(prefabs[i]))
            compare_strategies(world, prefabs[i]);
    }
    fuzz_use_world(world);
    pf_world_destroy(world);
    (void)pf_store_write_types_yaml(store, fuzz_sink(&out));
    if (pf_store_write_pack(store, fuzz_sink(&out), NULL) == PF_OK) {
        pf_store *other = fuzz_store();
        REQUIRE(pf_store_load_pack(other, out.bytes.items, out.bytes.count) == PF_OK ||
                is_short_of_memory());
        pf_store_destroy(other);
    }
    pfi_writer_free(&out);
}
