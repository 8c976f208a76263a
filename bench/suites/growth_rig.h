/* A store and a world in which everything that could weigh on an operation has one size. */
#ifndef BENCH_GROWTH_RIG_H
#define BENCH_GROWTH_RIG_H

#include <prefab/prefab.h>

typedef struct bench_bytes {
    char *data;
    size_t size, capacity;
} bench_bytes;

typedef struct bench_rig {
    size_t size;
    /* `size` small prefabs, and "big", which has `size` children. The mod has one prefab, "mod".
     */
    char *folder, *mod;
    bench_bytes pack, mod_pack, save, small_save, output;
    pf_store *store; /* with both folders, and a registered type for every ten prefabs */
    pf_type bag, rare;

    /* An instance of each small prefab, under `crowd`, in the group "all", with an instruction. */
    pf_world *world;
    pf_object crowd, big;
    pf_object one; /* the last of those instances; it alone has `rare` */
    pf_list *list; /* in the crowd's bag, of `size` elements each */
    pf_map *map;

    /* For operations to use. */
    pf_store *spare_store;
    pf_world *spare_world;
    pf_object made, *objects;
    pf_prefab **prefabs;
    int edition;
} bench_rig;

/* False sets the last error. Close the rig after a failure too. */
bool bench_rig_open(bench_rig *rig, size_t size);
void bench_rig_close(bench_rig *rig);

/* Empties the bytes first. */
pf_sink bench_sink(bench_bytes *bytes);
/* Registers `count` types that the store has not seen from this rig. */
bool bench_rig_register(bench_rig *rig, pf_store *store, size_t count);
/* Changes a value in the mod's file. */
bool bench_rig_edit_mod(bench_rig *rig);
/* Each replaces a spare one with an empty one. */
bool bench_rig_new_store(bench_rig *rig);
bool bench_rig_new_world(bench_rig *rig);

#endif
