/* glTF files, as text and as binaries. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_import(&import_gltf,
                fuzz_write_files(data, size, size && data[0] == 'g' ? "a.glb" : "a.gltf"));
    return 0;
}
