/* What the programs that are built against an installed library do with their store. */
#ifndef TESTS_INSTALL_GAME_H
#define TESTS_INSTALL_GAME_H

#include <prefab/prefab.h>
#include <stdio.h>

/* Spawns a bolt, steps, and prints where its child is. Destroys the store; gives an exit status.
 */
static int play(pf_store *store, pf_status loaded) {
    pf_world *world = loaded == PF_OK ? pf_world_create(store, NULL) : NULL;
    const pf_transform *transform = NULL;
    if (world) {
        pf_object bolt = pf_instantiate(world, "bolt", NULL);
        pf_world_step(world, 0.5f);
        transform = pf_get(world, pf_find(world, bolt, "Glow"), PF_TRANSFORM);
    }
    if (transform)
        printf("Glow is at y = %g\n", transform->position.y);
    else
        fprintf(stderr, "%s\n", pf_last_error()->message);
    int status = transform ? 0 : 1;
    pf_world_destroy(world);
    pf_store_destroy(store);
    return status;
}

#endif
