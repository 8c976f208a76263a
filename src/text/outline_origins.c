/* What a prefab's outline says of where one object, and each of its values, came from. */
#include "text/outline_origins.h"

#include <stdlib.h>

/* A component that was removed has no line of its own. */
static pf_type heading_of(const pf_override *override) {
    return override->kind == PF_OVERRIDE_COMPONENT_REMOVED ? 0 : override->component;
}

static int by_heading(const void *first, const void *second) {
    const pf_override *a = *(const pf_override *const *)first;
    const pf_override *b = *(const pf_override *const *)second;
    if (heading_of(a) != heading_of(b))
        return heading_of(a) < heading_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

pf_status pfi_outline_origins_advance(pfi_outline_origins *origins) {
    if (!origins->blueprint)
        return PF_OK;
    pf_object object = pf_blueprint_object(origins->blueprint, origins->position++);
    origins->base = pf_blueprint_base(origins->blueprint, object);
    origins->sorted.count = origins->taken = 0;
    size_t count = pf_blueprint_overrides(origins->blueprint, object, NULL, 0);
    if (count == 0)
        return PF_OK;
    PFI_TRY(PFI_RESERVE(origins->allocator, &origins->overrides, count));
    PFI_TRY(PFI_RESERVE(origins->allocator, &origins->sorted, count));
    pf_blueprint_overrides(origins->blueprint, object, origins->overrides.items, count);
    for (size_t i = 0; i < count; i++)
        origins->sorted.items[origins->sorted.count++] = &origins->overrides.items[i];
    qsort((void *)origins->sorted.items, count, sizeof *origins->sorted.items, by_heading);
    return PF_OK;
}

const pf_override *pfi_outline_origins_take(pfi_outline_origins *origins, pf_type component) {
    while (origins->taken < origins->sorted.count) {
        const pf_override *next = origins->sorted.items[origins->taken];
        if (heading_of(next) > component)
            break;
        origins->taken++;
        if (heading_of(next) == component)
            return next;
    }
    return NULL;
}

void pfi_outline_origins_free(pfi_outline_origins *origins) {
    PFI_ARRAY_FREE(origins->allocator, &origins->overrides);
    PFI_ARRAY_FREE(origins->allocator, &origins->sorted);
}
