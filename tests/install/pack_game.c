/* A program that loads a pack from memory, and so needs only the runtime and msgpack-c. */
#include "game.h"

int main(int argc, char **argv) {
    static char bytes[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    pf_store *store = pf_store_create(NULL);
    return play(store, pf_store_load_pack(store, bytes, size));
}
