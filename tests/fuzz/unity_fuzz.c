/* Unity prefabs, with their meta files. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_import(&import_unity, fuzz_write_files(data, size, "a.prefab"));
    return 0;
}
