/* A whole store as one block of bytes, loaded from memory. */
#include "example.h"

int main(void) {
    /* When the game is built; `prefab pack -o game.pfpack` does the same. */
    pf_store *sources = load_prefabs();
    buffer pack = {0};
    check(pf_store_write_pack(sources, (pf_sink){append_to_buffer, &pack}, NULL));
    pf_store_destroy(sources);
    require(pack.bytes);

    /* When it runs. Nothing from here on needs libyaml or libuv. */
    pf_store *store = pf_store_create(NULL);
    check(pf_store_load_pack(store, pack.bytes, pack.size));

    pack.bytes[pack.size - 1] ^= 1;
    printf("a damaged pack: %s\n",
           pf_status_name(pf_store_load_pack(store, pack.bytes, pack.size)));
    free(pack.bytes); /* the store has its own copy */

    pf_world *world = create_world(store);
    printf("spawned %s\n", pf_name(world, spawn(world, "ships/ace")));

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * a damaged pack: malformed
 * spawned Ace
 */
