/* Plays a pack's prefabs with numbers that round, and prints a checksum and a save.
 * Usage: game PACK */
#include "pack.h"
#include "world/checksum/script.h"

#include <inttypes.h>

static bool print_bytes(void *user, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, user) == size;
}

/* Each prefab with each strategy, moving, and attached to the one before it. */
static void spawn_all(pf_world *world) {
    static const char *const names[] = {"weapons/missile", "weapons/turret", "world/asteroid",
                                        "ships/ace",       "ships/carrier",  "levels/siege"};
    pf_object previous = {0};
    for (size_t at = 0; at < sizeof names / sizeof *names * 4; at++) {
        float third = (float)(at + 1) / 3;
        pf_transform place = {{third, 0.7F, -third}, {0.1F, 0.7F, 0.1F, 0.7F}, {1.1F, 1.1F, 1.1F}};
        pf_spawn_desc desc = {.strategy = (pf_strategy)(at % 4), .transforms = &place};
        pf_object root = pf_instantiate(world, names[at / 4], &desc);
        require(root.id != 0);
        pf_motion *motion = pf_get(world, root, PF_MOTION);
        if (motion)
            *motion = (pf_motion){{third, 0.3F, 1.7F}, {0.9F, third, -9.81F}, 0.37F};
        if (at % 4)
            require(pf_attach(world, root, previous, PF_ATTACH_KEEP_GLOBAL) == PF_OK);
        previous = root;
    }
}

int main(int argc, char **argv) {
    require(argc == 2 && script_run(false) == SCRIPT_CHECKSUM);
    pf_store *store = open_pack(argv[1]);
    pf_world *world = pf_world_create(store, NULL);
    spawn_all(world);
    for (int frame = 0; frame < 60; frame++)
        require(pf_world_step(world, 1.0F / 60) == PF_OK);
    printf("%016" PRIx64 "\n", pf_world_checksum(world));
    require(pf_world_save(world, (pf_sink){print_bytes, stdout}, NULL) == PF_OK);
    pf_world_destroy(world);
    pf_store_destroy(store);
    return 0;
}
