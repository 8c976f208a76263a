/* Makes a store from a pack file, with the runtime alone. */
#ifndef TESTS_AMALGAMATION_PACK_H
#define TESTS_AMALGAMATION_PACK_H

#include <prefab/prefab.h>

#include <stdio.h>
#include <stdlib.h>

static void require(bool condition) {
    if (condition)
        return;
    fprintf(stderr, "A call failed. The last error: %s\n", pf_last_error()->message);
    exit(1);
}

static pf_store *open_pack(const char *path) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    require(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    pf_store *store = pf_store_create(NULL);
    require(pf_store_load_pack(store, bytes, size) == PF_OK);
    return store;
}

#endif
