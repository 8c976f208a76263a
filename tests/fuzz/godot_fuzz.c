/* Godot scenes. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_import(&import_godot, fuzz_write_files(data, size, "a.tscn"));
    return 0;
}
