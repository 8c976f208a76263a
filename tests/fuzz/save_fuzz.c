/* Saves, of the fixture's prefabs. */
#include "fuzz/harness.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_container(data, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pf_store *store;
    if (!store)
        store = fuzz_fixture_store();
    pf_world *world = pf_world_create(store, NULL);
    pf_restored *restored =
        pf_world_restore(world, data, size, &(pf_restore_desc){.skip_missing = size % 2});
    if (restored)
        fuzz_use_world(world);
    else
        REQUIRE(pf_world_count(world) == 0);
    pf_restored_free(restored);
    pf_world_destroy(world);
    return 0;
}
