/* Type files, with an object that has each declared component at its defaults. */
#include "fuzz/harness.h"

static void add_every_type(pf_store *store) {
    pf_world *world = pf_world_create(store, NULL);
    pf_reflection *types = pf_reflection_open(store);
    pf_object object = pf_create(world, "all", (pf_object){0});
    for (size_t i = 0; types && i < pf_reflection_count(types); i++)
        (void)pf_add(world, object, pf_reflection_at(types, i)->id);
    pf_reflection_close(types);
    (void)pf_capture(world, object, "captured", NULL);
    fuzz_use_world(world);
    pf_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pf_store *store = fuzz_store();
    if (pf_store_load(store, fuzz_write_files(data, size, "a.types.yaml")) == PF_OK) {
        add_every_type(store);
        fuzz_use_store(store);
    }
    pf_store_destroy(store);
    return 0;
}
