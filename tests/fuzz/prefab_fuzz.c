/* Prefab files, over the fixture's types and prefabs. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pf_store *store = fuzz_fixture_store();
    if (pf_store_load(store, fuzz_write_files(data, size, "a.prefab.yaml")) == PF_OK)
        fuzz_use_store(store);
    pf_store_destroy(store);
    return 0;
}
