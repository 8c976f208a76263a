/* Your own allocator; reserving so that a frame allocates nothing; giving memory back. */
#include "example.h"

/* With a loader, or with worlds on several threads, these must be atomic. */
typedef struct counts {
    size_t allocated, released;
} counts;

static void *allocate(void *user, size_t size) {
    counts *blocks = user;
    void *block = malloc(size);
    blocks->allocated += block != NULL;
    return block;
}

static void release(void *user, void *block) {
    counts *blocks = user;
    blocks->released += block != NULL;
    free(block);
}

int main(void) {
    counts blocks = {0};
    pf_store *store = pf_store_create(&(pf_store_desc){.allocator = {allocate, release, &blocks}});
    check(pf_store_load(store, "prefabs"));
    pf_world *world = create_world(store);
    pf_prefab *bullet = pf_store_find_prefab(store, "weapons/bullet");

    static pf_object bullets[5000];
    check(pf_world_reserve(world, bullet, 5000));
    size_t before = blocks.allocated;
    check(pf_instantiate_many(world, bullet, 5000, bullets, NULL));
    for (size_t i = 0; i < 5000; i++)
        check(pf_destroy(world, bullets[i]));
    printf("5000 bullets came and went with %zu allocations\n", blocks.allocated - before);

    pf_world_memory held = pf_world_measure(world);
    printf("bytes in use: %zu\n", held.used_bytes);
    check(pf_world_trim(world));
    if (pf_world_measure(world).slot_bytes < held.slot_bytes / 10)
        puts("a trim gave back over nine tenths of their room");

    pf_world_destroy(world);
    pf_store_destroy(store);
    printf("blocks not released: %zu\n", blocks.allocated - blocks.released);
}

/* Output:
 * 5000 bullets came and went with 0 allocations
 * bytes in use: 0
 * a trim gave back over nine tenths of their room
 * blocks not released: 0
 */
