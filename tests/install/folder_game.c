/* A program that loads a folder of YAML, and so needs the whole library. */
#include "game.h"

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    pf_store *store = pf_store_create(NULL);
    return play(store, pf_store_load(store, argv[1]));
}
