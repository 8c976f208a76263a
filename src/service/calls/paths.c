/* Following a client's paths, of which a short one can pass a million siblings many times over. */
#include "service/calls/calls.h"

#include "base/base.h"

#include <prefab/hierarchy.h>

#define MAX_VISITS 10000000

/* A name is looked for among the children; an id or the root, among the ancestors. */
static size_t visits_of(const pf_world *world, pf_object at, pfi_text segment) {
    if (pfi_text_is(segment, ".") || pfi_text_is(segment, ".."))
        return 1;
    if (segment.length > 0 && segment.data[0] != '$')
        return 1 + pf_child_count(world, at);
    size_t depth = 0;
    for (; at.id; at = pf_parent(world, at))
        depth++;
    return depth;
}

pf_status pfi_follow_path(const pfi_call *call, pfi_target *target, const char *path) {
    const pf_world *world = target->home->world;
    pfi_arena arena = {.allocator = call->service->allocator};
    pfi_text rest = pfi_text_of(path), segment;
    pf_status status = PF_OK;
    for (pf_object at = target->object; at.id && status == PF_OK;) {
        bool more = pfi_path_split(&rest, '/', &segment);
        call->service->visits += visits_of(world, at, segment);
        if (call->service->visits > MAX_VISITS)
            status = PFI_FAIL(PF_ERROR_LIMIT,
                              "the paths of one request pass the limit of %d objects to look at",
                              MAX_VISITS);
        if (!more)
            break;
        const char *step =
            segment.length ? pfi_arena_duplicate(&arena, segment.data, segment.length) : "/";
        if (step)
            at = pf_find(world, at, step);
        else
            status = PF_ERROR_MEMORY;
    }
    pfi_arena_free(&arena);
    PFI_TRY(status);
    target->object = pf_find(world, target->object, path);
    return target->object.id ? PF_OK : pfi_failure();
}
