/* Failing each allocation of a call that edits the scene's world. */
#ifndef TESTS_SHORTAGE_H
#define TESTS_SHORTAGE_H

#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

/* Tries until the call succeeds, and gives how often it failed and left the world as it was. */
static inline size_t try_without_memory(pf_status (*call)(pf_object root), pf_object root) {
    char *before = world_snapshot(scene.world);
    size_t failures = 0;
    for (;; failures++) {
        scene.counts.fail_at = scene.counts.calls + failures + 1;
        pf_status status = call(root);
        scene.counts.fail_at = 0;
        if (status == PF_OK)
            break;
        ASSERT_FAILS(status, PF_ERROR_MEMORY, "memory");
        ASSERT_TEXT(world_snapshot(scene.world), before);
    }
    free(before);
    return failures;
}

#endif
