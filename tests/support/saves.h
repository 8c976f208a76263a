/* Saves in memory. */
#ifndef TESTS_SAVES_H
#define TESTS_SAVES_H

#include "support/packs.h"

/* The caller frees the text. */
static inline text_buffer save_of(pf_world *world, const pf_save_desc *desc) {
    text_buffer save = {0};
    ASSERT_OK(pf_world_save(world, (pf_sink){buffer_write, &save}, desc));
    return save;
}

static inline text_buffer save_tree(pf_world *world, pf_object root) {
    return save_of(world, &(pf_save_desc){.partial = true, .roots = &root, .root_count = 1});
}

/* Restores a save that has one root, and frees it. */
static inline pf_object restore_tree(pf_world *world, text_buffer save,
                                     const pf_restore_desc *desc) {
    pf_restored *restored = pf_world_restore(world, save.text, save.length, desc);
    ck_assert_msg(restored, "%s", pf_last_error()->message);
    ck_assert_uint_eq(restored->root_count, 1);
    pf_object root = restored->roots[0];
    pf_restored_free(restored);
    free(save.text);
    return root;
}

static inline pf_object round_trip(pf_world *world, pf_object root) {
    return restore_tree(world, save_tree(world, root), NULL);
}

#endif
