/* Random edits of the kind that a game makes to an instance of the scene. */
#include "support/edits.h"

#include <stdio.h>

pf_object random_object(uint64_t *random, pf_object root) {
    pf_object chosen = root;
    uint32_t seen = 0;
    for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at))
        if (random_below(random, ++seen) == 0)
            chosen = at;
    return chosen;
}

static void move(uint64_t *random, pf_object root, pf_object object) {
    pf_object other = random_object(random, root);
    bool before = other.id != root.id && random_below(random, 3);
    pf_status status =
        (before ? pf_attach_before : pf_attach)(scene.world, object, other, PF_ATTACH_KEEP_LOCAL);
    ck_assert(status == PF_OK || status == PF_ERROR_CYCLE);
}

static void refer(uint64_t *random, pf_object root, pf_object object) {
    Links *links = scene_add(object, scene.links);
    pf_object target = random_object(random, root);
    if (random_below(random, 2))
        links->target = target;
    else if (random_below(random, 2))
        links->part = (pf_component_ref){target, scene.cargo};
    else
        ck_assert_ptr_nonnull(pf_list_append(scene.world, &links->many, pf_ref(target)));
}

void random_edit(uint64_t *random, pf_object root) {
    pf_world *world = scene.world;
    pf_object object = random_object(random, root);
    const pf_type types[] = {scene.cargo, scene.bulk, scene.tag, PF_TRANSFORM, PF_SPRITE};
    pf_type type = types[random_below(random, sizeof types / sizeof *types)];
    char name[40];
    snprintf(name, sizeof name, "a/b.%u", random_below(random, UINT32_MAX));
    switch (random_below(random, object.id == root.id ? 9 : 12)) {
    case 0:
        ASSERT_OK(pf_rename(world, object, name));
        break;
    case 1:
        ASSERT_OK(pf_set_active(world, object, !pf_active(world, object)));
        break;
    case 2:
        ((Cargo *)scene_add(object, scene.cargo))->weight = (int32_t)random_below(random, 30);
        break;
    case 3:
        if (pf_get(world, object, type))
            ASSERT_OK(pf_remove(world, object, type));
        else
            scene_add(object, type);
        break;
    case 4:
        ASSERT_OK(
            pf_string_set(world, &((pf_sprite *)scene_add(object, PF_SPRITE))->texture, name));
        break;
    case 5:
        scene_create(name, object);
        break;
    case 6:
        object = must(pf_instantiate(world, random_below(random, 2) ? "bullet" : "ship",
                                     &(pf_spawn_desc){.parent = object}));
        ASSERT_OK(pf_rename(world, object, name));
        break;
    case 7:
    case 8:
        refer(random, root, object);
        break;
    case 9:
        ASSERT_OK(pf_destroy(world, object));
        break;
    default:
        move(random, root, object);
    }
}
