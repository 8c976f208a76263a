/* Building the store and the world of the growth suite. */
#include "bench/suites/growth_rig.h"

#include "bench/memory.h"
#include "bench/scratch.h"

#include <stdlib.h>
#include <string.h>

static bool append(void *user, const void *data, size_t size) {
    bench_bytes *bytes = user;
    if (size >= bytes->capacity - bytes->size) {
        char *larger = realloc(bytes->data, 2 * (bytes->size + size + 1));
        if (!larger)
            return false;
        *bytes = (bench_bytes){larger, bytes->size, 2 * (bytes->size + size + 1)};
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

pf_sink bench_sink(bench_bytes *bytes) {
    bytes->size = 0;
    return (pf_sink){append, bytes};
}

bool bench_rig_register(bench_rig *rig, pf_store *store, size_t count) {
    char name[32];
    pf_field_desc field = {.name = "value", .type = "i32", .size = 4};
    pf_struct_desc desc = {.name = name, .size = 4, .fields = &field, .field_count = 1};
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "T%08d", rig->edition++);
        if (!pf_store_register_struct(store, &desc))
            return false;
    }
    return true;
}

bool bench_rig_edit_mod(bench_rig *rig) {
    FILE *file = bench_scratch_open(rig->mod, "mod.prefab.yaml");
    if (file)
        fprintf(file, "components: {Sprite: {layer: %d}}\n", rig->edition++);
    return file && bench_scratch_close(file);
}

bool bench_rig_new_store(bench_rig *rig) {
    pf_store_destroy(rig->spare_store);
    rig->spare_store = pf_store_create(NULL);
    return rig->spare_store != NULL;
}

bool bench_rig_new_world(bench_rig *rig) {
    pf_world_destroy(rig->spare_world);
    rig->spare_world = pf_world_create(rig->store, NULL);
    return rig->spare_world != NULL;
}

static bool write_files(bench_rig *rig) {
    rig->folder = bench_scratch_store(rig->size);
    rig->mod = rig->folder ? bench_scratch_create() : NULL;
    FILE *file = rig->mod ? bench_scratch_open(rig->folder, "bag.types.yaml") : NULL;
    if (!file)
        return false;
    fputs("Rare:\nBag:\n  fields:\n    list: list<i32>\n    map: map<i32, i32>\n", file);
    file = bench_scratch_close(file) ? bench_scratch_open(rig->folder, "big.prefab.yaml") : NULL;
    if (!file)
        return false;
    fputs("children:\n", file);
    for (size_t i = 0; i < rig->size; i++)
        fprintf(file, "  - {name: c%zu, id: c%zu, components: {Gun: {muzzle: $c0}}}\n", i, i);
    return bench_scratch_close(file) && bench_rig_edit_mod(rig);
}

static bool write_pack(bench_rig *rig, const char *folder, bench_bytes *pack) {
    return bench_rig_new_store(rig) && pf_store_load(rig->spare_store, folder) == PF_OK &&
           pf_store_write_pack(rig->spare_store, bench_sink(pack), NULL) == PF_OK;
}

static bool fill_world(bench_rig *rig) {
    pf_world *world = rig->world;
    rig->crowd = pf_create(world, "Crowd", (pf_object){0});
    rig->big = pf_instantiate(world, "big", NULL);
    bool filled = rig->crowd.id && rig->big.id && pf_instantiate(world, "mod", NULL).id;
    for (size_t i = 0; filled && i < rig->size; i++) {
        char name[32];
        snprintf(name, sizeof name, "p%zu", i);
        rig->one = pf_instantiate(world, name, &(pf_spawn_desc){.parent = rig->crowd});
        filled = rig->one.id && pf_group_add(world, "all", rig->one) == PF_OK &&
                 pf_schedule(world, rig->one, 1e6F, "Motion.drag", pf_int(1)) == PF_OK;
    }
    if (!filled || !pf_add(world, rig->one, rig->rare) || !pf_add(world, rig->crowd, rig->bag))
        return false;
    rig->list = pf_field(world, rig->crowd, "Bag.list", NULL);
    rig->map = pf_field(world, rig->crowd, "Bag.map", NULL);
    for (size_t i = 0; filled && i < rig->size; i++)
        filled = pf_list_append(world, rig->list, pf_int(0)) &&
                 pf_map_put(world, rig->map, pf_uint(i), pf_int(0));
    return filled;
}

bool bench_rig_open(bench_rig *rig, size_t size) {
    *rig = (bench_rig){.size = size, .store = pf_store_create(NULL)};
    rig->objects = bench_allocate(size, sizeof *rig->objects);
    rig->prefabs = (pf_prefab **)bench_allocate(size, sizeof(pf_prefab *));
    if (!rig->store || !rig->objects || !rig->prefabs || !write_files(rig) ||
        !write_pack(rig, rig->folder, &rig->pack) || !write_pack(rig, rig->mod, &rig->mod_pack) ||
        !bench_rig_register(rig, rig->store, size / 10) ||
        pf_store_load(rig->store, rig->folder) != PF_OK ||
        pf_store_load(rig->store, rig->mod) != PF_OK)
        return false;
    rig->bag = pf_store_find_type(rig->store, "Bag");
    rig->rare = pf_store_find_type(rig->store, "Rare");
    rig->world = pf_world_create(rig->store, NULL);
    pf_save_desc one = {.partial = true, .roots = &rig->one, .root_count = 1};
    return rig->world && fill_world(rig) &&
           pf_world_save(rig->world, bench_sink(&rig->save), NULL) == PF_OK &&
           pf_world_save(rig->world, bench_sink(&rig->small_save), &one) == PF_OK;
}

void bench_rig_close(bench_rig *rig) {
    pf_world_destroy(rig->spare_world);
    pf_world_destroy(rig->world);
    pf_store_destroy(rig->spare_store);
    pf_store_destroy(rig->store);
    bench_scratch_destroy(rig->folder);
    bench_scratch_destroy(rig->mod);
    void *blocks[] = {rig->pack.data,       rig->mod_pack.data, rig->save.data,
                      rig->small_save.data, rig->output.data,   rig->objects,
                      (void *)rig->prefabs};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}
