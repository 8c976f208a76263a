/* Packs. */
#include "fuzz/harness.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_container(data, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pf_store *store = fuzz_store();
    if (pf_store_load_pack(store, data, size) == PF_OK)
        fuzz_use_store(store);
    else
        REQUIRE(pf_store_prefabs(store, NULL, 0) == 0);
    pf_store_destroy(store);
    return 0;
}
